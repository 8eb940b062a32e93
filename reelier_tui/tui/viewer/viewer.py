"""A result as a tree that opens one level at a time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json, as_text, brief, dump_json
from reelier_tui.compiler.update.result_tree import Node, result_tree
from reelier_tui.skill.result import Result
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Rows

_OPENED_AT_FIRST = 40


class Branch(NamedTuple):
    depth: int
    node: Node
    open: bool = False


class ResultViewer(Rows[Branch]):
    def __init__(self, id: str) -> None:
        super().__init__(id, _row)
        self.step_number: int | None = None
        self._result: Result | None = None

    def contexts(self) -> Sequence[str]:
        return ("viewer",)

    def copied(self) -> str:
        return as_text(self.current.node.value) if self.current else ""

    def show_value(self, value: Json) -> None:
        self.show_result(Result(body=dump_json(value)))

    def show_result(
        self,
        result: Result | None,
        *,
        step: int | None = None,
        request: Mapping[str, Json] | None = None,
        empty: Sequence[Line] = (),
    ) -> None:
        """Show a result. If it is shown already, its open nodes and the cursor stay as they are."""
        self.step_number = step
        if result == self._result and self.items:
            return
        self._result = result
        branches = [Branch(0, node) for node in result_tree(result)] if result else []
        for depth in range(3):
            end = next((index for index, branch in enumerate(branches) if index and not branch.depth), len(branches))
            for index in reversed(range(min(end, _OPENED_AT_FIRST))):
                first_of_list = (
                    depth < 2 or branches[index].node.label == "0" or not branches[index].node.label.isdigit()
                )
                if branches[index].depth == depth and len(branches) < _OPENED_AT_FIRST and first_of_list:
                    _toggle(branches, index)
        self.show(branches, 0, empty=empty)

    def toggle(self) -> None:
        if self.current:
            _toggle(branches := list(self.items), self.index)
            self.show(branches)


def _toggle(branches: list[Branch], index: int) -> None:
    depth, node, is_open = branches[index]
    if node.expandable:
        end = next((at for at in range(index + 1, len(branches)) if branches[at].depth <= depth), len(branches))
        children = [] if is_open else [Branch(depth + 1, child) for child in node.children()]
        branches[index:end] = [Branch(depth, node, not is_open), *children]


def _row(branch: Branch, width: int) -> list[Line]:
    depth, node, is_open = branch
    value = node.value
    handle = "  " * depth + ("  " if not node.expandable else "− " if is_open else "+ ")
    if isinstance(value, list | dict):
        count = plural(len(value), "item" if isinstance(value, list) else "field")
        scalars = list(value.values())[:8] if isinstance(value, dict) else value[:8]
        glimpse = ", ".join(brief(one, 40) for one in scalars if not isinstance(one, list | dict))
        shown = (count if is_open or not glimpse else f"{count}: {glimpse}", "dim")
    elif node.line:
        shown = (value[: width * 2], "")
    else:
        shown = ("text", "dim") if is_open else (brief(value, width), "string" if isinstance(value, str) else "number")
    return [[(handle, "dim"), (node.label, "dim" if node.line else "key"), "  ", shown]]
