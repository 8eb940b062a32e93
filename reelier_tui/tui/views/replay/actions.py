"""The commands that work on a run's receipt and on the next run's inputs."""

from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, write_atomic
from reelier_tui.base.text import one_line
from reelier_tui.base.values import as_text
from reelier_tui.replay.inputs import secret_variables
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.outputs import FORMATS, formatted
from reelier_tui.workspace.running import acknowledge, doubt

if TYPE_CHECKING:
    from reelier_tui.tui.views.replay.view import ReplayView


class Aftermath:
    def __init__(self, view: "ReplayView") -> None:
        self._view = view
        self._app = view.workbench

    @property
    def _run(self) -> Run:
        if self._view.run is None or self._view.run.record is None:
            raise ReelierError("there is no finished run here", remedy=f"{self._app.keymap.key('replay')} replays.")
        return self._view.run

    async def do_diff(self) -> None:
        record = self._run.record
        (await self._app.go("diff")).compare(run=record)

    async def do_result(self) -> None:
        n = self._view.n
        (await self._app.go("skills")).browse(n)

    def do_edit(self) -> None:
        file, run = self._view.bench.file(), self._view.run
        step = run.steps.get(self._view.n) if run else None
        line = next((check.line for check in step.checks if not check.ok), None) if step else None
        steps = () if file.error else file.skill.steps
        self._view.edit(file.path, line or next((one.line for one in steps if one.n == self._view.n), None))

    async def do_inputs(self) -> None:
        file = self._view.bench.file()
        if not (inputs := list(file.skill.inputs.values())):
            raise ReelierError("this skill has no inputs")
        given, secrets = self._view.bench.variables.setdefault(file.path, {}), secret_variables(file.skill)
        values = {name: as_text(default) for name, default in file.skill.defaults.items()}
        values |= self._view.bench.options_for(file).variables
        shown = {name: MASK if name in secrets else text for name, text in Redactor().value(values).items()}
        options: list[Line] = [
            [(f"{i.name}  ", "accent"), one_line(shown.get(i.name, "(asked at the next run)"))] for i in inputs
        ]
        if chosen := [0] if len(inputs) == 1 else await self._app.ask(Choose("Set which input?", options)):
            name = inputs[chosen[0]].name
            secret = name in secrets or shown.get(name) != values.get(name)
            lines = [["It holds until you quit. Leave it empty for the default."]]
            text = await self._app.ask(Ask(f"Input {name}", lines, value=values.get(name, ""), secret=secret))
            if text:
                given[name] = text
            elif text is not None:
                given.pop(name, None)

    async def do_save_output(self) -> None:
        run, project = self._run, self._view.bench.project
        if not run.outputs:
            raise ReelierError("this run has no output")

        def check(name: str) -> list[Line]:
            path = project.absolute(name.strip())
            if path.suffix[1:].lower() not in FORMATS:
                raise ReelierError("end the name with .md, .json or .csv")
            if path.exists():
                raise ReelierError("that file exists")
            return [[(f"Saves {project.shown(path)}", "dim")]]

        suggested = f"{file_name(run.file.name)}-{run.record.number if run.record else 0}.csv"
        if name := await self._app.ask(Ask("Save the output as .md, .json or .csv", value=suggested, check=check)):
            path = project.absolute(name.strip())
            write_atomic(path, formatted(run.outputs, run.file.skill, path.suffix[1:].lower()))
            self._app.tell(f"Saved {project.shown(path)}.")

    async def do_acknowledge(self) -> None:
        file = self._view.bench.file()
        if not (text := doubt(file)):
            raise ReelierError("no write of this skill is in doubt")
        lines = [[f"{text[0].upper()}{text[1:]}."], [], ["Have you looked at what it writes to?"]]
        if await self._app.ask(Confirm("Let this skill write again?", lines, "I have looked", danger=True)):
            acknowledge(file)
            self._view.catch_up()
