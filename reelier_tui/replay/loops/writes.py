"""A write under `each`: all its calls are filled and judged before the first is sent."""

from collections.abc import Sequence

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.record import Fault, ItemWrite, Write
from reelier_tui.replay.caller import Caller, Request
from reelier_tui.replay.checks import Evaluation, failure
from reelier_tui.replay.gate import Verdict
from reelier_tui.replay.items import Item
from reelier_tui.replay.skips import Skipped
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect


class LoopedWrite:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._requests: list[Request] = []

    async def prepare(self, items: Sequence[Item]) -> Evaluation | None:
        """Returns the failure, if an item cannot be sent. Raises Skipped if the step may not be."""
        caller, progress = self._caller, self._caller.progress
        for number, item in enumerate(items, 1):
            try:
                self._requests.append(caller.fill(item.scope, item.label(progress.redactor.value)))
            except ReelierError as error:
                label, why = item.label(progress.redactor.value), progress.redactor.text(error.message)
                return failure(Fault.BAD_REQUEST, f"item {number} ({label}): {why}. None was sent")
        progress.item_writes = [ItemWrite(request.shown.item, request.shown.args) for request in self._requests]
        confirm = ""
        for number, request in enumerate(self._requests, 1):
            verdict = await caller.verdict(request)
            if verdict.skip:
                raise Skipped(verdict.skip._replace(text=f"{verdict.skip.text} (item {number}: {request.shown.item})"))
            confirm = verdict.confirm
        if confirm:
            await caller.confirm({"calls": [request.shown.args for request in self._requests]}, confirm)
        return None

    async def send(self, caller: Caller, _: Scope, __: str) -> Evaluation:
        progress, index = caller.progress, caller.lane.item
        last = await caller.send(self._requests[index], Verdict(Effect.WRITE), index)
        if not last.failures and progress.record.write is Write.MAY_HAVE_HAPPENED:
            return last._replace(failures=("it may have happened, so no more are sent",), fault=Fault.EACH)
        return last
