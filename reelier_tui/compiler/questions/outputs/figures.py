"""Explains the figures of the closing words as counts, sums and averages of a list, or of a part of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from reelier_tui.base.values import as_text, dump_json
from reelier_tui.compiler.analysis.heuristics import is_id_key
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.extractors.subsets import Subset
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, selected
from reelier_tui.compiler.questions.outputs.columns import Asking, Cells, by_column, cells_of, last_key
from reelier_tui.compiler.questions.outputs.report import amount, spellings
from reelier_tui.compiler.questions.outputs.rows import is_asked_for, subsets_for

COUNTS = r"how many|count|counts|number of"
SUMS = r"totals?|sum|how much|altogether|add up|combined"
AVERAGES = r"average|the mean|avg"
GROUPS = r"per|by|each|breakdown"
COMPUTES = rf"{COUNTS}|{SUMS}|{AVERAGES}|median|percent\w*|ratio|breakdown"

_MOST_TRIED = 8
_PATH = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)


class Figure(NamedTuple):
    name: str
    path: str
    """What follows the list's name."""
    values: frozenset[Decimal]
    """The numbers of the closing words that it gives."""
    selector: str = ""
    """The part of the list that it is about."""


def figures_for(context: Context, listing: Listing, selector: str, asking: Asking) -> list[Figure]:
    """The figures that the request asks for and the answer has. `selector` gives the rows that the answer names."""
    if not asking.hints.asked.say(COMPUTES) or not asking.report.text:
        return []
    rows = [cells_of(item) for item in listing.items]
    is_grouped = any(_by_group(rows, asking))
    selectors = [selector] if selector or is_grouped else _unnamed_part(context, listing, rows, asking)
    found: list[Figure] = []
    for part in dict.fromkeys([*selectors, ""]):
        own = [cells_of(item) for item in selected(context, listing, part) or ()] if part else rows
        for figure in (*_totals(own, asking), *_by_group(own, asking)):
            # Where a part and the whole give the same number, the request has said that it means the part.
            if not any(figure.values <= other.values and figure.name == other.name for other in found):
                path = part + ("|flat" if part and figure.path.startswith(("|jq", "[")) else "") + figure.path
                found.append(figure._replace(path=path, selector=part))
    return found


def _totals(rows: Sequence[Cells], asking: Asking) -> Iterator[Figure]:
    asked, figures = asking.hints.asked, asking.report.figures
    words = {0: "no|none|nothing|nobody", 1: "one|a single"}.get(len(rows))
    if asked.say(f"{COUNTS}|total") and (len(rows) in figures or (words and asking.report.say(words))):
        yield Figure("count", "|count", frozenset({Decimal(len(rows))}))
    sums, averages = [], []
    for column, numbers in _amounts(rows).items() if len(rows) > 1 else ():
        total, is_named = sum(numbers, Decimal()), _is_named(column, asking)
        if asked.say(f"{SUMS}|{COUNTS}") and (said := figures.intersection(spellings(total))):
            has = "*" if len(numbers) == len(rows) else f"?@.{column} && @.{column} != null"
            if is_named or (total > 20 and total not in numbers and total != len(rows)):
                sums.append((is_named, Figure(_name("total", column), f"[{has}].{column}|sum", said)))
        if asked.say(AVERAGES) and (said := figures.intersection(spellings(total / len(numbers)))):
            program = f"map(.{column} | values | tonumber) | if length > 0 then add / length else null end"
            averages.append((is_named, Figure(_name("average", column), f"|jq('{program}')|first", said)))
    for found in (sums, averages):
        yield from (one for named, one in found if named or not any(n and o.values == one.values for n, o in found))


def _by_group(rows: Sequence[Cells], asking: Asking) -> Iterator[Figure]:
    """A count or a sum for each value of a column, if the line that has each value has its figure."""
    if not asking.hints.asked.say(GROUPS):
        return
    amounts = [column for column in _amounts(rows) if _is_named(column, asking)]
    for column, groups in _groups(rows).items():
        if not (1 < len(groups) < len(rows) and all(map(asking.report.says, groups))):
            continue
        measures = {"count: length": [Decimal(len(members)) for members in groups.values()]}
        for summed in amounts:
            totals = [sum(_numbers([rows[at] for at in members], summed), Decimal()) for members in groups.values()]
            measures[f"{dump_json(_name('total', summed))}: (map(.{summed} // 0 | tonumber) | add)"] = totals
        said = {text: found for text, found in measures.items() if all(map(asking.report.has_number, found))}
        if said and (_is_named(column, asking) or len(set(next(iter(said.values())))) > 1):
            head, through, rest = column.partition("[*]")
            spread = f"map(. + {{_by: .{head}[]?{rest}}})" if through else f"map(. + {{_by: .{column}}})"
            name = snake(column.split(".")[0]) or "group"
            program = f"{spread} | group_by(._by)[] | {{{dump_json(name)}: .[0]._by, {', '.join(said)}}}"
            values = frozenset(one for found in said.values() for number in found for one in spellings(number))
            yield Figure(f"by_{name}", f"|jq('{program}')", values)
            return


def _unnamed_part(context: Context, listing: Listing, rows: Sequence[Cells], asking: Asking) -> list[str]:
    """The selector that the request asks for, among the parts of the list whose count or sum the answer has.

    A count fits by chance far more easily than a set of rows, so there is none if two parts are explained equally well.
    """
    parts = (part for part in dict.fromkeys(_parts(rows, asking)) if 0 < len(part) < len(rows))
    fitting = (part for part in islice(parts, 200) if any(_totals([rows[at] for at in sorted(part)], asking)))
    found: list[Subset] = []
    for part in islice(fitting, _MOST_TRIED):
        found += islice(filter(is_asked_for, subsets_for(context, listing, part, asking)), 1)
    best = max((one.weight for one in found), default=0)
    selectors = [one.selector for one in found if one.weight == best]
    return selectors if len(selectors) == 1 else []


def _parts(rows: Sequence[Cells], asking: Asking) -> Iterator[frozenset[int]]:
    everything = frozenset(range(len(rows)))
    for groups in _groups(rows).values():
        for members in (members for value, members in groups.items() if asking.request.says(value)):
            yield from (frozenset(members), everything.difference(members))
    counts = [int(figure) for figure in sorted(asking.report.figures) if 0 < figure < len(rows)][:4]
    for column in by_column(rows):
        if not names_field(asking.hints, tuple(column.split("."))):
            continue
        filled = frozenset(at for at, row in enumerate(rows) if any(row.get(column, ())))
        yield from (filled, everything - filled)
        cells = {at: row[column][0] for at, row in enumerate(rows) if row.get(column)}
        keys = {at: (amount(cell) or 0, as_text(cell)) for at, cell in cells.items()}
        order = sorted(keys, key=keys.__getitem__)
        yield from (frozenset(end) for count in counts for end in (order[:count], order[-count:]))
        for bound in sorted(asking.request.numbers)[:3]:
            yield frozenset(at for at, (number, _) in keys.items() if number > bound)
            yield frozenset(at for at, (number, _) in keys.items() if number < bound)


def _groups(rows: Sequence[Cells]) -> dict[str, dict[str, list[int]]]:
    """For each column of texts that jq can reach, the rows that have each value."""
    found: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
    for at, row in enumerate(rows):
        for column, values in row.items():
            is_plain = _PATH.fullmatch(column.replace("[*]", "", 1)) and (len(values) == 1 or "[*]" in column)
            for value in values if is_plain else ():
                if isinstance(value, str):
                    found[column].setdefault(value, []).append(at)
    return found


def _amounts(rows: Sequence[Cells]) -> dict[str, list[Decimal]]:
    return {
        column: numbers
        for column, values in by_column(rows).items()
        if _PATH.fullmatch(column) and not is_id_key(last_key(column))
        if (numbers := _numbers(rows, column)) and len(numbers) == len(values)
    }


def _numbers(rows: Sequence[Cells], column: str) -> list[Decimal]:
    values = (row[column][0] for row in rows if len(row.get(column, ())) == 1)
    return [number for number in map(amount, values) if number is not None]


def _is_named(column: str, asking: Asking) -> bool:
    return names_field(asking.hints, tuple(column.split(".")), loosely=False)


def _name(prefix: str, column: str) -> str:
    name = snake(last_key(column))
    return name if name.startswith(prefix) else f"{prefix}_{name}".rstrip("_")
