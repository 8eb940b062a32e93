"""Reads MCP config files, and finds the server definitions in them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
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
    folder: Path | None = None
    """The folder below the project's root whose config it is in. Its agent works there."""
    rejected: bool = False
    """Whether the user told the agent not to use this definition."""

    def merged_over(self, weaker: "Definition") -> "Definition":
        """This definition merged key by key over a weaker one of the same name."""
        entry = _merged(self.entry, weaker.entry)
        from_project = self.from_project or weaker.from_project
        # A relative command means the folder of the config that has it.
        folder = self.folder if isinstance(self.entry, dict) and "command" in self.entry else weaker.folder
        return replace(self, entry=entry, from_project=from_project, folder=folder)


def _merged(strong: Json, weak: Json) -> Json:
    if not (isinstance(strong, dict) and isinstance(weak, dict)) or too_deep(strong):
        return strong
    return weak | {key: _merged(value, weak.get(key)) for key, value in strong.items()}


@dataclass
class ConfigFiles:
    """A cache of parsed config files. A broken file is noted in `problems` and reads as empty."""

    project: Path
    working: Path
    """The folder that the agent is taken to work in: the project's root, or one below it."""
    problems: list[ReelierError] = field(default_factory=list)
    broken: list[tuple[ReelierError, str]] = field(default_factory=list)
    """The configs that could not be parsed, each with its text."""
    _documents: dict[Path, dict[str, Json]] = field(default_factory=dict)

    @cached_property
    def folders(self) -> list[Path]:
        """The working folder and its parents, up to the project's root."""
        return [folder for folder in (self.working, *self.working.parents) if folder.is_relative_to(self.project)]

    def nearest(self, *names: str) -> Path:
        """The first of `folders` that has one of these files, or else the project's root."""
        having = (folder for folder in self.folders if any(os.path.exists(folder / name) for name in names))
        return next(having, self.project)

    def shown(self, path: Path) -> str:
        return path.relative_to(self.project).as_posix() if path.is_relative_to(self.project) else str(path)

    def placed(self, definition: Definition, folder: Path | None) -> Definition:
        """A definition from the project config in that folder. With no folder, it is the user's."""
        if folder is None:
            return definition
        return replace(definition, from_project=True, folder=folder if self.project in folder.parents else None)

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

    def layers(
        self, in_project: list[str], of_user: list[Path], within: Iterable[Path] = ()
    ) -> Iterator[tuple[Path, Path | None]]:
        """The project's config files, nearest first and each with its folder, followed by the user's."""
        for folder in within or self.folders:
            # In the home folder, an agent's project config and its user config are one file: the user's.
            yield from ((folder / name, folder) for name in in_project if folder / name not in of_user)
        yield from ((path, None) for path in of_user)

    def layered(
        self, in_project: list[str], of_user: list[Path], *keys: str, within: Iterable[Path] = ()
    ) -> Iterator[Definition]:
        """The definitions in those `layers`."""
        for path, folder in self.layers(in_project, of_user, within):
            yield from (self.placed(found, folder) for found in self.definitions_in(path, *keys))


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
