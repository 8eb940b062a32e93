"""Finds the names, titles and ids in a text that an earlier result gave."""

import re
from collections.abc import Iterator, Sequence

from reelier_tui.base.values import Json, Location, as_text
from reelier_tui.compiler.analysis.heuristics import (
    STATE_WORDS,
    is_distinctive,
    is_name_key,
    stems,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.repeats import by_name, stands_alone
from reelier_tui.compiler.questions import item_choice
from reelier_tui.compiler.questions.facts import (
    Fact,
    Single,
    Way,
    field_words,
    number_in,
    value_of,
    values_of,
)
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.texts.reading import Edit, Reading
from reelier_tui.skill.paths import path_text


def read_words(reading: Reading) -> None:
    """Holes for names, titles and ids. A plain word needs its field's name or its record beside it."""
    found = [*_single_words(reading), *_item_words(reading)]
    found.sort(key=lambda one: (not is_distinctive(reading.text[one[0] : one[1]]), one[0] - one[1], -one[2]))
    for start, end, named, fact in found:
        value = reading.text[start:end]
        if not reading.is_free(start, end) or reading.was_asked(value):
            continue
        is_label = isinstance(fact.source, Listing) or is_name_key(fact.key) or not STATE_WORDS.isdisjoint(fact.words)
        is_beside = is_label and any(_record(edit.source, edit.path) == _record(*fact[:2]) for edit in reading.edits)
        if not (is_distinctive(value) or named >= 1 or is_beside):
            continue
        if isinstance(fact.source, Listing) and not fact.path:
            reading.doubt(start, end)
        else:
            reading.fill(Edit(start, end, fact.source, fact.path))


def _single_words(reading: Reading) -> Iterator[tuple[int, int, float, Fact]]:
    for fact in reading.facts:
        if isinstance(fact.value, str) and fact.number is None and len(fact.value) > 1 and fact.value in reading.text:
            for found in re.finditer(re.escape(fact.value), reading.text):
                if stands_alone(reading.text, *found.span(), "-./:@"):
                    yield *found.span(), _labels(reading, fact, *found.span()), fact


def _labels(reading: Reading, fact: Fact, start: int, end: int) -> float:
    """How well the words just before a value name its field."""
    mention = ["login", "username", "handle"] if reading.text[:start].endswith("@") else []
    return fact._replace(about=frozenset()).named_by([*stems(reading.clause(start, end)[0])[-3:], *mention])


def _item_words(reading: Reading) -> Iterator[tuple[int, int, float, Fact]]:
    for listing in (one for one in reading.lists if len(one.items) > 1):
        for start, end, holders in values_of(reading.context, listing).within(reading.text)[:200]:
            is_word = number_in(reading.text[start:end]) is None and stands_alone(reading.text, start, end, "/@")
            if is_word and reading.is_free(start, end):
                fact = item_field(reading, listing, holders, start, end)
                is_own = len({index for index, _ in holders}) == 1
                if is_own or fact.path:
                    is_ranked = is_own and fact.path.startswith("|m") and reading.ranks(start, end)
                    yield start, end, _labels(reading, fact, start, end) + is_ranked, fact


def item_field(
    reading: Reading, listing: Listing, holders: Sequence[tuple[int, Location]], start: int, end: int
) -> Fact:
    """The field of one item among several. Its path is empty if nothing says why that item."""
    sentence, near = reading.sentence(start, end), " ".join(reading.clause(start, end))
    indexes = list(dict.fromkeys(index for index, _ in holders))
    chosen, selector = item_choice.one_of(reading.context, listing, indexes, sentence, reading.prompt)
    at = by_name([at for index, at in holders if index == chosen], near)[0]
    path = path_text(selector, at) if selector else ""
    path = path if path and as_text(value_of(reading.context, listing, path)) == reading.text[start:end] else ""
    return Fact(listing, path, reading.text[start:end], Way.FIELD, field_words(at), key_of(at))


def _record(source: Listing | Single, path: str) -> Json:
    """A key that is the same for two values of one record."""
    return (
        (source.step, source.expression.rpartition(".")[0])
        if isinstance(source, Single)
        else (source, path.rpartition(".")[0])
    )
