"""Proposes the tests on earlier results that the words of a condition may mean."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, as_text
from reelier_tui.compiler.analysis.heuristics import (
    FILLER,
    GOOD_STATES,
    STATE_WORDS,
    is_id_key,
    is_name_key,
    key_words,
    stems,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.clauses import denies
from reelier_tui.compiler.extractors.hints import RANKED
from reelier_tui.compiler.extractors.jsonpath_filters import asked_bounds, at_field, both
from reelier_tui.compiler.extractors.scoring import ASKED_FOR
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.duplicates import duplicate_test
from reelier_tui.compiler.questions.facts import (
    Fact,
    Single,
    Way,
    facts_of,
    field_words,
    hints_from,
    is_one_record,
    list_words,
    named_tests,
    numeric_fields,
    value_of,
)
from reelier_tui.compiler.questions.item_choice import reasons
from reelier_tui.compiler.questions.listings import Listing, listings
from reelier_tui.safety.words import word_set
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import literal_text, path_text

_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "==": "!=", "!=": "==", "not contains": "contains"}
_PLAIN = FILLER | word_set("""
    there one already yet still no none nothing exist found find see have has been such same isn aren doesn don t s
    they them some anything something empty missing needed necessary present result return returned row item were
    than more less fewer least most over under above below count number come back left today yesterday right currently
    similar like matching can get since ha wa doe had
""")
_READS = word_set("list get search read")
_NAMELESS = word_set("count total n value result sum")
_COMPARING = frozenset(stems("exceeds reaches hits greater higher lower bigger smaller drops falls goes total percent"))


class Test(NamedTuple):
    """A condition on a path from a result."""

    source: Listing | Single
    path: str
    sign: str
    operand: str
    weight: float
    """How well the prompt's words name the path."""

    @property
    def text(self) -> str:
        """What follows the source's name."""
        return f"{self.path} {self.sign} {self.operand}"

    @property
    def opposite(self) -> "Test":
        if self.path.endswith(" length") and self.operand == "0":
            return self._replace(sign="==" if self.sign == ">" else ">")
        return self._replace(sign=_OPPOSITE[self.sign])


def tests_for(context: Context, steps: Sequence[int], write: Step, words: str) -> Iterator[Test]:
    """The tests on the results of `steps` that the words may mean, whether or not they held on the day."""
    facts = [fact for n in steps for fact in facts_of(context, n)]
    lists = [one for n in steps for one in listings(context, n) if not is_one_record(context, one)]
    is_denied, bounds = denies(words), _bounds(context, write, words)
    if len(bounds) > 1:
        return
    if context.words(words).say(rf"the (?:{RANKED})"):
        facts += (fact for listing in lists for fact in _of_the_ranked_item(context, listing, words))
        facts, lists = [fact for fact in facts if fact.way is Way.FIELD], []
    if bounds:
        found = list(_comparisons(context, facts, lists, words, *bounds[0]))
    elif re.search(r"(?<![\w#/-])\d+(?![\w/-])(?! (?:hour|day|week|month))", words):
        return
    else:
        found = [*_states(facts, words), *_amounts(context, facts, words), *_nothing_found(facts, write, words)]
        found += (test for listing in lists for test in _presence(context, listing, write, words))
    yield from (test.opposite if is_denied else test for test in found)


def tests_for_items(context: Context, write: Step, items: list[Json], words: str) -> list[Test]:
    """The tests on a field of a loop's item that the words may mean, if they deny nothing."""
    source, fields = Single(write.n, "", ""), context.table(items).rows[0].items()
    facts = [Fact(source, path_text("", at), one, Way.FIELD, field_words(at), key_of(at)) for at, one in fields]
    if bounds := _bounds(context, write, words):
        return list(_comparisons(context, facts, [], words, *bounds[0]))
    return [*_states(facts, words), *_amounts(context, facts, words)]


def _of_the_ranked_item(context: Context, listing: Listing, words: str) -> Iterator[Fact]:
    """The fields of the item that "the latest run" or "the fullest disk" means."""
    selectors = [one for one in reasons(context, listing, words, words) if one.startswith("|")] if listing.items else []
    for selector in selectors[:1]:
        item = value_of(context, listing, selector)
        for at, value in (
            context.table(listing.items).rows[listing.items.index(item)].items() if item is not MISSING else ()
        ):
            yield Fact(listing, path_text(selector, at), value, Way.FIELD, field_words(at), key_of(at))


def _nothing_found(facts: Sequence[Fact], write: Step, words: str) -> Iterator[Test]:
    """For a result that says in words that it has no items."""
    for fact in facts:
        said = re.match(r"No [a-z ]{1,40}?(?= for| match| in |[.:]|$)", as_text(fact.value))
        if said and isinstance(fact.source, Single) and fact.key in ("", "result", "text", "content", "output"):
            named = fact._replace(words=frozenset(stems(said[0]))).named_by(stems(words))
            if named or fact.named_by(key_words(write.tool)[1:]) or not _unaccounted(words, fact.about):
                yield Test(fact.source, "", "not contains", literal_text(said[0]), fact.named_by(stems(words)))


def _bounds(context: Context, write: Step, words: str) -> list[tuple[str, str]]:
    """Each comparison with a number in the words, as its sign and its number. A span of time does not count."""
    words = re.sub(r"\S+ (?:hour|day|week|month)s?\b", " ", words)
    words = re.sub(r"\bno (?:fewer|less) than\b|\b(?:reach|hit)(?:e?s|ed)?\b", "at least", words)
    words = re.sub(r"\b(\d+)\+", r"at least \1", words)
    words = re.sub(r"\b(\d+)k\b", r"\g<1>000", words)
    found = [(sign, as_text(number)) for sign, _, _, number in asked_bounds(hints_from(context, write.n, words))]
    if exact := re.search(r"\b(?:is(?: not|n['’]t)?|are|equals?|exactly) (\d+|zero)\b(?! or)", words):
        found.append(("==", exact[1].replace("zero", "0")))
    return [(">", "0")] if re.search(r"\bnon-?zero\b", words) else found


def _measure(context: Context, fact: Fact) -> str:
    """The path of an amount. That of a query's one row is a sum, which is 0 on a day with no row."""
    if isinstance(fact.source, Listing) and fact.path.startswith("[0]"):
        field, query = fact.path.removeprefix("[0]"), as_text(context.skill.step(fact.source.step).args)
        if re.search(r"(?i)\b(?:avg|min|max)\s*\(", query):
            return fact.path
        # SQL's sum of no rows is null.
        return f"[?@{field} != null]{field}|sum" if re.search(r"(?i)\bsum\s*\(", query) else f"[*]{field}|sum"
    return fact.path


def _figures(facts: Sequence[Fact]) -> list[Fact]:
    amounts = (fact for fact in facts if fact.number is not None and not is_id_key(fact.key))
    return [fact for fact in amounts if fact.way is not Way.EXTREME and not fact.path.startswith("[?@]")]


def _comparisons(
    context: Context, facts: Sequence[Fact], lists: Sequence[Listing], words: str, sign: str, number: str
) -> Iterator[Test]:
    said, asked = stems(words), context.words(words)
    of_any, of_all = asked.say("any|anything|some|one of"), asked.say("all|every|each")
    figures = _figures(facts)
    for fact in figures:
        # The only figure is not meant if the words speak of something else, unless it has no name of its own.
        is_nameless = fact.way is Way.FIELD and fact.words <= _NAMELESS
        others = [word for word in _unaccounted(words, _COMPARING) if not word[0].isdigit()]
        weight = fact.named_by(said) + (len(figures) == 1 and (is_nameless or not others or fact.named_by(said) > 0))
        if fact.way is Way.COUNT:
            weight += 0.75 * asked.say(r"there (?:are|is|were)|count|number of") - of_any
        elif fact.way is Way.SUM:
            weight += 0.5 if asked.say("total|sum|combined|altogether|adds? up") else -0.25 - of_any
        elif {"total", "count"} & fact.words and asked.say("there (?:are|is|were)|count|number of"):
            weight += 1.25
        if weight >= 0.5:
            yield Test(fact.source, _measure(context, fact), sign, number, weight)
    for listing in lists:
        fields = numeric_fields(context, listing)
        for field in fields:
            named = Fact(listing, "", 0, Way.FIELD, field_words(field)).named_by(said) or (of_any and len(fields) == 1)
            if named and of_all:
                yield Test(listing, f"[?!({at_field(field)} {sign} {number})] length", "==", "0", named + 1)
            elif named:
                yield Test(listing, f"[?{at_field(field)} {sign} {number}] length", ">", "0", named + of_any - 0.125)
        rest = re.sub(rf"\b{re.escape(number)}\b(?! (?:hour|day|week|month))", " ", words)
        if not of_any and (selector := _subset(context, listing, rest)):
            yield Test(listing, f"{selector}|count", sign, number, _named(context, listing, said) + 2)


def _named(context: Context, listing: Listing, said: Sequence[str]) -> float:
    return Fact(listing, "", 0, Way.COUNT, frozenset({listing.noun}), about=list_words(context, listing)).named_by(said)


def _subset(context: Context, listing: Listing, words: str) -> str:
    """The selector for the items that the words speak of, with one test for each field."""
    tests = named_tests(context, listing, re.sub(r"\b(?:no|not|none)\b|n['’]t\b", " ", words))
    by_field = {re.split(r"[.\[]", "".join(test.basis.labels[:1]))[0]: test for test in reversed(tests)}
    sure = [test for test in by_field.values() if test.score.weight >= min(ASKED_FOR, tests[0].score.weight)]
    return both(sure[::-1]).selector if sure else ""


def _states(facts: Sequence[Fact], words: str) -> Iterator[Test]:
    """Tests on one value that is a state or a flag: "if the build failed", "unless it is a draft"."""
    said = stems(words)
    for fact in (fact for fact in facts if fact.way is Way.FIELD and not fact.path.startswith("[?@]")):
        named = fact._replace(about=frozenset()).named_by(said)
        if isinstance(fact.value, bool) and named:
            yield Test(fact.source, fact.path, "==", "true", named + 1)
        elif isinstance(fact.value, str) and len(fact.value) < 40 and not STATE_WORDS.isdisjoint(fact.words):
            means_it = fact._replace(words=frozenset(stems(fact.value)), about=frozenset()).named_by(said)
            is_good = fact.value.lower() in GOOD_STATES
            if means_it or (is_good and not GOOD_STATES.isdisjoint(said)):
                yield Test(fact.source, fact.path, "==", literal_text(fact.value), named + 2)
            elif named and (other := re.search(r"\b(?:is|isn['’]t|not) [\"'`]?(\w+)[\"'`]?$", words)):
                yield Test(
                    fact.source,
                    fact.path,
                    "==",
                    literal_text(other[1].upper() if fact.value.isupper() else other[1]),
                    named + 1,
                )


def _amounts(context: Context, facts: Sequence[Fact], words: str) -> Iterator[Test]:
    """For "if there were errors", where the result counts them."""
    figures = [fact for fact in _figures(facts) if fact.way is Way.FIELD]
    for fact in figures:
        is_count = not {"count", "total", "n"}.isdisjoint(fact.words) or fact.path.startswith("[0]")
        named = fact.named_by(stems(words)) if is_count else fact._replace(about=frozenset()).named_by(stems(words))
        if (named or (is_count and len(figures) == 1)) and not _unaccounted(words, fact.words | fact.about):
            yield Test(fact.source, _measure(context, fact), ">", "0", named + 0.25)


def _unaccounted(words: str, known: frozenset[str]) -> list[str]:
    """The words of a condition that are neither `known` nor filler such as "there is already"."""
    words = re.sub(r"\b(?:in|for|from|within|since|during) (?:the )?(?:last|past|this) (?:\w+ )?\w+", " ", words)
    fact = Fact(Single(0, "", ""), "", 0, Way.FIELD, known)
    return [word for word in stems(words) if word not in _PLAIN and not fact.named_by([word])]


def _presence(context: Context, listing: Listing, write: Step, words: str) -> Iterator[Test]:
    """Tests that a list has an item, or one of the sort that the words speak of."""
    said, asked = stems(words), context.words(words)
    named = _named(context, listing, said) - listing.expression.count("[*]") / 4
    recorded = context.recorded(listing.step)
    searched = frozenset(stems(as_text(recorded.call.args))) if recorded else frozenset[str]()
    left = _unaccounted(words, list_words(context, listing) | searched)
    rows = context.table(listing.items).rows
    states = [at for at in (rows[0] if rows else ()) if not STATE_WORDS.isdisjoint(key_words(key_of(at))[-1:])]
    if asked.say("all|every|everything"):
        for at in states:
            value = as_text(rows[0][at])
            if asked.names(value) or (value.lower() in GOOD_STATES and asked.say(f"pass\\w*|{'|'.join(GOOD_STATES)}")):
                yield Test(listing, f"[?{at_field(at)} != {literal_text(value)}] length", "==", "0", named + 2)
        return
    same = duplicate_test(context, listing, write, words, searched)
    about = {*stems(context.prompt(write.n)), *key_words(write.tool)} - FILLER - _READS
    if same is None or (not _named(context, listing, said) and about.isdisjoint(list_words(context, listing))):
        return
    if left and (selector := _subset(context, listing, words)) and not same:
        yield Test(listing, f"{selector} length", ">", "0", named + 2)
    elif same:
        shared = [f"{at_field(at)} == {literal_text(rows[0][at])}" for at in states if as_text(rows[0][at]) in left]
        is_open = "open" in left and not shared and ("state",) in states
        test = " && ".join([same, *shared, *['@.state == "open"'] * is_open])
        yield Test(listing, f"[?{test}] length", ">", "0", named + 2)
    elif not left:
        yield Test(listing, " length", ">", "0", named + 0.5)
    elif len(left) <= 2 and (test := _labelled(context, listing, words)):
        yield Test(listing, f"[?{test}] length", ">", "0", named + 1.5)


def _labelled(context: Context, listing: Listing, words: str) -> str:
    """The test for a label that the words name and that no item had on the day."""
    said = re.search(r"\b(label|tag)(?:l?ed|ged)? [\"'`]?([\w:/-]+)", words)
    members = (member for own in context.table(listing.items).members for member in own)
    for at, inner, _ in members if said else ():
        if said and said[1] in field_words(at) and (not inner or is_name_key(key_of(inner))):
            spelt = re.search(f"(?i){re.escape(said[2])}", context.prompt(listing.step))
            return f"{at_field(at)}[?{at_field(inner)} == {literal_text(spelt[0] if spelt else said[2])}]"
    return ""
