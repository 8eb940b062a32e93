"""Sharing the files of a first scan among the processor's cores."""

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
Made = TypeVar("Made")

_MOST = 4
"""More gain little over a disk, and each costs memory."""
_TICKETS = 1024
"""So many fit into the smallest pipe."""


def usable_cores() -> int:
    """A fresh interpreter starts too slowly to help, and a fork is safe only on Linux, with no other thread."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MOST)
    return 1


def share(work: Callable[[Item], Made], items: Sequence[Item], cores: int) -> Generator[tuple[Item, Made], None, None]:
    """Each item with what `work` made of it, roughly in order. What a fork fails to do is done here."""
    left = dict(enumerate(items))
    if cores > 1 and items:
        with closing(_with_forks(work, items, cores)) as done:
            for index, made in done:
                yield left.pop(index), made
    for item in left.values():
        yield item, work(item)


def _with_forks(
    work: Callable[[Item], Made], items: Sequence[Item], cores: int
) -> Generator[tuple[int, Made], None, None]:
    """Each process takes the next ticket from a pipe when it is free, since files and cores both differ in speed."""
    size = math.ceil(len(items) / _TICKETS)
    tickets, writing = os.pipe()
    os.write(writing, b"".join(start.to_bytes(4) for start in range(0, len(items), size)))
    os.close(writing)

    def take_turns() -> Iterator[tuple[int, Made]]:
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
