"""Regular expressions as skills write them: for JavaScript, and under a time limit."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import as_text
from reelier_tui.skill.holes import HOLE, Scope, read_hole

if TYPE_CHECKING:
    import regex

SECONDS = 2.0

_TOKEN = re.compile(r"\\k<\w+>|\\.|\[\^\]|\[(?:[^\]\\]|\\.)*\]|\$", re.DOTALL)


class Pattern(NamedTuple):
    source: str
    flags: str

    def search(self, text: str, scope: Scope, *, every: bool = False) -> list[str | None]:
        """Group 1 of the first match, or of every match. A pattern with no group gives the whole match."""
        source = HOLE.sub(lambda match: re.escape(as_text(scope.value(read_hole(match)))), self.source)
        compiled = _compile(source, self.flags)
        try:
            matches = (
                list(compiled.finditer(text, timeout=SECONDS)) if every else [compiled.search(text, timeout=SECONDS)]
            )
        except (TimeoutError, MemoryError):
            raise ReelierError(f"the pattern was stopped after {SECONDS:g} s: it backtracks too much") from None
        return [match[min(compiled.groups, 1)] for match in matches if match]


def read_pattern(text: str, *, needs_group: bool = False) -> Pattern:
    if not (parts := re.fullmatch(r"/(.*)/([gimsu]*)", text, re.DOTALL)):
        raise ReelierError(f"{text[:40]!r} is not a pattern", remedy="Write it between slashes: /id (\\d+)/.")
    compiled = _compile(HOLE.sub("x", parts[1]), parts[2])
    if needs_group and not compiled.groups:
        raise ReelierError("the pattern has no group to bind", remedy="Put the part you want in parentheses.")
    return Pattern(parts[1], parts[2])


@lru_cache(maxsize=1024)
def _compile(source: str, flags: str) -> "regex.Pattern[str]":
    import regex

    def from_javascript(token: re.Match[str]) -> str:
        if token[0].startswith("\\k<"):
            return f"(?P={token[0][3:-1]})"
        return {"[^]": r"[\s\S]", "$": "$" if "m" in flags else r"\Z"}.get(token[0], token[0])

    if re.search(r"(?<!\\)\{\d{6}", source):
        raise ReelierError("the pattern repeats something more than the limit of 99,999 times")
    options = regex.ASCII
    for letter, option in (("i", regex.IGNORECASE), ("m", regex.MULTILINE), ("s", regex.DOTALL)):
        if letter in flags:
            options |= option
    try:
        return regex.compile(_TOKEN.sub(from_javascript, source), options)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise ReelierError(f"the pattern is not valid: {error}") from None
