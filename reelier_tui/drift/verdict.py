"""Compares a run with a baseline, and gives each step a verdict and its reason."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from reelier_tui.base.text import plural
from reelier_tui.drift.baseline import Baseline, Expected, Observed, is_same_time
from reelier_tui.drift.changes import Change, changes, gone_from_some
from reelier_tui.drift.pages import with_optional_links
from reelier_tui.drift.shape_paths import is_covered, mirror_path
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.outcome import Outcome

_NAMED = 3
"""How many changes a verdict names before it counts the rest."""
OWN_BASELINE = "this run is its baseline"


class Verdict(StrEnum):
    SAME = "same"
    DRIFTED = "drifted"
    NOT_COMPARED = "not compared"


@dataclass(frozen=True)
class StepVerdict:
    n: int
    title: str
    verdict: Verdict
    why: str = ""
    paths: tuple[str, ...] = ()
    """The shape paths that drifted."""
    shown: int = 0
    """The index of the result that shows the drift best."""
    changes: tuple[Change, ...] = ()
    """The changes of shape that count, each once."""
    ignored: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Comparison:
    drifted: bool
    compared: int
    steps: tuple[StepVerdict, ...]


def compare(
    skill: Skill, baseline: Baseline | None, observed: Mapping[int, Observed], *, started: datetime | None = None
) -> Comparison:
    """Compare a run with a baseline. A failed step always counts as drifted, even with no baseline.

    `started` identifies the run, so that no step is compared with a shape that this same run gave.
    """
    expected = baseline.expected(skill) if baseline else {}
    unknown = "it is not in the baseline" if baseline else "there is no baseline yet"
    is_source = baseline and is_same_time(baseline.at, started)
    own = {n for n, one in expected.items() if one.shape.parts and (is_source or is_same_time(one.at, started))}
    others = {n: one for n, one in expected.items() if n not in own}
    steps = tuple(
        _judge(step, others.get(step.n), observed.get(step.n), OWN_BASELINE if step.n in own else unknown)
        for step in skill.steps
    )
    verdicts = [step.verdict for step in steps]
    return Comparison(Verdict.DRIFTED in verdicts, len(steps) - verdicts.count(Verdict.NOT_COMPARED), steps)


def _judge(step: Step, expected: Expected | None, seen: Observed | None, unknown: str) -> StepVerdict:
    if seen is None or seen.outcome == Outcome.SKIPPED:
        why = "it did not run" if seen is None else f"skipped: {seen.why}" if seen.why else "skipped"
        return StepVerdict(step.n, step.title, Verdict.NOT_COMPARED, why)
    every = _changes(step, expected, seen) if expected else []
    found = [change for change in every if expected and not is_covered(change.path, expected.ignored)]
    paths = tuple(dict.fromkeys(change.path for change in found))
    shown = _first_showing(step, expected, seen, paths) if expected else 0
    counted, ignored = _without_mirrors(found), _without_mirrors([one for one in every if one.path not in paths])
    drifted = StepVerdict(step.n, step.title, Verdict.DRIFTED, _sentence(found), paths, shown, counted, ignored)
    if not seen.succeeded:
        why = seen.why or drifted.why or "it failed"
        return replace(drifted, why=why, shown=shown if paths else len(seen.results) - 1)
    if found:
        return drifted
    if gap := _why_not_comparable(step, expected, seen) if expected else unknown:
        return StepVerdict(step.n, step.title, Verdict.NOT_COMPARED, gap)
    why = f"{plural(len(ignored), 'change')} ignored" if ignored else ""
    return StepVerdict(step.n, step.title, Verdict.SAME, why, ignored=ignored)


def _changes(step: Step, expected: Expected, seen: Observed) -> list[Change]:
    status = max((result.status for result in seen.results if result.status), default=0)
    if expected.status and expected.status < 400 <= status and "status" not in expected.ignored:
        # An error page has a shape of its own, and listing its differences would bury the cause.
        return [Change("status", f"was {expected.status}, now {status}", was=str(expected.status), now=str(status))]
    telling = seen.telling(step)
    results, indexes = list(telling.values()), list(telling)
    shape = with_optional_links(expected.shape, step.pages, results) if step.pages else expected.shape
    found = list(changes(shape, results))
    empty = [result for at, result in enumerate(seen.results) if at not in telling]
    more = [change for change in changes(shape, empty) if not change.is_gone and change.path not in shape.parts]
    for at, change in gone_from_some(shape, results, paged=bool(step.pages)) if len(results) > 1 else ():
        more.append(change._replace(what=f"{change.what} in {seen.label(indexes[at])}"))
    paths = {change.path for change in found}
    for change in more:
        if change.path not in paths:
            paths.add(change.path)
            found.append(change)
    return found


def _first_showing(step: Step, expected: Expected, seen: Observed, paths: tuple[str, ...]) -> int:
    """The index of the first result in which one of the paths has changed, or else of the first with a shape."""
    telling = seen.telling(step)
    in_turn = {**telling, **dict(enumerate(seen.results))}
    for at, result in in_turn.items() if paths and len(in_turn) > 1 else ():
        if any(change.path in paths for change in changes(expected.shape, [result])):
            return at
    return next(iter(telling), 0)


def _why_not_comparable(step: Step, expected: Expected, seen: Observed) -> str:
    """Why baseline and run share no part to compare, or an empty string if they do."""
    roots = expected.shape.parts
    if not seen.results:
        return "it had no items" if step.each else "its result was not kept"
    if not seen.telling(step) and (not roots or any(changes(expected.shape, seen.results))):
        return "its list was empty"
    if not roots and expected.outcome == Outcome.SKIPPED and step.conditions:
        return "it did not run in the baseline: freeze a run to give it a result"
    if not roots:
        return "the baseline has no result for it: freeze a run to give it one"
    text = ("json" in roots or "body" in roots) and any(result.body is not None for result in seen.results)
    structured = "structured" in roots and any(result.structured is not None for result in seen.results)
    return "" if text or structured else "its result was not kept"


def _without_mirrors(found: list[Change]) -> tuple[Change, ...]:
    """Drop each change in the structured content that repeats one in the JSON text."""
    in_text = {(change.path, change.what) for change in found if change.path.startswith("json")}
    return tuple(c for c in found if c.path.startswith("json") or (mirror_path(c.path), c.what) not in in_text)


def _sentence(found: list[Change]) -> str:
    once = _without_mirrors(found)
    named = "; ".join(f"{change.path} {change.what}" for change in once[:_NAMED])
    return f"{named}; and {len(once) - _NAMED} more" if len(once) > _NAMED else named
