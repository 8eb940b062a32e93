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

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import printable
from reelier_tui.replay.options import Options
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui import chrome
from reelier_tui.tui.bench import Bench
from reelier_tui.tui.keys import Command, Keymap
from reelier_tui.tui.person import AtTheWorkbench
from reelier_tui.tui.shelf import Shelf
from reelier_tui.tui.views.view import View, make_view
from reelier_tui.tui.widgets.bar import Bar, Chip
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settings import load_settings, remember_theme, remembered_theme

T = TypeVar("T")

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
        self._busy = asyncio.Event()
        self.theme = theme if (theme := remembered_theme()) in self.available_themes else "tokyo-night"

    @property
    def view(self) -> View:
        return self.views[self.view_name]

    def compose(self) -> ComposeResult:
        self.views[self.view_name] = make_view(self.view_name, self)
        self.header, self.stage, self.footer = Bar("header"), Container(self.view, id="stage"), Bar("footer")
        self.guide = Bar("guide")
        yield from (self.header, self.stage, *([self.guide] if self._guide else []), self.footer)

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
        owner = next(owner for owner in (self.view, self.view.actions, self) if hasattr(owner, f"do_{name}"))
        self.attempt(getattr(owner, f"do_{name}"))

    def attempt(self, work: Callable[..., object], *args: object) -> None:
        try:
            if inspect.iscoroutine(result := work(*args)):
                self.bench.start(result).add_done_callback(lambda _: self.update_chrome())
        except Exception as error:
            self.report(error)
        self.update_chrome()

    def report(self, error: Exception) -> None:
        text = str(error)
        if not isinstance(error, ReelierError | OSError):
            self.defects.append(error)
            text = f"Reelier itself went wrong: {error!r}"
        self.notify(printable(Redactor().text(text))[:1000], severity="error", timeout=10, markup=False)

    def tell(self, text: str) -> None:
        self.clear_notifications()
        self.notify(printable(text)[:500], timeout=4, markup=False)

    async def ask(self, dialog: Dialog[T]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.push_screen(dialog, lambda result: None if answer.done() else answer.set_result(result))
        try:
            return await answer
        finally:
            if answer.cancelled() and dialog.is_current and not self.bench.closing.is_set():
                dialog.dismiss(None)

    async def go(self, name: str, *, back: bool = False) -> Any:
        """Show a view, and return it."""
        if name not in self.views:
            self._busy.set()
            view = make_view(name, self)
            view.display = False
            await self.stage.mount(view)
            self.views[name] = view
            self._busy.clear()
        if name != self.view_name:
            self._trail = self._trail[:-1] if back else [*self._trail[-20:], self.view_name]
            self.view.display, self.view_name, self.filtering = False, name, False
        self.view.display = True
        self.view.entered()
        self.update_chrome()
        return self.view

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

    async def _press(self, key: str) -> bool:
        if isinstance(dialog := self.screen, Dialog):
            await dialog.ready.wait()
            used = dialog.press(key)
        elif self.screen is not self.main:
            return False
        elif not (used := self.filtering and chrome.type_filter(self, key)):
            if command := next((command for command in self.commands() if key in command.keys), None):
                self.perform(command.name)
            used = True
        # Let what the key started reach its dialog, or finish putting up its view.
        for _ in range(3):
            await asyncio.sleep(0)
        while self._busy.is_set():
            await asyncio.sleep(0.002)
        return used
