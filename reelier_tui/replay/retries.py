"""When a read is tried again, and after how long."""

from datetime import UTC, datetime

TRANSIENT_STATUSES = (429, 502, 503, 504)
LONGEST_WAIT = 60.0
"""A server that asks for a longer wait is not tried again."""

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0


def retry_after(header: str | None) -> float | None:
    """The seconds that a `Retry-After` header asks for, as a number or as a date. None if it says neither."""
    from email.utils import parsedate_to_datetime

    text = (header or "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text[:20])
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def pause_before(retry: int, asked: float | None) -> float | None:
    """The wait before a retry, counted from 1. None if the server asks for too long a one."""
    if asked is None:
        return min(_FIRST_PAUSE * 2.0 ** min(retry - 1, 10), _LONGEST_PAUSE)
    return asked if asked <= LONGEST_WAIT else None
