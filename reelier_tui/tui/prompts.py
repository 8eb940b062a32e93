"""The dialogs in which a run asks for inputs, grants and confirmations."""

from collections.abc import Iterable, Mapping, Sequence

from textual.widget import Widget

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json
from reelier_tui.replay.options import Asking, Wanted
from reelier_tui.safety.grants import Grant, described
from reelier_tui.skill.model import Step
from reelier_tui.tui.state import State
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.dialogs import Ask, Asker, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import code
from reelier_tui.workspace.library import SkillFile

_SHORT = 13
"""The lines of a call that fit on the smallest screen."""


class Prompts:
    """The workbench's implementation of `Person`. It asks about any call, be it of the current skill or not."""

    def __init__(self, state: State, ask: Asker) -> None:
        self._state = state
        self._ask = ask

    async def provide(self, inputs: Sequence[Wanted], run: Asking) -> Mapping[str, str]:
        from reelier_tui.tui.forms.inputs import InputsDialog
        from reelier_tui.workspace.forms.inputs import InputsDraft

        draft = await in_thread(lambda: InputsDraft(self._state.project, run, inputs))
        given = await self._ask(InputsDialog(draft, verb="replay"))
        draft.save()
        if given is None:
            raise ReelierError(f"not replayed: no value for {', '.join(one.name for one in inputs)}")
        self._state.inputs.remember(run.skill, run.id, given)
        return given

    async def edit_inputs(self, file: SkillFile) -> None:
        """Let the person set any of a skill's inputs for the replays to come."""
        from reelier_tui.tui.forms.inputs import InputsDialog
        from reelier_tui.workspace.forms.inputs import InputsDraft

        state = self._state
        draft = await in_thread(lambda: InputsDraft.of_all(file, state.options, state.inputs.of(file)))
        says = "They hold until you quit. One that is left out has its default, or is asked for."
        if (given := await self._ask(InputsDialog(draft, verb="keep", says=says))) is not None:
            state.inputs.choose(file, given)
            draft.save()

    async def grant(self, grants: Sequence[Grant]) -> bool:
        lines: list[Line] = []
        for text, details in described(grants).items():
            lines += [[], [(text, "warn bold")], *([f"  {detail}"] for detail in details)]
        return bool(await self._ask(_GrantDialog(lines[1:])))

    async def confirm(self, step: Step, args: Mapping[str, Json], why: str) -> str:
        return await self._ask(_CallDialog(step, args, why)) or ""


class _GrantDialog(Confirm):
    def __init__(self, lines: Sequence[Line]) -> None:
        super().__init__("This needs your grant", lines, "grant")

    def body(self) -> Iterable[Widget]:
        terms = "It is remembered for this project, in your own settings, until this text changes."
        return (Note("terms", [[(terms, "dim")]]),)


class _CallDialog(Ask):
    """Shows a call in full. What to type stays in view, however long the arguments are."""

    def __init__(self, step: Step, args: Mapping[str, Json], why: str) -> None:
        def check(typed: str) -> list[Line]:
            if typed.strip() != step.tool:
                raise ReelierError("That is not yet its name.")
            return [[("Enter sends it.", "bad bold")]]

        call: Line = [(step.tool, "bold"), *([(" on ", "dim"), (step.server, "bold")] if step.server else [])]
        lines: list[Line] = [[f"This call is {why}."], [], call, *code(dump_json(dict(args), indent=2))]
        super().__init__("Confirm this one call", lines, check=check, danger=True)
        self._tool = step.tool
        self.hints = [("enter", "send"), ("esc", "send nothing"), *([("down", "read on")] if lines[_SHORT:] else [])]

    def body(self) -> Iterable[Widget]:
        return Note("to-type", [["Type ", (self._tool, "bad bold"), " to send it."]]), *super().body()
