"""Shows each note of the skill file as a question, until it is dismissed."""

import re
from collections.abc import Iterator

from reelier_tui.base.text import one_line
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, Question, QuestionKind
from reelier_tui.safety.secrets import Redactor


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for note in context.skill.notes:
        about = re.match(r"(?i)\W*step (\d{1,6})\b", note.value)
        n = int(about[1]) if about and 0 < int(about[1]) <= len(context.skill.steps) else 1
        dismiss = Answer("Dismiss the note", AnswerKind.KEEP, LAST, removes=(note.line,))
        text = one_line(Redactor().text(note.value), 600)
        yield Question(f"note/{text[:200]}", n, QuestionKind.NOTE, text, answers=(dismiss,))
