"""Keeps the bench's skills as they are on disk, and tells the views."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.workspace.library import SkillFile, open_skill, skill_paths
from reelier_tui.workspace.summaries import SkillStatus, skill_status

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench

_BATCH_SECONDS = 0.15


class _News(NamedTuple):
    skills: dict[Path, SkillStatus | None]
    """None for one that is gone."""
    last: bool = True


class Shelf:
    def __init__(self, app: "Workbench") -> None:
        self._app = app
        self._stamps: dict[Path, object] = {}
        self._histories: dict[Path, Path] = {}

    def open(self) -> None:
        self._app.bench.follow(self._news, self._take, join=True)

    def put(self, file: SkillFile) -> None:
        """For our own saves, which need not wait for the watcher."""
        self._app.bench.skills[file.path] = skill_status(file)
        self._tell({file.path})

    def _news(self) -> Iterator[_News]:
        bench = self._app.bench
        # A skill that was opened by its path is listed even if it lies outside the project.
        opened = [bench.current] if bench.current else []
        yield from self._read([*opened, *skill_paths(bench.project.root)])
        from reelier_tui.workspace.watching import watch_project

        for change in watch_project(bench.project, bench.closing):
            ran = [path for path, history in self._histories.items() if history.name in change.runs]
            every = [] if change.everything is None else [*change.everything, *self._stamps]
            yield from self._read([*change.skills, *ran, *every])
            if change.baselines and bench.current:
                self._stamps.pop(bench.current, None)
                yield from self._read([bench.current])

    def _read(self, paths: Iterable[Path]) -> Iterator[_News]:
        batch: dict[Path, SkillStatus | None] = {}
        since = time.monotonic()
        for path in dict.fromkeys(paths):
            stamp = _stamp(path)
            if self._stamps.get(path) == (stamp, _stamp(self._histories.get(path))):
                continue
            file = open_skill(self._app.bench.project, path)
            self._histories[path] = file.history.file
            self._stamps[path] = (stamp, _stamp(file.history.file))
            batch[path] = skill_status(file) if stamp else None
            if time.monotonic() - since > _BATCH_SECONDS:
                yield _News(batch, last=False)
                batch, since = {}, time.monotonic()
        yield _News(batch)

    def _take(self, news: _News) -> None:
        bench = self._app.bench
        for path, found in news.skills.items():
            if found:
                bench.skills[path] = found
            else:
                bench.skills.pop(path, None)
        first, bench.loaded = news.last and not bench.loaded, bench.loaded or news.last
        changed = set(news.skills)
        if bench.current is None or (bench.current in changed and bench.current not in bench.skills):
            bench.current = min(bench.skills, default=None)
            changed |= {bench.current} if bench.current else set()
        if changed or first:
            self._tell(changed)

    def _tell(self, paths: set[Path]) -> None:
        for view in self._app.views.values():
            self._app.attempt(view.skills_changed, paths)


def _stamp(path: Path | None) -> object:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_mtime_ns, status.st_size, status.st_ino)
