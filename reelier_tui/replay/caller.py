"""One call of a step: filled, let through the gate, sent and checked."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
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
from reelier_tui.replay.retries import is_transient, pause_before, retry_after
from reelier_tui.replay.routes import Route
from reelier_tui.replay.skips import Skip, Skipped
from reelier_tui.replay.transport.connections import Connections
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
    def __init__(self, step: Step, route: Route | None, progress: StepProgress, services: Services) -> None:
        self.step = step
        self.progress = progress
        self.inputs = services.inputs
        self._route = route
        self._services = services
        self._redactor = progress.redactor

    async def call(self, scope: Scope, item: str) -> Evaluation:
        """Fill, admit and send one call. `item` labels it within a loop."""
        try:
            request = self.fill(scope, item)
        except ReelierError as error:
            return failure(Fault.BAD_REQUEST, self._redactor.text(error.message))
        self.progress.exchanges.append(request.shown)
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

    async def admit(self, request: Request) -> Effect:
        """The effect with which the call may be sent. Raises Skipped if it may not."""
        verdict = await self.verdict(request)
        if verdict.skip:
            raise Skipped(verdict.skip)
        if verdict.confirm:
            await self.confirm(request.shown.args, verdict.confirm)
        return verdict.effect

    async def send(self, request: Request, effect: Effect, index: int | None = None) -> Evaluation:
        """Send an admitted call, which is the last of the step's exchanges, and check its result."""
        try:
            result = await self.fetch(request, effect, index)
        except NoAnswer as error:
            return failure(error.fault, self._redactor.text(str(error)))
        check = partial(self._services.checker.check, is_write=effect is not Effect.READ)
        return self._noted(request, await self._evaluate([result], lambda: check(self.step, result, request.scope)))

    async def fetch(self, request: Request, effect: Effect, index: int | None = None) -> Result:
        """Send an admitted call, or raise NoAnswer. `index` is that of its item in a looped write."""
        progress, read = self.progress, effect is Effect.READ
        progress.emit(Sending(self.step.n, request.shown, len(progress.exchanges) - 1))
        if not read:
            self._note_intent(index)
        try:
            result = await (self._read(request) if read else self._transmit(request, read=False))
        except NoAnswer as error:
            if not read and not error.left:
                progress.note_write(None, index)
            raise
        if not read and not fate.is_unknown(result):
            progress.note_write(Write.SENT, index)
        return result

    async def check_page(self, request: Request, page: Result, scope: Scope, *, only_status: bool) -> Evaluation:
        check = partial(self._services.checker.check_page, self.step, page, scope, only_status=only_status)
        return self._noted(request, await self._evaluate([page], check))

    async def check_list(self, pages: Sequence[Result], scope: Scope, last: Evaluation) -> Evaluation:
        return await self._evaluate(pages, partial(self._services.checker.check_list, self.step, pages, scope, last))

    async def _evaluate(self, results: Sequence[Result], check: Callable[[], Evaluation]) -> Evaluation:
        return await asyncio.to_thread(check) if is_slow_to_check(self.step, results) else check()

    def _noted(self, request: Request, evaluation: Evaluation) -> Evaluation:
        exchanges = self.progress.exchanges
        exchanges[-1] = request.shown._replace(result=evaluation.shown, ok=not evaluation.failures)
        self.progress.emit(Answered(self.step.n, exchanges[-1], len(exchanges) - 1))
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

    async def _read(self, request: Request) -> Result:
        """Send a read, and send it again after a fault that may pass."""
        retry = 0
        while True:
            retry += 1
            may_retry = retry <= self._services.retries
            try:
                result = await self._transmit(request, read=True)
            except NoAnswer as error:
                fault, pause = str(error), pause_before(retry, error.retry_after)
                if not (may_retry and error.transient) or pause is None:
                    raise
            else:
                if not (may_retry and is_transient(self.step, result, request.scope)):
                    return result
                fault, pause = (
                    f"status {result.status}",
                    pause_before(retry, retry_after(result.headers.get("retry-after"))),
                )
                if pause is None:
                    return result
            self.progress.report(f"{fault}; again in {duration(pause * 1000)}", always=True)
            await asyncio.sleep(pause)
            self.progress.note(attempts=self.progress.record.attempts + 1)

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
