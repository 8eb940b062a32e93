"""One call of a step: filled, let through the gate, sent and checked."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import Fault, Outcome, SkipCause, StepRecord, Write
from reelier_tui.replay import fate
from reelier_tui.replay.admission import Admission
from reelier_tui.replay.checks import Evaluation, ResultChecker, failure, is_slow_to_check
from reelier_tui.replay.errors import NoAnswer
from reelier_tui.replay.events import Answered, Sending
from reelier_tui.replay.gate import Verdict
from reelier_tui.replay.inputs import for_one_call, weak_secrets
from reelier_tui.replay.options import TIMEOUT
from reelier_tui.replay.progress import StepProgress
from reelier_tui.replay.retries import pause_before
from reelier_tui.replay.routes import Route
from reelier_tui.replay.skips import Skip, Skipped
from reelier_tui.replay.transport.connections import Connections
from reelier_tui.replay.transport.pace import CROWDED, Pace
from reelier_tui.replay.transport.setbacks import setback_of
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import fill_arguments, origin

if TYPE_CHECKING:
    from reelier_tui.replay.transport.cookies import Jar


class WriteLog(Protocol):
    def before_write(self, intent: StepRecord) -> None:
        """Put the step's record on disk, as it would stand if the process died during the write."""

    def before_item(self, n: int, index: int) -> None:
        """Put on disk that a looped write's item is about to go, and so that those before it were answered."""


@dataclass(frozen=True)
class Services:
    """What every call of one run goes through."""

    admission: Admission
    checker: ResultChecker
    connections: Connections
    log: WriteLog
    timeout: float | None
    retries: int
    inputs: Mapping[str, Json]
    jar: "Jar | None" = None


class Request(NamedTuple):
    """A filled call."""

    args: dict[str, Json]
    origin: str
    """Where an HTTP call goes. Empty for MCP."""
    shown: Exchange
    """The call as it is shown and stored: redacted, and with no result yet."""
    scope: Scope
    """What it was filled from."""


class Caller:
    def __init__(self, step: Step, route: Route | None, progress: StepProgress, services: Services, jobs: int) -> None:
        self.step = step
        self.progress = progress
        self.inputs = services.inputs
        self._route = route
        self._services = services
        self._redactor = progress.redactor
        self.lane = progress.new_lane()
        self.pace = Pace(jobs)
        self._admitting, self._checking = asyncio.Lock(), asyncio.Lock()

    def for_item(self, index: int) -> "Caller":
        """A caller with a lane of its own, which shares all else with the other items' callers."""
        own = copy(self)
        own.lane = self.progress.new_lane(index)
        return own

    async def call(self, scope: Scope, item: str) -> Evaluation:
        """Fill, admit and send one call. `item` labels it within a loop."""
        try:
            request = self.fill(scope, item)
        except ReelierError as error:
            return failure(Fault.BAD_REQUEST, self._redactor.text(error.message))
        return await self.send(request, await self.admit(request))

    def fill(
        self, scope: Scope, item: str, arguments: Callable[[Scope], dict[str, Json]] | None = None, page: int = 0
    ) -> Request:
        """`arguments` fills them for a page, in place of the action as it is written."""
        step, scope = self.step, for_one_call(scope)
        try:
            if arguments:
                args = arguments(scope)
            else:
                args = fill_arguments(step.tool, step.args, scope) if step.holes else step.args
            destination = origin(args["url"]) if step.is_http else ""
            json.dumps(args, ensure_ascii=False).encode()
        except UnicodeError:
            raise ReelierError("its arguments hold a lone surrogate") from None
        if args is not step.args:
            self._redactor.learn_from(args)
        shown = self._redactor.arguments(args, weak_secrets(step, scope))
        return Request(args, destination, Exchange(shown, None, item, False, page), scope)

    async def verdict(self, request: Request) -> Verdict:
        verdict = await self._services.admission.verdict(self.step, self._route, request.args, request.origin)
        if verdict.effect != self.progress.record.effect:
            self.progress.note(effect=verdict.effect)
        return verdict

    async def confirm(self, shown_args: Mapping[str, Json], why: str) -> None:
        """Raises Skipped unless a person confirms the call."""
        if not await self._services.admission.confirmed(self.step, shown_args, why):
            raise Skipped(Skip(SkipCause.UNCONFIRMED, f"{why}, and not confirmed"))

    async def admit(self, request: Request) -> Verdict:
        """The verdict with which the call may be sent. Raises Skipped if it may not."""
        # One item at a time, so that the others find the answer to a question and do not ask it too.
        async with self._admitting:
            self.pace.check(self.lane.item)
            try:
                verdict = await self.verdict(request)
                if verdict.skip:
                    raise Skipped(verdict.skip)
                if verdict.confirm:
                    await self.confirm(request.shown.args, verdict.confirm)
            except BaseException:
                self.lane.exchanges.append(request.shown)
                raise
        return verdict

    async def send(self, request: Request, verdict: Verdict, index: int | None = None) -> Evaluation:
        """Send an admitted call, and check its result."""
        try:
            result = await self.fetch(request, verdict, index)
        except NoAnswer as error:
            return failure(error.fault, self._redactor.text(str(error)))
        check = partial(self._services.checker.check, is_write=verdict.effect is not Effect.READ)
        return self._noted(request, await self._evaluate([result], lambda: check(self.step, result, request.scope)))

    async def fetch(self, request: Request, verdict: Verdict, index: int | None = None) -> Result:
        """Send an admitted call, or raise NoAnswer. `index` is that of its item in a looped write."""
        if verdict.effect is Effect.READ:
            if verdict.overruled:
                # It may yet be a write, so it does not go while an earlier item can still fail.
                await self.pace.wait_for_earlier(self.lane.item)
            return await self._read(request, alone=verdict.overruled)
        self._note_sending(request)
        self._note_intent(index)
        try:
            result = await self._transmit(request, read=False)
        except NoAnswer as error:
            if not error.left:
                self.progress.note_write(None, index)
            raise
        if not fate.is_unknown(result):
            self.progress.note_write(Write.SENT, index)
        return result

    async def check_page(self, request: Request, page: Result, scope: Scope, *, only_status: bool) -> Evaluation:
        check = partial(self._services.checker.check_page, self.step, page, scope, only_status=only_status)
        return self._noted(request, await self._evaluate([page], check))

    async def check_list(self, pages: Sequence[Result], scope: Scope, last: Evaluation) -> Evaluation:
        return await self._evaluate(pages, partial(self._services.checker.check_list, self.step, pages, scope, last))

    async def _evaluate(self, results: Sequence[Result], check: Callable[[], Evaluation]) -> Evaluation:
        if not is_slow_to_check(self.step, results):
            return check()
        # Several at once would use up each other's time limits.
        async with self._checking:
            return await asyncio.to_thread(check)

    def _note_sending(self, request: Request) -> None:
        self.progress.emit(Sending(self.step.n, request.shown, len(self.lane.exchanges), self.lane.item))
        self.lane.exchanges.append(request.shown)

    def _noted(self, request: Request, evaluation: Evaluation) -> Evaluation:
        exchanges = self.lane.exchanges
        exchanges[-1] = request.shown._replace(result=evaluation.shown, ok=not evaluation.failures)
        self.progress.emit(Answered(self.step.n, exchanges[-1], len(exchanges) - 1, self.lane.item))
        return evaluation

    def _note_intent(self, index: int | None) -> None:
        progress, log, before = self.progress, self._services.log, self.progress.record
        failures = ("the run ended before the answer came",)
        progress.note(outcome=Outcome.FAILED, failures=failures, fault=Fault.INTERRUPTED, reason="")
        progress.note_write(Write.MAY_HAVE_HAPPENED, index)
        try:
            if index:
                log.before_item(self.step.n, index)
            else:
                log.before_write(progress.whole_record())
        except ReelierError:
            progress.note_write(None, index)
            progress.record = before
            raise

    async def _read(self, request: Request, *, alone: bool) -> Result:
        """Send a read, and send it again after a fault that may pass."""
        pace, item, retry = self.pace, self.lane.item, 0
        while True:
            async with pace.turn(item, alone=alone) as width:
                if retry:
                    self.progress.note(attempts=self.progress.record.attempts + 1)
                else:
                    self._note_sending(request)
                answer = await self._try_read(request)
            retry += 1
            setback = setback_of(self.step, answer, request.scope, side_by_side=pace.jobs > 1)
            pause = pause_before(retry, setback.retry_after) if setback else None
            if setback and setback.is_rate_limit:
                pace.slow_down(pause or 0, width)
                # It has few tries, so it does not spend them competing with the other items.
                alone = True
            if not setback or pause is None or retry > self._services.retries:
                if isinstance(answer, NoAnswer):
                    raise answer
                if setback and setback.is_rate_limit and setback.would_pass and pace.has_overlapped:
                    raise NoAnswer(Fault.ERROR_STATUS, f"the server kept to its rate limit ({setback.what}){CROWDED}")
                return answer
            self.progress.report(f"{setback.what}; again in {duration(pause * 1000)}", always=True)
            await pace.pause(item, pause)

    async def _try_read(self, request: Request) -> Result | NoAnswer:
        was_sent, self.lane.was_sent = self.lane.was_sent, True
        try:
            return await self._transmit(request, read=True)
        except NoAnswer as error:
            self.lane.was_sent = was_sent or error.left
            return error

    async def _transmit(self, request: Request, *, read: bool) -> Result:
        configured = self._route.connection.server.timeout if self._route else None
        seconds = self.step.timeout or self._services.timeout or configured or TIMEOUT
        if route := self._route:
            try:
                return await route.connection.call(route.tool, request.args, seconds, self.progress.report, read=read)
            finally:
                self._redactor.learn(route.connection.authorization)
        self._services.admission.note_call(request.origin)
        http, jar = self._services.connections.http, self._services.jar
        return await http.call(self.step.tool, request.args, seconds=seconds, read=read, jar=jar)
