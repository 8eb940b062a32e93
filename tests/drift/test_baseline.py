import json
from datetime import UTC, datetime

import pytest
from hypothesis import given

from reelier_tui.base.errors import ReelierError
from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.verdict import compare
from reelier_tui.safety.secrets import Redactor
from tests.drift.making import ONE, containers, frozen, run_of, skill_of


def shape(value):
    return json.loads(frozen(value).to_text())["steps"][0]["shape"]


def test_the_file_has_a_line_a_place():
    assert shape({"total": 2, "tickets": [{"id": "a", "due": None}, {"id": "b", "due": "x", "tag": True}]}) == {
        "json": "object",
        "json.tickets": "array",
        "json.tickets[*]": "object",
        "json.tickets[*].due": "string or null",
        "json.tickets[*].id": "string",
        "json.tickets[*].tag": "boolean, optional",
        "json.total": "number",
    }


def test_other_data_in_another_order_gives_the_same_bytes():
    one = {"a": [{"x": 1, "y": "p"}], "by": {"2026-01-01": 1}}
    other = {"by": {"2027-05-05": 9, "2027-05-06": 2}, "a": [{"y": "q", "x": 7}, {"x": 8, "y": ""}]}
    assert frozen(one).to_text() == frozen(other).to_text()


DATA_KEYS = """
    42 2026-12-25 2026-W52 2026-12-25T09:00:00Z PLAT-123 3f2a9c1 0b9f6c1e-7a54-4c1b-9d0e-2f6a8b3c4d5e U024BE7LH
    cus_Nx81abQ7zK2 ana@example.com https://example.com/a src/app/main.py /srv/data 10.0.0.7 v1.2.3 order_8812345
    -NxAbQzKpLmWvTyRs [redacted]
"""


@pytest.mark.parametrize("key", [*DATA_KEYS.split(), "Dec 25", "ghp_" + "abcdefghij" * 3, "long " * 20])
def test_a_key_that_is_data_stays_out(key):
    assert shape({"name": "x", "kind": "y", key: 1}) == {
        "json": "object",
        "json.*": "number",
        "json.kind": "string",
        "json.name": "string",
    }


NAMES = (
    "p95 sha256 line1 ipv4 last_30d createdAt isOnCall s3BucketArn x509Certificate content-type getURLForID http_5xx"
)


@pytest.mark.parametrize("key", NAMES.split())
def test_a_name_with_digits_or_capitals_is_a_field(key):
    assert f"json.{key}" in shape({key: 1})


def test_a_large_map_of_like_values_is_data():
    names = [a + b for a in "ghijklmnopqrstuvwxyz" for b in "ghijklmnopqrstuvwxyz"]
    assert shape(dict.fromkeys(names, 1)) == {"json": "object", "json.*": "number"}


def test_a_known_secret_is_never_a_key():
    redacted = Redactor(["correcthorsebattery"]).value({"correcthorsebattery": 1})
    text = Baseline.of(ONE, run_of(redacted), source="run 1", at=None).to_text()
    assert "horse" not in text
    assert "json.*" in text


@given(containers)
def test_the_file_reads_back(value):
    baseline = Baseline.of(ONE, run_of(value), source="run 3", at=datetime(2026, 1, 2, 3, 4, 5, 6000, UTC))
    baseline = baseline.ignoring(ONE, 1, "json.a")
    assert Baseline.from_text(baseline.to_text()) == baseline
    assert Baseline.from_text("\ufeff" + baseline.to_text().replace("\n", "\r\n")) == baseline


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "a newer Reelier"),
        (lambda text: text.replace('  "source"', '<<<<<<< HEAD\n  "source"'), "line 3: .* merge conflict"),
        (lambda text: text[:-9], "not valid JSON"),
        (lambda text: text.replace("number", "integer"), "'integer' is not a type"),
        (lambda text: text.replace("json.n", "json.a.n"), "json.a.n is there without json.a"),
        (lambda text: text.replace('"outcome"', '"ignored": "json", "outcome"'), "must be a list"),
        (lambda text: text.replace('"outcome": "', '"outcome": "not '), "is not a valid Outcome"),
        (lambda text: "[]", "not a baseline"),
    ],
)
def test_a_bad_file_names_its_fault(change, message):
    with pytest.raises(ReelierError, match=message):
        Baseline.from_text(change(frozen({"n": 1}).to_text()))


def test_steps_stay_aligned_when_one_is_dropped_and_another_added():
    baseline = frozen({"a": 1}, {"b": 1}, skill=skill_of('get {"k": 1}', 'get {"k": 2}'))
    edited = skill_of("new {}", 'get {"k": 2}')
    steps = compare(edited, baseline, run_of({}, {"b": 2})).steps
    assert [(step.verdict, step.why) for step in steps] == [("not compared", "it is not in the baseline"), ("same", "")]


def test_rekeying_keeps_a_step_known_across_edits():
    baseline = frozen({"a": 1}, {"b": 1}, skill=skill_of('get {"k": 1}', 'get {"k": 2}'))
    baseline = baseline.rekeyed(skill_of('get {"k": 1}', 'get {"k": "{{k}}"}'))
    assert compare(skill_of('get {"k": "{{k}}"}'), baseline, run_of({})).steps[0].why == "json.b is gone"


def test_calls_folded_into_one_step_with_each_are_its_items():
    recorded = skill_of("search {}", 'get {"id": 1}', 'get {"id": 2}')
    baseline = frozen([1, 2], {"id": 1, "due": 1}, {"id": 2}, skill=recorded)
    looped = skill_of(("search {}", "bind: ids = all json[*]"), ('get {"id": "{{id}}"}', "each: id in ids"))
    verdicts = [compare(looped, baseline, run_of([3], item)).steps[1].why for item in ({"id": 3}, {})]
    assert verdicts == ["", "json.id is gone"]


def test_merging_learns_what_is_optional_and_keeps_the_rest():
    merged = frozen({"id": 1, "due": 1, "rows": [{"n": 1}]}).merged(ONE, run_of({"id": 2, "rows": []}))
    assert not compare(ONE, merged, run_of({"id": 3, "rows": []})).drifted
    assert compare(ONE, merged, run_of({"due": "x", "rows": [{}]})).steps[0].paths == (
        "json.id",
        "json.due",
        "json.rows[*].n",
    )


def test_refreezing_keeps_ignored_paths_and_the_shapes_of_skipped_steps():
    skill = skill_of("search {}", "comment {}")
    baseline = frozen({"a": 1}, {"id": 1}, skill=skill).ignoring(skill, 1, "json.noise")
    run = run_of({"b": 1}) | {2: Observed("skipped", None)}
    again = baseline.refrozen(skill, run, source="run 2", at=None)
    assert (again.source, again.ignored(skill, 1)) == ("run 2", {"json.noise"})
    assert [step.paths for step in compare(skill, again, run_of({}, {})).steps] == [("json.b",), ("json.id",)]


def test_a_path_can_be_watched_again_from_inside():
    baseline = frozen({"a": {"b": 1}})
    assert baseline.ignoring(ONE, 1, "json.a").ignoring(ONE, 1, "json.a.b", on=False) == baseline
