"""The three tools that the proxy adds, by which an agent starts, explains and ends a recording."""

import shlex
from collections.abc import Mapping, Sequence

from reelier_tui.agent.trace import Trace
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.project import Project

START, NOTE, STOP = "reelier_start_recording", "reelier_note", "reelier_stop_recording"


def _tool(name: str, description: str, /, **arguments: str) -> dict[str, Json]:
    properties = {key: {"type": "string", "description": text} for key, text in arguments.items()}
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": list(arguments)},
        "annotations": {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False},
    }


TOOLS = (
    _tool(START, "Start recording this server's tool calls, to replay them later.", name="A short name for the task."),
    _tool(NOTE, "Say what the next call is for. It becomes the title of its step.", text="One short sentence."),
    _tool(STOP, "End the recording, and get the path of its trace."),
)


class Recorder:
    def __init__(self, project: Project, servers: Sequence[str], redactor: Redactor) -> None:
        self._project = project
        self._servers = servers
        self._redactor = redactor
        self.annotations: dict[str, Json] = {}
        self.trace: Trace | None = None

    def start(self, name: str) -> str:
        if self.trace:
            raise ReelierError(f"a recording is running already; {STOP} ends it")
        self.trace = Trace(self._project, name, self._servers, self.annotations, self._redactor)
        return f"Recording to {self.trace.path}."

    def answer(self, tool: str, args: Mapping[str, Json]) -> dict[str, Json]:
        try:
            text, failed = self._do(tool, args), False
        except ReelierError as error:
            text, failed = str(error), True
        return {"content": [{"type": "text", "text": text}], "isError": failed, "resultType": "complete"}

    def _do(self, tool: str, args: Mapping[str, Json]) -> str:
        if tool == START:
            return self.start(str(args.get("name") or "recording"))
        if self.trace is None:
            raise ReelierError(f"no recording is running; {START} begins one")
        if tool == NOTE:
            self.trace.note(str(args.get("text", "")))
            return "Noted."
        trace, self.trace = self.trace, None
        return f"Recorded {plural(trace.calls, 'call')}. Compile: reelier from-session {shlex.quote(str(trace.path))}"
