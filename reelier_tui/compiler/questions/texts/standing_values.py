"""Finds the words of a template that are values of the recorded day's results, and that got no hole."""

import re
from collections.abc import Iterator

from reelier_tui.base.values import as_text
from reelier_tui.compiler.analysis.heuristics import FILLER, STATE_WORDS, is_name_key, stems
from reelier_tui.compiler.extractors.repeat_paths import Medium
from reelier_tui.compiler.extractors.repeats import stands_alone
from reelier_tui.compiler.questions.facts import field_words, is_of_a_write, number_in
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.texts.reading import Reading

_MOST = 12
_LONGEST = 80


def standing_values(reading: Reading) -> list[str]:
    """The names, titles and states that stay in a text that was read, and that the prompt did not give."""
    context, text = reading.context, reading.text
    lowered = "".join(one if len(one.lower()) > 1 else one.lower() for one in text)
    tests = " ".join([*(edit.path for edit in reading.edits), *(one.text for one in reading.step.conditions)]).lower()
    words, asked, found = {*re.findall(r"\w+", lowered)}, context.words(reading.prompt), dict[str, None]()
    for value, n, shared_by in dict.fromkeys(_values(reading)):
        if not words.issuperset(re.findall(r"\w+", value)) or FILLER.issuperset(stems(value)):
            continue
        call = context.recorded(n)
        # A word that the call asked for, or that a hole tests for, is true on any day.
        if (
            asked.names(value)
            or f'"{value}"' in tests
            or (call and context.words(as_text(call.call.args)).names(value))
        ):
            continue
        for match in re.finditer(re.escape(value), lowered):
            start, end = match.span()
            if any(reading.taken[start:end]) or not stands_alone(text, start, end) or _is_syntax(reading, start, end):
                continue
            is_claimed = re.search(r"(?:\b(?:is|are|was|were|all|still)|:) *\Z", lowered[max(0, start - 12) : start])
            # In "5 open issues", the state that all have only says which list it is.
            if is_claimed or not any(edit.source is shared_by for edit in reading.edits):
                found[text[start:end]] = None
        if len(found) >= _MOST:
            break
    return list(found)


def _values(reading: Reading) -> Iterator[tuple[str, int, Listing | None]]:
    """Each short text of the results in lower case, with its step, and its list if every item has it."""
    for fact in reading.facts:
        is_label = is_name_key(fact.key) or not STATE_WORDS.isdisjoint(fact.words)
        if is_label and not isinstance(fact.source, Listing) and _is_short(fact.value):
            yield as_text(fact.value).lower(), fact.source.step, None
    for listing in (one for one in reading.lists if not is_of_a_write(reading.context, one)):
        table = reading.context.table(listing.items)
        for at, value in (pair for row in table.rows for pair in row.items() if _is_short(pair[1])):
            if len(table.rows) == 1 or len(table.holders[at, repr(value)]) < len(table.rows):
                yield as_text(value).lower(), listing.step, None
            elif not STATE_WORDS.isdisjoint(field_words(at[-1:])):
                yield as_text(value).lower(), listing.step, listing


def _is_short(value: object) -> bool:
    return isinstance(value, str) and 1 < len(value) <= _LONGEST and number_in(value) is None


def _is_syntax(reading: Reading, start: int, end: int) -> bool:
    """Whether a word is a column's name in SQL, or a key in JSON."""
    if reading.medium is Medium.SQL:
        return reading.text.count("'", 0, start) % 2 == 0
    return reading.medium is Medium.JSON and reading.text.startswith('":', end)
