"""A replay, as a stream of events that ends in a stored receipt."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from datetime import UTC, datetime

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Bodies, StepBodies, save_bodies
from reelier_tui.receipts.record import Outcome, RunRecord, Status, StepRecord, Write
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.events import Event, Finished, Paused, StepFinished, StepStarted
from reelier_tui.replay.options import Options
from reelier_tui.replay.plan import Plan, RunContext
from reelier_tui.replay.step import Stage, StepRun
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Effect, Skill, Step

_IN_DOUBT = "an earlier write of this run may have happened, so no more are sent"
_HELD = (Outcome.PASSED, Outcome.UNCHECKED)


class Replay:
    def __init__(
        self, skill: Skill, options: Options, setting: RunContext, stored: Callable[[Finished], None] = lambda _: None
    ) -> None:
        self.skill = skill
        self._plan = Plan(skill, options, setting)
        self._stored = stored
        self._journal = setting.journal
        self._queue: asyncio.Queue[Event | None] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._turns: int | None = None
        """How many more steps may start. None is all."""
        self._turn = asyncio.Event()
        self._steps: list[StepRecord] = []
        self._journaled = 0
        self._bodies: dict[int, StepBodies] = {}
        self._values: dict[str, Json] = {}
        self._id = os.urandom(8).hex()
        self._started = datetime.now(UTC)
        self._ending = False
        self._in_doubt = False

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
        """Let so many more steps start, and then pause. None lets all."""
        self._turns = steps
        self._turn.set()

    async def _run(self) -> None:
        reason = ""
        try:
            self._journal.recover()
            await self._plan.prepare(self._queue.put_nowait)
            self._check_history()
            if self._plan.writes:
                self._open_journal()
            await self._walk()
        except asyncio.CancelledError:
            reason = "cancelled"
        except Aborted as error:
            reason = self._plan.redactor.text(str(error))
        except ReelierError as error:
            if not self._steps and not self._journal.is_open:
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
        plan = self._plan
        self._values = dict(plan.scope.values)
        scope = replace(plan.scope, values=self._values)
        stage = Stage(plan, self._queue.put_nowait, self._before_write, set())
        plan.watch.start()
        broken = min(plan.breaches, default=None)
        halt = f"step {broken} cannot run" if broken and not plan.options.keep_going else ""
        for step in self.skill.steps:
            blank = self._blank(step)
            if skip := plan.verdicts[step.n].skip:
                self._add(replace(blank, reason=skip))
            elif breach := plan.breaches.get(step.n):
                problem = plan.redactor.text(breach.message)
                self._add(replace(blank, outcome=Outcome.FAILED, fault=breach.fault, failures=(problem,)))
            elif skip := halt or self._unmet(step):
                self._add(replace(blank, reason=skip))
            else:
                await self._wait_for_turn(step)
                self._queue.put_nowait(StepStarted(step.n))
                run = StepRun(stage, step, replace(blank, offset_ms=plan.watch.ms))
                try:
                    await run.perform(scope)
                finally:
                    self._add(run.record, run.bodies)
                if run.record.effect != Effect.READ and self._journal.is_open:
                    self._in_doubt |= run.record.write is Write.MAY_HAVE_HAPPENED
                    self._write_down()
                self._values.update(run.binds)
                if run.record.outcome is Outcome.FAILED and not plan.options.keep_going:
                    halt = f"step {step.n} failed"

    def _unmet(self, step: Step) -> str:
        if self._in_doubt and self._plan.verdicts[step.n].effect is not Effect.READ:
            return _IN_DOUBT
        for n in sorted(self.skill.dependencies(step)):
            if (outcome := self._steps[n - 1].outcome) in (Outcome.FAILED, Outcome.SKIPPED):
                return f"needs step {n}, which {'failed' if outcome is Outcome.FAILED else 'is skipped'}"
        return ""

    async def _wait_for_turn(self, step: Step) -> None:
        while self._turns == 0:
            self._queue.put_nowait(Paused(step.n))
            self._turn.clear()
            with self._plan.watch.stopped():
                await self._turn.wait()
        if self._turns is not None:
            self._turns -= 1

    def _check_history(self) -> None:
        history = self._plan.setting.history
        path = history.state.writable("runs", history.file.name)
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ReelierError("a receipt cannot be added here", path=path, remedy="Check its owner and permissions.")

    def _open_journal(self) -> None:
        if not self._journal.is_open:
            try:
                self._journal.open(self._record("the process died during the run"))
            except ReelierError as error:
                raise Aborted(error.message, path=error.path, remedy=error.remedy) from None

    def _before_write(self, intent: StepRecord) -> None:
        if self._in_doubt:
            raise Aborted(_IN_DOUBT)
        self._open_journal()
        self._write_down(intent)

    def _write_down(self, *intent: StepRecord) -> None:
        self._journal.note([*self._steps[self._journaled :], *intent])
        self._journaled = len(self._steps)

    def _add(self, record: StepRecord, bodies: StepBodies | None = None) -> None:
        self._steps.append(record)
        if bodies:
            self._bodies[record.n] = bodies
        self._queue.put_nowait(StepFinished(record, bodies or StepBodies()))

    def _blank(self, step: Step) -> StepRecord:
        title, effect = self._plan.redactor.text(step.title), self._plan.verdicts[step.n].effect
        return StepRecord(step.n, title, Outcome.SKIPPED, server=step.server, tool=step.tool, effect=effect)

    def _unreached(self) -> list[StepRecord]:
        return [
            replace(self._blank(step), reason=self._plan.verdicts[step.n].skip or "the run ended before it")
            for step in self.skill.steps[len(self._steps) :]
        ]

    def _record(self, reason: str) -> RunRecord:
        skill, options = self.skill, self._plan.options
        steps = (*self._steps, *self._unreached())
        if not reason and all(step.outcome is Outcome.SKIPPED for step in steps):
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
            path=self._plan.setting.history.skill.path,
            sha256=skill.sha256,
            reason=reason,
            as_of=self._plan.scope.clock.now.astimezone(UTC) if options.as_of else None,
            partial=options.up_to is not None and options.up_to < len(steps),
            notes=("the manifest was ignored",) if options.ignore_manifest and skill.manifest else (),
            recorded_ms=recorded_ms,
            recorded_tokens=recorded_tokens,
        )

    def _finish(self, reason: str) -> None:
        for step in self._unreached():
            self._add(step)
        record, history = self._record(reason), self._plan.setting.history
        done = (step for step in self.skill.steps if self._steps[step.n - 1].outcome in _HELD)
        bound = {bind.name for step in done for bind in step.binds}
        outputs = {output.name: self._values[output.name] for output in self.skill.outputs if output.name in bound}
        bodies = Bodies(self._bodies, tuple(step_keys(self.skill)), self._plan.redactor.value(outputs))
        try:
            save_bodies(history.state, history.skill, record, bodies)
        except ReelierError:
            record = replace(record, notes=(*record.notes, "its results could not be saved"))
        finished = Finished(self._journal.finish(record), bodies)
        self._stored(finished)
        self._queue.put_nowait(finished)


def _count(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None
