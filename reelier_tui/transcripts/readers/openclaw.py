"""OpenClaw: the same records as pi, in files or as the rows of a database."""

from reelier_tui.servers.agents import Agent
from reelier_tui.transcripts.builder import RecordingBuilder, parse_time
from reelier_tui.transcripts.database import columns_of, connected
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.readers import pi
from reelier_tui.transcripts.source import LINE_LIMIT, Source, parse_line


def _sessions(source: Source) -> dict[str, float]:
    query = "SELECT session_id, max(created_at) FROM transcript_events GROUP BY session_id"
    with connected(source.path) as database:
        return {str(key): time.timestamp() if (time := parse_time(at)) else 0 for key, at in database.execute(query)}


def _read(source: Source, builder: RecordingBuilder) -> None:
    if not source.is_database:
        pi.read(source, builder)
        return
    with connected(source.path) as database:
        packed = "event_zstd" if "event_zstd" in columns_of(database, "transcript_events") else "NULL"
        query = f"SELECT CAST(event_json AS BLOB), {packed} FROM transcript_events WHERE session_id = ? ORDER BY seq"
        rows = database.execute(query, [source.session])
        pi.read_entries((parse_line(line or _unpacked(data)) for line, data in rows), builder)


def _unpacked(data: object) -> bytes:
    """Decompress an event. OpenClaw stores the large ones with zstd."""
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(data).read(LINE_LIMIT) if isinstance(data, bytes) else b""
    except zstandard.ZstdError:
        return b""


READER = Reader(Agent.OPENCLAW, pi.READER.recognises, _read, frozenset({"transcript_events"}), _sessions)
