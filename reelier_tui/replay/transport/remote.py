"""The SDK's two HTTP transports, over a client that tells a gateway's answers from the server's own."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from reelier_tui.base.values import Json, parse_json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import NoAnswer, SessionExpired, explain, root_cause
from reelier_tui.replay.options import MAX_RESULT_BYTES
from reelier_tui.replay.retries import TRANSIENT_STATUSES, retry_after
from reelier_tui.replay.transport.digits import ExactClient, pack_results
from reelier_tui.replay.transport.proxied import ProxiedTransport
from reelier_tui.servers.model import Server, Transport

_EVENTS: dict[str, Json] = {"max_sse_event_size": MAX_RESULT_BYTES}
_SESSION_ID = "mcp-session-id"
_RESETS = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, ConnectionResetError)


class Refused(httpx2.RequestError):
    """An HTTP answer that is no MCP message. As a `RequestError`, it reaches the call that it answers."""

    def __init__(self, response: httpx2.Response, *, expired: bool = False) -> None:
        super().__init__(f"HTTP {response.status_code}", request=response.request)
        self.response = response
        self.expired = expired


class Remote:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._sse_failure: asyncio.Future[Exception] | None = None
        self.has_session = False
        self.status = 0
        """The status of the last answer to a message."""
        self.authorization = ""
        """The Authorization header as last sent. A login's token is in no config, and a server may echo it."""

    @property
    def is_sse(self) -> bool:
        return self._sse_failure is not None

    @asynccontextmanager
    async def streams(self, transport: Transport) -> AsyncIterator[Json]:
        from reelier_tui.replay.transport.login import stored_login

        url, headers = self._server.url, dict(self._server.headers)
        auth = None if "authorization" in map(str.lower, headers) else stored_login(self._server)

        def http_client(headers: Mapping[str, str] | None = None, timeout: Json = None, auth: Json = None) -> Json:
            return _Client(self, headers=headers, auth=auth, timeout=None, event_hooks={"response": [self._note]})

        self._sse_failure = asyncio.get_running_loop().create_future() if transport == Transport.SSE else None
        if transport == Transport.SSE:
            async with sse_client(url, headers, httpx_client_factory=http_client, auth=auth, **_EVENTS) as streams:
                yield streams
        else:
            async with (
                http_client(headers, auth=auth) as client,
                streamable_http_client(url, http_client=client, keep_open_on_network_error=True, **_EVENTS) as streams,
            ):
                yield streams

    async def answer(self, request: Awaitable[Json]) -> Json:
        """Await a request. Over SSE, the SDK would wait for ever for the answer to one that it could not post."""
        if (failure := self._sse_failure) is None:
            return await request
        task = asyncio.ensure_future(request)
        try:
            await asyncio.wait([task, failure], return_when=asyncio.FIRST_COMPLETED)
            if failure.done() and (not task.done() or task.exception()):
                raise failure.result()
            return task.result()
        finally:
            task.cancel()

    def post_failed(self, error: Exception) -> None:
        if self._sse_failure and not self._sse_failure.done():
            self._sse_failure.set_result(error)

    async def check(self, response: httpx2.Response) -> None:
        """Raise Refused unless the SDK can make sense of this answer to a message."""
        self.status = status = response.status_code
        self.has_session = self.has_session or self.is_sse or _SESSION_ID in response.headers
        in_session = self.is_sse or _SESSION_ID in response.request.headers
        if status == HTTPStatus.NOT_FOUND and in_session:
            raise Refused(response, expired=True)
        if status == HTTPStatus.BAD_REQUEST and in_session and _disowns_session(await response.aread()):
            raise Refused(response, expired=True)
        if status in (401, 403, 429) or status > HTTPStatus.NOT_IMPLEMENTED or (self.is_sse and response.is_error):
            raise Refused(response)

    async def _note(self, response: httpx2.Response) -> None:
        pack_results(response)
        self.authorization = response.request.headers.get("authorization", self.authorization)


class _Client(ExactClient):
    def __init__(self, remote: Remote, **options: Json) -> None:
        super().__init__(transport=ProxiedTransport(), **options)
        self._remote = remote

    async def send(self, request: httpx2.Request, **options: Json) -> httpx2.Response:
        if request.method != "POST":
            return await super().send(request, **options)
        response = None
        try:
            response = await super().send(request, **options)
            await self._remote.check(response)
        except Exception as error:
            self._remote.post_failed(error)
            if response:
                await response.aclose()
            raise
        return response


def status_of(error: BaseException) -> int:
    """The HTTP status behind an error, or 0."""
    cause = _cause(error)
    return cause.response.status_code if isinstance(cause, Refused | httpx2.HTTPStatusError) else 0


def no_answer(error: BaseException) -> NoAnswer:
    """What an exchange that broke, or that HTTP refused, means for its call."""
    cause = _cause(error)
    if isinstance(cause, SessionNotFoundError) or (isinstance(cause, Refused) and cause.expired):
        return SessionExpired()
    if isinstance(cause, Refused | httpx2.HTTPStatusError):
        status, wait = cause.response.status_code, retry_after(cause.response.headers.get("retry-after"))
        message = f"the server answered HTTP {status}"
        return NoAnswer(Fault.PROTOCOL_ERROR, message, transient=status in TRANSIENT_STATUSES, retry_after=wait)
    if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError):
        return NoAnswer(Fault.NO_CONNECTION, f"cannot connect: {explain(error)}", left=False)
    is_reset = isinstance(cause, (*_RESETS, ConnectionClosedError))
    return NoAnswer(Fault.CONNECTION_LOST, f"the connection broke: {explain(error)}", transient=is_reset)


def _cause(error: BaseException) -> BaseException:
    """The HTTP client's own error, which the SDK wraps."""
    error = root_cause(error)
    return error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error


def _disowns_session(body: bytes) -> bool:
    """Whether a 400 is about the session. Servers built from the SDKs' examples send that in place of a 404."""
    message = parse_json(text := body[:2000].decode(errors="replace"))
    # An error with a request's id comes from the tool, and may be about a session of its own.
    return "session" in text.lower() and not (isinstance(message, dict) and isinstance(message.get("id"), int))
