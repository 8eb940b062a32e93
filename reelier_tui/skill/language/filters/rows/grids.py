"""Tables drawn with bars and dashes: Markdown's, psql's, and boxed ones such as MySQL's."""

import re
from itertools import takewhile

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.skill.language.filters.rows.records import cut, records

_BORDER = re.compile(r"\+(?:[-=]+\+)+")
_PSQL_RULE = re.compile(r"-{3,}(?:\+-+)*")
_MARKDOWN_RULE = re.compile(r"(?=.*\|)\|? *+:?-+:? *+(?:\| *+:?-+:? *+)*\|?")
_FOOTER = re.compile(r"\(([0-9]{1,12}) rows?\)")
_BAR_OR_ESCAPE = re.compile(r"(\\[!-/:-@\[-`{-~]|\|)")


def grid_rows(text: str) -> list[Json] | None:
    """None if the text has no such table."""
    lines = [line.strip() for line in text.split("\n")]
    has_footer = any(map(_FOOTER.fullmatch, lines))
    for at, line in enumerate(lines):
        header = lines[at - 1] if at else ""
        if _BORDER.fullmatch(line):
            found, rest = _boxed(lines[at + 1 :])
        elif "|" in header and _MARKDOWN_RULE.fullmatch(line):
            found, rest = _markdown(header, line, lines[at + 1 :])
        elif header and _PSQL_RULE.fullmatch(line) and ("+" in line or (has_footer and line.count("-") > len(header))):
            found, rest = _psql(header, lines[at + 1 :])
        else:
            continue
        if any(after.startswith("|") or _MARKDOWN_RULE.fullmatch(after) or _FOOTER.fullmatch(after) for after in rest):
            raise ReelierError("|rows: more rows or another table follow the end of the table")
        return found
    return None


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _markdown(header: str, rule: str, below: list[str]) -> tuple[list[Json], list[str]]:
    body = list(takewhile(lambda line: "|" in line if header.startswith("|") else line, below))
    if header.endswith("|") and body and not body[-1].endswith("|"):
        raise cut(f"row {len(body)} has no closing bar")
    names = _markdown_cells(header)
    if len(_markdown_cells(rule)) != len(names) or (header.endswith("|") and not rule.endswith("|")):
        raise cut("the line under the header does not match it")
    if any(map(_MARKDOWN_RULE.fullmatch, (line for line in body if "---" in line))):
        raise ReelierError("|rows: another table follows the first")
    return records(names, list(map(_markdown_cells, body))), below[len(body) :]


def _markdown_cells(line: str) -> list[str]:
    cells: list[list[str]] = [[]]
    for n, piece in enumerate(_BAR_OR_ESCAPE.split(line.removeprefix("|"))):
        if piece == "|":
            cells.append([])
        elif piece:
            cells[-1].append(piece[1] if n % 2 else piece)
    return ["".join(cell).strip() for cell in (cells if cells[-1] else cells[:-1])]


def _psql(header: str, below: list[str]) -> tuple[list[Json], list[str]]:
    body = list(takewhile(lambda line: not _FOOTER.fullmatch(line), below))
    if len(body) == len(below):
        raise cut("its last line, which counts the rows, is missing")
    if (count := int(below[len(body)][1:].split()[0])) != len(body):
        raise ReelierError(f"|rows: the table says that it has {count} rows, and has {len(body)} lines")
    split = _cells if "|" in header else lambda line: [line]
    return records(split(header), list(map(split, body))), below[len(body) + 1 :]


def _boxed(below: list[str]) -> tuple[list[Json], list[str]]:
    box = list(takewhile(lambda line: line.startswith(("|", "+")), below))
    if not box or not _BORDER.fullmatch(box[-1]):
        raise cut("its bottom border is missing")
    borders = [at for at, line in enumerate(box) if _BORDER.fullmatch(line)]
    if borders[0] != 1 or (len(borders) > 2 and borders != list(range(1, len(box), 2))):
        raise ReelierError("|rows: a boxed table needs a header, and one line for each row")
    header, *rows = (_cells(line[1:-1]) for line in box if line.startswith("|"))
    return records(header, rows), below[len(box) :]
