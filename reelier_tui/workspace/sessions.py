"""Lists and reads agents' transcripts for a project."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.transcripts import discovery, index
from reelier_tui.transcripts.index import Progress, Session
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settings import load_settings

if TYPE_CHECKING:
    from reelier_tui.compiler.generate.recording_redactor import RecordingRedactor
    from reelier_tui.transcripts.recording import Recording


def reads_shell(project: Project) -> bool:
    """Whether requests in shell commands count as calls. Settings that cannot be read do not stop a scan."""
    if project.from_shell is None:
        with suppress(ReelierError):
            return load_settings().from_shell
    return bool(project.from_shell)


def scan(project: Project, dirs: Sequence[Path] = ()) -> Iterator[Progress]:
    folders = [project.absolute(folder) for folder in dirs] or project.transcript_dirs
    return index.scan(project.root, folders, from_shell=reads_shell(project))


def transcript_folders(project: Project) -> list[str]:
    """The folders that a scan looks in, whether they exist or not, as a person would type them."""
    folders = project.transcript_dirs or [store.folder for store in discovery.stores(project.root)]
    return list(dict.fromkeys(map(project.shown, folders)))


def all_sessions(project: Project, dirs: Sequence[Path] = ()) -> list[Session]:
    return newest_first([session for progress in scan(project, dirs) for session in progress.sessions])


def newest_first(sessions: list[Session]) -> list[Session]:
    return sorted({session.path: session for session in sessions}.values(), key=lambda session: -session.modified)


def is_here(project: Project, session: Session) -> bool:
    """Whether the session ran in this project. If it names no folder, its file's location decides."""
    place = session.cwd or session.path
    # A path of another system would read as one relative to the project.
    return os.path.isabs(place) and place.isprintable() and project.holds(place)


def session_summary(session: Session) -> dict[str, Json]:
    return {
        "path": session.path,
        "agent": session.agent,
        "title": session.title,
        "replayable": session.replayable,
        "project": session.cwd,
        "unread": session.unread,
        "problem": session.problem or None,
    }


def read_session(project: Project, path: str, agent: str | None = None) -> "Recording":
    from reelier_tui.transcripts.read import read_transcript

    return read_transcript(str(project.absolute(path)), agent, from_shell=reads_shell(project))


def secrets_for(project: Project, recording: "Recording") -> dict[str, str]:
    from reelier_tui.workspace.servers import known_secrets

    return known_secrets(project, recording.agent, {call.server for call in recording.calls if call.server})


def redactor_for(project: Project, recording: "Recording") -> "RecordingRedactor":
    """A redactor that knows this recording's secrets. Recordings are unredacted, so show their text through it."""
    from reelier_tui.compiler.generate.recording_redactor import RecordingRedactor

    steps = [call for call in recording.calls if call.replayable]
    return RecordingRedactor(recording, steps, secrets_for(project, recording).values())
