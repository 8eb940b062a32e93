"""Config lookups that are too long for a row of the `Agent` table. Each yields definitions, strongest first."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reelier_tui.base.files import file_name
from reelier_tui.servers import folders
from reelier_tui.servers.config_files import SERVERS_KEY, ConfigFiles, Definition


def claude_code(files: ConfigFiles) -> Iterator[Definition]:
    state = folders.claude_code_state()
    yield from files.definitions_in(state, "projects", files.project.as_posix(), SERVERS_KEY)
    if str(files.project) != files.project.as_posix():
        yield from files.definitions_in(state, "projects", str(files.project), SERVERS_KEY)
    yield from files.layered([".mcp.json"], [])
    yield from files.definitions_in(state, SERVERS_KEY)
    enabled = files.table(folders.claude_code() / "settings.json", "enabledPlugins")
    for plugin, installs in files.table(folders.claude_code() / "plugins/installed_plugins.json", "plugins").items():
        for install in installs if isinstance(installs, list) else [installs]:
            usable = isinstance(install, dict) and isinstance(install.get("installPath"), str)
            here = usable and install.get("projectPath") in (None, str(files.project))
            if here and enabled.get(plugin) is not False:
                yield from _claude_plugin(files, plugin, Path(install["installPath"]))


def _claude_plugin(files: ConfigFiles, plugin: str, root: Path) -> Iterator[Definition]:
    manifest = root / ".claude-plugin/plugin.json"
    declared = files.document(manifest).get(SERVERS_KEY)
    if isinstance(declared, dict):
        found = files.definitions_in(manifest, SERVERS_KEY)
    else:
        names = declared if isinstance(declared, list) else [declared or ".mcp.json"]
        found = [
            definition for name in names if isinstance(name, str) for definition in files.definitions_in(root / name)
        ]
    data = folders.claude_code() / "plugins/data" / file_name(plugin)
    known = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}
    for definition in found:
        yield replace(definition, name=f"plugin:{plugin.partition('@')[0]}:{definition.name}", known=known)


def gemini(files: ConfigFiles) -> Iterator[Definition]:
    yield from files.layered([".gemini/settings.json"], [folders.gemini() / "settings.json"], SERVERS_KEY)
    for manifest in sorted(folders.gemini().glob("extensions/*/gemini-extension.json")):
        for definition in files.definitions_in(manifest, SERVERS_KEY):
            yield replace(definition, known={"extensionPath": str(manifest.parent)})


def opencode(files: ConfigFiles) -> Iterator[Definition]:
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        source = Path("$OPENCODE_CONFIG_CONTENT")
        if "mcp" in files.document(source, inline):
            yield from files.definitions_in(source)
    names = ["opencode.jsonc", "opencode.json"]
    named = [Path(path)] if (path := os.environ.get("OPENCODE_CONFIG")) else []
    of_user = [*named, *(folders.xdg_config() / "opencode" / name for name in [*names, "config.json"])]
    found = files.layered([*(f".opencode/{name}" for name in names), *names], of_user)
    yield from (definition for definition in found if "mcp" in files.document(definition.source))


def copilot(files: ConfigFiles) -> Iterator[Definition]:
    """Copilot's servers. It uses a project's only in a trusted folder, so elsewhere they come last."""
    state = files.document(folders.copilot() / "config.json")
    listed = state.get("trustedFolders") or state.get("trusted_folders")
    trusted = isinstance(listed, list) and any(files.project.is_relative_to(str(folder)) for folder in listed)
    found = files.layered([".mcp.json", ".github/mcp.json"], [folders.copilot() / "mcp-config.json"])
    return iter(sorted(found, key=lambda definition: definition.from_project and not trusted))


def pi(files: ConfigFiles) -> Iterator[Definition]:
    yield from files.layered([".pi/mcp.json"], [folders.pi() / "mcp.json"], SERVERS_KEY)
    shared = [Path.home() / ".agents/mcp.json", folders.xdg_config() / "mcp/mcp.json"]
    yield from files.layered([".mcp.json"], shared)
