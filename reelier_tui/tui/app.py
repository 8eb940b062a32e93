"""The workbench: it wires the views to the keys, to each other and to the disk."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.containers import Container
from textual.screen import Screen
from textual.timer import Timer

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.replay.options import Options
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui import chrome
from reelier_tui.tui.keys import Command, Keymap
from reelier_tui.tui.prompts import AtTheWorkbench
from reelier_tui.tui.skill_watcher import Shelf
from reelier_tui.tui.state import Bench
from reelier_tui.tui.typeahead import Typeahead
from reelier_tui.tui.views.view import View, make_view
from reelier_tui.tui.widgets.bar import Bar, Chip, Note
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settings import load_settings, remember_theme, remembered_theme

T = TypeVar("T")

_MESSAGE_SECONDS = 6
# A wheel carries the sheets inside the package; a checkout keeps them beside it.
_STYLES = next(folder / "styles" for folder in Path(__file__).parents[1:3] if (folder / "styles/app.tcss").exists())


class Workbench(App[None], inherit_bindings=False):
    TITLE = "Reelier"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-medium"), (140, "-wide")]  # noqa: RUF012
    AUTO_FOCUS = None

    def __init__(
        self,
        project: Project,
        options: Options | None = None,
        *,
        skill: Path | None = None,
        transcript: str | None = None,
        extras: Mapping[str, Callable[[], str]] = {},
        guide: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """`extras` are more commands for the palette, each returning what it did.

        `guide` has a line of advice for each view, in which every second part is a command.
        """
        super().__init__(css_path=[*sorted(_STYLES.glob("*.tcss"))])
        self.keymap = Keymap(load_settings().keys)
        self.bench = Bench(project, options or Options(), AtTheWorkbench(self), self.report)
        self.bench.current = skill
        self.shelf = Shelf(self)
        self.transcript = transcript
        self.opened_on_skill = skill is not None
        self.views: dict[str, View] = {}
        self.view_name = "skills" if skill else "sessions"
        self.filtering = False
        self.defects: list[Exception] = []
        """Errors of our own. They are shown and survived, and printed on leaving."""
        self._extras = extras
        self._guide = guide
        self._trail: list[str] = []
        self._typeahead = Typeahead()
        self._fading: Timer | None = None
        self.theme = theme if (theme := remembered_theme()) in self.available_themes else "tokyo-night"

    @property
    def view(self) -> View:
        return self.views[self.view_name]

    def compose(self) -> ComposeResult:
        self.views[self.view_name] = make_view(self.view_name, self)
        self.header, self.stage, self.footer = Bar("header"), Container(self.view, id="stage"), Bar("footer")
        self.guide, self.message = Bar("guide"), Note("message")
        self.message.display = False
        yield from (self.header, self.stage, *([self.guide] if self._guide else []), self.message, self.footer)

    def on_mount(self) -> None:
        self.main = self.screen
        self.view.entered()
        self.theme_changed_signal.subscribe(self, lambda theme: self.attempt(remember_theme, theme.name))
        self.call_after_refresh(self.shelf.open)
        self.update_chrome()

    async def on_unmount(self) -> None:
        await self.bench.close()

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, in order, so that one typed ahead meets the screen that the one before it led to."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            key = event.character if event.is_printable and event.character and event.key != "space" else event.key
            if await self._press(key):
                return
        elif isinstance(event, events.Paste) and self.filtering:
            self.view.set_filter(self.view.filter + " ".join(event.text.split()))
            self.update_chrome()
        await super().on_event(event)

    def on_descendant_focus(self) -> None:
        self.update_chrome()

    def on_resize(self) -> None:
        self.call_later(self.update_chrome)

    def commands(self) -> list[Command]:
        return self.keymap.commands([*self.view.contexts(), "app", "moving"])

    def perform(self, name: str) -> None:
        if name not in ("down", "up"):
            self.view.settle()
        owner = next(owner for owner in (self.view, self.view.actions, self) if hasattr(owner, f"do_{name}"))
        self.attempt(getattr(owner, f"do_{name}"))

    def attempt(self, work: Callable[..., object], *args: object) -> None:
        try:
            if inspect.iscoroutine(result := work(*args)):
                self._typeahead.hold_for(task := self.bench.start(result))
                task.add_done_callback(lambda _: self.update_chrome())
        except Exception as error:
            self.report(error)
        self.update_chrome()

    def report(self, error: Exception) -> None:
        text = str(error)
        if not isinstance(error, ReelierError | OSError):
            self.defects.append(error)
            text = f"Reelier itself went wrong: {error!r}"
        self._show_message([("✗ ", "bad bold"), (one_line(Redactor().text(text), 1000), "bad")])

    def tell(self, text: str) -> None:
        self._show_message([("• ", "good bold"), one_line(Redactor().text(text), 500)])
        self._fading = self.set_timer(_MESSAGE_SECONDS, partial(self._show_message, []))

    async def ask(self, dialog: Dialog[T]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.push_screen(dialog, lambda result: None if answer.done() else answer.set_result(result))
        try:
            return await answer
        finally:
            if answer.cancelled() and dialog.is_current and not self.bench.closing.is_set():
                dialog.dismiss(None)

    async def go(self, name: str, *, back: bool = False) -> Any:
        """Show a view, and return it. Unless it is gone `back` to, `esc` leads from it to this one."""
        if name not in self.views:
            view = make_view(name, self)
            view.display = False
            await self.stage.mount(view)
            self.views[name] = view
        if name != self.view_name:
            self._trail = self._trail[:-1] if back else [*self._trail[-20:], self.view_name]
            self.view.display, self.view_name, self.filtering = False, name, False
        self.view.display = True
        self.view.entered()
        self.update_chrome()
        return self.view

    async def switch(self, name: str) -> None:
        """A view that is chosen by name has nothing behind it."""
        await self.go(name)
        self._trail.clear()

    async def go_back(self) -> None:
        if self._trail:
            await self.go(self._trail[-1], back=True)

    def update_chrome(self) -> None:
        if self.views and not self.bench.closing.is_set():
            self.header.show(*chrome.header(self))
            self.footer.show(*chrome.footer(self))
            if advice := self._guide.get(self.view_name):
                self.guide.show([Chip([(" DEMO ", "info bold reverse"), " ", *self.view.advice(*advice)])])

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for title, act in self._extras.items():
            yield SystemCommand(title, "Demo", partial(self.attempt, lambda act: self.tell(act()), act))
        for command in self.keymap.commands([*self.view.contexts(), "app"]):
            if command.name not in ("palette", "choose"):
                yield SystemCommand(command.help, " ".join(command.keys), partial(self.perform, command.name))
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def do_palette(self) -> None:
        self.action_command_palette()

    def do_quit(self) -> None:
        self.exit()

    def do_filter(self) -> None:
        self.filtering = True
        self.view.focus_pane(self.view.panes()[0])

    def _show_message(self, line: Line) -> None:
        """It stands in the footer's place, so that it covers nothing, until the next key."""
        if self._fading:
            self._fading.stop()
        self.message.show([line] if line else [])
        self.message.display, self.footer.display = bool(line), not line

    async def _press(self, key: str) -> bool:
        await self._typeahead.wait(lambda: self.screen is not self.main)
        self._show_message([])
        if isinstance(dialog := self.screen, Dialog):
            await dialog.ready.wait()
            self._typeahead.renew()
            return dialog.press(key)
        if self.screen is not self.main:
            return False
        if not (self.filtering and chrome.type_filter(self, key)) and (
            command := next((command for command in self.commands() if key in command.keys), None)
        ):
            self.perform(command.name)
        return True
