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
from reelier_tui.tui.widgets.pane import Pane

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
        """Whether keys go to the filter, or to the search."""
        self._pane: Pane | None = None

    def panes(self) -> Sequence[Pane]:
        """The panes that can have the focus, in order."""
        raise NotImplementedError

    def refill(self) -> None:
        """Fill the list that the filter narrows."""
        raise NotImplementedError

    def copied(self) -> str:
        """The text that the copy command takes, if the focused pane gives none."""
        return ""

    def tick(self) -> None:
        """Called ten times a second while the view is shown and a run or a call is under way, and once after."""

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
        searching = ["searching"] if self.pane.sought else []
        return self.shell.keymap.commands([*searching, *self.pane.contexts(), *self.contexts(), "app", "moving"])

    @property
    def narrows(self) -> bool:
        """Whether the focused pane is the one that the filter narrows. Any other is searched."""
        return self.pane is self.panes()[0]

    @property
    def typed(self) -> str:
        """The focused pane's filter or search."""
        return self.filter if self.narrows else self.pane.sought

    @typed.setter
    def typed(self, text: str) -> None:
        if self.narrows:
            self.filter = text
        else:
            self.pane.search(text)

    @property
    def is_zoomed(self) -> bool:
        return self.screen.maximized is not None

    def zoom(self, on: bool) -> None:
        """Give the focused pane the whole screen, or give the others their room back."""
        self.screen.maximized = self.pane if on else None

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
            self.zoom(self.is_zoomed)
            self.screen.set_focus(pane, scroll_visible=False)

    def type_filter(self, key: str) -> bool:
        """Edit the filter or the search with a key. Return False for keys that stay commands, such as the arrows."""
        text = self.typed
        if key in ("enter", "escape", "ctrl+c"):
            self.filtering, text = False, text if key == "enter" else ""
        elif key in ("backspace", "ctrl+u"):
            text = text[:-1] if key == "backspace" else ""
        elif len(key) == 1 or key == "space":
            text += key.replace("space", " ")
        else:
            return False
        with self.shell.reporting():
            if text != self.typed:
                self.typed = text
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
        if event.widget is self.screen.focused and event.widget is not self._pane:
            if isinstance(event.widget, Pane) and event.widget in self.panes():
                self.focus_pane(event.widget)
            elif around := next((pane for pane in self.panes() if pane in event.widget.ancestors), None):
                self._pane = around

    @on(SkillsChanged)
    def _take_changes(self, message: SkillsChanged) -> None:
        with self.shell.reporting():
            self.skills_changed(message.paths)

    async def _navigate(self, message: Navigate) -> None:
        # The command's worker waits here, and that holds back the keys that are typed ahead.
        self.post_message(message)
        await message.done.wait()
