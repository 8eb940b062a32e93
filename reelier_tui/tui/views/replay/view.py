"""Replay: a run as it happens, and any past receipt."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import partial
from itertools import islice
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.reactive import var

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import Outcome, RunRecord
from reelier_tui.replay.events import Warned
from reelier_tui.replay.replay import Replay
from reelier_tui.tui.formatting.results import run_line
from reelier_tui.tui.messages import StartReplay
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.replay.run import TABS, Run
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Bar, Chip, Note
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.tui.widgets.rows import Pager, Rows
from reelier_tui.workspace.comparing import diff
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import formatted
from reelier_tui.workspace.repeats import ReplayOnSave
from reelier_tui.workspace.running import doubt

_PAINT_EVERY = 0.06
_RUNS_AT_A_TIME = 40


class ReplayView(View):
    tab = var(TABS[0], init=False, always_update=True)
    """The tab that the detail pane shows."""

    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.steps = Rows[tuple[int, str, str]](
            "steps", lambda name, width: self.run.row(name, width) if self.run else []
        )
        self.history = Rows[RunRecord]("history", self._past)
        self.tabs, self.detail, self.receipt = Bar("tabs"), Pager("detail"), Note("receipt")
        self.steps.moved, self.history.moved = self._follow_steps, self._follow_history
        self.run: Run | None = None
        self.replay: Replay | None = None
        """The run that is under way, if any."""
        self._zone: tzinfo = UTC
        self._following = False
        self.save_replays = ReplayOnSave()
        self._doubt = ""
        self._paint: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        left, right = Vertical(self.steps, self.history, id="left"), Vertical(self.tabs, self.detail, id="right")
        yield Vertical(Horizontal(left, right, id="panes"), self.receipt)

    def panes(self) -> Sequence[Pane]:
        return self.steps, self.detail, self.history

    def contexts(self) -> list[str]:
        return ["replay.running", "replay"] if self.replay else ["replay"]

    @property
    def n(self) -> int:
        return self.steps.current[0] if self.steps.current else 0

    def entered(self) -> None:
        self.catch_up()
        super().entered()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_detail)

    def begin(self, file: SkillFile, *, up_to: int | None = None, stepping: bool = False) -> None:
        """Start a run. With `stepping`, it pauses after one step."""
        if self.replay:
            raise ReelierError("a run is under way", remedy=f"{self.shell.keymap.key('cancel')} cancels it.")
        self.save_replays.note_replay(file)
        replay = self.shell.runner.replay(file, replace(self.state.options_for(file), up_to=up_to))
        self._drive(file, replay, stepping=stepping)
        if self.tab == "Output":
            self.set_reactive(ReplayView.tab, TABS[0])

    @on(StartReplay)
    def _start(self, message: StartReplay) -> None:
        with self.shell.reporting():
            self.begin(message.file, up_to=message.up_to)

    def _drive(self, file: SkillFile, replay: Replay, *, stepping: bool = False) -> None:
        """Make a new replay the one that the view drives and draws."""
        self.replay = replay
        replay.advance(1 if stepping else None)
        self.run, self._following = Run(file), True
        self.shell.tasks.start(partial(self._watch_run, replay, self.run))
        self._repaint_soon()

    def refill(self) -> None:
        run = self.run
        names = [name for name in run.names if not self.filter or self.matches(" ".join(name[1:]))] if run else []
        empty = self.advice("There is no skill to replay. Compile one: press ", "show_sessions", ".")
        self.steps.show(
            names,
            empty=[
                self.advice("The skill's file has an error. ", "show_skills", " shows it.")
                if self.state.current
                else empty
            ],
        )
        if run and self._following and run.at:
            self._go_to(max(run.steps) if run.paused and run.steps else run.at)
        number = f"run {run.record.number}" if run and run.record else "running" if self.replay else "not run yet"
        modes = ["on each save"] * bool(run and self.save_replays.path == run.file.path) + [
            "keep going"
        ] * self.state.options.keep_going
        self.steps.titled(f"{run.file.name}, {number}" if run else "Replay", ", ".join(modes))
        lines = run.receipt() if run else []
        if run and self.replay:
            state = (" PAUSED ", "warn bold reverse") if run.paused else (" RUNNING ", "info bold reverse")
            lines = [[state, f" {run.doing or (f'step {run.at} of {len(run.names)}' if run.at else '')}"], []]
        elif run and not lines:
            lines = [self.advice("", "replay", " replays it. Nothing is called before that.")]
        elif run and run.refused_at:
            lines.append(
                [*self.advice("", "edit", " opens its line. "), *self.advice("", "writes", " turns writes off.")]
            )
        if self._doubt and not self.replay:
            lines.append(
                [(f"Writes are held: {self._doubt}. ", "bad"), *self.advice("Look, then press ", "acknowledge", ".")]
            )
        self.receipt.show(lines)
        self._show_detail()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.state.current in paths and self.state.current == self.save_replays.path and not self.replay:
            file = self.state.file()
            if replay := self.save_replays.replay(self.shell.runner, file, self.state.options_for(file)):
                self._drive(file, replay)
        if self.display and self.state.current in (*paths, None):
            self.catch_up()

    def catch_up(self) -> None:
        """Show the current skill's newest run, unless the user is reading an older one."""
        if self.replay:
            return
        file, run = self.state.file() if self.state.current else None, self.run
        if file is None or file.error:
            self.run, self._doubt = None, ""
            self.history.show([])
        else:
            self._doubt, newest = doubt(file), self.history.items[:1]
            same_skill = run is not None and run.file.path == file.path
            reading_older = same_skill and self.history.index > 0 and self.pane is self.history
            self._list_runs(file, reading_older)
            if (
                run
                and same_skill
                and (reading_older or newest == self.history.items[:1])
                and (run.record or run.problem)
            ):
                run.file = file
            else:
                self._reopen(file, self.history.current)
        self.refill()

    def watch_tab(self) -> None:
        self._show_detail()

    def copied(self) -> str:
        if self.run and self.tab == "Output":
            return formatted(self.run.outputs, self.run.file.skill, "md" if self.run.file.skill.outputs else "json")
        return self.detail.text

    async def _watch_run(self, replay: Replay, run: Run) -> None:
        try:
            async with aclosing(replay.events()) as stream:
                async for event in stream:
                    run.take(event)
                    if isinstance(event, Warned):
                        self.shell.tell(f"warning: {event.text}")
                    self._repaint_soon()
        except ReelierError as error:
            run.problem = error
        finally:
            self.replay = None
        self._doubt = doubt(run.file)
        self._list_runs(run.file, keep_place=False)
        self._repaint()
        if self._following:
            self._point_out(run)
        self.shell.update_chrome()
        self.call_after_refresh(self._judge, run)

    def _judge(self, run: Run) -> None:
        self.shell.tasks.start(partial(self._find_verdict, run))

    async def _find_verdict(self, run: Run) -> None:
        try:
            report = await in_thread(lambda: diff(run.file, run=run.record)) if run.record else None
        except ReelierError:
            return
        if report and report.compared:
            run.verdict = [("≠ DRIFTED", "bad bold") if report.drifted else ("= SAME", "good bold")]
            self.refill()

    def _point_out(self, run: Run) -> None:
        """Go to the first failed or refused step and its checks, or else to the last step that ran and the outputs."""
        if n := next((step.n for step in run.steps.values() if step.outcome is Outcome.FAILED), run.refused_at):
            self._go_to(n)
            self.tab = "Checks"
        else:
            self._go_to(max((n for n, step in run.steps.items() if step.outcome is not Outcome.SKIPPED), default=0))
            self.tab = "Output" if run.bodies and run.bodies.outputs else self.tab

    def _go_to(self, n: int) -> None:
        self.steps.place(next((index for index, name in enumerate(self.steps.items) if name[0] == n), self.steps.index))

    def _repaint_soon(self) -> None:
        """Schedule one repaint for a burst of events. Painting each would take longer than a quick step."""
        self._paint = self._paint or asyncio.get_running_loop().call_later(_PAINT_EVERY, self._repaint)

    def _repaint(self) -> None:
        if self._paint:
            self._paint.cancel()
        self._paint = None
        if not self.shell.is_leaving:
            self.refill()

    def _list_runs(self, file: SkillFile, keep_place: bool) -> None:
        self._zone = file.skill.zone
        current = self.history.current if keep_place else None
        wanted, known = (self.history.index if keep_place else 0) + _RUNS_AT_A_TIME, list(self.history.items)
        records: list[RunRecord] = []
        for record in islice(file.history.newest_first(), wanted):
            # Records are only ever added, so those after the newest known one need not be read again.
            if known and record == known[0] and (len(known) < _RUNS_AT_A_TIME or not keep_place):
                records += known[: wanted - len(records)]
                break
            records.append(record)
        index = records.index(current) if current in records else 0
        self.history.show(records, None if keep_place and index == self.history.index else index)
        times = [record.ms for record in records[:20] if record.ms][::-1]
        spark = "".join("▁▂▃▄▅▆▇█"[round(ms / max(times) * 7)] for ms in times)
        self.history.titled("History", spark if len(times) > 1 else "")

    def _reopen(self, file: SkillFile, record: RunRecord | None) -> None:
        self.run = Run.reopened(file, record, load_bodies(file.project.state, file.id, record)) if record else Run(file)
        self.refill()
        self._point_out(self.run)
        self._judge(self.run)

    def _follow_steps(self) -> None:
        self._following = False
        self.tab = TABS[0] if self.tab == "Output" else self.tab

    def _follow_history(self) -> None:
        if self.run and not self.replay:
            if self.history.index == len(self.history.items) - 1:
                self._list_runs(self.run.file, keep_place=True)
            self.shell.attempt(partial(self._reopen, self.run.file, self.history.current))

    def _show_detail(self) -> None:
        chips = [
            Chip([(f" {t} ", "cursor bold" if t == self.tab else "dim")], partial(setattr, self, "tab", t))
            for t in TABS
        ]
        self.tabs.show(chips)
        lines = self.run.tab(self.tab, self.n, self.detail.room) if self.run and self.n else []
        if lines != self.detail.items:
            self.detail.show(lines, 0)

    def _past(self, record: RunRecord, width: int) -> list[Line]:
        return [
            spread(
                run_line(record, self._zone, width),
                [("partial" if record.partial else duration(record.ms), "dim")],
                width,
            )
        ]
