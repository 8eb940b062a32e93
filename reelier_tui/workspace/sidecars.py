"""Loads and saves a skill's companion files: its baseline, and the recording that it was compiled from."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text, write_atomic
from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.receipts.bodies import Bodies, StepBodies
from reelier_tui.receipts.record import RunRecord
from reelier_tui.skill.outcome import Outcome
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.compiler.analysis.evidence import Evidence

RECORDING = "recording"

_MAX_BYTES = 256 << 20


def baseline_path(file: SkillFile) -> Path:
    return file.path.with_name(f"{file.stem}.baseline.json")


def load_baseline(file: SkillFile) -> Baseline | None:
    """The baseline beside the skill, or else the one kept from the first passing run of its current text."""
    for path in (baseline_path(file), file.project.state.folder.joinpath(*_first_pass_path(file))):
        if path.exists():
            try:
                return Baseline.from_text(read_text(path, limit=_MAX_BYTES))
            except ReelierError as error:
                error.path = file.project.shown(path)
                raise
    return None


def save_baseline(file: SkillFile, baseline: Baseline) -> None:
    if (path := baseline_path(file)).is_symlink():
        raise ReelierError("this is a link, and Reelier's files follow none", path=path, remedy="Remove it.")
    write_atomic(path, baseline.to_text())


def keep_first_pass(file: SkillFile, record: RunRecord, bodies: Bodies) -> None:
    """Keep a skill's first complete, passing run as a private baseline, if it has none."""
    if not record.passed or record.partial or baseline_path(file).exists():
        return
    if not (path := file.project.state.writable(*_first_pass_path(file))).exists():
        baseline = Baseline.of(
            file.skill, observed_in(record, bodies), source=f"run {record.number}", at=record.started
        )
        write_atomic(path, baseline.to_text(), private=True)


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


def _first_pass_path(file: SkillFile) -> tuple[str, str]:
    return "baselines", f"{file.id.key}-{file.skill.sha256[:16]}.json"
