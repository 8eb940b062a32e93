"""Handles termination signals inside an asyncio event loop."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TERMINATING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def on_termination(handle: Callable[[], object]) -> Iterator[None]:
    """Call `handle` on Ctrl-C, SIGTERM or a closed terminal. A signal that is ignored, as under nohup, stays so.

    The loop must not block meanwhile. `signal.signal` alone is not enough: its handler waits for the main thread to
    wake, and a signal that lands just before that thread sleeps, or on another thread, does not wake it.
    """
    loop, own = asyncio.get_running_loop(), threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in _TERMINATING if own}
    taken = [number for number in before if before[number] != signal.SIG_IGN]
    for number in taken:
        if sys.platform == "win32":
            # Its loop has no add_signal_handler, and wakes on any signal by itself.
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle))
        else:
            loop.add_signal_handler(number, handle)
    try:
        yield
    finally:
        for number in taken:
            if sys.platform != "win32":
                loop.remove_signal_handler(number)
            signal.signal(number, before[number])
