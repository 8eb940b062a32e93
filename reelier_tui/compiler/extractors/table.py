"""An index of a list's items by their fields, from which filters are proposed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from reelier_tui.base.values import MISSING, Json, Location, type_name
from reelier_tui.compiler.analysis.item_fields import Row, own_fields
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.language.filters.ordering import comparable

_FIELDS = 120
_LOOKUPS = 100

Member = tuple[Location, Location, str]
"""A word in one of an item's lists: where the list is, where in a member of it, and the word."""


class Table:
    """A list's items by the value of each field, so that many choices from one list cost one pass over it."""

    def __init__(self, items: list[Json]) -> None:
        self.items = items
        self._lookups = 0
        self._extremes: dict[tuple[Location, frozenset[int] | None, str], int | None] = {}

    @cached_property
    def rows(self) -> list[dict[Location, Json]]:
        return list(map(_fields, self.items))

    @cached_property
    def columns(self) -> dict[Location, list[Json]]:
        """Each item's value, or MISSING, for the fields of the items and of their objects. Lists and objects count."""
        found: dict[Location, list[Json]] = {}
        ignored: list[Json] = [MISSING] * len(self.items)

        def column(field: Location) -> list[Json]:
            return found.setdefault(field, [MISSING] * len(self.items)) if len(found) < 2 * _FIELDS else ignored

        for index, item in enumerate(self.items):
            for key, value in item.items() if isinstance(item, dict) else ():
                (found.get((key,)) or column((key,)))[index] = value
                for name, part in value.items() if isinstance(value, dict) else ():
                    (found.get((key, name)) or column((key, name)))[index] = part
        return found

    @cached_property
    def holders(self) -> dict[tuple[Location, str], frozenset[int]]:
        holders = defaultdict(set)
        for index, row in enumerate(self.rows):
            for field, value in row.items():
                holders[field, repr(value)].add(index)
        return {key: frozenset(found) for key, found in holders.items()}

    def sharing(self, field: Location, value: Json) -> frozenset[int]:
        """One entry of `holders`. A list from which few items are chosen is not worth indexing whole."""
        self._lookups += 1
        if self._lookups > _LOOKUPS:
            return self.holders[field, repr(value)]
        if isinstance(value, str):
            return frozenset([index for index, row in enumerate(self.rows) if row.get(field) == value])
        text, cells = repr(value), enumerate(row.get(field, MISSING) for row in self.rows)
        return frozenset([index for index, cell in cells if repr(cell) == text])

    @cached_property
    def _own_members(self) -> list[dict[Member, None]]:
        return [dict.fromkeys(members_of(item) if isinstance(item, dict) else ()) for item in self.items]

    @cached_property
    def member_holders(self) -> dict[Member, frozenset[int]]:
        """The words in the items' own lists, each with the items that have it."""
        holders = defaultdict(set)
        for index, members in enumerate(self._own_members):
            for member in members:
                holders[member].add(index)
        return {member: frozenset(found) for member, found in holders.items()}

    @cached_property
    def members(self) -> list[dict[Member, frozenset[int]]]:
        """For each item, its part of `member_holders`."""
        return [{member: self.member_holders[member] for member in members} for members in self._own_members]

    def where(self, field: Location, passes: Callable[[Json, Json], bool], other: Json) -> frozenset[int]:
        values = ((index, row.get(field)) for index, row in enumerate(self.rows))
        return frozenset(
            index for index, value in values if type_name(value) == type_name(other) and passes(value, other)
        )

    def extreme(self, field: Location, among: frozenset[int] | None, way: str) -> int | None:
        """The one item with the greatest or least value."""
        if (field, among, way) not in self._extremes:
            rows = ((index, self.rows[index]) for index in among or range(len(self.rows)))
            values = {index: row[field] for index, row in rows if row.get(field) is not None}
            winners = []
            if len({isinstance(value, str) for value in values.values()}) == 1:
                values = dict(zip(values, comparable(list(values.values())), strict=True))
                best = (max if way == "max" else min)(values.values())
                winners = [index for index, value in values.items() if value == best]
            self._extremes[field, among, way] = winners[0] if len(winners) == 1 else None
        return self._extremes[field, among, way]


def _fields(item: Json) -> Row:
    row = own_fields(item, 3)
    if len(row) <= _FIELDS:
        return row
    # The item's own fields may stand after large objects, and must not be crowded out by theirs.
    kept = set(sorted(row, key=len)[:_FIELDS])
    return {field: value for field, value in row.items() if field in kept}


def members_of(record: dict[str, Json], at: Location = ()) -> Iterator[Member]:
    for key, value in record.items():
        if isinstance(value, dict) and len(at) < 2:
            yield from members_of(value, (*at, key))
        elif isinstance(value, list):
            for member in value:
                is_record = isinstance(member, dict) and len(at) < 2
                for inner, word in own_fields(member, 2 - len(at)).items() if is_record else [((), member)]:
                    if isinstance(word, str) and len(word) <= 60 and MASK not in word:
                        yield (*at, key), inner, word
