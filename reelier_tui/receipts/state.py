"""The project's `.reelier/` folder: private to the user, and ignoring itself in git."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError, UnreadableFile
from reelier_tui.base.files import file_name, read_text, remove_leftovers, write_atomic
from reelier_tui.base.values import Json, dump_json, load_json
from reelier_tui.base.version import VERSION

if TYPE_CHECKING:
    from filelock import BaseFileLock

FOLDER = ".reelier"


class SkillId(NamedTuple):
    """What identifies a skill in the state folder."""

    name: str
    path: str
    """The skill's file, relative to the project's root and with forward slashes."""

    @property
    def key(self) -> str:
        stem = file_name(self.path.rpartition("/")[2].partition(".")[0])
        return f"{stem}-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:10]}"


BY_HAND = SkillId("calls-by-hand", f"{FOLDER}/calls-by-hand")
"""What single calls from the workbench are kept under. No skill's file has this path."""


class State:
    def __init__(self, root: Path) -> None:
        self.folder = root / FOLDER
        self._swept: set[Path] = set()

    def writable(self, *parts: str) -> Path:
        """A path inside the state folder, with its parents created.

        Links are refused, since a cloned project could ship one that leads anywhere.
        """
        path = self.folder
        with saving(path.joinpath(*parts)):
            for part in (*parts, ""):
                if path.is_symlink():
                    raise ReelierError(
                        "this is a link, and Reelier's files follow none", path=path, remedy="Remove it."
                    )
                if part:
                    path.mkdir(mode=0o700, exist_ok=True)
                    path /= part
            if not os.path.lexists(ignore := self.folder / ".gitignore"):
                write_atomic(ignore, "*\n", durable=False)
        if path.parent not in self._swept:
            self._swept.add(path.parent)
            remove_leftovers(path.parent)
        return path

    def take_write_lock(self, skill: SkillId, wait: float) -> "BaseFileLock | None":
        """Take the lock that keeps any other run of the skill from writing. None if another has it."""
        return take_lock(self.writable("locks", f"{skill.key}.write"), wait)

    def save(self, value: Json, *parts: str, durable: bool = True) -> Path:
        path = self.writable(*parts)
        write_atomic(path, dump_json(value), private=True, durable=durable)
        return path

    def load(self, *parts: str) -> Json:
        """Read a JSON file of the state folder. None if it is missing or damaged, since these can be made again."""
        path = self.folder.joinpath(*parts)
        try:
            return load_json(read_text(path, limit=4 << 30)) if path.exists() else None
        except UnreadableFile:
            raise
        except (ReelierError, ValueError, RecursionError):
            return None

    def save_cache(self, value: Json, mark: str, *parts: str) -> None:
        """Keep what can be worked out again, if the folder allows. `mark` names all that the value follows from."""
        text = dump_json(value)
        with suppress(ReelierError):
            write_atomic(self.writable(*parts), f"{_seal(mark, text)}\n{text}", private=True, durable=False)

    def load_cache(self, mark: str, *parts: str) -> Json:
        """Exactly what `save_cache` kept under this mark, or else None."""
        try:
            seal, _, text = read_text(self.folder.joinpath(*parts), limit=4 << 30).partition("\n")
            return load_json(text) if seal == _seal(mark, text) else None
        except (ReelierError, ValueError, RecursionError):
            return None


def _seal(mark: str, text: str) -> str:
    return hashlib.sha256(f"{VERSION} {mark}\n{text}".encode(errors="surrogatepass")).hexdigest()


def take_lock(path: Path, wait: float) -> "BaseFileLock | None":
    """The held lock, for the caller to release. None if another still has it after `wait` seconds."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    with saving(path):
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            return None
    return lock


def append_lines(path: Path, values: list[Json]) -> None:
    """Append JSON lines and sync them to disk. A last line cut by a crash is ended first, so only it is lost."""
    text = "".join(dump_json(value) + "\n" for value in values).encode()
    with saving(path), open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            text = text if file.read(1) == b"\n" else b"\n" + text
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into a ReelierError about saving this path."""
    try:
        yield
    except OSError as error:
        raise ReelierError(f"cannot save the file: {error.strerror or error}", path=path) from None
