"""The base class of a view's actions, with the commands that work in every view."""

from typing import Generic, TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.tui.messages import StartReplay
from reelier_tui.tui.views.view import View

V_co = TypeVar("V_co", bound=View, covariant=True)

_FAR = 10**9


class Actions(Generic[V_co]):
    """Has a `do_NAME` method, plain or async, for each command. A ReelierError from one is shown to the user."""

    def __init__(self, view: V_co) -> None:
        self.view = view
        self.shell = view.shell
        self.state = view.state

    async def do_choose(self) -> None:
        self.do_next_pane()

    def do_down(self) -> None:
        self.view.pane.step(1)

    def do_up(self) -> None:
        self.view.pane.step(-1)

    def do_page_down(self) -> None:
        self.view.pane.page(1)

    def do_page_up(self) -> None:
        self.view.pane.page(-1)

    def do_top(self) -> None:
        self.view.pane.leap(-_FAR)

    def do_bottom(self) -> None:
        self.view.pane.leap(_FAR)

    def do_next_pane(self, by: int = 1) -> None:
        panes = self.view.panes()
        self.view.focus_pane(panes[(panes.index(self.view.pane) + by) % len(panes)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    async def do_back(self) -> None:
        if self.view.pane is not self.view.panes()[0]:
            self.do_previous_pane()
        elif self.view.filter:
            self.view.filter = ""
        else:
            await self.view.go_back()

    def do_filter(self) -> None:
        self.view.filtering = True
        self.view.focus_pane(self.view.panes()[0])

    def do_copy(self) -> None:
        if not (text := self.view.copied()):
            raise ReelierError("there is nothing here to copy")
        self.shell.copy_to_clipboard(text.encode(errors="replace").decode())
        self.shell.tell(f"Copied {plural(len(text), 'character')}.")

    async def do_replay(self, up_to: int | None = None) -> None:
        file = self.state.file()
        if file.error:
            raise file.error
        await self.view.send(StartReplay(file, up_to))

    def do_palette(self) -> None:
        self.shell.action_command_palette()

    def do_quit(self) -> None:
        self.shell.exit()

    # The dialogs import the runner, which would slow the first paint.

    async def do_writes(self) -> None:
        from reelier_tui.tui.dialogs import choose_writes

        await choose_writes(self.shell)

    async def do_clock(self) -> None:
        from reelier_tui.tui.dialogs import set_clock

        await set_clock(self.shell)
        self.view.entered()

    async def do_servers(self) -> None:
        from reelier_tui.tui.dialogs import show_servers

        await show_servers(self.shell)

    async def do_help(self) -> None:
        from reelier_tui.tui.dialogs import show_keys

        await show_keys(self.shell, str(self.view.id))
