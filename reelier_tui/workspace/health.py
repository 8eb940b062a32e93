"""How a skill is doing, by its latest runs. It reads from disk: call it off the event loop."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, Status
from reelier_tui.workspace.library import SkillFile, with_name
from reelier_tui.workspace.verdicts import (
    SEARCHED_RUNS,
    RunVerdict,
    first_of,
    is_whole,
    redacted_line,
    run_verdicts,
    was_cancelled,
)

RECENT_RUNS = 8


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


def health_of(file: SkillFile) -> Health:
    try:
        return _health(file)
    except ReelierError as error:
        line = f"line {error.line}: " if error.line else ""
        return Health(Condition.BROKEN, redacted_line(line + error.message if error is file.error else str(error)))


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
    if runs and not any(map(is_whole, runs)):
        runs += islice(filter(is_whole, islice(records, SEARCHED_RUNS)), 1)
    passed = [run for run in runs if run.passed]
    verdicts = dict(zip(map(id, passed), run_verdicts(file, passed), strict=True))
    judged = [_of_run(run, verdicts.get(id(run), RunVerdict())) for run in runs]
    health = _leading(file, judged)
    if (run := health.run) and _is_of(file, run):
        health = health._replace(steps=_of_steps(run, verdicts.get(id(run), RunVerdict())))
    if doubt := journal.doubt():
        health = health._replace(condition=Condition.IN_DOUBT, why=doubt)
    recent = tuple(one.condition for one in reversed(judged[:RECENT_RUNS]))
    return health._replace(why=redacted_line(health.why), latest=runs[0] if runs else None, recent=recent)


def _leading(file: SkillFile, judged: Sequence[Health]) -> Health:
    """Of the runs, newest first, the one that speaks for the skill. A step that passes alone hides nothing."""
    parts: dict[object, Health] = {}
    whole = None
    for health in judged:
        if (run := health.run) and is_whole(run):
            whole = health
            break
        if run and run.partial and not was_cancelled(run) and _is_of(file, run):
            parts.setdefault((run.only, run.up_to), health)
    if whole and whole.run and not _is_of(file, whole.run):
        run, ended = whole.run, whole.condition
        was = "" if ended.is_healthy else f", which {ended.label.lower()}: {whole.why}"
        whole = Health(Condition.CHANGED, f"edited since run {run.number}{was}", run)
    worse = [part for part in parts.values() if whole is None or part.condition is not Condition.PARTIAL]
    never = Health(Condition.NOT_RUN, "no run of it has been whole" if judged else "")
    return min([*filter(None, [whole]), *worse], key=lambda health: health.condition.rank, default=never)


def _of_run(run: RunRecord, verdict: RunVerdict) -> Health:
    if was_cancelled(run):
        return Health(Condition.PARTIAL, "cancelled", run)
    if run.status is Status.ABORTED:
        return Health(Condition.ABORTED, run.reason, run)
    if not run.passed:
        failed = {step.n: "; ".join(step.failures) for step in run.steps if step.outcome is Outcome.FAILED}
        return Health(Condition.FAILED, first_of(failed).replace("the tool answered with an error", "error", 1), run)
    if verdict.drifted:
        return Health(Condition.DRIFTED, verdict.why, run)
    if run.partial:
        return Health(Condition.PARTIAL, "only some of its steps have run", run)
    skipped = (step for step in run.steps if step.outcome is Outcome.SKIPPED and step.skip != SkipCause.WHEN)
    if reasons := {step.n: f"skipped: {step.reason}" for step in skipped}:
        return Health(Condition.READS_ONLY, first_of(reasons), run)
    if verdict.compared:
        some = f"{verdict.compared} of {plural(len(run.steps), 'step')} compared"
        return Health(Condition.SAME, some if verdict.compared < len(run.steps) else "", run)
    return Health(Condition.PASSED, "nothing compared yet", run)


def _of_steps(run: RunRecord, verdict: RunVerdict) -> dict[int, Condition]:
    ran = (step for step in run.steps if step.outcome is not Outcome.SKIPPED)
    ended = {step.n: Condition.FAILED if step.outcome is Outcome.FAILED else Condition.PASSED for step in ran}
    return ended | dict.fromkeys(verdict.steps, Condition.DRIFTED)


def _is_of(file: SkillFile, run: RunRecord) -> bool:
    """Whether the skill is as it was in that run, but for its name."""
    with suppress(ReelierError):
        return run.sha256 == (file.skill if run.skill == file.name else with_name(file.skill, run.skill)).sha256
    return False
