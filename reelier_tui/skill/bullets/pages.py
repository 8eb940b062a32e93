"""`pages: page from 1`, `pages: cursor = json.next` or `pages: link`: a read repeated until its list ends."""

import re
from enum import Enum, auto
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Lines, Written
from reelier_tui.skill.bullets.limit import read_max
from reelier_tui.skill.holes import rename_in_holes
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.paths import ResultPath, read_path

MAX_PAGES = 100


class Style(Enum):
    COUNT = auto()
    """A page number or an offset counts up."""
    CURSOR = auto()
    """Each page gives a value for the next call."""
    URL = auto()
    """Each page gives the next one's address: at `path`, or with none in its Link header."""


class Pages(NamedTuple):
    style: Style
    name: str = ""
    """The name that the action's holes know the number or the cursor by."""
    start: int = 0
    by: int = 1
    path: ResultPath | None = None
    max: int | None = None

    @property
    def limit(self) -> int:
        return self.max or MAX_PAGES


def _read(written: Written) -> Pages:
    text = written.value
    if counted := re.match(rf"({NAME})\s+from\s+([0-9]{{1,9}})(?:\s+by\s+([1-9][0-9]{{0,8}}))?\b", text):
        return Pages(Style.COUNT, counted[1], int(counted[2]), int(counted[3] or 1), max=read_max(text, counted.end()))
    if named := re.match(rf"({NAME})\s*=\s*", text):
        limit = re.search(r",\s*+(?:max\b[^\])]{0,40})?$", text)
        path, at = read_path(text[: limit.start()] if limit else text, named.end(), written.syntax)
        is_url = named[1] == "url"
        return Pages(
            Style.URL if is_url else Style.CURSOR, "" if is_url else named[1], path=path, max=read_max(text, at)
        )
    if link := re.match(r"(?i)link\b", text):
        return Pages(Style.URL, max=read_max(text, link.end()))
    raise ReelierError(
        f"{text[:40]!r} is not a way to page",
        remedy="Write page from 1, offset from 0 by 50, cursor = json.next_cursor, url = json.next, or link.",
    )


def _rename(value: str, old: str, new: str) -> str:
    return re.sub(rf"^(?!url\s*=){old}(?=\s+from\b|\s*=)", new, rename_in_holes(value, old, new))


PAGES = Bullet("pages", _read, lines=Lines.WRAPPED, rename=_rename, since=2)
