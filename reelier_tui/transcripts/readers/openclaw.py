"""OpenClaw: pi's lines, in files or as the rows of a database."""

from reelier_tui.transcripts.database import columns_of, connected
from reelier_tui.transcripts.draft import Draft, Reader, moment
from reelier_tui.transcripts.readers import pi
from reelier_tui.transcripts.source import LINE_LIMIT, Source, parse_line


def _sessions(source: Source) -> dict[str, float]:
    query = "SELECT session_id, max(created_at) FROM transcript_events GROUP BY session_id"
    with connected(source.path) as database:
        return {str(key): time.timestamp() if (time := moment(at)) else 0 for key, at in database.execute(query)}


def _read(source: Source, draft: Draft) -> None:
    if not source.is_database:
        pi.read(source, draft)
        return
    with connected(source.path) as database:
        packed = "event_zstd" if "event_zstd" in columns_of(database, "transcript_events") else "NULL"
        query = f"SELECT CAST(event_json AS BLOB), {packed} FROM transcript_events WHERE session_id = ? ORDER BY seq"
        rows = database.execute(query, [source.session])
        pi.read_entries((parse_line(line or _unpacked(data)) for line, data in rows), draft)


def _unpacked(data: object) -> bytes:
    """Large events are stored compressed."""
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(data).read(LINE_LIMIT) if isinstance(data, bytes) else b""
    except zstandard.ZstdError:
        return b""


READER = Reader("openclaw", pi.READER.recognises, _read, frozenset({"transcript_events"}), _sessions)
