"""What must hold whoever wrote the transcript."""

import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
import zstandard

from reelier_tui.base.errors import ReelierError
from reelier_tui.transcripts import source
from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.read import read_transcript
from reelier_tui.transcripts.recording import Kind
from tests.transcripts.builders import FORMATS, START, Step, line, record, write

TEXT = 'Café\u2028日本語\n"quoted" \x85'
SCRIPT = [
    "Find the open tickets",
    Step(None, "shell", {"command": "ls"}, said="Looking around."),
    Step("team-tracker", "search_tickets", {"limit": 3, "tags": ["a"]}, TEXT, said="Searching."),
    Step("team-tracker", "get_ticket", {"id": 9}, "no such ticket", "failed", said="Opening it."),
    "Now close one",
    Step("team-tracker", "close", {"id": 7}, outcome="denied", said="Closing."),
    Step("wiki", "get-page", {"id": 10**20}, "{}", said="Reading."),
    Step("wiki", "get-page", {"id": 2}, outcome="no result", said="And the next."),
]
LINE_AGENTS = [agent for agent in FORMATS if agent != "opencode"]


@pytest.mark.parametrize("agent", FORMATS)
def test_the_same_session_reads_the_same(home, agent):
    recording = read_transcript(record(home, agent, SCRIPT))
    assert (recording.agent, recording.title, recording.unread) == (agent, "Find the open tickets", 0)
    assert [(task.prompt, task.at, task.tokens) for task in recording.tasks] == [
        ("Find the open tickets", START, 330),
        ("Now close one", START + timedelta(seconds=8), 330),
    ]
    assert recording.tasks[0].ms == 7000
    shell, search, *_ = recording.calls
    assert (shell.kind, shell.replayable, shell.result.body) == (Kind.SHELL, False, None)
    assert [(call.server, call.tool, call.args, call.outcome, call.said) for call in recording.calls[1:]] == [
        (step.server, step.tool, step.args, step.outcome, step.said) for step in SCRIPT[2:] if isinstance(step, Step)
    ]
    assert (search.result.status, search.result.body) == (200, TEXT)
    assert (search.at, search.ms) == (START + timedelta(seconds=4), 1000)
    assert len({call.id for call in recording.calls}) == 6


@pytest.mark.parametrize("agent", FORMATS)
def test_the_summary_agrees(home, agent):
    [session] = summarise(Path(record(home, agent, SCRIPT)))
    assert (session.agent, session.title, session.replayable) == (agent, "Find the open tickets", 2)
    assert all(word in session.words for word in ("now close one", "search_tickets", "team-tracker"))


@pytest.mark.parametrize("agent", FORMATS)
def test_counts_of_tokens_may_have_a_point(home, agent):
    path = Path(record(home, agent, SCRIPT))
    path.write_bytes(re.sub(rb'((?:okens|input|output|total)": ?\d+)', rb"\1.0", path.read_bytes()))
    recording = read_transcript(str(path))
    assert (recording.unread, [task.tokens for task in recording.tasks]) == (0, [330, 330])


RESAVED = {
    "bom": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "spaced and sorted": lambda text: "".join(json.dumps(r, sort_keys=True) + "\n" for r in records(text)).encode(),
    "indented": lambda text: "\n".join(json.dumps(r, indent=2) for r in records(text)).encode(),
    "in a list": lambda text: json.dumps(records(text)).encode(),
    "compressed": lambda text: zstandard.compress(text.encode()[:99]) + zstandard.compress(text.encode()[99:]),
}


def records(text):
    return [json.loads(each) for each in text.rstrip("\n").split("\n")]


@pytest.mark.parametrize("agent", FORMATS)
@pytest.mark.parametrize("form", RESAVED)
def test_a_file_saved_another_way_reads_the_same(home, agent, form):
    path = Path(record(home, agent, SCRIPT))
    clean = read_transcript(str(path))
    path.write_bytes(RESAVED[form](path.read_bytes().decode()))
    assert read_transcript(str(path)) == clean
    assert [(session.title, session.replayable) for session in summarise(path)] == [(clean.title, 2)]


@pytest.mark.parametrize("agent", LINE_AGENTS)
def test_a_bad_line_costs_only_itself(home, agent):
    path = Path(record(home, agent, SCRIPT))
    clean, lines = read_transcript(str(path)), path.read_bytes().split(b"\n")
    bad = [b"oops", b"[1]", b'{"type":"\xff"}', b'{"type":"from-the-future"}', b'{"a":NaN}', b'{"a":' * 9999 + b"}"]
    path.write_bytes(b"\n".join([b"{half", *lines[:4], *bad, *lines[4:]]) + b'{"type":"us')
    damaged = read_transcript(str(path))
    assert (damaged.tasks, damaged.unread) == (clean.tasks, 8)
    [session] = summarise(path)
    assert (session.replayable, session.unread) == (2, 8)


def test_a_lone_surrogate_is_kept(home):
    path = Path(record(home, "claude-code", ["Go", Step("wiki", "get", text="a@b")]))
    path.write_bytes(path.read_bytes().replace(b"a@b", rb"a\ud83db"))
    assert read_transcript(str(path)).calls[0].result.body == "a\ud83db"


def test_limits_are_named(home, monkeypatch):
    monkeypatch.setattr(source, "LINE_LIMIT", 5000)
    deep = json.loads('{"a":' * 150 + "1" + "}" * 150)
    script = ["Go", Step("wiki", "big", text="x" * 9000), Step("wiki", "deep", deep), Step("wiki", "fine")]
    recording = read_transcript(record(home, "claude-code", script))
    assert [(call.tool, call.outcome) for call in recording.calls] == [("big", "no result"), ("fine", "ok")]
    assert recording.unread == 2
    assert "longer than the limit" in recording.notes[0]
    assert "more than 100 levels" in recording.notes[1]


@pytest.mark.parametrize("agent", FORMATS)
def test_little_is_kept_of_what_cannot_be_replayed(home, agent):
    script = ["Go", Step(None, "shell", {"command": "echo " * 9000}, "line\n" * 9000)]
    [call] = read_transcript(record(home, agent, script)).calls
    assert len(call.args["command"]) <= 401
    assert "line\nline" in call.result.excerpt
    assert len(call.result.excerpt) <= 401


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"hello\n", "not a transcript"),
        (b'{"name": "package"}\n', "not a transcript"),
        (b'{\n "log": {\n  "entries": [,]}}', r"file:3: the file is not valid JSON"),
        ('{"type":"user"}'.encode("utf-16"), "not UTF-8"),
        (b"[" * 99_999, "nested more than"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "compressed file is damaged"),
        (b"SQLite format 3\0" + b"?" * 200, "cannot read the database"),
        (b'{"type":"session_meta","payload":{}}\n' + b'{"type":"new"}\n' * 5, "not a layout of codex's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(home, content, message):
    (home / "file").write_bytes(content)
    with pytest.raises(ReelierError, match=message):
        read_transcript("file")


def test_a_missing_file_or_a_folder(home):
    with pytest.raises(ReelierError, match="cannot read the file"):
        read_transcript("nowhere.jsonl#1")
    with pytest.raises(ReelierError, match="not a file"):
        read_transcript(str(home))


def test_the_name_does_not_matter_and_may_hold_a_hash(home):
    path = write(home / "take #2.har", FORMATS["codex"][0](SCRIPT))
    assert read_transcript(path).agent == "codex"
    with pytest.raises(ReelierError, match="holds one session"):
        read_transcript(f"{path}#3")


def test_naming_the_agent(home):
    path = record(home, "pi", SCRIPT)
    assert read_transcript(path, "openclaw").agent == "openclaw"
    with pytest.raises(ReelierError, match="from pi, not codex"):
        read_transcript(path, "codex")
    with pytest.raises(ReelierError, match="no agent called claud"):
        read_transcript(path, "claud")


def test_cursor_is_answered_with_how_to_record(home):
    path = home / ".cursor/projects/atlas/agent-transcripts/1/1.jsonl"
    prompt = {"role": "user", "message": {"content": [{"type": "text", "text": "<user_query>\nHi\n</user_query>"}]}}
    write(path, [prompt])
    with pytest.raises(ReelierError, match="reelier mcp --wrap"):
        read_transcript(str(path))
    [session] = summarise(path)
    assert (session.agent, session.title, session.replayable) == ("cursor", "Hi", 0)
    assert "reelier mcp --wrap" in session.problem


def test_a_long_title_is_not_cut_inside_a_secret(home):
    prompt = "word " * 37 + "ghp_" + "a1B2" * 9
    assert read_transcript(record(home, "pi", [prompt])).title == "word " * 36 + "word…"
    assert read_transcript(record(home, "pi", ["語" * 300])).title == "語" * 200 + "…"


def test_a_growing_file_gives_the_same_ids(home):
    path = Path(record(home, "codex", SCRIPT[:3]))
    early = read_transcript(str(path)).calls
    path.write_bytes("".join(map(line, FORMATS["codex"][0](SCRIPT))).encode())
    assert read_transcript(str(path)).calls[:2] == early
