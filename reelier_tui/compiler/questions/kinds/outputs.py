"""Asks about an output that may show more rows than were wanted, or lack a figure that the agent worked out."""

from collections.abc import Iterator
from dataclasses import replace

from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Question,
    QuestionKind,
    is_declined,
    keep_step,
)
from reelier_tui.compiler.questions.outputs.declare import Declared, declared
from reelier_tui.skill.model import Output


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    if not (context.skill.outputs and any(context.evidence.closings)):
        return
    written = {output.source.path: output for output in context.skill.outputs}
    doubted: dict[int, list[Declared]] = {}
    for one in declared(context):
        if one.shown.rows.doubt or one.shown.unexplained:
            doubted.setdefault(id(one.shown), []).append(one)
    for own in doubted.values():
        pairs = [(one, output) for one in own if (output := written.get(one.bind + one.path))]
        step = own[0].shown.run.steps[0]
        is_untouched = len(pairs) == len(own) and all(one.is_written_as(output) for one, output in pairs)
        if is_untouched and not is_declined(step, QuestionKind.OUTPUT) and not claims.has_step(step.n):
            yield _question([(one, output) for one, output in pairs if not one.name])


def _question(pairs: list[tuple[Declared, Output]]) -> Question:
    first = pairs[0][0]
    shown, step = first.shown, first.shown.run.steps[0]
    sentences = []
    if shown.rows.doubt:
        sentences.append(
            f"{shown.rows.doubt} The recording does not show why, so the output {first.bind} has them all."
        )
    if shown.unexplained:
        figures = ", ".join(shown.unexplained[:5])
        sentences.append(f"The agent's answer has figures that no output gives: {figures}.")
    if not shown.rows.options:
        sentences.append(f"To change that, write a path from {first.bind} under ## Output.")
    answers = [
        Answer(
            f"Show {option.meaning}",
            AnswerKind.OUTPUT,
            rank,
            rewrites=tuple((output.entry.line, one.selecting(option.selector).text) for one, output in pairs),
        )
        for rank, option in enumerate((*shown.rows.options, *shown.rows.guesses))
    ]
    likely = len(shown.rows.options)
    guesses = [replace(one, label=f"{one.label}, which may fit by chance", rank=LAST + 1) for one in answers[likely:]]
    label = (
        "Show all rows, so the output is wider than the request" if shown.rows.doubt else "Leave the output as it is"
    )
    return Question(
        f"{step.title}/(output)",
        step.n,
        QuestionKind.OUTPUT,
        " ".join(sentences),
        answers=(*answers[:likely], keep_step(step.n, QuestionKind.OUTPUT, label), *guesses),
        needs_person=True,
    )
