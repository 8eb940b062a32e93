"""How to reach one MCP server, and where it was defined."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from reelier_tui.servers.agents import Agent
from reelier_tui.servers.environment import Inherits, is_reeliers
from reelier_tui.servers.tool_rules import Rule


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
    warnings: tuple[str, ...] = ()
    """What its user should know, although it can be used."""
    inherits: Inherits = Inherits.SHORT
    agent_env: Mapping[str, str] = field(default_factory=dict)
    """The variables that its agent's settings give it."""
    project_env: Mapping[str, str] = field(default_factory=dict)
    """The variables that a project's settings give it or its definition, each as a grant shows it."""
    unset: tuple[str, ...] = ()
    """The variables that its definition takes away."""
    on_old_grant: bool = False
    """Whether it is used on a grant of 0.1.0, which names no environment."""
    roots: tuple[str, ...] = ()
    """The folders with which `roots/list` is answered. With none, the client does not offer roots."""
    timeout: float | None = None
    """Seconds for a call."""
    start_timeout: float | None = None
    tool_rules: tuple[Rule, ...] = ()

    def environment(self, inherited: Mapping[str, str] | None = None) -> dict[str, str]:
        """All the variables of its process. `inherited` replaces what it would get from the user's environment."""
        env = {**(inherited or self.inherits.select(os.environ)), **self.agent_env, **self.env}
        return {name: value for name, value in env.items() if not is_reeliers(name) and name not in self.unset}

    @property
    def is_wrapped(self) -> bool:
        return self.source == WRAP
