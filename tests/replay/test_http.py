import socket

import pytest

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
        assert other.seen[0].headers.keys() == {"host", "accept", "user-agent"}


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
