"""The actions of the result viewer, which every view has."""

from collections.abc import Callable
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.update import result_tree
from reelier_tui.skill.model import Skill
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.actions import Actions, V_co
from reelier_tui.tui.widgets.dialogs import Ask, Choose
from reelier_tui.workspace.review import Review


class ResultActions(Actions[V_co]):
    @property
    def _review(self) -> Review:
        return self.state.review(self.state.file())

    @property
    def _viewer(self) -> ResultViewer:
        if not isinstance(pane := self.view.pane, ResultViewer):
            raise ReelierError("the focus is on no result")
        return pane

    def do_fold(self) -> None:
        self._viewer.toggle()

    async def do_bind(self) -> None:
        _, n, node = self._picked()
        if name := await self._name("Bind it as", partial(self._review.with_bind, n, node)):
            self._review.save(self._review.with_bind(n, node, name), f"bind {name}")
            self.saved()

    async def do_assertion(self) -> None:
        skill, n, node = self._picked()
        if (edited := self._review.with_default_assertion(n, node)).text == skill.text:
            typed = partial(self._review.with_assertion, n)
            lines = [["The step asserts its kind already. Type more, such as length > 0, == 3 or matches /…/."]]
            ask = Ask(
                "Your own check",
                lines,
                value=f"{node.path} ",
                check=lambda t: edit_lines(skill, typed(t)),
                goes_on=True,
            )
            if not ((text := await self.shell.ask(ask)) and self._unchanged(skill)):
                return
            edited = typed(text)
        self._review.save(edited, f"assert on {node.path}")
        self.saved()
        for added in {check.text for check in edited.step(n).checks} - {check.text for check in skill.step(n).checks}:
            self.shell.tell(f"Asserts {added}")

    async def do_output(self) -> None:
        skill, n, node = self._picked()
        if not (name := await self._name("Output it as", partial(self._review.with_output, n, node))):
            return
        columns = result_tree.columns(node.value)
        dialog = Choose("Its columns", [[column] for column in columns], ticked=range(len(columns)))
        if (ticked := await self.shell.ask(dialog) if len(columns) > 1 else []) is not None and self._unchanged(skill):
            fields = [columns[index] for index in ticked]
            self._review.save(self._review.with_output(n, node, name, fields), f"output {name}")
            self.saved()
            self.shell.tell(f"{name} is an output. Replays show it under Output.")

    def _picked(self) -> tuple[Skill, int, result_tree.Node]:
        viewer = self._viewer
        if (branch := viewer.current) is None or viewer.step_number is None:
            raise ReelierError("there is no step's result to pick from")
        return self._review.skill, viewer.step_number, branch.node

    async def _name(self, heading: str, edit: Callable[[str], Skill]) -> str:
        skill, n, node = self._picked()
        suggested = self._review.name_for(n, node)
        name = await self.shell.ask(
            Ask(heading, value=suggested, check=lambda name: edit_lines(skill, edit(name.strip())))
        )
        return name.strip() if name and self._unchanged(skill) else ""

    def _unchanged(self, skill: Skill) -> bool:
        """`Review.check_unchanged` as a condition: it is True, or raises."""
        self._review.check_unchanged(skill)
        return True
