"""A skill built in the workbench from nothing, against the demo's real MCP server."""

import json
import re
import sys

import pytest

from reelier_tui.demo.world import World
from tests.tui.driving import workbench


@pytest.fixture
def tracker(world, tmp_path):
    state = World(tmp_path / "tracker")
    state.set(start=None)
    server = {"command": sys.executable, "args": ["-m", "reelier_tui.demo.server", "--state", str(state.folder)]}
    (world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"tracker": server}}))
    return state


async def call(ui, tool, text=""):
    await ui.press("/")
    await ui.type(tool)
    await ui.press("enter enter")
    await ui.type(text)
    await ui.press("enter")
    await ui.sees("✓ ok")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_a_list_is_called_paged_looped_over_given_columns_and_replayed(world, tracker, size):
    async with workbench(world.project, size=size) as ui:
        await ui.press("5")
        await ui.sees("starts it")
        await ui.press("enter")
        await ui.sees("● tracker")
        await call(ui, "list_tickets")
        ticket = re.findall(r"\b[A-Z]{3,}-\d+", ui.text)[0]
        await ui.press("+")
        await ui.type("job")
        await ui.press("enter")
        await ui.sees("1 List tickets", "E each  P pages")

        await ui.press("P")
        await ui.sees("page from 1", "the tool takes page", "the first page has 6 items", "page = 1, 2, 3")
        await ui.press("enter")
        await ui.sees("pages page from 1", "page: {{page|json}}")

        await ui.press("5 escape")
        await call(ui, "get_ticket", ticket)
        await ui.press("+ enter")
        await ui.sees("2 Get ticket", "E calls step 2 for each item")
        await ui.press("E")
        await ui.sees("ticket in tickets", "6 calls")
        await ui.press("enter")
        await ui.sees("[x] ticket_id")
        await ui.press("enter")
        await ui.sees("each ticket in tickets", "ticket_id: {{ticket.id}}")

        await ui.press("o")
        await ui.sees("a row for each ticket")
        await ui.press("enter")
        await ui.sees("Columns of ticket_details")
        await ui.press("space down space enter")
        await ui.sees("is an output", "output ticket_details: id, title")
        await ui.press("r")
        await ui.sees("PASSED", "ticket_details", "title")
        shown = ui.text
    calls = [(call["tool"], call["args"]) for call in tracker.calls()[2:]]
    pages = [args["page"] for tool, args in calls if tool == "list_tickets"]
    read = [args["ticket_id"] for tool, args in calls if tool == "get_ticket"]
    assert pages[:2] == [1, 2] and len(set(read)) == len(read) > 6
    assert f"{len(read)} rows" in shown and read[1] in shown
    assert "- ticket_details: id, title\n" in next(world.project.glob("**/job.skill.md")).read_text()
