"""Keeps what was worked out about a skill, for as long as nothing that it was worked out from changes."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.base.values import Json
from reelier_tui.receipts.register import Register
from reelier_tui.receipts.state import SkillId
from reelier_tui.skill.parse import MAX_BYTES
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import Project


class SummaryCache:
    """One kind of fact about the skill at a path. Finding its questions may mean reading a recording of 100 MB."""

    def __init__(self, folder: str, project: Project, path: Path) -> None:
        self._project, self._path = project, path
        self._place = folder, f"{SkillId('', project.from_root(path)).key}.json"

    def load(self, text: str | None = None) -> Json:
        """What is known of this text of the skill, or of the file as it stands, unparsed. None if nothing is."""
        with suppress(ReelierError):
            mark = self._mark(read_text(self._path, limit=MAX_BYTES) if text is None else text)
            known = self._project.state.load_cache(mark, *self._place)
            if known and known["stamps"] == self._stamps(SkillId(*known["id"]), known["files"]):
                return known["value"]
        return None

    def get(self, file: SkillFile, work: Callable[[], Json], files: Iterable[Path] = ()) -> Json:
        """What is known, or else the outcome of `work`, which may read the skill, its recording and these files."""
        if (value := self.load(file.skill.text)) is None:
            # Stamped first, so that a change during the work is not taken for seen.
            names = [self._project.from_root(path) for path in files]
            mark, stamps = self._mark(file.skill.text), self._stamps(file.id, names)
            value = work()
            # A project that is only looked at gains no state folder.
            if file.id == file.place and self._project.state.folder.is_dir():
                known = {"id": list(file.id), "files": names, "stamps": stamps, "value": value}
                self._project.state.save_cache(known, mark, *self._place)
        return value

    def _mark(self, text: str) -> str:
        # With the file's stamp in it, a cloned project cannot bring a cache that speaks for its skills.
        return f"{hashlib.sha256(text.encode(errors='replace')).hexdigest()} {_stamp(self._path)}"

    def _stamps(self, skill: SkillId, files: Iterable[str]) -> list[str]:
        root, state = self._project.root, self._project.state
        recording = _stamp(state.folder / "recordings" / f"{skill.key}.json")
        stamps = [recording, *(_stamp(root / name) for name in files)]
        entries = Register(state).entries()
        if all(entry.id != skill for entry in entries):
            # A skill that has not run takes over the recording of a like one that leaves its place.
            others = {entry.id.path: _stamp(root / entry.id.path) for entry in entries}
            stamps += (f"{path} {stamp}" for path, stamp in others.items() if not (recording and stamp))
        return stamps


def _stamp(path: Path) -> str:
    """Changes whenever the file does, and no program can set it back. Empty if there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
