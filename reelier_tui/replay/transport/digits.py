"""Carries numbers past the MCP SDK, which would round them to floats.

A value that holds a `Numeral` crosses the SDK as JSON text under a private key, which never reaches the wire.
"""

import os
from collections.abc import AsyncIterator
from contextlib import suppress

import httpx2

from reelier_tui.base.values import Json, dump_json, has_numerals, load_json
from reelier_tui.replay.errors import too_large
from reelier_tui.replay.options import MAX_RESULT_BYTES

_KEY = f"reelier/{os.urandom(8).hex()}"


def packed_arguments(args: dict[str, Json]) -> Json:
    """The `_meta` for a tool call, from which `wire_bytes` restores its arguments."""
    return {_KEY: dump_json(args)} if has_numerals(args) else None


def wire_bytes(message: dict[str, Json]) -> bytes:
    """A JSON-RPC message from the SDK, as it is sent."""
    params = message.get("params") or {}
    if _KEY in (meta := params.get("_meta") or {}):
        rest = {key: value for key, value in meta.items() if key != _KEY}
        message = message | {"params": params | {"arguments": load_json(meta[_KEY]), "_meta": rest}}
    return dump_json(message).encode()


def packed_result(message: Json) -> Json:
    """A server's message, with its structured content packed if that holds a numeral."""
    result = message.get("result") if isinstance(message, dict) else None
    if not isinstance(result, dict) or not has_numerals(structured := result.get("structuredContent")):
        return message
    return message | {"result": result | {"structuredContent": {_KEY: dump_json(structured)}}}


def unpacked(structured: Json) -> Json:
    """A result's structured content as the server wrote it."""
    return load_json(structured[_KEY]) if isinstance(structured, dict) and _KEY in structured else structured


class ExactClient(httpx2.AsyncClient):
    """An HTTP client that writes the SDK's messages with `wire_bytes`."""

    def build_request(self, *args: Json, **options: Json) -> httpx2.Request:
        if isinstance(options.get("json"), dict):
            options["content"] = wire_bytes(options.pop("json"))
            options["headers"] = httpx2.Headers(options.get("headers"))
            options["headers"].setdefault("content-type", "application/json")
        return super().build_request(*args, **options)


def pack_results(response: httpx2.Response) -> None:
    """Pack the structured content in a response that is yet to be read, and limit its size."""
    response.stream = _PackedBody(
        httpx2.Response(
            response.status_code, headers=response.headers.copy(), stream=response.stream, request=response.request
        )
    )
    response.headers.pop("content-encoding", None)


class _PackedBody(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if "event-stream" in self._response.headers.get("content-type", ""):
            async for event in httpx2.EventSource(self._response, max_event_size=MAX_RESULT_BYTES):
                fields = [("event", event.event), ("id", event.id), ("retry", event.retry)]
                lines = [f"{name}: {value}".encode() for name, value in fields if value not in (None, "")]
                lines += [b"data: " + line for line in _packed(event.data.encode()).split(b"\n")]
                yield b"\n".join(lines) + b"\n\n"
            return
        # The SDK limits an event's size, but reads a plain answer whole.
        body = bytearray()
        async for chunk in self._response.aiter_bytes():
            body += chunk
            if len(body) > MAX_RESULT_BYTES:
                raise httpx2.DecodingError(str(too_large("its answer")))
        yield _packed(bytes(body))

    async def aclose(self) -> None:
        await self._response.aclose()


def _packed(data: bytes) -> bytes:
    if b"structuredContent" in data:
        # The SDK reports what cannot be read.
        with suppress(ValueError, RecursionError):
            if (message := load_json(data)) is not (changed := packed_result(message)):
                return dump_json(changed).encode()
    return data
