"""Moves a step past its neighbour, with its prose, unless one depends on the other."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.parse import parse_skill


def moved(skill: Skill, n: int, by: int) -> Skill:
    """The skill with step `n` one place earlier, for -1, or later, for 1."""
    if not 1 <= n + by <= len(skill.steps):
        raise ReelierError(f"step {n} is the {'first' if by < 0 else 'last'} already")
    first, second = skill.step(min(n, n + by)), skill.step(max(n, n + by))
    if why := _tie(first, second):
        raise ReelierError(f"step {n} cannot move {'up' if by < 0 else 'down'}: {why}")
    numbers = {first.n: second.n, second.n: first.n}
    blocks = [_renumbered(skill.text, step, numbers) for step in skill.steps]
    parts, at = [], 0
    for step in skill.steps:
        parts += [skill.text[at : step.section.heading.start], blocks[numbers.get(step.n, step.n) - 1]]
        at = _end(skill.text, step)
    return parse_skill("".join(parts) + skill.text[at:])


def _tie(first: Step, second: Step) -> str:
    """Why two neighbours must keep their order. Empty if they need not."""
    early, late = ({bind.name for bind in step.binds} for step in (first, second))
    if used := sorted(early.intersection(second.reads)):
        return f"step {second.n} uses {used[0]}, which step {first.n} binds"
    if first.n in second.needs:
        return f"step {second.n} needs step {first.n}"
    if taken := sorted(late.intersection(first.reads)):
        return f"step {first.n} would get another {taken[0]}, since step {second.n} binds that name"
    if both := sorted(early & late):
        return f"steps {first.n} and {second.n} both bind {both[0]}, and the later one counts"
    return ""


def _end(text: str, step: Step) -> int:
    """Where a step ends, before the blank lines that part it from what follows."""
    start = step.section.heading.start
    return start + len(text[start : step.section.end].rstrip())


def _renumbered(text: str, step: Step, numbers: dict[int, int]) -> str:
    def swapped(digits: re.Match[str]) -> str:
        return str(numbers.get(int(digits[0]), digits[0]))

    heading = step.section.heading
    digits = text.index(heading.key, heading.start)
    needs = [(one.value_start, one.value_end) for one in step.section.bullets if one.key == "needs"]
    parts, at = [], heading.start
    for start, end in [(digits, digits + len(heading.key)), *needs]:
        parts += [text[at:start], re.sub(r"\d+", swapped, text[start:end])]
        at = end
    return "".join(parts) + text[at : _end(text, step)]
