"""The images and other files of a result: each one's type and size, and a preview in half blocks."""

import io
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from reelier_tui.base.text import size
from reelier_tui.skill.result import Media
from reelier_tui.tui.viewer.mode import Mode
from reelier_tui.tui.widgets.lines import Line

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "ICO")
"""Pillow knows many more, and starts other programs for some."""
_MOST_PIXELS = 50_000_000
_MOST_PREVIEWS = 20
_THUMBNAIL = (400, 400)
_MOST_ZOOM = 4


class Preview(NamedTuple):
    note: str
    image: "Image | None" = None


def preview(media: Media) -> Preview:
    """A small copy of an image with its size in pixels, or the reason why there is none."""
    if not media.type.startswith("image/"):
        return Preview("")
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(media.data), formats=_FORMATS) as image:
            note = f"{image.width:,} × {image.height:,}"
            if image.width * image.height > _MOST_PIXELS:
                return Preview(f"{note}, too large for a preview")
            image.draft("RGB", _THUMBNAIL)
            small = (ImageOps.exif_transpose(image) or image).convert("RGBA")
            small.thumbnail(_THUMBNAIL)
    except Exception:
        # Pillow's decoders raise errors of many kinds on damaged data.
        return Preview("no preview: it is damaged, or of a rare format")
    return Preview(note, Image.alpha_composite(Image.new("RGBA", small.size, "gray"), small).convert("RGB"))


class Pictures(Mode):
    name = "Image"

    def __init__(self, media: Sequence[Media]) -> None:
        self.media = media
        self._previews: list[Preview] = []
        self._rows: list[tuple[int, Image | None, int]] = []
        """For each row its file, and for a row of pixels the scaled image and the upper of the two lines."""
        self._fitted: object = None

    def decode(self) -> None:
        """Make the previews. It is slow, so it is called in a thread."""
        self._previews = [preview(one) for one in self.media[:_MOST_PREVIEWS]]

    def fit(self, row: int, width: int, height: int) -> int:
        previews = self._previews
        if self._fitted == (width, height, len(previews)):
            return row
        self._fitted, current, self._rows = (width, height, len(previews)), self._rows[row : row + 1], []
        for index in range(len(self.media)):
            row = len(self._rows) if current and current[0][0] == index else row
            self._rows.append((index, None, -1))
            if index < len(previews) and (image := previews[index].image):
                scaled = _scaled(image, width, 2 * max(2, height - min(2, len(self.media))))
                self._rows += [(index, scaled, y) for y in range(0, scaled.height, 2)]
        self.count = len(self._rows)
        return row

    def at(self, row: int) -> Media:
        return self.media[self._rows[row][0]]

    def is_caption(self, row: int) -> bool:
        return row >= self.count or self._rows[row][1] is None

    def draw(self, row: int, width: int, has_cursor: bool) -> Line:
        index, media = self._rows[row][0], self.at(row)
        note = self._previews[index].note if index < len(self._previews) else ""
        return (
            [(media.type, "bold"), f"  {size(len(media.data))}", (f"  {note}", "dim")] if self.is_caption(row) else []
        )

    def pixels(self, row: int, ground: Style) -> list[Segment]:
        """A row of half blocks, each the colours of two pixels."""
        _, image, y = self._rows[row]
        assert image
        data = image.crop((0, y, image.width, min(y + 2, image.height))).tobytes()
        colours = [Color.from_rgb(*data[at : at + 3]) for at in range(0, len(data), 3)]
        lower = colours[image.width :] or [ground.bgcolor or Color.default()] * image.width
        return [Segment("▀", Style.from_color(up, down)) for up, down in zip(colours, lower, strict=False)]


def _scaled(image: "Image", width: int, height: int) -> "Image":
    from PIL.Image import Resampling

    zoom = min(width / image.width, height / image.height, _MOST_ZOOM)
    wanted = max(1, int(image.width * zoom)), max(1, int(image.height * zoom))
    return image.resize(wanted, Resampling.NEAREST if zoom >= 1 else Resampling.LANCZOS)
