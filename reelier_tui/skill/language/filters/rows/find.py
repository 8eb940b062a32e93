"""Finds the one table in a text. Whatever might give only a part of it is an error."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, brief, parse_json, type_name
from reelier_tui.skill.language.filters.filter import Filter, Gives, Takes, without_arguments
from reelier_tui.skill.language.filters.rows.delimited import delimited_rows
from reelier_tui.skill.language.filters.rows.grids import grid_rows
from reelier_tui.skill.language.filters.rows.literals import literal_rows, starts_literal
from reelier_tui.skill.language.filters.rows.records import cut
from reelier_tui.skill.result import json_series

_FENCE = re.compile(r"^ {0,3}(?:`{3,}|~{3,}) ?(\w*)[ \t\r]*$\n?", re.MULTILINE)
_ERROR = re.compile(r"\s*(?:\w*error|fatal|exception|traceback)\b[^,;|\t\n:]{0,80}:", re.IGNORECASE)
# A line that is no row, since it has no bar, tab, quote or tight comma.
_NOTE = re.compile(r"^(?:[^|\t\n,;'\"]|[,;] |(?<=\d),(?=\d{3}\b)){1,200}$", re.MULTILINE)
_COUNT = re.compile(r"\(?([0-9]+) rows?(?: returned| in set)?[.)]?")
_NO_ROWS = re.compile(
    r"(?:query returned |\()?(?:no|0) (?:matching )?(?:results?|rows?|records?|matches|items|entries)"
    r"(?: (?:were )?(?:found|returned))?[.)]?",
    re.IGNORECASE,
)
_CUT = re.compile(
    r"^\W*(?:\.\.\.|…)|(?<!not )\b(?:truncated|omitted)\b|\d more (?:row|line|record|result|item)"
    r"|\b(?:showing|first) (?:first )?([\d,]+) (?:rows )?(?:out )?of (?!\1\b)\d",
    re.IGNORECASE,
)


def _rows(value: Json) -> Json:
    if isinstance(value, str) and (parsed := parse_json(value)) is not MISSING:
        value = parsed
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        raise ReelierError(f"|rows needs a text or a list, and this is none ({type_name(value)})")
    text = value.removeprefix("\ufeff")
    if _NO_ROWS.fullmatch(text.strip()):
        return []
    tables = [] if _ERROR.match(text) else _tables(text)
    if not tables:
        raise ReelierError(f"|rows found no table in {brief(text)}")
    if len(tables) > 1:
        raise ReelierError(f"|rows found {len(tables)} tables, and needs one")
    for note in _NOTE.finditer(text):
        count = _COUNT.fullmatch(note[0].strip())
        is_short = _CUT.search(note[0]) or (count and int(count[1]) > len(tables[0]))
        if is_short and not _is_cell_text(note[0].strip(), tables[0]):
            raise cut(f"the text says {brief(note[0])}")
    return tables[0]


def _is_cell_text(line: str, rows: list[Json]) -> bool:
    cells = (cell for row in rows if isinstance(row, dict) for cell in row.values())
    return any(isinstance(cell, str) and line in cell and "\n" in cell for cell in cells)


def _tables(text: str) -> list[list[Json]]:
    """Those inside code fences and between them."""
    first, *pieces = _FENCE.split(text)
    if first.count('"') % 2 and delimited_rows(text, False) is not None:
        pieces, first = [], text  # The fence is inside a quoted cell.
    if len(pieces) % 4:
        raise cut("its code fence is never closed")
    parts = zip(["", *pieces[::2]], [first, *pieces[1::2]], strict=True)
    found = (_table(part, language.lower()) for language, part in parts if language.lower() != "sql")
    return [rows for rows in found if rows is not None]


def _table(text: str, language: str) -> list[Json] | None:
    if text.lstrip().startswith("{"):
        series = json_series(text)
        return series if isinstance(series, list) and len(series) > 1 else None
    if starts_literal(text):
        return literal_rows(text)
    if (rows := grid_rows(text)) is not None:
        return rows
    # A cell may hold a list, and a line of a list may look like cells: the one that starts first is the table.
    above = re.split(r"\[\s*+[{(]", text, maxsplit=1)[0].rpartition("\n")[0]
    if not re.search(r"\w\"?[,;\t]\"?\w", above) and (rows := literal_rows(text)) is not None:
        return rows
    return delimited_rows(text, declared=language == "csv")


ROWS = Filter("rows", Takes.MATCH, Gives.LIST, without_arguments(_rows), "body|rows")
