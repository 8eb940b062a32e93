"""Two results side by side in one list, so that they scroll together."""

from itertools import zip_longest

from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.rows import Row, marks
from reelier_tui.tui.widgets.lines import Line, Span, breaks, clean, fit, hanging, marked, spread, wrap
from reelier_tui.tui.widgets.rows import Rows

_NOTE = 8
_TWO_PANES = 76
_MOST_MARKED = 20_000


class Sides(Rows[Row]):
    def __init__(self) -> None:
        super().__init__("rows", self._row, tall=True)
        self.prefers_unified: bool | None = None

    def is_unified(self, width: int) -> bool:
        return width < _TWO_PANES if self.prefers_unified is None else self.prefers_unified

    def labels(self, before: str, after: str) -> Line:
        width = self.room
        if self.is_unified(width):
            return [(f"   - {before}   + {after}", "dim")]
        return ["   ", *fit([(f"  {before}", "bold")], _half(width)), "   ", (f"  {after}", "bold")]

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
        note = (row.note, "bad bold" if row.kind is RowKind.DRIFT else "dim")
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
    role, strong, ground = (
        ("bad", "on-bad-strong bold", "on-bad") if row.kind is RowKind.DRIFT else ("", "on-info-strong", "")
    )
    sides: list[list[list[Span]]] = []
    for text, sign, changes in zip(texts, "-+", ranges, strict=True):
        if text is None:
            sides.append([])
            continue
        parts = marked(text, changes, f"{role} {ground}", strong) if changed else [(text, "dim")]
        gutter = (
            ("  ", "") if row.kind is RowKind.SAME else (f"{sign} ", f"{role or 'info'} {ground}" if changed else "dim")
        )
        lines = wrap(parts, room - 2, hanging(text, room - 2))
        sides.append([fit([("  ", ground) if n else gutter, *line], room, ground) for n, line in enumerate(lines)])
    return sides
