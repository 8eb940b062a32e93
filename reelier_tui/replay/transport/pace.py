"""When each read of a step may leave, where its items go side by side."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

CROWDED = ". Items went side by side: if the server cannot take that, end the each in `, one at a time`"


class Stopped(Exception):
    """An item may make no more calls, because another has ended the loop."""


class Pace:
    """Gives turns to items, by their indexes, the lowest first. A wait raises Stopped once its item is stopped."""

    def __init__(self, jobs: int = 1) -> None:
        self.jobs = jobs
        self.has_overlapped = False
        """Whether two calls were ever under way together."""
        self._width = jobs
        self._resumes_at = 0.0
        self._last = math.inf
        self._waiting: set[int] = set()
        self._held: set[int] = set()
        self._under_way = 0
        self._is_taken_alone = False
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def turn(self, item: int, *, alone: bool) -> AsyncIterator[int]:
        """Hold a place for one call. Gives how many may go at once now, for `slow_down`."""
        self._waiting.add(item)
        try:
            self.check(item)
            while (left := self._resumes_at - time.monotonic()) > 0 or not self._has_room(item, alone):
                await (self.pause(item, left) if left > 0 else self._change(item))
        finally:
            self._waiting.remove(item)
            self._notify()
        self.has_overlapped |= self._under_way > 0
        self._under_way += 1
        self._is_taken_alone = alone
        try:
            yield self._width
        finally:
            self._under_way -= 1
            self._is_taken_alone = False
            self._notify()

    async def wait_for_earlier(self, item: int) -> None:
        """Wait until the items that may go together with this one, and come before it, have all held."""
        while not self._held.issuperset(range(max(0, item - self.jobs), item)):
            await self._change(item)

    def note_held(self, item: int) -> None:
        self._held.add(item)
        self._notify()

    async def pause(self, item: int, seconds: float) -> None:
        self.check(item)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    await self._change(item)

    def slow_down(self, seconds: float, width: int) -> None:
        """Hold every item for a time, and from then on let half as many go as when the refused call left."""
        self._resumes_at = max(self._resumes_at, time.monotonic() + seconds)
        self._width = min(self._width, max(1, width // 2))

    def stop(self, *, after: int = -1) -> None:
        """Stop the items that come after this one, or else all. Their calls under way still get their answers."""
        self._last = min(self._last, after)
        self._notify()

    def check(self, item: int) -> None:
        if item > self._last:
            raise Stopped

    def _has_room(self, item: int, alone: bool) -> bool:
        room = 1 if alone or self._is_taken_alone else self._width
        return self._under_way < room and item == min(self._waiting)

    async def _change(self, item: int) -> None:
        await self._changed.wait()
        self.check(item)

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()
