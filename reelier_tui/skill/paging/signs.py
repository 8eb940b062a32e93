"""What a page says about the rest of its list, in the names that APIs commonly use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import Json, Location, value_at
from reelier_tui.skill.language.filters.parsing import embedded_json
from reelier_tui.skill.paging.links import links
from reelier_tui.skill.paging.lists import lists_in
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.result import Result

_ENVELOPES = lazy_pattern(r"(response)?meta(data)?|pag(e|es|ing|ination|er)(info)?|links|cursors?|(result)?info")
_MORE = lazy_pattern(r"has(more|next)(page|pages|results|items)?|more(pages|results|items)?(available)?|istruncated")
_LAST = lazy_pattern(r"(is)?last(page)?")
_NEXT_PAGE = lazy_pattern(r"(odata)?next(page)?(url|uri|link|number|offset)?")
_NEXT_CURSOR = lazy_pattern(r"next(page)?(cursor|token|marker)|continuation(token)?")
_TOTAL = lazy_pattern(r"(wp)?total(count|items|results|elements|records|size|entries|rows|hits)?|count")
_PAGE_COUNT = lazy_pattern(r"(wp)?(total|num)pages|pages|pagecount|lastpage")


class Sign(NamedTuple):
    path: str
    """Where it stands, as a path into the result."""
    value: Json


class Signs(NamedTuple):
    more: Sign | None = None
    """A flag that says whether more follow. `follows` reads it."""
    follows: bool | None = None
    next_page: Sign | None = None
    """The next page's number or address, which is empty on the last."""
    next_cursor: Sign | None = None
    total: Sign | None = None
    page_count: Sign | None = None
    end_cursor: Sign | None = None
    """A cursor that the last page may have too, as GraphQL's `endCursor`."""

    @property
    def says_last(self) -> bool:
        """Whether the page says that it is the last."""
        return bool(self.more or self.next_page or self.next_cursor) and not self.promise

    @property
    def promise(self) -> Sign | None:
        """What shows that another page follows."""
        if self.more:
            return self.more if self.follows else None
        return next((sign for sign in (self.next_page, self.next_cursor) if sign and not is_end(sign.value)), None)


def is_end(value: Json) -> bool:
    """Whether a cursor or a next address says that there is none."""
    return not value or value == "0"


def more_follow(signs: Signs, items: int, pages: int = 1) -> str:
    """What shows that the list goes on after this many items and pages, or "" if nothing does."""
    if promise := signs.promise:
        return f"{promise.path} says that more follow"
    for sign, read in ((signs.total, items), (signs.page_count, pages)):
        if sign and sign.value > read and items and not signs.says_last:
            return f"{sign.path} is {sign.value:,}"
    return ""


def signs_of(page: Result, items: list[Json] | None) -> Signs:
    """Only what stands around the page's own list is read: an item's fields and other lists say nothing of it."""
    found: dict[str, Json] = {}
    for name, sign in _fields(page, items):
        value = sign.value
        if isinstance(value, bool) and ((is_more := bool(_MORE.fullmatch(name))) or _LAST.fullmatch(name)):
            found = {"more": sign, "follows": value == is_more} | found
        elif _NEXT_PAGE.fullmatch(name) and not isinstance(value, list):
            found.setdefault("next_page", sign)
        elif _NEXT_CURSOR.fullmatch(name):
            found.setdefault("next_cursor", sign)
        elif name in ("endcursor", "cursor", "after"):
            found.setdefault("end_cursor", sign)
        elif re.fullmatch(r"[0-9]{1,15}", str(value)[:16] if isinstance(value, int | str) else ""):
            kind = "total" if _TOTAL.fullmatch(name) else "page_count" if _PAGE_COUNT.fullmatch(name) else ""
            # `count` is often the page's own size, so any other name for the total is preferred.
            if kind and (kind not in found or found[kind].path.endswith(".count")):
                found[kind] = Sign(sign.path, int(value))
    related = links(page.headers.get("link", ""))
    if related.keys() & {"next", "prev", "previous", "first", "last"}:
        found["next_page"] = Sign("header.link", related.get("next"))
    return Signs(**found)


def _fields(page: Result, items: list[Json] | None) -> Iterator[tuple[str, Sign]]:
    """The fields around the list, nearest first, each with its name in plain lower-case letters."""
    roots = {"json": page.json, "structured": page.structured}
    if not isinstance(page.json, list) and not any(lists_in(page.json)) and page.body:
        roots["body|json"] = embedded_json(page.body)
    places = ((root, at) for root, value in roots.items() for at, found in lists_in(value) if found == items)
    root, place = next(places, ("json", ("",)))
    for depth in reversed(range(len(place))):
        yield from _envelope(root, place[:depth], value_at(roots[root], place[:depth]))
    for name, value in page.headers.items():
        if name.startswith("x-"):
            yield _plain(name[2:].removeprefix("pagination-")), Sign(f"header.{name}", _flag(value))


def _envelope(root: str, at: Location, value: Json) -> Iterator[tuple[str, Sign]]:
    for key, child in value.items() if isinstance(value, dict) else ():
        if isinstance(child, dict) and _ENVELOPES.fullmatch(_plain(key)):
            yield from _envelope(root, (*at, key), child)
        else:
            yield _plain(key), Sign(path_text(root, (*at, key)), child)


def _flag(header: str) -> Json:
    return {"true": True, "false": False}.get(header.lower(), header)


def _plain(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())
