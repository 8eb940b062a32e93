"""The three tools that the proxy adds, by which an agent starts, explains and ends a recording."""

import shlex
from collections.abc import Callable, Mapping, Sequence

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
    def __init__(
        self, project: Project, servers: Sequence[str], redactor: Redactor, log: Callable[[str], None]
    ) -> None:
        self._project = project
        self._servers = servers
        self._redactor = redactor
        self._log = log
        self._trace: Trace | None = None
        self.annotations: dict[str, Json] = {}
        self.auto_start: str | None = None
        """The name of a recording that starts by itself. It waits for a call, so an idle client leaves no file."""

    def running(self) -> Trace | None:
        if self.auto_start:
            self._log(self._start(self.auto_start))
        return self._trace

    def answer(self, tool: str, args: Mapping[str, Json]) -> dict[str, Json]:
        try:
            text, failed = self._do(tool, args), False
        except ReelierError as error:
            text, failed = str(error), True
        return {"content": [{"type": "text", "text": text}], "isError": failed, "resultType": "complete"}

    def _start(self, name: str) -> str:
        if self._trace:
            raise ReelierError(f"a recording is running already; {STOP} ends it")
        self._trace = Trace(self._project, name, self._servers, self.annotations, self._redactor)
        self.auto_start = None
        return f"Recording to {self._trace.path}."

    def _do(self, tool: str, args: Mapping[str, Json]) -> str:
        if tool == START:
            return self._start(str(args.get("name") or "recording"))
        if (trace := self.running()) is None:
            raise ReelierError(f"no recording is running; {START} begins one")
        if tool == NOTE:
            trace.note(str(args.get("text", "")))
            return "Noted."
        self._trace = None
        return f"Recorded {plural(trace.calls, 'call')}. Compile: reelier from-session {shlex.quote(str(trace.path))}"
