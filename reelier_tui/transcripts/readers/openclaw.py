"""OpenClaw: pi's lines, in files or as the rows of a database."""

from reelier_tui.transcripts.database import connected
from reelier_tui.transcripts.draft import Draft, Reader, moment
from reelier_tui.transcripts.readers import pi
from reelier_tui.transcripts.source import Source, parse_line


def _sessions(source: Source) -> dict[str, float]:
    query = "SELECT session_id, max(created_at) FROM transcript_events GROUP BY session_id"
    with connected(source.path) as database:
        return {str(key): time.timestamp() if (time := moment(at)) else 0 for key, at in database.execute(query)}


def _read(source: Source, draft: Draft) -> None:
    if not source.is_database:
        pi.read(source, draft)
        return
    query = "SELECT CAST(event_json AS BLOB) FROM transcript_events WHERE session_id = ? ORDER BY seq"
    with connected(source.path) as database:
        pi.read_entries((parse_line(line or b"") for (line,) in database.execute(query, [source.session])), draft)


READER = Reader("openclaw", pi.READER.recognises, _read, frozenset({"transcript_events"}), _sessions)
