"""Paths as a person types them, to open a skill or a transcript, or to save a new file."""

import os
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.workspace.project import Project


def file_named(project: Project, typed: str) -> Path:
    """The file at a typed path. A file that is dragged into a terminal arrives in quotes."""
    path = project.absolute(os.path.expanduser(typed.strip().strip("'\"")))
    if not os.path.isfile(path):
        raise ReelierError(f"{project.shown(path)} is {'a folder' if os.path.isdir(path) else 'not there'}")
    return path


def new_file(project: Project, typed: str) -> Path:
    """The path at which a new file may be saved. A link takes its name too, even one that leads nowhere."""
    if not (name := typed.strip()):
        raise ReelierError("type a file name")
    try:
        os.lstat(path := project.absolute(name))
    except FileNotFoundError:
        return path
    except (OSError, ValueError):
        raise ReelierError("no file can have that name") from None
    raise ReelierError("that file exists")


def is_skill(path: Path) -> bool:
    return path.suffix.lower() == ".md"


def paths_from(project: Project, typed: str) -> list[str]:
    """The ways to complete a typed path. Hidden names are offered once their dot is typed."""
    folder, start = os.path.split(typed)
    try:
        with os.scandir(project.absolute(os.path.expanduser(folder) or ".")) as entries:
            names = [entry.name + os.sep * entry.is_dir() for entry in entries if entry.name.startswith(start)]
    except (OSError, ValueError):
        return []
    return [os.path.join(folder, name) for name in sorted(names) if start or not name.startswith(".")]
