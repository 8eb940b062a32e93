"""Compares a run with a baseline, and gives each step a verdict and its reason."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from reelier_tui.base.text import plural
from reelier_tui.drift.baseline import Baseline, Expected, Observed
from reelier_tui.drift.changes import Change, changes
from reelier_tui.drift.shape_paths import is_covered, mirror_path
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.outcome import Outcome

_NAMED = 3
"""How many changes a verdict names before it counts the rest."""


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


@dataclass(frozen=True)
class Comparison:
    drifted: bool
    compared: int
    steps: tuple[StepVerdict, ...]


def compare(skill: Skill, baseline: Baseline | None, observed: Mapping[int, Observed]) -> Comparison:
    """Compare a run with a baseline. A failed step always counts as drifted, even with no baseline."""
    expected = baseline.expected(skill) if baseline else {}
    unknown = "it is not in the baseline" if baseline else "there is no baseline yet"
    steps = tuple(_judge(step, expected.get(step.n), observed.get(step.n), unknown) for step in skill.steps)
    verdicts = [step.verdict for step in steps]
    return Comparison(Verdict.DRIFTED in verdicts, len(steps) - verdicts.count(Verdict.NOT_COMPARED), steps)


def _judge(step: Step, expected: Expected | None, seen: Observed | None, unknown: str) -> StepVerdict:
    if seen is None or seen.outcome == Outcome.SKIPPED:
        why = "it did not run" if seen is None else f"skipped: {seen.why}" if seen.why else "skipped"
        return StepVerdict(step.n, step.title, Verdict.NOT_COMPARED, why)
    every = _changes(expected, seen) if expected else []
    found = [change for change in every if expected and not is_covered(change.path, expected.ignored)]
    paths = tuple(dict.fromkeys(change.path for change in found))
    if not seen.succeeded:
        return StepVerdict(step.n, step.title, Verdict.DRIFTED, seen.why or _sentence(found) or "it failed", paths)
    if found:
        return StepVerdict(step.n, step.title, Verdict.DRIFTED, _sentence(found), paths)
    if gap := _why_not_comparable(step, expected, seen) if expected else unknown:
        return StepVerdict(step.n, step.title, Verdict.NOT_COMPARED, gap)
    return StepVerdict(
        step.n, step.title, Verdict.SAME, f"{plural(len(_without_mirrors(every)), 'change')} ignored" if every else ""
    )


def _changes(expected: Expected, seen: Observed) -> list[Change]:
    status = max((result.status for result in seen.results if result.status), default=0)
    if expected.status and expected.status < 400 <= status and "status" not in expected.ignored:
        # An error page has a shape of its own, and listing its differences would bury the cause.
        return [Change("status", f"was {expected.status}, now {status}")]
    return list(changes(expected.shape, seen.results))


def _why_not_comparable(step: Step, expected: Expected, seen: Observed) -> str:
    """Why baseline and run share no part to compare, or an empty string if they do."""
    roots = expected.shape.parts
    if not seen.results:
        return "it had no items" if step.each else "its result was not kept"
    if not roots:
        return "the baseline has no result for it: freeze a run to give it one"
    text = ("json" in roots or "body" in roots) and any(result.body is not None for result in seen.results)
    structured = "structured" in roots and any(result.structured is not None for result in seen.results)
    return "" if text or structured else "its result was not kept"


def _without_mirrors(found: list[Change]) -> list[Change]:
    """Drop each change in the structured content that repeats one in the JSON text."""
    in_text = {change for change in found if change.path.startswith("json")}
    return [
        change for change in found if change in in_text or Change(mirror_path(change.path), change.what) not in in_text
    ]


def _sentence(found: list[Change]) -> str:
    found = _without_mirrors(found)
    named = "; ".join(f"{change.path} {change.what}" for change in found[:_NAMED])
    return f"{named}; and {len(found) - _NAMED} more" if len(found) > _NAMED else named
