"""Merges a new recording of a task into its skill. Only the steps that changed are touched."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, same
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.heuristics import things
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.generate.compile import compile_literally
from reelier_tui.compiler.generate.select_calls import select
from reelier_tui.compiler.questions.answers import accept_where
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import QuestionKind, is_declined
from reelier_tui.compiler.update.arguments import merged, with_answers
from reelier_tui.compiler.update.checks import failing_already, mended
from reelier_tui.compiler.update.fields import renamed
from reelier_tui.drift.align import Aligned, align
from reelier_tui.drift.kinds import CallChange
from reelier_tui.safety.effects import judge
from reelier_tui.skill.edit import Draft, action_text
from reelier_tui.skill.holes import Hole, Scope, holes_in
from reelier_tui.skill.identity import StepKey, step_keys
from reelier_tui.skill.model import Effect, Skill, Step, stricter
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Recording


class Updated(NamedTuple):
    skill: Skill
    evidence: Evidence
    changes: tuple[str, ...]
    """What changed, and what was left for a person. Empty where the skill already does what the recording did."""


def update_skill(
    skill: Skill,
    old_evidence: Evidence | None,
    recording: Recording,
    *,
    task: int | None = None,
    picked: Collection[str] | None = None,
    known_secrets: Mapping[str, str] = {},
) -> Updated:
    spelling = Spelling.BRACES.for_skill(skill)
    fresh, evidence, *_ = compile_literally(recording, skill.name, task, picked, known_secrets, spelling)
    if fresh is None:
        raise ReelierError("the transcript has no call that can be replayed, so the skill is left as it is")
    calls = [step.call for step in select(recording, task, picked).steps]
    positions = {call.id: position for position, call in enumerate(calls)}
    aligned = _with_replacements(skill, align(skill, calls))
    if not any(entry.step and entry.call for entry in aligned):
        raise ReelierError("no call of the transcript matches a step", remedy="Compile it as a skill of its own.")
    earlier = old_evidence.calls_for(skill) if old_evidence else {}
    missing = [entry.step for entry in aligned if entry.step and entry.change == CallChange.MISSING]
    gone = [n for n in missing if n in earlier or not earlier]
    lost = {bind.name for n in gone for bind in skill.step(n).binds}
    scope = resting_scope(skill, calls[0].at)
    answered = {hole.text: hole for step in skill.steps for hole in holes_in(step.args) if hole.name not in lost}
    draft, changes = Draft(skill), [f"Step {n} ({skill.step(n).tool}) is dropped: no call does it." for n in gone]
    changes += [f"Step {n} ({skill.step(n).tool}) stays: it came from no recording." for n in missing if n not in gone]
    first: dict[int, int] = {}
    added: dict[int, list[int]] = {}
    touched: set[int] = set()
    after = 0
    for entry in aligned:
        if entry.call is None or entry.step in first:
            continue
        position = positions[entry.call.id]
        new, call = fresh.steps[position], evidence.recorded[position].call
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
        if entry.change in (CallChange.ARGUMENTS, CallChange.REPLACED) or not lost.isdisjoint(step.reads):
            was = earlier[step.n].args if step.n in earlier and new.tool == step.tool else None
            if change := _rewrite(draft, step, new, call, was, lost, answered.values(), scope):
                changes.append(change)
                touched.add(position)
        elif entry.change == CallChange.REORDERED:
            changes.append(f"Step {step.n} came in another order this time, and stays where it is.")
        for bind in new.binds:
            if bind.name not in skill.names:
                draft.add(step.n, "bind", bind.text)
        scope = _after(step, call.result, scope)
    for n in gone:
        draft.drop(n)
    if (touched or gone) and fresh.meta("recorded"):
        draft.set_meta("recorded", fresh.meta("recorded"))
    updated = draft.done()
    order: list[int | None] = [*added.get(0, ())]
    for step in skill.steps:
        order += [*([] if step.n in gone else [first.get(step.n)]), *added.get(step.n, ())]
    numbers = {position: n for n, position in enumerate(order, 1) if position is not None}
    failed_before = failing_already(skill, old_evidence)
    results = {n: evidence.recorded[at].call.result for at, n in numbers.items()}
    old_results = {numbers[at]: earlier[n].result for n, at in first.items() if n in earlier}
    updated = mended(renamed(updated, old_results, results, changes), results, failed_before, changes)
    new_steps = {numbers[position] for position in touched}
    evidence = _keyed(evidence, updated, numbers)
    updated = accept_where(Context(updated, evidence, spelling), lambda q: q.certain and q.step in new_steps)
    return Updated(updated, _keyed(evidence, updated, numbers), tuple(changes))


def _with_replacements(skill: Skill, aligned: Sequence[Aligned]) -> list[Aligned]:
    """The alignment, with a missing step and a similar added call beside it joined as a renamed tool."""
    found: list[Aligned] = []
    for entry in aligned:
        pair = {other.change: other for other in (*found[-1:], entry)}
        n, call = (
            (pair[CallChange.MISSING].step, pair[CallChange.ADDED].call)
            if pair.keys() == {CallChange.MISSING, CallChange.ADDED}
            else (None, None)
        )
        if n and call and _is_like(skill.step(n), call):
            found[-1] = Aligned(n, call, CallChange.REPLACED)
        elif entry.change == CallChange.ADDED and (loop := _loop_before(skill, found, entry)):
            found.append(Aligned(loop, entry.call, CallChange.SAME))
        else:
            found.append(entry)
    return found


def _is_like(step: Step, call: Call) -> bool:
    """Whether the call could replace the step: same subject or a shared argument, and no write for a read."""
    judgement = judge(call.tool, call.args, call.annotations)
    if not judgement.unknown and (judgement.effect is Effect.READ) != (step.effect is Effect.READ):
        return False
    return bool(things(step.tool) & things(call.tool) or step.args.keys() & call.args.keys())


def _loop_before(skill: Skill, found: Sequence[Aligned], entry: Aligned) -> int | None:
    """The step with `each` whose renamed tool this call uses for a further item."""
    last = found[-1] if found else entry
    if last.step and last.call and entry.call and skill.step(last.step).each:
        new_tool = skill.step(last.step).tool != last.call.tool == entry.call.tool
        return last.step if new_tool and last.call.args.keys() == entry.call.args.keys() else None
    return None


def _rewrite(
    draft: Draft, step: Step, new: Step, call: Call, was: Json, lost: set[str], answered: Iterable[Hole], scope: Scope
) -> str:
    """Edits a step to match a new call. Returns a sentence on the change, or "" if there is none."""
    fresh = with_answers(new.args, new.is_http, answered, scope)
    if step.each and step.each.items not in lost:
        fresh = with_answers(fresh, new.is_http, holes_in(step.args), _on_first_item(step, scope))
    args = merged(step.args, fresh, call.args, was, lost)
    if new.tool == step.tool and same(args, step.args):
        return ""
    if (new.tool, list(args)) == (step.tool, list(step.args)):
        for key, value in args.items():
            if not same(value, step.args[key]):
                draft.set_argument(step.n, (key,), value)
    else:
        draft.set(step.n, "action", action_text(new.tool, args))
    if new.server and new.server != step.server and new.tool != step.tool:
        draft.set(step.n, "server", new.server)
    # A person's word on an unknown tool still holds for that tool, and for no other.
    unknown = judge(call.tool, call.args, call.annotations).unknown or is_declined(step, QuestionKind.EFFECT)
    effect = new.effect if new.tool != step.tool else step.effect if unknown else stricter(step.effect, new.effect)
    if effect is not step.effect:
        draft.set(step.n, "effect", effect)
    for bullet in step.section.bullets:
        no_list = bullet.key == "each" and step.each and step.each.item not in {hole.name for hole in holes_in(args)}
        if no_list or (bullet.key in ("each", "until") and effect is not Effect.READ):
            draft.remove(bullet)
    if new.tool != step.tool:
        return f"Step {step.n} now calls {new.tool}, not {step.tool}."
    keys = [key for key in {**step.args, **args} if not same(step.args.get(key, MISSING), args.get(key, MISSING))]
    return f"Step {step.n} has other arguments: {', '.join(keys)}."


def _after(step: Step, result: Result, scope: Scope) -> Scope:
    """The scope with the step's binds added, as they evaluate on the result."""
    values = scope.values
    for bind in step.binds:
        with suppress(ReelierError):
            values = {**values, bind.name: bind.value(result, replace(scope, values=values))}
    return replace(scope, values=values)


def _on_first_item(step: Step, scope: Scope) -> Scope:
    items = step.each and scope.values.get(step.each.items)
    return (
        replace(scope, values={**scope.values, step.each.item: items[0]})
        if step.each and isinstance(items, list) and items
        else scope
    )


def _keyed(evidence: Evidence, skill: Skill, numbers: Mapping[int, int]) -> Evidence:
    """The evidence with the updated skill's step keys. A call with no step of its own gets a key that matches none."""
    keys = step_keys(skill)
    spare = [StepKey(key.server, key.tool, 0, "-", "-") for key in evidence.keys]
    return replace(
        evidence, keys=tuple(keys[numbers[at] - 1] if at in numbers else key for at, key in enumerate(spare))
    )
