"""`when` and `open`, and what a loop over records gives."""

import pytest

from tests.support.world import step, write


def alerting(world, count, *more):
    world.answers(get_data={"count": count})
    world.skill(
        step("get_data", {}, "bind: count = json.count"),
        write("add_note", {"n": "{{count|json}}"}, "when: count > 0", "bind: note = json.n", *more),
        step("get_echo", {"note": "{{note}}"}),
        step("get_echo", {}),
    )


@pytest.mark.parametrize("flags", [(), ("--allow-writes",)])
def test_a_false_condition_skips_the_step_and_those_that_need_it(world, flags):
    alerting(world, 0)
    ran = world.run(*flags)
    assert (ran.code, world.called) == (0, ["get_data", "get_echo"])
    assert [(step["skipCause"], step["reason"]) for step in ran.json["steps"][1:3]] == [
        ("when", "when count > 0 is false"),
        ("when", "needs step 2, which is skipped"),
    ]


def test_a_true_condition_lets_it_run(world):
    alerting(world, "3")
    assert (world.run("--allow-writes").code, len(world.called)) == (0, 4)


def test_a_condition_that_cannot_be_decided_fails_the_step(world):
    alerting(world, "many")
    ran = world.run("--allow-writes")
    assert (ran.code, ran.step(2)["fault"], world.called) == (1, "when", ["get_data"])


def test_a_run_with_nothing_due_passes(world):
    world.skill(write("add_note", {}, "when: n > 0"))
    assert (world.run("--allow-writes", "--var", "n=0").code, world.called) == (0, [])


def test_nothing_due_moves_last_success_only_where_writes_were_allowed(world):
    world.skill(step("get_echo", {"since": "{{last_success|date}}"}), write("add_note", {}, "when: n > 0"))
    world.run("--allow-writes", "--var", "n=1", "--var", "last_success=2026-01-01", "--as-of", "2026-02-01")
    world.run("--allow-writes", "--var", "n=0", "--as-of", "2026-03-01")
    world.run("--var", "n=0", "--as-of", "2026-04-01")
    world.run("--allow-writes", "--var", "n=0", "--as-of", "2026-05-01")
    assert world.calls[-1][1] == {"since": "2026-03-01"}


@pytest.mark.parametrize(("subject", "said"), [("n", "what should n be?"), ("(when)", "when should it be sent?")])
def test_an_open_write_stops_the_run_before_step_one(world, subject, said):
    alerting(world, 3, f"open: {subject}")
    ran = world.run("--allow-writes")
    assert (ran.code, world.pids, world.records()) == (2, [], [])
    assert f"step 2 would write, and has an open question: {said}" in " ".join(ran.err.split())
    assert f"an answer for step 2: {said}" in world.run("--dry-run", "--allow-writes").json["needs"]
    assert world.run().code == world.run("--allow-writes", "--up-to", 1).code == 0


def looping(world, output):
    repos = [{"name": "a", "owner": "x", "pulls": [{"n": 1}, {"n": 2}]}, {"name": "b", "owner": "y", "pulls": []}]
    world.answers(get_data=repos)
    world.skill(
        step("get_data", {}, "bind: repos = json"),
        step("get_echo", {"pulls": "{{repo.pulls|json}}"}, "each: repo in repos[*]", "bind: pulls = all json.pulls[*]"),
        after=f"\n## Output\n\n- {output}\n",
    )


def test_the_output_of_a_loop_is_one_table_with_the_item_beside_each_row(world):
    looping(world, "pulls: repo.name, n")
    assert world.cli("run", "job", "--output", "csv").out == "repo.name,n\na,1\na,2\n"
    assert "| a | 2 |" in world.cli("run", "job", "--output", "md").out


def test_an_output_may_be_a_path(world):
    looping(world, "total = pulls|flat[*].n|sum")
    assert world.cli("run", "job", "--output", "json").json == {"total": 3}
    looping(world, "repos[*].nmae")
    assert "the field nmae is missing" in world.run().step(1)["failures"][0]


def test_a_read_loop_takes_5000_items_unless_max_says_otherwise(world):
    world.skill(step("get_echo", {"n": "{{n|json}}"}, "each: n in numbers"))
    ran = world.run("--var", f"numbers={list(range(5001))}")
    assert (ran.code, world.called) == (1, [])
    assert "more than the 5,000" in ran.step(1)["failures"][0]
    assert world.run("--var", f"numbers={list(range(201))}").step(1)["items"] == 201
