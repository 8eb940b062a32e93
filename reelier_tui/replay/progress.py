"""The state of a running step."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import ItemWrite, Outcome, StepRecord, Write
from reelier_tui.replay.events import Event, Progress
from reelier_tui.replay.items import Item
from reelier_tui.safety.secrets import Redactor

_REPORT_GAP = 0.05


@dataclass
class Lane:
    """The calls of one item, or of a step without `each`."""

    item: int
    known: int
    """How much the redactor knew when the item began."""
    exchanges: list[Exchange] = field(default_factory=list)
    was_sent: bool = False


class StepProgress:
    """A step's record and exchanges so far. Both are true at every moment, so a cancel finds them ready."""

    def __init__(self, blank: StepRecord, emit: Callable[[Event], None], redactor: Redactor) -> None:
        self.record = replace(blank, reason="interrupted")
        self.items: list[Item] = []
        self.item_writes: list[ItemWrite] = []
        """Apart from the record, so that noting one item does not copy them all."""
        self.emit = emit
        self.redactor = redactor
        self._reported = 0.0
        self._lanes: list[Lane] = []

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        return tuple(exchange for lane in self._lanes for exchange in lane.exchanges)

    def new_lane(self, item: int = 0) -> Lane:
        """Items begin in their order, so their lanes are in it too."""
        self._lanes.append(Lane(item, self.redactor.known))
        return self._lanes[-1]

    def end_at(self, item: int) -> None:
        """Let the exchanges end with the item that ended the loop. Later ones are only counted."""
        for lane in self._lanes:
            if lane.item > item:
                lane.exchanges.clear()

    def mask_again(self) -> None:
        """Mask in each item what the redactor has learned from the others since."""
        redactor = self.redactor
        stale = [lane for lane in self._lanes if lane.known != redactor.known] if self.items[1:] else []
        for lane in stale:
            label = self.items[lane.item].label(redactor.value)
            lane.exchanges = [_masked(one, redactor)._replace(item=label) for one in lane.exchanges]
        if stale:
            checks = tuple(check._replace(saw=redactor.text(check.saw)) for check in self.record.checks)
            self.note(checks=checks, failures=tuple(map(redactor.text, self.record.failures)))

    def note(self, **fields: Json) -> None:
        """Change fields of the record."""
        self.record = replace(self.record, **fields)

    def note_write(self, write: Write | None, index: int | None) -> None:
        """Change the state of the step's write. `index` is that of its item, if it is looped."""
        if index is not None:
            self.item_writes[index] = self.item_writes[index]._replace(write=write)
        self.note(write=write or (Write.SENT if index else None))

    def whole_record(self) -> StepRecord:
        pages = sum(1 for exchange in self.exchanges if exchange.page and exchange.result) or None
        is_cut_short = self.items and not self.item_writes and self.record.outcome in (Outcome.FAILED, Outcome.SKIPPED)
        sent = sum(lane.was_sent for lane in self._lanes) if is_cut_short else None
        return replace(self.record, item_writes=tuple(self.item_writes), pages=pages, items_sent=sent)

    def report(self, text: str, *, always: bool = False) -> None:
        """Tell the front end what the step is doing. Reports that come too fast to read are dropped."""
        now = time.monotonic()
        if always or now - self._reported >= _REPORT_GAP:
            self._reported = now
            self.emit(Progress(self.record.n, one_line(self.redactor.text(text))))


def _masked(exchange: Exchange, redactor: Redactor) -> Exchange:
    if result := exchange.result:
        again = redactor.result(result)
        result = replace(again, masked=again.masked or result.masked)
    return exchange._replace(args=redactor.value(exchange.args), result=result)
