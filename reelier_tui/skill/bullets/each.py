"""`each: item in items, max 20, one at a time`: one call for each item of a list."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Lines, Written
from reelier_tui.skill.bullets.limit import read_max
from reelier_tui.skill.holes import Hole, rename_with_head
from reelier_tui.skill.language.plain_holes import NAME

MAX_READ_ITEMS = 5000
ONE_AT_A_TIME = ", one at a time"

_ONE_AT_A_TIME = re.compile(r",\s*one\s+at\s+a\s+time\s*\Z")
_ENDINGS = "Only a limit from 1 up and the words one at a time may follow, in this order: , max 20, one at a time."


class Each(NamedTuple):
    item: str
    source: Hole
    max: int | None = None
    """As written. A write is looped only with one."""
    one_at_a_time: bool = False
    """As written. `Skill.goes_one_at_a_time` says which loops do."""

    @property
    def items(self) -> str:
        """The name that the list's path starts from."""
        return self.source.name

    @property
    def limit(self) -> int:
        return self.max or MAX_READ_ITEMS


def _read(written: Written) -> Each:
    text, syntax = written.value, written.syntax
    head = re.match(rf"({NAME})\s+in\s+", text)
    if not head or (syntax.format == 1 and not re.fullmatch(NAME, text[head.end() :])):
        raise ReelierError(f"{text[:40]!r} is not a loop", remedy="Write each: item in items.")
    source = syntax.reference(text, head.end())
    ending = _ONE_AT_A_TIME.search(text, source.end)
    limit = read_max(text[: ending.start()].rstrip() if ending else text, source.end, _ENDINGS)
    return Each(head[1], source, limit, bool(ending))


def one_at_a_time(value: str) -> str:
    """The value of an `each`, made to end in `, one at a time`."""
    return value if _ONE_AT_A_TIME.search(value) else value + ONE_AT_A_TIME


def _rename(value: str, old: str, new: str) -> str:
    return re.sub(rf"^({NAME}\s+in\s+){old}\b", rf"\g<1>{new}", rename_with_head(value, old, new))


EACH = Bullet("each", _read, lines=Lines.WRAPPED, rename=_rename)
