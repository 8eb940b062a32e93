"""Holding back keys that are typed ahead, until the commands before them have opened their screens."""

import asyncio
import time
from collections.abc import Callable

from textual.worker import Worker

from reelier_tui.tui.tasks import is_busy

_LONGEST = 2.0
"""The longest that keys are held, in seconds. Slower commands go on in the background."""


class Typeahead:
    def __init__(self) -> None:
        self._workers: list[Worker[None]] = []
        self._since = 0.0

    def hold_for(self, worker: Worker[None]) -> None:
        """Hold later keys while this command's worker runs."""
        self._workers = [*filter(is_busy, self._workers), worker]
        self.renew()

    def renew(self) -> None:
        """Start the time limit again."""
        self._since = time.monotonic()

    async def wait(self, asking: Callable[[], bool]) -> None:
        """Wait until the running commands have ended, one opens a dialog, or the time limit passes."""
        while any(map(is_busy, self._workers)) and not asking() and time.monotonic() - self._since < _LONGEST:
            await asyncio.sleep(0.002)
