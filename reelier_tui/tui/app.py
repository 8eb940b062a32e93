"""The app: it wires the views to the keys, the header, the footer and the command palette."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.reactive import Reactive
from textual.theme import Theme

from reelier_tui.replay.options import Options
from reelier_tui.tui import chrome
from reelier_tui.tui.keymap import Keymap
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.stage import Stage
from reelier_tui.tui.state import State
from reelier_tui.tui.themes import THEMES, first_theme
from reelier_tui.tui.views.table import CONTEXTS
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Bar, Chip
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settings import load_settings


class Workbench(Shell):
    TITLE = "Reelier"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-medium"), (140, "-wide")]  # noqa: RUF012
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    ALLOW_IN_MAXIMIZED_VIEW = "#header, #bottom"

    # Textual parses and applies all the sheets again for each theme that is set, even before the first paint.
    theme: Reactive[str] = Reactive(first_theme, init=False)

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
        """`extras` are more commands for the palette, each returning a sentence about what it did.

        `guide` has a line of advice for each command context, in the form that `View.advice` takes.
        """
        state = State(project, options or Options(), skill, transcript)
        first = "skills" if skill else "sessions"
        super().__init__(state, Keymap(CONTEXTS, load_settings().keys), first)
        self.stage = Stage(self, first)
        self.header, self.guide = Bar("header"), Bar("guide")
        self._extras = extras
        self._guide = guide

    @property
    def available_themes(self) -> dict[str, Theme]:
        return super().available_themes | THEMES

    @property
    def view(self) -> View:
        return self.stage.view

    def compose(self) -> ComposeResult:
        yield from (self.header, self.stage)
        yield Vertical(*([self.guide] if self._guide else []), self.message, self.footer, id="bottom")

    def on_mount(self) -> None:
        self.view.entered()
        self.call_after_refresh(self.skill_watcher.start, self.stage)
        self.update_chrome()

    def on_descendant_focus(self) -> None:
        self.update_chrome()

    def on_resize(self) -> None:
        self.call_later(self.update_chrome)

    def press(self, key: str) -> None:
        if self.view.filtering and self.view.type_filter(key):
            return
        try:
            if not self.view.pane.take_key(key):
                self.stage.press(key)
                return
        except Exception as error:
            self.report(error)
        self.update_chrome()

    def paste(self, text: str) -> None:
        with self.reporting():
            if self.view.filtering:
                self.view.typed += " ".join(text.split())
            else:
                self.view.pane.paste(text)

    async def open_palette(self) -> None:
        from reelier_tui.tui.command_palette import open_palette

        await open_palette(self.stage, self._extras)

    def tick(self) -> None:
        if not self.is_leaving:
            with self.reporting():
                self.view.tick()

    def update_chrome(self) -> None:
        if self.is_leaving:
            return
        self.header.show(*chrome.header(self.stage))
        self.footer.show(*chrome.footer(self.stage))
        if advice := next(filter(None, map(self._guide.get, self.view.contexts())), None):
            self.guide.show([Chip([(" DEMO ", "info bold reverse"), " ", *self.view.advice(*advice)])])
