import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.read import read_transcript
from reelier_tui.transcripts.recording import Kind
from tests.transcripts.builders import START, blocks, iso, write
from tests.transcripts.reading import read

URL = "https://api.example.test/orders?page=2"


def test_a_trace(home):
    meta = {"t": "meta", "name": "triage", "startedAt": iso(0), "cwd": "/atlas", "format": 1}
    recording = read(
        home / "t.jsonl",
        [
            meta | {"toolAnnotations": {"get": {"readOnlyHint": True}}},
            {"t": "note", "text": "Find it"},
            {"t": "call", "i": 0, "ts": iso(1), "tool": "get", "server": "wiki", "args": {"n": 1}},
            {"t": "call", "i": 1, "ts": iso(1), "tool": "put", "args": {}},
            {"t": "note", "text": "Last"},
            {"t": "result", "i": 1, "ok": False, "ms": 2, "body": {"content": blocks("no"), "isError": True}},
            {"t": "result", "i": 0, "ok": True, "ms": 40, "body": {"content": blocks("a"), "structuredContent": {}}},
            {"t": "call", "i": 2, "tool": "get", "args": {}},
        ],
    )
    assert (recording.agent, recording.title, recording.cwd) == ("trace", "triage", "/atlas")
    assert (recording.tasks[0].ms, recording.tasks[0].tokens) == (1040, None)
    assert [(call.server, call.outcome, call.said, call.ms, call.result) for call in recording.calls] == [
        ("wiki", "ok", "Find it", 40, Result(200, "a", {})),
        (None, "failed", "", 2, Result(500, "no")),
        (None, "no result", "Last", None, Result()),
    ]
    assert recording.calls[0].annotations == {"readOnlyHint": True}


def test_a_newer_trace_is_refused(home):
    with pytest.raises(ReelierError, match=r"format 2.*Upgrade"):
        read_transcript(write(home / "t.jsonl", [{"t": "meta", "format": 2}]))


def pairs(headers):
    return [{"name": name, "value": value} for name, value in headers.items()]


def entry(url=URL, method="GET", *, at=0, status=200, sent=None, posted=None, content=None, **fields):
    request = {"method": method, "url": url, "headers": pairs(sent or {}), "postData": posted}
    content = {"mimeType": "application/json", "text": "{}"} if content is None else content
    response = {"status": status, "headers": pairs({"Set-Cookie": "s=1", "ETag": "7"}), "content": content}
    return {"startedDateTime": iso(at), "time": 12, "request": request, "response": response} | fields


def har(home, *entries):
    return read(home / "capture.har", [{"log": {"version": "1.2", "entries": list(entries)}}])


def test_requests_are_put_in_order_without_cookies_or_the_browsers_headers(home):
    sent = {"Cookie": "s=1", ":path": "/", "Sec-Fetch-Dest": "empty", "Accept": "*/*", "Authorization": "Bearer t"}
    recording = har(home, entry(method="DELETE", at=5), "junk", entry(URL + "#top", sent=sent))
    get, delete = recording.calls
    assert (recording.title, recording.unread, delete.tool) == ("Requests to api.example.test", 1, "http.delete")
    assert (get.tool, get.args) == ("http.get", {"url": URL, "headers": {"authorization": "Bearer t"}})
    assert (get.at, get.ms, get.result) == (START, 12, Result(200, "{}", headers={"etag": "7"}))


def test_only_api_calls_compile_and_what_was_unread_is_said(world):
    script = entry("https://example.test/app.js", content={})
    recording = har(
        world.project, entry(content={"mimeType": "text/html"}, _resourceType="document"), script, entry(), 7
    )
    made = world.cli("from-session", recording.path, "--json").json
    assert [left["reason"] for left in made["left_out"]] == ["part of loading a page"] * 2
    assert len(made["steps"]) == 1
    assert made["notes"] == ["1 record could not be read, being damaged or of an unknown kind."]


@pytest.mark.parametrize(("time", "ms"), [("12.5", 12.5), (-1, 0), ("n/a", 0), (None, 0)])
def test_numbers_as_an_exporter_wrote_them_cost_no_call(home, time, ms):
    (call,) = har(home, entry(status="200", time=time, content={"text": "hi", "size": "2"})).calls
    assert (call.replayable, call.result.body, call.ms) == (True, "hi", ms)


@pytest.mark.parametrize(
    "asset",
    [
        entry(content={"mimeType": "image/png"}),
        entry("https://example.test/app.js?v=1", content={}),
        entry(content={"mimeType": "text/html"}, _resourceType="document"),
        entry(method="OPTIONS"),
        entry(method="POST", _resourceType="ping"),
        entry("wss://example.test/live"),
    ],
)
def test_a_pages_own_loading_is_left_out(home, asset):
    [call] = har(home, asset).calls
    assert (call.kind, call.replayable) == (Kind.ASSET, False)


@pytest.mark.parametrize(
    ("posted", "body"),
    [
        ({"mimeType": "application/json", "text": '{"n": 1}'}, {"n": 1}),
        ({"mimeType": "text/plain", "text": '{"n": 1}'}, '{"n": 1}'),
        ({"mimeType": "application/x-www-form-urlencoded", "params": pairs({"q": "a&b"})}, "q=a%26b"),
    ],
)
def test_posted_bodies(home, posted, body):
    [call] = har(home, entry(method="POST", posted=posted)).calls
    assert call.args == {"url": URL, "headers": {"content-type": posted["mimeType"]}, "body": body}


@pytest.mark.parametrize(
    ("fields", "outcome", "status", "body"),
    [
        ({"content": {"text": "w6k=", "encoding": "base64"}}, "ok", 200, "é"),
        ({"content": {"text": "/w==", "encoding": "base64"}}, "ok", 200, None),
        ({"content": {"size": 90}}, "ok", 200, None),
        ({"content": {"text": "[1,", "size": 2_000_000}}, "ok", 200, None),
        ({"status": 304}, "ok", None, "{}"),
        ({"status": 302}, "ok", None, None),
        ({"status": 404}, "failed", 404, "{}"),
        ({"status": 0}, "no result", None, None),
    ],
)
def test_responses(home, fields, outcome, status, body):
    [call] = har(home, entry(**fields)).calls
    assert (call.outcome, call.result.status, call.result.body) == (outcome, status, body)
