"""`until`: repeat a read until its checks hold, or its time is up."""

import time

from reelier_tui.base.text import duration
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation
from reelier_tui.replay.loops.loop import Body
from reelier_tui.skill.holes import Scope

_FINAL = (Fault.CRASH, Fault.BAD_REQUEST)
"""The faults that waiting cannot mend."""


async def until_it_holds(body: Body, caller: Caller, scope: Scope, item: str) -> Evaluation:
    until, progress, began = caller.step.until, caller.progress, time.monotonic()
    assert until
    attempts = 0
    while True:
        attempts += 1
        last = await body(caller, scope, item)
        left = until.seconds - (time.monotonic() - began)
        if not last.failures or left <= 0 or last.fault in _FINAL:
            return last
        pause = min(until.every, left)
        progress.report(f"attempt {attempts}: {last.failures[0]}; again in {duration(pause * 1000)}", always=True)
        await caller.pace.pause(caller.lane.item, pause)
        caller.lane.exchanges.clear()
        progress.note(attempts=progress.record.attempts + 1)
