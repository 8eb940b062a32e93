"""Maps the roles of spans, such as `good` or `cursor`, to the colours of the current theme."""

from collections.abc import Callable
from functools import cache, lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip
from textual.widget import Widget

from reelier_tui.tui.widgets.lines import Line, fit

_TEXT = {
    "good": "text-success",
    "bad": "text-error",
    "warn": "text-warning",
    "info": "text-primary",
    "accent": "text-accent",
    "key": "text-primary",
    "string": "foreground",
    "number": "text-accent",
}
_GROUND = {
    "cursor": ("primary", 0.32),
    "resting": ("foreground", 0.08),
    "on-bad": ("error", 0.13),
    "on-warn": ("warning", 0.12),
    "on-bad-strong": ("error", 0.4),
    "on-good-strong": ("success", 0.3),
    "on-info-strong": ("primary", 0.22),
    "on-warn-strong": ("warning", 0.35),
}


class Palette:
    """A widget's current colours. Make one for each paint: reading them costs more than drawing a line."""

    def __init__(self, widget: Widget) -> None:
        theme = widget.app.theme_variables
        colours = tuple(theme[name] for name in (*_TEXT.values(), *(name for name, _ in _GROUND.values())))
        self._style = _styles(widget.rich_style, widget.background_colors[1], colours)
        self.width = widget.size.width

    def strip(self, line: Line, ground: str = "") -> Strip:
        parts = fit(line, self.width)
        return Strip([Segment(text, self._style(f"{ground} {roles}")) for text, roles in parts if text], self.width)


@lru_cache(maxsize=16)
def _styles(base: Style, behind: Color, colours: tuple[str, ...]) -> Callable[[str], Style]:
    of = dict(zip((*_TEXT, *_GROUND), colours, strict=True))

    @cache
    def style_of(roles: str) -> Style:
        style = base
        for role in roles.split():
            if role in _TEXT:
                style += Style(color=Color.parse(of[role]).rich_color)
            elif role not in _GROUND:
                style += Style.parse(role)
            elif behind.ansi is None:
                style += Style(bgcolor=behind.blend(Color.parse(of[role]), _GROUND[role][1], alpha=1).rich_color)
            elif role == "cursor" or role.endswith("-strong"):
                # A terminal's own sixteen colours cannot be blended.
                style += Style(bold=True) if role == "cursor" else Style(underline=True)
        return style

    return style_of
