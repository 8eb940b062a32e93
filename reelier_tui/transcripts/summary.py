"""What the index keeps of a transcript. The readers find it, passing over the lines that cannot matter."""

from collections.abc import Sequence
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.safety.secrets import Redactor
from reelier_tui.transcripts.discovery import Found
from reelier_tui.transcripts.draft import REPLAYED, Draft, Entry, Reader, whole_words
from reelier_tui.transcripts.read import NotATranscript, fill, identify
from reelier_tui.transcripts.session import Session
from reelier_tui.transcripts.source import Source

_PROMPT = 1000
"""How many characters of each prompt can be searched."""
_WORDS = 20_000


def summarise_file(file: Found, unchanged: Sequence[Session] = ()) -> list[Session]:
    """Of a database, only the sessions that are newer than their `unchanged` summary are read."""
    path, agent = Path(file.path), file.agent
    try:
        source, reader = identify(path)
        agent = reader.agent
        if not source.is_database:
            return [_summary(file.path, source, reader, file.modified)]
        known = {(session.path, session.modified): session for session in unchanged if not session.problem}
        return [
            known.get((f"{path}#{key}", time))
            or _summary(f"{path}#{key}", source._replace(session=key), reader, time or file.modified)
            for key, time in reader.sessions(source).items()
        ]
    except ReelierError as error:
        if agent is None or (isinstance(error, NotATranscript) and file.stamp.startswith("0:")):
            return []
        name = one_line(path.name)
        return [Session(file.path, agent, name, None, file.modified, 0, 0, _problem(error), name.lower())]


def _summary(path: str, source: Source, reader: Reader, modified: float) -> Session:
    draft, problem = Draft(reader.agent, skim=True), ""
    try:
        fill(draft, source, reader)
    except ReelierError as error:
        problem = _problem(error)
    entries = [entry for turn in draft.turns for entry in turn.entries if entry.use.kind in REPLAYED]
    names = dict.fromkeys(name for entry in entries for name in (entry.use.server, entry.use.tool) if name)
    prompts = [
        whole_words(text, _PROMPT) for text in dict.fromkeys([draft.heading(), *(turn.prompt for turn in draft.turns)])
    ]
    text = "\n".join(prompt for prompt in prompts if prompt)
    redactor = _redactor(entries)
    redacted = redactor.text(text)
    title = one_line(prompts[0] if redacted == text else redactor.text(prompts[0]), 120)
    words = redacted.lower()
    if len(words) > _WORDS:
        words = whole_words(" ".join(dict.fromkeys(words.split())), _WORDS)
    words = " ".join([words, *names, draft.cwd or "", draft.agent]).lower()
    replayable = 0 if problem else sum(entry.replayable for entry in entries)
    return Session(path, draft.agent, title, draft.cwd, modified, replayable, draft.unread, problem, words)


def _redactor(entries: list[Entry]) -> Redactor:
    """A password in a prompt may show itself only by the name of the argument that it went on to fill."""
    redactor = Redactor()
    for entry in entries:
        if _names_a_secret(entry.use.args):
            redactor.learn_from(entry.use.args)
    return redactor


def _names_a_secret(value: Json) -> bool:
    if isinstance(value, list):
        return any(map(_names_a_secret, value))
    for key, item in value.items() if isinstance(value, dict) else ():
        if naming(key) is not Naming.NOTHING if isinstance(item, str) else _names_a_secret(item):
            return True
    return False


def _problem(error: ReelierError) -> str:
    return one_line(f"{error.message}. {error.remedy}" if error.remedy else error.message, 400)
