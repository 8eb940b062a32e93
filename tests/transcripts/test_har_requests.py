import base64
import random
from urllib.parse import parse_qsl, quote, quote_plus

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.transcripts.hosts import only_hosts
from tests.transcripts.test_traces_and_har import URL, entry, har, pairs

JSON, FORM, PARTS = "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=XB"
UPLOAD = (
    '--XB\r\nContent-Disposition: form-data; name="f"; filename="%s"\r\nContent-Type: text/csv\r\n\r\n%s\r\n--XB--\r\n'
)
FIELD = '--XB\r\nContent-Disposition: form-data; name="n"\r\n\r\né\r\n--XB--\r\n'
FILE = {"name": "f", "fileName": "a.csv", "contentType": "text/csv"}
BLIND = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}


def b64(data):
    return base64.b64encode(data).decode()


def posted(home, media, length, kept, method="POST", **headers):
    sent = ({"Content-Type": media} if media else {}) | ({} if length is None else {"Content-Length": length})
    [call] = har(home, entry(method=method, sent=sent | headers, posted=kept)).calls
    return call


@pytest.mark.parametrize(
    ("media", "length", "kept", "body"),
    [
        (JSON, 7, {"text": b64(b'{"n":1}'), "encoding": "base64"}, {"n": 1}),
        (JSON, 7, {"text": b64(b'{"n":1}')}, {"n": 1}),
        (JSON, 7, {"text": '{\n  "n": 1\n}'}, {"n": 1}),
        (JSON, 0, {}, None),
        (None, None, None, None),
        ("text/plain", 4, {"text": "dGVz"}, "dGVz"),
        ("text/plain", 3, {"text": "\ufffd"}, "\ufffd"),
        ("application/x-ndjson", None, {"text": "{}\n{}\n"}, "{}\n{}\n"),
        (PARTS, len(UPLOAD % ("a.csv", "")), {"text": UPLOAD % ("a.csv", "")}, UPLOAD % ("a.csv", "")),
        (PARTS, None, {"text": UPLOAD % ("", "")}, UPLOAD % ("", "")),
        (PARTS, len(FIELD.encode()), {"params": pairs({"n": "é"})}, FIELD),
        (PARTS, None, {"params": [FILE | {"value": "1,2"}]}, UPLOAD % ("a.csv", "1,2")),
        (FORM, None, {"params": pairs({"q": "New%20Town"})}, "q=New%20Town"),
        (FORM, None, {"params": pairs({"q": "New%20Town", "r": "a b"})}, "q=New%2520Town&r=a+b"),
        (FORM, 5, {"params": pairs({"q": "a+b"})}, "q=a+b"),
        (FORM, 7, {"params": pairs({"q": "a+b"})}, "q=a%2Bb"),
    ],
)
def test_a_whole_body_is_sent(home, media, length, kept, body):
    call = posted(home, media, length, kept)
    assert (call.replayable, call.args.get("body")) == (True, body)


@pytest.mark.parametrize(
    ("media", "length", "kept", "reason"),
    [
        (JSON, 7, {}, "lacks its body"),
        (JSON, None, None, "lacks its body"),
        (None, 7, None, "lacks its body"),
        (JSON, 900, {"text": "{}"}, "only part"),
        (JSON, None, {"text": '{"n": "o'}, "only part"),
        ("text/plain", 9, {"text": "half"}, "only part"),
        ("text/plain", None, {"text": "half", "comment": "Truncated"}, "only part"),
        ("text/plain", None, {"text": "aGFsZ", "encoding": "base64"}, "only part"),
        ("image/png", 4, {"text": b64(b"\x89PNG"), "encoding": "base64"}, "not UTF-8"),
        ("image/png", None, {"text": "\ufffdPNG"}, "not UTF-8"),
        ("image/png", 4, {"text": "\x89PNG"}, "changed its body"),
        ("text/plain; charset=latin-1", None, {"text": "é"}, "not UTF-8"),
        (PARTS, 500, {"text": UPLOAD % ("a.csv", "")}, "lacks the file"),
        (PARTS, None, {"text": UPLOAD % ("a.csv", "")}, "lacks the file"),
        (PARTS, None, {"text": FIELD[:-10]}, "only part"),
        (PARTS, None, {"params": [FILE]}, "lacks the file"),
        (PARTS, None, {"params": pairs({"f": "(binary)"})}, "lacks the file"),
        (PARTS, 500, {"params": pairs({"f": ""})}, "only part"),
        (FORM, 50, {"params": pairs({"q": "a"})}, "only part"),
        (FORM, None, {"params": pairs({"q": "a+b"})}, "is a space"),
    ],
)
def test_a_damaged_body_is_left_out_with_the_reason(home, media, length, kept, reason):
    call = posted(home, media, length, kept)
    assert not call.replayable
    assert reason in call.left_out


def test_a_compressed_body_is_left_out_and_that_of_a_get_is_kept(home):
    assert "compressed" in posted(home, JSON, 27, {"text": "{}"}, **{"Content-Encoding": "gzip"}).left_out
    assert posted(home, JSON, 7, {"text": '{"n":1}'}, "GET").args["body"] == {"n": 1}


def test_a_form_has_its_values_whether_the_export_decoded_them_or_not(home):
    rng, entries, forms = random.Random(3), [], []
    for n in range(300):
        form = [(name, "".join(rng.choices(["a", "+", " ", "%20", "&", "=", "é", "/"], k=3))) for name in ("p", "q[]")]
        escape = rng.choice([quote, quote_plus])
        encoded = [(escape(name), escape(value)) for name, value in form]
        sent = {"Content-Type": FORM, "Content-Length": len("&".join(map("=".join, encoded)))}
        entries.append(
            entry(method="POST", at=n, sent=sent, posted={"params": pairs(dict(rng.choice([form, encoded])))})
        )
        forms.append(form)
    assert [parse_qsl(call.args["body"]) for call in har(home, *entries).calls] == forms


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (entry("https://stats.example.org/e", "POST", sent=BLIND), "analytics"),
        (entry("https://region1.google-analytics.com/mp", "POST"), "analytics"),
        (entry("https://errors.example.test/api/7/envelope/?v=7", "POST"), "analytics"),
        (entry("https://example.test/cdn-cgi/rum?", "POST"), "analytics"),
        (entry("https://t.example.org/v1/track", "POST", sent={"Origin": "https://example.test"}), "analytics"),
        (entry(sent={"Accept": "text/event-stream"}, content={}), "an event stream"),
        (entry(content={"mimeType": "text/event-stream", "text": "data: 1\n\n"}), "an event stream"),
        (entry("https://example.test/socket.io/?EIO=4&transport=polling", "POST"), "an event stream"),
        (entry("https://update.googleapis.com/service/update2/json", "POST"), "the browser's own traffic"),
        (entry(sent=BLIND | {"Sec-Fetch-Site": "none"}), "the browser's own traffic"),
        (
            entry("https://cdn.example.org/a.js", sent=BLIND | {"Sec-Fetch-Dest": "script"}, content={}),
            "part of loading a page",
        ),
    ],
)
def test_noise_is_left_out_with_the_reason(home, request_, reason):
    assert [left.reason for left in compile_recording(har(home, request_), name="job").left_out] == [reason]


@pytest.mark.parametrize(
    "request_",
    [
        entry("https://api.example.org/events", "POST", sent=BLIND | {"Sec-Fetch-Mode": "cors"}),
        entry("https://api.example.test/payments/7/collect", "POST", sent={"Origin": "https://app.example.test"}),
        entry("https://post.example.org/track", sent={"Origin": "https://example.test"}, content={"text": "x" * 200}),
        entry("https://example.test/api/analytics"),
        entry("https://sentry.io/api/0/projects/"),
        entry("https://notclarity.ms/rows"),
        entry(sent={"Accept": "text/event-stream, application/json"}),
        entry(method="POST", content={"mimeType": "text/event-stream", "text": "data: 1\n\n"}),
    ],
)
def test_an_api_that_resembles_noise_is_kept(home, request_):
    assert har(home, request_).calls[0].replayable


@pytest.mark.parametrize(
    ("hosts", "kept"),
    [
        (["API.example.test"], [0]),
        (["api.example.test:443"], [0]),
        (["localhost"], [1, 2]),
        (["http://localhost:81/v1"], [2]),
        (["[::1]:82", "localhost:80"], [1, 3]),
    ],
)
def test_host_keeps_one_api(home, hosts, kept):
    urls = URL, "http://localhost/a", "http://localhost:81/b", "http://[::1]:82/c"
    calls = only_hosts(har(home, *map(entry, urls)), hosts).calls
    assert [n for n, call in enumerate(calls) if call.replayable] == kept


@pytest.mark.parametrize("host", ["example.test", "api.example.test:x", ""])
def test_an_unknown_host_is_an_error_that_lists_the_hosts(home, host):
    with pytest.raises(ReelierError) as raised:
        only_hosts(har(home, entry(), entry("http://localhost:81/b")), [host])
    assert raised.value.remedy == "Its hosts are api.example.test, localhost:81."


def test_from_session_takes_a_host(world):
    recording = har(world.project, entry(), entry("https://rates.example.org/today"))
    made = world.cli("from-session", recording.path, "--host", "rates.example.org", "--json").json
    assert (len(made["steps"]), [left["reason"] for left in made["left_out"]]) == (1, ["it goes to another host"])
    assert [path.name for path in world.project.glob("*rates*.skill.md")]
