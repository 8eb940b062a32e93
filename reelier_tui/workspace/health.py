"""How a run compares with its baseline, and how a skill is doing. Both read from disk: call them off the event loop."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, Status
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.library import SkillFile, with_name

if TYPE_CHECKING:
    from reelier_tui.drift.baseline import Baseline

RECENT_RUNS = 8

_SEARCHED_RUNS = 200
"""How far back to look for a whole run, behind partial and cancelled ones."""
_CACHED_RUNS = 100
_ROOT_OF_PATH = re.compile(r"(^|; )(?:json|structured)\.")


class Condition(Enum):
    """The states of a skill, worst first, each with its symbol and its name."""

    BROKEN = "✗", "BROKEN"
    IN_DOUBT = "!", "IN DOUBT"
    FAILED = "✗", "FAILED"
    ABORTED = "!", "ABORTED"
    DRIFTED = "≠", "DRIFTED"
    BLOCKED = "!", "BLOCKED"
    """It was asked to run, and could not start."""
    NOT_RUN = "·", "not run"
    CHANGED = "~", "changed"
    PARTIAL = "○", "partial"
    READS_ONLY = "○", "reads only"
    """It passed, with its writes skipped."""
    PASSED = "✓", "PASSED"
    """It passed, and there was nothing to compare it with."""
    SAME = "✓", "SAME"

    def __init__(self, glyph: str, label: str) -> None:
        self.glyph = glyph
        self.label = label
        self.rank = len(type(self).__members__)

    @property
    def is_healthy(self) -> bool:
        return self.rank >= Condition.READS_ONLY.rank


class RunVerdict(NamedTuple):
    """How the steps of a run that did not fail compare with today's baseline."""

    steps: Mapping[int, str] = {}
    """Why each drifted step drifted, by its number in that run."""
    compared: int = 0

    @property
    def drifted(self) -> bool:
        return bool(self.steps)

    @property
    def why(self) -> str:
        """One line, such as `3: total was number, now string`."""
        return _first_of(self.steps)


class Health(NamedTuple):
    condition: Condition
    why: str = ""
    run: RunRecord | None = None
    """The run that shows why."""
    latest: RunRecord | None = None
    recent: tuple[Condition, ...] = ()
    """How the last runs went, oldest first."""
    steps: Mapping[int, Condition] = {}
    """How each step went in `run`, unless it was skipped or the skill has been edited since."""

    def edited(self, file: SkillFile) -> "Health":
        """What is known at once of a skill that has just been edited."""
        if file.error or self.condition is Condition.BROKEN:
            return health_of(file)
        run = self.run or self.latest
        if run is None or self.condition is Condition.IN_DOUBT or _is_of(file, run):
            return self
        return self._replace(condition=Condition.CHANGED, why=f"edited since run {run.number}", steps={})

    def blocked(self, why: str) -> "Health":
        """The health after a run could not start. A worse condition still leads."""
        if self.condition.rank < Condition.BLOCKED.rank:
            return self if self.condition is Condition.BROKEN else self._replace(why=f"{why}; before: {self.why}")
        return self._replace(condition=Condition.BLOCKED, why=why, run=None)


def run_verdict(file: SkillFile, run: RunRecord) -> RunVerdict:
    return run_verdicts(file, [run])[0]


def run_verdicts(file: SkillFile, runs: Sequence[RunRecord]) -> list[RunVerdict]:
    """A verdict for each run. Raises ReelierError if the skill or its baseline cannot be read.

    A run from before the baseline's newest shape is not held against it, unless no whole run has followed.
    Otherwise a freeze would turn every earlier run into a drifted one.
    """
    from reelier_tui.workspace.sidecars import load_baseline

    if not runs or (baseline := load_baseline(file)) is None:
        return [RunVerdict()] * len(runs)
    whole = next(filter(_is_whole, islice(file.history.newest_first(), _SEARCHED_RUNS)), None)
    changed = max(filter(None, (baseline.at, *(step.at for step in baseline.steps))), default=None)
    since = min(changed, whole.started) if changed and whole else None
    cache = _Cache(file, baseline)
    verdicts = [RunVerdict() if since and (since - run.started).total_seconds() > 0.001 else cache[run] for run in runs]
    cache.save()
    return verdicts


def health_of(file: SkillFile) -> Health:
    try:
        return _health(file)
    except ReelierError as error:
        line = f"line {error.line}: " if error.line else ""
        return Health(Condition.BROKEN, _shown(line + error.message if error is file.error else str(error)))


def sources_of(file: SkillFile) -> list[Path]:
    """The files, beside the skill's own, whose change can change its health."""
    from reelier_tui.workspace.baselines import private_path
    from reelier_tui.workspace.sidecars import baseline_path

    doubt = file.project.state.folder / "writes" / f"{file.id.key}.doubt"
    return [file.history.file, baseline_path(file), private_path(file), doubt]


def _health(file: SkillFile) -> Health:
    if file.error:
        raise file.error
    journal = file.journal()
    with suppress(ReelierError):
        journal.recover()
    records = (run for run in file.history.newest_first() if not run.trial)
    runs = list(islice(records, RECENT_RUNS))
    if runs and not any(map(_is_whole, runs)):
        runs += islice(filter(_is_whole, islice(records, _SEARCHED_RUNS)), 1)
    passed = [run for run in runs if run.passed]
    verdicts = dict(zip(map(id, passed), run_verdicts(file, passed), strict=True))
    judged = [_of_run(run, verdicts.get(id(run), RunVerdict())) for run in runs]
    health = _leading(file, judged)
    if (run := health.run) and _is_of(file, run):
        health = health._replace(steps=_of_steps(run, verdicts.get(id(run), RunVerdict())))
    if doubt := journal.doubt():
        health = health._replace(condition=Condition.IN_DOUBT, why=doubt)
    recent = tuple(one.condition for one in reversed(judged[:RECENT_RUNS]))
    return health._replace(why=_shown(health.why), latest=runs[0] if runs else None, recent=recent)


def _leading(file: SkillFile, judged: Sequence[Health]) -> Health:
    """Of the runs, newest first, the one that speaks for the skill. A step that passes alone hides nothing."""
    parts: dict[object, Health] = {}
    whole = None
    for health in judged:
        if (run := health.run) and _is_whole(run):
            whole = health
            break
        if run and run.partial and not _was_cancelled(run) and _is_of(file, run):
            parts.setdefault((run.only, run.up_to), health)
    if whole and whole.run and not _is_of(file, whole.run):
        run, ended = whole.run, whole.condition
        was = "" if ended.is_healthy else f", which {ended.label.lower()}: {whole.why}"
        whole = Health(Condition.CHANGED, f"edited since run {run.number}{was}", run)
    worse = [part for part in parts.values() if whole is None or part.condition is not Condition.PARTIAL]
    never = Health(Condition.NOT_RUN, "no run of it has been whole" if judged else "")
    return min([*filter(None, [whole]), *worse], key=lambda health: health.condition.rank, default=never)


def _of_run(run: RunRecord, verdict: RunVerdict) -> Health:
    if _was_cancelled(run):
        return Health(Condition.PARTIAL, "cancelled", run)
    if run.status is Status.ABORTED:
        return Health(Condition.ABORTED, run.reason, run)
    if not run.passed:
        failed = {step.n: "; ".join(step.failures) for step in run.steps if step.outcome is Outcome.FAILED}
        return Health(Condition.FAILED, _first_of(failed).replace("the tool answered with an error", "error", 1), run)
    if verdict.drifted:
        return Health(Condition.DRIFTED, verdict.why, run)
    if run.partial:
        return Health(Condition.PARTIAL, "only some of its steps have run", run)
    skipped = (step for step in run.steps if step.outcome is Outcome.SKIPPED and step.skip != SkipCause.WHEN)
    if reasons := {step.n: f"skipped: {step.reason}" for step in skipped}:
        return Health(Condition.READS_ONLY, _first_of(reasons), run)
    if verdict.compared:
        some = f"{verdict.compared} of {plural(len(run.steps), 'step')} compared"
        return Health(Condition.SAME, some if verdict.compared < len(run.steps) else "", run)
    return Health(Condition.PASSED, "nothing compared yet", run)


def _of_steps(run: RunRecord, verdict: RunVerdict) -> dict[int, Condition]:
    ran = (step for step in run.steps if step.outcome is not Outcome.SKIPPED)
    ended = {step.n: Condition.FAILED if step.outcome is Outcome.FAILED else Condition.PASSED for step in ran}
    return ended | dict.fromkeys(verdict.steps, Condition.DRIFTED)


def _was_cancelled(run: RunRecord) -> bool:
    return run.reason == "cancelled" and not run.count(Outcome.FAILED)


def _is_whole(run: RunRecord) -> bool:
    return not run.partial and not _was_cancelled(run)


def _is_of(file: SkillFile, run: RunRecord) -> bool:
    """Whether the skill is as it was in that run, but for its name."""
    with suppress(ReelierError):
        return run.sha256 == (file.skill if run.skill == file.name else with_name(file.skill, run.skill)).sha256
    return False


def _first_of(steps: Mapping[int, str]) -> str:
    more = f" (and {plural(len(steps) - 1, 'more step')})" if len(steps) > 1 else ""
    return next((f"{n}: {why}{more}" for n, why in steps.items()), "")


def _shown(text: str) -> str:
    return one_line(Redactor().text(text), 400)


class _Cache:
    """The verdicts of a skill's runs. They hold for one release, one text of the skill and one baseline."""

    def __init__(self, file: SkillFile, baseline: "Baseline") -> None:
        self._file = file
        self._place = "verdicts", f"{file.id.key}.json"
        self._mark = self._mark_of(baseline)
        self._known: dict[str, Json] = file.project.state.load_cache(self._mark, *self._place) or {}
        self._has_grown = False

    def __getitem__(self, run: RunRecord) -> RunVerdict:
        from reelier_tui.workspace.comparing import CannotTell, diff

        key = f"{run.id} {run.started.isoformat()}"
        if key in self._known:
            steps, compared = self._known[key]
            return RunVerdict(dict(steps), compared)
        try:
            report = diff(self._file, run=run)
        except CannotTell:
            return RunVerdict()
        then = self._numbers_in(run)
        failed = {step.n for step in run.steps if step.outcome is Outcome.FAILED}
        drifted = {then.get(entry.n or 0): _ROOT_OF_PATH.sub(r"\1", entry.explanation) for entry in report.drifted}
        verdict = RunVerdict({n: _shown(why) for n, why in drifted.items() if n and n not in failed}, report.compared)
        # The baseline may have been replaced in the meantime, and the results may be on their way to a new name.
        has_results = any(entry.after for entry in report.entries)
        if has_results and report.baseline and self._mark_of(report.baseline) == self._mark:
            self._known[key] = [[list(step) for step in verdict.steps.items()], verdict.compared]
            self._has_grown = True
        return verdict

    def save(self) -> None:
        if self._has_grown:
            kept = dict(list(self._known.items())[-_CACHED_RUNS:])
            self._file.project.state.save_cache(kept, self._mark, *self._place)

    def _numbers_in(self, run: RunRecord) -> Mapping[int, int]:
        """For each of today's steps, the number that it had in the run."""
        from reelier_tui.receipts.bodies import load_bodies
        from reelier_tui.skill.identity import StepKey, match_keys, step_keys

        file = self._file
        if run.sha256 == file.skill.sha256:
            return {step.n: step.n for step in run.steps}
        bodies = load_bodies(file.project.state, file.id, run)
        then = bodies.keys if bodies else [StepKey(step.server, step.tool, 0) for step in run.steps]
        return {new + 1: old + 1 for new, old in match_keys(then, step_keys(file.skill)).items()}

    def _mark_of(self, baseline: "Baseline") -> str:
        return hashlib.sha256(dump_json([self._file.skill.sha256, baseline.to_json()]).encode()).hexdigest()
