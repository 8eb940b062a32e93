import asyncio
import re
import threading

from textual.color import Color

from reelier_tui.replay.options import Options, Writes
from reelier_tui.tui.messages import ShowRun
from reelier_tui.tui.views.replay import view
from tests.support.web import Web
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
        await ui.sees("✓ status == 200", '"name": "MOOD"', '"calm"', "Request: get_env", "Response: 200")
        await ui.press("]")
        await ui.sees("using calm")
        await ui.press("r")
        await ui.sees("job, run 2")
    assert len(world.pids) == 1 and world.called == ["get_env", "get_data"] * 2


async def test_it_asks_for_inputs_and_grants_and_no_means_nothing_runs(world):
    world.configure(in_project=True)
    path = world.skill(step("get_echo", {"who": "{{who}}"}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("Inputs of")
        await ui.press("A n a enter")
        await ui.sees("This needs your grant")
        await ui.press("n")
        await ui.sees("NOT RUN")
        assert world.pids == []
        await ui.press("r")
        await ui.sees("This needs your grant")
        await ui.press("y")
        await ui.sees("PASSED")
        await ui.press("I ctrl+u B o enter r")
        await ui.sees("job, run 2")
    assert world.calls == [("get_echo", {"who": "Ana"}), ("get_echo", {"who": "Bo"})]


async def test_writes_are_allowed_narrowly_and_a_destructive_step_needs_its_name(world):
    path = world.skill(
        write("add_note", {}, OK), write("get_and_bump", {}, OK), step("delete_note", {"id": 7}, effect="destructive")
    )
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w down enter")
        await ui.sees("WRITES: test:add_note")
        await ui.press("r")
        await ui.sees("job, run 1")
        assert world.called == ["add_note"]
        await ui.press("w")
        await ui.sees("READ-ONLY")
        await ui.press("w end enter enter r")
        await ui.sees("Confirm this one call", '"id": 7')
        await ui.press("y enter")
        await ui.sees("not yet its name")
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
        await ui.press("escape")
        await ui.sees("ABORTED", "Writes are held")
        await ui.press("ctrl+a y")
        await ui.loses("Writes are held")


async def test_quitting_in_a_run_leaves_its_receipt(world):
    async with workbench(world.project, skill=world.skill(step("get_data", {}, OK), step("get_hang"))) as ui:
        await ui.press("r")
        await ui.until(lambda: len(world.called) == 2)
        await ui.press("q y")
    (record,) = world.records()
    assert not record["passed"] and record["steps"][0]["outcome"] == "passed"


async def test_stepping_pausing_progress_and_running_up_to_a_step(world):
    path = world.skill(step("get_data", {}, OK), step("get_slowly", {"ticks": 8}, OK), step("get_echo", {}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 >")
        await ui.sees("PAUSED", "step 2 of 3")
        assert world.called == ["get_data"]
        await ui.press("space")
        await ui.sees("busy")
        await ui.sees("3 passed")
        await ui.press("home }")
        await ui.sees("job, run 2", "1 passed", "PASSED (PARTIAL RUN)", " partial")
    assert world.called == ["get_data", "get_slowly", "get_echo", "get_data"]


async def test_each_save_replays_the_reads_only(world):
    path = world.skill(step("get_data", {}, OK), write("add_note"))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 w space enter ctrl+w")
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
        await ui.sees("job, run 1", "PASSED", "✓ json.n == 1")


async def test_items_and_outputs_show_and_are_copied_and_saved(world):
    world.answers(get_data={"rows": [{"id": "a1", "sum": "=1+1"}, {"id": "b2", "sum": "3"}]})
    first = step("get_data", {}, "bind: rows = json.rows", "bind: ids = all json.rows[*].id", OK)
    each = step("get_echo", {"id": "{{id}}"}, "each: id in ids", OK)
    async with workbench(world.project, skill=world.skill(first, each, after="\n## Output\n\n- rows\n")) as ui:
        await ui.press("r")
        await ui.sees("rows: 2 rows", "=1+1", "×2")
        await ui.press("y")
        assert "| a1 | =1+1 |" in ui.app.clipboard
        await ui.press("ctrl+s enter")
        await ui.sees("Saved job-1.csv")
    assert (world.project / "job-1.csv").read_text() == "id,sum\na1,'=1+1\nb2,3\n"


async def test_keep_going_runs_the_steps_after_a_failure(world):
    async with workbench(world.project, skill=world.skill(step("get_fail"), step("get_data", {}, OK))) as ui:
        await ui.press("3 ctrl+g r")
        await ui.sees("1 passed, 1 failed")


async def test_enter_alone_never_allows_writes_everywhere_and_a_write_is_asked_for_its_words_each_time(world):
    async with workbench(world.project, skill=world.skill(write("add_note", {"text": "{{words}}"}))) as ui:
        await ui.press("w end enter")
        await ui.sees("[x] Everywhere", "READ-ONLY")
        await ui.press("escape w enter")
        for number, word in enumerate("ab", 1):
            await ui.press("r")
            await ui.sees("Inputs of")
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
        await ui.press("D")
        await ui.sees("Which run", "  as of 09 Mar")


def green(ui):
    """The texts under the header that are green."""
    good = Color.parse(ui.app.theme_variables["text-success"]).rich_color
    strips = ui.app.screen._compositor.render_strips()[1:]
    return [part.text for strip in strips for part in strip if part.style and part.style.color == good]


async def test_a_run_that_passed_and_drifted_is_never_green(world, monkeypatch):
    path = world.skill(step("get_data", {}, OK))
    world.answers(get_data={"total": 1})
    await asyncio.to_thread(world.spawn("run", "job").communicate)
    world.answers(get_data={"total": [1]})
    judging, verdict = threading.Event(), view.run_verdict
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3")
        await ui.sees("PASSED")
        monkeypatch.setattr(view, "run_verdict", lambda *run: judging.wait(30) and verdict(*run))
        await ui.press("r")
        await ui.sees("job, run 2", "COMPARING")
        assert green(ui) == ["✓"] and "PASSED" not in ui.text, "only run 1 in the history is green"
        judging.set()
        await ui.sees("≠ DRIFTED", "≠  1 get_data", "≠  2 ", "Step 1: total was number", "d shows the drift")
        assert green(ui) == ["✓"] and "PASSED" not in ui.text
        await ui.press("% y")
        await ui.sees("Copied the receipt", "≠ Its results drifted")
        assert "drifted from the baseline" in ui.app.clipboard


async def test_a_run_shows_from_another_view_and_its_step_moves(world):
    async with workbench(world.project, skill=world.skill(step("get_data"), step("get_hang")), size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("step 2 of 2")
        seen = set()
        await ui.until(
            lambda: seen.update(line.count("━") for line in ui.lines if "get_hang  " in line) or len(seen) > 2
        )
        await ui.press("1")
        await ui.until(lambda: "1/2" in ui.lines[0] and "Sessions" in ui.lines[1])


async def test_a_response_is_asserted_on_in_place_also_after_its_step_has_moved(world):
    world.answers(get_data={"total": 7})
    path = world.skill(step("get_data", {}, OK))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("PASSED")
        world.skill(step("get_echo", {}, OK), step("get_data", {}, OK))
        await ui.press("2 3 t /")
        await ui.type("total")
        await ui.press("enter a")
        await ui.sees("Asserts json.total", "job, run 1")
    assert "assert: json.total" in path.read_text().partition("### Step 2")[2]


async def test_a_skipped_write_shows_its_filled_call_with_no_secret(world, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "hunter2-hunter2-hunter2")
    world.answers(get_data={"id": "n-17"})
    args = {"id": "{{id}}", "note": "{{env.NOTES_TOKEN}}"}
    path = world.skill(
        step("get_data", {}, "bind: id = json.id"), write("add_note", args), write("add_note", {"to": "{{who}}"})
    )
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("It would make 1 call to add_note on test", 'id "n-17"', "2 writes not sent. w allows writes")
        assert "hunter2" not in ui.text
        await ui.press("down")
        await ui.sees('to "{{who}}"')
        await ui.press("w space enter ~")
        await ui.sees("job, run 2", "Writes are on now")
    assert world.called == ["get_data"] * 2
    assert not any("hunter2" in one.read_text() for one in (world.project / ".reelier").rglob("*.json*"))


async def test_show_run_opens_on_the_call_that_failed(world):
    loop = step("get_echo", {"id": "{{id}}"}, "each: id in ids", 'assert: json.id != "b"')
    path = world.skill(loop, step("get_data"), before='## Inputs\n\n- ids = ["a", "b", "c"]\n\n')
    await asyncio.to_thread(world.spawn("run", "job").communicate)
    async with workbench(world.project, skill=path) as ui:
        await ui.app.view.send(ShowRun())
        await ui.sees("FAILED", '✗ failed  id = "b"', '"id": "b"')
        assert any("▸" in line and 'id "b"' in line for line in ui.lines)


async def test_while_a_skill_runs_no_other_is_edited_from_its_results(world):
    world.answers(get_data={"total": 7})
    other = world.skill(step("get_data"), name="other")
    path = world.skill(step("get_data", {}, OK), step("get_hang"))
    before = other.read_text()
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("step 2 of 2")
        await ui.press("2")
        ui.app.state.current = other
        await ui.press("3 up t /")
        await ui.type("total")
        await ui.press("enter a")
        await ui.sees("Asserts json.total")
        await ui.press("escape escape")
        await ui.sees("RUNNING", "esc cancel")
    assert other.read_text() == before and "assert: json.total" in path.read_text()


async def test_an_http_response_is_copied_as_curl_and_a_huge_one_is_searched(world):
    with Web() as web:
        web.answers["/big"] = {"rows": [{"id": n, "text": "x" * 90} for n in range(50_000)] + [{"id": "needle"}]}
        path = world.skill(step("http.get", {"url": f"{web.url}/big"}, OK))
        async with workbench(world.project, skill=path, size=(80, 24)) as ui:
            await ui.press("r")
            await ui.sees("PASSED", "5.8 MB")
            await ui.press("t C")
            assert ui.app.clipboard.startswith("curl") and f"{web.url}/big" in ui.app.clipboard
            await ui.press("/")
            await ui.type("needle")
            await ui.sees("rows.50000.id")


async def test_writes_are_said_to_be_on_only_where_they_cover_the_unsent_ones(world):
    with Web() as web:
        post = write("http.post", {"url": f"{web.url}/notes", "body": "hello"})
        async with workbench(world.project, skill=world.skill(write("add_note"), post)) as ui:
            await ui.press("w down enter r")
            await ui.sees("1 write not sent. r sends those that are allowed", "It would make 1 call to http.post")
            await ui.press("w w down down space enter")
            await ui.sees("Writes are on now")
        assert web.seen == []


async def test_on_a_small_screen_the_failed_checks_lead_and_titles_keep_their_start(world):
    world.answers(get_data={"a": 1, "b": 2})
    path = world.skill(
        step("get_data", {}, OK, "assert: json.a == 1", "assert: json.a == 8", "assert: json.b == 9"),
        *(step("get_echo") for _ in range(5)),
    )
    titles = iter(
        ["Find the open issues of the platform team that nobody has touched", *(f"{'Echo ' * 12}{n}" for n in "ABCDE")]
    )
    path.write_text(re.sub(r"(### Step \d+ . ).*", lambda found: found[1] + next(titles), path.read_text()))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("FAILED", "✗ json.a == 8", "got 1", "✗ json.b == 9", "got 2", "d shows what changed")
        await ui.sees("✗  1 Find the open issues of the", "Echo A", "Echo E")


async def test_a_run_that_could_not_reach_its_server_opens_on_that_and_not_on_its_writes(world):
    world.configure(test={"command": str(world.project / "absent")})
    path = world.skill(step("get_data", {}, OK), write("add_note"))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("ABORTED", "▸ ○  1")


async def test_turning_writes_off_stops_a_run_that_would_still_send_one(world):
    path = world.skill(step("get_data", {}, OK), write("add_note", {}, OK))
    async with workbench(world.project, skill=path, options=Options(writes=Writes(everywhere=True))) as ui:
        await ui.press("3 >")
        await ui.sees("PAUSED")
        await ui.press("w")
        await ui.sees("READ-ONLY", "job, run 1", "so job is cancelled")
    assert world.called == ["get_data"]


async def test_no_write_goes_with_its_old_arguments_while_an_edit_is_not_kept(world):
    path = world.skill(write("add_note", {"text": "old"}, OK))
    async with workbench(world.project, skill=path, options=Options(writes=Writes(everywhere=True))) as ui:
        await ui.sees("text: old")
        await ui.press("down = x enter 3 r")
        await ui.sees("has an edit that is not kept")
    assert not world.called


async def test_a_passing_run_names_its_open_questions_and_a_copied_output_its_mask(world):
    world.answers(get_data={"password": "Zx9Qw7Er5Tk2Lm8Np4"})
    path = world.skill(step("get_data", {"day": "2026-03-11", "token": "ghp_" + "a1B2c3D4e5F6" * 3}, OK))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("PASSED", "open question", "2 shows")
        await ui.press("O y")
        await ui.sees("Copied the output", "A secret was masked")
