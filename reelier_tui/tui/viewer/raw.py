"""A result as wrapped text: the body, and each other part under a heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from reelier_tui.base.values import MISSING
from reelier_tui.compiler.update.result_tree import Node
from reelier_tui.tui.formatting.results import MOST_INDENTED, json_text
from reelier_tui.tui.viewer.mode import Mode, index_of, slots_of
from reelier_tui.tui.viewer.values import scalar_text
from reelier_tui.tui.widgets.lines import Line, Span, cells, hanging, json_line

_HEADINGS = {"structured": "Structured content", "resources": "Resources", "links": "Links"}


class Section:
    """One root as text. It knows which node each of its lines shows, except in JSON that was not indented."""

    def __init__(self, root: Node, body: str | None, *, first: bool) -> None:
        self.root, value = root, root.value
        self.is_field = root.label == "status" or root.label.startswith("header.")
        self.is_json = isinstance(value, dict | list)
        self._is_indented = False
        if value is MISSING:
            self.text = root.label
        elif self.is_field:
            self.text = f"{root.label.removeprefix('header.')}: {value}"
        elif not self.is_json:
            self.text = scalar_text(value)
        elif body and (root.path == "body|jsonl" or (root.path == "json" and len(body) > MOST_INDENTED)):
            self.text = body
        else:
            self.text = json_text(value)
            self._is_indented = "\n" in self.text or not value
        is_plain = (
            self.is_field or value is MISSING or (first and root.label in ("json", "body", "body|jsonl", "value"))
        )
        self.heading = "" if is_plain else _HEADINGS.get(root.path, root.label[:1].upper() + root.label[1:])

    def node(self, line: int) -> Node | None:
        root = self.root
        if self._is_indented:
            lines, depths = self._outline
            index = bisect_right(lines, line) - 1
            slots = slots_of(depths, index)[1:]
            if lines[index] != line:
                # A closing bracket stands for what it closes.
                slots = slots[: self._indents[line]]
            for slot in slots:
                root = root.child(slot)
            return root
        if self.is_json or root.value is MISSING:
            return None
        at = bisect_left(root.line_numbers, line + 1)
        is_there = at < len(root.lines) and root.line_numbers[at] == line + 1
        return root.child(at + (root.inner is not MISSING)) if is_there else root

    def line_of(self, node: Node) -> int:
        if self._is_indented:
            lines, depths = self._outline
            way = node.lineage[1:]
            inside = next((at for at, one in enumerate(way) if one.parent and isinstance(one.parent.value, str)), None)
            return lines[index_of(depths, [0, *(one.slot for one in way[:inside])])]
        return self.text.count("\n", 0, node.line[1]) if node.line and node.parent is self.root else 0

    @cached_property
    def _indents(self) -> list[int]:
        return [(len(line) - len(line.lstrip(" "))) // 2 for line in self.text.split("\n")]

    @cached_property
    def _outline(self) -> tuple[list[int], bytearray]:
        """The lines on which a node starts, and the depths of those nodes."""
        lines = [n for n, line in enumerate(self.text.split("\n")) if not line.lstrip(" ").startswith(("]", "}"))]
        return lines, bytearray(min(self._indents[n], 255) for n in lines)


class Raw(Mode):
    name = "Raw"

    def __init__(self, roots: Sequence[Node], body: str | None) -> None:
        self._sections = [Section(root, body, first=not root.slot) for root in roots]
        pieces, self._leads = [], []
        for before, section in zip([None, *self._sections], self._sections, strict=False):
            gap = "\n" if before and not (before.is_field and section.is_field) else ""
            lead = gap + (f"{section.heading}\n" if section.heading else "")
            pieces.append(lead + section.text.replace("\r\n", "\n").replace("\t", "    ") + "\n")
            self._leads.append(lead.count("\n"))
        self._text = "".join(pieces)
        self._firsts = list(accumulate((piece.count("\n") for piece in pieces), initial=0))
        """The line on which each section starts, with its gap and its heading."""
        self._width = 0
        self._starts: list[int] = [0]
        self._lines: list[int] = [0]
        """The line that each row is a part of."""
        self._match = -1

    def fit(self, row: int, width: int, height: int) -> int:
        if width != self._width:
            offset, self._width = self._starts[row], width
            self._starts, self._lines = wrapped(self._text, width)
            self.count = len(self._lines)
            return self._row_at(offset)
        return row

    def draw(self, row: int, width: int, has_cursor: bool) -> Line:
        start, end = self._starts[row], self._starts[row + 1]
        end -= self._text[end - 1] == "\n"
        section, line = self._place(row)
        first = self._starts[bisect_left(self._lines, self._lines[row])]
        indent = " " * hanging(self._text[first : first + width], self._width) if start > first else ""
        whole = self._text[first : first + 2001].partition("\n")[0]
        parts: list[Span] = [(self._text[start:end], "bold" if line < 0 else "")]
        if section.root.value is MISSING:
            parts = [(self._text[start:end], "dim")]
        elif line >= 0 and len(whole) <= 2000 and (section.is_field or section.is_json):
            name, colon, rest = whole.partition(": ")
            coloured = [(name + colon, "key"), (rest, "")] if section.is_field else json_line(whole)
            parts = _between(coloured, start - first, end - first)
        if self.sought and self._match < end and start < self._match + len(self.sought):
            # The current match is marked here, since it may run over two rows.
            at, to = max(0, self._match - start), self._match + len(self.sought) - start
            marked = [(text, f"{role} on-warn-strong bold underline") for text, role in _between(parts, at, to)]
            parts = [*_between(parts, 0, at), *marked, *_between(parts, to, end - start)]
        return [indent, *parts]

    def node(self, row: int) -> Node | None:
        section, line = self._place(row)
        return section.node(max(0, line))

    def copied(self, row: int) -> str:
        """The whole part that a row is in."""
        section = self._place(row)[0]
        return str(section.root.value) if section.is_field else section.text

    def go_to(self, node: Node) -> int | None:
        slot = node.lineage[0].slot
        return bisect_left(self._lines, self._firsts[slot] + self._leads[slot] + self._sections[slot].line_of(node))

    def text(self) -> str:
        return self._text

    def offset(self, row: int, text: str) -> int:
        return self._starts[row]

    def reveal(self, offset: int, text: str) -> int:
        self._match = offset
        return self._row_at(offset)

    def _row_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _place(self, row: int) -> tuple[Section, int]:
        """A row's section, and its line there. The gap and the heading have negative ones."""
        slot = bisect_right(self._firsts, self._lines[row]) - 1
        return self._sections[slot], self._lines[row] - self._firsts[slot] - self._leads[slot]


def wrapped(text: str, width: int) -> tuple[list[int], list[int]]:
    """The offset of each row and of the end, and the line of each row. The text ends with a line break."""
    starts, lines, start = [], [], 0
    measure = len if text.isascii() else cells if len(text) <= MOST_INDENTED else _most_cells
    for number, line in enumerate(text.split("\n")[:-1]):
        starts.append(start)
        lines.append(number)
        if len(line) * 2 > width and (len(line) > width or measure(line) > width):
            at, room, later = 0, width, width - hanging(line[:width], width)
            while True:
                end = at + room
                if (over := measure(line[at:end]) - room) > 0:
                    end = at + max(1, min(room, len(line) - at) - over, room // 2)
                if end >= len(line):
                    break
                at, room = line.rfind(" ", at + room // 3, end) + 1 or end, later
                starts.append(start + at)
                lines.append(number)
        start += len(line) + 1
    return [*starts, start], lines


def _most_cells(text: str) -> int:
    """A bound on a text's width that costs little: a wide character takes at least three bytes."""
    return len(text) + (len(text.encode(errors="replace")) - len(text)) // 2


def _between(parts: Sequence[Span], start: int, end: int) -> list[Span]:
    kept, at = [], 0
    for text, role in parts:
        kept.append((text[max(0, start - at) : max(0, end - at)], role))
        at += len(text)
    return [part for part in kept if part[0]]
