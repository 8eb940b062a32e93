"""An agent's closing words, prepared for testing which values they report."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import pairwise

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, as_text
from reelier_tui.compiler.analysis.heuristics import COMMON_VALUES, FILLER, is_distinctive, is_small_number, words_in
from reelier_tui.compiler.extractors.hints import NUMBER_WORDS

_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,20})(?:\.\d{1,20})?(?!\d)")
_NO_FIGURE = re.compile(r"(?m)^\W{0,4}\d+[.)] |https?://\S+|#\d+|\d+(?:[-/:T]\d+)+|\d+(?:\.\d+){2,}|\b(?:19|20)\d\d\b")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_OPENING = 8
"""So many words of a long text stand for it, since a report often cuts it short."""


def words_of(text: str) -> list[str]:
    return words_in(text.lower())


def amount(value: Json) -> Decimal | None:
    """The number that a value is or spells."""
    text = as_text(value) if is_number(value) else value
    return Decimal(text) if isinstance(text, str) and re.fullmatch(r"-?\d{1,20}(?:\.\d{1,20})?", text) else None


def is_telling(value: Json) -> bool:
    """Whether a text can hardly hold the value by chance."""
    if isinstance(value, bool) or value is None:
        return False
    text = as_text(value)
    if amount(value) is not None:
        return not is_small_number(text) or "." in text
    return is_distinctive(text[:200]) or (len(text) > 6 and " " in text.strip())


class Report:
    def __init__(self, text: str) -> None:
        self.text = text
        self._listed = words_of(text)
        self.words = frozenset(self._listed)

    def says(self, value: Json) -> bool:
        """Whether the text has the value, in any case and punctuation, rounded, or as a date in words."""
        if not self.words:
            return False
        if (number := amount(value)) is not None:
            return self.has_number(number)
        if not isinstance(value, str):
            return False
        if date := re.match(r"(\d{4})-(0[1-9]|1[012])-(\d\d)", value):
            month, day = _MONTHS[int(date[2]) - 1], str(int(date[3]))
            return date[0] in self.text or (month, day) in self._days
        if link := re.match(r"https?://[^/\s]+/\S+\Z", value):
            # All of a server's links open alike.
            address = link[0].partition("://")[2].rstrip("/")
            return address in self.text and bool(re.search(re.escape(address) + r"/?(?![\w/-])", self.text))
        wanted = tuple(words_of(value[:300])[:_OPENING])
        return not FILLER.issuperset(wanted) and self.words.issuperset(wanted) and wanted in self._phrases

    def says_all_of(self, value: Json) -> bool:
        """As `says`, but a long text's opening is not enough."""
        if not self.says(value):
            return False
        wanted = words_of(value[:2000]) if isinstance(value, str) else []
        return len(wanted) <= _OPENING or tuple(wanted[-_OPENING:]) in self._phrases

    def retells(self, value: Json) -> bool:
        """Whether the text has a good part of a long value's words, as a summary of it would."""
        if not self.words or not isinstance(value, str) or value.count(" ") < 5:
            return False
        own = {word for word in words_of(value[:2000]) if len(word) > 3} - FILLER - COMMON_VALUES
        return len(own & self.words) >= max(3, min(len(own) // 2, 15))

    def say(self, pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{pattern})\b", self.text))

    def has_number(self, number: Decimal) -> bool:
        return not self.numbers.isdisjoint(spellings(number))

    @cached_property
    def numbers(self) -> frozenset[Decimal]:
        return _numbers(self.text)

    @cached_property
    def figures(self) -> frozenset[Decimal]:
        """The numbers that may be amounts, in digits or words: no part of a date, an address or a numbered list."""
        spelt = {Decimal(number) for number, word in enumerate(NUMBER_WORDS) if word in self.words and word != "one"}
        return _numbers(_NO_FIGURE.sub(" ", self.text)) | spelt

    @cached_property
    def references(self) -> frozenset[str]:
        """The numbers that are written as an item's: `#12`, `issue 12`, or first in a table's row."""
        marked = r"(?im)(?:[#!]|\b(?:id|no|number|issue|pr|ticket|order|run|job|build)\W{1,3}|^\|\W{0,4})(\d+)\b"
        return frozenset(re.findall(marked, self.text))

    @cached_property
    def _phrases(self) -> frozenset[tuple[str, ...]]:
        words = self._listed
        return frozenset(tuple(words[at : at + size]) for size in range(1, _OPENING + 1) for at in range(len(words)))

    @cached_property
    def _days(self) -> frozenset[tuple[str, str]]:
        short = [word[:3] if word.isalpha() else word.rstrip("stndrh").lstrip("0") for word in self._listed]
        return frozenset((*pairwise(short), *pairwise(reversed(short))))


def spellings(number: Decimal) -> Iterable[Decimal]:
    """The number without its sign, and rounded as a report might round it."""
    number = abs(number)
    if number == number.to_integral_value():
        return (number,)
    places = ("0.001", "0.01", "0.1", "1")[: 4 if number >= 10 else 3]
    return (number, *(number.quantize(Decimal(place), ROUND_HALF_UP) for place in places))


def _numbers(text: str) -> frozenset[Decimal]:
    return frozenset(Decimal(found.replace(",", "")) for found in _NUMBER.findall(text))
