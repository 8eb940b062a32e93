"""The project that a front end works in."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reelier_tui.receipts.state import FOLDER, State


@dataclass(frozen=True)
class Project:
    cwd: Path
    wrap: tuple[str, ...] = ()
    mcp_configs: tuple[Path, ...] = ()
    transcript_dirs: tuple[Path, ...] = ()
    """Folders to scan for transcripts in place of the agents' own."""
    agent_configs: bool = True
    """Whether the agents' own MCP configs are read."""
    clock: Callable[[], str | None] = lambda: None
    """Gives the time for date holes when a run sets none. If it returns None, the real time is used."""
    from_shell: bool | None = None
    """Whether requests in shell commands are read as calls. None leaves it to the user's settings."""

    @cached_property
    def root(self) -> Path:
        return marked_root(self.cwd) or self.cwd

    @cached_property
    def state(self) -> State:
        return State(self.root)

    @property
    def skills_folder(self) -> Path:
        return self.root / "skills" if (self.root / "skills").is_dir() else self.cwd

    def absolute(self, path: str | Path) -> Path:
        return Path(os.path.normpath(self.cwd / os.path.expanduser(path)))

    def holds(self, path: str | Path) -> bool:
        """Whether a path is inside the project, once links are resolved."""
        return Path(os.path.realpath(self.absolute(path))).is_relative_to(os.path.realpath(self.root))

    def from_root(self, path: Path) -> str:
        return _relative(path, self.root).replace(os.sep, "/")

    def shown(self, path: str | Path) -> str:
        """A path as shown to the user: short, and still valid in a shell in the working folder."""
        path = Path(path)
        if path.is_relative_to(self.root):
            return _relative(path, self.cwd)
        return with_tilde(path)


def marked_root(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that has a `.reelier` or a `.git`."""
    return next((f for f in (folder, *folder.parents) if _has_state(f) or (f / ".git").exists()), None)


def _has_state(folder: Path) -> bool:
    # The npm package keeps its settings in ~/.reelier, which makes no project of all that is under the home folder.
    return (folder / FOLDER).is_dir() and os.path.realpath(folder) != os.path.realpath(os.path.expanduser("~"))


def with_tilde(path: Path) -> str:
    return os.path.join("~", path.relative_to(Path.home())) if Path.home() in path.parents else str(path)


def _relative(path: Path, folder: Path) -> str:
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(path)
