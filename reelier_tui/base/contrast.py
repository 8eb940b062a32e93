"""Cuts two texts or values that are shown together, so that the cut never hides how they differ."""

import re
from collections.abc import Sequence
from itertools import compress, count
from operator import ne

from reelier_tui.base.text import UNPRINTABLE
from reelier_tui.base.values import Json, dump_json

_LEAST = 16
_BRIEF = 80
_UNSEEN = re.compile(rf"(?<= ) |[^\S ]|[\u00ad\u200b-\u200f\u2060\ufeff]|{UNPRINTABLE.pattern}")


def cut_pair(left: str, right: str, limit: int) -> tuple[str, str]:
    """Both texts in at most `limit` characters each: their start, and their first and last difference."""
    limit = max(limit, _LEAST)
    longest = max(len(left), len(right))
    if longest <= limit:
        return left, right
    head = 0 if left == right else shared_start(left, right)
    start = left[:head]
    if head > (room := max(limit // 2, limit - (longest - head))):
        lead = limit // 4
        start = f"{start[:lead]}…{start[head - (room - lead - 1) :]}"
    rests = left[head:], right[head:]
    tail = 0 if left == right else shared_start(rests[0][::-1], rests[1][::-1])
    one, other = (start + _cut_rest(rest, tail, limit - len(start), has_end=left != right) for rest in rests)
    return one, other


def brief_pair(left: Json, right: Json) -> tuple[str, str]:
    """Two values as lines of JSON, cut by `cut_pair`. Invisible characters and repeated spaces are escaped."""
    one, other = (_UNSEEN.sub(_escape, dump_json(value, spaced=True)) for value in (left, right))
    return cut_pair(one, other, _BRIEF)


def shared_start(left: Sequence[object], right: Sequence[object]) -> int:
    """How many characters or items two sequences start with alike."""
    return next(compress(count(), map(ne, left, right)), min(len(left), len(right)))


def _cut_rest(rest: str, tail: int, room: int, *, has_end: bool) -> str:
    """Cut a text that starts at the first difference, and ends in `tail` characters that the other has too."""
    if len(rest) <= room:
        return rest
    end = len(rest) - tail
    if end < room or not has_end:
        return rest[: room - 1] + "…"
    after = rest[end:] if tail <= room // 4 else rest[end : end + room // 4 - 1] + "…"
    kept = room - len(after) - 1
    return f"{rest[: kept - kept // 2]}…{rest[end - kept // 2 : end]}{after}"


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
