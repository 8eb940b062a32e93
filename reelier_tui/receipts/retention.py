"""Keeps the stored bodies of runs under a size, however often skills run and however many come and go."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reelier_tui.receipts.register import Register
from reelier_tui.receipts.state import FOLDER, State

KEPT_BYTES = 100 << 20
"""The most bytes kept for each skill, and for all deleted skills together. The latest run is kept whatever its size."""


def prune_bodies(state: State, saved: Path, runs: int) -> None:
    """Remove the oldest bodies to make up for the file that has just been saved. Its skill keeps at most `runs`."""
    files = _files_in(saved.parent)
    _prune(files, runs, spared=saved)
    # Only a skill's first run raises the most that all bodies can take, so other runs need not look further.
    if files == [saved]:
        gone = [file for folder in _of_gone_skills(state) for file in _files_in(folder)]
        _prune(gone, len(gone), spared=saved)


def _of_gone_skills(state: State) -> Iterator[Path]:
    """A skill with a write in doubt is left alone, since a person may want to see what it sent."""
    for skill in {entry.id.path: entry.id for entry in Register(state).entries()}.values():
        is_gone = skill.path.startswith(f"{FOLDER}/") or not os.path.lexists(state.folder.parent / skill.path)
        if is_gone and not any(state.folder.glob(f"writes/{skill.key}.*")):
            yield state.folder / "bodies" / skill.key


def _files_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        if not folder.is_symlink():
            return [folder / name for name in os.listdir(folder) if name[0] != "."]
    return []


def _prune(files: list[Path], most: int, spared: Path) -> None:
    size = 0
    # A file's name starts with the time of its run.
    for count, file in enumerate(sorted(files, key=lambda file: file.name, reverse=True)):
        # Another run may be pruning at the same time.
        with suppress(OSError):
            size += file.stat().st_size
            if count and file != spared and (count >= most or size > KEPT_BYTES):
                file.unlink()
