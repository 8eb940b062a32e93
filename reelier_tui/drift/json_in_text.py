"""Finds the JSON in a result's text: the whole text, or a payload wrapped in prose."""

import re

from reelier_tui.base.values import MISSING, Json, dump_json, parse_json
from reelier_tui.skill.language.filters.parsing import embedded_json

MAX_DECODE_DEPTH = 20
"""Below this depth, JSON inside a string is not decoded, since each decoding can add a whole result's depth."""

_PROSE = 400
"""How many characters of prose may surround JSON for it to count as the text's payload."""


def container_in(text: str) -> Json:
    """Parse a text that is one JSON object or array. Anything else gives MISSING."""
    return parse_json(text) if text[:64].lstrip("\ufeff \t\r\n").startswith(("{", "[")) else MISSING


def payload_in(text: str) -> Json:
    """The JSON object or array inside a little prose or a code fence, or MISSING."""
    value = embedded_json(text) if '{"' in text or re.search(r'\{\s+"', text) else MISSING
    if not value or not isinstance(value, dict | list):
        return MISSING
    size = _non_blank_length(dump_json(value))
    return value if _non_blank_length(text) - size <= max(_PROSE, size // 4) else MISSING


def scalar_in(text: str) -> Json:
    """Parse a short text that is one JSON number, boolean, null or string. Anything else gives MISSING."""
    value = parse_json(text) if len(text) < 1000 else MISSING
    return MISSING if isinstance(value, dict | list) else value


def is_html(text: str) -> bool:
    return text[:200].lstrip().lower().startswith(("<!doctype html", "<html"))


def _non_blank_length(text: str) -> int:
    return len(text) - sum(map(text.count, " \t\r\n"))
