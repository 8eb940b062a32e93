"""Widgets that do not scroll: a bar of clickable chips, and a note of wrapped text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from reelier_tui.tui.widgets.lines import Line, cells, plain, spans, spread, wrap
from reelier_tui.tui.widgets.palette import Palette


class Chip(NamedTuple):
    """A piece of a bar, and what a click on it does."""

    line: Line
    clicked: Callable[[], object] | None = None


class Bar(Widget):
    """One line of chips, on the left and on the right. Left-hand chips that do not fit are omitted."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._chips: tuple[Sequence[Chip], Sequence[Chip]] = ((), ())

    def show(self, left: Sequence[Chip], right: Sequence[Chip] = ()) -> None:
        changed = [[chip.line for chip in side] for side in (left, right)] != [[c.line for c in s] for s in self._chips]
        self._chips = left, right
        if changed:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        left, right = ([part for _, chip in side for part in chip.line] for side in self._placed())
        return Palette(self).strip(spread(left, right, self.size.width))

    def on_click(self, event: events.Click) -> None:
        for start, chip in (placed for side in self._placed() for placed in side):
            if start <= event.x < start + _width(chip) and chip.clicked:
                chip.clicked()

    def _placed(self) -> list[list[tuple[int, Chip]]]:
        edge = self.size.width - sum(map(_width, self._chips[1]))
        sides: list[list[tuple[int, Chip]]] = [[], []]
        for side, chips, at, end in zip(sides, self._chips, (0, edge), (edge - 1, self.size.width), strict=True):
            for chip in chips:
                if side and at + _width(chip) > end:
                    break
                side.append((at, chip))
                at += _width(chip)
        return sides


class Note(Widget):
    """Wrapped lines, as tall as they need to be."""

    ALLOW_SELECT = False

    def __init__(self, id: str, lines: Sequence[Line] = ()) -> None:
        super().__init__(id=id)
        self._lines = lines

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self._lines:
            before, self._lines = len(self._wrapped(self.size.width)), lines
            self.refresh(layout=before != len(self._wrapped(self.size.width)))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped(width))

    def render_line(self, y: int) -> Strip:
        lines = self._wrapped(self.size.width)
        return Palette(self).strip(lines[y] if y < len(lines) else [])

    def _wrapped(self, width: int) -> list[Line]:
        return [part for line in self._lines for part in wrap(line, width)] if width else []


def key_label(key: str) -> str:
    """A key's name, shortened for the screen."""
    return key.replace("escape", "esc").replace("ctrl+", "^")


def hint(key: str, label: str, clicked: Callable[[], object] | None = None) -> Chip:
    return Chip([(f" {key_label(key)}", "accent bold"), f" {label} "], clicked)


def _width(chip: Chip) -> int:
    return cells(plain(spans(chip.line)))
