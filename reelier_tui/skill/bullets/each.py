"""`each: item in items, max 20`: one call for each item of a list."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Lines, Written
from reelier_tui.skill.bullets.limit import read_max
from reelier_tui.skill.holes import Hole, rename_in_holes
from reelier_tui.skill.language.plain_holes import NAME

MAX_READ_ITEMS = 5000


class Each(NamedTuple):
    item: str
    source: Hole
    max: int | None = None
    """As written. A write is looped only with one."""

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
    return Each(head[1], source, read_max(text, source.end))


def _rename(value: str, old: str, new: str) -> str:
    return re.sub(
        rf"^({NAME}\s+in\s+){old}\b", rf"\g<1>{new}", re.sub(rf"^{old}\b", new, rename_in_holes(value, old, new))
    )


EACH = Bullet("each", _read, lines=Lines.WRAPPED, rename=_rename)
