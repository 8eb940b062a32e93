"""A scrolling list that draws only what is in view, so its length costs nothing."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reelier_tui.tui.widgets.lines import (
    Line,
    Span,
    breaks,
    cells,
    clean,
    fit,
    hanging,
    highlighted,
    json_line,
    plain,
    spans,
    wrap,
)
from reelier_tui.tui.widgets.palette import Palette
from reelier_tui.tui.widgets.pane import Pane

T = TypeVar("T")

_GUTTER = 2
_LONGEST = 4000
_WIDEST_NOTICE = 76

_Painted = tuple[Line, str]
"""A line of the pane, and the role of its background."""
_BLANK: _Painted = ([], "")


class Rows(ScrollView, Pane, Generic[T], can_focus=True, inherit_bindings=False):
    """A list of items with a cursor. `draw` gives an item's lines: one, or with `tall` any number.

    `header` gives a line that stays above the items.
    """

    class Chosen(Message):
        """The row under the cursor was double-clicked."""

    ALLOW_SELECT = False
    has_cursor = True

    def __init__(
        self,
        id: str,
        draw: Callable[[T, int], Sequence[Line]],
        *,
        tall: bool = False,
        header: Callable[[int], Line] | None = None,
    ) -> None:
        super().__init__(id=id, classes="pane")
        self.items: Sequence[T] = ()
        self.index = 0
        self.moved: Callable[[], object] = lambda: None
        """Called when the user moves the cursor. It is no message, because it must run before the next key."""
        self.selectable: Callable[[T], bool] = lambda _: True
        self.header = header
        self._draw = draw
        self._tall = tall
        self._tops: Sequence[int] = range(1)
        self._drawn: dict[int, list[list[Span]]] = {}
        self._painted: dict[int, _Painted] = {}
        self._painting: tuple[Palette, list[_Painted]] | None = None
        self._stale = False
        self._empty: Sequence[Line] = ()
        self._laid_out = 0
        self._texts: list[str] | None = None
        self._matches: list[int] = []
        self._match = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.index < len(self.items) else None

    @property
    def room(self) -> int:
        return max(4, self.size.width - self.styles.scrollbar_size_vertical - (_GUTTER if self.has_cursor else 1))

    @property
    def rows_in_view(self) -> int:
        return max(0, self.size.height - self._headed)

    @property
    def _headed(self) -> bool:
        return bool(self.header and self.items)

    def text_of(self, item: T) -> str:
        """An item as the text that a search reads."""
        return " ".join(" ".join(plain(line) for line in self._draw(item, _LONGEST)).split())

    def height(self, item: T, width: int) -> int:
        return len(self._draw(item, width))

    def show(self, items: Sequence[T], index: int | None = None, *, empty: Sequence[Line] = ()) -> None:
        """Replace the items. Without `index`, the cursor and the scroll position stay. `empty` stands in for none."""
        self.items, self._empty, self._texts = items, empty, None
        if self.sought:
            self._find_matches()
        self.index = max(0, min(self.index if index is None else index, len(items) - 1))
        self._lay_out()
        if index is not None:
            self._scroll(0)
            self.reveal()

    def redraw(self) -> None:
        self._drawn.clear()
        self._touch()

    def select(self, index: int) -> None:
        if self.items and index != self.index:
            self.place(index)
            self.moved()

    def place(self, index: int, *, ahead: int = 0) -> None:
        """Move the cursor without calling `moved`."""
        self.index = max(0, min(index, len(self.items) - 1))
        self.reveal(ahead)
        self._touch()

    def reveal(self, ahead: int = 0) -> None:
        """Scroll until the cursor is in view, and `ahead` more lines if there is room."""
        if self.has_cursor and self.items and self.size.height:
            top, bottom = self._tops[self.index], self._tops[self.index + 1] + ahead
            first = not any(map(self.selectable, self.items[: self.index])) if self.index < 50 else False
            wanted = 0 if first and bottom <= self.rows_in_view else self.scroll_offset.y
            self._scroll(min(top, max(wanted, bottom - self.rows_in_view)))

    def step(self, by: int) -> None:
        ahead = range(self.index + by, len(self.items) if by > 0 else -1, by) if self.has_cursor else ()
        if (index := next((index for index in ahead if self.selectable(self.items[index])), None)) is None:
            self._scroll(self.scroll_offset.y + by)
        else:
            self.select(index)

    def leap(self, lines: int) -> None:
        if self.has_cursor and self.items:
            y = max(0, min(self._tops[self.index] + lines, self._tops[-1] - 1))
            offset, index = self.scroll_offset.y, self._index_at(y)
            if self.selectable(self.items[index]):
                self.select(index)
            self._scroll(offset + lines)
        else:
            self._scroll(self.scroll_offset.y + lines)

    def search(self, text: str) -> None:
        self.sought = text
        self._find_matches()
        self.redraw()
        self.next_match(0)

    def next_match(self, by: int) -> None:
        if not self._matches:
            return
        here = (
            self.index
            if self.has_cursor
            else self._matches[self._match]
            if by
            else self._index_at(self.scroll_offset.y)
        )
        self._match = (bisect_right(self._matches, here if by > 0 else here - 1) - (by < 0)) % len(self._matches)
        self.found, index = f"{self._match + 1:,} of {len(self._matches):,}", self._matches[self._match]
        if self.has_cursor and self.selectable(self.items[index]):
            self.select(index)
        elif not self.scroll_offset.y <= self._tops[index] < self.scroll_offset.y + self.rows_in_view:
            self._scroll(self._tops[index] - self.rows_in_view // 3)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual asks every pane that lies between two changes, and most of them then draw no line.
        self._painting = None
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        palette, wanted = self._painting = self._painting or (Palette(self), self._frame())
        self._painted[y] = wanted[y] if y < len(wanted) else _BLANK
        return palette.strip(*self._painted[y])

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """Scroll, but repaint the scrollbar only if its thumb moves: that is a fifth of a cursor move's cost."""
        bar, eighth = self.vertical_scrollbar, self._tops[-1] / max(1, 8 * self.size.height)
        if abs(new_value - bar.position) >= eighth or new_value in (0, self.max_scroll_y):
            bar.position = new_value
        if round(old_value) != round(new_value):
            self.refresh(self.size.region)

    def on_idle(self) -> None:
        """Repaint the lines that have changed."""
        if self._stale:
            self._stale, width = False, self.size.width
            changed = [y for y, line in enumerate(self._frame()) if self._painted.get(y) != line]
            if changed:
                self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        if self._laid_out != self.room:
            self._lay_out()
        self._set_extent()
        self.reveal()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and 0 <= (
            y := offset.y + self.scroll_offset.y - self._headed
        ) < self._tops[-1]:
            index = self._index_at(y)
            if self.has_cursor and self.selectable(self.items[index]):
                self.select(index)
                if event.chain > 1:
                    self.post_message(self.Chosen())

    def _find_matches(self) -> None:
        if self.sought and self._texts is None:
            self._texts = [self.text_of(item).lower() for item in self.items]
        sought = self.sought.lower()
        self._matches = [index for index, text in enumerate(self._texts or ()) if sought in text] if sought else []
        self._match = max(0, min(self._match, len(self._matches) - 1))
        self.found = f"{self._match + 1:,} of {len(self._matches):,}" if self._matches else "no match" if sought else ""

    def _touch(self) -> None:
        self._stale = True
        self.check_idle()

    def _frame(self) -> list[_Painted]:
        (width, height), top, room = self.size, self.scroll_offset.y, self.room
        if self.items:
            frame = [self._line(y, room) for y in range(top, min(top + height, self._tops[-1]))]
            if self.header:
                names = [(text, role or "dim") for text, role in fit(self.header(room), room)]
                frame.insert(0, (["  " if self.has_cursor else " ", *names], ""))
        else:
            frame = [(line, "") for line in _centred(self._empty, width, height)]
        return [*frame, *[_BLANK] * height][:height]

    def _line(self, y: int, room: int) -> _Painted:
        index = self._index_at(y)
        if index not in self._drawn:
            if len(self._drawn) > 500:
                self._drawn.clear()
            self._drawn[index] = [
                highlighted(fit(line, room), self.sought) for line in self._draw(self.items[index], room)
            ]
        lines, within = self._drawn[index], y - self._tops[index]
        line = lines[within] if within < len(lines) else []
        if not self.has_cursor:
            return [" ", *line], ""
        if index != self.index or not self.selectable(self.items[index]):
            return ["  ", *line], ""
        if not self.has_focus:
            return [("  " if within else "▸ ", "dim"), *line], "resting"
        # Dim text cannot be read on the cursor's background.
        bright = [(text, role.replace("dim", "")) for text, role in line]
        return [("  " if within else "▸ ", "info bold"), *bright], "cursor"

    def _index_at(self, y: int) -> int:
        return bisect_right(self._tops, y) - 1

    def _scroll(self, y: int) -> None:
        y = max(0, min(y, self._tops[-1] - self.rows_in_view))
        if y != self.scroll_offset.y:
            self.scroll_to(y=y, animate=False, immediate=True, force=True)

    def _lay_out(self) -> None:
        room = self._laid_out = self.room
        self._tops = range(len(self.items) + 1)
        if self._tall and self.size.width:
            self._tops = list(accumulate((self.height(item, room) for item in self.items), initial=0))
        self._set_extent()
        self.redraw()

    def _set_extent(self) -> None:
        """Set the virtual size. A change lays out the whole screen, so it stays 0 while the rows fit a fixed pane."""
        sized_by_rows = self.styles.height is None or self.styles.height.is_auto
        lines = self._tops[-1] + self._headed
        self.virtual_size = Size(0, lines if sized_by_rows or lines > self.size.height else 0)
        self._scroll(self.scroll_offset.y)


def _centred(lines: Sequence[Line], width: int, height: int) -> list[Line]:
    """Wrapped lines as one block, a little above the middle of a pane."""
    parts = [part for line in lines for part in wrap(line, min(width - 4, _WIDEST_NOTICE))]
    margin = (width - max((cells(plain(part).rstrip()) for part in parts), default=0)) // 2
    block: list[Line] = [[" " * margin, *part] for part in parts]
    return [*[""] * (max(0, height - len(parts)) * 2 // 5), *block]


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

    def text_of(self, item: Line) -> str:
        return item if isinstance(item, str) else plain(item)

    @property
    def text(self) -> str:
        return "\n".join(map(self.text_of, self.items))


def code(text: str) -> list[Line]:
    """Split a text into a pager's items. A very long line comes in pieces, so that no one item is slow to draw."""
    lines = text.replace("\r\n", "\n").split("\n")
    return [line[at : at + _LONGEST] for line in lines for at in range(0, len(line) or 1, _LONGEST)]


def _wrapped(item: Line, width: int) -> Sequence[Line]:
    line = json_line(clean(item)) if isinstance(item, str) else spans(item)
    return wrap(line, width, hanging(plain(line), width))
