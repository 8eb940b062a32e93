"""The filters that work out an average, and that write a number as a report would."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text, parse_json, type_name
from reelier_tui.skill.language.filters.filter import (
    Apply,
    Arguments,
    Filter,
    Gives,
    Takes,
    count_arguments,
    without_arguments,
)

_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(?:\.[0-9]{1,100})?(?:[eE][-+]?[0-9]{1,2})?")
_WIDE = Context(400, ROUND_HALF_UP)
_MOST_PLACES = 20


def rounded(number: Decimal, places: int) -> Decimal:
    """The number with exactly that many decimals. A half goes away from zero."""
    return _WIDE.plus(_WIDE.quantize(number, Decimal(1).scaleb(-places)))


def _decimal(name: str, value: Json) -> Decimal:
    if type_name(value) not in ("number", "string") or not _NUMBER.fullmatch(text := as_text(value)):
        raise ReelierError(f"|{name} needs a number, and got none ({type_name(value)})")
    return Decimal(text)


def _avg(items: list[Json]) -> Json:
    if not items:
        raise ReelierError("|avg has no items to average", remedy="Skip the step then, with a `when`.")
    total = Decimal(0)
    for item in items:
        total = _WIDE.add(total, _decimal("avg", item))
    return parse_json(format(Context(28).divide(total, len(items)), "f"))


def _round(arguments: Arguments) -> Apply:
    count_arguments(arguments, 0, 1)
    places = arguments[0] if arguments else "0"
    if not re.fullmatch("[0-9]{1,2}", places) or int(places) > _MOST_PLACES:
        raise ReelierError(f"it takes a number of decimals from 0 to {_MOST_PLACES}")
    return lambda value: parse_json(format(rounded(_decimal("round", value), int(places)), "f"))


def _thousands(value: Json) -> str:
    return format(_decimal("thousands", value), ",f")


AVG = Filter("avg", Takes.LIST, Gives.VALUE, without_arguments(_avg), "|avg")
ROUND = Filter("round", Takes.MATCH, Gives.VALUE, _round, "|round(2)")
THOUSANDS = Filter("thousands", Takes.MATCH, Gives.VALUE, without_arguments(_thousands), "|thousands")
