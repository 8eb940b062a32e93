"""Holes such as `{{name}}` and `<<today-7d>>`: finding, escaping and filling them."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from reelier_tui.base.errors import MissingInput, ReelierError
from reelier_tui.base.values import Json, as_text, leaves, map_strings
from reelier_tui.skill.clock import DATE_BASES, Clock, iso
from reelier_tui.skill.language.evaluate import Follower, Found, with_article
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.plain_holes import DATE_LAYOUTS, ESCAPES, TIME_FILTERS
from reelier_tui.skill.language.tree import RUN_FIELDS, Shape, Template
from reelier_tui.skill.language.tree import Hole as Hole

_ESCAPES_A_QUOTE = re.compile(r"(?<!\\)(?:\\\\)*+\\(?:'|\Z)")
"""A backslash that MySQL would join to the quote after it. PostgreSQL would not, so no spelling suits both."""


def find_holes(text: str) -> tuple[Hole, ...]:
    """The holes of a skill's text. In any other text, every path in braces is one."""
    if isinstance(text, Template):
        return text.holes
    return _loose_holes(text) if "{{" in text or "<<" in text else ()


@lru_cache(maxsize=256)
def _loose_holes(text: str) -> tuple[Hole, ...]:
    return find_holes(Syntax().template(text))


def sole_hole(text: str) -> Hole | None:
    """The hole that is the whole text, if there is one."""
    return next((hole for hole in find_holes(text)[:1] if hole.end - hole.start == len(text)), None)


def holes_in(value: Json) -> Iterator[Hole]:
    """The holes of every string in a value, with those inside their selectors."""
    for _, leaf in leaves(value):
        for hole in find_holes(leaf) if isinstance(leaf, str) else ():
            yield from hole.with_inner()


def replace_holes(text: str, change: Callable[[Hole], str]) -> str:
    parts, at = [], 0
    for hole in find_holes(text):
        parts += [text[at : hole.start], change(hole)]
        at = hole.end
    return "".join([*parts, text[at:]])


def spell(expression: str, *, angled: bool = False) -> str:
    return f"<<{expression}>>" if angled else f"{{{{{expression}}}}}"


def with_filter(hole: str, name: str) -> str:
    return f"{hole[:-2].rstrip()}|{name}{hole[-2:]}"


def rename_in_holes(text: str, old: str, new: str) -> str:
    def renamed(hole: Hole) -> str:
        inside = hole.text[:2] + rename_in_holes(hole.text[2:], old, new) if hole.stages else hole.text
        return inside.replace(old, new, 1) if hole.name == old else inside

    return replace_holes(text, renamed)


def rename_with_head(text: str, old: str, new: str) -> str:
    """`rename_in_holes`, for a text that also starts with a bare name, as a bind and a condition do."""
    return re.sub(rf"^{old}\b", new, rename_in_holes(text, old, new))


def escape(text: str, *, angled: bool = False) -> str:
    """The template that gives exactly this text: whatever could open a hole is quoted."""
    return re.sub(r"\{\{|<<", lambda match: spell(f'"{match[0]}"', angled=angled), text)


@dataclass(frozen=True)
class Scope:
    """The values that holes are filled from: the clock, variables and the environment."""

    clock: Clock
    values: Mapping[str, Json] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    run: Mapping[str, Json] = field(default_factory=dict)
    """By the names in `RUN_FIELDS`."""

    def with_values(self, values: dict[str, Json]) -> "Scope":
        """A scope in which these values hide those of the same name. It sees later changes to them."""
        return Scope(self.clock, ChainMap(values, self.values), self.env, self.run)  # type: ignore[arg-type]

    def matches(self, hole: Hole) -> Found:
        """All that a name's path leads to. Raises MissingField for a field that is not there."""
        start = Found([self._unfiltered(hole)])
        try:
            return Follower(self.value, strict=True).follow(hole.stages, start)
        except ReelierError as error:
            error.message = f"{hole.text[:200]}: {error.message}"
            raise

    def collected(self, hole: Hole) -> Json:
        """The list of the matches of a path that can have several, or else its one value."""
        found = self.matches(hole)
        return found.matches if found.shape.plural else self._single(hole, found)

    def items(self, hole: Hole) -> list[Json]:
        """The list that a loop goes over."""
        if not isinstance(items := self.collected(hole), list):
            raise ReelierError(f"each needs a list, and {hole.text} is {with_article(items)}")
        return items

    def value(self, hole: Hole) -> Json:
        value = self._single(hole, self.matches(hole)) if hole.stages else self._unfiltered(hole)
        if "join" in hole.filters and isinstance(value, list):
            value = ",".join(map(as_text, value))
        for name in hole.filters:
            if name == "sql" and _ESCAPES_A_QUOTE.search(as_text(value)):
                raise ReelierError(f"the value of {hole.text} has a backslash that would escape an SQL quote")
            value = ESCAPES[name](as_text(value)) if name in ESCAPES else value
        return as_text(value) if "text" in hole.filters else value

    def text(self, template: str) -> str:
        return replace_holes(template, lambda hole: as_text(self.value(hole)))

    def fill(self, value: Json) -> Json:
        return map_strings(value, self._fill_string)

    def _fill_string(self, template: str) -> Json:
        hole = sole_hole(template)
        return self.value(hole) if hole and hole.typed else self.text(template)

    def _single(self, hole: Hole, found: Found) -> Json:
        if found.shape is Shape.MANY:
            return found.matches
        if not found.matches:
            raise ReelierError(f"{hole.text[:200]} matches nothing")
        if len(found.matches) > 1:
            count = len(found.matches)
            raise ReelierError(f"{hole.text[:200]} matches {count:,} values: add |first for one, or |flat for a list")
        return found.matches[0]

    def _unfiltered(self, hole: Hole) -> Json:
        if not hole.name:
            return hole.literal
        if hole.env is not None:
            if hole.env not in self.env:
                raise ReelierError(f"the environment variable {hole.env} is not set")
            text = self.env[hole.env]
            # Only a number: the redactor knows the whole text, and would not know the parts of an object.
            return int(text) if hole.typed and re.fullmatch(r"[1-9][0-9]{0,99}", text) else text
        if hole.name in RUN_FIELDS:
            if hole.name not in self.run:
                raise ReelierError(f"{hole.text} has a value only in a run")
            return self.run[hole.name]
        # A variable hides a clock word, because the npm package lets skills use `now` as a name.
        if hole.name in self.values and not hole.offsets and set(hole.filters).isdisjoint(TIME_FILTERS):
            return self.values[hole.name]
        if hole.is_variable:
            raise MissingInput(f"{hole.text} has no value", remedy=f"Pass --var {hole.name}=VALUE.")
        return self._time(hole)

    def _time(self, hole: Hole) -> Json:
        moment = self.clock.moment(hole.name, hole.offsets)
        whole_day = hole.name in DATE_BASES and all(unit not in ("s", "m", "h") for _, unit in hole.offsets)
        match next((word for word in hole.filters if word in TIME_FILTERS), "date" if whole_day else "iso"):
            case "unix":
                return int(moment.timestamp())
            case "unix_ms":
                return round(moment.timestamp() * 1000)
            case "date":
                return moment.date().isoformat()
            case "time":
                return moment.time().isoformat("seconds")
            case layout if layout in DATE_LAYOUTS:
                return moment.strftime(DATE_LAYOUTS[layout])
            case _:
                return iso(moment)
