"""From an agent's name for a tool to what was really called."""

from functools import cached_property
from pathlib import Path

from reelier_tui.base.values import Json
from reelier_tui.transcripts.draft import Draft, Use
from reelier_tui.transcripts.recording import Kind

_NAMES = {
    Kind.SHELL: "bash bashoutput powershell shell shell_command local_shell exec exec_command write_stdin"
    " run_shell_command run_terminal read_bash write_bash",
    Kind.EDIT: "edit multiedit notebookedit write apply_patch patch replace write_file edit_file create"
    " str_replace_editor",
    Kind.READ: "read glob grep ls list find view rg view_image read_file read_many_files list_directory list_dir"
    " grep_search search_file_content",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def built_in(name: str, args: Json) -> Use:
    """One of the agent's own tools. The agents agree on most names."""
    return Use(_KINDS.get(name.lower(), Kind.BUILTIN), name, args if isinstance(args, dict) else {"input": args})


def fetch(name: str, args: Json, url: Json) -> Use:
    """The agent's web fetch, which is a GET if it names one address."""
    if isinstance(url, str) and url.lower().startswith(("http://", "https://")):
        return Use(Kind.HTTP, "http.get", {"url": url})
    return built_in(name, args)


def mcp(server: str | None, tool: str, args: Json) -> Use:
    """Looking for a skill, or starting a recording, is no part of the task."""
    if isinstance(tool, str) and tool.startswith("reelier_"):
        return built_in(tool, args)
    return Use(Kind.MCP, tool, {} if args is None else args, server)


class Servers:
    """The names in the recording agent's config, which is read only if a name is in doubt."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._splits: dict[tuple[str, str], tuple[str, str] | None] = {}

    @cached_property
    def _names(self) -> set[str]:
        from reelier_tui.servers.configs import server_names

        return server_names(self._draft.agent, Path(self._draft.cwd or Path.home()))

    def split(self, joined: str, separator: str) -> tuple[str, str] | None:
        """The configured server that a joined name starts with, and the tool."""
        if (joined, separator) not in self._splits:
            from reelier_tui.servers.names import split_joined

            self._splits[joined, separator] = split_joined(joined, self._names, separator)
        return self._splits[joined, separator]

    def use(self, name: str, args: Json) -> Use:
        """For `mcp__server__tool`. An underscore in the server's part may stand for another character."""
        joined = name.removeprefix("mcp__")
        server, _, tool = joined.partition("__")
        if not (server and tool):
            return built_in(name, args)
        if not self._draft.skim and ("_" in server or "__" in tool or tool.startswith("_")):
            server, tool = self.split(joined, "__") or (server, tool)
        return mcp(server, tool, args)
