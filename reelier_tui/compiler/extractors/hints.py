"""What the user and the agent said around a choice from a list, and the cue words to look for in it."""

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


class Hints(NamedTuple):
    """The words that may explain one choice from one result."""

    asked: Words
    """The request: what was said before the list came, and so cannot be a mere report of its content."""
    said: Words
    """The agent's remarks between the list and the call that used its item."""
    tool: Words = Words()
    """The name of the tool that took the value: `query_loki_logs` wants the source called Loki."""
    paging: bool = False
    """Whether the list's own tool was called again, to go on after an item."""
    days: Mapping[str, str] = {}
    """The holes of the days that were spoken of, such as today, by their dates."""
    searched: frozenset[str] = frozenset()
    """The words of the prompt that were passed to the list's own call, so the server has already filtered by them."""
    today: str = ""
    """The date of the recording, if it is among `days`."""

    def say(self, pattern: str) -> bool:
        return self.asked.say(pattern) or self.said.say(pattern)
