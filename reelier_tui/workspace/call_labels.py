"""What tells a transcript's call from its neighbours: the nearest calls of the same tool."""

from collections.abc import Iterable
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from reelier_tui.base.contrast import shared_start
from reelier_tui.base.values import Location, as_text, leaves
from reelier_tui.skill.paths import argument_path

if TYPE_CHECKING:
    from reelier_tui.compiler.generate.recording_redactor import RecordingRedactor
    from reelier_tui.transcripts.recording import Call

_MOST_LEAVES = 200
_MOST_SHOWN = 3
_LEAST_ROOM = 16


class CallLabels:
    def __init__(self, calls: "Iterable[Call]", redactor: "RecordingRedactor") -> None:
        self._redactor = redactor
        self._neighbours: dict[str, list[Call]] = {}
        self._values: dict[str, dict[Location, str]] = {}
        by_tool: dict[tuple[str | None, str], list[Call]] = {}
        for call in calls:
            by_tool.setdefault((call.server, call.tool), []).append(call)
        for one, other in (pair for alike in by_tool.values() for pair in pairwise(alike)):
            self._neighbours.setdefault(one.id, []).append(other)
            self._neighbours.setdefault(other.id, []).append(one)

    def arguments(self, call: "Call", room: int) -> list[tuple[str, str]]:
        """The names and redacted values of the arguments that differ, or else of the first ones, short before long.

        A value that is too long for `room` characters is cut around its difference.
        """
        own, others = self._leaves(call), [self._leaves(other) for other in self._neighbours.get(call.id, ())]
        differing = [at for at, value in own.items() if any(other.get(at) != value for other in others)]
        # A change from the call before says more than one from the call after.
        differing.sort(key=lambda at: others[0].get(at) == own[at])
        shown: list[tuple[str, str]] = []
        for at in (differing or sorted(own, key=lambda at: len(own[at]) > _LEAST_ROOM * 2))[:_MOST_SHOWN]:
            name, value = argument_path(at), own[at]
            if shown and room < len(name) + min(len(value), _LEAST_ROOM) + 1:
                break
            rival = next((other[at] for other in others if other.get(at, value) != value), value)
            limit = room - len(name) - 1
            shown.append((name, _cut(value, rival, limit)))
            room = limit - len(shown[-1][1]) - 2
        return shown

    def _leaves(self, call: "Call") -> dict[Location, str]:
        if call.id not in self._values:
            # An agent's own tools are given whole files, and are known by their first argument.
            args = self._redactor.call_arguments(call, first=None if call.replayable else 1)
            found = islice(leaves(args), _MOST_LEAVES)
            self._values[call.id] = {at: " ".join(as_text(leaf).split()) or '""' for at, leaf in found if at}
        return self._values[call.id]


def _cut(value: str, rival: str, limit: int) -> str:
    """A value from just before it first differs from its rival. One with no rival keeps both its ends."""
    limit = max(limit, _LEAST_ROOM // 2)
    if len(value) <= limit:
        return value
    if value == rival:
        return f"{value[: limit // 3]}…{value[limit // 3 + 1 - limit :]}"
    start = min(len(value) - limit + 1, shared_start(value, rival) - limit // 4)
    rest = f"…{value[start:]}" if start > 1 else value
    return rest if len(rest) <= limit else f"{rest[: limit - 1]}…"
