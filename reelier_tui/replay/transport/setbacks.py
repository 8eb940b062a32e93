"""Which answers to a read are faults that may pass, and which of those tell a loop to slow down."""

import re
from typing import NamedTuple

from reelier_tui.replay.errors import NoAnswer
from reelier_tui.replay.retries import TRANSIENT_STATUSES, retry_after
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Step
from reelier_tui.skill.result import Result

_SAYS_RATE_LIMIT = r"(?i)rate.?limit|too many (?:\w+ )?requests|throttled|\b(?:http|status|code|error)\W{0,4}429\b"
_LOOKED_AT = 600


class Setback(NamedTuple):
    """A fault that may pass."""

    what: str
    retry_after: float | None
    is_rate_limit: bool
    """Whether it tells a loop to slow down."""
    would_pass: bool = False
    """Whether the step could take it for an answer, as one that asserts only `status < 500` would a 429."""


def setback_of(step: Step, answer: Result | NoAnswer, scope: Scope, *, side_by_side: bool) -> Setback | None:
    """None if another try would not help, or the step expects this answer.

    Calls that go side by side may bring a rate limit on themselves. So for them an error that only words one counts
    too, as a tool's must, and an assertion that merely admits it does not expect it.
    """
    if not isinstance(answer, Result):
        is_limit = side_by_side and (answer.retry_after is not None or _says_rate_limit(str(answer)))
        return Setback(str(answer), answer.retry_after, is_limit) if answer.transient or is_limit else None
    if (answer.status or 0) < 400:
        return None
    asked = retry_after(answer.headers.get("retry-after"))
    is_limit = side_by_side and (answer.status == 429 or asked is not None or _says_rate_limit(answer.body or ""))
    if not (is_limit or (step.is_http and answer.status in TRANSIENT_STATUSES)):
        return None
    checks = [check for check in step.checks if check.path.root == "status"]
    is_admitted = all(check.evaluate(answer, scope).ok for check in checks)
    is_asked_for = not all(check.evaluate(Result(200), scope).ok for check in checks)
    if checks and is_admitted and (is_asked_for or not side_by_side):
        return None
    what = f"status {answer.status}" if step.is_http else "a rate limit"
    return Setback(what, asked, is_limit, is_admitted and (step.is_http or bool(checks)))


def _says_rate_limit(message: str) -> bool:
    return bool(re.search(_SAYS_RATE_LIMIT, message[:_LOOKED_AT]))
