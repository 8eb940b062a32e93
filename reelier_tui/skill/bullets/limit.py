"""The `, max N` that may end an `each` or a `pages`."""

import re

from reelier_tui.base.errors import ReelierError

_ONLY_A_LIMIT = "Only a limit may follow, with a number from 1 up: , max 20."


def read_max(text: str, at: int, remedy: str = _ONLY_A_LIMIT) -> int | None:
    """The limit that the text ends with from an offset on. None if it ends there."""
    if not (rest := text[at:]).strip():
        return None
    limit = re.fullmatch(r"\s*,\s*max\s+([0-9]{1,9}|[0-9]{1,3}(?:,[0-9]{3}){1,2})", rest)
    if not limit or not (count := int(limit[1].replace(",", ""))):
        raise ReelierError(f"unexpected {rest.strip()[:40]!r}", remedy=remedy).pointing(
            text, len(text) - len(rest.lstrip())
        )
    return count
