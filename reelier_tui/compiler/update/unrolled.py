"""Steps that may be a loop written out: a run of one tool's steps, and steps filled by binds that go by position."""

from collections.abc import Container, Sequence
from itertools import groupby

from reelier_tui.base.values import leaves, map_strings, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.model import deciding
from reelier_tui.drift.align import Aligned
from reelier_tui.drift.kinds import CallChange
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import escape, holes_in, sole_hole
from reelier_tui.skill.model import Skill


def runs_of(skill: Skill) -> list[list[int]]:
    """The numbers of the steps of each tool that several plain steps call, or that is filled by position."""
    placed = binds_by_position(skill)
    plain = (step for step in skill.steps if not (step.repetition or step.conditions))
    ordered = sorted(plain, key=lambda step: (step.server or "", step.tool))
    runs = (list(steps) for _, steps in groupby(ordered, lambda step: (step.server, step.tool)))
    return [[s.n for s in steps] for steps in runs if steps[1:] or not placed.isdisjoint(steps[0].reads)]


def binds_by_position(skill: Skill) -> set[str]:
    """The binds that take an item by its index, that nobody has said to keep, and that only arguments read."""
    sent = {hole.name for step in skill.steps for hole in holes_in(step.args)}
    other = [bullet.value for step in skill.steps for bullet in step.section.bullets if bullet.key != "action"]
    elsewhere = {hole.name for hole in holes_in(other)} | {output.source.name for output in skill.outputs}
    elsewhere |= {hole.name for step in skill.steps for one in step.conditions for hole in one.holes}
    elsewhere |= {step.each.items for step in skill.steps if step.each}
    return {
        bind.name
        for step in skill.steps
        for bind in step.binds
        if bind.path.is_by_index
        and bind.name in sent - elsewhere
        and deciding(step.n, bind.name).value not in step.keep
    }


def have_folded(skill: Skill, edited: Skill) -> bool:
    """Whether each step that a bind by position filled in `skill` is a loop in `edited`."""
    placed = binds_by_position(skill)
    filled = {(step.server, step.tool) for step in skill.steps if not placed.isdisjoint(step.reads)}
    return all(step.each for step in edited.steps if (step.server, step.tool) in filled)


def written_out(skill: Skill, evidence: Evidence) -> Skill:
    """The skill with the recorded arguments in place of those that binds by position fill, and without those binds."""
    placed, calls, draft = binds_by_position(skill), evidence.calls_for(skill), Draft(skill)
    for step in skill.steps:
        for location, leaf in leaves(step.args):
            if not placed.isdisjoint(hole.name for hole in holes_in(leaf)):
                try:
                    value = value_at(calls[step.n].args, location)
                except (LookupError, TypeError):
                    return skill
                # Other holes, such as an input's, would be lost with it.
                if not isinstance(leaf, str) or not sole_hole(leaf):
                    return skill
                draft.set_argument(step.n, location, map_strings(value, escape))
    without_binds(draft, placed)
    return draft.done()


def without_binds(draft: Draft, names: Container[str]) -> None:
    for step in draft.skill.steps:
        lines = {bind.line for bind in step.binds if bind.name in names}
        for bullet in (bullet for bullet in step.section.bullets if bullet.line in lines):
            draft.remove(bullet)


def in_call_order(skill: Skill, aligned: Sequence[Aligned], runs: Sequence[Sequence[int]]) -> list[Aligned]:
    """The alignment, with each run's steps paired with its tool's calls in order, whatever their values."""
    found = list(aligned)
    for run in runs:
        left = list(run)
        for at, entry in enumerate(found):
            if entry.call and _is_of(entry, run, skill.step(run[0]).tool):
                n = left.pop(0) if left else None
                found[at] = Aligned(n, entry.call, CallChange.ARGUMENTS if n else CallChange.ADDED)
        found = [entry for entry in found if entry.call or entry.step not in run]
        found += [Aligned(n, None, CallChange.MISSING) for n in left]
    return found


def _is_of(entry: Aligned, run: Container[int], tool: str) -> bool:
    return entry.call is not None and entry.call.tool == tool and (entry.step is None or entry.step in run)
