"""The services that every view uses: shared state, background work, dialogs, messages, and keys in order."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual import events
from textual.app import App
from textual.timer import Timer

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.activity import Activity
from reelier_tui.tui.keymap import Keymap
from reelier_tui.tui.skill_watcher import SkillWatcher
from reelier_tui.tui.state import State
from reelier_tui.tui.tasks import Tasks
from reelier_tui.tui.typeahead import Typeahead
from reelier_tui.tui.widgets.bar import Bar, Note
from reelier_tui.tui.widgets.lines import Line

if TYPE_CHECKING:
    from reelier_tui.tui.widgets.dialogs import Dialog
    from reelier_tui.workspace.running import Runner

T = TypeVar("T")

_MESSAGE_SECONDS = 6
# A wheel carries the sheets inside the package; a checkout keeps them beside it.
_STYLES = next(folder / "styles" for folder in Path(__file__).parents[1:3] if (folder / "styles/app.tcss").exists())


class Shell(App[None], inherit_bindings=False):
    """The base of the app. It knows no view, so views can import it."""

    def __init__(self, state: State, keymap: Keymap, first_view: str) -> None:
        super().__init__(css_path=[_sheet("app"), _sheet(first_view)])
        self.state = state
        self.keymap = keymap
        self.tasks = Tasks(self, self.report)
        self.activity = Activity(self, self.tick)
        self.skill_watcher = SkillWatcher(state, self.tasks)
        self.footer, self.message = Bar("footer"), Note("message")
        self.message.display = False
        self.defects: list[Exception] = []
        """Unexpected errors. The workbench shows each and goes on, and they are printed when it exits."""
        self.wants_demo = False
        """Whether the user left in order to try the demo."""
        self.key_streak = 0
        """Goes up with each key that is not the one before it, so a doubled or held key leaves it alone."""
        self._last_key = ""
        self._runner: Runner | None = None
        self._typeahead = Typeahead()
        self._fading: Timer | None = None

    @property
    def runner(self) -> "Runner":
        """The one runner for all replays, which keeps their servers warm. It is slow to import."""
        from reelier_tui.tui.prompts import Prompts
        from reelier_tui.workspace.running import Runner

        self._runner = self._runner or Runner(self.state.project, Prompts(self.state, self.ask))
        return self._runner

    @property
    def is_leaving(self) -> bool:
        return self.tasks.closing.is_set() or not self.is_running

    @property
    def is_covered(self) -> bool:
        """Whether a dialog is open over the views."""
        return len(self.screen_stack) > 1

    def press(self, key: str) -> None:
        """Act on a key that no dialog took."""
        raise NotImplementedError

    def paste(self, text: str) -> None:
        """Act on pasted text that no dialog took."""
        raise NotImplementedError

    async def open_palette(self) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        """Draw the progress of the work that is under way."""
        raise NotImplementedError

    def update_chrome(self) -> None:
        """Draw the header and the footer again."""
        raise NotImplementedError

    def load_sheets(self, *names: str) -> None:
        """Add style sheets before their widgets are mounted. Reading all of them at the start slows the first paint."""
        if new := [path for path in map(_sheet, names) if not self.stylesheet.has_source(str(path), "")]:
            self.stylesheet.read_all([*new])
            self.stylesheet.parse()

    async def close(self) -> None:
        """Stop all background work and all servers. It is safe to call more than once."""
        await self.tasks.stop_workers()
        if self._runner:
            await self._runner.close()
        self.tasks.join_threads()

    async def on_unmount(self) -> None:
        await self.close()

    async def on_event(self, event: events.Event) -> None:
        """Take keys here and not through bindings, so that each reaches the screen that the one before it opened."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            key = event.character if event.is_printable and event.character and event.key != "space" else event.key
            if await self._take_key(key):
                return
        elif isinstance(event, events.Paste) and not event.is_forwarded:
            (await self._dialog_in_turn() or self).paste(event.text)
            return
        await super().on_event(event)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error of the block instead of raising it, and then update the header and the footer."""
        try:
            yield
        except Exception as error:
            self.report(error)
        self.update_chrome()

    def attempt(self, command: Callable[[], object]) -> None:
        """Run a command and show its error, if any. An async one runs in a worker, and later keys wait for it."""
        with self.reporting():
            if inspect.iscoroutinefunction(command):
                self._typeahead.hold_for(self.tasks.start(partial(self._finish, command)))
            else:
                command()

    def report(self, error: Exception) -> None:
        """Show an error, redacted."""
        text = str(error)
        if not isinstance(error, ReelierError | OSError):
            self.defects.append(error)
            text = f"Reelier itself went wrong: {error!r}"
        self._show_message([("✗ ", "bad bold"), (one_line(Redactor().text(text), 1000), "bad")])

    def tell(self, text: str, role: str = "info") -> None:
        """Show a notice for a few seconds, redacted."""
        self._show_message([("• ", f"{role} bold"), one_line(Redactor().text(text), 500)])
        self._fading = self.set_timer(_MESSAGE_SECONDS, partial(self._show_message, []))

    async def ask(self, dialog: "Dialog[T]") -> T | None:
        """Open a dialog and wait for its answer. None means that it was dismissed."""
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.load_sheets("dialogs", "form")
        self.push_screen(dialog, lambda result: None if answer.done() else answer.set_result(result))
        try:
            return await answer
        finally:
            if answer.cancelled() and dialog.is_current and not self.is_leaving:
                dialog.dismiss(None)

    def _show_message(self, line: Line) -> None:
        """Show a message above the footer, until the next key. An empty line takes it away."""
        if self._fading:
            self._fading.stop()
        self.message.show([line] if line else [])
        self.message.display = bool(line)

    async def _finish(self, command: Callable[[], Awaitable[object]]) -> None:
        with self.reporting():
            await command()

    async def _take_key(self, key: str) -> bool:
        """Return False if Textual should handle the key."""
        dialog = await self._dialog_in_turn()
        self.key_streak += key != self._last_key
        self._last_key = key
        if dialog:
            return dialog.press(key)
        self.press(key)
        return True

    async def _dialog_in_turn(self) -> "Dialog[Any] | None":
        """Wait for the commands of earlier keys, and return the dialog that is then open."""
        from reelier_tui.tui.widgets.dialogs import Dialog

        await self._typeahead.wait(lambda: self.is_covered)
        self._show_message([])
        if not isinstance(dialog := self.screen, Dialog):
            return None
        await dialog.ready.wait()
        self._typeahead.renew()
        return dialog


def _sheet(name: str) -> Path:
    return _STYLES / f"{name}.tcss"
