"""`until: 5m every 10s`: repeat a read until its checks hold."""

from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Written
from reelier_tui.skill.bullets.timeout import read_seconds


class Until(NamedTuple):
    seconds: float
    every: float


def _read(written: Written) -> Until:
    limit, found, pause = " ".join(written.value.split()).partition(" every ")
    if not found:
        raise ReelierError(f"{written.value[:40]!r} is not a wait", remedy="Write until: 5m every 10s.")
    return Until(read_seconds(limit.strip()), read_seconds(pause.strip()))


UNTIL = Bullet("until", _read)
