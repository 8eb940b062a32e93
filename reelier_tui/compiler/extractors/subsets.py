"""Explains why exactly some items of a list were used: all of them, those that pass a test, or the top few."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations
from math import comb
from typing import NamedTuple

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.analysis.heuristics import is_id_key
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.field_pairs import by_field_pairs
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NEWEST, OLDEST, Hints
from reelier_tui.compiler.extractors.item_tests import further_tests, names_field, ruled_out_flags
from reelier_tui.compiler.extractors.jsonpath_filters import (
    Filter,
    both,
    by_shared_state,
    by_states,
    either,
    filters,
    unmentioned,
)
from reelier_tui.compiler.extractors.scoring import EXPLAINED, PLAUSIBLE, Reason
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.skill.language.filters.ordering import comparable
from reelier_tui.skill.language.filters.parsing import as_number
from reelier_tui.skill.paths import argument_path

_UNLIKELY = 5000
"""Among this many possible subsets, a record's few dozen tests fit the one that was used about once in a hundred."""
_NOTABLE = 100
_SHOWN_BY_THE_REQUEST = 4.0
_FOR_ALL = (Reason.BOUND_OF_NAMED_FIELD, Reason.AGE_OF_NAMED_FIELD)
"""The tests that are kept although every item passed them on the day."""


class Support(IntEnum):
    """How far the recording bears an explanation out."""

    CHANCE = 0
    PLAUSIBLE = 1
    SHOWN = 2


class Subset(NamedTuple):
    selector: str
    """What follows the list's name in a path. Empty for all of it."""
    meaning: str
    support: Support
    weight: float = 0
    field: str = ""


EVERY_ITEM = Subset("", "every item", Support.SHOWN)


def subsets(table: Table, taken: frozenset[int], hints: Hints) -> list[Subset]:
    """The selectors that give exactly the items at `taken`, best first. The caller checks each on the real list."""
    if not taken:
        return []
    passed = [test for test in _tests(table, min(taken), taken, hints) if taken <= test.matches]
    # What the request rules out stays out, although the day had none of it, or another test removed it too.
    flags = [test for test in ruled_out_flags(table, hints) if taken <= test.matches]
    if len(taken) == len(table.items):
        strong = [*by_shared_state(table, hints), *(test for test in passed if _holds_for_all(test, hints))]
        strong = [_with_flags(test, flags) for test in strong[:1] or flags[:1]]
        return [*(_subset(test, Support.SHOWN) for test in strong[:1]), *_top(table, taken, None, hints), EVERY_ITEM]
    mentioned = [test for test in passed if test.score.weight >= EXPLAINED and len(test.matches) < len(table.items)]
    exact = [test for test in passed if test.matches == taken]
    found = [_subset(_with_flags(test, flags), _support(test, exact, len(table.items), hints)) for test in exact]
    if not any(one.support is Support.SHOWN for one in found):
        joined = _joined(table, taken, mentioned, hints)
        found += (_subset(_with_flags(test, flags), _joint_support(parts)) for test, parts in joined)
    for test in (None, *mentioned[:3]):
        found += _top(table, taken, test, hints)
    found.sort(key=lambda one: (-one.support, -one.weight, one.field.count(".")))
    return _with_rivals_doubted(list({one.selector: one for one in reversed(found)}.values())[::-1])


def _tests(table: Table, index: int, taken: frozenset[int], hints: Hints) -> list[Filter]:
    own = (*filters(table, index, None, hints), *by_states(table, taken, hints), *further_tests(table, index, hints))
    found = [*own, *by_field_pairs(table, taken, hints), *unmentioned(table, index)]
    found.sort(key=lambda test: -test.score.weight)
    return list({test.test: test for test in reversed(found)}.values())[::-1]


def _with_flags(test: Filter, flags: list[Filter]) -> Filter:
    others = [flag for flag in flags if flag.basis.labels[0] not in test.basis.labels]
    return both([test, *others])._replace(score=test.score) if others else test


def _holds_for_all(test: Filter, hints: Hints) -> bool:
    """Whether the request sets a bound that the list's own call was not given."""
    return test.score.reason in _FOR_ALL and not hints.bounded


def _subset(test: Filter, support: Support) -> Subset:
    field = next(iter(test.basis.labels), "")
    return Subset(test.selector, f"every item {test.meaning}", support, test.score.weight, field)


def _support(test: Filter, exact: list[Filter], size: int, hints: Hints) -> Support:
    possible = comb(size, len(test.matches))
    if test.score.weight >= _SHOWN_BY_THE_REQUEST or (test.score.weight >= EXPLAINED and possible >= _NOTABLE):
        return Support.SHOWN
    fields = {re.split(r"[.\[]", other.basis.labels[0])[0] for other in exact if other.basis.labels}
    if possible >= _UNLIKELY and len(fields) == 1 and len(test.matches) > 1:
        return Support.SHOWN
    is_spoken_of = test.score.weight >= PLAUSIBLE or names_field(hints, test.basis.labels[:1])
    return Support.PLAUSIBLE if is_spoken_of or possible >= _NOTABLE else Support.CHANCE


def _joint_support(parts: tuple[Filter, ...]) -> Support:
    return Support.SHOWN if all(part.score.weight >= _SHOWN_BY_THE_REQUEST for part in parts) else Support.PLAUSIBLE


def _joined(
    table: Table, taken: frozenset[int], mentioned: list[Filter], hints: Hints
) -> Iterator[tuple[Filter, tuple[Filter, ...]]]:
    """Two or three mentioned tests that all hold, or two of which one does."""
    wider = mentioned[:8]
    for count in (2, 3):
        if found := [(both(parts), parts) for parts in combinations(wider, count) if both(parts).matches == taken]:
            yield from found
            return
    if hints.asked.say("or|and|either"):
        own = (test for index in sorted(taken)[:8] for test in _tests(table, index, frozenset([index]), hints))
        narrower = {test.test: test for test in own if test.score.weight >= EXPLAINED and test.matches < taken}
        for parts in combinations([test for test in narrower.values() if not test.naming][:12], 2):
            if either(parts).matches == taken:
                yield either(parts), parts


def _top(table: Table, taken: frozenset[int], test: Filter | None, hints: Hints) -> Iterator[Subset]:
    """The first few, or the top few by a field, of all items or of those that pass `test`."""
    among, count = sorted(test.matches if test else range(len(table.items))), len(taken)
    is_asked, of_those = hints.counts(count), f" of those {test.meaning}" if test else ""
    head = test.selector if test else ""
    if not is_asked and (test or len(among) == count):
        return
    for field, descending, support in _rankings(table, among, taken, hints) if is_asked else ():
        path = argument_path(field)
        meaning = f"the {count} with the {'highest' if descending else 'lowest'} {path}{of_those}"
        yield Subset(f"{head}|sort({'-' * descending}{path})[:{count}]", meaning, support, 6, path)
    head += "|flat" if test else ""
    if frozenset(among[:count]) == taken and count > 1:
        support = Support.SHOWN if is_asked else Support.CHANCE
        yield Subset(f"{head}[:{count}]", f"the first {count} items{of_those}", support, 5.5 * is_asked)
    elif frozenset(among[-count:]) == taken and is_asked and hints.say(f"last|{NEWEST}|{OLDEST}"):
        yield Subset(f"{head}[-{count}:]", f"the last {count} items{of_those}", Support.SHOWN, 4)


def _rankings(
    table: Table, among: list[int], taken: frozenset[int], hints: Hints
) -> Iterator[tuple[Location, bool, Support]]:
    """The fields by which the taken items come first, in the direction that the words ask for."""
    found = []
    for field, sample in table.rows[min(taken)].items():
        is_time = isinstance(sample, str) and bool(re.match(r"\d{4}-\d\d-\d\d", sample))
        if not (is_time or is_number(as_number(sample))) or not re.fullmatch(r"[\w.]+", argument_path(field)):
            continue
        filled = [index for index in among if table.rows[index].get(field) is not None]
        values: list[Json] = [table.rows[index][field] for index in filled]
        if is_id_key(key_of(field)) or len({type(value) for value in values} - {float}) > 1:
            continue
        # A sort puts the items without a value last, but only the request can say that it is by such a field.
        if len(filled) < len(among) and not (taken.issubset(filled) and names_field(hints, field, loosely=False)):
            continue
        keys = dict(zip(filled, comparable(values), strict=True))
        inside, outside = [keys[at] for at in taken], [keys[at] for at in filled if at not in taken]
        for descending, cue in ((True, NEWEST if is_time else MOST), (False, OLDEST if is_time else LEAST)):
            leads = not outside or (min(inside) > max(outside) if descending else max(inside) < min(outside))
            if leads and hints.say(cue):
                found.append((names_field(hints, field, loosely=False) + names_field(hints, field), field, descending))
    best = max((named for named, _, _ in found), default=0)
    for named, field, descending in found:
        if named == best and (named or len(among) > len(taken)):
            yield field, descending, Support.SHOWN if named or len(found) == 1 else Support.PLAUSIBLE


def _with_rivals_doubted(found: list[Subset]) -> list[Subset]:
    """Two dates that explain the items equally well may not on another day, so neither is shown."""
    ages = [one for one in found[:4] if "{{" in one.selector or "<<" in one.selector]
    tied = {one.field for one in ages if one.weight == found[0].weight}
    if len(tied) > 1 and found[0] in ages:
        return [one._replace(support=min(one.support, Support.PLAUSIBLE)) for one in found]
    return found
