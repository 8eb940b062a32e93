"""Why a step is not sent."""

from typing import NamedTuple

from reelier_tui.receipts.record import SkipCause


class Skip(NamedTuple):
    cause: SkipCause
    text: str
    """The reason as the receipt words it."""
    remedy: str = ""
    """Set where the file and the flags both said to send it. A skip would pass for a job done, so the run ends."""


def aborting(n: int, skip: Skip) -> str:
    """Why a run ends at a refusal, and what to do."""
    return f"step {n} was refused, as it is {skip.text}. {skip.remedy}"


class Skipped(Exception):
    """Ends a step that turns out, as it runs, not to be sent."""

    def __init__(self, skip: Skip) -> None:
        super().__init__(skip.text)
        self.skip = skip


IN_DOUBT = Skip(SkipCause.DOUBT, "an earlier write of this run may have happened, so no more are sent")
NOT_REACHED = Skip(SkipCause.ENDED, "the run ended before it")


def not_when(condition: str) -> Skip:
    return Skip(SkipCause.WHEN, f"when {condition} is false")


def needs_step(n: int, *, failed: bool = False) -> Skip:
    return Skip(SkipCause.NEEDS, f"needs step {n}, which {'failed' if failed else 'is skipped'}")
