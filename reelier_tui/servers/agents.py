"""Which files each agent takes its servers from, strongest first."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, read_text
from reelier_tui.base.values import Json
from reelier_tui.servers import folders, variables
from reelier_tui.servers.definitions import Definition
from reelier_tui.servers.documents import LIMIT, parse_document

_STANDARD = "mcpServers"
_ENTRY_KEYS = frozenset({"command", "url", "httpUrl", "serverUrl", "type", "enabled"})


@dataclass
class Files:
    """Reads each config once, however many agents share it, and keeps a broken one from hiding the rest."""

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

    def user(self, path: Path, *keys: str) -> list[Definition]:
        """The entries under the keys. With no keys, wherever any agent would put them."""
        table = self.table(path, *keys) if keys else entries(self.document(path))
        return [Definition(name, entry, path) for name, entry in table.items()]

    def layers(self, in_project: list[str], of_user: list[Path], *keys: str) -> Iterator[Definition]:
        for name in in_project:
            # In the home folder, an agent's project config and its user config are one file: the user's.
            if (path := self.project / name) not in of_user:
                yield from (replace(found, from_project=True) for found in self.user(path, *keys))
        for path in of_user:
            yield from self.user(path, *keys)


class Agent(NamedTuple):
    definitions: Callable[[Files], Iterator[Definition]]
    syntax: variables.Syntax
    merges: bool = False
    """Whether a stronger entry overrides a weaker one key by key, rather than whole."""


def entries(document: Mapping[str, Json]) -> dict[str, Json]:
    """The servers of a document in any agent's shape, or in none: some files leave the wrapper out."""
    for key in (_STANDARD, "mcp_servers", "servers", "mcp"):
        if isinstance(table := document.get(key), dict) and not _is_entry(table):
            inner = table.get("servers")
            nested = key == "mcp" and isinstance(inner, dict) and not _is_entry(inner)
            return table["servers"] if nested else table
    return {name: entry for name, entry in document.items() if _is_entry(entry)}


def _is_entry(value: Json) -> bool:
    return isinstance(value, dict) and any(not isinstance(value[key], dict) for key in _ENTRY_KEYS & value.keys())


def _claude_code(files: Files) -> Iterator[Definition]:
    state = folders.claude_code_state()
    yield from files.user(state, "projects", files.project.as_posix(), _STANDARD)
    if str(files.project) != files.project.as_posix():
        yield from files.user(state, "projects", str(files.project), _STANDARD)
    yield from files.layers([".mcp.json"], [])
    yield from files.user(state, _STANDARD)
    enabled = files.table(folders.claude_code() / "settings.json", "enabledPlugins")
    for plugin, installs in files.table(folders.claude_code() / "plugins/installed_plugins.json", "plugins").items():
        for install in installs if isinstance(installs, list) else [installs]:
            usable = isinstance(install, dict) and isinstance(install.get("installPath"), str)
            here = usable and install.get("projectPath") in (None, str(files.project))
            if here and enabled.get(plugin) is not False:
                yield from _claude_plugin(files, plugin, Path(install["installPath"]))


def _claude_plugin(files: Files, plugin: str, root: Path) -> Iterator[Definition]:
    manifest = root / ".claude-plugin/plugin.json"
    declared = files.document(manifest).get(_STANDARD)
    if isinstance(declared, dict):
        found = files.user(manifest, _STANDARD)
    else:
        names = declared if isinstance(declared, list) else [declared or ".mcp.json"]
        found = [definition for name in names if isinstance(name, str) for definition in files.user(root / name)]
    data = folders.claude_code() / "plugins/data" / file_name(plugin)
    known = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}
    for definition in found:
        yield replace(definition, name=f"plugin:{plugin.partition('@')[0]}:{definition.name}", known=known)


def _codex(files: Files) -> Iterator[Definition]:
    return files.layers([".codex/config.toml"], [folders.codex() / "config.toml"], "mcp_servers")


def _gemini(files: Files) -> Iterator[Definition]:
    yield from files.layers([".gemini/settings.json"], [folders.gemini() / "settings.json"], _STANDARD)
    for manifest in sorted(folders.gemini().glob("extensions/*/gemini-extension.json")):
        for definition in files.user(manifest, _STANDARD):
            yield replace(definition, known={"extensionPath": str(manifest.parent)})


def _opencode(files: Files) -> Iterator[Definition]:
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        source = Path("$OPENCODE_CONFIG_CONTENT")
        if "mcp" in files.document(source, inline):
            yield from files.user(source)
    names = ["opencode.jsonc", "opencode.json"]
    named = [Path(path)] if (path := os.environ.get("OPENCODE_CONFIG")) else []
    of_user = [*named, *(folders.xdg_config() / "opencode" / name for name in [*names, "config.json"])]
    found = files.layers([*(f".opencode/{name}" for name in names), *names], of_user)
    yield from (definition for definition in found if "mcp" in files.document(definition.source))


def _copilot(files: Files) -> Iterator[Definition]:
    """It takes a project's servers only in a folder that its user trusts, so elsewhere they come last."""
    state = files.document(folders.copilot() / "config.json")
    listed = state.get("trustedFolders") or state.get("trusted_folders")
    trusted = isinstance(listed, list) and any(files.project.is_relative_to(str(folder)) for folder in listed)
    found = files.layers([".mcp.json", ".github/mcp.json"], [folders.copilot() / "mcp-config.json"])
    return iter(sorted(found, key=lambda definition: definition.from_project and not trusted))


def _pi(files: Files) -> Iterator[Definition]:
    yield from files.layers([".pi/mcp.json"], [folders.pi() / "mcp.json"], _STANDARD)
    shared = [Path.home() / ".agents/mcp.json", folders.xdg_config() / "mcp/mcp.json"]
    yield from files.layers([".mcp.json"], shared)


def _openclaw(files: Files) -> Iterator[Definition]:
    return files.layers([], [folders.openclaw()[0] / "openclaw.json"], "mcp", "servers")


def _cursor(files: Files) -> Iterator[Definition]:
    return files.layers([".cursor/mcp.json"], [folders.cursor() / "mcp.json"], _STANDARD)


def _vscode(files: Files) -> Iterator[Definition]:
    return files.layers([".vscode/mcp.json"], [folders.app_data() / "Code/User/mcp.json"], "servers")


def _claude_desktop(files: Files) -> Iterator[Definition]:
    return files.layers([], [folders.app_data() / "Claude/claude_desktop_config.json"], _STANDARD)


def _windsurf(files: Files) -> Iterator[Definition]:
    return files.layers([], [Path.home() / ".codeium/windsurf/mcp_config.json"], _STANDARD)


AGENTS = {
    "claude-code": Agent(_claude_code, variables.BRACED),
    "codex": Agent(_codex, (), merges=True),
    "gemini": Agent(_gemini, (*variables.SHELL, r"\$\{(?P<known>/)\}")),
    "opencode": Agent(_opencode, variables.OPENCODE, merges=True),
    "copilot": Agent(_copilot, variables.BRACED),
    "pi": Agent(_pi, variables.BRACED),
    "openclaw": Agent(_openclaw, variables.BRACED),
    "cursor": Agent(_cursor, variables.EDITOR),
    "vscode": Agent(_vscode, variables.EDITOR),
    "claude-desktop": Agent(_claude_desktop, ()),
    "windsurf": Agent(_windsurf, variables.EDITOR),
}
