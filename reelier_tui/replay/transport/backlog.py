"""Timeouts for calls that go side by side to a server which may answer one at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import dropwhile


class Backlog:
    """The calls that are waiting for an answer. None is charged for the time that it waits behind an earlier one."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Timeout, float] = {}

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """As `asyncio.timeout`, but the time starts again whenever a call that went before this one is answered."""
        async with asyncio.timeout(seconds) as deadline:
            self._waiting[deadline] = seconds
            try:
                yield deadline
                now = asyncio.get_running_loop().time()
                for later in dropwhile(lambda one: one is not deadline, self._waiting):
                    if later is not deadline and not later.expired():
                        later.reschedule(now + self._waiting[later])
            finally:
                del self._waiting[deadline]
