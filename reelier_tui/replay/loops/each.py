"""`each`: one call for each item of a list. Reads go side by side, and their results keep the list's order."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation, failure
from reelier_tui.replay.events import ItemFinished, ItemsChosen
from reelier_tui.replay.items import Item, chosen_items
from reelier_tui.replay.loops.loop import Body
from reelier_tui.replay.loops.writes import LoopedWrite
from reelier_tui.replay.skips import Skipped
from reelier_tui.replay.transport.pace import CROWDED, Stopped
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect

_MAY_BE_OF_CROWDING = (Fault.TIMEOUT, Fault.CRASH, Fault.CONNECTION_LOST)


async def for_each(body: Body, caller: Caller, scope: Scope, _: str) -> Evaluation:
    step, progress = caller.step, caller.progress
    try:
        items = chosen_items(step, scope)
    except ReelierError as error:
        return failure(Fault.EACH, progress.redactor.text(error.message))
    progress.note(items=len(items))
    progress.items = items
    progress.emit(ItemsChosen(step.n, len(items)))
    if step.effect is not Effect.READ:
        writes = LoopedWrite(caller)
        if refusal := await writes.prepare(items):
            return refusal
        body = writes.send
    return await _Round(body, caller, items).run()


class _Round:
    """One pass over the items. It ends as it would one at a time: with the first in the list that does not hold."""

    def __init__(self, body: Body, caller: Caller, items: Sequence[Item]) -> None:
        self._body = body
        self._caller = caller
        self._items = items
        self._unbegun = enumerate(items)
        self._begun: dict[int, str] = {}
        """The labels of the items that have begun and not ended."""
        self._binds: dict[int, dict[str, Json]] = {}
        self._problems: dict[int, Evaluation | Skipped | ReelierError] = {}
        self._last = Evaluation(None)

    async def run(self) -> Evaluation:
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(self._caller.pace.jobs, len(self._items))):
                workers.create_task(self._work())
        if self._problems:
            return self._first_problem()
        in_order = [self._binds[index] for index in range(len(self._items))]
        names = (bind.name for bind in self._caller.step.binds)
        return self._last._replace(binds={name: [binds[name] for binds in in_order] for name in names})

    async def _work(self) -> None:
        pace = self._caller.pace
        with suppress(Stopped):
            for index, item in self._unbegun:
                pace.check(index)
                try:
                    await self._take(index, item)
                except (Skipped, ReelierError) as refusal:
                    # Earlier items stop too, so that none asks again for what was just refused.
                    self._problems[index] = refusal
                    pace.stop()

    async def _take(self, index: int, item: Item) -> None:
        caller, progress = self._caller.for_item(index), self._caller.progress
        self._begun[index] = label = item.label(progress.redactor.value)
        self._report()
        try:
            evaluation = await self._body(caller, item.scope, label)
        finally:
            del self._begun[index]
        progress.emit(ItemFinished(caller.step.n, index))
        if evaluation.failures:
            self._problems[index] = evaluation
            caller.pace.stop(after=index)
            return
        self._binds[index] = evaluation.binds
        caller.pace.note_held(index)
        if index == len(self._items) - 1:
            self._last = evaluation
        if self._begun and len(self._binds) + len(self._begun) == len(self._items):
            self._report(always=True)

    def _report(self, *, always: bool = False) -> None:
        """Name the item that has been waited for longest."""
        text = f"{len(self._binds) + 1}/{len(self._items)}  {next(iter(self._begun.values()))}"
        self._caller.progress.report(text, always=always)

    def _first_problem(self) -> Evaluation:
        progress, index = self._caller.progress, min(self._problems)
        progress.end_at(index)
        if isinstance(problem := self._problems[index], Exception):
            raise problem
        label = self._items[index].label(progress.redactor.value)
        hint = CROWDED * (self._caller.pace.has_overlapped and problem.fault in _MAY_BE_OF_CROWDING)
        return problem._replace(
            failures=tuple(f"item {index + 1} ({label}): {text}{hint}" for text in problem.failures)
        )
