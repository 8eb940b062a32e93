"""Asks about a recorded jq program that holds a value of its day, since no hole can stand in a program."""

import re
from collections.abc import Iterator

from reelier_tui.base.text import one_line
from reelier_tui.base.values import as_text
from reelier_tui.compiler.analysis.heuristics import is_hard_id
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, Question, QuestionKind, deciding

_TEXT = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_DATE = re.compile(r"\d{4}-\d\d")
_LOOKED_BACK = 20


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        recorded = context.recorded(step.n)
        if not (recorded and (printed := recorded.call.result.printed)) or claims.has_step(step.n):
            continue
        values = [text for text in _TEXT.findall(printed.program) if _is_of_that_day(context, step.n, text)]
        bind = next((bind for bind in step.binds if any(value in bind.path.text for value in values)), None)
        if bind and (decided := deciding(step.n, "jq")).value not in step.keep:
            text = (
                f"The jq program of step {step.n} holds {one_line(values[0], 60)}, which may differ on another day."
                f" To follow it, edit the bind {bind.name}: a selector takes holes, as in [?@.day > {{{{today-1d}}}}]."
            )
            keep = Answer("It stays the same", AnswerKind.KEEP, LAST, bullets=(decided,))
            yield Question(f"{step.title}/(jq)", step.n, QuestionKind.BIND, text, answers=(keep,), needs_person=True)


def _is_of_that_day(context: Context, n: int, text: str) -> bool:
    """Whether it is a date, or an id that a recent result gave, and the request does not name it."""
    if text in context.prompt(n):
        return False
    earlier = (one.call.result for one in context.evidence.recorded[: context.positions[n][0]][-_LOOKED_BACK:])
    given = (result.body or result.excerpt or as_text(result.structured) for result in earlier)
    return bool(_DATE.match(text)) or (is_hard_id(text) and any(text in whole for whole in given))
