"""Finds the lists in a result."""

from collections.abc import Iterator

from reelier_tui.base.values import Json, Location

_DEEPEST = 5
_CONTAINERS = (dict, list)


def lists_in(value: Json, at: Location = ()) -> Iterator[tuple[Location, list[Json]]]:
    """The lists that are in no other list."""
    if isinstance(value, list):
        yield at, value
    elif isinstance(value, dict) and len(at) < _DEEPEST:
        for key, child in value.items():
            if isinstance(child, _CONTAINERS):
                yield from lists_in(child, (*at, key))
