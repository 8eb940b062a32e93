import asyncio

from tests.support.world import step, write
from tests.tui.driving import workbench

OK = "assert: status == 200"


async def test_a_run_ends_in_its_receipt_and_servers_stay_warm(world):
    world.configure(env={"MOOD": "calm"})
    path = world.skill(step("get_env", {"name": "MOOD"}, OK), step("get_data"), write("add_note", {}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("PASSED", "1 passed, 0 failed, 1 unchecked, 1 skipped", "0 tokens")
        await ui.press("home")
        for shown in ("✓ status == 200", '"name": "MOOD"', '"value": "calm"', "using calm"):
            await ui.sees(shown)
            await ui.press("]")
        await ui.press("r")
        await ui.sees("job, run 2")
    assert len(world.pids) == 1 and world.called == ["get_env", "get_data"] * 2


async def test_it_asks_for_inputs_and_grants_and_no_means_nothing_runs(world):
    world.configure(in_project=True)
    path = world.skill(step("get_echo", {"who": "{{who}}"}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("Input who")
        await ui.press("A n a enter")
        await ui.sees("This needs your grant")
        await ui.press("n")
        await ui.sees("NOT RUN")
        assert world.pids == []
        await ui.press("r")
        await ui.sees("This needs your grant")
        await ui.press("y")
        await ui.sees("PASSED")
        await ui.press("v ctrl+u B o enter r")
        await ui.sees("job, run 2")
    assert world.calls == [("get_echo", {"who": "Ana"}), ("get_echo", {"who": "Bo"})]


async def test_writes_are_allowed_narrowly_and_a_destructive_step_needs_its_name(world):
    path = world.skill(
        write("add_note", {}, OK), write("get_and_bump", {}, OK), step("delete_note", {"id": 7}, effect="destructive")
    )
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w space enter")
        await ui.sees("WRITES: test:add_note")
        await ui.press("r")
        await ui.sees("job, run 1")
        assert world.called == ["add_note"]
        await ui.press("w")
        await ui.sees("READ-ONLY")
        await ui.press("w down down down down space enter r")
        await ui.sees("Confirm this one call", '"id": 7')
        await ui.press("y enter")
        await ui.sees("esc skips the step")
        assert "delete_note" not in world.called
        await ui.press("ctrl+u")
        await ui.type("delete_note")
        await ui.press("enter")
        await ui.sees("job, run 2")
    assert world.called == ["add_note", "add_note", "get_and_bump", "delete_note"]


async def test_a_cancelled_write_holds_the_next_until_it_is_acknowledged(world):
    async with workbench(world.project, skill=world.skill(write("add_hang"))) as ui:
        await ui.press("w space enter r")
        await ui.until(lambda: world.called)
        await ui.press("c")
        await ui.sees("ABORTED", "Writes are held")
        await ui.press("! y")
        await ui.loses("Writes are held")


async def test_quitting_in_a_run_leaves_its_receipt(world):
    async with workbench(world.project, skill=world.skill(step("get_data", {}, OK), step("get_hang"))) as ui:
        await ui.press("r")
        await ui.until(lambda: len(world.called) == 2)
        await ui.press("q")
    (record,) = world.records()
    assert not record["passed"] and record["steps"][0]["outcome"] == "passed"


async def test_stepping_pausing_progress_and_running_up_to_a_step(world):
    path = world.skill(step("get_data", {}, OK), step("get_slowly", {"ticks": 8}, OK), step("get_echo", {}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 n")
        await ui.sees("PAUSED", "step 2 of 3")
        assert world.called == ["get_data"]
        await ui.press("space")
        await ui.sees("busy")
        await ui.sees("3 passed")
        await ui.press("home R")
        await ui.sees("job, run 2", "1 passed", "PASSED (PARTIAL RUN)", " partial")
    assert world.called == ["get_data", "get_slowly", "get_echo", "get_data"]


async def test_each_save_replays_the_reads_only(world):
    path = world.skill(step("get_data", {}, OK), write("add_note"))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 w space enter a")
        await ui.sees("on each save", "WRITES")
        world.skill(step("get_echo", {}, OK), write("add_note"))
        await ui.sees("job, run 1")
    assert world.called == ["get_echo"]


async def test_a_run_from_another_terminal_shows_and_old_receipts_reopen(world):
    path = world.skill(step("get_data", {}, "assert: json.n == 1"))
    world.answers(get_data={"n": 1})
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3")
        await ui.sees("not run yet")
        await asyncio.to_thread(world.spawn("run", "job").communicate)
        await ui.sees("job, run 1", "PASSED")
        world.answers(get_data={"n": 2})
        await asyncio.to_thread(world.spawn("run", "job").communicate)
        await ui.sees("job, run 2", "FAILED", "got 2", "job.skill.md:11")
        await ui.press("left down")
        await ui.sees("job, run 1", "PASSED", '"n": 1')


async def test_items_and_outputs_show_and_are_copied_and_saved(world):
    world.answers(get_data={"rows": [{"id": "a1", "sum": "=1+1"}, {"id": "b2", "sum": "3"}]})
    first = step("get_data", {}, "bind: rows = json.rows", "bind: ids = all json.rows[*].id", OK)
    each = step("get_echo", {"id": "{{id}}"}, "each: id in ids", OK)
    async with workbench(world.project, skill=world.skill(first, each, after="\n## Output\n\n- rows\n")) as ui:
        await ui.press("r")
        await ui.sees("rows  2 rows", "a1  =1+1", "×2")
        await ui.press("y")
        assert "| a1 | =1+1 |" in ui.app.clipboard
        await ui.press("s enter")
        await ui.sees("Saved job-1.csv")
        await ui.press("]")
        await ui.sees('✓ id = "b2"')
    assert (world.project / "job-1.csv").read_text() == "id,sum\na1,'=1+1\nb2,3\n"


async def test_keep_going_runs_the_steps_after_a_failure(world):
    async with workbench(world.project, skill=world.skill(step("get_fail"), step("get_data", {}, OK))) as ui:
        await ui.press("3 g r")
        await ui.sees("1 passed, 1 failed")


async def test_nothing_ticked_allows_nothing_and_a_write_is_asked_for_its_words_each_time(world):
    async with workbench(world.project, skill=world.skill(write("add_note", {"text": "{{words}}"}))) as ui:
        await ui.press("w enter")
        await ui.sees("writes stay off", "READ-ONLY")
        await ui.press("w space enter")
        for number, word in enumerate("ab", 1):
            await ui.press("r")
            await ui.sees("Input words")
            await ui.press(f"{word} enter")
            await ui.sees(f"job, run {number}")
    assert world.calls == [("add_note", {"text": "a"}), ("add_note", {"text": "b"})]


async def test_a_backfill_is_listed_by_its_day_in_the_skills_zone(world):
    path = world.skill(step("get_echo", {"day": "{{today}}"}), front="timezone: Asia/Tokyo\n")
    assert (await asyncio.to_thread(world.run, "--as-of", "2026-03-09")).code == 0
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3")
        await ui.sees("History", "  as of 09 Mar")
        await ui.press("4")
        await ui.sees("run 1, as of 09 Mar")
        await ui.press("c")
        await ui.sees("Which run", "  as of 09 Mar")
