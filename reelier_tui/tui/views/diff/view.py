"""Diff: a run beside its baseline or another run, or a skill beside a transcript."""

import asyncio
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.compiler.update.checks import repair_check
from reelier_tui.receipts.bodies import KEPT_RUNS
from reelier_tui.receipts.record import RunRecord
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.formatting.results import ROLES, run_line
from reelier_tui.tui.state import in_thread
from reelier_tui.tui.views.diff.sides import Sides
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Bar, Chip, Note
from reelier_tui.tui.widgets.dialogs import Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace import comparing
from reelier_tui.workspace.comparing import GLYPHS, CannotTell, Report, StepDiff
from reelier_tui.workspace.sidecars import RECORDING

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench


class DiffView(View):
    def __init__(self, workbench: "Workbench") -> None:
        super().__init__(workbench, "diff")
        self.steps = Rows[StepDiff]("steps", _row)
        self.sides, self.banner, self.labels = Sides(), Note("banner"), Bar("labels")
        self.steps.moved, self.sides.moved = self._follow_steps, self._show_path
        self.report: Report | None = None
        self._run: RunRecord | None = None
        self._against: str | None = None
        self._pinned = False
        self._loading: asyncio.Task[None] | None = None
        self._drawn_from: object = None
        """What the rows were laid out from. Laying them out again would close the folds that were opened."""

    def compose(self) -> ComposeResult:
        yield Vertical(self.banner, Horizontal(self.steps, Vertical(self.labels, self.sides, classes="rest")))

    def panes(self) -> Sequence[Rows[Any]]:
        return self.steps, self.sides

    def entered(self) -> None:
        self.compare()
        super().entered()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_labels)

    def compare(self, run: RunRecord | None = None, against: str | None = None) -> None:
        """With neither, the latest run beside the baseline."""
        self._run, self._against, self._pinned = run, against, False
        self._load(self._compare(keep_place=False))

    def pin(self, report: Report) -> None:
        self._pinned = True
        self._load(self._present(report, keep_place=False))

    def skills_changed(self, paths: set[Path]) -> None:
        if self.in_view and self.report and self.report.file.path != self.bench.current:
            self.compare()
        elif self.in_view and self.bench.current in paths and not self._pinned:
            self._load(self._compare(keep_place=True))

    def refill(self) -> None:
        entries = (
            [e for e in self.report.entries if self.matches(f"{e.title} {e.verdict} {e.why}")] if self.report else []
        )
        self.steps.show(entries)
        self._follow_steps()

    def copied(self) -> str:
        same = ("same", "fold")
        signed = (
            [(" ", row.right or row.left)] if row.kind in same else [("-", row.left), ("+", row.right)]
            for row in self.sides.items
        )
        return "\n".join(f"{sign} {text}" for pairs in signed for sign, text in pairs if text is not None)

    async def do_choose(self) -> None:
        if self.pane is self.sides:
            self.sides.unfold()
        self.focus_pane(self.sides)

    def do_unified(self) -> None:
        self.sides.prefers_unified = not self.sides.is_unified(self.sides.room)
        self.sides.show(self.sides.items, self.sides.index)
        self._show_labels()

    def do_next_change(self, by: int = 1) -> None:
        """Through this step's drift, or its fresh data if it has none, and on to the next step that drifted."""
        rows, start = self.sides.items, self.sides.index + (by if self.pane is self.sides else 0)
        kinds = ("drift", "ignored") if any(row.kind == "drift" for row in rows) else ("data", "ignored")
        ahead = range(start, len(rows) if by > 0 else -1, by)
        self.focus_pane(self.sides)
        if (
            index := next((index for index in ahead if index < len(rows) and rows[index].kind in kinds), None)
        ) is not None:
            self.sides.place(index)
            self._show_path()
            return
        entries = self.steps.items
        others = [(self.steps.index + by * count) % len(entries) for count in range(1, len(entries) + 1)]
        self.steps.select(
            next((index for index in others if entries[index].verdict == "drifted"), next(iter(others), 0))
        )

    def do_previous_change(self) -> None:
        self.do_next_change(-1)

    def do_ignore(self) -> None:
        report, entry, row = self._shown(), self.steps.current, self.sides.current
        if not (entry and entry.n and row and row.path and row.kind in ("drift", "ignored")):
            raise ReelierError(
                "the cursor is on no drift", remedy=f"{self.workbench.keymap.key('next_change')} finds it."
            )
        comparing.ignore(report.file, entry.n, row.path, on=row.kind == "drift")
        still = " Its failed check still counts." if entry.failed and row.kind == "drift" else ""
        self.workbench.tell(f"{row.path} is {'ignored' if row.kind == 'drift' else 'compared again'}.{still}")
        self._load(self._compare(keep_place=True))

    def do_freeze(self, merge: bool = False) -> None:
        report = self._shown()
        run, notes = comparing.freeze(report.file, merge=merge, run=report.run)
        self.workbench.tell(f"Run {run.number} is {'merged into' if merge else 'now'} the baseline. {' '.join(notes)}")
        self.compare(self._run)

    def do_merge(self) -> None:
        self.do_freeze(merge=True)

    async def do_repair(self) -> None:
        report, entry = self._shown(), self.steps.current
        if not (entry and entry.n and entry.failed and entry.after):
            raise ReelierError("this step has no failed check to repair")
        skill = edited = report.file.skill
        for check in sorted(entry.failed, key=lambda check: -check.line):
            edited = repair_check(edited, entry.n, check.line, entry.after[-1])
        lines = [["Do this only if the new answer is the right one."], [], *edit_lines(skill, edited)]
        if await self.workbench.ask(Confirm(f"Repair step {entry.n}", lines, "repair and replay")):
            self.bench.review(report.file).save(edited, f"repair step {entry.n}")
            await self.do_replay()

    async def do_result(self) -> None:
        if not ((entry := self.steps.current) and entry.n):
            raise ReelierError("the cursor is on no step")
        (await self.workbench.go("skills")).browse(entry.n)

    def do_edit(self) -> None:
        file, entry = self.bench.file(), self.steps.current
        step = file.skill.step(entry.n) if entry and entry.n and not file.error and self.report else None
        self.edit(file.path, entry.failed[0].line if entry and entry.failed else step.line if step else None)

    async def do_sides(self) -> None:
        file = self.bench.file()
        if not (runs := list(islice(file.history.newest_first(), KEPT_RUNS))):
            raise ReelierError("this skill has not run yet")
        options = [run_line(run, file.skill.zone) for run in runs]
        if not (right := await self.workbench.ask(Choose("Which run, on the right?", options))):
            return
        if left := await self.workbench.ask(Choose("Beside what?", [["the baseline"], ["the recording"], *options])):
            self.compare(runs[right[0]], [None, RECORDING, *(str(run.number) for run in runs)][left[0]])

    def _shown(self) -> Report:
        if self.report is None or self.report.run is None:
            raise ReelierError("no run is being compared")
        return self.report

    def _load(self, work: Any) -> None:
        if self._loading:
            self._loading.cancel()
        self._loading = self.bench.start(work)

    async def _compare(self, *, keep_place: bool) -> None:
        try:
            file = self.bench.file()
            report = await in_thread(lambda: comparing.diff(file, run=self._run, against=self._against))
        except ReelierError as error:
            self._show_problem(error)
            return
        old = self.report
        await self._present(report, keep_place=keep_place and old is not None and old.run == report.run)

    def _show_problem(self, error: ReelierError) -> None:
        self.report = self._drawn_from = None
        why = one_line(Redactor().text(error.message), 400).removeprefix("cannot tell, because ")
        self.banner.show([[(" CANNOT TELL ", "warn bold reverse"), f" {why}"]])
        self.steps.titled("Steps")
        self.steps.show([])
        self.labels.show([])
        advice = self.advice("", "replay", " replays the skill.") if isinstance(error, CannotTell) else [error.remedy]
        self.sides.show([], empty=[self.advice("", "edit", " opens the file.") if error.line else advice])
        self.sides.titled("")

    async def _present(self, report: Report, *, keep_place: bool) -> None:
        self.report, self.filter = report, self.filter if keep_place else ""
        entries = [entry for entry in report.entries if self.matches(f"{entry.title} {entry.verdict} {entry.why}")]
        first = next((index for index, entry in enumerate(entries) if entry.verdict == "drifted"), 0)
        self.steps.show(entries, None if keep_place else first)
        self.steps.titled(report.file.name)
        await self._show_entry(keep_place=keep_place)

    def _follow_steps(self) -> None:
        self._load(self._show_entry(keep_place=False))

    async def _show_entry(self, *, keep_place: bool) -> None:
        report, entry = self.report, self.steps.current
        if report is None:
            return
        verdict = (" DRIFTED ", "bad bold reverse") if report.drifted else (" SAME ", "good bold reverse")
        told = entry if entry and entry.verdict == "drifted" else next(iter(report.drifted), None)
        counts = f"{report.compared} of {plural(len(report.entries), 'step')} compared"
        counts += f", {len(report.drifted)} drifted" if len(report.drifted) > 1 else ""
        why = f" {f'step {told.n}' if told.n else told.title}: {one_line(told.why, 300)} " if told else ""
        fits = len(why + counts) + 12 < self.app.size.width
        if entry and entry.verdict == "not compared" and not told:
            counts += f". Step {entry.n} is not: {one_line(entry.why, 200)}."
        self.banner.show([[verdict, why, (f" {counts}" if fits or not told else "", "dim")]])
        self._show_labels()
        source = (entry, report.baseline, report.file.skill.text)
        if keep_place and source == self._drawn_from:
            return
        rows = (
            await in_thread(lambda: report.rows(entry))
            if (entry and entry.verdict != "not compared") or (entry and entry.after)
            else []
        )
        self._drawn_from = source
        drift = next((index for index, row in enumerate(rows) if row.kind == "drift"), 0)
        self.sides.show(
            rows, None if keep_place else drift, empty=[[(f"Nothing to show: {entry.why}.", "dim")]] if entry else []
        )
        self._show_path()

    def _show_labels(self) -> None:
        self.labels.show([Chip(self.sides.labels(self.report.before, self.report.after))] if self.report else [])

    def _show_path(self) -> None:
        entry, row = self.steps.current, self.sides.current
        self.sides.titled(Redactor().text(entry.title) if entry else "", row.path if row else "")


def _row(entry: StepDiff, width: int) -> list[Line]:
    role = ROLES[entry.verdict]
    title = (Redactor().text(one_line(entry.title)), "" if entry.verdict == "same" else role)
    return [[(GLYPHS[entry.verdict], f"{role} bold"), (f" {entry.n or '+':>2} ", "dim"), title]]
