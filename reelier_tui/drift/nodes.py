"""The tree that a diff walks: each node holds the old and the new value at one path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, dump_json, same
from reelier_tui.drift.json_in_text import MAX_DECODE_DEPTH, container_in
from reelier_tui.drift.map_keys import data_keys
from reelier_tui.drift.pairing import merged_order, pair_by, pair_items
from reelier_tui.drift.shape_paths import ENTRIES, INNER, ITEMS, field_segment

_LONGEST_LINE = 1000


class Line(str):
    """A line of a text, which is shown without quotes."""

    __slots__ = ()


class Documents(list[Json]):
    """Consecutive JSON documents in one text. Unlike a list's items, each has the path of the whole."""


class Node(NamedTuple):
    left: Json
    right: Json
    path: str
    depth: int = 0
    label: str = ""
    in_one_sided: bool = False
    """Whether it is inside an object that only one side has."""

    def sides(self) -> list["Node"]:
        """The node split into a left-only and a right-only node, or nothing if it has one side already."""
        both = self.left is not MISSING and self.right is not MISSING
        return [self._replace(right=MISSING), self._replace(left=MISSING)] if both else []


class Children(NamedTuple):
    """The children of a node, paired."""

    left: Sequence[Json]
    right: Sequence[Json]
    child: Callable[[int], Node]
    noun: str
    brackets: tuple[str, str] | None
    reordered: bool = False


def differs(left: Json, right: Json) -> bool:
    """Whether two JSON values differ. It starts with Python's `!=`, which is quick but takes true for 1."""
    if left != right:
        return True
    if isinstance(left, dict | list):
        return repr(left) != repr(right) and not same(left, right)
    return isinstance(left, bool) != isinstance(right, bool)


def is_text(value: str) -> bool:
    return len(value) > _LONGEST_LINE or "\n" in value.rstrip("\n")


def _lines(text: str) -> list[str]:
    """Split a text into lines, cutting very long ones so that no row is too large to wrap."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if max(map(len, lines)) <= _LONGEST_LINE:
        return lines
    return [line[at : at + _LONGEST_LINE] for line in lines for at in range(0, len(line) or 1, _LONGEST_LINE)]


def lines_of(node: Node, *, quoted: bool) -> Children:
    old, new = ([] if side is MISSING else _lines(side) for side in (node.left, node.right))
    left, right, _ = pair_by(old, new, old, new)

    def child(index: int) -> Node:
        one, other = (side if side is MISSING else Line(side) for side in (left[index], right[index]))
        return Node(one, other, node.path, node.depth + quoted)

    return Children(left, right, child, "line", ('"""', '"""') if quoted else None)


def children_of(node: Node) -> Children | None:
    present = [side for side in (node.left, node.right) if side is not MISSING]
    if not any(present):
        return None
    if all(isinstance(side, dict) for side in present):
        return _fields(node, present)
    if all(isinstance(side, list) for side in present):
        left, right, reordered = pair_items(*([] if side is MISSING else side for side in (node.left, node.right)))
        path = node.path if isinstance(present[0], Documents) else node.path + ITEMS
        return Children(
            left, right, lambda i: Node(left[i], right[i], path, node.depth + 1), "item", ("[", "]"), reordered
        )
    if any(type(side) is not str for side in present):
        return None
    inner = [side if side is MISSING else container_in(side) for side in (node.left, node.right)]
    if (opened := sum(side is not MISSING for side in inner)) == len(present) and node.depth < MAX_DECODE_DEPTH:
        whole = Node(inner[0], inner[1], node.path + INNER, node.depth)
        if children := children_of(whole):
            opening, closing = children.brackets or ("", "")
            return children._replace(brackets=(f'"{opening}', f'{closing}"'))
    return lines_of(node, quoted=True) if not opened and any(map(is_text, present)) else None


def _fields(node: Node, present: list[dict[str, Json]]) -> Children:
    old = {} if node.left is MISSING else node.left
    new = {} if node.right is MISSING else node.right
    keys = merged_order(old, new)
    left, right = [old.get(key, MISSING) for key in keys], [new.get(key, MISSING) for key in keys]
    data, one_sided = data_keys(present), len(present) == 1

    def child(index: int) -> Node:
        key = keys[index]
        segment = ENTRIES if key in data else field_segment(key)
        return Node(left[index], right[index], node.path + segment, node.depth + 1, f"{dump_json(key)}: ", one_sided)

    return Children(left, right, child, "field", ("{", "}"))
