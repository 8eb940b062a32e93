"""Connections to MCP servers: opened side by side, kept warm between runs, and all closed at the end."""

import asyncio
import gc
import importlib
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer, SessionExpired, explain
from reelier_tui.replay.options import HARD_LIMIT, RETRIES, TIMEOUT
from reelier_tui.replay.retries import pause_before
from reelier_tui.replay.transport.backlog import Backlog
from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.skill.result import Result

if TYPE_CHECKING:
    from reelier_tui.replay.transport.http import HttpCaller
    from reelier_tui.replay.transport.mcp import Session

_SESSION = "reelier_tui.replay.transport.mcp"
_CLOSING = 1.0
_RENEWALS = 5
"""How many new sessions one read may ask for."""


class _Held:
    """A session, and the one task that the SDK wants to both open and close it."""

    def __init__(self, new_session: Callable[[], Awaitable["Session"]]) -> None:
        self.session: Session | None = None
        self._ready, self._closing = asyncio.Event(), asyncio.Event()
        self._error: BaseException | None = None
        self._task = asyncio.create_task(self._hold(new_session))

    @property
    def is_over(self) -> bool:
        return self._task.done() or self._closing.is_set() or bool(self.session and self.session.broken)

    async def ready(self) -> "Session":
        await self._ready.wait()
        if self._error or self.session is None:
            raise self._error or Aborted("it was closed")
        return self.session

    async def close(self) -> None:
        self._closing.set()
        if self._ready.is_set():
            await asyncio.wait([self._task], timeout=_CLOSING)
        self._task.cancel()
        await asyncio.wait([self._task], timeout=_CLOSING)

    async def _hold(self, new_session: Callable[[], Awaitable["Session"]]) -> None:
        try:
            self.session = await new_session()
            async with self.session.opened():
                self._ready.set()
                await self._closing.wait()
        except Exception as error:
            self._error = error
        finally:
            self._ready.set()


class Connection:
    def __init__(self, server: Server, root: Path) -> None:
        self.server = server
        self.log = Log()
        self.tools: dict[str, dict[str, Json]] = {}
        self._process: Process | None = None
        self._root = root
        self._spoiled = False
        self._backlog = Backlog()
        self._renewing = asyncio.Lock()
        self._held = _Held(self._new_session)
        self.outage: NoAnswer | None = None
        """Why it could not be opened, if another try may succeed."""

    @property
    def _session(self) -> "Session | None":
        return self._held.session

    @property
    def usable(self) -> bool:
        exited = self._process is not None and self._process.exit_code is not None
        return not (self._spoiled or exited or self._held.is_over)

    @property
    def authorization(self) -> str:
        return self._session.authorization if self._session else ""

    @property
    def tools_may_change(self) -> bool:
        return bool(self._session and self._session.tools_may_change)

    @property
    def tools_changed(self) -> bool:
        return bool(self._session and self._session.tools_changed and not (self._process and self._held.is_over))

    async def list_tools(self, seconds: float, redactor: Redactor) -> None:
        try:
            async with asyncio.timeout(seconds):
                self.tools = await (await self._held.ready()).tools()
        except Exception as error:
            self._spoiled = True
            self.outage = self._session.outage(error) if self._session else None
            raise await self._not_started(error, seconds, redactor) from None

    async def list_again(self, seconds: float) -> None:
        """List the tools in the middle of a run. Raises NoAnswer."""
        session = await self._live_session(seconds, probe=True)
        try:
            async with asyncio.timeout(seconds):
                self.tools = await session.tools()
        except Exception as error:
            if not self._process:
                await self._held.close()
            raise self._unsent(session, error, seconds) from None

    async def call(
        self, tool: str, args: dict[str, Json], seconds: float, report: Callable[[str], None], *, read: bool = False
    ) -> Result:
        """Call a tool. A read that finds its session expired goes again in a new one; a write's is checked first."""
        for _ in range(_RENEWALS if read else 0):
            session = await self._live_session(seconds, probe=False)
            try:
                return await self._call(partial(session.call, tool, args, read=True), seconds, report)
            except NoAnswer:
                # Reads run side by side, so another may have found it expired, and closed it under this one.
                if not isinstance(session.broken, SessionExpired):
                    raise
        session = await self._live_session(seconds, probe=not read)
        return await self._call(partial(session.call, tool, args, read=read), seconds, report)

    async def close(self) -> None:
        try:
            await self._held.close()
        finally:
            if self._process:
                await self._process.stop()

    async def _call(
        self, send: Callable[[Callable[[str], None]], Awaitable[Result]], seconds: float, report: Callable[[str], None]
    ) -> Result:
        clock = asyncio.get_running_loop().time
        limit = clock() + seconds * HARD_LIMIT

        def on_progress(text: str) -> None:
            with suppress(RuntimeError):
                deadline.reschedule(min(limit, clock() + seconds))
                report(text)

        try:
            async with self._backlog.timeout(seconds) as deadline:
                return await send(on_progress)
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

    async def _live_session(self, seconds: float, *, probe: bool) -> "Session":
        """The session to send in, which for a remote server is a new one if the last is over."""
        if self._process:
            if self._held.is_over:
                raise NoAnswer(Fault.CRASH, "the server stopped earlier in this run", left=False)
            return await self._held.ready()
        async with self._renewing:
            if not self._held.is_over and (not probe or await (await self._held.ready()).is_alive()):
                return await self._held.ready()
            await self._held.close()
            self._held = _Held(self._new_session)
            self.log.add(b"reelier: the session was over, so a new one was opened\n")
            try:
                async with asyncio.timeout(max(seconds, TIMEOUT)):
                    session = await self._held.ready()
                    # The SDK learns from the list which arguments go in headers too.
                    await session.tools()
            except Exception as error:
                await self._held.close()
                raise self._unsent(self._session, error, max(seconds, TIMEOUT)) from None
            return session

    def _unsent(self, session: "Session | None", error: Exception, seconds: float) -> Exception:
        """The error for a call that never left, because what comes before it failed."""
        self._spoiled = True
        if session and (refusal := session.refusal(error)):
            return refusal
        if outage := session and session.outage(error):
            return NoAnswer(outage.fault, str(outage), left=False, transient=True, retry_after=outage.retry_after)
        problem = f"no answer within {seconds:g} s" if isinstance(error, TimeoutError) else explain(error)
        return NoAnswer(Fault.NO_CONNECTION, f"cannot connect: {problem}", left=False)

    async def _new_session(self) -> "Session":
        if self.server.transport == "stdio":
            self._process = await Process.start(self.server, self._root, self.log)
        await load_sdk()
        from reelier_tui.replay.transport.mcp import Session

        return Session(self.server, self._process, self.log)

    async def _not_started(self, error: Exception, seconds: float, redactor: Redactor) -> Aborted:
        if known := error if isinstance(error, Aborted) else self._session and self._session.refusal(error):
            return known
        problem = f"no answer within {seconds:g} s" if isinstance(error, TimeoutError) else explain(error)
        problem = str(self.outage or problem)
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

    def latest(self, server: Server) -> Connection | None:
        """The last connection that was opened to the server, whether or not it is still good."""
        return self._open.get(_place(server))

    async def drop(self, server: Server) -> None:
        if connection := self._open.get(_place(server)):
            # It stays listed while it closes, so that `close` still ends it if this is cancelled.
            await connection.close()

    async def connect(self, server: Server, seconds: float, redactor: Redactor, retries: int = RETRIES) -> Connection:
        """A connection to the server, reused if it is still good, with a fresh list of its tools."""
        retry = 0
        while True:
            if not (warm := self.is_warm(server)):
                stale, self._open[_place(server)] = self._open.get(_place(server)), Connection(server, self._root)
                if stale:
                    await stale.close()
            connection = self._open[_place(server)]
            try:
                await connection.list_tools(seconds, redactor)
            except Aborted:
                outage = connection.outage
                # A remote server may have forgotten a session that sat idle.
                if warm and not (outage and outage.transient):
                    continue
                retry += 1
                if not outage or retry > retries or (pause := pause_before(retry, outage.retry_after)) is None:
                    raise
                await asyncio.sleep(pause)
            else:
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
