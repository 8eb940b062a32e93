"""The box that a field's text is typed into: wrapped, coloured, and with its caret."""

from collections.abc import Sequence
from itertools import groupby

from reelier_tui.base.text import printable
from reelier_tui.tui.widgets.lines import Line, Span, breaks, cells, fit, json_line, plain, spread


class Box:
    """A text laid out in rows. `holes` are the ranges to mark."""

    def __init__(self, text: str, width: int, holes: Sequence[tuple[int, int]] = (), *, is_json: bool = False) -> None:
        self._width, self._holes, self._is_json = width, holes, is_json
        # One character stands for one, so that offsets hold.
        lines = [printable(line).replace("\t", "⇥") for line in text.split("\n")]
        self._text = "\n".join(lines)
        self.rows: list[tuple[int, int]] = []
        start = 0
        for line in lines:
            ends = breaks(line, width - 2)
            self.rows += [(start + left, start + right) for left, right in zip([0, *ends], ends, strict=False)]
            start += len(line) + 1

    def row_of(self, offset: int) -> int:
        return next(row for row in reversed(range(len(self.rows))) if self.rows[row][0] <= offset)

    def offset_at(self, row: int, column: int) -> int:
        start, end = self.rows[row]
        goes_on = row + 1 < len(self.rows) and self.rows[row + 1][0] == end
        offsets = range(start, end + (not goes_on))
        return next((at for at in offsets if cells(self._text[start:at]) >= column), offsets[-1])

    def rows_away(self, offset: int, by: int) -> int | None:
        """The offset in the same column, so many rows down. None if there is no such row."""
        row = self.row_of(offset)
        column = cells(self._text[self.rows[row][0] : offset])
        return self.offset_at(row + by, column) if 0 <= row + by < len(self.rows) else None

    def line(self, row: int, caret: int | None = None, *, selected: bool = False) -> list[Span]:
        start, end = self.rows[row]
        text = self._text[start:end]
        coloured = json_line(text) if self._is_json else [(text, "")]
        roles = [role for part, role in coloured for _ in part]
        for left, right in self._holes:
            for at in range(max(left, start), min(right, end)):
                roles[at - start] = "accent"
        if selected:
            roles = ["reverse"] * len(roles)
        elif caret is not None and self.row_of(caret) == row:
            text, roles = (text + " ", [*roles, ""]) if caret == end else (text, roles)
            roles[caret - start] = "reverse"
        runs = groupby(zip(text, roles, strict=True), key=lambda pair: pair[1])
        return [("".join(character for character, _ in run), role) for role, run in runs]


def boxed(line: Line, width: int, ground: str, remark: str = "") -> list[Span]:
    """One row of a box. The remark stands at its right end, if there is room."""
    fits = remark and cells(plain(line)) + cells(remark) + 4 <= width
    parts = spread([" ", *line], [(f"{remark} ", "dim")], width) if fits else fit([" ", *line], width)
    return [(text, f"{role} {ground}") for text, role in parts]
