"""The base class of a view's actions, with the commands that work in every view."""

from collections.abc import Callable
from typing import Generic, TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.tui.messages import StartReplay
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.pane import FAR

V_co = TypeVar("V_co", bound=View, covariant=True)


class Actions(Generic[V_co]):
    """Has a `do_NAME` method, plain or async, for each command. A ReelierError from one is shown to the user.

    If there is a `can_NAME` method too, the footer offers the command only while that returns True.
    """

    def __init__(self, view: V_co) -> None:
        self.view = view
        self.shell = view.shell
        self.state = view.state

    def can(self, name: str) -> bool:
        """Whether a command can work now."""
        try:
            return bool(getattr(self, f"can_{name}", lambda: True)())
        except ReelierError:
            return False

    def saved(self) -> None:
        """Tell all views that the current skill, its baseline or its runs have just changed."""
        if self.state.current and self.state.current.exists():
            self.shell.skill_watcher.put(self.state.file())

    def travel(self, move: Callable[[], str | None]) -> str | None:
        """Undo or redo, and return the act's label."""
        if self.state.current and not (file := self.state.file()).error:
            # A change that was made outside becomes the last step of undo.
            self.state.review(file)
        if label := move():
            self.saved()
        return label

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
        self.view.pane.leap(-FAR)

    def do_bottom(self) -> None:
        self.view.pane.leap(FAR)

    def do_right(self, by: int = 1) -> None:
        if not self.view.pane.sideways(by):
            self.do_next_pane(by)

    def do_left(self) -> None:
        self.do_right(-1)

    def do_next_pane(self, by: int = 1) -> None:
        panes = self.view.panes()
        self.view.focus_pane(panes[(panes.index(self.view.pane) + by) % len(panes)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    async def do_back(self) -> None:
        if self.view.pane.sought:
            self.view.pane.search("")
        elif self.view.is_zoomed:
            self.view.zoom(False)
        elif self.view.pane is not self.view.panes()[0]:
            self.do_previous_pane()
        elif self.view.filter:
            self.view.filter = ""
        else:
            await self.view.go_back()

    def do_filter(self) -> None:
        self.view.filtering = True
        if not self.view.narrows:
            self.view.typed = ""

    def do_next_match(self) -> None:
        self.view.pane.next_match(1)

    def do_previous_match(self) -> None:
        self.view.pane.next_match(-1)

    def do_zoom(self) -> None:
        self.view.zoom(not self.view.is_zoomed)

    def can_undo(self) -> bool:
        return self.state.undo.can_undo

    def do_undo(self) -> None:
        label = self.travel(self.state.undo.undo)
        self.shell.tell(f"Undid: {label}" if label else "There is nothing to undo.")

    def can_redo(self) -> bool:
        return self.state.undo.can_redo

    def do_redo(self) -> None:
        label = self.travel(self.state.undo.redo)
        self.shell.tell(f"Redid: {label}" if label else "There is nothing to redo.")

    def do_copy(self) -> None:
        self.copy(self.view.pane.copied() or self.view.copied())

    def copy(self, text: str, what: str = "") -> None:
        """Put redacted text on the clipboard, and say `what` it is."""
        if not text:
            raise ReelierError("there is nothing here to copy")
        self.shell.copy_to_clipboard(text.encode(errors="replace").decode())
        self.shell.tell(f"Copied {what or plural(len(text), 'character')}.")

    def can_replay(self) -> bool:
        known = self.state.skills.get(self.state.current) if self.state.current else None
        return self.state.current is not None and not (known and known.file.error)

    async def do_replay(self, up_to: int | None = None) -> None:
        file = self.state.file()
        if file.error:
            raise file.error
        await self.view.send(StartReplay(file, up_to))

    async def do_palette(self) -> None:
        await self.shell.open_palette()

    async def do_quit(self) -> None:
        if await self._may_leave():
            self.shell.exit()

    async def do_demo(self) -> None:
        if await self._may_leave():
            self.shell.wants_demo = True
            self.shell.exit()

    async def _may_leave(self) -> bool:
        from reelier_tui.tui.widgets.dialogs import Confirm

        lines = [[f"{work.name} is still running. Quitting cancels it."] for work in self.shell.activity.works]
        lines += [[f"An edit of {self.state.open(path).name} is not kept yet."] for path in sorted(self.state.unkept)]
        return not lines or bool(await self.shell.ask(Confirm("Quit?", lines, "quit", also=("q", "ctrl+c"))))

    # The dialogs import the runner, which would slow the first paint.

    async def do_writes(self) -> None:
        from reelier_tui.tui.dialogs import choose_writes

        await choose_writes(self.shell)

    async def do_clock(self) -> None:
        from reelier_tui.tui.dialogs import set_clock

        await set_clock(self.shell)
        self.view.entered()

    async def do_open_file(self) -> None:
        from reelier_tui.tui.dialogs import choose_file

        if request := await choose_file(self.shell):
            await self.view.send(request)

    async def do_servers(self) -> None:
        from reelier_tui.tui.dialogs import show_servers

        await show_servers(self.shell)

    async def do_help(self) -> None:
        from reelier_tui.tui.help import Keys

        view = self.view
        offered = {command.name for command in view.commands() if self.can(command.name)}
        await self.shell.ask(Keys(self.shell.keymap, str(view.id), [*view.pane.contexts(), *view.contexts()], offered))
