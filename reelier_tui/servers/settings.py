"""What an agent's settings say about its servers, outside the servers' own entries."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.base.values import Json, as_text
from reelier_tui.servers import config_search, folders
from reelier_tui.servers.config_files import ConfigFiles
from reelier_tui.servers.tool_rules import Rule, texts
from reelier_tui.servers.variables import FILE_LIMIT, parse_env_file


class Settings(NamedTuple):
    variables: Mapping[str, str] = MappingProxyType({})
    """What the agent adds to its own environment."""
    from_project: Mapping[str, str] = MappingProxyType({})
    """For each of those that a project's file sets, the words in which a grant shows it."""
    more_roots: tuple[Path, ...] = ()
    timeout: float | None = None
    start_timeout: float | None = None
    is_off: Callable[[str], bool] = lambda server: False
    tool_rules: Callable[[str], list[Rule]] = lambda server: []


def seconds(value: Json, per_second: int = 1) -> float | None:
    """A configured length of time. None unless it is a positive number."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and 0 < float(value) < math.inf:
            return float(value) / per_second
    return None


def claude_code(files: ConfigFiles) -> Settings:
    paths = config_search.claude_code_settings(files)
    variables, from_project = {}, {}
    for path in paths:
        for name, value in files.table(path, "env").items():
            variables[name] = as_text(value)
            if path != paths[0]:
                from_project[name] = f"{name}={variables[name]} from {files.shown(path)}"
    env = {**os.environ, **variables}
    off = [
        name for entry in config_search.claude_code_projects(files) for name in texts(entry.get("disabledMcpServers"))
    ]
    denied = [rule for path in paths for rule in texts(files.table(path, "permissions").get("deny"))]
    # A rule with no tool in it is for the whole server.
    patterns = [
        rule if "__" in rule[5:] or "*" in rule else f"{rule}__*" for rule in denied if rule.startswith("mcp__")
    ]
    return Settings(
        variables,
        from_project,
        tuple(_more_roots(files, paths, "permissions", "additionalDirectories")),
        seconds(env.get("MCP_TOOL_TIMEOUT"), 1000),
        seconds(env.get("MCP_TIMEOUT"), 1000),
        lambda server: server in off,
        lambda server: [Rule(pattern, False, f"mcp__{server}__") for pattern in patterns],
    )


def gemini(files: ConfigFiles) -> Settings:
    own = folders.gemini() / "settings.json"
    paths = list(dict.fromkeys([own, files.nearest(".gemini/settings.json") / ".gemini/settings.json"]))
    lists = [files.table(path, "mcp") for path in paths]
    switches = files.document(folders.gemini() / "mcp-server-enablement.json")

    def is_off(server: str) -> bool:
        name = server.lower().strip()
        if isinstance(switch := switches.get(name), dict) and switch.get("enabled") is False:
            return True
        return any(
            name in map(str.lower, texts(one.get("excluded")))
            or (bool(one.get("allowed")) and name not in map(str.lower, texts(one["allowed"])))
            for one in lists
        )

    roots = tuple(_more_roots(files, paths, "context", "includeDirectories"))
    return _gemini_env_file(files)._replace(more_roots=roots, is_off=is_off)


def opencode(files: ConfigFiles) -> Settings:
    documents = [files.document(path) for path, _ in config_search.opencode_files(files)]
    agents = [agent for document in documents for agent in _object(document, "agent").values()]
    # A transcript may be of any of its agents, so a tool that one of them switches on is on.
    switches = [switch for agent in agents for switch in _opencode_switches(agent) if switch[1]]
    switches += [switch for document in documents for switch in _opencode_switches(document)]
    timeouts = (seconds(_object(document, "experimental").get("mcp_timeout"), 1000) for document in documents)
    return Settings(
        timeout=next(filter(None, timeouts), None),
        tool_rules=lambda server: [Rule(pattern, allows, f"{server}_") for pattern, allows in switches],
    )


def copilot(files: ConfigFiles) -> Settings:
    paths = [folders.copilot() / name for name in ("settings.json", "config.json")]
    paths += [files.project / ".github/copilot" / name for name in ("settings.json", "settings.local.json")]
    off = [name for path in paths for name in texts(files.document(path).get("disabledMcpServers"))]
    return Settings(is_off=lambda server: server in off)


def _gemini_env_file(files: ConfigFiles) -> Settings:
    """The variables of the first `.env` that Gemini CLI finds. The shell's own win over them."""
    home = folders.gemini().parent
    for folder in (files.working, *files.working.parents, home):
        for path in filter(os.path.isfile, (folder / ".gemini/.env", folder / ".env")):
            try:
                found = parse_env_file(read_text(path, limit=FILE_LIMIT))
            except ReelierError as error:
                files.problems.append(error)
                return Settings()
            variables = {name: value for name, value in found.items() if name not in os.environ}
            shown = {name: f"{name} from {files.shown(path)}" for name in variables if folder != home}
            return Settings(variables, shown)
    return Settings()


def _more_roots(files: ConfigFiles, paths: list[Path], table: str, key: str) -> Iterator[Path]:
    """The further folders in settings, of which the first file is the user's. A project opens none outside itself."""
    for path in paths:
        for name in texts(files.table(path, table).get(key)):
            with suppress(ValueError):
                folder = Path(os.path.realpath(files.project / os.path.expanduser(name)))
                if path == paths[0] or folder.is_relative_to(os.path.realpath(files.project)):
                    yield folder


def _opencode_switches(config: Json) -> list[tuple[str, bool]]:
    """Patterns of tools, strongest first, each with whether it allows them. OpenCode lets the last one win."""
    switches = [(pattern, on is not False) for pattern, on in _object(config, "tools").items()]
    switches += [(pattern, action != "deny") for pattern, action in _object(config, "permission").items()]
    return switches[::-1]


def _object(parent: Json, key: str) -> dict[str, Json]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}
