"""Regular expressions as skills write them: for JavaScript, and under a time limit."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError

if TYPE_CHECKING:
    import regex

SECONDS = 2.0

MAX_REPEATS = 99_999

_ESCAPE = r"\\k<\w+>|\\[upP]\{[\w=]+\}|\\c[A-Za-z]|\\[ux](?=[0-9A-Fa-f]{2})..|\\."
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:[^\]\\]|\\.)*+\]?|\{{\d+(?:,\d*)?\}}|.", re.DOTALL)
# In JavaScript, digits and word characters are ASCII, while spaces and letter case are Unicode's.
_SETS = {"\\d": "0-9", "\\w": "A-Za-z0-9_", "\\D": r"\x00-/:-\U0010ffff", "\\W": r"\x00-/:-@\[-^`{-\U0010ffff"}
_OTHERWISE = {"[^]": r"[\s\S]", "[]": "(?!)", "{": r"\{", "\\b": r"(?a:\b)", "\\B": r"(?a:\B)"}
_CLASSES = frozenset((*_SETS, "\\s", "\\S"))
_PLAIN_WHEN_ESCAPED = "CEFHIJOQTVYeijkloquxy"
"""The letters whose escape JavaScript reads as the letter, and Python refuses."""
_LINE_ENDS = r"\n\r\u2028\u2029"


def search(source: str, flags: str, text: str, *, every: bool = False) -> list[str | None]:
    """Group 1 of the first match, or of every match. A pattern with no group gives the whole match."""
    return _search(_compile(source, flags), text, every, SECONDS)


def occurs(source: str, text: str, *, seconds: float | None = None) -> bool:
    return bool(_search(_compile(source, ""), text, False, seconds or SECONDS))


def count_groups(source: str, flags: str) -> int:
    """Raises ReelierError for a pattern that is not valid."""
    return _compile(source, flags).groups


def _search(compiled: "regex.Pattern[str]", text: str, every: bool, seconds: float) -> list[str | None]:
    try:
        matches = list(compiled.finditer(text, timeout=seconds)) if every else [compiled.search(text, timeout=seconds)]
    except (TimeoutError, MemoryError):
        raise ReelierError(f"the pattern was stopped after {seconds:g} s: it backtracks too much") from None
    return [match[min(compiled.groups, 1)] for match in matches if match]


@lru_cache(maxsize=1024)
def _compile(source: str, flags: str) -> "regex.Pattern[str]":
    import regex

    tokens = _TOKEN.findall(source)
    if _repeats(tokens) > MAX_REPEATS:
        raise ReelierError(f"the pattern repeats something more than the limit of {MAX_REPEATS:,} times")
    # People who write for Python put their flags in front.
    flags += inline[1] if (inline := re.match(r"\(\?([ims]+)\)", source)) else ""
    options = (regex.IGNORECASE if "i" in flags else 0) | (regex.MULTILINE if "m" in flags else 0)
    spellings = _OTHERWISE | {
        ".": r"[\s\S]" if "s" in flags else f"[^{_LINE_ENDS}]",
        "$": f"(?![^{_LINE_ENDS}])" if "m" in flags else r"\Z",
    }
    try:
        return regex.compile("".join(spellings.get(token) or _from_javascript(token) for token in tokens), options)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise ReelierError(f"the pattern is not valid: {getattr(error, 'msg', error)}") from None


def _from_javascript(token: str) -> str:
    if token.startswith("\\k<"):
        return f"(?P={token[3:-1]})"
    if token.startswith("\\u{"):
        return f"\\U{token[3:-1]:0>8}"
    if token.startswith("["):
        return _character_class(token)
    if len(token) == 2 and token[0] == "\\" and token[1] in _PLAIN_WHEN_ESCAPED:
        return token[1]
    if token.startswith("\\c") and token[2:]:
        return f"\\x{ord(token[2]) % 32:02x}"
    return f"[{_SETS[token]}]" if token in _SETS else token


def _character_class(token: str) -> str:
    """In JavaScript, a dash beside `\\w` or the like is only a dash."""
    parts = re.findall(f"{_ESCAPE}|.", token, re.DOTALL)
    written = []
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        is_dash = part == "-" and not _CLASSES.isdisjoint((before, after))
        written.append("\\-" if is_dash else _SETS.get(part) or (_from_javascript(part) if part[0] == "\\" else part))
    return "".join(written)


def _repeats(tokens: list[str]) -> int:
    """The most times that any one thing must repeat. Compiling takes that long, and no time limit covers it."""
    groups, last = [1], 1
    for token in tokens:
        if token == "(":
            groups.append(1)
        elif token == ")" and len(groups) > 1:
            last = groups.pop()
        elif count := re.match(r"\{(\d{1,9})", token):
            last *= max(int(count[1]), 1)
        else:
            last = 1
        groups[-1] = max(groups[-1], last)
    return max(groups)
