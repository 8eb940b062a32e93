"""Tells an outage or a lost login from a changed API, in what a run has stored."""

import re
from collections.abc import Sequence

from reelier_tui.receipts.record import Fault, Outcome, RunRecord, StepRecord
from reelier_tui.skill.failures import Cause, cause_in, cause_of
from reelier_tui.skill.result import Result

MEANINGS: dict[str, str] = {Cause.LOGIN: "a lost login", Cause.UNAVAILABLE: "an outage or a rate limit"}

_OUTAGES = (Fault.NO_CONNECTION, Fault.CONNECTION_LOST, Fault.TIMEOUT)
_NO_LOGIN = re.compile(r"the server .*? (?:needs a login|answered HTTP 40[13])")
_NO_ANSWER = re.compile(r"the server .*? cannot be reached|the login to .*? cannot be renewed just now")
_NO_START = re.compile(r"the server .*? did not start:")


def cause_of_step(step: StepRecord, results: Sequence[Result]) -> str:
    """The `Cause` of a step's drift, or empty. A record has none if it is of 0.1.0, or if the step passed."""
    if step.cause:
        return step.cause
    if step.fault in _OUTAGES:
        return Cause.UNAVAILABLE
    if step.fault == Fault.PROTOCOL_ERROR:
        return cause_in("\n".join(step.failures)) or ""
    suspects = results[-1:] if step.outcome is Outcome.FAILED else results
    return next(filter(None, (cause_of(result, is_http=step.tool.startswith("http.")) for result in suspects)), "")


def cause_of_abort(run: RunRecord) -> str:
    """The `Cause` for which a run was aborted, or empty. A record has only the reason's words."""
    if _NO_LOGIN.match(run.reason):
        return Cause.LOGIN
    if _NO_ANSWER.match(run.reason):
        return Cause.UNAVAILABLE
    not_started = _NO_START.match(run.reason)
    return (not_started and cause_in(run.reason[not_started.end() :])) or ""
