"""The list of transcripts."""

import time
from collections.abc import Sequence
from pathlib import Path

from reelier_tui.base.text import age, one_line
from reelier_tui.transcripts.index import Session
from reelier_tui.tui.widgets.lines import Line, distinct, fit, middle, spread
from reelier_tui.tui.widgets.rows import Rows

_LEAD = 14
"""The cells of the age and the agent."""
_COUNT = 6
_PLACE = 15
_WITH_PLACE = 90


class Transcripts(Rows[Session]):
    def __init__(self) -> None:
        super().__init__("list", self._row, header=_header)
        self._grouped: tuple[Sequence[Session], int] = ((), 0)
        self._alike: dict[str, set[str]] = {}
        """The long titles, by as much of their start as fits."""
        self._cut: dict[str, str] = {}

    def _title(self, title: str, room: int) -> str:
        """A prompt is read from its start, so it is cut elsewhere only if that start is another's too."""
        if len(title) <= room:
            return title
        if self._grouped[0] is not self.items or self._grouped[1] != room:
            self._grouped, self._alike, self._cut = (self.items, room), {}, {}
            for session in self.items:
                self._alike.setdefault(session.title[: room - 1], set()).add(session.title)
        if title not in self._cut and len(alike := list(self._alike.get(title[: room - 1], ()))) > 1:
            self._cut |= zip(alike, distinct(alike, room), strict=True)
        return self._cut.get(title, title)

    def _row(self, session: Session, width: int) -> list[Line]:
        place = [(f" {middle(Path(session.cwd or '').name, _PLACE - 1)}", "dim")]
        right = [*(fit(place, _PLACE) if width > _WITH_PLACE else ()), _count(session)]
        room = width - _LEAD - _COUNT - _PLACE * (width > _WITH_PLACE) - 1
        left: Line = [
            (f"{age(time.time() - session.modified):>4} ", "dim"),
            (f"{session.agent.removesuffix('-code'):<8} ", "dim"),
            (one_line(self._title(session.title, room)) or "(untitled)", "" if session.replayable else "dim"),
        ]
        return [spread(left, right, width)]


def _header(width: int) -> Line:
    place = " PROJECT".ljust(_PLACE) * (width > _WITH_PLACE)
    return spread([" AGE AGENT    PROMPT"], [place + "CALLS".rjust(_COUNT)], width)


def _count(session: Session) -> tuple[str, str]:
    if session.problem:
        return "!".rjust(_COUNT), "warn"
    return str(session.replayable).rjust(_COUNT), "" if session.replayable else "dim"
