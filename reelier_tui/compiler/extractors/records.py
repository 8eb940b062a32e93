"""Finds how an array of records was made from a list's items, and writes the filters that make it again."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.repeat_paths import filter_argument, jq_path
from reelier_tui.compiler.extractors.repeats import DAY, Found, Pattern, Values, by_name, slots_of
from reelier_tui.skill.holes import find_holes, sole_hole

_VARIANTS = 24


class Made(NamedTuple):
    items: tuple[int, ...]
    """The index of each record's item."""
    patterns: Mapping[Location, Pattern]
    """How each leaf of a record is written. One that is the same in all has no fields."""
    unexplained: tuple[Location, ...]
    """The leaves that differ from record to record, and that no field gives."""


def made_from(records: Sequence[Json], values: Values, is_given: Callable[[str], bool]) -> Made | None:
    """How each record follows from an item of its own, if it does. `is_given` says whether the prompt has a text."""
    rows = [dict(leaves(record)) for record in records]
    items: dict[int, None] = {}
    for row in rows:
        if (index := _item_of(row, values, items)) is None:
            return None
        items[index] = None
    patterns, unexplained = {}, []
    for at in dict.fromkeys(at for row in rows for at in row):
        texts = [as_text(row[at]) for row in rows if at in row]
        cells = [values.cells[index] for index in items]
        tried = _patterns(at, texts[0], values, next(iter(items))) if len(texts) == len(rows) else iter(())
        fitting = (
            one for one in tried if all(one.written(own) == text for own, text in zip(cells, texts, strict=True))
        )
        pattern = next(fitting, None)
        if len(texts) == len(rows) and len(set(texts)) == 1:
            is_named = pattern and key_of(pattern.fields[0]) == key_of(at)
            if not pattern or (not is_named and (is_given(texts[0]) or texts[0] in ("true", "false", "null"))):
                pattern = Pattern((texts[0],), ())
            elif not is_named and texts[0] in ("0", "1"):
                # A field may well agree with these by chance, and a constant may well be wrong.
                pattern = None
        if pattern:
            patterns[at] = pattern
        else:
            unexplained.append(at)
    return Made(tuple(items), patterns, tuple(unexplained)) if any(one.fields for one in patterns.values()) else None


def filters_making(record: Json, patterns: Mapping[Location, Pattern]) -> str:
    """The filters that turn a list into records like this one. A field that is gone or null stops them."""
    added: dict[str, str] = {}

    def fixed(text: str) -> str:
        # A program sees no holes, so a text that has some comes to it as a field of each item.
        return "." + added.setdefault(text, f"_{len(added) + 1}") if find_holes(text) else dump_json(text)

    def program(value: Json, at: Location) -> str:
        if isinstance(value, dict) and value:
            return "{" + ", ".join(f"{dump_json(key)}: {program(one, (*at, key))}" for key, one in value.items()) + "}"
        if isinstance(value, list) and value:
            return "[" + ", ".join(program(one, (*at, n)) for n, one in enumerate(value)) + "]"
        texts, fields = patterns.get(at, Pattern((), ()))
        if not fields:
            hole = sole_hole(value) if isinstance(value, str) else None
            if hole and hole.typed:
                return f"({fixed(value)} | . as $text | try fromjson catch $text)"
            return fixed(value) if isinstance(value, str) else dump_json(value)
        if not isinstance(value, str):
            return f"({_field(fields[0])} | fromjson)"
        parts = [fixed(texts[0])]
        for field, after in zip(fields, texts[1:], strict=True):
            parts += [f"({_field(field)})", fixed(after)]
        parts = [part for part in parts if part != '""']
        return f"({' + '.join(parts)})" if parts[1:] else parts[0]

    body = program(record, ())
    fields = "".join(f"|with({name}, {filter_argument(text)})" for text, name in added.items())
    return fields + f"|jq({filter_argument(f'map({body})')})"


def _field(field: Location) -> str:
    path = jq_path(field[:-1] if DAY in field else field)
    return f"{path} | if . == null then error else tostring end" + " | .[:10]" * (DAY in field)


def _outside_holes(text: str, values: Values) -> list[Found]:
    holes = find_holes(text)
    return [one for one in values.within(text) if not any(one.start < h.end and h.start < one.end for h in holes)]


def _item_of(row: Mapping[Location, Json], values: Values, taken: Mapping[int, None]) -> int | None:
    """The item that gives most of a record's text, among those that have its rarest values."""
    found = [one for leaf in row.values() for one in _outside_holes(as_text(leaf)[:2000], values)]
    share = Counter[int]()
    for one in sorted(found, key=lambda one: len(one.holders))[:8]:
        share.update(
            dict.fromkeys((index for index, _ in one.holders[:200] if index not in taken), one.end - one.start)
        )
    return max(share, key=lambda index: (share[index], -index), default=None)


def _patterns(at: Location, text: str, values: Values, index: int) -> Iterator[Pattern]:
    """The ways to read a text as one item's, those with every value that it has first."""
    every = slots_of(_outside_holes(text, values), index)
    for slots in filter(None, (every, *([*every[:n], *every[n + 1 :]] for n in range(len(every))[:8]))):
        edges = [0, *(edge for one in slots for edge in one[:2]), len(text)]
        texts = tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        choices = (by_name([field for _, field in one.holders], f"{key_of(at)} {text[:100]}") for one in slots)
        yield from (Pattern(texts, fields) for fields in islice(product(*choices), _VARIANTS))
