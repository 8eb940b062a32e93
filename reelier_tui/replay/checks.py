"""Evaluating a step's assertions and binds on one result."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.checks import Bind, Check, Checked, describe
from reelier_tui.skill.failures import Cause, NoError, cause_in, cause_of
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.language.tree import Call
from reelier_tui.skill.model import Step
from reelier_tui.skill.paging.not_cut import NotCut
from reelier_tui.skill.result import Result

_OUTAGES = (Fault.NO_CONNECTION, Fault.CONNECTION_LOST, Fault.TIMEOUT)


class Evaluation(NamedTuple):
    """How a call, or a loop of calls, went."""

    shown: Result | None
    """The last result, redacted."""
    checks: tuple[Checked, ...] = ()
    binds: dict[str, Json] = {}  # noqa: RUF012
    failures: tuple[str, ...] = ()
    fault: str = ""
    cause: str = ""
    """The `Cause` of its failure, or empty."""


def failure(fault: Fault, message: str) -> Evaluation:
    """The evaluation of a call that gave no result."""
    said = cause_in(message) if fault is Fault.PROTOCOL_ERROR else None
    return Evaluation(
        None, failures=(message,), fault=fault, cause=Cause.UNAVAILABLE if fault in _OUTAGES else said or ""
    )


class ResultChecker:
    def __init__(self, redactor: Redactor, learn: Callable[[dict[str, Json]], None], secrets: frozenset[str]) -> None:
        """`learn` shows bound values to the redactor, which then masks the `secrets` and any that look like one."""
        self._redactor = redactor
        self._learn = learn
        self._secrets = secrets

    def check(self, step: Step, result: Result, scope: Scope, *, is_write: bool = False) -> Evaluation:
        binds, bound = self._bind(step.binds, [result], scope)
        shown, scope = self._redacted_result(result), scope.with_values(binds)
        checks = [*self._assert(step.checks, [result], scope), *bound]
        return _with_cause(step, result, self._judged(step, shown, scope, checks, binds, is_write=is_write))

    def check_page(self, step: Step, page: Result, scope: Scope, *, only_status: bool) -> Evaluation:
        """The assertions that hold of each page. An empty page after the first is only checked for being an error."""
        secrets = [bind for bind in step.binds if bind.name in self._secrets or naming(bind.name) is not Naming.NOTHING]
        self._bind(secrets, [page], scope)
        # `is not cut` is left to PageWalk, which fails unless the list is read to its end.
        checks = [one for one in step.checks if not (_reads_own_binds(one, step) or isinstance(one.test, NotCut))]
        if only_status:
            checks = [check for check in checks if check.path.root == "status" or isinstance(check.test, NoError)]
        shown = self._redacted_result(page)
        return _with_cause(step, page, self._judged(step, shown, scope, self._assert(checks, [page], scope), {}))

    def check_list(self, step: Step, pages: Sequence[Result], scope: Scope, last: Evaluation) -> Evaluation:
        """The binds of all the pages together, and the assertions that read them. `last` is of the last page."""
        binds, bound = self._bind(step.binds, pages, scope)
        scope = scope.with_values(binds)
        checks = self._assert([check for check in step.checks if _reads_own_binds(check, step)], pages, scope)
        assert last.shown
        return self._judged(step, last.shown, scope, [*last.checks, *checks, *bound], binds)

    def _bind(
        self, binds: Sequence[Bind], pages: Sequence[Result], scope: Scope
    ) -> tuple[dict[str, Json], list[Checked]]:
        values: dict[str, Json] = {}
        scope = scope.with_values(values)
        problems = {}
        for bind in binds:
            try:
                values[bind.name] = bind.value_of_pages(pages, scope)
            except ReelierError as error:
                problems[bind] = error.message
        if values:
            self._learn(values)
        return values, [Checked(bind.text, bind.line, bind not in problems, problems.get(bind, "")) for bind in binds]

    def _assert(self, checks: Sequence[Check], pages: Sequence[Result], scope: Scope) -> list[Checked]:
        return [check.evaluate_pages(pages, scope, self._redactor.value) for check in checks]

    def _judged(
        self,
        step: Step,
        shown: Result,
        scope: Scope,
        checks: list[Checked],
        binds: dict[str, Json],
        *,
        is_write: bool = False,
    ) -> Evaluation:
        # A bound value is described only now, when the redactor has learned the result's secrets.
        values = {bind.line: binds[bind.name] for bind in step.binds if bind.name in binds}
        described = (check._replace(saw=check.saw or self._described(values.get(check.line))) for check in checks)
        checks = [_redacted(check, self._redactor) for check in described]
        failures = tuple(check.failure for check in checks if not check.ok)
        status = shown.status or 0
        if not step.is_http and status == 500 and not _expects(step, status, scope):
            erred = f"the tool answered with an error: {one_line(shown.body or '(no text)', 300)}"
            return Evaluation(shown, tuple(checks), {}, (erred, *failures), Fault.TOOL_ERROR)
        if is_write and status >= 400 and not failures and not _expects(step, status, scope):
            erred = f"the write was answered with status {status}: {one_line(shown.body or '(no text)', 300)}"
            return Evaluation(shown, tuple(checks), {}, (erred,), Fault.ERROR_STATUS)
        return Evaluation(shown, tuple(checks), {} if failures else binds, failures, Fault.CHECK if failures else "")

    def _described(self, value: Json) -> str:
        """A list or an object is only counted, so it needs no masking."""
        return describe(value if isinstance(value, list | dict) else self._redactor.value(value))

    def _redacted_result(self, result: Result) -> Result:
        shown = self._redactor.result(result)
        parts: list[tuple[Json, Json]] = [(result.body, shown.body), (result.structured, shown.structured)]
        parts.append((result.attached, shown.attached))
        parts += [({name: value}, {name: shown.headers.get(name)}) for name, value in result.headers.items()]
        if masked := [part for part, as_shown in parts if part != as_shown]:
            # An assertion sees a value without the key or the header that marks it as a secret.
            self._redactor.learn_from(masked)
        return shown


def is_slow_to_check(step: Step, results: Sequence[Result]) -> bool:
    """Whether checking could hold up a screen: a large result, or a pattern or program that may run to its limit."""
    has_pattern = any(bind.pattern for bind in step.binds) or any("match" in check.text for check in step.checks)
    paths = [bind.path for bind in step.binds] + [check.path for check in step.checks]
    has_program = any(isinstance(stage, Call) and stage.filter.slow for path in paths for stage in path.stages)
    return has_pattern or has_program or sum(len(result.body or "") for result in results) > 50_000


def _reads_own_binds(check: Check, step: Step) -> bool:
    return any(hole.name == bind.name for hole in holes_in(check.text) for bind in step.binds)


def _redacted(check: Checked, redactor: Redactor) -> Checked:
    """Redact a check's literals and its failure message. The value that a passing check saw is redacted already."""
    if check.ok and not any(mark in check.text for mark in "\"'/"):
        return check
    return check._replace(text=redactor.text(check.text), saw=check.saw if check.ok else redactor.text(check.saw))


def _with_cause(step: Step, result: Result, evaluation: Evaluation) -> Evaluation:
    cause = cause_of(result, is_http=step.is_http) if evaluation.failures else None
    return evaluation._replace(cause=cause or "")


def _expects(step: Step, status: int, scope: Scope) -> bool:
    """Whether an assertion asks for this error status, or sets a limit above it, as `status < 500` does for 409."""

    def holds(check: Check, code: int) -> bool:
        return check.evaluate(Result(code), scope).ok

    return any(
        holds(check, status) and not (holds(check, 200) and holds(check, 599))
        for check in step.checks
        if check.path.root == "status"
    )
