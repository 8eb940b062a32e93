"""Repairs a step whose checks failed: rewrites them for the new result, and accepts that result's shape with them."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.update.checks import repair_check
from reelier_tui.drift.shape_paths import field_segment, segments
from reelier_tui.skill.checks import Bind, Check
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Skill
from reelier_tui.workspace.comparing import Report, StepDiff
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.settling.baseline_edits import Proposal, accepting
from reelier_tui.workspace.settling.drifts import Drift, drifts_of

_ANOTHER_ITEM = (
    "The check finds its item by its place in a list, where another item may stand now."
    ' To follow the item, select it by a field, as in [?@.id == "a1"].'
)


class SavedRepair(NamedTuple):
    """Takes back, or makes again, the edit of the skill and that of the baseline together."""

    undo: Callable[[], object]
    redo: Callable[[], object]


@dataclass(frozen=True)
class Repair:
    """A repair that is not saved yet."""

    label: str
    before: Skill
    after: Skill
    shape: Proposal | None
    """The baseline with the step's new shape, if that changed too."""
    caution: str = ""
    """Why the new result may be no guide to the right check."""

    def save(self, review: Review) -> SavedRepair:
        """Save it as one step of undo, which the caller keeps in place of the review's own."""
        review.check_unchanged(self.before)
        shape = self.shape.save() if self.shape else None
        told, review.on_edit = review.on_edit, lambda _: None
        try:
            review.save(self.after, self.label)
        except ReelierError:
            if shape:
                shape.undo()
            raise
        finally:
            review.on_edit = told
        if shape is None:
            return SavedRepair(review.undo, review.redo)
        return SavedRepair(
            partial(_both, shape.undo, review.undo, shape.redo), partial(_both, shape.redo, review.redo, shape.undo)
        )


def repairing(report: Report, entry: StepDiff) -> Repair:
    """Rewrite a step's failed checks. Raises ReelierError if the new result has nothing for one of them."""
    drifts = [drift for drift in drifts_of(report) if drift.entry is entry and drift.check]
    if not (report.run and entry.n and entry.after and drifts):
        raise ReelierError("this step has no failed check to repair")
    edited = report.file.skill
    # From the bottom up, so that a repair does not move the lines of those still to come.
    for drift in sorted(drifts, key=lambda drift: -drift.check.line if drift.check else 0):
        edited = _rewritten(edited, drift)
    _require_of_all_items(report.file.skill, edited, entry)
    if edited.text == report.file.skill.text:
        raise ReelierError("the check holds of the result that was kept, so it cannot be rewritten from it")
    step, lines = report.file.skill.step(entry.n), {drift.check.line for drift in drifts if drift.check}
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    by_place = any(check.path.is_by_index for check in checks if check.line in lines)
    caution = _ANOTHER_ITEM if by_place and any(not drift.change for drift in drifts) else ""
    return Repair(f"repair step {entry.n}", report.file.skill, edited, _shape(report, entry), caution)


def dropping(report: Report, entry: StepDiff) -> Repair:
    """Take out a step's failed assertions. A failed bind is refused, since other steps need its value."""
    skill = report.file.skill
    step, lines = skill.step(entry.n or 0), {check.line for check in entry.failed}
    if not lines or not lines <= {check.line for check in step.checks}:
        raise ReelierError("only an assertion can be dropped")
    draft = Draft(skill)
    for bullet in step.section.bullets:
        if bullet.line in lines:
            draft.remove(bullet)
    return Repair(f"drop the failed check of step {step.n}", skill, draft.done(), _shape(report, entry))


def _both(first: Callable[[], object], then: Callable[[], object], back: Callable[[], object]) -> None:
    """Do two things or neither: `back` takes the first back if the second is refused."""
    first()
    try:
        then()
    except ReelierError:
        back()
        raise


def _shape(report: Report, entry: StepDiff) -> Proposal | None:
    # A partial run gives no shape, and the next whole one shows the drift that is left.
    with suppress(ReelierError):
        return accepting(report.file, report.run, entry.n) if report.run and entry.n and entry.changes else None
    return None


def _require_of_all_items(old: Skill, new: Skill, entry: StepDiff) -> None:
    """Refuse checks that fit the item that failed, and no longer those before it."""
    before, step = old.step(entry.n or 0), new.step(entry.n or 0)
    if step.pages or not step.each:
        return
    known = {check.text for check in before.checks} | {bind.text for bind in before.binds}
    checks: list[Check | Bind] = [*step.checks, *step.binds]
    for check in (check for check in checks if check.text not in known):
        for label, result in zip(entry.labels, entry.after[:-1], strict=False):
            with suppress(ReelierError):
                if repair_check(new, step.n, check.line, result).text == new.text:
                    continue
            raise ReelierError(f"the items differ, and {check.text} would fail in {label}")


def _rewritten(skill: Skill, drift: Drift) -> Skill:
    assert drift.check and drift.entry.n
    n, line, result = drift.entry.n, drift.check.line, drift.entry.after[-1]
    if drift.change and drift.change.renamed:
        bullet = next(bullet for bullet in skill.step(n).section.bullets if bullet.line == line)
        old, new = segments(drift.change.path)[-1], field_segment(drift.change.renamed)
        with suppress(ReelierError):
            draft = Draft(skill)
            draft.replace(bullet, re.sub(rf"{re.escape(old)}(?![\w-])", lambda _: new, drift.check.text, count=1))
            return repair_check(draft.done(), n, line, result)
    return repair_check(skill, n, line, result)
