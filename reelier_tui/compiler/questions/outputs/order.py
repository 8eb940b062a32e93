"""Finds the order that a request asks for, and in which the closing words give the rows."""

import re
from collections.abc import Sequence

from reelier_tui.base.values import Json, as_text
from reelier_tui.compiler.analysis.heuristics import is_id_key
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NEWEST, OLDEST
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.questions.outputs.columns import Asking, by_column, cells_of, identity
from reelier_tui.compiler.questions.outputs.report import words_of
from reelier_tui.skill.language.filters.ordering import comparable

_RANK = f"(?:{MOST}|{LEAST}|{NEWEST}|{OLDEST})"
_SORTS = (
    rf"sort\w*|rank\w*|order(?:ed)?(?: \w+){{0,2}} by|in(?: \w+)? order|alphabetical\w*|(?:a|de)scending"
    rf"|{_RANK}(?: \w+){{0,2}} (?:first|last|on top|at the top)|{_RANK} to {_RANK}"
)
_MOST_ROWS = 200


def sort_for(items: Sequence[Json], asking: Asking) -> str:
    """The `|sort` that puts the rows as they were reported, by a field that the request speaks of, or ""."""
    cue = re.search(rf"\b(?:{_SORTS})\b", asking.hints.asked.text)
    if not cue or not 1 < len(items) <= _MOST_ROWS:
        return ""
    rows = [cells_of(item) for item in items]
    columns = list(by_column(rows))
    order = _as_reported(rows, columns, asking)
    found = []
    for column in (column for column in columns if re.fullmatch(r"[A-Za-z_][\w.]*", column)):
        values = [rows[at][column][0] for at in order if len(rows[at].get(column, ())) == 1]
        if len(set(map(as_text, values))) < 2 or len({isinstance(one, str) for one in values}) > 1:
            continue
        field, keys = tuple(column.split(".")), comparable(values)
        named = names_field(asking.hints, field[-1:], loosely=False) + names_field(asking.hints, field)
        named += cue[0].startswith("alphabetical") and column in identity(columns) and not is_id_key(column)
        for sign in ("", "-"):
            if named and list(keys) == sorted(keys, reverse=bool(sign)):
                found.append((-named, len(field), f"|sort({sign}{column})"))
    return min(found)[2] if found else ""


def _as_reported(rows: Sequence[dict[str, list[Json]]], columns: list[str], asking: Asking) -> list[int]:
    """The rows in the order in which the closing words have them, if a column finds each at a place of its own."""
    whole = f" {' '.join(words_of(asking.report.text))} "
    for column in dict.fromkeys([*reversed(identity(columns)), *columns[:8]]):
        places = [whole.find(f" {' '.join(words_of(as_text(row.get(column, ''))))} ") for row in rows]
        if -1 not in places and len(set(places)) == len(rows):
            return sorted(range(len(rows)), key=places.__getitem__)
    return []
