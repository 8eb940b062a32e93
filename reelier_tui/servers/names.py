"""Agents rewrite server and tool names to suit a model's API. This maps them back."""

import re
from collections.abc import Collection

# What each agent turns into an underscore: most of them, then Codex, then Gemini CLI.
_REPLACED = (r"[^A-Za-z0-9_-]", r"[^A-Za-z0-9_]", r"[^A-Za-z0-9_.:-]")
_BUILT_IN_SERVERS = frozenset(
    {"ide", "claude-in-chrome", "Claude_in_Chrome", "Claude_Browser", "Claude_Preview", "codex_apps", "computer-use"}
)
_BUILT_IN_PREFIXES = ("claude_ai_", "ccd_", "codex_apps__")


def real_tool(name: str, offered: Collection[str]) -> str | None:
    """The offered name that equals `name`, or the only one that an agent would have mangled to it."""
    if name in offered:
        return name
    found = {real for real in offered if mangles_to(real, name)}
    return found.pop() if len(found) == 1 else None


def mangles_to(real: str, name: str) -> bool:
    return any(spelling == name or _shortens_to(spelling, name) for spelling in spellings(real))


def spellings(name: str) -> set[str]:
    return {name, *(re.sub(replaced, "_", name) for replaced in _REPLACED)}


def split_joined(joined: str, servers: Collection[str], separator: str) -> tuple[str, str] | None:
    """Split a name such as `git_git_log` into server and tool, by the longest server name that fits."""
    fits = [
        (len(spelling), spelling == server, server)
        for server in servers
        for spelling in spellings(server)
        if joined.startswith(spelling + separator) and len(joined) > len(spelling + separator)
    ]
    if not fits:
        return None
    length, _, server = max(fits)
    return server, joined[length + len(separator) :]


def lives_in_agent(server: str) -> bool:
    """Whether the server is part of an agent, or a connector of its account, which no config can reach."""
    return server in _BUILT_IN_SERVERS or server.startswith(_BUILT_IN_PREFIXES)


def _shortens_to(long: str, short: str) -> bool:
    """Whether `short` is an agent's abbreviation of `long`.

    Gemini CLI cuts out the middle, and Codex replaces the end with a hash.
    """
    head, cut, tail = short.partition("...")
    if cut:
        return len(long) > len(short) and long.startswith(head) and long.endswith(tail)
    hashed = re.fullmatch(r"(.+?)_?[0-9a-f]{12}", short)
    return hashed is not None and long.startswith(hashed[1])
