"""Comparing numbers by all their digits."""

import operator
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from reelier_tui.base.values import Json


def _by_digits(holds: Callable[[Json, Json], bool]) -> Callable[["Exact", Json], bool]:
    def compare(self: "Exact", other: Json) -> bool:
        return holds(self.digits, other.digits if isinstance(other, Exact) else other)

    return compare


class Exact(float):
    """A number that compares as the decimal that was written. It is a float because the JSONPath library needs one."""

    __slots__ = ("digits",)
    digits: Decimal

    __eq__ = _by_digits(operator.eq)
    __ne__ = _by_digits(operator.ne)
    __lt__ = _by_digits(operator.lt)
    __le__ = _by_digits(operator.le)
    __gt__ = _by_digits(operator.gt)
    __ge__ = _by_digits(operator.ge)


def exact(value: Json) -> Json:
    """A value to compare in place of this one. Only a float changes."""
    if isinstance(value, float) and not isinstance(value, Exact):
        with suppress(InvalidOperation):  # The exponent is too long for Decimal.
            number = Exact(value)
            number.digits = Decimal(repr(value))
            return value if number.digits.is_nan() else number
    return value
