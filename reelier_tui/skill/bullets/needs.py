"""`needs: 1, 2`: earlier steps without which this one is skipped."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Count, Written


def _read(written: Written) -> list[int]:
    words = re.split(r"[,\s]+", re.sub(r"(?i)steps?\s*", "", written.value))
    if not all(re.fullmatch("[0-9]{1,6}", word) and 0 < int(word) < written.step for word in words):
        raise ReelierError(f"needs takes the number of an earlier step, not {written.value[:40]!r}")
    return [int(word) for word in words]


NEEDS = Bullet("needs", _read, Count.ANY)
