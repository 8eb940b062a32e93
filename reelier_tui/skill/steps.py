"""From the bullets under a `### Step` heading to a Step."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.action import ACTION
from reelier_tui.skill.bullets.bullet import Bullet, Count, Lines, T, Written
from reelier_tui.skill.bullets.plain import EFFECT, INTENT
from reelier_tui.skill.bullets.table import BULLETS, KEYS
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.model import Element, Section, Step
from reelier_tui.skill.step_rules import check_step

_KEYED = re.compile(r"(?:\*\*)?(\w+)(?:\*\*)?\s*:(?:\*\*)?\s*")
_GOES_ON = re.compile(r"\s*(?:[|,]|&&|(?:and|or)\s|(?:by|max)\s+[0-9])")
"""The start of a line that is meant as more of a value, and not as prose."""


def read_step(n: int, section: Section, text: str, syntax: Syntax) -> Step:
    heading = section.heading
    if int(heading.key) != n:
        raise ReelierError(
            f"step {heading.key} stands where step {n} should", line=heading.line, remedy="Count steps up from 1."
        )
    elements = [_keyed(element, text, syntax) for element in section.bullets]
    by_key = _grouped(n, heading, elements)
    keys = frozenset(by_key)

    def read(bullet: Bullet[T]) -> tuple[T, ...]:
        values = []
        for element in by_key[bullet.key]:
            raw = text[element.value_start : element.value_end]
            try:
                values.append(bullet.read(Written(element.value, raw, element.line, n, keys, syntax)))
            except ReelierError as error:
                # An action may hold a secret, so only a hole of it is ever shown.
                if bullet is not ACTION:
                    error.pointing(element.value, unless_it_does=True)
                error.remedy = error.remedy or "docs/skill-format.md has the syntax."
                raise error.at(line=element.line) from None
        return tuple(values)

    (action,) = read(ACTION)
    values = {key: read(BULLETS[key]) for key in by_key if key != ACTION.key}
    step = Step(n, heading.value or action.tool, action.tool, action.args, section._replace(bullets=elements), values)
    check_step(step)
    return step


def _grouped(n: int, heading: Element, elements: list[Element]) -> dict[str, list[Element]]:
    """A step's bullets by key, once each is known to stand as often as it may."""
    by_key: dict[str, list[Element]] = {}
    for element in elements:
        if element.key in by_key and BULLETS[element.key].count is not Count.ANY:
            remedy = "Remove one, or start the next step with ### Step N — Title."
            raise ReelierError(f"step {n} has a second {element.key}", line=element.line, remedy=remedy)
        by_key.setdefault(element.key, []).append(element)
    for key, bullet in BULLETS.items():
        if bullet.count is Count.ONE and key not in by_key:
            raise ReelierError(f"step {n} has no {key}", line=heading.line, remedy=f"Add a line - {key}: …")
    return by_key


def _keyed(element: Element, text: str, syntax: Syntax) -> Element:
    """A Markdown bullet split into its key and its value, without a trailing comment or backticks around it."""
    keyed = _KEYED.match(text, element.value_start, element.value_end)
    key = (keyed[1] if keyed else element.value.split()[0]).lower()
    if not keyed or key not in BULLETS or BULLETS[key].since > syntax.format:
        problem = ReelierError(f"unknown bullet {element.value[:40]!r}", line=element.line, remedy=_suggest_key(key))
        raise problem.pointing(element.value.split()[0][:40])
    bullet, start = BULLETS[key], keyed.end()
    written = _own_lines(bullet, text[start : element.value_end], syntax)
    if bullet is not INTENT:
        if written.endswith("-->") and " <!--" in written:
            written = written.rpartition(" <!--")[0].rstrip()
        ticks = len(written) - len(written.lstrip("`"))
        if 0 < 2 * ticks < len(written) and written.endswith("`" * ticks):
            inner = written[ticks:-ticks]
            start += ticks + len(inner) - len(inner.lstrip())
            written = inner.strip()
    value = " ".join(part.strip() for part in re.split(r"[\r\n]+", written))
    return element._replace(key=key, value=value, value_start=start, value_end=start + len(written))


def _own_lines(bullet: Bullet[object], written: str, syntax: Syntax) -> str:
    """The part of a bullet that is its value. What else is indented under it is prose."""
    first = re.split(r"[\r\n]", written, maxsplit=1)[0].rstrip()
    if bullet.lines is Lines.ONE or (bullet.lines is Lines.WRAPPED and first == written):
        return first
    if bullet.lines is Lines.WRAPPED and not (syntax.format > 1 and _GOES_ON.match(written, len(first))):
        try:
            bullet.read(Written(" ".join(written.split()), written, 0, 0, frozenset(), syntax))
        except ReelierError:
            return first
    return written


def _suggest_key(key: str) -> str:
    from difflib import get_close_matches

    if near := get_close_matches(key[:40], KEYS, 1):
        return f"Did you mean {near[0]}:?"
    return f"Keys are {', '.join(KEYS[: KEYS.index(EFFECT.key) + 1])}; write a note as plain text."
