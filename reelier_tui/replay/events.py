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


Event = Connecting | Warned | Paused | StepStarted | Sending | Progress | StepFinished | Finished
