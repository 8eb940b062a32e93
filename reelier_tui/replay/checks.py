"""Evaluating a step's assertions and binds on one result."""

from collections.abc import Callable
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.checks import Checked, describe
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Step
from reelier_tui.skill.result import Result


class Evaluation(NamedTuple):
    """How a call, or a loop of calls, went."""

    shown: Result | None
    """The last result, redacted."""
    checks: tuple[Checked, ...] = ()
    binds: dict[str, Json] = {}  # noqa: RUF012
    failures: tuple[str, ...] = ()
    fault: str = ""


def failure(fault: Fault, message: str) -> Evaluation:
    """The evaluation of a call that gave no result."""
    return Evaluation(None, failures=(message,), fault=fault)


class ResultChecker:
    def __init__(self, redactor: Redactor, learn: Callable[[dict[str, Json]], None]) -> None:
        """`learn` shows bound values to the redactor, which then masks those that are secrets."""
        self._redactor = redactor
        self._learn = learn

    def check(self, step: Step, result: Result, scope: Scope) -> Evaluation:
        redactor = self._redactor
        binds: dict[str, Json] = {}
        scope = scope.with_values(binds)
        problems = {}
        for bind in step.binds:
            try:
                binds[bind.name] = bind.value(result, scope)
            except ReelierError as error:
                problems[bind] = error.message
        if binds:
            self._learn(binds)
        shown = self._redacted_result(result)
        checks = [check.evaluate(result, scope, redactor.value) for check in step.checks]
        for bind in step.binds:
            saw = problems.get(bind) or describe(redactor.value(binds[bind.name]))
            checks.append(Checked(bind.text, bind.line, bind not in problems, saw))
        checks = [_redacted(check, redactor) for check in checks]
        failures = tuple(check.failure for check in checks if not check.ok)
        if not step.is_http and result.status == 500 and not _expects_error(step, scope):
            erred = f"the tool answered with an error: {one_line(shown.body or '(no text)', 300)}"
            return Evaluation(shown, tuple(checks), {}, (erred, *failures), Fault.TOOL_ERROR)
        return Evaluation(shown, tuple(checks), {} if failures else binds, failures, Fault.CHECK if failures else "")

    def _redacted_result(self, result: Result) -> Result:
        shown = self._redactor.result(result)
        parts: list[tuple[Json, Json]] = [(result.body, shown.body), (result.structured, shown.structured)]
        parts += [({name: value}, {name: shown.headers.get(name)}) for name, value in result.headers.items()]
        if masked := [part for part, as_shown in parts if part != as_shown]:
            # An assertion sees a value without the key or the header that marks it as a secret.
            self._redactor.learn_from(masked)
        return shown


def is_slow_to_check(step: Step, result: Result) -> bool:
    """Whether checking could hold up a screen: a large result, or a pattern, which may run to its time limit."""
    has_pattern = any(bind.pattern for bind in step.binds) or any("match" in check.text for check in step.checks)
    return has_pattern or len(result.body or "") > 50_000


def _redacted(check: Checked, redactor: Redactor) -> Checked:
    """A check with its own literals and its failure message redacted. The value that it saw is so already."""
    if check.ok and not any(mark in check.text for mark in "\"'/"):
        return check
    return check._replace(text=redactor.text(check.text), saw=check.saw if check.ok else redactor.text(check.saw))


def _expects_error(step: Step, scope: Scope) -> bool:
    return any(
        check.evaluate(Result(500), scope).ok and not check.evaluate(Result(200), scope).ok
        for check in step.checks
        if check.path.root == "status"
    )
