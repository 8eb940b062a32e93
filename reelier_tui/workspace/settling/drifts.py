"""Lists each drift of a report: its step, its path, what that was and is, and why in plain words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from reelier_tui.drift.changes import GONE, Change
from reelier_tui.drift.focus import only_drift, with_renames
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.layout import Row
from reelier_tui.drift.shape_paths import ITEMS, field_segment, is_covered, segments
from reelier_tui.drift.verdict import Verdict
from reelier_tui.skill.checks import Bind, Check, Checked, around_path
from reelier_tui.skill.model import Step
from reelier_tui.workspace.causes import MEANINGS
from reelier_tui.workspace.comparing import Report, StepDiff

_INDEX = re.compile(r"\.-?\d+(?=$|[.\[|])|\[(?:-?\d+|\?[^\]]*)\]")


class DriftKind(Enum):
    SHAPE = auto()
    """A field is gone, or has another type."""
    CHECK = auto()
    """An assertion or a bind failed on an answer that is no error."""
    FAILURE = auto()
    """The call itself failed, or met an outage or a lost login."""
    CALL = auto()
    """A transcript's call differs from the step."""
    IGNORED = auto()
    """A change at a path that the baseline ignores. It does not count."""


class Drift(NamedTuple):
    entry: StepDiff
    kind: DriftKind
    path: str
    """A shape path, or for a check that no change of shape explains, the check's own."""
    was: str
    now: str
    why: str
    """A sentence that tells all of it."""
    change: Change | None = None
    check: Checked | None = None

    @property
    def places(self) -> tuple[str, ...]:
        """The shape paths of the rows that show it: its own, and that of the field which took its place."""
        if self.change and self.change.renamed:
            return self.path, "".join(segments(self.path)[:-1]) + field_segment(self.change.renamed)
        return (self.path if self.change else _INDEX.sub(ITEMS, self.path).partition("|")[0],)


def drifts_of(report: Report) -> list[Drift]:
    """Every drift of a report with those of failed steps first, and then the changes that are ignored."""
    worst_first = sorted(report.drifted, key=lambda entry: not entry.has_failed)
    found = [drift for entry in worst_first for drift in _of(report, entry)]
    ignored = (_of_change(entry, change, DriftKind.IGNORED) for entry in report.entries for change in entry.ignored)
    return [*found, *ignored]


def by_cause(drifts: Iterable[Drift]) -> list[Drift]:
    """One drift for each change of shape, however many of its step's checks it fails."""
    groups: dict[object, list[Drift]] = {}
    for index, drift in enumerate(drifts):
        groups.setdefault((id(drift.entry), drift.change) if drift.check and drift.change else index, []).append(drift)
    return [
        first._replace(why=f"{first.why}. It also fails {'; '.join(also)}")
        if (also := [one.check.text for one in rest if one.check])
        else first
        for first, *rest in groups.values()
    ]


def change_in_words(change: Change) -> str:
    if not change.renamed:
        return f"{change.path} {change.what}"
    where = change.what.rpartition(" is new)")[2]
    return f"{change.path} seems renamed to {change.renamed}{where}"


def rows_of(report: Report, entry: StepDiff, *, fresh_data: bool) -> list[Row]:
    """A step's two sides, with the value that a check failed on marked. Without `fresh_data`, the rest is folded."""
    drifts = [drift for drift in drifts_of(report) if drift.entry is entry]
    failed = {drift.path for drift in drifts if drift.check and not drift.change} if len(entry.after) == 1 else ()
    rows = [
        replace(row, kind=RowKind.DRIFT, note="check") if row.kind is RowKind.DATA and row.path in failed else row
        for row in (report.rows(entry) if entry.after or entry.verdict is not Verdict.NOT_COMPARED else ())
    ]
    rows = with_renames(rows, {drift.path: new for drift in drifts for new in drift.places[1:]})
    return rows if fresh_data else only_drift(rows, {place for drift in drifts for place in drift.places})


def _of(report: Report, entry: StepDiff) -> Iterator[Drift]:
    status = next((change for change in entry.changes if change.path == "status"), None)
    is_error = bool(entry.failed and entry.after and (entry.after[-1].status or 0) >= 400)
    if entry.change:
        yield Drift(entry, DriftKind.CALL, entry.change, "", entry.why.partition(": ")[2], entry.why)
    elif entry.cause or entry.failures or is_error:
        now = MEANINGS.get(entry.cause) or (entry.failures or (entry.why,))[0]
        row = ("status", status.was, status.now + f", {now}" * bool(entry.cause)) if status else ("the step", "", now)
        yield Drift(entry, DriftKind.FAILURE, *row, entry.explanation)
    else:
        step = report.file.skill.step(entry.n or 0)
        checks = [_of_check(entry, step, check) for check in entry.failed]
        yield from checks
        told = {drift.change for drift in checks}
        yield from (_of_change(entry, change, DriftKind.SHAPE) for change in entry.changes if change not in told)


def _of_change(entry: StepDiff, change: Change, kind: DriftKind) -> Drift:
    now = f"renamed to {change.renamed}" if change.renamed else change.now
    if change.now == GONE and not change.renamed:
        now = change.what.removeprefix("is ")
    return Drift(entry, kind, change.path, change.was, now, change_in_words(change), change)


def _of_check(entry: StepDiff, step: Step, failed: Checked) -> Drift:
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    check = next((one for one in checks if one.line == failed.line), None)
    # The record's text is the redacted one, so nothing is shown of a check that differs from it.
    plain = check if check and check.text == failed.text else None
    path, test = (plain.path.text, around_path(plain)[1].strip()) if plain else (failed.text, "")
    name = f"the bind of {check.name}" if isinstance(check, Bind) else "the check"
    where = f" in {entry.labels[len(entry.after) - 1]}" if len(entry.after) > 1 else ""
    place = _INDEX.sub(ITEMS, path)
    if cause := next((change for change in entry.changes if is_covered(place, [change.path])), None):
        drift = _of_change(entry, cause, DriftKind.CHECK)
        why = f"{drift.why.removesuffix(where)}, so {name} fails{where}: {failed.failure}"
        return drift._replace(why=why, check=failed)
    was = "bound" if isinstance(check, Bind) else test.removeprefix("== ").removeprefix("is ")
    now = failed.saw.replace('" (string)', '"', 1)
    return Drift(entry, DriftKind.CHECK, path, was, now, f"{name} fails{where}: {failed.failure}", None, failed)
