"""The JSON that a result's text is or holds."""

import re

from reelier_tui.base.values import MISSING, Json, dump_json, parse_json
from reelier_tui.skill.paths import embedded_json

DEEPEST_OPENED = 20
"""Deeper than this, JSON in a string stays a string: each one may nest as far again as a whole result."""

_PROSE = 400
"""How many characters may stand around JSON that is still the point of the text."""


def container_in(text: str) -> Json:
    """The object or array that the whole text spells, or MISSING. A bare number or word is only text."""
    return parse_json(text) if text[:64].lstrip("\ufeff \t\r\n").startswith(("{", "[")) else MISSING


def payload_in(text: str) -> Json:
    """The records that a few words of prose or a code fence wrap, or MISSING."""
    value = embedded_json(text) if '{"' in text or re.search(r'\{\s+"', text) else MISSING
    if not value or not isinstance(value, dict | list):
        return MISSING
    size = _ink(dump_json(value))
    return value if _ink(text) - size <= max(_PROSE, size // 4) else MISSING


def scalar_in(text: str) -> Json:
    """The number, flag, null or quoted string that a whole short text spells, or MISSING."""
    value = parse_json(text) if len(text) < 1000 else MISSING
    return MISSING if isinstance(value, dict | list) else value


def _ink(text: str) -> int:
    return len(text) - sum(map(text.count, " \t\r\n"))
