"""Finds the list that a page is a part of."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, value_at
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.language.filters.filter import Takes
from reelier_tui.skill.language.tree import Call
from reelier_tui.skill.paging.lists import lists_in as lists_in
from reelier_tui.skill.paths import ResultPath
from reelier_tui.skill.result import Result

Items = Callable[[Result], list[Json] | None]
"""Gives a page's items before any filter, or None where the list is missing."""

_NOTHING_FOUND = re.compile(
    r"(?i)\(?(?:no|0) (?:[\w-]+ ){0,3}(?:found|results?|rows?|items?|matches)\b[^\n]{0,80}|no more \w+\.?"
)


class Bind(Protocol):
    """What is needed here of a step's bind."""

    @property
    def path(self) -> ResultPath: ...

    @property
    def pattern(self) -> object: ...

    @property
    def every(self) -> bool: ...

    def value(self, result: Result, scope: Scope) -> Json: ...


def own_list(binds: Sequence[Bind], first: Result, scope: Scope) -> Items | None:
    """How to take the items from each page, judged by the first. None if it has no list.

    The list that the binds go through is preferred, then any in the JSON, then the matches of a selector or pattern.
    """
    in_json = (partial(_at, location) for location, _ in lists_in(first.json))
    # A bind of each page whole matches once even on an empty page, so it counts only where there is no other.
    every = [bind for bind in binds if bind.every]
    parts = [bind for bind in every if bind.pattern or bind.path.stages]
    matched = (partial(_matches, bind, scope) for bind in parts or every)
    bound = (way for bind in binds if (way := _up_to_list(bind.path, first, scope)))
    for candidates in (bound, in_json, [_documents], matched):
        if sized := [(len(items), way) for way in candidates if (items := way(first)) is not None]:
            return partial(_or_empty, max(sized, key=lambda pair: pair[0])[1])
    return (lambda _: []) if is_blank(first) else None


def _up_to_list(path: ResultPath, page: Result, scope: Scope) -> Items | None:
    """The first list on a path's way, or the object whose values it takes as one."""
    for end in range(len(path.stages) + 1):
        start, following = path._replace(stages=path.stages[:end]), path.stages[end : end + 1]
        try:
            found = start.find([page], scope)
        except ReelierError:
            return None
        if found.shape.plural or not found.matches:
            return None
        takes_one = any(not isinstance(stage, Call) and not stage.shape.plural for stage in following)
        wraps = takes_one and any(not isinstance(stage, Call) and stage.shape.plural for stage in path.stages[end:])
        if isinstance(found.matches[0], list) and not wraps:
            return partial(_reached, start, scope, False)
        for stage in following:
            takes_all = stage.filter.takes is Takes.LIST if isinstance(stage, Call) else stage.shape.plural
            if takes_all and isinstance(found.matches[0], dict | None) and not stage.text.startswith(".."):
                return partial(_reached, start, scope, found.matches[0] is not None)
    return None


def _reached(path: ResultPath, scope: Scope, is_object: bool, page: Result) -> list[Json] | None:
    with suppress(ReelierError):
        match path.select(page, scope):
            case [list() as items]:
                return items
            case [dict() as by_key] if is_object:
                return list(by_key.values())
            case [None]:
                return []
    return None


def _at(location: Location, page: Result) -> list[Json] | None:
    with suppress(LookupError, TypeError):
        if isinstance(found := value_at(page.json, location), list | None):
            return found or []
    return None


def _documents(page: Result) -> list[Json] | None:
    return page.documents if len(page.documents) > 1 else None


def _matches(bind: Bind, scope: Scope, page: Result) -> list[Json] | None:
    with suppress(ReelierError):
        found: list[Json] = bind.value(page, scope)
        return found
    return None


def _or_empty(way: Items, page: Result) -> list[Json] | None:
    items = way(page)
    return [] if items is None and is_blank(page) else items


def is_blank(page: Result) -> bool:
    """Whether a result holds nothing, or says in a few words that it found nothing."""
    if page.json is MISSING and _NOTHING_FOUND.fullmatch((page.body or "").strip()):
        return True
    return page.json in (None, {}, []) or not ((page.body or "").strip() or page.structured)
