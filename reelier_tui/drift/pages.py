"""What differs between the pages of one list, and so is no part of its shape."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reelier_tui.base.values import Json
from reelier_tui.drift.json_in_text import is_html, payload_in
from reelier_tui.drift.map_keys import data_keys
from reelier_tui.drift.shape import Shape, json_in_all, result_shape
from reelier_tui.drift.shape_paths import ENTRIES, ITEMS, field_segment
from reelier_tui.skill.bullets.pages import Pages
from reelier_tui.skill.language.tree import Segment
from reelier_tui.skill.result import Result

LINK_WORDS = re.compile(r"(?i)next|prev|cursor|continu|marker|after|before|page_?token")
"""What the name of a field that leads to another page contains."""

_NOTICE = 200
"""The most characters of a text that only says that there is nothing more."""


def is_empty(page: Result) -> bool:
    """Whether a page is known to hold no record. Servers send `[]`, `null`, `{}`, a count alone, or a few words."""
    if page.body is None:
        return page.structured is not None and not _has_items(page.structured)
    if _has_items(page.structured) or len(page.documents) > 1:
        return False
    if page.documents:
        return not _has_items(page.documents[0])
    return len(page.body) <= _NOTICE and not is_html(page.body) and not _has_items(payload_in(page.body))


def with_optional_links(shape: Shape, pages: Pages, results: Sequence[Result]) -> Shape:
    """The shape with the fields that lead to other pages optional, since a list of one page may have none.

    The cursor is required where another link has taken its place: the step would stop after its first page.
    """
    stages = pages.path.stages if pages.path else ()
    key = next((stage.key for stage in stages[-1:] if isinstance(stage, Segment)), None)
    cursor = field_segment(key) if key else ""

    def is_link(segment: str, part: Shape) -> bool:
        if segment == cursor or LINK_WORDS.search(segment):
            # One that was seen as null or as a flag is sent on the last page too.
            return part.types.isdisjoint(("null", "boolean"))
        return bool(part.parts) and ITEMS not in part.parts and all(is_link(*inner) for inner in part.parts.items())

    def loosened(known: Shape, now: Shape) -> Shape:
        new_link = any(LINK_WORDS.search(segment) for segment in now.parts.keys() - known.parts.keys())
        parts = dict(known.parts)
        for segment, part in known.parts.items():
            if segment not in (ITEMS, ENTRIES):
                optional = not (segment == cursor and new_link) and (part.optional or is_link(segment, part))
                parts[segment] = replace(loosened(part, now.parts.get(segment, Shape())), optional=optional)
        return replace(known, parts=parts)

    return loosened(shape, result_shape(results))


def _has_items(value: Json) -> bool:
    if isinstance(value, dict):
        return bool(data_keys([value])) or any(map(_has_items, value.values()))
    if isinstance(value, str):
        return len(value) > _NOTICE or any(map(_has_items, json_in_all([value])))
    return isinstance(value, list) and bool(value)
