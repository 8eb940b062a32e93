"""Asks about each `open` bullet that no other question stands behind. An answer removes that bullet, and no other."""

from collections.abc import Iterator
from dataclasses import replace

from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Location, as_text, leaves, value_at
from reelier_tui.compiler.analysis.literals import Use, key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.condition_readings import only_if_told
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    NewInput,
    Question,
    QuestionKind,
    Undecided,
)
from reelier_tui.skill.model import Element, Step
from reelier_tui.skill.paths import argument_path


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        for bullet in (bullet for bullet in step.section.bullets if bullet.key == "open"):
            if claims.has_block(Undecided(step.n, bullet.value)):
                continue
            places = (at[:end] for at, _ in leaves(step.args) for end in range(1, len(at) + 1))
            location = next((at for at in places if argument_path(at) == bullet.value), None)
            if location:
                yield _about_argument(context, claims, step, bullet, location)
            else:
                yield _about_step(context, claims, step, bullet)


def _about_argument(context: Context, claims: Claims, step: Step, bullet: Element, location: Location) -> Question:
    value, path = value_at(step.args, location), bullet.value
    name = claims.claim_name(("open", step.n, location), names_for(key_of(location), subject(step)))
    required = Answer(
        f"A required input {context.hole(name)}",
        AnswerKind.REQUIRED,
        1,
        (context.hole(name, typed=not isinstance(value, str)),),
        inputs=(NewInput(name, MISSING),),
        removes=(bullet.line,),
    )
    keep = Answer("Send it as it is written", AnswerKind.KEEP, LAST, marks=(path,), removes=(bullet.line,))
    use = Use(step.n, location, 0, len(as_text(value)))
    return _question(step, bullet, f"what it sends as {path}", (required, keep), (use,))


def _about_step(context: Context, claims: Claims, step: Step, bullet: Element) -> Question:
    keep = Answer("Send it as it is written", AnswerKind.KEEP, LAST, removes=(bullet.line,))
    if bullet.value != "(when)":
        return _question(step, bullet, bullet.value, (keep,))
    asked = replace(only_if_told(context, claims, [step], 1), removes=(bullet.line,))
    return _question(step, bullet, "when it is sent", (asked, keep))


def _question(
    step: Step, bullet: Element, what: str, answers: tuple[Answer, ...], uses: tuple[Use, ...] = ()
) -> Question:
    text = one_line(f"Step {step.n} leaves open {what}. No run sends its write until that is decided.", 400)
    return Question(f"{step.title}/{bullet.value}/(open)", step.n, QuestionKind.OPEN, text, uses, answers=answers)
