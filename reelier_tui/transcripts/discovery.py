"""Where transcripts are kept, and which files belong to which session."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from reelier_tui.servers import folders
from reelier_tui.servers.agents import Agent

SUFFIXES = (".jsonl", ".jsonl.zst", ".json", ".har", ".db", ".sqlite")
_NEVER_ENTERED = frozenset({".git", "node_modules", ".venv", "__pycache__", "tool-results", "tool-outputs"})


class Store(NamedTuple):
    """A folder in which an agent keeps transcripts, with their glob patterns."""

    agent: Agent
    folder: Path
    patterns: tuple[str, ...]


class TranscriptFile(NamedTuple):
    """A file that may be a transcript, as found on disk."""

    path: str
    agent: Agent | None
    """The agent whose folder holds it. An unrecognised file is reported only if it is in such a folder."""
    modified: float
    stamp: str
    """A cache key, which changes whenever reading the file again could give another result."""
    empty: bool


def stores(project: Path) -> list[Store]:
    return [Store(agent, *store) for agent in Agent for store in agent.profile.stores(project)]


def roots(project: Path) -> list[Path]:
    """The folders to watch for new and growing transcripts."""
    return list(dict.fromkeys(store.folder for store in stores(project) if os.path.isdir(store.folder)))


def find(project: Path, dirs: Sequence[Path] = ()) -> list[TranscriptFile]:
    """Each session's main file, newest first: under `dirs` if any are given, else in the agents' own folders."""
    agents: dict[str, Agent | None] = {}
    for folder in dirs:
        path = os.path.abspath(folder)
        agents |= dict.fromkeys(_walk(path, SUFFIXES) if os.path.isdir(path) else [path])
    for store in () if dirs else stores(project):
        for pattern in store.patterns:
            agents |= dict.fromkeys(_matches(str(store.folder), pattern.split("/")), store.agent)
    if dirs:
        agents = {
            path: None for path in agents if str(main := session_file(Path(path))) == path or str(main) not in agents
        }
    found = (stat_transcript(path, agent) for path, agent in agents.items() if not _is_superseded(path))
    return sorted((file for file in found if file), key=lambda file: -file.modified)


def stat_transcript(path: str, agent: Agent | None) -> TranscriptFile | None:
    """The time and cache key of a transcript with its side files, or None if it is gone."""
    try:
        statuses = [os.stat(path)]
    except (OSError, ValueError):
        return None
    database = path.endswith((".db", ".sqlite"))
    statuses += _statuses([f"{path}-wal"] if database else subagent_files(path))
    modified = max(status.st_mtime for status in statuses)
    size = sum(status.st_size for status in statuses)
    stamp = f"{size}:{max(status.st_mtime_ns for status in statuses)}"
    # No program can set this time back. Of a database's log it is left out, since reading may move it.
    stamp += f":{max(status.st_ctime_ns for status in statuses[: 1 if database else None])}"
    if database or agent is Agent.OPENCODE:
        # Only OpenCode's config tells its MCP tools from its others.
        configs = _statuses([folders.xdg_config() / "opencode" / name for name in ("opencode.json", "opencode.jsonc")])
        stamp += f"|{sum(status.st_mtime_ns for status in configs)}"
    return TranscriptFile(path, agent, modified, stamp, empty=not size)


def agent_owning(path: Path) -> Agent | None:
    """The agent whose folder and patterns match this file, if any."""
    for agent, folder, patterns in stores(path.parent.parent.parent):
        if path.is_relative_to(folder):
            inside = path.relative_to(folder)
            for pattern in patterns:
                anywhere = pattern.startswith("**/")
                if inside.match(pattern.removeprefix("**/")) and (
                    anywhere or len(inside.parts) == pattern.count("/") + 1
                ):
                    return agent
    return None


def in_agent_folder(path: Path) -> bool:
    return any(path.is_relative_to(store.folder) for store in stores(Path.home()))


def subagent_files(session: Path | str) -> list[Path]:
    """The transcripts of a session's sub-agents."""
    parent, name = os.path.split(session)
    stem = os.path.splitext(name)[0]
    if os.path.basename(parent) == "chats" and stem.startswith("session-"):
        # Gemini CLI names the folder after the session's id, and the file after the start of it.
        paths = list(_matches(parent, [f"{stem.rpartition('-')[2]}*", "*.jsonl"]))
    else:
        folder = os.path.join(parent, stem, "subagents")
        paths = list(_walk(folder, (".jsonl",))) if os.path.isdir(folder) else []
    return [Path(path) for path in sorted(paths) if os.path.basename(path) != "journal.jsonl"]


def session_file(path: Path) -> Path:
    """The main file of the session that a file belongs to, which may be the file itself."""
    if path.name.endswith(("-wal", "-shm", "-journal")):
        return path.with_name(path.name.rpartition("-")[0])
    if path.suffix == ".jsonl":
        for folder in path.parents[:3]:
            if folder.name == "subagents" and os.path.isfile(main := f"{folder.parent}.jsonl"):
                return Path(main)
        if path.parent.parent.name == "chats":
            mains = sorted(_matches(str(path.parent.parent), [f"session-*-{path.parent.name[:8]}.json*"]))
            return Path(mains[-1]) if mains else path
    return path


def _is_superseded(path: str) -> bool:
    """Whether a newer copy lies beside this file, as after resuming a Gemini or a compressed Codex session."""
    if path.endswith(".zst"):
        return os.path.exists(path.removesuffix(".zst"))
    return path.endswith(".json") and os.path.basename(path).startswith("session-") and os.path.exists(f"{path}l")


def _statuses(paths: Sequence[Path | str]) -> Iterator[os.stat_result]:
    for path in paths:
        try:
            yield os.stat(path)
        except OSError:
            continue


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _matches(folder: str, parts: list[str]) -> Iterator[str]:
    """A glob on plain strings, which is several times faster than pathlib's over thousands of files."""
    part, *rest = parts
    if part == "**":
        yield from _walk(folder, (rest[0].removeprefix("*"),))
    elif rest and "*" not in part:
        yield from _matches(os.path.join(folder, part), rest)
    else:
        for entry in _entries(folder):
            if fnmatchcase(entry.name, part):
                yield from _matches(entry.path, rest) if rest else [entry.path]


def _walk(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    """The files under a folder that have one of the suffixes. Links to folders are not followed, to avoid loops."""
    pending = [folder]
    while pending:
        for entry in _entries(pending.pop()):
            if entry.is_dir(follow_symlinks=False):
                pending += [] if entry.name in _NEVER_ENTERED else [entry.path]
            elif entry.name.lower().endswith(suffixes):
                yield entry.path
