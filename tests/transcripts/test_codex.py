import json

import pytest

from reelier_tui.skill.result import Result
from tests.transcripts.builders import START, Step, blocks, codex, iso, rollout
from tests.transcripts.reading import read

META = rollout("session_meta", None, id="s1", cwd="/atlas")


def completed(kind, at=1, **item):
    return rollout("event_msg", "item_completed", at, item={"type": kind, **item})


def mcp_item(key, **fields):
    return completed("McpToolCall", id=key, server="team-wiki", tool=f"get-{key}", arguments={"n": 1}, **fields)


def function_call(key, name, **fields):
    return rollout("response_item", "function_call", call_id=key, name=name, arguments='{"n": 1}', **fields)


def test_paginated_items_give_the_real_names_in_the_order_called(home):
    result = {"content": blocks("a"), "structuredContent": {"n": 1}}
    recording = read(
        home / "r.jsonl",
        [
            META,
            completed("UserMessage", content=blocks("Go")),
            *(function_call(key, f"get_{key}", namespace="mcp__team_wiki") for key in "ab"),
            mcp_item("b", status="failed", error={"message": "user cancelled MCP tool call"}),
            mcp_item("a", status="completed", result=result, readOnlyHint=True, duration={"secs": 1, "nanos": 5e8}),
            rollout("response_item", "function_call_output", call_id="a", output='Wall time: 1\nOutput:\n{"n":1}'),
            rollout("response_item", "custom_tool_call", call_id="x", name="exec", input="await tools.get()"),
            mcp_item("exec-1", status="completed", result=result),
        ],
    )
    first = recording.calls[0]
    assert [(call.server, call.tool, call.outcome) for call in recording.calls] == [
        ("team-wiki", "get-a", "ok"),
        ("team-wiki", "get-b", "denied"),
        (None, "exec", "no result"),
        ("team-wiki", "get-exec-1", "ok"),
    ]
    assert (first.result, first.ms, first.annotations) == (Result(200, "a", {"n": 1}), 1500, {"readOnlyHint": True})
    assert (recording.title, recording.cwd) == ("Go", "/atlas")


def test_the_preview_of_a_large_result_is_no_body(home):
    preview = '{"content":[{"type":"text","text":"abc…9000 chars truncated…xyz"}]}'
    [call] = read(home / "r.jsonl", [META, mcp_item("a", result={"content": blocks(preview)})]).calls
    assert (call.outcome, call.result) == ("ok", Result(200, excerpt=preview))


@pytest.mark.parametrize(
    ("output", "outcome", "body"),
    [
        ('{"n":2}', "ok", '{"n":2}'),
        ("Wall time: 0.1 seconds\nOutput:\n" + json.dumps(blocks("a") + blocks("b")), "ok", "a\nb"),
        ("a…12 tokens truncated…z", "ok", None),
        ({"content": "broken", "success": False}, "failed", None),
        ("tool call error: closed", "failed", None),
        ("Wall time: 2.0 seconds\naborted by user", "interrupted", None),
    ],
)
def test_the_oldest_files_have_only_what_the_model_saw(home, output, outcome, body):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('[mcp_servers.team-wiki]\ncommand = "x"')
    context = "<environment_context><cwd>/atlas</cwd></environment_context>"
    recording = read(
        home / "r.jsonl",
        [
            {"id": "s1", "timestamp": iso(0)},
            {"record_type": "state"},
            *({"type": "message", "role": "user", "content": blocks(text)} for text in (context, "Go")),
            function_call("a", "team_wiki__get")["payload"],
            {"type": "function_call_output", "call_id": "a", "output": output},
        ],
    )
    [call] = recording.calls
    assert (recording.title, recording.cwd, recording.unread) == ("Go", "/atlas", 0)
    assert (call.server, call.tool, call.at, call.outcome, call.result.body) == (
        "team-wiki",
        "get",
        START,
        outcome,
        body,
    )


def test_a_forks_copy_counts_once_and_the_first_meta_wins(home):
    parent = [rollout("event_msg", "task_started", turn_id="t1"), *codex(["Go", Step("wiki", "get")])]
    fork = rollout("session_meta", None, id="s2", cwd="/elsewhere", forked_from_id="s1")
    own = [rollout("event_msg", "task_started", turn_id="t2"), rollout("event_msg", "user_message", message="More")]
    recording = read(home / "r.jsonl", [*parent, fork, *parent, *own])
    assert [(task.prompt, len(task.calls), task.tokens) for task in recording.tasks] == [
        ("Go", 1, 110),
        ("More", 0, None),
    ]
    assert recording.cwd == "/atlas"


def test_a_sub_agent_owns_only_the_lines_after_its_parents(home):
    meta = rollout("session_meta", None, cwd="/atlas", subagent_history_start_ordinal=2)
    lines = [meta, *(mcp_item(key, result={"content": []}) for key in "ab")]
    recording = read(home / "r.jsonl", [line | {"ordinal": n} for n, line in enumerate(lines)])
    assert [call.tool for call in recording.calls] == ["get-b"]


def test_rollbacks_and_interrupts(home):
    step = Step("wiki", "get")
    lines = list(codex(["One", step, "Two", step, "Three", step]))
    lines += [rollout("event_msg", "thread_rolled_back", num_turns=1)] * 2
    lines += [rollout("event_msg", "user_message", message="Four"), function_call("z", "mcp__wiki__get")]
    recording = read(home / "r.jsonl", [*lines, rollout("event_msg", "turn_aborted")])
    assert [call.outcome for call in recording.calls] == ["ok", "rewound", "rewound", "interrupted"]


def test_an_opened_page_is_a_get_of_which_nothing_is_known(home):
    actions = [{"type": "search", "query": "tea"}, {"type": "open_page", "url": "https://example.test/"}]
    lines = [rollout("response_item", "web_search_call", status="completed", action=action) for action in actions]
    search, page = read(home / "r.jsonl", [META, *lines]).calls
    assert (search.replayable, page.replayable, page.tool, page.result) == (False, True, "http.get", Result())


def test_a_shell_command_that_exits_badly_failed(home):
    output = rollout("response_item", "function_call_output", call_id="a", output="Process exited with code 2\n")
    assert read(home / "r.jsonl", [META, function_call("a", "exec_command"), output]).calls[0].outcome == "failed"
