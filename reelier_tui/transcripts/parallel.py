"""Sharing the files of a first scan among the processor's cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from typing import BinaryIO, NoReturn, TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")

_MOST = 4
"""More gain little over a disk, and each costs memory."""


def usable_cores() -> int:
    """A fresh interpreter starts too slowly to help, and a fork is safe only on Linux, with no other thread."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MOST)
    return 1


def in_order(work: Callable[[Item], Made], items: Sequence[Item], cores: int) -> Generator[Made, None, None]:
    """`map`, with the items dealt out among this process and forks of it. What a fork fails to do is done here."""
    import pickle

    forks: dict[int, tuple[int, BinaryIO]] = {}
    try:
        for share in range(1, cores):
            if fork := _fork(work, items[share::cores]):
                forks[share] = fork
        for index, item in enumerate(items):
            try:
                made = pickle.load(forks[index % cores][1])
            except (KeyError, EOFError, pickle.UnpicklingError):
                made = work(item)
            yield made
    finally:
        for process, pipe in forks.values():
            pipe.close()
            os.kill(process, signal.SIGTERM)
            os.waitpid(process, 0)


def _fork(work: Callable[[Item], Made], items: Sequence[Item]) -> tuple[int, BinaryIO] | None:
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
        _serve(work, items, writing)
    os.close(writing)
    return process, open(reading, "rb")


def _serve(work: Callable[[Item], Made], items: Sequence[Item], writing: int) -> NoReturn:
    import pickle

    try:
        with open(writing, "wb") as pipe:
            for item in items:
                pickle.dump(work(item), pipe)
                pipe.flush()
    finally:
        # Never back into the caller's code, nor through its exit handlers.
        os._exit(0)
