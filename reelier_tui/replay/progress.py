"""The state of a running step."""

import time
from collections.abc import Callable
from dataclasses import replace

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import StepRecord
from reelier_tui.replay.events import Event, Progress
from reelier_tui.safety.secrets import Redactor

_REPORT_GAP = 0.05


class StepProgress:
    """A step's record and exchanges so far. Both are true at every moment, so a cancel finds them ready."""

    def __init__(self, blank: StepRecord, emit: Callable[[Event], None], redactor: Redactor) -> None:
        self.record = replace(blank, reason="interrupted")
        self.exchanges: list[Exchange] = []
        self.emit = emit
        self.redactor = redactor
        self._reported = 0.0

    def note(self, **fields: Json) -> None:
        """Change fields of the record."""
        self.record = replace(self.record, **fields)

    def report(self, text: str, *, always: bool = False) -> None:
        """Tell the front end what the step is doing. Reports that come too fast to read are dropped."""
        now = time.monotonic()
        if always or now - self._reported >= _REPORT_GAP:
            self._reported = now
            self.emit(Progress(self.record.n, one_line(self.redactor.text(text))))
