"""Asks about the words that a write posts, which a replay would post again."""

import re
from collections.abc import Iterator

from reelier_tui.base.values import MISSING, leaves
from reelier_tui.compiler.analysis.heuristics import key_words, shown
from reelier_tui.compiler.analysis.literals import Use, key_of, with_holes_as
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, NewInput, Question, QuestionKind
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path

_PROSE_KEYS = word_set("body text comment message content note description summary observation reply markdown caption")
_CODE_KEYS = word_set("sql query statement script function code command expression selector element path url jql")


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.effect is Effect.READ or has_unknown_effect(step):
            continue
        for location, leaf in leaves(step.args):
            path = argument_path(location)
            if not isinstance(leaf, str) or path in step.keep or not _is_prose(key_of(location), leaf):
                continue
            if context.words(context.prompt(step.n)).names(leaf) or claims.has_secret(step.n, location):
                continue
            if path in step.open or (context.skill.format > 1 and _is_made_anew(context.skill, step, leaf)):
                continue
            claims.count_question(step.n, location)
            name = claims.claim_name(("prose", step.n, location), names_for(key_of(location), subject(step)))
            label = f"A required input {context.hole(name)}, so that each run brings its own words"
            answers = (
                Answer(label, AnswerKind.REQUIRED, 1, (context.hole(name),), inputs=(NewInput(name, MISSING),)),
                Answer("Send these words every time", AnswerKind.KEEP, LAST, marks=(path,)),
            )
            text = f"Step {step.n} writes {shown(leaf)}, and a replay would write the same words again."
            yield Question(
                f"{step.title}/{path}",
                step.n,
                QuestionKind.PROSE,
                text,
                (Use(step.n, location, 0, len(leaf)),),
                (),
                answers,
            )


def _is_made_anew(skill: Skill, step: Step, text: str) -> bool:
    """Whether a text reports what the run read: it has a hole for a path, a bind or an item."""
    read = {*skill.sources[step.n], *step.loop_names}
    return any(hole.stages or hole.name in read for hole in find_holes(text))


def _is_prose(key: str, text: str) -> bool:
    words = key_words(key)
    if not _CODE_KEYS.isdisjoint(words[-1:]) or text.lstrip().startswith(('{"', "[{", "<?")):
        return False
    count = len(re.findall(r"[^\W\d_]{2,}", with_holes_as(text, " ", 2000))) if " " in text or not text.isascii() else 0
    return count >= (2 if not _PROSE_KEYS.isdisjoint(words[-1:]) else 5)
