"""The servers that can be called by hand, and the tools that each offers."""

from collections.abc import Mapping
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name
from reelier_tui.base.values import Json
from reelier_tui.safety.effects import Judgement, judge
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.configs import Catalog
from reelier_tui.servers.model import Server
from reelier_tui.servers.tool_rules import is_on
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.servers import Listed, listing, sources


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json
    hints: Mapping[str, Json]
    judgement: Judgement
    """Its effect before any argument is known."""
    is_on: bool
    """False if its agent's settings switch it off."""


def servers_once(project: Project) -> tuple[list[Listed], list[ReelierError]]:
    """The servers that a step can reach. One that several agents define alike is listed once."""
    found = sources(project)
    catalog, given = found.configured(), Catalog(found.given)
    names = dict.fromkeys(server.name for server in (*found.given, *catalog.servers))
    reached = [given.find(name) or catalog.find(name) for name in names]
    others = (server for server in catalog.servers if not given.find(server.name))
    reached += [Catalog(catalog.servers, first=server.agent).find(server.name) for server in others]
    once: dict[object, Server] = {}
    for server in filter(None, reached):
        once.setdefault((server.name, identity(server)), server)
    return listing(project, sorted(once.values(), key=lambda server: server.name.lower())), list(catalog.problems)


def identity(server: Server) -> object:
    """What two definitions share if they reach the same thing as the same user."""
    return server.command, server.args, server.url, frozenset(server.env.items()), frozenset(server.headers.items())


def tools_of(server: Server, listed: Mapping[str, Mapping[str, Json]], redactor: Redactor) -> list[Tool]:
    tools = []
    for name, tool in listed.items():
        hints = given if isinstance(given := tool.get("annotations"), dict) else {}
        texts = (tool.get("description"), tool.get("title"), hints.get("title"))
        description = redactor.text(next((text for text in texts if text and isinstance(text, str)), "").strip())
        on = is_on(name, server.tool_rules)
        tools.append(Tool(name, description, tool.get("inputSchema"), hints, judge(name, {}, hints), on))
    return tools


def keep_schemas(project: Project, server: Server, tools: list[Tool], redactor: Redactor) -> None:
    schemas = {tool.name: tool.schema for tool in tools}
    project.state.save_cache(redactor.value(schemas), server.name, *_place(server.name))


def known_schema(project: Project, server: str, tool: str) -> dict[str, Json] | None:
    """A tool's input schema as it was when its server was last started by hand."""
    schemas = project.state.load_cache(server, *_place(server))
    schema = schemas.get(tool) if isinstance(schemas, dict) else None
    return schema if isinstance(schema, dict) else None


def _place(server: str) -> tuple[str, str]:
    return "schemas", f"{file_name(server)}.json"
