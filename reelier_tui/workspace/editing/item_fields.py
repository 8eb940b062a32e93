"""Finds the parts of a step's arguments that are fields of the items that it is to loop over."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, Location, as_text, brief, leaves
from reelier_tui.compiler.analysis.heuristics import is_distinctive, is_id_key, key_words
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.skill.holes import Scope, find_holes, sole_hole
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path, path_text

_MOST_ITEMS = 500
_MOST_FIELDS = 80
_MOST_PARTS = 200
_WORD = re.compile(r"\w(?:[\w.@-]*\w)?")


class Swap(NamedTuple):
    """A part of an argument, and the path from the item that could take its place."""

    location: Location
    span: tuple[int, int] | None
    """None for the whole argument."""
    old: str
    expression: str
    """With the filters that keep its type and its encoding."""
    likely: bool
    """Whether more than an equal value speaks for it."""
    why: str

    @property
    def argument(self) -> str:
        return argument_path(self.location)


class _Part(NamedTuple):
    location: Location
    span: tuple[int, int] | None
    written: str
    value: Json
    filters: tuple[str, ...]

    @property
    def key(self) -> str:
        return next((key for key in reversed(self.location) if isinstance(key, str)), "")


def swaps(step: Step, name: str, items: Sequence[Json], scope: Scope) -> list[Swap]:
    """The swaps that one item shows, from the item that shows the most. Without any, those that names suggest."""
    parts = list(islice(_parts(step, name, scope), _MOST_PARTS))
    records = [dict(islice(leaves(item), _MOST_FIELDS)) for item in items[:_MOST_ITEMS]]
    best = max((_shown_by(record, records, parts, name) for record in records), key=_worth, default=[])
    if records and not any(swap.likely for swap in best):
        named = list(_by_name(records[0], parts, name))
        best = named + [swap for swap in best if all(swap.location != one.location for one in named)]
    return best


def _worth(found: Sequence[Swap]) -> tuple[int, int]:
    return sum(swap.likely for swap in found), len(found)


def _shown_by(
    record: dict[Location, Json], records: Sequence[dict[Location, Json]], parts: Sequence[_Part], name: str
) -> list[Swap]:
    by_text: dict[str, list[Location]] = {}
    for at, value in record.items():
        if value not in (None, "", MASK) and not isinstance(value, bool):
            by_text.setdefault(as_text(value), []).append(at)
    found: list[Swap] = []
    for part in parts:
        text = as_text(part.value)
        fits = [at for at in by_text.get(text, ()) if isinstance(part.value, str) or not isinstance(record[at], str)]
        if not fits or any(swap.location == part.location and swap.span is None for swap in found):
            continue
        at = max(fits, key=lambda at: (_agree(part.key, at, name), -len(at)))
        varies = len(records) == 1 or any(other.get(at) != record[at] for other in records)
        names_it = not at or is_id_key(str(at[-1])) or at[-1] == "name"
        in_address = part.location == ("url",) and names_it
        likely = varies and (is_distinctive(text) or _agree(part.key, at, name) or in_address or not at)
        if likely or part.span is None:
            found.append(_swap(part, name, at, likely, "in one item" if varies else "same in all"))
    return found


def _by_name(record: dict[Location, Json], parts: Sequence[_Part], name: str) -> Iterator[Swap]:
    for part in (part for part in parts if part.span is None and is_id_key(part.key)):
        if (at := next((at for at in record if len(at) == 1 and _agree(part.key, at, name)), None)) is not None:
            yield _swap(part, name, at, True, "the names fit, but no item at hand has this value")


def _agree(key: str, at: Location, name: str) -> bool:
    """Whether an argument is named for a field, as `ticket_id` and `id` are for a ticket's `id`."""
    own = {*key_words(name), *(word for part in at for word in key_words(str(part)))}
    last = key_words(str(at[-1]) if at else name)[-1:]
    return bool(last) and key_words(key)[-1:] == last and own.issuperset(key_words(key))


def _swap(part: _Part, name: str, at: Location, likely: bool, why: str) -> Swap:
    return Swap(part.location, part.span, part.written, "|".join([path_text(name, at), *part.filters]), likely, why)


def _parts(step: Step, name: str, scope: Scope) -> Iterator[_Part]:
    """Each argument, then each hole and word in it, with the value that it has now."""
    shown = dict(leaves(Redactor().value(step.args)))
    for at, leaf in leaves(step.args):
        if shown.get(at) != leaf:
            continue
        if not isinstance(leaf, str):
            yield _Part(at, None, brief(leaf), leaf, ("json",))
            continue
        holes = find_holes(leaf)
        if not holes:
            yield _Part(at, None, brief(leaf, 40), str(leaf), ())
        for hole in (hole for hole in holes if hole.is_variable and hole.name not in {name, *step.loop_names}):
            with suppress(ReelierError):
                value, span = scope.collected(hole), None if sole_hole(leaf) else (hole.start, hole.end)
                yield _Part(at, span, hole.text, value if hole.typed else as_text(value), hole.filters)
        host = re.match(r"\w+://[^/]*", leaf)
        for word in _WORD.finditer(leaf, host.end() if host else 0):
            if word[0] != leaf and not any(hole.start <= word.start() < hole.end for hole in holes):
                yield _Part(at, word.span(), word[0], word[0], ())
