"""Reads OpenCode's three storage layouts (two of tables, one of files) into the shape of its export."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.transcripts.database import columns_of, connected, tables_in
from reelier_tui.transcripts.source import Record, Source, parse_line, side_file

if TYPE_CHECKING:
    from sqlite3 import Connection


class StoredSession(NamedTuple):
    info: Record
    messages: Iterable[Json]
    """The session's messages, each a dict with `info` and `parts`."""


def sessions(source: Source) -> dict[str, float]:
    """The top-level sessions and when each last changed. A migrated one is in both layouts, under one id."""
    found: dict[str, float] = {}
    with connected(source.path) as database:
        tables = tables_in(database)
        for table in _session_tables(tables):
            times = "".join(
                f", coalesce((SELECT max(time_updated) FROM {name} WHERE session_id = s.id), 0)"
                for name in ("message", "session_message")
                if "time_updated" in columns_of(database, name)
            )
            own = "s.time_updated" if "time_updated" in columns_of(database, table) else "0"
            query = f"SELECT id, CAST(max(0, coalesce({own}, 0){times}) AS REAL) FROM {table} s WHERE parent_id IS NULL"
            for key, updated in database.execute(query):
                found[str(key)] = max(updated / 1000, found.get(key, 0))
    return found


def in_database(source: Source) -> Iterator[StoredSession]:
    """The chosen session of a database, followed by all its sub-agents' sessions."""
    with connected(source.path) as database:
        tables = tables_in(database)
        family = [source.session]
        for key in family:
            info: Record = {}
            for table in _session_tables(tables):
                rows = database.execute(f"SELECT * FROM {table} WHERE id = ?", [key])
                for row in rows:
                    info = dict(zip((column[0] for column in rows.description), row, strict=True))
                children = database.execute(f"SELECT id FROM {table} WHERE parent_id = ? ORDER BY id", [key])
                family += [child for (child,) in children if child not in family]
            # The newer table exists, empty, long before OpenCode writes to it.
            query = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant'"
            newer = "part" not in tables or ("session_message" in tables and database.execute(query, [key]).fetchone())
            info["revert"] = parse_line(str(info.get("revert")))
            yield StoredSession(info, _newer_messages(database, key) if newer else _older_messages(database, key))


def in_file(path: Path, record: Record) -> Iterator[StoredSession]:
    """The session of an export, or of a session's file in the `storage` folder."""
    if "messages" in record:
        yield StoredSession(record["info"], record["messages"])
    else:
        storage = path.absolute().parent.parent.parent
        messages = _files(storage, "message", record["id"])
        yield StoredSession(
            record,
            (info and {"info": info, "parts": list(_files(storage, "part", info.get("id")))} for info in messages),
        )


def _session_tables(tables: set[str]) -> list[str]:
    return [table for table in ("session", "session_v2") if table in tables] or ["session"]


def _object(data: bytes | str | None, key: Json) -> Record | None:
    record = parse_line(data or b"")
    return {"id": key} | record if isinstance(record, dict) else None


def _older_messages(database: "Connection", session: str) -> Iterator[Json]:
    order = "time_created, id" if "time_created" in columns_of(database, "message") else "id"
    messages = f"SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY {order}"
    parts = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
    for key, data in database.execute(messages, [session]):
        yield {
            "info": _object(data, key),
            "parts": [_object(part, name) for name, part in database.execute(parts, [key])],
        }


def _newer_messages(database: "Connection", session: str) -> Iterator[Json]:
    query = "SELECT id, type, CAST(data AS BLOB) FROM session_message WHERE session_id = ? ORDER BY seq"
    for key, role, data in database.execute(query, [session]):
        info = _object(data, key)
        yield info and {
            "info": info | {"role": role},
            "parts": info.get("content") or [{"type": "text", "text": info.get("text", "")}],
        }


def _files(storage: Path, kind: str, owner: Json) -> Iterator[Record | None]:
    for path in sorted((storage / kind / str(owner)).glob("*.json")):
        yield _object(side_file(storage, str(path)), path.stem)
