"""The summary of a session that the index keeps."""

from typing import NamedTuple


class Session(NamedTuple):
    """One session in a scan's list. It is redacted, and a tuple because a scan makes thousands."""

    path: str
    """The path to pass to `read_transcript`."""
    agent: str
    """The value of an `Agent`, as the index stores it."""
    title: str
    cwd: str | None
    modified: float
    """Seconds since the epoch."""
    replayable: int
    unread: int = 0
    """The damaged lines that a scan came upon. Reading the whole transcript may find more."""
    problem: str = ""
    """Why it cannot be read, if it cannot."""
    words: str = ""
    """The text that a search matches: its prompts, tools, servers and project, in lower case."""
