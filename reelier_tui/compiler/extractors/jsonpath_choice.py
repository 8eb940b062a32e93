"""Proposes JSONPath selectors that pick the item of a list that the agent took."""

import re
from collections.abc import Iterator

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.analysis.heuristics import Words, is_id_key, nouns
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.choice import Basis, Choice, best_first
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NEWEST, OLDEST, Hints
from reelier_tui.compiler.extractors.item_tests import further_tests, names_field
from reelier_tui.compiler.extractors.jsonpath_filters import Filter, both, by_states, filters
from reelier_tui.compiler.extractors.scoring import ASKED_FOR, EXPLAINED, Adjustment, Reason, Score
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.skill.language.filters.parsing import as_number
from reelier_tui.skill.paths import argument_path

_FURTHER = Reason.AGE_OF_MEANT_FIELD.weight
_RANK = re.compile("(?i)priority|severity|urgency|rank")


def choices(table: Table, index: int, taken: Location, hints: Hints) -> list[Choice]:
    """Selectors for the item at `index`, best first. `taken` is the wanted field, which cannot also select it."""
    passed = [*filters(table, index, taken, hints), *by_states(table, frozenset([index]), hints)]
    # Among a few items, any word of the request that one of them has would single it out.
    passed += (test for test in further_tests(table, index, hints) if test.score.weight >= _FURTHER)
    tests = sorted(passed, key=lambda test: -test.score.weight)
    named = [test for test in tests if test.score.weight >= ASKED_FOR and not test.naming]
    if len(named) > 1:
        tests.insert(0, both(named[:3]))
    is_ranked = len(table.items) < 2 or not isinstance(table.items[0], str) or bool(re.search(r"\d", table.items[0]))
    found = [
        _by_position(index, len(table.items), hints if is_ranked else Hints(Words(), Words())),
        *_by_extreme(table, index, None, hints),
    ]
    for test in tests[:4]:
        segment, alone = test.selector, len(test.matches) == 1
        if not (test.naming and alone):
            found += _by_extreme(table, index, test, hints)
        if alone and (test.naming or not hints.ranks()):
            found.append(Choice(segment, f"the item {test.meaning}", test.score, test.basis))
        elif index == min(test.matches):
            score = test.score.adjusted(Adjustment.FIRST_OF_SEVERAL) if hints.ranks() else Score(Reason.FIRST)
            basis = test.basis._replace(reduced=True)
            found.append(Choice(segment + "|first", f"the first item {test.meaning}", score, basis))
    return best_first(dict.fromkeys(found))


def _by_position(index: int, count: int, hints: Hints) -> Choice:
    if index == count - 1 and hints.paging:
        return Choice("[-1]", "the last item", Score(Reason.PAGE_CURSOR), Basis(from_end=True))
    if index == 0 and hints.ranks():
        return Choice(".0", "the first item", Score(Reason.FIRST_RANKED))
    if count == 1:
        return Choice("[*]", "the only item", Score(Reason.ONLY_ITEM))
    if index == 0:
        return Choice(".0", "the first item", Score(Reason.FIRST))
    if index == count - 1 and hints.ranks(f"{NEWEST}|{OLDEST}"):
        return Choice("[-1]", "the last item", Score(Reason.LAST_BY_AGE), Basis(from_end=True))
    second = index == 1 and hints.say("previous|second|one before|(?:last|latest|recent|top) (?:two|2)")
    return Choice(
        f".{index}", f"item {index + 1} of the list", Score(Reason.SECOND_RANKED if second else Reason.POSITION)
    )


def _by_extreme(table: Table, index: int, test: Filter | None, hints: Hints) -> Iterator[Choice]:
    """Selectors that take the item by a field's `max` or `min`, among the items that pass `test`."""
    if test and test.score.weight < EXPLAINED:
        return
    among = test.matches if test else None
    row = table.rows[index]
    plain = {field: value for field, value in row.items() if field and re.fullmatch(r"[\w.]+", argument_path(field))}
    times = [field for field, value in plain.items() if _is_time(key_of(field), value)]
    sizes = [
        field
        for field, value in plain.items()
        if is_number(as_number(value)) and field not in times and not is_id_key(key_of(field))
    ]
    # The highest priority is mostly 1, or P1.
    ranks = [
        field
        for field, value in plain.items()
        if _RANK.search(key_of(field)) and re.fullmatch(r"[A-Za-z]{0,3}\d", str(value))
    ]
    for cue, way, fields, word in (
        (NEWEST, "max", times, "latest"),
        (OLDEST, "min", times, "earliest"),
        (MOST, "max", sizes, "highest"),
        (LEAST, "min", sizes, "lowest"),
        (MOST, "min", ranks, "lowest"),
    ):
        if not fields or not hints.ranks(cue):
            continue
        mentioned = [
            field
            for field in fields
            if any(hints.say(re.escape(n[:5]) + r"\w*") for n in nouns(key_of(field)) if len(n) > 2)
        ]
        mentioned = mentioned or [field for field in fields if fields is times and names_field(hints, field)]
        winners = sorted((field for field in mentioned or fields if table.extreme(field, among, way) == index), key=len)
        first = index == (min(among) if among else 0)
        # An item that is first anyway may be there by the server's own ranking.
        plainly = bool(mentioned) or (fields is times and len(fields) == 1)
        if winners and (len(among or table.items) > 1 or plainly):
            path = argument_path(winners[0])
            adjustment = Adjustment.CLEAR_EXTREME if plainly or not first else Adjustment.FIRST_ANYWAY
            score = (test.score if test else Score(Reason.EXTREME)).adjusted(adjustment)
            basis = Basis(labels=(path,), reduced=True).joined(test.basis if test else Basis())
            segment = test.selector if test else "[*]"
            meaning = f"the item with the {word} {path}" + (f" of those {test.meaning}" if test else "")
            yield Choice(f"{segment}|{way}({path})", meaning, score, basis)


def _is_time(key: str, value: Json) -> bool:
    if isinstance(value, str):
        return bool(re.match(r"\d{4}-\d\d-\d\d|1\d{9}\.\d+\Z", value))
    return is_number(value) and value > 1e9 and not is_id_key(key)
