"""A list of records as a table with a cell cursor, which sorts and scrolls sideways."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from reelier_tui.base.values import MISSING, Json, type_name
from reelier_tui.compiler.update.result_tree import Node
from reelier_tui.tui.viewer.mode import Mode, line_start
from reelier_tui.tui.viewer.values import folded, glimpse, role_of, scalar_text, window
from reelier_tui.tui.widgets.lines import Line, Span, cells, clean, fit

Column = str | int | None
"""A key, a place in a row that is a list, or None for a row that is a scalar."""

_SAMPLE = 60
"""The columns are sized by this many rows at the start, and as many again from all over the list."""
_WIDEST, _NARROWEST = 120, 24
_GAP = "  "
_RANKS = ("number", "string", "boolean", "array", "object")
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def list_for(node: Node | None, roots: Sequence[Node]) -> Node | None:
    """The list of records that a node is or is in, else the longest below it, else the longest of the result."""
    above = [one for one in reversed(node.lineage) if _is_records(one.value)] if node else []
    for lists in (above[:1], _lists_in(node, 0) if node else (), *(_lists_in(root, 0) for root in roots)):
        if found := max(lists, key=lambda one: len(one.value), default=None):
            return found
    return None


class Table(Mode):
    name = "Table"

    def __init__(self, records: Node) -> None:
        self.records = records
        self._rows: list[Json] = records.value
        self.count = len(self._rows)
        self.columns = _columns_of(self._rows)
        self.column = 0
        self._first = 0
        """The first column in view."""
        self._order: Sequence[int] = range(self.count)
        self._sorted: tuple[int, bool] | None = None
        self._sample = [*self._rows[:_SAMPLE], *self._rows[:: -(self.count // _SAMPLE + 1)]]
        self._needs: dict[int, int] = {}
        self._numeric: set[int] = set()
        self._layout: tuple[tuple[int, int], list[tuple[int, int]]] | None = None
        self._texts: list[str] = []
        self._match = (-1, 0, 0)

    def header(self, width: int) -> Line:
        shown = self._shown(width)
        line: list[Span] = [(("‹" if shown[0][0] else "#").rjust(self._digits), "")]
        for index, room in shown:
            arrow = ("↓" if self._sorted[1] else "↑") if self._sorted and self._sorted[0] == index else ""
            name = (self._name(index) + arrow, "info bold" if index == self.column else "dim bold")
            line += [(_GAP, ""), *self._aligned(name, index, room)]
        more = len(self.columns) - 1 - shown[-1][0]
        return [*fit(line, width - 2), (" ›", "accent bold")] if more else line

    def draw(self, row: int, width: int, has_cursor: bool) -> Line:
        record = self._rows[self._order[row]]
        line: list[Span] = [(str(self._order[row]).rjust(self._digits), "dim")]
        for index, room in self._shown(width):
            value = _cell(record, self.columns[index])
            if self.sought and self._match[:2] == (row, index):
                text = window(_whole(value), room, self.sought, self._match[2])
            else:
                text = window(_short(value, room), room, self.sought)
            role = "" if isinstance(value, str) else role_of(value)
            parts = self._aligned((text, role), index, room)
            if has_cursor and index == self.column:
                parts = [(text, "bold reverse") for text, _ in parts]
            line += [(_GAP, ""), *parts]
        return line

    def node(self, row: int) -> Node | None:
        record, column = self.record(row), self.columns[self.column]
        if _cell(record.value, column) is MISSING or column is None:
            return record
        return record.child(column if isinstance(column, int) else record.fields.index(column))

    def record(self, row: int) -> Node:
        return self.records.child(self._order[row])

    def go_to(self, node: Node) -> int | None:
        depth, lineage = len(self.records.lineage), node.lineage
        if len(lineage) <= depth or lineage[depth - 1].path != self.records.path:
            return None
        for cell in lineage[depth + 1 : depth + 2]:
            column = cell.keys[-1] if isinstance(lineage[depth].value, dict) else cell.slot
            self.column = self.columns.index(column) if column in self.columns else 0
        return self._order.index(lineage[depth].slot)

    def move(self, by: int) -> bool:
        if moves := 0 <= self.column + by < len(self.columns):
            self.column += by
        return moves

    def point_at(self, x: int, width: int) -> None:
        """Put the cursor on the column that is drawn at `x`."""
        edge = self._digits
        for index, room in self._shown(width):
            if edge <= x < (edge := edge + len(_GAP) + room):
                self.column = index

    def sort(self) -> str:
        """Sort by the cursor's column: up, then down, then as the list came. Returns which it was, in words."""
        index, column = self.column, self.columns[self.column]
        if self._sorted == (index, True):
            self._sorted, self._order = None, range(self.count)
            return "In the order of the result."
        down = self._sorted == (index, False)
        values = [_cell(record, column) for record in self._rows]
        keys = {at: _sort_key(value) for at, value in enumerate(values) if value is not MISSING and value is not None}
        blank = [at for at in range(self.count) if at not in keys]
        self._sorted, self._order = (index, down), [*sorted(keys, key=keys.__getitem__, reverse=down), *blank]
        return f"Sorted by {self._name(index)}, {'descending' if down else 'ascending'}."

    def text(self) -> str:
        self._texts = self._texts or [self._row_text(record) for record in self._rows]
        return "\n".join([self._texts[at] for at in self._order])

    def offset(self, row: int, text: str) -> int:
        return line_start(text, row)

    def reveal(self, offset: int, text: str) -> int:
        row, start = text.count("\n", 0, offset), text.rfind("\n", 0, offset) + 1
        self.column = text.count("\t", start, offset)
        self._match = row, self.column, offset - max(start, text.rfind("\t", start, offset) + 1)
        return row

    @property
    def _digits(self) -> int:
        return len(str(self.count - 1))

    def _name(self, index: int) -> str:
        return "value" if (column := self.columns[index]) is None else str(column)[:_WIDEST]

    def _row_text(self, record: Json) -> str:
        return "\t".join([_whole(_cell(record, key)).replace("\n", " ").replace("\t", " ") for key in self.columns])

    def _aligned(self, cell: Span, index: int, room: int) -> list[Span]:
        return fit([(" " * (room - cells(cell[0])) * (index in self._numeric) + cell[0], cell[1])], room)

    def _need(self, index: int) -> int:
        if index not in self._needs:
            values = [_cell(record, self.columns[index]) for record in self._sample]
            if {type_name(value) for value in values if value is not MISSING} - {"null"} == {"number"}:
                self._numeric.add(index)
                # A number that is cut reads as another.
                numbers = [one for row in self._rows if type(one := _cell(row, self.columns[index])) in (int, float)]
                values += [min(numbers, default=0), max(numbers, default=0)]
            widest = max(cells(clean(_short(value, _WIDEST)[:_WIDEST])) for value in values)
            self._needs[index] = max(widest, cells(self._name(index)) + 1)
        return self._needs[index]

    def _shown(self, width: int) -> list[tuple[int, int]]:
        """The columns in view and their widths. The cursor's is among them, and spare room goes to the cut ones."""
        if self._layout and self._layout[0] == (width, self.column):
            return self._layout[1]
        room = width - self._digits - len(_GAP)
        self._first = max(min(self._first, self.column), self.column - room // 3)
        while self.column not in (widths := self._fitting(room, self._first)):
            self._first += 1
        # More room brings back the columns that were scrolled out to the left.
        while self._first and len(self.columns) - 1 in (wider := self._fitting(room, self._first - 1)):
            self._first, widths = self._first - 1, wider
        spare = room - sum(widths.values()) - len(_GAP) * len(widths)
        cut = sorted((index for index in widths if widths[index] < self._need(index)), key=self._need)
        for done, index in enumerate(cut):
            extra = max(0, min(self._need(index) - widths[index], spare // (len(cut) - done)))
            widths[index], spare = widths[index] + extra, spare - extra
        self._layout = (width, self.column), list(widths.items())
        return self._layout[1]

    def _fitting(self, room: int, first: int) -> dict[int, int]:
        widths: dict[int, int] = {}
        for index in range(first, len(self.columns)):
            width = min(self._need(index), _NARROWEST)
            if widths and width + len(_GAP) > room:
                break
            widths[index] = max(1, min(width, room - len(_GAP)))
            room -= width + len(_GAP)
        return widths


def _is_records(value: Json) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) and item for item in value[:_SAMPLE])


def _lists_in(node: Node, depth: int) -> Iterator[Node]:
    if _is_records(node.value):
        yield node
    elif depth < 6 and isinstance(node.value, dict):
        for slot, value in enumerate(islice(node.value.values(), 100 if depth < 2 else 20)):
            if isinstance(value, dict | list) or (isinstance(value, str) and value.startswith(("[", "{"))):
                yield from _lists_in(node.child(slot), depth + 1)
    elif depth < 6 and node.inner is not MISSING:
        yield from _lists_in(node.child(0), depth + 1)


def _columns_of(rows: list[Json]) -> list[Column]:
    keys = dict.fromkeys(chain.from_iterable(row for row in rows if isinstance(row, dict)))
    others = [row for row in rows if not isinstance(row, dict)]
    places = range(max((len(row) for row in others if isinstance(row, list)), default=0))
    return [*keys, *places, *([None] if any(not isinstance(row, list) for row in others) else [])]


def _cell(record: Json, column: Column) -> Json:
    if isinstance(record, dict):
        return record.get(column, MISSING)
    if isinstance(record, list):
        return record[column] if isinstance(column, int) and column < len(record) else MISSING
    return record if column is None else MISSING


def _short(value: Json, room: int) -> str:
    if isinstance(value, dict | list):
        return f"{{{glimpse(value, room)}}}" if isinstance(value, dict) else f"[{glimpse(value, room)}]"
    return _whole(value)


def _whole(value: Json) -> str:
    if type(value) is str:
        return value
    return "" if value is MISSING else _ENCODE(value) if isinstance(value, dict | list) else scalar_text(value)


def _sort_key(value: Json) -> tuple[int, Json]:
    rank = _RANKS.index(type_name(value))
    if isinstance(value, dict | list):
        return rank, (len(value), folded(_short(value, _WIDEST)))
    return rank, folded(value) if isinstance(value, str) else value
