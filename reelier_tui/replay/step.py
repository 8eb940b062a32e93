"""One step, carried out: filled, let through the gate, sent and judged, for each item and until it holds."""

import asyncio
import json
import time
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration, one_line
from reelier_tui.base.values import Json, brief, type_name
from reelier_tui.receipts.bodies import Exchange, StepBodies
from reelier_tui.receipts.record import Outcome, StepRecord, Write
from reelier_tui.replay import required_grants
from reelier_tui.replay.checks import Judged, is_slow_to_judge, judge_result
from reelier_tui.replay.errors import Aborted, NoAnswer
from reelier_tui.replay.events import Event, Progress, Sending
from reelier_tui.replay.gate import NotGranted
from reelier_tui.replay.options import MAX_ITEMS
from reelier_tui.replay.plan import Plan
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import fill_arguments, origin

_PROGRESS_GAP = 0.05


@dataclass(frozen=True)
class Stage:
    """What the steps of one run share."""

    plan: Plan
    emit: Callable[[Event], None]
    before_write: Callable[[StepRecord], None]
    origins: set[str]
    """Those that the run has called."""


class _Skipped(Exception):
    pass


class StepRun:
    """`record` and `bodies` are true at every moment, so a cancel finds them ready."""

    def __init__(self, stage: Stage, step: Step, blank: StepRecord) -> None:
        self._stage = stage
        self._plan = stage.plan
        self._step = step
        self._route = stage.plan.routes.get(step.n)
        self._exchanges: list[Exchange] = []
        self._reported = 0.0
        self.record = replace(blank, reason="interrupted")
        self.binds: dict[str, Json] = {}

    @property
    def bodies(self) -> StepBodies:
        log = self._route.connection.log.take(ended=self.record.fault == "crash") if self._route else ""
        return StepBodies(tuple(self._exchanges), log and self._plan.redactor.text(log))

    async def perform(self, scope: Scope) -> None:
        try:
            judged = await (self._for_each(scope) if self._step.each else self._until_it_holds(scope, ""))
            passed = Outcome.PASSED if self._step.checks or self.record.items == 0 else Outcome.UNCHECKED
            self.binds = judged.binds
            outcome = Outcome.FAILED if judged.failures else passed
            self._note(outcome=outcome, reason="", fault=judged.fault, checks=judged.checks, failures=judged.failures)
        except _Skipped as skipped:
            self._note(outcome=Outcome.SKIPPED, reason=str(skipped))
        finally:
            self._note(ms=round(self._plan.watch.ms - self.record.offset_ms, 2))

    def _note(self, **fields: Json) -> None:
        self.record = replace(self.record, **fields)

    async def _for_each(self, scope: Scope) -> Judged:
        assert self._step.each
        name, source = self._step.each
        items = scope.values[source]
        if not isinstance(items, list):
            return Judged(None, failures=(f"each needs a list, and {source} is a {type_name(items)}",), fault="each")
        if len(items) > MAX_ITEMS:
            failure = f"{source} has {len(items):,} items, and each takes at most {MAX_ITEMS}"
            return Judged(None, failures=(failure,), fault="each")
        self._note(items=len(items))
        lists: dict[str, Json] = {bind.name: [] for bind in self._step.binds}
        judged = Judged(None)
        for index, item in enumerate(items, 1):
            label = f"{name} = {brief(self._plan.redactor.value(item), 60)}"
            self._report(f"{index}/{len(items)}  {label}")
            with_item = replace(scope, values=ChainMap({name: item}, scope.values))  # type: ignore[arg-type]
            judged = await self._until_it_holds(with_item, label)
            if judged.failures:
                return judged._replace(failures=tuple(f"item {index} ({label}): {text}" for text in judged.failures))
            for bound, value in judged.binds.items():
                lists[bound].append(value)
        return judged._replace(binds=lists)

    async def _until_it_holds(self, scope: Scope, item: str) -> Judged:
        until, began = self._step.until, time.monotonic()
        while True:
            sent = len(self._exchanges)
            judged = await self._once(scope, item)
            left = until.seconds - (time.monotonic() - began) if until else 0
            if not until or not judged.failures or left <= 0 or judged.fault in ("crash", "bad request"):
                return judged
            pause = min(until.every, left)
            self._reported = 0
            self._report(f"attempt {self.record.attempts}: {judged.failures[0]}; again in {duration(pause * 1000)}")
            await asyncio.sleep(pause)
            del self._exchanges[sent:]
            self._note(attempts=self.record.attempts + 1)

    async def _once(self, scope: Scope, item: str) -> Judged:
        step, redactor = self._step, self._plan.redactor
        try:
            args = fill_arguments(step.tool, step.args, scope) if step.holes else step.args
            destination = origin(args["url"]) if step.is_http else ""
            json.dumps(args, ensure_ascii=False).encode()
        except (ReelierError, UnicodeError) as error:
            problem = error.message if isinstance(error, ReelierError) else "its arguments hold a lone surrogate"
            return Judged(None, failures=(redactor.text(problem),), fault="bad request")
        if step.holes:
            redactor.learn_from(args)
        request = Exchange(redactor.value(args), None, item, ok=False)
        self._exchanges.append(request)
        read = await self._admit(args, request, destination) is Effect.READ
        self._stage.emit(Sending(step.n, request))
        if not read:
            failure = ("the run ended before the answer came",)
            intent = replace(self.record, outcome=Outcome.FAILED, failures=failure, fault="interrupted", reason="")
            intent = replace(intent, write=Write.MAY_HAVE_HAPPENED)
            self._stage.before_write(intent)
            self.record = intent
        try:
            result = await self._send(args, destination, read=read)
        except NoAnswer as fault:
            if not fault.left:
                self._note(write=None)
            return Judged(None, failures=(redactor.text(str(fault)),), fault=fault.fault)
        if not read and result.status != HTTPStatus.GATEWAY_TIMEOUT:
            self._note(write=Write.SENT)
        if is_slow_to_judge(step, result):
            judged = await asyncio.to_thread(judge_result, self._plan, step, result, scope)
        else:
            judged = judge_result(self._plan, step, result, scope)
        self._exchanges[-1] = request._replace(result=judged.shown, ok=not judged.failures)
        return judged

    async def _admit(self, args: dict[str, Json], request: Exchange, destination: str) -> Effect:
        """The last word of the gate, on the arguments as they will be sent."""
        plan, step = self._plan, self._step
        verdict = plan.verdicts[step.n]
        try:
            if step.holes:
                server = destination.partition("://")[2] or plan.server_of(step, args)
                verdict = await plan.gate.decide(step, server, args, self._route)
            if destination and step.holes and not verdict.skip:
                strange = (
                    required_grants.host_is_from_result(plan.skill, step) and destination not in self._stage.origins
                )
                following = (
                    [required_grants.to_follow(required_grants.as_asked(step, destination, plan.scope.env))]
                    if strange
                    else []
                )
                await plan.gate.require([*following, *plan.to_send(step, destination)])
        except NotGranted as error:
            raise Aborted(f"step {step.n}: {error.message}") from None
        if verdict.effect != self.record.effect:
            self._note(effect=verdict.effect)
        if verdict.skip:
            raise _Skipped(verdict.skip)
        if verdict.confirm and not await plan.gate.confirmed(step, request.args, verdict.confirm):
            raise _Skipped(f"{verdict.confirm}, and not confirmed")
        return verdict.effect

    async def _send(self, args: dict[str, Json], destination: str, *, read: bool) -> Result:
        seconds = self._step.timeout or self._plan.options.timeout
        if self._route:
            try:
                return await self._route.connection.call(self._route.tool, args, seconds, self._report)
            finally:
                self._plan.redactor.learn(self._route.connection.authorization)
        self._stage.origins.add(destination)
        return await self._plan.setting.connections.http.call(self._step.tool, args, seconds=seconds, read=read)

    def _report(self, text: str) -> None:
        if (now := time.monotonic()) - self._reported >= _PROGRESS_GAP:
            self._reported = now
            self._stage.emit(Progress(self._step.n, one_line(self._plan.redactor.text(text))))
