"""What the user and the agent said around a choice from a list, and the cue words to look for in it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from reelier_tui.compiler.analysis.heuristics import FILLER, Words, singular

NEWEST = "latest|newest|most recent(?:ly)?|last(?! (?:\\d|week|month|day|hour|night|year))"
OLDEST = "oldest|earliest|soonest|due (?:next|first)|next due"
MOST = "highest|most(?! recent)|largest|biggest|slowest|longest|busiest|worst|top|best|noisiest|heaviest"
LEAST = "lowest|least|fewest|smallest|cheapest|fastest|shortest"
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNTS = {"a": 1, "an": 1, "last": 1, "past": 1, "couple of": 2, "twelve": 12, "fourteen": 14, "thirty": 30}
_UNITS = {unit: (unit, 1) for unit in ("hour", "day", "week", "month", "year")} | {
    "hr": ("hour", 1),
    "h": ("hour", 1),
    "d": ("day", 1),
    "wk": ("week", 1),
    "fortnight": ("week", 2),
}
_SHORT = 30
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
    cutoffs: Mapping[str, str] = {}
    """The holes for the spans of time that were spoken of, such as `{{today-30d}}`, each with its recorded value."""
    bounded: bool = False
    """Whether the list's own call had a date or a comparison, so the server has already applied a bound."""
    about: frozenset[str] = frozenset()
    """The words for the list's items."""

    def ranks(self, cue: str = RANKED) -> bool:
        """Whether the words rank the items. In a long text the cue must stand near a word for them."""
        if not self.say(cue):
            return False
        items = "(?:" + "|".join(["one", "result", "hit", *map(re.escape, sorted(self.about))]) + ")(?:e?s)?"
        near = rf"(?:{cue})(?: [\w-]+){{0,3}} {items}|{items}(?: [\w-]+){{0,4}} (?:{cue})|the (?:{cue})(?=\W*\Z)"
        # "First" and "next" are mostly about the plan, and "best" is a judgement.
        anywhere = rf"(?:{cue})(?<!first)(?<!next)(?<!best)"
        return any(
            words.say(f"{near}|{anywhere}" if len(words.stems) < _SHORT else near) and not words.say("best match\\w*")
            for words in (self.asked, self.said)
        )

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """The request's quoted phrases and its words, which a text may be searched for. True marks the former."""
        return _parts(self.asked.text, self.searched)

    def counts(self, count: int) -> bool:
        """Whether the words ask for this many of a ranking: "the top 3", "the three oldest"."""
        number = f"(?:{count}|{NUMBER_WORDS[count]})" if count < len(NUMBER_WORDS) else str(count)
        return self.say(rf"(?:{RANKED}|last) {number}(?! (?:hour|day|week|month))|{number}(?: \w+){{0,3}} (?:{RANKED})")

    def say(self, pattern: str) -> bool:
        return self.asked.say(pattern) or self.said.say(pattern)


def spoken_spans(asked: Words) -> list[str]:
    """The clock expressions for the times that a request counts from: `today-30d` for "in the last 30 days"."""
    found = []
    numbers = {word: number for number, word in enumerate(NUMBER_WORDS)} | _AMOUNTS
    spans = rf"\b(\d{{1,3}}|{'|'.join(numbers)})(?:\+? ?|-| (?:or more|full|whole) )({'|'.join(_UNITS)})s?\b"
    for amount, spoken in re.findall(spans, asked.text):
        if len(spoken) == 1 and not amount.isdigit():
            continue
        unit, times = _UNITS[spoken]
        count = times * (numbers.get(amount) or (int(amount) if amount.isdigit() else 0))
        span = {"hour": f"{count}h", "day": f"{count}d", "week": f"{count * 7}d", "month": f"{count}mo"}
        signs = "+-" if asked.say(r"next|coming|due|expir\w+") else "-"
        found += [f"{'now' if unit == 'hour' else 'today'}{sign}{span.get(unit, f'{count * 12}mo')}" for sign in signs]
    starts = {"this week": "week_start", "this month": "month_start", "since yesterday": "today-1d"}
    return list(dict.fromkeys([*found, *(start for cue, start in starts.items() if asked.say(cue))]))[:4]


@lru_cache(maxsize=64)
def _parts(request: str, searched: frozenset[str]) -> list[tuple[str, bool]]:
    quoted = re.findall(
        r"""["“`]([^"”`\n]{2,60})["”`]|(?<!\w)'([^'\n]{2,60})'(?!\w)|(\[[\w -]+\]|(?<!\w)[.@][\w.]*\w)""", request
    )
    given = {value.lower() for value in searched}
    words = (singular(word) for word in re.findall(r"[^\W\d_][\w-]{2,}", request[:600]) if word not in FILLER | given)
    found = dict.fromkeys(words, False) | dict.fromkeys(map("".join, quoted), True)
    return [(part, is_quoted) for part, is_quoted in found.items() if "{{" not in part and "<<" not in part]
