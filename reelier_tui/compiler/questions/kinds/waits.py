"""Asks about a read that the agent repeated until its result changed."""

import math
import re
from collections.abc import Iterator
from datetime import timedelta

from reelier_tui.base.values import Json, brief, leaves
from reelier_tui.compiler.analysis.evidence import Recorded
from reelier_tui.compiler.analysis.heuristics import GOOD_STATES, STATE_WORDS, key_words
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.value_index import main_view
from reelier_tui.compiler.extractors.regex_anchors import literally
from reelier_tui.compiler.questions.bind_answers import bind_answer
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
from reelier_tui.compiler.questions.origins import sources
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import literal_text, path_text
from reelier_tui.transcripts.recording import Outcome


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        recorded = context.recorded(step.n)
        if not recorded or not recorded.attempts or step.repetition or is_declined(step, QuestionKind.UNTIL):
            continue
        if step.effect is not Effect.READ or not (found := _awaited(context, claims, step, recorded)):
            continue
        what, bullets = found
        limit, pause = _limit_and_pause(recorded)
        label = f"Repeat it every {pause}, for up to {limit}, until {what}"
        answers = (
            Answer(label, AnswerKind.UNTIL, 1, bullets=(Bullet(step.n, "until", f"{limit} every {pause}"), *bullets)),
            keep_step(step.n, QuestionKind.UNTIL, "Call it once"),
        )
        text = f"The agent repeated step {step.n}, waiting until {what}."
        yield Question(f"{step.title}/(until)", step.n, QuestionKind.UNTIL, text, answers=answers)


def _awaited(context: Context, claims: Claims, step: Step, recorded: Recorded) -> tuple[str, list[Bullet]] | None:
    """The condition that only the last attempt met, in words and as bullets. None if there is none."""
    if all(
        attempt.outcome is not Outcome.OK or attempt.result.status not in (None, recorded.call.result.status)
        for attempt in recorded.attempts
    ):
        # One failure is a retry, and no wait.
        return ("it succeeds", []) if len(recorded.attempts) > 1 else None
    if not (view := main_view(recorded.call.result)):
        return None
    earlier = [dict(leaves(seen.value)) for attempt in recorded.attempts if (seen := main_view(attempt.result))]
    changed = [(at, leaf) for at, leaf in leaves(view.value) if all(old.get(at) != leaf for old in earlier)][:50]
    changed.sort(key=lambda found: (STATE_WORDS.isdisjoint(key_words(key_of(found[0]))), len(found[0])))
    conditions: list[tuple[str, list[Bullet]]] = []
    for at, leaf in changed:
        path = path_text(view.root, at)
        if isinstance(leaf, bool) or (isinstance(leaf, str) and re.fullmatch(r"[A-Za-z_ -]{2,24}", leaf) and at):
            if sum(isinstance(part, int) for part in at) == 0 or 0 in at:
                value = literal_text(leaf)
                conditions.append((f"{key_of(at)} is {brief(leaf)}", [Bullet(step.n, "assert", f"{path} == {value}")]))
        elif isinstance(leaf, str) and (
            found := sources(context, step, literal := Literal(at, 0, len(leaf), leaf, key_of(at), True))
        ):
            answer = bind_answer(context, claims, found[0], literal, [False], 1)
            check = Bullet(step.n, "assert", f"{path} == {answer.fills[0]}")
            conditions.insert(0, (f"{key_of(at)} is the one that step {found[0].step} gave", [*answer.bullets, check]))
        elif isinstance(leaf, str) and (word := _new_word(leaf, [old.get(at) for old in earlier])):
            check = Bullet(step.n, "assert", f"{path} matches /\\b{literally(word)}\\b/")
            conditions.append((f"its text says {brief(word)}", [check]))
    return conditions[0] if conditions else None


def _new_word(text: str, earlier: list[Json]) -> str | None:
    old = {word for before in earlier if isinstance(before, str) for word in re.findall(r"\w+", before)}
    return next((word for word in re.findall(r"\w+", text) if word.lower() in GOOD_STATES and word not in old), None)


def _limit_and_pause(recorded: Recorded) -> tuple[str, str]:
    """How long to wait and how often to retry: four times the agent's wait, at the agent's own pace."""
    first, last = recorded.attempts[0].at, recorded.call.at
    took = (last - first if first and last else timedelta()).total_seconds()
    pause = min(30, max(1, round(took / len(recorded.attempts))))
    return f"{min(60, max(2, math.ceil(took * 4 / 60)))}m", f"{pause}s"
