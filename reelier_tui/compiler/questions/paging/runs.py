"""Finds the runs of calls that read one list page after page, and the `pages` bullet that gives each back."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.paging.page import Page, items_of
from reelier_tui.compiler.questions.paging.parameters import Arguments, Form, Parameter, Role, whole_number
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.paging.links import links
from reelier_tui.skill.paging.signs import is_end, more_follow
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.urls import origin

_LOOKED_BACK = 50
"""How many unfinished lists of one tool a call is tried against, which keeps the search linear."""


class Scheme(NamedTuple):
    """A way to ask for the next page."""

    style: Style
    parameter: Parameter | None = None
    start: int = 0
    by: int = 1
    path: str = ""
    """Where a page gives the next cursor or address. Empty for the Link header."""
    typed: bool = False
    """Whether the parameter is a JSON number."""

    def bullet(self, name: str) -> str:
        if self.style is Style.COUNT:
            return f"{name} from {self.start}" + (f" by {self.by}" if self.by > 1 else "")
        if self.style is Style.CURSOR:
            return f"{name} = {self.path}"
        return f"url = {self.path}" if self.path else "link"


class Run(NamedTuple):
    pages: list[Page]
    scheme: Scheme
    listing: Listing

    @property
    def first(self) -> Page:
        return self.pages[0]


def runs(context: Context, pages: Sequence[Page]) -> list[Run]:
    """The runs of two pages or more, then the single calls that show how to page, or whose like calls do."""
    found: list[Run] = []
    single: dict[Page, None] = {}
    waiting: dict[Hashable, list[Run | Page]] = {}
    for page in pages:
        earlier = waiting.setdefault((page.step.server, page.step.tool, page.task), [])
        for at in reversed(range(len(earlier))[-_LOOKED_BACK:]) if not page.step.each else ():
            before = earlier[at]
            if isinstance(before, Run) and _continues(context, before, page):
                before.pages.append(page)
                break
            if isinstance(before, Page) and (run := _begun(context, before, page)):
                found.append(run)
                earlier[at] = run
                del single[before]
                break
        else:
            single[page] = None
            earlier += [page] if page.items and not page.step.each else []
    shown = {run.first.kind: run for run in reversed(found)}
    for page in single:
        if page.kind not in shown and page.listing and page.may_be_paged and (scheme := _offered(page)):
            shown[page.kind] = Run([page], scheme, page.listing)
    for page in single:
        like = shown.get(page.kind)
        if like and _is_first(like.scheme, page) and items_of(context, like.listing, page.call) is not None:
            found.append(like._replace(pages=[page]))
    return found


def has_ended(context: Context, run: Run, usual: Sequence[int]) -> bool:
    """Whether the recording shows the list's end. `usual` holds the sizes at which a server may have cut it."""
    counts = [len(items_of(context, run.listing, page.call) or []) for page in run.pages]
    last, scheme = run.pages[-1], run.scheme
    signs = last.signs
    if not counts[-1] or signs.says_last:
        return True
    if more_follow(signs, sum(counts), len(counts)):
        return False
    is_offered = scheme.style is not Style.COUNT and "[-1]" not in scheme.path
    if is_offered and (len(counts) > 1 or last.signs != run.first.signs):
        return _next(context, scheme, last) is MISSING
    if (signs.total and signs.total.value == sum(counts) > counts[-1]) or signs.page_count:
        return True
    return counts[-1] < counts[0] if counts[1:] else counts[0] < last.size if last.size else counts[0] not in usual


def _begun(context: Context, first: Page, second: Page) -> Run | None:
    """The run of which these are the first two pages."""
    assert first.listing
    if first.call.args == second.call.args or first.call.result == second.call.result:
        return None
    for scheme in _schemes(first, second):
        run = Run([first], scheme, first.listing)
        if _is_first(scheme, first) and _continues(context, run, second):
            return run._replace(pages=[first, second])
    return None


def _schemes(first: Page, second: Page) -> Iterator[Scheme]:
    """The ways that might lead from one call to the other, best first."""
    before, after = first.call.args, second.call.args
    changed = [one for one, value in second.values.items() if value != first.values.get(one, MISSING)]
    # A server's own link is preferred, since it may hold more than a number.
    if "url" in after and (first.step.is_http or "link" not in first.call.result.headers):
        yield from _links(first)
        ending = as_text(after["url"])[-12:]
        yield from (Scheme(Style.URL, path=path) for path, leaf in first.fields if _is_next(path, leaf, ending))
    for one in changed[:4]:
        value = one.value(after)
        if one.removed(before) != one.removed(after) or is_end(value):
            continue
        number, start, typed = whole_number(value), whole_number(one.value(before)), isinstance(value, int)
        if number and one.role is Role.PAGE:
            yield Scheme(Style.COUNT, one, number - 1, typed=typed)
        elif number and (one.role is Role.OFFSET or (start == 0 and number == first.size)):
            by = len(first.items)
            yield Scheme(Style.COUNT, one, number - by, max(by, first.size or 0), typed=typed)
        if one.form in (Form.ARGUMENT, Form.PAIR):
            yield from (Scheme(Style.CURSOR, one, path=path, typed=typed) for path in _cursors(first, one, value))


def _is_next(path: str, leaf: Json, ending: str) -> bool:
    return isinstance(leaf, str) and leaf.endswith(ending) and "next" in path.lower()


def _links(page: Page) -> Iterator[Scheme]:
    """The ways in which a result offers the next page's address."""
    sign = page.signs.next_page
    if sign and page.step.is_http and sign.path == "header.link":
        yield Scheme(Style.URL)
    elif sign and page.step.is_http and isinstance(sign.value, str) and re.match(r"https?://|[/?]", sign.value):
        yield Scheme(Style.URL, path=sign.path)


def _offered(page: Page) -> Scheme | None:
    """The way to page that a single call shows."""
    args, signs = page.call.args, page.signs
    for one in page.parameters:
        value = one.value(args)
        number, typed = whole_number(value), isinstance(value, int)
        if one.role is Role.PAGE and number in (0, 1):
            return Scheme(Style.COUNT, one, number or 0, typed=typed)
        # `from` and `start` are as often a time.
        if one.role is Role.OFFSET and number == 0 and (page.size or one.key not in ("from", "start")):
            return Scheme(Style.COUNT, one, 0, max(2, page.size or len(page.items)), typed=typed)
        sign = signs.next_cursor or signs.end_cursor
        if one.role is Role.CURSOR and is_end(value) and sign and one.form in (Form.ARGUMENT, Form.PAIR):
            return Scheme(Style.CURSOR, one, path=sign.path, typed=isinstance(sign.value, int))
    return next(_links(page), None)


def guessed(page: Page) -> Run | None:
    """The most usual way to page such a call, which the recording does not show. Only a person may choose it."""
    args, cursor = page.call.args, page.signs.next_cursor
    size = next((one for one in page.parameters if one.role is Role.SIZE), None)
    has_position = any(one.role in (Role.PAGE, Role.OFFSET) and one.value(args) for one in page.parameters)
    if has_position or not page.listing or (size and size.form is Form.TEXT):
        return None
    if size and size.form is Form.CLAUSE:
        offset = Parameter(size.location, "OFFSET", Form.CLAUSE, Role.OFFSET)
        scheme = Scheme(Style.COUNT, offset, 0, max(2, page.size or 0))
        return Run([page], scheme, page.listing) if size.key.lower() == "limit" else None
    # `nextPageToken` is sent back as `pageToken`, and `next_cursor` as `cursor`.
    key = (
        re.sub(r"(?i)^(?:x-)?next[_-]?(.)", lambda m: m[1].lower(), cursor.path.rpartition(".")[2])
        if cursor
        else "page"
    )
    role = Role.CURSOR if cursor else Role.PAGE
    if page.step.is_http and (not size or size.form is Form.PAIR):
        parameter = Parameter(size.location if size else ("url",), key, Form.PAIR, role)
    else:
        parameter = Parameter((*(size.location[:-1] if size else ()), key), key, Form.ARGUMENT, role)
    scheme = (
        Scheme(Style.CURSOR, parameter, path=cursor.path)
        if cursor
        else Scheme(Style.COUNT, parameter, 1, typed=parameter.form is Form.ARGUMENT)
    )
    return Run([page], scheme, page.listing) if _is_first(scheme, page) else None


def _is_first(scheme: Scheme, page: Page) -> bool:
    """Whether a call asks for the start of its list."""
    args = page.call.args
    if not scheme.parameter:
        numbers = [(one.role, whole_number(one.value(args)) or 0) for one in page.parameters]
        return not any(role in (Role.PAGE, Role.OFFSET) and number > 1 for role, number in numbers)
    value = scheme.parameter.value(args)
    is_left_out = value is MISSING and scheme.parameter.form is not Form.TEXT
    if scheme.style is Style.CURSOR:
        return is_left_out or is_end(value)
    return scheme.start in (0, 1) and (is_left_out or value is None or whole_number(value) == scheme.start)


def _continues(context: Context, run: Run, page: Page) -> bool:
    """Whether the run's scheme makes this call next."""
    scheme, first, args = run.scheme, run.first.call.args, page.call.args
    if not scheme.parameter:
        same = _other_than_url(first) == _other_than_url(args)
        return same and _next(context, scheme, run.pages[-1]) == args.get("url")
    if scheme.parameter.removed(first) != scheme.parameter.removed(args):
        return False
    value = scheme.parameter.value(args)
    if scheme.style is Style.CURSOR:
        wanted = _next(context, scheme, run.pages[-1])
        return wanted is not MISSING and value is not MISSING and as_text(wanted) == as_text(value)
    if scheme.by == 1:
        return whole_number(value) == scheme.start + len(run.pages)
    last = run.pages[-1]
    offset = whole_number(scheme.parameter.value(last.call.args)) or scheme.start
    count = len(items_of(context, run.listing, last.call) or [])
    # After a short page an agent may move on by a whole one, to see that nothing is left.
    is_past_the_end = whole_number(value) == offset + scheme.by and not page.items
    return bool(count) and (whole_number(value) == offset + count or is_past_the_end)


def _other_than_url(args: Arguments) -> str:
    return dump_json({**args, "url": None}, sort_keys=True)


def _next(context: Context, scheme: Scheme, page: Page) -> Json:
    """The cursor or the address that a page gives for the next, or MISSING."""
    result = page.call.result
    found = context.evaluate(scheme.path, result) if scheme.path else links(result.headers.get("link", "")).get("next")
    if found is MISSING or is_end(found):
        return MISSING
    if scheme.style is Style.CURSOR:
        return found
    with suppress(ValueError, ReelierError):
        own = as_text(page.call.args.get("url"))
        if origin(url := urljoin(own, as_text(found))) == origin(own):
            return url
    return MISSING


def _cursors(page: Page, parameter: Parameter, value: Json) -> Iterator[str]:
    """The paths at which a page gives this value for the next call, best first."""
    text, is_named = as_text(value), parameter.role is not Role.OTHER
    fields = page.fields
    equal = [path for path, leaf in fields if as_text(leaf) == text]
    forward = [path for path in equal if re.search(r"(?i)next|end_?cursor|after|continu", path)]
    yield from forward
    yield from (path for path in equal if is_named or re.search("(?i)cursor", path))
    if not is_named:
        return
    at_end = [at for at, leaf in leaves(page.items[-1]) if as_text(leaf) == text] if not page.is_text else []
    at_end.sort(key=lambda at: (not any("cursor" in key_words(str(part)) for part in at), len(at)))
    yield from (path_text(f"{page.path}[-1]", at) for at in at_end[:3])
    for path, leaf in fields if len(text) > 3 else ():
        found = leaf.rfind(text) if isinstance(leaf, str) else -1
        if found > 0 and (label := re.search(r"([A-Za-z_]+)[^\w\n]{1,4}\Z", leaf[max(0, found - 40) : found])):
            gap = f"[^A-Za-z0-9]{{{len(label[0]) - len(label[1])}}}"
            letters = "A-Za-z0-9_=+/" + "".join(mark for mark in ".:~%" if mark in text)
            yield f"""{path}|jq('scan("{label[1]}{gap}([{letters}-]+)")[0]')"""
