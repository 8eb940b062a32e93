"""Where the members of a JSON object or array stand in its text."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import read_json_at

_SEPARATOR = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    key: str | int
    start: int
    value: int
    """Where its value starts."""
    end: int


def members(text: str, at: int) -> list[Member]:
    """The members of the object or array that starts at an offset."""

    def skip(offset: int) -> int:
        separator = _SEPARATOR.match(text, offset)
        return separator.end() if separator else offset

    is_object, at, found = text[at] == "{", skip(at + 1), list[Member]()
    while text[at] not in "}]":
        key, value = read_json_at(text, at) if is_object else (len(found), at)
        found.append(Member(key, at, skip(value), read_json_at(text, skip(value))[1]))
        at = skip(found[-1].end)
    return found


def member(text: str, at: int, key: str | int) -> Member:
    """One member. Of repeated keys the last counts."""
    if (found := next((one for one in reversed(members(text, at)) if one.key == key), None)) is None:
        raise ReelierError(f"the step has no argument {key}")
    return found
