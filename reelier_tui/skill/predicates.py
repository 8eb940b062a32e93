"""The test that follows a path in an assertion or a condition, such as `length > 0` or `matches /done/`."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, parse_json, same, type_name
from reelier_tui.skill import patterns
from reelier_tui.skill.exact import exact
from reelier_tui.skill.holes import Scope, find_holes, replace_holes, sole_hole
from reelier_tui.skill.language.evaluate import with_article
from reelier_tui.skill.language.filters.parsing import as_number
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.selectors import inside_quotes

KINDS = ("set", "array", "number", "string", "boolean", "null", "object")

_ORDER: dict[str, Callable[[Json, Json], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_OPERATOR = r"(==|!=|>=|<=|>|<(?!<))\s*(.+)"


class Pattern(NamedTuple):
    source: str
    flags: str

    def search(self, text: str, scope: Scope, *, every: bool = False) -> list[str | None]:
        source = replace_holes(self.source, lambda hole: re.escape(as_text(scope.value(hole))))
        return patterns.search(source, self.flags, text, every=every)


def read_pattern(text: str, syntax: Syntax = Syntax(), *, needs_group: bool = False) -> Pattern:
    if not (parts := re.fullmatch(r"/(.*)/([gimsu]*)", text, re.DOTALL)):
        raise ReelierError(f"{text[:40]!r} is not a pattern", remedy="Write it between slashes: /id (\\d+)/.")
    source = syntax.template(parts[1])
    if not patterns.count_groups(replace_holes(source, lambda hole: "x"), parts[2]) and needs_group:
        raise ReelierError("the pattern has no group to bind", remedy="Put the part you want in parentheses.")
    return Pattern(source, parts[2])


class IsKind(NamedTuple):
    kind: str

    def holds(self, value: Json, scope: Scope) -> bool:
        return value is not None if self.kind == "set" else type_name(value) == self.kind

    def decide(self, value: Json, scope: Scope) -> bool:
        return self.holds(value, scope)


class Finds(NamedTuple):
    """`contains`, `not contains` or `matches`."""

    needle: str | Pattern
    wanted: bool = True

    def holds(self, value: Json, scope: Scope) -> bool:
        if not isinstance(value, str):
            return False
        if isinstance(self.needle, Pattern):
            return bool(self.needle.search(value, scope))
        return (scope.text(self.needle) in value) == self.wanted

    def decide(self, value: Json, scope: Scope) -> bool:
        if value is None:
            return not self.wanted
        if not isinstance(value, str):
            raise ReelierError(f"it needs a string, and got {with_article(value)}")
        return self.holds(value, scope)


class Compares(NamedTuple):
    sign: str
    expected: Callable[[Scope], Json]
    of_length: bool = False

    def holds(self, value: Json, scope: Scope) -> bool:
        if self.of_length and not isinstance(value, list | str):
            return False
        value, other = len(value) if self.of_length else value, self.expected(scope)
        if self.of_length or self.sign in _ORDER:
            other = parse_json(as_text(other))
            if other is MISSING or not type_name(value) == type_name(other) == "number":
                return False
        return self._compare(value, other)

    def decide(self, value: Json, scope: Scope) -> bool:
        if self.of_length and not isinstance(value, list | str | None):
            raise ReelierError(f"length needs a list or a string, and got {with_article(value)}")
        value, other = len(value or "") if self.of_length else value, self.expected(scope)
        if self.sign not in _ORDER and (value is None or other is None or type_name(value) == type_name(other)):
            return self._compare(value, other)
        # A database sends a count as a string, and `--var` gives text.
        left, right = _spelt(value, scope.clock.zone), _spelt(other, scope.clock.zone)
        kinds = (datetime, int | float) if self.sign in _ORDER else (int | float,)
        alike = isinstance(left, bool) == isinstance(right, bool)
        if not (alike and any(isinstance(left, kind) and isinstance(right, kind) for kind in kinds)):
            raise ReelierError(f"it cannot compare {with_article(value)} with {with_article(other)}")
        return self._compare(left, right)

    def _compare(self, value: Json, other: Json) -> bool:
        if self.sign in _ORDER:
            return _ORDER[self.sign](exact(value), exact(other))
        return same(value, other) == (self.sign == "==")


Test = IsKind | Finds | Compares
"""`holds` is for assertions, which fail on a value of the wrong type. `decide` is for conditions, where false would
skip a step in silence: it raises ReelierError instead."""


def read_test(text: str, syntax: Syntax, *, dates: bool = False) -> Test:
    """With `dates`, `<` and `>` may also compare with a date or a time."""
    if parts := re.fullmatch(r"is\s+(\w+)", text):
        if parts[1] not in KINDS:
            raise ReelierError(f"{parts[1]!r} is not a kind of value", remedy=f"Use one of {', '.join(KINDS)}.")
        return IsKind(parts[1])
    if parts := re.fullmatch(r'(not\s+)?contains\s*"(.*)"', text):
        return Finds(syntax.template(parts[2]), not parts[1])
    if parts := re.fullmatch(r"match(?:es)?\s*(.+)", text):
        return Finds(read_pattern(parts[1], syntax))
    if parts := re.fullmatch(rf"(length\s*)?{_OPERATOR}", text):
        written, literal = syntax.template(parts[3]), parse_json(parts[3])
        if literal is MISSING and not sole_hole(written):
            remedy = 'Put text in straight double quotes, and a name in braces: "open", {{limit}}.'
            raise ReelierError(f"{written[:40]} is not a JSON value", remedy=remedy)
        is_date = dates and not parts[1] and isinstance(_spelt(literal), datetime)
        if (parts[1] or parts[2] in _ORDER) and not (find_holes(written) or is_date or type_name(literal) == "number"):
            raise ReelierError(f"{parts[2]} needs a number here, and {written[:40]} is not one", remedy="Write one.")
        return Compares(parts[2], _operand(written, literal, syntax), bool(parts[1]))
    raise ReelierError(
        f"{text[:40]!r} is not a test" if text else "there is a path but no test",
        remedy='After the path write is KIND, == VALUE, > NUMBER, length > NUMBER, contains "TEXT"'
        " or matches /PATTERN/, with straight quotes.",
    )


def _operand(written: str, literal: Json, syntax: Syntax) -> Callable[[Scope], Json]:
    if whole := sole_hole(written):
        return lambda scope: scope.value(whole)
    if isinstance(literal, str) and sole_hole(inner := syntax.template(written[1:-1])):
        return lambda scope: scope.fill(inner)
    if not find_holes(written):
        return lambda scope: literal
    return lambda scope: parse_json(replace_holes(written, lambda hole: inside_quotes(as_text(scope.value(hole)), '"')))


def _spelt(value: Json, zone: tzinfo = UTC) -> Json:
    """The number, truth value or time that a string spells. A time with no offset is in the zone."""
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value, as_number(value))
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return value
