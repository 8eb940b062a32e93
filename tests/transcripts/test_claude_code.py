import json
import os
from pathlib import Path

import pytest

from reelier_tui.skill.result import Result
from reelier_tui.transcripts.index import summarise
from reelier_tui.transcripts.recording import Kind
from tests.transcripts.builders import Step, blocks, claude, claude_call, claude_code, claude_result, write
from tests.transcripts.reading import read

SESSION = ".claude/projects/-atlas/s1.jsonl"
SAVED = "C:\\Users\\dev\\.claude\\projects\\-atlas\\s1\\tool-results\\out.txt"
STUB = f"Error: result (99,000 characters) exceeds maximum allowed tokens. Output has been saved to {SAVED}.\nFormat: "


def one_call(home, content, name="mcp__wiki__get", args=None, **fields):
    records = [claude("user", "Go"), claude_call("t", name, args), claude_result("t", content, **fields)]
    [call] = read(home / SESSION, records).calls
    return call


def test_structured_content_is_not_taken_for_the_text(home):
    result = one_call(home, '{"n":1}', mcpMeta={"structuredContent": {"n": 1}}).result
    assert result == Result(200, None, {"n": 1})


def test_blocks_that_the_client_added_are_not_in_the_body(home):
    content = [*blocks("a"), {"type": "image"}, *blocks("[Image: source: /x.png]"), *blocks("b")]
    result = one_call(home, [*content, *blocks("<system-reminder>x</system-reminder>")]).result
    assert (result.body, result.excerpt) == ("a\nb", "Also returned: image")


@pytest.mark.parametrize(
    "text",
    [
        "[1, 2\n\n[OUTPUT TRUNCATED - exceeded 25000 token limit]",
        "(mcp__wiki__get completed with no output)",
        "a\n\n<system-reminder>x</system-reminder>",
        STUB + "Plain text",
    ],
)
def test_a_stand_in_is_a_success_with_no_body(home, text):
    call = one_call(home, text)
    assert (call.outcome, call.result.body, call.result.excerpt) == ("ok", None, text)


@pytest.mark.parametrize(
    ("stub", "saved", "body", "structured"),
    [
        (STUB + "Plain text", "[1]", "[1]", None),
        (STUB + "JSON array with schema: [{type}]", json.dumps(blocks("a") + blocks("b")), "a\nb", None),
        (STUB + "JSON array with schema: [{type}]", "[{", None, None),
        (STUB + "JSON with schema: {n: number}", '{"n": 1}', None, {"n": 1}),
        (f"<persisted-output>\nOutput too large (90KB). Full output saved to: {SAVED}\n\nPreview", "all", "all", None),
    ],
)
def test_a_spilled_result_is_read_from_the_sessions_folder(home, stub, saved, body, structured):
    folder = (home / SESSION).with_suffix("") / "tool-results"
    folder.mkdir(parents=True)
    (folder / "out.txt").write_text(saved)
    result = one_call(home, stub).result
    assert (result.body, result.structured) == (body, structured)


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
@pytest.mark.parametrize("named", ["{home}/notes.txt", "../tool-results/notes.txt", "s1/tool-results/link.txt"])
def test_a_stub_cannot_name_another_file(home, named):
    folder = (home / SESSION).with_suffix("") / "tool-results"
    for path in (folder / "x", home / "notes.txt", home / ".claude/projects/tool-results/notes.txt"):
        write(path, ["private"])
    (folder / "link.txt").symlink_to(home / "notes.txt")
    assert one_call(home, STUB.replace(SAVED, named.format(home=home)) + "Plain text").result.body is None


def test_a_call_moved_to_the_background_has_no_result(home):
    text = 'MCP tool "wiki/get" is still running after 120s. It was moved to the background as task k1.'
    assert one_call(home, blocks(text)).outcome == "no result"


@pytest.mark.parametrize(("code", "outcome"), [(200, "ok"), (301, "failed")])
def test_a_web_fetch_keeps_its_status_alone(home, code, outcome):
    args = {"url": "https://example.test/a", "prompt": "Sum it up"}
    call = one_call(home, "It is about tea.", "WebFetch", args, toolUseResult={"code": code})
    assert (call.kind, call.tool, call.args, call.outcome) == (Kind.HTTP, "http.get", {"url": args["url"]}, outcome)
    assert call.result == Result(code, excerpt="It is about tea.")


def test_a_web_fetch_replays_whatever_the_page_says_today(world, web):
    fetch = claude_call("t1", "WebFetch", {"url": f"{web.url}/page", "prompt": "Sum it up"})
    lines = [claude("user", "Read the page"), fetch, claude_result("t1", '{"tea": 1}', toolUseResult={"code": 200})]
    world.cli("from-session", write(world.home / SESSION, lines), "--name", "job")
    checks = {check["text"]: check["ok"] for check in world.run().step(1)["checks"]}
    assert checks == dict.fromkeys(["status == 200", "result is not an error", "page = body"], True)
    assert [seen.path for seen in web.seen] == ["/page"]


def test_curl_stays_a_shell_command(home):
    assert one_call(home, "{}", "Bash", {"command": "curl https://example.test"}).kind is Kind.SHELL


@pytest.mark.parametrize(
    ("name", "server", "tool"),
    [
        ("mcp__my_docs__get", "my.docs", "get"),
        ("mcp__a__b__c", "a__b", "c"),
        ("mcp__plugin_ops_pager__ack", "plugin:ops:pager", "ack"),
        ("mcp__claude_ai_Mail__send__now", "claude_ai_Mail", "send__now"),
    ],
)
def test_names_are_mapped_back_through_the_config(home, name, server, tool):
    write(home / ".claude.json", [{"mcpServers": {"my.docs": {"command": "x"}, "a__b": {"command": "x"}}}])
    installed = {"plugins": {"ops@market": [{"installPath": str(home / "ops")}]}}
    write(home / ".claude/plugins/installed_plugins.json", [installed])
    write(home / "ops/.mcp.json", [{"pager": {"command": "x"}}])
    call = one_call(home, "done", name)
    assert (call.server, call.tool) == (server, tool)


def test_only_what_the_user_typed_starts_a_task(home):
    records = [
        claude(
            "user",
            "<command-message>x</command-message><command-name>/ship</command-name><command-args>v2</command-args>",
        ),
        claude("user", "The body of the command", isMeta=True),
        claude("user", "<local-command-stdout>ok</local-command-stdout>"),
        claude("user", "This session is being continued", isCompactSummary=True),
        claude("user", "Explore the folder", isSidechain=True),
        claude_call("t", "mcp__wiki__get"),
        claude("user", blocks("[Request interrupted by user for tool use]")),
        claude("user", blocks("<ide_opened_file>a.py</ide_opened_file>") + blocks("Try again")),
        {"type": "custom-title", "customTitle": "Mine"},
        {"type": "ai-title", "aiTitle": "The model's"},
    ]
    recording = read(home / SESSION, records)
    assert [task.prompt for task in recording.tasks] == ["/ship v2", "Try again"]
    assert (recording.title, recording.calls[0].outcome) == ("Mine", "interrupted")


def test_parallel_calls_keep_the_order_they_were_made_in(home):
    records = [claude("user", "Go"), claude("assistant", blocks("Both."))]
    records += [claude_call(key, f"mcp__wiki__{key}") for key in "ab"]
    records += [claude_result(key, blocks(key)) for key in "bxa"]
    calls = read(home / SESSION, records).calls
    assert [(call.tool, call.result.body, call.said) for call in calls] == [("a", "a", "Both."), ("b", "b", "Both.")]


def test_a_resumed_copy_counts_once(home):
    first = list(claude_code(["Go", Step("wiki", "get")]))
    [task] = read(home / SESSION, first + [line | {"sessionId": "s2"} for line in first]).tasks
    assert (len(task.calls), task.tokens) == (1, 110)


def test_a_rewind_takes_back_its_calls(home):
    records = []
    for key, parent in (("a", "root"), ("b", "reply"), ("c", "later"), ("d", "reply")):
        records += [claude("user", key, uuid=key, parentUuid=parent), claude_call(key, "mcp__wiki__get")]
        records += [claude_result(key, "done")]
    assert [call.outcome for call in read(home / SESSION, records).calls] == ["ok", "rewound", "rewound", "ok"]


def test_sub_agents_join_the_task_that_started_them(home):
    usage = {"id": "m9", "usage": {"output_tokens": 7}}
    main = [claude("user", "First"), claude_call("a", "mcp__wiki__before", at=1), claude_result("a", "done")]
    helper = [
        *main[1:],
        claude("user", "Your brief", 3, isSidechain=True),
        claude_call("b", "mcp__wiki__inside", at=4, message=usage),
        claude_result("b", "done", 5),
    ]
    path = write((home / SESSION).with_suffix("") / "subagents/workflows/w1/agent-1.jsonl", helper)
    main += [claude_call("c", "mcp__wiki__after", at=6), claude_result("c", "done", 7), claude("user", "Second", 9)]
    first, second = read(home / SESSION, main).tasks
    assert ([call.tool for call in first.calls], first.tokens) == (["before", "inside", "after"], 7)
    assert (second.calls, second.tokens) == ((), None)
    assert [(session.path, session.replayable) for session in summarise(Path(path))] == [(str(home / SESSION), 3)]
