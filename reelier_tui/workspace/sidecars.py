"""Loads and saves a skill's companion files: its baseline, and the recording that it was compiled from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.receipts.bodies import Bodies, StepBodies
from reelier_tui.receipts.record import RunRecord
from reelier_tui.skill.outcome import Outcome
from reelier_tui.workspace import baselines
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.compiler.analysis.evidence import Evidence

RECORDING = "recording"


def baseline_path(file: SkillFile) -> Path:
    return file.path.with_name(f"{file.stem}{baselines.SUFFIX}")


def baseline_files(file: SkillFile) -> list[Path]:
    """The paths that `load_baseline` reads for a skill with a baseline beside it."""
    private = baselines.private_path(file)
    return [baseline_path(file), private, *sorted(private.parent.glob(f"{file.id.key}-*.json"))]


def load_baseline(file: SkillFile) -> Baseline | None:
    """The baseline beside the skill, or the one that it was moved away from, with what runs here have added."""
    path, private = baseline_path(file), baselines.load_private(file)
    if not path.exists():
        return private or baselines.left_behind(file)
    shared = baselines.read(file.project, path)
    return shared.filled(file.skill, private) if private else shared


def save_baseline(file: SkillFile, baseline: Baseline) -> None:
    if (path := baseline_path(file)).is_symlink():
        raise ReelierError("this is a link, and Reelier's files follow none", path=path, remedy="Remove it.")
    write_atomic(path, baseline.to_text())
    # What earlier runs taught is now either in the file or outdated.
    baselines.save_private(file, replace(baseline, steps=()))


def learn_baseline(file: SkillFile, record: RunRecord, bodies: Bodies) -> None:
    """Update the private copy of the baseline: a whole, passing run gives a shape to each step that has none."""
    skill, baseline = file.skill, load_baseline(file)
    gaps = baseline.gaps(skill) if baseline else []
    if record.passed and not record.partial and (baseline is None or gaps):
        observed = observed_in(record, bodies)
        new = {n: observed[n] for n in gaps if n in observed} if baseline else observed
        learned = Baseline.of(skill, new, source=f"run {record.number}", at=record.started)
        baseline = baseline.filled(skill, learned) if baseline else learned
    if baseline:
        baselines.save_private(file, baseline.rekeyed(skill))


def observed_in(record: RunRecord, bodies: Bodies | None) -> dict[int, Observed]:
    observed = {}
    for step in record.steps:
        kept = (bodies.steps if bodies else {}).get(step.n, StepBodies())
        why = "; ".join(step.failures) or step.reason
        if step.items is None and not any(exchange.page for exchange in kept.exchanges):
            observed[step.n] = Observed(step.outcome, kept.result, why)
            continue
        calls = [(exchange.page, exchange.result) for exchange in kept.exchanges if exchange.result]
        labels = _labels([page for page, _ in calls], looped=step.items is not None)
        observed[step.n] = Observed(step.outcome, None, why, tuple(result for _, result in calls), labels)
    return observed


def recorded_in(file: SkillFile, evidence: "Evidence") -> Mapping[int, Observed]:
    observed = {}
    for n, lists in evidence.results_for(file.skill).items():
        step, results = file.skill.step(n), tuple(result for pages in lists for result in pages)
        numbers = [page if step.pages else 0 for pages in lists for page in range(1, len(pages) + 1)]
        observed[n] = Observed(Outcome.PASSED, None, "", results, _labels(numbers, looped=bool(step.each)))
    return observed


def _labels(pages: Sequence[int], *, looped: bool) -> tuple[str, ...]:
    """A name for each call of a step, from its page's number, which is 0 in a step without `pages`."""
    items = accumulate(int(page <= 1) for page in pages)
    return tuple(
        f"item {item}" if not page else f"item {item}, page {page}" if looped else f"page {page}"
        for item, page in zip(items, pages, strict=True)
    )


def load_evidence(file: SkillFile) -> "Evidence | None":
    if (data := file.project.state.load("recordings", f"{file.id.key}.json")) is None:
        return None
    from reelier_tui.compiler.analysis.evidence import Evidence

    return Evidence.from_json(data)


def save_evidence(file: SkillFile, evidence: "Evidence") -> None:
    file.project.state.save(evidence.to_json(), "recordings", f"{file.id.key}.json")
