"""MCP servers over HTTP: the demo's, and one that misbehaves as the tool's name says."""

import json
import subprocess
import sys

import pytest

from tests.support.web import Handler, Web
from tests.support.world import step, write

OK = "assert: status == 200"
TOOLS = "get_data get_big get_drip get_endless get_gone get_html get_moved add_gone add_broken"


class Remote(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        params = request.get("params", {})
        if "id" not in request:
            self.reply(202, "")
            return
        if request["method"] == "initialize":
            info = {"capabilities": {"tools": {}}, "serverInfo": {"name": "remote", "version": "1"}}
            result = {"protocolVersion": params["protocolVersion"], **info}
        elif request["method"] == "tools/list":
            result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS.split()]}
        else:
            self.server.seen.append(params["name"])
            result = {"content": [{"type": "text", "text": "x" * 3_000_000 if params["name"] == "get_big" else "ok"}]}
        text = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})
        match params.get("name", "").partition("_")[2]:
            case "big":
                self.reply(200, f"event: message\ndata: {text}\n\n", "text/event-stream")
            case "drip":
                self.stream(b" ", 0.05)
            case "endless":
                self.stream(b" " * (1 << 20), 0)
            case "gone":
                self.close_connection = True
            case "html":
                self.reply(200, "<html>", "text/html")
            case "broken":
                self.reply(502, "Bad Gateway", "text/plain")
            case "moved":
                self.reply(307, "", location=params["arguments"]["to"])
            case _:
                self.reply(200, text)

    def do_GET(self):
        self.reply(405, "")

    def reply(self, status, text, kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(text), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def remote(world):
    with Web(Remote) as server:
        world.configure(remote={"type": "http", "url": server.url + "/mcp", "headers": {"X-Api-Key": "k3y-0001"}})
        yield server


@pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
def test_the_demo_server_on_each_transport(world, transport):
    args = ["-m", "reelier_tui.demo.server", "--transport", transport, "--state", str(world.home / "state")]
    world.skill(step("list_teams", {}, "assert: json.teams length > 0", server="tracker"))
    if transport == "stdio":
        world.configure(tracker={"command": sys.executable, "args": args})
        assert world.run().outcomes == ["passed"]
        return
    with subprocess.Popen([sys.executable, *args], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert world.run("--wrap", url).outcomes == ["passed"]
        finally:
            server.kill()
    ran = world.run("--wrap", url)
    assert ran.code == 2 and "cannot be reached: the connection was refused" in ran.json["reason"]


def test_a_large_answer_comes_through_as_one_event(world, remote):
    world.skill(step("get_big", {}, "assert: body length == 3000000", server="remote"))
    assert world.run().outcomes == ["passed"]


@pytest.mark.parametrize(
    ("tool", "said"),
    [("get_drip", "no answer within 0.5 s"), ("get_endless", "limit of 64 MB"), ("get_gone", ""), ("get_html", "html")],
)
def test_a_misbehaving_answer_fails_its_step(world, remote, tool, said):
    bullets = ["timeout: 0.5"] if tool == "get_drip" else []
    world.skill(step(tool, {}, *bullets, server="remote"), step("get_data", {}, OK, server="remote"))
    ran = world.run("--keep-going")
    assert (ran.code, ran.outcomes) == (1, ["failed", "passed"])
    assert said in ran.step(1)["failures"][0]


@pytest.mark.parametrize("tool", ["add_gone", "add_broken"])
def test_a_write_whose_answer_is_lost_is_sent_once_and_in_doubt(world, remote, tool):
    world.skill(write(tool, server="remote"))
    assert (world.run("--allow-writes").step(1)["writeState"], remote.seen) == ("may have happened", [tool])


def test_a_redirect_to_another_host_is_not_followed(world, remote, web):
    world.skill(step("get_moved", {"to": web.url}, server="remote"))
    assert (world.run().code, web.seen) == (1, [])
