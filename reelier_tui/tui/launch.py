"""Running the workbench so that however it ends, no server is left behind."""

import asyncio
import os
import signal
import threading

from reelier_tui.tui.app import Workbench

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_LAST_SECONDS = 3


def launch(app: Workbench) -> None:
    async def leave() -> None:
        await app.bench.close()
        app.exit()
        # With its terminal gone, the screen may never finish closing.
        watchdog = threading.Timer(_LAST_SECONDS, os._exit, [2])
        watchdog.daemon = True
        watchdog.start()

    async def main() -> None:
        loop = asyncio.get_running_loop()
        for number in _SIGNALS:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(lambda: app.bench.start(leave())))
        try:
            await app.run_async()
        finally:
            await app.bench.close()

    asyncio.run(main())
