"""`each`: one call for each item of a list."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation, failure
from reelier_tui.replay.events import ItemFinished, ItemsChosen
from reelier_tui.replay.items import chosen_items
from reelier_tui.replay.loops.loop import Body
from reelier_tui.replay.loops.writes import LoopedWrite
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect


async def for_each(caller: Caller, body: Body, scope: Scope, _: str) -> Evaluation:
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
        body = writes.send_next
    lists: dict[str, Json] = {bind.name: [] for bind in step.binds}
    last = Evaluation(None)
    for number, item in enumerate(items, 1):
        label = item.label(progress.redactor.value)
        progress.report(f"{number}/{len(items)}  {label}")
        last = await body(item.scope, label)
        progress.emit(ItemFinished(step.n, number - 1))
        if last.failures:
            return last._replace(failures=tuple(f"item {number} ({label}): {text}" for text in last.failures))
        for bound, value in last.binds.items():
            lists[bound].append(value)
    return last._replace(binds=lists)
