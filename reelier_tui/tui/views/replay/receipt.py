"""The Receipt tab: a run's signed record, which is all of it that may leave the machine."""

from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration
from reelier_tui.receipts.record import Outcome, StepRecord
from reelier_tui.receipts.wording import CAVEAT, GLYPHS, counts, remarks, status_text, step_remarks
from reelier_tui.skill.clock import iso
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.replay.checks import Advice
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.sharing import Receipt, signed_receipt

_PRIVATE = "It holds no arguments, no results, no values that checks saw and none of a server's words."


def receipt_lines(run: Run, advice: Advice) -> list[Line]:
    if run.record is None:
        return [advice("A run leaves a receipt when it ends. ", "replay", " replays the skill.")]
    if run.receipt is None:
        return run.shared or [[("Signing…", "dim")]]
    record = run.receipt.record
    role = ROLES[record.status] if not record.passed or (run.verdict and not run.drifts and not run.unsent) else ""
    keys = advice(
        "", "copy", " copy as Markdown   ", "save_receipt", " save   ", "push", " push   ", "verify", " verify"
    )
    lines: list[Line] = [keys, *run.shared, []]
    lines.append([(f"{record.skill}, run {record.number}: ", "bold"), (status_text(record), f"{role} bold")])
    lines[-1] = [*lines[-1], (f"  {iso(record.started)}", "dim")]
    if run.drifts:
        lines.append([("≠ Its results drifted from the baseline, which the signed record omits.", "warn")])
    if record.passed and run.unsent:
        lines.append([("○ It passed only in part, since writes were not sent.", "warn")])
    lines += [_step(run, step) for step in record.steps]
    lines += [[], *([(remark, "warn")] for remark in remarks(record))]
    facts = {
        "Steps": counts(record),
        "Cost": record.cost,
        "Signed by": f"your key {run.receipt.key_id} (Ed25519)",
        "Skill hash": record.sha256 or "unknown",
        "Name": run.receipt.address,
    }
    lines += [[(f"{name:<11}", "dim"), text] for name, text in facts.items()]
    lines += [[], [("Checks", "bold")]] if any(step.checks for step in record.steps) else []
    for step in record.steps:
        lines += [
            [("✓", "dim") if check.ok else ("✗", "bad"), (f" {step.n:>2} ", "dim"), check.text] for check in step.checks
        ]
    return [*lines, [], [(_PRIVATE, "dim")], [(CAVEAT, "dim")]]


def _step(run: Run, step: StepRecord) -> Line:
    mark = (
        GLYPHS[step.outcome],
        "dim" if run.verdict is None and step.outcome is Outcome.PASSED else ROLES[step.outcome],
    )
    time = "skipped" if step.outcome is Outcome.SKIPPED else duration(step.ms)
    notes = "; ".join([*step.failures, *step_remarks(step)])
    left: Line = [("≠", ROLES["drifted"]) if step.n in run.drifts else mark, (f" {step.n:>2} ", "dim"), step.title]
    return [*left, (f"  {step.tool}  {time}  ", "dim"), (notes, "bad" if step.failures else "")]


async def sign(run: Run) -> Receipt:
    """The run's signed receipt, which is made once."""
    if run.record is None:
        raise ReelierError("there is no finished run here", remedy="Replay the skill first.")
    run.receipt = run.receipt or await in_thread(partial(signed_receipt, run.file, run.record))
    return run.receipt
