import asyncio
import json

import pytest

from tests.support.web import Reply
from tests.support.world import step
from tests.tui.driving import workbench

BEFORE = {"total": 3, "owner": "Ana", "rest": {f"k{n}": n for n in range(30)}}


@pytest.fixture
def ran(world):
    async def run(*answers, check="status == 200"):
        path = world.skill(step("get_echo", {}, "assert: status == 200"), step("get_data", {}, f"assert: {check}"))
        for answer in answers:
            world.answers(get_data=answer)
            await asyncio.to_thread(world.spawn("run", "job").communicate)
        return path

    return run


async def test_drift_is_shown_side_by_side_and_a_path_can_be_ignored(world, ran):
    path = await ran(BEFORE, BEFORE | {"total": "4", "owner": "Bo"})
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", "step 2: json.total", '"total": "4"')
        assert any('"total": 3' in line and '"total": "4"' in line for line in ui.lines)
        assert '"k15"' not in ui.text
        await ui.press("backslash")
        await ui.until(lambda: not any('"total": 3' in line and '"4"' in line for line in ui.lines))
        await ui.press("n i")
        await ui.sees("SAME")
        assert "json.total" in (world.project / "job.baseline.json").read_text()
        await ui.press("i")
        await ui.sees("DRIFTED")
        await ui.move_to("30 fields")
        await ui.press("enter")
        await ui.sees('"k15"')


async def test_a_narrow_terminal_gets_one_pane_and_freezing_settles_it(world, ran):
    path = await ran(BEFORE, {"owner": "Ana"})
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", '-   "total": 3')
        await ui.press("f")
        await ui.sees("SAME")
    assert "total" not in json.dumps(json.loads((world.project / "job.baseline.json").read_text()))


async def test_an_outage_is_named(world, web):
    path = world.skill(step("http.get", {"url": web.url + "/"}, "assert: status == 200"))
    for web.answers["/"] in (BEFORE, Reply("Down", {}, 503)):
        await asyncio.to_thread(world.spawn("run", "job", "--retries", "0").communicate)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", "step 1: an outage or a rate limit: ")


async def test_any_two_runs_can_be_compared(world, ran):
    path = await ran(*(BEFORE | {"owner": name} for name in ("Ana", "Bo", "Cy")))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4 c down enter down down enter")
        await ui.sees("run 3,", "run 2,")
        await ui.press("down")
        await ui.sees('"owner": "Cy"', '"owner": "Bo"', "SAME")


async def test_a_failed_check_is_repaired_from_the_new_result(world, ran):
    path = await ran(BEFORE, BEFORE | {"total": "4"}, check="json.total is number")
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees('json.total is number, got "4"')
        await ui.press("x")
        await ui.sees("Repair step 2")
        await ui.press("y")
        await ui.sees("job, run 3", "PASSED")
    assert "json.total is number" not in path.read_text()


async def test_the_verdict_of_a_deleted_skill_does_not_pass_to_the_next(world, ran):
    path = await ran(BEFORE, BEFORE)
    world.skill(step("get_items"), name="other")
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 d")
        await ui.sees("2 of 2 steps compared")
        path.unlink()
        await ui.sees("CANNOT TELL", "other has not run yet")


async def test_an_opened_fold_stays_open_when_the_files_are_read_again(world, ran):
    path = await ran(BEFORE, BEFORE | {"total": "4"})
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", "30 fields")
        await ui.press("n")
        await ui.move_to("30 fields")
        await ui.press("enter")
        await ui.sees('"k15"')
        ui.app.view.skills_changed({path})
        await ui.until(lambda: not ui.app.workers)
        assert any('"k15"' in (row.left or "") for row in ui.app.view.sides.items)


async def test_a_partial_run_that_was_passed_over_is_noted(world, ran):
    path = await ran(BEFORE, BEFORE)
    await asyncio.to_thread(world.spawn("run", "job", "--up-to", "1").communicate)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("SAME", "note: ", "partial")
