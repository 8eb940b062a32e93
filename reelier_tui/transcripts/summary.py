"""Summarises a transcript for the index, with a quick read that skips irrelevant lines."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError, UnreadableFile
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.safety.recorded_secrets import GivenSecrets
from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.safety.secrets import Redactor, fills_password_field
from reelier_tui.transcripts.builder import REPLAYABLE_KINDS, RecordingBuilder, calls_of, cut_at_word
from reelier_tui.transcripts.discovery import TranscriptFile
from reelier_tui.transcripts.read import NotATranscript, fill, identify, shell_reader
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Call
from reelier_tui.transcripts.session import Session
from reelier_tui.transcripts.source import Source

_PROMPT = 1000
"""How many characters of each prompt can be searched."""
_WORDS = 20_000


class FileSummary(NamedTuple):
    sessions: list[Session]
    retry: bool = False
    """Whether reading failed in a way that may pass, so that the next scan must try again."""


def summarise_file(file: TranscriptFile, unchanged: Sequence[Session] = (), *, from_shell: bool = False) -> FileSummary:
    """Summarise the sessions of a file. A database's session is reused from `unchanged` if its time is the same."""
    path, agent = Path(file.path), file.agent
    try:
        source, reader = identify(path)
        agent = reader.agent
        if not source.is_database:
            return _summary(file.path, source, reader, file.modified, from_shell)
        known = {(one.path, one.modified): FileSummary([one]) for one in unchanged if not one.problem}
        parts = [
            known.get((f"{path}#{key}", time))
            or _summary(f"{path}#{key}", source._replace(session=key), reader, time or file.modified, from_shell)
            for key, time in reader.sessions(source).items()
        ]
        return FileSummary([one for part in parts for one in part.sessions], any(part.retry for part in parts))
    except ReelierError as error:
        if agent is None or (isinstance(error, NotATranscript) and file.empty):
            return FileSummary([])
        name = one_line(path.name)
        session = Session(file.path, agent, name, None, file.modified, 0, 0, _problem(error), name.lower())
        return FileSummary([session], isinstance(error, UnreadableFile))


def _summary(path: str, source: Source, reader: Reader, modified: float, from_shell: bool) -> FileSummary:
    builder, problem, retry = RecordingBuilder(reader.agent, skim=True, from_shell=from_shell), "", False
    try:
        fill(builder, source, reader)
    except ReelierError as error:
        problem, retry = _problem(error), isinstance(error, UnreadableFile)
    calls = [call for task in builder.tasks for call in task.calls if call.invocation.kind in REPLAYABLE_KINDS]
    requests = _shell_requests(builder)
    names = dict.fromkeys(name for call in calls for name in (call.invocation.server, call.invocation.tool) if name)
    names |= dict.fromkeys(request.tool for request in requests)
    prompts = [
        cut_at_word(text, _PROMPT)
        for text in dict.fromkeys([builder.full_title(), *(task.prompt for task in builder.tasks)])
    ]
    text = "\n".join(prompt for prompt in prompts if prompt)
    arguments = [*(call.invocation.args for call in calls), *(request.args for request in requests)]
    redactor = _redactor(arguments)
    for secret in (secret for request in requests for secret in request.secrets):
        redactor.learn(secret)
    given = GivenSecrets(prompts, arguments)
    given.teach(redactor)
    redacted = given.masked(redactor.text(text))
    title = one_line(prompts[0] if redacted == text else given.masked(redactor.text(prompts[0])), 120)
    words = redacted.lower()
    if len(words) > _WORDS:
        words = cut_at_word(" ".join(dict.fromkeys(words.split())), _WORDS)
    words = " ".join([words, *names, builder.cwd or "", builder.agent]).lower()
    replayable = 0 if problem else sum(call.replayable for call in calls) + sum(one.replayable for one in requests)
    session = Session(path, builder.agent, title, builder.cwd, modified, replayable, builder.unread, problem, words)
    return FileSummary([session], retry)


def _shell_requests(builder: RecordingBuilder) -> list[Call]:
    if not builder.from_shell:
        return []
    read_shell, drafts = shell_reader(builder), (call for task in builder.tasks for call in task.calls if call.script)
    return [call for draft in drafts for call in calls_of(draft, read_shell) if call.from_shell]


def _redactor(arguments: list[dict[str, Json]]) -> Redactor:
    """A redactor that knows the secrets in the calls' arguments.

    A password in a prompt may be recognisable only by the name of the argument that it was passed as.
    """
    redactor = Redactor()
    for args in filter(_names_a_secret, arguments):
        redactor.learn_from(args)
    return redactor


def _names_a_secret(value: Json) -> bool:
    if isinstance(value, list):
        return any(map(_names_a_secret, value))
    if isinstance(value, dict) and fills_password_field(value):
        return True
    for key, item in value.items() if isinstance(value, dict) else ():
        if naming(key) is not Naming.NOTHING if isinstance(item, str) else _names_a_secret(item):
            return True
    return False


def _problem(error: ReelierError) -> str:
    return one_line(error.without_place, 400)
