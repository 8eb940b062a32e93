"""Questions about lists: one tool called over a list's items, and a list passed whole."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json, Location, as_text, dump_json, leaves, value_at
from reelier_tui.compiler.ask_values import step_list
from reelier_tui.compiler.lists import Column, column_key, columns_for
from reelier_tui.compiler.literals import Literal
from reelier_tui.compiler.model import LAST, Answer, Bullet, Question, Use, keep_step
from reelier_tui.compiler.naming import plural_name
from reelier_tui.compiler.origins import bind_names, origin_of, sightings_of, sources
from reelier_tui.compiler.selectors import RANKED
from reelier_tui.compiler.sightings import Sighting
from reelier_tui.compiler.survey import Survey
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path

_EVERY = "each|every|all|any|them"
_SHOWN = 5
_BY_NAME = 6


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
    needed = {n for step in survey.skill.steps for n in survey.skill.needed_by(step)} if families else set()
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


def list_questions(survey: Survey) -> Iterator[Question]:
    for step in survey.skill.steps:
        if step.n not in survey.positions:
            continue
        lists: dict[Location, list[Literal]] = {}
        for literal in survey.literals(step):
            if literal.whole and isinstance(literal.location[-1], int) and survey.is_open(step, literal):
                lists.setdefault(literal.location[:-1], []).append(literal)
        for location, items in lists.items():
            whole = len(items) == len(value_at(step.args, location)) and "(list)" not in step.keep
            if whole and (question := _list_question(survey, step, location, items)):
                survey.covered.update((step.n, item.location, item.text) for item in items)
                yield question


def _memberships(survey: Survey, step: Step) -> Iterator[tuple[Hashable, Member]]:
    by_text: dict[str, list[tuple[Literal, list[Sighting]]]] = {}
    for literal in survey.literals(step) if step.n in survey.positions else ():
        if survey.is_open(step, literal) and (sightings := sightings_of(survey, step, literal)):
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
    if (
        len(members) == 1
        and not looped
        and (not hints.say(_EVERY) or hints.said.say(RANKED) or (hints.say(RANKED) and not hints.say("each|every")))
    ):
        return None
    columns = columns_for(survey, [member.seen for member in members], [member.text for member in members], hints)
    if len(members) == 1 and not looped:
        columns = [column for column in columns if column.score >= 4]
    if not columns or (
        not looped and not hints.say("each|every") and all(_is_named(survey, m) for m in members[:_SHOWN])
    ):
        return None
    item = survey.name(("item", step.n), bind_names(survey, seen, literals[0]))
    steps = [member.step.n for member in members]
    answers = []
    for rank, column in enumerate(columns[:3], 1):
        name, bullets = _bound(survey, origin, column, seen, literals, plural_name(item))
        answers.append(
            Answer(
                f"One step, for each {survey.hole(item)} of step {origin}: {column.meaning}",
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
        tuple(origin_of(survey, member.seen) for member in members[:_SHOWN]),
        (*answers, keep),
    )


def _list_question(survey: Survey, step: Step, location: Location, items: list[Literal]) -> Question | None:
    by_column: dict[Hashable, dict[int, Sighting]] = {}
    for index, item in enumerate(items):
        for sighting in sightings_of(survey, step, item):
            if (key := column_key(survey, sighting)) is not None:
                by_column.setdefault(key, {}).setdefault(index, sighting)
    for found in by_column.values():
        seen = list(found.values())
        origin, hints = survey.step_at[seen[0].position], survey.hints(seen[0].position, step.n)
        if (
            len(seen) < len(items)
            or origin in survey.looped
            or (len(items) == 1 and (not hints.say(_EVERY) or hints.say(RANKED)))
        ):
            continue
        # A hole gives the list with its items' types, and cannot turn numbers into text.
        if not items[0].number and not isinstance(seen[0].leaf, str):
            continue
        if not (columns := columns_for(survey, seen, [item.text for item in items], hints)):
            continue
        wanted = plural_name(next(filter(None, bind_names(survey, seen[0], items[0])), "item").removesuffix("s"))
        answers = []
        for rank, column in enumerate(columns[:3], 1):
            name, bullets = _bound(survey, origin, column, seen[0], items, wanted)
            label = f"{survey.hole(name)} from step {origin}: {column.meaning}"
            answers.append(Answer(label, "list", rank, (survey.hole(name, typed=True),), bullets=bullets))
        path = argument_path(location)
        return Question(
            f"{step.title}/{path}",
            step.n,
            "list",
            f"Step {step.n} passes {plural(len(items), 'value')} as {path}, from a list that step {origin} gave.",
            (Use(step.n, location, 0, len(as_text(value_at(step.args, location)))),),
            tuple(origin_of(survey, one) for one in seen[:_SHOWN]),
            (*answers, Answer("Keep the list as it is", "keep", LAST, marks=(path,))),
        )
    return None


def _bound(
    survey: Survey, origin: int, column: Column, seen: Sighting, literals: Sequence[Literal], wanted: str
) -> tuple[str, tuple[Bullet, ...]]:
    expression = column.expression
    if isinstance(seen.leaf, str) and any(literal.number for literal in literals):
        expression += "|number"
    if name := survey.bound_as(origin, expression):
        return name, ()
    name = survey.name(("list", origin, expression), [wanted])
    return name, (Bullet(origin, "bind", f"{name} = {expression}"),)


def _is_named(survey: Survey, member: Member) -> bool:
    """Whether the prompt asked for this very item. "Platform and Mobile" is not "every team"."""
    return any(
        source.choice >= _BY_NAME and source.sighting.in_list and "|" not in source.expression
        for source in sources(survey, member.step, member.literals[0])[:1]
    )
