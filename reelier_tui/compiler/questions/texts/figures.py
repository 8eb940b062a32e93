"""Finds the field, count, sum or average that each number in a text reports."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.heuristics import (
    STATE_WORDS,
    is_hard_id,
    is_id_key,
    key_words,
    stems,
)
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NUMBER_WORDS
from reelier_tui.compiler.extractors.jsonpath_filters import Filter, both
from reelier_tui.compiler.extractors.repeats import ORDINAL
from reelier_tui.compiler.extractors.scoring import Reason
from reelier_tui.compiler.questions.facts import (
    Fact,
    Way,
    is_of_a_write,
    named_tests,
    number_in,
    numeric_fields,
    value_of,
    values_of,
)
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.texts.reading import FIGURE, TOTAL, Edit, Reading
from reelier_tui.compiler.questions.texts.words import item_field
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.language.filters.numbers import rounded
from reelier_tui.skill.paths import path_text

_MOST_UNEXPLAINED = 12
_MONTHS = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
_MONTH = f"(?:{_MONTHS}|Nov(?:ember)?|Dec(?:ember)?)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPOKEN_DATE = re.compile(
    rf"\b(?:(?:{_DAY} {_MONTH}|{_MONTH}\.? {_DAY})(?:,? \d{{4}})?|{_MONTH} \d{{4}}"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|January|February|April|June|July|August|September|October|November|December)\b"
)
_SORTS = STATE_WORDS | word_set("label tag type kind category severity priority level")
"""The fields whose values are the same from day to day, so that a report may count by one."""
_BEFORE = r"before|old\w*|earlier|over|overdue|past due|late|ago|more than|stale|idle|inactive|expired|not?|without"


def read_figures(reading: Reading) -> None:
    """Holes for the numbers that a result explains. Any other number, and a date in words, stays unexplained."""
    for date in _SPOKEN_DATE.finditer(reading.text):
        if reading.is_free(*date.span()) and not reading.was_asked(date[0]):
            reading.doubt(*date.span())
    for figure in FIGURE.finditer(reading.text):
        if len(reading.unexplained) < _MOST_UNEXPLAINED and reading.is_free(*figure.span()):
            _figure(reading, figure)


def _figure(reading: Reading, figure: re.Match[str]) -> None:
    start, end = figure.span("number") if figure["number"] else figure.span()
    text, line_start = reading.text[start:end], reading.text.rfind("\n", 0, start) + 1
    if (ordinal := ORDINAL.match(reading.text, line_start)) and ordinal.end() == end:
        return
    if not (figure["number"] or figure["word"]):
        is_term = re.fullmatch(r"[A-Za-z_]+\d{1,3}[A-Za-z_]*|(?i:utf-8)", text) and not is_hard_id(text)
        if not is_term and not reading.was_asked(text):
            reading.doubt(start, end)
        return
    number = Decimal(NUMBER_WORDS.index(text.lower()) if figure["word"] else text.replace(",", ""))
    before, after = reading.clause(start, end)
    phrases = (" ".join([*before.split()[-1:], text]), " ".join([text, *after.split()[:1]]))
    if any(" " in phrase and reading.was_asked(phrase) for phrase in phrases):
        return
    scored = [(_score(reading, fact, text, before, after), fact) for fact in _equal_to(reading, number, start, end)]
    score, fact = max(scored, key=lambda pair: (pair[0], -pair[1].way), default=(0, None))
    rivals = {
        one[:2]
        for other, one in scored
        if fact and other == score and one.way is fact.way is Way.FIELD and not is_id_key(one.key)
    }
    if fact and len(rivals) < 2 and score >= (1 if figure["word"] or reading.was_asked(text) else 0.5):
        reading.fill(Edit(start, end, fact.source, fact.path + _written_as(text, fact.value)))
    elif not reading.was_asked(text) and not (figure["word"] and not fact):
        reading.doubt(start, end)


def _equal_to(reading: Reading, number: Decimal, start: int, end: int) -> Iterator[Fact]:
    """Every fact that is this number."""
    yield from (fact for fact in reading.facts if fact.number == number)
    clause = " ".join(reading.clause(start, end))
    yield from _rounded_to(reading, number, clause)
    for listing in (one for one in reading.lists if not is_of_a_write(reading.context, one)):
        about = frozenset({listing.noun})
        subsets = [(selector, about) for one, selector in reading.shown if one is listing and selector]
        named = [one for one in named_tests(reading.context, listing, clause) if _lasts(reading, one, start, end)]
        # A count beside a list of that many is of that list, however the words round its span of time.
        if any(value_of(reading.context, listing, f"{selector}|count") == number for selector, _ in subsets):
            named = [one for one in named if not find_holes(one.test)]
        tests = [test for test in named if not test.naming and test.score.reason is not Reason.WORD_IN_TEXT][:6]
        for test in (*tests, *map(both, combinations(tests[:4], 2))):
            subsets.append((test.selector, frozenset(stems(clause))))
        # The sum over one row is that row's own figure, and the row was found by that day's value.
        rows = {one.selector for one in tests if len(one.matches) == 1 and not _was_given(reading, one)}
        for selector, words in subsets:
            sums = (f"{path_text('|flat[*]', at)}|sum" for at in numeric_fields(reading.context, listing)[:6])
            for path, way in (("|count", Way.COUNT), *((path, Way.SUM) for path in sums if selector not in rows)):
                if number_in(value_of(reading.context, listing, selector + path)) == number:
                    own = words if way is Way.COUNT else frozenset(stems(path))
                    yield Fact(listing, selector + path, number, way, own, about=words)
        for found in (
            values_of(reading.context, listing).within(reading.text[start:end]) if len(listing.items) > 1 else ()
        ):
            if found.end == end - start and (fact := item_field(reading, listing, found.holders, start, end)).path:
                yield fact


def _rounded_to(reading: Reading, number: Decimal, clause: str) -> Iterator[Fact]:
    """The averages, and the amounts with more decimals, that give this number and that the words name."""
    places = min(20, max(0, -int(number.as_tuple().exponent)))
    rounding = f"|round({places})"
    is_average = reading.context.words(clause).say("averag\\w+|avg|mean")
    for fact in reading.facts:
        if is_average and fact.way is Way.SUM and isinstance(fact.source, Listing):
            path = fact.path.removesuffix("|sum") + "|avg" + rounding
            if number_in(value_of(reading.context, fact.source, path)) == number:
                yield fact._replace(path=path, value=number, words=fact.words | {*stems("average avg mean")})
        elif fact.number and fact.number != number and len(number.as_tuple().digits) > 1:
            is_named = fact.named_by(stems(clause)) >= 1
            if is_named and rounded(fact.number, places) == number:
                yield fact._replace(path=fact.path + rounding, value=number)


def _was_given(reading: Reading, test: Filter) -> bool:
    """Whether the prompt has each word that a test looks for."""
    asked = reading.context.words(reading.prompt)
    return all(asked.names(value) for value in test.basis.values if isinstance(value, str))


def _lasts(reading: Reading, test: Filter, start: int, end: int) -> bool:
    """Whether a test is still meant on another day: one for "failed" is, but not one for today's top label."""
    if re.search(r"<=? (?:\{\{|<<)", test.test) and not reading.context.words(*reading.clause(start, end)).say(_BEFORE):
        return False
    is_a_sort = any(not _SORTS.isdisjoint(key_words(label)) for label in test.basis.labels)
    return _was_given(reading, test) or (is_a_sort and not reading.ranks(start, end))


def _score(reading: Reading, fact: Fact, text: str, before: str, after: str) -> float:
    """How surely a number is this fact: by the words beside it, and by how unlikely the match is."""
    near = reading.context.words(before, after)
    words = [*stems(before)[-4:], *stems(after)[:4], *(["number", "iid"] if before.rstrip().endswith("#") else [])]
    score = fact.named_by(words) + 0.5 * (len(text) > 1 and text not in ("10", "100"))
    if fact.way is Way.EXTREME:
        cue = f"{MOST}|max\\w*|peak|up to" if fact.path.endswith("max") else f"{LEAST}|min\\w*"
        return score + 0.75 if near.say(cue) else 0
    is_shown = any(fact.source is one and fact.path.startswith(selector) for one, selector in reading.shown)
    if fact.way is Way.FIELD:
        is_item = isinstance(fact.source, Listing) and not fact.path.startswith("[0]")
        if is_item and (is_shown or near.say(TOTAL)) and not is_id_key(fact.key):
            score -= 0.25
        return score + 0.5 * (is_item and not fact.path.startswith(("[0]", "[?@]")))
    asked = reading.context.words(reading.prompt)
    is_wanted = asked.say("how many|count|number of" if fact.way is Way.COUNT else TOTAL)
    return score + 0.5 * (is_shown or is_wanted) + 0.25 * near.say(TOTAL) * (fact.way is Way.SUM or not score)


def _written_as(text: str, value: Json) -> str:
    """The filters that write a value with the decimals and the separators that the text gave it."""
    places = len(text.partition(".")[2])
    differs = places != len(str(value).partition(".")[2]) and places <= 20
    return f"|round({places})" * differs + "|thousands" * ("," in text)
