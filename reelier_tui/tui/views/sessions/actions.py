"""The Sessions view's actions: picking calls, and compiling or comparing them."""

from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.sessions.view import SessionsView
from reelier_tui.workspace.picking import Selection


class SessionsActions(ResultActions[SessionsView]):
    async def do_pick(self) -> None:
        opened, calls = await self.view.opened(), self.view.calls
        if calls.current and (reason := calls.picks.toggle(opened, calls.current)):
            self.shell.tell(f"That call cannot be replayed: {reason}.")
        self.view.show_picks()

    async def do_pick_task(self) -> None:
        opened, calls = await self.view.opened(), self.view.calls
        if calls.current:
            calls.picks.pick_only(opened, calls.current.task)
        self.view.show_picks()

    def do_show_all(self) -> None:
        self.view.show_all = not self.view.show_all

    def do_only_here(self) -> None:
        self.view.only_here = not self.view.only_here

    def do_from_shell(self) -> None:
        self.view.read_shell(not self.view.from_shell)
        self.shell.tell(f"Requests in shell commands are {'read as calls' if self.view.from_shell else 'left out'}.")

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
