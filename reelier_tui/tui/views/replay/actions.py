"""The Replay view's actions: steering a run, using its receipt, and setting up the next one."""

from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name
from reelier_tui.tui.editor import open_in_editor
from reelier_tui.tui.messages import CompareRun
from reelier_tui.tui.prompts import Prompts
from reelier_tui.tui.views.replay.detail import Tab, chosen_call
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.sharing import SharingActions
from reelier_tui.tui.widgets.dialogs import Ask, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Pager
from reelier_tui.workspace.output_files import output_path, save_outputs
from reelier_tui.workspace.outputs import formatted, mask_notice
from reelier_tui.workspace.running import acknowledge, doubt


class ReplayActions(SharingActions):
    @property
    def _is_on_a_step(self) -> bool:
        return self.view.pane is self.view.steps

    def can_replay(self) -> bool:
        return super().can_replay() and not self.view.replay

    def can_preview(self) -> bool:
        return self.can_replay() and bool(self.state.options.writes)

    def do_preview(self) -> None:
        self.view.begin(self.state.file(), writes=False)

    async def do_writes(self) -> None:
        await super().do_writes()
        self.view.refill()

    def can_choose(self) -> bool:
        return self._is_on_a_step and self.view.steps.can_open(self.view.n)

    async def do_choose(self) -> None:
        if self.can_choose() and (row := self.view.steps.current) and row.call is None:
            self.do_fold()
        elif self._is_on_a_step and self.view.detail.tab is Tab.CHECKS and self.can_result():
            self.do_result()
        elif self.view.pane is self.view.history:
            self.view.focus_pane(self.view.steps)
        else:
            await super().do_choose()

    def do_fold(self) -> None:
        steps, n = self.view.steps, self.view.n
        if steps.can_open(n):
            steps.set_open(n, not steps.is_open(n))
            self.view.refill()

    async def do_back(self) -> None:
        if self._is_on_a_step and self.view.steps.is_open(self.view.n) and self.can_choose():
            self.do_fold()
        elif self.view.pane is self.view.steps or self.view.pane.sought or self.view.is_zoomed:
            await super().do_back()
        else:
            self.view.focus_pane(self.view.steps)

    def do_copy(self) -> None:
        view, run = self.view, self.view.run
        if view.detail.tab is Tab.RECEIPT:
            self.shell.attempt(self.copy_receipt)
        elif run and view.detail.tab is Tab.OUTPUT and view.pane is not view.detail.output:
            form = "md" if run.file.skill.outputs else "json"
            self.copy(formatted(run.outputs, run.file.skill, form) if run.outputs else "", "the output")
            self._tell_of_masks(run, "Copied the output.")
        elif view.pane is view.steps or isinstance(view.pane, Pager):
            pane = view.pane if view.pane is not view.steps else next(iter(view.detail.shown), view.steps)
            self.copy(pane.text if isinstance(pane, Pager) else pane.copied())
        else:
            super().do_copy()

    def do_cancel(self) -> None:
        if self.view.replay:
            self.view.replay.cancel()

    def do_pause(self) -> None:
        if self.view.replay:
            self.view.replay.advance(None if self.view.replay.paused else 0)

    def can_one_step(self) -> bool:
        return bool(self.view.replay) or self.can_replay()

    def do_one_step(self) -> None:
        if self.view.replay:
            self.view.replay.advance(1)
        else:
            self.view.begin(self.state.file(), stepping=True)

    async def do_replay_up_to(self) -> None:
        if not (n := self.view.run and self.view.run.step_now(self.view.n)):
            raise ReelierError("the skill no longer has this step")
        await self.do_replay(n)

    def do_next_tab(self, by: int = 1) -> None:
        tabs = self.view.detail.tabs
        self.view.show_tab(tabs[(tabs.index(self.view.detail.tab) + by) % len(tabs)])

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    def can_show_output(self) -> bool:
        return self.finished.bodies is not None and self.view.detail.tab is not Tab.OUTPUT

    def do_show_output(self) -> None:
        self.view.show_tab(Tab.OUTPUT)

    def do_keep_going(self) -> None:
        self.state.options = replace(self.state.options, keep_going=not self.state.options.keep_going)
        self.view.refill()

    def do_on_save(self) -> None:
        self.view.save_replays.toggle(self.state.file())
        self.shell.tell("Each save replays its reads." if self.view.save_replays.path else "Saving replays nothing.")
        self.view.refill()

    def can_diff(self) -> bool:
        return bool(self.finished)

    async def do_diff(self) -> None:
        record = self.finished.record
        assert record
        await self.view.send(CompareRun(record))

    def can_result(self) -> bool:
        run, row = self.view.run, self.view.steps.current
        return bool(run and row and (call := chosen_call(run, row)) and call.exchange.result)

    def do_result(self) -> None:
        detail = self.view.detail
        if not self.can_result():
            raise ReelierError("this step has no result here")
        if detail.response not in detail.shown:
            self.view.show_tab(Tab.RESPONSE)
        self.view.focus_pane(detail.response)

    def do_edit(self) -> None:
        file, run = self.state.file(), self.view.run
        step = run.steps.get(self.view.n) if run else None
        line = next((check.line for check in step.checks if not check.ok), None) if step else None
        if run and not line:
            line = next((bullet.line for bullet in run.undecided(self.view.n)), None)
        steps, now = () if file.error else file.skill.steps, run and run.step_now(self.view.n)
        open_in_editor(self.shell, file.path, line or next((one.line for one in steps if one.n == now), None))

    def can_inputs(self) -> bool:
        return bool(self.view.run and self.view.run.file.skill.inputs)

    async def do_inputs(self) -> None:
        await Prompts(self.state, self.shell.ask).edit_inputs(self.state.file())

    async def do_save_output(self) -> None:
        run, project = self.finished, self.state.project
        if not run.outputs:
            raise ReelierError("this run has no output")

        def check(name: str) -> list[Line]:
            return [[(f"Saves {project.shown(output_path(project, name))}", "dim")]]

        suggested = f"{file_name(run.file.name)}-{run.record.number if run.record else 0}.csv"
        if name := await self.shell.ask(Ask("Save the output as .md, .json or .csv", value=suggested, check=check)):
            path = save_outputs(run.file, run.outputs, name)
            self._tell_of_masks(run, f"Saved {project.shown(path)}.")

    def _tell_of_masks(self, run: Run, done: str) -> None:
        notice = mask_notice(run.file.skill, run.bodies) if run.bodies else ""
        self.shell.tell(f"{done} {notice}".rstrip(), "warn" if notice else "info")

    async def do_acknowledge(self) -> None:
        file = self.state.file()
        if not (text := doubt(file)):
            raise ReelierError("no write of this skill is in doubt")
        lines = [[f"{text[0].upper()}{text[1:]}."], [], ["Have you looked at what it writes to?"]]
        if await self.shell.ask(Confirm("Let this skill write again?", lines, "I have looked", danger=True)):
            acknowledge(file)
            self.view.catch_up()
