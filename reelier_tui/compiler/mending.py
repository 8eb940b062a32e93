"""Mending the checks that a new recording breaks."""

from collections.abc import Mapping

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING
from reelier_tui.compiler.evidence import Evidence
from reelier_tui.compiler.repair import repair_check
from reelier_tui.compiler.scopes import resting_scope
from reelier_tui.skill.checks import Bind, Check
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.result import Result


def _broken(step: Step, result: Result, scope: Scope) -> list[Check | Bind]:
    """Those that fail on a part of the result that the recording holds. One with holes cannot be judged here."""
    stored = {"body": result.body, "json": result.body, "structured": result.structured, "status": result.status}
    broken: list[Check | Bind] = []
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    for check in checks:
        if stored.get(check.path.root) is None or any(hole.name not in scope.values for hole in holes_in(check.text)):
            continue
        try:
            ok = (
                check.evaluate(result, scope).ok
                if isinstance(check, Check)
                else check.value(result, scope) is not MISSING
            )
        except ReelierError:
            ok = False
        broken += [] if ok else [check]
    return broken


def failing_already(skill: Skill, evidence: Evidence | None) -> set[str]:
    scope = resting_scope(skill)
    calls = evidence.calls_for(skill) if evidence else {}
    return {check.text for n, call in calls.items() for check in _broken(skill.step(n), call.result, scope)}


def mended(skill: Skill, results: Mapping[int, Result], failed_before: set[str], changes: list[str]) -> Skill:
    """Checks follow a field that moved. What a person expects of a value is theirs to change."""
    scope = resting_scope(skill)
    for n, result in sorted(results.items()):
        for text in [check.text for check in _broken(skill.step(n), result, scope) if check.text not in failed_before]:
            check = next(one for one in _broken(skill.step(n), result, scope) if one.text == text)
            try:
                if isinstance(check, Check) and check.path.select(result, scope) and " is " not in text:
                    raise ReelierError("the value is another")
                skill = repair_check(skill, n, check.line, result)
                changes.append(f"Step {n}: {text} is rewritten for the new result.")
            except ReelierError:
                changes.append(f"Step {n}: {text} does not hold of the new result, and is left for you to look at.")
    return skill
