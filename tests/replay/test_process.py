import asyncio
import sys

import psutil
import pytest

from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.servers.model import Server

DEAF = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
LEAVES_A_CHILD = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {DEAF!r}]); sys.stdin.read()"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="eager tasks came with Python 3.12")
def test_a_server_is_stopped_on_a_loop_whose_tasks_start_eagerly(tmp_path):
    async def child_of_a_stopped_server():
        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        server = Server("parent", command=sys.executable, args=("-c", LEAVES_A_CHILD))
        process = await Process.start(server, tmp_path, Log())
        child = psutil.Process(int((await anext(process.lines()))[0]))
        await process.stop()
        return child

    child = asyncio.run(child_of_a_stopped_server())
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
