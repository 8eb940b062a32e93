"""Aligns a transcript's calls with a skill's steps, to show whether an agent did the task the same way."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from operator import ne

from reelier_tui.base.contrast import brief_pair
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, brief, same, value_at
from reelier_tui.drift.kinds import CallChange
from reelier_tui.drift.pairing import longest_increasing
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope, find_holes, holes_in
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.skill.step_calls import Lists, as_lists, call_differences, makes, with_binds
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
    conditional: bool = False
    """Whether the step has no call, and a `when` or a list that may have been empty allows that."""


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
        entries[index] = Aligned(n, calls[index], CallChange.SAME, _why_again(step))
    for index, n in _pages_by_another_name(skill, calls, first, more).items():
        entries[index] = Aligned(n, calls[index], CallChange.ARGUMENTS, _other_arguments(skill.step(n), calls[index]))
    excused = _excuses(skill, list(entries.values()))
    placed = [((index, 0), entry) for index, entry in entries.items()]
    after = -1
    for step in skill.steps:
        if step.n in in_order:
            after = first[step.n]
            while after + 1 in entries and entries[after + 1].step == step.n:
                after += 1
        elif step.n not in first:
            entry = excused.get(step.n) or Aligned(step.n, None, CallChange.MISSING, "no call does this")
            placed.append(((after, step.n), entry))
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def calls_by_step(aligned: Sequence[Aligned]) -> dict[int, list[Call]]:
    found: dict[int, list[Call]] = {}
    for entry in aligned:
        if entry.step and entry.call:
            found.setdefault(entry.step, []).append(entry.call)
    return found


def results_of(step: Step, calls: Sequence[Call]) -> Lists:
    return as_lists(step, ((call.args, call.result) for call in calls))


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

    def repeat_fitting(step: Step, *, after: int) -> None:
        last = first[step.n]
        for index in [index for index in candidates(step, -1) if index > after]:
            if makes(step, calls[index].args, calls[last].result):
                repeat(step, [last := index])

    def is_looped(index: int) -> bool:
        call, matched = calls[index], map(skill.step, first)
        return any(step.repetition and step.tool == call.tool and makes(step, call.args) for step in matched)

    # Steps without holes choose first, so that one that fits anything does not take their calls. One that may be
    # absent chooses after those that may not, among the calls that they have left.
    optional = _conditional_steps(skill)
    turns = {step.n: (any(hole.name for hole in holes_in(step.args)), step.n in optional) for step in skill.steps}
    for turn in sorted(set(turns.values())):
        after = -1
        for step in skill.steps:
            if turns[step.n] == turn:
                fitting = (index for index in candidates(step, after) if makes(step, calls[index].args))
                take(step, next((i for i in fitting if i > after or step.n not in optional or not is_looped(i)), None))
            after = first.get(step.n, after)
    for step in (skill.step(n) for n in sorted(optional & first.keys())):
        for later in skill.steps[step.n :]:
            own, theirs = first[step.n], first.get(later.n, len(calls))
            swapped = theirs < own and (later.server, later.tool) == (step.server, step.tool)
            if swapped and makes(step, calls[theirs].args) and makes(later, calls[own].args):
                first[step.n], first[later.n] = theirs, own
    # A call that fits two loops belongs to the one that began last before it.
    loops = sorted((step for step in skill.steps if step.n in first and step.repetition), key=lambda s: -first[s.n])
    for step in loops:
        repeat_fitting(step, after=first[step.n])
    for step in skill.steps:
        if step.n in first and step.repetition:
            repeat_fitting(step, after=-1)
        elif step.n in first and step.effect is Effect.READ:
            args = calls[first[step.n]].args
            repeat(step, [index for index in candidates(step, -1) if same(args, calls[index].args)])

    def cost(step: Step, index: int) -> int:
        return len(list(call_differences(step, calls[index].args)))

    after = -1
    for step in skill.steps:
        if step.n not in first:
            near = list(islice(candidates(step, after), _MAX_CANDIDATES))
            if step.n in optional:
                rivals = [one for one in skill.steps[step.n :] if one.tool == step.tool and one.n not in first]
                near = [
                    index
                    for index in near
                    if all(cost(step, index) < cost(one, index) + (one.n in optional) for one in rivals)
                ]
            take(step, min(near, key=partial(cost, step), default=None))
            if near and step.repetition:
                repeat(step, [i for i in candidates(step, -1) if _differ_alike(step, calls[first[step.n]], calls[i])])
                repeat_fitting(step, after=first[step.n])
        after = first.get(step.n, after)
    return first, more


def _conditional_steps(skill: Skill) -> set[int]:
    """The steps with a `when`, and those that need one of them."""
    return {n for step in skill.steps if step.conditions for n in (step.n, *skill.dependents(step.n))}


def _pages_by_another_name(
    skill: Skill, calls: Sequence[Call], first: Mapping[int, int], more: Mapping[int, int]
) -> dict[int, int]:
    """The step of each call that repeats a page's call with more arguments, as when the cursor was renamed."""
    owners = {index: n for n, index in first.items()} | dict(more)
    latest: dict[str, tuple[Step, Call]] = {}
    found = {}
    for index, call in enumerate(calls):
        if index in owners:
            latest[call.tool] = skill.step(owners[index]), call
        elif call.tool in latest and (step := latest[call.tool][0]).pages and _same_server(step, call):
            known = list(call_differences(step, latest[call.tool][1].args))
            if all(one[1] is MISSING or one in known for one in call_differences(step, call.args)):
                found[index] = step.n
    return found


def _why_again(step: Step) -> str:
    if step.each or step.pages:
        return "another " + " or ".join(["item"] * bool(step.each) + ["page"] * bool(step.pages))
    return "another attempt" if step.until else "the same read again"


def _same_server(step: Step, call: Call) -> bool:
    """Whether step and call name one server, ignoring case and punctuation. An unknown name matches any."""
    names = [re.sub(r"[\W_]", "", name).lower() for name in (step.server, call.server) if name]
    return len(set(names)) <= 1


def _differ_alike(step: Step, one: Call, other: Call) -> bool:
    """Whether two calls that do not fit a step differ from it in the same way, and so are turns of one loop."""
    ones, others = ({at: given for at, _, given in call_differences(step, call.args)} for call in (one, other))
    if step.pages and not step.each:
        return ones == others
    if ones.keys() != others.keys() or not step.is_http or ("url",) not in ones:
        return ones.keys() == others.keys()
    # Every HTTP read has the same tool, so the addresses must agree wherever the step has no hole.
    mine, theirs = (re.split(r"[/?&]", str(given["url",])) for given in (ones, others))
    return len(mine) == len(theirs) and sum(map(ne, mine, theirs)) <= len(find_holes(step.args["url"]))


def _other_arguments(step: Step, call: Call) -> str:
    if not (found := list(call_differences(step, call.args))):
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
            given, wanted = brief_pair(value_at(shown, at), Redactor().value(template))
            sentences.append(f"{name} is {given}, not {wanted}")
    return "; ".join(sentences) + (f"; and {len(found) - 3} more" if len(found) > 3 else "")


def _excuses(skill: Skill, aligned: Sequence[Aligned]) -> dict[int, Aligned]:
    """The steps that rightly have no call: a loop over an empty list, a step with `when`, and one that needs that."""
    made = calls_by_step(aligned)
    last = max((step.n for step in skill.steps if step.n not in made and (step.each or step.conditions)), default=0)
    began = next((entry.call.at for entry in aligned if entry.call and entry.call.at), datetime.fromtimestamp(0, UTC))
    scope = Scope(Clock(began, skill.zone), skill.defaults)
    excused: dict[int, Aligned] = {}
    for step in skill.steps:
        if step.n not in made:
            skipped = [n for n in sorted(skill.dependencies(step)) if n in excused and excused[n].conditional]
            if step.conditions:
                excused[step.n] = Aligned(step.n, None, CallChange.SAME, _why_absent(step, scope), conditional=True)
            elif skipped:
                why = f"no call does this, and it needs step {skipped[0]}"
                excused[step.n] = Aligned(step.n, None, CallChange.SAME, why, conditional=True)
            elif _had_no_items(skill, step, scope):
                excused[step.n] = Aligned(step.n, None, CallChange.SAME, "it had no items")
            elif skill.format > 1 and _items(step, scope) is None and _source(skill, step) in {*made, *excused}:
                # Agents keep only a part of a result, so the list may well have been empty.
                why = "no call does this, and the transcript does not show its list"
                excused[step.n] = Aligned(step.n, None, CallChange.SAME, why, conditional=True)
        if step.n < last and (step.n in made or _had_no_items(skill, step, scope)):
            scope = with_binds(step, results_of(step, made.get(step.n, ())), scope)
    return excused


def _why_absent(step: Step, scope: Scope) -> str:
    try:
        holds = all(condition.holds(scope) for condition in step.conditions)
    except ReelierError:
        return "no call does this, which its when allows"
    return "no call does this, though its when holds" if holds else "no call does this, and its when is false"


def _had_no_items(skill: Skill, step: Step, scope: Scope) -> bool:
    """Whether the step loops over an earlier step's list, and that was empty in this transcript."""
    return _source(skill, step) is not None and _items(step, scope) == []


def _source(skill: Skill, step: Step) -> int | None:
    """The step that binds the list that this one loops over."""
    return skill.sources[step.n].get(step.each.items) if step.each else None


def _items(step: Step, scope: Scope) -> list[Json] | None:
    """The list that a step loops over, or None if it is not known."""
    try:
        return scope.items(step.each.source) if step.each else None
    except ReelierError:
        return None
