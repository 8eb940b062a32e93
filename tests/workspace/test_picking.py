import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.picking import Picks, open_transcript
from reelier_tui.workspace.project import Project
from tests.support.world import step


@pytest.fixture
def transcript(world):
    """Two prompts. The first has two MCP calls, and the second has one and a call to a tool of the agent's own."""
    path = world.transcript(
        ("get_data", {}, "a"), ("get_items", {}, "b"), "Then this", ("get_echo", {}, "c"), ("own", {}, "d")
    )
    path.write_text(path.read_text().replace("mcp__test__own", "Read"))
    return open_transcript(Project(world.project), str(path))


def tools(picks, transcript):
    return [row.call.tool for row in picks.selection(transcript).calls]


def test_a_call_that_cannot_be_replayed_is_never_picked(transcript):
    picks, (*_, second, _, own) = Picks(), transcript.rows
    assert picks.toggle(transcript, own) == own.triage.reason != ""
    assert tools(picks, transcript) == ["get_data", "get_items", "get_echo"]
    picks.toggle(transcript, second)
    assert tools(picks, transcript) == ["get_data", "get_items"]
    picks.toggle(transcript, second)
    assert tools(picks, transcript) == ["get_data", "get_items", "get_echo"]


def test_a_selection_knows_its_one_task_and_refuses_to_be_empty(transcript):
    picks = Picks()
    assert picks.selection(transcript).only_task is None
    picks.pick_only(transcript, 2)
    assert (tools(picks, transcript), picks.selection(transcript).only_task) == (["get_echo"], 2)
    picks.toggle(transcript, *picks.selection(transcript).calls)
    with pytest.raises(ReelierError, match="no call is picked"):
        picks.selection(transcript).call_ids()


def test_the_skills_that_share_the_most_tools_come_first(world, transcript):
    paths = [
        world.skill(step("get_other"), name="a"),
        world.skill(step("get_data", {}, "asert: broken"), name="b"),
        world.skill(step("get_data"), step("get_echo"), name="c"),
    ]
    files = [open_skill(Project(world.project), path) for path in paths]
    assert [file.name for file in Picks().selection(transcript).closest_skills(files)] == ["c", "a"]
