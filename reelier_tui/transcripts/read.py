"""Reads any transcript into a `Recording`, choosing the reader by the file's content."""

import os
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

from reelier_tui.base.errors import ReelierError, UnreadableFile
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.servers.agents import Agent
from reelier_tui.transcripts import database
from reelier_tui.transcripts.builder import RecordingBuilder, ShellReader
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Recording
from reelier_tui.transcripts.source import Source, opened, read_document

COMPILABLE = tuple(agent.value for agent in Agent if agent.profile.has_reader and agent.profile.keeps_results)
"""The names that `--agent` takes."""

_HEAD = 200
"""How many records at the start of a file are tried when recognising its agent."""


class NotATranscript(ReelierError):
    """No reader knows the file."""


def read_transcript(path: str, agent: str | None = None, *, from_shell: bool = False) -> Recording:
    """Read a file, or `FILE#SESSION` in a database. Nothing is redacted.

    With `from_shell`, the requests in shell commands are HTTP calls.
    """
    if agent is not None and agent not in COMPILABLE:
        raise ReelierError(f"there is no agent called {one_line(agent)}", remedy=f"Use one of {', '.join(COMPILABLE)}.")
    file, mark, session = path.rpartition("#")
    if not mark or os.path.exists(path) or not os.path.isfile(file):
        file, session = path, ""
    source, reader = identify(Path(file), agent)
    if source.is_database:
        source = source._replace(session=_chosen(source, reader, session))
        path = f"{file}#{source.session}"
    elif session:
        raise ReelierError("this file holds one session", path=file, remedy=f"Leave out #{one_line(session)}.")
    builder = RecordingBuilder(reader.agent, from_shell=from_shell)
    fill(builder, source, reader)
    builder.agent = Agent(agent or builder.agent)
    recording = builder.build(path, shell_reader(builder))
    if count := sum(call.requests for call in recording.calls):
        note = f"The transcript's shell commands hold {plural(count, 'request')}, which --from-shell reads as steps."
        return replace(recording, notes=(*recording.notes, note))
    return recording


def shell_reader(builder: RecordingBuilder) -> ShellReader | None:
    """What reads the builder's shell commands. The grammar is loaded only if one may hold a request."""
    if not any(call.script for task in builder.tasks for call in task.calls):
        return None
    from reelier_tui.transcripts.shell.calls import requests_in, with_count

    return requests_in if builder.from_shell else with_count


def fill(builder: RecordingBuilder, source: Source, reader: Reader) -> None:
    """Run a reader over a source. Raises ReelierError if it understood nothing."""
    reader.read(source, builder)
    # One or two may be the half-written lines of a session that has only begun.
    if builder.unread > 2 and len(builder.tasks) == 1 and not builder.calls:
        message = f"this is not a layout of {reader.agent}'s that Reelier knows: {builder.unread:,} records are unread"
        raise ReelierError(message, path=source.path, remedy="Record the task through `reelier mcp --wrap CMD`.")


def identify(path: Path, agent: str | None = None) -> tuple[Source, Reader]:
    """Find the reader for a file. `agent` decides where the content is ambiguous."""
    with opened(path) as file:
        start = file.read(4096).removeprefix(BOM_UTF8).lstrip()
    if not start:
        raise NotATranscript("the file is empty", path=path)
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise NotATranscript("the file is not UTF-8", path=path, remedy="Save it as UTF-8.")
    if start.startswith(database.MAGIC):
        with database.connected(path) as connection:
            tables = database.tables_in(connection)
        source, found = Source(path, is_database=True), next((r for r in _readers() if r.tables & tables), None)
    else:
        source, found = _by_records(path, start)
    if agent is not None and not source.is_database:
        named = _reader(Agent(agent))
        if found is None or found.recognises is named.recognises:
            return source, named
    if found is None and source.is_database:
        raise NotATranscript("this database is in a layout that Reelier does not know", path=path)
    if found is None:
        remedy = f"Reelier reads these: {', '.join(COMPILABLE)}."
        raise NotATranscript("this is not a transcript in a layout that Reelier knows", path=path, remedy=remedy)
    if agent not in (None, found.agent):
        raise ReelierError(
            f"this transcript is from {found.agent}, not {agent}", path=path, remedy="Leave out --agent."
        )
    return source, found


def _by_records(path: Path, start: bytes) -> tuple[Source, Reader | None]:
    source = Source(path)
    indented = start.partition(b"\n")[0].strip() == b"{" or start.startswith(b"[")
    if not indented and (found := _recognise(source.records(buffer=8192))):
        return source, found
    if not indented and (not start.startswith(b"{") or isinstance(next(source.records(), None), dict)):
        return source, None
    try:
        source = Source(path, document=read_document(path))
    except UnreadableFile:
        raise
    except ReelierError as error:
        raise NotATranscript(error.message, path=path, line=error.line, remedy=error.remedy) from None
    return source, _recognise(source.records())


def _recognise(records: Iterable[Json]) -> Reader | None:
    for record in islice(records, _HEAD):
        if isinstance(record, dict) and (found := next((r for r in _readers() if r.recognises(record)), None)):
            return found
    return None


def _chosen(source: Source, reader: Reader, session: str) -> str:
    sessions = reader.sessions(source)
    if session in sessions:
        return session
    if not session and len(sessions) == 1:
        return next(iter(sessions))
    lacks = f"has no session {one_line(session)}" if session else f"holds {plural(len(sessions), 'session')}"
    remedy = "Name one as FILE#SESSION, as `reelier scan` lists them." if sessions else ""
    raise ReelierError(f"this database {lacks}", path=source.path, remedy=remedy)


def _readers() -> Iterator[Reader]:
    return (_reader(agent) for agent in Agent if agent.profile.has_reader)


@cache
def _reader(agent: Agent) -> Reader:
    reader: Reader = import_module(f"reelier_tui.transcripts.readers.{agent.replace('-', '_')}").READER
    return reader
