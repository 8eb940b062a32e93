"""Diff: a run beside its baseline or another run, or a skill beside a transcript."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.worker import Worker

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.rows import Row
from reelier_tui.drift.shape_paths import mirror_path
from reelier_tui.receipts.record import RunRecord
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.messages import CompareRun, ShowDrift, ShowReport
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import ended, in_thread, is_busy
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.diff.sides import Sides
from reelier_tui.tui.views.diff.table import DriftTable, Item, counts, entry_of, items_of, sentence
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.lines import Line, cells, distinct
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.workspace import comparing
from reelier_tui.workspace.comparing import CannotTell, NoRunYet, Report, StepDiff
from reelier_tui.workspace.settling.drifts import Drift, rows_of

_CHANGED = "The skill has changed since this run, so replay it."


class DiffView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.drifts, self.sides, self.viewer = DriftTable(), Sides(), ResultViewer("result")
        self.banner, self.why = Note("banner"), Note("why")
        self.drifts.moved, self.sides.moved = self._follow_list, self._follow_sides
        self.report: Report | None = None
        self.run: RunRecord | None = None
        """The run that was chosen, or None for the latest."""
        self.against: str | None = None
        self.fresh_data = False
        """Whether a step that drifted shows its fresh data too."""
        self._items: Sequence[Item] = ()
        self._pinned = False
        self._comparing: Worker[None] | None = None
        self._drawing: Worker[None] | None = None
        self._drawn_from: object = None
        """The inputs of the rows on screen. While they are the same, the rows are kept, with their open folds."""

    def compose(self) -> ComposeResult:
        yield Vertical(self.banner, self.drifts, self.why, Horizontal(self.sides, self.viewer, classes="rest"))

    def panes(self) -> Sequence[Pane]:
        if self.screen.has_class("-wide"):
            return self.drifts, self.sides, self.viewer
        return self.drifts, self.viewer if self.has_class("-viewing") else self.sides

    def on_resize(self) -> None:
        if self.report:
            self._show_banner(self.report)
            self._follow_list()

    @property
    def entry(self) -> StepDiff | None:
        return entry_of(self.drifts.current) if self.drifts.current else None

    @property
    def drift(self) -> Drift | None:
        return self.drifts.current if isinstance(self.drifts.current, Drift) else None

    def entered(self) -> None:
        self.compare()
        super().entered()

    def compare(self, run: RunRecord | None = None, against: str | None = None) -> None:
        """Compare a run, by default the latest, with another run, the recording or by default the baseline."""
        self.run, self.against, self._pinned = run, against, False
        self._load(partial(self._compare, keep_place=False))

    def reload(self) -> None:
        """Make the same comparison again, and keep the cursors in place."""
        self._load(partial(self._compare, keep_place=True))

    async def loaded(self) -> None:
        """Wait until the panes show what was last asked for."""
        while busy := next((one for one in (self._comparing, self._drawing) if one and is_busy(one)), None):
            await ended(busy)

    def show_viewer(self, on: bool) -> None:
        """Go to the step's result, or leave it. With room it stands beside the sides, and else in their place."""
        self.set_class(on, "-viewing")
        self.focus_pane(self.viewer if on else self.drifts)
        self._follow_list()

    def show_fresh_data(self, on: bool) -> None:
        self.fresh_data = on
        self._follow_list()

    @on(CompareRun)
    def _compare_run(self, message: CompareRun) -> None:
        self.show_viewer(False)
        self.compare(message.run)

    @on(ShowDrift)
    def _show_drift(self) -> None:
        self.show_viewer(False)
        self.compare()

    @on(ShowReport)
    def _pin(self, message: ShowReport) -> None:
        async def present() -> None:
            self._present(message.report, keep_place=False)

        self._pinned = True
        self.show_viewer(False)
        self._load(present)

    def skills_changed(self, paths: set[Path]) -> None:
        if self.display and self.report and self.report.file.path != self.state.current:
            self.compare()
        elif self.display and self.state.current in paths and not self._pinned:
            self.reload()

    def refill(self) -> None:
        self._fill(0)

    def copied(self) -> str:
        return sentence(self.drifts.current) if self.drifts.current else ""

    def _load(self, work: Callable[[], Awaitable[None]]) -> None:
        """Compare in a worker, in place of any that is still at it."""
        self._comparing = self.shell.tasks.start(work, group="diff")

    async def _compare(self, *, keep_place: bool) -> None:
        old = self.report
        try:
            file = self.state.file()
            try:
                report = await in_thread(lambda: comparing.diff(file, run=self.run, against=self.against))
            except NoRunYet:
                # An edit that is made from here must not take the run away from under the cursor.
                if not (keep_place and old and old.run and old.file.path == file.path):
                    raise
                report = await in_thread(lambda: comparing.diff(file, run=old.run, against=self.against))
        except ReelierError as error:
            self._show_problem(error)
            return
        if report.run and report.run.sha256 != file.skill.sha256:
            report = replace(report, notes=(_CHANGED, *report.notes))
        self._present(report, keep_place=keep_place and old is not None and old.run == report.run)

    def _show_problem(self, error: ReelierError) -> None:
        self.report = self._drawn_from = None
        why = one_line(Redactor().text(error.message), 400).removeprefix("cannot tell, because ")
        self.banner.show([[(" CANNOT TELL ", "warn bold reverse"), f" {why}"]])
        advice = self.advice("", "replay", " replays the skill.") if isinstance(error, CannotTell) else [error.remedy]
        if self.state.current is None:
            advice = self.advice(
                "Compile a skill from a transcript with ",
                "show_sessions",
                ", or start one from a tool with ",
                "show_tools",
                ".",
            )
        self._items = ()
        self.add_class("-empty")
        self.drifts.titled("Drifts")
        self.drifts.show([], empty=[self.advice("", "edit", " opens the file.") if error.line else advice])
        self.show_viewer(False)

    def _present(self, report: Report, *, keep_place: bool) -> None:
        here = _identity(self.drifts.current) if keep_place and self.drifts.current else None
        self.report, self._items = report, items_of(report)
        self.remove_class("-empty")
        if not keep_place:
            self.set_reactive(DiffView.filter, "")
            self._drawn_from = None
        self._show_banner(report)
        shown = (_identity(item) for item in self._matching())
        self._fill(next((index for index, one in enumerate(shown) if one == here), 0))

    def _matching(self) -> list[Item]:
        return [item for item in self._items if not self.filter or self.matches(self.drifts.text_of(item))]

    def _fill(self, index: int) -> None:
        if self.report:
            empty = [self.advice("Nothing matches. ", "back", " clears the filter.")]
            self.drifts.show(self._matching(), index, empty=empty)
            count = sum(map(counts, self._items))
            self.drifts.titled(plural(count, "drift") if count else "No drift")
            self._follow_list()

    def _show_banner(self, report: Report) -> None:
        is_sure = report.compared and _CHANGED not in report.notes
        verdict = (" SAME ", "good bold reverse" if is_sure else "warn bold reverse")
        if report.drifted:
            failed = any(entry.has_failed for entry in report.drifted)
            verdict = (" DRIFTED ", f"{'bad' if failed else 'warn'} bold reverse")
        compared = (f" {report.compared} of {plural(len(report.entries), 'step')} compared", "dim")
        room = self.size.width - len(verdict[0]) - len(compared[0]) - 4
        names = [report.file.name]
        if cells(report.file.name) > room:
            names += [found.file.name for found in self.state.skills.values()]
        name = (f" {distinct(names, max(20, room))[0]} ", "bold")
        notes: list[Line] = [[("note: ", "warn"), one_line(Redactor().text(note), 400)] for note in report.notes]
        self.banner.show([[verdict, name, compared], *notes])

    def _follow_list(self) -> None:
        self._show_why()
        self._drawing = self.shell.tasks.start(self._draw_sides, group="diff sides")

    def _show_why(self) -> None:
        drift = self.drift
        self.why.display = drift is not None
        self.why.show([[one_line(sentence(drift), 600)]] if drift else [])

    async def _draw_sides(self) -> None:
        report, entry, fresh = self.report, self.entry, self.fresh_data
        if report is None or entry is None:
            self._drawn_from = None
            self.sides.show_rows([], 0)
            self.viewer.show_result(None)
        else:
            source = (entry, report.baseline, report.file.skill.text, fresh)
            if source != self._drawn_from:
                rows = await in_thread(lambda: rows_of(report, entry, fresh_data=fresh))
                self._drawn_from, self.sides.names = source, (report.before, report.after)
                changed = next((index for index, row in enumerate(rows) if row.kind is RowKind.DRIFT), 0)
                why = one_line(Redactor().text(entry.explanation), 600)
                self.sides.show_rows(rows, changed, empty=[[(f"It has no result to show: {why}.", "dim")]])
            self._point_out()
            if self.viewer in self.panes():
                await self._show_result(report, entry)
        self.show_path()
        self.shell.update_chrome()

    async def _show_result(self, report: Report, entry: StepDiff) -> None:
        step = report.file.skill.step(entry.n) if report.run and entry.n else None
        request = await in_thread(lambda: report.request(entry)) if step and step.is_http else None
        result = entry.after[entry.shown] if entry.after else None
        empty = [[("This step has no result in this run.", "dim")]]
        n, tool = (step.n, step.tool) if step else (None, "")
        self.viewer.show_result(result, step=n, request=request, tool=tool, empty=empty)
        which = f", {entry.labels[entry.shown]}" if len(entry.after) > 1 else ""
        self.viewer.titled(f"Result{f' of step {entry.n}' if entry.n else ''}{which}")

    def _point_out(self) -> None:
        """Put the cursor of the sides on the drift that the list's cursor is on."""
        if (drift := self.drift) and self.pane is not self.sides:
            rows = (index for index, row in enumerate(self.sides.items) if _shows(row, drift))
            self.sides.place(next(rows, self.sides.index))

    def _follow_sides(self) -> None:
        """Keep the list's cursor on the drift that this row shows, so that a command means the same in both panes."""
        row, entry = self.sides.current, self.entry
        for index, item in enumerate(self.drifts.items):
            if row and isinstance(item, Drift) and item.entry is entry and _shows(row, item):
                self.drifts.place(index)
                self._show_why()
                break
        self.show_path()

    def show_path(self) -> None:
        entry, row = self.entry, self.sides.current
        self.sides.titled(_title(entry) if entry else "", row.path if row else "")


def _title(entry: StepDiff) -> str:
    return Redactor().text(f"{entry.n} {entry.title}" if entry.n else entry.title)


def _shows(row: Row, drift: Drift) -> bool:
    return row.kind not in (RowKind.SAME, RowKind.FOLD) and drift.places[0] in (row.path, mirror_path(row.path))


def _identity(item: Item) -> tuple[int | None, str]:
    return entry_of(item).n, item.path if isinstance(item, Drift) else ""
