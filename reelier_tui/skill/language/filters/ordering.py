"""`|first`, `|max`, `|min` and `|sort`: choosing and ordering items."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial, reduce
from operator import itemgetter

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, type_name
from reelier_tui.skill.exact import exact
from reelier_tui.skill.language.filters.fields import child, field
from reelier_tui.skill.language.filters.filter import (
    Apply,
    Arguments,
    Filter,
    Gives,
    Takes,
    count_arguments,
    without_arguments,
)
from reelier_tui.skill.language.filters.parsing import as_number


def comparable(values: list[Json]) -> list[Json]:
    """Strings that all spell numbers, or all spell times with an offset, are ordered by what they spell."""
    numbers = list(map(as_number, values))
    if all(type_name(number) == "number" for number in numbers):
        return numbers
    with suppress(ValueError, TypeError):
        times = list(map(datetime.fromisoformat, values))
        if all(time.tzinfo for time in times):
            return times
    return values


def _blanks_as_null(keyed: list[tuple[Json, Json]]) -> list[tuple[Json, Json]]:
    """A table's empty cell among numbers is null. As a string, it would have "10" ordered before "9"."""
    filled = [key for key, _ in keyed if key not in ("", None, MISSING)]
    if filled and all(type_name(as_number(key)) == "number" for key in filled):
        return [(None if key == "" else key, item) for key, item in keyed]
    return keyed


def _ranked(keyed: list[tuple[Json, Json]], name: str) -> list[tuple[Json, Json]]:
    """The items that have a key, each after that key in a form that can be compared."""
    found = [(key, item) for key, item in keyed if key is not None and key is not MISSING]
    if {type_name(key) for key, _ in found} not in ({"number"}, {"string"}, set()):
        raise ReelierError(f"{name} needs that field to be all numbers or all strings")
    return list(zip(map(exact, comparable([key for key, _ in found])), (item for _, item in found), strict=True))


def _extreme(choose: Callable[..., tuple[Json, Json]], arguments: Arguments, *, blanks: bool = False) -> Apply:
    """`|max` or `|min`, which gives the first of equal items. With `blanks`, an empty string is not taken for null."""
    count_arguments(arguments, 0, 1)
    keys = arguments[0].split(".") if arguments else []

    def apply(items: list[Json]) -> Json:
        keyed = [(reduce(child, keys, item), item) for item in items]
        ranked = _ranked(keyed if blanks else _blanks_as_null(keyed), f"|{choose.__name__}({'.'.join(keys)})")
        return choose(ranked, key=itemgetter(0))[1] if ranked else MISSING

    return apply


def _sort(arguments: Arguments) -> Apply:
    """Items whose field is null come last in either order, and equal ones keep their order."""
    count_arguments(arguments, 0, 1)
    written = arguments[0] if arguments else ""
    name = written.removeprefix("-")

    def apply(items: list[Json]) -> Json:
        keyed = _blanks_as_null([(field(item, name) if name else item, item) for item in items])
        if lacking := [n for n, (key, _) in enumerate(keyed, 1) if key is MISSING]:
            raise ReelierError(f"|sort({written}): item {lacking[0]} has no field {name}")
        ranked = sorted(_ranked(keyed, f"|sort({written})"), key=itemgetter(0), reverse=written.startswith("-"))
        return [item for _, item in ranked] + [item for key, item in keyed if key is None]

    return apply


FIRST = Filter("first", Takes.LIST, Gives.VALUE, without_arguments(lambda items: next(iter(items), MISSING)), "|first")
MAX = Filter("max", Takes.LIST, Gives.VALUE, partial(_extreme, max), "|max(created_at)")
MIN = Filter("min", Takes.LIST, Gives.VALUE, partial(_extreme, min), "|min(created_at)")
FORMAT_1_EXTREMES = {"max": partial(_extreme, max, blanks=True), "min": partial(_extreme, min, blanks=True)}
SORT = Filter("sort", Takes.LIST, Gives.LIST, _sort, "|sort(name), or |sort(-total) for the greatest first")
