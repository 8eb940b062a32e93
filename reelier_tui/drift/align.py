"""Aligns a transcript's calls with a skill's steps, to show whether an agent did the task the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from reelier_tui.base.contrast import brief_pair
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, brief, value_at
from reelier_tui.drift.call_matching import match_calls
from reelier_tui.drift.kinds import CallChange
from reelier_tui.drift.pairing import longest_increasing
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.skill.step_calls import Lists, as_lists, call_differences, with_binds
from reelier_tui.transcripts.recording import Call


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
    first, more, renamed = match_calls(skill, calls)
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
        entries[index] = Aligned(n, calls[index], CallChange.SAME, _why_again(skill.step(n)))
    for index, n in renamed.items():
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


def _why_again(step: Step) -> str:
    if step.each or step.pages:
        return "another " + " or ".join(["item"] * bool(step.each) + ["page"] * bool(step.pages))
    return "another attempt" if step.until else "the same read again"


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
