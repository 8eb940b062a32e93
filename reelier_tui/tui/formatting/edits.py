"""An edit of a skill, as the lines of a diff."""

import re
from itertools import islice

from reelier_tui.drift.rows import marks
from reelier_tui.skill.model import Skill
from reelier_tui.tui.widgets.lines import Line, marked
from reelier_tui.workspace.masking import text_changes

_KEPT = 40
"""How many characters of a changed line are shown on each side of the change."""
_HEADING = re.compile(r"[+-]### Step \d+(.*)")
_KEY = re.compile(r'"[^"]*": ')
_VALUE_END = re.compile(r', "[^"]*": |}$')
_MOST_LINES = 300
_NEAR = 5
"""How far apart a line and its replacement may be, when bullets beside it change too."""


def edit_lines(before: Skill, after: Skill, context: int = 0) -> list[Line]:
    changes = [line for line in text_changes(before, after, context) if line[1:].strip() or (context and line != "…")]
    changes = changes if context else _condensed(changes)
    texts = [line[1:].removeprefix("- ") for line in changes]
    lines: list[Line] = []
    for index, (line, text) in enumerate(zip(changes[:_MOST_LINES], texts, strict=False)):
        if line[0] not in "+-":
            lines.append([(f"  {text}", "dim")])
            continue
        role, other = "good" if line[0] == "+" else "bad", _counterpart(changes, texts, index)
        ranges = [] if other is None else marks(text, texts[other])[0]
        if ranges:
            start, end = _around(text, ranges[0][0], ranges[-1][1])
            shift = start - 1 if start else 0
            text = ("…" if start else "") + text[start:end] + ("…" if end < len(text) - 1 else text[end:])
            ranges = [(first - shift, last - shift) for first, last in ranges]
        lines.append([(f"{line[0]} ", role), *marked(text[:2000], ranges, role, f"on-{role}-strong bold")])
    more: Line = [(f"… and {len(changes) - _MOST_LINES:,} more lines", "dim")]
    return [*lines, more] if len(changes) > _MOST_LINES else lines


def _counterpart(changes: list[str], texts: list[str], index: int) -> int | None:
    """The nearest line that this one replaces or becomes: of the other sign, and with the same start."""
    sign, way = ("-", -1) if changes[index][0] == "+" else ("+", 1)
    near = (index + way * distance for distance in range(1, _NEAR + 1))
    alike = (at for at in near if 0 <= at < len(changes) and texts[at][:6] == texts[index][:6])
    return next((at for at in islice(alike, 1) if changes[at][0] == sign), None)


def _condensed(changes: list[str]) -> list[str]:
    """Shorten a diff: a dropped step becomes one line, and headings that were only renumbered are left out."""
    titles = {sign: {m[1] for line in changes if line[0] == sign and (m := _HEADING.match(line))} for sign in "+-"}
    kept, going = [], False
    for line in changes:
        if heading := _HEADING.match(line):
            moved = heading[1] in titles["+"] & titles["-"]
            going = line[0] == "-" and not moved and len(titles["-"]) > len(titles["+"])
            kept += [] if moved else [f"{line}, all of it" if going else line]
        elif not (going := going and line[0] == "-"):
            kept.append(line)
    return kept


def _around(text: str, start: int, end: int) -> tuple[int, int]:
    """The range of a line to show around a change. In an action, it is the changed argument with its name."""
    first = max(0, start - _KEPT)
    if not text.startswith("action"):
        return first, end + _KEPT
    keys, after = list(_KEY.finditer(text, first, start)), _VALUE_END.search(text, end)
    return keys[-1].start() if keys else first, min(after.start() if after else len(text), end + _KEPT)
