"""Asks about a tool that was called once for each item of a list."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import Json, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.analysis.naming import plural_name
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors.scoring import ASKED_FOR
from reelier_tui.compiler.questions.bind_answers import bind_names
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.list_binds import (
    ORIGINS_SHOWN,
    bound_list,
    column_key,
    columns_for,
    is_named,
    stands_for_many,
)
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Bullet,
    Question,
    QuestionKind,
    declining,
    is_declined,
)
from reelier_tui.compiler.questions.origins import occurrences_of, origin_of
from reelier_tui.compiler.questions.value_answers import step_list
from reelier_tui.skill.model import Effect, Step


class Member(NamedTuple):
    """A step that may be one turn of a loop, with the item that it used."""

    step: Step
    literals: list[Literal]
    """Each place where the step has the item."""
    seen: Occurrence

    @property
    def text(self) -> str:
        return self.literals[0].text


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """One question for each loop. It claims the loop's steps, so that their items are not asked about one by one."""
    families: dict[Hashable, dict[str, Member]] = {}
    for step in context.skill.steps:
        plain = not (step.repetition or step.conditions or step.open)
        if step.effect is Effect.READ and plain and not is_declined(step, QuestionKind.EACH):
            for key, member in _memberships(context, claims, step):
                families.setdefault(key, {}).setdefault(member.text, member)
    needed = {n for step in context.skill.steps for n in context.skill.dependencies(step)} if families else set()
    spoken: set[int] = set()
    for family in sorted(families.values(), key=len, reverse=True):
        members = list(family.values())
        steps = [member.step.n for member in members]
        origin = context.step_at[members[0].seen.position]
        if (
            len(set(steps)) < len(steps)
            or not spoken.isdisjoint(steps)
            or not needed.isdisjoint(steps)
            or origin in spoken
        ):
            continue
        if question := _each_question(context, claims, members):
            spoken.update(steps)
            claims.claim_steps(steps)
            for member in members:
                claims.claim_literals(member.step.n, member.literals)
            yield question


def _memberships(context: Context, claims: Claims, step: Step) -> Iterator[tuple[Hashable, Member]]:
    """The loops that a step could belong to, each under a key that the loop's other steps would share."""
    by_text: dict[str, list[tuple[Literal, list[Occurrence]]]] = {}
    for literal in context.literals(step) if step.n in context.positions else ():
        is_part = any(literal.overlaps(longer) for found in by_text.values() for longer, _ in found)
        if not is_part and claims.is_open(step, literal) and (occurrences := occurrences_of(context, step, literal)):
            by_text.setdefault(literal.text, []).append((literal, occurrences))
    for found in list(by_text.values())[:8]:
        literals = [literal for literal, _ in found]
        rest = _without(step.args, literals)
        for seen in found[0][1]:
            if (column := column_key(context, seen)) is not None:
                yield (step.server, step.tool, rest, column), Member(step, literals, seen)


def _without(args: dict[str, Json], literals: Sequence[Literal]) -> str:
    """The arguments as one text with the literals cut out, to compare the calls of a loop."""
    parts = {location: as_text(leaf) for location, leaf in leaves(args)}
    for literal in sorted(literals, key=lambda literal: -literal.start):
        text = parts[literal.location]
        parts[literal.location] = text[: literal.start] + "\0" + text[literal.end :]
    return dump_json(sorted(map(repr, parts.items())))


def _each_question(context: Context, claims: Claims, members: list[Member]) -> Question | None:
    step, literals, seen = members[0]
    origin, hints = context.step_at[seen.position], context.hints(seen.position, step.n)
    looped = context.skill.step(origin).each is not None
    if len(members) == 1 and not looped and not stands_for_many(context, step, literals[0], seen):
        return None
    columns = columns_for(context, [member.seen for member in members], [member.text for member in members], hints)
    if len(members) == 1 and not looped:
        columns = [column for column in columns if column.score.weight >= ASKED_FOR]
    named = not looped and all(is_named(context, m.step, m.literals[0]) for m in members[:ORIGINS_SHOWN])
    if not columns or (named and not hints.say(r"(?:each|every|all)(?! of them)")):
        return None
    # An item's name holds within its step, so loops over one list can share it.
    items = context.bound_as(origin, columns[0].expression)
    item = context.item_names.get(items or "") or claims.claim_name(
        ("item", origin, columns[0].expression), bind_names(context, seen, literals[0])
    )
    steps = [member.step.n for member in members]
    answers = []
    for rank, column in enumerate(columns[:3], 1):
        name, bullets = bound_list(context, claims, origin, column, seen, literals, plural_name(item))
        answers.append(
            Answer(
                f"One step, for each {context.hole(item)} from step {origin}: {column.meaning}",
                AnswerKind.EACH,
                rank,
                tuple(context.hole(item, typed=literal.number) for literal in literals),
                bullets=(*bullets, Bullet(step.n, "each", f"{item} in {name}")),
                drops=tuple(steps[1:]),
                loop_over=name,
            )
        )
    label = "Keep the steps apart" if steps[1:] else "Keep the one call"
    keep = Answer(label, AnswerKind.KEEP, LAST, bullets=tuple(declining(n, QuestionKind.EACH) for n in steps))
    text = (
        f"{step_list(steps)} call {step.tool} once for each of {len(steps):,} items that step {origin} gave."
        if steps[1:]
        else f"Step {step.n} calls {step.tool} for the one such item that step {origin} gave."
    )
    return Question(
        f"{step.title}/(each)",
        step.n,
        QuestionKind.EACH,
        f"{text} Another day there may be more, or none.",
        tuple(literal.use(step.n) for literal in literals),
        tuple(origin_of(context, member.seen) for member in members[:ORIGINS_SHOWN]),
        (*answers, keep),
    )
