"""Matching recorded calls with a step that may make many: one for each item, and for each page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, dump_json, leaves
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.holes import Scope, find_holes, holes_in, sole_hole
from reelier_tui.skill.matching import differences, fits
from reelier_tui.skill.model import Step
from reelier_tui.skill.result import Result

Lists = Sequence[Sequence[Result]]
"""A step's results: for each item, its pages. A step without `each` has one item, and one without `pages` one page."""

Arguments = dict[str, Json]

_POSITION = r"(?:[0-9]+|\{\{[\w|]+\}\}|<<[\w|]+>>)"


def call_differences(step: Step, args: Arguments) -> Iterator[tuple[Location, Json, Json]]:
    """Where a call's arguments differ from the step's. The page or cursor may have any value, or be left out."""
    return differences(_unpaged(step, step.args), _unpaged(step, args))


def makes(step: Step, args: Arguments, before: Result | None = None) -> bool:
    """Whether the step could make this call. `before` is the result of its previous call, which may link to it."""
    return next(call_differences(step, args), None) is None or bool(before and _is_linked(step, args, before))


def as_lists(step: Step, calls: Iterable[tuple[Arguments, Result]]) -> Lists:
    """The results of a step's calls, grouped by item."""
    if not step.pages:
        return [[result] for _, result in calls]
    lists: dict[str, list[Result]] = {}
    item = ""
    for args, result in calls:
        if step.each and not (item and _is_linked(step, args, lists[item][-1])):
            item = dump_json(_unpaged(step, args), sort_keys=True)
        lists.setdefault(item, []).append(result)
    return list(lists.values())


def with_binds(step: Step, lists: Lists, scope: Scope) -> Scope:
    """The scope after the step had these results. A bind that fails on one of them is left out."""
    values = dict(scope.values)
    after = Scope(scope.clock, values, scope.env, scope.run)
    for bind in step.binds if lists or step.each else ():
        with suppress(ReelierError):
            found = [bind.value_of_pages(pages, after) for pages in (lists if step.each else lists[:1])]
            values[bind.name] = found if step.each else found[0]
    return after


def paging_places(step: Step) -> list[Location]:
    """The arguments that are the page's number or the cursor, and nothing else."""
    if not step.pages or not step.pages.name:
        return []
    name = step.pages.name
    if all(hole.name != name for hole in holes_in(step.args)):
        return [("body", name) if step.is_http and isinstance(step.args.get("body"), dict) else (name,)]
    return [
        at
        for at, leaf in leaves(step.args)
        if isinstance(leaf, str) and (hole := sole_hole(leaf)) and hole.name == name
    ]


def paging_parameters(step: Step) -> dict[str, str]:
    """The parameters of the step's URL that are the page's number or the cursor, each with its hole."""
    url = step.args.get("url")
    holes = find_holes(url) if step.pages and isinstance(url, str) else ()
    own = (hole for hole in holes if step.pages and hole.name and hole.name == step.pages.name)
    return {named[1]: hole.text for hole in own if (named := re.search(r"[?&]([^?&=]+)=\Z", str(url)[: hole.start]))}


def _unpaged(step: Step, args: Arguments) -> Arguments:
    """The arguments without the page's number or the cursor, so that those of all pages are equal."""
    if not step.pages or not step.pages.name:
        return args
    for place in paging_places(step):
        args = without_member(args, place)
    if isinstance(url := args.get("url"), str):
        args = {**args, "url": without_parameters(url, paging_parameters(step) or [step.pages.name])}
    for at, leaf in leaves(step.args):
        for hole in find_holes(leaf) if isinstance(leaf, str) and at != ("url",) else ():
            if hole.name == step.pages.name:
                args = _changed(args, at, partial(_without_position, leaf[: hole.start]))
    return args


def _without_position(before: str, text: str) -> str:
    """A text without the page's number or the cursor, which follows `before` in the step's own text."""
    if named := re.search(r"(?:^|[?&])([^?&=\s]+)=\Z", before):
        return without_parameters(text, [named[1]])
    if re.search(r"(?i)\soffset\s+\Z", before):
        return without_offset(text)
    label = re.search(r"\w+\W*\Z", before[-60:])
    return re.sub(re.escape(label[0]) + _POSITION, lambda _: label[0], text) if label else text


def _changed(value: Json, at: Location, change: Callable[[str], str]) -> Json:
    if not at:
        return change(value) if isinstance(value, str) else value
    if not isinstance(value, dict) or at[0] not in value:
        return value
    return {**value, at[0]: _changed(value[at[0]], at[1:], change)}


def without_offset(sql: str) -> str:
    """A query without its OFFSET, whether that is a number or a hole."""
    return re.sub(rf"(?i)\soffset\s+{_POSITION}", "", sql)


def without_member(value: Json, at: Location) -> Json:
    """A copy without the member at a location, and without the objects that this leaves empty."""
    if not isinstance(value, dict) or at[0] not in value:
        return value
    inner = without_member(value[at[0]], at[1:]) if at[1:] else MISSING
    rest = {key: item for key, item in value.items() if key != at[0]}
    return rest if inner is MISSING or inner == {} else {**value, at[0]: inner}


def without_parameters(url: str, names: Iterable[str]) -> str:
    for name in names:
        if found := re.search(rf"(^|[?&]){re.escape(name)}=[^&#]*(&?)", url):
            url = url[: found.start()] + (found[1] if found[2] else "") + url[found.end() :]
    return url


def _is_linked(step: Step, args: Arguments, before: Result) -> bool:
    """Whether a call asks for the page after `before`, in a step that follows addresses."""
    url, template = args.get("url"), step.args.get("url")
    if not (step.pages and step.pages.style is Style.URL and isinstance(url, str) and isinstance(template, str)):
        return False
    if not fits({**step.args, "url": None}, {**args, "url": None}):
        return False
    if step.pages.path is None and "link" not in before.headers:
        # Few transcripts keep headers. The next page is then the same address, with more in its query.
        added = [name for name in re.findall(r"[?&]([^?&=]+)=", url) if f"{name}=" not in template]
        return bool(added) and fits(template, without_parameters(url, added))
    try:
        query = urlsplit(url).query
        ending = f"?{query}" if query else urlsplit(url).path
    except ValueError:
        return False
    parts = leaves([before.json, before.structured])
    texts = [before.headers.get("link", ""), *(leaf for _, leaf in parts if isinstance(leaf, str))]
    return len(ending) > 1 and any(text.endswith(ending) or f"{ending}>" in text for text in texts)
