"""Which bullets may stand together in a step."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.effect import Effect
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Element, Step


def check_step(step: Step) -> None:
    """Raises ReelierError, at the bullet that breaks a rule."""
    for bullet in step.section.bullets:
        if (rule := _RULES.get(bullet.key)) and (error := rule(step, bullet)):
            raise error.at(line=bullet.line).pointing(bullet.value, unless_it_does=True)


def _only_reads(step: Step, bullet: Element) -> ReelierError | None:
    if step.effect is Effect.READ:
        return None
    remedy = "Take it out, or read in a step of its own."
    return ReelierError(f"{bullet.key} repeats a call, so it is for reads only", remedy=remedy)


def _each(step: Step, bullet: Element) -> ReelierError | None:
    assert step.each
    if step.effect is Effect.DESTRUCTIVE:
        remedy = "A person confirms each destructive call, so give each its own step."
        return ReelierError("a destructive step is never looped", remedy=remedy)
    if step.effect is Effect.WRITE and step.each.max is None:
        remedy = "End the line with the most items that it may write, as in: , max 20."
        return ReelierError("a write is looped only with max", remedy=remedy).pointing(bullet.value, len(bullet.value))
    return None


def _pages(step: Step, bullet: Element) -> ReelierError | None:
    pages = step.pages
    assert pages
    if step.each and step.each.item == pages.name:
        return ReelierError(f"{pages.name} names the loop's item too", remedy="Give one of them another name.")
    if pages.style is Style.COUNT and all(hole.name != pages.name for hole in holes_in(step.args)):
        hole = f"{{{{{pages.name}{'' if step.is_http else '|json'}}}}}"
        return _only_reads(step, bullet) or ReelierError(
            f"the action does not use {pages.name}, so every page would be the same", remedy=f"Put {hole} in it."
        )
    if pages.style is Style.URL and not step.is_http:
        if pages.path is None:
            return ReelierError("an MCP result has no Link header", remedy="Write pages: cursor = json.next_cursor.")
        if not isinstance(step.args.get("url"), str):
            return ReelierError('the action has no "url" to go on from', remedy="Give the cursor another name.")
    return _only_reads(step, bullet)


def _open(step: Step, bullet: Element) -> ReelierError | None:
    head = re.match(r"[^\s.\[]*", bullet.value)
    if re.fullmatch(r"\(\w+\)", bullet.value) or bullet.value.startswith("[") or (head and head[0] in step.args):
        return None
    remedy = "Name one of the action's arguments, or write (when). If it is decided, delete this line."
    return ReelierError(f"{bullet.value[:40]!r} is no argument of this step", remedy=remedy)


_RULES = {"until": _only_reads, "each": _each, "pages": _pages, "open": _open}
