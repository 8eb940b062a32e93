"""Keys that identify a step across edits of its skill, so that its baseline and recording stay attached to it."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.skill.model import Skill


class StepKey(NamedTuple):
    server: str | None
    tool: str
    use: int
    """Which use of that tool it is, from 1."""
    title: str = ""
    action: str = ""
    """With `title`, a short digest that tells several uses of one tool apart when one is dropped or moved."""

    def to_json(self) -> dict[str, Json]:
        key = {"server": self.server, "tool": self.tool, "use": self.use}
        return key | {"marks": [self.title, self.action]} if self.title else key

    @classmethod
    def from_json(cls, data: Mapping[str, Json]) -> "StepKey":
        title, action = data.get("marks", ("", ""))
        return cls(
            data.get("server") and str(data["server"]), str(data["tool"]), int(data["use"]), str(title), str(action)
        )


_latest: tuple[Skill | None, list[StepKey]] = None, []
"""The skill last asked about, with its keys. One run asks for them ten times."""


def step_keys(skill: Skill) -> list[StepKey]:
    global _latest
    known, keys = _latest
    if known is not skill:
        _latest = _, keys = skill, _keys_of(skill)
    return list(keys)


def _keys_of(skill: Skill) -> list[StepKey]:
    uses: Counter[tuple[str | None, str]] = Counter()
    keys = []
    for step in skill.steps:
        uses[step.server, step.tool] += 1
        keys.append(StepKey(step.server, step.tool, uses[step.server, step.tool], _mark(step.title), _mark(step.args)))
    return keys


def match_keys(stored: Sequence[StepKey], current: Sequence[StepKey]) -> dict[int, int]:
    """For each index into `current`, the index of the same step in `stored`. A step in doubt has no match."""
    if list(stored) == list(current):
        return {index: index for index in range(len(current))}
    matched: dict[int, int] = {}
    likenesses: list[Callable[[StepKey], object]] = [
        lambda key: (key.title, key.action),
        lambda key: key.action,
        lambda key: key.title,
        lambda key: None,
    ]
    for likeness in likenesses:
        taken = set(matched.values())
        groups: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (keys, done) in enumerate(((current, matched), (stored, taken))):
            for index, key in enumerate(keys):
                if index not in done:
                    groups[key.server, key.tool, likeness(key)][side].append(index)
        for now, then in groups.values():
            if len(now) == len(then) or likeness is likenesses[0]:
                matched.update(zip(now, then, strict=False))
    # A step whose server was renamed, or named for the first time, still makes the same call.
    taken = set(matched.values())
    left = {(key.tool, key.title, key.action): index for index, key in enumerate(stored) if index not in taken}
    for index, key in enumerate(current):
        if index not in matched and (call := (key.tool, key.title, key.action)) in left:
            matched[index] = left.pop(call)
    return matched


def rekeyed(stored: Sequence[StepKey], skill: Skill) -> list[StepKey]:
    """The stored keys brought up to date. Those of dropped steps stay, so that undoing the drop finds them."""
    current = step_keys(skill)
    now = {old: current[new] for new, old in match_keys(stored, current).items()}
    return [now.get(index, key) for index, key in enumerate(stored)]


def _mark(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
