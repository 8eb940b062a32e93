"""`--only` and `--up-to`."""

import pytest

from reelier_tui.replay.options import Options, Writes
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner, finish
from tests.support.world import step, write

READ = step("get_data", {}, "bind: found = json")


def test_a_step_runs_alone_with_the_binds_of_the_latest_run_that_had_them(world):
    world.skill(READ, step("get_echo", {"id": "{{found.id|json}}"}), front="format: 2\n")
    for value in (1, 2):
        world.answers(get_data={"id": value, "token": "abcdef0123456789abcdef"})
        world.run()
    world.answers(get_data={"id": 3})
    for _ in range(2):
        ran = world.run("--only", 2)
        assert (ran.code, ran.json["partial"], ran.json["bindsFrom"]) == (0, True, [2])
    assert world.calls[4:] == [("get_echo", {"id": 2})] * 2
    assert "with the binds of run 2" in world.cli("run", "job", "--only", 2).out


def test_the_binds_of_pages_and_loops_are_as_they_were(world):
    bullets = ("each: size in sizes", "pages: page from 1", "bind: ids = all json.items[*].id")
    paged = step("get_page", {"total": "{{size|json}}", "page": "{{page|json}}"}, *bullets)
    world.skill(paged, step("get_echo", {"ids": "{{ids|json}}"}))
    world.run("--var", "sizes=[12, 0, 1]")
    whole = world.calls[-1]
    assert (world.run("--only", 2).code, world.calls[-2:]) == (0, [whole, whole])


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (None, "has not run yet"),
        ("not JSON", "missing from run 1, in which step 1 failed"),
        ({"password": "hunter2hunter2"}, "masked or null in run 1"),
    ],
)
def test_a_masked_or_missing_bind_fails_the_step(world, answer, said):
    world.skill(READ, step("get_echo", {"word": "{{found.password}}"}), front="format: 2\n")
    if answer:
        world.answers(get_data=answer)
        world.run()
    before = world.calls
    ran = world.run("--only", 2)
    assert (ran.code, world.calls) == (1, before)
    assert said in ran.step(2)["failures"][0]


@pytest.mark.parametrize("looped", [False, True])
async def test_a_write_with_old_binds_goes_only_after_a_person_has_seen_it(world, looped):
    world.answers(get_data=[5])
    note = ({"n": "{{n|json}}"}, "each: n in found, max 3") if looped else ({"n": "{{found[0]|json}}"},)
    world.skill(READ, write("add_note", *note), front="format: 2\n")
    project, seen = Project(world.project), []

    class Person:
        def __init__(self, typed):
            self.typed = typed

        async def confirm(self, step, args, why):
            seen.append((args, why))
            return self.typed

    async def run(person, **options):
        async with Runner(project, person) as runner:
            return (await finish(runner.replay(find_skill(project, "job"), Options(**options)))).record

    await run(None)
    for person in (None, Person("")):
        assert not (await run(person, only=2, writes=Writes(True))).passed
    assert "add_note" not in world.called
    assert (await run(Person("add_note"), only=2, writes=Writes(True))).passed
    assert world.calls[1:] == [("add_note", {"n": 5})]
    assert seen[-1] == ({"calls": [{"n": 5}]} if looped else {"n": 5}, "a write with the binds of run 1")


@pytest.mark.parametrize("flag", ["--only", "--up-to"])
def test_a_partial_run_is_no_baseline_and_no_last_success(world, flag):
    world.skill(step("get_echo"), step("get_echo", {"since": "{{last_success}}"}))
    ran = world.run(flag, 1)
    assert (ran.code, ran.json["partial"], ran.outcomes[1]) == (0, True, "skipped")
    assert not (world.project / ".reelier" / "baselines").exists()
    assert "no earlier run has passed" in " ".join(world.run().err.split())
    assert "has no step 3" in world.run(flag, 3).err
