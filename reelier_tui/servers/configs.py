"""The servers that the user has configured, for any agent or on the command line."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise
from pathlib import Path, PurePath

from reelier_tui.base.errors import ReelierError
from reelier_tui.servers import variables
from reelier_tui.servers.agents import AGENTS, Files, entries
from reelier_tui.servers.definitions import Definition, split_command, to_server, transport_of
from reelier_tui.servers.documents import read_document
from reelier_tui.servers.model import Server
from reelier_tui.servers.names import real_tool

_LAUNCHER = r"(npx|uvx|uv|bunx|bun|deno|node|pnpm|dlx|pipx|run|env|python[\d.]*)(\.exe|\.cmd)?"


@dataclass(frozen=True)
class Catalog:
    servers: tuple[Server, ...] = ()
    """Strongest first, shadowed ones too."""
    problems: tuple[ReelierError, ...] = ()
    """The configs that could not be read."""
    first: str | None = None

    def find(self, name: str) -> Server | None:
        """The server of that name, or the one that an agent would have mangled to it.

        A replay passes by the recording proxy, and a trace knows a server behind it by the name of its command.
        """
        if server := self._named(name):
            behind = _behind_proxy(server)
            return replace(behind[0], name=server.name) if len(behind) == 1 else server
        if len(proxied := self._proxied(name)) > 1:
            names = " and ".join(outer.name for outer, _ in proxied)
            problem = f"{names} both run a command of that name. Write the one you mean on the steps' server: lines"
            return replace(proxied[0][1], problem=problem)
        return proxied[0][1] if proxied else None

    def name_for_trace(self, wrapped: Server, env: Mapping[str, str]) -> str:
        """The name of its command or, where several entries run one so named, that of the entry that started it."""
        proxied = self._proxied(wrapped.name)
        own = [
            outer.name
            for outer, inner in proxied
            if (inner.command, inner.args) == (wrapped.command, wrapped.args)
            and inner.env.items() <= {**env, **wrapped.env}.items()
            and len(_behind_proxy(outer)) == 1
        ]
        return own[0] if len(proxied) > 1 and len(own) == 1 else wrapped.name

    def _proxied(self, name: str) -> list[tuple[Server, Server]]:
        """Each entry with the server behind its proxy, once for each way in which that server is started."""
        found: dict[object, tuple[Server, Server]] = {}
        for outer in self.servers:
            for inner in (inner for inner in _behind_proxy(outer) if inner.name == name):
                found.setdefault((inner.command, inner.args, inner.cwd, frozenset(inner.env.items())), (outer, inner))
        return list(found.values())

    def _named(self, name: str) -> Server | None:
        own = [server for server in self.servers if server.agent == self.first]
        for servers in (own, self.servers):
            real = real_tool(name, {server.name for server in servers})
            winners: dict[str | None, Server] = {}
            for server in servers:
                if server.name == real:
                    winners.setdefault(server.agent, server)
            if winners:
                return min(winners.values(), key=lambda server: bool(server.problem))
        return None


def configured(project: Path, *, first: str | None = None) -> Catalog:
    """Every agent's servers. Those of the agent named `first` win."""
    files = Files(project)
    servers: dict[tuple[str, str, str], Server] = {}
    for agent in sorted(AGENTS, key=lambda agent: agent != first):
        for server in _servers_of(agent, files):
            # Several agents read `.mcp.json`; it is listed once.
            servers.setdefault((server.source, server.name, server.written), _unless_hidden(server, files))
    return Catalog(tuple(servers.values()), tuple(files.problems), first)


def server_names(agent: str, project: Path) -> set[str]:
    """The names in one agent's configs. No variable is expanded, and no other file is read."""
    return {definition.name for definition in AGENTS[agent].definitions(Files(project))}


def read_config(path: Path, project: Path) -> list[Server]:
    """A file that the user named, in any agent's shape and variable syntax."""
    table = entries(read_document(path))
    if not table:
        raise ReelierError("this config defines no MCP server", path=path, remedy='List them under "mcpServers".')
    plain = variables.SHELL if path.name == "settings.json" else variables.BRACED
    syntax = () if path.suffix.lower() == ".toml" else (*variables.EDITOR, *plain, *variables.OPENCODE)
    source = Path(os.path.abspath(path))
    servers = [to_server(Definition(name, entry, source), None, syntax, project) for name, entry in table.items()]
    return [replace(server, from_project=False) for server in servers]


def wrapped(command: str) -> Server:
    """A command line or a URL that the user gave. It is split into words; no shell sees it."""
    command = command.strip()
    if url := re.match(r"(?i)https?://(?:[^/?#]*@)?([^/?#]*)", command):
        return Server(url[1], transport_of(command), url=command, source="--wrap", written=command)
    try:
        words = split_command(command)
    except ReelierError as error:
        raise error.at(path="--wrap") from None
    env = {}
    while words and (setting := re.fullmatch(r"(?s)([A-Za-z_]\w*)=(.*)", words[0])):
        env[setting[1]] = setting[2]
        del words[0]
    if not words:
        raise ReelierError("--wrap has no command", remedy="Give it the command line or the URL of an MCP server.")
    names = [PurePath(word).name for word in words]
    name = next((name for name in names if name and not re.fullmatch(f"-.*|{_LAUNCHER}", name)), words[0])
    program = os.path.expanduser(words[0])
    return Server(name, command=program, args=tuple(words[1:]), env=env, source="--wrap", written=command)


def all_wrapped(commands: Iterable[str]) -> list[Server]:
    """A later namesake is numbered, so that a call is never replayed against the wrong one."""
    servers: dict[str, Server] = {}
    for server in map(wrapped, commands):
        names = chain([server.name], (f"{server.name}-{n}" for n in count(2)))
        name = next(name for name in names if name not in servers)
        servers[name] = replace(server, name=name)
    return list(servers.values())


def _inside_shell(server: Server) -> Server:
    """`sh -c 'cd FOLDER && exec COMMAND'` as that command in that folder."""
    with suppress(ReelierError):
        match split_command("".join(server.args[1:2])):
            case ["cd", folder, "&&", "exec", command, *args] | ["cd", folder, "&&", command, *args]:
                return replace(server, command=command, args=tuple(args), cwd=os.path.expanduser(folder))
    return server


def _behind_proxy(server: Server) -> list[Server]:
    """The servers of a definition that runs `reelier mcp --wrap CMD`. They keep its source, and so its grant."""
    if PurePath(server.command).name in ("sh", "bash", "zsh") and server.args[:1] == ("-c",):
        server = _inside_shell(server)
    words = [part for word in server.args for part in (word.split("=", 1) if word.startswith("--wrap=") else [word])]
    pairs = list(pairwise([server.command, *words]))
    if not any(word == "mcp" and PurePath(before).name.startswith("reelier") for before, word in pairs):
        return []
    try:
        inside = all_wrapped(word for before, word in pairs if before == "--wrap")
    except ReelierError:
        return []
    return [
        replace(server, name=inner.name, command=inner.command, args=inner.args, env={**server.env, **inner.env})
        for inner in inside
        if inner.command
    ]


def _unless_hidden(server: Server, files: Files) -> Server:
    """A config that cannot be read may define a namesake, such as staging where this one is production."""
    for error, text in files.broken:
        if re.search(rf"""(?<![\w-]){re.escape(server.name)}["']?\s*[:\]=]""", text):
            return replace(server, problem=f"it may not be the one that you mean, because of {error}")
    return server


def _servers_of(name: str, files: Files) -> Iterator[Server]:
    agent = AGENTS[name]
    definitions = list(agent.definitions(files))
    if agent.merges:
        weaker: dict[str, Definition] = {}
        for index, definition in reversed(list(enumerate(definitions))):
            if definition.name in weaker:
                definitions[index] = definition.over(weaker[definition.name])
            weaker[definition.name] = definitions[index]
    return (to_server(definition, name, agent.syntax, files.project) for definition in definitions)
