"""A skill's open questions, computed from its text and, where it is at hand, from its recording."""

from collections import Counter
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Location, as_text, brief, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.literals import Use, key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.questions.candidates import find_places
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.kinds.dates import date_questions
from reelier_tui.compiler.questions.kinds.lists import list_questions
from reelier_tui.compiler.questions.kinds.loops import each_questions
from reelier_tui.compiler.questions.kinds.secrets import secret_questions
from reelier_tui.compiler.questions.kinds.steps import (
    effect_questions,
    needs_questions,
    note_questions,
    prose_questions,
)
from reelier_tui.compiler.questions.kinds.values import value_questions
from reelier_tui.compiler.questions.kinds.waits import wait_questions
from reelier_tui.compiler.questions.model import LAST, Answer, NewInput, Question
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Skill
from reelier_tui.skill.paths import argument_path


def open_questions(skill: Skill, evidence: Evidence | None, *, angled: bool = False) -> list[Question]:
    """In the order of their steps. `angled` spells new holes `<<so>>` in a file that has none yet."""
    return _ask(Survey(skill, evidence, angled=angled))


def about_argument(
    skill: Skill, evidence: Evidence | None, n: int, location: Location, *, angled: bool = False
) -> Question:
    """The question about any argument, whether it is open, was kept or was never asked."""
    step = skill.step(n)
    try:
        value = value_at(step.args, location) if location else MISSING
    except (LookupError, TypeError):
        value = MISSING
    if value is MISSING:
        raise ReelierError(f"step {n} has no argument {argument_path(location)}")
    # Other steps may have kept the same value. What was decided about a whole step, such as (each), stands.
    unkept = (one.with_keep(mark for mark in one.keep if mark.startswith("(")) for one in skill.steps)
    survey = Survey(replace(skill, steps=tuple(unkept)), evidence, angled=angled)
    for question in _ask(survey):
        for index, use in enumerate(question.uses):
            if (use.step, use.location) == (n, location):
                return _starting_at(question, index)
    path = argument_path(location)
    if any((at, place[: len(location)]) == (n, location) for at, place in survey.secret):
        raise ReelierError(f"{path} holds a secret", remedy="Answer the question about that first.")
    name = survey.namer.claim(names_for(key_of(location), subject(step)))
    hole, fills = survey.hole(name), (survey.hole(name, typed=not isinstance(value, str)),)
    answers = [Answer(f"A required input {hole}", "required", 2, fills, inputs=(NewInput(name, MISSING),))]
    # A default is never filled, so it cannot hold a hole.
    if not any(holes_in(value)):
        label = f"An input {hole}, with this as its default"
        answers.insert(0, Answer(label, "input", 1, fills, inputs=(NewInput(name, value),)))
    return Question(
        f"{step.title}/{path}",
        n,
        "argument",
        one_line(f"Step {n} passes {brief(value, 70)} as {path}."),
        (Use(n, location, 0, len(as_text(value))),),
        answers=(*answers, Answer("Leave it as it is", "keep", LAST)),
    )


def _ask(survey: Survey) -> list[Question]:
    # The order matters: a question about a list speaks for its items, and one value's `keep` must spare the prose.
    found = [*secret_questions(survey), *effect_questions(survey), *each_questions(survey), *list_questions(survey)]
    prose = list(prose_questions(survey))
    places = find_places(survey)
    about_values = [
        *value_questions(survey, [place for place in places if not place.moment]),
        *date_questions(survey, [place for place in places if place.moment]),
    ]
    order = {place.literal.use(place.step.n): index for index, place in enumerate(places)}
    found += [*prose, *sorted(about_values, key=lambda question: order[question.uses[0]])]
    found += [*wait_questions(survey), *needs_questions(survey), *note_questions(survey)]
    seen: Counter[str] = Counter()
    questions = []
    for question in sorted(found, key=lambda question: question.step):
        seen[question.id] += 1
        questions.append(
            replace(question, id=f"{question.id}#{seen[question.id]}") if seen[question.id] > 1 else question
        )
    return questions


def _starting_at(question: Question, index: int) -> Question:
    order = [index, *(other for other in range(len(question.uses)) if other != index)]
    answers = tuple(
        replace(
            answer,
            fills=tuple(answer.fills[at] for at in order) if answer.fills else (),
            marks=tuple(answer.marks[at] for at in order) if answer.marks else (),
        )
        for answer in question.answers
    )
    return replace(
        question, step=question.uses[index].step, uses=tuple(question.uses[at] for at in order), answers=answers
    )
