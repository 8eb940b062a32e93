import json

import pytest
from hypothesis import given

from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.verdict import compare
from reelier_tui.skill.result import Result
from tests.drift.making import ONE, containers, frozen, judged, result, run_of, skill_of

BREAKS = [
    ({"total": 3}, {"total": "3"}, "json.total was number, now string"),
    ({"ok": True}, {"ok": 1}, "json.ok was boolean, now number"),
    ({"total": 3, "a": 1}, {"a": 1}, "json.total is gone"),
    ({"total": 3}, {"count": 3}, "json.total is gone (count is new)"),
    ({"next": None}, {}, "json.next is gone"),
    ([{"id": 1, "a": 1}, {"id": 2, "a": 1}], [{"id": 3}], "json[*].a is gone"),
    ([{"id": 1}], [{"id": 1}, {"id": "2"}], "json[*].id was number, now string"),
    ([1], {"items": [1]}, "json was array, now object"),
    ({"a": []}, {"a": {}}, "json.a was array, now object"),
    ({"by": {"2026-01-01": {"n": 1}}}, {"by": {"2026-01-02": {"n": "1"}}}, "json.by.*.n was number, now string"),
    ({"p50": 1, "p95": 2}, {"p50": 1}, "json.p95 is gone"),
    ({"First Name": "a"}, {}, 'json["First Name"] is gone'),
    ({"result": '{"n": 1}'}, {"result": '{"n": "1"}'}, "json.result|json.n was number, now string"),
    ({"result": '{"n": 1}'}, {"result": "oops"}, "json.result held JSON and now holds text"),
    ('Found it: {"n": 1, "m": 2}', 'Found it: {"m": 2}', "body|json.n is gone"),
    ('{"a": 1}\n{"a": 2}', '{"b": 1, "c": 1}', "json.a is gone"),
    ("42", '"42"', "body|json was number, now string"),
    ("true", "<html>Log in</html>", "body held JSON and is now HTML"),
    ('Found 1: [{"a": 1}]', "<html>Log in</html>", "body held JSON and is now HTML"),
    ({"a": 1}, "7", "json is gone: the result was JSON and is now a bare number"),
    ({"a": 1}, "Try later", "json is gone: the result was JSON and is now text"),
    ({"a": 1}, "<!DOCTYPE html><p>Sign in", "json is gone: the result was JSON and is now HTML"),
    ({"a": 1}, '{"a": ', "json is gone: the result was JSON and is now broken JSON"),
    ({"a": 1}, "", "json is gone: the result was JSON and is now empty"),
    ("fine", Result(404, "not found"), "status was 200, now 404"),
    (Result(200, None, {"n": 1}), Result(200, "1"), "structured is gone"),
    (Result(200, "[1]", {"n": 1}), Result(200, "[1]", {"n": "1"}), "structured.n was number, now string"),
    (dict.fromkeys("abcde", 1), {}, "json.a is gone; json.b is gone; json.c is gone; and 2 more"),
]

DATA = [
    ({"n": 1, "s": "a"}, {"s": "b", "n": 2.5, "new": []}),
    ({"a": None, "b": {"c": 1}}, {"a": {"c": 1}, "b": None}),
    ({"items": [{"id": 1}]}, {"items": []}),
    ({"items": []}, {"items": [{"id": 1}]}),
    ([{"id": 1, "due": "x"}, {"id": 2}], [{"id": 3}]),
    ([{"id": 1, "due": "x"}], [{"id": 2}, {"id": 3, "due": "y"}]),
    ([["a", 1]], [["b", 2], ["c", None]]),
    ({"2026-01-01": 1, "total": 1}, {"2026-02-01": 1, "2026-02-02": 1, "2026-02-03": 1, "total": 3}),
    ({"PLAT-1": {"a": 1}}, {}),
    ({"user_1": 1, "user_2": 1}, {"user_3": 1}),
    ([{"message": '{"level": 1}'}], [{"message": "started"}]),
    ("1234567", "abc1234"),
    ("Nothing found", [{"id": 1}]),
    ('Found 1: [{"id": 1}]', "Nothing found"),
    ('{"a": 1}\n{"a": 2}', ""),
    ('{"a": 1}', '{"a": 1}\n{"a": 2}'),
    (Result(200, '{"a": 1}', {"result": [{"a": 1}]}), Result(200, "", {"result": []})),
    (Result(200, None, {"n": 1}), Result(200, "other words", {"n": 2})),
    (Result(200, "[1]"), Result(200, "[2]", {"items": [2]})),
    (Result(200, "{}"), Result(201, "{}")),
]


@pytest.mark.parametrize(("before", "after", "why"), BREAKS)
def test_a_break_is_drift_and_says_why(before, after, why):
    step = judged(before, after)
    assert (step.verdict, step.why) == ("drifted", why)


@pytest.mark.parametrize(("before", "after"), DATA)
def test_fresh_data_is_not_drift(before, after):
    step = judged(before, after)
    assert (step.verdict, step.why, step.paths) == ("same", "", ())


def test_a_change_in_both_copies_is_named_once_and_ignored_once():
    before, after = (Result(200, json.dumps(value), value) for value in ({"n": 1}, {"n": "1"}))
    step = judged(before, after)
    assert (step.why, step.paths) == ("json.n was number, now string", ("json.n", "structured.n"))
    ignoring = compare(ONE, frozen(before).ignoring(ONE, 1, "json.n"), run_of(after)).steps[0]
    assert (ignoring.verdict, ignoring.why) == ("same", "1 change ignored")


def test_ignoring_covers_what_is_inside_and_not_a_longer_name():
    baseline = frozen({"a": {"b": 1}, "ab": 1}).ignoring(ONE, 1, "json.a")
    assert compare(ONE, baseline, run_of({"a": {}})).steps[0].paths == ("json.ab",)


def test_two_runs_that_fail_alike_are_drifted():
    failed = {1: Observed("failed", result({"n": "3"}), 'json.n is number, got "3"')}
    for baseline in (
        None,
        Baseline.of(ONE, failed, source="run 1", at=None),
        frozen({"n": 1}).ignoring(ONE, 1, "json"),
    ):
        comparison = compare(ONE, baseline, failed)
        assert (comparison.drifted, comparison.steps[0].why) == (True, 'json.n is number, got "3"')


def test_only_what_both_sides_know_is_counted():
    skill = skill_of("a {}", "b {}", "c {}", "d {}", "e {}")
    baseline = frozen({}, Result(200, excerpt="cut"), {}, {}, {}, skill=skill)
    run = run_of({}, {}) | {3: Observed("skipped", None, "a write"), 4: Observed("unchecked", None)}
    comparison = compare(skill, baseline, run)
    assert (comparison.drifted, comparison.compared) == (False, 1)
    assert [step.why for step in comparison.steps[1:]] == [
        "the baseline has no result for it: freeze a run to give it one",
        "skipped: a write",
        "its result was not kept",
        "it did not run",
    ]


def test_the_items_of_a_step_are_compared_as_a_list():
    skill = skill_of(("search {}", "bind: ids = all json[*]"), ('get {"id": "{{id}}"}', "each: id in ids"))

    def run(*items):
        return run_of([1]) | {2: Observed("passed", None, items=tuple(map(result, items)))}

    baseline = Baseline.of(skill, run({"id": 1, "due": 1}, {"id": 2}), source="run 1", at=None)
    verdicts = [compare(skill, baseline, run(*items)).steps[1] for items in ([{"id": 3}], [{"due": 1}], [])]
    assert [(step.verdict, step.why) for step in verdicts] == [
        ("same", ""),
        ("drifted", "json.id is gone"),
        ("not compared", "it had no items"),
    ]


@given(containers)
def test_a_result_fits_its_own_shape(value):
    assert judged(value, value).verdict == "same"


@given(containers, containers)
def test_a_merged_baseline_fits_both_runs(one, other):
    merged = Baseline.from_text(frozen(one).merged(ONE, run_of(other)).to_text())
    assert [compare(ONE, merged, run_of(value)).steps[0].why for value in (one, other)] == ["", ""]


@given(containers, containers)
def test_ignoring_the_drifted_paths_gives_same(one, other):
    baseline = frozen(one)
    for path in judged(one, other).paths:
        baseline = baseline.ignoring(ONE, 1, path)
    assert not compare(ONE, baseline, run_of(other)).drifted


@pytest.mark.parametrize(("before", "after"), [({"a": 1}, "null"), ("null", "3"), ("1.5", "1.5.1"), ("7", "8.5")])
def test_a_bare_value_that_only_changes_is_data(before, after):
    assert not compare(ONE, Baseline.of(ONE, run_of(before), source="run 1", at=None), run_of(after)).drifted
