"""Assertions and binds: reading them, and evaluating them on a result."""

import re
from collections.abc import Callable, Sequence
from json import JSONDecodeError
from typing import NamedTuple

from reelier_tui.base.contrast import brief_pair
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, as_text, brief, dump_json, read_json_at, type_name
from reelier_tui.skill.failures import NoError
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.language.filters.parsing import as_number
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.language.tree import Shape
from reelier_tui.skill.outcome import Checked as Checked
from reelier_tui.skill.paging.not_cut import NotCut, read_not_cut
from reelier_tui.skill.paging.own_list import is_blank
from reelier_tui.skill.paths import ResultPath, read_path
from reelier_tui.skill.predicates import Compares, Pattern, Test, read_pattern, read_test
from reelier_tui.skill.result import Result


class Check(NamedTuple):
    text: str
    line: int
    path: ResultPath
    test: Test | NotCut | NoError

    def evaluate(self, result: Result, scope: Scope, hide: Callable[[Json], Json] = lambda value: value) -> Checked:
        """`hide` redacts what was seen before it is shortened, so that no half of a secret is left."""
        return self.evaluate_pages([result], scope, hide)

    def evaluate_pages(self, pages: Sequence[Result], scope: Scope, hide: Callable[[Json], Json]) -> Checked:
        if isinstance(self.test, NotCut):
            return self._uncut(self.test, pages[-1], scope)
        if isinstance(self.test, NoError):
            return self._no_error(self.test, pages, hide)
        try:
            found = self.path.find(pages, scope).matches
            wrong = [value for value in found if not self.test.holds(value, scope)]
        except ReelierError as error:
            return Checked(self.text, self.line, False, error.message)
        if not found:
            return Checked(self.text, self.line, False, _nothing(self.path, pages[0]))
        if wrong and isinstance(self.test, Compares) and self.test.sign == "==" and not self.test.of_length:
            return Checked(self.text, self.line, False, self._unequal(hide(wrong[0]), hide(self.test.expected(scope))))
        return Checked(self.text, self.line, not wrong, describe(hide((wrong or found)[0])))

    def _unequal(self, value: Json, expected: Json) -> str:
        """Describe a value where it differs from the expected one, and that too if the check does not show it well."""
        if type_name(value) != type_name(expected):
            return describe(value)
        got, wanted = brief_pair(value, expected)
        got += " (string)" if isinstance(value, str) else ""
        # A hole may hold a secret that the redactor has not been told of.
        is_told = wanted == dump_json(expected, spaced=True) or any(hole.name for hole in holes_in(self.text))
        return got if is_told else f"{got}, not {wanted}"

    def _no_error(self, test: NoError, pages: Sequence[Result], hide: Callable[[Json], Json]) -> Checked:
        if not (found := next(filter(None, map(test.failure, pages)), None)):
            return Checked(self.text, self.line, True, "no error")
        said = "" if found.said is None else f": {one_line(as_text(hide(found.said)), 200)}"
        return Checked(self.text, self.line, False, found.what + said)

    def _uncut(self, test: NotCut, result: Result, scope: Scope) -> Checked:
        """A list that is missing counts as empty, since servers leave an empty one out or say so in words."""
        try:
            found, shape = self.path.find([result], scope)
        except ReelierError as error:
            if is_blank(result):
                return Checked(self.text, self.line, True, describe([]))
            return Checked(self.text, self.line, False, error.message)
        items = found if shape.plural else next(iter(found), None) or []
        if not isinstance(items, list):
            return Checked(self.text, self.line, False, f"{type_name(items)} where a list is needed")
        doubt = test.doubt(result, items)
        saw = f"{doubt}. Add pages to the step, or raise its limit" if doubt else describe(items)
        return Checked(self.text, self.line, not doubt, saw)


class Bind(NamedTuple):
    text: str
    line: int
    name: str
    path: ResultPath
    pattern: Pattern | None = None
    every: bool = False
    numeric: bool = False
    """Whether `|number` follows the pattern."""

    @property
    def expression(self) -> str:
        """Its text after the `=`."""
        return self.text.partition("=")[2].strip()

    def value(self, result: Result, scope: Scope) -> Json:
        """The value that it takes from a result. Raises ReelierError, saying what was there instead."""
        return self.value_of_pages([result], scope)

    def value_of_pages(self, pages: Sequence[Result], scope: Scope) -> Json:
        """The value that it takes from the pages of one list, as if they were one result."""
        found, shape = self.path.find(pages, scope, every=self.every or self.pattern is not None)
        if not found and not (self.every and self.path.list_is_there(pages, scope)):
            raise ReelierError(_nothing(self.path, pages[0]))
        if self.every and shape is Shape.LIST and found:
            found = found[0]
        if len(found) > 1 and not self.every and (shape.plural or len(pages) == 1):
            raise ReelierError(f"{len(found)} values where one is needed")
        if self.pattern:
            if wrong := [value for value in found if not isinstance(value, str)]:
                raise ReelierError(f"{type_name(wrong[0])} where a pattern needs a string")
            groups = (self.pattern.search(text, scope, every=self.every) for text in found)
            found = [group for matches in groups for group in matches if group is not None]
            if not found and not self.every:
                raise ReelierError("no match")
            found = list(map(as_number, found)) if self.numeric else found
        return found if self.every else found[0]


def describe(value: Json) -> str:
    if isinstance(value, list | dict):
        size = "item" if isinstance(value, list) else "field"
        return f"an {type_name(value)} of {len(value)} {size}{'' if len(value) == 1 else 's'}"
    return brief(value) + (" (string)" if isinstance(value, str) else "")


def read_check(text: str, line: int = 0, syntax: Syntax = Syntax()) -> Check:
    if whole := re.fullmatch(r"(result|content)\s+is\s+not\s+an\s+error", text):
        return Check(text, line, ResultPath(whole[1], whole[1], ()), NoError(is_content=whole[1] == "content"))
    path, at = read_path(text, 0, syntax)
    test: Test | NotCut | None
    try:
        test = read_not_cut(text[at:]) if syntax.format > 1 else None
        test = read_test(text[at:], syntax) if test is None else test
    except ReelierError as error:
        raise error.pointing(text, at, unless_it_does=True) from None
    return Check(syntax.template(text), line, path, test)


def read_bind(text: str, line: int = 0, syntax: Syntax = Syntax()) -> Bind:
    if not (parts := re.fullmatch(rf"({NAME})\s*=\s*(all\s+)?(.+)", text)):
        raise ReelierError(
            f"{text[:60]!r} is not a bind", remedy="Write name = json.path; a name has letters, digits and _."
        )
    path, at = read_path(text, parts.start(3), syntax)
    pattern = None
    try:
        if rest := text[at:]:
            if not (match := re.fullmatch(r"match(?:es)?\s*(.+)", rest)):
                remedy = "Only match /pattern/ may follow it."
                raise ReelierError(f"unexpected {rest[:40]!r} after the path", remedy=remedy)
            pattern = read_pattern(match[1].removesuffix("|number"), syntax, needs_group=True)
    except ReelierError as error:
        raise error.pointing(text, at, unless_it_does=True) from None
    return Bind(syntax.template(text), line, parts[1], path, pattern, bool(parts[2]), rest.endswith("|number"))


def around_path(check: Check | Bind) -> tuple[str, str]:
    """Its text before and after its path. A bind's name may spell the path too, as in `json = json`."""
    start = check.text.index(check.path.text, check.text.index("=") if isinstance(check, Bind) else 0)
    return check.text[:start], check.text[start + len(check.path.text) :]


def _nothing(path: ResultPath, result: Result) -> str:
    if path.root == "json" and result.json is MISSING:
        return _not_json(result.body or "")
    return "nothing at that path"


def _not_json(body: str) -> str:
    try:
        read_json_at(body.lstrip(), 0)
    except JSONDecodeError:
        pass
    except ValueError as limit:
        return f"a result that cannot be read as JSON: {limit}"
    return "a result that is not JSON"
