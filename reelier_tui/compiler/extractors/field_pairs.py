"""Proposes filters that compare two fields of one item, or a field with the last element of one of its lists."""

import re
from collections.abc import Iterator
from itertools import combinations

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, Location, leaves
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.choice import Basis
from reelier_tui.compiler.extractors.hints import NEWEST, Hints
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.extractors.jsonpath_filters import SEARCHED, Filter, at_field
from reelier_tui.compiler.extractors.scoring import Reason, Score
from reelier_tui.compiler.extractors.table import Table

_SAME = r"same|own|self|themselves|whoever|the (?:one|person) who|author|opener|reporter|requester|equals?|match\w*"
_DIFFERENT = r"differ\w*|mismatch\w*|someone else|other than"
_ORDERED = r"than|below|under|above|over|exceed\w*|after|before|past|beyond|reached"
_AUTHOR = r"user|author|creator|reporter|requester|sender|from|(?:created|opened)_?by"
_MOST_FIELDS = 12

Column = tuple[Location, list[Json]]


def by_field_pairs(table: Table, taken: frozenset[int], hints: Hints) -> Iterator[Filter]:
    """The comparisons that the request speaks of, and that all the `taken` items pass but not all the others."""
    if len(table.items) > SEARCHED:
        return
    fields = sorted((field for field in table.rows[min(taken)] if 0 < len(field) < 3), key=len)
    own = [(field, [row.get(field) for row in table.rows]) for field in fields]
    found: list[Filter] = []
    if hints.asked.say(f"{_SAME}|{_DIFFERENT}"):
        found += _by_identity(own, list(_of_last_elements(table, min(taken), hints)), hints)
    if hints.asked.say(f"{_ORDERED}|{_DIFFERENT}"):
        found += _by_order(own, hints)
    # Two people have the same login, id and address together, and a strict bound fits wherever the other does.
    distinct = {test.matches: test for test in reversed(found)}
    yield from (test for test in reversed(distinct.values()) if taken <= test.matches != set(range(len(table.items))))


def _of_last_elements(table: Table, index: int, hints: Hints) -> Iterator[Column]:
    item = table.items[index]
    for key, inner in item.items() if isinstance(item, dict) and hints.asked.say(NEWEST) else ():
        if isinstance(inner, list) and inner and names_field(hints, (key,)):
            lasts = Table([own[-1] if isinstance(own, list) and own else {} for own in table.columns.get((key,), ())])
            for at, _ in leaves(inner[-1]) if lasts.items else ():
                yield (key, -1, *at), [row.get(at) for row in lasts.rows]


def _by_identity(own: list[Column], lasts: list[Column], hints: Hints) -> Iterator[Filter]:
    def people(columns: list[Column]) -> list[Column]:
        meant = [one for one in columns if _is_meant(one[0], hints) and any(one[1])]
        return sorted(meant, key=lambda one: key_of(one[0]) not in ("login", "id"))[:_MOST_FIELDS]

    pairs = [(last, one) for last in people(lasts) for one in people(own)] or list(combinations(people(own), 2))
    for (left, ours), (right, theirs) in pairs:
        if set(ours) & set(theirs) - {None, ""}:
            known = {at for at, one in enumerate(ours) if one is not None}
            same = frozenset(at for at in known if ours[at] == theirs[at])
            # Without this, two fields that are both missing would be equal.
            guard = f"{at_field(left)} && {at_field(left)} != null && "
            yield _filter(left, "==", "is", right, same, guard)
            yield _filter(left, "!=", "is not", right, frozenset(known - same), guard)


def _is_meant(field: Location, hints: Hints) -> bool:
    """Whether the field identifies its item's author, or something else that the request names."""
    keys = [key for key in (field[2:] if -1 in field else field) if isinstance(key, str)]
    if not keys or (len(keys) > 1 and not (is_id_key(keys[-1]) or is_name_key(keys[-1]))):
        return False
    return bool(re.match(f"(?i){_AUTHOR}", keys[0])) or names_field(hints, (keys[0],), loosely=False)


def _by_order(own: list[Column], hints: Hints) -> Iterator[Filter]:
    named = [one for one in own if _scale(one[1]) and not is_id_key(key_of(one[0]))]
    named = [one for one in named if names_field(hints, one[0][-1:], loosely=False)]
    signs = [("<", "is below", {-1}), (">", "is above", {1}), ("<=", "is at most", {-1, 0})]
    signs.append((">=", "is at least", {0, 1}))
    if hints.asked.say(r"at or|or equal|at (?:least|most)|reached"):
        signs.reverse()
    if hints.asked.say(_DIFFERENT):
        signs.insert(0, ("!=", "is not", {-1, 1}))
    for (left, ours), (right, theirs) in combinations(named[:_MOST_FIELDS], 2):
        if _scale(ours) == _scale(theirs):
            order = [None if None in (a, b) else (a > b) - (a < b) for a, b in zip(ours, theirs, strict=True)]
            for sign, words, passing in signs:
                yield _filter(left, sign, words, right, frozenset(at for at, one in enumerate(order) if one in passing))


def _scale(values: list[Json]) -> str:
    filled = [value for value in values if value is not None]
    if filled and all(map(is_number, filled)):
        return "number"
    return "time" if filled and all(isinstance(one, str) and re.match(r"\d{4}-\d\d-", one) for one in filled) else ""


def _filter(left: Location, sign: str, words: str, right: Location, matches: frozenset[int], guard: str = "") -> Filter:
    one, other = (at_field(field).lstrip("@.") for field in (left, right))
    test = f"{guard}{at_field(left)} {sign} {at_field(right)}"
    return Filter(
        test, f"whose {one} {words} its {other}", matches, Score(Reason.FIELDS_COMPARED), Basis(labels=(one,))
    )
