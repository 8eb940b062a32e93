"""The pane in which a draft is filled in.

It draws its own boxes. A widget for each field would be mounted after the keys that were typed ahead for it, and could
neither mark a hole nor mask a part of its text.
"""

import asyncio
from collections.abc import Callable, Sequence
from importlib import import_module

from textual import events

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json
from reelier_tui.tui.forms.keys import DELETIONS, MOVES, NEW_LINE
from reelier_tui.tui.forms.layout import Layout, Look, Notes, fitted
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.forms import editing
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.entry import Presence
from reelier_tui.workspace.forms.fields import PROSE, Kind
from reelier_tui.workspace.forms.text import Text, as_typed


class Form(Rows[Line]):
    """A draft's fields. It takes the keys from when it gets the focus, until escape is pressed or it is submitted."""

    has_cursor = False

    def __init__(self, id: str, *, verb: str = "send") -> None:
        super().__init__(id, lambda line, _: [line])
        self.draft: Draft | None = None
        self.submitted: Callable[[dict[str, Json]], object] = lambda _: None
        self.changed: Callable[[], object] = lambda: None
        self.left: Callable[[], object] = lambda: None
        """Called when escape ends the typing."""
        self.notes: Notes = lambda _: ()
        """More lines to stand under a field."""
        self._verb = verb
        self._resting = False
        self._offer = 0
        self._notice = ""
        self._page: Layout | None = None

    @property
    def typing(self) -> bool:
        return not self._resting and self._has_fields

    @property
    def _has_fields(self) -> bool:
        return bool(self.draft and (self.draft.is_json or self.draft.root.children))

    def start_typing(self) -> None:
        self._resting = False
        self.redraw_fields()

    def show(self, draft: Draft | None, *, empty: Sequence[Line] = ()) -> None:  # type: ignore[override]
        if draft and not self.draft:
            # The validator takes a tenth of a second to import, which the first key would wait for.
            asyncio.get_running_loop().run_in_executor(None, import_module, "reelier_tui.workspace.forms.validation")
        if draft is not self.draft:
            self._offer, self._notice = 0, ""
            self._scroll(0)
        self.draft, self._empty = draft, empty
        self.redraw_fields()

    def submit(self) -> bool:
        """Hand the arguments to `submitted`, or else go to a field that is refused."""
        if not (draft := self.draft):
            return False
        editing.go_to(draft, draft.cursor)
        accepted = self._resting = not draft.refuse()
        self.redraw_fields()
        if accepted:
            self.submitted(draft.arguments())
        return accepted

    def take_key(self, key: str) -> bool:
        if not (draft := self.draft):
            return False
        self._notice = ""
        if key == "ctrl+f":
            self._switch(draft)
        elif key == "enter" and not self.typing and self._has_fields:
            self._resting = False
        elif key == "enter" and not editing.completions(draft):
            self.submit()
            return True
        elif not self.typing:
            return False
        elif key == "escape":
            self._resting = True
            self.left()
        elif not (self._complete(draft, key) or self._move(draft, key)):
            if not self._edit(draft, key):
                return False
            self._offer = 0
            self.changed()
        self.redraw_fields()
        return True

    def paste(self, text: str) -> bool:
        if not self.draft or not self._has_fields:
            return False
        editing.insert(self.draft, as_typed(text))
        self._notice = ""
        self.changed()
        self.start_typing()
        return True

    def hints(self) -> Sequence[tuple[str, str]]:
        if not (draft := self.draft) or not self.typing:
            return ()
        if editing.completions(draft):
            return [("tab", "complete"), ("down", "another"), ("esc", "leave")]
        entry, hints = draft.cursor, [("enter", self._verb), ("esc", "leave")]
        if draft.is_json:
            return [*hints, ("ctrl+f", "form"), ("ctrl+j", "new line")]
        if entry.kind is Kind.CHOICE or (entry.is_group and not entry.is_open):
            hints.append(("space", "open" if entry.is_group else "choose"))
        elif entry.presence is Presence.LEFT_OUT and entry.field.default not in (MISSING, None):
            hints.append(("right", "fill in"))
        elif entry.field.node.get("format") == PROSE:
            hints.append(("ctrl+j", "new line"))
        elif editing.removable(entry):
            hints.append(("ctrl+x", "remove"))
        elif len(draft.stops) > 1:
            hints.append(("tab", "next"))
        if not entry.is_key and not draft.only_text:
            given = "bring back" if entry.text.value or entry.children else "empty"
            words = {Presence.GIVEN: given, Presence.NULL: "null", Presence.LEFT_OUT: "leave out"}
            hints.append(("ctrl+n", words[editing.next_presence(entry)]))
        elif draft.only_text and len(draft.stops) > 1 and ("tab", "next") not in hints:
            hints.append(("tab", "next"))
        return hints if draft.only_text else [*hints, ("ctrl+f", "JSON")]

    def step(self, by: int) -> None:
        if not self.draft or self.draft.is_json or not editing.move(self.draft, by):
            super().step(by)
        else:
            self.redraw_fields()

    def copied(self) -> str:
        return self.draft.masked(self.draft.cursor) if self.draft else ""

    def redraw_fields(self) -> None:
        """Lay the draft out again, as after anything that its lines show has changed."""
        self._page = None
        if self.draft and self.is_attached and self.size.width:
            focused = self.screen.focused is self
            grows = self.styles.height is None or self.styles.height.is_auto
            look = Look(self.room, focused, focused and self.typing, not grows, self._offer, self._notice, self.notes)
            height, screen = self.size.height, self.app.size
            if grows:
                most = self.styles.max_height
                height = int(most.resolve(screen, screen) if most else screen.height) - self.styles.gutter.height
            self._page = fitted(self.draft, look, height)
        super().show(self._page.lines if self._page else (), empty=() if self.draft else self._empty)
        self.reveal()

    def reveal(self, ahead: int = 0) -> None:
        """Scroll to all lines of the field under the cursor, or at least to its caret."""
        if not self.draft or not (page := self._page) or not (height := self.size.height):
            return
        cursor = self.draft.cursor
        owners = (cursor, cursor.parent if cursor.is_key else cursor.key)
        own = [y for y, owner in enumerate(page.owners) if owner in owners] or [0]
        top = self.scroll_offset.y
        if not self.draft.is_json:
            top = min(0 if cursor is self.draft.stops[0] else own[0], max(top, own[-1] + 1 - height))
        elif self._notice or self.draft.problem(cursor):
            top = max(top, own[-1] + 1 - height)
        self._scroll(min(page.caret_line, max(top, page.caret_line + 1 - height)))

    def on_mount(self) -> None:
        # The focus events would come after the keys that follow a change of focus.
        self.watch(self.screen, "focused", self._focus_moved, init=False)

    def on_resize(self) -> None:
        self.redraw_fields()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if not self.draft or not (page := self._page) or not (offset := event.get_content_offset(self)):
            return
        x, y = offset.x - 1, offset.y + self.scroll_offset.y
        if y < len(page.owners) and (entry := page.owners[y]) in self.draft.stops:
            entry = entry.key if entry.key and x < page.places[entry].left else entry
            editing.go_to(self.draft, entry)
            top, left, box, first = page.places[entry]
            if 0 <= (row := y - top + first) < len(box.rows) and x > left:
                entry.text.move_to(box.offset_at(row, x - left - 1))
        self.start_typing()

    def _focus_moved(self, old: object, new: object) -> None:
        if self in (old, new):
            self.start_typing()

    def _switch(self, draft: Draft) -> None:
        try:
            if not draft.only_text:
                draft.switch()
        except ReelierError as error:
            self._notice = error.message
        self._resting = False

    def _complete(self, draft: Draft, key: str) -> bool:
        if key not in ("tab", "enter", "up", "down") or not (names := list(editing.completions(draft))):
            return False
        if key in ("tab", "enter"):
            editing.complete(draft, names[self._offer % len(names)])
            self._offer = 0
            self.changed()
        else:
            self._offer = (self._offer + (1 if key == "down" else -1)) % len(names)
        return True

    def _move(self, draft: Draft, key: str) -> bool:
        entry, by = draft.cursor, -1 if key in ("up", "shift+tab", "pageup") else 1
        if key in ("tab", "shift+tab"):
            return editing.move(draft, by, to_type=True)
        if key in ("up", "down", "pageup", "pagedown"):
            for _ in range(max(1, self.size.height // 3) if key.startswith("page") else 1):
                if not self._move_caret(draft, by):
                    editing.move(draft, by)
        elif (
            key in MOVES and entry.presence is Presence.GIVEN and (entry.kind is not Kind.CHOICE or not entry.choice())
        ):
            entry.text.move_to(MOVES[key](entry.text))
        else:
            return False
        return True

    def _move_caret(self, draft: Draft, by: int) -> bool:
        """Go a row up or down inside the box, and return whether there was one."""
        text = draft.cursor.text
        if not self._page or not (place := self._page.places.get(draft.cursor)) or text.selected:
            return False
        if (offset := place.box.rows_away(text.caret, by)) is not None:
            text.move_to(offset)
        return offset is not None

    def _edit(self, draft: Draft, key: str) -> bool:
        entry = draft.cursor
        # A space goes on with a choice that is half typed, such as `in progress`.
        is_half_typed = entry.text.value and not entry.text.selected and entry.presence is Presence.GIVEN
        if entry.kind is Kind.CHOICE and (key in ("left", "right") or (key == "space" and not is_half_typed)):
            editing.cycle_choice(draft, -1 if key == "left" else 1)
        elif key == "space" and entry.is_group:
            editing.enter(draft)
        elif len(key) == 1 or key == "space":
            editing.insert(draft, key.replace("space", " "))
        elif key in NEW_LINE:
            editing.new_line(draft)
        elif key in DELETIONS:
            editing.delete(draft, DELETIONS[key])
        elif key in MOVES:
            if key in ("right", "end"):
                editing.take_default(draft)
        elif key == "ctrl+n":
            editing.cycle_presence(draft)
        elif key == "ctrl+x":
            editing.remove(draft)
        elif key == "ctrl+z":
            editing.edit(draft, Text.undo)
        else:
            return False
        return True
