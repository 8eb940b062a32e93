"""Decides, page by page, where a list goes on and whether it was read whole."""

from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import urljoin

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import MISSING, Json, Location, brief, dump_json
from reelier_tui.skill.bullets.pages import Pages, Style
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.paging.links import links
from reelier_tui.skill.paging.signs import Sign, Signs, is_end, signs_of
from reelier_tui.skill.paths import ResultPath, path_text
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import origin

_ID_KEYS = ("id", "_id", "uuid", "ID", "Id", "sha")


class PageWalk:
    """Its methods raise ReelierError where going on would give a part of the list, or an item twice."""

    def __init__(self, pages: Pages, scope: Scope) -> None:
        self.position: Json = pages.start if pages.style is Style.COUNT else MISSING
        """The number, cursor or address of the page to ask for. MISSING for the call as it is written."""
        self.count = 0
        """How many pages were taken."""
        self.may_have_ended = False
        """Whether the last page hinted that it was the last, so that a refusal of the next is no fault."""
        self._pages = pages
        self._scope = scope
        self._items = 0
        self._total: Sign | None = None
        self._previous: list[Json] = []
        self._seen: dict[tuple[str, str], int] = {}
        """The page on which each position, content and id was first met."""

    def repeats(self, items: list[Json] | None) -> bool:
        return bool(items) and items == self._previous

    def take(self, page: Result, items: list[Json] | None, url: str) -> bool:
        """Note a page and its items, and say whether another must be asked for. `url` is the page's own, if any."""
        self.count += 1
        signs = signs_of(page, items)
        if items is not None:
            self._note_items(items, signs.total)
        if self._pages.style is Style.COUNT:
            goes_on = self._count_on(items or [], signs)
        else:
            goes_on = self._follow(page, signs, url)
        if not goes_on and self._total and self._items < self._total.value:
            path, total = self._total
            raise ReelierError(f"the pages ended after {plural(self._items, 'item')}, but {path} is {total:,}")
        return goes_on

    def _note_items(self, items: list[Json], total: Sign | None) -> None:
        if items and (earlier := self._met("page", items)):
            raise ReelierError(f"it is the same as page {earlier}, so the server does not page in this way")
        if len(items) > 2 and items[:-1] == self._previous[1:]:
            raise ReelierError("it is the page before it, moved on by one item. For an offset, add: by PAGE_SIZE")
        for identity in filter(None, map(_identity, items)):
            if earlier := self._met("id", identity):
                key, value = identity[:2]
                raise ReelierError(
                    f"it repeats the item with {key} {brief(value)} of page {earlier}: the pages overlap, "
                    "or the list changed while it was read"
                )
        self._previous = items
        self._items += len(items)
        if self.count == 1:
            # One that is no larger than the first page may be that page's own size.
            from_the_start = self._pages.start <= 1
            self._total = total if total and from_the_start and total.value > len(items) else None
        elif items and total != self._total:
            self._total = None

    def _count_on(self, items: list[Json], signs: Signs) -> bool:
        pages, by_page = self._pages, self._pages.by == 1
        page_count = signs.page_count.value if signs.page_count and by_page and pages.start <= 1 else None
        if signs.more:
            goes_on = bool(signs.follows)
        elif signs.next_page and is_end(signs.next_page.value):
            goes_on = False
        elif page_count is not None and self.count < page_count:
            goes_on = True
        else:
            # Where pages count from 0, `last_page` is one less than their number.
            is_last = self.count == page_count and pages.start == 1
            goes_on = bool(items) and not is_last and not (self._total and self._items >= self._total.value)
        no_cursor = signs.next_cursor is not None and is_end(signs.next_cursor.value)
        all_there = signs.total is not None and signs.total.value == self._items
        self.may_have_ended = not signs.promise and (no_cursor or all_there or self.count == page_count)
        # A server may send fewer than were asked for, and an offset that moved by more would pass some over.
        self.position += 1 if by_page else len(items) or pages.by
        return goes_on

    def _follow(self, page: Result, signs: Signs, url: str) -> bool:
        if signs.follows is False:
            return False
        path, is_url = self._pages.path, self._pages.style is Style.URL
        found = path.select(page, self._scope) if path else [links(page.headers.get("link", "")).get("next")]
        if len(found) > 1:
            raise ReelierError(f"{path.text if path else ''} has {len(found):,} values, and pages needs one")
        if not found or is_end(found[0]):
            # A value that is there and empty is the server's own word. One that is absent may be a slip in the path.
            if (promise := signs.promise) and (signs.more or not found or not path):
                source = path.text if path else "its Link header"
                raise ReelierError(f"{source} gives no next page, but {promise.path} says that there is one")
            if not found and path and (meant := _misspelt(path, page)):
                raise ReelierError(f"{path.text} is missing, and the result has {meant}")
            return False
        if is_url:
            self._met("position", url)
        self.position = _next_url(url, found[0]) if is_url else found[0]
        if self.position == url or self._met("position", self.position):
            raise ReelierError(f"its {'next link' if is_url else 'cursor'} repeats an earlier one")
        return True

    def _met(self, kind: str, value: Json) -> int | None:
        """The earlier page that had this value, if one did."""
        first = self._seen.setdefault((kind, dump_json(value)), self.count)
        return first if first < self.count else None


def _misspelt(path: ResultPath, page: Result) -> str | None:
    """A filled field outside the list whose path is nearly this one."""

    def fields(value: Json, at: Location) -> Iterator[str]:
        for key, part in value.items() if isinstance(value, dict) and len(at) < 5 else ():
            yield from (
                [path_text(path.root, (*at, key))] if isinstance(part, str) and part else fields(part, (*at, key))
            )

    def letters(text: str) -> str:
        return text.rpartition(".")[2].lower().replace("_", "")

    known = {letters(field): field for start in path.start(page).matches for field in fields(start, ())}
    near = (known[name] for name in get_close_matches(letters(path.text), known, 3, 0.85))
    # Another list's cursor has the same name in another place.
    return next((field for field in near if field.rpartition(".")[0] == path.text.rpartition(".")[0]), None)


def _identity(item: Json) -> list[Json] | None:
    record = item.get("node", item) if isinstance(item, dict) else None
    if isinstance(record, dict) and (key := next((key for key in _ID_KEYS if record.get(key)), None)):
        return [key, record[key], record.get("type"), record.get("kind")]
    return None


def _next_url(current: str, target: Json) -> str:
    if not isinstance(target, str):
        raise ReelierError(f"its next link is {brief(target)}, which is no address")
    try:
        url = urljoin(current, target)
    except ValueError:
        raise ReelierError("its next link is not a URL") from None
    if origin(url) != origin(current):
        raise ReelierError(f"its next link leads to another origin, {origin(url)}")
    return url
