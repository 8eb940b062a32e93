"""A replay, as a stream of events that ends in a stored receipt."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.events import Event, Finished, Paused
from reelier_tui.replay.options import Options
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.recorder import RunRecorder
from reelier_tui.replay.walk import Walk
from reelier_tui.skill.model import Skill, Step


class Replay:
    """One run of a skill. Iterating over `events` carries it out."""

    def __init__(
        self, skill: Skill, options: Options, context: RunContext, stored: Callable[[Finished], None] = lambda _: None
    ) -> None:
        self.skill = skill
        self._context = context
        self._plan = Plan(skill, options, context)
        self._stored = stored
        self._queue: asyncio.Queue[Event | None] = asyncio.Queue()
        self._emit = self._queue.put_nowait
        self._recorder = RunRecorder(
            self._plan, context.history, context.journal, self._emit, trial=bool(context.trial)
        )
        self._task: asyncio.Task[None] | None = None
        self._turns: int | None = None
        """How many more steps may start before the run pauses. None means no limit."""
        self._turn = asyncio.Event()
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
            await Walk(self._plan, self._context, self._recorder, self._emit, self._wait_for_turn).run()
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

    async def _wait_for_turn(self, step: Step) -> None:
        while self._turns == 0:
            self._emit(Paused(step.n))
            self._turn.clear()
            with self._plan.watch.stopped():
                await self._turn.wait()
        if self._turns is not None:
            self._turns -= 1

    def _finish(self, reason: str) -> None:
        finished = self._recorder.finish(reason)
        self._stored(finished)
        self._emit(finished)
