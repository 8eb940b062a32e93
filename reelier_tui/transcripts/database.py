"""Reads an agent's SQLite file, which the agent may be writing to."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError, UnreadableFile
from reelier_tui.transcripts.source import opened

if TYPE_CHECKING:
    from sqlite3 import Connection

MAGIC = b"SQLite format 3\0"


@contextmanager
def connected(path: Path) -> Iterator["Connection"]:
    """Open a read-only snapshot of a database. It is never copied, since it also holds the agent's credentials."""
    import sqlite3

    real = Path(os.path.realpath(path))
    # Even a read-only connection leaves a log beside a file in WAL mode. With no log there, no agent has it open.
    with opened(path) as file:
        at_rest = file.read(19)[18:] == b"\2" and not os.path.exists(f"{real}-wal")
    try:
        with closing(
            sqlite3.connect(f"{real.as_uri()}?mode=ro&immutable={at_rest:d}", uri=True, timeout=2)
        ) as database:
            database.text_factory = lambda data: data.decode(errors="surrogateescape")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        if str(error).startswith("no such"):
            raise ReelierError(
                f"this database is in a layout that Reelier does not know ({error})", path=path
            ) from None
        raise UnreadableFile(f"cannot read the database: {error}", path=path) from None


def tables_in(database: "Connection") -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def columns_of(database: "Connection", table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}
