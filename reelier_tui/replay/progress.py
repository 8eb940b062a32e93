"""The state of a running step."""

import time
from collections.abc import Callable
from dataclasses import replace

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import ItemWrite, StepRecord, Write
from reelier_tui.replay.events import Event, Progress
from reelier_tui.replay.items import Item
from reelier_tui.safety.secrets import Redactor

_REPORT_GAP = 0.05


class StepProgress:
    """A step's record and exchanges so far. Both are true at every moment, so a cancel finds them ready."""

    def __init__(self, blank: StepRecord, emit: Callable[[Event], None], redactor: Redactor) -> None:
        self.record = replace(blank, reason="interrupted")
        self.exchanges: list[Exchange] = []
        self.items: list[Item] = []
        self.item_writes: list[ItemWrite] = []
        """Apart from the record, so that noting one item does not copy them all."""
        self.emit = emit
        self.redactor = redactor
        self._reported = 0.0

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
        return replace(self.record, item_writes=tuple(self.item_writes), pages=pages)

    def report(self, text: str, *, always: bool = False) -> None:
        """Tell the front end what the step is doing. Reports that come too fast to read are dropped."""
        now = time.monotonic()
        if always or now - self._reported >= _REPORT_GAP:
            self._reported = now
            self.emit(Progress(self.record.n, one_line(self.redactor.text(text))))
