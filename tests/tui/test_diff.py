import asyncio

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
        await ui.press("i")
        await ui.sees("SAME")
        assert "json.total" in (world.project / "job.baseline.json").read_text()
        await ui.press("i")
        await ui.sees("DRIFTED")
        await ui.press("enter")
        await ui.move_to("30 fields")
        await ui.press("enter")
        await ui.sees('"k15"')


async def test_a_narrow_terminal_gets_one_pane_and_freezing_settles_it(world, ran):
    path = await ran(BEFORE, {"owner": "Ana"})
    baseline = world.project / "job.baseline.json"
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", '-   "total": 3')
        await ui.press("f")
        await ui.sees("Make run 2 the baseline?", "step 2: json.total is gone", "step 2: json.rest is gone")
        await ui.press("n")
        assert not baseline.exists()
        await ui.press("f y")
        await ui.sees("SAME")
        frozen = baseline.read_bytes()
        assert b"total" not in frozen
        await ui.press("u")
        await ui.sees("DRIFTED")
        assert not baseline.exists()
        await ui.press("U")
        await ui.sees("SAME")
        assert baseline.read_bytes() == frozen
        baseline.write_bytes(frozen + b" ")
        await ui.press("u")
        await ui.sees("the baseline changed meanwhile")
        assert baseline.read_bytes() == frozen + b" "


async def test_an_outage_is_named(world, web):
    path = world.skill(step("http.get", {"url": web.url + "/"}, "assert: status == 200"))
    for web.answers["/"] in (BEFORE, Reply("Down", {}, 503)):
        await asyncio.to_thread(world.spawn("run", "job", "--retries", "0").communicate)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("DRIFTED", "step 1: an outage or a rate limit: ")
        await ui.press("X")
        await ui.sees("needs no repair", "Replay")
        assert "Accept" not in ui.text


async def test_any_two_runs_can_be_compared(world, ran):
    path = await ran(*(BEFORE | {"owner": name} for name in ("Ana", "Bo", "Cy")))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4 D down enter down down enter")
        await ui.sees("run 3,", "run 2,")
        await ui.press("down")
        await ui.sees('"owner": "Cy"', '"owner": "Bo"', "SAME")


async def test_a_failed_check_is_repaired_from_the_new_result(world, ran):
    path = await ran(BEFORE, BEFORE | {"total": "4"}, check="json.total is number")
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees('json.total is number, got "4"')
        await ui.press("X")
        await ui.sees("Repair step 2")
        await ui.press("y")
        await ui.sees("run 3", "PASSED")
        assert "json.total is number" not in path.read_text()
        await ui.press("4")
        await ui.sees("SAME", "2 of 2 steps compared")
        await ui.press("u")
        await ui.sees("Undid: repair step 2")
    assert "json.total is number" in path.read_text() and not (world.project / "job.baseline.json").exists()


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
        await ui.press("enter")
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


@pytest.fixture
def fetched(world, web):
    """A skill of one HTTP step, which has run once for each answer."""

    async def run(*answers, bullets=("assert: status == 200",)):
        path = world.skill(step("http.get", {"url": web.url + "/"}, *bullets))
        for web.answers["/"] in answers:
            await asyncio.to_thread(world.cli, "run", "job")
        return path

    return run


def row_with(ui, *texts):
    return any(all(text in line for text in texts) for line in ui.lines)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_it_opens_on_the_drifts_and_repair_accepts_the_new_shape(world, fetched, size):
    def answer(day, **rest):
        return {"fresh": {f"k{n}": f"day {day}" for n in range(40)}, **rest}

    path = await fetched(answer(1, total=3, endsAt="May"), answer(2, total="4", ends_at="June"))
    async with workbench(world.project, skill=path, size=size) as ui:
        await ui.press("4")
        await ui.sees("2 drifts", "json.endsAt seems renamed to ends_at", '"ends_at": "June"', "with fresh data")
        assert row_with(ui, "▸", "json.endsAt", "string", "renamed to ends_at")
        assert row_with(ui, "json.total", "number", "string") and '"k20"' not in ui.text
        await ui.press("n y")
        assert ui.app.clipboard == "step 1: json.total was number, now string"
        await ui.press("!")
        await ui.loses("with fresh data")
        await ui.press("X")
        await ui.sees("Accept the new shape", "Ignore this path", "learns json.ends_at")
        await ui.press("enter")
        await ui.sees("SAME", "No drift")
    assert (await asyncio.to_thread(world.cli, "diff", "job", "--run", "--strict")).code == 0


async def test_a_merge_is_shown_first_and_ignoring_is_undone(world, fetched):
    path = await fetched({"a": 1, "b": 1}, {"a": 1})
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4 i")
        await ui.sees("SAME", "gone (ignored)")
        await ui.press("u")
        await ui.sees("DRIFTED")
        await ui.press("m")
        await ui.sees("Merge run 2 into the baseline?", "step 1: json.b is gone")
        await ui.press("y")
        await ui.sees("SAME")
    text = (world.project / "job.baseline.json").read_text()
    assert '"json.b": "number, optional"' in text and "ignored" not in text


async def test_a_check_on_a_renamed_field_follows_it(world, fetched):
    path = await fetched({"total": 3}, {"count": 3}, bullets=["bind: total = json.total"])
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.sees("1 drift", "json.total seems renamed to count, so the bind of total fails")
        await ui.press("X y")
        await ui.sees("run 3", "PASSED")
    assert "total = json.count" in path.read_text()


async def test_a_check_that_cannot_be_rewritten_can_be_dropped(world, fetched):
    path = await fetched({"a": 1, "b": 1}, {"b": 1}, bullets=["assert: status == 200", "assert: json.a == 1"])
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4 X")
        await ui.sees("The check cannot be rewritten", "Drop the check")
        await ui.press("down down enter y")
        await ui.sees("run 3", "PASSED")
    assert "json.a" not in path.read_text() and world.cli("diff", "job", "--strict").code == 0


async def test_the_sides_are_searched_inside_folds_and_the_result_opens_in_place(world, fetched):
    path = await fetched(BEFORE, BEFORE | {"total": "4"})
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("4")
        await ui.sees("30 fields")
        await ui.press("enter")
        await ui.type("/k17")
        await ui.sees('"k17": 17', "1 of 1")
        await ui.press("enter y")
        assert ui.app.clipboard == '"k17": 17'
        await ui.press("escape t")
        await ui.until(lambda: ui.app.view.pane is ui.app.view.viewer)
        await ui.press("C")
        await ui.until(lambda: ui.app.clipboard.startswith("curl"))
        await ui.move_to("owner")
        await ui.press("a")
        await ui.sees("The skill has changed since this run", "1 drift")
        assert "assert: json.owner" in path.read_text() and ui.app.stage.current == "diff"
        await ui.press("escape")
        await ui.sees('"total": "4"')


async def test_a_step_with_no_baseline_says_so(world, web, fetched):
    path = await fetched(BEFORE)
    url = {"url": web.url + "/"}
    world.skill(
        step("http.get", url, "assert: status == 200"),
        step("http.head", url),
        step("http.get", {"url": web.url + "/?b"}, "assert: status == 201"),
    )
    await asyncio.to_thread(world.cli, "run", "job")
    async with workbench(world.project, skill=path) as ui:
        await ui.press("4")
        await ui.until(lambda: row_with(ui, "2 http.head", "no baseline yet"))


async def test_a_field_that_moved_is_one_drift_and_shows_where_it_went(world):
    name = "nightly-warehouse-inventory-fukuoka-reconciliation-report"
    checks = "assert: json.total is number", "bind: total = json.total"
    path = world.skill(step("get_data", {}, *checks), name=name)
    for answer in ({"total": 42, "a": 1, "b": 2}, {"summary": {"total": 43}, "a": 1, "b": 2}):
        world.answers(get_data=answer)
        await asyncio.to_thread(world.spawn("run", name).communicate)
    async with workbench(world.project, skill=path, size=(100, 24)) as ui:
        await ui.press("4")
        await ui.sees(name, "1 drift ", "It also fails total = json.total", '"total": 43')
