"""Merges a new recording of a task into its skill. Only the steps that changed are touched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, same
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.heuristics import things
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.questions.answers import accept_where
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import QuestionKind, is_declined
from reelier_tui.compiler.update.arguments import as_literal_in, merged, with_answers
from reelier_tui.compiler.update.checks import failing_already, mended
from reelier_tui.compiler.update.fields import renamed
from reelier_tui.compiler.update.hand_written import item_scopes, misfits, obstacle, with_holes_kept, with_paging
from reelier_tui.compiler.update.unrolled import binds_by_position, in_call_order, without_binds
from reelier_tui.drift.align import Aligned, align, calls_by_step, results_of
from reelier_tui.drift.kinds import CallChange
from reelier_tui.safety.effects import judge
from reelier_tui.skill.edit import Draft, action_text
from reelier_tui.skill.holes import Hole, Scope, holes_in
from reelier_tui.skill.identity import StepKey, step_keys
from reelier_tui.skill.model import Effect, Skill, Step, stricter
from reelier_tui.skill.step_calls import Lists, with_binds
from reelier_tui.transcripts.recording import Call


class Updated(NamedTuple):
    skill: Skill
    evidence: Evidence
    changes: tuple[str, ...]
    """What changed, and what was left for a person. Empty where the skill already does what the recording did."""


def merge_calls(
    skill: Skill,
    old_evidence: Evidence | None,
    fresh: Skill,
    evidence: Evidence,
    calls: Sequence[Call],
    runs: Sequence[Sequence[int]] = (),
) -> Updated:
    """The skill with what changed in the `calls`, whose literal skill is `fresh`.

    With `runs`, those steps take their calls in order, and the binds by position give way to the values sent.
    """
    spelling = Spelling.BRACES.for_skill(skill)
    positions = {call.id: position for position, call in enumerate(calls)}
    aligned = in_call_order(skill, _with_replacements(skill, align(skill, calls)), runs)
    if not any(entry.step and entry.call for entry in aligned):
        raise ReelierError("no call of the transcript matches a step", remedy="Compile it as a skill of its own.")
    earlier = old_evidence.calls_for(skill) if old_evidence else {}
    missing = [entry.step for entry in aligned if entry.step and entry.change == CallChange.MISSING]
    # A write that is only sometimes sent may rightly have no call.
    sometimes = [n for n in missing if "(when)" in skill.step(n).open]
    missing = [n for n in missing if n not in sometimes]
    gone = [n for n in missing if n in earlier or not earlier]
    unbound = binds_by_position(skill) if runs else set()
    lost = {bind.name for n in gone for bind in skill.step(n).binds} | unbound
    scope = resting_scope(skill, calls[0].at)
    answered = {hole.text: hole for step in skill.steps for hole in holes_in(step.args) if hole.name not in lost}
    draft, changes = Draft(skill), [f"Step {n} ({skill.step(n).tool}) is dropped: no call does it." for n in gone]
    changes += [f"Step {n} ({skill.step(n).tool}) stays: it came from no recording." for n in missing if n not in gone]
    changes += [f"Step {n} ({skill.step(n).tool}) stays: when it is sent is still open." for n in sometimes]
    without_binds(draft, unbound)
    made = {n: [evidence.recorded[positions[c.id]].call for c in own] for n, own in calls_by_step(aligned).items()}
    changed = {entry.step for entry in aligned if entry.change in (CallChange.ARGUMENTS, CallChange.REPLACED)}
    first: dict[int, int] = {}
    added: dict[int, list[int]] = {}
    touched: set[int] = set()
    after = 0
    for entry in aligned:
        if entry.call is None or entry.step in first:
            continue
        position = positions[entry.call.id]
        new = replace(fresh.steps[position], args=as_literal_in(skill, fresh.steps[position].args))
        if entry.step is None:
            args = with_answers(new.args, new.is_http, answered.values(), scope)
            bullets = [
                (b.key, action_text(new.tool, args) if b.key == "action" else b.value) for b in new.section.bullets
            ]
            draft.insert_step(after, new.title, bullets)
            added.setdefault(after, []).append(position)
            touched.add(position)
            changes.append(f"A step is added {f'after step {after}' if after else 'first'}: {new.tool}.")
            continue
        step, after, first[entry.step] = skill.step(entry.step), max(after, entry.step), position
        if step.n in changed or not lost.isdisjoint(step.reads):
            was = earlier[step.n].args if step.n in earlier and new.tool == step.tool else None
            if _rewrite(draft, step, new, made[step.n], was, lost, answered.values(), scope, changes):
                touched.add(position)
        elif entry.change == CallChange.REORDERED:
            changes.append(f"Step {step.n} came in another order this time, and stays where it is.")
        for bind in new.binds:
            if bind.name not in skill.names:
                draft.add(step.n, "bind", bind.text)
        scope = with_binds(step, results_of(step, made[step.n]), scope)
    for n in gone:
        draft.drop(n)
    if (touched or gone) and fresh.meta("recorded"):
        draft.set_meta("recorded", fresh.meta("recorded"))
    if fresh.keeps_cookies and not skill.meta("cookies"):
        draft.set_meta("cookies", "true")
    updated = draft.done()
    order: list[int | None] = [*added.get(0, ())]
    for step in skill.steps:
        order += [*([] if step.n in gone else [first.get(step.n)]), *added.get(step.n, ())]
    numbers = {position: n for n, position in enumerate(order, 1) if position is not None}
    failed_before = failing_already(skill, old_evidence)
    results: dict[int, Lists] = {n: [[evidence.recorded[at].call.result]] for at, n in numbers.items()}
    results |= {numbers[at]: results_of(skill.step(n), made[n]) for n, at in first.items()}
    old_lists = old_evidence.results_for(skill) if old_evidence else {}
    old_results = {numbers[at]: old_lists[n] for n, at in first.items() if n in old_lists}
    updated = mended(renamed(updated, old_results, results, changes), results, failed_before, changes)
    new_steps = {numbers[position] for position in touched}
    owners = {positions[e.call.id]: numbers[first[e.step]] for e in aligned if e.call and e.step}
    evidence = _keyed(evidence, updated, numbers, owners)
    updated = accept_where(Context(updated, evidence, spelling), lambda q: q.certain and q.step in new_steps)
    return Updated(updated, _keyed(evidence, updated, numbers, owners), tuple(changes))


def _with_replacements(skill: Skill, aligned: Sequence[Aligned]) -> list[Aligned]:
    """The alignment, with a missing step and a similar added call beside it joined as a renamed tool."""
    found: list[Aligned] = []
    for entry in aligned:
        if entry.change == CallChange.ADDED and (loop := _loop_before(skill, found, entry)):
            last = next(at for at in reversed(range(len(found))) if found[at].call)
            found.insert(last + 1, Aligned(loop, entry.call, CallChange.SAME))
        elif (
            entry.change == CallChange.ADDED and entry.call and (at := _replaced(skill, found, entry.call)) is not None
        ):
            found[at] = Aligned(found[at].step, entry.call, CallChange.REPLACED)
        elif found and (call := found[-1].call) and not found[-1].step and _replaced(skill, [entry], call) is not None:
            found[-1] = Aligned(entry.step, call, CallChange.REPLACED)
        else:
            found.append(entry)
    return found


def _replaced(skill: Skill, before: Sequence[Aligned], call: Call) -> int | None:
    """The index of the step without a call, at the end of `before`, that this call is like."""
    like, alike = [], []
    for at in reversed(range(len(before))):
        if (entry := before[at]).call or not entry.step:
            break
        step = skill.step(entry.step)
        same_keys = step.args.keys() == call.args.keys()
        # That a conditional step has no call is no sign of a new name, so its arguments must agree too.
        if (same_keys if entry.conditional else entry.change == CallChange.MISSING) and _is_like(step, call):
            like.append(at)
            alike += [at] * same_keys
    return alike[-1] if alike else next(iter(like), None)


def _is_like(step: Step, call: Call) -> bool:
    """Whether the call could replace the step: same subject or a shared argument, and no write for a read."""
    judgement = judge(call.tool, call.args, call.annotations)
    if not judgement.unknown and (judgement.effect is Effect.READ) != (step.effect is Effect.READ):
        return False
    return bool(things(step.tool) & things(call.tool) or step.args.keys() & call.args.keys())


def _loop_before(skill: Skill, found: Sequence[Aligned], entry: Aligned) -> int | None:
    """The step with `each` or `pages` whose renamed tool this call uses for a further item or page."""
    last = next((one for one in reversed(found) if one.call), entry)
    if last.step and last.call and entry.call and ((step := skill.step(last.step)).each or step.pages):
        new_tool = step.tool != last.call.tool == entry.call.tool
        # The first page's call may have no page or cursor.
        alike = len(last.call.args.keys() ^ entry.call.args.keys()) <= bool(step.pages)
        return last.step if new_tool and alike else None
    return None


def _rewrite(
    draft: Draft,
    step: Step,
    new: Step,
    calls: Sequence[Call],
    was: Json,
    lost: set[str],
    answered: Iterable[Hole],
    scope: Scope,
    changes: list[str],
) -> bool:
    """Edits a step to match its new calls, of which `new` is the first. Returns whether it did."""
    call, scopes = calls[0], item_scopes(step, scope)
    fresh = new.args
    if step.each and step.each.items not in lost:
        own = [hole for hole in holes_in(step.args) if hole.name == step.each.item]
        fresh = with_answers(fresh, new.is_http, own, scopes[0])
    fresh = with_answers(fresh, new.is_http, answered, scope)
    fresh = with_paging(step, fresh)
    args = merged(step.args, fresh, call.args, was, lost)
    # A person's word on an unknown tool still holds for that tool, and for no other.
    unknown = judge(call.tool, call.args, call.annotations).unknown or is_declined(step, QuestionKind.EFFECT)
    effect = new.effect if new.tool != step.tool else step.effect if unknown else stricter(step.effect, new.effect)
    if draft.skill.format > 1:
        args = with_holes_kept(step, args, calls, scopes, lost)
        if why := obstacle(step, args, effect, calls, lost):
            changes.append(f"Step {step.n} differs from the new calls, and is left for you to look at: {why}.")
            return False
        changes += [
            f"Step {step.n}: {key} keeps its holes, though the new call's value does not fit them."
            for key in misfits(step, args, call)
        ]
    if new.tool == step.tool and same(args, step.args):
        return False
    if (new.tool, list(args)) == (step.tool, list(step.args)):
        for key, value in args.items():
            if not same(value, step.args[key]):
                draft.set_argument(step.n, (key,), value)
    else:
        draft.set(step.n, "action", action_text(new.tool, args))
    if new.server and new.server != step.server and new.tool != step.tool:
        draft.set(step.n, "server", new.server)
    if effect is not step.effect:
        draft.set(step.n, "effect", effect)
    for bullet in step.section.bullets:
        names = {hole.name for hole in holes_in(args)}
        no_list = bullet.key == "each" and step.each and step.each.item not in names and draft.skill.format == 1
        if no_list or (bullet.key in ("each", "until") and effect not in (Effect.READ, step.effect)):
            draft.remove(bullet)
    keys = [key for key in {**step.args, **args} if not same(step.args.get(key, MISSING), args.get(key, MISSING))]
    changes.append(
        f"Step {step.n} now calls {new.tool}, not {step.tool}."
        if new.tool != step.tool
        else f"Step {step.n} has other arguments: {', '.join(keys)}."
    )
    return True


def _keyed(evidence: Evidence, skill: Skill, firsts: Mapping[int, int], owners: Mapping[int, int]) -> Evidence:
    """The evidence with the updated skill's step keys. Both maps are from a call's position to its step's number.

    A further item or page gets a key that matches no step, with the server's name as the skill spells it.
    """
    keys = step_keys(skill)
    named = (keys[owners[at] - 1] if at in owners else key for at, key in enumerate(evidence.keys))
    spare = (StepKey(key.server, key.tool, 0, "-", "-") for key in named)
    return replace(evidence, keys=tuple(keys[firsts[at] - 1] if at in firsts else key for at, key in enumerate(spare)))
