"""JSON values as short pieces of a line. The work is bounded by the room, whatever the value's size."""

from collections.abc import Iterable
from itertools import chain, islice

from reelier_tui.base.values import Json, dump_json

_WORDS = {True: "true", False: "false", None: "null"}
_TITLES = ("title", "subject", "name")
_LEAD = 12
"""How many characters are shown before a match in the middle of a text."""


def scalar_text(value: Json) -> str:
    """A string as it is, and any other scalar as JSON."""
    kind = type(value)
    if kind is str or kind is int or kind is float:
        return str(value)
    return _WORDS[value] if kind is bool or value is None else dump_json(value)


def role_of(value: Json) -> str:
    return "string" if isinstance(value, str) else "dim" if isinstance(value, dict | list | None) else "number"


def glimpse(value: Json, room: int) -> str:
    """The start of what a list or an object holds. Those inside it are only hinted at."""
    pieces: list[str] = []
    for key in _title_first(value) if isinstance(value, dict) else value:
        if room <= 0:
            break
        item = value[key] if isinstance(value, dict) else key
        if isinstance(item, dict | list):
            text = ("{…}" if item else "{}") if isinstance(item, dict) else "[…]" if item else "[]"
        else:
            text = scalar_text(item)[:40]
        pieces.append(f"{key[:40]}: {text}" if isinstance(value, dict) else text)
        room -= len(pieces[-1]) + 2
    return ", ".join(pieces) + (", …" if len(pieces) < len(value) else "")


def _title_first(record: dict[str, Json]) -> Iterable[str]:
    """A record's keys. The one that people know it by leads, unless it is among the first two anyway."""
    title = next((key for key in _TITLES if isinstance(record.get(key), str) and record[key]), None)
    if title is None or title in islice(record, 2):
        return record
    return chain([title], (key for key in record if key != title))


def folded(text: str) -> str:
    """A text in lower case, with every character at its old offset."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


def window(text: str, room: int, sought: str, at: int | None = None) -> str:
    """Enough of a text to fill the room: its start, or the part with the match at `at`, or else with its first one."""
    if at is None:
        at = folded(text[:100_000]).find(sought) if sought and len(text) > room else 0
    start = max(0, at - min(_LEAD, room // 4)) if at + len(sought) >= room else 0
    return ("…" if start else "") + text[start : start + max(0, room) + 2]
