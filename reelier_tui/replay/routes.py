"""Which server each step calls, and whether that server still offers what the step needs."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer
from reelier_tui.replay.options import RETRIES
from reelier_tui.replay.retries import pause_before
from reelier_tui.replay.transport.connections import Connection, Connections
from reelier_tui.safety.secrets import Redactor, secrets_among
from reelier_tui.servers.configs import Catalog
from reelier_tui.servers.model import Server
from reelier_tui.servers.names import lives_in_agent, real_tool
from reelier_tui.servers.tool_rules import is_on
from reelier_tui.skill.digest import digest
from reelier_tui.skill.model import Skill, Step


class Route(NamedTuple):
    connection: Connection
    tool: str
    """The server's own name for it."""

    @property
    def hints(self) -> dict[str, Json]:
        hints = self.connection.tools.get(self.tool, {}).get("annotations")
        return hints if isinstance(hints, dict) else {}


class Breach(NamedTuple):
    """Why a step cannot run against its server as that is now."""

    fault: Fault
    message: str


@dataclass(frozen=True)
class Sources:
    """Where servers come from."""

    given: tuple[Server, ...]
    """The servers given by `--mcp-config` and `--wrap`."""
    configured: Callable[[], Catalog]


class Router:
    def __init__(
        self,
        sources: Sources,
        connections: Connections,
        redactor: Redactor,
        seconds: float,
        as_granted: Callable[[Server], Server],
        retries: int = RETRIES,
    ) -> None:
        self.as_granted = as_granted
        self._sources = sources
        self._connections = connections
        self._redactor = redactor
        self._seconds = seconds
        self._retries = retries
        self._connected: dict[int, Connection] = {}
        self._chosen: dict[str, Server] = {}
        self._wrapped = [server for server in sources.given if server.is_wrapped]

    def named(self, name: str) -> Server | None:
        """The server of that name, found without starting any."""
        server = self._given(name) or self._sources.configured().find(name)
        return server and self.as_granted(server)

    async def choose(self, steps: Sequence[Step]) -> list[Server]:
        """The servers that the steps name. Only the user's own `--wrap` servers start, to show what they offer."""
        first: dict[str, Step] = {}
        for step in steps:
            if step.server:
                first.setdefault(step.server, step)
            elif not self._sources.given:
                raise ReelierError(
                    f"step {step.n} names no server for {step.tool}",
                    line=step.line,
                    remedy="Add a - server: line, or pass --wrap COMMAND or --mcp-config FILE.",
                )
        if self._wrapped and not all(map(self._given, first)):
            await self.connect(self._wrapped)
        for name, step in first.items():
            tools = {other.tool for other in steps if other.server == name}
            server = self._given(name) or self._stand_in(name, tools) or self.named(name)
            if server is None:
                raise self._unknown(name).at(line=step.line)
            self._chosen[name] = server
            learn_secrets(server, self._redactor)
        unnamed = self._sources.given if any(not step.server for step in steps) else ()
        return [*self._chosen.values(), *unnamed]

    async def connect(self, servers: Sequence[Server]) -> list[Connection]:
        waiting = {id(server): server for server in servers if id(server) not in self._connected}
        for server in waiting.values():
            learn_secrets(server, self._redactor)
            if server.problem:
                raise Aborted(f"the server {server.name} cannot be used: {server.problem}", path=server.source)
        tasks = [
            asyncio.create_task(
                self._connections.connect(
                    server, max(self._seconds, server.start_timeout or 0), self._redactor, self._retries
                )
            )
            for server in waiting.values()
        ]
        try:
            self._connected.update(zip(waiting, await asyncio.gather(*tasks), strict=True))
        finally:
            for task in tasks:
                task.cancel()
        return [self._connected[id(server)] for server in servers]

    async def list_again(self, connection: Connection) -> None:
        """Bring a connection's tools up to date in the middle of a run."""
        for retry in itertools.count(1):
            try:
                await connection.list_again(self._seconds)
                break
            except NoAnswer as error:
                pause = pause_before(retry, error.retry_after)
                if not error.transient or retry > self._retries or pause is None:
                    problem = self._redactor.text(str(error))
                    raise Aborted(f"the tools of {connection.server.name} cannot be listed again: {problem}") from None
                await asyncio.sleep(pause)

    def route(self, step: Step) -> Route | None:
        """The connection and the tool that a step calls. None if the tool is gone. One switched off is an error."""
        route = self._find(step)
        if route and not is_on(route.tool, (server := route.connection.server).tool_rules):
            where = f"the settings of {server.agent}" if server.agent else server.source
            problem = f"step {step.n} calls {route.tool}, which is switched off for {server.name} in {where}"
            raise Aborted(problem, line=step.line, remedy="Switch it on there, or remove the step.")
        return route

    def _find(self, step: Step) -> Route | None:
        if step.server:
            connection = self._connected[id(self._chosen[step.server])]
            tool = real_tool(step.tool, connection.tools)
            return None if tool is None else Route(connection, tool)
        given = [self._connected[id(server)] for server in self._sources.given]
        if offering := next((connection for connection in given if step.tool in connection.tools), None):
            return Route(offering, step.tool)
        index, _, tool = step.tool.partition("_")
        later = dict(zip(map(str, range(len(given))), given, strict=True)).get(index)
        return Route(later, tool) if later and tool in later.tools else None

    def connections_for(self, step: Step) -> list[Connection]:
        """The connections on which a step's tool may be."""
        servers = [self._chosen[step.server]] if step.server else self._sources.given
        return [self._connected[id(server)] for server in servers]

    def _given(self, name: str) -> Server | None:
        return Catalog(self._sources.given).find(name)

    def _stand_in(self, name: str, tools: set[str]) -> Server | None:
        """The `--wrap` server to use for a named one: having no name of its own, it is known by its tools."""

        def offered(server: Server) -> int:
            return len(tools & self._connected[id(server)].tools.keys())

        best = max(self._wrapped, key=offered, default=None)
        return best if best and (2 * offered(best) > len(tools) or self.named(name) is None) else None

    def _unknown(self, name: str) -> Aborted:
        if lives_in_agent(name):
            return Aborted(f"the server {name} exists only inside the agent, so it cannot be called from here")
        catalog = self._sources.configured()
        unread = "".join(f" One could not be read: {problem}" for problem in catalog.problems[:3])
        remedy = f"Pass --wrap COMMAND or --mcp-config FILE; reelier servers lists those found.{unread}"
        if like := catalog.running(name)[:3]:
            remedy = f"If you mean {' or '.join(like)}, write that on the steps' server: lines. {remedy}"
        return Aborted(f"no config defines the server {name}", remedy=remedy)


def server_name(step: Step, route: Route | None) -> str | None:
    """The name by which `--allow-writes-on` knows an MCP step's server. None until it is known."""
    return step.server or (route.connection.server.name if route else None)


def learn_secrets(server: Server, redactor: Redactor) -> None:
    for value in server_secrets(server).values():
        redactor.learn(value)
    redactor.learn(server.oauth.client_secret)
    for value in secrets_among(server.environment() if server.command else {}).values():
        redactor.learn(value)
    redactor.learn_from([server.url, *server.args])


def server_secrets(server: Server) -> dict[str, str]:
    return secrets_among({**server.headers, **server.env, **server.expanded})


def breach_of(skill: Skill, step: Step, route: Route | None, *, ignore_manifest: bool) -> Breach | None:
    if route is None:
        lacking = f"{step.server} no longer offers" if step.server else "none of the given servers offers"
        return Breach(Fault.TOOL_GONE, f"{lacking} the tool {step.tool}")
    schema = route.connection.tools[route.tool].get("inputSchema")
    required = schema.get("required") if isinstance(schema, dict) else None
    if isinstance(required, list) and (unsent := [str(name) for name in required if str(name) not in step.args]):
        return Breach(Fault.CONTRACT, f"{step.tool} now needs {', '.join(unsent)}, which this step does not send")
    pinned = [tool for tool in skill.manifest if tool.name == step.tool]
    pinned = [tool for tool in pinned if tool.server == step.server] or pinned
    if pinned and not ignore_manifest and all(tool.digest != digest(schema) for tool in pinned):
        problem = f"the input schema of {step.tool} is not the one in the skill's manifest"
        return Breach(Fault.MANIFEST, f"{problem}; --ignore-manifest runs it all the same")
    return None
