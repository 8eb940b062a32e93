"""The container of the views. It shows one at a time, and routes commands and messages to them."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Container

from reelier_tui.tui.keymap import Command
from reelier_tui.tui.messages import Navigate, SkillsChanged
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.skill_watcher import SkillsRead
from reelier_tui.tui.views.table import VIEWS
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.rows import Rows

_ROWS = {row.name: row for row in VIEWS}
_SWITCHES = {row.command.name: row.name for row in VIEWS}
_TRAIL_LENGTH = 20


class Stage(Container):
    """Messages between views stop here, not at the app, whose queue stands still while it holds a key back."""

    def __init__(self, shell: Shell, first: str) -> None:
        super().__init__(id="stage")
        self.shell = shell
        self.current = first
        """The name of the view that is shown."""
        self._loaded = {first: _ROWS[first].load(shell)}
        self._trail: list[str] = []
        """The views that the back command returns to, the latest last."""

    @property
    def view(self) -> View:
        return self._loaded[self.current].view

    def compose(self) -> ComposeResult:
        yield self.view

    def offered(self) -> list[Command]:
        """The commands that can work now, each with the keys that no earlier one of them takes."""
        actions, taken, offered = self._loaded[self.current], set[str](), []
        for command in self.view.commands():
            if actions.can(command.name):
                offered.append(command._replace(keys=tuple(key for key in command.keys if key not in taken)))
                taken.update(command.keys)
        return offered

    def press(self, key: str) -> None:
        """Carry out a key's command. One that cannot work now still runs if it is the only one, and says why."""
        names = [command.name for command in self.view.commands() if key in command.keys]
        if names:
            self.perform(next(filter(self._loaded[self.current].can, names if names[1:] else ()), names[0]))

    def perform(self, name: str) -> None:
        """Carry out a command of the current view."""
        if name not in ("down", "up"):
            self.view.settle()
        if name in _SWITCHES:
            self.shell.attempt(partial(self.switch, _SWITCHES[name]))
        else:
            self.shell.attempt(getattr(self._loaded[self.current], f"do_{name}"))

    async def switch(self, name: str) -> None:
        """Show a view that was chosen by its key or its tab. The back command then has nowhere to return to."""
        await self._show(name)
        self._trail.clear()

    @on(Navigate)
    async def _navigate(self, message: Navigate) -> None:
        message.stop()
        with self.shell.reporting():
            if message.request:
                await self._show(message.request.view)
                self.view.post_message(message.request)
            elif self._trail:
                await self._show(self._trail[-1], back=True)
        # A view works through its queue in order, so this runs once it has handled the request.
        self.view.call_later(message.done.set)

    @on(SkillsRead)
    def _take_skills(self, message: SkillsRead) -> None:
        with self.shell.reporting():
            self.shell.skill_watcher.take(message)

    @on(SkillsChanged)
    def _tell_views(self, message: SkillsChanged) -> None:
        for actions in self._loaded.values():
            actions.view.post_message(SkillsChanged(message.paths))

    @on(Rows.Chosen)
    def _choose(self) -> None:
        self.press("enter")

    async def _show(self, name: str, *, back: bool = False) -> None:
        if name not in self._loaded:
            self.shell.load_sheets("form", name)
            actions = _ROWS[name].load(self.shell)
            actions.view.display = False
            await self.mount(actions.view)
            self._loaded[name] = actions
        if name != self.current:
            self.view.zoom(False)
            self._trail = self._trail[:-1] if back else [*self._trail[-_TRAIL_LENGTH:], self.current]
            self.view.display = self.view.filtering = False
            self.current = name
        self.view.display = True
        self.view.entered()
