"""The Diff view's actions: moving among changes, and ignoring, freezing or repairing them."""

from itertools import islice

from reelier_tui.base.errors import ReelierError
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.verdict import Verdict
from reelier_tui.receipts.bodies import KEPT_RUNS
from reelier_tui.tui.editor import open_in_editor
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.formatting.results import run_line
from reelier_tui.tui.messages import BrowseResult
from reelier_tui.tui.views.diff.view import DiffView
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.widgets.dialogs import Choose, Confirm
from reelier_tui.workspace import comparing
from reelier_tui.workspace.comparing import Report
from reelier_tui.workspace.sidecars import RECORDING


class DiffActions(ResultActions[DiffView]):
    async def do_choose(self) -> None:
        if self.view.pane is self.view.sides:
            self.view.sides.unfold()
        self.view.focus_pane(self.view.sides)

    def do_unified(self) -> None:
        self.view.sides.prefers_unified = not self.view.sides.is_unified(self.view.sides.room)
        self.view.sides.show(self.view.sides.items, self.view.sides.index)
        self.view.show_labels()

    def do_next_change(self, by: int = 1) -> None:
        """Go to this step's next drift, or its next changed data if it has no drift, or else the next drifted step."""
        rows, start = self.view.sides.items, self.view.sides.index + (by if self.view.pane is self.view.sides else 0)
        kinds = (
            (RowKind.DRIFT, RowKind.IGNORED)
            if any(row.kind is RowKind.DRIFT for row in rows)
            else (RowKind.DATA, RowKind.IGNORED)
        )
        ahead = range(start, len(rows) if by > 0 else -1, by)
        self.view.focus_pane(self.view.sides)
        if (
            index := next((index for index in ahead if index < len(rows) and rows[index].kind in kinds), None)
        ) is not None:
            self.view.sides.place(index)
            self.view.show_path()
            return
        entries = self.view.steps.items
        others = [(self.view.steps.index + by * count) % len(entries) for count in range(1, len(entries) + 1)]
        self.view.steps.select(
            next((index for index in others if entries[index].verdict is Verdict.DRIFTED), next(iter(others), 0))
        )

    def do_previous_change(self) -> None:
        self.do_next_change(-1)

    def do_ignore(self) -> None:
        report, entry, row = self._shown(), self.view.steps.current, self.view.sides.current
        if not (entry and entry.n and row and row.path and row.kind in (RowKind.DRIFT, RowKind.IGNORED)):
            raise ReelierError("the cursor is on no drift", remedy=f"{self.shell.keymap.key('next_change')} finds it.")
        comparing.ignore(report.file, entry.n, row.path, on=row.kind is RowKind.DRIFT)
        still = " Its failed check still counts." if entry.failed and row.kind is RowKind.DRIFT else ""
        self.shell.tell(f"{row.path} is {'ignored' if row.kind is RowKind.DRIFT else 'compared again'}.{still}")
        self.view.reload()

    def do_freeze(self, merge: bool = False) -> None:
        report = self._shown()
        run, notes = comparing.freeze(report.file, merge=merge, run=report.run)
        self.shell.tell(f"Run {run.number} is {'merged into' if merge else 'now'} the baseline. {' '.join(notes)}")
        self.view.compare(self.view.run)

    def do_merge(self) -> None:
        self.do_freeze(merge=True)

    async def do_repair(self) -> None:
        report, entry = self._shown(), self.view.steps.current
        if not (entry and entry.n and entry.failed and entry.after):
            raise ReelierError("this step has no failed check to repair")
        review = self.state.review(report.file)
        skill, edited = review.skill, review.with_repairs(entry.n, entry.failed, entry.after[-1])
        lines = [["Do this only if the new answer is the right one."], [], *edit_lines(skill, edited)]
        if await self.shell.ask(Confirm(f"Repair step {entry.n}", lines, "repair and replay")):
            review.save(edited, f"repair step {entry.n}")
            await self.do_replay()

    async def do_result(self) -> None:
        if not ((entry := self.view.steps.current) and entry.n):
            raise ReelierError("the cursor is on no step")
        await self.view.send(BrowseResult(entry.n))

    def do_edit(self) -> None:
        file, entry = self.state.file(), self.view.steps.current
        step = file.skill.step(entry.n) if entry and entry.n and not file.error and self.view.report else None
        open_in_editor(
            self.shell, file.path, entry.failed[0].line if entry and entry.failed else step.line if step else None
        )

    async def do_sides(self) -> None:
        file = self.state.file()
        if not (runs := list(islice(file.history.newest_first(), KEPT_RUNS))):
            raise ReelierError("this skill has not run yet")
        options = [run_line(run, file.skill.zone) for run in runs]
        if not (right := await self.shell.ask(Choose("Which run, on the right?", options))):
            return
        if left := await self.shell.ask(Choose("Beside what?", [["the baseline"], ["the recording"], *options])):
            self.view.compare(runs[right[0]], [None, RECORDING, *(str(run.number) for run in runs)][left[0]])

    def _shown(self) -> Report:
        if self.view.report is None or self.view.report.run is None:
            raise ReelierError("no run is being compared")
        return self.view.report
