"""What was said around a choice from a list, and how well a way of choosing is explained by it."""

from collections.abc import Mapping
from typing import NamedTuple

from reelier_tui.compiler.analysis.heuristics import Words

NEWEST = "latest|newest|most recent(?:ly)?|last(?! (?:\\d|week|month|day|hour|night|year))"
OLDEST = "oldest|earliest"
MOST = "highest|most(?! recent)|largest|biggest|slowest|longest|busiest|worst|top|best|noisiest|heaviest"
LEAST = "lowest|least|fewest|smallest|cheapest|fastest|shortest"
RANKED = f"{NEWEST}|{OLDEST}|{MOST}|{LEAST}|first|next"
NEGATED = (
    r"(?<!if )(?<!or )not|\w+n['’]t|unhealthy|unsuccessful|unfinished"
    r"|fail\w*|crash\w*|broken|wrong|stuck|problems?|other than|except"
)
MEANT = 3.0
"""The score from which a choice says why the item was taken, and not only where it stood."""


class Hints(NamedTuple):
    asked: Words
    """What was said before the list came: that cannot be a mere report of what was in it."""
    said: Words
    tool: Words = Words()
    """The name of the tool that took the value: `query_loki_logs` wants the source called Loki."""
    paging: bool = False
    """Whether the list's own tool was called again, to go on after an item."""
    days: Mapping[str, str] = {}
    """The holes of the days that were spoken of, such as today, by their dates."""
    searched: frozenset[str] = frozenset()
    """The words of the prompt that the list's own call was given, so that the server has chosen by them already."""

    def say(self, pattern: str) -> bool:
        return self.asked.say(pattern) or self.said.say(pattern)


class Choice(NamedTuple):
    segment: str
    meaning: str
    score: float
