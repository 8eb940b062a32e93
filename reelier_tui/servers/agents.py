"""The table of agents: where each keeps its transcripts and its MCP configs.

A scan that finds nothing changed reads this table and loads no reader, so a row names folders and imports no reader.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from reelier_tui.base.values import Json
from reelier_tui.servers import config_search, folders, settings, tool_rules, variables
from reelier_tui.servers.config_files import SERVERS_KEY, ConfigFiles, Definition
from reelier_tui.servers.environment import Inherits
from reelier_tui.servers.settings import Settings
from reelier_tui.servers.tool_rules import Rule

Stores = list[tuple[Path, tuple[str, ...]]]
"""Folders, each with the glob patterns of the transcripts in it."""


class Profile(NamedTuple):
    """What Reelier knows about one agent."""

    stores: Callable[[Path], Stores] = lambda project: []
    """Where its transcripts are, given the project's root."""
    definitions: Callable[[ConfigFiles], Iterable[Definition]] = lambda files: ()
    """The MCP servers in its configs, strongest first."""
    syntax: variables.Syntax = ()
    """How its configs refer to variables."""
    merges: bool = False
    """Whether a stronger definition overrides a weaker one key by key, rather than whole."""
    has_reader: bool = True
    """Whether `transcripts/readers/` has a module named after it."""
    keeps_results: bool = True
    """Whether its transcripts hold tool results, without which they cannot be compiled."""
    settings: Callable[[ConfigFiles], Settings] = lambda files: Settings()
    inherits: Inherits = Inherits.SHORT
    """What its local servers get of the user's environment."""
    offers_roots: bool = False
    tool_rules: Callable[[Mapping[str, Json]], list[Rule]] = lambda entry: []
    """The tools that a server's entry switches on and off."""
    timeout: float | None = None
    """Seconds for a call, if nothing is configured."""
    timeout_units: int = 1000
    """How many units of an entry's `timeout` make a second."""


def _opencode_stores(project: Path) -> Stores:
    data = folders.opencode_data()
    stores: Stores = [(data, ("opencode*.db", "storage/session/*/*.json"))]
    if named := os.environ.get("OPENCODE_DB"):
        database = data / os.path.expanduser(named)
        stores.append((database.parent, (database.name,)))
    return stores


class Agent(StrEnum):
    """A source of transcripts or MCP configs. Readers are tried, and configs are searched, in this order."""

    profile: Profile

    def __new__(cls, name: str, profile: Profile | None = None) -> Self:
        agent = str.__new__(cls, name)
        agent._value_, agent.profile = name, profile or Profile()
        return agent

    # fmt: off
    CLAUDE_CODE = "claude-code", Profile(
        lambda project: [
            (folders.claude_code() / "projects", ("*/*.jsonl",)),
            (folders.app_data() / "Claude/local-agent-mode-sessions", ("*/*/*/.claude/projects/*/*.jsonl",)),
        ],
        config_search.claude_code,
        variables.BRACED,
        settings=settings.claude_code,
        inherits=Inherits.ALL,
        offers_roots=True,
    )
    CODEX = "codex", Profile(
        lambda project: [
            (folders.codex() / name, ("**/*.jsonl", "**/*.jsonl.zst")) for name in ("sessions", "archived_sessions")
        ],
        lambda files: files.layered([".codex/config.toml"], [folders.codex() / "config.toml"], "mcp_servers"),
        merges=True,
        tool_rules=tool_rules.codex,
        timeout=60,
    )
    GEMINI = "gemini", Profile(
        lambda project: [(folders.gemini() / "tmp", ("*/chats/*.jsonl", "*/chats/*.json"))],
        config_search.gemini,
        (*variables.SHELL, r"\$\{(?P<known>/)\}"),
        settings=settings.gemini,
        inherits=Inherits.NO_SECRETS,
        offers_roots=True,
        tool_rules=tool_rules.gemini,
        timeout=600,
    )
    OPENCODE = "opencode", Profile(
        _opencode_stores,
        config_search.opencode,
        variables.OPENCODE,
        merges=True,
        settings=settings.opencode,
        inherits=Inherits.ALL,
        offers_roots=True,
    )
    COPILOT = "copilot", Profile(
        lambda project: [(folders.copilot() / "session-state", ("*/events.jsonl", "*.jsonl"))],
        config_search.copilot,
        variables.BRACED,
        settings=settings.copilot,
        tool_rules=tool_rules.copilot,
    )
    PI = "pi", Profile(
        lambda project: [(folders.pi() / "sessions", ("*/*.jsonl",))],
        config_search.pi,
        variables.BRACED,
        inherits=Inherits.ALL,
        offers_roots=True,
        tool_rules=tool_rules.pi,
        timeout=60,
        timeout_units=1,
    )
    OPENCLAW = "openclaw", Profile(
        lambda project: [
            (folder / "agents", ("*/sessions/*.jsonl", "*/agent/openclaw-agent.sqlite"))
            for folder in folders.openclaw()
        ],
        lambda files: files.layered([], [folders.openclaw()[0] / "openclaw.json"], "mcp", "servers"),
        variables.BRACED,
        tool_rules=tool_rules.openclaw,
        timeout_units=1,
    )
    TRACE = "trace", Profile(lambda project: [(project / ".reelier/traces", ("*.jsonl",))])
    HAR = "har", Profile()
    CURSOR = "cursor", Profile(
        lambda project: [
            (folders.cursor() / "projects", ("*/agent-transcripts/*/*.jsonl", "*/agent-transcripts/*.jsonl"))
        ],
        lambda files: files.layered([".cursor/mcp.json"], [folders.cursor() / "mcp.json"], SERVERS_KEY),
        variables.EDITOR,
        keeps_results=False,
        inherits=Inherits.ALL,
        offers_roots=True,
    )
    VSCODE = "vscode", Profile(
        definitions=lambda files: files.layered(
            [".vscode/mcp.json"], [folders.app_data() / "Code/User/mcp.json"], "servers"
        ),
        syntax=variables.EDITOR,
        has_reader=False,
        inherits=Inherits.ALL,
        offers_roots=True,
    )
    CLAUDE_DESKTOP = "claude-desktop", Profile(
        definitions=lambda files: files.layered(
            [], [folders.app_data() / "Claude/claude_desktop_config.json"], SERVERS_KEY
        ),
        has_reader=False,
    )
    WINDSURF = "windsurf", Profile(
        definitions=lambda files: files.layered([], [Path.home() / ".codeium/windsurf/mcp_config.json"], SERVERS_KEY),
        syntax=variables.EDITOR,
        has_reader=False,
        tool_rules=tool_rules.windsurf,
    )
    # fmt: on
