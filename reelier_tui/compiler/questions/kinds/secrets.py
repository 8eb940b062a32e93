"""Asks about a secret that somebody wrote into a skill. The question never quotes the value."""

from collections.abc import Iterator

from reelier_tui.base.values import value_at
from reelier_tui.compiler.analysis.literals import Use, hole_spans
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, Question, QuestionKind
from reelier_tui.safety.secret_requests import request_keys
from reelier_tui.safety.secrets import Secret, find_secrets, variable_for
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """One question for each secret. It claims the arguments that hold one, so that no other question shows them."""
    names: dict[str, str] = {}
    for step in context.skill.steps:
        for location, start, end, name in (*find_secrets(step.args), *_request_keys(context, step)):
            text = value_at(step.args, location)
            value = text[start:end]
            if value not in names and not any(a < end and start < b for a, b in hole_spans(text)):
                names[value] = f"{name}_{len(names) + 1}" if name in names.values() else name
    uses: dict[str, list[Use]] = {}
    known = {name: value for value, name in names.items()}
    for step in context.skill.steps if known else ():
        for location, start, end, _ in find_secrets(step.args, known):
            if name := names.get(value_at(step.args, location)[start:end], ""):
                claims.claim_secret(step.n, location)
                if argument_path(location) not in step.keep:
                    uses.setdefault(name, []).append(Use(step.n, location, start, end))
    for name, found in uses.items():
        n, path, hole = found[0].step, argument_path(found[0].location), context.hole(f"env.{name}")
        answers = (
            Answer(f"{hole}: set {name} before a replay", AnswerKind.ENV, 1, (hole,) * len(found)),
            Answer("It is no secret", AnswerKind.KEEP, LAST, marks=tuple(argument_path(use.location) for use in found)),
        )
        text = f"Step {n} has a secret in its {path}, where anyone who gets the file can read it."
        yield Question(
            f"{context.skill.step(n).title}/{path}/(secret)", n, QuestionKind.SECRET, text, tuple(found), (), answers
        )


def _request_keys(context: Context, step: Step) -> Iterator[Secret]:
    """Random keys in a step that has no recording. In one that has, the compiler left only what a result issued."""
    for at, (start, end, name) in () if context.recorded(step.n) else request_keys(step.args):
        yield Secret(at, start, end, variable_for(name))
