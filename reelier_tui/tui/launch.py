"""Running the workbench so that however it ends, no server is left behind."""

import asyncio
import os
import threading

from reelier_tui.base.signals import on_termination
from reelier_tui.tui.app import Workbench

_LAST_SECONDS = 3


def launch(app: Workbench) -> None:
    async def leave() -> None:
        await app.close()
        app.exit()
        # With its terminal gone, the screen may never finish closing.
        watchdog = threading.Timer(_LAST_SECONDS, os._exit, [2])
        watchdog.daemon = True
        watchdog.start()

    async def main() -> None:
        # From Python 3.12, Textual makes the loop start tasks eagerly, though not under its test pilot. Undoing that
        # once it has started gives the order of tasks that is tested, on every Python.
        loop = asyncio.get_running_loop()
        loop.call_soon(loop.set_task_factory, None)
        # Not workers, since leaving cancels those. The list keeps the tasks alive.
        leaving = []
        with on_termination(lambda: leaving.append(asyncio.create_task(leave()))):
            try:
                await app.run_async()
            finally:
                await app.close()

    asyncio.run(main())
