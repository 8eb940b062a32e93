"""A form that is being filled in: its entries, its cursor, and the value that they give."""

from functools import cached_property

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, dump_json, leaves, map_strings
from reelier_tui.workspace.forms import secrets
from reelier_tui.workspace.forms.entry import Entry, Presence, Reading
from reelier_tui.workspace.forms.fields import Field, Kind
from reelier_tui.workspace.forms.holes import Holes
from reelier_tui.workspace.forms.schema import Schema
from reelier_tui.workspace.forms.text import Text


class Draft:
    """The arguments of one call. Without `holes`, braces are only text."""

    only_text = False
    """Whether the answers are texts and no JSON, so that null and a JSON editor make no sense."""

    def __init__(self, schema: Json, value: Json = MISSING, *, holes: Holes | None = None) -> None:
        self._schema = Schema(schema)
        self._holes = holes
        self._field = Field(self._schema, {**self._schema.root, "type": ["object"]})
        self._as_form: tuple[str, Entry, Entry] | None = None
        """The JSON that the form was switched to, with the form and its cursor as they were."""
        self._secrets: set[str] = set()
        self.tried = False
        """Whether it has been submitted. Until then, a field that is still left out is not pointed at."""
        self.root = Entry(self._field)
        if value is MISSING and self.root.is_group:
            self.root.open()
        else:
            self.root.load({} if value is MISSING else value, holes)
        self.cursor = self.first

    @property
    def holes(self) -> Holes | None:
        return self._holes

    @holes.setter
    def holes(self, holes: Holes | None) -> None:
        self._holes = holes
        self.edited()

    @property
    def stops(self) -> list[Entry]:
        """The entries that the cursor can be on."""
        return list(self.root.shown())[1:] or [self.root]

    @property
    def first(self) -> Entry:
        """The first entry that is typed into."""
        return next((entry for entry in self.stops if not entry.is_open), self.stops[0])

    @property
    def is_json(self) -> bool:
        return not self.root.is_group

    def value(self) -> Json:
        """What is typed so far, unchecked and with its holes unfilled."""
        return self.root.read(Reading(self._holes))

    def arguments(self) -> dict[str, Json]:
        """The value, once the schema allows it with its holes filled. Raises ReelierError."""
        for entry, problem in self.problems.items():
            raise ReelierError(f"{entry.name}: {problem}" if entry.name else problem)
        value: dict[str, Json] = self.value()
        return value

    @cached_property
    def problems(self) -> dict[Entry, str]:
        """Why entries are refused, in the order of the screen."""
        reading = Reading(self._holes)
        value = self.root.read(reading)
        filled = self._filled(value, reading)
        found = self.check(value, filled) if isinstance(value, dict) else {(): "must be a JSON object"}
        for at, problem in found.items():
            _blame(reading, at, problem)
        return {entry: reading.problems[entry] for entry in self.root.shown() if entry in reading.problems}

    def check(self, value: Json, filled: Json) -> dict[Location, str]:
        from reelier_tui.workspace.forms.validation import problems

        return problems(self._schema, filled)

    def problem(self, entry: Entry) -> str:
        """What to show at an entry now."""
        is_untouched = entry.presence is Presence.LEFT_OUT or entry.is_open
        return "" if is_untouched and not self.tried else self.problems.get(entry, "")

    def masked(self, entry: Entry) -> str:
        return secrets.masked(entry, self._holes, self._secrets)

    def preview(self, entry: Entry) -> str:
        """What an entry's holes give. Empty if it has none, or is a secret's."""
        if not self._holes or entry.is_group or entry.is_key or self.masked(entry) != entry.text.value:
            return ""
        value = entry.read(Reading(self._holes))
        return "" if value is MISSING or secrets.is_secret(entry) else self._holes.preview(value)

    def refuse(self) -> bool:
        """Whether the form is refused. If so, the cursor goes to a field that says why."""
        self.tried = bool(self.problems)
        if self.problems and self.cursor not in self.problems:
            self.cursor = next((entry for entry in self.problems if entry in self.stops), self.cursor)
        return self.tried

    def edited(self) -> None:
        self.__dict__.pop("problems", None)
        for entry in list(self.root.shown()):
            entry.keep_a_spare()

    def switch(self) -> None:
        """From fields to JSON, or back. Raises ReelierError, and changes nothing, if that would lose anything."""
        reading = Reading(self._holes)
        value = self.root.read(reading)
        if self._as_form and self.root.text.value == self._as_form[0]:
            (_, self.root, self.cursor), self._as_form = self._as_form, None
        elif lost := [entry for entry in reading.problems if entry.key or entry is self.root]:
            self.cursor = lost[0]
            raise ReelierError(f"{lost[0].name or 'this'} {reading.problems[lost[0]]}")
        elif self.is_json:
            form = Entry(self._field)
            form.load(value, self._holes)
            if not form.is_open:
                raise ReelierError("no form fits this, so it stays JSON")
            self.root, self._as_form = form, None
            self.cursor = self.first
        else:
            text = dump_json(value, indent=2)
            self._as_form = text, self.root, self.cursor
            self._secrets |= secrets.secrets_in(self.root)
            self.root = self.cursor = Entry(self._field)
            self.root.as_json, self.root.presence, self.root.text = True, Presence.GIVEN, Text(text)
            self.root.text.move_to(len(text[:-1].rstrip()))
        self.edited()

    def _filled(self, value: Json, reading: Reading) -> Json:
        if not (holes := self._holes):
            return value
        given: dict[str, Json] = {}
        for at, leaf in leaves(value):
            try:
                if isinstance(leaf, str):
                    given[leaf] = holes.fill(leaf)
            except ReelierError as error:
                _blame(reading, at, f"cannot be filled: {error.message}")
        return map_strings(value, lambda text: given.get(text, text))


def _blame(reading: Reading, at: Location, problem: str) -> None:
    """Note a problem at the innermost entry that holds its place."""
    depth = next(depth for depth in range(len(at), -1, -1) if at[:depth] in reading.entries)
    entry, inside = reading.entries[at[:depth]], ".".join(map(str, at[depth:]))
    if entry.kind is Kind.JSON and entry.field.takes_text and problem == "must be text":
        problem += ": put it in quotes"
    reading.problems.setdefault(entry, f"{inside} {problem}" if inside else problem)
