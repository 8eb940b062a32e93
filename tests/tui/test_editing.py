"""Edit, send, keep: arguments changed in their rows, and trials against a real server."""

import asyncio

import pytest
from textual import events

from reelier_tui.replay.options import Options, Writes
from reelier_tui.skill.parse import parse_skill
from reelier_tui.workspace.health import Condition, health_of
from tests.support.world import step, write
from tests.tui.driving import workbench

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
ISSUES = {"issues": [{"id": 411, "state": "open"}, {"id": 412, "state": "closed"}, {"id": 413, "state": "open"}]}


def arguments(world, n=1):
    return parse_skill((world.project / "job.skill.md").read_text()).step(n).args


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_an_edit_is_sent_seen_and_kept_and_leaves_no_run(world, size):
    path = world.skill(step("get_echo", {"limit": 10, "query": "bugs"}, "assert: json.limit > 15"))
    before = path.read_text()
    async with workbench(world.project, skill=path, size=size) as ui:
        await ui.sees("limit: 10")
        await ui.press("g")
        await ui.sees("FAILED", "0 of 1 check", "✗ assert")
        await ui.press("down = x enter")
        await ui.sees("limit takes a number")
        await ui.press("backspace 2 0 enter g")
        await ui.sees("PASSED", "200", "✓ assert", "was 10", "trial result", "K keep")
        assert path.read_text() == before and world.calls[-1] == ("get_echo", {"limit": 20, "query": "bugs"})
        await ui.press("escape")
        await ui.sees("limit: 10", "FAILED")
        await ui.press("U K")
        await ui.sees("Kept: change limit")
        assert path.read_text() == before.replace('"limit": 10', '"limit": 20')
        await ui.press("u")
    assert path.read_text() == before
    assert world.records() == [] and not list(world.project.glob("**/*baseline*"))


async def test_null_empty_and_left_out_stay_apart_and_lines_are_kept(world):
    path = world.skill(step("get_echo", {"a": "x", "b": "x", "c": "x", "d": "7", "e": [], "f": 1}))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.sees('d: "7"', "e: []")
        await ui.press("down enter ctrl+n enter down = backspace enter down x")
        await ui.sees("a: null", 'b: ""', "c  left out")
        await ui.press("= 8 enter down = [ 1 ] enter down = ctrl+f t r u e enter + enter n e w enter")
        ui.app.post_message(events.Paste("one\r\ntwo"))
        await ui.sees("two")
        await ui.press("ctrl+j 3 enter K")
    assert arguments(world) == {"a": None, "b": "", "d": "8", "e": [1], "f": True, "new": "one\ntwo\n3"}


async def test_a_hole_is_completed_keeps_the_type_and_is_filled_from_an_earlier_trial(world):
    world.answers(get_data={"team": {"id": 77, "name": "Platform"}})
    path = world.skill(step("get_data", {}, "bind: team = json.team"), step("get_echo", {"id": 1}))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.sees("id: 1")
        await ui.press("escape home g")
        await ui.sees("trial result")
        await ui.press("end = { { t")
        await ui.sees("{{team.id}}", "{{team.name}}", "{{today}}")
        await ui.press("tab")
        await ui.sees("now 77")
        await ui.press("enter g")
        await ui.sees("Step 2: trial result")
        await ui.press("r")
        await ui.sees("Keep the edit first?")
        await ui.press("y")
        await ui.sees("PASSED")
    assert world.calls[1] == ("get_echo", {"id": 77}) and arguments(world, 2) == {"id": "{{team.id|json}}"}


async def test_a_write_is_held_by_the_gate_and_has_a_receipt_once_it_is_sent(world):
    path = world.skill(write("add_note", {"text": "a"}, "assert: status == 200"))
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("text: a")
        await ui.press("down enter b enter g")
        await ui.sees("NOT SENT", "writes are off")
        assert world.calls == world.records() == []
        ui.app.state.options = Options(writes=Writes(everywhere=True))
        await ui.press("g")
        await ui.sees("the write was sent", "receipt: run 1")
        await ui.press("escape")
        assert health_of(ui.app.state.file()).condition is Condition.NOT_RUN
    (record,) = world.records()
    assert record["trial"] and record["steps"][0]["writeState"] == "sent"
    assert world.calls == [("add_note", {"text": "ab"})] and arguments(world) == {"text": "a"}


async def test_a_server_that_hangs_blocks_no_key_and_is_cancelled(world):
    async with workbench(world.project, skill=world.skill(step("get_hang", {"a": 1}))) as ui:
        await ui.sees("a: 1")
        await ui.press("g")
        await ui.until(lambda: world.called)
        await ui.press("down = 2 enter")
        await ui.sees("a: 2", "Sending step 1")
        await ui.press("escape")
        await ui.loses("Sending step 1")
        await ui.sees("a: 2")


async def test_a_secret_is_never_shown_nor_saved_as_its_mask(world):
    path = world.skill(step("get_echo", {"auth": f"key {SECRET}", "password": "hunter22"}))
    before = path.read_text()
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("auth: key [redacted]")
        await ui.press("escape home down enter enter enter ! enter")
        await ui.sees("only stands for a secret")
        await ui.press("escape K #")
        await ui.sees("- action: get_echo")
        assert SECRET not in ui.text and "hunter22" not in ui.text
    assert path.read_text() == before


async def test_a_loop_and_its_condition_are_suggested_previewed_and_removed(world):
    world.answers(get_data=ISSUES)
    path = world.skill(step("get_data"), write("add_note", {"issue_id": 412}))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.sees("issue_id")
        await ui.press("escape home g")
        await ui.sees("trial result")
        await ui.press("end E")
        await ui.sees("issue in issues, max 20", "3 calls", "issue.id = 411", "+ bind: issues")
        await ui.press("enter enter W")
        await ui.sees('issue.state == "open"', "2 calls of 3")
        await ui.press("enter")
        await ui.sees('when issue.state == "open"')
        assert arguments(world, 2) == {"issue_id": "{{issue.id|json}}"}
        await ui.press("shift+up")
        await ui.sees("step 2 uses issues, which step 1 binds")
        await ui.press("x")
        await ui.loses("when issue")
    assert "when:" not in path.read_text() and world.called == ["get_data"]


async def test_a_step_moves_and_a_blank_column_is_warned_of(world):
    world.answers(get_data=ISSUES)
    listing = step("get_data", {}, "bind: issues = json.issues")
    path = world.skill(listing, step("get_echo"), after="\n## Output\n\n- issues: id, titel\n")
    await asyncio.to_thread(world.run)
    async with workbench(world.project, skill=path) as ui:
        await ui.sees("no row of issues has titel", "✓ 1 get_data")
        await ui.press("shift+down")
        await ui.sees("2 get_data", "no row of issues has titel")
        await ui.move_to("output issues")
        await ui.press("enter")
        await ui.sees("not in the rows at hand")
        await ui.press("down space down space enter")
        await ui.loses("titel")
    assert path.read_text().endswith("- issues: id, state\n") and "Step 1 — get_echo" in path.read_text()


async def test_an_edit_outlives_other_changes_but_never_lands_on_another_call(world):
    path = world.skill(step("get_echo", {"tags": ["a"]}))
    async with workbench(world.project, skill=path, size=(120, 30)) as ui:
        await ui.sees("tags.0: a")
        await ui.press("down + enter b enter q")
        await ui.sees("Quit?")
        await ui.press("n")
        world.skill(step("get_echo", {"tags": ["a"]}, title="Theirs"))
        await ui.sees("Theirs", "tags.1: b")
        await ui.press("K")
        assert arguments(world) == {"tags": ["a", "b"]} and "Theirs" in path.read_text()
        await ui.press("= c")
        theirs = world.skill(step("get_data", {"tags": ["x", "y"]})).read_text()
        await ui.until(lambda: ui.app.view.review.skill.text == theirs)
        await ui.press("enter")
        await ui.sees("the step changed meanwhile")
        await ui.press("escape K")
        await ui.sees("tags.1: y")
    assert path.read_text() == theirs
