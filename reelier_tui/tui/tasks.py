"""Background work: Textual workers whose errors are reported, and threads that follow blocking sources."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from textual.app import App
from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker, WorkerError

T = TypeVar("T")

_WORKER_SECONDS = 5
_THREAD_SECONDS = 2


class Tasks:
    """Starts the workbench's background work, and ends it in good order."""

    def __init__(self, app: App[None], report: Callable[[Exception], None]) -> None:
        self.closing = threading.Event()
        self._app = app
        self._report = report
        self._threads: list[threading.Thread] = []

    def start(self, work: Callable[[], Awaitable[object]], *, group: str = "") -> Worker[None]:
        """Run work in a worker, and report its error if it fails. It cancels earlier work of the same `group`."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self._report(error)

        # The app owns every worker. A view's would be cancelled a second time on unmounting, in mid clean-up.
        return self._app.run_worker(guarded, group=group, exclusive=bool(group))

    def follow(self, source: Callable[[], Iterable[Message]], receiver: Widget) -> None:
        """Post each message of a blocking source to a widget. The source must end soon after `closing` is set."""

        def pump() -> None:
            try:
                for message in source():
                    if self.closing.is_set():
                        break
                    receiver.post_message(message)
            except Exception as error:
                if not self.closing.is_set():
                    receiver.call_later(self._report, error)

        self._threads.append(thread := threading.Thread(target=pump, daemon=True))
        thread.start()

    async def stop_workers(self) -> None:
        """Cancel all workers and wait for them, so that a run that is cut short still writes its receipt."""
        self.closing.set()
        if workers := list(self._app.workers):
            for worker in workers:
                if not worker.is_cancelled:
                    worker.cancel()
            await asyncio.wait([asyncio.create_task(ended(worker)) for worker in workers], timeout=_WORKER_SECONDS)

    def join_threads(self) -> None:
        for thread in self._threads:
            thread.join(_THREAD_SECONDS)


def is_busy(worker: Worker[None]) -> bool:
    """Whether a worker is still at work. One that is cancelled before it starts never counts as finished."""
    return not (worker.is_finished or worker.is_cancelled)


async def ended(worker: Worker[None]) -> None:
    """Wait until a worker has ended, in whatever way."""
    with suppress(WorkerError):
        await worker.wait()


async def in_thread(work: Callable[[], T]) -> T:
    """Run blocking work in a daemon thread. A thread worker or `asyncio.to_thread` would hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
