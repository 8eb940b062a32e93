"""The step that is running, as far as its events have told."""

import time
from dataclasses import dataclass, field

from reelier_tui.receipts.bodies import Exchange
from reelier_tui.replay import events

_USUAL_MS = 1000
"""How long a step is expected to take when no earlier run says."""

Place = tuple[int, int]
"""The index of a call's item, and its own among that item's calls."""


@dataclass
class LiveStep:
    n: int
    began: float = field(default_factory=time.monotonic)
    doing: str = ""
    total: int | None = None
    """How many items it has, once it knows."""
    finished: set[int] = field(default_factory=set)
    calls: dict[Place, Exchange] = field(default_factory=dict)
    waiting: set[Place] = field(default_factory=set)
    """The places of the calls that have no answer yet."""
    pages: set[Place] = field(default_factory=set)
    """The places of the pages that have been read."""

    @property
    def ms(self) -> float:
        return (time.monotonic() - self.began) * 1000

    def take(self, event: events.StepEvent) -> None:
        match event:
            case events.Sending(_, request, call, item):
                self.calls[item, call] = request
                self.waiting.add((item, call))
                self.pages.discard((item, call))
            case events.Answered(_, exchange, call, item):
                self.calls[item, call] = exchange
                self.waiting.discard((item, call))
                if exchange.page:
                    self.pages.add((item, call))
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
