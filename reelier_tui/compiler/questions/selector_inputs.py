"""Puts an input's hole in place of the constant by which a bind selects an item.

A bind may be hand-written, or written before its input was, so this works on its text as the skill file has it.
"""

import re
from collections.abc import Mapping

from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.skill.paths import quoted

_STRING = r'("(?:[^"\\]|\\.)*")'
_SELECTING = re.compile(
    rf"(?<= == ){_STRING}(?=\]| &&)|(?<=, ){_STRING}(?=\))|(?<=\(\?<!\[\\w-\]\))(.+?)(?=\(\?!\[\\w-\]\))"
)
"""The value of a filter's `==`, of its `search`, or the words by which a pattern picks a line."""


def select_by_inputs(expression: str, inputs: Mapping[str, str], spelling: Spelling) -> str:
    """The expression with `== "Platform"` as `== {{team}}`, so that one --var changes call and selector alike.

    `inputs` maps each quoted default to its input's name.
    """

    def by_input(match: re.Match[str]) -> str:
        name = inputs.get(match[1] or match[2] or quoted(re.sub(r"\\(.)", r"\1", match[3])))
        return spelling.hole(name) if name else match[0]

    return _SELECTING.sub(by_input, expression) if inputs else expression
