"""JSON values: reading, writing, walking and comparing them."""

import json
import math
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, Final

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


def finite_number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{one_line(text, 20)} is not a JSON number")
    return number


DECODER = json.JSONDecoder(parse_constant=finite_number, parse_float=finite_number)


def read_json_at(text: str, start: int) -> tuple[Json, int]:
    """The value that starts at an offset, and the offset where it ends. Raises ValueError."""
    try:
        value, end = DECODER.raw_decode(text, start)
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
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            break
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def dump_json(value: Json, *, indent: int | None = None, spaced: bool = False) -> str:
    """Serialise JSON, escaping whatever a terminal would act on or UTF-8 cannot encode."""
    separators = (",", ": ") if indent else (", ", ": ") if spaced else (",", ":")
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else dump_json(value)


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
    """JSON's equality: unlike Python's, true is not 1."""
    if type_name(left) != type_name(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(item, right[key]) for key, item in left.items())
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right)


def leaves(value: Json, at: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Every scalar inside a value, with its location."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*at, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, (*at, index))
    else:
        yield at, value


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
