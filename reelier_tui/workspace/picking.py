"""Picking which calls of a transcript become a skill's steps."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sessions import read_session, redactor_for

if TYPE_CHECKING:
    from reelier_tui.compiler.generate.recording_redactor import RecordingRedactor
    from reelier_tui.compiler.generate.select_calls import Triage
    from reelier_tui.transcripts.recording import Call, Recording
    from reelier_tui.workspace.library import SkillFile


class TaskRow(NamedTuple):
    """A prompt of a transcript. Its signature tells whether a skill covers it already."""

    task: int
    signature: Hashable


class CallRow(NamedTuple):
    """A call of a transcript, and whether it can be replayed."""

    task: int
    call: "Call"
    triage: "Triage"


class OpenTranscript(NamedTuple):
    """A transcript that was read in full: each prompt, followed by its calls."""

    recording: "Recording"
    redactor: "RecordingRedactor"
    rows: list[TaskRow | CallRow]


class Selection(NamedTuple):
    """The calls that are picked in a transcript."""

    recording: "Recording"
    calls: Sequence[CallRow]

    def call_ids(self) -> set[str]:
        """The ids of the picked calls. Raises ReelierError if there are none."""
        if not self.calls:
            raise ReelierError("no call is picked", remedy="Only MCP and HTTP calls that succeeded can be.")
        return {row.call.id for row in self.calls}

    @property
    def only_task(self) -> int | None:
        """The number of the one task that holds all the picked calls, if the transcript has others too."""
        tasks = {row.task for row in self.calls}
        return tasks.pop() if len(tasks) == 1 and len(self.recording.tasks) > 1 else None

    def closest_skills(self, files: Iterable["SkillFile"]) -> list["SkillFile"]:
        """The skills that parse, those that share the most tools with the picked calls first."""
        tools = {row.call.tool for row in self.calls}
        return sorted(
            (file for file in files if not file.error),
            key=lambda file: (-len(tools & {step.tool for step in file.skill.steps}), file.name),
        )


class Picks:
    """A person's picks in any number of transcripts. A call that they did not touch has the compiler's default."""

    def __init__(self) -> None:
        self._choices: dict[tuple[str, str], bool] = {}

    def is_picked(self, transcript: OpenTranscript, row: CallRow) -> bool:
        return self._choices.get((transcript.recording.path, row.call.id), row.triage.picked)

    def selection(self, transcript: OpenTranscript) -> Selection:
        return Selection(transcript.recording, [row for row in _calls(transcript) if self.is_picked(transcript, row)])

    def toggle(self, transcript: OpenTranscript, row: TaskRow | CallRow) -> str:
        """Pick or leave out a call, or a prompt's calls. For a call that cannot be replayed, return the reason."""
        if isinstance(row, TaskRow):
            on = not any(picked.task == row.task for picked in self.selection(transcript).calls)
            for call in _calls(transcript):
                if call.task == row.task:
                    self._set(transcript, call, on and call.triage.picked)
        elif row.triage.pickable:
            self._set(transcript, row, not self.is_picked(transcript, row))
        else:
            return row.triage.reason
        return ""

    def pick_only(self, transcript: OpenTranscript, task: int) -> None:
        """Pick the default calls of one prompt, and leave out all others."""
        for row in _calls(transcript):
            self._set(transcript, row, row.task == task and row.triage.picked)

    def _set(self, transcript: OpenTranscript, row: CallRow, picked: bool) -> None:
        self._choices[transcript.recording.path, row.call.id] = picked


def open_transcript(project: Project, path: str) -> OpenTranscript:
    """Read a transcript and triage its calls. This is slow for a long one."""
    from reelier_tui.compiler.generate.coverage import calls_signature
    from reelier_tui.compiler.generate.select_calls import triage_task

    recording = read_session(project, path)
    rows: list[TaskRow | CallRow] = []
    for n, (task, request) in enumerate(zip(recording.tasks, recording.requests, strict=True), 1):
        rows.append(TaskRow(n, calls_signature(task)))
        rows += [CallRow(n, *pair) for pair in zip(task.calls, triage_task(task, request), strict=True)]
    return OpenTranscript(recording, redactor_for(project, recording), rows)


def _calls(transcript: OpenTranscript) -> list[CallRow]:
    return [row for row in transcript.rows if isinstance(row, CallRow)]
