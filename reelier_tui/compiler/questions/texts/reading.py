"""A write's text while it is read: the earlier results that it may report, and the parts explained so far."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reelier_tui.compiler.analysis.heuristics import (
    key_words,
)
from reelier_tui.compiler.extractors.hints import NUMBER_WORDS, RANKED
from reelier_tui.compiler.extractors.repeat_paths import Medium
from reelier_tui.compiler.questions import item_choice
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.facts import (
    Single,
    facts_of,
)
from reelier_tui.compiler.questions.listings import Listing, listings
from reelier_tui.skill.model import Step

UNKNOWN = "\ufffc"
"""Stands in a text for a hole that the recording cannot fill."""
FIGURE = re.compile(
    rf"(?<!\w)(?:(?P<number>(?:(?<![^\s(:=])-)?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)(?:ms|[smhdx]|[KMGT]i?B)?(?!\w|[-.:]\w|/(?!\d+\b(?!/))\w)"
    rf"|(?P<word>(?i:{'|'.join(NUMBER_WORDS[2:])}))\b|(?![^\W\d]+:\d)(?=[\w./:-]{{0,200}}?\d)\w[\w./:-]*(?<![.:-]))"
)
TOTAL = r"totals?|sum|overall|altogether|combined|in all"


class Edit(NamedTuple):
    """A hole for a span of the text as it was sent."""

    start: int
    end: int
    source: Listing | Single
    path: str
    is_list: bool = False


@dataclass
class Reading:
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

    def is_free(self, start: int, end: int) -> bool:
        """Whether no part of a span has a hole or a doubt yet."""
        return not any(self.taken[start:end])

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def fill(self, edit: Edit) -> None:
        self.edits.append(edit)
        self.take(edit.start, edit.end)

    def doubt(self, start: int, end: int) -> None:
        """Records that a span looks like that day's data, and that nothing explains it."""
        self.unexplained.append(self.text[start:end].strip())
        self.take(start, end)

    def was_asked(self, part: str) -> bool:
        """Whether the prompt has this part, which is then the same on any day."""
        return bool(re.search(rf"(?i)(?<!\w)(?<!\d[.,]){re.escape(part)}(?!\w|[.,]\d)", self.prompt))

    def clause(self, start: int, end: int) -> tuple[str, str]:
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

    def sentence(self, start: int, end: int) -> str:
        before = re.split(r"\n|[.!?;] ", self.text[max(0, start - 120) : start])[-1]
        return before + self.text[start:end] + re.split(r"\n|[.!?;](?:\s|\Z)", self.text[end : end + 120])[0]

    def ranks(self, start: int, end: int) -> bool:
        """Whether the sentence around a span speaks of the most, the least, the latest or the like."""
        return self.context.words(self.sentence(start, end)).say(f"{RANKED}|{item_choice.LEADS}")
