import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

from reelier_tui.demo import data
from reelier_tui.demo.tracker import Tracker
from reelier_tui.demo.world import World
from reelier_tui.skill.language.filters.parsing import embedded_json
from tests.support.world import REELIER

SERVER = [sys.executable, "-m", "reelier_tui.demo.server"]


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path)
    made.set(start=datetime(2026, 3, 11, 9, tzinfo=UTC))
    return made


@contextmanager
def serving(*options):
    with subprocess.Popen([*SERVER, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


async def ask(client, tool, **args):
    result = await client.call_tool(tool, args)
    assert not result.is_error, result.content
    return embedded_json(result.content[0].text)


async def search(client, world):
    team = next(team for team in (await ask(client, "list_teams"))["teams"] if team["name"] == "Platform")
    sprint = (await ask(client, "get_active_sprint", team_id=team["id"]))["sprint"]
    since = world.snapshot().today - timedelta(days=7)
    return await ask(client, "search_tickets", sprint_id=sprint["id"], query=f"updated:>={since}")


async def test_over_stdio_with_no_options(tmp_path):
    with (tmp_path / "log").open("w") as log:
        async with Client(stdio_client(StdioServerParameters(command=SERVER[0], args=SERVER[1:]), log)) as client:
            assert (await ask(client, "list_teams"))["teams"] == data.teams(0)
    assert (tmp_path / "log").read_text() == "list_teams {}\n"


@pytest.mark.parametrize("transport", ["http", "sse"])
async def test_over_the_network_it_reports_progress_and_logs_the_call(transport, world):
    told = []

    async def progress(done, total, message):
        told.append((done, total))

    with serving("--transport", transport, "--state", str(world.folder), "--day", "2") as url:
        assert url.startswith("http://127.0.0.1:")
        async with Client(sse_client(url) if transport == "sse" else url) as client:
            await client.call_tool("check_health", {"service": "search"}, progress_callback=progress)
    assert told == [(done, 5) for done in range(1, 6)]
    assert world.calls() == [{"day": 2, "tool": "check_health", "args": {"service": "search"}}]


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_job_replays_over_the_network(transport, project):
    skill = Path(__file__).parents[2] / "skills" / "weekly-numbers.skill.md"
    with serving("--transport", transport) as url:
        (project / "mcp.json").write_text(json.dumps({"mcpServers": {"tracker": {"type": transport, "url": url}}}))
        command = [*REELIER, "run", skill, "--mcp-config", "mcp.json", "--output", "json"]
        assert len(json.loads(subprocess.check_output(command))["days"]) == 7


def test_the_api_alone_and_a_port_that_is_taken():
    with serving("--transport", "api", "--port", "0") as url:
        assert [one["name"] for one in httpx.get(f"{url}/services").json()["services"]] == list(data.SERVICES)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run([*SERVER, "--transport", "api", "--port", port], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("Choose another port.\n")


async def test_days_have_none_one_and_many_tickets_and_share_no_id(world):
    counts, ids = [], []
    async with Client(Tracker(world)) as client:
        for day in range(7):
            world.set(day=day)
            found = await search(client, world)
            counts.append(found["total"])
            ids += [ticket["id"] for ticket in found["tickets"]] + [team["id"] for team in data.teams(day)]
        world.set(broken=True)
        assert (await search(client, world))["total"] == "2"
    assert counts == [3, 4, 5, 1, 0, 8, 2]
    assert len(set(ids)) == len(ids)


async def test_annotations_are_honest_and_writes_take_effect(world):
    async with Client(Tracker(world)) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        writes = {name: hint.destructive_hint for name, hint in hints.items() if not hint.read_only_hint}
        assert writes == {"add_comment": False, "set_priority": False, "delete_ticket": True}
        ticket = (await search(client, world))["tickets"][0]["id"]
        await ask(client, "add_comment", subject_id=ticket, body="On it")
        assert (await ask(client, "get_ticket", ticket_id=ticket))["comments"] == ["On it"]
        await ask(client, "set_priority", ticket_id=ticket, priority="P3")
        assert (await ask(client, "get_ticket", ticket_id=ticket))["priority"] == "P3"
        assert (await client.call_tool("set_priority", {"ticket_id": ticket, "priority": "P9"})).is_error
        await ask(client, "delete_ticket", ticket_id=ticket)
        gone = await client.call_tool("get_ticket", {"ticket_id": ticket})
        assert (gone.is_error, gone.content[0].text) == (True, f"No ticket has the id '{ticket}'.")


async def test_the_pages_of_tickets_hold_each_once_and_then_none(world):
    async with Client(Tracker(world)) as client:
        pages = [(await ask(client, "list_tickets", page=page))["tickets"] for page in range(1, 6)]
        assert (await client.call_tool("list_tickets", {"page": 0})).is_error
    assert list(map(len, pages)) == [6, 6, 6, 2, 0]
    assert [one["id"] for page in pages for one in page] == [one["id"] for one in data.tickets(world.snapshot())]


async def test_the_report_wraps_the_weeks_totals_in_prose(world):
    week = {"since": "2026-03-02", "until": "2026-03-09"}
    async with Client(Tracker(world)) as client:
        days = (await ask(client, "get_daily_metrics", **week))["days"]
        text = (await client.call_tool("get_revenue_summary", week)).content[0].text
    assert len(days) == 7
    with pytest.raises(json.JSONDecodeError):
        json.loads(text)
    assert embedded_json(text)["revenue"] == f"{sum(day['revenue'] for day in days):.2f}"
