"""One result in the viewer: its modes, the cursor and the search. It knows no widget."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import cached_property

from reelier_tui.base.values import MISSING
from reelier_tui.compiler.update.result_tree import Node
from reelier_tui.skill.result import Result
from reelier_tui.tui.formatting.results import json_text
from reelier_tui.tui.viewer.mode import Mode
from reelier_tui.tui.viewer.parts import is_prose
from reelier_tui.tui.viewer.pictures import Pictures
from reelier_tui.tui.viewer.raw import Raw
from reelier_tui.tui.viewer.search import Matches, in_background
from reelier_tui.tui.viewer.table import Table, list_for
from reelier_tui.tui.viewer.tree import Tree
from reelier_tui.tui.viewer.values import folded


class Document:
    def __init__(self, roots: Sequence[Node], result: Result | None, size: tuple[int, int], wanted: str = "") -> None:
        """`wanted` names the mode to start in, if the result has it."""
        self.roots, self.result, self._size = roots, result, size
        self.pictures = Pictures(result.media) if result and result.media else None
        self.names = [
            "Tree",
            *(["Table"] if list_for(None, roots) else []),
            "Raw",
            *(["Image"] if self.pictures else []),
        ]
        self.row = 0
        self.matches: Matches | None = None
        self.awaited: Future[str] | None = None
        """The text that the search is waiting for, while that is being made."""
        self._sought = ""
        self._origin: tuple[Mode, int, int | None] | None = None
        """The mode, the row and its offset where the search began. Each key searches from there."""
        self._may_leave = False
        self._table: Table | None = None
        self._texts: dict[Mode, Future[str]] = {}
        self._rows: dict[Mode, int] = {}
        natural = "Raw" if is_prose(roots[0]) else "Tree"
        self.mode = self._named("Image" if self.pictures else wanted if wanted in self.names else natural, None)
        self.fit(*size)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.roots)

    @cached_property
    def raw(self) -> Raw:
        return Raw(self.roots, self.result.body if self.result else None)

    @property
    def node(self) -> Node | None:
        return self.mode.node(self.row)

    @property
    def path(self) -> str:
        """The path of the value under the cursor. It is empty for a part that is only for people to read."""
        node = self.node
        return node.path.removeprefix(".") if node and (self.result is None or node.lineage[0].path) else ""

    @property
    def table(self) -> Table | None:
        """The table, while it is shown."""
        return self.mode if isinstance(self.mode, Table) else None

    @property
    def found(self) -> str:
        return "searching…" if self.awaited else str(self.matches or "")

    def copied(self) -> str:
        if isinstance(self.mode, Raw):
            return self.mode.copied(self.row)
        if (node := self.node) is None:
            return ""
        return node.value if isinstance(node.value, str) else json_text(node.value)

    def as_json(self) -> str:
        node = self.mode.record(self.row) if isinstance(self.mode, Table) else self.node or self.roots[0]
        return "" if node.value is MISSING else json_text(node.value)

    def fit(self, width: int, height: int) -> None:
        self._size = width, height
        self.row = self.mode.fit(self.row, width, height)

    def switch(self, name: str) -> None:
        """Show another mode, with the cursor on the same value if that mode has a row for it."""
        node = self.node
        self._enter(self._named(name, node))
        if node and (row := self.mode.go_to(node)) is not None:
            self.row = row
        self._search_again()

    def toggle(self) -> bool:
        """Open or fold the tree's node under the cursor. Return whether there was one."""
        if not (isinstance(self.mode, Tree) and (node := self.node) and node.count):
            return False
        self.mode.toggle(self.row)
        return True

    def sideways(self, by: int) -> bool:
        """Move to a table's next column. In a tree, right opens a node, and left folds it or goes to its parent."""
        if isinstance(self.mode, Table):
            return self.mode.move(by)
        if not isinstance(self.mode, Tree):
            return False
        is_open, parent = self.mode.is_open(self.row), self.mode.parent_row(self.row)
        if by > 0:
            return not is_open and self.toggle()
        if parent is not None and is_open:
            self.toggle()
        elif parent is not None:
            self.row = parent
        return parent is not None

    def sort(self) -> str:
        assert isinstance(self.mode, Table)
        said, self.row = self.mode.sort(), 0
        self._texts.pop(self.mode, None)
        self._search_again()
        return said

    def prepare_search(self) -> None:
        self._text(self.mode)

    def search(self, text: str, patience: float | None) -> None:
        """Go to the first match from where the search began. With too little patience, `awaited` is set instead."""
        self._sought, self._may_leave = folded(text), True
        if text:
            self._origin = self._origin or (self.mode, self.row, None)
            self.resume(patience)
        else:
            self._origin = self.matches = self.awaited = None
            self.mode.sought = ""
            if isinstance(self.mode, Tree):
                self.mode.keep_open()

    def resume(self, patience: float | None = None) -> None:
        """Carry out the search. What the table or the image does not show is looked for in the tree."""
        assert self._origin
        mode, row, start = self._origin
        if (text := self._ready(mode, patience)) is None:
            return
        start = mode.offset(min(row, mode.count - 1), text) if start is None else start
        self._origin, matches = (mode, row, start), Matches(text, self._sought, start)
        if not matches.total and self._may_leave and isinstance(mode, Table | Pictures):
            if (text := self._ready(self.tree, patience)) is None:
                return
            if (elsewhere := Matches(text, self._sought, 0)).total:
                mode, matches = self.tree, elsewhere
        self.matches = matches
        self._enter(mode)
        self._reveal()

    def next_match(self, by: int) -> None:
        if not (self.matches and self.matches.total):
            return
        if self.row == self._rows.get(self.mode):
            self.matches.step(by)
        else:
            # The cursor has left the match, so the next one is counted from the cursor.
            self.matches.go_from(self.mode.offset(self.row, self.matches.text))
            if by < 0:
                self.matches.step(by)
        self._reveal()

    def _reveal(self) -> None:
        self.mode.sought = self._sought
        if self.matches and self.matches.total:
            self.row = self._rows[self.mode] = self.mode.reveal(self.matches.at, self.matches.text)

    def _search_again(self) -> None:
        if self._sought:
            self._origin, self._may_leave = (self.mode, self.row, None), False
            self.resume(0.02)

    def _enter(self, mode: Mode) -> None:
        if mode is not self.mode:
            self._rows[self.mode], self.mode.sought = self.row, ""
            self.mode, self.row = mode, self._rows.get(mode, 0)
            self.fit(*self._size)
            self.row = min(self.row, mode.count - 1)

    def _named(self, name: str, node: Node | None) -> Mode:
        if name == "Table" and (records := list_for(node, self.roots)):
            if not (self._table and self._table.records.value is records.value):
                self._table = Table(records)
            return self._table
        return self.raw if name == "Raw" else self.pictures if name == "Image" and self.pictures else self.tree

    def _text(self, mode: Mode) -> "Future[str]":
        if mode not in self._texts:
            self._texts[mode] = in_background(lambda: folded(mode.text()))
        return self._texts[mode]

    def _ready(self, mode: Mode, patience: float | None) -> str | None:
        future = self._text(mode)
        self.awaited = None if wait([future], patience).done else future
        return None if self.awaited else future.result()
