"""Completes the name or the path that is being typed, from the values that are known at a step."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.base.values import MISSING, Json, brief
from reelier_tui.compiler.questions.typed_answer import TIMES
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.holes import Scope, spell
from reelier_tui.skill.language.plain_holes import HOLE_FILTERS, NAME, TIME_FILTERS

_MOST = 60


class Completion(NamedTuple):
    start: int
    """Where the text that it replaces begins. That ends at the cursor."""
    text: str
    note: str = ""


def in_hole(typed: str, names: Mapping[str, Json], scope: Scope) -> list[Completion]:
    """Whole holes for the one that is open at the end of a text."""
    if not (opened := re.search(r"(\{\{|<<) *([^{}<>\s]*)\Z", typed)):
        return []
    begun, (head, bar, _) = opened[2], opened[2].rpartition("|")
    if bar:
        timely = re.split(r"[+-]", head)[0] in BASES
        options = {f"{head}|{word}": "" for word in HOLE_FILTERS if timely or word not in TIME_FILTERS}
    else:
        options = dict(_paths(begun, names))
        options |= {word: "" if word == "last_success" else scope.text(spell(word)) for word in TIMES}
    fitting = ((path, note) for path, note in options.items() if path.startswith(begun))
    return [Completion(opened.start(), spell(path, angled=opened[1] == "<<"), note) for path, note in fitting][:_MOST]


def of_path(typed: str, names: Mapping[str, Json]) -> list[Completion]:
    """Paths for the bare one at the end of a text, as a loop, a condition or a check has it."""
    if not (last := re.search(r"(?:^|(?<=\s))[\w.]+\Z", typed)):
        return []
    fitting = ((path, note) for path, note in _paths(last[0], names) if path.startswith(last[0]) and path != last[0])
    return [Completion(last.start(), path, note) for path, note in fitting][:_MOST]


def glimpse(value: Json) -> str:
    """A few words on a value, redacted."""
    if isinstance(value, list | dict):
        return plural(len(value), "item" if isinstance(value, list) else "field")
    return "" if value is MISSING else brief(Redactor().value(value), 40)


def _paths(begun: str, names: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    """The members of what stands before the last dot, and the fields of each that is a record."""
    *above, _ = begun.split(".")
    value: Json = dict(names)
    for key in above:
        value = dict(_members(value)).get(key)
    for key, child in _members(value):
        path = ".".join([*above, key])
        if isinstance(child, dict) and not above:
            yield from ((f"{path}.{inner}", noted(inner, leaf)) for inner, leaf in _members(child))
        yield path, noted(key, child)


def noted(key: str, value: Json) -> str:
    # The key may be what shows that the value is a secret.
    return glimpse(Redactor().value({key: value}).get(key) if isinstance(value, str | int) else value)


def _members(value: Json) -> list[tuple[str, Json]]:
    if isinstance(value, list):
        return [("0", value[0])] if value else []
    return [(key, child) for key, child in value.items() if re.fullmatch(NAME, key)] if isinstance(value, dict) else []
