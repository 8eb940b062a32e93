"""An argument that is being typed in its row: first its name if it is new, and then its value."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json
from reelier_tui.tui.views.skills.text_entry import TextEntry, consequence_lines, refusal
from reelier_tui.tui.widgets.lines import Line, cells, middle, wrap
from reelier_tui.workspace.editing.arguments import Argument, Kind, new_location, spelt
from reelier_tui.workspace.editing.completion import Completion
from reelier_tui.workspace.editing.editor import Change

_INDENT = 4
_KINDS = {"string": Kind.TEXT, "number": Kind.NUMBER, "integer": Kind.NUMBER, "boolean": Kind.BOOLEAN}
_STANDINS: dict[str, Json] = {"null": None, "left out": MISSING}
_AFTER = {"": "null", "null": "left out", "left out": ""}


class ArgumentEntry:
    """`done` is called with the change, or with None if the typing is cancelled. It may raise ReelierError."""

    def __init__(self, argument: Argument, done: Callable[[Change | None], object], *, replace: bool = False) -> None:
        self._done = done
        self._said: list[Line] = []
        self._standin = ""
        """`null` or `left out`, while that takes the place of the text."""
        self._fields: Mapping[str, Json] | None = None
        """While the name is typed: the schemas of the arguments that the tool is known to take."""
        self._begin(argument, argument.kind)
        self._entry.text.selected = replace and bool(self._entry.value)

    def ask_name(self, fields: Mapping[str, Json], begun: str = "") -> None:
        """Have the name of a new argument typed first."""

        def complete(typed: str) -> list[Completion]:
            fitting = ((name, field) for name, field in fields.items() if name.startswith(typed))
            return [Completion(0, name, _described(field)) for name, field in fitting]

        self._fields, self._entry = fields, TextEntry(begun, complete)
        self._entry.offer()
        self._said = []

    def take_key(self, key: str) -> bool:
        entry, naming = self._entry, self._fields is not None
        if key in ("ctrl+p", "ctrl+q"):
            return False
        try:
            if key in ("escape", "ctrl+c"):
                self._done(None)
            elif naming and key in ("enter", "tab", ":"):
                if entry.offered and (key == "tab" or not entry.value):
                    entry.take_key("tab")
                self._name_it()
            elif key == "enter" and not entry.offered:
                self._finish()
            elif key == "ctrl+n" and not naming and self.argument.location:
                self._standin = _AFTER[self._standin]
                self._check()
            elif key == "ctrl+f" and not naming:
                self._switch()
            elif entry.take_key("tab" if key == "enter" else key):
                self._standin = ""
                self._check()
        except ReelierError as error:
            self._said = [refusal(error, "bad")]
        return True

    def paste(self, text: str) -> None:
        self._entry.paste(text)
        self._standin = ""
        self._check()

    def hints(self) -> Sequence[tuple[str, str]]:
        if self._entry.offered:
            return [("tab", "complete"), ("down", "another"), ("esc", "cancel")]
        if self._fields is not None:
            return [("enter", "then its value"), ("esc", "cancel")]
        presence = [("ctrl+n", _AFTER[self._standin].replace("left", "leave") or "a value")]
        form = "as text" if self._kind is Kind.JSON else "as JSON"
        keys = [("enter", "ok"), ("esc", "cancel"), ("{{", "hole"), *(presence if self.argument.location else ())]
        return [*keys, ("ctrl+f", form), ("ctrl+j", "new line")]

    def lines(self, width: int, most: int) -> list[Line]:
        """The row, in at most about so many lines."""
        naming = self._fields is not None
        label = " " * _INDENT + ("name " if naming else f"{middle(self.argument.name, width // 3)}: ")
        room, gap = width - cells(label), " " * cells(label)
        below = self._entry.offers(room) or [part for line in self._said for part in wrap(line, room)][:5]
        box: list[Line] = [[(f" {self._standin} ", "on-info-strong bold")]]
        if not self._standin:
            box = self._entry.box(room, max(1, most - len(below)), "" if naming else self._kind)
        return [[(label, "dim" if naming else "key"), *box[0]], *([gap, *line] for line in (*box[1:], *below))]

    def _begin(self, argument: Argument, kind: Kind) -> None:
        self.argument, self._kind, self._standin = argument, kind, ""
        self._entry = TextEntry(spelt(argument.shown, kind), argument.completions, lines=True)
        self._said = []
        if argument.value is not MISSING:
            self._check()

    def _name_it(self) -> None:
        hand, n, name = self.argument.hand, self.argument.n, self._entry.value
        location, field = new_location(hand.skill.step(n), name), (self._fields or {}).get(name)
        self._fields = None
        self._begin(Argument(hand, n, location), _KINDS.get(_type_of(field), Kind.ANY))

    def _value(self) -> Json:
        return _STANDINS[self._standin] if self._standin else self.argument.read(self._entry.value, self._kind)

    def _check(self) -> None:
        if self._fields is not None:
            self._said = []
            return
        try:
            value = self._value()
            self._said = consequence_lines(self.argument.preview(value), 0)
        except ReelierError as error:
            self._said = [refusal(error, "warn")]
            return
        if value == "":
            self._said = [[("an empty text", "dim")]]

    def _switch(self) -> None:
        """Read the text as JSON, which may be of any type, or as a string."""
        kind = Kind.TEXT if self._kind is Kind.JSON else Kind.JSON
        try:
            value = self.argument.read(self._entry.value, self._kind)
        except ReelierError:
            value = MISSING
        if isinstance(value, str):
            self._entry.text.set(spelt(value, kind))
        self._kind, self._standin = kind, ""
        self._check()

    def _finish(self) -> None:
        argument, value = self.argument, self._value()
        verb = "remove" if value is MISSING else "add" if argument.value is MISSING else "change"
        self._done(Change(f"{verb} {argument.name}", argument.n, partial(argument.edited, value=value)))


def _type_of(field: Json) -> str:
    return field["type"] if isinstance(field, dict) and isinstance(field.get("type"), str) else ""


def _described(field: Json) -> str:
    said = field.get("description") if isinstance(field, dict) else None
    return "  ".join(filter(None, (_type_of(field), said if isinstance(said, str) else "")))
