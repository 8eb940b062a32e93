"""Finds one template that gives a run of calls back, each from one item of a list."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from reelier_tui.base.values import Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.item_fields import own_fields
from reelier_tui.compiler.analysis.literals import Literal, hole_spans, literals

Row = dict[Location, str]
"""An item's fields as text. A plain value has the one field ()."""
Option = Location | None
"""What a slot may be: a field of the item, or None for the text as it stands."""

_DEEPEST = 4
_ROWS_TRIED = 3
_MOST_SLOTS = 12
_LONGEST_SEARCHED = 5000


class Call:
    """A step's arguments, with the recorded values in place of its binds and inputs."""

    def __init__(self, n: int, args: dict[str, Json], *, http: bool) -> None:
        self.n = n
        self.args = args
        self.http = http
        self.texts = {location: as_text(leaf) for location, leaf in leaves(args)}

    @cached_property
    def literals(self) -> list[Literal]:
        return literals(self.args, http=self.http)

    @cached_property
    def values(self) -> frozenset[str]:
        words = (word for text in self.texts.values() for word in re.findall(r"[^\W\d_]{3,}", text[:500]))
        return frozenset((*(literal.text for literal in self.literals), *words))


class Slot(NamedTuple):
    """A span of the first call's argument that an item's field may have filled."""

    location: Location
    start: int
    end: int
    options: frozenset[Option]

    @property
    def fields(self) -> list[Location]:
        return sorted((option for option in self.options if option is not None), key=lambda at: (len(at), str(at)))

    @property
    def varies(self) -> bool:
        return None not in self.options


class Rows:
    """A list's items, indexed by their values."""

    def __init__(self, items: Sequence[Json]) -> None:
        self.rows: list[Row] = list(map(_fields, items))
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(self.rows):
            for text in set(row.values()):
                self.holders[text].append(index)

    def likeliest(self, values: frozenset[str], most: int = _ROWS_TRIED) -> list[int]:
        """The items that share the rarest values with a call."""
        held = sorted((self.holders[text] for text in values if text in self.holders), key=len)[:6]
        score: Counter[int] = Counter()
        for holders in held:
            score.update(dict.fromkeys(holders[:50], 1000 // len(holders) + 1))
        return [index for index, _ in score.most_common(most)]


class Template(NamedTuple):
    first: Call
    row: int
    """The first call's item."""
    slots: tuple[Slot, ...]
    calls: tuple[Call, ...]
    """Those that it can give, the first included."""

    def items_of(self, rows: Rows, chosen: Mapping[Slot, Location]) -> dict[int, list[int]]:
        """For each call's step, the items that give exactly that call when the slots take these fields."""
        slots = [slot._replace(options=frozenset([chosen.get(slot)])) for slot in self.slots]
        found = {}
        for call in self.calls:
            candidates = {
                index for text in call.values | set(call.texts.values()) for index in rows.holders.get(text, ())
            }
            if len(candidates) > 50:
                field = max(chosen.values(), key=lambda at: -len(rows.holders[rows.rows[self.row][at]]))
                candidates = {index for index in candidates if _may_hold(call, rows.rows[index].get(field))}
            if giving := [index for index in sorted(candidates) if _match(self.first, slots, call, rows.rows[index])]:
                found[call.n] = giving
        return found


def template_for(calls: Sequence[Call], rows: Rows) -> Template | None:
    """The template that gives the first call and the most of the others. Every call has the same argument names."""
    first, best = calls[0], None
    shared = frozenset.intersection(*(call.values for call in calls)) if calls[1:] else frozenset[str]()
    for row in rows.likeliest(first.values - shared):
        # A whole URL from an item would take the host from it too, so its parts are tried first.
        for whole_urls in (False, True):
            found = _narrowed(first, row, _slots(first, rows.rows[row], whole_urls), calls, rows, shared)
            if found.slots and (best is None or len(found.calls) > len(best.calls)):
                best = found
    return best


def _narrowed(
    first: Call, row: int, slots: list[Slot], calls: Sequence[Call], rows: Rows, shared: frozenset[str]
) -> Template:
    """Each further call that some item gives leaves only the options that it agrees with."""
    given = [first]
    for call in calls[1:] if slots else ():
        matches = (_match(first, slots, call, rows.rows[index]) for index in rows.likeliest(call.values - shared, 6))
        if call.texts != first.texts and (found := [match for match in matches if match]):
            slots = [slot._replace(options=frozenset().union(*own)) for slot, *own in zip(slots, *found, strict=True)]
            given.append(call)
    return Template(first, row, tuple(slots), tuple(given))


def _fields(item: Json) -> Row:
    return {
        at: as_text(value)
        for at, value in own_fields(item, _DEEPEST).items()
        if value is not None and value != "" and not isinstance(value, bool)
    }


def _spellings(value: str, call: Call, location: Location) -> set[str]:
    """How a value may be written inside an argument."""
    if call.http and location == ("url",):
        return {value, quote(value), quote(value, safe=""), quote_plus(value)}
    return {value, value.replace("'", "''")}


def _may_hold(call: Call, value: str | None) -> bool:
    return value is not None and (value in call.values or any(value in text for text in call.texts.values()))


def _slots(call: Call, row: Row, whole_urls: bool) -> list[Slot]:
    by_value: defaultdict[str, set[Option]] = defaultdict(lambda: {None})
    for field, value in row.items():
        by_value[value].add(field)
    slots = []
    for location, text in call.texts.items():
        is_url = call.http and location == ("url",)
        host = re.match(r"\w+://[^/?#]*", text) if is_url and not whole_urls else None
        taken = [*hole_spans(text), *([host.span()] if host else [])]
        values = [text] if len(text) > _LONGEST_SEARCHED else sorted(by_value, key=len, reverse=True)
        for value in (value for value in values if value in by_value):
            for start, end in _places(_spellings(value, call, location), text):
                if not any(start < stop and begin < end for begin, stop in taken):
                    taken.append((start, end))
                    slots.append(Slot(location, start, end, frozenset(by_value[value])))
    order = {location: at for at, location in enumerate(call.texts)}
    longest = sorted(slots, key=lambda slot: slot.start - slot.end)[:_MOST_SLOTS]
    return sorted(longest, key=lambda slot: (order[slot.location], slot.start))


def _places(spellings: set[str], text: str) -> Iterator[tuple[int, int]]:
    for spelling in (spelling for spelling in sorted(spellings) if spelling in text):
        yield from (found.span() for found in re.finditer(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", text))


def _match(first: Call, slots: Sequence[Slot], call: Call, row: Row) -> list[set[Option]] | None:
    """For each slot, the options with which the item gives the call. None if it cannot."""
    found: list[set[Option]] = []
    for location, text in first.texts.items():
        own = [slot for slot in slots if slot.location == location]

        def written(slot: Slot, option: Option, location: Location = location, text: str = text) -> set[str]:
            if option is None:
                return {text[slot.start : slot.end]}
            return _spellings(row[option], call, location) if option in row else set()

        used: list[set[Option]] = [set() for _ in own]
        if not _walk(text, own, call.texts[location], written, used):
            return None
        found += used
    return found


def _walk(
    pattern: str, slots: Sequence[Slot], text: str, written: Callable[[Slot, Option], set[str]], used: list[set[Option]]
) -> bool:
    """Whether the text is the pattern with its slots filled. Adds to `used` the options of every way in which it is."""
    known: dict[tuple[int, int], bool] = {}

    def rest(index: int, at: int) -> bool:
        between = pattern[slots[index - 1].end if index else 0 : slots[index].start if index < len(slots) else None]
        if not text.startswith(between, at):
            return False
        at += len(between)
        if index == len(slots):
            return at == len(text)
        if (index, at) not in known:
            options = {
                option
                for option in slots[index].options
                for filling in written(slots[index], option)
                if text.startswith(filling, at) and rest(index + 1, at + len(filling))
            }
            used[index] |= options
            known[index, at] = bool(options)
        return known[index, at]

    return rest(0, 0)
