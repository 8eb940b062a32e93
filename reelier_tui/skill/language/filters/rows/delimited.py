"""Tables whose cells are set apart by commas, tabs or semicolons."""

import csv
import io
import re
from itertools import takewhile

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.skill.language.filters.rows.records import records

_DELIMITERS = ",\t;"
_QUOTED = re.compile(r'"[^"]*"')
_SENTENCE = re.compile(r"[,;] |[!?:]$| \w+\.$")
_INTRODUCTION = re.compile(r"(?:[^,;\t]|[,;] |(?<=\d),(?=\d{3}\b))*[:.]")
_NAME = re.compile(r"[^\W\d][\w.-]*|[A-Z]\w*(?: [A-Z]\w*){1,3}")


def delimited_rows(text: str, declared: bool) -> list[Json] | None:
    """None if the text has no such table. Only one `declared` to be CSV may have a single column."""
    lines = list(io.StringIO(text, newline=""))
    for at, line in enumerate(lines):
        above = lines[at - 1].strip() if at else ""
        if not line.strip() or (above and not _INTRODUCTION.fullmatch(above)):
            continue
        if delimiters := _header_delimiters(line) or ("," if declared else ""):
            return _read(lines[at:], delimiters)
    return None


def _header_delimiters(line: str) -> str:
    """The delimiters with which a line could be a header. A sentence is none, and nor are numbers."""
    bare = _QUOTED.sub("x", line).strip(" \r\n")
    if not re.search(r"[^\W\d]", bare) or bare.startswith(("|", "{", "[", "<")):
        return ""
    if "\t" in bare:
        return "\t"
    is_sentence = _SENTENCE.search(bare) and not re.fullmatch(r"\w+(?:[,;] \w+)+", bare)
    return "" if is_sentence else "".join(delimiter for delimiter in _DELIMITERS if delimiter in bare)


def _read(lines: list[str], delimiters: str) -> list[Json]:
    tables, errors = [], []
    for delimiter in delimiters:
        try:
            tables.append(_table(lines, delimiter))
        except ReelierError as error:
            errors.append(error)
    if len(tables) > 1:
        raise ReelierError("|rows: either commas or semicolons could set the cells apart")
    if not tables:
        raise errors[0]
    return tables[0]


def _table(lines: list[str], delimiter: str) -> list[Json]:
    spaced = f"{delimiter} " in _QUOTED.sub("x", lines[0])
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    try:
        header, *rows = takewhile(lambda row: len(row) > 1 or "".join(row).strip(), reader)
    except (csv.Error, ValueError) as error:
        raise ReelierError(f"|rows: line {reader.line_num} of the table is cut or damaged ({error})") from None
    rest = [line.strip() for line in lines[reader.line_num :] if line.strip()]
    if any(len(header) == 1 or (delimiter in line and not re.search(r"[,;] .*[.!?]$", line[-200:])) for line in rest):
        raise ReelierError("|rows: more rows or another table follow the end of the table")
    if not rows and (spaced or rest or not all(map(_NAME.fullmatch, header))):
        raise ReelierError("|rows found no table, only a line that may be a sentence")
    return records([name.strip() for name in header], rows)
