import pytest

from tests.support.world import step, write

OK = "assert: status == 200"


def test_binds_carry_values_and_their_types_to_later_steps(world):
    world.answers(get_data={"teams": [{"name": "Web", "id": 1}, {"name": "Core", "id": 9007199254740993}]})
    world.skill(
        step("get_data", {}, OK, "bind: id = json.teams[?@.name == {{team}}].id"),
        step("get_echo", {"id": "{{id|json}}", "q": "team:<<id>> since {{today-7d}}", "none": None}),
        before='## Inputs\n\n- team = "Web"\n\n',
    )
    ran = world.run("--var", "team=Core", "--as-of", "2026-03-11")
    assert (ran.code, ran.outcomes, ran.json["asOf"]) == (0, ["passed", "unchecked"], "2026-03-11T00:00:00Z")
    sent = {"id": 9007199254740993, "q": "team:9007199254740993 since 2026-03-04", "none": None}
    assert world.calls[1] == ("get_echo", sent)
    assert world.records() == [ran.json]


def test_a_failed_check_says_what_it_saw_and_stops_the_run(world):
    world.skill(step("get_echo", {"total": "3"}, "assert: json.total is number"), step("get_data"))
    ran = world.run()
    assert (ran.code, ran.outcomes, world.called) == (1, ["failed", "skipped"], ["get_echo"])
    assert ran.step(1)["failures"] == ['json.total is number, got "3" (string)']
    assert ran.step(2)["reason"] == "step 1 failed"


def test_keep_going_runs_what_does_not_need_the_failed_step(world):
    world.skill(step("get_fail", {}, "bind: x = body"), step("get_echo", {"x": "{{x}}"}), step("get_data", {}, OK))
    ran = world.run("--keep-going")
    assert (ran.code, ran.outcomes) == (1, ["failed", "skipped", "passed"])
    assert ran.step(2)["reason"] == "needs step 1, which failed"


@pytest.mark.parametrize(
    ("checks", "outcome"),
    [((), "failed"), (("assert: status != 404",), "failed"), (("assert: status == 500",), "passed")],
)
def test_a_tool_error_fails_unless_it_is_what_the_step_asserts(world, checks, outcome):
    world.skill(step("get_fail", {}, *checks))
    assert world.run().outcomes == [outcome]


def test_a_missing_input_stops_the_run_before_any_server_starts(world):
    world.skill(step("get_data"), step("get_echo", {"a": "{{who}}"}))
    ran = world.run()
    assert (ran.code, ran.out, world.pids, world.records()) == (2, "", [], [])
    assert "--var who=VALUE" in ran.err


def test_a_misspelt_variable_is_refused(world):
    world.skill(step("get_echo", {"a": "{{team}}"}), before='## Inputs\n\n- team = "Web"\n\n')
    assert "there is no input taem. The inputs are team." in world.run("--var", "taem=x").err


def test_a_variable_is_json_only_where_the_skill_wants_a_type(world):
    world.skill(step("get_echo", {"n": "{{n|json}}", "s": "{{s}}"}))
    world.run("--var", "n=12", "--var", "s=1.10")
    assert world.calls == [("get_echo", {"n": 12, "s": "1.10"})]


@pytest.mark.parametrize("keys", [[], ["A"], ["A", "B", "C"]])
def test_each_calls_once_an_item_and_its_binds_become_lists(world, keys):
    world.answers(get_items={"items": [{"key": key} for key in keys]})
    world.skill(
        step("get_items", {}, "bind: keys = all json.items[*].key"),
        step("get_echo", {"key": "{{key}}"}, "each: key in keys", OK, "bind: seen = json.key"),
        after="\n## Output\n\n- seen\n",
    )
    assert world.cli("run", "job", "--output", "json").json == {"seen": keys}
    assert [(s["outcome"], s["items"]) for s in world.records()[0]["steps"][1:]] == [("passed", len(keys))]


def test_a_failure_in_each_names_its_item(world):
    world.skill(step("get_echo", {"n": "{{n|json}}"}, "each: n in numbers", "assert: json.n < 5"))
    ran = world.run("--var", "numbers=[1,7,2]")
    assert ran.step(1)["failures"] == ["item 2 (n = 7): json.n < 5, got 7"]


def test_until_repeats_a_read_and_counts_its_attempts(world):
    world.skill(step("get_count", {}, "until: 20s every 10ms", "assert: json.count >= 3"))
    ran = world.run()
    assert (ran.code, ran.step(1)["attempts"], len(world.calls)) == (0, 3, 3)


def test_until_gives_up(world):
    world.skill(step("get_count", {}, "until: 100ms every 30ms", "assert: json.count < 0"))
    ran = world.run()
    assert (ran.code, ran.step(1)["attempts"]) == (1, len(world.calls))


def test_last_success_is_the_last_passing_run_and_ignores_backfills(world):
    world.skill(step("get_echo", {"since": "{{last_success}}"}, OK))
    assert "--var last_success=VALUE" in world.run().err
    first = world.run("--var", "last_success=2026-01-01").json
    world.run("--var", "last_success=2025-01-01", "--as-of", "2025-02-01")
    world.run()
    sent = [args["since"] for _, args in world.calls]
    assert sent == ["2026-01-01T00:00:00Z", "2025-01-01T00:00:00Z", first["startedAt"][:19] + "Z"]


def test_a_run_in_which_no_step_ran_is_no_pass_and_starts_nothing(world):
    world.skill(write("add_note", {"text": "{{required}}"}))
    ran = world.run()
    assert (ran.code, ran.json["passed"], ran.json["reason"], world.pids) == (2, False, "no step ran", [])


def test_a_dry_run_shows_filled_calls_and_touches_nothing(world):
    world.skill(step("get_data", {"d": "{{today}}"}, "bind: x = json.x"), write("add_note", {"x": "{{x}} {{who}}"}))
    ran = world.run("--dry-run", "--as-of", "2026-03-11", "--allow-writes")
    assert [s["args"] for s in ran.json["steps"]] == [{"d": "2026-03-11"}, {"x": "{{x}} {{who}}"}]
    assert (ran.code, ran.json["needs"], world.pids, world.records()) == (0, ["a value for who"], [], [])


def test_two_skills_of_one_name_keep_their_histories_apart(world):
    path = world.skill(step("get_data", {}, OK))
    (world.project / "other").mkdir()
    (world.project / "other" / path.name).write_text(path.read_text())
    for given in (path, path, "other"):
        world.cli("run", given)
    assert [(r["skillPath"], r["number"]) for r in world.records()] == [
        ("job.skill.md", 1),
        ("job.skill.md", 2),
        ("other/job.skill.md", 1),
    ]
    assert "2 skills are named job" in world.run().err


def test_several_skills_go_on_past_a_broken_one_and_report_it(world):
    world.skill(step("get_data", {}, OK), name="b")
    world.skill(step("get_fail"), name="c")
    (world.project / "a.skill.md").write_text("not a skill")
    ran = world.cli("run", ".", "--junit", "report.xml", "--summary", "summary.md")
    assert (ran.code, len(world.pids)) == (2, 1)
    assert "3 skills: 1 passed, 1 failed, 1 aborted" in ran.out
    assert "a.skill.md:1: the file does not start with front matter" in ran.err
    assert (world.project / "report.xml").read_text().count("<testsuite ") == 3
    assert "FAILED" in (world.project / "summary.md").read_text().upper()


def test_a_preview_does_not_move_the_window_of_a_run_that_writes(world):
    world.skill(step("get_echo", {"since": "{{last_success}}"}), write("add_note"))
    for day, writes in ((2, True), (3, False), (4, True)):
        first = ["--var", "last_success=2026-03-01"] * (day == 2)
        assert world.run("--as-of", f"2026-03-0{day}", *first, *["--allow-writes"] * writes).code == 0
    assert [args["since"][:10] for _, args in world.calls if args] == ["2026-03-01", "2026-03-02", "2026-03-02"]


def test_a_number_that_is_masked_is_not_shown_as_another_number(world, monkeypatch):
    monkeypatch.setenv("ACCOUNT", "48151623")
    world.answers(get_data={"id": 48151623, "balance": 12})
    world.skill(step("get_data", {"id": "{{env.ACCOUNT}}"}))
    assert world.cli("run", "job", "--trust", "--output", "json").json == {"result": {"id": None, "balance": 12}}
