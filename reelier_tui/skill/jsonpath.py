"""JSONPath queries (RFC 9535), with the same results from both major versions of jsonpath-rfc9535.

Python 3.11 can only install 1.x, and later Pythons get 2.x. No other module imports the library.
One difference is left: 2.x refuses some queries that 1.x lets through, such as a `length()` compared with nothing.
"""

import operator
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json, parse_json
from reelier_tui.skill.exact import exact
from reelier_tui.skill.patterns import occurs

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathEnvironment

STRING = r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?"""
"""A regular expression for a string literal, closed or not."""

_VERSION_DEPENDENT = lazy_pattern(
    rf"""{STRING}
    | (?<![\w.+-]) (?P<integer>-?[1-9][0-9]{{15,}}+) (?![\w.])
    | \b (?P<function>count|value) \( \s*@\s* \)
    | (?P<before>[?!&|] [\s(]*+) @ (?=\s*[\]),&|])
    """,
    re.VERBOSE,
)
_SINGULAR = rf"[@$](?:\.\w++|\[\s*+(?:{STRING}|-?[0-9]++)\s*+\])*+"
_OPERAND = rf"(?>{STRING}|{_SINGULAR}|\w++\({_SINGULAR}\)|-?[0-9][0-9.eE+-]*+)"
_COMPARISON = lazy_pattern(rf"(?<![\w.+-])({_OPERAND})(?:\s*+([<>]=?|[=!]=)\s*+({_OPERAND})(?=\s*+[\]),&|]))?|{STRING}")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@lru_cache(maxsize=1024)
def compile_query(query: str, *, by_value: bool = False) -> Callable[[Json], list[Json]]:
    """A function that lists the values which the query selects in a document. They are not copies.

    With `by_value`, numbers compare by all their digits, and `<` and `>` also order a number and a string that
    spells one, which the RFC calls false.
    """
    from jsonpath_rfc9535 import JSONPathError

    query = _COMPARISON.sub(_by_value, query) if by_value else query
    try:
        compiled = _environment().compile(_VERSION_DEPENDENT.sub(_portable, query))
    except (JSONPathError, RecursionError, ValueError, OverflowError) as error:
        raise ReelierError(f"the path is not valid JSONPath: {_reason(error)}") from None

    def find(document: Json) -> list[Json]:
        try:
            return list(compiled.find(document).values())
        except (JSONPathError, RecursionError) as error:
            raise ReelierError(f"the path cannot be followed: {_reason(error)}") from None

    return find


def orders_numbers(query: str) -> bool:
    """Whether a query has `<` or `>` beside a number, and so may select more with `by_value` than without."""
    ordered = (one for match in _COMPARISON.finditer(query) if match[2] in _ORDERS for one in (match[1], match[3]))
    return any(operand[0] in "-0123456789" for operand in ordered)


def _by_value(match: re.Match[str]) -> str:
    """A comparison in which every digit counts, and in which a string that spells a number has that number's order."""
    if not (sign := match[2]):
        return match[0]
    operands = []
    for operand in (match[1], match[3]):
        if operand[0] not in "-0123456789":
            operands.append(operand if operand[0] in "\"'" else f"exact({operand})")
        elif _number(operand) is None:
            return match[0]
        else:
            operands.append(f'exact_number("{operand}")')
    compared = f" {sign} ".join(operands)
    return f"({compared} || spelt_{_ORDERS[sign].__name__}({', '.join(operands)}))" if sign in _ORDERS else compared


def _portable(match: re.Match[str]) -> str:
    """Another spelling for a piece of a query that 1.x and 2.x would read differently."""
    if match["integer"] and abs(int(match["integer"])) > 2**53:
        # 1.x reads an integer through a float, and so would match a long id's neighbour.
        return f'exact_number("{match["integer"]}")'
    if match["function"]:
        # 1.x gives these functions a bare value, where they need a list of nodes.
        return "1" if match["function"] == "count" else "@"
    if match["before"]:
        # `[?@]` has always left these out in a skill, as 1.x does. 2.x would keep them.
        return f'{match["before"]}(@ != false && @ != 0 && @ != "")'
    return match[0]


def _reason(error: Exception) -> object:
    # The full message of 2.x has several lines, and quotes the query with the values of its holes.
    return error.args[0]


@cache
def _environment() -> "JSONPathEnvironment":
    """JSONPath whose `match` and `search` have the time limit of every other pattern."""
    from jsonpath_rfc9535 import JSONPathEnvironment

    environment = JSONPathEnvironment()
    if hasattr(environment, "max_expression_depth"):
        # 2.x allows 30, which a few comparisons reach once `_by_value` has spelt them out.
        environment.max_expression_depth = 600
    name_of_table = "functions" if hasattr(environment, "functions") else "function_extensions"
    functions: dict[str, Any] = getattr(environment, name_of_table)

    def define(name: str, call: Callable[..., object], *, typed_as: str) -> None:
        # The versions share no name for a function's base class or types, so it inherits a standard function's.
        functions[name] = type(name, (type(functions[typed_as]),), {"__call__": staticmethod(call)})()

    define("match", _matcher("^(?:{})$"), typed_as="match")
    define("search", _matcher("{}"), typed_as="search")
    define("exact", exact, typed_as="length")
    define("exact_number", _number, typed_as="length")
    for holds in _ORDERS.values():
        define(f"spelt_{holds.__name__}", _spelt_order(holds), typed_as="match")
    return environment


def _matcher(form: str) -> Callable[[object, object], bool]:
    def matches(string: object, pattern: object) -> bool:
        return isinstance(string, str) and isinstance(pattern, str) and occurs(form.format(pattern), string)

    return matches


def _number(value: Json) -> Json:
    """The number that a value is or spells, or else None."""
    number = parse_json(value) if isinstance(value, str) else value
    return exact(number) if is_number(number) else None


def _spelt_order(holds: Callable[[Json, Json], bool]) -> Callable[[Json, Json], bool]:
    def compare(left: Json, right: Json) -> bool:
        if is_number(left) == is_number(right):
            return False
        left, right = _number(left), _number(right)
        return left is not None and right is not None and holds(left, right)

    return compare
