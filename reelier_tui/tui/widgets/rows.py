"""A scrolling list that draws only what is in view, so its length costs nothing."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reelier_tui.base.text import one_line
from reelier_tui.tui.widgets.ink import strip
from reelier_tui.tui.widgets.lines import Line, breaks, clean, fit, hanging, json_line, plain, spans, wrap

T = TypeVar("T")

_GUTTER = 2
_LONGEST = 4000


class Rows(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """Each item is one line, unless `height` says otherwise. Subclasses or owners give `draw`."""

    ALLOW_SELECT = False
    has_cursor = True

    def __init__(self, id: str, draw: Callable[[T, int], Sequence[Line]], *, tall: bool = False) -> None:
        super().__init__(id=id, classes="pane")
        self.items: Sequence[T] = ()
        self.index = 0
        self.moved: Callable[[], object] = lambda: None
        self.chosen: Callable[[], object] = lambda: None
        self.selectable: Callable[[T], bool] = lambda _: True
        self._draw = draw
        self._tall = tall
        self._tops: Sequence[int] = range(1)
        self._drawn: dict[int, Sequence[Line]] = {}
        self._empty: Sequence[Line] = ()
        self._laid_out = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.index < len(self.items) else None

    @property
    def room(self) -> int:
        return max(4, self.size.width - self.styles.scrollbar_size_vertical - (_GUTTER if self.has_cursor else 1))

    def height(self, item: T, width: int) -> int:
        return len(self._draw(item, width))

    def titled(self, title: str, subtitle: str = "") -> None:
        for name, text in (("border_title", one_line(title)), ("border_subtitle", one_line(subtitle))):
            if text != getattr(self, f"_shown_{name}", ""):
                setattr(self, f"_shown_{name}", text)
                setattr(self, name, Content(text) if text else None)

    def show(self, items: Sequence[T], index: int | None = None, *, empty: Sequence[Line] = ()) -> None:
        """Without `index`, the cursor and the scroll position stay."""
        self.items, self._empty = items, empty
        self.index = max(0, min(self.index if index is None else index, len(items) - 1))
        self._lay_out()
        if index is not None:
            self._scroll(0)
            self.reveal()

    def redraw(self) -> None:
        self._drawn.clear()
        self.refresh()

    def select(self, index: int) -> None:
        if self.items and index != self.index:
            self.place(index)
            self.moved()

    def place(self, index: int, *, ahead: int = 0) -> None:
        """Move the cursor without telling the owner."""
        self.index = max(0, min(index, len(self.items) - 1))
        self.reveal(ahead)
        self.refresh()

    def reveal(self, ahead: int = 0) -> None:
        """Scroll to the cursor, and if there is room to so many lines after it."""
        if self.has_cursor and self.items and self.size.height:
            top, bottom = self._tops[self.index], self._tops[self.index + 1] + ahead
            first = not any(map(self.selectable, self.items[: self.index])) if self.index < 50 else False
            wanted = 0 if first and bottom <= self.size.height else self.scroll_offset.y
            self._scroll(min(top, max(wanted, bottom - self.size.height)))

    def step(self, by: int) -> None:
        ahead = range(self.index + by, len(self.items) if by > 0 else -1, by) if self.has_cursor else ()
        if (index := next((index for index in ahead if self.selectable(self.items[index])), None)) is None:
            self._scroll(self.scroll_offset.y + by)
        else:
            self.select(index)

    def page(self, by: int) -> None:
        self.leap(by * max(1, self.size.height - 1))

    def leap(self, lines: int) -> None:
        if self.has_cursor and self.items:
            y = max(0, min(self._tops[self.index] + lines, self._tops[-1] - 1))
            offset, index = self.scroll_offset.y, self._index_at(y)
            if self.selectable(self.items[index]):
                self.select(index)
            self._scroll(offset + lines)
        else:
            self._scroll(self.scroll_offset.y + lines)

    def render_line(self, y: int) -> Strip:
        width, y = self.size.width, y + self.scroll_offset.y
        if not self.items:
            advice = [part for line in ([], *self._empty) for part in wrap(line, width - 4)]
            return strip(self, ["  ", *advice[y]] if y < len(advice) else [], width)
        if y >= self._tops[-1]:
            return strip(self, [], width)
        index = self._index_at(y)
        if index not in self._drawn:
            if len(self._drawn) > 500:
                self._drawn.clear()
            self._drawn[index] = self._draw(self.items[index], self.room)
        lines, within = self._drawn[index], y - self._tops[index]
        line = lines[within] if within < len(lines) else []
        line = fit(line, self.room)
        if not self.has_cursor:
            return strip(self, [" ", *line], width)
        if index != self.index or not self.selectable(self.items[index]):
            return strip(self, ["  ", *line], width)
        # Dim text cannot be read on the cursor's ground.
        line = [(text, role.replace("dim", "")) for text, role in line] if self.has_focus else line
        arrow = ("  " if within else "▸ ", "info bold" if self.has_focus else "dim")
        return strip(self, [arrow, *line], width, "cursor" if self.has_focus else "resting")

    def on_resize(self) -> None:
        if self._laid_out != self.room:
            self._lay_out()
        self.reveal()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and (y := offset.y + self.scroll_offset.y) < self._tops[-1]:
            index = self._index_at(y)
            if self.has_cursor and self.selectable(self.items[index]):
                self.select(index)
                if event.chain > 1:
                    self.chosen()

    def _index_at(self, y: int) -> int:
        return bisect_right(self._tops, y) - 1

    def _scroll(self, y: int) -> None:
        y = max(0, min(y, self._tops[-1] - self.size.height))
        if y != self.scroll_offset.y:
            self.scroll_to(y=y, animate=False, immediate=True, force=True)

    def _lay_out(self) -> None:
        room = self._laid_out = self.room
        self._tops = range(len(self.items) + 1)
        if self._tall and self.size.width:
            self._tops = list(accumulate((self.height(item, room) for item in self.items), initial=0))
        self.virtual_size = Size(0, self._tops[-1])
        self._scroll(self.scroll_offset.y)
        self.redraw()


class Pager(Rows[Line]):
    """Wrapped text with no cursor. An item that is a bare string is a line of code."""

    has_cursor = False

    def __init__(self, id: str) -> None:
        super().__init__(id, _wrapped, tall=True)

    def height(self, item: Line, width: int) -> int:
        if isinstance(item, str) and len(item) <= width and item.isascii() and item.isprintable():
            return 1
        text = clean(item) if isinstance(item, str) else plain(spans(item))
        return len(breaks(text, width, hanging(text, width)))

    @property
    def text(self) -> str:
        return "\n".join(item if isinstance(item, str) else plain(item) for item in self.items)


def code(text: str) -> list[Line]:
    """A text as a pager's items. A very long line comes in pieces, so that no one item is slow to draw."""
    lines = text.replace("\r\n", "\n").split("\n")
    return [line[at : at + _LONGEST] for line in lines for at in range(0, len(line) or 1, _LONGEST)]


def _wrapped(item: Line, width: int) -> Sequence[Line]:
    line = json_line(clean(item)) if isinstance(item, str) else spans(item)
    return wrap(line, width, hanging(plain(line), width))
