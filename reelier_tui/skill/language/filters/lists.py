"""`|flat`, `|count`, `|sum`, `|unique`, `|join` and `|sql_list`: one value from a whole list."""

import re
from collections.abc import Hashable
from decimal import Context, Decimal, DecimalException, Inexact
from functools import reduce

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, parse_json, type_name
from reelier_tui.skill.language.filters.filter import (
    Apply,
    Arguments,
    Filter,
    Gives,
    Takes,
    count_arguments,
    without_arguments,
)

_DIGITS = 1000
_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*")


def _flat(items: list[Json]) -> Json:
    return [inner for item in items for inner in (item if isinstance(item, list) else [item])]


def _sum(items: list[Json]) -> Json:
    numbers = []
    for n, item in enumerate(items, 1):
        if type_name(item) not in ("number", "string") or not _NUMBER.fullmatch(text := as_text(item)):
            raise ReelierError(f"|sum needs numbers, and item {n} is none ({type_name(item)})")
        numbers.append(Decimal(text))
    try:
        total = parse_json(format(reduce(Context(_DIGITS, traps=[Inexact]).add, numbers, Decimal(0)), "f"))
    except DecimalException:
        total = MISSING
    if total is MISSING:
        raise ReelierError("|sum gives a number too large to be exact")
    return total


def _unique(items: list[Json]) -> Json:
    firsts: dict[Hashable, Json] = {}
    for item in items:
        firsts.setdefault(identity(item), item)
    return list(firsts.values())


def identity(value: Json) -> Hashable:
    """A key that two values share only if they are the same JSON value."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return "array", *map(identity, value)
    return type_name(value), Decimal(as_text(value)) if isinstance(value, float) else value


def _join(arguments: Arguments) -> Apply:
    count_arguments(arguments, 0, 1)
    return lambda items: (arguments[0] if arguments else ",").join(map(as_text, items))


def _sql_list(items: list[Json]) -> Json:
    """SQL has no empty list, so that is NULL, which equals nothing."""
    if wrong := [item for item in items if type_name(item) not in ("number", "string") or "\\" in as_text(item)]:
        # MySQL reads a backslash as an escape, and the others do not.
        raise ReelierError(f"|sql_list takes numbers, and strings with no backslash, but got {type_name(wrong[0])}")
    written = ("'" + item.replace("'", "''") + "'" if isinstance(item, str) else as_text(item) for item in items)
    return ", ".join(written) or "NULL"


SQL_LIST = Filter("sql_list", Takes.LIST, Gives.VALUE, without_arguments(_sql_list), "|sql_list")
FLAT = Filter("flat", Takes.LIST, Gives.LIST, without_arguments(_flat), "|flat")
COUNT = Filter("count", Takes.LIST, Gives.VALUE, without_arguments(len), "|count")
SUM = Filter("sum", Takes.LIST, Gives.VALUE, without_arguments(_sum), "rows[*].total|sum")
UNIQUE = Filter("unique", Takes.LIST, Gives.LIST, without_arguments(_unique), "|unique")
JOIN = Filter("join", Takes.LIST, Gives.VALUE, _join, "|join(', ')")
