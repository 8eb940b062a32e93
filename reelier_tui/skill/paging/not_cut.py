"""The test `is not cut`, which fails where a list may be only the first page of a longer one."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.skill.paging.signs import more_follow, signs_of
from reelier_tui.skill.result import Result


class NotCut(NamedTuple):
    sizes: tuple[int, ...] = ()
    """The lengths at which the list would be a full page."""

    def doubt(self, result: Result, items: list[Json]) -> str:
        """Why more items may follow these, or "" if none do."""
        signs, count = signs_of(result, items), len(items)
        if more := more_follow(signs, count):
            return f"{plural(count, 'item')}, but {more}"
        # A total in the body is often just the length of the page.
        is_counted = signs.total and signs.total.path.startswith("header.")
        if count in self.sizes and not (signs.says_last or is_counted):
            return f"{plural(count, 'item')}, which may be a full page"
        return ""


def read_not_cut(text: str) -> NotCut | None:
    """The test, or None if the text is another."""
    if not (parts := re.match(r"is\s+not\s+cut\b\s*(.*)", text)):
        return None
    if parts[1] and not re.fullmatch(r"at\s+[1-9][0-9]{0,8}(?:\s*,\s*[1-9][0-9]{0,8})*", parts[1]):
        raise ReelierError(f"{parts[1][:40]!r} names no page size", remedy="Write is not cut, or is not cut at 30, 50.")
    return NotCut(tuple(map(int, re.findall("[0-9]+", parts[1]))))
