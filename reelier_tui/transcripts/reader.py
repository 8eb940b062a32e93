"""The interface that each module of `readers/` implements."""

from collections.abc import Callable
from typing import NamedTuple

from reelier_tui.servers.agents import Agent
from reelier_tui.transcripts.builder import RecordingBuilder
from reelier_tui.transcripts.source import Record, Source


class Reader(NamedTuple):
    """How to recognise and read one kind of transcript."""

    agent: Agent
    recognises: Callable[[Record], object]
    """Whether a record near the start of a file could only be this agent's."""
    read: Callable[[Source, RecordingBuilder], None]
    """Reports the file's prompts, calls and results to the builder."""
    tables: frozenset[str] = frozenset()
    """A SQLite file with any of these tables is this agent's."""
    sessions: Callable[[Source], dict[str, float]] = lambda source: {}
    """Lists the sessions of a SQLite file, with the time at which each last changed."""
