from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.read import read_transcript
from tests.transcripts.builders import write


def read(path, records):
    """Write the records and read them back. On the way, every test checks that a scan counts the same."""
    recording = read_transcript(write(path, records))
    assert [session.replayable for session in summarise(path)] == [sum(call.replayable for call in recording.calls)]
    return recording
