"""The Diff view's actions: moving among changes, and repairing, ignoring or freezing them."""

from itertools import islice

from reelier_tui.base.errors import ReelierError
from reelier_tui.drift.kinds import RowKind
from reelier_tui.receipts.bodies import KEPT_RUNS
from reelier_tui.tui.editor import open_in_editor
from reelier_tui.tui.formatting.results import run_line
from reelier_tui.tui.views.diff.settling import Settling
from reelier_tui.tui.views.diff.table import counts, entry_of
from reelier_tui.tui.views.diff.view import DiffView
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.widgets.dialogs import Choose
from reelier_tui.workspace.comparing import runs_of
from reelier_tui.workspace.settling.drifts import DriftKind
from reelier_tui.workspace.sidecars import RECORDING


class DiffActions(ResultActions[DiffView]):
    async def do_choose(self) -> None:
        await self.view.loaded()
        if self.view.pane is self.view.sides:
            self.view.sides.unfold()
        elif self.view.report:
            self.do_next_pane()

    def do_next_pane(self, by: int = 1) -> None:
        if self.view.report:
            super().do_next_pane(by)

    async def do_back(self) -> None:
        view = self.view
        if view.pane is view.viewer and not (view.pane.sought or view.is_zoomed):
            view.show_viewer(False)
        else:
            await super().do_back()

    def can_filter(self) -> bool:
        return self.view.report is not None

    def can_unified(self) -> bool:
        return bool(self.view.sides.items)

    def do_unified(self) -> None:
        sides = self.view.sides
        sides.prefers_unified = not sides.is_unified(sides.room)
        sides.show(sides.items, sides.index)

    def can_show_all(self) -> bool:
        return self.view.drift is not None and bool(self.view.sides.items) and self.view.sides in self.view.panes()

    async def do_show_all(self) -> None:
        self.view.show_fresh_data(not self.view.fresh_data)
        await self.view.loaded()
        self.shell.tell("Fresh data is shown too." if self.view.fresh_data else "Only what drifted is shown.")

    def can_next_change(self) -> bool:
        return self.view.report is not None

    async def do_next_change(self, by: int = 1) -> None:
        """In the list, go to the next drift. Else go to the step's next change, and then to the next step."""
        await self.view.loaded()
        view, table, sides = self.view, self.view.drifts, self.view.sides
        in_sides = view.pane is sides
        if sides in view.panes() and (in_sides or not any(map(counts, table.items))):
            has_drift = any(row.kind is RowKind.DRIFT for row in sides.items) and not view.fresh_data
            kinds = (RowKind.DRIFT, RowKind.IGNORED, *(() if has_drift else (RowKind.DATA,)))
            ahead = range(sides.index + by * in_sides, len(sides.items) if by > 0 else -1, by) if sides.items else ()
            if (index := next((index for index in ahead if sides.items[index].kind in kinds), None)) is not None:
                view.focus_pane(sides)
                sides.select(index)
                return
        others = [(table.index + by * count) % len(table.items) for count in range(1, len(table.items) + 1)]
        others = [at for at in others if not in_sides or entry_of(table.items[at]) is not view.entry]
        if others:
            table.select(next((index for index in others if counts(table.items[index])), others[0]))
            await view.loaded()

    async def do_previous_change(self) -> None:
        await self.do_next_change(-1)

    def can_ignore(self) -> bool:
        return bool(self._has_run and self.view.drift and self.view.drift.change)

    async def do_ignore(self) -> None:
        settling = await self._settling()
        if not ((drift := self.view.drift) and drift.change):
            raise ReelierError("the cursor is on no change of shape, and only that can be ignored")
        await settling.ignore(drift, on=drift.kind is not DriftKind.IGNORED)

    def can_freeze(self) -> bool:
        run = self.view.report.run if self.view.report else None
        return bool(run and run.passed and not run.partial)

    async def do_freeze(self) -> None:
        await (await self._settling()).freeze(merge=False)

    can_merge = can_freeze

    async def do_merge(self) -> None:
        await (await self._settling()).freeze(merge=True)

    def can_repair(self) -> bool:
        return self._has_run and any(map(counts, self.view.drifts.items))

    async def do_repair(self) -> None:
        settling, table = await self._settling(), self.view.drifts
        if not counts(table.current):
            table.select(next((index for index, item in enumerate(table.items) if counts(item)), table.index))
        if not (self.view.drift and counts(self.view.drift)):
            raise ReelierError("nothing has drifted, so there is nothing to repair")
        await settling.repair(self.view.drift)

    def can_result(self) -> bool:
        return bool(self.view.entry and self.view.entry.after)

    async def do_result(self) -> None:
        await self.view.loaded()
        if not self.can_result():
            raise ReelierError("this step has no result to show" if self.view.entry else "the cursor is on no step")
        self.view.show_viewer(True)
        await self.view.loaded()

    def can_edit(self) -> bool:
        return self.state.current is not None

    def do_edit(self) -> None:
        file, entry, drift = self.state.file(), self.view.entry, self.view.drift
        step = file.skill.step(entry.n) if entry and entry.n and not file.error else None
        line = drift.check.line if drift and drift.check else step.line if step else None
        open_in_editor(self.shell, file.path, line)

    def can_sides(self) -> bool:
        return self.view.report is not None

    async def do_sides(self) -> None:
        file = self.state.file()
        if not (runs := list(islice(runs_of(file), KEPT_RUNS))):
            raise ReelierError("this skill has not run yet")
        options = [run_line(run, file.skill.zone) for run in runs]
        if not (right := await self.shell.ask(Choose("Which run, on the right?", options))):
            return
        if left := await self.shell.ask(Choose("Beside what?", [["the baseline"], ["the recording"], *options])):
            self.view.compare(runs[right[0]], [None, RECORDING, *(str(run.number) for run in runs)][left[0]])
            await self.view.loaded()

    @property
    def _has_run(self) -> bool:
        return bool(self.view.report and self.view.report.run)

    async def _settling(self) -> Settling:
        await self.view.loaded()
        if (report := self.view.report) and report.run:
            return Settling(self, report, report.run)
        remedy = f"In Sessions, {self.shell.keymap.key('update')} repairs a skill from a transcript." if report else ""
        raise ReelierError("no run is being compared", remedy=remedy)
