"""The step that is running, as far as its events have told."""

import time
from dataclasses import dataclass, field

from reelier_tui.receipts.bodies import Exchange
from reelier_tui.replay import events

_USUAL_MS = 1000
"""How long a step is expected to take when no earlier run says."""


@dataclass
class LiveStep:
    n: int
    began: float = field(default_factory=time.monotonic)
    doing: str = ""
    total: int | None = None
    """How many items it has, once it knows."""
    finished: set[int] = field(default_factory=set)
    calls: dict[int, Exchange] = field(default_factory=dict)
    """By their places, in the order in which they were sent."""
    waiting: set[int] = field(default_factory=set)
    """The places of the calls that have no answer yet."""
    pages: set[int] = field(default_factory=set)
    """The places of the pages that have been read."""

    @property
    def ms(self) -> float:
        return (time.monotonic() - self.began) * 1000

    def take(self, event: events.StepEvent) -> None:
        match event:
            case events.Sending(_, request, call):
                self.calls[call] = request
                self.waiting.add(call)
                self.pages.discard(call)
            case events.Answered(_, exchange, call):
                self.calls[call] = exchange
                self.waiting.discard(call)
                if exchange.page:
                    self.pages.add(call)
            case events.ItemsChosen(_, total):
                self.total = total
            case events.ItemFinished(_, item):
                self.finished.add(item)
            case events.Progress(_, text):
                self.doing = text

    def fraction(self, expected_ms: float) -> float:
        """How much of it is done. With no items to count, a guess from the time, which never reaches 1."""
        if self.total:
            return len(self.finished) / self.total
        return 1 - 1 / (1 + 2 * self.ms / (expected_ms or _USUAL_MS))
