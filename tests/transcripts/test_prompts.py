import pytest

from reelier_tui.transcripts.prompts import is_request, typed_part
from tests.transcripts.builders import claude, claude_call, claude_result, write
from tests.transcripts.reading import read

SESSION = ".claude/projects/-atlas/s1.jsonl"
SUMMARY = "This session is being continued from a previous conversation. Summary: it went well."


@pytest.mark.parametrize("prompt", ["", "/clear", "/model opus", "continue", "Yes, please do!", "option 2", SUMMARY])
def test_what_is_no_request(prompt):
    assert not is_request(prompt)


@pytest.mark.parametrize(
    "prompt", ["/review 158", "continue the migration", "yes, close them", "/tmp is full", "列出工单"]
)
def test_what_is_a_request(prompt):
    assert is_request(prompt)


def test_added_blocks_go_and_the_users_own_markup_stays():
    text = "<ide_selection>a\nb</ide_selection>\nFix <b>this</b> <system-reminder>x</system-reminder>"
    assert typed_part(text) == "Fix <b>this</b>"
    assert typed_part("Why is <system-reminder> shown?") == "Why is <system-reminder> shown?"


def test_each_task_serves_the_last_real_request(home):
    prompts = ["<command-name>/clear</command-name>", "<ide_opened_file>a.py</ide_opened_file>\nList the tickets"]
    recording = read(home / SESSION, [claude("user", text) for text in [*prompts, SUMMARY, "continue", "Close them"]])
    assert recording.title == "List the tickets"
    assert recording.requests == ["", *["List the tickets"] * 3, "Close them"]


def test_a_session_with_no_request_has_no_title(home):
    assert read(home / SESSION, [claude("user", SUMMARY), claude("user", "continue")]).title == "(no prompt)"


def progress(record):
    return {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": record}}


def with_a_subagent():
    inner = [claude("user", "Briefing", 2), claude_call("s", "mcp__wiki__list", at=3), claude_result("s", "[1]", 4)]
    hook = {"type": "progress", "data": {"type": "hook_progress", "message": "running"}}
    after = [claude_call("m", "mcp__wiki__get", at=5), claude_result("m", "x", 6)]
    return [claude("user", "List the pages"), hook, *map(progress, inner), *after]


def test_calls_in_progress_records_are_read_in_their_order(home):
    recording = read(home / SESSION, with_a_subagent())
    assert [(call.tool, call.result.body) for call in recording.calls] == [("list", "[1]"), ("get", "x")]
    assert (len(recording.tasks), recording.unread) == (1, 0)


def test_a_sub_agents_own_file_wins_over_progress_records(home):
    own = [claude_call("s", "mcp__wiki__list", at=3), claude_result("s", "[1, 2]", 4)]
    write((home / SESSION).with_suffix("") / "subagents/agent-a1.jsonl", own)
    assert [call.result.body for call in read(home / SESSION, with_a_subagent()).calls] == ["[1, 2]", "x"]
