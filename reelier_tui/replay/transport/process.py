"""A server's process: started, logged within a size limit, and ended with its children."""

import asyncio
import atexit
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from pathlib import Path

from reelier_tui.replay.errors import Aborted, too_large
from reelier_tui.replay.options import MAX_RESULT_BYTES
from reelier_tui.servers.model import Server

_LOG_BYTES = 32 << 10
_GRACE = 0.7

_alive: set[int] = set()


class Log:
    """The tail of a server's standard error and log messages."""

    def __init__(self) -> None:
        self._data = b""
        self._cut = False

    def add(self, data: bytes) -> None:
        self._cut = self._cut or len(self._data) + len(data) > _LOG_BYTES
        self._data = (self._data + data)[-_LOG_BYTES:]

    def take(self, *, ended: bool = False) -> str:
        """Remove and return the whole lines so far. A part of a line could hold half a secret."""
        data, newline, rest = (self._data + b"\n" * ended).rpartition(b"\n")
        if not newline:
            return ""
        if self._cut:
            data = "… earlier output dropped\n".encode() + data.partition(b"\n")[2]
        self._data, self._cut = rest, False
        return data.decode(errors="replace").rstrip()


class Process:
    def __init__(self, process: asyncio.subprocess.Process, log: Log) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process = process
        self._stdin, self._stdout = process.stdin, process.stdout
        self._listening = asyncio.create_task(_listen(process.stderr, log))
        _alive.add(process.pid)

    @classmethod
    async def start(cls, server: Server, root: Path, log: Log, inherited: Mapping[str, str] | None = None) -> "Process":
        env, cwd = server.environment(inherited), server.cwd or str(root)
        has_folder = bool(os.path.dirname(server.command))
        command = os.path.join(cwd, server.command) if has_folder else server.command
        try:
            process = await asyncio.create_subprocess_exec(
                shutil.which(command, path=env.get("PATH")) or command,
                *server.args,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=env,
                cwd=cwd,
                # Its own group: Ctrl-C reaches us alone, and we can end whatever it starts.
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            problem = getattr(error, "strerror", None) or error
            raise Aborted(
                f"the server {server.name} did not start: {getattr(error, 'filename', '') or command}: {problem}",
                remedy=f"Install it, or correct {server.source}.",
            ) from None
        return cls(process, log)

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    async def send(self, line: bytes) -> None:
        self._stdin.write(line + b"\n")
        await self._stdin.drain()

    async def lines(self) -> AsyncIterator[list[bytes]]:
        """The whole lines of its standard output, in the batches in which they arrive."""
        pending = bytearray()
        while chunk := await self._stdout.read(1 << 18):
            pending += chunk
            if b"\n" in chunk:
                *lines, rest = bytes(pending).split(b"\n")
                pending = bytearray(rest)
                yield lines
            elif len(pending) > MAX_RESULT_BYTES:
                raise too_large("its answer")
            await asyncio.sleep(0)

    async def last_words(self) -> None:
        """Give a process that is ending a moment to finish its log and its exit code."""
        await asyncio.wait([self._listening], timeout=0.3)
        await self._ended(0.1)

    async def stop(self) -> None:
        pid = self._process.pid
        try:
            self._stdin.close()
            if not await self._ended(_GRACE):
                _signal(pid, force=False)
                await self._ended(_GRACE)
        finally:
            _signal(pid, force=True)
            _alive.discard(pid)
            self._listening.cancel()
        # A stream takes one reader at a time. On a loop whose tasks start eagerly, `communicate` would begin to read
        # before the cancelled readers have let go.
        await asyncio.wait([self._listening])
        with suppress(TimeoutError, OSError):
            await asyncio.wait_for(self._process.communicate(), _GRACE)
        # A killed child closes its pipes a moment before it is gone.
        await _comes_true(lambda: not _group_exists(pid), _GRACE)

    async def _ended(self, seconds: float) -> bool:
        # Not `wait()`, which also waits for pipes that a grandchild may hold open.
        return await _comes_true(lambda: self.exit_code is not None, seconds)


async def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = asyncio.get_running_loop().time() + seconds
    while not condition() and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(0.002)
    return condition()


def _group_exists(pid: int) -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, 0)
            return True
    return False


async def _listen(stream: asyncio.StreamReader, log: Log) -> None:
    while chunk := await stream.read(1 << 18):
        log.add(chunk)
        await asyncio.sleep(0)


def _signal(pid: int, *, force: bool) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL if force else signal.SIGTERM)


@atexit.register
def _end_all() -> None:
    for pid in list(_alive):
        _signal(pid, force=True)
