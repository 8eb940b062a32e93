"""Why the agent took this item of a list, written as a selector that will take the right one tomorrow."""

import re
from collections.abc import Iterator

from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.analysis.heuristics import is_id_key, nouns
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.jsonpath_filters import Filter, Table, both, by_states, filters
from reelier_tui.compiler.extractors.scoring import LEAST, MEANT, MOST, NEWEST, OLDEST, RANKED, Choice, Hints
from reelier_tui.skill.paths import argument_path, as_number

_RANK = re.compile("(?i)priority|severity|urgency|rank")


def choices(table: Table, index: int, taken: Location, hints: Hints) -> list[Choice]:
    """The best first. `taken` is the field whose value is wanted, which cannot also select the item."""
    passed = [*filters(table, index, taken, hints), *by_states(table, frozenset([index]), hints)]
    tests = sorted(passed, key=lambda test: -test.score)
    named = [test for test in tests if test.score >= 5 and not test.naming]
    if len(named) > 1:
        tests.insert(0, both(named[:3]))
    found = [_by_position(index, len(table.items), hints), *_by_extreme(table, index, None, hints)]
    for test in tests[:4]:
        segment, alone = f"[?{test.test}]", len(test.matches) == 1
        if not (test.naming and alone):
            found += _by_extreme(table, index, test, hints)
        if alone and (test.naming or not hints.say(RANKED)):
            found.append(Choice(segment, f"the item {test.meaning}", test.score))
        elif index == min(test.matches):
            found.append(Choice(segment + "|first", f"the first item {test.meaning}", test.score - 0.25))
    return sorted(dict.fromkeys(found), key=lambda choice: -choice.score)


def _by_position(index: int, count: int, hints: Hints) -> Choice:
    if index == count - 1 and hints.paging:
        return Choice("[-1]", "the last item", 6.5)
    if index == 0:
        return Choice(".0", "the first item", 4 if hints.say(RANKED) else 2)
    if index == count - 1 and hints.say(f"{NEWEST}|{OLDEST}"):
        return Choice("[-1]", "the last item", 3.5)
    second = index == 1 and hints.say("previous|second|one before|(?:last|latest|recent|top) (?:two|2)")
    return Choice(f".{index}", f"item {index + 1} of the list", 4 if second else 1)


def _by_extreme(table: Table, index: int, test: Filter | None, hints: Hints) -> Iterator[Choice]:
    if test and test.score < MEANT:
        return
    among = test.matches if test else None
    row = table.rows[index]
    plain = {field: value for field, value in row.items() if field and re.fullmatch(r"[\w.]+", argument_path(field))}
    times = [field for field, value in plain.items() if _is_time(key_of(field), value)]
    sizes = [
        field
        for field, value in plain.items()
        if type(as_number(value)) in (int, float) and field not in times and not is_id_key(key_of(field))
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
        if not fields or not hints.say(cue):
            continue
        mentioned = [
            field
            for field in fields
            if any(hints.say(re.escape(n[:5]) + r"\w*") for n in nouns(key_of(field)) if len(n) > 2)
        ]
        winners = [field for field in mentioned or fields if table.extreme(field, among, way) == index]
        first = index == (min(among) if among else 0)
        # An item that is first anyway may be there by the server's own ranking.
        plainly = bool(mentioned) or (fields is times and len(fields) == 1)
        if winners and (len(among or table.items) > 1 or plainly):
            path = argument_path(winners[0])
            score = (test.score if test else 4) + (0.6 if plainly or not first else -0.5)
            segment = f"[?{test.test}]" if test else "[*]"
            meaning = f"the item with the {word} {path}" + (f" of those {test.meaning}" if test else "")
            yield Choice(f"{segment}|{way}({path})", meaning, score)


def _is_time(key: str, value: Json) -> bool:
    if isinstance(value, str):
        return bool(re.match(r"\d{4}-\d\d-\d\d|1\d{9}\.\d+\Z", value))
    return type(value) in (int, float) and value > 1e9 and not is_id_key(key)
