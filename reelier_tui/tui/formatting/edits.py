"""An edit of a skill, as the lines of a diff."""

import re

from reelier_tui.drift.rows import marks
from reelier_tui.skill.model import Skill
from reelier_tui.tui.widgets.lines import Line, marked
from reelier_tui.workspace.review import text_changes

_KEPT = 40
"""How many characters of a changed line are shown on each side of the change."""
_HEADING = re.compile(r"[+-]### Step \d+(.*)")
_KEY = re.compile(r'"[^"]*": ')
_VALUE_END = re.compile(r', "[^"]*": |}$')
_MOST_LINES = 300


def edit_lines(before: Skill, after: Skill, context: int = 0) -> list[Line]:
    changes = [line for line in text_changes(before, after, context) if line[1:].strip() or (context and line != "…")]
    changes = changes if context else _condensed(changes)
    texts = [line[1:].removeprefix("- ") for line in changes]
    lines: list[Line] = []
    for index, (line, text) in enumerate(zip(changes[:_MOST_LINES], texts, strict=False)):
        if line[0] not in "+-":
            lines.append([(f"  {text}", "dim")])
            continue
        role, other = ("good", index - 1) if line[0] == "+" else ("bad", index + 1)
        paired = 0 <= other < len(changes) and {changes[other][0], line[0]} == {"+", "-"}
        ranges = marks(text, texts[other])[0] if paired and text[:6] == texts[other][:6] else []
        if ranges:
            start, end = _around(text, ranges[0][0], ranges[-1][1])
            shift = start - 1 if start else 0
            text = ("…" if start else "") + text[start:end] + ("…" if end < len(text) - 1 else text[end:])
            ranges = [(first - shift, last - shift) for first, last in ranges]
        lines.append([(f"{line[0]} ", role), *marked(text[:2000], ranges, role, f"on-{role}-strong bold")])
    more: Line = [(f"… and {len(changes) - _MOST_LINES:,} more lines", "dim")]
    return [*lines, more] if len(changes) > _MOST_LINES else lines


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
