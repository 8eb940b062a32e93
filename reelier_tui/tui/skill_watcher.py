"""Keeps `State.skills` in step with the disk, and announces each change."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message
from textual.widget import Widget

from reelier_tui.tui.messages import SkillsChanged
from reelier_tui.tui.state import State
from reelier_tui.tui.tasks import Tasks
from reelier_tui.workspace.library import SkillFile, open_skill, skill_paths
from reelier_tui.workspace.summaries import SkillStatus, skill_status

_BATCH_SECONDS = 0.15


@dataclass
class SkillsRead(Message, bubble=False):
    """A batch of skills that the watcher's thread has read."""

    skills: dict[Path, SkillStatus | None]
    """None stands for a skill that was deleted."""
    last: bool = True
    """False if more batches of the same reading follow."""


class SkillWatcher:
    def __init__(self, state: State, tasks: Tasks) -> None:
        self._state = state
        self._tasks = tasks
        self._stage: Widget | None = None
        self._stamps: dict[Path, object] = {}
        self._histories: dict[Path, Path] = {}

    def start(self, stage: Widget) -> None:
        """Start the thread. The stage must hand each `SkillsRead` to `take`, and pass each `SkillsChanged` on."""
        self._stage = stage
        self._tasks.follow(self._news, stage)

    def put(self, file: SkillFile) -> None:
        """Take in a skill that the workbench has just saved, without waiting for the thread to notice it."""
        self._state.skills[file.path] = skill_status(file)
        self._tell({file.path})

    def _news(self) -> Iterator[SkillsRead]:
        state = self._state
        # A skill that was opened by its path is listed even if it lies outside the project.
        opened = [state.current] if state.current else []
        yield from self._read([*opened, *skill_paths(state.project.root)])
        from reelier_tui.workspace.watching import watch_project

        for change in watch_project(state.project, self._tasks.closing):
            ran = [path for path, history in self._histories.items() if history.name in change.runs]
            every = [] if change.everything is None else [*change.everything, *self._stamps]
            yield from self._read([*change.skills, *ran, *every])
            if change.baselines and state.current:
                self._stamps.pop(state.current, None)
                yield from self._read([state.current])

    def _read(self, paths: Iterable[Path]) -> Iterator[SkillsRead]:
        batch: dict[Path, SkillStatus | None] = {}
        since = time.monotonic()
        for path in dict.fromkeys(paths):
            stamp = _stamp(path)
            if self._stamps.get(path) == (stamp, _stamp(self._histories.get(path))):
                continue
            file = open_skill(self._state.project, path)
            self._histories[path] = file.history.file
            self._stamps[path] = (stamp, _stamp(file.history.file))
            batch[path] = skill_status(file) if stamp else None
            if time.monotonic() - since > _BATCH_SECONDS:
                yield SkillsRead(batch, last=False)
                batch, since = {}, time.monotonic()
        yield SkillsRead(batch)

    def take(self, news: SkillsRead) -> None:
        """Apply a batch to the state. If the current skill is gone, the first one becomes current."""
        state = self._state
        for path, found in news.skills.items():
            if found:
                state.skills[path] = found
            else:
                state.skills.pop(path, None)
        first, state.loaded = news.last and not state.loaded, state.loaded or news.last
        changed = set(news.skills)
        if state.current is None or (state.current in changed and state.current not in state.skills):
            state.current = min(state.skills, default=None)
            changed |= {state.current} if state.current else set()
        if changed or first:
            self._tell(changed)

    def _tell(self, paths: set[Path]) -> None:
        if self._stage:
            self._stage.post_message(SkillsChanged(paths))


def _stamp(path: Path | None) -> object:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_mtime_ns, status.st_size, status.st_ino)
