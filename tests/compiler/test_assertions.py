import pytest

from reelier_tui.compiler.assertions import assertions_for
from reelier_tui.compiler.scopes import EMPTY_SCOPE
from reelier_tui.skill.checks import read_check
from tests.compiler.recordings import call, result

ERRORS = ["Error: rate limit exceeded", {"error": "rate limit exceeded"}]


def holds(checks, body):
    return all(read_check(text).evaluate(result(body), EMPTY_SCOPE).ok for text in checks)


@pytest.mark.parametrize(
    ("tool", "today", "other_days"),
    [
        ("search", {"total": 1, "items": [{"id": 1}]}, [{"total": 0, "items": []}]),
        ("list_a", [{"id": 1}], [[]]),
        ("get_a", {"id": 7, "status": "failed", "labels": ["x"]}, [{"id": 8, "status": "ok", "labels": None}]),
        ("query", {"data": {"repo": {"issues": [1]}}}, [{"data": {"repo": {"issues": []}}}]),
        ("get_daily", {"2026-03-12": 4, "unit": "eur"}, [{"2026-03-13": 1, "unit": "eur"}]),
        ("git_log", "Commit history:\nCommit: abc", ["Commit history:\n", "No commits found"]),
        ("search", "Found 3 issues:\n#1 a", ["Found 12 issues:", "No issues found", ""]),
        ("query", "| id | name |\n|--|--|\n| 1 | a |", ["| id   | name |\n|--|--|"]),
        ("create_a", "Created ticket PLAT-12", ["Created ticket WEB-1"]),
        ("get_a", 'Here it is:\n```json\n{"id": 7}\n```', ['Sure:\n```json\n{"id": 8}\n```']),
        ("list_events", {"id": 1}, ["", '{"id": 1}\n{"id": 2}']),
        ("get_weather", "Sunny in Chicago, 21 C", ["Rain in Chicago, 9 C"]),
        ("read_file", "Summary:\nall good", ["ERROR 12:00 disk full", ""]),
    ],
)
def test_checks_hold_on_fresh_data_and_fail_on_an_error(tool, today, other_days):
    checks = assertions_for(call(tool, {}, today))
    assert [holds(checks, body) for body in (today, *other_days)] == [True] * (1 + len(other_days)), checks
    assert [holds(checks, error) for error in ERRORS] == [False, False], checks


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ({"success": True}, "json.success == true"),
        ({"items": [], "has_more": False}, "json.has_more == false"),
        ({"items": [], "pageInfo": {"hasNextPage": False}}, "json.pageInfo.hasNextPage == false"),
        ({"items": [], "next_cursor": None}, "json.next_cursor is null"),
        ({"status": "success", "data": []}, 'json.status == "success"'),
    ],
)
def test_success_and_the_lack_of_a_next_page_are_asserted(body, check):
    assert check in assertions_for(call("list_a", {}, body))


def test_a_heading_that_repeats_an_argument_is_not_asserted():
    assert holds(assertions_for(call("get_a", {"team": "platform"}, "Report for platform:\nfine")), "Report for web:\n")
