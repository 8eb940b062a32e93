"""The writes that a run did not send. A run passes without them, so whatever shows it must say so."""

from collections.abc import Iterable

from reelier_tui.receipts.record import SkipCause, StepRecord
from reelier_tui.skill.model import Effect


def withheld(steps: Iterable[StepRecord]) -> list[StepRecord]:
    """The writing steps that were not allowed, or not confirmed."""
    refused = (SkipCause.GATE, SkipCause.UNCONFIRMED)
    return [step for step in steps if step.skip in refused and step.effect != Effect.READ]


def unsent(steps: Iterable[StepRecord]) -> list[StepRecord]:
    """Those of them that had something to send. A loop over no items had not."""
    return [step for step in withheld(steps) if step.items != 0]
