"""Assertions and binds: reading them, and evaluating them on a result."""

import operator
import re
from collections.abc import Callable
from json import JSONDecodeError
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, brief, parse_json, read_json_at, same, type_name
from reelier_tui.skill.holes import HOLE, NAME, Scope, find_holes, read_hole
from reelier_tui.skill.paths import ResultPath, as_number, fill_literal, read_path
from reelier_tui.skill.patterns import Pattern, read_pattern
from reelier_tui.skill.result import Result

KINDS = ("set", "array", "number", "string", "boolean", "null", "object")

_ORDER: dict[str, Callable[[Json, Json], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_OPERATOR = r"(==|!=|>=|<=|>|<(?!<))\s*(.+)"

Test = Callable[[Json, Scope], bool]


class Checked(NamedTuple):
    """One assertion or bind, evaluated."""

    text: str
    line: int
    ok: bool
    saw: str

    @property
    def failure(self) -> str:
        """The sentence that reports it as failed."""
        return f"{self.text}, got {self.saw}"


class Check(NamedTuple):
    text: str
    line: int
    path: ResultPath
    test: Test

    def evaluate(self, result: Result, scope: Scope, hide: Callable[[Json], Json] = lambda value: value) -> Checked:
        """`hide` redacts what was seen before it is shortened, so that no half of a secret is left."""
        try:
            found = self.path.select(result, scope)
            wrong = [value for value in found if not self.test(value, scope)]
        except ReelierError as error:
            return Checked(self.text, self.line, False, error.message)
        if not found:
            return Checked(self.text, self.line, False, _nothing(self.path, result))
        return Checked(self.text, self.line, not wrong, describe(hide((wrong or found)[0])))


class Bind(NamedTuple):
    text: str
    line: int
    name: str
    path: ResultPath
    pattern: Pattern | None = None
    every: bool = False
    numeric: bool = False
    """Whether `|number` follows the pattern."""

    def value(self, result: Result, scope: Scope) -> Json:
        """The value that it takes from a result. Raises ReelierError, saying what was there instead."""
        found = self.path.select(result, scope)
        if not found and not (self.every and self.path.list_is_there(result, scope)):
            raise ReelierError(_nothing(self.path, result))
        if len(found) > 1 and not self.every:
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


def read_check(text: str, line: int = 0) -> Check:
    find_holes(text)
    path, rest = read_path(text)
    return Check(text, line, path, _read_test(rest))


def read_bind(text: str, line: int = 0) -> Bind:
    if not (parts := re.fullmatch(rf"({NAME})\s*=\s*(all\s+)?(.+)", text)):
        raise ReelierError(
            f"{text[:60]!r} is not a bind", remedy="Write name = json.path; a name has letters, digits and _."
        )
    find_holes(text)
    path, rest = read_path(parts[3])
    pattern = None
    if rest:
        if not (match := re.fullmatch(r"match(?:es)?\s*(.+)", rest)):
            raise ReelierError(f"unexpected {rest[:40]!r} after the path", remedy="Only match /pattern/ may follow it.")
        pattern = read_pattern(match[1].removesuffix("|number"), needs_group=True)
    return Bind(text, line, parts[1], path, pattern, bool(parts[2]), rest.endswith("|number"))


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


def _read_test(text: str) -> Test:
    if parts := re.fullmatch(r"is\s+(\w+)", text):
        if (kind := parts[1]) not in KINDS:
            raise ReelierError(f"{kind!r} is not a kind of value", remedy=f"Use one of {', '.join(KINDS)}.")
        return lambda value, _: value is not None if kind == "set" else type_name(value) == kind
    if parts := re.fullmatch(r'(not\s+)?contains\s*"(.*)"', text):
        wanted, needle = not parts[1], parts[2]
        return lambda value, scope: isinstance(value, str) and (scope.text(needle) in value) == wanted
    if parts := re.fullmatch(r"match(?:es)?\s*(.+)", text):
        pattern = read_pattern(parts[1])
        return lambda value, scope: isinstance(value, str) and bool(pattern.search(value, scope))
    if parts := re.fullmatch(rf"length\s*{_OPERATOR}", text):
        compare = _comparison(parts[1], parts[2], numeric=True)
        return lambda value, scope: isinstance(value, list | str) and compare(len(value), scope)
    if parts := re.fullmatch(_OPERATOR, text):
        return _comparison(parts[1], parts[2], numeric=parts[1] in _ORDER)
    raise ReelierError(
        f"{text[:40]!r} is not a test" if text else "the assertion has a path but no test",
        remedy='After the path write is KIND, == VALUE, > NUMBER, length > NUMBER, contains "TEXT"'
        " or matches /PATTERN/, with straight quotes.",
    )


def _comparison(sign: str, written: str, *, numeric: bool) -> Test:
    whole = HOLE.fullmatch(written)
    if not whole and (literal := parse_json(written)) is MISSING:
        raise ReelierError(f"{written[:40]} is not a JSON value", remedy='Put text in straight double quotes: "open".')
    if not whole and numeric and type_name(literal) != "number" and not HOLE.search(written):
        raise ReelierError(f"{sign} needs a number here, and {written[:40]} is not one")

    def expected(scope: Scope) -> Json:
        if whole:
            return scope.value(read_hole(whole))
        if isinstance(literal, str) and HOLE.fullmatch(written[1:-1]):
            return scope.fill(literal)
        return parse_json(fill_literal(written, scope.text)) if HOLE.search(written) else literal

    def test(value: Json, scope: Scope) -> bool:
        other = expected(scope)
        if numeric:
            other = parse_json(as_text(other))
            if other is MISSING or not type_name(value) == type_name(other) == "number":
                return False
        return _ORDER[sign](value, other) if sign in _ORDER else same(value, other) == (sign == "==")

    return test
