"""Writes a step's `pages`: the ways that its arguments and its result suggest, and the hole that each needs."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from reelier_tui.base.text import plural
from reelier_tui.base.values import MISSING, Json, brief, map_strings
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.questions.paging.parameters import (
    Arguments,
    Form,
    Parameter,
    Role,
    page_size,
    parameters,
    role_of,
    whole_number,
)
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.bullets.pages import Pages, Style
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import holes_in, replace_holes
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paging.own_list import own_list
from reelier_tui.skill.paging.signs import Signs, is_end, more_follow, signs_of
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import paging_parameters, paging_places, without_member, without_parameters
from reelier_tui.workspace.editing.completion import Completion, of_path
from reelier_tui.workspace.editing.composer import Composer, Offer
from reelier_tui.workspace.step_trial import Consequence

_NAMED = re.compile(rf"({NAME})\s*(from\b|=)")


class PagesComposer(Composer):
    key = "pages"
    purpose = "Read every page of its list"
    form = "page from 1, offset from 0 by 50, cursor = json.next_cursor, url = json.next, or link"
    takes: Mapping[str, Json] = {}
    """The schema of each argument that the tool lists. Empty if that is not known."""

    def suggested(self) -> list[Offer]:
        return [*self._shown(), *self._listed(), *self._guessed()]

    def completions(self, typed: str) -> list[Completion]:
        return of_path(typed, {"json": self._first.json}) if self._first and "=" in typed else []

    def support(self, draft: Draft, text: str) -> None:
        step, named = draft.skill.step(self.n), _NAMED.match(text)
        name = named[1] if named and named[1] != "url" else ""
        if step.pages and name and name == step.pages.name:
            return
        args = _first_page(step)
        if named and name and all(hole.name != name for hole in holes_in(args)):
            args = self._with_hole(args, name, counted=named[2] != "=")
        if args != step.args:
            draft.set_argument(self.n, (), args)
        # What a page says of its place in the list does not hold of the next.
        signs = self._signs
        of_one = {sign.path for sign in (signs.more, signs.next_page, signs.next_cursor) if sign}
        lines = {check.line for check in step.checks if check.path.text in of_one and "is boolean" not in check.text}
        for bullet in step.section.bullets:
            if text and bullet.line in lines:
                draft.remove(bullet)

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        pages, trial = edited.step(self.n).pages, self.hand.trial(self.n, edited)
        assert pages
        if self._first is None:
            return [Consequence("", f"not known until step {self.n} has run")]
        if self._items is None:
            return [Consequence("", "the result at hand holds no list", failed=True)]
        return [self._extent(pages), trial.attempt("asks for", (), partial(self._next, pages, self._first))]

    @cached_property
    def _first(self) -> Result | None:
        return self.hand.first_result(self.n)

    @cached_property
    def _items(self) -> list[Json] | None:
        items = own_list(self.step.binds, self._first, self.hand.trial(self.n).before) if self._first else None
        return items(self._first) if items and self._first else None

    @cached_property
    def _signs(self) -> Signs:
        return signs_of(self._first, self._items) if self._first else Signs()

    def _shown(self) -> Iterator[Offer]:
        """The ways that the result or the arguments show."""
        args, signs = _first_page(self.step), self._signs
        link = signs.next_page
        if link and self.step.is_http and link.path == "header.link":
            yield Offer("link", "the result has a Link header")
        elif link and self.step.is_http and re.match(r"https?://|[/?]", str(link.value)):
            yield Offer(f"url = {link.path}", "the result gives the next address")
        cursor = signs.next_cursor or signs.end_cursor or (link if link and link.path != "header.link" else None)
        for one in parameters(args):
            name, number = _name_for(one), whole_number(one.value(args))
            if one.role is Role.PAGE:
                yield Offer(f"{name} from {0 if number == 0 else 1}", f"the call has {one.key}")
            elif one.role is Role.OFFSET and number is not None:
                yield Offer(f"{name} from 0 by {self._size}", f"the call has {one.key}")
            elif one.role is Role.CURSOR and cursor:
                yield Offer(f"{name} = {cursor.path}", f"the call has {one.key}")
        if cursor and not re.match(r"https?://|[/?]", str(cursor.value)):
            # `nextPageToken` is sent back as `pageToken`, and `next_cursor` as `cursor`.
            key = re.sub(r"(?i)^(?:x-)?(?:next|end)[_-]?(.?)", lambda m: m[1].lower(), cursor.path.rpartition(".")[2])
            name = key if re.fullmatch(NAME, key) else "cursor"
            yield Offer(f"{name} = {cursor.path}", self._likelihood(name))

    def _listed(self) -> Iterator[Offer]:
        """The ways that the tool's schema shows, with an argument that the call leaves out."""
        for name, schema in self.takes.items():
            if name in self.step.args or not re.fullmatch(NAME, name) or not isinstance(schema, dict):
                continue
            role, lowest = role_of(name), schema.get("default", schema.get("minimum"))
            if role in (Role.PAGE, Role.OFFSET) and _is_numeric(schema):
                first = int(lowest) if lowest in (0, 1) else int(role is Role.PAGE)
                by = f" by {self._size}" if role is Role.OFFSET else ""
                yield Offer(f"{name} from {first}{by}", self._likelihood(name))

    def _likelihood(self, name: str) -> str:
        if not self.takes:
            return f"if the server takes {name}"
        return f"the tool takes {name}" if name in self.takes else f"the tool lists no {name}"

    def _guessed(self) -> Iterator[Offer]:
        ways = {"page": "page from 1", "offset": f"offset from 0 by {self._size}"}
        said = self._first.json if self._first and isinstance(self._first.json, dict) else {}
        is_sql = any(one.form is Form.CLAUSE for one in parameters(self.step.args))
        for name in sorted(ways, key=lambda name: not (name in said or (is_sql and name == "offset"))):
            is_shown = name in said or (is_sql and name == "offset")
            note = f"the result has {name}" if name in said else f"if the server takes {name}"
            yield Offer(ways[name], note if is_shown else self._likelihood(name))

    @property
    def _size(self) -> int:
        return max(2, page_size(self.step.args, "") or len(self._items or ()) or 50)

    def _with_hole(self, args: Arguments, name: str, *, counted: bool) -> Arguments:
        known = parameters(args)
        own = next((one for one in known if one.role is not Role.SIZE and name in (one.key, _name_for(one))), None)
        if own is None and not counted:
            # A run adds a cursor under its name.
            return args
        own = own or self._new_parameter(known, name)
        was = own.value(args)
        typed = own.form is Form.ARGUMENT and (isinstance(was, int) or (counted and not isinstance(was, str)))
        return own.filled(args, self.hand.hole(name + "|json" * typed))

    def _new_parameter(self, known: list[Parameter], name: str) -> Parameter:
        """A parameter that the call does not have yet. It goes beside the page's size."""
        size, role = next((one for one in known if one.role is Role.SIZE), None), role_of(name)
        if size and size.form is Form.CLAUSE:
            return Parameter(size.location, "OFFSET", Form.CLAUSE, role)
        if self.step.is_http and not (size and size.form is Form.ARGUMENT):
            return Parameter(size.location if size and size.form is Form.PAIR else ("url",), name, Form.PAIR, role)
        return Parameter((*(size.location[:-1] if size else ()), name), name, Form.ARGUMENT, role)

    def _extent(self, pages: Pages) -> Consequence:
        count, signs = len(self._items or ()), self._signs
        said, expected = f"the first page has {plural(count, 'item')}", 0
        if signs.page_count:
            expected = signs.page_count.value
        elif signs.total and count and signs.total.value > count:
            expected = -(-signs.total.value // count)
        if why := more_follow(signs, count):
            said += f", and {why}" + (f": about {plural(expected, 'page')}" if expected else "")
        elif signs.says_last:
            said += ", and says that it is the last"
        over = f", more than max {pages.limit}" if expected > pages.limit else ""
        return Consequence("", said + over, failed=bool(over))

    def _next(self, pages: Pages, first: Result) -> Consequence:
        if pages.style is Style.COUNT:
            by = 1 if pages.by == 1 else len(self._items or ()) or pages.by
            return Consequence("", f"{pages.name} = {', '.join(str(pages.start + by * at) for at in range(3))}, …")
        link = self._signs.next_page
        if pages.path:
            value = next(iter(pages.path.select(first, self.hand.trial(self.n).before)), MISSING)
        else:
            value = link.value if link and link.path == "header.link" else MISSING
        if value is MISSING or is_end(value):
            where = pages.path.text if pages.path else "a Link header"
            return Consequence("", f"one page only: nothing is in {where}", failed=not self._signs.says_last)
        return Consequence("", f"the first page, then {pages.name or 'url'} = {brief(Redactor().value(value))}")


def _is_numeric(schema: Json) -> bool:
    return bool(re.search(r"\b(integer|number)\b", str([schema.get("type"), schema.get("anyOf")])))


def _name_for(parameter: Parameter) -> str:
    name = parameter.key.lower() if parameter.form is Form.CLAUSE else parameter.key
    return name if re.fullmatch(NAME, name) else snake(name) or "page"


def _first_page(step: Step) -> Arguments:
    """The arguments as a step without `pages` would have them: its first number, and no cursor."""
    pages, args = step.pages, step.args
    if not pages or all(hole.name != pages.name for hole in holes_in(args)):
        return args
    if pages.style is Style.CURSOR:
        for place in paging_places(step):
            args = without_member(args, place)
        if isinstance(url := args.get("url"), str):
            args = {**args, "url": without_parameters(url, paging_parameters(step))}

    def plain(value: str) -> Json:
        own = [hole for hole in holes_in(value) if hole.name == pages.name]
        if own and own[0].typed and own[0].text == value:
            return pages.start
        first = str(pages.start) if pages.style is Style.COUNT else ""
        return replace_holes(value, lambda hole: first if hole in own else hole.text) if own else value

    first: Arguments = map_strings(args, plain)
    return first
