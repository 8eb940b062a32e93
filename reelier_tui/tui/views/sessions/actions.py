"""The Sessions view's actions: picking calls, and compiling or comparing them."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.sessions.view import SessionsView
from reelier_tui.workspace.picking import CallRow, Selection


class SessionsActions(ResultActions[SessionsView]):
    def can_choose(self) -> bool:
        return bool(self.view.list.items)

    def do_next_pane(self, by: int = 1) -> None:
        if self.view.list.items:
            super().do_next_pane(by)

    async def do_back(self) -> None:
        view = self.view
        if view.pane is view.viewer and not (view.pane.sought or view.is_zoomed):
            view.focus_pane(view.calls)
        else:
            await super().do_back()

    def can_filter(self) -> bool:
        return bool(self.view.list.items or self.view.filter)

    def can_result(self) -> bool:
        return self.view.viewer in self.view.panes()

    async def do_result(self) -> None:
        await self.view.opened()
        if not self.can_result():
            raise ReelierError("the cursor is on a prompt, and only a call has a result")
        self.view.focus_pane(self.view.viewer)

    def can_pick(self) -> bool:
        row = self.view.calls.current
        return row.triage.pickable if isinstance(row, CallRow) else row is not None

    async def do_pick(self) -> None:
        opened, calls = await self.view.opened(), self.view.calls
        if calls.current and (reason := calls.picks.toggle(opened, calls.current)):
            self.shell.tell(f"That call cannot be replayed: {reason}.")
        self.view.show_picks()

    def can_pick_task(self) -> bool:
        return bool((opened := self.view.calls.opened) and len(opened.recording.tasks) > 1)

    async def do_pick_task(self) -> None:
        opened, calls = await self.view.opened(), self.view.calls
        if calls.current:
            calls.picks.pick_only(opened, calls.current.task)
        self.view.show_picks()

    def can_show_all(self) -> bool:
        return self.view.show_all or self.view.has_unreplayable

    def do_show_all(self) -> None:
        self.view.show_all = not self.view.show_all

    def can_only_here(self) -> bool:
        return bool(self.view.sessions)

    can_from_shell = can_only_here

    def do_only_here(self) -> None:
        self.view.only_here = not self.view.only_here

    def do_from_shell(self) -> None:
        self.view.read_shell(not self.view.from_shell)
        self.shell.tell(f"Requests in shell commands are {'read as calls' if self.view.from_shell else 'left out'}.")

    def can_compile(self) -> bool:
        return self.view.picked > 0

    def can_update(self) -> bool:
        return self.can_compile() and bool(self.state.skills)

    def can_compare(self) -> bool:
        return self.view.calls.opened is not None and bool(self.state.skills)

    # These three import the compiler, which would slow the first paint.

    async def do_compile(self) -> None:
        from reelier_tui.tui.views.sessions.compiling import compile_picked

        await compile_picked(self.view, await self._selection())

    async def do_update(self) -> None:
        from reelier_tui.tui.views.sessions.compiling import update_from_picked

        await update_from_picked(self.view, await self._selection())

    async def do_compare(self) -> None:
        from reelier_tui.tui.views.sessions.compiling import compare_with_skill

        await compare_with_skill(self.view, await self._selection())

    async def _selection(self) -> Selection:
        return self.view.calls.picks.selection(await self.view.opened())
