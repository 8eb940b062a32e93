"""The runs and calls that are under way, which every view shows."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from textual.app import App
from textual.timer import Timer

_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_TICK_SECONDS = 0.1


@dataclass(eq=False)
class Work:
    name: str
    path: Path | None = None
    """The skill that is running, if it is one."""
    done: int = 0
    total: int = 0
    since: float = field(default_factory=time.monotonic)
    stop_writing: Callable[[], bool] = lambda: False
    """Cancels it if it would still send a write, and says whether it did."""

    def cancel_when_writes_go_off(self) -> None:
        """Have `stop_writing` cancel the calling task."""
        if task := asyncio.current_task():
            # A second cancel would cut the clean-up short, and with it the receipt.
            self.stop_writing = lambda: not task.cancelling() and task.cancel()

    @property
    def count(self) -> str:
        return f"{self.done}/{self.total}" if self.total else ""


class Activity:
    """Calls `tick` while there is work, and once after it. Its timer stands still otherwise."""

    def __init__(self, app: App[None], tick: Callable[[], None]) -> None:
        self.works: list[Work] = []
        self._app = app
        self._tick = tick
        self._timer: Timer | None = None

    @property
    def spinner(self) -> str:
        return _FRAMES[int(time.monotonic() / _TICK_SECONDS) % len(_FRAMES)]

    def of(self, path: Path) -> Work | None:
        """The run of this skill that is under way."""
        return next((work for work in self.works if work.path == path), None)

    @contextmanager
    def track(self, name: str, path: Path | None = None) -> Iterator[Work]:
        self.works.append(work := Work(name, path))
        # The screen's timer, since the app's queue stands still while it holds a key back.
        self._timer = self._timer or self._app.screen_stack[0].set_interval(_TICK_SECONDS, self._tick)
        try:
            yield work
        finally:
            self.works.remove(work)
            if not self.works and self._timer:
                self._timer.stop()
                self._timer = None
            self._tick()
