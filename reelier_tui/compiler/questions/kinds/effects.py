"""Asks about a step whose effect is unknown or doubtful."""

import re
from collections.abc import Iterator, Mapping

from reelier_tui.base.values import Json
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    Answer,
    AnswerKind,
    Bullet,
    Question,
    QuestionKind,
    is_declined,
    keep_step,
)
from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.skill.model import Effect

_QUERYING = re.compile(r"(?i)(?:search|query|graphql|lookup|list|find|report|count|aggregate)\w*/?(?:\?|\Z)")


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.effect is Effect.READ or is_declined(step, QuestionKind.EFFECT):
            continue
        recorded = context.recorded(step.n)
        annotations: Mapping[str, Json] = recorded.call.annotations if recorded else {}
        alone, declared = judge(step.tool, step.args), judge(step.tool, step.args, annotations)
        read = Answer("It only reads", AnswerKind.EFFECT, 2, bullets=(Bullet(step.n, "effect", Effect.READ),))
        if step.effect is Effect.DESTRUCTIVE and declared.unknown:
            text = f"Nothing shows whether {step.tool} reads or writes, so step {step.n} counts as destructive."
            write = Answer(
                "It writes, and destroys nothing",
                AnswerKind.EFFECT,
                3,
                bullets=(Bullet(step.n, "effect", Effect.WRITE),),
            )
            answers = [Answer("Ask the server", AnswerKind.PROBE, 1), read, write]
        elif alone.effect is Effect.READ and declared.effect is step.effect:
            text = f"Step {step.n} looks like a read, since {alone.why}, but {declared.why}."
            answers = [read]
        elif step.is_http and alone.overrule is Overrule.GRANT and _QUERYING.search(step.args["url"]):
            text = f"Step {step.n} is a POST, so it is skipped as a write, but its URL looks like a query."
            answers = [read]
        else:
            continue
        keep = keep_step(
            step.n,
            QuestionKind.EFFECT,
            "Keep it destructive" if step.effect is Effect.DESTRUCTIVE else "Keep it a write",
        )
        yield Question(f"{step.title}/(effect)", step.n, QuestionKind.EFFECT, text, answers=(*answers, keep))
