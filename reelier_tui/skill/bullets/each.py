"""`each: item in items`: one call for each item of a list."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Written
from reelier_tui.skill.holes import NAME


class Each(NamedTuple):
    item: str
    items: str


def _read(written: Written) -> Each:
    if not (parts := re.fullmatch(rf"({NAME})\s+in\s+({NAME})", written.value)):
        raise ReelierError(f"{written.value[:40]!r} is not a loop", remedy="Write each: item in items.")
    return Each(parts[1], parts[2])


def _rename(value: str, old: str, new: str) -> str:
    return re.sub(rf"^{old}\b|\b{old}$", new, value)


EACH = Bullet("each", _read, rename=_rename, repeats=True)
