"""Compares a run with its baseline, another run or its recording."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.changes import Change
from reelier_tui.drift.kinds import CallChange, RowKind
from reelier_tui.drift.pages import is_empty
from reelier_tui.drift.verdict import OWN_BASELINE, Verdict, compare
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import Fault, Outcome, RunRecord, Status
from reelier_tui.skill.checks import Checked
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.causes import MEANINGS, cause_of_abort, cause_of_step
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.run_results import baseline_data, observed_by, records_of
from reelier_tui.workspace.sidecars import RECORDING, load_baseline, load_evidence, recorded_in

if TYPE_CHECKING:
    from reelier_tui.drift.rows import Row

GLYPHS = {Verdict.SAME: "=", Verdict.DRIFTED: "≠", Verdict.NOT_COMPARED: "○"}


class CannotTell(ReelierError):
    """There is nothing to base a verdict on."""

    def __init__(self, reason: str, *, remedy: str = "", prefixed: bool = False, cause: str = "") -> None:
        super().__init__(f"cannot tell, because {reason}" if prefixed else reason, remedy=remedy)
        self.reason = reason
        """The reason alone, for a front end that has its own heading."""
        self.cause = cause
        """The `Cause`, if a lost login or an outage aborted the run."""


class NoRunYet(CannotTell):
    """The skill has not run in its current form, so a replay would make a verdict possible."""


class StepDiff(NamedTuple):
    """One step's verdict in a report, with the results on both sides."""

    n: int | None
    """The step's number, or None for a call that matches no step."""
    title: str
    verdict: Verdict
    why: str
    before: tuple[Result, ...] = ()
    after: tuple[Result, ...] = ()
    paths: tuple[str, ...] = ()
    failed: tuple[Checked, ...] = ()
    change: CallChange | None = None
    """How the call differs from the step. Set only in a comparison with a transcript."""
    labels: tuple[str, ...] = ()
    """Which item or page each result is, for the side that has more."""
    shown: int = 0
    """The index of the result in `after` that shows the drift best."""
    cause: str = ""
    """The `Cause` of a drift that is a lost login or an outage, and no change in the API."""
    changes: tuple[Change, ...] = ()
    ignored: tuple[Change, ...] = ()
    """The changes of shape that count, and those at ignored paths."""
    failures: tuple[str, ...] = ()
    """Why the step failed, if anything but its checks made it fail."""

    @property
    def has_failed(self) -> bool:
        return bool(self.failed or self.failures)

    @property
    def explanation(self) -> str:
        """`why`, led by the cause."""
        return f"{MEANINGS.get(self.cause, self.cause)}: {self.why}" if self.cause else self.why


@dataclass(frozen=True)
class Report:
    """A comparison of two sides, which `before` and `after` name for the user."""

    file: SkillFile
    before: str
    after: str
    entries: tuple[StepDiff, ...]
    baseline: Baseline | None = None
    run: RunRecord | None = None
    notes: tuple[str, ...] = ()
    """What the verdict does not cover, such as a newer run that was passed over."""

    @property
    def drifted(self) -> list[StepDiff]:
        return [entry for entry in self.entries if entry.verdict == Verdict.DRIFTED]

    @property
    def compared(self) -> int:
        return sum(entry.verdict != Verdict.NOT_COMPARED for entry in self.entries)

    @property
    def cause(self) -> str:
        """The cause that all drifted steps have, if they share one."""
        causes = {entry.cause for entry in self.drifted}
        return causes.pop() if len(causes) == 1 else ""

    def require_a_comparison(self) -> None:
        if not self.compared:
            remedy = "Replay it again, or commit a baseline that covers its steps."
            raise CannotTell(f"no step of {self.file.name} was compared", remedy=remedy, prefixed=True)

    def rows(self, entry: StepDiff) -> "list[Row]":
        from reelier_tui.drift.rows import Row, diff_rows, shape_rows

        skill = self.file.skill
        if self.baseline and entry.n and entry.after and not entry.before:
            return shape_rows(self.baseline, skill, entry.n, entry.after[entry.shown], drifted=entry.paths)
        ignored = self.baseline.ignored(skill, entry.n) if self.baseline and entry.n else frozenset()
        pairs = list(zip_longest(entry.before, entry.after))
        paged = entry.n and skill.step(entry.n).pages

        def has_shape(result: Result | None) -> bool:
            return result is not None and not (paged and is_empty(result))

        rows = []
        for index, (before, after) in enumerate(pairs):
            is_shown = bool(entry.paths) and index == entry.shown
            if is_shown and not has_shape(before):
                # The other side has fewer items or pages, and any of them shows what was there.
                before = next(filter(has_shape, entry.before), before)
            judged = before and after and (is_shown or (has_shape(before) and has_shape(after)))
            if len(pairs) > 1:
                label = f"── {entry.labels[index]}"
                rows.append(Row(label if before else None, label if after else None, RowKind.SAME, ""))
            rows += diff_rows(before, after, drifted=entry.paths if judged else (), ignored=ignored)
        return rows

    def request(self, entry: StepDiff) -> Mapping[str, Json] | None:
        """The redacted arguments of the call that gave the result which shows a step's drift best."""
        if not (self.run and entry.n and self.run.sha256 == self.file.skill.sha256):
            return None
        bodies = load_bodies(self.file.project.state, self.file.id, self.run)
        calls = bodies.steps[entry.n].exchanges if bodies and entry.n in bodies.steps else ()
        answered = [call.args for call in calls if call.result]
        return answered[entry.shown - len(entry.after)] if len(answered) >= len(entry.after) > 0 else None

    def to_json(self) -> dict[str, Json]:
        steps = [
            {"n": e.n, "title": e.title, "verdict": e.verdict, "why": e.why}
            | ({"change": e.change} if e.change else {})
            | ({"cause": e.cause} if e.cause else {})
            for e in self.entries
        ]
        verdict = Verdict.DRIFTED if self.drifted else Verdict.SAME
        more = {key: value for key, value in {"cause": self.cause, "notes": list(self.notes)}.items() if value}
        return {"skill": self.file.name, "verdict": verdict, "compared": self.compared, "steps": steps, **more}


def diff(file: SkillFile, *, run: RunRecord | None = None, against: str | None = None) -> Report:
    """Compare a run, by default the latest whole one, with the baseline.

    `against` replaces the baseline with another run, given by its number or id, or with `recording`.
    """
    skill = file.skill
    if run is None:
        run, notes = _latest_whole_run(file)
    else:
        notes = [f"Run {run.number} was partial, so this says nothing of its other steps."] if run.partial else []
    if unsent := next((step for step in run.steps if step.fault == Fault.OLD_BINDS), None):
        raise CannotTell(f"step {unsent.n} was not sent: {'; '.join(unsent.failures)}", prefixed=True)
    if run.status is Status.ABORTED:
        reason = f"run {run.number} of {file.name} was aborted: {run.reason}"
        raise CannotTell(reason, prefixed=True, cause=cause_of_abort(run))
    after = observed_by(file, run)
    baseline = load_baseline(file)
    if against is None:
        before, label = baseline_data(file, baseline), _dated("baseline", baseline.at) if baseline else "no baseline"
    else:
        before, label, at = _named_side(file, against)
        other = Baseline.of(skill, before, source=label, at=at)
        for n, expected in (baseline.expected(skill) if baseline else {}).items():
            for path in expected.ignored:
                other = other.ignoring(skill, n, path)
        baseline = other
    current = run.sha256 == skill.sha256
    failed = {step.n: tuple(check for check in step.checks if not check.ok) for step in run.steps if current}
    # The record's titles are redacted.
    titles = {step.n: step.title for step in run.steps if current}
    records, known = records_of(file, run), baseline.expected(skill) if baseline else {}
    entries = []
    for step in compare(skill, baseline, after, started=run.started).steps:
        n, sides = step.n, (_results(before, step.n), _results(after, step.n))
        entry = StepDiff(n, titles.get(n, step.title), step.verdict, step.why, *sides, step.paths, failed.get(n, ()))
        entry = entry._replace(changes=step.changes, ignored=step.ignored)
        if (
            n in records
            and records[n].outcome is Outcome.FAILED
            and not (records[n].fault == Fault.CHECK and entry.failed)
        ):
            entry = entry._replace(failures=records[n].failures or (step.why,))
        # An error status that the baseline has too is this step's ordinary answer.
        is_usual = n in known and (known[n].status or 0) >= 400 and n in after and after[n].succeeded
        if step.verdict is Verdict.DRIFTED and not is_usual and (cause := cause_of_step(records[n], entry.after)):
            # The fields that an error page lacks are not gone from the API.
            changes = tuple(change for change in entry.changes if change.path == "status")
            entry = entry._replace(cause=cause, paths=tuple(change.path for change in changes), changes=changes)
        entries.append(entry._replace(labels=_labels(after.get(n), before.get(n)), shown=step.shown))
    if all(entry.verdict is Verdict.NOT_COMPARED for entry in entries):
        is_own = any(entry.why == OWN_BASELINE for entry in entries)
        why = "This run is the baseline itself" if is_own else "No result had a shape to be compared with"
        notes.append(f"{why}, so this says only that no step failed.")
    return Report(file, label, _run_label(file, run), tuple(entries), baseline, run, tuple(notes))


def runs_of(file: SkillFile) -> Iterator[RunRecord]:
    """A skill's runs, the newest first. The trial of a step that was being edited is none."""
    return (record for record in file.history.newest_first() if not record.trial)


def latest_results(file: SkillFile) -> dict[int, Lists]:
    """The results of the latest whole run that has any, and of the partial runs since, by today's step numbers."""
    latest: dict[int, Lists] = {}
    for record in islice(runs_of(file), 10):
        seen = {n: _by_item(one) for n, one in observed_by(file, record).items() if one.results}
        latest = seen | latest
        if seen and not record.partial:
            break
    return latest


def _by_item(observed: Observed) -> Lists:
    items: dict[str, list[Result]] = {}
    for index, result in enumerate(observed.results):
        items.setdefault(observed.label(index).partition("page")[0], []).append(result)
    return list(items.values())


def _latest_whole_run(file: SkillFile) -> tuple[RunRecord, list[str]]:
    """The run, with a note if a partial one is newer. A step that passes alone must not hide another's drift."""
    file.journal().recover()
    if (latest := next(runs_of(file), None)) is None:
        raise NoRunYet(f"{file.name} has not run yet", remedy="Replay it first.")
    if latest.sha256 != file.skill.sha256:
        raise NoRunYet(f"{file.name} has not run since it changed", remedy="Replay it first.")
    run = next((record for record in file.history.newest_first() if not record.partial), None)
    if run is None or run.sha256 != file.skill.sha256:
        raise NoRunYet(f"only a part of {file.name} has run in its present form", remedy="Replay all of it first.")
    return run, [why_passed_over(latest)] if latest.partial else []


def why_passed_over(run: RunRecord) -> str:
    """A sentence on a run that is newer than the one that was taken."""
    faults = ["was partial"] * run.partial + ["did not pass"] * (not run.passed)
    return f"Run {run.number} is newer, but {' and '.join(faults)}."


def _named_side(file: SkillFile, name: str) -> tuple[Mapping[int, Observed], str, datetime | None]:
    """What the steps did in the recording or in a run, its label, and when the run started."""
    if name == RECORDING:
        if (evidence := load_evidence(file)) is None:
            raise CannotTell(f"the recording of {file.name} is not on this machine")
        return recorded_in(file, evidence), RECORDING, None
    run = file.history.find(name)
    if run.partial:
        raise CannotTell(f"run {run.number} was partial, so it is no baseline", remedy="Name a run of all the steps.")
    observed = observed_by(file, run)
    ran = any(step.outcome in (Outcome.PASSED, Outcome.UNCHECKED) for step in run.steps)
    if ran and load_bodies(file.project.state, file.id, run) is None:
        raise CannotTell(f"the results of run {run.number} are no longer kept")
    return observed, _run_label(file, run), run.started


def _results(observed: Mapping[int, Observed], n: int) -> tuple[Result, ...]:
    return observed[n].results if n in observed else ()


def _labels(*sides: Observed | None) -> tuple[str, ...]:
    """A name for each row of results that stand side by side, from the first side that has one there."""
    labels: list[str] = []
    for side in filter(None, sides):
        labels += map(side.label, range(len(labels), len(side.results)))
    return tuple(labels)


def _run_label(file: SkillFile, run: RunRecord) -> str:
    if run.as_of:
        return f"run {run.number}, as of {run.as_of.astimezone(file.skill.zone):%d %b}"
    return _dated(f"run {run.number}", run.started)


def _dated(label: str, at: datetime | None) -> str:
    return f"{label}, {at.astimezone():%d %b %H:%M}" if at else label
