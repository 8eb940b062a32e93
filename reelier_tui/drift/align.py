"""Aligns a transcript's calls with a skill's steps, to show whether an agent did the task the same way."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Location, brief, same, value_at
from reelier_tui.drift.kinds import CallChange
from reelier_tui.drift.pairing import longest_increasing
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.matching import differences, fits
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.transcripts.recording import Call

_MAX_CANDIDATES = 50
"""How many calls of a tool are considered when none fits a step's arguments exactly."""


@dataclass(frozen=True)
class Aligned:
    """A step's number paired with a call. An added call has no step, and a missing step has no call."""

    step: int | None
    call: Call | None
    change: CallChange
    why: str = ""


def align(skill: Skill, calls: Sequence[Call]) -> list[Aligned]:
    """Pair steps with replayable calls, in the calls' order. A missing step is placed after its predecessor."""
    calls = [call for call in calls if call.replayable]
    first, more = _match(skill, calls)
    order = sorted(first)
    in_order = {order[index] for index in longest_increasing([first[n] for n in order])}
    entries = {
        index: Aligned(None, call, CallChange.ADDED, "no step makes this call") for index, call in enumerate(calls)
    }
    for n, index in first.items():
        if why := _other_arguments(skill.step(n), calls[index]):
            entries[index] = Aligned(n, calls[index], CallChange.ARGUMENTS, why)
        elif n in in_order:
            entries[index] = Aligned(n, calls[index], CallChange.SAME)
        else:
            entries[index] = Aligned(n, calls[index], CallChange.REORDERED, f"it is call {index + 1} here")
    for index, n in more.items():
        step = skill.step(n)
        why = "another item" if step.each else "another attempt" if step.until else "the same read again"
        entries[index] = Aligned(n, calls[index], CallChange.SAME, why)
    placed = [((index, 0), entry) for index, entry in entries.items()]
    after = -1
    for step in skill.steps:
        if step.n in in_order:
            after = first[step.n]
        elif step.n not in first:
            if _had_no_items(skill, step, first, calls):
                entry = Aligned(step.n, None, CallChange.SAME, "it had no items")
            else:
                entry = Aligned(step.n, None, CallChange.MISSING, "no call does this")
            placed.append(((after, step.n), entry))
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def _match(skill: Skill, calls: Sequence[Call]) -> tuple[dict[int, int], dict[int, int]]:
    """Two maps: step number to its first call's index, and a repeated call's index to its step number."""
    free: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for index, call in enumerate(calls):
        free[call.tool][index] = None
    first: dict[int, int] = {}
    more: dict[int, int] = {}

    def candidates(step: Step, after: int) -> Iterator[int]:
        ahead = (index for index in free[step.tool] if index > after)
        behind = (index for index in free[step.tool] if index <= after)
        return (index for index in chain(ahead, behind) if _same_server(step, calls[index]))

    def take(step: Step, index: int | None) -> None:
        if index is not None:
            first[step.n] = index
            del free[step.tool][index]

    def repeat(step: Step, indexes: list[int]) -> None:
        for index in indexes:
            more[index] = step.n
            del free[step.tool][index]

    # Steps without holes choose first, so that one that fits anything does not take their calls.
    for with_holes in (False, True):
        after = -1
        for step in skill.steps:
            if step.n not in first and with_holes == any(hole.name for hole in holes_in(step.args)):
                take(
                    step, next((index for index in candidates(step, after) if fits(step.args, calls[index].args)), None)
                )
            after = first.get(step.n, after)
    for step in skill.steps:
        if step.n in first and (step.each or step.until):
            repeat(step, [index for index in candidates(step, -1) if fits(step.args, calls[index].args)])
        elif step.n in first and step.effect is Effect.READ:
            own = calls[first[step.n]].args
            repeat(step, [index for index in candidates(step, -1) if same(own, calls[index].args)])
    after = -1
    for step in skill.steps:
        if step.n not in first:
            near = zip(range(_MAX_CANDIDATES), candidates(step, after), strict=False)
            costs = [(len(list(differences(step.args, calls[i].args))), rank, i) for rank, i in near]
            take(step, min(costs)[2] if costs else None)
            if costs and (step.each or step.until):
                changed = _changed_locations(step, calls[first[step.n]])
                repeat(step, [i for i in candidates(step, -1) if _changed_locations(step, calls[i]) == changed])
        after = first.get(step.n, after)
    return first, more


def _same_server(step: Step, call: Call) -> bool:
    """Whether step and call name one server, ignoring case and punctuation. An unknown name matches any."""
    names = [re.sub(r"[\W_]", "", name).lower() for name in (step.server, call.server) if name]
    return len(set(names)) <= 1


def _changed_locations(step: Step, call: Call) -> set[Location]:
    return {at for at, _, _ in differences(step.args, call.args)}


def _other_arguments(step: Step, call: Call) -> str:
    if not (found := list(differences(step.args, call.args))):
        return ""
    shown = Redactor().value(call.args)
    sentences = []
    for at, template, given in found[:3]:
        name = argument_path(at)
        if given is MISSING:
            sentences.append(f"{name} is left out")
        elif template is MISSING:
            sentences.append(f"{name} is added: {brief(value_at(shown, at))}")
        elif any(hole.env for hole in holes_in(template)):
            sentences.append(f"{name} does not fit {brief(template)}")
        else:
            sentences.append(f"{name} is {brief(value_at(shown, at))}, not {brief(template)}")
    return "; ".join(sentences) + (f"; and {len(found) - 3} more" if len(found) > 3 else "")


def _had_no_items(skill: Skill, step: Step, first: dict[int, int], calls: Sequence[Call]) -> bool:
    """Whether the list that a step with `each` goes over was empty in this transcript."""
    if not step.each or (source := skill.sources[step.n].get(step.each.items)) is None:
        return False
    if source not in first:
        return _had_no_items(skill, skill.step(source), first, calls)
    call = calls[first[source]]
    scope = Scope(Clock(call.at or datetime.fromtimestamp(0, UTC), skill.zone), skill.defaults)
    bind = next(bind for bind in reversed(skill.step(source).binds) if bind.name == step.each.items)
    try:
        return bool(bind.value(call.result, scope) == [])
    except ReelierError:
        return False
