"""`diff` and `freeze`."""

import shutil

import pytest

from tests.support.world import step, write

OK = "assert: status == 200"
TICKETS = {"total": 2, "tickets": [{"key": "A-1", "owner": "ann"}, {"key": "A-2", "owner": "bo"}]}


@pytest.fixture
def job(world, web):
    web.answers["/"] = TICKETS
    return world.skill(step("http.get", {"url": web.url + "/"}, OK), write("http.post", {"url": web.url}))


def verdict(world, *flags):
    ran = world.cli("diff", "job", "--json", *flags)
    return ran.code, ran.json.get("verdict")


def test_fresh_data_is_the_same_and_a_changed_shape_has_drifted(world, web, job):
    assert "This run is the baseline itself" in world.cli("diff", "job", "--run").out
    web.answers["/"] = {"total": 1, "tickets": [{"key": "B-9", "owner": None}], "added": True}
    ran = world.cli("diff", "job", "--run", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["compared"]) == (0, "same", 1)
    assert [(s["n"], s["verdict"]) for s in ran.json["steps"]] == [(1, "same"), (2, "not compared")]
    web.answers["/"] = TICKETS | {"total": "2"}
    assert world.run().code == 0
    ran = world.cli("diff", "job")
    assert ran.code == 1
    assert '-   "total": 2' in ran.out and '+   "total": "2"' in ran.out and "step 1: json.total" in ran.out


def test_two_runs_that_fail_alike_have_drifted(world, web):
    world.skill(step("http.get", {"url": web.url + "/?status=503"}, OK))
    assert [verdict(world, "--run"), verdict(world, "--run"), verdict(world, "--against", 1)] == [(1, "drifted")] * 3


def test_it_cannot_tell_without_a_run_of_this_text_or_after_an_aborted_one(world, job):
    assert "has not run yet" in world.cli("diff", "job", "--json").json["error"]
    world.run()
    job.write_text(job.read_text() + "\nA note.\n")
    assert "has not run since it changed" in world.cli("diff", "job").err
    world.skill(step("get_data", server="absent"))
    assert [verdict(world, "--run"), verdict(world)] == [(2, None)] * 2
    world.skill(step("get_echo", {"a": "{{who}}"}))
    ran = world.cli("diff", "job", "--run", "--json")
    assert ran.code == 2 and "--var who=VALUE" in ran.json["error"] and ran.err.count("error:") == 1


def test_a_fresh_clone_needs_only_the_skill_and_its_baseline(world, web, job, monkeypatch):
    world.run()
    assert world.cli("freeze", "job").out == "Run 1 is now the baseline, job.baseline.json.\nNothing had drifted.\n"
    assert "ann" not in (world.project / "job.baseline.json").read_text()
    clone = world.home / "a clone é"
    shutil.copytree(world.project, clone, ignore=shutil.ignore_patterns(".reelier"))
    monkeypatch.chdir(clone)
    web.answers["/"] = {"total": 1, "tickets": [{"key": "A-1", "assignee": "ann"}]}
    ran = world.cli("diff", "job", "--run")
    assert ran.code == 1 and "json.tickets[*].owner" in ran.out
    web.answers["/"] = TICKETS
    assert verdict(world, "--run") == (0, "same")


def test_a_backfill_is_dated_in_the_skills_zone(world, web):
    world.skill(step("http.get", {"url": web.url}, OK), front="timezone: Asia/Tokyo\n")
    assert "run 1, as of 09 Mar with baseline" in world.cli("diff", "job", "--run", "--as-of", "2026-03-09").out


def test_against_takes_a_runs_number_or_id(world, web, job):
    world.run()
    web.answers["/"] = {"count": 2}
    second = world.run().json["id"]
    world.run()
    assert [verdict(world, "--against", run)[0] for run in (1, 2, second[:8], 9, "recording")] == [1, 0, 0, 2, 2]


def test_freeze_accepts_a_new_shape_and_merge_keeps_both(world, web, job):
    assert "no passing run" in world.cli("freeze", "job").err
    world.run()
    world.cli("freeze", "job")
    web.answers["/"] = {"tickets": TICKETS["tickets"], "next": "b"}
    assert verdict(world, "--run")[0] == 1
    world.cli("freeze", "job", "--merge")
    assert verdict(world)[0] == 0
    web.answers["/"] = TICKETS
    assert verdict(world, "--run")[0] == 0
    web.answers["/"] = TICKETS | {"total": "2"}
    assert verdict(world, "--run")[0] == 1
    world.cli("freeze", "job")
    assert verdict(world)[0] == 0


def test_freeze_says_when_it_passed_over_a_newer_run(world, web):
    world.skill(step("http.get", {"url": web.url + "/?status={{code}}"}, OK))
    world.run("--var", "code=200")
    world.run("--var", "code=500")
    assert "Run 2 is newer, but did not pass." in world.cli("freeze", "job").out


def test_a_baseline_with_merge_conflict_marks_is_named(world, job):
    world.run()
    (world.project / "job.baseline.json").write_text("<<<<<<< HEAD\n{}")
    ran = world.cli("diff", "job")
    assert ran.code == 2 and "job.baseline.json" in ran.err


def test_a_session_is_compared_call_by_call_and_variables_may_differ(world):
    world.skill(step("get_data", {"team": "{{team}}"}), step("get_items", {"limit": 5}))
    data, items = ("get_data", {"team": "Web"}, "ok"), ("get_items", {"limit": 5}, "ok")

    def changes(*calls):
        ran = world.cli("diff", "job", "--session", world.transcript(*calls), "--json")
        return ran.code, [s["change"] for s in ran.json["steps"] if "change" in s]

    assert changes(data, items) == (0, [])
    assert changes(data) == (1, ["missing"])
    assert changes(items, data) == (1, ["reordered"])
    assert changes(data, ("get_items", {"limit": 9}, "ok"), ("get_count", {}, "1")) == (1, ["arguments", "added"])
    assert world.pids == []


@pytest.mark.parametrize("flags", [["--trust"], ["--var", "a=1"], ["--task", "1"], ["--run", "--session", "x"]])
def test_a_flag_that_would_do_nothing_is_refused(world, job, flags):
    world.run()
    ran = world.cli("diff", "job", *flags)
    assert (ran.code, len(world.records())) == (2, 1) and flags[0] in ran.err


def test_a_merge_says_what_is_no_longer_drift(world):
    world.skill(step("get_data"))
    for total in (3, "3"):
        world.answers(get_data={"total": total})
        world.run()
    assert "No longer drift in step 1: json.total was number, now string." in world.cli("freeze", "job", "--merge").out


def test_freeze_says_all_that_it_accepted(world, web):
    world.skill(step("http.get", {"url": web.url + "/"}, "assert: status == 200"))
    for web.answers["/"] in (dict.fromkeys("abcde", 1), dict.fromkeys("abcde", "1") | {"new": {"deep": 1}}):
        world.run()
    lines = world.cli("freeze", "job").out.splitlines()
    assert lines[1:6] == [f"No longer drift in step 1: json.{key} was number, now string." for key in "abcde"]
    assert lines[6:] == ["Step 1 learns json.new."]


def test_a_cut_line_shows_where_the_values_differ(world, web):
    was, now = (f"{'x' * 900} {word} {'y' * 900}" for word in ("Monday", "Friday"))
    world.skill(step("http.get", {"url": web.url + "/"}, f'assert: json.note == "{was}"'))
    for web.answers["/"] in ({"note": was}, {"note": now}):
        ran = world.cli("run", "job")
    assert "x Friday y" in ran.out and "x Monday y" in ran.out
    lines = world.cli("diff", "job").out.splitlines()
    assert any(line.startswith("- ") and "x Monday y" in line for line in lines)
    assert any(line.startswith("+ ") and "x Friday y" in line for line in lines)
    assert "x Friday y" in lines[-1] and "x Monday y" in lines[-1]
