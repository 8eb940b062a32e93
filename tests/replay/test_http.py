import gzip
import socket

import brotli
import pytest
import zstandard

from tests.cli.commands.test_grant import granted
from tests.support.web import Web
from tests.support.world import step, write


def get(url, *bullets, **args):
    return step("http.get", {"url": url, **args}, *bullets)


def test_any_status_is_a_result_with_its_headers(world, web):
    world.skill(get(web.url + "/?status=404", "assert: status == 404", 'assert: header.Location == "/"'))
    assert world.run().outcomes == ["passed"]


def test_a_value_stays_text_in_a_url(world, web):
    world.skill(get(web.url + "/t/{{id}}?q={{q}}&fixed=1"))
    world.run("--var", "id=a b?#", "--var", "q=x&admin=1")
    assert web.seen[0].path == "/t/a%20b%3F%23?q=x%26admin%3D1&fixed=1"
    assert (world.run("--var", "id=../admin", "--var", "q=").code, len(web.seen)) == (2, 1)


def test_a_value_cannot_add_a_header(world, web):
    world.skill(get(web.url, headers={"X-Note": "{{note}}"}))
    ran = world.run("--var", "note=a\r\nX-Admin: 1")
    assert (ran.step(1)["fault"], web.seen) == ("bad request", [])


def test_cookies_do_not_pass_from_step_to_step(world, web):
    world.skill(get(web.url + "/?to=/b"), get(web.url))
    world.run()
    assert [seen.headers.get("cookie") for seen in web.seen] == [None] * 3


def test_a_redirect_to_another_host_gets_no_credentials(world, web):
    headers = {"Authorization": "Bearer abc12345", "X-Custom": "k", "Accept": "text/x"}
    with Web() as other:
        world.skill(get(f"{web.url}/?to=/?to={other.url}/far", 'assert: json.path == "/far"', headers=headers))
        assert world.run().code == 0
        assert [seen.headers.get("x-custom") for seen in web.seen] == ["k", "k"]
        assert other.seen[0].headers.keys() == {"host", "accept", "accept-encoding", "user-agent"}


def test_a_steps_cookie_follows_a_redirect_on_its_host_only(world, web):
    with Web() as other:
        world.skill(get(f"{web.url}/a?to=/b?to={other.url}/c", headers={"Cookie": "lang=fr"}))
        assert world.run("--trust").code == 0
    assert [seen.headers.get("cookie") for seen in web.seen + other.seen] == ["lang=fr", "lang=fr", None]


def test_compression_is_asked_for_unless_the_step_counts_bytes(world, web):
    own = [get(web.url, headers=headers) for headers in ({"Accept-Encoding": "identity"}, {"Range": "bytes=0-9"})]
    world.skill(get(web.url), *own, step("http.head", {"url": web.url}))
    world.run()
    asked = [seen.headers.get("accept-encoding") for seen in web.seen]
    assert asked == ["gzip, deflate, br, zstd", "identity", None, None]


def test_a_write_follows_no_redirect(world, web):
    world.skill(write("http.post", {"url": web.url + "/?to=/b&status=307", "body": "x"}, "assert: status == 307"))
    assert (world.run("--allow-writes").code, len(web.seen)) == (0, 1)


@pytest.mark.parametrize(
    ("path", "bullets", "fault"), [("/drip", ["timeout: 0.3"], "timeout"), ("/endless", [], "too large")]
)
def test_a_body_that_never_ends_fails_its_step(world, web, path, bullets, fault):
    world.skill(get(web.url + path, *bullets))
    assert world.run().step(1)["fault"] == fault


def test_a_write_that_found_no_connection_did_not_happen(world):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        world.skill(write("http.post", {"url": f"http://127.0.0.1:{reserved.getsockname()[1]}/"}))
        for _ in range(2):
            ran = world.run("--allow-writes")
            assert (ran.code, ran.step(1).get("writeState")) == (1, None)
    assert ran.step(1)["failures"] == ["cannot connect: the connection was refused"]


def test_a_runaway_pattern_is_stopped(world, web):
    web.answers["/"] = "a" * 5000 + "!"
    world.skill(get(web.url + "/", "assert: body matches /^(a|aa)+\\1$/"))
    assert "backtracks" in world.run().step(1)["failures"][0]


def test_redirects_end_at_a_limit_and_at_another_scheme(world, web):
    world.skill(get(web.url + "/?to=" + "/?to=" * 10 + "/"), get(web.url + "/?to=file:///x", "assert: status == 302"))
    ran = world.run("--keep-going")
    assert (ran.outcomes, ran.step(1)["failures"]) == (["failed", "passed"], ["more than 10 redirects"])


@pytest.mark.parametrize(
    ("query", "body", "fault"),
    [
        ("content-type=text/plain;charset=latin-1", "café".encode("latin-1"), None),
        ("content-type=text/plain;charset=nonsense", "café".encode(), None),
        ("content-encoding=gzip", gzip.compress("café".encode()), None),
        ("content-encoding=br", brotli.compress("café".encode()), None),
        ("content-encoding=zstd", zstandard.compress("café".encode()), None),
        ("content-encoding=gzip", gzip.compress("café".encode())[:-4], "connection lost"),
        ("content-type=text/plain;charset=hex", b"cafe", "bad charset"),
        ("content-type=text/plain;charset=idna", b"caf\xe9", "bad charset"),
        ("content-encoding=gzip", b"not gzip", "connection lost"),
        ("content-encoding=gzip", gzip.compress(bytes(65 << 20), 1), "too large"),
        ("content-encoding=gzip,gzip", gzip.compress(gzip.compress(b"x")), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_body_is_decoded_or_its_write_is_in_doubt(world, web, query, body, fault):
    web.answers["/"] = body
    world.skill(write("http.post", {"url": f"{web.url}/?{query}"}, 'assert: body == "café"'))
    done = world.run("--allow-writes").step(1)
    assert (done.get("fault"), done["writeState"]) == (fault, "may have happened" if fault else "sent")


def test_a_recorded_content_length_gives_way_to_the_filled_body(world, web):
    world.skill(write("http.post", {"url": web.url, "headers": {"Content-Length": "2"}, "body": "{{text}}"}))
    world.run("--allow-writes", "--var", "text=longer today")
    assert [seen.body for seen in web.seen] == ["longer today"]


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "absent.pem"), ("HTTPS_PROXY", "gopher://127.0.0.1:9")])
def test_an_environment_that_allows_no_request_aborts_before_step_one(world, web, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    world.skill(step("get_data"), get(f"https://{web.host}"))
    ran = world.run()
    assert (ran.code, world.calls) == (2, []) and "SSL_CERT_*" in ran.json["reason"]


@pytest.mark.parametrize(("depth", "outcome"), [(100, "passed"), (101, "failed"), (100_000, "failed")])
def test_nesting_has_a_limit(world, web, depth, outcome):
    web.answers["/"] = "[" * depth + "]" * depth
    world.skill(get(web.url + "/", "assert: json is array"))
    assert (world.run().outcomes, world.cli("diff", "job", "--full").code) == ([outcome], int(outcome == "failed"))


def test_a_grant_for_the_default_base_url_covers_no_other(world, web, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "t0ken-0123456789")
    users = get("{{base_url}}/users", headers={"authorization": "Bearer {{env.SHOP_TOKEN}}"})
    world.skill(users, before=f'## Inputs\n\n- base_url = "{web.url}"\n\n')
    granted(world)
    assert world.run().code == 0
    with Web() as other:
        assert (world.run("--var", f"base_url={other.url}").code, other.seen) == (2, [])
