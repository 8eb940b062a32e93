"""The holes of format 1: a name, a date or a quoted literal, and the filters that say how it is written."""

import re
from collections.abc import Callable
from urllib.parse import quote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.language.tree import Hole

NAME = r"[^\W\d]\w*"
DATE_LAYOUTS = {"slashed": "%Y/%m/%d", "compact": "%Y%m%d", "month": "%Y-%m"}
TIME_FILTERS = ("unix", "unix_ms", "iso", "date", "time", *DATE_LAYOUTS)
ESCAPES: dict[str, Callable[[str], str]] = {
    "url": lambda text: quote(text, safe="", errors="replace"),
    "escape": lambda text: dump_json(text)[1:-1],
    "sql": lambda text: text.replace("'", "''"),
}
HOLE_FILTERS = ("json", "text", "join", *ESCAPES, *TIME_FILTERS)

# Wider than what is valid, so that a slip such as {{today-7x}} is an error and is not sent as it stands.
_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\nt]){0,200}"'
_BRACED = rf"(?:(?:{'|'.join(BASES)})(?: *[+-] *\w+)+|(?:env\.)?{NAME})(?: *\| *\w+)*"
_ANGLED = _BRACED.replace(" *", "")
HOLE = re.compile(rf"\{{\{{\s*({_QUOTED}|{_BRACED})\s*\}}\}}|<<({_QUOTED}|{_ANGLED})>>")
_OFFSET = re.compile(r"([+-]\d{1,6})(mo|s|m|h|d|w)")


def read_plain_hole(match: re.Match[str]) -> Hole:
    inner = match[1] or match[2]
    if inner.startswith('"'):
        return Hole(match[0], *match.span(), literal=parse_json(inner))
    head, *filters = inner.replace(" ", "").split("|")
    name, *steps = re.split(r"(?=[+-])", head)
    offsets = []
    for step in steps:
        if not (offset := _OFFSET.fullmatch(step)):
            raise ReelierError(
                f"{match[0]} has a bad offset", remedy="Write a number and s, m, h, d, w or mo, as in -7d."
            ).pointing(match[0], match[0].index(name) + len(name))
        offsets.append((int(offset[1]), offset[2]))
    for position, word in enumerate(filters):
        if word not in HOLE_FILTERS:
            remedy = (
                f'Filters are {", ".join(HOLE_FILTERS)}. For the literal text, write {{{{"{match[0][:2]}"}}}} first.'
            )
            raise ReelierError(f"{match[0]} has an unknown filter", remedy=remedy).pointing(
                match[0], match[0].rindex(word)
            )
        if word in TIME_FILTERS and (name not in BASES or position):
            problem = f"in {match[0]}, |{word} must directly follow one of {', '.join(BASES)}"
            raise ReelierError(problem, remedy="Take it out, or move it.").pointing(match[0], match[0].rindex(word))
    return Hole(match[0], *match.span(), name, tuple(offsets), tuple(filters))
