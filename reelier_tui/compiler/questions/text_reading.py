"""Finds what each list, name and number in a write's text was taken from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, Location, as_text
from reelier_tui.compiler.analysis.dates import find_dates
from reelier_tui.compiler.analysis.heuristics import (
    STATE_WORDS,
    is_distinctive,
    is_hard_id,
    is_id_key,
    is_name_key,
    key_words,
    stems,
)
from reelier_tui.compiler.analysis.literals import Stretch, key_of
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NUMBER_WORDS, RANKED
from reelier_tui.compiler.extractors.jsonpath_filters import Filter, both
from reelier_tui.compiler.extractors.repeat_paths import Medium, filters_for
from reelier_tui.compiler.extractors.repeats import ORDINAL, ROW, Repeat, Values, by_name, repeats, stands_alone
from reelier_tui.compiler.extractors.scoring import Reason
from reelier_tui.compiler.extractors.subsets import Support
from reelier_tui.compiler.questions import item_choice
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.facts import (
    Fact,
    Single,
    Way,
    facts_of,
    field_words,
    hints_from,
    is_of_a_write,
    named_tests,
    number_in,
    numeric_fields,
    value_of,
)
from reelier_tui.compiler.questions.listings import Listing, explanations, listings
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.language.filters.numbers import rounded
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import path_text

_MOST_UNEXPLAINED = 12
UNKNOWN = "\ufffc"
"""Stands in a text for a hole that the recording cannot fill."""
_MONTHS = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
_MONTH = f"(?:{_MONTHS}|Nov(?:ember)?|Dec(?:ember)?)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPOKEN_DATE = re.compile(
    rf"\b(?:(?:{_DAY} {_MONTH}|{_MONTH}\.? {_DAY})(?:,? \d{{4}})?|{_MONTH} \d{{4}}"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|January|February|April|June|July|August|September|October|November|December)\b"
)
_FIGURE = re.compile(
    rf"(?<!\w)(?:(?P<number>(?:(?<![^\s(:=])-)?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)(?:ms|[smhdx]|[KMGT]i?B)?(?!\w|[-.:]\w|/(?!\d+\b(?!/))\w)"
    rf"|(?P<word>(?i:{'|'.join(NUMBER_WORDS[2:])}))\b|(?![^\W\d]+:\d)(?=[\w./:-]{{0,200}}?\d)\w[\w./:-]*(?<![.:-]))"
)
_SORTS = STATE_WORDS | word_set("label tag type kind category severity priority level")
"""The fields whose values are the same from day to day, so that a report may count by one."""
_BEFORE = r"before|old\w*|earlier|over|overdue|past due|late|ago|more than|stale|idle|inactive|expired|not?|without"
_TOTAL = r"totals?|sum|overall|altogether|combined|in all"


class Edit(NamedTuple):
    """A hole for a span of the text as it was sent."""

    start: int
    end: int
    source: Listing | Single
    path: str
    is_list: bool = False


@dataclass
class Reading:
    """One pass over a text: its lists first, then its names and ids, then its numbers."""

    context: Context
    step: Step
    text: str
    medium: Medium
    steps: Sequence[int]
    key: str
    """The argument's name, where the value has no words of its own to name it."""
    edits: list[Edit] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)
    shown: list[tuple[Listing, str]] = field(default_factory=list)
    """The lists, each with its selector, that the text writes out or an earlier step loops over."""

    def __post_init__(self) -> None:
        self.prompt = self.context.prompt(self.step.n)
        self.facts = [fact for n in self.steps for fact in facts_of(self.context, n)]
        self.lists = [one for n in self.steps for one in listings(self.context, n) if one.items]
        self.taken = bytearray(len(self.text))

    def read(self, holes: Sequence[tuple[int, int]], location: Location) -> None:
        self._lists(holes)
        whole = Stretch(location, self.text, range(len(self.text) + 1), False, False)
        # A date has a question of its own.
        for start, end in (*holes, *(one.literal[1:3] for one in find_dates(whole, self.context.time_of(self.step.n)))):
            self._take(start, end)
        self.shown += item_choice.looped_over(self.context, self.steps, self.step.n, self.lists)
        self._words()
        for date in _SPOKEN_DATE.finditer(self.text):
            if self._is_free(*date.span()) and not self._was_asked(date[0]):
                self._doubt(*date.span())
        for figure in _FIGURE.finditer(self.text):
            if len(self.unexplained) < _MOST_UNEXPLAINED and self._is_free(*figure.span()):
                self._figure(figure)
        # A number shows which record a plain word beside it came from.
        self._words()
        self._rows_left()

    def _is_free(self, start: int, end: int) -> bool:
        return not any(self.taken[start:end])

    def _take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def _fill(self, edit: Edit) -> None:
        self.edits.append(edit)
        self._take(edit.start, edit.end)

    def _doubt(self, start: int, end: int) -> None:
        self.unexplained.append(self.text[start:end].strip())
        self._take(start, end)

    def _was_asked(self, part: str) -> bool:
        return bool(re.search(rf"(?i)(?<!\w)(?<!\d[.,]){re.escape(part)}(?!\w|[.,]\d)", self.prompt))

    def _values(self, listing: Listing) -> Values:
        return self.context.cached(("values", listing), lambda: Values(self.context.table(listing.items)))

    def _clause(self, start: int, end: int) -> tuple[str, str]:
        """The words before and after a span, as far as they belong to it and to no other number."""
        before = re.split(r"[\n;,(]|[.!?] |\d+(?: [a-z]+)?| and ", self.text[max(0, start - 60) : start])[-1]
        rest = re.sub(r"\A(?:/| (?:out )?of (?:the )?)\d+", "", self.text[end : end + 60])
        after = re.split(r"[\n;,)|]|[.!?](?:\s|\Z)| and |\d+(?!\d* (?:hour|day|week|month))", rest)[0]
        # In "3 of 3 jobs passed", only the first number counts those that did.
        if re.search(r"\d(?:/| (?:out )?of (?:the )?)\Z", self.text[max(0, start - 16) : start]):
            before, after = "total", re.split(r"\b(?:\w+(?:ed|ing)|are|were|is|ha(?:ve|s|d))\b", after)[0]
        if self.medium is Medium.SQL:
            before += " " + item_choice.column_at(self.text, start)
        return f"{before} {' '.join(key_words(self.key))}", after

    def _sentence(self, start: int, end: int) -> str:
        before = re.split(r"\n|[.!?;] ", self.text[max(0, start - 120) : start])[-1]
        return before + self.text[start:end] + re.split(r"\n|[.!?;](?:\s|\Z)", self.text[end : end + 120])[0]

    def _lists(self, holes: Sequence[tuple[int, int]]) -> None:
        counted = {
            tally: (one, path)
            for one in self.lists
            for tally, path in self.context.cached(("tallies", one), partial(item_choice.tallies, self.context, one))
            if all(group["name"] in self.text for group in tally.items)
        }
        found = [(repeat, one) for one in (*self.lists, *counted) for repeat in repeats(self.text, self._values(one))]
        found.sort(key=lambda pair: self._rank(*pair))
        for repeat, listing in found:
            cuts = any(start < edge < end for start, end in holes for edge in (repeat.start, repeat.end))
            part = self.text[repeat.start : repeat.end]
            if cuts or not self._is_free(repeat.start, repeat.end) or UNKNOWN in part or self._was_asked(part):
                continue
            if any(start <= repeat.start and repeat.end <= end for start, end in holes):
                continue
            if len(repeat.items) == 1 and not self._is_a_list_of_one(repeat):
                continue
            selector = self._selector(repeat, listing)
            start, filters = filters_for(repeat, self.text, self.medium)
            source, head = counted.get(listing, (listing, ""))
            if selector is None or value_of(self.context, source, head + selector + filters) is MISSING:
                self._doubt(repeat.start, repeat.end)
                continue
            self._fill(Edit(start, repeat.end, source, head + selector + filters, is_list=True))
            self.shown.append((source, "" if head else selector))
            fixed = re.sub(r"https?://\S+", " ", " ".join(repeat.pattern.texts))
            self.unexplained += (one[0] for one in _FIGURE.finditer(fixed) if not self._was_asked(one[0]))

    def _rank(self, repeat: Repeat, listing: Listing) -> tuple[int, ...]:
        """Puts first the repeat that covers most, with the least fixed text, from the closest list that was read."""
        fixed = len("".join(repeat.pattern.texts))
        return repeat.start - repeat.end, fixed, is_of_a_write(self.context, listing), len(listing.items)

    def _is_a_list_of_one(self, repeat: Repeat) -> bool:
        """Whether a row stands alone and is mostly an item's values. One among others is a line of a form."""
        above = self.text[: repeat.start].removesuffix("\n").rpartition("\n")[2]
        below = self.text[repeat.end + 1 :].partition("\n")[0]
        others = [line for line in (above, below) if ROW.match(line) and not re.search(rf"(?i){_TOTAL}|---", line)]
        return not others and len(stems(" ".join(repeat.pattern.texts))) <= 2 * len(repeat.pattern.fields)

    def _selector(self, repeat: Repeat, listing: Listing) -> str | None:
        """What gives a repeat's items in their order, or None if nothing that was said explains them."""
        above = self.text[max(0, repeat.start - 200) : repeat.start].rstrip().rpartition("\n")[2]
        taken, wanted = frozenset(repeat.items), [listing.items[index] for index in repeat.items]
        looped = item_choice.looped_over(self.context, self.steps, self.step.n, [listing])
        selectors = [selector for _, selector in looped]
        for words in ((above,), (self.prompt, above)):
            found = explanations(self.context, listing, taken, hints_from(self.context, listing.step, *words))
            selectors += [one.selector for one in found if one.support is Support.SHOWN and one.selector]
        if len(taken) == len(listing.items):
            shared = [
                test
                for test in named_tests(self.context, listing, above)
                if test.matches == taken and test.basis.values
            ]
            selectors += [*(test.selector for test in shared[:1] if not test.naming), ""]
        for selector in dict.fromkeys(selectors):
            for order in item_choice.orders(self.context, listing, repeat, f"{self.prompt}\n{above}"):
                if value_of(self.context, listing, f"{selector}{order}|flat") == wanted:
                    return (
                        selector
                        + order
                        + "|flat" * (selector.startswith("[?") and selector.endswith("]") and not order)
                    )
        return None

    def _words(self) -> None:
        """Holes for names, titles and ids. A plain word needs its field's name or its record beside it."""
        found = [*self._single_words(), *self._item_words()]
        found.sort(key=lambda one: (not is_distinctive(self.text[one[0] : one[1]]), one[0] - one[1], -one[2]))
        for start, end, named, fact in found:
            value = self.text[start:end]
            if not self._is_free(start, end) or self._was_asked(value):
                continue
            is_label = (
                isinstance(fact.source, Listing) or is_name_key(fact.key) or not STATE_WORDS.isdisjoint(fact.words)
            )
            is_beside = is_label and any(_record(edit.source, edit.path) == _record(*fact[:2]) for edit in self.edits)
            if not (is_distinctive(value) or named >= 1 or is_beside):
                continue
            if isinstance(fact.source, Listing) and not fact.path:
                self._doubt(start, end)
            else:
                self._fill(Edit(start, end, fact.source, fact.path))

    def _single_words(self) -> Iterator[tuple[int, int, float, Fact]]:
        for fact in self.facts:
            if isinstance(fact.value, str) and fact.number is None and len(fact.value) > 1 and fact.value in self.text:
                for found in re.finditer(re.escape(fact.value), self.text):
                    if stands_alone(self.text, *found.span(), "-./:@"):
                        yield *found.span(), self._labels(fact, *found.span()), fact

    def _labels(self, fact: Fact, start: int, end: int) -> float:
        """How well the words just before a value name its field."""
        mention = ["login", "username", "handle"] if self.text[:start].endswith("@") else []
        return fact._replace(about=frozenset()).named_by([*stems(self._clause(start, end)[0])[-3:], *mention])

    def _item_words(self) -> Iterator[tuple[int, int, float, Fact]]:
        for listing in (one for one in self.lists if len(one.items) > 1):
            for start, end, holders in self._values(listing).within(self.text)[:200]:
                is_word = number_in(self.text[start:end]) is None and stands_alone(self.text, start, end, "/@")
                if is_word and self._is_free(start, end):
                    fact = self._item_field(listing, holders, start, end)
                    is_own = len({index for index, _ in holders}) == 1
                    if is_own or fact.path:
                        is_ranked = is_own and fact.path.startswith("|m") and self._ranks(start, end)
                        yield start, end, self._labels(fact, start, end) + is_ranked, fact

    def _ranks(self, start: int, end: int) -> bool:
        return self.context.words(self._sentence(start, end)).say(f"{RANKED}|{item_choice.LEADS}")

    def _item_field(self, listing: Listing, holders: Sequence[tuple[int, Location]], start: int, end: int) -> Fact:
        """The field of one item among several. Its path is empty if nothing says why that item."""
        sentence, near = self._sentence(start, end), " ".join(self._clause(start, end))
        indexes = list(dict.fromkeys(index for index, _ in holders))
        chosen, selector = item_choice.one_of(self.context, listing, indexes, sentence, self.prompt)
        at = by_name([at for index, at in holders if index == chosen], near)[0]
        path = path_text(selector, at) if selector else ""
        path = path if path and as_text(value_of(self.context, listing, path)) == self.text[start:end] else ""
        return Fact(listing, path, self.text[start:end], Way.FIELD, field_words(at), key_of(at))

    def _figure(self, figure: re.Match[str]) -> None:
        start, end = figure.span("number") if figure["number"] else figure.span()
        text, line_start = self.text[start:end], self.text.rfind("\n", 0, start) + 1
        if (ordinal := ORDINAL.match(self.text, line_start)) and ordinal.end() == end:
            return
        if not (figure["number"] or figure["word"]):
            is_term = re.fullmatch(r"[A-Za-z_]+\d{1,3}[A-Za-z_]*|(?i:utf-8)", text) and not is_hard_id(text)
            if not is_term and not self._was_asked(text):
                self._doubt(start, end)
            return
        number = Decimal(NUMBER_WORDS.index(text.lower()) if figure["word"] else text.replace(",", ""))
        before, after = self._clause(start, end)
        phrases = (" ".join([*before.split()[-1:], text]), " ".join([text, *after.split()[:1]]))
        if any(" " in phrase and self._was_asked(phrase) for phrase in phrases):
            return
        scored = [(self._score(fact, text, before, after), fact) for fact in self._equal_to(number, start, end)]
        score, fact = max(scored, key=lambda pair: (pair[0], -pair[1].way), default=(0, None))
        rivals = {
            one[:2]
            for other, one in scored
            if fact and other == score and one.way is fact.way is Way.FIELD and not is_id_key(one.key)
        }
        if fact and len(rivals) < 2 and score >= (1 if figure["word"] or self._was_asked(text) else 0.5):
            self._fill(Edit(start, end, fact.source, fact.path + _written_as(text, fact.value)))
        elif not self._was_asked(text) and not (figure["word"] and not fact):
            self._doubt(start, end)

    def _equal_to(self, number: Decimal, start: int, end: int) -> Iterator[Fact]:
        """Every fact that is this number."""
        yield from (fact for fact in self.facts if fact.number == number)
        clause = " ".join(self._clause(start, end))
        yield from self._rounded_to(number, clause)
        for listing in (one for one in self.lists if not is_of_a_write(self.context, one)):
            about = frozenset({listing.noun})
            subsets = [(selector, about) for one, selector in self.shown if one is listing and selector]
            named = [one for one in named_tests(self.context, listing, clause) if self._lasts(one, start, end)]
            # A count beside a list of that many is of that list, however the words round its span of time.
            if any(value_of(self.context, listing, f"{selector}|count") == number for selector, _ in subsets):
                named = [one for one in named if not find_holes(one.test)]
            tests = [test for test in named if not test.naming and test.score.reason is not Reason.WORD_IN_TEXT][:6]
            for test in (*tests, *map(both, combinations(tests[:4], 2))):
                subsets.append((test.selector, frozenset(stems(clause))))
            # The sum over one row is that row's own figure, and the row was found by that day's value.
            rows = {one.selector for one in tests if len(one.matches) == 1 and not self._was_given(one)}
            for selector, words in subsets:
                sums = (f"{path_text('|flat[*]', at)}|sum" for at in numeric_fields(self.context, listing)[:6])
                for path, way in (("|count", Way.COUNT), *((path, Way.SUM) for path in sums if selector not in rows)):
                    if number_in(value_of(self.context, listing, selector + path)) == number:
                        own = words if way is Way.COUNT else frozenset(stems(path))
                        yield Fact(listing, selector + path, number, way, own, about=words)
            for found in self._values(listing).within(self.text[start:end]) if len(listing.items) > 1 else ():
                if found.end == end - start and (fact := self._item_field(listing, found.holders, start, end)).path:
                    yield fact

    def _rounded_to(self, number: Decimal, clause: str) -> Iterator[Fact]:
        """The averages, and the amounts with more decimals, that give this number and that the words name."""
        places = min(20, max(0, -int(number.as_tuple().exponent)))
        rounding = f"|round({places})"
        is_average = self.context.words(clause).say("averag\\w+|avg|mean")
        for fact in self.facts:
            if is_average and fact.way is Way.SUM and isinstance(fact.source, Listing):
                path = fact.path.removesuffix("|sum") + "|avg" + rounding
                if number_in(value_of(self.context, fact.source, path)) == number:
                    yield fact._replace(path=path, value=number, words=fact.words | {*stems("average avg mean")})
            elif fact.number and fact.number != number and len(number.as_tuple().digits) > 1:
                is_named = fact.named_by(stems(clause)) >= 1
                if is_named and rounded(fact.number, places) == number:
                    yield fact._replace(path=fact.path + rounding, value=number)

    def _was_given(self, test: Filter) -> bool:
        """Whether the prompt has each word that a test looks for."""
        asked = self.context.words(self.prompt)
        return all(asked.names(value) for value in test.basis.values if isinstance(value, str))

    def _lasts(self, test: Filter, start: int, end: int) -> bool:
        """Whether a test means the same on another day: "failed" does, but not a name, nor the commonest label."""
        if re.search(r"<=? (?:\{\{|<<)", test.test) and not self.context.words(*self._clause(start, end)).say(_BEFORE):
            return False
        is_a_sort = any(not _SORTS.isdisjoint(key_words(label)) for label in test.basis.labels)
        return self._was_given(test) or (is_a_sort and not self._ranks(start, end))

    def _score(self, fact: Fact, text: str, before: str, after: str) -> float:
        """How surely a number is this fact: by the words beside it, and by how unlikely the match is."""
        near = self.context.words(before, after)
        words = [*stems(before)[-4:], *stems(after)[:4], *(["number", "iid"] if before.rstrip().endswith("#") else [])]
        score = fact.named_by(words) + 0.5 * (len(text) > 1 and text not in ("10", "100"))
        if fact.way is Way.EXTREME:
            cue = f"{MOST}|max\\w*|peak|up to" if fact.path.endswith("max") else f"{LEAST}|min\\w*"
            return score + 0.75 if near.say(cue) else 0
        is_shown = any(fact.source is one and fact.path.startswith(selector) for one, selector in self.shown)
        if fact.way is Way.FIELD:
            is_item = isinstance(fact.source, Listing) and not fact.path.startswith("[0]")
            if is_item and (is_shown or near.say(_TOTAL)) and not is_id_key(fact.key):
                score -= 0.25
            return score + 0.5 * (is_item and not fact.path.startswith(("[0]", "[?@]")))
        asked = self.context.words(self.prompt)
        is_wanted = asked.say("how many|count|number of" if fact.way is Way.COUNT else _TOTAL)
        return score + 0.5 * (is_shown or is_wanted) + 0.25 * near.say(_TOTAL) * (fact.way is Way.SUM or not score)

    def _rows_left(self) -> None:
        """Names the rows that stand beside a list's hole, or in a table with no hole, and that nothing gave."""
        lines = list(re.finditer(r"(?m)^.*$", self.text))
        edges = {edge for edit in self.edits if edit.is_list for edge in (edit.start - 1, edit.end + 1)}
        in_body = False
        for line in lines:
            is_rule = bool(re.fullmatch(r"\s*\|[-| :]+", line[0]))
            in_body = is_rule or (in_body and line[0].lstrip().startswith("|"))
            is_beside = ROW.match(line[0]) and not edges.isdisjoint(line.span())
            if (in_body or is_beside) and not is_rule and self._is_free(*line.span()) and not self._was_asked(line[0]):
                self._doubt(*line.span())


def _written_as(text: str, value: Json) -> str:
    """The filters that write a value with the decimals and the separators that the text gave it."""
    places = len(text.partition(".")[2])
    differs = places != len(str(value).partition(".")[2]) and places <= 20
    return f"|round({places})" * differs + "|thousands" * ("," in text)


def _record(source: Listing | Single, path: str) -> Json:
    """What tells apart the records that values are taken from."""
    return (
        (source.step, source.expression.rpartition(".")[0])
        if isinstance(source, Single)
        else (source, path.rpartition(".")[0])
    )
