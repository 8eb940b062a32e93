"""How a run asks the person at the workbench."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json
from reelier_tui.replay.options import Wanted
from reelier_tui.safety.grants import Grant
from reelier_tui.skill.model import Effect, Step
from reelier_tui.tui.widgets.dialogs import Ask, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import code

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench


class AtTheWorkbench:
    def __init__(self, app: "Workbench") -> None:
        self._app = app

    async def provide(self, inputs: Sequence[Wanted]) -> Mapping[str, str]:
        bench, given = self._app.bench, {}
        file = bench.file()
        for name, note, secret in inputs:
            lines: list[Line] = [["The skill needs a value for ", (name, "accent"), f": {note}." if note else "."]]
            if (value := await self._app.ask(Ask(f"Input {name}", lines, secret=secret))) is None:
                raise ReelierError(f"not replayed: {name} has no value")
            given[name] = value
        # A write is not sent again with old words, and the first passing run gives last_success its value.
        writes = (step for step in file.skill.steps if step.effect is not Effect.READ)
        fresh = {"last_success", *(name for step in writes for name in file.skill.inputs_of(step))}
        bench.variables.setdefault(file.path, {}).update({k: v for k, v in given.items() if k not in fresh})
        return given

    async def grant(self, grants: Sequence[Grant]) -> bool:
        lines: list[Line] = []
        for grant in grants:
            lines += [[(grant.text, "bold")], *([[(f"  {grant.detail}", "dim")]] if grant.detail else [])]
        lines += [[], ["It is remembered for this project, in your own settings, until this text changes."]]
        return bool(await self._app.ask(Confirm("This needs your grant", lines, "grant")))

    async def confirm(self, step: Step, args: Mapping[str, Json], why: str) -> str:
        def check(typed: str) -> list[Line]:
            if typed.strip() != step.tool:
                raise ReelierError(f"type {step.tool} to send it; esc skips the step")
            return [[("Enter sends it.", "bad bold")]]

        lines: list[Line] = [[f"Step {step.n} is {why}. It would send to {step.server or 'its server'}:"], []]
        lines += [[(step.tool, "bold")], *code(dump_json(dict(args), indent=2)), []]
        lines += [["Type ", (step.tool, "bad bold"), " to send it."]]
        return await self._app.ask(Ask("Confirm this one call", lines, check=check, danger=True)) or ""
