"""A result as a tree. Only the open branches are counted and only the rows in view are made."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat

from reelier_tui.base.text import plural, size
from reelier_tui.base.values import MISSING, Json
from reelier_tui.compiler.update.result_tree import Node
from reelier_tui.tui.viewer.mode import Mode, index_of, line_start, slots_of
from reelier_tui.tui.viewer.values import glimpse, role_of, scalar_text, window
from reelier_tui.tui.widgets.lines import Line, cells

_OPENED_AT_FIRST = 40
"""Branches are opened, the shallow ones first, until there are this many rows."""
_DEEPEST = 250
_LARGE = 8
"""An object with more fields stays folded inside another such, whose own fields it would push out of view."""


class Branch:
    """A node, and how many rows each of its children takes while it is open."""

    def __init__(self, node: Node, parent: "Branch | None", roots: Sequence[Node] = ()) -> None:
        self.node, self.parent, self._roots = node, parent, roots
        self.depth: int = parent.depth + 1 if parent else -1
        self._heights: list[int] = [1] * len(roots)
        self._tops: list[int] | None = None
        self._children: dict[int, Branch] = {}

    @property
    def is_open(self) -> bool:
        return bool(self._heights)

    @property
    def tops(self) -> list[int]:
        """The row of each child, counted from this branch's own, and lastly the branch's height."""
        self._tops = self._tops or list(accumulate(self._heights, initial=1))
        return self._tops

    @property
    def row(self) -> int:
        return self.parent.row + self.parent.tops[self.node.slot] if self.parent else -1

    def child(self, slot: int) -> "Branch":
        if slot not in self._children:
            child = self._children[slot] = Branch(self._roots[slot] if self._roots else self.node.child(slot), self)
            if self._heights[slot] > 1:
                child._heights = _heights_in(child.node)
        return self._children[slot]

    def at(self, row: int) -> "Branch":
        branch = self
        while row:
            slot = bisect_right(branch.tops, row) - 1
            branch, row = branch.child(slot), row - branch.tops[slot]
        return branch

    def open(self, *, whole: bool = False) -> None:
        self._resize(_heights_in(self.node) if whole else [1] * self.node.count)

    def close(self) -> None:
        self._resize([])

    def _resize(self, heights: list[int]) -> None:
        grown = sum(heights) - sum(self._heights)
        self._heights, self._tops, self._children = heights, None, {}
        branch = self
        while branch.parent:
            branch.parent._heights[branch.node.slot] += grown
            branch = branch.parent
            branch._tops = None


class Tree(Mode):
    name = "Tree"

    def __init__(self, roots: Sequence[Node]) -> None:
        self._roots = roots
        self._top = Branch(Node("", None, ""), None, roots)
        self._depths = bytearray()
        self._opened: list[Branch] = []
        """The branches that were opened to show the last match."""
        self._match: tuple[Branch, int] | None = None
        self._open_some()

    def draw(self, row: int, width: int, has_cursor: bool) -> Line:
        branch = self._branch(row)
        node, value = branch.node, branch.node.value
        indent = "  " * min(branch.depth, width // 4)
        if value is MISSING:
            return [(node.label, "dim")]
        handle = "▾ " if branch.is_open else "▹ " if node.count else "  "
        lead = [(indent + handle, "dim"), (node.label, "dim" if node.line else "key")]
        room = width - len(indent) - cells(node.label) - 6
        if isinstance(value, dict | list):
            count = plural(len(value), "item" if isinstance(value, list) else "field")
            if branch.is_open or not value:
                return [*lead, (f"  {count}", "dim")]
            return [*lead, (f"  {count}  " if isinstance(value, list) else "  ", "dim"), (glimpse(value, room), "dim")]
        if branch.is_open:
            return [*lead, (f"  text, {size(len(value))}", "dim")]
        at = self._match[1] if self.sought and self._match and self._match[0] is branch else None
        if node.line and node.parent:
            pad = len(f"line {node.parent.line_numbers[-1]}") - len(node.label)
            return [*lead, " " * (pad + 2), window(value, room - pad, self.sought, at)]
        if not isinstance(value, str):
            return [*lead, (": ", "dim"), (scalar_text(value)[:width], role_of(value))]
        at = at and max(0, at - len(_label(node)) - 3)
        return [*lead, (": ", "dim"), (f'"{window(value, room, self.sought, at)}"', "string")]

    def node(self, row: int) -> Node | None:
        return None if (node := self._branch(row).node).value is MISSING else node

    def go_to(self, node: Node) -> int:
        row = self._open_up([one.slot for one in node.lineage]).row
        self._opened = []
        return row

    def is_open(self, row: int) -> bool:
        return self._branch(row).is_open

    def parent_row(self, row: int) -> int | None:
        parent = self._branch(row).parent
        return parent.row if parent and parent.parent else None

    def toggle(self, row: int) -> None:
        branch, self._opened = self._branch(row), []
        branch.close() if branch.is_open else branch.open()
        self._count()

    @property
    def is_folded(self) -> bool:
        """Whether nothing below the roots is open."""
        roots = map(self._top.child, range(len(self._roots)))
        return all(root.tops[-1] <= root.node.count + 1 for root in roots)

    def fold_all(self, row: int, *, folded: bool) -> int:
        """Fold all below the roots, or open all. Returns the row of the same node, or of the branch that hides it."""
        slots, self._opened = [one.slot for one in self._branch(row).node.lineage], []
        for slot in range(len(self._roots)):
            self._top.child(slot).open(whole=not folded)
        return self._open_up(slots[:2] if folded else slots).row

    def text(self) -> str:
        lines: list[str] = []
        depths = bytearray()

        def add(pairs: Iterable[tuple[str, Json]], depth: int) -> None:
            for label, value in pairs:
                depths.append(depth)
                if type(value) is str:
                    if ("\n" in value or "{" in value or "[" in value) and depth < _DEEPEST:
                        add_text(label, Node("", value, ""), depth + 1)
                    else:
                        lines.append(f'{label}: "{value}"')
                elif isinstance(value, dict | list):
                    lines.append(label)
                    if depth < _DEEPEST:
                        add(value.items() if isinstance(value, dict) else zip(repeat(""), value), depth + 1)
                else:
                    lines.append(label if value is MISSING else f"{label}: {scalar_text(value)}")

        def add_text(label: str, node: Node, depth: int) -> None:
            lines.append(label if node.count else f'{label}: "{node.value}"')
            if node.inner is not MISSING:
                add([("", node.inner)], depth)
            lines.extend(line[0] for line in node.lines)
            depths.extend(repeat(depth, len(node.lines)))

        add(((root.label, root.value) for root in self._roots), 0)
        self._depths, text = depths, "\n".join(lines)
        return text if text.count("\n") < len(lines) else "\n".join(line.replace("\n", " ") for line in lines)

    def offset(self, row: int, text: str) -> int:
        return line_start(text, index_of(self._depths, [one.slot for one in self._branch(row).node.lineage]))

    def reveal(self, offset: int, text: str) -> int:
        """What was opened for the match before is folded again, so a search leaves no trail."""
        for branch in self._opened[:1]:
            branch.close()
        self._opened = []
        branch = self._open_up(slots_of(self._depths, text.count("\n", 0, offset)))
        self._match = branch, offset - text.rfind("\n", 0, offset) - 1
        return branch.row

    def keep_open(self) -> None:
        """Leave the last match's branches open for good."""
        self._opened = []

    def _branch(self, row: int) -> Branch:
        return self._top.at(min(row, self.count - 1) + 1)

    def _count(self) -> None:
        self.count = self._top.tops[-1] - 1

    def _open_up(self, slots: Sequence[int]) -> Branch:
        branch = self._top
        for slot in slots:
            if not branch.is_open:
                branch.open()
                self._opened.append(branch)
            branch = branch.child(slot)
        self._count()
        return branch

    def _open_some(self) -> None:
        """Open the roots, and below them the fields and the first item of each list, while there is room."""
        level = [self._top.child(slot) for slot in range(len(self._roots))]
        self._count()
        while level:
            below: list[Branch] = []
            for branch in level:
                if branch.node.count and (not branch.depth or self._has_room_for(branch.node)):
                    branch.open()
                    self._count()
                    shown = branch.node.count if isinstance(branch.node.value, dict) else 1
                    children = map(branch.child, range(min(shown, _OPENED_AT_FIRST)))
                    below += (one for one in children if not (_is_large(branch.node) and _is_large(one.node)))
            level = below

    def _has_room_for(self, node: Node) -> bool:
        """A long list stays folded if it would push the fields after it out of sight."""
        is_last = node.parent is None or node.slot == node.parent.count - 1
        return self.count - len(self._roots) < _OPENED_AT_FIRST and (is_last or node.count <= _OPENED_AT_FIRST)


def _label(node: Node) -> str:
    """What a search reads before a node's value. The number of an item is left out."""
    return node.label if node.parent is None else node.keys[-1] if isinstance(node.parent.value, dict) else ""


def _is_large(node: Node) -> bool:
    return isinstance(node.value, dict) and len(node.value) > _LARGE


def _heights_in(node: Node) -> list[int]:
    """The rows that each child takes with all its lists and objects open. Texts inside them stay folded."""
    value = node.value
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [_height(item) if isinstance(item, (dict, list)) else 1 for item in items]
    return [*([] if node.inner is MISSING else [_height(node.inner)]), *repeat(1, len(node.lines))]


def _height(value: Json) -> int:
    height = 1 + len(value)
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, (dict, list)):
            height += _height(item) - 1
    return height
