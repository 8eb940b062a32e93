"""JSON values: reading, writing, walking and comparing them."""

import json
import marshal
import math
import os
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, Final

from reelier_tui.base.numbers import Numeral, read_finite, read_float, read_integer, same_number
from reelier_tui.base.text import UNPRINTABLE, one_line

Json = Any
Location = tuple[str | int, ...]
"""The keys and indexes that lead to a value inside another."""

MAX_DEPTH = 100
"""Deeper values are refused where they come in, so the code behind may recurse."""


class Missing(Enum):
    """The absence of a value, for places where `None` means JSON's null."""

    MISSING = "missing"


MISSING: Final = Missing.MISSING


DECODER = json.JSONDecoder(parse_constant=read_finite, parse_float=read_finite)
_LONG_INTEGERS = json.JSONDecoder(parse_constant=read_finite, parse_float=read_finite, parse_int=read_integer)
_CONTAINERS = (dict, list)
_UNQUOTE = f"<{os.urandom(8).hex()}>"
"""Stands at both ends of a string that `dump_json` writes without its quotes. No data can guess it."""


def decode_at(text: str, start: int = 0, decoder: json.JSONDecoder = DECODER) -> tuple[Json, int]:
    """`raw_decode`, for integers of any length too. A hook for them would slow every text, so it comes second."""
    try:
        return decoder.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except ValueError:
        return _LONG_INTEGERS.raw_decode(text, start)


def load_json(text: str | bytes) -> Json:
    """`json.loads`, with numbers that keep their digits. Unlike `parse_json`, it takes NaN and any depth."""
    try:
        return json.loads(text, parse_float=read_float)
    except json.JSONDecodeError:
        raise
    except ValueError:
        return json.loads(text, parse_float=read_float, parse_int=read_integer)


def read_json_at(text: str, start: int) -> tuple[Json, int]:
    """The value that starts at an offset, and the offset where it ends. Raises ValueError."""
    try:
        value, end = decode_at(text, start)
        if end - start <= 2 * MAX_DEPTH or not too_deep(value):
            return value, end
    except RecursionError:
        pass
    raise ValueError(f"nested more than {MAX_DEPTH} levels deep")


def parse_json(text: str) -> Json:
    """Parse a whole text as JSON. Returns MISSING if it is not JSON."""
    text = text.strip("\ufeff \t\r\n")
    try:
        value, end = read_json_at(text, 0)
    except ValueError:
        return MISSING
    return value if end == len(text) else MISSING


def too_deep(value: Json) -> bool:
    level = [value] if isinstance(value, _CONTAINERS) else []
    for _ in range(MAX_DEPTH):
        if not level:
            break
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, _CONTAINERS)
        ]
    return bool(level)


def dump_json(value: Json, *, indent: int | None = None, spaced: bool = False, sort_keys: bool = False) -> str:
    """Serialise JSON, escaping whatever a terminal would act on or UTF-8 cannot encode."""
    separators = (",", ": ") if indent else (", ", ": ") if spaced else (",", ":")
    # `json` has no hook for floats, so a numeral goes through it as a marked string.
    marked = value if _is_plain(value) else _map_numerals(value, lambda number: f"{_UNQUOTE}{number.text}{_UNQUOTE}")
    text = json.dumps(marked, ensure_ascii=False, indent=indent, separators=separators, sort_keys=sort_keys)
    if marked is not value:
        text = text.replace(f'"{_UNQUOTE}', "").replace(f'{_UNQUOTE}"', "")
    # Of ASCII's controls, `json` leaves only DEL as it is.
    if text.isascii() and "\x7f" not in text:
        return text
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def has_numerals(value: Json) -> bool:
    found: list[Numeral] = []
    if not _is_plain(value):
        _map_numerals(value, found.append)
    return bool(found)


def rounded(value: Json) -> Json:
    """The value with plain floats for its numerals, as grants and signatures cover it."""
    return _map_numerals(value, lambda number: float(number) if math.isfinite(number) else number)


def _is_plain(value: Json) -> bool:
    """Whether a value holds built-in types only. `marshal` refuses subclasses, and walks far faster than Python."""
    try:
        marshal.dumps(value, 2)
    except ValueError:
        return False
    return True


_SCALARS = frozenset((str, int, float, bool, type(None)))


def _map_numerals(value: Json, change: Callable[[Numeral], Json]) -> Json:
    if type(value) is Numeral:
        return change(value)
    if isinstance(value, dict):
        return {key: item if type(item) in _SCALARS else _map_numerals(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) in _SCALARS else _map_numerals(item, change) for item in value]
    return value


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else str(value) if type(value) is int else dump_json(value)


def type_name(value: Json) -> str:
    if isinstance(value, str):
        return "string"
    if isinstance(value, dict):
        return "object"
    if isinstance(value, list):
        return "array"
    if isinstance(value, bool):
        return "boolean"
    return "null" if value is None else "number"


def brief(value: Json, limit: int = 80) -> str:
    """A value as one line of JSON, cut to `limit` characters."""
    return one_line(dump_json(value[: limit * 2] if isinstance(value, str | list) else value, spaced=True), limit)


def same(left: Json, right: Json) -> bool:
    """JSON's equality: unlike Python's, true is not 1, and every digit of a number counts."""
    if type_name(left) != type_name(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(item, right[key]) for key, item in left.items())
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same, left, right))
    if type(left) is Numeral or type(right) is Numeral:
        return same_number(left, right)
    return bool(left == right)


def leaves(value: Json, at: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Every scalar inside a value, with its location."""
    if not isinstance(value, _CONTAINERS):
        yield at, value
        return
    for part, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, _CONTAINERS):
            yield from leaves(item, (*at, part))
        else:
            yield (*at, part), item


def map_strings(value: Json, change: Callable[[str], Json]) -> Json:
    """A copy of the value with `change` applied to each string. Keys are left alone."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def value_at(value: Json, location: Location) -> Json:
    for part in location:
        value = value[part]
    return value
