"""The dialogs in which a run asks for inputs, grants and confirmations."""

from collections.abc import Mapping, Sequence

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json
from reelier_tui.replay.options import Wanted
from reelier_tui.safety.grants import Grant, described
from reelier_tui.skill.model import Step
from reelier_tui.tui.state import State
from reelier_tui.tui.widgets.dialogs import Ask, Asker, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import code


class Prompts:
    """The workbench's implementation of `Person`."""

    def __init__(self, state: State, ask: Asker) -> None:
        self._state = state
        self._ask = ask

    async def provide(self, inputs: Sequence[Wanted]) -> Mapping[str, str]:
        file, given = self._state.file(), {}
        for name, note, secret in inputs:
            lines: list[Line] = [["The skill needs a value for ", (name, "accent"), f": {note}." if note else "."]]
            if (value := await self._ask(Ask(f"Input {name}", lines, secret=secret))) is None:
                raise ReelierError(f"not replayed: {name} has no value")
            given[name] = value
        self._state.inputs.remember(file, given)
        return given

    async def grant(self, grants: Sequence[Grant]) -> bool:
        lines: list[Line] = []
        for text, details in described(grants).items():
            lines += [[(text, "bold")], *([(f"  {detail}", "dim")] for detail in details)]
        lines += [[], ["It is remembered for this project, in your own settings, until this text changes."]]
        return bool(await self._ask(Confirm("This needs your grant", lines, "grant")))

    async def confirm(self, step: Step, args: Mapping[str, Json], why: str) -> str:
        def check(typed: str) -> list[Line]:
            if typed.strip() != step.tool:
                raise ReelierError(f"type {step.tool} to send it; esc skips the step")
            return [[("Enter sends it.", "bad bold")]]

        lines: list[Line] = [[f"Step {step.n} is {why}. It would send to {step.server or 'its server'}:"], []]
        lines += [[(step.tool, "bold")], *code(dump_json(dict(args), indent=2)), []]
        lines += [["Type ", (step.tool, "bad bold"), " to send it."]]
        return await self._ask(Ask("Confirm this one call", lines, check=check, danger=True)) or ""
