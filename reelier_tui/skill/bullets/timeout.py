"""`timeout: 30s`: how long a step waits for an answer."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet

_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(ms|s|m|h)?")
_SECONDS = {"ms": 0.001, "s": 1, None: 1, "m": 60, "h": 3600}


def read_seconds(value: str) -> float:
    if not (span := _SPAN.fullmatch(value)) or not float(span[1]):
        raise ReelierError(f"{value[:40]!r} is not a length of time", remedy="Write seconds, or 30s, 5m or 1h.")
    return float(span[1]) * _SECONDS[span[2]]


TIMEOUT = Bullet("timeout", lambda written: read_seconds(written.value))
