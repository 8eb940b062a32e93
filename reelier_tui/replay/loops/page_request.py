"""The arguments that ask for one page."""

import re
from urllib.parse import quote

from reelier_tui.base.values import MISSING, Json, as_text, map_strings
from reelier_tui.skill.bullets.pages import Pages, Style
from reelier_tui.skill.holes import Scope, holes_in, sole_hole
from reelier_tui.skill.model import Step
from reelier_tui.skill.urls import fill_arguments

_NO_CURSOR = "reelier0no0cursor0yet"
"""Stands for the cursor while the first call is filled. No filter or encoding changes it."""
_ITS_PAIR = re.compile(rf"(?:^|(?<=[?&]))[^?&=\s]+={_NO_CURSOR}(?:&|$|(?=#))")


def page_arguments(step: Step, pages: Pages, position: Json, scope: Scope) -> dict[str, Json]:
    """`position` is the page's number, cursor or address, or MISSING before the first cursor or address."""
    if pages.style is Style.URL:
        args = fill_arguments(step.tool, step.args, scope)
        return args if position is MISSING else args | {"url": position}
    if position is MISSING:
        args = fill_arguments(step.tool, _without(step.args, pages.name), scope.with_values({pages.name: _NO_CURSOR}))
        first: dict[str, Json] = map_strings(args, _without_pair)
        return first
    args = fill_arguments(step.tool, step.args, scope.with_values({pages.name: position}))
    if any(hole.name == pages.name for hole in holes_in(step.args)):
        return args
    if not step.is_http:
        return args | {pages.name: position}
    if isinstance(args.get("body"), dict):
        return args | {"body": args["body"] | {pages.name: position}}
    address, _, query = args["url"].partition("#")[0].partition("?")
    pairs = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != pages.name]
    pairs.append(f"{quote(pages.name)}={quote(as_text(position), safe='', errors='replace')}")
    return args | {"url": f"{address}?{'&'.join(pairs)}"}


def _without(template: dict[str, Json], name: str) -> dict[str, Json]:
    """The arguments, less those that are nothing but a hole of this name."""
    return {
        key: _without(value, name) if isinstance(value, dict) else value
        for key, value in template.items()
        if key == "url" or not (isinstance(value, str) and (hole := sole_hole(value)) and hole.name == name)
    }


def _without_pair(text: str) -> str:
    if _NO_CURSOR not in text:
        return text
    shorter = _ITS_PAIR.sub("", text)
    return (shorter.rstrip("?&") if shorter != text else text).replace(_NO_CURSOR, "")
