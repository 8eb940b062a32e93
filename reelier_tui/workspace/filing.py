"""Renaming, duplicating and deleting skills. Each can be undone, loses nothing and overwrites nothing.

A deleted skill is moved, with all that is kept of it, to a folder of its own under `.reelier/trash/`.
"""

import os
import re
import shutil
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, write_atomic
from reelier_tui.base.text import plural
from reelier_tui.receipts.moves import copy_doubt, hand_over, write_lock
from reelier_tui.receipts.register import Entry, Register
from reelier_tui.receipts.state import SkillId, saving
from reelier_tui.skill.model import SUFFIX
from reelier_tui.workspace import baselines
from reelier_tui.workspace.library import SkillFile, open_skill, with_name
from reelier_tui.workspace.project import Project, marked_root
from reelier_tui.workspace.sidecars import baseline_path, load_baseline, load_evidence, save_baseline, save_evidence
from reelier_tui.workspace.undo_log import rename_in_log

TRASH = "trash"


class Move(NamedTuple):
    source: Path
    target: Path
    names: tuple[str, str] | None = None
    """For a rename, the `name` as it is spelt in the file before and after."""

    @property
    def back(self) -> "Move":
        return Move(self.target, self.source, self.names and self.names[::-1])


class Filed(NamedTuple):
    """What was done to some skills, and the moves that would do it again."""

    project: Project
    label: str
    moves: tuple[Move, ...]

    @property
    def opposite(self) -> "Filed":
        return self._replace(moves=tuple(move.back for move in reversed(self.moves)))

    def carry_out(self) -> None:
        """Make all the moves. If one is refused, those before it are taken back."""
        for index, move in enumerate(self.moves):
            try:
                _move(self.project, move)
            except ReelierError:
                for made in reversed(self.moves[:index]):
                    _move(self.project, made.back)
                raise


def path_for(file: SkillFile, name: str, others: Iterable[SkillFile], *, copy: bool = False) -> Path:
    """Where a skill, or a copy of it, would lie under a new name. Raises ReelierError if it cannot have that name."""
    if not re.fullmatch(r"\w(?:[\w.-]*\w)?", name):
        raise ReelierError("a name has letters, digits, _, . and -, and starts and ends with a letter or a digit")
    if file_name(name) != name:
        raise ReelierError("this name is too long for a file, or is reserved")
    target = file.path.with_name(name + SUFFIX)
    if taken := next((one for one in others if one.name == name and (copy or one.path != file.path)), None):
        raise ReelierError(f"{file.project.shown(taken.path)} has this name")
    if copy or target != file.path:
        _check_free(SkillFile(file.project, target, file.parsed))
    return target


def name_for_copy(file: SkillFile, taken: Container[str]) -> str:
    """A name that no skill has, and no file beside this one."""
    stem = re.sub(r"-copy(-\d+)?$", "", file_name(file.name)).encode()[:100].decode(errors="ignore")
    names = (f"{stem}-copy" + (f"-{number}" if number > 1 else "") for number in count(1))
    free = (name for name in names if name not in taken)
    return next(name for name in free if not any(file.path.parent.glob(f"{name}.*")))


def rename(file: SkillFile, name: str, others: Iterable[SkillFile]) -> Filed:
    """Give a skill and its file another name. Grants are kept by call, so they hold as before."""
    check_own(file)
    entry = file.skill.front["name"]
    move = Move(file.path, path_for(file, name, others), (file.skill.text[entry.value_start : entry.value_end], name))
    filed = Filed(file.project, f"rename {file.name} to {name}", (move,))
    filed.carry_out()
    return filed


def delete(files: Sequence[SkillFile]) -> Filed:
    for file in files:
        check_own(file)
    moves = tuple(Move(file.path, _in_trash(file)) for file in files)
    filed = Filed(files[0].project, f"delete {_named(files)}", moves)
    filed.carry_out()
    return filed


def duplicate(copies: Sequence[tuple[SkillFile, str]], others: Sequence[SkillFile]) -> Filed:
    """Copy each skill under a name, with its baseline, its recording and any doubt about its writes, but no runs."""
    files = [file for file, _ in copies]
    for file in files:
        check_own(file)
        load_baseline(file)
    made = [SkillFile(f.project, path_for(f, name, others, copy=True), with_name(f.skill, name)) for f, name in copies]
    for file, copy in zip(files, made, strict=True):
        _copy(file, copy)
    moves = tuple(Move(_in_trash(copy), copy.path) for copy in made)
    return Filed(files[0].project, f"duplicate {_named(files)}", moves)


def creation(file: SkillFile) -> Filed:
    """The filing of a skill that has just been saved for the first time."""
    return Filed(file.project, f"start the skill {file.name}", (Move(_in_trash(file), file.path),))


def check_own(file: SkillFile) -> None:
    """Raise ReelierError unless this project keeps the skill's state, so that all of it can follow the file."""
    project, shown = file.project, file.project.shown(file.path)
    if file.path.is_symlink() or baseline_path(file).is_symlink():
        raise ReelierError("this skill or its baseline is a link", path=shown, remedy="Change what it leads to.")
    root = marked_root(Path(os.path.realpath(file.path.parent)))
    if not project.holds(file.path) or (root and root != Path(os.path.realpath(project.root))):
        raise ReelierError("this skill belongs to another project", path=shown, remedy="Open the workbench there.")
    if file.id != file.place:
        raise _is_writing(file)


def _move(project: Project, move: Move) -> None:
    state, old = project.state, open_skill(project, move.source)
    if not move.source.is_file():
        raise ReelierError("this file is gone", path=project.shown(move.source))
    new = SkillFile(project, move.target, with_name(old.skill, move.names[1]) if move.names else old.parsed)
    is_deletion, is_moved = state.folder in move.target.parents, move.source != move.target
    with saving(move.target), write_lock(state, old.place) as held:
        if not held:
            raise _is_writing(old)
        if is_deletion:
            state.writable(*move.target.relative_to(state.folder).parts)
        if is_moved:
            _reserve(new)
        hand_over(state, old.place, new.place, None if new.error else Entry.of(new.place, new.skill))
        if is_moved and os.path.lexists(baseline_path(old)):
            shutil.move(baseline_path(old), baseline_path(new))
        if move.names:
            write_atomic(new.path, new.skill.text)
            if is_moved:
                shutil.copymode(old.path, new.path)
                old.path.unlink()
            rename_in_log(new, old.skill, move.names[1])
        else:
            shutil.move(old.path, new.path)
        if is_deletion:
            # Version control may bring the file back, and its write must not then be sent a second time.
            copy_doubt(state, new.place, old.place)
        elif state.folder in move.source.parents:
            with suppress(OSError):
                move.source.parent.rmdir()


def _copy(file: SkillFile, copy: SkillFile) -> None:
    baseline, evidence = load_baseline(file), load_evidence(file)
    with suppress(ReelierError):
        file.journal().recover()
    with saving(copy.path), write_lock(file.project.state, file.id) as held:
        if not held:
            raise _is_writing(file)
        _reserve(copy)
        # Known from the start, it is never taken for a moved skill and given that one's runs.
        Register(file.project.state).put(Entry.of(copy.place, copy.skill))
        copy_doubt(file.project.state, file.id, copy.place)
        if evidence:
            save_evidence(copy, evidence)
        if baseline:
            (save_baseline if baseline_path(file).exists() else baselines.save_private)(copy, baseline)
        write_atomic(copy.path, copy.skill.text)


def _reserve(file: SkillFile) -> None:
    """Make an empty file in a free place, and set aside what is still kept of a skill that once lay there."""
    _check_free(file)
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.touch(exist_ok=False)
    state, place = file.project.state, file.place
    was_known = any(entry.id.path == place.path for entry in Register(state).entries())
    if was_known or (state.folder / "recordings" / f"{place.key}.json").exists():
        aside = SkillId(place.name, file.project.from_root(_in_trash(file)))
        hand_over(state, place, aside)
        copy_doubt(state, aside, place)


def _check_free(file: SkillFile) -> None:
    for path in (file.path, baseline_path(file)):
        if os.path.lexists(path):
            raise ReelierError(f"{file.project.shown(path)} exists already, and is not overwritten")


def _in_trash(file: SkillFile) -> Path:
    folder = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{os.urandom(3).hex()}"
    return file.project.state.folder / TRASH / folder / file.path.name


def _is_writing(file: SkillFile) -> ReelierError:
    return ReelierError(f"a run of {file.name} is writing", remedy="Wait for it to end.")


def _named(files: Sequence[SkillFile]) -> str:
    return files[0].name if len(files) == 1 else plural(len(files), "skill")
