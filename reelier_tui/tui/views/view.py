"""The base class of views: panes to move among, a filter, and messages to and from other views."""

from collections.abc import Sequence
from pathlib import Path

from textual import events, on
from textual.containers import Horizontal
from textual.reactive import var

from reelier_tui.tui.keymap import Command
from reelier_tui.tui.messages import Navigate, SkillsChanged, ViewRequest
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Pane, Rows

SETTLE = 0.06
"""How many seconds the cursor must rest before slow panes follow it."""


class View(Horizontal):
    """A view draws state. Its commands are the methods of an `Actions` class.

    A message handler that can fail does its work under `shell.reporting()`, since an error would end the app.
    """

    filter = var("", init=False)
    """The words that narrow the first pane."""

    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(id=name)
        self.shell = shell
        self.state = shell.state
        self.filtering = False
        """Whether keys go to the filter."""
        self._pane: Pane | None = None

    def panes(self) -> Sequence[Pane]:
        """The panes that can have the focus, in order."""
        raise NotImplementedError

    def refill(self) -> None:
        """Fill the list that the filter narrows."""
        raise NotImplementedError

    def copied(self) -> str:
        """The text that the copy command takes."""
        raise NotImplementedError

    def settle(self) -> None:
        """Bring delayed panes up to date with the cursor. It is called before a command runs."""

    def skills_changed(self, paths: set[Path]) -> None:
        """Called when these skills, their runs or their baselines have changed, even if the view is hidden."""

    def entered(self) -> None:
        """Called each time that the view is shown."""
        self.focus_pane(self.pane)

    @property
    def pane(self) -> Pane:
        """The pane that has the focus, or will when the view is shown."""
        panes = self.panes()
        return self._pane if self._pane is not None and self._pane in panes else panes[0]

    def contexts(self) -> list[str]:
        """The view's command contexts that apply now, the most specific first."""
        return [f"{self.id}.{self.pane.id}", str(self.id)]

    def commands(self) -> list[Command]:
        """All commands that work now."""
        return self.shell.keymap.commands([*self.contexts(), "app", "moving"])

    async def send(self, request: ViewRequest) -> None:
        """Show the view that a request is for, and wait until that view has handled it."""
        await self._navigate(Navigate(request))

    async def go_back(self) -> None:
        """Return to the view whose request led here, if any."""
        await self._navigate(Navigate(None))

    def focus_pane(self, pane: Pane) -> None:
        self._pane = pane
        self.set_class(pane is not self.panes()[0], "-deep")
        if self.display:
            self.screen.set_focus(pane, scroll_visible=False)

    def type_filter(self, key: str) -> bool:
        """Edit the filter with a key. Return False for other keys, such as the arrows, which stay commands."""
        text = self.filter
        if key in ("enter", "escape", "ctrl+c"):
            self.filtering, text = False, text if key == "enter" else ""
        elif key in ("backspace", "ctrl+u"):
            text = text[:-1] if key == "backspace" else ""
        elif len(key) == 1 or key == "space":
            text += key.replace("space", " ")
        else:
            return False
        with self.shell.reporting():
            self.filter = text
        return True

    def matches(self, text: str) -> bool:
        """Whether a text holds every word of the filter."""
        return all(word in text.lower() for word in self.filter.lower().split())

    def advice(self, *parts: str) -> Line:
        """A sentence from parts that are text and command names in turn. A command is shown as its key."""
        key = self.shell.keymap.key
        return [(key(part), "accent bold") if index % 2 else (part, "dim") for index, part in enumerate(parts)]

    def watch_filter(self) -> None:
        self.refill()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(rows := event.widget, Rows) and rows is self.screen.focused and rows is not self._pane:
            self.focus_pane(rows)

    @on(SkillsChanged)
    def _take_changes(self, message: SkillsChanged) -> None:
        with self.shell.reporting():
            self.skills_changed(message.paths)

    async def _navigate(self, message: Navigate) -> None:
        # The command's worker waits here, and that holds back the keys that are typed ahead.
        self.post_message(message)
        await message.done.wait()
