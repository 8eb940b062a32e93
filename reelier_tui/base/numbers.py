"""JSON numbers that keep their digits, such as `1.10`, `1e3` or twenty decimals."""

import math
from decimal import Decimal, InvalidOperation

from reelier_tui.base.text import one_line


class Numeral(float):
    """A number that Python would write differently. It computes as the nearest float, and prints as it was written."""

    __slots__ = ("text",)
    text: str

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return read_float, (self.text,)

    def __eq__(self, other: object) -> bool:
        # A plain float may be this very number after a library rounded it, as a JSONPath literal is.
        return same_number(self, other) if isinstance(other, Numeral) else float(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__


def read_float(text: str) -> float:
    """A JSON number as a float, which is a `Numeral` only where a plain one would lose the text."""
    # Up to 15 digits always survive, and these tests cost less than `repr`.
    if text[-1] != "0" and len(text) < 17 and "e" not in text and "E" not in text and "0.0000" not in text:
        return float(text)
    if (text[-1] != "0" or text[-2] == "." or "e" in text) and repr(plain := float(text)) == text:
        return plain
    number = Numeral(text)
    number.text = text
    return number


def read_finite(text: str) -> float:
    """`read_float`, but NaN and what overflows a float raise ValueError."""
    if not math.isfinite(number := read_float(text)):
        raise ValueError(f"{one_line(text, 20)} is not a JSON number")
    return number


def read_integer(text: str) -> int | float:
    """An integer of any length. Python converts at most 4,300 digits, as more take too long, so those stay text."""
    try:
        return int(text)
    except ValueError:
        return read_float(text)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def same_number(left: float, right: float) -> bool:
    """Equality of the decimal values as written: 1.10 is 1.1, and a twentieth decimal counts."""
    try:
        return Decimal(repr(left)) == Decimal(repr(right))
    except InvalidOperation:
        # The exponent is too long for Decimal.
        return repr(left) == repr(right)
