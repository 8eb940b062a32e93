"""The Markdown of a skill file: front matter, headings and bullets, each with its place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import parse_json
from reelier_tui.skill.model import Element, Section

_LINE = lazy_pattern(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_STEP = lazy_pattern(r"\s*###\s+step\s+([0-9]{1,6})\s*(?:[—–:.-]+|$)\s*", re.IGNORECASE)
_HEADING = lazy_pattern(r"\s*##\s+")
_BULLET = lazy_pattern(r"\s*[-*+•]\s+(?![-*\s]*$)")
_FENCE = lazy_pattern(r"\s*(`{3,}(?!.*`)|~{3,})")
_STRAY_CHECK = lazy_pattern(
    r"\s*+(?:[-*+•–—]|\d++[.)])?\s*+(assert|bind)\s*+:\s*+"
    r"(?:\w++\s*+=|(?:status|body|json|structured|header|(?:result|content) is not)\b)",
    re.IGNORECASE,
)
_STRAY_CONTROL = lazy_pattern(
    r"\s*+(?:[-*+•–—]|\d++[.)])?\s*+(?=(\w++)\s*+:)(?:each\W++\w++\s++in\s++\w|pages\W++(?:link\b|\w++\s*+(?:=|from\b))"
    r"|when\W++\w++(?:[.\[|]\S|\s*+[<>=!]|\s++(?:length|(?:not )?contains|matches|is (?:set|null))\b))"
)
_CONFLICT = lazy_pattern(r"(?:<{7,}|>{7,}|\|{7,})(?: |$)")
_FRONT = lazy_pattern(r"\s*([^\s:][^:]*):\s*")


class Line(NamedTuple):
    number: int
    start: int
    end: int
    text: str


class Outline(NamedTuple):
    front: dict[str, Element]
    front_end: int
    steps: list[Section]
    """A step's heading has its number as the key and its title as the value."""
    sections: list[Section]
    strays: list[Element]
    """Lines of a step that read like a loop or a condition, and are no bullets. Format 1 takes them for prose."""


def read_outline(text: str) -> Outline:
    first = 1 if text.startswith("\ufeff") else 0
    lines = (Line(n, *match.span(), match[1].rstrip()) for n, match in enumerate(_LINE.finditer(text, first), 1))
    front, front_end = _read_front(map(_unconflicted, lines))
    front = {key: _unquoted(_joined(entry, text)) for key, entry in front.items()}
    outline = Outline(front, front_end, [], [], [])
    heading, target = Element("", "", 0, front_end, front_end, front_end, front_end), outline.sections
    bullets: list[Element] = []
    indent = 0
    for line in map(_unconflicted, _outside_asides(lines)):
        if opener := _STEP.match(line.text) or _HEADING.match(line.text):
            target.append(Section(heading, [_joined(bullet, text) for bullet in bullets], line.start))
            target = outline.steps if opener.groups() else outline.sections
            heading, bullets = _entry(opener[1] if opener.groups() else "", line, opener.end()), []
        elif marker := _BULLET.match(line.text):
            bullets.append(_entry("", line, marker.end()))
            indent = _indent(line)
        elif target is outline.steps and (stray := _STRAY_CHECK.match(line.text)):
            # Taken for prose, it would be a check that silently never runs.
            key = stray[1].lower()
            raise ReelierError(f"this {key} is not a bullet", line=line.number, remedy=f"Start the line with - {key}:")
        elif bullets and bullets[-1].end == line.start and line.text and _indent(line) > indent:
            bullets[-1] = _continued(bullets[-1], line)
        if target is outline.steps and not _BULLET.match(line.text) and (stray := _STRAY_CONTROL.match(line.text)):
            outline.strays.append(_entry(stray[1], line, stray.start(1)))
    target.append(Section(heading, [_joined(bullet, text) for bullet in bullets], len(text)))
    return outline


def _unconflicted(line: Line) -> Line:
    """Refuses a conflict marker. Taken for prose, it would let the steps of both sides run."""
    if _CONFLICT.match(line.text):
        remedy = "Keep one side, and take out the markers."
        raise ReelierError("the skill holds a merge conflict", line=line.number, remedy=remedy)
    return line


def _entry(key: str, line: Line, at: int) -> Element:
    return Element(key, line.text[at:], line.number, line.start, line.end, line.start + at, line.start + len(line.text))


def _continued(entry: Element, line: Line) -> Element:
    return entry._replace(end=line.end, value_end=line.start + len(line.text))


def _joined(entry: Element, text: str) -> Element:
    """An entry with the lines that continue it in its value."""
    if entry.value_end - entry.value_start == len(entry.value):
        return entry
    lines = re.split(r"[\r\n]+", text[entry.value_start : entry.value_end])
    return entry._replace(value=" ".join(filter(None, map(str.strip, lines))))


def _indent(line: Line) -> int:
    return len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip())


def _read_front(lines: Iterator[Line]) -> tuple[dict[str, Element], int]:
    opening = next((line for line in lines if line.text), None)
    if opening is None or opening.text.strip() != "---":
        raise ReelierError(
            "the file does not start with front matter",
            line=opening.number if opening else 1,
            remedy="Start with ---, a name: line, a description: line and ---.",
        )
    front: dict[str, Element] = {}
    key = ""
    for line in lines:
        if line.text.strip() == "---":
            return front, line.start
        if not line.text or line.text.lstrip().startswith("#"):
            continue
        if key and (_indent(line) > _indent(opening) or _BULLET.match(line.text)):
            front[key] = _continued(front[key], line)
        elif parts := _FRONT.match(line.text):
            if (key := parts[1].strip().lower()) in front:
                raise ReelierError(f"the front matter has {key} twice", line=line.number)
            front[key] = _entry(key, line, parts.end())
        else:
            raise ReelierError(
                "this line of the front matter is not key: value",
                line=line.number,
                remedy="Is the closing --- missing?",
            )
    raise ReelierError("the front matter is never closed", line=opening.number, remedy="End it with a --- line.")


def _unquoted(entry: Element) -> Element:
    """A front matter value without the quotes or fold marks that people and formatters add for YAML."""
    if folded := re.match(r"[>|][-+]? ", entry.value):
        return entry._replace(value=entry.value[folded.end() :])
    if re.fullmatch(r"'[^']*'", entry.value):
        return entry._replace(value=entry.value[1:-1])
    value = parse_json(entry.value) if entry.value.startswith('"') else None
    return entry._replace(value=value) if isinstance(value, str) else entry


def _outside_asides(lines: Iterator[Line]) -> Iterator[Line]:
    """Skip code fences and comments: what stands in them is never a step or a bullet."""
    for line in lines:
        if fence := _FENCE.match(line.text):
            closed = any(later.text.strip().startswith(fence[1]) for later in lines)
        elif line.text.lstrip().startswith("<!--"):
            closed = "-->" in line.text or any("-->" in later.text for later in lines)
        else:
            yield line
            continue
        if not closed:
            raise ReelierError(f"this {'code fence' if fence else 'comment'} is never closed", line=line.number)
