"""Changes to a baseline: freezing, merging, accepting one step and ignoring a path. Each is proposed, then saved."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.text import plural
from reelier_tui.drift.baseline import Baseline
from reelier_tui.drift.shape import to_lines
from reelier_tui.drift.shape_paths import is_inside, mirror_path
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import Outcome, RunRecord
from reelier_tui.receipts.state import saving
from reelier_tui.skill.model import Skill
from reelier_tui.workspace import baselines
from reelier_tui.workspace.causes import MEANINGS
from reelier_tui.workspace.comparing import StepDiff, diff, runs_of
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.run_results import observed_by
from reelier_tui.workspace.sidecars import baseline_path, load_baseline, save_baseline

_NAMED = 4
"""How many paths a sentence names before it counts the rest."""


class _Stored(NamedTuple):
    """The bytes of the baseline beside a skill and of this machine's copy. None is a file that does not exist."""

    shared: bytes | None
    private: bytes | None


@dataclass(frozen=True)
class BaselineEdit:
    """A change that was saved. Undo and redo restore the files byte for byte, unless something else changed them."""

    file: SkillFile
    before: _Stored
    after: _Stored

    def undo(self) -> None:
        _restore(self.file, self.after, self.before, "undone")

    def redo(self) -> None:
        _restore(self.file, self.before, self.after, "redone")


@dataclass(frozen=True)
class Proposal:
    """A baseline that is not saved yet, and how it differs from the one that is."""

    file: SkillFile
    label: str
    baseline: Baseline
    seen: _Stored
    accepted: tuple[StepDiff, ...] = ()
    """The steps whose changes of shape would no longer be drift."""
    learned: tuple[str, ...] = ()
    """Sentences on what else changes: first shapes, new fields, and fields that are forgotten."""
    warnings: tuple[str, ...] = ()

    def check_unchanged(self) -> None:
        _require(self.file, self.seen, "saved")

    def save(self) -> BaselineEdit:
        self.check_unchanged()
        before = _stored(self.file)
        save_baseline(self.file, self.baseline)
        return BaselineEdit(self.file, before, _stored(self.file))


def run_to_freeze(file: SkillFile) -> RunRecord:
    """The latest whole run that passed, or else the latest that passed."""
    passing = (record for record in runs_of(file) if record.passed)
    if (run := next(passing, None)) is None:
        raise ReelierError(f"{file.name} has no passing run to freeze", remedy="Replay it first.")
    return next((record for record in passing if not record.partial), run) if run.partial else run


def freezing(file: SkillFile, run: RunRecord, *, merge: bool = False) -> Proposal:
    """Make a whole, passing run the baseline, or with `merge` widen the baseline to fit it too."""
    _require_whole(file, run)
    if not run.passed:
        raise ReelierError(f"run {run.number} did not pass", remedy="Repair its checks and replay, then freeze.")
    skill, seen, old = file.skill, _stored(file), load_baseline(file)
    observed, source = observed_by(file, run), f"run {run.number}"
    if old is None:
        new = Baseline.of(skill, observed, source=source, at=run.started)
    elif merge:
        new = old.merged(skill, observed, at=run.started)
    else:
        new = old.refrozen(skill, observed, source=source, at=run.started)
    accepted = tuple(diff(file, run=run).drifted)
    warnings = [f"Step {e.n}'s answer looks like {MEANINGS.get(e.cause, e.cause)}." for e in accepted if e.cause]
    if run.sha256 != skill.sha256:
        warnings.append("The skill has changed since that run: replay it and freeze again.")
    label = f"{'merge' if merge else 'freeze'} {source}"
    return Proposal(file, label, new, seen, accepted, _learned(skill, old, new, accepted), tuple(warnings))


def accepting(file: SkillFile, run: RunRecord, n: int) -> Proposal:
    """Take the new shape of one step. Its checks may have failed on it, but an error or an outage is refused."""
    _require_whole(file, run)
    seen, report = _stored(file), diff(file, run=run)
    entry, old = report.entries[n - 1], report.baseline
    if entry.cause or entry.failures or "status" in entry.paths:
        raise ReelierError(f"step {n} got no good answer, so it has no shape to accept: {entry.explanation}")
    if old is None or not entry.changes:
        raise ReelierError(f"step {n} has the shape that the baseline expects")
    observed = replace(observed_by(file, run)[n], outcome=Outcome.PASSED)
    new = old.accepting(file.skill, n, observed, at=run.started)
    return Proposal(
        file, f"accept the shape of step {n}", new, seen, (entry,), _learned(file.skill, old, new, (entry,))
    )


def ignoring(file: SkillFile, n: int, path: str, *, on: bool = True) -> Proposal:
    seen = _stored(file)
    if (baseline := load_baseline(file)) is None:
        raise ReelierError("ignored paths are kept in the baseline, and there is none", remedy="Freeze a run first.")
    return Proposal(file, f"{'ignore' if on else 'compare'} {path}", baseline.ignoring(file.skill, n, path, on), seen)


def _require_whole(file: SkillFile, run: RunRecord) -> None:
    if run.partial:
        raise ReelierError(f"run {run.number} was partial, so it is no baseline", remedy="Replay all the steps first.")
    if load_bodies(file.project.state, file.id, run) is None:
        raise ReelierError(f"the results of run {run.number} are no longer kept", remedy="Replay it first.")


def _learned(skill: Skill, old: Baseline | None, new: Baseline, accepted: tuple[StepDiff, ...]) -> tuple[str, ...]:
    known, told = old.expected(skill) if old else {}, {entry.n: entry.paths for entry in accepted}
    sentences = []
    for n, step in new.expected(skill).items():
        was, now = to_lines(known[n].shape) if n in known else {}, to_lines(step.shape)
        if now and not was:
            sentences.append(f"Step {n} gets its first shape.")
            continue
        if added := _outermost(now.keys() - was.keys(), ()):
            sentences.append(f"Step {n} learns {added}.")
        if lost := _outermost(was.keys() - now.keys(), told.get(n, ())):
            sentences.append(f"Step {n} forgets {lost}.")
    return tuple(sentences)


def _outermost(paths: set[str], told: tuple[str, ...]) -> str:
    """The paths as a phrase, less those that are inside another, mirror another or were told of already."""
    kept: list[str] = []
    for path in sorted(paths):
        is_told = any(path == outer or is_inside(path, outer) for outer in (*told, *kept))
        if not is_told and not (path.startswith("structured") and mirror_path(path) in paths - {path}):
            kept.append(path)
    more = f" and {plural(len(kept) - _NAMED, 'more path')}" if len(kept) > _NAMED else ""
    return ", ".join(kept[:_NAMED]) + more


def _paths(file: SkillFile) -> tuple[Path, Path]:
    return baseline_path(file), baselines.private_path(file)


def _stored(file: SkillFile) -> _Stored:
    return _Stored(*map(baselines.stored_bytes, _paths(file)))


def _require(file: SkillFile, expected: _Stored, verb: str) -> None:
    # Each run rewrites this machine's copy, so only the file beside the skill can show a change.
    path = baseline_path(file)
    if not file.path.exists():
        raise ReelierError(f"the skill is gone, so nothing was {verb}", path=file.project.shown(file.path))
    if path.is_symlink():
        raise ReelierError("this is a link, and Reelier's files follow none", path=path, remedy="Remove it.")
    if baselines.stored_bytes(path) != expected.shared:
        raise ReelierError(f"the baseline changed meanwhile, so nothing was {verb}", path=file.project.shown(path))


def _restore(file: SkillFile, expected: _Stored, wanted: _Stored, verb: str) -> None:
    _require(file, expected, verb)
    shared, private = _paths(file)
    file.project.state.writable(private.parent.name, private.name)
    for path, content in zip((shared, private), wanted, strict=True):
        if content is None:
            with saving(path):
                path.unlink(missing_ok=True)
        else:
            write_atomic(path, content, private=path == private)
