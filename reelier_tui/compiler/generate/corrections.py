"""Finds the calls that said that they found nothing, and that the agent then made again with better arguments."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto

from reelier_tui.base.values import Location, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import key_words, stems
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.safety.words import word_set
from reelier_tui.transcripts.recording import Call, Task

_NO_SUCH_THING = re.compile(
    r"(?i)\bnot[ _]found\b|\bno such\b|\b(?:does not|doesn['’]t) exist"
    r"|\bno \w+ (?:named|called|with (?:the )?(?:id|name))"
    r"|\b(?:could not|couldn['’]t|cannot|can['’]t|unable to) (?:be )?(?:find|found|locate|resolve)|^\W*unknown \w+"
)
_NO_MATCH = re.compile(
    r"(?i)^\W*(?:no\b.{0,80}\b(?:found|match\w*|results?|available)|nothing|found (?:0|no)|0 results)\b"
)
_NOTE_KEYS = word_set("message error detail status result text")
_PAGING = word_set("page offset cursor after skip start token")
_LONGEST_NOTE = 600
_NEARBY = 12
"""How many calls away a correction, or the list that both calls took their values from, is looked for."""


class _Miss(Enum):
    NO_SUCH_THING = auto()
    """The name was wrong."""
    NO_MATCH = auto()
    """The search was valid, and an empty answer may be what the job needed to know."""


def corrected(task: Task, request: str, may_write: Callable[[Call], bool]) -> set[str]:
    """The ids of the task's calls that found nothing, and that a later call of the same tool put right."""
    calls = [call for call in task.calls if call.replayable]
    misses = list(map(_miss, calls))
    if not any(misses):
        return set()
    writes = list(map(may_write, calls))
    last_write = max((at for at, writing in enumerate(writes) if writing), default=-1)
    last_written = {text: at for at, call in enumerate(calls) if writes[at] for text in _values(call).values()}
    found = set()
    for at, (call, miss) in enumerate(zip(calls, misses, strict=True)):
        if not miss or (retry := _retry(calls, misses, writes, at)) is None:
            continue
        old, new = _values(call), _values(calls[retry])
        changed = [place for place in {**old, **new} if old.get(place) != new.get(place)]
        pairs = [(old[place], new[place]) for place in changed if place in old and place in new]
        turns_page = any(not _PAGING.isdisjoint(key_words(key_of(place))) for place in changed)
        sources = [
            request,
            *(one.result.body or as_text(one.result.structured) for one in calls[max(0, at - _NEARBY) : at]),
        ]
        if not changed or turns_page or any(_are_items(*pair, sources) for pair in pairs):
            continue
        # The agent went on to create what it had not found, or wrote because there was none.
        if any(last_written.get(was, -1) > at for was, _ in pairs) or (miss is _Miss.NO_MATCH and last_write > at):
            continue
        respelt = bool(pairs) and all(_is_respelt(*pair) for pair in pairs)
        if respelt or (miss is _Miss.NO_SUCH_THING and not writes[at]):
            found.add(call.id)
    return found


def _miss(call: Call) -> _Miss | None:
    """What a result says of finding nothing. Only a short note counts: a document may hold any words."""
    value = call.result.json if call.result.body is not None else call.result.structured
    text = call.result.body or ""
    if isinstance(value, dict | list):
        if isinstance(value, list) or any(isinstance(item, list) and item for item in value.values()):
            return None
        said = [(key_of(at), leaf) for at, leaf in leaves(value) if isinstance(leaf, str) and leaf]
        notes = [leaf for key, leaf in said if key in _NOTE_KEYS]
        asked = set(_values(call).values())
        is_record = any(key not in _NOTE_KEYS | {"code", "type"} and leaf not in asked for key, leaf in said)
        text = "" if is_record else max(notes, key=len, default="")
    if len(text) > _LONGEST_NOTE:
        return None
    line = text.strip().partition("\n")[0]
    return _Miss.NO_SUCH_THING if _NO_SUCH_THING.search(line) else _Miss.NO_MATCH if _NO_MATCH.search(line) else None


def _retry(calls: Sequence[Call], misses: Sequence[_Miss | None], writes: Sequence[bool], at: int) -> int | None:
    """The position of the tool's next call that found something, unless a write comes first."""
    for later in range(at + 1, min(at + 1 + _NEARBY, len(calls))):
        if (calls[later].server, calls[later].tool) != (calls[at].server, calls[at].tool):
            if writes[later]:
                return None
        elif not misses[later]:
            return later
    return None


def _values(call: Call) -> dict[Location, str]:
    return {at: as_text(leaf) for at, leaf in leaves(call.args)}


def _are_items(old: str, new: str, sources: Sequence[str]) -> bool:
    """Whether one text names both values, so that each was wanted: the prompt, or a list that was gone through."""
    apart = [part for part in (set(stems(old)) - set(stems(new)), set(stems(new)) - set(stems(old))) if part]
    return len(apart) == 2 and any((apart[0] | apart[1]) <= set(stems(source[:50_000])) for source in sources)


def _is_respelt(old: str, new: str) -> bool:
    """Whether the new value is the old one spelt otherwise, or with words added or taken away."""
    before, after = set(stems(old)), set(stems(new))
    if before and after and (before <= after or after <= before):
        return True
    was, now = (" ".join(sorted(words))[:200] for words in (before - after, after - before))
    return re.findall(r"\d+", was) == re.findall(r"\d+", now) and SequenceMatcher(None, was, now).ratio() >= 0.8
