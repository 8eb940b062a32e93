"""A parallel map over forked processes, which speeds up a first scan."""

import math
import os
import pickle
import select
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any, BinaryIO, NoReturn, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_MAX_PROCESSES = 4
"""The most processes to use. More gain little against one disk, and each costs memory."""
_TICKETS = 1024
"""The most batches that the work is split into, so that their tickets fit into the smallest pipe."""


def usable_cores() -> int:
    """How many processes to use. It is 1 unless forking is safe: on Linux, with no other thread.

    Spawning a fresh interpreter in place of a fork is too slow to help.
    """
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)
    return 1


def map_forked(
    work: Callable[[Item], Output], items: Sequence[Item], cores: int
) -> Generator[tuple[Item, Output], None, None]:
    """Yield each item with `work(item)`, roughly in order. Items that a fork fails on are redone in this process."""
    left = dict(enumerate(items))
    if cores > 1 and items:
        with closing(_with_forks(work, items, cores)) as done:
            for index, made in done:
                yield left.pop(index), made
    for item in left.values():
        yield item, work(item)


def _with_forks(
    work: Callable[[Item], Output], items: Sequence[Item], cores: int
) -> Generator[tuple[int, Output], None, None]:
    """Yield indexes and results from this process and its forks.

    Each takes the next batch's ticket from a pipe when it is free, since files and cores both differ in speed.
    """
    size = math.ceil(len(items) / _TICKETS)
    tickets, writing = os.pipe()
    os.write(writing, b"".join(start.to_bytes(4) for start in range(0, len(items), size)))
    os.close(writing)

    def take_turns() -> Iterator[tuple[int, Output]]:
        while ticket := os.read(tickets, 4):
            start = int.from_bytes(ticket)
            yield from enumerate(map(work, items[start : start + size]), start)

    forks: dict[int, BinaryIO] = {}
    try:
        forks.update(filter(None, (_fork(take_turns()) for _ in range(1, cores))))
        for done in take_turns():
            yield done
            for pipe in forks.values():
                yield from _received(pipe, wait=0)
        for pipe in forks.values():
            yield from _received(pipe, wait=None)
    finally:
        os.close(tickets)
        for process, pipe in forks.items():
            pipe.close()
            os.kill(process, signal.SIGTERM)
            os.waitpid(process, 0)


def _received(pipe: BinaryIO, wait: float | None) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while select.select([pipe], [], [], wait)[0]:
            yield pickle.load(pipe)


def _fork(results: Iterator[object]) -> tuple[int, BinaryIO] | None:
    if sys.platform == "win32":
        return None
    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        return None
    if process == 0:
        os.close(reading)
        _serve(results, writing)
    os.close(writing)
    return process, open(reading, "rb")


def _serve(results: Iterator[object], writing: int) -> NoReturn:
    try:
        with open(writing, "wb") as pipe:
            for result in results:
                pickle.dump(result, pipe)
                pipe.flush()
    finally:
        # Never back into the caller's code, nor through its exit handlers.
        os._exit(0)
