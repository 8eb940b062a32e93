"""The phrases and symbols that every rendering of a receipt shares."""

from collections import Counter

from reelier_tui.base.text import plural
from reelier_tui.receipts.record import NOT_SENT, Outcome, RunRecord, Status, StepRecord, Write
from reelier_tui.skill.clock import iso

GLYPHS: dict[str, str] = {
    Outcome.PASSED: "✓",
    Outcome.FAILED: "✗",
    Outcome.UNCHECKED: "•",
    Outcome.SKIPPED: "○",
    Status.ABORTED: "!",
}
"""The symbol for a step's `Outcome` or a run's `Status`, which share the values passed and failed."""

WRITE_GLYPHS: dict[str, str] = {Write.SENT: "→", Write.MAY_HAVE_HAPPENED: "!", NOT_SENT: "○"}
"""The symbol for the state of a looped write's item. One that was sent has no tick, since it may have been refused."""

CAVEAT = (
    "A signature shows that the holder of that key signed exactly this record. It does not show who the holder is, "
    "that the run took place or when, or that the tools told the truth. Anyone can make a key, so compare its id "
    "with one that the signer gave you."
)


def counts(record: RunRecord) -> str:
    return ", ".join(f"{record.count(outcome)} {outcome}" for outcome in Outcome)


def status_text(record: RunRecord) -> str:
    return f"{record.status} (partial run)" if record.partial else record.status


def remarks(record: RunRecord) -> list[str]:
    """Caveats about a run, such as a backdated clock or an early stop."""
    said = [f"Dates were filled as of {iso(record.as_of)}, not from the clock."] if record.as_of else []
    if record.only is not None:
        runs = " and ".join(f"run {number}" for number in record.binds_from)
        said.append(f"The run was asked for step {record.only} alone{f', with the binds of {runs}' if runs else ''}.")
    elif record.up_to is not None:
        said.append(f"The run was asked to stop after step {record.up_to}.")
    elif record.partial:
        said.append("The run was asked to stop before the last step.")
    said += ["It was a trial from the editor, of a step that may not have been saved."] if record.trial else []
    return [*said, *record.notes]


def step_remarks(step: StepRecord) -> list[str]:
    said = []
    if step.item_writes:
        states = Counter(item.state for item in step.item_writes)
        said.append(", ".join([plural(len(step.item_writes), "write"), *(f"{n:,} {s}" for s, n in states.items())]))
    elif step.write:
        said.append("the write was sent" if step.write is Write.SENT else "the write may have happened")
    if step.items is not None and step.items_sent is not None:
        said.append(f"{step.items_sent:,} of {plural(step.items, 'item')} sent")
    elif step.items is not None and not step.item_writes:
        said.append(f"for each of {plural(step.items, 'item')}")
    if step.pages is not None:
        said.append(plural(step.pages, "page"))
    if step.attempts > 1:
        said.append(plural(step.attempts, "attempt"))
    return said
