"""The JSONPath query of one selector, with the values of its holes in it as values and never as syntax."""

import json
import re
from collections.abc import Callable

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, as_text, type_name
from reelier_tui.skill.jsonpath import STRING, compile_query
from reelier_tui.skill.language.tree import Hole, Segment, Slot

_ROOT = re.compile(rf"{STRING}|\$")


def finder(segment: Segment, value: Callable[[Hole], Json]) -> Callable[[Json], list[Json]]:
    """What selects from the document `[node, root]`, where `root` is what `$` means in the selector."""
    return compile_query(_filled_query(segment, value), by_value=segment.by_value)


def _filled_query(segment: Segment, value: Callable[[Hole], Json]) -> str:
    query, at = "", 0
    for slot in segment.slots:
        query += segment.query[at : slot.hole.start] + _literal(slot, value(slot.hole))
        at = slot.hole.end
    query += segment.query[at:]
    return "$[0]" + (_ROOT.sub(lambda part: "$[1]" if part[0] == "$" else part[0], query) if "$" in query else query)


def inside_quotes(text: str, quote: str) -> str:
    """A text escaped to stand inside a string literal."""
    escaped = json.dumps(text)[1:-1]
    return escaped.replace('\\"', '"').replace("'", "\\'") if quote == "'" else escaped


def _literal(slot: Slot, value: Json) -> str:
    if slot.quote:
        return inside_quotes(re.escape(as_text(value)) if slot.in_pattern else as_text(value), slot.quote)
    if isinstance(value, list | dict):
        raise ReelierError(f"{slot.hole.text} is an {type_name(value)}, and a path filter compares single values")
    if is_number(value):
        return as_text(value)
    return json.dumps(re.escape(value) if slot.in_pattern and isinstance(value, str) else value)
