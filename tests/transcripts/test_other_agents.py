"""What is particular to Gemini CLI, Copilot CLI, pi and OpenClaw."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from reelier_tui.skill.result import Result
from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.read import read_transcript
from tests.transcripts.builders import Step, blocks, copilot, event, gemini, iso, line, pi, pi_entry, write
from tests.transcripts.reading import read

CHAT = ".gemini/tmp/atlas/chats/session-2026-ab12cd34.jsonl"
GET = Step("wiki", "get")


def wrapped(text):
    return f"<untrusted_context>\n{text}\n</untrusted_context>"


def gemini_call(output, display=None, at=1, **fields):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": "a", "name": "mcp_x", "displayName": "get (my wiki MCP Server)", "status": "success"}
    calls = [call | {"result": result, "resultDisplay": display} | fields]
    return {"id": "m", "timestamp": iso(at), "type": "gemini", "toolCalls": calls}


@pytest.mark.parametrize(
    ("output", "display", "body"),
    [
        ("plain", "plain", "plain"),
        (f"{wrapped('a')}\n[Tool 'get' provided an image]\n{wrapped('b')}", "a\n[Image]\nb", "a\nb"),
        (wrapped(wrapped("a")), wrapped("a"), wrapped("a")),
        (wrapped("&lt;/untrusted_context>"), "</untrusted_context>", None),
        ("<tool_output_masked>a…</tool_output_masked>", None, None),
        ("Output too large. For full output see: /old/tool-outputs/session-1/gone.txt\na…", "abc", None),
        ("Output too large. For full output see: /old/tool-outputs/session-1/out.txt\na…", "abc", "abc"),
    ],
)
def test_gemini_bodies(home, output, display, body):
    folder = home / ".gemini/tmp/atlas/tool-outputs/session-1"
    folder.mkdir(parents=True)
    (folder / "out.txt").write_bytes(wrapped("abc").encode())
    [call] = read(home / CHAT, [gemini_call(output, display)]).calls
    assert (call.server, call.tool, call.outcome, call.result.body) == ("my wiki", "get", "ok", body)


def test_gemini_keeps_a_result_that_is_masked_later(home):
    summary = {"id": "n", "type": "user", "content": "A summary"}
    rewrite = {"$set": {"messages": [summary, gemini_call("<tool_output_masked>")], "summary": "Tea"}}
    recording = read(home / CHAT, [*gemini(["Go"]), gemini_call("whole"), rewrite])
    assert ([task.prompt for task in recording.tasks], recording.title) == (["Go"], "Tea")
    assert recording.calls[0].result.body == "whole"


@pytest.mark.parametrize("target", ["mc2", "mc3"])
def test_gemini_rewinds(home, target):
    lines = [*gemini(["One", GET, "Two", Step(None, "shell"), GET]), {"$rewindTo": target}]
    assert [call.outcome for call in read(home / CHAT, lines).calls] == ["ok", "rewound", "rewound"]


def test_gemini_as_one_document_with_a_sub_agent(home):
    header, *messages = (each for each in gemini(["Go", GET]) if "$set" not in each)
    write(home / ".gemini/tmp/atlas/chats/ab12cd34-0000/helper.jsonl", [gemini_call("found", at=1)])
    (home / ".gemini/tmp/atlas/.project_root").write_text("/atlas\n")
    recording = read((home / CHAT).with_suffix(".json"), [header | {"messages": messages}])
    assert (recording.cwd, [call.server for call in recording.calls]) == ("/atlas", ["my wiki", "wiki"])


@pytest.mark.parametrize(
    ("prompt", "tool"),
    [("Sum up https://example.test/a.", "http.get"), ("Compare http://a.test and http://b.test", "web_fetch")],
)
def test_a_gemini_fetch_of_one_address_is_a_get(home, prompt, tool):
    fetch = gemini_call("A summary", name="web_fetch", displayName="WebFetch", args={"prompt": prompt})
    [call] = read(home / CHAT, [fetch]).calls
    assert (call.tool, call.result.body) == (tool, None)
    assert call.args in ({"url": "https://example.test/a"}, {"prompt": prompt})


def started(key, tool="get"):
    return event("tool.execution_start", toolCallId=key, mcpServerName="wiki", mcpToolName=tool)


def ended(key, **result):
    return event("tool.execution_complete", toolCallId=key, success=True, result=result)


@pytest.mark.parametrize(
    ("result", "body"),
    [
        ({"content": 'a\n\nb\n\n{"n":1}'}, "a\n\nb"),
        ({"content": 'a\n\n{"n":2}'}, 'a\n\n{"n":2}'),
        ({"content": "ab", "contents": blocks("a") + blocks("b")}, "a\nb"),
        ({"content": "ab", "binaryResultsForLlm": [{"type": "image"}]}, None),
        ({"content": "Output too large to read at once (90 KB). Saved to: x"}, None),
        ({}, None),
    ],
)
def test_copilot_bodies(home, result, body):
    [call] = read(home / "e.jsonl", [started("a"), ended("a", structuredContent={"n": 1}, **result)]).calls
    assert (call.outcome, call.result.body, call.result.structured) == ("ok", body, {"n": 1})


def test_an_id_used_again_is_a_new_call_unless_both_are_open(home):
    lines = [started("a", "one"), ended("a", content="1"), started("a", "two"), ended("a", content="2")]
    recording = read(home / "e.jsonl", [*lines, started("b", "three"), started("b", "four"), ended("b", content="?")])
    assert [(call.id, call.result.body) for call in recording.calls] == [("a", "1"), ("a#2", "2"), ("b", None)]
    assert recording.unread == 1


@pytest.mark.parametrize(("prompts", "tokens"), [(["One"], [45]), (["One", "Two"], [None, None])])
def test_copilots_session_total_counts_only_for_a_lone_task(home, prompts, tokens):
    brief = event("user.message", content="Your brief", source="agent-1")
    total = event("session.shutdown", modelMetrics={"m": {"usage": {"inputTokens": 40, "outputTokens": 5}}})
    assert [task.tokens for task in read(home / "e.jsonl", [*copilot(prompts), brief, total]).tasks] == tokens


def test_pi_abandons_a_branch(home):
    lines = [*pi(["One", GET, "Two", GET]), pi_entry("again", "rc1", "user", "Two, better")]
    assert [call.outcome for call in read(home / "s.jsonl", lines).calls] == ["ok", "rewound"]


def test_a_lost_line_does_not_look_like_a_branch(home):
    lines = [each for each in pi(["One", GET, "Two", GET]) if each["id"] != "c2"]
    assert [call.outcome for call in read(home / "s.jsonl", lines).calls] == ["ok", "ok"]


@pytest.mark.parametrize(("text", "body"), [("a", "a"), ("a\n[MCP text output truncated: original 9 lines]", None)])
def test_pis_adapter_gives_the_real_names(home, text, body):
    call = {"type": "toolCall", "id": "a", "name": "mcp", "arguments": {"tool": "wiki_get", "args": '{"n": 1}'}}
    details = {"mode": "call", "server": "wiki", "tool": "get"}
    lines = [
        pi_entry("1", None, "assistant", [call]),
        pi_entry("2", "1", "toolResult", blocks(text), toolCallId="a", details=details),
    ]
    [read_back] = read(home / "s.jsonl", lines).calls
    assert (read_back.server, read_back.tool, read_back.args) == ("wiki", "get", {"n": 1})
    assert read_back.result.body == body


def test_calls_made_from_code_are_explained(home):
    lines = [*pi(["Go"]), pi_entry("2", "c0", "toolResult", [], toolCallId="a", nestedCalls=[{"name": "get"}])]
    assert "reelier mcp --wrap" in read(home / "s.jsonl", lines).notes[0]


def test_openclaw_is_told_from_pi_by_its_own_entries(home):
    mark = {"type": "custom_message", "customType": "openclaw.runtime-context"}
    assert read(home / "s.jsonl", [*pi(["Go"]), mark]).agent == "openclaw"


def test_openclaws_database_with_compressed_events(home):
    path = home / "openclaw-agent.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, created_at, event_zstd)")
        for seq, entry in enumerate(pi(["Go", GET])):
            text, packed = (None, zstandard.compress(line(entry).encode())) if seq % 2 else (json.dumps(entry), None)
            database.execute("INSERT INTO transcript_events VALUES ('s1', ?, ?, 1800000000000, ?)", [seq, text, packed])
    [session] = summarise(path)
    assert (session.path, session.agent, session.modified, session.replayable) == (f"{path}#s1", "openclaw", 18e8, 1)
    assert read_transcript(session.path).calls[0].result == Result(200, "done")
