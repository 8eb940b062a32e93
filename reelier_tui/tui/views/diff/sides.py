"""Two results side by side in one list, so that they scroll together."""

from collections.abc import Sequence
from itertools import zip_longest

from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.rows import Row, marks
from reelier_tui.tui.widgets.lines import Line, Span, breaks, clean, fit, hanging, json_line, marked, spread, wrap
from reelier_tui.tui.widgets.rows import Rows

_NOTE = 8
_TWO_PANES = 76
_MOST_MARKED = 20_000
_MOST_SEARCHED = 5000
"""How many folded rows a search opens. Each has to be laid out first."""


class Sides(Rows[Row]):
    def __init__(self) -> None:
        super().__init__("rows", self._row, tall=True, header=self._labels)
        self.prefers_unified: bool | None = None
        self.names = ("", "")
        """What the left and the right side are."""
        self._folded: Sequence[Row] = ()
        """The rows as they were before the search opened any fold."""
        self._inside: dict[int, list[Row]] = {}
        self._searched = 0
        self._is_all_searched = True

    def show_rows(self, rows: Sequence[Row], index: int | None, *, empty: Sequence[Line] = ()) -> None:
        self.search("")
        self.show(rows, index, empty=empty)

    def text_of(self, item: Row) -> str:
        return "" if item.kind is RowKind.FOLD else f"{item.left or ''}\n{item.right or ''}"

    def copied(self) -> str:
        """The line under the cursor, or both sides of one that changed."""
        if not (row := self.current) or row.kind is RowKind.FOLD:
            return ""
        if row.kind is RowKind.SAME or row.left is None or row.right is None:
            return (row.right or row.left or "").strip()
        return f"- {row.left.strip()}\n+ {row.right.strip()}"

    def search(self, text: str) -> None:
        """Search the folded rows too, and open the folds that hold a match."""
        if not self.sought:
            self._folded, self._inside, self._searched = self.items, {}, 0
        if text:
            here, self._is_all_searched = self.current, True
            rows = self._opened(self._folded, text.lower())
            self.show(rows, next((index for index, row in enumerate(rows) if row is here), 0))
        super().search(text)
        self._qualify()

    def next_match(self, by: int) -> None:
        super().next_match(by)
        self._qualify()

    def _qualify(self) -> None:
        if self.sought and not self._is_all_searched and not self.found.endswith(")"):
            self.found += " (long folds left out)"

    def _opened(self, rows: Sequence[Row], sought: str) -> list[Row]:
        shown: list[Row] = []
        for row in rows:
            if row.hidden and id(row) not in self._inside:
                if self._searched < _MOST_SEARCHED:
                    self._inside[id(row)] = row.unfold()
                    self._searched += len(self._inside[id(row)])
                else:
                    self._is_all_searched = False
            inner = self._opened(self._inside.get(id(row), ()), sought) if row.hidden else ()
            shown += inner if any(sought in self.text_of(one).lower() for one in inner) else [row]
        return shown

    def is_unified(self, width: int) -> bool:
        return width < _TWO_PANES if self.prefers_unified is None else self.prefers_unified

    def _labels(self, width: int) -> Line:
        before, after = self.names
        if self.is_unified(width):
            return [f"- {before}   + {after}"]
        return [*fit([f"  {before}"], _half(width)), f" │   {after}"]

    def reveal(self, ahead: int = 0) -> None:
        """Scroll to the cursor, and keep a third of the pane below it in view as context."""
        super().reveal(self.size.height // 3)

    def unfold(self) -> None:
        if (row := self.current) and row.kind is RowKind.FOLD:
            self.show([*self.items[: self.index], *row.unfold(), *self.items[self.index + 1 :]])

    def height(self, item: Row, width: int) -> int:
        if item.kind is RowKind.FOLD:
            return 1
        unified = self.is_unified(width)
        room = (width - _NOTE if unified else _half(width)) - 2
        heights = [_height(text, room) for text in (item.left, item.right) if text is not None] or [1]
        return (heights[-1] if item.kind is RowKind.SAME else sum(heights)) if unified else max(heights)

    def _row(self, row: Row, width: int) -> list[Line]:
        unified = self.is_unified(width)
        room = width - _NOTE if unified else _half(width)
        left, right = _sides(row, room)
        note = (row.note, "warn bold" if row.kind is RowKind.DRIFT else "dim")
        if unified:
            lines: list[Line] = [*(right or left)] if row.kind in (RowKind.SAME, RowKind.FOLD) else [*left, *right]
            last = 0 if row.kind in (RowKind.SAME, RowKind.FOLD) or not right else len(left)
        else:
            blank = [(" " * room, "")]
            lines = [[*one, (" │ ", "dim"), *other] for one, other in zip_longest(left, right, fillvalue=blank)]
            last = 0
        if row.note and lines:
            lines[last] = spread(lines[last], [note], width) if len(row.note) >= _NOTE else [*lines[last], " ", note]
        return lines or [[]]


def _half(width: int) -> int:
    return (width - _NOTE - 3) // 2


def _height(text: str, room: int) -> int:
    if len(text) <= room and text.isascii() and text.isprintable():
        return 1
    return len(breaks(clean(text), room, hanging(clean(text), room)))


def _sides(row: Row, room: int) -> list[list[list[Span]]]:
    """The wrapped lines of the left and the right side, each exactly `room` cells wide."""
    texts = [None if text is None else clean(text) for text in (row.left, row.right)]
    if row.kind is RowKind.FOLD:
        return [[] if text is None else [fit(["  ", (text, "dim italic")], room)] for text in texts]
    changed = row.kind in (RowKind.DRIFT, RowKind.DATA)
    both = changed and texts[0] is not None and texts[1] is not None and len(texts[0] + texts[1]) < _MOST_MARKED
    ranges = marks(texts[0] or "", texts[1] or "") if both else ([], [])
    role, ground = ("warn bold", "on-warn") if row.kind is RowKind.DRIFT else ("info" if changed else "dim", "")
    strong = "on-warn-strong bold" if row.kind is RowKind.DRIFT else "on-info-strong"
    sides: list[list[list[Span]]] = []
    for text, sign, changes in zip(texts, "-+", ranges, strict=True):
        if text is None:
            sides.append([])
            continue
        coloured = [(text, "")] if row.path == "body" else json_line(text)
        parts = _with_marks(coloured, changes, ground if changed else "dim", strong)
        gutter = ("  ", "") if row.kind is RowKind.SAME else (f"{sign} ", f"{role} {ground}")
        lines = wrap(parts, room - 2, hanging(text, room - 2))
        sides.append([fit([("  ", ground) if n else gutter, *line], room, ground) for n, line in enumerate(lines)])
    return sides


def _with_marks(line: list[Span], ranges: Sequence[tuple[int, int]], rest: str, mark: str) -> list[Span]:
    """A coloured line with `mark` added to the roles of these ranges, and `rest` to the others."""
    parts, at = [], 0
    for text, role in line:
        own = [(max(0, start - at), end - at) for start, end in ranges if end > at and start < at + len(text)]
        parts += marked(text, own, f"{role} {rest}", f"{role} {mark}")
        at += len(text)
    return parts
