"""Saving a run's outputs to a new file, in the format that its extension names."""

from collections.abc import Mapping
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.values import Json
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import FORMATS, formatted
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.typed_paths import new_file


def output_path(project: Project, name: str) -> Path:
    """The path for a typed file name. Raises ReelierError if the format is unknown or the file exists."""
    path = new_file(project, name)
    if path.suffix[1:].lower() not in FORMATS:
        raise ReelierError("end the name with .md, .json or .csv")
    return path


def save_outputs(file: SkillFile, outputs: Mapping[str, Json], name: str) -> Path:
    """Write a skill's outputs under this name, and return the path. No file is replaced."""
    path = output_path(file.project, name)
    write_atomic(path, formatted(outputs, file.skill, path.suffix[1:].lower()))
    return path
