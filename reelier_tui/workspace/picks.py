"""Answers picked by their numbers, as a script or an agent's user gives them. A pick gives no grant."""

import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.compiler.questions.answers import apply_answer, settle_effects, with_new_writes_blocked
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Question
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.workspace.consent import check_effect
from reelier_tui.workspace.review import Review

Probe = Callable[[Sequence[Step]], Awaitable[Mapping[int, Json]]]
"""Asks the servers for the annotations of these steps' tools."""


class Pick(NamedTuple):
    number: int
    question: Question
    answer: Answer


async def take_picks(review: Review, numbers: Sequence[tuple[int, int]], probe: Probe) -> None:
    """Take each (question, answer), counted from 1 as they are listed now. It is one edit: all are saved, or none."""
    picks = _picks(review, numbers)
    skill, evidence = review.skill, review.evidence
    # From the last step up, so that a fold does not renumber the steps that are still to be answered.
    for pick in sorted(picks, key=lambda pick: -pick.number):
        if pick.answer.kind is not AnswerKind.PROBE:
            if skill is not review.skill:
                pick = _found_again(pick, open_questions(skill, evidence, angled=review.angled))
            before, skill = skill, apply_answer(skill, pick.question, pick.answer, evidence)
            evidence = evidence and evidence.rekeyed(before).rekeyed(skill)
    for pick in picks:
        if pick.answer.kind is AnswerKind.PROBE:
            settled = await _probed(skill, review.skill.step(pick.question.step), pick.number, probe)
            skill = with_new_writes_blocked(skill, settled, evidence)
    review.save(skill, "; ".join(pick.answer.label for pick in picks), carry=False)


def _picks(review: Review, numbers: Sequence[tuple[int, int]]) -> list[Pick]:
    questions, picks = review.questions, dict[int, Pick]()
    for q, a in dict.fromkeys(numbers):
        if not 1 <= q <= len(questions):
            has = plural(len(questions), "open question") if questions else "no open questions"
            raise ReelierError(f"there is no question {q}: {review.file.name} has {has}")
        question = questions[q - 1]
        if not 1 <= a <= len(question.answers):
            raise ReelierError(f"question {q} has no answer {a}: it has {plural(len(question.answers), 'answer')}")
        if q in picks:
            raise ReelierError(f"question {q} is given two answers")
        _check_allowed(review, question.answers[a - 1])
        picks[q] = Pick(q, question, question.answers[a - 1])
    return list(picks.values())


def _check_allowed(review: Review, answer: Answer) -> None:
    for n, key, value in answer.bullets:
        if key == "effect":
            check_effect(step := review.skill.step(n), effect := Effect(value))
            # A run asks for a grant before it believes `read`, but it takes the file's word for a write.
            if (step.effect, effect) == (Effect.DESTRUCTIVE, Effect.WRITE):
                remedy = f"Run reelier grant {shlex.quote(review.file.name)} at a terminal, or answer in the workbench."
                raise ReelierError(f"only a person can make {step.tool} an ordinary write", remedy=remedy)


def _found_again(pick: Pick, questions: Sequence[Question]) -> Pick:
    """The same pick among the questions that other picks have left."""
    for question in questions:
        if question.id == pick.question.id:
            same = [answer for answer in question.answers if answer.label == pick.answer.label]
            if not same and _outline(question) == _outline(pick.question):
                same = [question.answers[pick.question.answers.index(pick.answer)]]
            if len(same) == 1:
                return Pick(pick.number, question, same[0])
    remedy = "Nothing was saved. Pick one at a time."
    raise ReelierError(f"another of these picks settles or changes question {pick.number}", remedy=remedy)


def _outline(question: Question) -> list[tuple[AnswerKind, int]]:
    return [(answer.kind, answer.rank) for answer in question.answers]


async def _probed(skill: Skill, asked: Step, number: int, probe: Probe) -> Skill:
    steps = [step for step in skill.steps if (step.server, step.tool) == (asked.server, asked.tool)]
    if (settled := settle_effects(skill, await probe(steps))).text == skill.text:
        remedy = f"Nothing was saved. Pick another answer to question {number}."
        raise ReelierError(f"the server does not say whether {asked.tool} reads or writes", remedy=remedy)
    return settled
