"""Takes a run's steps in order, and settles for each whether it is carried out, skipped or failed unsent."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.receipts.record import Fault, Outcome, SkipCause, StepRecord
from reelier_tui.replay.admission import Admission
from reelier_tui.replay.caller import Caller, Services
from reelier_tui.replay.checks import ResultChecker
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.events import Event, StepStarted
from reelier_tui.replay.items import false_condition
from reelier_tui.replay.old_binds import OldBinds
from reelier_tui.replay.outputs import outputs_from
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.preview import planned_write, planned_writes
from reelier_tui.replay.progress import StepProgress
from reelier_tui.replay.recorder import RunRecorder
from reelier_tui.replay.skips import IN_DOUBT, Skip, needs_step, not_when
from reelier_tui.replay.step import run_step
from reelier_tui.skill.model import Effect, Step

_HELD = (Outcome.PASSED, Outcome.UNCHECKED)


class Walk:
    def __init__(
        self,
        plan: Plan,
        context: RunContext,
        recorder: RunRecorder,
        emit: Callable[[Event], None],
        wait_for_turn: Callable[[Step], Awaitable[None]],
    ) -> None:
        self._plan = plan
        self._history = context.history
        self._trial = context.trial
        self._recorder = recorder
        self._emit = emit
        self._wait_for_turn = wait_for_turn
        self._values: dict[str, Json] = dict(plan.scope.values)
        self._scope = replace(plan.scope, values=self._values)
        self._halt: Skip | None = None
        jar = None
        if plan.skill.keeps_cookies:
            from reelier_tui.replay.transport.cookies import Jar

            jar = Jar(plan.redactor.learn)
        self._services = Services(
            Admission(plan.skill, plan.gate, plan.verdicts, plan.sending),
            ResultChecker(plan.redactor, plan.learn, plan.secrets),
            context.connections,
            recorder,
            plan.options.timeout,
            plan.options.retries,
            plan.scope.values,
            jar,
        )

    async def run(self) -> None:
        plan, recorder, halts = self._plan, self._recorder, not self._plan.options.keep_going
        plan.watch.start()
        if plan.breaches and halts:
            self._halt = Skip(SkipCause.HALTED, f"step {min(plan.breaches)} cannot run")
        for step in plan.skill.steps:
            if not (self._halt or plan.verdicts[step.n].skip or step.n in plan.breaches or self._unmet(step)):
                await plan.catch_up(step)
            if record := self._settled_unsent(step):
                recorder.add(record)
            else:
                await self._wait_for_turn(step)
                await self._perform(step)
            if recorder.steps[step.n].outcome is Outcome.FAILED and halts:
                self._halt = self._halt or Skip(SkipCause.HALTED, f"step {step.n} failed")

    def _settled_unsent(self, step: Step) -> StepRecord | None:
        """The record of a step that makes no call. None if it is to be carried out."""
        plan, recorder = self._plan, self._recorder
        if skip := plan.verdicts[step.n].skip:
            return self._refused(step, skip)
        if breach := plan.breaches.get(step.n):
            return self._failed(step, breach.fault, breach.message)
        if skip := self._halt or self._unmet(step):
            return recorder.skipped(step, skip)
        try:
            self._take_old_binds(step)
        except ReelierError as error:
            return self._failed(step, Fault.OLD_BINDS, error.message)
        try:
            return self._not_due(step)
        except ReelierError as error:
            return self._failed(step, Fault.WHEN, error.message)

    def _refused(self, step: Step, skip: Skip) -> StepRecord:
        """The record of a step that the plan skips, with what the run has shown since about what it would do."""
        recorder, unmet = self._recorder, self._unmet(step)
        if unmet and unmet.cause is SkipCause.WHEN and skip.cause is not SkipCause.NOT_CHOSEN:
            return recorder.skipped(step, unmet)
        record = recorder.skipped(step, skip)
        looped_write = step.each is not None and step.effect is not Effect.READ
        if skip.cause is not SkipCause.GATE or unmet:
            return record
        if not step.repetition and step.effect is not Effect.READ:
            # A run does not ask for the inputs of a step that it skips.
            with suppress(ReelierError):
                recorder.withheld[step.n] = planned_write(step, self._scope, self._plan.redactor)
        if not (looped_write or step.conditions):
            return record
        try:
            self._take_old_binds(step)
            if (not_due := self._not_due(step)) or not looped_write:
                return not_due or record
            writes = planned_writes(step, self._scope, self._plan.redactor)
        except ReelierError as error:
            return replace(record, reason=f"{skip.text}. It would fail: {self._plan.redactor.text(error.message)}")
        return replace(record, items=len(writes), item_writes=writes)

    def _not_due(self, step: Step) -> StepRecord | None:
        condition = false_condition(step, self._scope)
        return condition and self._recorder.skipped(step, not_when(self._plan.redactor.text(condition.text)))

    def _failed(self, step: Step, fault: Fault, message: str) -> StepRecord:
        failures = (self._plan.redactor.text(message),)
        return replace(self._recorder.blank(step), outcome=Outcome.FAILED, fault=fault, failures=failures)

    def _unmet(self, step: Step) -> Skip | None:
        """Why the outcomes of earlier steps rule this one out."""
        if self._recorder.in_doubt and self._plan.verdicts[step.n].effect is not Effect.READ:
            return IN_DOUBT
        needed = (self._recorder.steps[n] for n in sorted(self._plan.dependencies(step)))
        unmet = [record for record in needed if record.outcome not in _HELD]
        if record := next((record for record in unmet if record.skip != SkipCause.WHEN), None):
            return needs_step(record.n, failed=record.outcome is Outcome.FAILED)
        return needs_step(unmet[0].n)._replace(cause=SkipCause.WHEN) if unmet else None

    def _take_old_binds(self, step: Step) -> None:
        plan = self._plan
        if plan.options.only is None or not plan.skill.sources[step.n]:
            return
        old = OldBinds(plan.skill, self._history, plan.scope, self._trial)
        try:
            values = old.of(step)
            old.refuse_masked(step, values)
        finally:
            self._recorder.binds_from = old.runs
        self._values.update(values)
        self._services.admission.old_binds = old.source

    async def _perform(self, step: Step) -> None:
        plan, recorder = self._plan, self._recorder
        route = plan.routes.get(step.n)
        self._emit(StepStarted(step.n))
        progress = StepProgress(replace(recorder.blank(step), offset_ms=plan.watch.ms), self._emit, plan.redactor)
        is_side_by_side = step.each and step.effect is Effect.READ and not plan.skill.goes_one_at_a_time(step)
        caller = Caller(step, route, progress, self._services, plan.options.jobs if is_side_by_side else 1)
        try:
            self._values.update(await run_step(caller, self._scope))
            self._note_outputs(step, progress)
        finally:
            progress.note(ms=round(plan.watch.ms - progress.record.offset_ms, 2))
            log = route.connection.log.take(ended=progress.record.fault == Fault.CRASH) if route else ""
            progress.mask_again()
            record = progress.whole_record()
            recorder.add(record, StepBodies(progress.exchanges, log and plan.redactor.text(log)))
        recorder.after_step(record)

    def _note_outputs(self, step: Step, progress: StepProgress) -> None:
        if progress.record.outcome not in _HELD:
            return
        try:
            self._recorder.outputs.update(outputs_from(self._plan.skill, step, self._scope, progress.items))
        except ReelierError as error:
            failures = (self._plan.redactor.text(error.message),)
            progress.note(outcome=Outcome.FAILED, fault=Fault.CHECK, failures=failures)
