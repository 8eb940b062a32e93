"""What has been typed into one field, and into the fields inside it."""

import json
from collections.abc import Iterator
from enum import Enum

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import MISSING, Json, Location, as_text, dump_json, parse_json
from reelier_tui.skill.holes import with_filter
from reelier_tui.workspace.forms.fields import Field, Kind
from reelier_tui.workspace.forms.holes import Holes
from reelier_tui.workspace.forms.schema import Schema
from reelier_tui.workspace.forms.text import Text

_KEY = Field(Schema({}), {"type": ["string"]})
_OPEN_DEPTH = 3
_DEEPEST_GROUP = 8
"""Below this a group is edited as JSON, which gives a schema that contains itself an end."""
_MOST_PARTS = 200
"""A list or an object with more is edited as JSON."""


class Presence(Enum):
    LEFT_OUT = "left out"
    GIVEN = "given"
    NULL = "null"


class Reading:
    """What is noted while entries are read: the entry at each place, and the text that gives no value."""

    def __init__(self, holes: Holes | None) -> None:
        self.holes = holes
        self.entries: dict[Location, Entry] = {}
        self.problems: dict[Entry, str] = {}


class Entry:
    """One field of a form, with what is typed into it.

    A list, or an object that takes more keys, ends in a spare entry, which is left out until it is typed into.
    """

    def __init__(self, field: Field, name: str = "", parent: "Entry | None" = None, *, required: bool = False) -> None:
        self.field, self.parent, self.required = field, parent, required
        self.depth: int = parent.depth + 1 if parent else 0
        self.presence = Presence.LEFT_OUT
        self.text = Text()
        self.as_json = False
        """Whether the text is JSON, whatever the field's kind."""
        self.children: list[Entry] = []
        self.key: Entry | None = None
        """Where its name is typed, if the schema does not name it."""
        self._name = name

    @property
    def name(self) -> str:
        return self.key.text.value if self.key else self._name

    @property
    def kind(self) -> Kind:
        is_too_deep = self.depth >= _DEEPEST_GROUP and self.field.kind in (Kind.LIST, Kind.OBJECT)
        return Kind.JSON if self.as_json or is_too_deep else self.field.kind

    @property
    def is_group(self) -> bool:
        return self.kind in (Kind.LIST, Kind.OBJECT)

    @property
    def is_open(self) -> bool:
        return self.is_group and self.presence is Presence.GIVEN

    @property
    def is_key(self) -> bool:
        return self.field is _KEY

    @property
    def is_added(self) -> bool:
        """Whether it is an item or has a typed name, and so can be removed."""
        return bool(self.key or (self.parent and self.parent.kind is Kind.LIST and not self.is_key))

    @property
    def is_spare(self) -> bool:
        is_last = bool(self.parent and self.parent.children[-1:] == [self])
        return is_last and self.is_added and self.presence is Presence.LEFT_OUT and not self.name

    def shown(self) -> Iterator["Entry"]:
        """This entry and those that are open inside it, in the order of the screen."""
        yield from (self.key, self) if self.key else (self,)
        for child in self.children if self.is_open else ():
            yield from child.shown()

    def open(self) -> None:
        """Give the entry a value. A new group gets its fields, and the required among them what the schema gives."""
        self.presence = Presence.GIVEN
        if self.kind is Kind.OBJECT and not self.children:
            self.children = self._named_children()
            for child in (child for child in self.children if child.required):
                choices = list(child.field.choices.values())
                if (given := choices[0] if len(choices) == 1 else child.field.default) not in (MISSING, None):
                    child.load(given)
                    child.text.selected = bool(child.text.value)
                elif child.kind is Kind.OBJECT and child.depth < _OPEN_DEPTH:
                    child.open()
        self.keep_a_spare()

    def keep_a_spare(self) -> None:
        if self.is_open and not (self.children and self.children[-1].is_spare):
            if self.kind is Kind.LIST and len(self.children) < self.field.node.get("maxItems", _MOST_PARTS * 2):
                self.children.append(Entry(self.field.item(len(self.children)), parent=self))
            elif self.kind is Kind.OBJECT and self.field.invites_keys:
                self.children.append(self._keyed(""))

    def load(self, value: Json, holes: Holes | None = None) -> None:
        """Take a value. One that the field cannot spell exactly is held as JSON."""
        self.as_json, self.children, self.text = False, [], Text()
        self.presence = Presence.LEFT_OUT if value is MISSING else Presence.NULL if value is None else Presence.GIVEN
        if self.presence is not Presence.GIVEN:
            return
        if self.is_group and type(value) is (list if self.kind is Kind.LIST else dict) and len(value) <= _MOST_PARTS:
            self._load_parts(value, holes)
            return
        self.as_json = self.is_group
        for text in (as_text(value), dump_json(value)) if not self.is_group else ():
            self.text, reading = Text(text), Reading(holes)
            if dump_json(self._typed(reading)) == dump_json(value) and not reading.problems:
                return
        self.as_json, self.text = True, Text(dump_json(value, indent=2))

    def read(self, reading: Reading, at: Location = ()) -> Json:
        """The value, with its holes unfilled. MISSING if it is left out."""
        reading.entries[at] = self
        if self.presence is not Presence.GIVEN:
            return None if self.presence is Presence.NULL else MISSING
        if self.kind is Kind.LIST:
            items = [child for child in self.children if child.presence is not Presence.LEFT_OUT]
            return [item.read(reading, (*at, index)) for index, item in enumerate(items)]
        return self._read_object(reading, at) if self.is_group else self._typed(reading)

    def choice(self) -> str | None:
        """The label that the text is, or else the only one that it begins."""
        if (text := self.text.value) in self.field.choices:
            return text
        begun = [label for label in self.field.choices if text and label.lower().startswith(text.lower())]
        return begun[0] if len(begun) == 1 else None

    def _named_children(self) -> list["Entry"]:
        required = self.field.required
        return [Entry(field, name, self, required=name in required) for name, field in self.field.properties.items()]

    def _keyed(self, name: str) -> "Entry":
        entry = Entry(self.field.other, parent=self)
        entry.key = Entry(_KEY, parent=entry)
        entry.key.load(name or MISSING)
        return entry

    def _load_parts(self, value: Json, holes: Holes | None) -> None:
        if isinstance(value, list):
            self.children = [Entry(self.field.item(index), parent=self) for index in range(len(value))]
        else:
            others = [self._keyed(name) for name in value if name not in self.field.properties]
            self.children = [*self._named_children(), *others]
        for index, child in enumerate(self.children):
            child.load(value[index] if isinstance(value, list) else value.get(child.name, MISSING), holes)
            if child.key:
                child.key.presence = Presence.GIVEN
        self.keep_a_spare()

    def _read_object(self, reading: Reading, at: Location) -> Json:
        value: dict[str, Json] = {}
        for child in self.children:
            if child.key and child.presence is Presence.LEFT_OUT:
                continue
            if child.key and (child.name in value or child.key.presence is not Presence.GIVEN):
                reading.problems[child] = "has the name of another field" if child.name in value else "needs a name"
            elif (item := child.read(reading, (*at, child.name))) is not MISSING:
                value[child.name] = item
        return value

    def _typed(self, reading: Reading) -> Json:
        """Text that is not what the field takes stays text, for the schema to refuse."""
        text = self.text.value
        if self.kind is Kind.TEXT:
            return text
        if reading.holes and (hole := reading.holes.sole(text.strip())):
            return hole.text if hole.typed or self.field.takes_text else with_filter(hole.text, "json")
        if self.kind is Kind.CHOICE:
            return text if (label := self.choice()) is None else self.field.choices[label]
        value = parse_json(text)
        if self.kind is not Kind.JSON:
            return value if is_number(value) else text
        looks_like_json = text.lstrip().startswith(("{", "[", '"')) and not text.lstrip().startswith("{{")
        must_be_json = self.as_json or not self.field.takes_text or looks_like_json
        if (value is not MISSING or must_be_json) and (problem := _json_problem(text, value)):
            reading.problems[self] = problem
        return text if value is MISSING else value


def _json_problem(text: str, value: Json) -> str:
    twice: list[str] = []

    def note_repeats(pairs: list[tuple[str, Json]]) -> None:
        if len(dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            twice.append(next(key for key in keys if keys.count(key) > 1))

    try:
        json.loads(text.lstrip("\ufeff"), object_pairs_hook=note_repeats, parse_int=str)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text else f"column {error.colno}"
        return f"is not JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at {place}"
    except RecursionError:
        pass
    if value is MISSING:
        return "is not JSON that can be sent: it nests too deeply, or a number is not finite"
    return f"has the key {dump_json(twice[0][:40])} twice" if twice else ""
