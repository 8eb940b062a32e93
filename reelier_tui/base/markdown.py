"""Writes values into Markdown, where they stay text."""

import re

from reelier_tui.base.text import printable
from reelier_tui.base.values import Json, as_text

_MARKS = r"[\\`*\[\]<>|~&$]|(?<!\w)_|_(?!\w)"
_CELL = re.compile(_MARKS)
_STRICT = re.compile(rf"{_MARKS}|(?<=_)_|_(?=_)|:(?=//)|(?<=www)\.", re.IGNORECASE)


def cell_text(value: Json) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return printable(", ".join(value))
    return "" if value is None else printable(as_text(value))


def inline_text(value: Json) -> str:
    """A value on one line, not yet escaped."""
    return " ".join(cell_text(value).split())


def escaped(value: Json, *, strict: bool = False) -> str:
    """A value on one line. `strict` also escapes bare URLs, which many sites link, and whole runs of underscores."""
    return (_STRICT if strict else _CELL).sub(r"\\\g<0>", inline_text(value))
