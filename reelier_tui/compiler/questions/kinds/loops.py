"""The question about one tool that was called over the items of a list."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import Json, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.heuristics import key_words, nouns, synonyms
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.analysis.naming import plural_name, subject
from reelier_tui.compiler.analysis.value_index import Sighting
from reelier_tui.compiler.extractors.scoring import RANKED
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.kinds.values import step_list
from reelier_tui.compiler.questions.list_binds import Column, column_key, columns_for
from reelier_tui.compiler.questions.model import LAST, Answer, Bullet, Question, keep_step
from reelier_tui.compiler.questions.origins import bind_names, origin_of, sightings_of, sources
from reelier_tui.skill.model import Effect, Step

SHOWN = 5
_ASKED_FOR, _BY_NAME = 5, 6


class Member(NamedTuple):
    step: Step
    literals: list[Literal]
    """Each place where the step has the item."""
    seen: Sighting

    @property
    def text(self) -> str:
        return self.literals[0].text


def each_questions(survey: Survey) -> Iterator[Question]:
    """Marks the steps that it speaks for, so that their items are not asked about one by one."""
    families: dict[Hashable, dict[str, Member]] = {}
    for step in survey.skill.steps:
        if step.effect is Effect.READ and not step.each and not step.until and "(each)" not in step.keep:
            for key, member in _memberships(survey, step):
                families.setdefault(key, {}).setdefault(member.text, member)
    needed = {n for step in survey.skill.steps for n in survey.skill.dependencies(step)} if families else set()
    spoken: set[int] = set()
    for family in sorted(families.values(), key=len, reverse=True):
        members = list(family.values())
        steps = [member.step.n for member in members]
        origin = survey.step_at[members[0].seen.position]
        if (
            len(set(steps)) < len(steps)
            or not spoken.isdisjoint(steps)
            or not needed.isdisjoint(steps)
            or origin in spoken
        ):
            continue
        if question := _each_question(survey, members):
            spoken.update(steps)
            survey.looped.update(steps)
            survey.covered.update((m.step.n, lit.location, lit.text) for m in members for lit in m.literals)
            yield question


def _memberships(survey: Survey, step: Step) -> Iterator[tuple[Hashable, Member]]:
    by_text: dict[str, list[tuple[Literal, list[Sighting]]]] = {}
    for literal in survey.literals(step) if step.n in survey.positions else ():
        is_part = any(literal.overlaps(longer) for found in by_text.values() for longer, _ in found)
        if not is_part and survey.is_open(step, literal) and (sightings := sightings_of(survey, step, literal)):
            by_text.setdefault(literal.text, []).append((literal, sightings))
    for found in list(by_text.values())[:8]:
        literals = [literal for literal, _ in found]
        rest = _without(step.args, literals)
        for seen in found[0][1]:
            if (column := column_key(survey, seen)) is not None:
                yield (step.server, step.tool, rest, column), Member(step, literals, seen)


def _without(args: dict[str, Json], literals: Sequence[Literal]) -> str:
    parts = {location: as_text(leaf) for location, leaf in leaves(args)}
    for literal in sorted(literals, key=lambda literal: -literal.start):
        text = parts[literal.location]
        parts[literal.location] = text[: literal.start] + "\0" + text[literal.end :]
    return dump_json(sorted(map(repr, parts.items())))


def _each_question(survey: Survey, members: list[Member]) -> Question | None:
    step, literals, seen = members[0]
    origin, hints = survey.step_at[seen.position], survey.hints(seen.position, step.n)
    looped = survey.skill.step(origin).each is not None
    if len(members) == 1 and not looped and not stands_for_many(survey, step, literals[0], seen):
        return None
    columns = columns_for(survey, [member.seen for member in members], [member.text for member in members], hints)
    if len(members) == 1 and not looped:
        columns = [column for column in columns if column.score >= _ASKED_FOR]
    named = not looped and all(_is_named(survey, m.step, m.literals[0]) for m in members[:SHOWN])
    if not columns or (named and not hints.say(r"(?:each|every|all)(?! of them)")):
        return None
    # An item's name holds within its step, so loops over one list can share it.
    items = survey.bound_as(origin, columns[0].expression)
    item = survey.item_names.get(items or "") or survey.name(
        ("item", origin, columns[0].expression), bind_names(survey, seen, literals[0])
    )
    steps = [member.step.n for member in members]
    answers = []
    for rank, column in enumerate(columns[:3], 1):
        name, bullets = bound_list(survey, origin, column, seen, literals, plural_name(item))
        answers.append(
            Answer(
                f"One step, for each {survey.hole(item)} from step {origin}: {column.meaning}",
                "each",
                rank,
                tuple(survey.hole(item, typed=literal.number) for literal in literals),
                bullets=(*bullets, Bullet(step.n, "each", f"{item} in {name}")),
                drops=tuple(steps[1:]),
            )
        )
    label = "Keep the steps apart" if steps[1:] else "Keep the one call"
    keep = Answer(label, "keep", LAST, bullets=tuple(keep_step(n, "each", "").bullets[0] for n in steps))
    text = (
        f"{step_list(steps)} call {step.tool} once for each of {len(steps):,} items that step {origin} gave."
        if steps[1:]
        else f"Step {step.n} calls {step.tool} for the one such item that step {origin} gave."
    )
    return Question(
        f"{step.title}/(each)",
        step.n,
        "each",
        f"{text} Another day there may be more, or none.",
        tuple(literal.use(step.n) for literal in literals),
        tuple(origin_of(survey, member.seen) for member in members[:SHOWN]),
        (*answers, keep),
    )


def bound_list(
    survey: Survey, origin: int, column: Column, seen: Sighting, literals: Sequence[Literal], wanted: str
) -> tuple[str, tuple[Bullet, ...]]:
    expression = column.expression
    if isinstance(seen.leaf, str) and any(literal.number for literal in literals):
        expression += "|number"
    if name := survey.bound_as(origin, expression):
        return name, ()
    name = survey.name(("list", origin, expression), [wanted])
    return name, (Bullet(origin, "bind", f"{name} = {expression}"),)


def _is_named(survey: Survey, step: Step, literal: Literal) -> bool:
    """Whether the prompt asked for this very item. "Platform and Mobile" is not "every team"."""
    best = next(iter(sources(survey, step, literal)), None)
    return bool(best and best.choice == _BY_NAME and "|" not in best.expression)


def stands_for_many(survey: Survey, step: Step, literal: Literal, seen: Sighting) -> bool:
    """Whether a list had one such item only that day: the words speak of many, and single none out."""
    hints, origin = survey.hints(seen.position, step.n), survey.skill.step(survey.step_at[seen.position])
    listed = seen.in_list or not {"list", "search", "find"}.isdisjoint(key_words(origin.tool))
    if not listed or hints.said.say(RANKED) or _is_named(survey, step, literal):
        return False
    keys = [part for part in seen.location if isinstance(part, str)]
    names = (literal.key, *keys[:-1], subject(origin))
    about = [word for name in names for noun in nouns(name)[-1:] for word in synonyms(noun)]
    if not about:
        return False
    one = rf"(?: \w+){{0,2}} (?:{'|'.join(about)})"
    every = hints.say(f"(?:each|every){one}") or hints.said.say("each|every")
    # "Look through the jobs and open the failed one" speaks of many, and wants one.
    prompt = survey.words(survey.prompt(step.n))
    single = hints.say(RANKED) or prompt.say(rf"(?:the|which|whichever)(?:{one}|(?: \w+){{0,2}} one)(?!['’]s| \w+s\b)")
    many = hints.asked.say("|".join(map(plural_name, about))) and not single
    return (every or many) and survey.positions[step.n][0] not in survey.feeding_writes
