"""Config lookups that are too long for a row of the `Agent` table. Each yields definitions, strongest first."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reelier_tui.base.files import file_name
from reelier_tui.base.values import Json
from reelier_tui.servers import folders
from reelier_tui.servers.config_files import SERVERS_KEY, ConfigFiles, Definition
from reelier_tui.servers.tool_rules import texts


def claude_code(files: ConfigFiles) -> Iterator[Definition]:
    state, settings = folders.claude_code_state(), claude_code_settings(files)
    for key, folder in _project_keys(files):
        for found in files.definitions_in(state, "projects", key, SERVERS_KEY):
            yield replace(files.placed(found, folder), from_project=False)
    choices = [*claude_code_projects(files), *map(files.document, settings)]
    rejected = {name for choice in choices for name in texts(choice.get("disabledMcpjsonServers"))}
    shared = list(files.layered([".mcp.json"], [], within=[files.working, *files.working.parents]))
    yield from (found for found in shared if found.name not in rejected)
    yield from files.definitions_in(state, SERVERS_KEY)
    enabled = {plugin: on for path in settings for plugin, on in files.table(path, "enabledPlugins").items()}
    for plugin, installs in files.table(folders.claude_code() / "plugins/installed_plugins.json", "plugins").items():
        for install in installs if isinstance(installs, list) else [installs]:
            usable = isinstance(install, dict) and isinstance(install.get("installPath"), str)
            here = usable and install.get("projectPath") in (None, *map(str, files.folders))
            if here and enabled.get(plugin) is not False:
                yield from _claude_plugin(files, plugin, Path(install["installPath"]))
    # They are kept so that another agent that reads the file does not supply them.
    yield from (replace(found, rejected=True) for found in shared if found.name in rejected)


def claude_code_projects(files: ConfigFiles) -> list[dict[str, Json]]:
    """What Claude Code's main file keeps about the project's folders, nearest first."""
    return [files.table(folders.claude_code_state(), "projects", key) for key, _ in _project_keys(files)]


def claude_code_settings(files: ConfigFiles) -> list[Path]:
    """Claude Code's settings files, weakest first. The first is the user's."""
    names = (".claude/settings.json", ".claude/settings.local.json")
    of_project = [folder / name for folder in reversed(files.folders) for name in names]
    return list(dict.fromkeys([folders.claude_code() / "settings.json", *of_project]))


def _project_keys(files: ConfigFiles) -> list[tuple[str, Path]]:
    return [(key, folder) for folder in files.folders for key in dict.fromkeys([folder.as_posix(), str(folder)])]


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
    name = ".gemini/settings.json"
    yield from files.layered([name], [folders.gemini() / "settings.json"], SERVERS_KEY, within=[files.nearest(name)])
    for manifest in sorted(folders.gemini().glob("extensions/*/gemini-extension.json")):
        for definition in files.definitions_in(manifest, SERVERS_KEY):
            yield replace(definition, known={"extensionPath": str(manifest.parent)})


def opencode(files: ConfigFiles) -> Iterator[Definition]:
    for path, folder in opencode_files(files):
        if "mcp" in files.document(path):
            yield from (files.placed(found, folder) for found in files.definitions_in(path))


def opencode_files(files: ConfigFiles) -> Iterator[tuple[Path, Path | None]]:
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        files.document(source := Path("$OPENCODE_CONFIG_CONTENT"), inline)
        yield source, None
    names = ["opencode.jsonc", "opencode.json"]
    named = [Path(path)] if (path := os.environ.get("OPENCODE_CONFIG")) else []
    of_user = [*named, *(folders.xdg_config() / "opencode" / name for name in [*names, "config.json"])]
    yield from files.layers([*(f".opencode/{name}" for name in names), *names], of_user)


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
