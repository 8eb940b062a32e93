"""A run's own time, from its first step and without the time that it waits for a person."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self._began: float | None = None

    @property
    def ms(self) -> float:
        return 0 if self._began is None else round((perf_counter() - self._began) * 1000, 2)

    def start(self) -> None:
        self._began = perf_counter()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        since = perf_counter()
        try:
            yield
        finally:
            if self._began is not None:
                self._began += perf_counter() - since
