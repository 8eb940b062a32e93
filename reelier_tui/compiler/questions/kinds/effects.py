"""Asks about a step whose effect is unknown or doubtful."""

import re
from collections.abc import Iterator, Mapping

from reelier_tui.base.values import Json
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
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
from reelier_tui.compiler.questions.value_answers import step_list
from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.safety.signs import OWN_FUNCTION
from reelier_tui.skill.model import Effect, Step

_UNKNOWN = "unknown"
_QUERYING = re.compile(r"(?i)(?:search|query|graphql|lookup|list|find|report|count|aggregate)\w*/?(?:\?|\Z)")


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """One question for each tool and doubt, however many steps call it."""
    doubts: dict[tuple[str | None, str, str, str], list[Step]] = {}
    for step in context.skill.steps:
        if (
            step.effect is not Effect.READ
            and not is_declined(step, QuestionKind.EFFECT)
            and (doubt := _doubt(context, step))
        ):
            address = step.args["url"].partition("?")[0] if step.is_http else ""
            doubts.setdefault((step.server, step.tool, address, doubt), []).append(step)
    for (_, _, _, doubt), steps in doubts.items():
        yield _question(doubt, steps)


def _doubt(context: Context, step: Step) -> str:
    recorded = context.recorded(step.n)
    annotations: Mapping[str, Json] = recorded.call.annotations if recorded else {}
    alone, declared = judge(step.tool, step.args), judge(step.tool, step.args, annotations)
    if step.effect is Effect.DESTRUCTIVE and declared.unknown:
        return _UNKNOWN
    if alone.effect is Effect.READ and declared.effect is step.effect:
        return f"like a read, since {alone.why}, but {declared.why}"
    if alone.signs == {f"sql:{OWN_FUNCTION.keyword}"}:
        return f"like a query, but {alone.why}"
    if step.is_http and alone.overrule is Overrule.GRANT and _QUERYING.search(step.args["url"]):
        return "like a query by the URL, but a POST is skipped as a write"
    return ""


def _question(doubt: str, steps: list[Step]) -> Question:
    first, which, one = steps[0], step_list([step.n for step in steps]), "s" * (len(steps) == 1)

    def setting(label: str, rank: int, effect: Effect) -> Answer:
        return Answer(label, AnswerKind.EFFECT, rank, bullets=tuple(Bullet(step.n, "effect", effect) for step in steps))

    answers = [setting("It only reads", 2, Effect.READ)]
    text = f"{which} look{one} {doubt}."
    if doubt == _UNKNOWN:
        text = f"Nothing shows whether {first.tool} reads or writes, so {which.lower()} count{one} as destructive."
        probe = Answer("Ask the server", AnswerKind.PROBE, 1)
        answers = [probe, *answers, setting("It writes, and destroys nothing", 3, Effect.WRITE)]
    label = "Keep it destructive" if first.effect is Effect.DESTRUCTIVE else "Keep it a write"
    keep = Answer(label, AnswerKind.KEEP, LAST, bullets=tuple(declining(step.n, QuestionKind.EFFECT) for step in steps))
    others = tuple(step.n for step in steps[1:])
    return Question(
        f"{first.title}/(effect)", first.n, QuestionKind.EFFECT, text, answers=(*answers, keep), other_steps=others
    )
