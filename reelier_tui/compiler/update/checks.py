"""Rewrites the assertions and binds that fail on a new result."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, type_name
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.analysis.value_index import View, inner_json, main_view
from reelier_tui.compiler.generate.assertions import assertions_for
from reelier_tui.compiler.generate.select_calls import admitted_failure
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.checks import Bind, Check, around_path, read_bind, read_check
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.failures import NoError
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paths import literal_text, path_text
from reelier_tui.skill.predicates import Compares, Finds
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import Lists
from reelier_tui.transcripts.recording import Call, Kind, Outcome

_KEY = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=\.)([^\W\d][\w-]*)')
_LOOKED_AT = 2000


def repair_check(skill: Skill, n: int, line: int, result: Result) -> Skill:
    """The skill with the check on `line` rewritten to hold of the result. A failed call's result is refused."""
    step = skill.step(n)
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    old = next((check for check in checks if check.line == line), None)
    if old is None:
        raise ReelierError(f"step {n} has no assertion or bind on that line", line=line)
    if (result.status or 200) >= 400 or admitted_failure(result) or _is_error(step, result):
        raise ReelierError("the call itself failed, so there is no good result to learn from", line=line)
    scope = resting_scope(skill)
    call = Call("", Kind.MCP, step.tool, step.args, Outcome.OK, result)
    for text in _rewritings(old, call, scope):
        if MASK not in text and _holds(text, isinstance(old, Bind), result, scope):
            draft = Draft(skill)
            entry = next(bullet for bullet in step.section.bullets if bullet.line == line)
            if text != old.text and any(text == other.text for other in checks):
                draft.remove(entry)
            else:
                draft.replace(entry, text)
            return draft.done()
    raise ReelierError(
        "nothing in the new result takes its place", line=line, remedy="Pick the value in the result's tree."
    )


def _is_error(step: Step, result: Result) -> bool:
    return any(isinstance(check.test, NoError) and check.test.failure(result) for check in step.checks)


def _holds(text: str, binds: bool, result: Result, scope: Scope) -> bool:
    try:
        if binds:
            return read_bind(text).value(result, scope) not in (None, [])
        return read_check(text).evaluate(result, scope).ok
    except ReelierError:
        return False


def _rewritings(old: Check | Bind, call: Call, scope: Scope) -> Iterator[str]:
    path, result = old.path.text, call.result
    head, tail = around_path(old)
    yield old.text
    try:
        found = old.path.select(result, scope)
    except ReelierError:
        found = []
    if found and isinstance(old, Check):
        yield f"{path}|number{tail}"
        if tail.lstrip().startswith("==") and not isinstance(found[0], dict | list):
            yield f"{path} == {literal_text(found[0])}"
        if old.path.root != "body":
            yield f"{path} is {type_name(found[0])}"
    elif len(found) > 1:
        yield f"{head}{path}|first{tail}"
    elif view := main_view(result):
        yield from (head + moved + tail for moved in _moved(path.removeprefix(old.path.root), view))
    if isinstance(old, Check) and old.path.root == "body":
        yield from (text for text in assertions_for(call)[1:] if not isinstance(read_check(text).test, NoError))


def _moved(rest: str, view: View) -> Iterator[str]:
    """Guesses at where a path moved: under another parent, out of a parent, or with one key renamed."""
    if isinstance(view.value, str) and (inner := inner_json(view.value)) is not MISSING:
        view = View(f"{view.root}|json", inner)
    places = _places(view.value)
    keys = {str(at[-1]) for at in places if at and isinstance(at[-1], str)}
    rest = rest.removeprefix("|json")
    parents = [path_text(view.root, at) for at in places if len(at) <= 2 and 0 not in at]
    yield from (parent + rest for parent in parents)
    for unwrapped in re.finditer(r"(?=[.\[])", rest[1:]):
        if "[" not in rest[: unwrapped.start() + 1]:
            yield view.root + rest[unwrapped.start() + 1 :]
    written = [match for match in _KEY.finditer(rest) if match[1]]
    for match in (match for match in written if match[1] not in keys):
        for key in sorted(keys, key=lambda key: (-_likeness(match[1], key), key))[:8]:
            if _likeness(match[1], key) >= 0.6 or (match is written[0] and match is not written[-1]):
                yield view.root + rest[: match.start() - 1] + path_text("", (key,)) + rest[match.end() :]


def _likeness(old: str, new: str) -> float:
    before, after = set(key_words(old)), set(key_words(new))
    return (
        1
        if before == after
        else 0.9
        if before < after or (after and after < before)
        else SequenceMatcher(None, old, new).ratio()
    )


def _places(value: Json) -> list[Location]:
    """The locations in a value, the shallowest first, entering only the first item of each list."""
    queue: list[tuple[Location, Json]] = [((), value)]
    for at, node in queue:
        if len(queue) < _LOOKED_AT and isinstance(node, dict | list):
            queue += [
                ((*at, key), item) for key, item in (node.items() if isinstance(node, dict) else enumerate(node[:1]))
            ]
    return [at for at, _ in queue]


def _broken(step: Step, pages: Sequence[Result], scope: Scope) -> list[Check | Bind]:
    """The checks and binds that fail on the pages. Those on parts not stored, or with unknown holes, are skipped."""
    result = pages[0]
    stored = {"body": result.body, "json": result.body, "structured": result.structured, "status": result.status}
    broken: list[Check | Bind] = []
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    for check in checks:
        if stored.get(check.path.root) is None or any(hole.name not in scope.values for hole in holes_in(check.text)):
            continue
        try:
            ok = (
                check.evaluate_pages(pages, scope, lambda value: value).ok
                if isinstance(check, Check)
                else check.value_of_pages(pages, scope) is not MISSING
            )
        except ReelierError:
            ok = False
        broken += [] if ok else [check]
    return broken


def failing_already(skill: Skill, evidence: Evidence | None) -> set[str]:
    """The texts of the checks and binds that fail even on the skill's old recording."""
    scope = resting_scope(skill)
    results = evidence.results_for(skill) if evidence else {}
    return {check.text for n, lists in results.items() for check in _broken(skill.step(n), lists[0], scope)}


def mended(skill: Skill, results: Mapping[int, Lists], failed_before: set[str], changes: list[str]) -> Skill:
    """The skill with its broken checks following the fields that moved. One on a changed value is only reported."""
    scope = resting_scope(skill)
    for n, (pages, *_) in sorted(results.items()):
        result = pages[0]
        for text in [check.text for check in _broken(skill.step(n), pages, scope) if check.text not in failed_before]:
            check = next(one for one in _broken(skill.step(n), pages, scope) if one.text == text)
            try:
                if _tests_a_value(check) and check.path.select(result, scope):
                    raise ReelierError("the field is still there, and its value has changed")
                skill = repair_check(skill, n, check.line, result)
                changes.append(f"Step {n}: {text} is rewritten for the new result.")
            except ReelierError:
                changes.append(f"Step {n}: {text} does not hold of the new result, and is left for you to look at.")
    return skill


def _tests_a_value(check: Check | Bind) -> bool:
    return isinstance(check, Check) and isinstance(check.test, Compares | Finds)
