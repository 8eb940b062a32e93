"""Remote servers of every revision and transport, with sessions that expire and gateways that fail."""

import json
import queue

import pytest

from tests.support.web import Handler, Web
from tests.support.world import step, write

OK = "assert: status == 200"
MODERN = "2026-07-28"


class Site(Web):
    def __init__(self):
        super().__init__(Scripted)
        self.sse, self.refusal, self.forgetful, self.expired = False, None, False, (404, "")
        self.faults = {}
        """By method, the statuses to answer with first. 0 resets the connection."""
        self.sessions, self.opened, self.calls = {}, 0, []

    def open_session(self):
        self.opened += 1
        self.sessions[str(self.opened)] = queue.Queue()
        return str(self.opened)


class Scripted(Handler):
    def do_GET(self):
        if not self.server.sse:
            return self.reply(405)
        events = self.server.sessions[session := self.server.open_session()]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        event = f"event: endpoint\ndata: /messages?{session}"
        while True:
            self.wfile.write(f"{event}\n\n".encode())
            self.wfile.flush()
            event = f"event: message\ndata: {json.dumps(events.get(timeout=10))}"

    def do_DELETE(self):
        self.reply(200)

    def do_POST(self):
        site, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        method, session = request["method"], self.path.partition("?")[2] or self.headers["mcp-session-id"]
        if site.sse and not session:
            return self.reply(405)
        if method == "tools/call":
            site.seen.append(request["params"]["name"])
        if site.faults.get(method):
            self.close_connection = not (status := site.faults[method].pop(0))
            return status and self.reply(status, "Not now", **{"retry-after": "0"})
        if site.refusal and method == "initialize":
            return self.reply(400, {"jsonrpc": "2.0", "id": 1, "error": {"code": site.refusal, "message": "No"}})
        if method == "initialize":
            session = session or site.open_session()
        elif not site.refusal and session not in site.sessions:
            return self.reply(*site.expired) if session else self.reply(400)
        if "id" not in request:
            return self.reply(202)
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": self.result(method, request.get("params"))}
        events = site.sessions.pop(session) if site.forgetful and method == "tools/call" else site.sessions.get(session)
        if site.sse:
            events.put(answer)
            return self.reply(202)
        return self.reply(200, answer, **({"mcp-session-id": session} if session else {}))

    def result(self, method, params):
        if method == "initialize":
            return {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}
        if method == "server/discover":
            cache = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
            return {"supportedVersions": [MODERN], "capabilities": {}, **cache}
        if method == "tools/list":
            return {"tools": [{"name": name} for name in ("get_data", "add_note")]}
        if method == "tools/call":
            if params["arguments"].get("resume") and params.get("requestState") != "half":
                return {"resultType": "input_required", "requestState": "half"}
            if asked := params["arguments"].get("asks"):
                if not (given := params.get("inputResponses")):
                    return {"resultType": "input_required", "inputRequests": {"it": {"method": asked}}}
                return {"content": [{"type": "text", "text": json.dumps(given["it"])}]}
            self.server.calls.append(params["name"])
            return {"content": [{"type": "text", "text": json.dumps({"ids": list(range(6))})}]}
        return {}

    def reply(self, status, value="", **headers):
        data = (value if isinstance(value, str) else json.dumps(value)).encode()
        self.send_response(status)
        for name, text in {"content-type": "application/json", "content-length": len(data), **headers}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture
def site(world):
    with Site() as server:
        world.configure(remote={"url": server.url + "/mcp"})
        yield server


@pytest.fixture(params=["http", "sse"])
def either(site, request):
    site.sse = request.param == "sse"
    return site


READ, WRITE = step("get_data", {}, OK, server="remote"), write("add_note", {}, OK, server="remote")


@pytest.mark.parametrize("code", [-32022, -32020])
def test_a_server_of_the_newest_revision_alone(world, site, code):
    site.refusal, site.faults = code, {"server/discover": [503]}
    world.skill(READ)
    assert world.run().outcomes == ["passed"]


def test_only_a_read_goes_again_when_the_server_asks(world, site):
    site.refusal = -32022
    world.skill(step("get_data", {"resume": 1}, OK, server="remote"), write("add_note", {"resume": 1}, server="remote"))
    ran = world.run("--allow-writes")
    assert (ran.outcomes, site.seen) == (["passed", "failed"], ["get_data"] * 2 + ["add_note"]), ran.json.get("reason")


def test_a_url_that_only_looks_like_sse(world, site):
    world.configure(remote={"url": site.url + "/sse"})
    world.skill(READ)
    assert world.run().outcomes == ["passed"]


@pytest.mark.parametrize("fault", [500, 0])
def test_an_older_server_that_breaks_on_the_probe(world, site, fault):
    site.faults = {"server/discover": [fault] * 9}
    world.skill(READ)
    assert world.run("--retries", "0").outcomes == ["passed"]


@pytest.mark.parametrize("expired", [(404, ""), (400, "No valid session ID provided")])
def test_an_expired_session_is_replaced_and_a_write_goes_once(world, either, expired):
    either.forgetful, either.expired = True, expired
    world.skill(READ, READ, WRITE, WRITE)
    assert world.run("--allow-writes", "--retries", "0").outcomes == ["passed"] * 4
    assert (either.calls, either.seen.count("add_note")) == (["get_data"] * 2 + ["add_note"] * 2, 2)


def test_a_loop_outlasts_its_session(world, site):
    site.forgetful = True
    first = step("get_data", {}, "bind: ids = json.ids", server="remote")
    world.skill(first, step("get_data", {"id": "{{id}}"}, "each: id in ids", OK, server="remote"))
    assert world.run().code == 0


@pytest.mark.parametrize("faults", [[429, 502], [503, 504], [0]])
def test_a_read_outlasts_an_outage(world, either, faults):
    either.faults = {"tools/call": list(faults)}
    world.skill(READ)
    ran = world.run()
    assert (ran.outcomes, ran.step(1)["attempts"], either.calls) == (["passed"], len(faults) + 1, ["get_data"])


@pytest.mark.parametrize("method", ["initialize", "tools/list"])
def test_connecting_outlasts_an_outage_as_often_as_a_read(world, either, method):
    world.skill(READ)
    either.faults = {method: [503, 429]}
    assert world.run().outcomes == ["passed"]
    either.faults = {method: [503, 503]}
    ran = world.run("--retries", "1")
    assert ran.code == 2 and "HTTP 503" in ran.json["reason"]


@pytest.mark.parametrize("fault", [404, 503, 524, 0])
def test_a_write_is_never_tried_again(world, either, fault):
    either.faults = {"tools/call": [fault]}
    world.skill(WRITE)
    assert (world.run("--allow-writes").step(1)["writeState"], either.seen) == ("may have happened", ["add_note"])


def test_a_tool_that_an_earlier_step_enables(world):
    world.tools(enable_toolset={"annotations": {"readOnlyHint": False, "destructiveHint": False}})
    world.skill(write("enable_toolset", {"tools": {"get_issues": {}}}), step("get_issues", {}, OK), step("get_never"))
    ran = world.run("--allow-writes")
    assert (world.called, ran.step(3)["fault"]) == (["enable_toolset", "get_issues"], "tool gone")


@pytest.mark.parametrize("tool", ["get_issues", "get_data"])
def test_a_changed_tool_is_judged_by_its_new_hints(world, tool):
    world.tools(get_toolset={})
    world.skill(step("get_toolset", {"tools": {tool: {"annotations": {"destructiveHint": True}}}}), step(tool))
    assert (world.run().code, world.called) == (2, ["get_toolset"])


def test_no_write_goes_ahead_of_a_tool_that_is_simply_gone(world):
    world.configure("changing")
    world.skill(write("add_note"), step("get_never"))
    assert (world.run("--allow-writes").code, world.called) == (1, [])


def blocks(**fields):
    file = {"type": "resource", "resource": {"uri": "repo://a.json", "text": json.dumps(fields)}}
    link = {"type": "resource_link", "uri": "repo://b.json", "name": "b"}
    return [{"type": "text", "text": '{"n": 1}'}, file, link, {"type": "chart"}, 7]


def test_resources_and_links_reach_paths_and_outputs_masked(world):
    world.tools(get_raw={})
    checks = ["assert: json.n == 1", 'assert: resources.0.text|json.v == "4.1"', 'assert: links.0.name == "b"']
    world.skill(step("get_raw", {"result": {"content": blocks(v="4.1", password="hunter2-x91k")}}, *checks))
    ran = world.cli("run", "job", "--output", "json")
    assert (ran.code, ran.json["result"]["links"]) == (0, [{"uri": "repo://b.json", "name": "b"}])
    assert "4.1" in ran.json["result"]["resources"][0]["text"] and "hunter2" not in ran.out


def test_a_call_that_the_server_refuses_is_a_tool_error(world):
    world.tools(get_raw={})
    world.skill(step("get_raw", {"result": None}))
    failed = world.run().step(1)
    assert failed["fault"] == "tool error" and "Method not found" in failed["failures"][0]


@pytest.mark.parametrize(("result", "code"), [({"structuredContent": {"n": 1}}, 0), ({}, 1), ({"content": "x"}, 1)])
def test_a_result_needs_content_of_some_kind(world, result, code):
    world.tools(get_raw={})
    world.skill(step("get_raw", {"result": result}, OK))
    assert world.run().code == code


@pytest.mark.parametrize(("asks", "code"), [("roots/list", 0), ("elicitation/create", 1)])
def test_roots_are_the_only_input_that_a_read_gives(world, site, asks, code):
    site.refusal = -32020
    root = f'assert: json.roots[0].uri == "{world.project.as_uri()}"'
    world.skill(step("get_data", {"asks": asks}, root, server="remote"))
    assert world.run().code == code
