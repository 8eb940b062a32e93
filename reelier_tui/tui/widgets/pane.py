"""The base class of everything that can have a view's focus."""

from collections.abc import Sequence
from typing import Self

from textual.content import Content
from textual.geometry import Region
from textual.widget import Widget

from reelier_tui.base.text import one_line

FAR = 10**9
"""More lines than any pane has."""


class Pane(Widget):
    """What the commands of every view need of the focused pane. Each method does nothing until it is overridden."""

    sought = ""
    """The text that is being searched for."""
    found = ""
    """Where the search stands, such as `2 of 7`."""
    _changing: Region | None = None
    """The line of the border whose text is being set."""

    def titled(self, title: str, subtitle: str = "") -> None:
        for name, text in (("border_title", one_line(title)), ("border_subtitle", one_line(subtitle))):
            if text != getattr(self, f"_shown_{name}", ""):
                setattr(self, f"_shown_{name}", text)
                self.write_on_border(name, Content(text) if text else None)

    def write_on_border(self, name: str, text: Content | None) -> None:
        """Set `border_title` or `border_subtitle`, and repaint only its line, where Textual would repaint the pane."""
        if self.size:
            (width, height), (left, top) = self.outer_size, self.content_offset
            self._changing = Region(-left, (0 if name == "border_title" else height - 1) - top, width, 1)
        setattr(self, name, text)
        self._changing = None

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        regions = (*regions, self._changing) if self._changing else regions
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def contexts(self) -> Sequence[str]:
        """The command contexts that this pane brings to any view."""
        return ()

    def take_key(self, key: str) -> bool:
        """Use a key before any command gets it, as a pane does while one types in it. Return whether it was used."""
        return False

    def paste(self, text: str) -> bool:
        """Use pasted text, and return whether it was used."""
        return False

    def hints(self) -> Sequence[tuple[str, str]]:
        """Keys and their labels. If there are any, the footer shows them in place of the commands."""
        return ()

    def step(self, by: int) -> None:
        """Move the cursor down a row, or up if `by` is negative."""

    def page(self, by: int) -> None:
        self.leap(by * max(1, self.size.height - 1))

    def leap(self, lines: int) -> None:
        """Move the cursor by this many lines."""

    def sideways(self, by: int) -> bool:
        """Move right, or left if `by` is negative. Return False to let the focus go to the next pane instead."""
        return False

    def copied(self) -> str:
        """The text under the cursor. If it is empty, the view says what is copied."""
        return ""

    def search(self, text: str) -> None:
        """Go to the first match of a text, and set `sought` and `found`. An empty text ends the search."""

    def next_match(self, by: int) -> None:
        """Go to the next match, or to the one before if `by` is negative."""
