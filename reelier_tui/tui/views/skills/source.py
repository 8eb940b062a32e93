"""A skill's file, coloured, with its secrets masked."""

import re

from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.model import Skill
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.widgets.lines import Line, Span, wrap
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.masking import masked_text

_LONGEST = 6000
_BULLET = re.compile(r"(\s*[-*+] +)([A-Za-z]+:)?(.*)")
_FRONT = re.compile(r"([\w-]+:)(.*)")
_KEY = re.compile(r'("(?:[^"\\]|\\.){0,200}")(?=\s*:)')


class Source(Rows[int]):
    """Its items are the numbers of the lines, from 1."""

    def __init__(self) -> None:
        super().__init__("source", self._row, tall=True)
        self._skill: Skill | None = None
        self._lines: list[str] = []
        self._syntax = Syntax()
        self._front_lines = 0

    def fill(self, skill: Skill, line: int | None) -> None:
        if skill is not self._skill:
            self._skill, self._syntax = skill, Syntax(skill.format, skill.names)
            self._lines = re.split(r"\r\n|\r|\n", masked_text(skill).rstrip("\r\n"))
            self._front_lines = max(entry.line for entry in skill.front.values()) + 1
            self.show(range(1, len(self._lines) + 1))
        if line:
            self.place(line - 1)

    def reveal(self, ahead: int = 0) -> None:
        super().reveal(max(ahead, self.size.height // 3))

    def copied(self) -> str:
        return "\n".join(self._lines) + "\n"

    def _row(self, number: int, width: int) -> list[Line]:
        digits, text = len(str(len(self._lines))), self._lines[number - 1]
        text = text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
        first, *rest = wrap(self._coloured(number, text), width - digits - 1, 2)
        more: list[Line] = [[" " * (digits + 1), *line] for line in rest]
        return [[(f"{number:>{digits}} ", "dim"), *first], *more]

    def _coloured(self, number: int, text: str) -> list[Span]:
        if number <= self._front_lines:
            return [(pair[1], "key"), (pair[2], "")] if (pair := _FRONT.match(text)) else [(text, "dim")]
        if text.startswith("#"):
            return [(text, "bold")]
        if not (bullet := _BULLET.match(text)):
            return [(text, "dim")]
        marker, key, value = bullet[1], bullet[2] or "", bullet[3]
        role = ROLES.get(value.strip().removeprefix("idempotent-"), "") if key == "effect:" else ""
        parts = with_holes(value, "warn" if key == "open:" else role, self._syntax)
        if key == "action:":
            pieces = ((enumerate(_KEY.split(part)), role) for part, role in parts)
            parts = [(piece, role or "key" * (at % 2)) for own, role in pieces for at, piece in own]
        return [(marker, "dim"), (key, "key"), *parts]
