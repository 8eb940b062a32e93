"""Questions about a value: one that an earlier result gave, and one that came from nowhere."""

from collections.abc import Iterator, Sequence

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, parse_json
from reelier_tui.compiler.analysis.heuristics import is_small_number, shown, things
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.extractors.scoring import MEANT
from reelier_tui.compiler.questions.candidates import Place
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.model import LAST, Answer, NewInput, Origin, Question
from reelier_tui.compiler.questions.origins import (
    Source,
    bind_answer,
    is_certain,
    is_direct,
    is_doubtful,
    new_name,
    origin_of,
)
from reelier_tui.skill.model import Effect
from reelier_tui.skill.paths import argument_path

_MOST_SOURCES = 4


def value_questions(survey: Survey, places: Sequence[Place]) -> Iterator[Question]:
    groups: dict[object, list[Place]] = {}
    for place in places:
        literal = place.literal
        origin = place.sources[0][:2] if place.sources else None
        # Team 7 and order 7 have nothing to do with each other.
        thing = (things(literal.key) or things(subject(place.step))) if is_small_number(literal.text) else None
        groups.setdefault((literal.text, origin or thing), []).append(place)
    for group in groups.values():
        yield origin_question(survey, group) if group[0].sources else input_question(survey, group)


def origin_question(survey: Survey, group: Sequence[Place]) -> Question:
    _, literal, found, *_ = group[0]
    best = found[0]
    answers = bind_answers(survey, group, first_rank=1)
    doubtful = is_doubtful(literal, best)
    name = new_name(survey, best, literal, [place.literal.number for place in group])
    # Tomorrow another item stands there, and a write would go to that one.
    blind = best.choice < 2 and any(place.step.effect is not Effect.READ for place in group)
    answers.append(input_answer(survey, group, 1 if doubtful or blind else len(answers) + 1, name))
    answers.sort(key=lambda answer: answer.rank)
    text = f"{uses_it(group)}, which step {best.step} gave {_how(best, found)}."
    if doubtful:
        text += " That may be chance."
    elif best.choice < 2:
        text += " Nothing in the recording says why that one was taken."
    certain = is_certain(literal, found) and best.step not in survey.looped
    return question("origin", survey, group, text, answers, certain=certain)


def input_question(survey: Survey, group: Sequence[Place]) -> Question:
    place = group[0]
    reason = {
        "prompt": ", which came from your prompt." if survey.positions else ", which the description names.",
        "outside": f", which came from {survey.evidence.outside.get(place.literal.text)}. That call is not replayed.",
        "id": ", an id that no earlier step gives." if survey.positions else ", which looks like an id.",
        "repeated": ", and no earlier step gives it." if survey.positions else ", which could be one input.",
    }[place.why]
    return question("input", survey, group, uses_it(group) + reason, [input_answer(survey, group, 1)])


def question(
    kind: str, survey: Survey, group: Sequence[Place], text: str, answers: Sequence[Answer], *, certain: bool = False
) -> Question:
    step, literal, found, *_ = group[0]
    origins: dict[Origin, None] = {origin_of(survey, source.sighting): None for source in found}
    marks = survey.marks([(place.step.n, place.literal) for place in group])
    return Question(
        id=f"{step.title}/{argument_path(literal.location)}={literal.text[:80]}",
        step=step.n,
        kind=kind,
        text=one_line(text, 400),
        uses=tuple(place.literal.use(place.step.n) for place in group),
        origins=tuple(origins),
        answers=(*answers, Answer("Keep it as it is", "keep", LAST, marks=marks)),
        certain=certain,
    )


def bind_answers(survey: Survey, group: Sequence[Place], *, first_rank: int) -> list[Answer]:
    _, literal, found, *_ = group[0]
    numbers = [place.literal.number for place in group]
    answers: list[Answer] = []
    for index, source in enumerate(found[:_MOST_SOURCES]):
        rival = index and _are_rivals(found[0], source)
        answers.append(bind_answer(survey, source, literal, numbers, first_rank + (0 if rival else index), found[0]))
    return answers


def input_answer(survey: Survey, group: Sequence[Place], rank: int, free_name: str = "") -> Answer:
    named = next((place for place in group if place.literal.whole), group[0])
    literal = named.literal
    default: Json = parse_json(literal.text) if any(place.literal.number for place in group) else literal.text
    name = None if is_small_number(literal.text) else survey.input_with(default)
    label = "The input {}"
    inputs: tuple[NewInput, ...] = ()
    if name is None:
        # A part of a query is best named by an argument that is that value alone.
        key = literal.key if literal.whole else survey.whole_keys.get(literal.text, literal.key)
        key = key or ("date" if named.moment else "id" if named.why == "id" else "")
        owners = [subject(named.step), *(str(part) for part in reversed(literal.location[:-1]))]
        name = free_name or survey.name(("input", named.step.n, literal), names_for(key, *owners))
        label, inputs = "An input {}, with this as its default", (NewInput(name, default),)
    fills = tuple(survey.hole(name, typed=place.literal.number) for place in group)
    return Answer(label.format(survey.hole(name)), "input", rank, fills, inputs=inputs)


def uses_it(group: Sequence[Place]) -> str:
    """`Step 3 passes "t-1" as team_id`, or `Steps 3 and 5 use "t-1"`."""
    step, literal, *_ = group[0]
    value = literal.text if literal.number else shown(literal.text)
    if len(steps := sorted({place.step.n for place in group})) > 1:
        return f"{step_list(steps)} use {value}"
    path = one_line(argument_path(literal.location), 60)
    return f"Step {step.n} passes {value} as {path}" if literal.whole else f"Step {step.n} has {value} in its {path}"


def step_list(steps: Sequence[int]) -> str:
    if len(steps) == 1:
        return f"Step {steps[0]}"
    if len(steps) > 2 and steps[-1] - steps[0] == len(steps) - 1:
        return f"Steps {steps[0]} to {steps[-1]}"
    if len(steps) > 5:
        return f"Steps {steps[0]}, {steps[1]} and {len(steps) - 2:,} more"
    return f"Steps {', '.join(map(str, steps[:-1]))} and {steps[-1]}"


def _how(best: Source, found: Sequence[Source]) -> str:
    if len({(source.step, source.sighting.path) for source in found}) > 1 and is_direct(best):
        return f"at {best.sighting.path}, one of several places that hold it"
    if best.sighting.span is not None:
        return "in its text"
    return "in a list" if best.sighting.in_list else f"at {best.sighting.path}"


def _are_rivals(best: Source, other: Source) -> bool:
    """Two fields of one result that hold the value with equal right, and need not agree tomorrow."""
    mine, theirs = best.sighting, other.sighting
    if best.score != other.score or mine.position != theirs.position or mine.location == theirs.location:
        return False
    return best.choice >= MEANT and not mine.in_list and len(mine.location) == len(theirs.location) > 1
