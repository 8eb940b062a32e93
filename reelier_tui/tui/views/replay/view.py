"""Replay: a run as it happens, and any past one."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import RunRecord
from reelier_tui.replay.events import Warned
from reelier_tui.replay.options import Options, Writes
from reelier_tui.replay.replay import Replay
from reelier_tui.tui.messages import ShowRun, StartReplay
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.replay import status
from reelier_tui.tui.views.replay.detail import Detail, Tab, chosen_call
from reelier_tui.tui.views.replay.history import HistoryList
from reelier_tui.tui.views.replay.landing import landing
from reelier_tui.tui.views.replay.receipt import sign
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.steps import Row, StepList
from reelier_tui.tui.views.second_press import SecondPress
from reelier_tui.tui.views.view import SETTLE, View
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.repeats import ReplayOnSave
from reelier_tui.workspace.running import doubt
from reelier_tui.workspace.verdicts import run_verdict

_LARGE = 100_000
"""The length from which a response is opened only once the cursor rests on it."""
_FRAME = 3
"""The lines of a list's border and header."""


class ReplayView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.steps, self.history, self._status = StepList(shell.activity), HistoryList(), Note("status")
        self.detail = Detail(self.advice, shell.keymap.key, self.show_tab)
        self._lists = Horizontal(self.steps, self.history, id="lists")
        self.steps.moved, self.history.moved = self._follow_steps, self._follow_history
        self.run: Run | None = None
        self.replay: Replay | None = None
        """The run that is under way, if any."""
        self.save_replays = ReplayOnSave()
        self.doubt = ""
        self._second_press = SecondPress(shell)
        self._following = False
        """Whether the cursor and the tab go where the run leads. They stop when the user moves either."""
        self._delayed: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self._lists, self.detail, self._status)

    def panes(self) -> Sequence[Pane]:
        return self.steps, *self.detail.shown, self.history

    def contexts(self) -> list[str]:
        # Escape cancels only where it has nothing else to leave.
        running = self.replay and self.pane is self.steps and not (self.filter or self.is_zoomed)
        own = ["replay.running"] * bool(running) + ["replay.receipt"] * (self.detail.tab is Tab.RECEIPT)
        return [*own, *super().contexts()]

    @property
    def n(self) -> int:
        return self.steps.current.n if self.steps.current else 0

    def entered(self) -> None:
        self.catch_up()
        super().entered()

    def on_resize(self) -> None:
        self.call_after_refresh(self.refill)

    def tick(self) -> None:
        if self.replay:
            self.refill()

    def settle(self) -> None:
        if self._delayed:
            self._show_detail()

    def begin(self, file: SkillFile, *, up_to: int | None = None, stepping: bool = False, writes: bool = True) -> None:
        """Start a run. With `stepping`, it pauses after one step. Without `writes`, it sends none."""
        if self.replay:
            raise ReelierError("a run is under way", remedy=f"{self.shell.keymap.key('cancel')} cancels it.")
        if self.shell.activity.of(file.path):
            raise ReelierError(f"{file.name} is running already", remedy="Wait for it to end.")
        options = replace(self.state.options_for(file), up_to=up_to)
        options = options if writes else replace(options, writes=Writes())
        if file.path in self.state.unkept:
            if options.writes:
                raise ReelierError(f"{file.name} has an edit that is not kept", remedy="Keep or drop it, in Skills.")
            self.shell.tell("It runs as it is saved, without the edit that is not kept.", "warn")
        self._second_press.guard(file.path, file.name, partial(self._start_run, file, options, stepping))

    def _start_run(self, file: SkillFile, options: Options, stepping: bool) -> None:
        self.save_replays.note_replay(file)
        self._drive(file, self.shell.runner.replay(file, options), may_write=bool(options.writes))
        if self.replay and stepping:
            self.replay.advance(1)
        if self.detail.tab in (Tab.OUTPUT, Tab.RECEIPT):
            self.detail.tab = Tab.CHECKS
        self.focus_pane(self.steps)
        self.refill()

    def show_tab(self, tab: Tab) -> None:
        self.detail.tab, self._following = tab, self._following and self.replay is not None
        self.refill()
        self.shell.update_chrome()

    def refill(self) -> None:
        if self.shell.is_leaving:
            return
        run = self.run
        self.steps.show_run(run, self.matches, [status.nothing_here(self, run)])
        if run and self._following and run.at:
            self.steps.go_to(Row(max(run.steps) if run.paused_before and run.steps else run.at))
        number = f"run {run.record.number}" if run and run.record else "running" if self.replay else "not run yet"
        on_save = run and self.save_replays.path == run.file.path
        modes = ["on each save"] * bool(on_save) + ["keep going"] * self.state.options.keep_going
        self.steps.titled(f"{run.file.name}, {number}" if run else "Replay", ", ".join(modes))
        ended = status.lines_at_rest(self, run, self.doubt) if run and not self.replay else []
        self._status.show(status.live_lines(run) if run and self.replay else ended)
        height = self.size.height or self.app.size.height
        rows = max(len(self.steps.items), min(len(self.history.items), height // 6), 2)
        most = height // 3 if self.detail.tab in (Tab.OUTPUT, Tab.RECEIPT) else height * 9 // 20
        self._lists.styles.height = min(rows + _FRAME, max(most, min(len(run.names), 6) + _FRAME)) if run else "1fr"
        self.detail.display = self.history.display = run is not None
        self._show_detail()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.state.current in paths and self.state.current == self.save_replays.path and not self.replay:
            file = self.state.file()
            if replay := self.save_replays.replay(self.shell.runner, file, self.state.options_for(file)):
                self._drive(file, replay)
        if self.display and self.state.current in (*paths, None):
            self.catch_up()
        elif self.run and self.run.file.path in paths:
            # Its baseline may have changed. It is judged again when the view is shown.
            self.run.verdict = None
            self.history.forget_verdicts()

    def catch_up(self, *, afresh: bool = False) -> None:
        """Show the current skill's latest run. One that the user is reading stays, unless it is to be `afresh`."""
        if self.replay and self.run:
            # Bind, assert and output edit the current skill, so that must be the one that is shown.
            self.state.current = self.run.file.path
            with suppress(ReelierError):
                self.run.file = self.run.file if (now := self.state.file()).error else now
            self.refill()
            return
        file, run = self.state.file() if self.state.current else None, None if afresh else self.run
        if file is None or file.error:
            self.run, self.doubt = None, ""
            self.history.show([])
        else:
            self.doubt, newest = doubt(file), self.history.items[:1]
            same_skill = run is not None and run.file.path == file.path
            reading_older = same_skill and self.history.index > 0 and self.pane is self.history
            unchanged = same_skill and file.history.latest() == next(iter(newest), None)
            self.history.read(file, keep_place=reading_older or unchanged)
            if (
                run
                and (reading_older or unchanged)
                and (run.record or (run.problem and run.file.skill.text == file.skill.text))
            ):
                run.file = file
                self._study(run)
            else:
                self._reopen(file, self.history.current)
        self.refill()

    @on(StartReplay)
    def _start(self, message: StartReplay) -> None:
        with self.shell.reporting():
            self.begin(message.file, up_to=message.up_to)

    @on(ShowRun)
    def _show_run(self) -> None:
        with self.shell.reporting():
            self.filter = ""
            self.focus_pane(self.steps)
            self.catch_up(afresh=True)

    def _drive(self, file: SkillFile, replay: Replay, *, may_write: bool = False) -> None:
        """Make a new replay the one that the view drives and draws."""
        self.run = Run(file, before=self.history.latest if self.run and self.run.file.path == file.path else None)
        self.run.may_write, self.run.is_under_way = may_write, True
        self.replay, self._following = replay, True
        self.shell.tasks.start(partial(self._watch_run, replay, self.run))

    async def _watch_run(self, replay: Replay, run: Run) -> None:
        """Events are only noted here, and `tick` draws them: painting each would take longer than a quick step."""
        try:
            with self.shell.activity.track(run.file.name, run.file.path) as work:
                work.total, work.stop_writing = len(run.names), partial(run.stop_writing, replay)
                async with aclosing(replay.events()) as stream:
                    async for event in stream:
                        run.take(event)
                        work.done = len(run.steps)
                        if isinstance(event, Warned):
                            self.shell.tell(f"warning: {event.text}")
        except ReelierError as error:
            run.problem = error
        finally:
            self.replay, run.is_under_way = None, False
        if run.writes_sent:
            self._second_press.note_write(run.file.path)
        self.doubt = doubt(run.file)
        self.history.read(run.file, keep_place=False)
        self._point_out(run)
        self._study(run)

    def _reopen(self, file: SkillFile, record: RunRecord | None, delay: float = 0) -> None:
        self.run, self._following = Run.reopened(file, record) if record else Run(file), True
        self._point_out(self.run)
        self._study(self.run, delay)

    def _study(self, run: Run, delay: float = 0) -> None:
        self.shell.tasks.start(partial(self._read_and_judge, run, delay), group="replay.study")

    async def _read_and_judge(self, run: Run, delay: float) -> None:
        file, record = run.file, run.record
        await asyncio.sleep(delay)
        if self.replay and run.verdict:
            # The new run has taken its place, and all are judged again when that ends.
            return
        if record and run.loading:
            run.take_bodies(await in_thread(lambda: load_bodies(file.project.state, file.id, record)))
            self._point_out(run)
        if record:
            try:
                run.verdict, run.uncompared = await in_thread(lambda: run_verdict(file, record)), ""
                self.history.note_verdict(record, run.verdict)
            except ReelierError as error:
                run.verdict, run.uncompared = None, str(error)
            if run.drifts:
                self._point_out(run)
            self.refill()
            self.shell.update_chrome()
        with suppress(ReelierError):
            await self.history.judge(file)

    def _point_out(self, run: Run) -> None:
        """Draw a run, and go to what matters most in it unless the user has gone elsewhere."""
        if run is self.run and self._following:
            row, tab = landing(run)
            if row.call is not None:
                self.steps.set_open(row.n, True)
            self.steps.show_run(run, self.matches, [])
            self.steps.go_to(row)
            stays = self.pane is self.history and self.detail.tab is Tab.RECEIPT
            self.detail.tab = tab if tab and not stays else self.detail.tab
        self.refill()
        self.shell.update_chrome()

    def _follow_steps(self) -> None:
        self._following = False
        if self.detail.tab in (Tab.OUTPUT, Tab.RECEIPT):
            self.show_tab(Tab.CHECKS)
        call = chosen_call(self.run, self.steps.current) if self.run and self.steps.current else None
        if call and call.exchange.result and len(call.exchange.result.body or "") > _LARGE:
            self._cancel_delay()
            self._delayed = asyncio.get_running_loop().call_later(SETTLE, self.shell.attempt, self._show_detail)
        else:
            self._show_detail()

    def _follow_history(self) -> None:
        if self.run and not self.replay:
            if self.history.index == len(self.history.items) - 1:
                self.history.read(self.run.file, keep_place=True)
            self.shell.attempt(partial(self._reopen, self.run.file, self.history.current, SETTLE))

    def _cancel_delay(self) -> None:
        if self._delayed:
            self._delayed.cancel()
        self._delayed = None

    def _show_detail(self) -> None:
        self._cancel_delay()
        if self.shell.is_leaving:
            return
        run, focused = self.run, self.pane
        self.detail.show(run, self.steps.current)
        if focused not in self.panes():
            self.focus_pane(self.detail.shown[0] if self.detail.shown else self.steps)
        if self.detail.tab is Tab.RECEIPT and run and run.record and not (run.receipt or run.shared):
            self.shell.tasks.start(partial(self._sign, run), group="replay.sign")

    async def _sign(self, run: Run) -> None:
        try:
            await sign(run)
        except ReelierError as error:
            run.shared.insert(0, [(f"✗ {error}", "bad")])
        self._show_detail()
