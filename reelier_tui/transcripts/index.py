"""Lists the sessions on this machine. A disposable index lets a scan read only the files that changed."""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import cache_dir, remove_leftovers, write_atomic
from reelier_tui.base.version import VERSION
from reelier_tui.transcripts import discovery
from reelier_tui.transcripts.discovery import TranscriptFile
from reelier_tui.transcripts.session import Session

__all__ = ["Progress", "Session", "scan", "summarise"]

FORMAT = 2
_BATCH_SECONDS = 0.1
_MIN_FILES_TO_FORK = 32

_IndexedFile = tuple[str, list[Session]]
"""A file's stamp, and its sessions."""
_Index = dict[str, _IndexedFile]

_databases: dict[bool, _Index] = {False: {}, True: {}}
"""The latest summary of each database, by `from_shell`, so that the watcher reads again only the session that grew."""


class Progress(NamedTuple):
    """One report of a running scan."""

    done: int
    total: int
    """The number of files to scan, of which `done` are finished."""
    sessions: tuple[Session, ...]
    """The sessions found since the last report."""


def scan(project: Path, dirs: Sequence[Path] = (), *, from_shell: bool = False) -> Iterator[Progress]:
    """Yield the indexed sessions at once, then those of changed files, newest first.

    If `dirs` are given, they are scanned in place of the agents' folders. With `from_shell`, requests in shell commands
    count too. Those counts have an index of their own, so that neither kind of scan undoes the other.
    """
    for folder in dirs:
        if not os.path.exists(folder):
            raise ReelierError("there is no such folder", path=folder)
    files, index = discovery.find(project, dirs), _load(from_shell)
    changed = [file for file in files if file.path not in index or index[file.path][0] != _stamp(file)]
    stale, listed = {file.path for file in changed}, {file.path for file in files}
    gone = [path for path in index if path not in listed and not os.path.exists(path)]
    for path in gone:
        del index[path]
    _databases[from_shell].update({path: entry for path, entry in index.items() if len(entry[1]) > 1})
    done = len(files) - len(changed)
    reading = _read_all(changed, from_shell)
    try:
        known = (session for file in files if file.path not in stale for session in index[file.path][1])
        yield Progress(done, len(files), tuple(known))
        batch: list[Session] = []
        reported = time.monotonic()
        for file, entry in reading:
            index[file.path] = _remember(file, entry, from_shell)
            batch += entry[1]
            done += 1
            if done == len(files) or time.monotonic() - reported > _BATCH_SECONDS:
                yield Progress(done, len(files), tuple(batch))
                batch, reported = [], time.monotonic()
    finally:
        reading.close()
        # Also when the scan is given up, so that the next goes on from here.
        if changed or gone:
            _save(index, from_shell)


def summarise(path: Path, *, from_shell: bool = False) -> list[Session]:
    """Read again the sessions that a changed file belongs to.

    A sub-agent's file gives its parent session, and a file that is no transcript gives none.
    """
    main = discovery.session_file(Path(os.path.abspath(path)))
    agent = discovery.agent_owning(main)
    if agent is None and (discovery.in_agent_folder(main) or not main.name.lower().endswith(discovery.SUFFIXES)):
        return []
    file = discovery.stat_transcript(str(main), agent)
    return _remember(file, _read(file, from_shell), from_shell)[1] if file else []


def _stamp(file: TranscriptFile) -> str:
    return f"{file.stamp}|{file.agent}"


def _read_all(
    files: list[TranscriptFile], from_shell: bool
) -> Generator[tuple[TranscriptFile, _IndexedFile], None, None]:
    if files:
        # Before any fork, and only now: a scan that finds nothing changed needs no reader.
        from reelier_tui.transcripts import parallel, summary  # noqa: F401

        yield from parallel.map_forked(
            partial(_read, from_shell=from_shell),
            files,
            parallel.usable_cores() if len(files) >= _MIN_FILES_TO_FORK else 1,
        )


def _read(file: TranscriptFile, from_shell: bool) -> _IndexedFile:
    from reelier_tui.transcripts.summary import summarise_file

    stamp, earlier = _databases[from_shell].get(file.path, ("", []))
    same_config = stamp.partition("|")[2] == _stamp(file).partition("|")[2]
    sessions, retry = summarise_file(file, earlier if same_config else (), from_shell=from_shell)
    # An empty stamp matches no file, so the next scan reads this one again.
    return "" if retry else _stamp(file), sessions


def _remember(file: TranscriptFile, entry: _IndexedFile, from_shell: bool) -> _IndexedFile:
    if len(entry[1]) > 1:
        _databases[from_shell][file.path] = entry
    return entry


def _path(from_shell: bool) -> Path:
    return cache_dir() / ("index-shell.json" if from_shell else "index.json")


def _load(from_shell: bool) -> _Index:
    """Load the index. One that is missing, damaged or from another version counts as empty."""
    try:
        seal, _, content = _path(from_shell).read_bytes().partition(b"\n")
    except OSError:
        return {}
    files = json.loads(content) if seal == _seal(content).encode() else {}
    return {path: (stamp, list(map(Session._make, rows))) for path, (stamp, rows) in files.items()}


def _save(index: _Index, from_shell: bool) -> None:
    text = json.dumps(index, separators=(",", ":"))
    remove_leftovers(cache_dir())
    with contextlib.suppress(ReelierError):
        write_atomic(_path(from_shell), f"{_seal(text.encode())}\n{text}", private=True, durable=False)


def _seal(content: bytes) -> str:
    """The index's first line, which tells whether the rest is as this version wrote it."""
    return json.dumps({"format": FORMAT, "version": VERSION, "crc32": zlib.crc32(content)})
