"""The parts of a HAR entry that exporters write in different ways."""

from reelier_tui.base.values import Json, parse_json
from reelier_tui.transcripts.source import Record


def amount(value: Json) -> float | None:
    """Parse a time or a size. Some exporters write it as text, and write -1 or a word if it is unknown."""
    number = parse_json(value) if isinstance(value, str) else value
    return number if isinstance(number, int | float) and number >= 0 else None


def headers_of(message: Record) -> dict[str, str]:
    headers: dict[str, str] = {}
    for header in message.get("headers") or ():
        name, value = header["name"].lower(), str(header["value"])
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers
