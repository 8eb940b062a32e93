"""Reads MCP config files, and finds the server definitions in them."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.base.values import Json, too_deep
from reelier_tui.servers.documents import LIMIT, parse_document

SERVERS_KEY = "mcpServers"
_ENTRY_KEYS = frozenset({"command", "url", "httpUrl", "serverUrl", "type", "enabled"})


@dataclass(frozen=True)
class Definition:
    """One server's entry in a config file, before its variables are expanded."""

    name: str
    entry: Json
    source: Path
    from_project: bool = False
    known: Mapping[str, str] = field(default_factory=dict)
    """Variables that come from where it is defined, such as a plugin's folder."""

    def merged_over(self, weaker: "Definition") -> "Definition":
        """This definition merged key by key over a weaker one of the same name."""
        entry = _merged(self.entry, weaker.entry)
        return replace(self, entry=entry, from_project=self.from_project or weaker.from_project)


def _merged(strong: Json, weak: Json) -> Json:
    if not (isinstance(strong, dict) and isinstance(weak, dict)) or too_deep(strong):
        return strong
    return weak | {key: _merged(value, weak.get(key)) for key, value in strong.items()}


@dataclass
class ConfigFiles:
    """A cache of parsed config files. A broken file is noted in `problems` and reads as empty."""

    project: Path
    problems: list[ReelierError] = field(default_factory=list)
    broken: list[tuple[ReelierError, str]] = field(default_factory=list)
    """The configs that could not be parsed, each with its text."""
    _documents: dict[Path, dict[str, Json]] = field(default_factory=dict)

    def document(self, path: Path, text: str | None = None) -> dict[str, Json]:
        if path not in self._documents:
            self._documents[path] = {}
            try:
                if text is not None or os.path.exists(path):
                    text = read_text(path, limit=LIMIT) if text is None else text
                    self._documents[path] = parse_document(text, path)
            except ReelierError as error:
                self.problems.append(error)
                self.broken.append((error, text or ""))
        return self._documents[path]

    def table(self, path: Path, *keys: str) -> dict[str, Json]:
        table = self.document(path)
        for key in keys:
            table = table.get(key) or {}
            if not isinstance(table, dict):
                self.problems.append(ReelierError(f"{key} is not an object", path=path))
                return {}
        return table

    def definitions_in(self, path: Path, *keys: str) -> list[Definition]:
        """The definitions under a path of keys in one file. With no keys, in any agent's layout."""
        table = self.table(path, *keys) if keys else server_entries(self.document(path))
        return [Definition(name, entry, path) for name, entry in table.items()]

    def layered(self, in_project: list[str], of_user: list[Path], *keys: str) -> Iterator[Definition]:
        """The definitions in the project's config files, followed by those in the user's."""
        for name in in_project:
            # In the home folder, an agent's project config and its user config are one file: the user's.
            if (path := self.project / name) not in of_user:
                yield from (replace(found, from_project=True) for found in self.definitions_in(path, *keys))
        for path in of_user:
            yield from self.definitions_in(path, *keys)


def server_entries(document: Mapping[str, Json]) -> dict[str, Json]:
    """The server entries of a config, under any agent's key for them or at its top level."""
    for key in (SERVERS_KEY, "mcp_servers", "servers", "mcp"):
        if isinstance(table := document.get(key), dict) and not _is_entry(table):
            inner = table.get("servers")
            nested = key == "mcp" and isinstance(inner, dict) and not _is_entry(inner)
            return table["servers"] if nested else table
    return {name: entry for name, entry in document.items() if _is_entry(entry)}


def _is_entry(value: Json) -> bool:
    return isinstance(value, dict) and any(not isinstance(value[key], dict) for key in _ENTRY_KEYS & value.keys())
