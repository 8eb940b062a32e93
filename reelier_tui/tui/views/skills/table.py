"""The table of the project's skills, with the health of each."""

import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.text import age, plural
from reelier_tui.skill.model import SUFFIX
from reelier_tui.tui.formatting.health import badge, glyph
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.lines import Line, Span, cells, distinct, plain
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.health import RECENT_RUNS, Condition, Health
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import with_tilde
from reelier_tui.workspace.summaries import SkillStatus

SORTS = ("name", "state", "last run", "questions")

_NARROW = 56
"""Under this width, a row is a name and a badge."""
_STATE, _LAST = 13, 4
_REASON, _REMARK = 44, 20
"""The room that long names leave for the last column: while a skill needs attention, and else."""


class _Columns(NamedTuple):
    """The widths that depend on the room and on the skills, and the names as they fit."""

    name: int
    state: int
    runs: int
    questions: int
    names: dict[Path, str]


class SkillTable(Rows[SkillStatus]):
    def __init__(self, view: View) -> None:
        super().__init__("list", self._row, header=self._header)
        self.marked: set[Path] = set()
        self.queued: set[Path] = set()
        """The skills that wait for their turn in a run of several."""
        self.only_unhealthy = False
        self.sort = SORTS[0]
        self._view = view
        self._title = ""
        self._minute = 0
        self._blocked: dict[Path, tuple[object, str]] = {}
        self._staying: set[Path] = set()
        """Skills that were listed as unhealthy. They stay, so that one sees them go green."""
        self._columns: dict[int, _Columns] = {}

    @property
    def listed_marks(self) -> list[SkillStatus]:
        return [found for found in self.items if found.file.path in self.marked] if self.marked else []

    def health(self, found: SkillStatus) -> Health:
        as_it_was, why = self._blocked.get(found.file.path, (None, ""))
        return found.health.blocked(why) if why and as_it_was == _version(found) else found.health

    def block(self, found: SkillStatus, why: str) -> None:
        """Show why a skill could not run, until it runs or is edited. An empty reason ends that."""
        self._blocked[found.file.path] = _version(found), why

    def show_unhealthy(self, only: bool) -> None:
        self.only_unhealthy, self._staying = only, set()
        self.refill()

    def refill(self) -> None:
        view, state = self._view, self._view.state
        self.marked &= state.skills.keys()
        shown = [found for _, found in sorted(state.skills.items(), key=lambda item: _order(item[0]))]
        if self.only_unhealthy:
            self._staying |= {found.file.path for found in shown if not self.health(found).condition.is_healthy}
            shown = [found for found in shown if found.file.path in self._staying]
        for word in view.filter.lower().split():
            shown = [one for one in shown if word in one.file.words or word in self.health(one).condition.label.lower()]
        shown.sort(key=self._sort_key())
        index = next((index for index, found in enumerate(shown) if found.file.path == state.current), None)
        self._columns.clear()
        self.show(shown, None if index == self.index else index or 0, empty=[] if shown else self._nothing())
        self.retitle()
        if index is None and shown and (view.filter or self.only_unhealthy):
            self.moved()

    def retitle(self) -> None:
        every = self._view.state.skills.values()
        modes = ["unhealthy"] * self.only_unhealthy + [f"by {self.sort}"] * (self.sort != SORTS[0])
        count = f"{len(self.items):,} of {len(every):,}" if len(self.items) != len(every) else f"{len(every):,}"
        states = Counter(self.health(found).condition for found in every)
        worst = [f"{states[one]:,} {one.label.lower()}" for one in Condition if states[one] and not one.is_healthy]
        said = [f"{len(marks):,} marked"] if (marks := self.listed_marks) else []
        said = [count, *said, *worst] if every else []
        title = ", ".join(["Skills", *modes])
        while said and len(title) + len(" · ".join(said)) + 4 > self.room:
            said.pop()
        self._title = " · ".join([title, *said])
        self._show_reason()

    def place(self, index: int, *, ahead: int = 0) -> None:
        super().place(index, ahead=ahead)
        # No timer runs while idle, so the ages catch up with the next move.
        if (minute := int(time.time() // 60)) != self._minute:
            self._minute = minute
            self.redraw()
        self._show_reason()

    def on_resize(self) -> None:
        self.retitle()

    def _show_reason(self) -> None:
        """Put the reason of the skill under the cursor on the border, if its row has no room for all of it."""
        health = self.health(self.current) if self.current and self.room >= _NARROW else None
        is_cut = health and self.current and cells(plain(self._row(self.current, self.room)[0])) > self.room
        self.titled(self._title, health.why if health and is_cut and not health.condition.is_healthy else "")

    def _sort_key(self) -> Callable[[SkillStatus], float]:
        keys: dict[str, Callable[[SkillStatus], float]] = {
            "state": lambda found: self.health(found).condition.rank,
            "last run": lambda found: -found.health.latest.finished.timestamp() if found.health.latest else 0,
            "questions": lambda found: -found.questions,
        }
        return keys.get(self.sort, lambda _: 0)

    def _nothing(self) -> list[Line]:
        view, state = self._view, self._view.state
        if not state.loaded:
            return [[("Reading…", "dim")]]
        if view.filter:
            return [view.advice("Nothing matches. ", "back", " clears the filter.")]
        if state.skills:
            every = f"{plural(len(state.skills), 'skill')}, and none needs attention."
            return [[("✓ ", "good"), every], [], view.advice("", "only_unhealthy", " lists them all.")]
        ways = {
            "show_sessions": "Compile one from an agent's session",
            "show_tools": "Call a tool, and start a skill from its result",
            "open_file": "Open a skill or a transcript by its path",
            "demo": "Try the demo",
        }
        keys = {name: view.shell.keymap.key(name) for name in ways}
        width = max(map(len, keys.values()))
        offers: list[Line] = [[(f"{keys[name]:>{width}}  ", "accent bold"), text] for name, text in ways.items()]
        return [
            [("No skills yet.", "bold")],
            [(f"There is no *{SUFFIX} file in {with_tilde(state.project.root)}, or below it.", "dim")],
            [],
            *offers,
        ]

    def _fitted(self, width: int) -> _Columns:
        if width not in self._columns:
            # Those that are not listed count too, so that a name keeps what tells it from them.
            files = [found.file for found in self._view.state.skills.values()]
            names = dict(zip((file.path for file in files), _names(files), strict=True))
            longest = max((cells(names.get(found.file.path, "")) for found in self.items), default=0)
            most = max((found.questions for found in self.items), default=0)
            if width < _NARROW:
                state, runs, questions = 5, 0, 0
                name = width - state - 1 - 2 * bool(self.marked)
            else:
                state, runs, questions = _STATE, RECENT_RUNS if width > 90 else 5, len(str(most)) if most else 0
                left = width - state - _LAST - runs - questions - 7 - 2 * bool(self.marked)
                healths = (self.health(found) for found in self.items)
                has_reason = any(health.why and not health.condition.is_healthy for health in healths)
                name = max(5, min(longest, max(left * 2 // 5 - 1, left - (_REASON if has_reason else _REMARK))))
            cut = dict(zip(names, _cut(tuple(names.values()), name), strict=True))
            self._columns[width] = _Columns(name, state, runs, questions, cut)
        return self._columns[width]

    def _header(self, width: int) -> Line:
        def named(sort: str, text: str) -> Line:
            return [(text, "bold" if sort == self.sort else "dim")]

        state = named("state", "STATE")
        asked = named("questions", "?") if self._fitted(width).questions else []
        rest = named("last run", "LAST"), [("RUNS", "dim")], asked, [("WHY", "dim")]
        return self._cells(width, " ", named("name", "SKILL"), state, *rest)

    def _row(self, found: SkillStatus, width: int) -> list[Line]:
        path, health, columns = found.file.path, self.health(found), self._fitted(width)
        activity, is_narrow = self._view.shell.activity, width < _NARROW
        state: Line = [badge(health.condition)]
        last = age(time.time() - health.latest.finished.timestamp()) if health.latest else ""
        why: Line = [(health.why, "dim" if health.condition.is_healthy else "")]
        asked = [(str(found.questions), "warn bold")] if found.questions else []
        if work := activity.of(path):
            state, last, why = [(f"{activity.spinner}{'' if is_narrow else ' '}{work.count}", "info bold")], "now", []
        elif path in self.queued:
            state, why = [("…" if is_narrow else "… queued", "dim")], []
        elif is_narrow:
            state = [glyph(health.condition), *([(" ?", "warn bold"), *asked] if asked else [])]
        mark = "●" if path in self.marked else " "
        name = [(columns.names.get(path, found.file.name), "bold" if path in self.marked else "")]
        runs = list(map(glyph, health.recent[-columns.runs :]))
        return [self._cells(width, mark, name, state, [(last, "dim")], runs, asked, why)]

    def _cells(self, width: int, mark: str, name: Line, state: Line, *rest: Line) -> list[str | Span]:
        columns = self._fitted(width)
        line: list[str | Span] = [(f"{mark} ", "accent")] if self.marked else []
        line += [*name, " " * (columns.name - cells(plain(name)) + (1 if width < _NARROW else 2))]
        if width < _NARROW:
            return [*line, *state]
        last, runs, asked, why = rest
        for cell, room in ((state, columns.state), (last, _LAST), (runs, columns.runs)):
            line += [*cell, " " * (room + 1 - len(plain(cell)))]
        return [*line, " " * (columns.questions - len(plain(asked))), *asked, "  ", *why]


def _names(files: Sequence[SkillFile]) -> tuple[str, ...]:
    """Each skill's name. Those that share one are told apart by their files."""
    shared = Counter(names := [file.name for file in files])
    pairs = zip(names, files, strict=True)
    return tuple(name if shared[name] == 1 else file.place.path.removesuffix(SUFFIX) for name, file in pairs)


@lru_cache(maxsize=4)
def _cut(names: tuple[str, ...], width: int) -> list[str]:
    return distinct(names, width)


def _version(found: SkillStatus) -> object:
    latest = found.health.latest
    return found.file.error or found.file.skill.sha256, latest and latest.started


@lru_cache(maxsize=4096)
def _order(path: Path) -> list[str]:
    return str(path).lower().removesuffix(SUFFIX).rsplit(os.sep, 1)
