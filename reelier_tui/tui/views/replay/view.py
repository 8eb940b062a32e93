"""Replay: a run as it happens, and any past receipt."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import Outcome, RunRecord
from reelier_tui.replay.options import Writes
from reelier_tui.replay.replay import Replay
from reelier_tui.tui.formatting.results import run_line
from reelier_tui.tui.state import in_thread
from reelier_tui.tui.views.replay.actions import Aftermath
from reelier_tui.tui.views.replay.run import TABS, Run
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Bar, Chip, Note
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.rows import Pager, Rows
from reelier_tui.workspace.comparing import diff
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import formatted
from reelier_tui.workspace.running import doubt

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench

_PAINT_EVERY = 0.06
_RUNS_AT_A_TIME = 40


class ReplayView(View):
    def __init__(self, workbench: "Workbench") -> None:
        super().__init__(workbench, "replay")
        self.steps = Rows[tuple[int, str, str]](
            "steps", lambda name, width: self.run.row(name, width) if self.run else []
        )
        self.history = Rows[RunRecord]("history", self._past)
        self.tabs, self.detail, self.receipt = Bar("tabs"), Pager("detail"), Note("receipt")
        self.steps.moved, self.history.moved = self._follow_steps, self._follow_history
        self.actions = Aftermath(self)
        self.run: Run | None = None
        self.tab = TABS[0]
        self._replay: Replay | None = None
        self._zone: tzinfo = UTC
        self._following = False
        self._on_save: Path | None = None
        self._last_text = self._doubt = ""
        self._paint: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        left, right = Vertical(self.steps, self.history, id="left"), Vertical(self.tabs, self.detail, id="right")
        yield Vertical(Horizontal(left, right, id="panes"), self.receipt)

    def panes(self) -> Sequence[Rows[Any]]:
        return self.steps, self.detail, self.history

    def contexts(self) -> list[str]:
        return ["replay.running", "replay"] if self._replay else ["replay"]

    @property
    def n(self) -> int:
        return self.steps.current[0] if self.steps.current else 0

    def entered(self) -> None:
        self.catch_up()
        super().entered()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_detail)

    def begin(self, file: SkillFile, *, up_to: int | None = None, stepping: bool = False, saved: bool = False) -> None:
        """A run started by a save sends no write and asks nothing."""
        if self._replay:
            raise ReelierError("a run is under way", remedy=f"{self.workbench.keymap.key('cancel')} cancels it.")
        options = replace(self.bench.options_for(file), up_to=up_to)
        self._last_text = file.skill.text
        self._replay = self.bench.runner.replay(
            file, replace(options, writes=Writes()) if saved else options, unattended=saved
        )
        self._replay.advance(1 if stepping else None)
        self.run, self._following = Run(file), True
        self.tab = self.tab if saved or self.tab != "Output" else TABS[0]
        self.bench.start(self._watch(self._replay, self.run))
        self._repaint_soon()

    def refill(self) -> None:
        run = self.run
        names = [name for name in run.names if not self.filter or self.matches(" ".join(name[1:]))] if run else []
        empty = self.advice("There is no skill to replay. Compile one: press ", "show_sessions", ".")
        self.steps.show(
            names,
            empty=[
                self.advice("The skill's file has an error. ", "show_skills", " shows it.")
                if self.bench.current
                else empty
            ],
        )
        if run and self._following and run.at:
            self._go_to(max(run.steps) if run.paused and run.steps else run.at)
        number = f"run {run.record.number}" if run and run.record else "running" if self._replay else "not run yet"
        modes = ["on each save"] * bool(run and self._on_save == run.file.path) + [
            "keep going"
        ] * self.bench.options.keep_going
        self.steps.titled(f"{run.file.name}, {number}" if run else "Replay", ", ".join(modes))
        lines = run.receipt() if run else []
        if run and self._replay:
            state = (" PAUSED ", "warn bold reverse") if run.paused else (" RUNNING ", "info bold reverse")
            lines = [[state, f" {run.doing or (f'step {run.at} of {len(run.names)}' if run.at else '')}"], []]
        elif run and not lines:
            lines = [self.advice("", "replay", " replays it. Nothing is called before that.")]
        if self._doubt and not self._replay:
            lines.append(
                [(f"Writes are held: {self._doubt}. ", "bad"), *self.advice("Look, then press ", "acknowledge", ".")]
            )
        self.receipt.show(lines)
        self._show_detail()

    def skills_changed(self, paths: set[Path]) -> None:
        if self._on_save in paths and self._on_save == self.bench.current:
            file = self.bench.file()
            if not (file.error or self._replay) and file.skill.text != self._last_text:
                self.begin(file, saved=True)
        if self.in_view and self.bench.current in (*paths, None):
            self.catch_up()

    def catch_up(self) -> None:
        """Show the current skill's newest run, unless the user is reading an older one."""
        if self._replay:
            return
        file, run = self.bench.file() if self.bench.current else None, self.run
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

    def show_tab(self, tab: str) -> None:
        self.tab = tab
        self._show_detail()

    def copied(self) -> str:
        if self.run and self.tab == "Output":
            return formatted(self.run.outputs, self.run.file.skill, "md" if self.run.file.skill.outputs else "json")
        return self.detail.text

    def do_cancel(self) -> None:
        if self._replay:
            self._replay.cancel()

    def do_pause(self) -> None:
        if self._replay:
            self._replay.advance(None if self._replay.paused else 0)

    def do_one_step(self) -> None:
        if self._replay:
            self._replay.advance(1)
        else:
            self.begin(self.bench.file(), stepping=True)

    async def do_replay_up_to(self) -> None:
        await self.do_replay(self.n or None)

    def do_next_tab(self, by: int = 1) -> None:
        self.show_tab(TABS[(TABS.index(self.tab) + by) % len(TABS)])

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    def do_show_output(self) -> None:
        self.show_tab("Output")

    def do_keep_going(self) -> None:
        self.bench.options = replace(self.bench.options, keep_going=not self.bench.options.keep_going)
        self.refill()

    def do_on_save(self) -> None:
        file = self.bench.file()
        self._on_save, self._last_text = None if self._on_save == file.path else file.path, file.skill.text
        self.workbench.tell("Each save replays its reads." if self._on_save else "Saving replays nothing.")
        self.refill()

    async def _watch(self, replay: Replay, run: Run) -> None:
        try:
            async with aclosing(replay.events()) as stream:
                async for event in stream:
                    run.take(event)
                    self._repaint_soon()
        except ReelierError as error:
            run.problem = str(error)
        finally:
            self._replay = None
        self._doubt = doubt(run.file)
        self._list_runs(run.file, keep_place=False)
        self._repaint()
        if self._following:
            self._point_out(run)
        self.workbench.update_chrome()
        self.call_after_refresh(self._judge, run)

    def _judge(self, run: Run) -> None:
        self.bench.start(self._find_verdict(run))

    async def _find_verdict(self, run: Run) -> None:
        try:
            report = await in_thread(lambda: diff(run.file, run=run.record)) if run.record else None
        except ReelierError:
            return
        if report and report.compared:
            run.verdict = [("≠ DRIFTED", "bad bold") if report.drifted else ("= SAME", "good bold")]
            self.refill()

    def _point_out(self, run: Run) -> None:
        if failed := next((step for step in run.steps.values() if step.outcome is Outcome.FAILED), None):
            self._go_to(failed.n)
            self.show_tab("Checks")
        else:
            self._go_to(max((n for n, step in run.steps.items() if step.outcome is not Outcome.SKIPPED), default=0))
            self.show_tab("Output" if run.bodies and run.bodies.outputs else self.tab)

    def _go_to(self, n: int) -> None:
        self.steps.place(next((index for index, name in enumerate(self.steps.items) if name[0] == n), self.steps.index))

    def _repaint_soon(self) -> None:
        """Painting for each event would cost more than a quick step does."""
        self._paint = self._paint or asyncio.get_running_loop().call_later(_PAINT_EVERY, self._repaint)

    def _repaint(self) -> None:
        if self._paint:
            self._paint.cancel()
        self._paint = None
        if not self.bench.closing.is_set():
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
        self.show_tab(TABS[0] if self.tab == "Output" else self.tab)

    def _follow_history(self) -> None:
        if self.run and not self._replay:
            if self.history.index == len(self.history.items) - 1:
                self._list_runs(self.run.file, keep_place=True)
            self.workbench.attempt(self._reopen, self.run.file, self.history.current)

    def _show_detail(self) -> None:
        chips = [Chip([(f" {t} ", "cursor bold" if t == self.tab else "dim")], partial(self.show_tab, t)) for t in TABS]
        self.tabs.show(chips)
        lines = self.run.tab(self.tab, self.n, self.detail.room) if self.run and self.n else []
        if lines != self.detail.items:
            self.detail.show(lines, 0)

    def _past(self, record: RunRecord, width: int) -> list[Line]:
        return [spread(run_line(record, self._zone, width), [(duration(record.ms), "dim")], width)]
