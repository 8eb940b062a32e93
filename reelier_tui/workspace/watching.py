"""Watching skills, runs and transcripts on disk. Each generator blocks, and ends soon after `stop` is set."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import NamedTuple

from reelier_tui.skill.model import SUFFIX
from reelier_tui.transcripts import discovery, index
from reelier_tui.transcripts.index import Session
from reelier_tui.workspace import baselines
from reelier_tui.workspace.library import NOT_SEARCHED, searched_folders, skill_paths
from reelier_tui.workspace.project import Project

_BUSY_SECONDS = 0.12
"""How often a watcher looks while files change. It reports them once they have rested for this long."""
_PROJECT_SECONDS, _SESSIONS_SECONDS = 0.5, 1.0
"""How often each watcher looks once nothing has changed for a while."""


class ProjectChange(NamedTuple):
    skills: frozenset[Path] = frozenset()
    baselines: frozenset[Path] = frozenset()
    """The baseline files that changed, of those in the project itself."""
    kept: bool = False
    """Whether the state folder has a new run, learned baseline or doubt."""
    everything: list[Path] | None = None
    """All the skill files. It is set when watching starts or restarts, since changes may have been missed."""


class SessionChange(NamedTuple):
    sessions: Sequence[Session] = ()
    gone: Sequence[str] = ()
    rescan: bool = False


def watch_project(project: Project, stop: Event) -> Iterator[ProjectChange]:
    """Yield changes to a project's skills, runs and baselines.

    Folders are watched one by one, not recursively, so that those such as `node_modules` cost nothing.
    """
    state = project.state.folder
    kept = [state / name for name in ("runs", "baselines", "writes")]
    while not stop.is_set():
        folders = {Path(folder) for folder, _ in searched_folders(project.root)}
        folders |= {folder for folder in (state, *kept) if folder.is_dir()}
        for count, paths in enumerate(_watch(folders, _Pace(stop, _PROJECT_SECONDS), recursive=False)):
            if not count:
                yield ProjectChange(everything=skill_paths(project.root))
            if not paths:
                continue
            new = (path for path in paths if path in (state, *kept) or state not in path.parents)
            wanted = (path for path in new if path == state or path.name not in NOT_SEARCHED)
            if any((path in folders) != (path.is_dir() and not path.is_symlink()) for path in wanted):
                break
            change = ProjectChange(
                frozenset(path for path in paths if path.name.endswith(SUFFIX)),
                frozenset(path for path in paths if path.name.endswith(baselines.SUFFIX)),
                any(path.parent in kept for path in paths),
            )
            if any(change):
                yield change


def watch_sessions(
    project: Project, stop: Event, from_shell: Callable[[], bool] = lambda: False
) -> Iterator[SessionChange]:
    """Yield the transcripts that appear, grow or go. `rescan` asks the caller to scan them all again."""

    def roots() -> Sequence[Path]:
        return project.transcript_dirs or discovery.roots(project.root)

    while not stop.is_set():
        watched = roots()
        for count, paths in enumerate(_watch(watched, _Pace(stop, _SESSIONS_SECONDS), recursive=True)):
            # A file can land in a new folder before that folder is watched.
            if not count or any(path.is_dir() for path in paths):
                yield SessionChange(rescan=True)
            if count % 4 == 0 and roots() != watched:
                break
            if not paths:
                continue
            mains = {discovery.session_file(path) for path in paths}
            reading, files = from_shell(), filter(Path.is_file, mains)
            found = [session for path in files for session in index.summarise(path, from_shell=reading)]
            if reading != from_shell():
                yield SessionChange(rescan=True)
            elif (gone := [str(path) for path in mains if not path.exists()]) or found:
                yield SessionChange(found, gone)


class _Pace:
    """The stop event of watchfiles, which asks it before each look for changes.

    The pause between looks is taken here and not in watchfiles, so that it can be long and yet end at once on `stop`.
    """

    def __init__(self, stop: Event, longest: float) -> None:
        self._stop = stop
        self._longest = longest
        self._pause = _BUSY_SECONDS
        self._rested = _BUSY_SECONDS

    def is_set(self) -> bool:
        # A second look before `reported` means that the first one saw a change.
        pause, self._pause = self._pause, _BUSY_SECONDS
        return self._stop.wait(pause)

    def reported(self, *, changes: bool) -> None:
        self._pause = self._rested = _BUSY_SECONDS if changes else min(self._longest, self._rested * 1.2)


def _watch(folders: Sequence[Path] | set[Path], pace: _Pace, *, recursive: bool) -> Iterator[set[Path]]:
    """Yield sets of changed paths at least once a second, even if empty. The first shows that watching has begun."""
    import watchfiles

    if not (existing := [folder for folder in folders if os.path.isdir(folder)]):
        while not pace.is_set():
            pace.reported(changes=False)
            yield set()
        return
    batches = watchfiles.watch(
        *existing,
        watch_filter=None,
        debounce=400,
        step=0,
        stop_event=pace,
        rust_timeout=1,
        yield_on_timeout=True,
        recursive=recursive,
        ignore_permission_denied=True,
    )
    for batch in batches:
        pace.reported(changes=bool(batch))
        yield {Path(path) for _, path in batch}
