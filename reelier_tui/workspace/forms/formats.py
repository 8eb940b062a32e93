"""The string formats that a form checks. A server is left to judge any other."""

import re
from collections.abc import Callable
from datetime import date, time
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)"


def _read_time(text: str) -> time:
    # RFC 3339 allows a leap second, and Python does not.
    return time.fromisoformat(re.sub(r"^(\d\d:\d\d):60", r"\1:59", text.upper()))


class Format(NamedTuple):
    wording: str
    shape: str
    read: Callable[[str], object] = str

    def fits(self, text: str) -> bool:
        try:
            return bool(re.fullmatch(self.shape, text, re.ASCII)) and self.read(text) is not None
        except ValueError:
            return False


FORMATS = {
    "date": Format("a date such as 2026-03-13", _DATE, date.fromisoformat),
    "time": Format("a time such as 09:00:00Z", _TIME, _read_time),
    "date-time": Format(
        "a time such as 2026-03-13T09:00:00Z",
        f"{_DATE}[Tt ]{_TIME}",
        lambda text: (date.fromisoformat(text[:10]), _read_time(text[11:])),
    ),
    "email": Format("an email address", r"[^@]+@[^@\s]+"),
    "uri": Format("a full URL, such as https://example.com/a", r"[A-Za-z][A-Za-z0-9+.-]*:\S*"),
    "uuid": Format("a UUID", r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "ipv4": Format("an IPv4 address", r".+", IPv4Address),
    "ipv6": Format("an IPv6 address", r".+", IPv6Address),
}
