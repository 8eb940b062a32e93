"""`each`: one call for each item of a list."""

from reelier_tui.base.values import Json, brief, type_name
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation, failure
from reelier_tui.replay.loops.loop import Body
from reelier_tui.replay.options import MAX_ITEMS
from reelier_tui.skill.holes import Scope


async def for_each(caller: Caller, body: Body, scope: Scope, _: str) -> Evaluation:
    step, progress = caller.step, caller.progress
    assert step.each
    name, source = step.each.item, step.each.items
    items = scope.values[source]
    if not isinstance(items, list):
        return failure(Fault.EACH, f"each needs a list, and {source} is a {type_name(items)}")
    if len(items) > MAX_ITEMS:
        return failure(Fault.EACH, f"{source} has {len(items):,} items, and each takes at most {MAX_ITEMS}")
    progress.note(items=len(items))
    lists: dict[str, Json] = {bind.name: [] for bind in step.binds}
    last = Evaluation(None)
    for index, item in enumerate(items, 1):
        label = f"{name} = {brief(progress.redactor.value(item), 60)}"
        progress.report(f"{index}/{len(items)}  {label}")
        last = await body(scope.with_values({name: item}), label)
        if last.failures:
            return last._replace(failures=tuple(f"item {index} ({label}): {text}" for text in last.failures))
        for bound, value in last.binds.items():
            lists[bound].append(value)
    return last._replace(binds=lists)
