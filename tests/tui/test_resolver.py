import sys

import pytest

from tests.support.world import step
from tests.tui.driving import workbench

TEAMS = {"teams": [{"id": "team_81f3aa", "name": "Mobile"}, {"id": "team_2d172c", "name": "Platform"}], "count": 2}


@pytest.fixture
def skill(world):
    transcript = world.transcript(
        ("get_data", {}, TEAMS),
        ("get_echo", {"team": "team_2d172c", "since": "2026-03-04", "limit": 10}, {"total": 3}),
        ("get_items", {"since": "2026-03-04"}, {"items": []}),
        prompt="Check the Platform team",
    )
    world.cli("from-session", transcript, "--name", "job")
    return world.project / "job.skill.md"


async def test_questions_are_answered_in_turn_and_undo_restores_the_bytes(world, skill):
    before = skill.read_bytes()
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("Question 1 of 2", "the id of the item whose name", "now team_2d172c", "From step 1", "+ bind")
        await ui.sees("On the recording", "step 2, team  team_2d172c")
        await ui.press("enter")
        await ui.sees("Question 1 of 1", "{{today-7d}}", "1 other use")
        await ui.press("enter")
        await ui.sees("no open questions")
        await ui.press("enter enter enter")
        answered = skill.read_bytes()
        assert answered.count(b"{{today-7d}}") == 2 and b'[?@.name == "Platform"].id' in answered
        await ui.press("u u")
        await ui.sees("2 open questions")
        assert skill.read_bytes() == before
        await ui.press("U U")
        await ui.sees("no open questions")
    assert skill.read_bytes() == answered


async def test_skip_keep_and_one_use_only(world, skill):
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("Question 1 of 2")
        await ui.press("n *")
        await ui.sees("Question 2 of 2", "left as they are")
        await ui.press("enter")
        await ui.until(lambda: skill.read_text().count("{{today-7d}}") == 1)
        await ui.press("K K")
        await ui.sees("no open questions")
    assert "- keep: team" in skill.read_text() and "- keep: since" in skill.read_text()


async def test_a_typed_expression_is_completed_checked_and_keeps_its_spelling(world, skill):
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("Question 1 of 2")
        await ui.press("n =")
        await ui.type("<<week_s")
        await ui.press("enter")
        await ui.sees("a hole is not closed")
        await ui.press("tab")
        await ui.sees('"since": "<<week_start>>"')
        await ui.press("enter")
        await ui.sees("1 open question")
    assert skill.read_text().count("<<week_start>>") == 2


async def test_the_result_tree_binds_asserts_and_outputs(world, skill):
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("Question 1 of 2")
        await ui.press("A home t")
        await ui.sees("Step 1: recorded result")
        await ui.move_to("teams")
        await ui.press("o enter")
        await ui.sees("Its columns")
        await ui.press("space enter")
        await ui.sees("output teams: name")
        await ui.move_to("count")
        await ui.press("a b ctrl+u n enter")
        await ui.sees("bind n = json.count")
        await ui.press("a")
        await ui.type(">")
        await ui.sees("'>' is not a test")
        assert not any(mark in ui.text for mark in ("line 2", "↵"))
        await ui.type(" 0")
        await ui.press("enter")
        await ui.sees("Asserts json.count > 0")
    assert {"- assert: json.count is number", "- teams: name"} <= set(skill.read_text().splitlines())


async def test_any_argument_becomes_a_variable_and_is_renamed_everywhere(world, skill):
    async with workbench(world.project, skill=skill) as ui:
        await ui.sees("Question 1 of 2")
        await ui.press("A home")
        await ui.move_to("limit: 10")
        await ui.press("v")
        await ui.sees("Make a variable")
        await ui.press("enter")
        await ui.sees("{{limit|json}}")
        await ui.press("T ctrl+u m o s t enter")
        await ui.sees("input most = 10", "{{most|json}}")


async def test_steps_are_retitled_given_an_effect_a_wait_and_dropped(world):
    path = world.skill(
        step("get_data", {}, "bind: id = json.id"), step("get_echo", {"id": "{{id}}"}), step("delete_note")
    )
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("get_data")
        await ui.press("T ctrl+u H i enter +")
        await ui.type("wait")
        await ui.press("enter enter")
        await ui.sees("1 Hi", "until 5m every 10s")
        await ui.press("home x")
        await ui.sees("These steps depend on it", "2 get_echo")
        await ui.press("n")
        await ui.move_to("bind id")
        await ui.press("x")
        await ui.sees("Drop this bind?", "2 get_echo")
        await ui.press("n")
        await ui.move_to("2 get_echo")
        await ui.press("F down enter x")
        await ui.sees("Removed.")
        await ui.press("u end F enter")
        await ui.sees("stays destructive")
    assert "idempotent-write" in path.read_text() and "Step 1 — Hi" in path.read_text()


async def test_the_servers_settle_an_unknown_effect_after_a_grant(world):
    world.configure(in_project=True)
    world.cli("from-session", world.transcript(("zorble", {}, "fine")), "--name", "job")
    path = world.project / "job.skill.md"
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("Question 1 of 1", "destructive")
        await ui.press("enter")
        await ui.sees("This needs your grant")
        assert world.pids == []
        await ui.press("enter y")
        await ui.sees("settled 1 of 1")
    assert "effect: read" in path.read_text() and world.calls == []


async def test_files_that_change_on_disk_show_and_a_broken_one_has_its_error(world):
    path = world.skill(step("get_data"))
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("get_data")
        world.skill(step("get_data", {}, "asert: status == 200"))
        await ui.sees("Line 11", "assert")
        world.skill(step("get_items"))
        await ui.sees("get_items")
        (world.project / "deep" / "er").mkdir(parents=True)
        world.skill(step("get_echo"), name="other").rename(world.project / "deep" / "er" / "other.skill.md")
        await ui.sees("  other ")
        path.unlink()
        await ui.sees("get_echo")


async def test_an_edit_never_lands_on_a_file_that_changed_meanwhile(world):
    path = world.skill(step("get_data"))
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("get_data")
        await ui.press("T x")
        theirs = world.skill(step("get_items")).read_bytes()
        await ui.press("enter")
        await ui.sees("changed")
    assert path.read_bytes() == theirs


async def test_a_missing_editor_is_named(world, monkeypatch):
    monkeypatch.setenv("EDITOR", sys.executable + "-missing")
    async with workbench(world.project, skill=world.skill(step("get_data"))) as ui:
        await ui.press("e")
        await ui.sees("cannot run the editor")


async def test_a_command_after_a_held_key_acts_on_the_skill_under_the_cursor(world):
    paths = [world.skill(step("get_data"), step("get_echo"), name=f"job{n}") for n in range(4)]
    async with workbench(world.project) as ui:
        await ui.press("2")
        await ui.sees("job3")
        for command in ("down", "down", "down", "next_pane", "drop"):
            ui.app.stage.perform(command)
        await ui.sees("Removed")
    assert ["get_data" in path.read_text() for path in paths] == [True, True, True, False]
