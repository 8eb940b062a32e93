"""Maps an agent's name for a tool to an `Invocation`: MCP, HTTP or one of the agent's own tools."""

from functools import cached_property
from pathlib import Path

from reelier_tui.base.values import Json
from reelier_tui.transcripts.builder import Invocation, RecordingBuilder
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


def built_in(name: str, args: Json) -> Invocation:
    """A call of one of the agent's own tools, classified by name. The agents agree on most names."""
    return Invocation(_KINDS.get(name.lower(), Kind.BUILTIN), name, args if isinstance(args, dict) else {"input": args})


def fetch(name: str, args: Json, url: Json) -> Invocation:
    """A call of the agent's web fetch tool: an HTTP GET if it has a URL, and otherwise a built-in call."""
    if isinstance(url, str) and url.lower().startswith(("http://", "https://")):
        return Invocation(Kind.HTTP, "http.get", {"url": url})
    return built_in(name, args)


def mcp(server: str | None, tool: str, args: Json) -> Invocation:
    """An MCP call. Calls of Reelier's own tools count as built-in, since they are no part of the task."""
    if isinstance(tool, str) and tool.startswith("reelier_"):
        return built_in(tool, args)
    return Invocation(Kind.MCP, tool, {} if args is None else args, server)


class ServerNames:
    """Splits joined server and tool names. It reads the agent's config only when a name is ambiguous."""

    def __init__(self, builder: RecordingBuilder) -> None:
        self._builder = builder
        self._splits: dict[tuple[str, str], tuple[str, str] | None] = {}

    @cached_property
    def _names(self) -> set[str]:
        from reelier_tui.servers.configs import server_names

        return server_names(self._builder.agent, Path(self._builder.cwd or Path.home()))

    def split(self, joined: str, separator: str) -> tuple[str, str] | None:
        """Split a joined name into a configured server and its tool. None if no server fits."""
        if (joined, separator) not in self._splits:
            from reelier_tui.servers.names import split_joined

            self._splits[joined, separator] = split_joined(joined, self._names, separator)
        return self._splits[joined, separator]

    def invocation(self, name: str, args: Json) -> Invocation:
        """The call that `mcp__server__tool` names. An underscore in the server may stand for another character."""
        joined = name.removeprefix("mcp__")
        server, _, tool = joined.partition("__")
        if not (server and tool):
            return built_in(name, args)
        if not self._builder.skim and ("_" in server or "__" in tool or tool.startswith("_")):
            server, tool = self.split(joined, "__") or (server, tool)
        return mcp(server, tool, args)
