"""How to reach one MCP server, and where it was defined."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from reelier_tui.servers.agents import Agent


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"


WRAP = "--wrap"
"""The source of a server that was given on the command line, and so has no file and no name of its own."""


@dataclass(frozen=True)
class OAuth:
    """How to log in. With no client id, Reelier registers a client of its own."""

    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    redirect_uri: str = ""
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Server:
    """An MCP server's connection details. Variables are already expanded, so any field may hold a secret."""

    name: str
    transport: Transport = Transport.STDIO
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    oauth: OAuth = OAuth()
    source: str = ""
    """The file that defines it, or `WRAP`."""
    agent: Agent | None = None
    from_project: bool = False
    """Whether a project's file had any part in the definition. Such a server needs the user's grant."""
    written: str = ""
    """The whole definition on one line with its variables unexpanded: what a grant shows and is tied to."""
    expanded: Mapping[str, str] = field(default_factory=dict)
    """The variables that were expanded in the definition, with their values."""
    problem: str = ""
    """Why it cannot be used, such as a variable that is not set. Empty if it can."""

    @property
    def is_wrapped(self) -> bool:
        return self.source == WRAP
