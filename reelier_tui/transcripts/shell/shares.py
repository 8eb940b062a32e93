"""Shares a script's output out among its requests."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reelier_tui.base.values import read_json_at
from reelier_tui.skill.result import json_series
from reelier_tui.transcripts.shell.output import HEAD, trailer_pattern
from reelier_tui.transcripts.shell.script import Part, Sent

_METER = re.compile(
    r" *% Total +% Received[^\n]*\n *Dload +Upload[^\n]*\n?"
    r"(?:\s*\d+ +[\d.]+[kMG]? +\d+ [ \d.:kMG-]{40,70}(?:\n|\Z|(?=\r)))*"
)
_SPACE = re.compile(r"\s*")


class Share(NamedTuple):
    text: str = ""
    own: bool = False
    """Whether the text is this request's output and no more. Otherwise its output is somewhere in it."""
    derailed: bool = False
    """Whether something that the script prints next to it is missing, so that it did not go as written."""


def shares(parts: Sequence[Part], printed: str) -> list[Share]:
    """Each part's share. What the script prints itself, such as `echo ---`, marks the borders."""
    printed = _METER.sub("", printed)
    found = [Share(printed)] * len(parts)
    marks = [part.strip() for part in parts if isinstance(part, str)]
    at, waiting = 0, list[int]()

    def settle(text: str) -> None:
        group = [parts[n] for n in waiting]
        derailed = any(isinstance(part, str) and part.strip() not in printed for part in group)
        pieces = _split(text, [part for part in group if isinstance(part, Sent)], len(group))
        for place, n in enumerate(waiting):
            found[n] = Share(pieces[place], own=True) if pieces else Share(text, derailed=derailed)
        waiting.clear()

    for n, part in enumerate(parts):
        if not isinstance(part, str):
            waiting += [n] if not isinstance(part, Sent) or part.prints else []
        elif mark := part.strip():
            # A mark that is also in a response could be found at the wrong place.
            is_clear = printed.count(mark) == sum(other.count(mark) for other in marks)
            if not is_clear or (place := printed.find(mark, at)) < 0:
                waiting.append(n)
                continue
            settle(printed[at:place].strip("\n"))
            at = place + len(mark)
    settle(printed[at:].strip("\n") if marks else printed[at:])
    return found


def _split(text: str, requests: list[Sent], count: int) -> list[str]:
    """Split the output of `count` parts in a row. Empty unless each part is a request whose output has a clear end."""
    if len(requests) != count or not requests:
        return []
    pieces, at = [], 0
    for sent in requests[:-1]:
        if (end := _end(sent, text, at)) is None:
            return []
        pieces.append(text[at:end].lstrip())
        at = end
    rest, last = text[at:].lstrip() if pieces else text, requests[-1]
    # One response may have been several values, or none.
    values = json_series(rest) if pieces and not (last.filtered.changed or last.request.trailer) else None
    if isinstance(values, list) and last.request.prints_body and len(values) != 1:
        return []
    return [*pieces, rest]


def _end(sent: Sent, text: str, at: int) -> int | None:
    """Where the output that starts at `at` ends, if its form shows that."""
    request, jq = sent.request, sent.filtered.jq
    gives_one_value = jq and not jq.raw and not jq.cut and re.fullmatch(r"(?:\.\w*|\[\d+\])+", jq.program)
    if not request.exact or (sent.filtered.changed and not gives_one_value):
        return None
    if request.prints_head:
        if not (head := HEAD.match(text, at)):
            return None
        at = head.end()
    if request.prints_body:
        try:
            at = read_json_at(text, space.end() if (space := _SPACE.match(text, at)) else at)[1]
        except ValueError:
            return None
    if not (pattern := trailer_pattern(request.trailer)):
        return at
    trailer = re.compile(rf"\s*{pattern}").match(text, at)
    return trailer.end() if trailer else None
