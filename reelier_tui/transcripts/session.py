"""One line of the list of sessions."""

from typing import NamedTuple


class Session(NamedTuple):
    """Redacted, and cheap to make by the ten thousand."""

    path: str
    """What `read_transcript` takes."""
    agent: str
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
    """Its prompts, tools, servers and project, in lower case, to search in."""
