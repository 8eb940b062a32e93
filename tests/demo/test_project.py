import json
import socket
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
import pytest

from reelier_tui.demo.project import scratch_project
from reelier_tui.transcripts.read import read_transcript
from reelier_tui.transcripts.recording import Kind, Outcome

WEDNESDAY = datetime(2026, 3, 11, 9, tzinfo=UTC)


@pytest.fixture
def demo():
    with scratch_project(start=WEDNESDAY) as made:
        yield made


def recording(demo, name):
    return read_transcript(str(demo.transcripts / f"{name}.jsonl"))


def test_the_triage_is_the_newest_and_has_calls_to_leave_out(demo):
    assert max(demo.transcripts.iterdir(), key=lambda path: path.stat().st_mtime).stem == "morning-triage"
    triage = recording(demo, "morning-triage")
    assert (triage.agent, triage.tasks[0].tokens, triage.unread) == ("claude-code", None, 0)
    assert "scripted" in triage.title
    assert [(call.kind, call.outcome) for call in triage.calls[:2]] == [
        (Kind.SHELL, Outcome.OK),
        (Kind.MCP, Outcome.FAILED),
    ]
    steps = [call for call in triage.calls if call.replayable]
    tools = ["list_teams", "get_active_sprint", "search_tickets", *["get_ticket"] * 3, "http.get", "add_comment"]
    assert [call.tool for call in steps] == tools
    assert steps[2].args["query"] == "updated:>=2026-03-04"


def test_the_other_jobs_span_last_week_and_poll(demo):
    week = {"since": "2026-03-02", "until": "2026-03-09"}
    assert [call.args for call in recording(demo, "weekly-numbers").calls] == [week, week]
    polls = [call for call in recording(demo, "post-deploy-check").calls if call.tool == "get_deploy"]
    assert [call.result.structured["status"] for call in polls] == ["rolling_out", "rolling_out", "live"]


def test_every_recorded_call_reached_the_server(demo):
    names = ("post-deploy-check", "weekly-numbers", "morning-triage")
    recorded = [(call.tool, call.args) for name in names for call in recording(demo, name).calls if call.server]
    assert recorded == [(call["tool"], call["args"]) for call in demo.world.calls() if call["tool"] != "GET"]


def test_the_api_follows_the_day_and_the_break(demo):
    def build():
        return httpx.get(f"{demo.api}/builds/main/latest").json()

    first = build()
    assert build() == first
    assert demo.advance_day().startswith("It is now Thursday 12 March")
    assert demo.now() == WEDNESDAY.replace(day=12)
    assert build()["commit"] != first["commit"]
    demo.toggle_break()
    assert build().keys() ^ first.keys() == {"status", "result"}
    demo.toggle_break()
    assert build().keys() == first.keys()
    assert httpx.get(f"{demo.api}/services/nope").status_code == 404


async def test_it_starts_inside_an_event_loop_quietly_and_leaves_nothing(home, capfd):
    with scratch_project() as demo:
        assert list(json.loads(demo.mcp_config.read_text())["mcpServers"]) == ["tracker"]
    assert not demo.root.parent.exists()
    assert list(home.iterdir()) == []
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(demo.api).port))
