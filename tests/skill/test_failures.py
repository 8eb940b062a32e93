import json
import random

import pytest

from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.skill.checks import read_check
from reelier_tui.skill.failures import NoError, cause_of
from reelier_tui.skill.result import Result

ARTICLE = "<p>" + "Some words about the weather. " * 20 + "</p>"
FORM = "<form><input name=user><input type='password'></form>"

LOGINS = [
    "401 Unauthorized",
    "Unauthorized",
    "HTTP 403: Forbidden",
    "Your session has expired. Please log in again.",
    "Authentication required",
    "Invalid API key",
    "You are not logged in.",
    "Error: token expired",
    f"<!DOCTYPE html><html><title>Log in | Acme</title>{ARTICLE}{FORM}</html>",
    f"<html><title>Acme</title><h1>Sign in to Acme</h1>{ARTICLE}{FORM}</html>",
    f"<html>{FORM}</html>",
    '### Page\n- Page Title: Sign in - Acme\n- textbox "Password" [ref=e4]',
    {"message": "Bad credentials"},
    {"detail": "Not authenticated"},
    {"ok": False, "error": "invalid_auth"},
]
OUTAGES = [
    "Rate limit exceeded. Try again in 60 seconds.",
    "You have exceeded your rate limit.",
    "⚠️ Too many requests",
    "429 Too Many Requests",
    "Service temporarily unavailable",
    "Request failed with status code 503",
    "Error: 403 Forbidden: API rate limit exceeded",
    "<html><head><title>502 Bad Gateway</title></head></html>",
    {"items": [], "error": "rate limited"},
    {"items": [], "message": "API rate limit exceeded for this user"},
    {"id": "T-1", "title": "a", "error": "rate limited"},
    {"code": 429, "message": "Slow down"},
]
ERRORS = [
    "Could not send: channel not found",
    "Message not sent.",
    "Failed to fetch the page",
    "ERROR: relation does not exist",
    "fatal: not a git repository",
    "### Error\nNo such element",
    "Database error: no such column: timeout",
    "Error: issue 401 not found",
    "KeyError: 'id'",
    "Traceback (most recent call last):\n" + "  File a\n" * 9,
    {"items": [], "ok": False},
    {"items": [], "error": {"code": 7}},
    {"items": [], "status": "error"},
    {"data": {"issues": []}, "errors": [{"message": "No such field"}]},
    {"data": {"issueCreate": {"success": False}}},
    {"id": "T-1", "error": "no such ticket"},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602}},
    {"result": [{"type": "text", "text": "3 rows"}, {"type": "text", "text": "Error: no such column"}]},
]
DATA = [
    "",
    "No errors found",
    "Forbidden Planet (1956)",
    "Error handling in Go\n\nErrors are values.",
    "Error rate: 0.2%",
    "Failed: 3, passed: 40",
    "Rate limit: 4,999 of 5,000 left",
    "- Rate limit exceeded\n- Fix login",
    "#401 Unauthorized",
    "Two changed. T-3 Rate limit exceeded in checkout. T-4 Could not send invoices.",
    "TypeError: x is undefined\n" + "Seen by 4 users\n" * 9,
    f"<html><title>Forum</title>{ARTICLE}{FORM}</html>",
    f"<html><title>How to sign in with a key</title>{ARTICLE}{FORM}</html>",
    [],
    [{"id": 1, "error": "E17", "ok": False}],
    {"items": [], "error": None, "errors": []},
    {"items": [{"title": "401 Unauthorized", "error": "E17"}]},
    {"warning": 3, "error": 5},
    {"id": 7, "status": "failed", "error": "Connection refused"},
    {"job_id": 7, "state": "failed", "error": "out of memory"},
    {"id": "T-4", "title": "401 Unauthorized", "error": "E17"},
    {"sha": "abc", "author": "kim", "message": "Failed to parse: fix it"},
]
CAUSES = [
    (body, cause) for bodies, cause in ((LOGINS, "login"), (OUTAGES, "unavailable"), (ERRORS, None)) for body in bodies
]


def text(body):
    return body if isinstance(body, str) else json.dumps(body)


def wrappings(body):
    blocks = [{"type": "text", "text": text(body)}]
    return [
        Result(200, text(body)),
        Result(200, None, {"result": body}),
        Result(200, "", {"result": blocks}),
        Result(200, json.dumps({"content": blocks})),
    ]


@pytest.mark.parametrize(("body", "cause"), CAUSES, ids=lambda value: text(value)[:40])
def test_an_error_is_found_in_any_wrapping_with_its_cause(body, cause):
    for result in wrappings(body):
        assert NoError().failure(result), result
        assert cause_of(result, is_http=False) == cause, result


@pytest.mark.parametrize("body", DATA, ids=lambda value: text(value)[:40])
def test_data_passes_in_any_wrapping(body):
    assert [NoError().failure(result) for result in wrappings(body)] == [None] * 4


def test_a_list_passes_whatever_its_items_say():
    chance = random.Random(1)
    for _ in range(100):
        items = [body for body, _ in chance.sample(CAUSES, 3)]
        lines = "\n".join(f"- {text(item)}".replace("\n- Page", " ") for item in items)
        for body in (items, {"items": items, "total": 3}, lines):
            assert NoError().failure(Result(200, text(body))) is None


def test_an_error_in_a_later_block_is_found():
    assert NoError().failure(Result(200, "Rows:\nError: no table", blocks=("Rows:", "Error: no table")))
    assert not NoError().failure(Result(200, "a\nCould not send", blocks=("a", "Could not send")))


@pytest.mark.parametrize(
    ("body", "ok"),
    [
        ("ERROR: disk full", True),
        ({"ok": False}, True),
        ({"errors": ["a"]}, True),
        ("Error: no file", False),
        ("401 Unauthorized", False),
    ],
)
def test_content_may_read_like_an_error(body, ok):
    assert read_check("content is not an error").evaluate(Result(200, text(body)), EMPTY_SCOPE).ok is ok
    assert not read_check("result is not an error").evaluate(Result(200, text(body)), EMPTY_SCOPE).ok


def test_what_the_error_said_is_redacted():
    checked = read_check("result is not an error").evaluate(Result(200, "Error: key"), EMPTY_SCOPE, lambda _: "hidden")
    assert checked.saw == "an error message: hidden"


@pytest.mark.parametrize(
    ("status", "body", "is_http", "cause"),
    [
        (407, "", True, "login"),
        (403, "API rate limit exceeded", True, "unavailable"),
        (502, "", True, "unavailable"),
        (404, "Not found", True, None),
        (500, "GET /user: 401 Bad credentials", False, "login"),
        (500, "connect ECONNREFUSED", False, "unavailable"),
        (500, "Unknown argument: timeout", False, None),
    ],
)
def test_the_cause_of_an_error_status(status, body, is_http, cause):
    assert cause_of(Result(status, body), is_http=is_http) == cause
