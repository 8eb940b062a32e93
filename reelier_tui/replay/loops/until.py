"""`until`: repeat a read until its checks hold, or its time is up."""

import asyncio
import time

from reelier_tui.base.text import duration
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation
from reelier_tui.replay.loops.loop import Body
from reelier_tui.skill.holes import Scope

_FINAL = (Fault.CRASH, Fault.BAD_REQUEST)
"""The faults that waiting cannot mend."""


async def until_it_holds(caller: Caller, body: Body, scope: Scope, item: str) -> Evaluation:
    until, progress, began = caller.step.until, caller.progress, time.monotonic()
    assert until
    while True:
        sent = len(progress.exchanges)
        last = await body(scope, item)
        left = until.seconds - (time.monotonic() - began)
        if not last.failures or left <= 0 or last.fault in _FINAL:
            return last
        pause, attempts = min(until.every, left), progress.record.attempts
        progress.report(f"attempt {attempts}: {last.failures[0]}; again in {duration(pause * 1000)}", always=True)
        await asyncio.sleep(pause)
        del progress.exchanges[sent:]
        progress.note(attempts=attempts + 1)
