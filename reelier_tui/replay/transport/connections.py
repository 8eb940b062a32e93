"""Connections to MCP servers: opened side by side, kept warm between runs, and all closed at the end."""

import asyncio
import gc
import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer, explain
from reelier_tui.replay.options import HARD_LIMIT
from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.skill.result import Result

if TYPE_CHECKING:
    from reelier_tui.replay.transport.http import HttpCaller
    from reelier_tui.replay.transport.mcp import Session

_SESSION = "reelier_tui.replay.transport.mcp"
_CLOSING = 1.0


class Connection:
    def __init__(self, server: Server, root: Path) -> None:
        self.server = server
        self.log = Log()
        self.tools: dict[str, dict[str, Json]] = {}
        self._process: Process | None = None
        self._session: Session | None = None
        self._ready, self._closing = asyncio.Event(), asyncio.Event()
        self._error: BaseException | None = None
        self._spoiled = False
        # The SDK wants one task to open and close a connection.
        self._holder = asyncio.create_task(self._hold(root))

    @property
    def usable(self) -> bool:
        exited = self._process is not None and self._process.exit_code is not None
        return not (self._spoiled or exited or self._holder.done() or (self._session and self._session.broken))

    @property
    def authorization(self) -> str:
        return self._session.authorization if self._session else ""

    async def list_tools(self, seconds: float, redactor: Redactor) -> None:
        try:
            async with asyncio.timeout(seconds):
                await self._ready.wait()
                if self._error or self._session is None:
                    raise self._error or Aborted("it was closed")
                self.tools = await self._session.tools()
        except Exception as error:
            self._spoiled = True
            raise await self._not_started(error, seconds, redactor) from None

    async def call(self, tool: str, args: dict[str, Json], seconds: float, report: Callable[[str], None]) -> Result:
        assert self._session
        if self._session.broken or self._holder.done():
            raise NoAnswer(Fault.CRASH, "the server stopped earlier in this run", left=False)
        clock = asyncio.get_running_loop().time
        limit = clock() + seconds * HARD_LIMIT

        def on_progress(text: str) -> None:
            with suppress(RuntimeError):
                deadline.reschedule(min(limit, clock() + seconds))
                report(text)

        try:
            async with asyncio.timeout(seconds) as deadline:
                return await self._session.call(tool, args, on_progress)
        except TimeoutError:
            self._spoiled = True
            if self._process and (code := self._process.exit_code) is not None:
                # A child of its own held the pipe open.
                raise NoAnswer(Fault.CRASH, f"the server exited with code {code}") from None
            if deadline.when() == limit:
                raise NoAnswer(
                    Fault.TIMEOUT, f"still working at the hard limit of {seconds * HARD_LIMIT:g} s"
                ) from None
            raise NoAnswer(Fault.TIMEOUT, f"no answer within {seconds:g} s") from None
        except (asyncio.CancelledError, Aborted, NoAnswer):
            self._spoiled = True
            raise

    async def close(self) -> None:
        self._closing.set()
        try:
            if self._ready.is_set():
                await asyncio.wait([self._holder], timeout=_CLOSING)
            self._holder.cancel()
            await asyncio.wait([self._holder], timeout=_CLOSING)
        finally:
            if self._process:
                await self._process.stop()

    async def _hold(self, root: Path) -> None:
        try:
            if self.server.transport == "stdio":
                self._process = await Process.start(self.server, root, self.log)
            await load_sdk()
            from reelier_tui.replay.transport.mcp import Session

            self._session = Session(self.server, self._process, self.log)
            async with self._session.opened():
                self._ready.set()
                await self._closing.wait()
        except Exception as error:
            self._error = error
        finally:
            self._ready.set()

    async def _not_started(self, error: Exception, seconds: float, redactor: Redactor) -> Aborted:
        if known := error if isinstance(error, Aborted) else self._session and self._session.refusal(error):
            return known
        problem = f"no answer within {seconds:g} s" if isinstance(error, TimeoutError) else explain(error)
        if self._process:
            await self._process.last_words()
            if self._process.exit_code is not None:
                problem = f"it exited with code {self._process.exit_code}"
        said = "".join(
            f"\n  {line[:300]}" for line in redactor.text(self.log.take(ended=True)).split("\n")[-8:] if line
        )
        verb = "did not start" if self._process else "cannot be reached"
        return Aborted(f"the server {self.server.name} ({self.server.source}) {verb}: {problem}{said}")


class Connections:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._open: dict[tuple[str, str], Connection] = {}
        self._http: HttpCaller | None = None

    @property
    def http(self) -> "HttpCaller":
        if self._http is None:
            from reelier_tui.replay.transport.http import HttpCaller

            self._http = HttpCaller()
        return self._http

    def is_warm(self, server: Server) -> bool:
        connection = self._open.get(_place(server))
        return connection is not None and connection.server == server and connection.usable

    async def connect(self, server: Server, seconds: float, redactor: Redactor) -> Connection:
        """A connection to the server, reused if it is still good, with a fresh list of its tools."""
        warm = self.is_warm(server)
        if not warm:
            stale, self._open[_place(server)] = self._open.get(_place(server)), Connection(server, self._root)
            if stale:
                await stale.close()
        connection = self._open[_place(server)]
        try:
            await connection.list_tools(seconds, redactor)
        except Aborted:
            # A remote server may have forgotten a session that sat idle.
            if warm:
                return await self.connect(server, seconds, redactor)
            raise
        return connection

    async def close(self) -> None:
        connections, self._open = list(self._open.values()), {}
        await asyncio.gather(*(connection.close() for connection in connections))
        if self._http:
            await self._http.close()


async def load_sdk() -> None:
    if not hasattr(sys.modules.get(_SESSION), "Session"):
        await asyncio.to_thread(_import_sdk)


def _import_sdk() -> None:
    # The import makes a million objects and no garbage; collecting them, now or later, adds a third to its time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        importlib.import_module(_SESSION)
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


def _place(server: Server) -> tuple[str, str]:
    return server.source, server.written if server.is_wrapped else server.name
