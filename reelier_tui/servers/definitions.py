"""Turns a config entry, in any agent's layout, into a `Server`."""

import json
import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text, brief, dump_json, leaves, too_deep
from reelier_tui.servers.agents import Agent, Profile
from reelier_tui.servers.config_files import Definition
from reelier_tui.servers.environment import is_reeliers
from reelier_tui.servers.model import Server, Transport
from reelier_tui.servers.oauth import oauth_of
from reelier_tui.servers.settings import Settings, seconds
from reelier_tui.servers.variables import Expansion, built_in_variables

_URL_KEYS = ("httpUrl", "url", "serverUrl")
_COMMAND_KEYS = ("headersHelper", "http_headers_helper")
_UNSENDABLE = re.compile(r"[\0\ud800-\udfff]")
_TRANSPORTS: dict[str, Transport] = {
    "stdio": Transport.STDIO,
    "local": Transport.STDIO,
    "http": Transport.HTTP,
    "streamablehttp": Transport.HTTP,
    "sse": Transport.SSE,
}


def to_server(
    definition: Definition, agent: Agent | None, profile: Profile, settings: Settings, project: Path
) -> Server:
    """Expand a definition into a server.

    A bad entry gives a server with a `problem`, so that a weaker namesake is never used in its place unnoticed.
    """
    server = Server(definition.name, source=str(definition.source), agent=agent, from_project=definition.from_project)
    if not isinstance(definition.entry, dict) or too_deep(definition.entry):
        return replace(server, problem="its definition is not an object with a command or a URL")
    # TOML has dates, which JSON lacks.
    entry = json.loads(json.dumps(definition.entry, default=str))
    folder = definition.folder or project
    known, env = {**built_in_variables(folder), **definition.known}, {**os.environ, **settings.variables}
    expansion = Expansion(profile.syntax, known, definition.source.parent, env, agent == Agent.CLAUDE_CODE)
    try:
        if any(_UNSENDABLE.search(str(part)) for at, leaf in leaves(entry) for part in (*at, leaf)):
            raise ReelierError("its definition holds a NUL character, or half of a surrogate pair")
        server = _remote(server, entry, expansion) if _is_remote(entry) else _local(server, entry, expansion, folder)
    except ReelierError as error:
        expansion.problems.append(error.message)
    server = _with_variables(server, profile, settings, expansion)
    server = _with_limits(server, entry, profile, settings)
    if definition.rejected or settings.is_off(definition.name):
        expansion.problems.insert(0, f"it is switched off in the settings of {agent}")
    # A file that sets variables decides what runs, so the grant covers their names too.
    shown = entry | {"envFile sets": sorted(server.env)} if "envFile" in entry else entry
    return replace(
        server,
        from_project=server.from_project or any(_in_project(path, project, server) for path in expansion.files),
        written=dump_json(
            dict(sorted(shown.items(), key=lambda item: (item[0] not in ("command", "url"), item[0]))), spaced=True
        ),
        expanded=expansion.used,
        warnings=tuple(dict.fromkeys(expansion.warnings)),
        cwd=server.cwd or (str(folder) if definition.folder else None),
        roots=tuple(dict.fromkeys(map(str, (folder, *settings.more_roots)))) if profile.offers_roots else (),
        problem="; ".join(dict.fromkeys([*_reasons_to_refuse(entry, agent), *expansion.problems])),
    )


def split_command(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise ReelierError(f"cannot split the command: {error}", remedy="Check its quotes.") from None


def transport_of(url: str) -> Transport:
    return Transport.SSE if url.partition("?")[0].rstrip("/").endswith("/sse") else Transport.HTTP


def _with_variables(server: Server, profile: Profile, settings: Settings, expansion: Expansion) -> Server:
    """Add what the server inherits. A variable can decide what a process runs, so a project's needs a grant."""
    given = profile.inherits.select(settings.variables) if server.command else {}
    given = {name: value for name, value in given.items() if name not in server.env and not is_reeliers(name)}
    of_project = {name: shown for name, shown in settings.from_project.items() if name in {*given, *expansion.used}}
    if server.command and server.agent == Agent.CLAUDE_CODE:
        given |= {name: value for name, value in expansion.known.items() if name.startswith("CLAUDE_")}
    from_project = server.from_project or bool(of_project)
    return replace(
        server, inherits=profile.inherits, agent_env=given, project_env=of_project, from_project=from_project
    )


def _with_limits(server: Server, entry: dict[str, Json], profile: Profile, settings: Settings) -> Server:
    """Add its timeouts, and the rules for its tools."""
    own = seconds(entry.get("timeout"), profile.timeout_units)
    # Claude Code ignores one under a second, which was likely meant in seconds.
    own = None if own and own < 1 and server.agent in (Agent.CLAUDE_CODE, None) else own
    call = seconds(entry.get("tool_timeout_sec")) or seconds(entry.get("requestTimeoutMs"), 1000) or own
    start = (
        seconds(entry.get("startup_timeout_sec"))
        or seconds(entry.get("startup_timeout_ms") or entry.get("connectionTimeoutMs"), 1000)
        or settings.start_timeout
    )
    return replace(
        server,
        timeout=call or settings.timeout or profile.timeout,
        start_timeout=start or own,
        tool_rules=(*settings.tool_rules(server.name), *profile.tool_rules(entry)),
    )


def _declared(entry: dict[str, Json]) -> Transport | None:
    kind = entry.get("type") or entry.get("transport")
    if kind in (None, "remote"):
        return None
    if transport := _TRANSPORTS.get(as_text(kind).lower().replace("-", "").replace("_", "")):
        return transport
    raise ReelierError(f"its transport is {brief(kind)}, and only stdio, http and sse are supported")


def _is_remote(entry: dict[str, Json]) -> bool:
    declared = _declared(entry)
    return declared != Transport.STDIO if declared else any(entry.get(key) for key in _URL_KEYS)


def _local(server: Server, entry: dict[str, Json], expansion: Expansion, project: Path) -> Server:
    command = _strings(entry, "command") if isinstance(entry.get("command"), list) else [_string(entry, "command")]
    if not command or not command[0]:
        raise ReelierError("its definition has neither a command nor a URL")
    if server.agent == Agent.CURSOR and " " in command[0] and "args" not in entry and not os.path.exists(command[0]):
        # Cursor takes a whole command line here, and its install links write one.
        command = split_command(command[0]) or command
    program, *args = map(expansion.fill, [*command, *_strings(entry, "args")])
    env = expansion.env_file(_string(entry, "envFile"), project) if entry.get("envFile") else {}
    for name in _strings(entry, "env_vars", by="name"):
        if (value := expansion.variable(name, needed=False)) is not None:
            env[name] = value
    env |= {name: expansion.fill(value) for name, value in _string_map(entry, "env", "environment").items()}
    cwd, unset = expansion.fill(_string(entry, "cwd")), []
    if server.agent in (Agent.VSCODE, Agent.PI):
        args = [os.path.expanduser(arg) if arg == "~" or arg.startswith("~/") else arg for arg in args]
    if server.agent == Agent.VSCODE:
        unset = [name for name, value in (entry.get("env") or {}).items() if value is None]
        if "PATH" in _string_map(entry, "env") and os.environ.get("PATH"):
            env["PATH"] = os.environ["PATH"] + os.pathsep + env["PATH"]
    return replace(
        server,
        command=os.path.expanduser(program),
        args=tuple(args),
        env=env,
        unset=tuple(unset),
        cwd=str(project / os.path.expanduser(cwd)) if cwd else None,
    )


def _remote(server: Server, entry: dict[str, Json], expansion: Expansion) -> Server:
    url = expansion.fill(next((_string(entry, key) for key in _URL_KEYS if entry.get(key)), "")).strip()
    # An address with a gap in it is not the server's, and its headers would go there.
    expansion.problems += expansion.warnings
    expansion.warnings.clear()
    headers = {name: expansion.fill(value) for name, value in _string_map(entry, "headers", "http_headers").items()}
    for header, name in _string_map(entry, "env_http_headers").items():
        if value := expansion.variable(name, needed=False):
            headers[header] = value
    if (name := _string(entry, "bearer_token_env_var")) and (token := expansion.variable(name)):
        headers["Authorization"] = f"Bearer {token}"
    oauth = oauth_of(entry, server.agent, expansion)
    if not expansion.problems and not url.lower().startswith(("http://", "https://")):
        expansion.problems.append("its URL does not start with http:// or https://")
    return replace(server, transport=_declared(entry) or transport_of(url), url=url, headers=headers, oauth=oauth)


def _reasons_to_refuse(entry: dict[str, Json], agent: Agent | None) -> list[str]:
    refusals = [f"its {key} is a command, which Reelier never runs" for key in _COMMAND_KEYS if entry.get(key)]
    if agent == Agent.PI:
        settings = [
            item for key in ("env", "headers") if isinstance(entry.get(key), dict) for item in entry[key].items()
        ]
        commands = [name for name, value in settings if as_text(value).startswith("!")]
        refusals += [f"its {name} is a command, which Reelier never runs" for name in commands]
    if entry.get("enabled") is False or entry.get("disabled") is True:
        refusals.append("it is switched off in its config")
    return refusals


def _in_project(path: Path, project: Path, server: Server) -> bool:
    """Whether a user's own config reads a file inside the project, which a clone could have supplied."""
    folder = Path(os.path.abspath(project))
    return Path(os.path.abspath(path)).is_relative_to(folder) and not Path(server.source).is_relative_to(folder)


def _string(entry: dict[str, Json], key: str) -> str:
    value = entry.get(key)
    if value is not None and not isinstance(value, str):
        raise ReelierError(f"its {key} is not a string")
    return value or ""


def _strings(entry: dict[str, Json], key: str, by: str = "") -> list[str]:
    """The list of strings under a key. An item that is an object gives the value of its field `by`."""
    value = entry.get(key) or []
    if not isinstance(value, list):
        raise ReelierError(f"its {key} is not a list")
    return [as_text(item.get(by, item) if isinstance(item, dict) else item) for item in value]


def _string_map(entry: dict[str, Json], *keys: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for key in keys:
        if not isinstance(table := entry.get(key) or {}, dict):
            raise ReelierError(f"its {key} is not an object")
        pairs |= {name: as_text(value) for name, value in table.items() if value is not None}
    return pairs
