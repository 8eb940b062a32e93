"""Keys typed ahead must meet the screen that the keys before them led to, and not be taken for commands on the way."""

import asyncio
import time
from collections.abc import Callable

_LONGEST = 2.0
"""Slower work goes on in the background, and keys work again."""


class Typeahead:
    def __init__(self) -> None:
        self._work: set[asyncio.Task[None]] = set()
        self._since = 0.0

    def hold_for(self, task: "asyncio.Task[None]") -> None:
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        self.renew()

    def renew(self) -> None:
        self._since = time.monotonic()

    async def wait(self, asking: Callable[[], bool]) -> None:
        """Until the commands under way have ended, or one asks something."""
        while self._work and not asking() and time.monotonic() - self._since < _LONGEST:
            await asyncio.sleep(0.002)
