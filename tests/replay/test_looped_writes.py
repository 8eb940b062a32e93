"""A write under `each`: judged whole, sent in order, and never twice."""

import json
import random
import time

import pytest

from tests.support.world import step, wait_for, write

ISSUES = [{"number": n, "title": f"t{n}"} for n in (7, 8, 9)]


def closing(world, issues=ISSUES, *more, limit=5, args=None, tool="add_note"):
    world.answers(get_data=issues)
    args = args or {"n": "{{issue.number|json}}", "text": "{{issue.title}}"}
    world.skill(
        step("get_data", {}, "bind: issues = all json[*]"),
        write(tool, args, f"each: issue in issues, max {limit}", *more),
    )


def notes(world):
    return [args["n"] for name, args in world.calls if name == "add_note"]


def states(step):
    return [item["writeState"] for item in step.get("itemWrites", ())]


def test_each_item_is_sent_once_and_in_order(world):
    closing(world)
    ran = world.run("--allow-writes")
    assert (ran.code, notes(world), states(ran.step(2))) == (0, [7, 8, 9], ["sent"] * 3)
    assert ran.step(2)["itemWrites"][0]["item"] == 'issue.number = 7, issue.title = "t7"'


def test_an_empty_list_passes(world):
    closing(world, [])
    assert world.run("--allow-writes").outcomes[1] == "passed"


@pytest.mark.parametrize(
    ("issues", "said"),
    [(ISSUES * 2, "has 6 items, more than max 5"), ([*ISSUES, {"number": 1}], "the field title is missing")],
)
def test_none_is_sent_unless_all_can_be(world, issues, said):
    closing(world, issues)
    ran = world.run("--allow-writes")
    assert (ran.code, notes(world)) == (1, [])
    assert said in ran.step(2)["failures"][0]


def test_none_is_sent_if_one_turns_destructive(world):
    closing(
        world, [{"number": 1, "title": "x"}, {"number": 2, "title": "DROP TABLE t"}], args={"sql": "{{issue.title}}"}
    )
    ran = world.run("--allow-writes")
    assert (ran.code, world.called) == (2, ["get_data"])
    assert "item 2" in ran.json["reason"]


def test_it_stops_at_the_first_failure(world):
    closing(world, [ISSUES[0], {"number": 8, "title": "refuse"}, ISSUES[2]])
    ran = world.run("--allow-writes")
    assert (ran.code, notes(world), states(ran.step(2))) == (1, [7, 8], ["sent", "sent", "not sent"])


def test_it_stops_at_a_write_that_may_have_happened(world, web):
    url = web.url + "/x?status={{code}}"
    world.skill(write("http.post", {"url": url}, "each: code in codes, max 5"))
    ran = world.run("--allow-writes", "--var", "codes=[200, 504, 200]")
    assert (ran.code, states(ran.step(1))) == (1, ["sent", "may have happened", "not sent"])
    assert "for code = 504" in world.run("--allow-writes", "--var", "codes=[200]").json["reason"]


def test_skipped_or_dry_it_lists_its_calls(world):
    closing(world)
    assert world.run("--dry-run").step(2)["calls"] == []
    calls = [{"n": issue["number"], "text": issue["title"]} for issue in ISSUES]
    skipped = world.run().step(2)
    assert [item["args"] for item in skipped["itemWrites"]] == calls
    assert (skipped["outcome"], states(skipped), notes(world)) == ("skipped", ["not sent"] * 3, [])
    assert '{"n": 9, "text": "t9"}' in world.cli("run", "job").out
    dry = world.run("--dry-run", "--allow-writes").step(2)
    assert [call["args"] for call in dry["calls"]] == calls
    assert dry["notes"][-1] == "with the results of run 2, it would make 3 calls"


def test_a_condition_on_the_item_chooses_before_max_is_counted(world):
    closing(world, ISSUES, "when: issue.number > 7", limit=2)
    assert (world.run("--allow-writes").code, notes(world)) == (0, [8, 9])


def test_each_call_has_its_own_uuid(world):
    closing(world, args={"n": "{{run.uuid}}", "again": "{{run.uuid}}", "at": "{{run.project}}"})
    world.run("--allow-writes")
    assert len(set(notes(world))) == 3
    assert world.calls[1][1] == {"n": notes(world)[0], "again": notes(world)[0], "at": str(world.project)}


def test_a_secret_field_of_an_item_is_masked_where_it_was_read(world, web):
    world.answers(get_data=[{"name": "a", "value": "plain-looking-words"}])
    args = {"url": web.url + "/{{account.name}}", "headers": {"Authorization": "Bearer {{account.value}}"}}
    world.skill(step("get_data", {}, "bind: found = json"), write("http.post", args, "each: account in found, max 3"))
    assert world.run("--allow-writes", "--trust").code == 0
    assert web.seen[0].headers["authorization"] == "Bearer plain-looking-words"
    stored = "".join(path.read_text() for path in (world.project / ".reelier").rglob("*.json*"))
    assert "plain-looking" not in stored


@pytest.mark.parametrize("seed", range(4))
def test_after_a_kill_each_logged_item_is_in_one_record_and_none_goes_again(world, seed):
    rng = random.Random(seed)
    closing(world, [{"number": n} for n in range(40)], limit=40, args={"n": "{{issue.number|json}}", "seconds": 0.02})
    with world.spawn("run", "job", "--allow-writes") as process:
        after = rng.randrange(1, 8)
        wait_for(lambda: len(notes(world)) >= after)
        time.sleep(rng.random() * 0.02)
        process.kill()
    wait_for(lambda: not world.alive)
    logged = notes(world)
    again = world.run("--allow-writes")
    assert (again.code, notes(world)) == (2, logged)
    items = [item for record in world.records() for item in record["steps"][1].get("itemWrites", ())]
    sent = [item["args"]["n"] for item in items if item["writeState"] == "sent"]
    unsure = [item["args"]["n"] for item in items if item["writeState"] == "may have happened"]
    assert logged in (sent, sent + unsure), json.dumps(items)
    assert len(unsure) == 1
