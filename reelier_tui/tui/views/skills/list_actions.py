"""The actions on the table of skills."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.worker import Worker

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.tui.messages import CompareRun, ShowDrift, ShowRun
from reelier_tui.tui.tasks import is_busy
from reelier_tui.tui.views.filing import Filings
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.skills.table import SORTS
from reelier_tui.tui.views.skills.view import SkillsView
from reelier_tui.tui.widgets.dialogs import Ask, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.health import Condition
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.summaries import SkillStatus

if TYPE_CHECKING:
    from reelier_tui.workspace.filing import Filed

_SHOWN_IN_REPLAY = (Condition.IN_DOUBT, Condition.FAILED, Condition.ABORTED)


class ListActions(ResultActions[SkillsView]):
    def __init__(self, view: SkillsView) -> None:
        super().__init__(view)
        self._running_all: Worker[None] | None = None
        self._filings = Filings(self.shell, self._follow, lambda: view.list.queued)

    async def choose_skill(self) -> None:
        """What the choose command does while the table has the focus."""
        view, found = self.view, self._found
        if found.health.condition in _SHOWN_IN_REPLAY:
            await view.send(ShowRun())
        elif found.health.condition is Condition.DRIFTED:
            await self.do_diff()
        elif found.file.error:
            view.focus_pane(view.steps)
        else:
            view.focus_pane(view.asking if view.review.questions and view.asking.display else view.steps)

    def can_diff(self) -> bool:
        return self._found.health.condition in (*_SHOWN_IN_REPLAY, Condition.DRIFTED)

    async def do_diff(self) -> None:
        file, _, health = self._found
        if file.error:
            raise file.error
        if health.condition in (Condition.IN_DOUBT, Condition.ABORTED):
            await self.view.send(ShowRun())
        elif (run := health.run) and (run.partial or run.sha256 != file.skill.sha256):
            await self.view.send(CompareRun(run))
        else:
            await self.view.send(ShowDrift())

    def can_mark(self) -> bool:
        return bool(self.view.list.items)

    can_mark_all = can_sort = can_delete_skill = can_mark

    def do_mark(self) -> None:
        self.view.list.marked ^= {self._found.file.path}
        self.view.list.refill()
        self.view.list.step(1)

    def do_mark_all(self) -> None:
        table = self.view.list
        table.marked = set() if table.marked else {found.file.path for found in table.items}
        table.refill()

    def can_only_unhealthy(self) -> bool:
        return bool(self.state.skills)

    def do_only_unhealthy(self) -> None:
        self.view.list.show_unhealthy(not self.view.list.only_unhealthy)

    def do_sort(self) -> None:
        table = self.view.list
        table.sort = SORTS[(SORTS.index(table.sort) + 1) % len(SORTS)]
        table.refill()
        table.select(0)

    async def do_back(self) -> None:
        view, table = self.view, self.view.list
        if view.pane is not table or view.filter or view.is_zoomed:
            await super().do_back()
        elif table.marked:
            self.do_mark_all()
        elif table.only_unhealthy:
            table.show_unhealthy(False)
        else:
            await super().do_back()

    def can_run_all(self) -> bool:
        return bool(self.view.list.items) and not self.can_cancel()

    async def do_run_all(self) -> None:
        from reelier_tui.tui.views.skills.run_all import prepare, run_all

        table = self.view.list
        if self.can_cancel():
            raise ReelierError("the skills are running", remedy=f"{self.shell.keymap.key('cancel')} cancels that.")
        if not (files := [found.file for found in table.listed_marks or table.items]):
            raise ReelierError("no skill is listed")
        if batch := await prepare(self.shell, files):
            self._running_all = self.shell.tasks.start(partial(run_all, self.shell, table, batch, files))

    def can_cancel(self) -> bool:
        return self._running_all is not None and is_busy(self._running_all)

    def do_cancel(self) -> None:
        if self._running_all and self.can_cancel():
            self._running_all.cancel()

    def can_rename_skill(self) -> bool:
        return not self._found.file.error

    can_duplicate = can_rename_skill

    async def do_rename_skill(self) -> None:
        from reelier_tui.workspace.filing import rename

        file = self._found.file
        lines = [["Its file, baseline, recording and runs follow it."]]
        if name := await self._ask_name(file, "Rename", file.name, lines, copy=False):
            self._filings.check_idle([file])
            self._filings.note(rename(self.state.open(file.path), name, self._files))
            self.shell.tell(f"Renamed to {name}. {self._to_undo}")

    async def do_duplicate(self) -> None:
        from reelier_tui.workspace.filing import duplicate, name_for_copy

        copies: list[tuple[SkillFile, str]] = []
        others = self._files
        for file in (self.state.open(found.file.path) for found in self._chosen):
            taken = [name for _, name in copies]
            copies.append((file, name_for_copy(file, [*(one.name for one in others), *taken])))
        if len(copies) == 1:
            (file, name), lines = copies[0], [["The copy gets its baseline and its recording, and no runs."]]
            if not (typed := await self._ask_name(file, "Duplicate", name, lines, copy=True)):
                return
            copies = [(self.state.open(file.path), typed)]
        self._filings.note(duplicate(copies, self._files))
        self.shell.tell(f"Made {copies[0][1] if len(copies) == 1 else f'{len(copies)} copies'}. {self._to_undo}")

    async def do_delete_skill(self) -> None:
        from reelier_tui.workspace.filing import TRASH, delete

        files, project = [found.file for found in self._chosen], self.state.project
        what = files[0].name if len(files) == 1 else plural(len(files), "skill")
        trash = project.shown(project.state.folder / TRASH)
        lines: list[Line] = [[(project.shown(file.path), "bold")] for file in files]
        lines += [[], [f"Files, baselines and runs move to {trash}/. {self._to_undo}"]]
        self._filings.check_idle(files)
        if await self.shell.ask(Confirm(f"Delete {what}?", lines, "delete", danger=True)):
            self._filings.check_idle(files)
            self._filings.note(delete([self.state.open(file.path) for file in files]))
            self.shell.tell(f"Deleted {what}. {self._to_undo}")

    @property
    def _found(self) -> SkillStatus:
        if (found := self.view.list.current) is None:
            raise ReelierError("no skill is listed")
        return self.state.skills.get(found.file.path, found)

    @property
    def _chosen(self) -> list[SkillStatus]:
        """The marked skills that are listed, or else the one under the cursor."""
        return self.view.list.listed_marks or [self._found]

    @property
    def _files(self) -> list[SkillFile]:
        return [found.file for found in self.state.skills.values()]

    @property
    def _to_undo(self) -> str:
        return f"{self.shell.keymap.key('undo')} undoes it."

    async def _ask_name(self, file: SkillFile, verb: str, value: str, lines: Sequence[Line], *, copy: bool) -> str:
        """A name that is free. It is empty if the dialog was dismissed, or if nothing would change."""
        from reelier_tui.workspace.filing import check_own, path_for

        if file.error:
            raise file.error
        check_own(file)

        def check(text: str) -> list[Line]:
            return [[("→ ", "dim"), file.project.shown(path_for(file, text.strip(), self._files, copy=copy))]]

        typed = await self.shell.ask(Ask(f"{verb} {file.name}", lines, value=value, check=check))
        name = (typed or "").strip()
        return "" if name == file.name == file.stem else name

    def _follow(self, filed: "Filed") -> None:
        """Show the skills in their new places. The cursor goes to one that came, or beside one that went."""
        state, table = self.state, self.view.list
        paths = {path for move in filed.moves for path in move[:2] if state.project.state.folder not in path.parents}
        came = [move.target for move in filed.moves if move.target in paths]
        table.marked |= {move.target for move in filed.moves if move.source in table.marked}
        if came:
            state.current = came[0]
        elif state.current in paths:
            nearest = (*table.items[table.index :], *reversed(table.items[: table.index]))
            with suppress(StopIteration):
                state.current = next(found.file.path for found in nearest if found.file.path not in paths)
        self.shell.skill_watcher.read_now(paths)
        table.refill()
        self.view.open_current()
