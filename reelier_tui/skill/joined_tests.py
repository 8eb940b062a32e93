"""Finds two tests that were joined by `and` or `or`, and so read as one text or one pattern.

A text runs to the last quote of its line and a pattern to the last slash, so `contains "a" or "b"` is valid.
"""

import re

from reelier_tui.skill.checks import Bind, Check, around_path
from reelier_tui.skill.paths import ROOT
from reelier_tui.skill.predicates import KINDS

_JOINER = r"(?i:\b(?:and|or)\b)|&&|\|\|"
_TEST = rf"(?:not\s+)?contains\b|match(?:es)?\b|length\b|is\s+(?:not|{'|'.join(KINDS)})\b|[=!]=|[<>]"
_AFTER_A_TEXT = re.compile(rf'"(?!\w+")[\s,)]*+({_JOINER})(?=[^"]*+")')
_AFTER_A_PATTERN = re.compile(rf"(?<!\\)/[gimsu]*+[\s,)]++({_JOINER})\s")
_BEFORE_A_TEST = re.compile(rf"\s({_JOINER})\s++(?:(?:{ROOT.pattern})\S*+\s++(?:{_TEST})|not\s+contains\b)")


def joining_word(check: Check | Bind) -> str | None:
    """The `and` or `or` inside its text or its pattern that seems to start a second test."""
    if not (operand := re.search(r'(["/])(.*)\1', around_path(check)[1])):
        return None
    after_the_first = _AFTER_A_TEXT if operand[1] == '"' else _AFTER_A_PATTERN
    # In JSON, such as `== ["a", "or", "b"]`, an inner quote is no slip.
    is_json = not re.match(r"\s*(?:not|contains|match)", operand.string)
    found = (not is_json and after_the_first.search(operand[2])) or _BEFORE_A_TEST.search(operand[2])
    return found[1] if found else None
