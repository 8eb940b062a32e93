"""A skill's baseline where it is not beside the skill: in the state folder, or where the skill used to be."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.base.values import dump_json
from reelier_tui.drift.baseline import Baseline
from reelier_tui.skill.model import SUFFIX as SKILL_SUFFIX
from reelier_tui.workspace.library import SkillFile, searched_folders
from reelier_tui.workspace.project import Project

SUFFIX = ".baseline.json"

_FOLDER = "baselines"
_MAX_BYTES = 256 << 20
_ALIKE = 0.5
"""The share of calls that a baseline of another name must have in common with a skill to be taken for its own."""
_parsed = lru_cache(maxsize=2)(Baseline.from_text)
"""A run and its verdict read the same two files several times."""


def read(project: Project, path: Path) -> Baseline:
    try:
        return _parsed(read_text(path, limit=_MAX_BYTES))
    except ReelierError as error:
        error.path = project.shown(path)
        raise


def stored_bytes(path: Path) -> bytes | None:
    """A baseline's file exactly as it is saved, or None if there is none."""
    return read_text(path, limit=_MAX_BYTES).encode() if path.exists() else None


def private_path(file: SkillFile) -> Path:
    return file.project.state.folder / _FOLDER / f"{file.id.key}.json"


def save_private(file: SkillFile, baseline: Baseline) -> None:
    state, name, data = file.project.state, f"{file.id.key}.json", baseline.to_json()
    if dump_json(state.load(_FOLDER, name)) != dump_json(data):
        state.save(data, _FOLDER, name)


def load_private(file: SkillFile) -> Baseline | None:
    """The baseline that the skill's runs on this machine have kept."""
    folder, key = file.project.state.folder / _FOLDER, file.id.key
    # 0.1.0 kept one for each text of the skill.
    older = sorted(filter(Path.is_file, folder.glob(f"{key}-*.json")), key=lambda path: -path.stat().st_mtime)
    paths = [private_path(file), folder / f"{key}-{file.skill.sha256[:16]}.json", *older]
    path = next(filter(Path.exists, paths), None)
    baseline = read(file.project, path) if path else None
    return baseline if baseline and baseline.steps else None


def left_behind(file: SkillFile) -> Baseline | None:
    """Of the project's baseline files that have no skill beside them, the one that fits this skill best."""
    found = []
    for folder, names in searched_folders(file.project.root):
        for stem in sorted(name.removesuffix(SUFFIX) for name in names if name.endswith(SUFFIX)):
            path = Path(folder, stem + SUFFIX)
            if stem + SKILL_SUFFIX in names or f"{stem}.md" in names or path.is_symlink():
                continue
            # A damaged file cannot be shown to be this skill's, so it is not this skill's error.
            with suppress(ReelierError):
                baseline = read(file.project, path)
                is_namesake, likeness = stem in (file.stem, file.name), baseline.likeness(file.skill)
                if likeness >= _ALIKE or (is_namesake and baseline.expected(file.skill)):
                    found.append(((likeness, is_namesake), baseline))
    return max(found, key=lambda one: one[0])[1] if found else None
