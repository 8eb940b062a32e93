"""The receipt of a run as it grows, with the journal that keeps it true if the process dies."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Bodies, StepBodies, save_bodies
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, Status, StepRecord, Write
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.events import Event, Finished, StepFinished
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.skips import IN_DOUBT, NOT_REACHED, Skip
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Effect, Step


class RunRecorder:
    def __init__(
        self, plan: Plan, history: History, journal: Journal, emit: Callable[[Event], None], *, trial: bool = False
    ) -> None:
        self.steps: dict[int, StepRecord] = {}
        """The records of the steps that have ended, by number."""
        self.in_doubt = False
        """Whether a write of this run may or may not have happened."""
        self.outputs: dict[str, Json] = {}
        self.withheld: dict[int, dict[str, Json]] = {}
        self.binds_from: tuple[int, ...] = ()
        self._plan = plan
        self._skill = plan.skill
        self._history = history
        self._journal = journal
        self._emit = emit
        self._trial = trial
        self._bodies: dict[int, StepBodies] = {}
        self._unjournaled: list[StepRecord] = []
        self._id = os.urandom(8).hex()
        self._started = datetime.now(UTC)

    @property
    def has_begun(self) -> bool:
        """Whether the run must leave a record, whatever ends it."""
        return bool(self.steps) or self._journal.is_open

    def begin(self) -> None:
        """Make sure that the receipt can be stored, before anything is sent."""
        path = self._history.state.writable("runs", self._history.file.name)
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ReelierError("a receipt cannot be added here", path=path, remedy="Check its owner and permissions.")
        if self._plan.writes:
            self._open_journal()

    def blank(self, step: Step) -> StepRecord:
        """The record of a step before anything is known of how it went."""
        title, effect = self._plan.redactor.text(step.title), self._plan.verdicts[step.n].effect
        return StepRecord(step.n, title, Outcome.SKIPPED, server=step.server, tool=step.tool, effect=effect)

    def skipped(self, step: Step, skip: Skip) -> StepRecord:
        return replace(self.blank(step), reason=skip.text, skip=skip.cause)

    def add(self, record: StepRecord, bodies: StepBodies | None = None) -> None:
        self.steps[record.n] = record
        self._unjournaled.append(record)
        if bodies:
            self._bodies[record.n] = bodies
        self._emit(StepFinished(record, bodies or StepBodies()))

    def before_write(self, intent: StepRecord) -> None:
        if self.in_doubt:
            raise Aborted(IN_DOUBT.text)
        self._open_journal()
        self._flush(intent)

    def before_item(self, n: int, index: int) -> None:
        self._journal.note_item(n, index)

    def after_step(self, record: StepRecord) -> None:
        """Put a write's outcome on disk in place of its intent."""
        if record.effect != Effect.READ and self._journal.is_open:
            self.in_doubt |= record.write is Write.MAY_HAVE_HAPPENED
            self._flush()

    def finish(self, reason: str) -> Finished:
        """Store the record and the bodies. `reason` says why the run was aborted, and is empty if it was not."""
        for unreached in self._unreached():
            self.add(unreached)
        skill, record = self._skill, self._record(reason)
        outputs = {output.name: self.outputs[output.name] for output in skill.outputs if output.name in self.outputs}
        shown = self._plan.redactor.value(outputs)
        masked = {name: value for name, value in outputs.items() if value != shown.get(name)}
        masked = self._plan.redactor.value(masked, nulls=False)
        bodies = Bodies(self._bodies, tuple(step_keys(skill)), shown, masked, self.withheld)
        if self._trial and not self._journal.is_open:
            return Finished(record, bodies)
        try:
            save_bodies(self._history.state, self._history.skill, record, bodies)
        except ReelierError:
            record = replace(record, notes=(*record.notes, "its results could not be saved"))
        return Finished(self._journal.finish(record), bodies)

    def _open_journal(self) -> None:
        if not self._journal.is_open:
            try:
                self._journal.open(self._record("the process died during the run"))
            except ReelierError as error:
                raise Aborted(error.message, path=error.path, remedy=error.remedy) from None

    def _flush(self, *intent: StepRecord) -> None:
        self._journal.note([*self._unjournaled, *intent])
        self._unjournaled.clear()

    def _unreached(self) -> list[StepRecord]:
        steps = (step for step in self._skill.steps if step.n not in self.steps)
        return [self.skipped(step, self._plan.verdicts[step.n].skip or NOT_REACHED) for step in steps]

    def _record(self, reason: str) -> RunRecord:
        skill, options = self._skill, self._plan.options
        steps = (*self.steps.values(), *self._unreached())
        if not reason and all(step.outcome is Outcome.SKIPPED and step.skip != SkipCause.WHEN for step in steps):
            reason = "no step ran"
        failed = any(step.outcome is Outcome.FAILED for step in steps)
        recorded_ms, recorded_tokens = (_count(skill.meta(key)) for key in ("recorded_ms", "recorded_tokens"))
        return RunRecord(
            skill=skill.name,
            started=self._started,
            finished=datetime.now(UTC),
            status=Status.ABORTED if reason else Status.FAILED if failed else Status.PASSED,
            steps=steps,
            ms=self._plan.watch.ms,
            id=self._id,
            path=self._history.skill.path,
            sha256=skill.sha256,
            reason=reason,
            as_of=self._plan.scope.clock.now.astimezone(UTC) if options.as_of else None,
            partial=options.up_to is not None or options.only is not None,
            up_to=options.up_to,
            only=options.only,
            binds_from=self.binds_from,
            trial=self._trial,
            writes_allowed=self._plan.writes,
            notes=("the manifest was ignored",) if options.ignore_manifest and skill.manifest else (),
            recorded_ms=recorded_ms,
            recorded_tokens=recorded_tokens,
        )


def _count(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None
