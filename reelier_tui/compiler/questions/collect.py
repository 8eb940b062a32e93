"""Collects a skill's open questions, from its text and, where it is at hand, from its recording."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Location, as_text, brief, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.literals import Use, key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.kinds import (
    base_url,
    binds,
    boundaries,
    conditions,
    effects,
    elements,
    lists,
    loops,
    needs,
    notes,
    outputs,
    pages,
    programs,
    prose,
    records,
    request_ids,
    secrets,
    undecided,
    values,
    waits,
)
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, NewInput, Question, QuestionKind
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Effect, Skill
from reelier_tui.skill.paths import argument_path

KINDS: tuple[Callable[[Context, Claims], Iterable[Question]], ...] = (
    secrets.questions,  # claims the arguments that no other question may quote
    effects.questions,
    boundaries.questions,  # claims the punctuation of a multipart body
    request_ids.questions,  # claims the keys that the client made up
    elements.questions,  # claims a browser's references, which no list or position explains
    pages.questions,  # claims the steps that read one list page by page
    loops.questions,  # claims the steps that would fold into one, and their items
    records.questions,  # claims an array that has a record for each item of a list
    lists.questions,  # claims the items of a list that is passed whole
    prose.questions,  # before values, so that keeping one value of a text leaves the text's question open
    values.questions,  # origins, inputs and dates: the literals that are left
    conditions.questions,
    binds.questions,
    programs.questions,
    waits.questions,
    needs.questions,
    outputs.questions,
    undecided.questions,  # the `open` bullets that are left
    notes.questions,
    base_url.questions,
)
"""The kinds of question, in the order in which they ask. Each sees the claims of those above it."""


def open_questions(skill: Skill, evidence: Evidence | None, *, angled: bool = False) -> list[Question]:
    """The open questions, by step. `angled` spells new holes `<<so>>` in a file that has none yet."""
    return ask(Context(skill, evidence, Spelling(angled)), Claims(skill))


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
    context = Context(replace(skill, steps=tuple(unkept)), evidence, Spelling(angled))
    claims = Claims(skill)
    for question in ask(context, claims):
        for index, use in enumerate(question.uses):
            if (use.step, use.location) == (n, location):
                return _starting_at(question, index)
    path = argument_path(location)
    if claims.has_secret_within(n, location):
        raise ReelierError(f"{path} holds a secret", remedy="Answer the question about that first.")
    name = claims.claim_name(("argument", n, location), names_for(key_of(location), subject(step)))
    hole, fills = context.hole(name), (context.hole(name, typed=not isinstance(value, str)),)
    answers = [Answer(f"A required input {hole}", AnswerKind.REQUIRED, 2, fills, inputs=(NewInput(name, MISSING),))]
    # A default is never filled, so it cannot hold a hole.
    if not any(holes_in(value)):
        label = f"An input {hole}, with this as its default"
        answers.insert(0, Answer(label, AnswerKind.INPUT, 1, fills, inputs=(NewInput(name, value),)))
    return Question(
        f"{step.title}/{path}",
        n,
        QuestionKind.ARGUMENT,
        one_line(f"Step {n} passes {brief(value, 70)} as {path}."),
        (Use(n, location, 0, len(as_text(value))),),
        answers=(*answers, Answer("Leave it as it is", AnswerKind.KEEP, LAST)),
    )


def ask(context: Context, claims: Claims) -> list[Question]:
    """Runs every kind in turn, and returns the questions by step, each with an id of its own."""
    found = []
    for question in (question for kind in KINDS for question in kind(context, claims)):
        blocks = tuple(one for one in question.blocks if context.skill.step(one.step).effect is not Effect.READ)
        claims.claim_blocks(blocks)
        found.append(replace(question, blocks=blocks))
    seen: Counter[str] = Counter()
    questions = []
    for question in sorted(found, key=lambda question: question.step):
        seen[question.id] += 1
        questions.append(
            replace(question, id=f"{question.id}#{seen[question.id]}") if seen[question.id] > 1 else question
        )
    return questions


def _starting_at(question: Question, index: int) -> Question:
    """The question with its use at `index` moved to the front."""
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
