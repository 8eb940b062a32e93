"""Where the view goes when a run has ended."""

from reelier_tui.receipts.record import Outcome, SkipCause, Status
from reelier_tui.tui.views.replay.detail import Tab
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.steps import Row


def landing(run: Run) -> tuple[Row, Tab | None]:
    """The row and the tab of what matters most: a failure, a drift, unsent writes, or the output.

    No tab means the one that is shown.
    """
    if n := run.failed_at:
        calls = run.calls(n)
        return Row(n, calls.telling if calls.are_repeated and calls[calls.telling].failed else None), Tab.CHECKS
    if run.record and run.record.status is Status.ABORTED and (n := _first_unreached(run)):
        return Row(n), Tab.CHECKS
    unsent = run.unsent
    if n := run.refused_at or min(run.drifts, default=0) or next((step.n for step in unsent if step.items), 0):
        return Row(n), Tab.CHECKS
    last = Row(max((n for n, step in run.steps.items() if step.outcome is not Outcome.SKIPPED), default=1))
    if run.bodies and run.bodies.outputs:
        return last, Tab.OUTPUT
    return (Row(unsent[0].n), Tab.CHECKS) if unsent else (last, None)


def _first_unreached(run: Run) -> int:
    skipped = (step for step in run.steps.values() if step.outcome is Outcome.SKIPPED)
    return next((step.n for step in skipped if step.skip not in (SkipCause.GATE, SkipCause.WHEN)), 0)
