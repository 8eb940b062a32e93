"""Cursor, whose transcripts are only recognised: they hold no results, so nothing shows that a call worked."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.servers.agents import Agent
from reelier_tui.transcripts import results
from reelier_tui.transcripts.builder import RecordingBuilder
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.source import LineFilter, Record, Source


def _recognises(record: Record) -> bool:
    return "type" not in record and "role" in record and isinstance(record.get("message"), dict)


def _read(source: Source, builder: RecordingBuilder) -> None:
    def take(record: Record) -> None:
        if record.get("role") == "user":
            text = results.text_of(record["message"]["content"])
            builder.prompt(re.sub(r"(?s)\A.*<user_query>", "", text).partition("</user_query>")[0])

    if not source.is_database:
        # The prompts let the user find the session in the list, and so the advice.
        builder.read(source, take, LineFilter(re.compile(rb'\{"role": ?"assistant"')))
    raise ReelierError(
        "Cursor's transcripts hold no tool results, so they cannot be compiled",
        path=source.path,
        remedy="Record the task instead: in Cursor's mcp.json, start the server through `reelier mcp --wrap CMD`.",
    )


READER = Reader(Agent.CURSOR, _recognises, _read, frozenset({"cursorDiskKV"}), lambda source: {"all": 0})
