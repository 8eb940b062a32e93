import pytest

from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.generate.assertions import assertions_for
from reelier_tui.skill.checks import read_check
from reelier_tui.skill.result import Result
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
        ("get_pod_logs", "Starting server:\nlistening", ["ERROR no route to host", ""]),
        ("get_issue_details", "# Issue WEB-4F in acme\n", ["# Issue API-1 in acme"]),
        ("get_cards", "## Card A\n", ["## Buy milk", "No cards"]),
        ("execute_sql", "[{'id': 1}]", ["[]", "No results"]),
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


@pytest.mark.parametrize(
    ("tool", "body", "asserted"),
    [
        ("get_series", {"status": "success", "points": []}, True),
        ("get_health", {"status": "ok", "uptime": 4}, True),
        ("get_build", {"status": "success", "seconds": 4}, False),
        ("get_payment", {"payment_id": "p1", "status": "success"}, False),
    ],
)
def test_the_status_of_the_call_is_asserted_and_that_of_a_thing_is_not(tool, body, asserted):
    assert holds(assertions_for(call(tool, {}, body)), body | {"status": "failed"}) is not asserted


def test_a_text_that_was_stored_only_as_structured_content_is_checked_as_text():
    checks = assertions_for(call("get_log", {}, Result(200, None, {"result": "Commit history:\nCommit: abc"})))
    texts = ("Commit history:\n", "No commits", "Error: not a repository")
    assert [holds(checks, Result(200, text, {"result": text})) for text in texts] == [True, True, False]


@pytest.mark.parametrize(
    ("tool", "today", "good", "bad"),
    [
        ("get_weather", "Sunny", "Rain", " \n"),
        ("fetch_page", "Welcome", "Hello", ""),
        ("git_diff", "diff --git a b", "", "fatal: bad revision"),
        ("post_message", "Message sent to Kim", "Message sent to Al", "The channel is archived"),
        (
            "send_mail",
            {"id": 1, "state": "ok", "error": None},
            {"id": 2, "error": None},
            {"id": 2, "state": "x", "error": "x"},
        ),
        ("list_tickets", {"tickets": [1]}, {"tickets": [], "error": None}, {"tickets": [], "error": "busy"}),
        ("list_errors", {"errors": []}, {"errors": [{"message": "a"}]}, {"error": "busy"}),
    ],
)
def test_a_failure_that_comes_as_a_success_fails(tool, today, good, bad):
    checks = assertions_for(call(tool, {}, today))
    assert [holds(checks, body) for body in (today, good, bad)] == [True, True, False], checks
