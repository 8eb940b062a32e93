import json
import sqlite3
from contextlib import closing

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.read import read_transcript
from tests.transcripts.builders import Step, blocks, configure_opencode, opencode_messages, opencode_session, write
from tests.transcripts.reading import read

GET = Step("wiki", "get")


@pytest.fixture
def store(home):
    configure_opencode(home, "wiki", "wiki_old")
    return home / ".local/share/opencode/opencode.db"


def export(tool, **state):
    part = {"type": "tool", "tool": tool, "callID": "a", "state": {"status": "completed", "output": "a…"} | state}
    return [{"info": {"id": "ses_1"}, "messages": [{"info": {"role": "assistant"}, "parts": [part]}]}]


def test_each_session_is_listed_with_its_sub_agents_inside(store):
    opencode_session(store, "ses_1", ['"Go on then"', GET])
    opencode_session(store, "ses_2", ["Your brief", Step("wiki_old", "list")], parent="ses_1", start=10)
    opencode_session(store, "ses_3", ["Other"], start=99)
    assert [(session.path, session.title, session.replayable) for session in summarise(store)] == [
        (f"{store}#ses_1", "Go on then", 2),
        (f"{store}#ses_3", "Other", 0),
    ]
    [task] = read_transcript(f"{store}#ses_1").tasks
    assert ([(call.server, call.tool) for call in task.calls], task.tokens) == (
        [("wiki", "get"), ("wiki_old", "list")],
        220,
    )
    with pytest.raises(ReelierError, match=r"holds 2 sessions.*FILE#SESSION"):
        read_transcript(str(store))
    with pytest.raises(ReelierError, match="has no session ses_9"):
        read_transcript(f"{store}#ses_9")


def test_it_is_read_while_in_use_and_left_as_it_was(store):
    opencode_session(store, "ses_1", ["Go"])
    with closing(sqlite3.connect(store)) as agent:
        agent.execute("PRAGMA journal_mode=WAL")
        agent.execute("SELECT * FROM session").fetchall()
        opencode_session(store, "ses_1", [GET], start=5)
        agent.execute("DELETE FROM part")
        assert [call.tool for call in read_transcript(str(store)).calls] == ["get"]
        assert [session.replayable for session in summarise(store.with_name("opencode.db-wal"))] == [1]
    before = store.read_bytes()
    assert read_transcript(str(store)).path == f"{store}#ses_1"
    assert (list(store.parent.iterdir()), store.read_bytes()) == ([store], before)


def test_undone_work_is_rewound(store):
    opencode_session(store, "ses_1", ["One", GET, "Two", GET], revert={"messageID": "ses_1msg_0004"})
    assert [call.outcome for call in read_transcript(str(store)).calls] == ["ok", "rewound"]


def test_a_migrated_session_is_read_once_from_the_newer_tables(store):
    opencode_session(store, "ses_1", ["Old", GET])
    tool = {"type": "tool", "id": "a", "name": "wiki_get", "state": {"status": "completed", "content": blocks("new")}}
    code = {
        "type": "tool",
        "id": "b",
        "name": "execute",
        "state": {"status": "running", "metadata": {"toolCalls": [1]}},
    }
    rows = [("user", {"text": "New"}), ("model-switched", {}), ("assistant", {"content": [tool, code]})]
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("CREATE TABLE session_v2 AS SELECT * FROM session")
        for seq, (kind, data) in enumerate(rows):
            row = [f"m{seq}", kind, seq, json.dumps(data)]
            database.execute("INSERT INTO session_message VALUES (?, 'ses_1', ?, ?, 0, ?)", row)
    recording = read_transcript(str(store))
    assert (recording.title, recording.unread) == ("New", 0)
    assert [call.result.body for call in recording.calls] == ["new", None]
    assert "reelier mcp --wrap" in recording.notes[0]


@pytest.mark.parametrize(
    "change", ["ALTER TABLE session RENAME TO thread", "DROP TABLE part; DROP TABLE session_message"]
)
def test_an_unknown_layout_is_named_and_not_shown_as_empty(store, change):
    opencode_session(store, "ses_1", ["Go"])
    with closing(sqlite3.connect(store)) as database:
        database.executescript(change)
    [session] = summarise(store)
    assert session.agent == "opencode"
    assert "layout" in session.problem


def test_a_damaged_row_costs_only_itself(store):
    opencode_session(store, "ses_1", ["Go", GET, GET])
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE part SET data = x'ff' WHERE id = 'ses_1msg_0002-1'")
    recording = read_transcript(str(store))
    assert (len(recording.calls), recording.unread) == (1, 1)


def test_the_files_before_the_database(store):
    storage = store.parent / "storage"
    for message in opencode_messages(["Go", GET]):
        write(storage / f"message/ses_1/{message['info']['id']}.json", [message["info"]])
        for index, part in enumerate(message["parts"]):
            write(storage / f"part/{message['info']['id']}/prt_{index}.json", [part])
    recording = read(storage / "session/p/ses_1.json", [{"id": "ses_1", "projectID": "p", "title": "Tea"}])
    assert (recording.title, [call.result.body for call in recording.calls]) == ("Tea", ["done"])


def test_a_name_that_no_server_fits_is_not_guessed_at(home, store):
    recording = read(home / "export.json", export("plugin_tool"))
    assert not recording.calls[0].replayable
    assert "no server in OpenCode's config fits" in recording.notes[0]


@pytest.mark.parametrize(
    ("tool", "state", "body"),
    [
        ("wiki_get", {"metadata": {"truncated": True, "outputPath": "/old/tool-output/tool_1"}}, '"all"\n'),
        ("wiki_get", {"metadata": {"truncated": True, "outputPath": "/old/tool-output/.."}}, None),
        ("wiki_get", {"attachments": [{"type": "file"}]}, None),
        ("webfetch", {"input": {"url": "http://a.test"}, "title": "http://a.test (application/json)"}, "a…"),
        ("webfetch", {"input": {"url": "http://a.test"}, "title": "http://a.test (text/html; charset=utf-8)"}, None),
    ],
)
def test_bodies(home, store, tool, state, body):
    write(store.parent / "tool-output/tool_1", ["all"])
    [call] = read(home / "export.json", export(tool, **state)).calls
    assert (call.replayable, call.result.status, call.result.body) == (True, 200, body)
