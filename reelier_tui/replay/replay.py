"""A replay, as a stream of events that ends in a stored receipt."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.receipts.record import Fault, Outcome, SkipCause
from reelier_tui.replay.admission import Admission
from reelier_tui.replay.caller import Caller, Services
from reelier_tui.replay.checks import ResultChecker
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.events import Event, Finished, Paused, StepStarted
from reelier_tui.replay.options import Options
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.progress import StepProgress
from reelier_tui.replay.recorder import RunRecorder
from reelier_tui.replay.skips import IN_DOUBT, Skip, needs_step
from reelier_tui.replay.step import run_step
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect, Skill, Step


class Replay:
    """One run of a skill. Iterating over `events` carries it out."""

    def __init__(
        self, skill: Skill, options: Options, context: RunContext, stored: Callable[[Finished], None] = lambda _: None
    ) -> None:
        self.skill = skill
        self._options = options
        self._context = context
        self._plan = Plan(skill, options, context)
        self._stored = stored
        self._queue: asyncio.Queue[Event | None] = asyncio.Queue()
        self._emit = self._queue.put_nowait
        self._recorder = RunRecorder(self._plan, context.history, context.journal, self._emit)
        self._task: asyncio.Task[None] | None = None
        self._turns: int | None = None
        """How many more steps may start before the run pauses. None means no limit."""
        self._turn = asyncio.Event()
        self._values: dict[str, Json] = {}
        self._ending = False

    async def events(self) -> AsyncGenerator[Event, None]:
        """Ends with Finished. A ReelierError in its place is a problem of usage, and leaves no record."""
        self._task = task = asyncio.create_task(self._run())
        task.add_done_callback(lambda _: self._queue.put_nowait(None))
        try:
            while (event := await self._queue.get()) is not None:
                yield event
        finally:
            self.cancel()
            await asyncio.wait([task])
        if task.cancelled():
            raise ReelierError("cancelled before the run began")
        task.result()

    def cancel(self) -> None:
        if self._task and not self._ending:
            self._ending = True
            self._task.cancel()

    @property
    def paused(self) -> bool:
        return self._turns is not None

    def advance(self, steps: int | None) -> None:
        """Let this many more steps start, and then pause. None runs to the end."""
        self._turns = steps
        self._turn.set()

    async def _run(self) -> None:
        reason = ""
        try:
            self._context.journal.recover()
            await self._plan.prepare(self._emit)
            self._recorder.begin()
            await self._walk()
        except asyncio.CancelledError:
            reason = "cancelled"
        except Aborted as error:
            reason = self._plan.redactor.text(str(error))
        except ReelierError as error:
            if not self._recorder.has_begun:
                error.message = self._plan.redactor.text(error.message)
                raise
            reason = self._plan.redactor.text(str(error))
        except Exception as error:
            # What was sent must reach a record, and the lock be let go, whatever went wrong.
            self._ending = True
            self._finish(f"Reelier itself failed ({type(error).__name__})")
            raise
        self._ending = True
        self._finish(reason)

    async def _walk(self) -> None:
        plan, recorder, keep_going = self._plan, self._recorder, self._options.keep_going
        self._values = dict(plan.scope.values)
        scope = replace(plan.scope, values=self._values)
        services = Services(
            Admission(self.skill, plan.gate, plan.verdicts, plan.sending),
            ResultChecker(plan.redactor, plan.learn),
            self._context.connections,
            recorder.before_write,
            self._options.timeout,
        )
        plan.watch.start()
        broken = min(plan.breaches, default=None)
        halt = Skip(SkipCause.HALTED, f"step {broken} cannot run") if broken and not keep_going else None
        for step in self.skill.steps:
            if skip := plan.verdicts[step.n].skip:
                recorder.add(recorder.skipped(step, skip))
            elif breach := plan.breaches.get(step.n):
                failures = (plan.redactor.text(breach.message),)
                recorder.add(
                    replace(recorder.blank(step), outcome=Outcome.FAILED, fault=breach.fault, failures=failures)
                )
            elif skip := halt or self._unmet(step):
                recorder.add(recorder.skipped(step, skip))
            else:
                await self._wait_for_turn(step)
                await self._perform(step, scope, services)
                if recorder.steps[step.n].outcome is Outcome.FAILED and not keep_going:
                    halt = Skip(SkipCause.HALTED, f"step {step.n} failed")

    async def _perform(self, step: Step, scope: Scope, services: Services) -> None:
        recorder, watch, redactor = self._recorder, self._plan.watch, self._plan.redactor
        route = self._plan.routes.get(step.n)
        self._emit(StepStarted(step.n))
        progress = StepProgress(replace(recorder.blank(step), offset_ms=watch.ms), self._emit, redactor)
        try:
            self._values.update(await run_step(Caller(step, route, progress, services), scope))
        finally:
            progress.note(ms=round(watch.ms - progress.record.offset_ms, 2))
            log = route.connection.log.take(ended=progress.record.fault == Fault.CRASH) if route else ""
            recorder.add(progress.record, StepBodies(tuple(progress.exchanges), log and redactor.text(log)))
        recorder.after_step(progress.record)

    def _unmet(self, step: Step) -> Skip | None:
        """Why the outcomes of earlier steps rule this one out."""
        if self._recorder.in_doubt and self._plan.verdicts[step.n].effect is not Effect.READ:
            return IN_DOUBT
        for n in sorted(self.skill.dependencies(step)):
            if (outcome := self._recorder.steps[n].outcome) in (Outcome.FAILED, Outcome.SKIPPED):
                return needs_step(n, failed=outcome is Outcome.FAILED)
        return None

    async def _wait_for_turn(self, step: Step) -> None:
        while self._turns == 0:
            self._emit(Paused(step.n))
            self._turn.clear()
            with self._plan.watch.stopped():
                await self._turn.wait()
        if self._turns is not None:
            self._turns -= 1

    def _finish(self, reason: str) -> None:
        finished = self._recorder.finish(reason, self._values)
        self._stored(finished)
        self._emit(finished)
