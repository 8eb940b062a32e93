"""Logging in to a remote server, and what a replay does with that login."""

import json
import shlex
import socket
import stat
import sys
import webbrowser

import httpx
import pytest

from reelier_tui.base.files import config_dir
from tests.servers.guarded import Guarded
from tests.support.world import step


@pytest.fixture
def visits(monkeypatch):
    """A browser whose user agrees to whatever is asked."""
    visited = []

    def visit(url):
        visited.append(url)
        httpx.get(url, follow_redirects=True, trust_env=False)

    monkeypatch.setattr(webbrowser, "open", visit)
    return visited


@pytest.fixture
def wiki(world, visits):
    with Guarded() as server:
        world.configure(wiki={"type": "http", "url": server.url, "headers": {"X-Team": "platform"}})
        world.skill(step("get_page", {}, 'assert: body contains "hello"', server="wiki"))
        yield server


def holding(folder, tokens):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if any(token.encode() in path.read_bytes() for token in tokens)]


def test_a_login_is_asked_for_by_name_and_then_serves_every_run(world, wiki, visits):
    refused = world.cli("run", "job")
    assert (refused.code, visits) == (2, [])
    assert "reelier servers login wiki" in refused.out + refused.err
    login = world.cli("servers", "login", "wiki")
    assert (login.code, login.out) == (0, "Logged in. The server answers, with 1 tool.\n")
    assert visits[0] in login.err
    runs = [world.run(), world.run()]
    assert [ran.outcomes for ran in runs] == [["passed"]] * 2
    assert (wiki.grants, len(visits)) == (["authorization_code"], 1)
    assert [headers["X-Team"] for headers in wiki.calls] == ["platform"] * 2
    assert not any(token in str([login, runs]) for token in wiki.issued)
    (store,) = holding(world.home, wiki.issued)
    assert store.parent == config_dir() / "logins"
    if sys.platform != "win32":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (store, store.parent)] == [0o600, 0o700]


def test_a_token_that_the_server_no_longer_takes_is_refreshed(world, wiki, visits):
    world.cli("servers", "login", "wiki")
    wiki.access = set()
    assert [world.run().outcomes, world.run().outcomes] == [["passed"]] * 2
    assert (wiki.grants, len(visits), len(wiki.calls)) == (["authorization_code", "refresh_token"], 1, 2)
    assert len(holding(world.home, wiki.issued)) == 1


def test_an_expired_login_exits_2_and_names_the_command(world, wiki, visits):
    world.cli("servers", "login", "wiki")
    wiki.access = wiki.refresh = set()
    out, err = (process := world.spawn("run", "job")).communicate()
    assert process.returncode == 2
    assert "Run: reelier servers login wiki" in out + err
    assert world.records()[-1]["status"] == "aborted"
    assert world.cli("servers", "login", "wiki").code == 0
    assert world.run().outcomes == ["passed"]


def test_a_login_that_ends_between_two_steps_is_no_drift(world, wiki):
    world.cli("servers", "login", "wiki")
    world.skill(step("get_page", {"then": "revoke"}, server="wiki"), step("get_page", server="wiki"))
    ran = world.run()
    assert (ran.code, ran.json["status"]) == (2, "aborted")
    assert "reelier servers login wiki" in ran.json["reason"]


def test_an_outage_is_not_called_an_expired_login(world, wiki):
    world.cli("servers", "login", "wiki")
    wiki.access, wiki.down = set(), True
    ran = world.run()
    assert ran.code == 2
    assert "Try again later" in ran.json["reason"]


@pytest.mark.parametrize("flag", ["--wrap", "--mcp-config"])
def test_the_command_that_an_error_names_works_as_it_stands(world, wiki, flag):
    world.configure()
    (config := world.home / "my servers.json").write_text(json.dumps({"wiki": {"url": wiki.url}}))
    flags = [flag, wiki.url if flag == "--wrap" else config]
    assert world.cli(*shlex.split(world.run(*flags).json["reason"].partition("Run: reelier ")[2])).code == 0
    assert world.run(*flags).outcomes == ["passed"]


@pytest.mark.parametrize(("switch", "words"), [("consents", "denied"), ("registers", "registered beforehand")])
def test_a_login_that_fails_says_why(world, wiki, switch, words):
    setattr(wiki, switch, False)
    ran = world.cli("servers", "login", "wiki")
    assert (ran.code, wiki.issued) == (2, [])
    assert words in ran.err


def test_a_configured_token_needs_no_login(world, wiki, monkeypatch):
    world.configure(wiki={"url": wiki.url, "headers": {"Authorization": "Bearer ${WIKI_TOKEN}"}})
    monkeypatch.setenv("WIKI_TOKEN", "t-93jf02kd9s8")
    assert "answered HTTP 401" in world.run().json["reason"]
    wiki.access = {"t-93jf02kd9s8"}
    assert world.run().outcomes == ["passed"]
    assert holding(world.home, wiki.access) == []


def test_only_one_known_and_granted_remote_server_can_be_logged_in_to(world, wiki, visits):
    assert "no config defines" in world.cli("servers", "login", "wika").err
    assert "it is a local server" in world.cli("servers", "login", "test").err
    (world.project / ".mcp.json").write_text(json.dumps({"mcpServers": {"wiki": {"url": f"{wiki.origin}/other"}}}))
    assert "2 servers are named wiki" in world.cli("servers", "login", "wiki").err
    world.configure(in_project=True, wiki={"url": wiki.url})
    assert "Connect to the server wiki" in world.cli("servers", "login", "wiki").err
    assert visits == []


@pytest.mark.parametrize(
    ("oauth", "path"),
    [
        ({"clientId": "app-7", "callbackPort": "PORT", "scopes": "read write"}, "/callback"),
        ({"client_id": "app-7", "callback_port": "PORT", "scopes": ["read", "write"]}, "/callback"),
        (
            {
                "clientId": "app-7",
                "clientSecret": "${APP}",
                "scope": "read write",
                "redirectUri": "http://localhost:PORT/in",
            },
            "/in",
        ),
    ],
)
def test_a_client_registered_beforehand_logs_in_and_refreshes(world, wiki, monkeypatch, oauth, path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    wiki.registers, wiki.secret = False, "s-8f3kd02ms"
    monkeypatch.setenv("APP" if "clientSecret" in oauth else "MCP_CLIENT_SECRET", wiki.secret)
    world.configure(wiki={"url": wiki.url, "oauth": json.loads(json.dumps(oauth).replace("PORT", str(port)))})
    assert "reelier servers login wiki" in world.run().json["reason"]
    assert world.cli("servers", "login", "wiki").code == 0
    asked = [wiki.asked[0][key] for key in ("client_id", "redirect_uri", "scope")]
    assert asked == ["app-7", f"http://localhost:{port}{path}", "read write"]
    wiki.access = set()
    assert (world.run().outcomes, wiki.grants) == (["passed"], ["authorization_code", "refresh_token"])
    assert holding(world.home, [wiki.secret]) == []


def test_a_bad_callback_port_is_named(world, wiki):
    world.configure(wiki={"url": wiki.url, "oauth": {"clientId": "app-7", "callbackPort": 70000}})
    assert "callback port" in world.cli("servers", "login", "wiki").err


def test_the_next_login_asks_for_a_scope_that_a_replay_lacked(world, wiki):
    world.cli("servers", "login", "wiki")
    wiki.scope = "pages:read"
    assert "needs a login with more scopes" in world.run().json["reason"]
    world.cli("servers", "login", "wiki")
    assert world.run().outcomes == ["passed"]
