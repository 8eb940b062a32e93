"""The recording proxy. It relays raw JSON-RPC lines, so a server's replies pass through unchanged.

With several servers, tool calls go to the server that offers the tool, and other requests go to the first.
"""

import asyncio
import itertools
import json
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.agent.recorder import NOTE, START, STOP, TOOLS, Recorder
from reelier_tui.agent.trace import Trace
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, dump_json, load_json
from reelier_tui.replay.errors import NoAnswer
from reelier_tui.replay.routes import learn_secrets
from reelier_tui.replay.transport.process import Log, Process
from reelier_tui.safety.secrets import Redactor, secrets_among
from reelier_tui.servers.model import Transport
from reelier_tui.workspace.policies import load_policy
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.servers import sources

_MAX_PAGES = 100
_INVALID = -32600
_NOT_FOUND = -32601

Message = dict[str, Json]


class _Route(NamedTuple):
    server: int
    tool: str
    """The server's own name for it."""
    hints: Json


class _RelayedLog(Log):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say = say

    def add(self, data: bytes) -> None:
        super().add(data)
        if text := self.take():
            self._say(text)


class Proxy:
    def __init__(
        self,
        project: Project,
        to_client: Callable[[bytes], None],
        log: Callable[[str], None],
        *,
        allow_writes: bool = False,
    ) -> None:
        self._project = project
        self._policy, self._policy_file = load_policy(project)
        self._allow_writes = allow_writes
        found = sources(project)
        self._servers = [replace(one, name=found.configured().name_for_trace(one, os.environ)) for one in found.given]
        if remote := next((server for server in self._servers if server.transport != Transport.STDIO), None):
            raise ReelierError(f"{remote.name} is a remote server, and the proxy wraps commands only")
        redactor = Redactor(secrets_among(os.environ).values())
        for server in self._servers:
            learn_secrets(server, redactor)
        self._to_client = to_client
        self._log: Callable[[str], None] = lambda text: log(redactor.text(text))
        self._recorder = Recorder(project, [server.name for server in self._servers], redactor, self._log)
        self._processes: list[Process] = []
        self._routes: dict[str, _Route] | None = None
        """Where each tool is served, by the name offered to the client. None until tools are listed."""
        self._ids = (f"reelier-{count}" for count in itertools.count())
        self._own_requests: dict[str, asyncio.Future[Message]] = {}
        self._server_requests: dict[str, tuple[int, Json]] = {}
        self._recorded: dict[str, tuple[Trace, int, float]] = {}
        self._requests = asyncio.Queue[tuple[Message, bytes]]()
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, from_client: AsyncIterator[bytes], record: str | None = None) -> None:
        """Relay messages until the client hangs up. With `record`, recording starts at the first call."""
        self._recorder.auto_start = record
        try:
            for server in self._servers:
                log = _RelayedLog(self._log)
                self._processes.append(await Process.start(server, self._project.root, log, os.environ))
            relays = [asyncio.create_task(self._from_server(index)) for index in range(len(self._servers))]
            tasks = [*relays, asyncio.create_task(self._from_client(from_client)), asyncio.create_task(self._forward())]
            self._tasks.update(tasks)
            first, *_ = (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]
            first.result()
            if first in relays:
                await self._processes[index := relays.index(first)].last_words()
                raise ReelierError(f"the server {self._servers[index].name} has stopped")
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*(process.stop() for process in self._processes))

    async def _from_client(self, lines: AsyncIterator[bytes]) -> None:
        """Pass on the client's replies and queue its requests.

        It never waits for an answer, since a server may first ask the client something, or never answer.
        """
        async for line in lines:
            message = _parsed(line)
            if "method" not in message and (asker := self._server_requests.pop(str(message.get("id")), None)):
                await self._send(asker[0], _line(message | {"id": asker[1]}))
            else:
                self._requests.put_nowait((message, line))

    async def _forward(self) -> None:
        while True:
            message, line = await self._requests.get()
            method = message.get("method")
            if self._policy.rules and (line := self._as_judged(message, line)) == b"":
                continue
            if method and "id" not in message:
                for index in range(len(self._processes)):
                    await self._send(index, line)
            elif method == "initialize":
                await self._initialize(message)
            elif method == "server/discover" and len(self._processes) > 1:
                # The older handshake is the one that all of several servers can be expected to know.
                self._reply(message, error={"code": _NOT_FOUND, "message": "Method not found"})
            elif method == "tools/list":
                # A busy server must not hold up a cancellation, or the calls to the others.
                self._tasks.add(listing := asyncio.create_task(self._answer_list(message)))
                listing.add_done_callback(self._tasks.discard)
            elif method == "tools/call" and isinstance(message.get("params"), dict):
                await self._call(message, line)
            else:
                await self._send(0, line)

    def _as_judged(self, message: Message, line: bytes) -> bytes:
        """Under a policy, a server gets a message only as the proxy read it, and no call that it cannot judge."""
        is_call = message.get("method") == "tools/call"
        params = message.get("params")
        if message and (
            not is_call or ("id" in message and isinstance(params, dict) and isinstance(params.get("name"), str))
        ):
            return _line(message)
        if line.strip():
            error = {"code": _INVALID, "message": "Under a policy, each line must be one well-formed request."}
            self._to_client(_line({"jsonrpc": "2.0", "id": message.get("id"), "error": error}))
        return b""

    async def _from_server(self, index: int) -> None:
        try:
            async for lines in self._processes[index].lines():
                for line in lines:
                    self._relay(index, line)
        except NoAnswer as fault:
            raise ReelierError(f"the server {self._servers[index].name} was stopped: {fault}") from None

    def _relay(self, index: int, line: bytes) -> None:
        message = _parsed(line)
        key = json.dumps(message.get("id"))
        if "method" not in message and key in self._own_requests:
            self._own_requests.pop(key).set_result(message)
            return
        if "method" not in message and key in self._recorded:
            trace, call, began = self._recorded.pop(key)
            self._try_recording(lambda: trace.result(call, message, (time.monotonic() - began) * 1000))
        elif "method" in message and "id" in message:
            # Two servers may number their own requests alike.
            alias = next(self._ids) if index else message["id"]
            self._server_requests[str(alias)] = (index, message["id"])
            line = _line(message | {"id": alias}) if index else line
        self._to_client(line)

    async def _initialize(self, message: Message) -> None:
        asked = (self._ask(index, "initialize", message.get("params")) for index in range(len(self._processes)))
        answer, *_ = await asyncio.gather(*asked)
        with suppress(KeyError, TypeError, AttributeError):
            answer["result"]["capabilities"].setdefault("tools", {})
        self._to_client(_line(answer | {"id": message["id"]}))

    async def _answer_list(self, message: Message) -> None:
        self._reply(message, **await self._list_tools(message))

    async def _list_tools(self, message: Message) -> Message:
        """Every server's tools and the recorder's on one page, as a `result`, or the `error` of a server."""
        meta = message["params"].get("_meta") if isinstance(message.get("params"), dict) else None
        offered: dict[str, Json] = {}
        routes: dict[str, _Route] = {}
        result: Message = {}
        for index in range(len(self._processes)):
            params = {"_meta": meta} if meta else {}
            for _ in range(_MAX_PAGES):
                answer = await self._ask(index, "tools/list", params)
                if isinstance(error := answer.get("error"), dict) and error.get("code") != _NOT_FOUND:
                    return {"error": error}
                page = answer["result"] if isinstance(answer.get("result"), dict) else {}
                cursor, result = page.pop("nextCursor", None), result or page
                for tool in _named_tools(page):
                    name = f"{index}_{tool['name']}" if tool["name"] in offered else tool["name"]
                    offered[name] = tool | {"name": name}
                    routes[name] = _Route(index, tool["name"], tool.get("annotations") or {})
                if not cursor:
                    break
                params = params | {"cursor": cursor}
        self._routes = routes
        self._recorder.annotations = {name: route.hints for name, route in routes.items() if route.hints}
        return {"result": result | {"tools": [*offered.values(), *TOOLS]}}

    async def _call(self, message: Message, line: bytes) -> None:
        params = message["params"]
        name, args = str(params.get("name")), params.get("arguments") or {}
        if self._routes is None:
            await self._list_tools(message)
        if name in (START, NOTE, STOP):
            self._reply(message, result=self._recorder.answer(name, args if isinstance(args, dict) else {}))
            return
        index, tool, hints = (self._routes or {}).get(name) or _Route(0, name, {})
        if rule := self._policy.rule_for(self._servers[index].name, tool, args, allow_writes=self._allow_writes):
            verb = "makes it a dry run" if rule.is_dry_run else "denies it"
            text = f"{tool} was not called: {self._policy_file}:{rule.line} {verb}."
            self._log(f"reelier: {one_line(text)}")
            content = [{"type": "text", "text": text}]
            self._reply(message, result={"content": content, "isError": not rule.is_dry_run, "resultType": "complete"})
            return

        def record() -> None:
            if trace := self._recorder.running():
                call = trace.call(self._servers[index].name, tool, args, hints)
                self._recorded[json.dumps(message["id"])] = (trace, call, time.monotonic())

        self._try_recording(record)
        await self._send(index, line if tool == name else _line(message | {"params": params | {"name": tool}}))

    def _try_recording(self, write: Callable[[], None]) -> None:
        """Write to the trace, and only log a failure, so that the agent's call still goes through."""
        try:
            write()
        except (ReelierError, RecursionError) as error:
            self._log(f"reelier: not recorded: {error}")

    async def _ask(self, index: int, method: str, params: Json) -> Message:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        answer: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self._own_requests[json.dumps(request["id"])] = answer
        await self._send(index, _line(request))
        return await asyncio.shield(answer)

    async def _send(self, index: int, line: bytes) -> None:
        with suppress(OSError):
            await self._processes[index].send(line)

    def _reply(self, request: Message, **answer: Json) -> None:
        self._to_client(_line({"jsonrpc": "2.0", "id": request["id"], **answer}))


def _named_tools(page: Message) -> list[Message]:
    tools = page["tools"] if isinstance(page.get("tools"), list) else []
    return [tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)]


def _parsed(line: bytes) -> Message:
    with suppress(ValueError, RecursionError):
        if isinstance(message := load_json(line), dict):
            return message
    return {}


def _line(message: Message) -> bytes:
    return dump_json(message).encode()
