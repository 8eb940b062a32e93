"""The dialogs that turn a value of a step's result into a bind, an assertion or an output."""

from collections.abc import Callable, Sequence
from functools import partial

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.update import result_tree
from reelier_tui.compiler.update.result_tree import Node, by_name, default_check, in_every_item, kind_check, value_check
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Skill
from reelier_tui.skill.result import Result
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.widgets.dialogs import Ask, Asker, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line, cells, middle
from reelier_tui.workspace.courses import kept_calls
from reelier_tui.workspace.review import Review

_NOTE = 16
"""The width of the words before an option."""


class Picking:
    """Each public method asks what it must, saves the edit and says what it did. If cancelled, it says nothing."""

    def __init__(self, review: Review, ask: Asker, n: int, result: Result, width: int) -> None:
        """`width` is the screen's."""
        self._review, self._ask, self._n, self._result = review, ask, n, result
        self._room = min(100, width * 94 // 100) - _NOTE - 8
        self._skill = review.skill
        self._step = review.skill.step(n)

    async def bind(self, node: Node) -> str:
        if not (chosen := await self._which(node)):
            return ""
        edit = partial(self._review.with_bind, self._n, chosen)
        if not (name := await self._name("Bind it as", chosen, edit)):
            return ""
        self._save(edit(name), f"bind {name}")
        return f"Step {self._n} binds {name}. Later steps can use {{{{{name}}}}}."

    async def assertion(self, node: Node) -> str:
        check: str | None = default_check(node)
        if _outer_list(node) and not node.line:
            check = await self._check_in_list(node)
        elif self._has(default_check(node)):
            check = await self._own_check(node.path, "The step asserts its kind already. ")
        if not check:
            return ""
        if self._has(check):
            return f"Step {self._n} asserts that already."
        edited = self._review.with_assertion(self._n, check)
        if not await self._holds_or_is_wanted(edited):
            return ""
        self._save(edited, f"assert on {node.path}")
        where = " of each page" if self._step.pages else " of each item's result" if self._step.each else ""
        return f"Asserts {check.strip()}{where}"

    async def output(self, node: Node) -> str:
        """Of a step that loops or pages, the output is the whole list, over all its calls."""
        repeats = bool(self._step.each or self._step.pages)
        if not (chosen := (_outer_list(node) or node) if repeats else await self._which(node)):
            return ""
        edit = partial(self._review.with_output, self._n, chosen)
        if not (name := await self._name("Output it as", chosen, edit)):
            return ""
        rows = await in_thread(partial(self._rows_of_all_calls, chosen)) if repeats else chosen.value
        own = result_tree.columns(rows)
        columns = [*own, *result_tree.nested_columns(rows)]
        before = next((output.fields for output in self._skill.outputs if output.name == name), ())
        columns += [field for field in before if field not in columns]
        ticked = [index for index, column in enumerate(columns) if column in (before or own)]
        over = "all the items of the loop" if self._step.each else "all the pages"
        lines = [[f"The output is one table over {over}."]] if repeats else []
        dialog = Choose("Its columns", [[column] for column in columns], lines, ticked=ticked)
        if (picked := await self._ask(dialog) if len(columns) > 1 else []) is None:
            return ""
        self._save(edit(name, [columns[index] for index in picked]), f"output {name}")
        return f"{name} is an output. Replays show it under Output."

    def _rows_of_all_calls(self, node: Node) -> list[Json]:
        """Some rows of each call, since the one on screen may have none, or lack a field."""
        calls = [call for run in kept_calls(self._review.file, self._n, runs=1) for call in run[:50]]
        values = [node.value, *(result_tree.counterpart(node, call.result) for call in calls if call.result)]
        most = max(1, 200 // len(values))
        return [row for value in values for row in (value[:most] if isinstance(value, list) else [value])]

    async def _which(self, node: Node) -> Node | None:
        """The node by its item's name or by its place, since tomorrow's list may come in another order."""
        if self._step.each or (named := by_name(node)).path == node.path:
            return node
        options = [("this one", named.path), ("at this place", node.path)]
        chosen = await self._choose("Which item?", options, [["Another day the list may be in another order."]])
        return None if chosen is None else (named, node)[chosen]

    async def _check_in_list(self, node: Node) -> str | None:
        # Each page and each item's result is checked, and only one of them has this item.
        named = node if self._step.each or self._step.pages else by_name(node)
        every = in_every_item(node)
        notes = {value_check(named): "its value", kind_check(named): "its kind", default_check(every): "in every item"}
        notes.setdefault(default_check(node), "at this place")
        checks = [check for check in notes if check]
        if self._step.each or self._step.pages:
            checks.sort(key=lambda check: check != default_check(every))
        options = [*((notes[check], check) for check in checks), ("your own", "type a check…")]
        by_place: list[Line] = [
            [("It is found by its place, and another day the list may be in another order.", "warn")]
        ]
        is_nameless = node.path in checks[0] and named.path == node.path
        if (chosen := await self._choose("Assert", options, by_place if is_nameless else [])) is None:
            return None
        return checks[chosen] if chosen < len(checks) else await self._own_check(named.path)

    async def _own_check(self, path: str, why: str = "") -> str | None:
        def preview(text: str) -> list[Line]:
            return edit_lines(self._skill, self._review.with_assertion(self._n, text))

        lines = [[f"{why}Type more, such as length > 0, == 3 or matches /…/."]]
        return await self._ask(Ask("Your own check", lines, value=f"{path} ", check=preview, goes_on=True))

    async def _holds_or_is_wanted(self, edited: Skill) -> bool:
        """Try the new assertion on the result, unless it has holes, which only a replay can fill."""
        known = {check.text for check in self._step.checks}
        for check in edited.step(self._n).checks:
            if check.text not in known and not any(holes_in(check.text)):
                checked = await in_thread(partial(check.evaluate, self._result, EMPTY_SCOPE))
                if not checked.ok:
                    lines: list[Line] = [[("✗ ", "bad"), checked.failure]]
                    return bool(await self._ask(Confirm("It fails on this result", lines, "add it anyway")))
        return True

    async def _name(self, heading: str, node: Node, edit: Callable[[str], Skill]) -> str:
        suggested = self._review.name_for(self._n, node)
        dialog = Ask(heading, value=suggested, check=lambda name: edit_lines(self._skill, edit(name.strip())))
        return (await self._ask(dialog) or "").strip()

    async def _choose(self, heading: str, options: Sequence[tuple[str, str]], lines: Sequence[Line] = ()) -> int | None:
        """Ask for one of some paths or checks, each with its note. The first that has to be cut is told whole above."""
        room = max(20, self._room)
        cut: list[Line] = [[(one_line(text, 300), "dim")] for _, text in options if cells(text) > room]
        rows: list[Line] = [[(note.ljust(_NOTE), "bold"), middle(text, room)] for note, text in options]
        chosen = await self._ask(Choose(heading, rows, [*lines, *cut[:1]]))
        return chosen[0] if chosen else None

    def _has(self, check: str) -> bool:
        return self._review.with_assertion(self._n, check).text == self._skill.text

    def _save(self, edited: Skill, label: str) -> None:
        self._review.check_unchanged(self._skill)
        self._review.save(edited, label)


def _outer_list(node: Node) -> Node | None:
    return next((one for one in node.lineage[:-1] if isinstance(one.value, list)), None)
