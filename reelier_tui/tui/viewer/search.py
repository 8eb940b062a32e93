"""Finds and counts the matches of a search in one long text, without listing them."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class Matches:
    """The matches of a text in another, which do not overlap. One of them is the current one."""

    def __init__(self, text: str, sought: str, start: int) -> None:
        """The current match is the first that ends after `start`, or else the very first."""
        self.text, self._sought = text, sought
        self.total = text.count(sought)
        self.at = self.number = 0
        self._overlaps = any(sought.startswith(sought[cut:]) for cut in range(1, len(sought)))
        if self.total:
            self.go_from(start)

    def __str__(self) -> str:
        return f"{self.number:,} of {self.total:,}" if self.total else "no match"

    def go_from(self, start: int) -> None:
        found = self.text.find(self._sought, start)
        self._settle(found if found >= 0 else self.text.find(self._sought))

    def step(self, by: int) -> None:
        if by > 0:
            self.go_from(self.at + len(self._sought))
        else:
            found = self.text.rfind(self._sought, 0, self.at)
            self._settle(found if found >= 0 else self.text.rfind(self._sought))

    def _settle(self, at: int) -> None:
        """Take the match at an offset or, in a run such as `aaa`, the counted one that overlaps it."""
        text, sought = self.text, self._sought
        end = at + len(sought)
        self.number = text.count(sought, 0, end)
        while self._overlaps and text.count(sought, 0, end - 1) == self.number:
            end -= 1
        self.at = end - len(sought)


def in_background(work: Callable[[], T]) -> "Future[T]":
    """Start work in a daemon thread. Unlike a worker's, its result can be waited for by a key that needs it."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
