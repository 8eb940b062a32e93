"""Modal dialogs that ask one thing. Each returns None when it is dismissed."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input
from textual.widgets.input import Selection

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.tui.widgets.bar import Bar, Note, hint
from reelier_tui.tui.widgets.lines import Line, cells, clean, fit, plain, spread
from reelier_tui.tui.widgets.pane import FAR, Pane
from reelier_tui.tui.widgets.rows import Pager, Rows

T = TypeVar("T")

_SHORT_LIST = 12
_SHORT_NOTE = 12
_ARROWS: dict[str, Callable[[Pane], None]] = {
    "up": lambda rows: rows.step(-1),
    "down": lambda rows: rows.step(1),
    "pageup": lambda rows: rows.page(-1),
    "pagedown": lambda rows: rows.page(1),
    "home": lambda rows: rows.leap(-FAR),
    "end": lambda rows: rows.leap(FAR),
}
_EDITS: dict[str, Callable[[Input], None]] = {
    "backspace": Input.action_delete_left,
    "delete": Input.action_delete_right,
    "ctrl+u": Input.action_delete_left_all,
    "ctrl+w": Input.action_delete_left_word,
    "left": Input.action_cursor_left,
    "right": Input.action_cursor_right,
    "home": Input.action_home,
    "end": Input.action_end,
}


class Dialog(ModalScreen[T | None]):
    """A box with a heading, some text, a body and a row of key hints."""

    hints: Sequence[tuple[str, str]] = ()
    double_click = "enter"
    """The key that a double click on a row stands for."""

    def __init__(self, heading: str, lines: Sequence[Line] = (), *, danger: bool = False) -> None:
        super().__init__(classes="-danger" if danger else "")
        self.ready = asyncio.Event()
        self._heading = heading
        self.text = Pager("text")
        self.text.can_focus = False
        self.text.display = bool(lines)
        self.text.show(lines)
        self.scrolled: Pane = self.text

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = Content(one_line(self._heading))
            yield self.text
            yield from self.body()
            yield Bar("hints")

    def body(self) -> Iterable[Widget]:
        return ()

    def on_mount(self) -> None:
        keys = ((key, label, partial(self.press, {"esc": "escape"}.get(key, key))) for key, label in self.hints)
        self.query_one(Bar).show([hint(*key) for key in keys])
        self.set_focus(next((widget for widget in self.query("*") if widget.can_focus), None))
        self.ready.set()

    def on_resize(self) -> None:
        # Textual sizes the box as if a limit in `vh` were not there, which leaves blank rows under a long list.
        for pane in self.query(".pane"):
            if (limit := pane.styles.base.max_height) and not limit.is_cells:
                pane.styles.max_height = int(limit.value * self.app.size.height / 100)

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        message.stop()
        self.press(self.double_click)

    def paste(self, text: str) -> object:
        """Handle pasted text. It is never taken as keys, which could agree to something."""
        return False

    def press(self, key: str) -> bool:
        """Handle a key, and return whether it was used."""
        if key in ("escape", "ctrl+c"):
            self.dismiss(None)
        elif key in _ARROWS:
            _ARROWS[key](self.scrolled)
        else:
            return False
        return True


class Asker(Protocol):
    """Opens a dialog and waits for its answer."""

    async def __call__(self, dialog: Dialog[T]) -> T | None: ...


class Confirm(Dialog[bool]):
    """A yes-or-no question, or without `yes` a notice.

    Only `y` or a key in `also` agrees, so that a stray Enter never does.
    """

    def __init__(
        self, heading: str, lines: Sequence[Line], yes: str = "", *, danger: bool = False, also: Collection[str] = ()
    ) -> None:
        super().__init__(heading, lines, danger=danger)
        self._yes = yes
        self._also = also
        self.hints = [("y", yes), ("n", "no")] if yes else [("esc", "close")]

    def press(self, key: str) -> bool:
        if (key == "y" or key in self._also) and self._yes:
            self.dismiss(True)
        elif key in (("n", "q") if self._yes else ("enter", "q", "?")):
            self.dismiss(None)
        else:
            super().press({"j": "down", "k": "up", "space": "pagedown"}.get(key, key))
        return True


class Ask(Dialog[str]):
    """Asks for a line of text. On each key, `check` gives a preview, or raises ReelierError to refuse the text.

    Typing replaces the initial `value`, or with `goes_on` appends to it.
    """

    def __init__(
        self,
        heading: str,
        lines: Sequence[Line] = (),
        *,
        value: str = "",
        check: Callable[[str], Sequence[Line]] = lambda _: (),
        complete: Callable[[str], Sequence[str]] | None = None,
        goes_on: bool = False,
        secret: bool = False,
        danger: bool = False,
    ) -> None:
        super().__init__(heading, lines, danger=danger)
        self._input = Input(clean(value), password=secret, compact=True, select_on_focus=False)
        self._input.cursor_blink = False
        self._goes_on = goes_on
        self._feedback = Note("feedback")
        self._check = check
        self._complete = complete
        self._offered: Sequence[str] = ()
        self.hints = [("enter", "ok"), *([("tab", "complete")] if complete else []), ("esc", "cancel")]

    def body(self) -> Iterable[Widget]:
        return self._input, self._feedback

    def on_mount(self) -> None:
        end = len(self._input.value)
        self._input.selection = Selection(end if self._goes_on else 0, end)
        self._valid()

    def on_input_changed(self) -> None:
        self._valid()

    def press(self, key: str) -> bool:
        """Edit the text directly. A key that was forwarded to the input could be overtaken by later ones."""
        if key == "enter":
            if self._valid():
                self.dismiss(self._input.value)
        elif key == "tab":
            self._take_completion()
        elif len(key) == 1 or key == "space":
            self._input.replace(key.replace("space", " "), *self._input.selection)
        elif key in _EDITS:
            _EDITS[key](self._input)
        else:
            return super().press(key)
        return True

    def paste(self, text: str) -> None:
        self._input.replace(" ".join(text.strip("\r\n").splitlines()), *self._input.selection)

    def _take_completion(self) -> None:
        self._valid()
        if offered := self._offered:
            value = self._input.value
            self._input.value = offered[(offered.index(value) + 1) % len(offered) if value in offered else 0]
            self._input.cursor_position = len(self._input.value)

    def _valid(self) -> bool:
        text = self._input.value
        if self._complete and text not in self._offered:
            self._offered = self._complete(text)
        offers = [(f"{one}  ", "accent" if one == text else "dim") for one in self._offered[:12]]
        try:
            lines, valid = self._check(text), True
        except ReelierError as error:
            # A line or a caret would point into a file that does not have the text yet.
            why = error.without_place if error.line or error.pointer else str(error)
            lines, valid = [[(why, "warn")]] if text else [], False
        self._feedback.show([*([offers] if offers else []), *lines])
        return valid


class Choose(Dialog[list[int]]):
    """Asks for one option or, given `ticked`, any number, and returns their indices. Typing narrows a long list.

    `notes` stand at the right edge of the options. `preview` is called with the option that the cursor comes to.
    """

    def __init__(
        self,
        heading: str,
        options: Sequence[Line],
        lines: Sequence[Line] = (),
        *,
        ticked: Collection[int] | None = None,
        notes: Sequence[Line] = (),
        searchable: bool = False,
        preview: Callable[[int], object] = lambda _: None,
    ) -> None:
        super().__init__(heading, lines)
        self._options = options
        self._notes = notes
        self._ticked = None if ticked is None else dict.fromkeys(ticked)
        self._typed = ""
        self._prompt = Note("typed")
        self._prompt.display = searchable or len(options) > _SHORT_LIST
        self.set_class(self._prompt.display, "-searchable")
        self.scrolled = self._list = Rows[int]("options", self._option)
        self._list.moved = lambda: self._list.items and preview(self._list.items[self._list.index])
        self.double_click = "enter" if ticked is None else "space"
        self._narrow("")
        ticks = [] if ticked is None else [("space", "tick"), *([("*", "all")] if len(options) > 2 else [])]
        self.hints = [*ticks, ("enter", "ok"), ("esc", "cancel")]

    def body(self) -> Iterable[Widget]:
        return self._prompt, self._list

    def paste(self, text: str) -> None:
        if self._prompt.display:
            self._narrow(self._typed + " ".join(text.split()))

    def press(self, key: str) -> bool:
        current, ticked = self._list.current, self._ticked
        if key == "enter" and ticked is not None:
            self.dismiss(sorted(ticked))
        elif key == "enter" and current is not None:
            self.dismiss([current])
        elif key in ("space", "*") and ticked is not None and current is not None:
            listed = set(self._list.items)
            every = ticked.keys() - listed if listed <= ticked.keys() else ticked.keys() | listed
            self._ticked = dict.fromkeys(every if key == "*" else ticked.keys() ^ {current})
            self._list.redraw()
            self._show_prompt()
        elif self._prompt.display and (len(key) == 1 or (key == "space" and ticked is None)):
            self._narrow(self._typed + key.replace("space", " "))
        elif key in ("backspace", "ctrl+u") and self._typed:
            self._narrow(self._typed[:-1] if key == "backspace" else "")
        else:
            super().press({"j": "down", "k": "up"}.get(key, key))
        return True

    def _narrow(self, typed: str) -> None:
        self._typed, words = typed, typed.lower().split()
        texts = [plain(line).lower() for line in self._options]
        fits = [index for index, text in enumerate(texts) if all(word in text for word in words)]
        fits.sort(key=lambda index: not texts[index].startswith(typed.lower()))
        self._list.show(fits, 0, empty=[[("Nothing matches.", "dim")]])
        self._show_prompt()
        if typed:
            self._list.moved()

    def _show_prompt(self) -> None:
        notes = [] if self._typed else ["type to narrow"]
        notes += [f"{len(self._ticked)} ticked"] if self._ticked else []
        self._prompt.show([[("› ", "accent bold"), self._typed, ("▏", "accent"), (" · ".join(notes), "dim")]])

    def _option(self, index: int, width: int) -> list[Line]:
        box: Line = [] if self._ticked is None else [("[x] ", "good") if index in self._ticked else ("[ ] ", "dim")]
        line = [*box, *self._options[index]]
        if not self._notes:
            return [line]
        # The note gives way first, unless it is as short as a key.
        room = max(min(cells(note := plain(self._notes[index])), _SHORT_NOTE), width - cells(plain(line)) - 2)
        return [spread(line, fit(self._notes[index], min(room, cells(note))), width)]
