"""What a run reports as it goes. Everything in an event is already redacted."""

from typing import NamedTuple

from reelier_tui.receipts.bodies import Bodies, Exchange, StepBodies
from reelier_tui.receipts.record import RunRecord, StepRecord


class Connecting(NamedTuple):
    servers: tuple[str, ...]


class Warned(NamedTuple):
    text: str


class Paused(NamedTuple):
    n: int
    """The step that comes next."""


class StepStarted(NamedTuple):
    n: int


class Sending(NamedTuple):
    n: int
    request: Exchange
    call: int = 0
    """Its place among its item's exchanges. A call that is made again has the place of the one that it replaces."""
    item: int = 0
    """The index of its item, or 0 in a step without `each`."""


class Answered(NamedTuple):
    """A call has its result, and its checks have been made."""

    n: int
    exchange: Exchange
    call: int
    item: int = 0


class ItemsChosen(NamedTuple):
    """A step with `each` knows how many items it has."""

    n: int
    total: int


class ItemFinished(NamedTuple):
    """All calls for one item of `each` have ended. Nothing says that items end in their order."""

    n: int
    item: int
    """Its index."""


class Progress(NamedTuple):
    """A server's progress notification, an item of `each`, or an attempt of `until`."""

    n: int
    text: str


class StepFinished(NamedTuple):
    step: StepRecord
    bodies: StepBodies


class Finished(NamedTuple):
    record: RunRecord
    bodies: Bodies


StepEvent = Sending | Answered | ItemsChosen | ItemFinished | Progress
"""What a step reports between its start and its end."""
Event = Connecting | Warned | Paused | StepStarted | StepEvent | StepFinished | Finished
