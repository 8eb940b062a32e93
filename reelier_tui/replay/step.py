"""Carrying out one step: its call inside its loops, and the outcome in its record."""

from functools import partial

from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Outcome
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.loops.loop import Body
from reelier_tui.replay.loops.table import LOOPS
from reelier_tui.replay.skips import Skipped, aborting
from reelier_tui.skill.holes import Scope


async def run_step(caller: Caller, scope: Scope) -> dict[str, Json]:
    """Returns the values that the step bound."""
    step, progress = caller.step, caller.progress
    body: Body = Caller.call
    for bullet, loop in reversed(LOOPS):
        if step.all(bullet):
            body = partial(loop, body)
    try:
        last = await body(caller, scope, "")
    except Skipped as skipped:
        progress.note(outcome=Outcome.SKIPPED, reason=skipped.skip.text, skip=skipped.skip.cause)
        if skipped.skip.remedy:
            raise Aborted(aborting(step.n, skipped.skip)) from None
        return {}
    passed = Outcome.PASSED if step.checks or progress.record.items == 0 else Outcome.UNCHECKED
    outcome = Outcome.FAILED if last.failures else passed
    progress.note(outcome=outcome, reason="", fault=last.fault, checks=last.checks, failures=last.failures)
    progress.note(cause=last.cause)
    return last.binds
