"""Diff: a run beside its baseline or another run, or a skill beside a transcript."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.verdict import Verdict
from reelier_tui.receipts.record import RunRecord
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.messages import CompareRun, ShowReport
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.diff.sides import Sides
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Bar, Chip, Note
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace import comparing
from reelier_tui.workspace.comparing import GLYPHS, CannotTell, Report, StepDiff


class DiffView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.steps = Rows[StepDiff]("steps", _row)
        self.sides, self.banner, self.labels = Sides(), Note("banner"), Bar("labels")
        self.steps.moved, self.sides.moved = self._follow_steps, self.show_path
        self.report: Report | None = None
        self.run: RunRecord | None = None
        """The run that was chosen, or None for the latest."""
        self._against: str | None = None
        self._pinned = False
        self._drawn_from: object = None
        """The inputs of the rows on screen. While they are the same, the rows are kept, with their open folds."""

    def compose(self) -> ComposeResult:
        yield Vertical(self.banner, Horizontal(self.steps, Vertical(self.labels, self.sides, classes="rest")))

    def panes(self) -> Sequence[Pane]:
        return self.steps, self.sides

    def entered(self) -> None:
        self.compare()
        super().entered()

    def on_resize(self) -> None:
        self.call_after_refresh(self.show_labels)

    def compare(self, run: RunRecord | None = None, against: str | None = None) -> None:
        """Compare a run, by default the latest, with another run, the recording or by default the baseline."""
        self.run, self._against, self._pinned = run, against, False
        self._load(partial(self._compare, keep_place=False))

    def reload(self) -> None:
        """Make the same comparison again, and keep the cursors in place."""
        self._load(partial(self._compare, keep_place=True))

    @on(CompareRun)
    def _compare_run(self, message: CompareRun) -> None:
        self.compare(message.run)

    @on(ShowReport)
    def _pin(self, message: ShowReport) -> None:
        self._pinned = True
        self._load(partial(self._present, message.report, keep_place=False))

    def skills_changed(self, paths: set[Path]) -> None:
        if self.display and self.report and self.report.file.path != self.state.current:
            self.compare()
        elif self.display and self.state.current in paths and not self._pinned:
            self.reload()

    def refill(self) -> None:
        entries = (
            [e for e in self.report.entries if self.matches(f"{e.title} {e.verdict} {e.explanation}")]
            if self.report
            else []
        )
        self.steps.show(entries)
        self._follow_steps()

    def copied(self) -> str:
        same = (RowKind.SAME, RowKind.FOLD)
        signed = (
            [(" ", row.right or row.left)] if row.kind in same else [("-", row.left), ("+", row.right)]
            for row in self.sides.items
        )
        return "\n".join(f"{sign} {text}" for pairs in signed for sign, text in pairs if text is not None)

    def _load(self, work: Callable[[], Awaitable[None]]) -> None:
        """Fill the panes in a worker, in place of any that is still filling them."""
        self.shell.tasks.start(work, group="diff")

    async def _compare(self, *, keep_place: bool) -> None:
        try:
            file = self.state.file()
            report = await in_thread(lambda: comparing.diff(file, run=self.run, against=self._against))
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
        self.report = report
        if not keep_place:
            self.set_reactive(DiffView.filter, "")
        entries = [
            entry for entry in report.entries if self.matches(f"{entry.title} {entry.verdict} {entry.explanation}")
        ]
        first = next((index for index, entry in enumerate(entries) if entry.verdict is Verdict.DRIFTED), 0)
        self.steps.show(entries, None if keep_place else first)
        self.steps.titled(report.file.name)
        await self._show_entry(keep_place=keep_place)

    def _follow_steps(self) -> None:
        self._load(partial(self._show_entry, keep_place=False))

    async def _show_entry(self, *, keep_place: bool) -> None:
        report, entry = self.report, self.steps.current
        if report is None:
            return
        same = (" SAME ", "good bold reverse" if report.compared else "warn bold reverse")
        verdict = (" DRIFTED ", "bad bold reverse") if report.drifted else same
        told = entry if entry and entry.verdict is Verdict.DRIFTED else next(iter(report.drifted), None)
        counts = f"{report.compared} of {plural(len(report.entries), 'step')} compared"
        counts += f", {len(report.drifted)} drifted" if len(report.drifted) > 1 else ""
        why = f" {f'step {told.n}' if told.n else told.title}: {one_line(told.explanation, 300)} " if told else ""
        fits = len(why + counts) + 12 < self.app.size.width
        if entry and entry.verdict is Verdict.NOT_COMPARED and not told:
            counts += f". Step {entry.n} is not: {one_line(entry.why, 200)}."
        notes: list[Line] = [[("note: ", "warn"), one_line(Redactor().text(note), 400)] for note in report.notes]
        self.banner.show([[verdict, why, (f" {counts}" if fits or not told else "", "dim")], *notes])
        self.show_labels()
        source = (entry, report.baseline, report.file.skill.text)
        if keep_place and source == self._drawn_from:
            return
        rows = (
            await in_thread(lambda: report.rows(entry))
            if (entry and entry.verdict is not Verdict.NOT_COMPARED) or (entry and entry.after)
            else []
        )
        self._drawn_from = source
        drift = next((index for index, row in enumerate(rows) if row.kind is RowKind.DRIFT), 0)
        self.sides.show(
            rows, None if keep_place else drift, empty=[[(f"Nothing to show: {entry.why}.", "dim")]] if entry else []
        )
        self.show_path()

    def show_labels(self) -> None:
        self.labels.show([Chip(self.sides.labels(self.report.before, self.report.after))] if self.report else [])

    def show_path(self) -> None:
        entry, row = self.steps.current, self.sides.current
        self.sides.titled(Redactor().text(entry.title) if entry else "", row.path if row else "")


def _row(entry: StepDiff, width: int) -> list[Line]:
    role = ROLES[entry.verdict]
    title = (Redactor().text(one_line(entry.title)), "" if entry.verdict is Verdict.SAME else role)
    return [[(GLYPHS[entry.verdict], f"{role} bold"), (f" {entry.n or '+':>2} ", "dim"), title]]
