from datetime import UTC, datetime

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.result import Result

RUNS = """[{"id": 1, "ok": true, "took": {"ms": 9}}, {"id": 2, "ok": false, "took": {"ms": 40}},
           {"id": 3, "ok": false, "took": {"ms": 70}}, {"id": 4, "ok": true, "took": {"ms": null}}]"""


def bound(expression, body=RUNS):
    return read_bind(f"x = {expression}").value(Result(200, body), Scope(Clock(datetime(2026, 1, 1, tzinfo=UTC))))


@pytest.mark.parametrize(
    ("expression", "value"),
    [("json[?@.ok == false]|first.id", 2), ("json[*]|max(took.ms).id", 3), ("json[?@.ok == false]|min(took.ms).id", 2)],
)
def test_one_of_several_matches_is_chosen(expression, value):
    assert bound(expression) == value


def test_choosing_among_nothing_fails():
    with pytest.raises(ReelierError, match="nothing at that path"):
        bound("json[?@.id > 9]|max(id).id")


def test_values_that_cannot_be_ordered_are_named():
    with pytest.raises(ReelierError, match="all numbers or all strings"):
        bound("json[*]|max(n)", '[{"n": 1}, {"n": "2"}]')


def test_a_match_can_be_a_number():
    assert bound(r"body match /#(\d+)/|number", "see #12, #7") == 12
    assert bound(r"all body match /#(\d+)/|number", "see #12, #7") == [12, 7]


def test_every_item_of_an_empty_list_is_an_empty_list():
    assert bound("all json[*].id", "[]") == []


def test_dates_in_other_layouts_and_lists_with_commas():
    scope = Scope(Clock(datetime(2026, 3, 1, tzinfo=UTC)), {"ids": [1, "b"]})
    filled = scope.text("{{today|slashed}} {{today|compact}} {{today-1d|month}} {{ids|join}}")
    assert filled == "2026/03/01 20260301 2026-02 1,b"
