"""Lays two values out as aligned rows. Unchanged parts, and rows past the first page, are folded until opened."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import compress, count, zip_longest

from reelier_tui.base.text import plural, printable
from reelier_tui.base.values import MISSING, Json, dump_json, type_name
from reelier_tui.drift.json_in_text import container_in
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.nodes import Children, Line, Node, children_of, differs, is_text
from reelier_tui.drift.shape_paths import ENTRIES, INNER, ITEMS, field_key, is_covered, is_inside, segments

PAGE = 2000
"""How many rows are built at once. The rest wait in a fold, so a huge result opens as fast as a small one."""
_CONTEXT = 2
_INLINE = 60
_INDENT = "  "


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a diff."""

    left: str | None
    right: str | None
    """Each side's text, printable and indented, or None if that side has no line here."""
    kind: RowKind
    path: str = ""
    """The shape path, as `Baseline.ignoring` takes it."""
    note: str = ""
    hidden: Callable[[], list["Row"]] | None = field(default=None, compare=False, repr=False)

    def unfold(self) -> list["Row"]:
        """The rows that a fold hides, which may include further folds."""
        return self.hidden() if self.hidden else [self]


@dataclass
class Page:
    """Builds the rows for nodes, and folds whatever does not fit in `room`."""

    drifted: Collection[str] = ()
    ignored: Collection[str] = ()
    unfolded: bool = False
    """Whether unchanged values are drawn in full."""
    room: int = PAGE
    rows: list[Row] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)
    """The drifted paths that have a row."""

    def draw(self, node: Node) -> None:
        if children := children_of(node):
            self._container(node, children)
        elif any(children_of(side) for side in node.sides()):
            lefts, rights = map(self._one_side, node.sides())
            kind, note = self._judge(node)
            self.rows += side_by_side(lefts, rights, kind, node.path, note)
        else:
            self._add(node, _display(node.left), _display(node.right), changed=differs(node.left, node.right))

    def draw_children(self, node: Node, children: Children, start: int = 0) -> None:
        end = len(children.left)
        for index in compress(count(start), map(differs, children.left[start:], children.right[start:])):
            if self._is_full(children, index):
                self._rest(node, children, start)
                return
            self._unchanged(node, children, start, index)
            self.draw(children.child(index))
            start = index + 1
        self._unchanged(node, children, start, end)

    def _is_full(self, children: Children, index: int) -> bool:
        # A record's few fields are always drawn, so that the total after a long list is not lost with it.
        return len(self.rows) >= self.room + (0 if len(children.left) - index > 20 else PAGE)

    def _container(self, node: Node, children: Children) -> None:
        if children.brackets:
            one_sided = node.left is MISSING or node.right is MISSING
            opening, closing = children.brackets
            note = "reordered" if children.reordered else ""
            self._add(node, opening, opening, changed=one_sided or children.reordered, note=note)
            self.draw_children(node, children)
            self._add(node._replace(label=""), closing, closing, changed=one_sided, judged=False)
        else:
            self.draw_children(node, children)

    def _one_side(self, node: Node) -> list[Row]:
        page = Page(ignored=self.ignored, room=max(self.room - len(self.rows), 0))
        page.draw(node)
        return page.rows

    def _unchanged(self, node: Node, children: Children, start: int, end: int) -> None:
        if self.unfolded:
            while start < end and not self._is_full(children, start):
                self.draw(children.child(start))
                start += 1
            self._fold(node, children, start, end, unchanged=True)
            return
        short = end - start <= 2 * _CONTEXT + 2
        for index in range(start, end if short else start + _CONTEXT):
            self._collapsed(children.child(index))
        if not short:
            self._fold(node, children, start + _CONTEXT, end - _CONTEXT, unchanged=True)
            for index in range(end - _CONTEXT, end):
                self._collapsed(children.child(index))

    def _collapsed(self, node: Node) -> None:
        value = node.left
        if not isinstance(value, dict | list | str) or isinstance(value, Line) or _fits(value):
            self._add(node, _display(value), _display(node.right), changed=False)
            return
        if isinstance(value, str) and not is_text(value) and container_in(value) is MISSING:
            self.draw(node)
            return

        def hidden() -> list[Row]:
            page = Page(self.drifted, self.ignored, unfolded=True)
            page.draw(node)
            return page.rows

        text = _INDENT * node.depth + node.label + _summary(value)
        self.rows.append(Row(text, text, RowKind.FOLD, node.path, "", hidden))

    def _rest(self, node: Node, children: Children, start: int) -> None:
        """Fold the children that do not fit, except the first that shows each drifted path."""
        end = len(children.left)
        unseen = {path for path in self.drifted if is_inside(path, node.path)} - self.shown
        here = len(segments(children.child(start).path))
        ways = {path: segments(path)[here:] for path in unseen}
        for index in range(start, end):
            if not unseen:
                break
            child = children.child(index)
            if any(_reaches(child, path, ways[path]) for path in unseen):
                self._fold(node, children, start, index, unchanged=False)
                self.draw(children.child(index))
                start, unseen = index + 1, unseen - self.shown
        self._fold(node, children, start, end, unchanged=False)

    def _fold(self, node: Node, children: Children, start: int, end: int, *, unchanged: bool) -> None:
        if start == end:
            return

        def hidden() -> list[Row]:
            page = Page(self.drifted, self.ignored, unfolded=unchanged, shown=set(self.shown))
            page.draw_children(node, children._replace(left=children.left[:end], right=children.right[:end]), start)
            return page.rows

        word = "unchanged" if unchanged else "more"
        text = f"{_INDENT * children.child(start).depth}⋯ {plural(end - start, f'{word} {children.noun}')}"
        self.rows.append(Row(*_on_sides(node, text, text), RowKind.FOLD, node.path, "", hidden))

    def _add(self, node: Node, left: str, right: str, *, changed: bool, note: str = "", judged: bool = True) -> None:
        kind, reason = self._judge(node, judged=judged) if changed else (RowKind.SAME, "")
        lead = _INDENT * node.depth + node.label
        self.rows.append(Row(*_on_sides(node, lead + left, lead + right), kind, node.path, reason or note))

    def _judge(self, node: Node, *, judged: bool = True) -> tuple[RowKind, str]:
        if self.ignored and is_covered(node.path, self.ignored):
            return RowKind.IGNORED, "ignored" if judged else ""
        if judged and node.path in self.drifted and (note := _drift_note(node)):
            self.shown.add(node.path)
            return RowKind.DRIFT, note
        return RowKind.DATA, ""


def side_by_side(lefts: list[Row], rights: list[Row], kind: RowKind, path: str, note: str) -> list[Row]:
    """Put two unrelated lists of rows next to each other, as when a value changed type. The first has the note."""
    rows: list[Row] = []
    for left, right in zip_longest(lefts, rights):
        if any(row and row.kind == RowKind.FOLD for row in (left, right)):
            rows += [row for row in (left, right) if row]
        else:
            rows.append(Row(left.left if left else None, right.right if right else None, kind, path, note))
            kind, note = RowKind.DATA if kind == RowKind.DRIFT else kind, ""
    return rows


def _reaches(node: Node, path: str, way: list[str]) -> bool:
    """Whether the drift at a path shows inside a node. `way` is the path's segments below the node."""
    if not path.startswith(node.path):
        return False
    if not way:
        return node.path == path and bool(_drift_note(node))
    left, right = node.left, node.right
    if isinstance(left, dict) and isinstance(right, dict) and way[0] not in (ITEMS, ENTRIES, INNER):
        # This runs for every item of a long list, so a record's other fields are not looked at.
        key = field_key(way[0])
        return _reaches(Node(left.get(key, MISSING), right.get(key, MISSING), node.path + way[0]), path, way[1:])
    if not (children := children_of(node)):
        return False
    changed = compress(count(), map(differs, children.left, children.right))
    return any(_reaches(children.child(index), path, way[1 + isinstance(left, str) :]) for index in changed)


def _drift_note(node: Node) -> str:
    """How a node at a drifted path drifted, or an empty string if only its value changed."""
    left, right = node.left, node.right
    if right is MISSING:
        removed = isinstance(left, Line) or node.in_one_sided or node.path.endswith((ITEMS, ENTRIES))
        return "" if removed else "gone"
    if left is MISSING:
        return "" if isinstance(right, Line) else "type"
    if type_name(left) != type_name(right):
        return "" if right is None else "type"
    was_json = isinstance(left, str) and container_in(left) is not MISSING
    return "not JSON" if was_json and container_in(right) is MISSING else ""


def _on_sides(node: Node, left: str, right: str) -> tuple[str | None, str | None]:
    return None if node.left is MISSING else left, None if node.right is MISSING else right


def _display(value: Json) -> str:
    if isinstance(value, Line):
        return printable(value).expandtabs(4)
    return "" if value is MISSING else dump_json(value, spaced=True)


def _fits(value: Json) -> bool:
    return len(value) <= _INLINE and len(repr(value)) <= _INLINE


def _summary(value: Json) -> str:
    if isinstance(value, dict):
        return f"{{ {plural(len(value), 'field')} }}"
    return f"[ {plural(len(value), 'item')} ]" if isinstance(value, list) else f'" {plural(len(value), "character")} "'
