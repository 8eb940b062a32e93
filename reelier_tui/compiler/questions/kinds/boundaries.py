"""Keeps a multipart body's boundary out of every question. It looks like an id, and is only punctuation."""

import re

from reelier_tui.base.values import leaves
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Question

_DECLARED = re.compile(r"""multipart/[\w.+-]+[^\r\n]{0,200}?;\s*boundary=(?:"([^"\r\n]+)"|([^\s;"]+))""", re.IGNORECASE)


def questions(context: Context, claims: Claims) -> list[Question]:
    """Asks nothing. It claims each boundary where a content type declares it, and on the lines that it makes."""
    for step in context.skill.steps:
        texts = [(location, leaf) for location, leaf in leaves(step.args) if isinstance(leaf, str)]
        boundaries = {found[1] or found[2] for _, text in texts for found in _DECLARED.finditer(text)}
        for boundary in map(re.escape, boundaries):
            marks = re.compile(rf'(?m)^--{boundary}(?:--)?|(?i:boundary)="?{boundary}"?')
            for location, text in texts:
                claims.claim_report(step.n, location, (found.span() for found in marks.finditer(text)))
    return []
