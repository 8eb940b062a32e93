import pytest

from reelier_tui.replay.options import Options, Writes
from tests.support.world import step, write
from tests.tui.driving import workbench

SIZES = [(80, 24), (200, 50)]
LONG = "weekly-report-of-the-platform-team-{}-tickets-by-owner-and-priority"


def row(bench, name):
    """The table's line for a skill, as the screen shows it."""
    table = bench.app.view.list
    lines = (line[table.region.x : table.region.right] for line in bench.lines[table.region.y + 1 :])
    return next((line for line in lines if f" {name} " in line), "")


async def shows(bench, name, *texts):
    await bench.until(lambda: all(text in row(bench, name) for text in texts), f"{texts} in the row of {name}")


def listed(bench):
    return [found.file.name for found in bench.app.view.list.items]


async def skills(bench):
    await bench.press("2")
    await bench.until(lambda: bench.app.state.loaded and len(listed(bench)) == len(bench.app.state.skills))


async def run_all(bench, summary):
    await bench.press("R")
    await bench.sees(summary)


@pytest.mark.parametrize("size", SIZES)
async def test_among_thirty_skills_run_all_find_the_drift_repair_it_and_see_it_go_green(world, size):
    for n in range(29):
        world.skill(step("get_echo", {"n": n}, f"assert: json.n == {n}"), name=f"chore-{n:02}")
    world.skill(step("get_echo", {"a": 1}), step("get_echo", {"b": 2}), step("get_data"), name="triage")
    world.answers(get_data={"total": 7})
    async with workbench(world.project, size=size) as bench:
        await skills(bench)
        await run_all(bench, "Ran 30 skills: 30 passed.")
        world.answers(get_data={"total": "7"})
        await run_all(bench, "Ran 30 skills: 1 drifted, 29 passed. d shows why.")
        await shows(bench, "triage", "▸", "≠ DRIFTED", "✓≠", "3: total was number, now string")
        await bench.press("!")
        assert listed(bench) == ["triage"]
        await bench.press("enter")
        await bench.until(lambda: bench.app.stage.current == "diff")
        await bench.sees("was number, now string", '"7"')
        await bench.press("X")
        await bench.sees("Accept the new shape")
        await bench.press("enter")
        await bench.sees("SAME")
        await bench.press("escape")
        await shows(bench, "triage", "✓ SAME", "✓✓ ")
        await run_all(bench, "Ran 1 skill: 1 passed.")
        await shows(bench, "triage", "✓ SAME", "✓✓✓")
    assert len(world.pids) == 1


async def test_a_failed_check_is_repaired_from_the_table(world):
    world.skill(step("get_data", {}, 'assert: json.state == "open"'))
    world.answers(get_data={"state": "opened"})
    async with workbench(world.project) as bench:
        await skills(bench)
        await run_all(bench, "1 failed")
        await shows(bench, "job", "✗ FAILED", "1: json.state")
        await bench.press("d")
        await bench.until(lambda: bench.app.stage.current == "diff")
        await bench.sees("opened")
        await bench.press("X")
        await bench.until(lambda: bench.app.is_covered)
        await bench.press("y")
        await bench.until(lambda: len(world.records()) == 2)
        await bench.press("2")
        await shows(bench, "job", "✓ PASSED", "✗✓")


async def test_the_table_follows_a_run_and_a_freeze_of_any_skill_from_outside(world):
    world.skill(step("get_echo"), name="another")
    world.skill(step("get_data"))
    async with workbench(world.project) as bench:
        await skills(bench)
        for total in (1, "1"):
            world.answers(get_data={"total": total})
            bench.app.view.list.marked = {world.project / "job.skill.md"}
            await run_all(bench, "Ran 1 skill")
        await shows(bench, "job", "≠ DRIFTED")
        await bench.press("home")
        freeze = world.spawn("freeze", "job")
        freeze.communicate()
        assert freeze.returncode == 0
        await shows(bench, "job", "✓ PASSED")
        await shows(bench, "another", "▸", "not run")


async def test_run_all_asks_once_for_grants_and_says_why_a_skill_could_not_run(world):
    world.configure(in_project=True)
    for name in ("one", "two"):
        world.skill(step("get_echo"), name=name)
    world.skill(step("get_echo", {"who": "{{who}}"}), name="asking")
    (world.project / "bad.skill.md").write_text("no front matter")
    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await bench.press("R")
        await bench.sees("This needs your grant")
        await bench.press("n")
        await bench.sees("1 broken, 3 blocked, 0 passed")
        await shows(bench, "one", "! BLOCKED", "needs a grant: Start")
        assert not world.pids
        await bench.press("R")
        await bench.sees("This needs your grant")
        await bench.press("y")
        await bench.sees("1 broken, 1 blocked, 2 passed")
        await shows(bench, "asking", "! BLOCKED", "needs a value for who")
        await shows(bench, "bad", "✗ BROKEN")


async def test_run_all_sends_only_the_writes_that_were_ticked(world):
    for name in ("one", "two"):
        world.skill(step("get_echo"), write("add_note", {"text": name}), name=name)
    async with workbench(world.project, options=Options(writes=Writes(everywhere=True))) as bench:
        await skills(bench)
        await bench.press("R")
        await bench.sees("Tick each skill")
        await bench.press("escape")
        assert not world.calls
        await bench.press("R enter")
        await bench.sees("2 passed (2 without writes)")
        await shows(bench, "one", "reads only", "2: skipped: a write")
        assert "add_note" not in world.called
        await bench.press("R down space enter")
        await bench.sees("2 passed (1 without writes)")
    assert [args for name, args in world.calls if name == "add_note"] == [{"text": "two"}]


async def test_marked_skills_run_with_progress_and_escape_cancels_the_rest(world):
    world.skill(step("get_echo"), step("get_hang"), name="a-slow")
    for name in ("b-left", "c-next"):
        world.skill(step("get_data"), name=name)
    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await bench.press("space down space R")
        await shows(bench, "a-slow", "●", " 1/2")
        await shows(bench, "c-next", "●", "queued")
        await shows(bench, "b-left", "not run")
        await bench.press("x")
        await bench.sees("a-slow is running")
        await bench.press("escape")
        await bench.sees("Cancelled after 0 of 2 skills.")
        await shows(bench, "c-next", "not run")
    assert "get_data" not in world.called and world.records("a-slow")[0]["reason"] == "cancelled"


async def test_rename_duplicate_and_delete_are_undone_and_redone(world):
    path = world.skill(step("get_echo"))
    world.skill(step("get_data"), name="other")
    text = path.read_text()

    def on_disk():
        return sorted(path.name.partition(".")[0] for path in world.project.glob("*.skill.md"))

    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await run_all(bench, "2 passed")
        await bench.press("T")
        await bench.type("other")
        await bench.sees("other.skill.md has this name")
        await bench.press("enter 2 enter")
        await shows(bench, "other2", "▸", "✓ PASSED")
        await bench.press("& enter")
        await shows(bench, "other2-copy", "▸", "not run")
        await bench.press("* x")
        await bench.sees("Delete 3 skills?")
        await bench.press("y")
        await bench.sees("No skills yet", "Try the demo")
        assert on_disk() == []
        await bench.press("u")
        await shows(bench, "other2", "✓ PASSED")
        await bench.press("u u")
        await shows(bench, "job", "▸", "✓ PASSED")
        assert on_disk() == listed(bench) == ["job", "other"] and path.read_text() == text
        await bench.press("U U")
        assert on_disk() == listed(bench) == ["other", "other2", "other2-copy"]


async def test_a_skill_that_takes_a_deleted_ones_name_gets_none_of_its_edits_or_inputs(world):
    path = world.skill(step("get_echo", {"who": "{{who}}"}))
    world.skill(step("get_data", {"who": "{{who}}"}), name="other")
    texts = {path: path.read_text() for path in world.project.glob("*.skill.md")}
    async with workbench(world.project) as bench:
        await skills(bench)
        state = bench.app.state
        state.inputs.choose(state.open(path), {"who": "Ana"})
        await bench.press("tab T")
        await bench.type("Retitled")
        await bench.press("enter escape x y T")
        await bench.type("job")
        await bench.press("enter")
        await run_all(bench, "1 blocked")
        await bench.press("u")
        await bench.sees("Undid: rename other to job")
        await bench.press("u u")
        await bench.sees("Undid: retitle step 1")
        await run_all(bench, "1 blocked, 1 passed")
    assert {path: path.read_text() for path in texts} == texts and world.calls == [("get_echo", {"who": "Ana"})]


async def test_sorting_puts_the_worst_first_and_long_names_stay_apart(world):
    for kind in ("open", "done"):
        world.skill(step("get_echo"), name=LONG.format(kind))
    world.skill(step("get_fail"), name="zed")
    world.spawn("run", "zed").communicate()
    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await bench.sees("open-", "done-")
        await bench.press("s")
        await bench.sees("by state")
        assert listed(bench)[0] == "zed"
        await bench.press("enter")
        await bench.until(lambda: bench.app.stage.current == "replay")
        await bench.sees("it broke")


async def test_long_names_take_the_room_that_no_reason_needs(world):
    world.skill(step("get_echo"), name="inventory-of-fukuoka-port")
    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await shows(bench, "inventory-of-fukuoka-port", "not run")


async def test_a_long_name_keeps_what_tells_it_apart_when_it_stands_alone(world):
    for kind in ("open", "done"):
        world.skill(step("get_echo"), name=LONG.format(kind))
    async with workbench(world.project, size=(80, 24)) as bench:
        await skills(bench)
        await run_all(bench, "2 passed")
        await bench.press("/ d o n e enter")
        await bench.sees("1 of 2", "done-")
        await bench.press("4")
        await bench.sees("1 step compared", "done-")
