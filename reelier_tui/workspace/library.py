"""The project's skill files: finding them, opening them and looking one up."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.moves import move_state
from reelier_tui.receipts.register import Entry, Register
from reelier_tui.receipts.state import SkillId
from reelier_tui.skill.model import SUFFIX, Skill
from reelier_tui.skill.parse import MAX_BYTES, parse_skill
from reelier_tui.workspace.project import Project, marked_root

NOT_SEARCHED = frozenset(
    {
        ".git",
        ".hg",
        ".reelier",
        "node_modules",
        "__pycache__",
        ".venv",
        ".tox",
        ".mypy_cache",
        ".cache",
        "site-packages",
    }
)
_STOP_WORDS = frozenset({"a", "an", "the", "of", "for", "to", "in", "on", "and", "my", "our", "me", "is", "it", "thi"})
"""Common words to ignore in a search, with any closing s dropped as it is from the query."""


class NoSuchSkill(ReelierError):
    pass


@dataclass(frozen=True)
class SkillFile:
    """A skill's file, with either the parsed skill or the error that parsing gave."""

    project: Project
    path: Path
    parsed: Skill | ReelierError

    @property
    def error(self) -> ReelierError | None:
        return self.parsed if isinstance(self.parsed, ReelierError) else None

    @property
    def skill(self) -> Skill:
        """The parsed skill. Raises the file's error if it is broken."""
        if isinstance(self.parsed, ReelierError):
            raise self.parsed
        return self.parsed

    @property
    def stem(self) -> str:
        return self.path.name.removesuffix(SUFFIX).removesuffix(".md")

    @property
    def name(self) -> str:
        return self.stem if self.error else self.skill.name

    @cached_property
    def id(self) -> SkillId:
        """What the skill's state is kept under. If the skill was moved or renamed, its state is brought here first."""
        return _follow_move(self)

    @cached_property
    def place(self) -> SkillId:
        """Its name and path as they are now. A link to a file of the project has that file's."""
        real, root = Path(os.path.realpath(self.path)), os.path.realpath(self.project.root)
        path = real.relative_to(root).as_posix() if real.is_relative_to(root) else self.project.from_root(self.path)
        return SkillId(self.name, path)

    @cached_property
    def history(self) -> History:
        return History(self.project.state, self.id, None if self.error else Entry.of(self.id, self.skill))

    def journal(self) -> Journal:
        """The skill's write journal, which is the same whichever link or project the file is reached through."""
        path = Path(os.path.realpath(self.path))
        project = Project(path.parent if marked_root(path.parent) else Path(os.path.realpath(self.project.root)))
        return Journal(self.history, SkillFile(project, path, self.parsed).history)

    @cached_property
    def words(self) -> str:
        steps = () if self.error else self.skill.steps
        parts = [part for step in steps for part in (step.title, step.intent, step.tool, step.server or "")]
        return " ".join([self.name, self.id.path, "" if self.error else self.skill.description, *parts]).lower()


def _follow_move(file: SkillFile) -> SkillId:
    """Take over the state of a skill that has left its place, if no other file is more like it than this one."""
    project = file.project
    entries = Register(project.state).entries()
    known = {entry.id for entry in entries}
    if file.error or not entries or file.place in known:
        return file.place
    new = Entry.of(file.place, file.skill)
    for old in sorted(filter(new.likeness, entries), key=new.likeness, reverse=True):
        there = open_skill(project, project.root / old.id.path)
        if os.path.isfile(there.path) and (there.error or there.place == old.id):
            continue
        others = (one for one in all_skills(project) if not one.error and one.place not in {*known, file.place})
        rivals = {one.place: old.likeness(Entry.of(one.place, one.skill)) for one in others}
        if any(likeness > old.likeness(new) for likeness in rivals.values()):
            continue
        copies = [place for place, likeness in rivals.items() if likeness == old.likeness(new)]
        with suppress(ReelierError):
            if move_state(project.state, old, new, copies):
                break
        # Until its state can be moved, the skill goes by its old place, and so shares that one's lock and doubt.
        return old.id
    return file.place


def open_skill(project: Project, path: Path) -> SkillFile:
    try:
        return SkillFile(project, path, parse_skill(read_text(path, limit=MAX_BYTES)))
    except ReelierError as error:
        error.path = project.shown(path)
        return SkillFile(project, path, error)


def with_name(skill: Skill, name: str) -> Skill:
    """The skill with another `name`, and every other character as it was."""
    entry = skill.front["name"]
    return parse_skill(skill.text[: entry.value_start] + name + skill.text[entry.value_end :])


def is_checkout(folder: Path) -> bool:
    """Whether a folder is the top of a clone, a worktree or a submodule, and so a project of its own."""
    return os.path.lexists(folder / ".git") or os.path.isdir(folder / ".hg")


def searched_folders(top: Path) -> Iterator[tuple[str, list[str]]]:
    for folder, inner, files in os.walk(top):
        searched = (name for name in inner if name not in NOT_SEARCHED and not is_checkout(Path(folder, name)))
        inner[:] = [] if "pyvenv.cfg" in files else sorted(searched)
        yield folder, files


def skill_paths(top: Path) -> list[Path]:
    found = searched_folders(top)
    return [Path(folder, name) for folder, files in found for name in sorted(files) if name.endswith(SUFFIX)]


def each_once(files: Iterable[SkillFile]) -> list[SkillFile]:
    """The files without repeats. A link gives way to its target."""
    found: dict[str, SkillFile] = {}
    for file in files:
        real = os.path.realpath(file.path)
        if real not in found or (os.path.islink(found[real].path) and not os.path.islink(file.path)):
            found[real] = file
    return list(found.values())


def all_skills(project: Project) -> list[SkillFile]:
    return each_once(open_skill(project, path) for path in skill_paths(project.root))


def find_skill(project: Project, given: str | Path) -> SkillFile:
    """Open a skill given by its path, its file name or its `name`."""
    if os.path.isfile(path := project.absolute(given)):
        return open_skill(project, path)
    return skill_named(project, str(given), skill_paths(project.root))


def skill_named(project: Project, given: str, paths: list[Path]) -> SkillFile:
    files = [open_skill(project, path) for path in paths if path.name in (given, f"{given}{SUFFIX}")]
    if not files:
        everything = [open_skill(project, path) for path in paths]
        if not (files := [file for file in everything if file.name == given]):
            from difflib import get_close_matches

            near = get_close_matches(given, [file.name for file in everything], 1)
            remedy = f"Did you mean {near[0]}?" if near else "reelier list shows the skills of this project."
            raise NoSuchSkill(f"there is no skill {given!r}", remedy=remedy)
    if len(files := each_once(files)) > 1:
        places = ", ".join(project.shown(file.path) for file in files[:5])
        raise ReelierError(f"{len(files)} skills are named {given}: {places}", remedy="Give the path of one.")
    return files[0]


def find_skills(project: Project, given: Iterable[str]) -> list[SkillFile]:
    """Open several skills. A folder stands for all the skills in it."""
    files: list[SkillFile] = []
    for name in given:
        is_folder = os.path.isdir(project.absolute(name))
        paths = skill_paths(project.absolute(name)) if is_folder else []
        try:
            files += [open_skill(project, path) for path in paths] or [find_skill(project, name)]
        except NoSuchSkill:
            if not is_folder:
                raise
            raise NoSuchSkill(f"this folder holds no *{SUFFIX} file", path=name) from None
    return each_once(files)


def best_matches(files: list[SkillFile], query: str) -> list[SkillFile]:
    """The skills that match a query, best first. Rare words, and those in a name or description, count more."""
    words = {word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"[^\W_]+", query.lower())}
    if not words:
        return files
    patterns = [re.compile(rf"(?<![^\W_]){re.escape(word)}") for word in words - _STOP_WORDS or words]
    scores = [0.0] * len(files)
    for pattern in patterns:
        having = [index for index, file in enumerate(files) if pattern.search(file.words)]
        for index in having:
            file = files[index]
            described = not file.error and pattern.search(file.skill.description.lower())
            weight = 4 if pattern.search(file.name.lower()) else 2 if described else 1
            scores[index] += weight * (1 + 1 / len(having))
    return [files[index] for index in sorted(range(len(files)), key=lambda index: -scores[index]) if scores[index]]
