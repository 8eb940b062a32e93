"""Shows a recorded call's result in the viewer, redacted."""

from typing import TYPE_CHECKING

from textual.worker import Worker

from reelier_tui.base.text import duration
from reelier_tui.skill.result import Result
from reelier_tui.tui.tasks import Tasks, in_thread
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.workspace.picking import OpenTranscript

if TYPE_CHECKING:
    from reelier_tui.transcripts.recording import Call

_QUICK = 50_000
"""The longest result that is redacted between two keys. A longer one, or structured content alone, takes a thread."""


class CallResult:
    def __init__(self, viewer: ResultViewer, tasks: Tasks) -> None:
        self._viewer = viewer
        self._tasks = tasks
        self._call: Call | None = None
        self._redacting: Worker[None] | None = None

    def follow(self, opened: OpenTranscript | None, call: "Call | None", *, is_last: bool) -> None:
        """Show a call's result. `is_last` says that it stands for its whole prompt."""
        if call:
            took = f", {duration(call.ms)}" if call.ms else ""
            self._viewer.titled(f"Last result: {call.tool}" if is_last else f"Result{took}")
        if call == self._call:
            return
        self._call = call
        if self._redacting:
            self._redacting.cancel()
        if not (opened and call):
            self._viewer.show_result(None)
            return

        def show(result: Result) -> None:
            request = opened.redactor.call_arguments(call)
            empty = [[("The transcript does not hold its result.", "dim")]]
            self._viewer.show_result(result, request=request, tool=call.tool, empty=empty)

        async def show_later() -> None:
            show(await in_thread(lambda: opened.redactor.result(call.result)))

        body = call.result.body
        if call.result.structured is None if body is None else len(body) <= _QUICK:
            show(opened.redactor.result(call.result))
        else:
            self._viewer.show_result(None, empty=[[("Reading…", "dim")]])
            self._redacting = self._tasks.start(show_later)
