"""Everything that touches the MCP SDK as a client. Importing it takes a second, so servers start first."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import anyio
import httpx2
import mcp_types as types
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from reelier_tui.base.text import plural
from reelier_tui.base.values import MAX_DEPTH, Json, as_text, load_json, too_deep
from reelier_tui.base.version import VERSION
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer, explain, root_cause
from reelier_tui.replay.fate import MCP_TIMEOUTS
from reelier_tui.replay.options import MAX_RESULT_BYTES
from reelier_tui.replay.transport.digits import (
    ExactClient,
    pack_results,
    packed_arguments,
    packed_result,
    unpacked,
    wire_bytes,
)
from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.servers.model import Server
from reelier_tui.skill.result import Result

_MAX_PAGES = 100
_EVENTS: dict[str, Json] = {"max_sse_event_size": MAX_RESULT_BYTES}
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)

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
        self._status = 0
        self.broken: NoAnswer | None = None
        self.authorization = ""
        """The Authorization header as last sent. A login's token is in no config, and a server may echo it."""

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Open the session. The old handshake goes first: a server that ignores the new one would cost 10 s."""
        async with AsyncExitStack() as stack:
            try:
                self._client = await stack.enter_async_context(self._new_client("legacy"))
            except Exception as error:
                if getattr(root_cause(error), "code", None) not in (types.UNSUPPORTED_PROTOCOL_VERSION, *_REFUSALS):
                    raise
                self._client = await stack.enter_async_context(self._new_client("auto"))
            yield

    def refusal(self, error: BaseException) -> Aborted | None:
        """The error as a login problem, if it is one."""
        if self._process is None:
            from reelier_tui.replay.transport.login import login_problem

            if problem := login_problem(self._server, error):
                return problem
        if self._status in (401, 403):
            remedy = f"Check its credentials in {self._server.source}."
            return Aborted(f"the server {self._server.name} answered HTTP {self._status}", remedy=remedy)
        return None

    async def tools(self) -> dict[str, dict[str, Json]]:
        """The server's tools by name, each as the server wrote it."""
        tools: dict[str, dict[str, Json]] = {}
        cursor = None
        for _ in range(_MAX_PAGES):
            # One sloppy schema fails the SDK's check of a whole page, which `_keep_page` has by then.
            with suppress(ValidationError):
                await self._client.session.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
            listed = self._page.get("tools") or ()
            tools.update((str(tool.get("name")), tool) for tool in listed if isinstance(tool, dict))
            if not isinstance(cursor := self._page.get("nextCursor"), str) or not cursor:
                break
        return tools

    async def call(self, tool: str, args: dict[str, Json], on_progress: Callable[[str], None]) -> Result:
        """Call a tool exactly once, whatever comes back."""

        async def progress(progress: float, total: float | None, message: str | None) -> None:
            on_progress(" ".join(filter(None, (f"{progress:g}/{total:g}" if total else f"{progress:g}", message))))

        try:
            answer = await self._client.session.call_tool(
                tool, args, meta=packed_arguments(args), progress_callback=progress, allow_input_required=True
            )
        except ValidationError:
            raise NoAnswer(Fault.PROTOCOL_ERROR, "its answer is not an MCP tool result") from None
        except Exception as error:
            if refusal := self.refusal(error):
                raise refusal from None
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                if error.code in MCP_TIMEOUTS:
                    raise NoAnswer(Fault.TIMEOUT, f"the server says that it timed out: {error.message}") from None
                # Over HTTP the SDK also words transport failures as errors of the protocol.
                if self._process or error.code in _REFUSALS:
                    return Result(500, error.message)
                status = f" (HTTP {self._status})" if self._status >= 400 else ""
                raise NoAnswer(Fault.PROTOCOL_ERROR, f"the server failed: {error.message}{status}") from None
            raise await self._lost(error) from None
        if not isinstance(answer, types.CallToolResult):
            raise NoAnswer(Fault.ASKS_FOR_INPUT, "the server asks for input, which a replay cannot give")
        if too_deep(structured := unpacked(answer.structured_content)):
            raise NoAnswer(Fault.TOO_LARGE, f"its answer is nested more than {MAX_DEPTH} levels deep")
        texts = [block.text for block in answer.content if isinstance(block, types.TextContent)]
        media = [block.type for block in answer.content if not isinstance(block, types.TextContent)]
        excerpt = ", ".join(plural(media.count(kind), f"{kind} block") for kind in dict.fromkeys(media))
        return Result(
            500 if answer.is_error else 200, "\n".join(texts), structured, excerpt=excerpt, blocks=tuple(texts)
        )

    async def _lost(self, error: Exception) -> NoAnswer:
        if self._process is None:
            # The next call has an exchange of its own.
            return NoAnswer(Fault.CONNECTION_LOST, f"the connection broke: {explain(error)}")
        if self.broken is None and isinstance(error, ValueError | RecursionError):
            return NoAnswer(Fault.PROTOCOL_ERROR, f"its answer cannot be read: {explain(error)}")
        if self.broken is None:
            await self._process.last_words()
            code = self._process.exit_code
            self.broken = NoAnswer(
                Fault.CRASH, "the server " + ("hung up" if code is None else f"exited with code {code}")
            )
        return self.broken

    def _new_client(self, mode: str) -> Client:
        return Client(
            self._pipes(self._process) if self._process else self._remote(),
            mode=mode,
            validate_tool_results=False,
            cache=None,
            client_info=types.Implementation(name="reelier", version=VERSION),
            logging_callback=self._logged,
            middleware=[self._keep_page],
        )

    async def _logged(self, params: types.LoggingMessageNotificationParams) -> None:
        self._log.add(f"{params.level}: {as_text(params.data)}\n".encode(errors="replace"))

    async def _keep_page(self, message: Json, call_next: Callable[[Json], Awaitable[Json]]) -> Json:
        answer = await call_next(message)
        if message.method == "tools/list":
            self._page = answer
        return answer

    @asynccontextmanager
    async def _remote(self) -> AsyncIterator[Json]:
        from reelier_tui.replay.transport.login import stored_login

        url, headers = self._server.url, dict(self._server.headers)
        auth = None if "authorization" in map(str.lower, headers) else stored_login(url)

        async def note_status(response: httpx2.Response) -> None:
            self._status = response.status_code
            pack_results(response)
            self.authorization = response.request.headers.get("authorization", self.authorization)

        def http_client(headers: Mapping[str, str] | None = None, timeout: Json = None, auth: Json = None) -> Json:
            return ExactClient(headers=headers, auth=auth, timeout=None, event_hooks={"response": [note_status]})

        if self._server.transport == "sse":
            async with sse_client(url, headers, httpx_client_factory=http_client, auth=auth, **_EVENTS) as streams:
                yield streams
        else:
            async with (
                http_client(headers, auth=auth) as client,
                streamable_http_client(url, http_client=client, keep_open_on_network_error=True, **_EVENTS) as streams,
            ):
                yield streams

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
