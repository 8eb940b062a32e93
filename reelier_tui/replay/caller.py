"""One call of a step: filled, let through the gate, sent and checked."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import Fault, Outcome, SkipCause, StepRecord, Write
from reelier_tui.replay.admission import Admission
from reelier_tui.replay.checks import Evaluation, ResultChecker, failure, is_slow_to_check
from reelier_tui.replay.errors import NoAnswer
from reelier_tui.replay.events import Sending
from reelier_tui.replay.progress import StepProgress
from reelier_tui.replay.routes import Route
from reelier_tui.replay.skips import Skip, Skipped
from reelier_tui.replay.transport.connections import Connections
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import fill_arguments, origin


@dataclass(frozen=True)
class Services:
    """What every call of one run goes through."""

    admission: Admission
    checker: ResultChecker
    connections: Connections
    before_write: Callable[[StepRecord], None]
    """Puts the step's record on disk, as it would stand if the process died during the write."""
    timeout: float


class Request(NamedTuple):
    """A filled call."""

    args: dict[str, Json]
    origin: str
    """Where an HTTP call goes. Empty for MCP."""
    shown: Exchange
    """The call as it is shown and stored: redacted, and with no result yet."""


class Caller:
    def __init__(self, step: Step, route: Route | None, progress: StepProgress, services: Services) -> None:
        self.step = step
        self.progress = progress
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
        return await self.send(request, await self.admit(request), scope)

    def fill(self, scope: Scope, item: str) -> Request:
        step = self.step
        try:
            args = fill_arguments(step.tool, step.args, scope) if step.holes else step.args
            destination = origin(args["url"]) if step.is_http else ""
            json.dumps(args, ensure_ascii=False).encode()
        except UnicodeError:
            raise ReelierError("its arguments hold a lone surrogate") from None
        if step.holes:
            self._redactor.learn_from(args)
        return Request(args, destination, Exchange(self._redactor.value(args), None, item, ok=False))

    async def admit(self, request: Request) -> Effect:
        """The effect with which the call may be sent. Raises Skipped if it may not."""
        admission = self._services.admission
        verdict = await admission.verdict(self.step, self._route, request.args, request.origin)
        if verdict.effect != self.progress.record.effect:
            self.progress.note(effect=verdict.effect)
        if verdict.skip:
            raise Skipped(verdict.skip)
        if verdict.confirm and not await admission.confirmed(self.step, request.shown.args, verdict.confirm):
            raise Skipped(Skip(SkipCause.UNCONFIRMED, f"{verdict.confirm}, and not confirmed"))
        return verdict.effect

    async def send(self, request: Request, effect: Effect, scope: Scope) -> Evaluation:
        """Send an admitted call, which is the last of the step's exchanges, and check its result."""
        progress, read = self.progress, effect is Effect.READ
        progress.emit(Sending(self.step.n, request.shown))
        if not read:
            self._note_intent()
        try:
            result = await self._transmit(request, read=read)
        except NoAnswer as error:
            if not error.left:
                progress.note(write=None)
            return failure(error.fault, self._redactor.text(str(error)))
        if not read and result.status != HTTPStatus.GATEWAY_TIMEOUT:
            progress.note(write=Write.SENT)
        check = self._services.checker.check
        if is_slow_to_check(self.step, result):
            evaluation = await asyncio.to_thread(check, self.step, result, scope)
        else:
            evaluation = check(self.step, result, scope)
        progress.exchanges[-1] = request.shown._replace(result=evaluation.shown, ok=not evaluation.failures)
        return evaluation

    def _note_intent(self) -> None:
        intent = replace(
            self.progress.record,
            outcome=Outcome.FAILED,
            failures=("the run ended before the answer came",),
            fault=Fault.INTERRUPTED,
            reason="",
            write=Write.MAY_HAVE_HAPPENED,
        )
        self._services.before_write(intent)
        self.progress.record = intent

    async def _transmit(self, request: Request, *, read: bool) -> Result:
        seconds = self.step.timeout or self._services.timeout
        if route := self._route:
            try:
                return await route.connection.call(route.tool, request.args, seconds, self.progress.report)
            finally:
                self._redactor.learn(route.connection.authorization)
        self._services.admission.note_call(request.origin)
        return await self._services.connections.http.call(self.step.tool, request.args, seconds=seconds, read=read)
