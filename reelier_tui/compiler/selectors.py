"""Why the agent took this item of a list, written as a selector that will take the right one tomorrow."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, brief, dump_json, leaves
from reelier_tui.compiler.literals import key_of
from reelier_tui.compiler.vocabulary import (
    FILLER,
    STATE_WORDS,
    Words,
    is_id_key,
    is_name_key,
    is_small_number,
    key_words,
    nouns,
    stems,
)
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.paths import argument_path, quoted

NEWEST = "latest|newest|most recent(?:ly)?|last(?! (?:\\d|week|month|day|hour|night|year))"
OLDEST = "oldest|earliest"
MOST = "highest|most(?! recent)|largest|biggest|slowest|longest|busiest|worst|top|best|noisiest|heaviest"
LEAST = "lowest|least|fewest|smallest|cheapest|fastest|shortest"
RANKED = f"{NEWEST}|{OLDEST}|{MOST}|{LEAST}|first|next"
_CURRENT = ("active", "current", "default", "primary", "latest")
_FIELDS = 60
MEANT = 3.0
"""The score from which a choice says why the item was taken, and not only where it stood."""


class Hints(NamedTuple):
    asked: Words
    """What was said before the list came: that cannot be a mere report of what was in it."""
    said: Words

    def say(self, pattern: str) -> bool:
        return self.asked.say(pattern) or self.said.say(pattern)


class Choice(NamedTuple):
    segment: str
    meaning: str
    score: float


class Filter(NamedTuple):
    test: str
    meaning: str
    matches: frozenset[int]
    score: float
    naming: bool = False
    """Whether it tests what the item is called, which no other item should share."""


class Table:
    """A list's items by the value of each field, so that many choices from one list cost one pass over it."""

    def __init__(self, items: list[Json]) -> None:
        self.items = items
        self._extremes: dict[tuple[Location, frozenset[int] | None, str], int | None] = {}

    @cached_property
    def rows(self) -> list[dict[Location, Json]]:
        return [dict(_fields(item)) for item in self.items]

    @cached_property
    def holders(self) -> dict[tuple[Location, str], frozenset[int]]:
        holders = defaultdict(set)
        for index, row in enumerate(self.rows):
            for field, value in row.items():
                holders[field, repr(value)].add(index)
        return {key: frozenset(found) for key, found in holders.items()}

    def extreme(self, field: Location, among: frozenset[int] | None, way: str) -> int | None:
        """The one item with the greatest or least value."""
        if (field, among, way) not in self._extremes:
            rows = ((index, self.rows[index]) for index in among or range(len(self.rows)))
            values = {index: row[field] for index, row in rows if row.get(field) is not None}
            winners = []
            if len({isinstance(value, str) for value in values.values()}) == 1:
                best = (max if way == "max" else min)(values.values())
                winners = [index for index, value in values.items() if value == best]
            self._extremes[field, among, way] = winners[0] if len(winners) == 1 else None
        return self._extremes[field, among, way]


def choices(table: Table, index: int, taken: Location, hints: Hints) -> list[Choice]:
    """The best first. `taken` is the field whose value is wanted, which cannot also select the item."""
    tests = sorted(filters(table, index, taken, hints), key=lambda test: -test.score)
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


def both(tests: Collection[Filter]) -> Filter:
    matches = frozenset.intersection(*(test.matches for test in tests))
    meaning = " and ".join(test.meaning for test in tests)
    return Filter(" && ".join(test.test for test in tests), meaning, matches, max(t.score for t in tests) + 0.5)


def filters(table: Table, index: int, taken: Location, hints: Hints) -> Iterator[Filter]:
    """The tests that the item passes, scored by who mentioned them. Those that nobody did score 0."""
    for field, value in table.rows[index].items():
        if isinstance(value, str) and (len(value) > 120 or MASK in value):
            continue
        key, matches = key_of(field), table.holders[field, repr(value)]
        state = not STATE_WORDS.isdisjoint(word for part in field[-2:] for word in key_words(str(part))[-1:])
        naming = not state and (is_name_key(key) or not key) and len(field) < 3 and len(matches) == 1
        if naming and isinstance(value, str) and not hints.asked.names(value):
            yield from _by_part_of_name(table, field, value, hints)
        if field == taken or (len(matches) == len(table.items) and not naming):
            continue
        label = argument_path(field) if key else f"column {int(field[-1]) + 1}" if field else "text"
        written = quoted(value) if isinstance(value, str) else dump_json(value)
        score = _mention(key, value, hints, state=state, naming=naming)
        if score or state or isinstance(value, bool):
            yield Filter(f"{_at(field)} == {written}", f"whose {label} is {brief(value, 40)}", matches, score, naming)


def _mention(key: str, value: Json, hints: Hints, *, state: bool, naming: bool) -> float:
    flag = [word for word in key_words(key) if word not in ("is", "has", "at", "id")]
    if value is True:
        return 5 if hints.asked.names(" ".join(flag)) else 4.5 if set(flag) & set(_CURRENT) else 0
    if value is False or value is None:
        return 5 if flag and hints.say(rf"(?:un|non-?|not |no |without (?:an? )?){re.escape(flag[-1][:5])}\w*") else 0
    if not isinstance(value, str) or is_small_number(value):
        number = re.escape(str(value))
        return 6 if is_id_key(key) and hints.asked.say(rf"(?<=#){number}|(?=\d{{3}}){number}") else 0
    # "failing" and "failed" both name a "failure".
    akin = (
        rf"{value[:4].lower()}(?:ed|ing|ure|s|ess(?:ful)?|eeded)"
        if state and re.fullmatch("[A-Za-z]{6,}", value)
        else ""
    )
    if hints.asked.names(value) or (akin and hints.asked.say(akin)):
        return 6 if naming else 5
    if state and value.lower() in _CURRENT:
        return 4.5
    if (hints.said.names(value) or (akin and hints.said.say(akin))) and not is_id_key(key):
        # A title, or a name with a number, is what the agent found today and not what it looked for.
        return 1.5 if re.search(r"\d", value) or len(stems(value)) > 3 else MEANT
    return 0


def _by_part_of_name(table: Table, field: Location, name: str, hints: Hints) -> Iterator[Filter]:
    """`Alice` for "Alice Chen", `weekly report` for "Weekly report 51"."""
    if not 1 < len(table.items) <= 500:
        return
    words = list(re.finditer(r"[A-Za-z]+", name))[:12]
    runs = [(first, last) for at, first in enumerate(words) for last in words[at : at + 4]]
    for first, last in sorted(runs, key=lambda run: run[0].start() - run[1].end()):
        part = name[first.start() : last.end()]
        if len(part) < 3 or {first[0].lower(), last[0].lower()} & FILLER or not re.fullmatch(r"[\w -]+", part):
            continue
        if hints.asked.names(part):
            matches = frozenset(at for at, row in enumerate(table.rows) if part in str(row.get(field, "")))
            if len(matches) < len(table.items):
                # One word shared with a long title is likelier chance than meaning.
                score = 4.2 if first is not last or len(words) <= 2 else 1.8 if hints.say(RANKED) else MEANT
                meaning = f"whose {argument_path(field) or 'text'} contains {brief(part)}"
                yield Filter(f"search({_at(field)}, {quoted(part)})", meaning, matches, score)
            return


def _by_position(index: int, count: int, hints: Hints) -> Choice:
    if index == 0:
        return Choice(".0", "the first item", 4 if hints.say(RANKED) else 2)
    if index == count - 1 and hints.say(f"{NEWEST}|{OLDEST}"):
        return Choice("[-1]", "the last item", 3.5)
    return Choice(f".{index}", f"item {index + 1} of the list", 1)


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
        if type(value) in (int, float) and field not in times and not is_id_key(key_of(field))
    ]
    for cue, way, fields, word in (
        (NEWEST, "max", times, "latest"),
        (OLDEST, "min", times, "earliest"),
        (MOST, "max", sizes, "highest"),
        (LEAST, "min", sizes, "lowest"),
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


def _fields(item: Json) -> Iterator[tuple[Location, Json]]:
    """An item's own values. A list inside it has no fixed places, unless the item is itself a row of columns."""
    count = 0
    for field, value in leaves(item):
        if len(field) <= 3 and not any(isinstance(part, int) for part in field[1:]):
            yield field, value
            if (count := count + 1) == _FIELDS:
                return


def _at(field: Location) -> str:
    return "@" + "".join(
        f"[{part}]"
        if isinstance(part, int)
        else f".{part}"
        if re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII)
        else f"[{quoted(part)}]"
        for part in field
    )
