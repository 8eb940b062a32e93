"""The servers that the user has configured, for any agent or on the command line."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise
from pathlib import Path, PurePath

from reelier_tui.base.errors import ReelierError
from reelier_tui.servers import tool_rules, variables
from reelier_tui.servers.agents import Agent
from reelier_tui.servers.config_files import ConfigFiles, Definition, server_entries
from reelier_tui.servers.definitions import split_command, to_server, transport_of
from reelier_tui.servers.documents import read_document
from reelier_tui.servers.environment import Inherits
from reelier_tui.servers.model import WRAP, Server
from reelier_tui.servers.names import real_tool
from reelier_tui.servers.settings import Settings

_LAUNCHER = r"(npx|uvx|uv|bunx|bun|deno|node|pnpm|dlx|pipx|run|env|python[\d.]*)(\.exe|\.cmd)?"
_OWNERS = {
    "settings.json": Agent.GEMINI,
    "mcp-config.json": Agent.COPILOT,
    "openclaw.json": Agent.OPENCLAW,
    "claude_desktop_config.json": Agent.CLAUDE_DESKTOP,
    "mcp_config.json": Agent.WINDSURF,
}


@dataclass(frozen=True)
class Catalog:
    """The servers of all agents' configs, with lookup by name."""

    servers: tuple[Server, ...] = ()
    """Every server, strongest first, including those that a namesake shadows."""
    problems: tuple[ReelierError, ...] = ()
    """The configs that could not be read."""
    first: str | None = None
    """The agent whose servers win over other agents' namesakes."""

    def find(self, name: str) -> Server | None:
        """The server of that name, or the one whose name an agent would have mangled to it.

        For an entry that runs the recording proxy, this gives the server behind the proxy. Traces name such a server
        after its command, so that name finds it too.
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
        """The name that a trace records for a wrapped server.

        It is the name of the command. If several entries wrap a command of that name, it is the name of the entry that
        started this proxy.
        """
        proxied = self._proxied(wrapped.name)
        own = [
            outer.name
            for outer, inner in proxied
            if (inner.command, inner.args) == (wrapped.command, wrapped.args)
            and inner.env.items() <= {**env, **wrapped.env}.items()
            and len(_behind_proxy(outer)) == 1
        ]
        return own[0] if len(proxied) > 1 and len(own) == 1 else wrapped.name

    def running(self, program: str) -> list[str]:
        """The names of the servers whose command has this name, as a trace would give it."""
        local = (server for server in self.servers if server.command)
        return list(dict.fromkeys(one.name for one in local if _name_of([one.command, *one.args]) == program))

    def _proxied(self, name: str) -> list[tuple[Server, Server]]:
        """Pairs of a proxy's entry and the server of this name behind it, one for each distinct command."""
        found: dict[object, tuple[Server, Server]] = {}
        for outer in self.servers:
            for inner in (inner for inner in _behind_proxy(outer) if inner.name == name):
                found.setdefault((inner.command, inner.args, inner.cwd, frozenset(inner.env.items())), (outer, inner))
        return list(found.values())

    def _named(self, name: str) -> Server | None:
        own = [server for server in self.servers if server.agent == self.first]
        for servers in (own, self.servers):
            real = real_tool(name, {server.name for server in servers})
            winners: dict[Agent | None, Server] = {}
            for server in servers:
                if server.name == real:
                    winners.setdefault(server.agent, server)
            if winners:
                return min(winners.values(), key=lambda server: bool(server.problem))
        return None


def configured(project: Path, *, first: str | None = None, working: Path | None = None) -> Catalog:
    """Every agent's servers. Those of the agent named `first` win, and so do those nearest to `working`."""
    files = ConfigFiles(project, working or project)
    servers: dict[tuple[str, str, str], Server] = {}
    for agent in sorted(Agent, key=lambda agent: agent != first):
        for server in _servers_of(agent, files):
            # Several agents read `.mcp.json`; it is listed once.
            servers.setdefault((server.source, server.name, server.written), _flag_if_shadowed(server, files))
    return Catalog(tuple(servers.values()), tuple(files.problems), first)


def server_names(agent: str, project: Path) -> set[str]:
    """The names in one agent's configs. No variable is expanded, and no other file is read."""
    return {definition.name for definition in Agent(agent).profile.definitions(ConfigFiles(project, project))}


def read_config(path: Path, project: Path, agent: str | None = None) -> list[Server]:
    """The servers in a file given with `--mcp-config`, in any agent's layout and variable syntax.

    The file's name tells whose it is, and so what they inherit. They get roots if `agent` would offer them.
    """
    table = server_entries(read_document(path))
    if not table:
        raise ReelierError("this config defines no MCP server", path=path, remedy='List them under "mcpServers".')
    plain = variables.SHELL if path.name == "settings.json" else variables.BRACED
    syntax = () if path.suffix.lower() == ".toml" else (*variables.EDITOR, *plain, *variables.OPENCODE)
    source = Path(os.path.abspath(path))
    owner = Agent.CODEX if path.suffix.lower() == ".toml" else _OWNERS.get(path.name, Agent.CLAUDE_CODE)
    roots = any(one == agent and one.profile.offers_roots for one in Agent)
    profile = owner.profile._replace(syntax=syntax, offers_roots=roots, tool_rules=tool_rules.any_agent)
    servers = [
        to_server(Definition(name, entry, source), None, profile, Settings(), project) for name, entry in table.items()
    ]
    return [replace(server, from_project=False) for server in servers]


def wrapped(command: str) -> Server:
    """The server for one `--wrap` value: a URL, or a command line that is split without a shell."""
    command = command.strip()
    if url := re.match(r"(?i)https?://(?:[^/?#]*@)?([^/?#]*)", command):
        return Server(url[1], transport_of(command), url=command, source=WRAP, written=command)
    try:
        words = split_command(command)
    except ReelierError as error:
        raise error.at(path=WRAP) from None
    env = {}
    while words and (setting := re.fullmatch(r"(?s)([A-Za-z_]\w*)=(.*)", words[0])):
        env[setting[1]] = setting[2]
        del words[0]
    if not words:
        raise ReelierError("--wrap has no command", remedy="Give it the command line or the URL of an MCP server.")
    name = _name_of(words)
    program = os.path.expanduser(words[0])
    args = tuple(words[1:])
    return Server(name, command=program, args=args, env=env, source=WRAP, written=command, inherits=Inherits.ALL)


def _name_of(words: list[str]) -> str:
    names = (PurePath(word).name for word in words)
    return next((name for name in names if name and not re.fullmatch(f"-.*|{_LAUNCHER}", name)), words[0])


def all_wrapped(commands: Iterable[str]) -> list[Server]:
    """The servers for several `--wrap` values. Repeated names are numbered, so no call goes to the wrong one."""
    servers: dict[str, Server] = {}
    for server in map(wrapped, commands):
        names = chain([server.name], (f"{server.name}-{n}" for n in count(2)))
        name = next(name for name in names if name not in servers)
        servers[name] = replace(server, name=name)
    return list(servers.values())


def _inside_shell(server: Server) -> Server:
    """Unwrap `sh -c 'cd FOLDER && exec COMMAND'` into a server with that command and folder."""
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


def _flag_if_shadowed(server: Server, files: ConfigFiles) -> Server:
    """Mark a server unusable if a broken config may define its name too, say for staging and not production."""
    for error, text in files.broken:
        if re.search(rf"""(?<![\w-]){re.escape(server.name)}["']?\s*[:\]=]""", text):
            return replace(server, problem=f"it may not be the one that you mean, because of {error}")
    return server


def _servers_of(agent: Agent, files: ConfigFiles) -> Iterator[Server]:
    profile = agent.profile
    definitions = list(profile.definitions(files))
    if profile.merges:
        weaker: dict[str, Definition] = {}
        for index, definition in reversed(list(enumerate(definitions))):
            if definition.name in weaker:
                definitions[index] = definition.merged_over(weaker[definition.name])
            weaker[definition.name] = definitions[index]
    settings = profile.settings(files) if definitions else Settings()
    return (to_server(definition, agent, profile, settings, files.project) for definition in definitions)
