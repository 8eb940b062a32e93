"""What a stored run's steps did, by the numbers that those steps have now."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from itertools import islice
from typing import TypeVar

from reelier_tui.drift.baseline import Baseline, Observed, is_same_time
from reelier_tui.receipts.bodies import KEPT_RUNS, Bodies, load_bodies
from reelier_tui.receipts.record import RunRecord, StepRecord
from reelier_tui.skill.identity import StepKey, match_keys, step_keys
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.sidecars import RECORDING, load_evidence, observed_in, recorded_in

T = TypeVar("T")


def observed_by(file: SkillFile, run: RunRecord) -> Mapping[int, Observed]:
    """What each step did in a run, by the steps' current numbers."""
    bodies = load_bodies(file.project.state, file.id, run)
    return _renumbered(file, run, bodies, observed_in(run, bodies))


def records_of(file: SkillFile, run: RunRecord) -> Mapping[int, StepRecord]:
    bodies = None if run.sha256 == file.skill.sha256 else load_bodies(file.project.state, file.id, run)
    return _renumbered(file, run, bodies, {step.n: step for step in run.steps})


def _renumbered(file: SkillFile, run: RunRecord, bodies: Bodies | None, by_step: Mapping[int, T]) -> Mapping[int, T]:
    """The values of a run's steps, by the numbers that those steps have now."""
    if run.sha256 == file.skill.sha256:
        return by_step
    then = bodies.keys if bodies else [StepKey(step.server, step.tool, 0) for step in run.steps]
    matched = match_keys(then, step_keys(file.skill))
    return {new + 1: by_step[old + 1] for new, old in matched.items() if old + 1 in by_step}


def baseline_data(file: SkillFile, baseline: Baseline | None) -> Mapping[int, Observed]:
    """The data that a baseline was made from, where this machine still has it."""
    if baseline is None:
        return {}

    @cache
    def data_of(at: datetime | None) -> Mapping[int, Observed]:
        if at is None and baseline.source == RECORDING:
            evidence = load_evidence(file)
            return recorded_in(file, evidence) if evidence else {}
        runs = islice(file.history.newest_first(), KEPT_RUNS)
        return next((observed_by(file, run) for run in runs if is_same_time(at or baseline.at, run.started)), {})

    return {n: seen for n, step in baseline.expected(file.skill).items() if (seen := data_of(step.at).get(n))}
