"""The values that a write may report or depend on: the fields, counts, sums and extremes of earlier results."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import (
    FILLER,
    GOOD_STATES,
    STATE_WORDS,
    Words,
    is_id_key,
    is_name_key,
    key_words,
    stems,
    synonyms,
    table_queried,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.analysis.value_index import View, inner_view, views_of
from reelier_tui.compiler.extractors.choice import Basis
from reelier_tui.compiler.extractors.hints import Hints, spoken_spans
from reelier_tui.compiler.extractors.item_tests import further_tests
from reelier_tui.compiler.extractors.jsonpath_filters import SEARCHED, Filter, at_field, filters
from reelier_tui.compiler.extractors.repeats import Values
from reelier_tui.compiler.extractors.scoring import EXPLAINED, Reason, Score
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, bound, listings
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.model import Effect
from reelier_tui.skill.paths import argument_path, path_text, quoted

_STEPS_BACK = 8
_MOST_FIELDS = 150
_SHORT_TEXT = 400
_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,20})?")


class Way(IntEnum):
    """How a value follows from a result. Of two that agree, the earlier is the likelier."""

    FIELD = 0
    COUNT = 1
    SUM = 2
    EXTREME = 3


class Single(NamedTuple):
    """A value outside any list, which gets a bind of its own."""

    step: int
    expression: str
    key: str


class Fact(NamedTuple):
    source: Listing | Single
    path: str
    """What follows the source's name."""
    value: Json
    way: Way
    words: frozenset[str]
    """The words by which a text would name it."""
    key: str = ""
    about: frozenset[str] = frozenset()
    """The words for what its step read, which name it less surely."""

    @property
    def number(self) -> Decimal | None:
        return number_in(self.value)

    def named_by(self, words: Iterable[str]) -> float:
        """How well these stems name it. Zero if they do not."""
        return sum(1 if _among(word, self.words) else 0.5 * _among(word, self.about) for word in set(words) - FILLER)


def number_in(value: Json) -> Decimal | None:
    """The number that a value is or spells."""
    is_plain = isinstance(value, str | int | float) and _NUMBER.fullmatch(as_text(value))
    return Decimal(as_text(value)) if is_plain else None


def earlier_steps(context: Context, claims: Claims, n: int) -> list[int]:
    """The recorded steps that step `n` may report on, the latest first. Those that wait to be folded are left out."""
    near = range(n - 1, max(0, n - 1 - 4 * _STEPS_BACK), -1)
    known = [m for m in near if m in context.positions and not claims.has_step(m)]
    reads = [m for m in known if context.skill.step(m).effect is Effect.READ]
    return sorted({*known[:3], *reads[:_STEPS_BACK]}, reverse=True)


def facts_of(context: Context, n: int) -> list[Fact]:
    """What the result of step `n` says, apart from the fields of one item among several."""
    return context.cached(("facts", n), lambda: list(_facts(context, n)))


def written(context: Context, claims: Claims, source: Listing | Single, path: str) -> tuple[str, tuple[Bullet, ...]]:
    """A path from the source's name, and the bullet that binds that name unless the skill has it."""
    if isinstance(source, Listing):
        name, bullets = bound(context, claims, source)
        return source.path(name, path), bullets
    if known := context.bound_as(source.step, source.expression):
        return known + path, ()
    names = names_for(source.key, subject(context.skill.step(source.step)))
    name = claims.claim_name(("single", source.step, source.expression), names)
    return name + path, (Bullet(source.step, "bind", f"{name} = {source.expression}"),)


def value_of(context: Context, listing: Listing, path: str) -> Json:
    """What a path from a list gives on the recording, or MISSING."""
    scope = context.scope_after(listing.step).with_values({"_items": listing.items})
    try:
        return scope.value(Syntax().reference(f"_items{path}"))
    except ReelierError:
        return MISSING


def values_of(context: Context, listing: Listing) -> Values:
    """The index by which a text is searched for the values of a list's items."""
    return context.cached(("values", listing), lambda: Values(context.table(listing.items)))


def field_words(field: Location) -> frozenset[str]:
    return frozenset(word for part in field[-2:] if isinstance(part, str) for word in key_words(part))


def list_words(context: Context, listing: Listing) -> frozenset[str]:
    """What a list's items may be called: their noun, and the words that its call searched for."""
    return frozenset(synonyms(listing.noun)) | _call_words(context, listing.step)


def numeric_fields(context: Context, listing: Listing) -> list[Location]:
    """The fields that hold an amount in every item."""
    rows = context.table(listing.items).rows
    amounts = (field for field in (rows[0] if rows else ()) if not is_id_key(key_of(field)))
    return [field for field in amounts if all(number_in(row.get(field)) is not None for row in rows)]


def is_one_record(context: Context, listing: Listing) -> bool:
    """Whether the list is the one row of a query that sums a table up, and so is no list of things."""
    query = " ".join(value for value in context.skill.step(listing.step).args.values() if isinstance(value, str))
    sums_up = re.search(r"(?i)\b(?:count|sum|avg|min|max)\s*\(", query) and not re.search(r"(?i)\bgroup\s+by\b", query)
    return len(listing.items) == 1 and bool(sums_up) and not listing.nested


def is_of_a_write(context: Context, listing: Listing) -> bool:
    """Whether the list is a looped write's results. What they count is better counted in the list that it went over."""
    step = context.skill.step(listing.step)
    return step.each is not None and step.effect is not Effect.READ


def hints_from(context: Context, n: int, *texts: str) -> Hints:
    """The hints that only these words give."""
    asked, scope = context.words(*texts), context.scope_after(n)
    spans = [context.hole(span) for span in spoken_spans(asked)]
    today = context.hole("today")
    days = {scope.text(today): today} if asked.say("today|overdue|past due") else {}
    cutoffs = {hole: scope.text(hole) for hole in spans}
    return Hints(asked, Words(), days=days, today=next(iter(days), ""), cutoffs=cutoffs)


def named_tests(context: Context, listing: Listing, words: str) -> list[Filter]:
    """The tests that some items pass and that the words speak of, best first."""
    return context.cached(("named tests", listing, words), lambda: _named_tests(context, listing, words))


def _named_tests(context: Context, listing: Listing, words: str) -> list[Filter]:
    if not 0 < len(listing.items) <= SEARCHED * 10:
        return []
    table, hints = context.table(listing.items), hints_from(context, listing.step, words)
    # An item of each sort is enough to bring up the tests that its sort passes.
    groups = [*table.holders.values(), *(found for own in table.members for found in own.values())]
    common = sorted({min(group) for group in groups if len(group) > 1})
    spoken = [
        min(group) for (_, value), group in table.holders.items() if value.strip("'").lower() in hints.asked.stems
    ]
    extremes = [table.extreme(at, None, way) for at in numeric_fields(context, listing) for way in ("max", "min")]
    samples = [*spoken[:4], *extremes[:6], len(table.items) - 1, *common[:8], *range(len(table.items))[:12]]
    found: dict[str, Filter] = {}
    for index in dict.fromkeys(index for index in samples if index is not None):
        for test in (*filters(table, index, None, hints), *further_tests(table, index, hints)):
            if test.score.weight >= EXPLAINED:
                found.setdefault(test.test, test)
    found.update((test.test, test) for test in _passed_by_all(table, hints.asked))
    found |= {test.test: test for test in _by_outcome(table, hints.asked) if test.test not in found}
    # To name an amount, as in "12 comments", is not to ask which items have any.
    asks_which = hints.asked.say(r"with|without|ha(?:s|ve|d)|no|any|un\w+|\w+ed")
    tests = (test for test in found.values() if asks_which or test.score.reason is not Reason.PRESENCE_ASKED)
    return sorted(tests, key=lambda test: -test.score.weight)


def _by_outcome(table: Table, asked: Words) -> Iterator[Filter]:
    """Tests for "passed" where the state is spelt otherwise, and for "failed" on a day when nothing did."""
    for at in (at for at in table.rows[0] if STATE_WORDS & field_words(at[-1:]) and len(at) < 3):
        states = [as_text(row.get(at)) for row in table.rows]
        good = [state for state in dict.fromkeys(states) if state.lower() in GOOD_STATES - {"running", "active"}]
        basis, score = Basis(labels=(argument_path(at),)), Score(Reason.STATE_NEGATED)
        if len(good) == 1 and asked.say("pass(?:ed|ing|es)?|succe\\w+|green|ok|healthy"):
            matches = frozenset(index for index, state in enumerate(states) if state == good[0])
            yield Filter(f"{at_field(at)} == {quoted(good[0])}", "that passed", matches, score, basis)
        elif good and asked.say("fail\\w*|broken|red") and not any("fail" in state.lower() for state in states):
            yield Filter(f'search({at_field(at)}, "[Ff]ail|FAIL")', "that failed", frozenset(), score, basis)


def _passed_by_all(table: Table, asked: Words) -> Iterator[Filter]:
    """Tests on a named state or label that every item had on the day, as for "2 failed" when both jobs did."""
    every, said = frozenset(range(len(table.items))), asked.stems - FILLER
    own = {
        f"{at_field(at)} == %": (at, one)
        for at, one in table.rows[0].items()
        if len(table.holders[at, repr(one)]) == len(every)
    }
    tests = {test: pair for test, pair in own.items() if STATE_WORDS & field_words(pair[0]) and len(pair[0]) < 3}
    for (at, inner, value), holders in table.members[0].items():
        if holders == every and (not inner or is_name_key(key_of(inner))) and asked.names(value):
            tests[f"{at_field(at)}[?{at_field(inner)} == %]"] = at, value
    for test, (at, value) in tests.items():
        if isinstance(value, str) and (words := stems(value)) and all(_among(word, said) for word in words):
            head, _, tail = test.rpartition("%")
            label = argument_path(at)
            meaning = f"whose {label} has {value}"
            yield Filter(
                head + quoted(value) + tail, meaning, every, Score(Reason.VALUE_ASKED), Basis((value,), (label,))
            )


def _among(word: str, words: frozenset[str]) -> bool:
    """Whether one of the words is this one, or another form of it, as "failure" is of "failed"."""
    root = re.sub(r"(?:ed|ing|ure)$", "", word)
    return word in words or (len(root) > 3 and any(re.sub(r"(?:ed|ing|ure)$", "", other) == root for other in words))


def _call_words(context: Context, n: int) -> frozenset[str]:
    step, recorded = context.skill.step(n), context.recorded(n)
    args = recorded.call.args if recorded else step.args
    values = (leaf for _, leaf in leaves(args) if isinstance(leaf, str) and len(leaf) <= 60 and "://" not in leaf)
    named = [*key_words(subject(step)), *stems(table_queried(args)), *(word for one in values for word in stems(one))]
    return frozenset(named) - FILLER


def _facts(context: Context, n: int) -> Iterator[Fact]:
    recorded, about = context.recorded(n), _call_words(context, n)
    if recorded and not context.skill.step(n).each:
        # What a write was sent, its result only repeats.
        is_read = context.skill.step(n).effect is Effect.READ
        sent = set() if is_read else {as_text(leaf) for _, leaf in leaves(recorded.call.args)}
        for view in views_of(recorded.call)[:1]:
            yield from (
                fact
                for fact in _singles(context, n, view, about)
                if as_text(fact.value) not in sent or is_id_key(fact.key)
            )
    for listing in listings(context, n):
        rows = context.table(listing.items).rows
        if len(rows) == 1:
            # A test gives one match or fails, where an index would pass over tomorrow's second item.
            only = "[0]" if is_one_record(context, listing) else "[?@]"
            for field, value in rows[0].items():
                if value is not None and MASK not in as_text(value):
                    yield Fact(
                        listing, path_text(only, field), value, Way.FIELD, field_words(field), key_of(field), about
                    )
        if is_one_record(context, listing) or is_of_a_write(context, listing):
            continue
        # The rows of a query are named for what they were grouped by, which comes first.
        first = field_words(next(iter(rows[0]), ())) if rows and listing.noun == "row" else frozenset()
        yield Fact(listing, "|count", len(rows), Way.COUNT, first.union(synonyms(listing.noun)), about=about)
        for field in numeric_fields(context, listing)[:12]:
            for name, way in (("sum", Way.SUM), ("max", Way.EXTREME), ("min", Way.EXTREME)):
                path = f"{path_text('[*]', field)}|{name}"
                if (value := value_of(context, listing, path)) is not MISSING:
                    yield Fact(listing, path, value, way, field_words(field), key_of(field), about)


def _singles(context: Context, n: int, view: View, about: frozenset[str]) -> Iterator[Fact]:
    outside = ((at, leaf) for at, leaf in leaves(view.value) if not any(isinstance(part, int) for part in at))
    for _, (location, leaf) in zip(range(_MOST_FIELDS), outside, strict=False):
        path, key = path_text(view.root, location), key_of(location)
        if isinstance(leaf, str) and len(location) < 3 and (inner := inner_view(path, leaf)):
            yield from _singles(context, n, inner, about)
        elif leaf is not None and MASK not in as_text(leaf):
            yield Fact(Single(n, path, key), "", leaf, Way.FIELD, field_words(location), key, about)
            if isinstance(leaf, str) and len(location) < 2 and len(leaf) <= _SHORT_TEXT:
                yield from _labelled_numbers(context, n, path, leaf, about)


def _labelled_numbers(context: Context, n: int, path: str, text: str, about: frozenset[str]) -> Iterator[Fact]:
    """The numbers of a short text that a word labels: "Errors: 7", "Found 7 errors"."""
    number = r"(-?\d+(?:\.\d+)?)"
    for found in re.finditer(rf"(?:\b([A-Za-z][A-Za-z _]{{1,30}}[:=]) *|(?<!\S)){number}(?![\w:/-]|[.,]\d)", text):
        after = re.match(r" ([A-Za-z]{3,}?)s?\b", text[found.end() :])
        label = found[1] or (after[1] if after else "")
        pattern = rf"{label} *{number}(?![,.]?\d)" if found[1] else rf"(?<![\d,.]){number} {label}"
        single = Single(n, f"{path} match /{pattern}/|number", label.strip(":= "))
        value = context.evaluate(single.expression, *context.results[n][0]) if label else MISSING
        if value is not MISSING and as_text(value) == found[2]:
            yield Fact(single, "", value, Way.FIELD, frozenset(stems(label)), single.key, about)
