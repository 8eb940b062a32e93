import httpx
import pytest

from reelier_tui.replay.transport.cookies import Jar
from tests.support.web import Reply
from tests.support.world import step, write

JAR = "cookies: true\n"
SESSION = "abcdef0123456789"


def get(url, *bullets, **more):
    return step("http.get", {"url": url, **more}, *bullets)


def test_a_writes_redirect_sets_cookies_for_one_run_and_none_is_stored(world, web):
    world.skill(write("http.post", {"url": web.url + "/?to=/b"}), get(web.url + "/mirror"), front=JAR)
    runs = [world.run("--allow-writes", "--trust") for _ in range(2)]
    assert [seen.headers.get("cookie") for seen in web.seen] == [None, f"session={SESSION}"] * 2
    stored = [path.read_bytes() for path in world.project.rglob("*") if path.is_file()]
    assert not any(SESSION.encode() in data for data in [*stored, *(ran.out.encode() for ran in runs)])


def test_a_steps_own_cookie_wins_until_a_redirect_replaces_it(world, web):
    world.skill(get(web.url), get(web.url + "/?to=/b", headers={"Cookie": "session=mine; lang=fr"}), front=JAR)
    world.run("--trust")
    assert [seen.headers["cookie"] for seen in web.seen[1:]] == ["session=mine; lang=fr", f"session={SESSION}; lang=fr"]


def test_a_cookie_is_bound_though_a_redirect_set_it(world, web):
    web.answers["/a"] = Reply("", {"set-cookie": "XSRF-TOKEN=Zx9Qw7Er5T%3D; Path=/"})
    first = get(web.url + "/a?to=/b", "bind: token = cookie.XSRF-TOKEN|urldecode")
    world.skill(first, get(web.url, headers={"X-Xsrf-Token": "{{token}}"}), front=JAR)
    assert (world.run("--trust").code, web.seen[-1].headers["x-xsrf-token"]) == (0, "Zx9Qw7Er5T=")


@pytest.mark.parametrize(
    ("source", "attributes", "url", "is_sent"),
    [
        ("https://a.example.test/", "", "https://a.example.test/x", True),
        ("https://a.example.test/", "", "https://b.example.test/", False),
        ("https://a.example.test/", "", "https://b.a.example.test/", False),
        ("https://a.example.test/", "; Domain=example.test", "https://b.example.test/", True),
        ("https://a.example.test/", "; Domain=other.test", "https://other.test/", False),
        ("https://a.example.test/", "; Domain=test", "https://other.test/", False),
        ("https://a.example.test/", "; Path=/in", "https://a.example.test/inner", False),
        ("https://a.example.test/", "; Secure", "http://a.example.test/", False),
        ("https://a.example.test/", "; Max-Age=0", "https://a.example.test/", False),
        ("http://localhost:3000/", "; Secure; HttpOnly; SameSite=Lax", "http://localhost:3000/", True),
        ("http://[::1]:3000/", "", "http://[::1]:3000/", True),
    ],
)
def test_a_cookie_goes_only_where_a_browser_sends_it(source, attributes, url, is_sent):
    learned = []
    jar = Jar(learned.append)
    headers = [("set-cookie", f"sid={SESSION}{attributes}"), ("set-cookie", "zone=Europe/Berlin; Path=/other")]
    jar.take(httpx.Response(200, headers=headers, request=httpx.Request("GET", source)))
    sent = jar.added_to(httpx.Request("GET", url), redirected=False).headers.get("cookie")
    assert sent == (f"sid={SESSION}" if is_sent else None)
    assert "Europe/Berlin" not in learned
