"""Lists of records as JSON or as Python prints them. Python is parsed, and never run."""

import ast
import re
import warnings
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, brief, parse_json, too_deep
from reelier_tui.skill.language.filters.rows.records import cut

# Records may follow a label. An empty list needs a line of its own, since error messages quote `[]` too.
_START = re.compile(r"(?:^[ \t]*+|: ++)(\[)\s*+[{(]|^[ \t]*+(\[)\s*+\]\s*?$", re.MULTILINE)
_TOKEN = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|[\[\]'"]""")
_MAKERS: dict[str, Any] = {
    maker.__name__: maker for maker in (date, datetime, time, timedelta, timezone, UUID, ZoneInfo)
}


def starts_literal(text: str) -> bool:
    return _START.match(text.lstrip()) is not None


def literal_rows(text: str) -> list[Json] | None:
    """None if the text has no such list."""
    if not (found := _START.search(text)):
        return None
    start = found.start(found.lastindex or 0)
    end = _end(text, start)
    if _START.search(text, end) or text[end:].lstrip().startswith((",", "]", "}")):
        raise ReelierError("|rows: the text holds more than the one list of rows")
    rows: list[Json] = parse_json(text[start:end])
    return rows if isinstance(rows, list) else _python(text[start:end])


def _end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("'", '"'):
            break
        depth += (token[0] == "[") - (token[0] == "]")
        if not depth:
            return token.end()
    raise cut("its list is never closed")


def _python(source: str) -> list[Json]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ReelierError("|rows: the list is neither JSON nor Python literals") from None
    if not isinstance(tree, ast.List):
        raise ReelierError("|rows: the list is not made of literals")
    lines, rows = source.encode().splitlines(), []
    for n, node in enumerate(tree.elts, 1):
        try:
            rows.append(_json(node, lines))
        except (ValueError, TypeError, LookupError, OverflowError, AttributeError, OSError, RecursionError):
            text = lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode(errors="replace")
            raise ReelierError(f"|rows: row {n} holds what is no plain value: {brief(text)}") from None
    if too_deep(rows):
        raise ReelierError("|rows: the list is nested too deeply")
    return rows


def _json(node: ast.expr | None, lines: list[bytes]) -> Json:
    match node:
        case ast.Constant(value=float()) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=float())):
            return _number(lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode())
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_json(item, lines) for item in items]
        case ast.Dict(keys=keys, values=values):
            record = {as_text(_json(key, lines)): _json(item, lines) for key, item in zip(keys, values, strict=True)}
            if len(record) < len(keys):
                raise ValueError("a key stands twice")
            return record
        case ast.Call(func=name, args=[ast.Constant(value=str(digits))], keywords=[]) if _name(name) == "Decimal":
            return _number(digits)
    value = _object(node)
    if isinstance(value, tzinfo):
        raise ValueError("a time zone alone")
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value) if isinstance(value, UUID | timedelta) else value


def _object(node: ast.expr | None) -> Any:
    """A constant, or a date, time or UUID made from constants."""
    match node:
        case ast.Constant(value=str() | int() | None):
            return node.value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
            return -number
        case ast.Attribute(attr="utc" | "UTC"):
            return UTC
        case ast.Call(func=name, args=arguments, keywords=keywords):
            return _MAKERS[_name(name)](*map(_object, arguments), **{k.arg or "": _object(k.value) for k in keywords})
    raise ValueError("not a literal")


def _name(node: ast.expr) -> str:
    match node:
        case (
            ast.Name(id=name)
            | ast.Attribute(value=ast.Name(id="datetime" | "decimal" | "uuid" | "zoneinfo"), attr=name)
        ):
            return name
    return ""


def _number(digits: str) -> Json:
    if not re.fullmatch(r"[-+.0-9eE]+", digits) or (number := parse_json(digits)) is MISSING:
        raise ValueError("not a JSON number")
    return number
