"""Proposes JSONPath filters that set some items of a list apart from the others."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from functools import reduce
from typing import NamedTuple

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, Location, brief, dump_json, parse_json
from reelier_tui.compiler.analysis.heuristics import (
    FILLER,
    GOOD_STATES,
    STATE_WORDS,
    is_id_key,
    is_name_key,
    is_small_number,
    key_words,
    nouns,
    stems,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.choice import Basis
from reelier_tui.compiler.extractors.hints import NEGATED, NUMBER_WORDS, RANKED, Hints
from reelier_tui.compiler.extractors.scoring import Adjustment, Reason, Score, strongest
from reelier_tui.compiler.extractors.table import Table, members_of
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.paths import argument_path, quoted

_CURRENT = ("active", "current", "default", "primary", "latest")
_TROUBLE = re.compile("(?i)fail|error|crash|critical|firing|blocked|degraded|unhealthy|overdue")
_FILE = re.compile(r"[/\\][^/\\]+\.[A-Za-z]\w{0,4}\Z")
"""Matches a file's path, which counts as its item's name whatever the field is called."""
_COLOURS = {"green|passing": "(?i)succe|passed", "red|broken": "(?i)fail|error"}
_BOUNDS: tuple[tuple[str, str, str, Callable[[Json, Json], bool]], ...] = (
    ("<=", "at most", "at most|no more than|<=", operator.le),
    (">=", "at least", "at least|>=", operator.ge),
    ("<", "under", r"(?:fewer|less|lower|smaller|shorter|cheaper) than|below|under|<", operator.lt),
    (
        ">",
        "over",
        r"(?<!no )(?:more|greater|higher|larger|bigger|longer|slower) than|above|over|exceed\w*|>",
        operator.gt,
    ),
)
_SPELT = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
_NUMBER = rf"(\d(?:[\d,]{{0,11}}\d)?(?:\.\d+)?|(?:{'|'.join(NUMBER_WORDS)}))\b"
SEARCHED = 500
"""Tests that take a pass over the whole list are tried only on lists of up to this many items."""


class Filter(NamedTuple):
    """A filter's expression, its meaning in words, and the indexes of the items that pass it."""

    test: str
    meaning: str
    matches: frozenset[int]
    score: Score
    basis: Basis
    naming: bool = False
    """Whether it tests what the item is called, which no other item should share."""
    disjunction: bool = False
    """Whether it joins tests with `||`, and so needs parentheses inside an `&&`."""

    @property
    def selector(self) -> str:
        return f"[?{self.test}]"


def both(tests: Collection[Filter]) -> Filter:
    """The filter that joins the tests with `&&`."""
    matches = frozenset.intersection(*(test.matches for test in tests))
    meaning = " and ".join(test.meaning for test in tests)
    parts = (f"({test.test})" if test.disjunction else test.test for test in tests)
    score = strongest(*(test.score for test in tests)).adjusted(Adjustment.COMBINED)
    return Filter(" && ".join(parts), meaning, matches, score, reduce(Basis.joined, (test.basis for test in tests)))


def either(tests: Collection[Filter]) -> Filter:
    """The filter that joins the tests with `||`."""
    matches = frozenset[int]().union(*(test.matches for test in tests))
    joined = both(tests)._replace(matches=matches, disjunction=True)
    return joined._replace(test=" || ".join(t.test for t in tests), meaning=" or ".join(t.meaning for t in tests))


def unmentioned(table: Table, index: int) -> Iterator[Filter]:
    """Filters on the words and labels that an item shares with some others, whether or not anyone spoke of them."""
    score = Score(Reason.UNMENTIONED)
    for field, value in table.rows[index].items():
        matches = table.sharing(field, value)
        is_word = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w .@-]{0,40}", value)
        if field and is_word and 1 < len(matches) < len(table.items):
            meaning = f"whose {argument_path(field)} is {brief(value, 40)}"
            yield Filter(f"{at_field(field)} == {quoted(value)}", meaning, matches, score, _basis(field, value))
    for (field, inner, value), matches in table.members[index].items():
        if len(matches) < len(table.items) and (not inner or is_name_key(key_of(inner))):
            yield _with_member(field, inner, value, matches, score)


def filters(table: Table, index: int, taken: Location | None, hints: Hints) -> Iterator[Filter]:
    """The filters that the item at `index` passes, each scored by who mentioned it. None tests the `taken` field."""
    if not any(isinstance(part, int) for part in taken or ()):
        yield from _by_member(table, index, hints)
    for field, value in table.rows[index].items():
        if isinstance(value, str) and (len(value) > 120 or MASK in value):
            continue
        key, matches = key_of(field), table.sharing(field, value)
        state = _is_state(field)
        if key and not is_id_key(key) and field != taken and len(table.items) <= SEARCHED:
            if is_number(value):
                yield from _by_bound(table, field, value, hints)
            elif isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
                yield from (one for one in _by_day(table, field, value, hints) if len(one.matches) < len(table.items))
        naming = not state and (is_name_key(key) or not key) and len(field) < 3 and len(matches) == 1
        if isinstance(value, str) and (naming or _FILE.search(value)) and not hints.asked.names(value):
            yield from _by_part_of_name(table, field, value, hints)
        # The only hit of a search is taken for being that, unless its name is the very thing searched for.
        only_hit = len(table.items) == 1 and hints.searched and value not in hints.searched
        if field == taken or only_hit or (len(matches) == len(table.items) and not naming):
            continue
        label = (
            argument_path(field)
            if key
            else f"column {field[-1] + 1}"
            if field and isinstance(field[-1], int)
            else "text"
        )
        written = quoted(value) if isinstance(value, str) else dump_json(value)
        reason = _mention(key, value, hints, state=state, naming=naming)
        if reason is not Reason.UNMENTIONED or state or isinstance(value, bool):
            meaning = f"whose {label} is {brief(value, 40)}"
            yield Filter(
                f"{at_field(field)} == {written}", meaning, matches, Score(reason), _basis(field, value), naming
            )


def _mention(key: str, value: Json, hints: Hints, *, state: bool, naming: bool) -> Reason:
    """The reason, if any, that the words give for selecting by this field's value."""
    flag = [word for word in key_words(key) if word not in ("is", "has", "at", "id")]
    if value is True:
        if hints.asked.names(" ".join(flag)):
            return Reason.VALUE_ASKED
        return Reason.CURRENT if set(flag) & set(_CURRENT) else Reason.UNMENTIONED
    if value is False or value is None:
        denied = flag and hints.say(rf"(?:un|non-?|(?:not|n.t|without) (?:an? )?|no ){re.escape(flag[-1][:5])}\w*")
        return Reason.VALUE_ASKED if denied else Reason.UNMENTIONED
    if not isinstance(value, str) or is_small_number(value):
        number = re.escape(str(value))
        if state and flag and hints.say(spoken := rf"{re.escape(flag[-1])} {number}"):
            return Reason.VALUE_ASKED if hints.asked.say(spoken) else Reason.VALUE_SAID
        named = is_id_key(key) and hints.asked.say(rf"(?<=#){number}|(?=\d{{3}}){number}")
        return Reason.NAMED if named else Reason.UNMENTIONED
    # "failing" and "failed" both name a "failure".
    akin = (
        rf"{value[:4].lower()}(?:ed|ing|ure|s|ess(?:ful)?|eeded)"
        if state and re.fullmatch("[A-Za-z]{6,}", value)
        else ""
    )
    if state and (colour := next((word for word, means in _COLOURS.items() if re.match(means, value)), "")):
        akin = "|".join(filter(None, (akin, colour)))
    if hints.asked.names(value) or (akin and hints.asked.say(akin)):
        return Reason.NAMED if naming else Reason.VALUE_ASKED
    if (naming or key_words(key)[-1:] in (("type",), ("kind",))) and hints.tool.names(value):
        return Reason.NAMED_BY_TOOL
    if state and value.lower() in _CURRENT:
        return Reason.CURRENT
    if (hints.said.names(value) or (akin and hints.said.say(akin))) and not is_id_key(key):
        # A title, or a name with a number, is what the agent found today and not what it looked for.
        return Reason.VALUE_REPORTED if re.search(r"\d", value) or len(stems(value)) > 3 else Reason.VALUE_SAID
    return Reason.TROUBLE if state and _TROUBLE.match(value) else Reason.UNMENTIONED


def _by_part_of_name(table: Table, field: Location, name: str, hints: Hints) -> Iterator[Filter]:
    """A filter on a part of a name that the request has: `Alice` for "Alice Chen"."""
    if not 1 < len(table.items) <= SEARCHED:
        return
    words = list(re.finditer(r"[A-Za-z]+", name))
    words = words[-12:] if _FILE.search(name) else words[:12]
    runs = [(first, last) for at, first in enumerate(words) for last in words[at : at + 4]]
    for first, last in sorted(runs, key=lambda run: run[0].start() - run[1].end()):
        part = name[first.start() : last.end()]
        if len(part) < 3 or {first[0].lower(), last[0].lower()} & FILLER or not re.fullmatch(r"[\w -]+", part):
            continue
        if hints.asked.names(part):
            matches = frozenset(at for at, row in enumerate(table.rows) if part in str(row.get(field, "")))
            if len(matches) < len(table.items):
                # One word shared with a long title is likelier chance than meaning.
                one_word = Reason.NAME_WORD_IN_RANKING if hints.say(RANKED) else Reason.NAME_WORD
                is_stem = re.search(rf"[/\\]{re.escape(part)}\.\w+\Z", name)
                score = Score(Reason.NAME_PART if first is not last or len(words) <= 2 or is_stem else one_word)
                meaning = f"whose {argument_path(field) or 'text'} contains {brief(part)}"
                yield Filter(f"search({at_field(field)}, {quoted(part)})", meaning, matches, score, _basis(field, part))
                return


def _by_member(table: Table, index: int, hints: Hints) -> Iterator[Filter]:
    """Filters on a label or tag in one of the item's own lists."""
    item = table.items[index]
    for member in dict.fromkeys(members_of(item) if isinstance(item, dict) else ()):
        if hints.asked.names(member[2]) and len(matches := table.member_holders[member]) < len(table.items):
            yield _with_member(*member, matches, Score(Reason.VALUE_ASKED))


def _with_member(field: Location, inner: Location, value: str, matches: frozenset[int], score: Score) -> Filter:
    test = f"{at_field(field)}[?{at_field(inner)} == {quoted(value)}]"
    return Filter(test, f"with {brief(value, 40)} in its {argument_path(field)}", matches, score, _basis(field, value))


def asked_bounds(hints: Hints) -> list[tuple[str, str, Callable[[Json, Json], bool], Json]]:
    """The numeric bounds in the request, each as its sign, its words, its test and its number."""
    found = []
    for sign, word, cue, passes in _BOUNDS:
        after = {">=": "more|above|over|higher|greater", "<=": "less|fewer|below|under|lower"}.get(sign)
        said = re.findall(rf"(?:{cue}) ?[$€£]?{_NUMBER}(?! ?(?:hour|day|week|month)s? (?:ago|old))", hints.asked.text)
        said += re.findall(rf"{_NUMBER}(?: \w+)? or (?:{after})", hints.asked.text) if after else []
        numbers = (parse_json(_SPELT.get(text, text).replace(",", "")) for text in dict.fromkeys(said))
        found += [(sign, word, passes, number) for number in numbers if is_number(number)][:3]
    return found


def _by_bound(table: Table, field: Location, value: float, hints: Hints) -> Iterator[Filter]:
    """Filters on a bound that the request has: `stock < 10` for "fewer than 10 in stock"."""
    for sign, word, passes, bound in asked_bounds(hints):
        if passes(value, bound):
            named = any(hints.asked.say(re.escape(noun[:5]) + r"\w*") for noun in nouns(key_of(field)) if noun[2:])
            score = Score(Reason.BOUND_OF_NAMED_FIELD if named else Reason.BOUND)
            meaning = f"whose {argument_path(field)} is {word} {bound}"
            test = f"{at_field(field)} {sign} {bound}"
            yield Filter(test, meaning, table.where(field, passes, bound), score, _basis(field))


def _by_day(table: Table, field: Location, value: str, hints: Hints) -> Iterator[Filter]:
    """Filters on a date: `due == {{today}}` for "due today", and `due < {{today}}` for "overdue"."""
    label, named = argument_path(field), hints.asked.names(" ".join(key_words(str(field[0]))[:1]))
    score = Score(Reason.DAY_OF_NAMED_FIELD if named else Reason.DAY_ASKED)
    for day, hole in hints.days.items():
        if hints.asked.say("overdue|past due") and day == hints.today and "due" in label.lower() and value < day:
            matches = table.where(field, operator.lt, day)
            meaning = f"whose {label} is before {hole}"
            yield Filter(f"{at_field(field)} < {hole}", meaning, matches, Score(Reason.OVERDUE), _basis(field))
        elif value[:10] == day and not hints.asked.say("overdue|past due"):
            matches = table.where(field, str.startswith, day)
            test = f"{at_field(field)} == {hole}" if value == day else f'search({at_field(field)}, "^{hole}")'
            yield Filter(test, f"whose {label} is {hole}", matches, score, _basis(field))


def by_shared_state(table: Table, hints: Hints) -> Iterator[Filter]:
    """Filters on a state that all items have, as for "every open incident" on a day when all were open."""
    for field, value in table.rows[0].items():
        every = table.holders[field, repr(value)]
        shared = _is_state(field) and isinstance(value, str) and len(every) == len(table.items)
        if shared and hints.asked.say(rf"(?:every|each|all|any)(?: of)?(?: the)? {re.escape(value.lower())} \w+"):
            meaning = f"whose {argument_path(field)} is {brief(value, 40)}"
            test = f"{at_field(field)} == {quoted(value)}"
            yield Filter(test, meaning, every, Score(Reason.SHARED_STATE), _basis(field, value))


def by_states(table: Table, taken: frozenset[int], hints: Hints) -> Iterator[Filter]:
    """Filters on a state that exactly the `taken` items pass: "urgent or high", "not green"."""
    for field in filter(_is_state, table.rows[min(taken)] if len(table.items) <= SEARCHED else ()):
        values: list[Json] = [row.get(field) for row in table.rows]
        own = list(dict.fromkeys(values[at] for at in sorted(taken)))
        others = {value for at, value in enumerate(values) if at not in taken}
        words = [value for value in (*own, *others) if isinstance(value, str) and MASK not in value]
        if len(words) < len(own) + len(others) or not others or not others.isdisjoint(own):
            continue
        label = argument_path(field)
        if 1 < len(own) <= 4 and all(map(hints.asked.names, own)):
            test = " || ".join(f"{at_field(field)} == {quoted(value)}" for value in own)
            meaning = f"whose {label} is {' or '.join(brief(value, 20) for value in own)}"
            yield Filter(test, meaning, taken, Score(Reason.VALUE_ASKED), _basis(field, *own), disjunction=True)
        negated = hints.asked.say(NEGATED) and (hints.asked.names(words[-1]) or words[-1].lower() in GOOD_STATES)
        if len(others) == 1 and (negated or len(own) > 1):
            meaning = f"whose {label} is not {brief(words[-1], 40)}"
            score = Score(Reason.STATE_NEGATED if negated else Reason.STATE_DIFFERS)
            yield Filter(
                f"{at_field(field)} != {quoted(words[-1])}", meaning, taken, score, Basis(labels=(label, words[-1]))
            )


def _basis(field: Location, *values: Json) -> Basis:
    return Basis(tuple(value for value in values if isinstance(value, str)), (argument_path(field),))


def _is_state(field: Location) -> bool:
    return not STATE_WORDS.isdisjoint(word for part in field[-2:] for word in key_words(str(part))[-1:])


def at_field(field: Location) -> str:
    return "@" + "".join(
        f"[{part}]"
        if isinstance(part, int)
        else f".{part}"
        if re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII)
        else f"[{quoted(part)}]"
        for part in field
    )
