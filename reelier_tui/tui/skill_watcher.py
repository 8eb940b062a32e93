"""Keeps `State.skills` in step with the disk, and announces each change."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.message import Message
from textual.widget import Widget

from reelier_tui.tui.messages import SkillsChanged
from reelier_tui.tui.state import State
from reelier_tui.tui.tasks import Tasks, in_thread

# These import the skill language, which would slow the first paint.
if TYPE_CHECKING:
    from reelier_tui.workspace.library import SkillFile
    from reelier_tui.workspace.summaries import SkillStatus

_BATCH_SECONDS = 0.15


class Reading(NamedTuple):
    status: "SkillStatus | None"
    """None stands for a skill that was deleted."""
    turn: int
    """Orders the readings of one skill, which several threads make."""


@dataclass
class SkillsRead(Message, bubble=False):
    """A batch of skills that a thread has read."""

    skills: dict[Path, Reading]
    completes: bool = False
    """Whether all of the project's skills have been read by now."""


class SkillWatcher:
    def __init__(self, state: State, tasks: Tasks) -> None:
        self._state = state
        self._tasks = tasks
        self._stage: Widget | None = None
        self._stamps: dict[Path, dict[Path, object]] = {}
        """For each skill, the files that its status came from, as they were just before."""
        self._lock = threading.Lock()
        self._turns = count(1)
        self._taken: dict[Path, int] = {}

    def start(self, stage: Widget) -> None:
        """Start the thread. The stage must hand each `SkillsRead` to `take`, and pass each `SkillsChanged` on."""
        self._stage = stage
        self._tasks.follow(self._news, stage)

    def put(self, file: "SkillFile") -> None:
        """Take in a skill that the workbench has just saved. Its questions and its health follow from a thread."""
        from reelier_tui.workspace.health import Condition, Health
        from reelier_tui.workspace.summaries import SkillStatus

        known = self._state.skills.get(file.path) or SkillStatus(file, 0, Health(Condition.NOT_RUN))
        status = SkillStatus(file, known.questions, known.health.edited(file))
        self.take(SkillsRead({file.path: Reading(status, next(self._turns))}))
        self._tasks.start(lambda: self.read_again(file.path))

    def read_now(self, paths: Iterable[Path]) -> None:
        """Take in skills that have just come or gone."""
        self.take(SkillsRead({path: self._reading(path) for path in paths}))

    async def read_again(self, path: Path) -> None:
        """Take in a skill's new run or baseline, without waiting for the watcher to notice it."""
        self.take(SkillsRead({path: await in_thread(lambda: self._reading(path))}))

    def take(self, news: SkillsRead) -> None:
        """Apply a batch to the state. If the current skill is gone, the first one becomes current."""
        state, changed = self._state, set()
        for path, (status, turn) in news.skills.items():
            if turn > self._taken.get(path, 0):
                self._taken[path] = turn
                changed.add(path)
                if status:
                    state.skills[path] = status
                else:
                    state.skills.pop(path, None)
        first, state.loaded = news.completes and not state.loaded, state.loaded or news.completes
        if state.current is None or (state.current in changed and state.current not in state.skills):
            state.current = min(state.skills, default=None)
            changed |= {state.current} if state.current else set()
        if self._stage and (changed or first):
            self._stage.post_message(SkillsChanged(changed))

    def _news(self) -> Iterator[SkillsRead]:
        from reelier_tui.workspace.library import skill_paths
        from reelier_tui.workspace.watching import watch_project

        state = self._state
        # A skill that was opened by its path is listed even if it lies outside the project.
        opened = [state.current] if state.current else []
        yield from self._read([*opened, *skill_paths(state.project.root)])
        for change in watch_project(state.project, self._tasks.closing):
            known = dict(self._stamps)
            if change.baselines - {source for sources in known.values() for source in sources}:
                # A baseline with no skill beside it may be that of any skill that was moved away from it.
                self._stamps.update((path, {}) for path in known)
            yield from self._read([*change.skills, *(change.everything or ()), *known])

    def _read(self, paths: Iterable[Path]) -> Iterator[SkillsRead]:
        batch: dict[Path, Reading] = {}
        since = time.monotonic()
        for path in dict.fromkeys(paths):
            if (stamps := self._stamps.get(path)) and all(_stamp(one) == stamp for one, stamp in stamps.items()):
                continue
            batch[path] = self._reading(path)
            if time.monotonic() - since > _BATCH_SECONDS:
                yield SkillsRead(batch)
                batch, since = {}, time.monotonic()
        yield SkillsRead(batch, completes=True)

    def _reading(self, path: Path) -> Reading:
        from reelier_tui.workspace.health import sources_of
        from reelier_tui.workspace.library import open_skill
        from reelier_tui.workspace.summaries import skill_status

        with self._lock:
            turn, stamp = next(self._turns), _stamp(path)
            file = open_skill(self._state.project, path)
            stamps = self._stamps[path] = {source: _stamp(source) for source in sources_of(file)} | {path: stamp}
        return Reading(skill_status(file) if stamps[path] else None, turn)


def _stamp(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
