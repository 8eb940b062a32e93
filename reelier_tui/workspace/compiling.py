"""Compiles a recording and saves the skill, with its baseline and its evidence."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, write_atomic
from reelier_tui.base.text import one_line
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.generate.compile import Compiled, compile_recording, subject_of, suggest_name
from reelier_tui.compiler.generate.coverage import calls_signature, skill_signature
from reelier_tui.compiler.update.merge import Updated
from reelier_tui.compiler.update.updating import update_skill
from reelier_tui.drift.baseline import Baseline
from reelier_tui.skill.model import SUFFIX
from reelier_tui.transcripts.recording import Recording
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.sessions import redactor_for, secrets_for
from reelier_tui.workspace.settings import load_settings
from reelier_tui.workspace.sidecars import RECORDING, load_baseline, recorded_in, save_baseline, save_evidence


class SkillExists(ReelierError):
    """Compiling would overwrite a skill."""


class Written(NamedTuple):
    file: SkillFile | None
    """The saved skill, or None if the recording has nothing to replay."""
    compiled: Compiled


def default_name(project: Project, recording: Recording, task: int | None = None) -> str:
    return suggest_name(redactor_for(project, recording).prose(subject_of(recording, task)))


def movable_root(project: Project, out: Path | None) -> str:
    """The folder whose paths follow a skill to another clone. A home folder is no project that gets cloned."""
    is_elsewhere = out is not None and not project.absolute(out).is_relative_to(project.root)
    return "" if is_elsewhere or Path.home().is_relative_to(project.root) else str(project.root)


def skill_path(project: Project, name: str, folder: Path | None = None) -> Path:
    return (project.absolute(folder) if folder else project.skills_folder) / f"{file_name(name)}{SUFFIX}"


def free_name(project: Project, name: str, folder: Path | None = None) -> str:
    names = itertools.chain([name], (f"{name}-{count}" for count in itertools.count(2)))
    return next(name for name in names if not skill_path(project, name, folder).exists())


def compile_session(
    project: Project,
    recording: Recording,
    *,
    name: str | None = None,
    out: Path | None = None,
    task: int | None = None,
    picked: Collection[str] | None = None,
    force: bool = False,
) -> Written:
    """Compile a recording and save the skill. An `out` with no extension is taken as a folder."""
    is_file = out and out.suffix and not project.absolute(out).is_dir()
    stem = out.name.removesuffix(SUFFIX).removesuffix(".md") if out and is_file else ""
    name = one_line(name or stem) or default_name(project, recording, task)
    compiled = compile_recording(
        recording,
        name=name,
        task=task,
        picked=picked,
        known_secrets=secrets_for(project, recording),
        angled=load_settings().angled,
        project=movable_root(project, out),
    )
    if compiled.skill is None:
        return Written(None, compiled)
    path = project.absolute(out) if out and stem else skill_path(project, name, out)
    if (path.exists() or path.is_symlink()) and not force:
        remedy = "Choose another --name, repair it with --update SKILL, or replace it with --force."
        raise SkillExists("this skill exists already", path=project.shown(path), remedy=remedy)
    file = SkillFile(project, path, compiled.skill)
    save_evidence(file, compiled.evidence)
    save_baseline(file, _recorded_baseline(file, compiled.evidence))
    write_atomic(path, compiled.skill.text)
    return Written(file, compiled)


def compile_uncovered(
    project: Project, recording: Recording, covered: dict[Hashable, str], folder: Path | None
) -> Iterator[Written]:
    """Compile each task whose calls no skill makes yet, and add its signature to `covered`."""
    for n, task in enumerate(recording.tasks, 1):
        if any(call.replayable for call in task.calls) and (signature := calls_signature(task)) not in covered:
            name = free_name(project, default_name(project, recording, n), folder)
            written = compile_session(project, recording, name=name, out=skill_path(project, name, folder), task=n)
            if written.file:
                covered[signature] = name
                yield written


def propose_update(
    review: Review, recording: Recording, *, task: int | None = None, picked: Collection[str] | None = None
) -> Updated:
    """Work out how a new recording would change a skill, without saving anything."""
    secrets = secrets_for(review.file.project, recording)
    root = movable_root(review.file.project, review.file.path)
    return update_skill(
        review.skill, review.evidence, recording, task=task, picked=picked, known_secrets=secrets, project=root
    )


def apply_update(review: Review, updated: Updated) -> None:
    """Save an update, making its transcript the skill's recording and baseline. Ignored paths are kept."""
    review.save(updated.skill, "update from a transcript", evidence=updated.evidence)
    file = review.file
    fresh = _recorded_baseline(file, updated.evidence)
    if old := load_baseline(file):
        fresh = old.refrozen(file.skill, recorded_in(file, updated.evidence), source=RECORDING, at=fresh.at)
    save_baseline(file, fresh)


def signatures(files: Iterable[SkillFile]) -> dict[Hashable, str]:
    """The skills' names by call signature, for finding the skill that already covers a task."""
    return {skill_signature(file.skill): file.name for file in files if not file.error}


def _recorded_baseline(file: SkillFile, evidence: Evidence) -> Baseline:
    at = next((call.at for call in evidence.calls_for(file.skill).values() if call.at), None)
    return Baseline.of(file.skill, recorded_in(file, evidence), source=RECORDING, at=at)
