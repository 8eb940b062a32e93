"""Everything that touches the MCP SDK as a client. Importing it takes a second, so servers start first."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import anyio
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from reelier_tui.base.values import MAX_DEPTH, Json, as_text, leaves, load_json, too_deep
from reelier_tui.base.version import VERSION
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer, SessionExpired, explain, root_cause
from reelier_tui.replay.fate import MCP_TIMEOUTS
from reelier_tui.replay.transport.digits import packed_arguments, packed_result, unpacked, wire_bytes
from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.replay.transport.remote import Remote, no_answer, status_of
from reelier_tui.servers.model import Server, Transport
from reelier_tui.skill.content import result_of
from reelier_tui.skill.result import Result

_MAX_PAGES = 100
_MAX_ROUNDS = 5
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
_HANDSHAKE_REFUSALS = (types.UNSUPPORTED_PROTOCOL_VERSION, types.HEADER_MISMATCH, types.INVALID_REQUEST, *_REFUSALS)
_OTHER_TRANSPORT = (400, 404, 405)
"""The statuses with which a server refuses a transport that it does not speak."""
_FALLBACK_SECONDS = 5.0
_PING_SECONDS = 2.0

# Left alone, the SDK's warnings would reach standard error, unredacted and over the screen.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Session:
    def __init__(self, server: Server, process: Process | None, log: Log) -> None:
        self._server = server
        self._process = process
        self._log = log
        self._client: Client
        self._page: dict[str, Json] = {}
        self._remote = Remote(server)
        self._answers_pings = True
        self.broken: NoAnswer | None = None
        self.tools_changed = False
        """Whether the server has announced a change since its tools were listed."""

    @property
    def authorization(self) -> str:
        return self._remote.authorization

    @property
    def tools_may_change(self) -> bool:
        capabilities = self._client.session.server_capabilities
        return bool(capabilities and capabilities.tools and capabilities.tools.list_changed)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            self._client = await (self._open_local(stack) if self._process else self._open_remote(stack))
            yield

    def refusal(self, error: BaseException) -> Aborted | None:
        """The error as a login problem, if it is one."""
        if self._process:
            return None
        from reelier_tui.replay.transport.login import login_problem

        if (status := status_of(error)) in (401, 403):
            remedy = f"Check its credentials in {self._server.source}."
            return Aborted(f"the server {self._server.name} answered HTTP {status}", remedy=remedy)
        return login_problem(self._server, error)

    def outage(self, error: BaseException) -> NoAnswer | None:
        """The error as a fault of a remote server that a new session may well be spared."""
        if self._process or isinstance(error, TimeoutError) or self.refusal(error):
            return None
        fault = no_answer(error)
        return fault if fault.transient or isinstance(fault, SessionExpired) else None

    async def is_alive(self) -> bool:
        """False if the server is seen to have forgotten this session."""
        if not (self._remote.has_session and self._answers_pings and self._client.session.initialize_result):
            return True
        try:
            async with asyncio.timeout(_PING_SECONDS):
                await self._client.session.send_ping()
        except TimeoutError:
            self._answers_pings = False
        except Exception as error:
            if not self.refusal(error) and not _is_servers_own(error):
                await self._lost(error)
        return self.broken is None

    async def tools(self) -> dict[str, dict[str, Json]]:
        """The server's tools by name, each as the server wrote it."""
        tools: dict[str, dict[str, Json]] = {}
        cursor, self.tools_changed = None, False
        for _ in range(_MAX_PAGES):
            page = await self._client.session.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
            # The SDK drops a tool whose `x-mcp-header` is invalid, as the protocol demands.
            kept = {tool.name for tool in page.tools}
            tools.update((tool["name"], tool) for tool in _named_tools(self._page) if tool["name"] in kept)
            if not (cursor := page.next_cursor):
                break
        return tools

    async def call(self, tool: str, args: dict[str, Json], on_progress: Callable[[str], None], *, read: bool) -> Result:
        """Call a tool. Only a read is sent again, and only when the server asks for that with no person's input."""
        answer = await self._send(tool, args, on_progress)
        for _ in range(_MAX_ROUNDS if read else 0):
            asked = answer.get("inputRequests") or {}
            if answer.get("resultType") != "input_required" or not self._can_answer(asked):
                break
            roots, state = {key: await self._roots(None) for key in asked} or None, answer.get("requestState")
            answer = await self._send(tool, args, on_progress, request_state=state, input_responses=roots)
        return _tool_result(answer)

    def _can_answer(self, asked: Json) -> bool:
        """Whether these input requests ask for nothing, or only for roots that are offered."""
        return isinstance(asked, dict) and all(
            self._server.roots and isinstance(one, dict) and one.get("method") == "roots/list" for one in asked.values()
        )

    async def _send(self, tool: str, args: dict[str, Json], on_progress: Callable[[str], None], **more: Json) -> Json:
        """Send a call exactly once, whatever comes back, and return its result as the server wrote it."""

        async def progress(progress: float, total: float | None, message: str | None) -> None:
            on_progress(" ".join(filter(None, (f"{progress:g}/{total:g}" if total else f"{progress:g}", message))))

        try:
            carrier = await self._client.session.call_tool(
                tool, args, meta=packed_arguments(args), progress_callback=progress, **more
            )
        except ValidationError:
            raise NoAnswer(Fault.PROTOCOL_ERROR, "its answer is not an MCP tool result") from None
        except Exception as error:
            if refusal := self.refusal(error):
                raise refusal from None
            if isinstance(error, MCPError) and _is_servers_own(error):
                if error.code in MCP_TIMEOUTS:
                    raise NoAnswer(Fault.TIMEOUT, f"the server says that it timed out: {error.message}") from None
                # Over HTTP the SDK also words transport failures as errors of the protocol.
                if self._process or error.code in _REFUSALS:
                    return {"isError": True, "content": [{"type": "text", "text": error.message}]}
                status = f" (HTTP {self._remote.status})" if self._remote.status >= 400 else ""
                raise NoAnswer(Fault.PROTOCOL_ERROR, f"the server failed: {error.message}{status}") from None
            raise await self._lost(error) from None
        return carrier.structured_content

    async def _open_local(self, stack: AsyncExitStack) -> Client:
        """The old handshake goes first: a server that ignores the new one would cost 10 s."""
        try:
            return await stack.enter_async_context(self._new_client("legacy"))
        except Exception as error:
            if getattr(root_cause(error), "code", None) not in _HANDSHAKE_REFUSALS:
                raise
        return await stack.enter_async_context(self._new_client("auto"))

    async def _open_remote(self, stack: AsyncExitStack) -> Client:
        """The transport that the config or the URL suggests goes first, and then the other."""
        first = self._server.transport
        try:
            return await self._open_over(first, stack)
        except Exception as error:
            if (status_of(error) or self._remote.status) not in _OTHER_TRANSPORT:
                raise
            try:
                async with asyncio.timeout(_FALLBACK_SECONDS):
                    return await self._open_over(Transport.HTTP if first == Transport.SSE else Transport.SSE, stack)
            except Exception as second:
                if self.refusal(second) or self.outage(second):
                    raise
            raise

    async def _open_over(self, transport: Transport, stack: AsyncExitStack) -> Client:
        """Over Streamable HTTP, where every request gets an answer, the newest revision goes first."""
        if transport == Transport.SSE:
            return await stack.enter_async_context(self._new_client("legacy", transport))
        try:
            return await stack.enter_async_context(self._new_client("auto", transport))
        except Exception as error:
            fault = no_answer(error)
            must_wait = fault.retry_after is not None or status_of(error) == 429
            if self.refusal(error) or _is_servers_own(root_cause(error)) or must_wait or not fault.left:
                raise
            # An older server may break on a method that it does not know.
            try:
                return await stack.enter_async_context(self._new_client("legacy", transport))
            except Exception as second:
                if self.refusal(second):
                    raise
            raise

    async def _lost(self, error: Exception) -> NoAnswer:
        if self._process is None:
            fault = no_answer(error)
            # Otherwise the next call has an exchange of its own.
            if isinstance(fault, SessionExpired) or self._remote.is_sse:
                self.broken = fault
            return fault
        if self.broken is None and isinstance(error, ValueError | RecursionError):
            return NoAnswer(Fault.PROTOCOL_ERROR, f"its answer cannot be read: {explain(error)}")
        if self.broken is None:
            await self._process.last_words()
            code = self._process.exit_code
            self.broken = NoAnswer(
                Fault.CRASH, "the server " + ("hung up" if code is None else f"exited with code {code}")
            )
        return self.broken

    def _new_client(self, mode: str, transport: Transport = Transport.STDIO) -> Client:
        return Client(
            self._pipes(self._process) if self._process else self._remote.streams(transport),
            mode=mode,
            validate_tool_results=False,
            cache=None,
            client_info=types.Implementation(name="reelier", version=VERSION),
            logging_callback=self._logged,
            list_roots_callback=self._roots if self._server.roots else None,
            log_level="info",
            message_handler=self._notified,
            middleware=[self._past_validation],
        )

    async def _roots(self, context: Json) -> types.ListRootsResult:
        roots = [{"uri": folder.as_uri(), "name": folder.name} for folder in map(Path, self._server.roots)]
        return types.ListRootsResult.model_validate({"roots": roots})

    async def _logged(self, params: types.LoggingMessageNotificationParams) -> None:
        self._log.add(f"{params.level}: {as_text(params.data)}\n".encode(errors="replace"))

    async def _notified(self, message: object) -> None:
        self.tools_changed = self.tools_changed or isinstance(message, types.ToolListChangedNotification)

    async def _past_validation(self, message: Json, call_next: Callable[[Json], Awaitable[Json]]) -> Json:
        """Give the SDK an answer that it accepts. One sloppy schema or unknown block would fail the server's own."""
        answer = await self._remote.answer(call_next(message))
        if message.method == "tools/call":
            return {"resultType": "complete", "content": [], "structuredContent": answer}
        if message.method == "tools/list":
            self._page = answer
            return _tidy_page(answer)
        return answer

    @asynccontextmanager
    async def _pipes(self, process: Process) -> AsyncIterator[Json]:
        """A transport over a running process. The SDK's own would start it only after the SDK is imported."""
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](0)
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage](0)

        async def read() -> None:
            with to_client, suppress(anyio.BrokenResourceError):
                try:
                    async for lines in process.lines():
                        for message in self._messages(lines):
                            await to_client.send(SessionMessage(message))
                except NoAnswer as fault:
                    self.broken = fault

        async def write() -> None:
            with from_client, suppress(OSError):
                async for item in from_client:
                    message = item.message.model_dump(by_alias=True, mode="json", exclude_unset=True)
                    await process.send(wire_bytes(message))

        tasks = [asyncio.create_task(read()), asyncio.create_task(write())]
        try:
            yield incoming, outgoing
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _messages(self, lines: list[bytes]) -> list[types.JSONRPCMessage]:
        """The JSON-RPC messages among a server's lines. The other lines go to the log."""
        messages, others = [], []
        for line in lines:
            if b'"jsonrpc"' in line:
                # `json` takes the lone surrogates that the SDK's own parser refuses.
                with suppress(ValueError, RecursionError):
                    data = packed_result(load_json(line.decode(errors="replace")))
                    messages.append(types.jsonrpc_message_adapter.validate_python(data, by_name=False))
                    continue
            others.append(line)
        if others:
            self._log.add(b"\n".join(others) + b"\n")
        return messages


def _is_servers_own(error: BaseException) -> bool:
    """Whether it is a JSON-RPC error, and not the loss of the connection or the session."""
    return isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError | SessionNotFoundError)


def _named_tools(page: dict[str, Json]) -> list[dict[str, Json]]:
    tools = page["tools"] if isinstance(page.get("tools"), list) else []
    return [tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)]


def _tidy_page(page: dict[str, Json]) -> dict[str, Json]:
    """A page of tools with only what the SDK needs: the parameters that it must repeat in headers."""
    tools = []
    for tool in _named_tools(page):
        schema = tool["inputSchema"] if isinstance(tool.get("inputSchema"), dict) else {}
        has_headers = any("x-mcp-header" in at for at, _ in leaves(schema))
        tools.append({"name": tool["name"], "inputSchema": (schema if has_headers else {}) | {"type": "object"}})
    cursor = {"nextCursor": page["nextCursor"]} if isinstance(page.get("nextCursor"), str) else {}
    return {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", "tools": tools, **cursor}


def _tool_result(answer: Json) -> Result:
    if answer.get("resultType") == "input_required":
        raise NoAnswer(Fault.ASKS_FOR_INPUT, "the server asks for input, which a replay cannot give")
    content, structured = answer.get("content"), unpacked(answer.get("structuredContent"))
    if content is None and structured is not None:
        content = []
    if not isinstance(content, list) or answer.get("resultType") not in (None, "complete"):
        raise NoAnswer(Fault.PROTOCOL_ERROR, "its answer is not an MCP tool result")
    if too_deep(structured):
        raise NoAnswer(Fault.TOO_LARGE, f"its answer is nested more than {MAX_DEPTH} levels deep")
    return result_of(500 if answer.get("isError") not in (None, False, "false") else 200, content, structured)
