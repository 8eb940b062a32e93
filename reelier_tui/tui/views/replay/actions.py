"""The Replay view's actions: steering a run, using its receipt, and setting up the next one."""

from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name
from reelier_tui.base.text import one_line
from reelier_tui.tui.editor import open_in_editor
from reelier_tui.tui.messages import BrowseResult, CompareRun
from reelier_tui.tui.views.replay.run import TABS, Run
from reelier_tui.tui.views.replay.view import ReplayView
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.output_files import output_path, save_outputs
from reelier_tui.workspace.running import acknowledge, doubt


class ReplayActions(ResultActions[ReplayView]):
    @property
    def _run(self) -> Run:
        if self.view.run is None or self.view.run.record is None:
            raise ReelierError("there is no finished run here", remedy=f"{self.shell.keymap.key('replay')} replays.")
        return self.view.run

    def do_cancel(self) -> None:
        if self.view.replay:
            self.view.replay.cancel()

    def do_pause(self) -> None:
        if self.view.replay:
            self.view.replay.advance(None if self.view.replay.paused else 0)

    def do_one_step(self) -> None:
        if self.view.replay:
            self.view.replay.advance(1)
        else:
            self.view.begin(self.state.file(), stepping=True)

    async def do_replay_up_to(self) -> None:
        await self.do_replay(self.view.n or None)

    def do_next_tab(self, by: int = 1) -> None:
        self.view.tab = TABS[(TABS.index(self.view.tab) + by) % len(TABS)]

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    def do_show_output(self) -> None:
        self.view.tab = "Output"

    def do_keep_going(self) -> None:
        self.state.options = replace(self.state.options, keep_going=not self.state.options.keep_going)
        self.view.refill()

    def do_on_save(self) -> None:
        self.view.save_replays.toggle(self.state.file())
        self.shell.tell("Each save replays its reads." if self.view.save_replays.path else "Saving replays nothing.")
        self.view.refill()

    async def do_diff(self) -> None:
        record = self._run.record
        assert record
        await self.view.send(CompareRun(record))

    async def do_result(self) -> None:
        await self.view.send(BrowseResult(self.view.n))

    def do_edit(self) -> None:
        file, run = self.state.file(), self.view.run
        step = run.steps.get(self.view.n) if run else None
        line = next((check.line for check in step.checks if not check.ok), None) if step else None
        if run and not line:
            line = next((bullet.line for bullet in run.undecided(self.view.n)), None)
        steps = () if file.error else file.skill.steps
        open_in_editor(self.shell, file.path, line or next((one.line for one in steps if one.n == self.view.n), None))

    async def do_inputs(self) -> None:
        file = self.state.file()
        if not (inputs := self.state.inputs.listed(file, self.state.options)):
            raise ReelierError("this skill has no inputs")
        options: list[Line] = [
            [(f"{one.name}  ", "accent"), "(asked at the next run)" if one.shown is None else one_line(one.shown)]
            for one in inputs
        ]
        if chosen := [0] if len(inputs) == 1 else await self.shell.ask(Choose("Set which input?", options)):
            name, value, _, secret = inputs[chosen[0]]
            lines = [["It holds until you quit. Leave it empty for the default."]]
            if (text := await self.shell.ask(Ask(f"Input {name}", lines, value=value, secret=secret))) is not None:
                self.state.inputs.set(file, name, text)

    async def do_save_output(self) -> None:
        run, project = self._run, self.state.project
        if not run.outputs:
            raise ReelierError("this run has no output")

        def check(name: str) -> list[Line]:
            return [[(f"Saves {project.shown(output_path(project, name))}", "dim")]]

        suggested = f"{file_name(run.file.name)}-{run.record.number if run.record else 0}.csv"
        if name := await self.shell.ask(Ask("Save the output as .md, .json or .csv", value=suggested, check=check)):
            path = save_outputs(run.file, run.outputs, name)
            self.shell.tell(f"Saved {project.shown(path)}.")

    async def do_acknowledge(self) -> None:
        file = self.state.file()
        if not (text := doubt(file)):
            raise ReelierError("no write of this skill is in doubt")
        lines = [[f"{text[0].upper()}{text[1:]}."], [], ["Have you looked at what it writes to?"]]
        if await self.shell.ask(Confirm("Let this skill write again?", lines, "I have looked", danger=True)):
            acknowledge(file)
            self.view.catch_up()
