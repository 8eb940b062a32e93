"""The scalar fields of a list's items."""

from reelier_tui.base.values import Json, Location

Row = dict[Location, Json]


def own_fields(item: Json, deepest: int) -> Row:
    """An item's scalars down to a depth. Nested lists are skipped, unless the item is itself a row of columns."""
    if not isinstance(item, (dict, list)):
        return {(): item}
    row: Row = {}
    _add(row, item if isinstance(item, dict) else dict(enumerate(item)), (), deepest)
    return row


def _add(row: Row, record: dict[Json, Json], at: Location, deepest: int) -> None:
    for key, value in record.items():
        if isinstance(value, dict):
            if len(at) + 1 < deepest:
                _add(row, value, (*at, key), deepest)
        elif not isinstance(value, list):
            row[(*at, key)] = value
