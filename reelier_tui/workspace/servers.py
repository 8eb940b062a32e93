"""The MCP servers that a project can reach, as users are shown them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay import required_grants
from reelier_tui.replay.routes import Sources, learn_secrets, server_secrets
from reelier_tui.safety.grants import Grants
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.workspace.project import Project


class Listed(NamedTuple):
    server: Server
    """Not for showing: it may hold secrets."""
    name: str
    agent: str
    source: str
    target: str
    """Its command line or URL, redacted."""
    state: str
    """What stands in the way of using it. Empty if nothing does."""


def sources(project: Project, agent: str | None = None, skill_folder: Path | None = None) -> Sources:
    """Project configs are looked for from the working folder up, or from the skill's if that lies below it."""
    from reelier_tui.servers.configs import Catalog, all_wrapped, configured, read_config

    given = all_wrapped(project.wrap)
    for path in project.mcp_configs:
        given += read_config(project.absolute(path), project.root, agent)
    # A command that the user typed means what it would mean in their shell.
    given = [replace(server, cwd=str(project.cwd)) if server.is_wrapped else server for server in given]
    working = skill_folder if skill_folder and skill_folder.is_relative_to(project.cwd) else project.cwd
    read = partial(configured, project.root, first=agent, working=working)
    return Sources(tuple(given), cache(lambda: read() if project.agent_configs else Catalog()))


def list_servers(project: Project) -> tuple[list[Listed], list[ReelierError]]:
    """The servers, and the errors of the configs that could not be read."""
    found = sources(project)
    catalog = found.configured()
    return listing(project, (*found.given, *catalog.servers)), list(catalog.problems)


def listing(project: Project, servers: Iterable[Server]) -> list[Listed]:
    grants, listed = Grants(project.root), []
    for server in servers:
        redactor = Redactor()
        learn_secrets(server, redactor)
        usable = required_grants.as_granted(server, project.root, grants.holds)
        granted = all(map(grants.holds, required_grants.to_use(usable, project.root)))
        target = server.url or " ".join(redactor.value([server.command, *server.args]))
        state = redactor.text(server.problem) or ("" if granted else "needs a grant")
        source = server.source if server.is_wrapped else project.shown(server.source)
        listed.append(Listed(server, server.name, server.agent or "", source, redactor.text(target), state))
    return listed


def login_server(project: Project, name: str) -> Server | str:
    """The remote server that a name stands for, whichever agent defines it. Else the name, which may be a URL."""
    found = sources(project)
    for servers in (found.given, found.configured().servers):
        usable = [server for server in servers if server.name == name and server.url and not server.problem]
        if len(by_url := {server.url: server for server in reversed(usable)}) > 1:
            places = ", ".join(f"{url} in {project.shown(server.source)}" for url, server in by_url.items())
            raise ReelierError(f"{len(by_url)} servers are named {name}: {places}", remedy="Give the URL of one.")
        if usable:
            return min(usable, key=lambda server: server.from_project)
    return name


def known_secrets(project: Project, agent: str, names: set[str]) -> dict[str, str]:
    """The secrets in the configs of these servers, so that the compiler knows them in a recording."""
    found = sources(project, agent)
    servers = [server for server in found.given if server.name in names or server.is_wrapped]
    servers += filter(None, (found.configured().find(name) for name in sorted(names)))
    return {name: value for server in servers for name, value in server_secrets(server).items()}
