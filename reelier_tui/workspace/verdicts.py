"""How a skill's runs compare with its baseline. It reads from disk: call it off the event loop."""

import hashlib
import re
import threading
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.record import Outcome, RunRecord
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.drift.baseline import Baseline

SEARCHED_RUNS = 200
"""How far back to look for a whole run, behind partial and cancelled ones."""
_CACHED_RUNS = 100
_ROOT_OF_PATH = re.compile(r"(^|; )(?:json|structured)\.")
_judging: dict[Path, threading.Lock] = {}
"""By skill. Several panes ask for a new run's verdict at once, and all but the first then find it in the cache."""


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
        return first_of(self.steps)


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
    whole = next(filter(is_whole, islice(file.history.newest_first(), SEARCHED_RUNS)), None)
    changed = max(filter(None, (baseline.at, *(step.at for step in baseline.steps))), default=None)
    since = min(changed, whole.started) if changed and whole else None
    with _judging.setdefault(file.path, threading.Lock()):
        cache = _Cache(file, baseline)
        is_old = [since and (since - run.started).total_seconds() > 0.001 for run in runs]
        verdicts = [RunVerdict() if old else cache[run] for run, old in zip(runs, is_old, strict=True)]
        cache.save()
    return verdicts


def was_cancelled(run: RunRecord) -> bool:
    return run.reason == "cancelled" and not run.count(Outcome.FAILED)


def is_whole(run: RunRecord) -> bool:
    return not run.partial and not was_cancelled(run)


def first_of(steps: Mapping[int, str]) -> str:
    more = f" (and {plural(len(steps) - 1, 'more step')})" if len(steps) > 1 else ""
    return next((f"{n}: {why}{more}" for n, why in steps.items()), "")


def redacted_line(text: str) -> str:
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

        # As it is stored, so that a run is the same one before and after it is read back.
        key = f"{run.id} {run.started.isoformat(timespec='milliseconds')}"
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
        verdict = RunVerdict(
            {n: redacted_line(why) for n, why in drifted.items() if n and n not in failed}, report.compared
        )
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
