"""The filters that a report needs: averages, the form of a number, and a field added to each record."""

from datetime import UTC, datetime

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope, holes_in, rename_in_holes


def filled(text, **values):
    return Scope(Clock(datetime(2026, 3, 13, tzinfo=UTC)), values).text(text)


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("{{x|round}}", "2.5", "3"),
        ("{{x|round(2)}}", "-0.001", "0.00"),
        ("{{x|round(2)|thousands}}", "-1234567.005", "-1,234,567.01"),
        ("{{x|avg|round(1)}}", [1, "2", 2], "1.7"),
    ],
)
def test_a_number_is_written_in_the_form_asked_for(text, value, expected):
    assert filled(text, x=value) == expected


@pytest.mark.parametrize(
    ("text", "value", "cause"),
    [
        ("{{x|avg}}", [], "no items"),
        ("{{x|avg}}", [1, None], "needs a number"),
        ("{{x|thousands}}", "many", "needs a number"),
        ("{{x|with(a, b)}}", [{}, 3], "item 2"),
    ],
)
def test_a_value_of_another_kind_fails_with_its_cause(text, value, cause):
    with pytest.raises(ReelierError, match=cause):
        filled(text, x=value)


def test_a_hole_in_an_added_field_is_filled_once_and_counts_as_a_use():
    text = "{{rows|with(by, 'by {{who}}')[0].by}}"
    assert filled(text, rows=[{}], who="{{rows}}") == "by {{rows}}"
    assert [hole.name for hole in holes_in(text)] == ["rows", "who"]
    assert rename_in_holes(text, "who", "user") == text.replace("who", "user")
