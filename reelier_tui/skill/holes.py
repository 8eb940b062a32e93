"""Holes such as `{{name}}` and `<<today-7d>>`: finding, escaping and filling them."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from reelier_tui.base.errors import MissingInput, ReelierError
from reelier_tui.base.values import Json, as_text, dump_json, leaves, map_strings, parse_json
from reelier_tui.skill.clock import BASES, DATE_BASES, Clock, Offset, iso

NAME = r"[^\W\d]\w*"
DATE_LAYOUTS = {"slashed": "%Y/%m/%d", "compact": "%Y%m%d", "month": "%Y-%m"}
TIME_FILTERS = ("unix", "unix_ms", "iso", "date", "time", *DATE_LAYOUTS)
ESCAPES: dict[str, Callable[[str], str]] = {
    "url": lambda text: quote(text, safe="", errors="replace"),
    "escape": lambda text: dump_json(text)[1:-1],
    "sql": lambda text: text.replace("'", "''"),
}
FILTERS = ("json", "text", "join", *ESCAPES, *TIME_FILTERS)

# Wider than what is valid, so that a slip such as {{today-7x}} is an error and is not sent as it stands.
_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\nt]){0,200}"'
_BRACED = rf"(?:(?:{'|'.join(BASES)})(?: *[+-] *\w+)+|(?:env\.)?{NAME})(?: *\| *\w+)*"
_ANGLED = _BRACED.replace(" *", "")
HOLE = re.compile(rf"\{{\{{\s*({_QUOTED}|{_BRACED})\s*\}}\}}|<<({_QUOTED}|{_ANGLED})>>")
_OFFSET = re.compile(r"([+-]\d{1,6})(mo|s|m|h|d|w)")


class Hole(NamedTuple):
    text: str
    """As written, brackets included."""
    start: int
    end: int
    name: str = ""
    """A variable, a clock base such as `today`, or `env.NAME`. Empty for a quoted literal."""
    offsets: tuple[Offset, ...] = ()
    filters: tuple[str, ...] = ()
    literal: str = ""

    @property
    def env(self) -> str | None:
        return self.name[4:] if self.name.startswith("env.") else None

    @property
    def is_variable(self) -> bool:
        return bool(self.name) and self.name not in BASES and self.env is None

    @property
    def angled(self) -> bool:
        return self.text.startswith("<<")

    @property
    def typed(self) -> bool:
        """Whether, standing as a whole string, it gives a JSON value and not text."""
        return bool(self.filters) and self.filters[-1] in ("json", "unix", "unix_ms")


def find_holes(text: str) -> list[Hole]:
    if "{{" not in text and "<<" not in text:
        return []
    return [read_hole(match) for match in HOLE.finditer(text)]


def holes_in(value: Json) -> Iterator[Hole]:
    for _, leaf in leaves(value):
        if isinstance(leaf, str):
            yield from find_holes(leaf)


def read_hole(match: re.Match[str]) -> Hole:
    inner = match[1] or match[2]
    if inner.startswith('"'):
        return Hole(match[0], *match.span(), literal=parse_json(inner))
    head, *filters = inner.replace(" ", "").split("|")
    name, *steps = re.split(r"(?=[+-])", head)
    offsets = []
    for step in steps:
        if not (offset := _OFFSET.fullmatch(step)):
            raise ReelierError(
                f"{match[0]} has a bad offset", remedy="Write a number and s, m, h, d, w or mo, as in -7d."
            )
        offsets.append((int(offset[1]), offset[2]))
    for position, word in enumerate(filters):
        if word not in FILTERS:
            remedy = f'Filters are {", ".join(FILTERS)}. For the literal text, write {{{{"{match[0][:2]}"}}}} first.'
            raise ReelierError(f"{match[0]} has an unknown filter", remedy=remedy)
        if word in TIME_FILTERS and (name not in BASES or position):
            raise ReelierError(f"in {match[0]}, |{word} must directly follow one of {', '.join(BASES)}")
    return Hole(match[0], *match.span(), name, tuple(offsets), tuple(filters))


def spell(expression: str, *, angled: bool = False) -> str:
    return f"<<{expression}>>" if angled else f"{{{{{expression}}}}}"


def with_filter(hole: str, name: str) -> str:
    return f"{hole[:-2].rstrip()}|{name}{hole[-2:]}"


def rename_in_holes(text: str, old: str, new: str) -> str:
    return HOLE.sub(lambda match: match[0].replace(old, new, 1) if read_hole(match).name == old else match[0], text)


def escape(text: str, *, angled: bool = False) -> str:
    """The template that gives exactly this text: whatever could open a hole is quoted."""
    return re.sub(r"\{\{|<<", lambda match: spell(f'"{match[0]}"', angled=angled), text)


@dataclass(frozen=True)
class Scope:
    """The values that holes are filled from: the clock, variables and the environment."""

    clock: Clock
    values: Mapping[str, Json] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)

    def with_values(self, values: dict[str, Json]) -> "Scope":
        """A scope in which these values hide those of the same name. It sees later changes to them."""
        return Scope(self.clock, ChainMap(values, self.values), self.env)  # type: ignore[arg-type]

    def value(self, hole: Hole) -> Json:
        value = self._unfiltered(hole)
        if "join" in hole.filters and isinstance(value, list):
            value = ",".join(map(as_text, value))
        for name in hole.filters:
            value = ESCAPES[name](as_text(value)) if name in ESCAPES else value
        return as_text(value) if "text" in hole.filters else value

    def text(self, template: str) -> str:
        return HOLE.sub(lambda match: as_text(self.value(read_hole(match))), template)

    def fill(self, value: Json) -> Json:
        return map_strings(value, self._fill_string)

    def _fill_string(self, template: str) -> Json:
        if (whole := HOLE.fullmatch(template)) and (hole := read_hole(whole)).typed:
            return self.value(hole)
        return self.text(template)

    def _unfiltered(self, hole: Hole) -> Json:
        if not hole.name:
            return hole.literal
        if hole.env is not None:
            if hole.env not in self.env:
                raise ReelierError(f"the environment variable {hole.env} is not set")
            text = self.env[hole.env]
            # Only a number: the redactor knows the whole text, and would not know the parts of an object.
            return int(text) if hole.typed and re.fullmatch(r"[1-9][0-9]{0,99}", text) else text
        # A variable hides a clock word, because the npm package lets skills use `now` as a name.
        if hole.name in self.values and not hole.offsets and set(hole.filters).isdisjoint(TIME_FILTERS):
            return self.values[hole.name]
        if hole.name not in BASES:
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
