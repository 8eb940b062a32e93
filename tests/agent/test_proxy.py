"""`reelier mcp --wrap`, between real clients and real servers."""

import asyncio
import json
import shlex
import signal
import stat
import sys

import pytest

from tests.agent.clients import HELLO, pipes, sdk_client
from tests.support.world import REELIER, wait_for

TOKEN = "ghp_" + "a1B2" * 9
OWN_TOOLS = ["reelier_start_recording", "reelier_note", "reelier_stop_recording"]
SDK_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("sums")
@server.tool()
def get_sum(a: int, b: int) -> dict[str, int]:
    return {"sum": a + b}
server.run()
"""
SCRIPTED = """
import json, sys
for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        answer = sys.argv[1] if request["method"] == "tools/list" else sys.argv[2]
        print('{ "id": %s, "jsonrpc": "2.0", %s }' % (json.dumps(request["id"]), answer), flush=True)
"""


def proxy(*commands, record="job", greet=True):
    wraps = [word for command in commands for word in ("--wrap", command)]
    return pipes(*REELIER, "mcp", *wraps, *(["--record", record] if record else []), greet=greet)


def scripted(listing='"result": {"tools": []}', other='"result": {}'):
    return shlex.join([sys.executable, "-S", "-c", SCRIPTED, listing, other])


def traces(world):
    return sorted(world.project.glob(".reelier/traces/*"))


def compiled(world):
    (trace,) = traces(world)
    assert world.cli("from-session", trace, "--name", "job").code == 0
    return (world.project / "job.skill.md").read_text(encoding="utf-8")


async def test_what_a_real_client_recorded_compiles_and_replays_on_another_day(world):
    world.answers(get_data={"team": {"id": "tm-48213"}})
    async with sdk_client("mcp", "--wrap", world.command()) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("get_echo", {"before": "the recording"})
        await client.call_tool("reelier_start_recording", {"name": "Check the team"})
        await client.call_tool("reelier_note", {"text": "Find the team"})
        await client.call_tool("get_data", {})
        assert (await client.call_tool("get_fail", {})).is_error
        await client.call_tool("zorble", {"team": "tm-48213"})
        stopped = await client.call_tool("reelier_stop_recording", {})
        await client.call_tool("get_echo", {"after": "the recording"})
    assert names[0] == "get_echo" and "zorble" in names and names[-3:] == OWN_TOOLS
    command = shlex.split(stopped.content[0].text.removeprefix("Recorded 3 calls. Compile: reelier "))
    made = world.cli(*command, "--name", "job", "--json").json
    assert [(step["tool"], step["effect"]) for step in made["steps"]] == [("get_data", "read"), ("zorble", "read")]
    assert made["steps"][0]["title"] == "Find the team"
    assert [left["tool"] for left in made["left_out"]] == ["get_fail"]
    world.answers(get_data={"team": {"id": "tm-90001"}})
    assert (await asyncio.to_thread(world.run, "--wrap", world.command())).outcomes == ["passed", "passed"]
    assert world.calls[-1] == ("zorble", {"team": "tm-90001"})
    assert [session["agent"] for session in world.cli("scan", "--here", "--json").json["sessions"]] == ["trace"]


async def test_the_newest_protocol_goes_through(world):
    (world.project / "sums.py").write_text(SDK_SERVER)
    async with sdk_client("mcp", "--wrap", "python sums.py", "--record", "job", mode="auto") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["get_sum", *OWN_TOOLS]
        assert not (await client.call_tool("reelier_note", {"text": "Add the numbers"})).is_error
        assert (await client.call_tool("get_sum", {"a": 2, "b": 3})).structured_content == {"sum": 5}
    assert "— Add the numbers\n" in (text := compiled(world))
    assert '- server: sums.py\n- action: get_sum {"a": 2, "b": 3}' in text


@pytest.mark.parametrize(
    "answer",
    [
        r'"result": {"content": [], "structuredContent": {"n": 1.10, "big": 12345678901234567890123, "s": "\ud800é"}}',
        f'"result": {{"content": [{{"type": "text", "text": "{TOKEN}"}}], "unheard-of": [1e400]}}',
        '"error": {"code": -32602, "message": "no", "data": {"why": null}}',
        '"result": ' + "[" * 900 + "]" * 900,
    ],
    ids=["exact values", "a secret", "an error", "deep"],
)
def test_an_answer_passes_byte_for_byte(world, answer):
    with proxy(scripted(other=answer), greet=False) as client:
        assert client.ask("tools/call", name="get_it") == f'{{ "id": 1, "jsonrpc": "2.0", {answer} }}\n'.encode()
    assert client.returncode == 0


def test_progress_and_a_servers_own_questions_pass_both_ways(world):
    with proxy(world.command()) as client:
        first = client.ask("tools/call", name="get_slowly", arguments={"ticks": 1}, _meta={"progressToken": "p"})
        assert json.loads(first)["params"]["progressToken"] == "p"
        assert "result" in json.loads(client.stdout.readline())
        assert client.call("get_input")["method"] == "elicitation/create"
        client.send(id="ask", result={"action": "accept"})
        assert json.loads(client.stdout.readline())["result"]["isError"] is False


@pytest.mark.parametrize(
    ("listing", "offered"),
    [
        ('"result": {"tools": [7, {}, {"name": "get_it"}]}', ["get_it"]),
        ('"result": {"tools": null}', []),
        ('"error": {"code": -32601, "message": "no tools here"}', []),
    ],
)
def test_a_sloppy_list_of_tools_costs_only_its_bad_entries(world, listing, offered):
    with proxy(scripted(listing)) as client:
        tools = json.loads(client.ask("tools/list"))["result"]["tools"]
    assert [tool["name"] for tool in tools] == [*offered, *OWN_TOOLS]
    assert traces(world) == []


def test_a_server_that_cannot_list_its_tools_is_heard_to_say_so(world):
    with proxy(scripted('"error": {"code": -32000, "message": "sign in"}')) as client:
        assert json.loads(client.ask("tools/list"))["error"] == {"code": -32000, "message": "sign in"}


@pytest.mark.parametrize(
    ("args", "variable", "secret", "sent"),
    [
        ({"api_key": "k-93jf02kd9s8"}, "API_KEY", "k-93jf02kd9s8", {"api_key": "today"}),
        ({"h": {"Authorization": f"Bearer {TOKEN}"}}, "API_TOKEN", TOKEN, {"h": {"Authorization": "Bearer today"}}),
        (
            {"url": "https://a.test/?token=s3cr3tv4lue&n=1"},
            "TOKEN",
            "s3cr3t",
            {"url": "https://a.test/?token=today&n=1"},
        ),
        ({"note": f"use {TOKEN} here"}, "NOTE", TOKEN, {"note": "use today here"}),
        ({"password": 48151623}, "PASSWORD", "48151623", {"password": "today"}),
        ({"body": '{"password": 48151623}'}, "BODY", "48151623", {"body": '{"password": today}'}),
    ],
)
def test_a_secret_is_masked_in_the_trace_and_a_variable_in_the_skill(world, monkeypatch, args, variable, secret, sent):
    with proxy(world.command()) as client:
        assert json.loads(client.call("get_echo", **args)["result"]["content"][0]["text"]) == args
    text = compiled(world)
    assert f"{{{{env.{variable}}}}}" in text
    assert "[redacted]" not in text
    assert not [path for path in world.project.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
    assert variable in world.run("--wrap", world.command(), "--trust").err
    monkeypatch.setenv(variable, "today")
    world.run("--wrap", world.command(), "--trust")
    assert world.calls == [("get_echo", args), ("get_echo", sent)]


def test_the_environment_reaches_the_server_but_neither_the_trace_nor_the_log(world, monkeypatch):
    monkeypatch.setenv("WIKI_PASSWORD", "correct-horse-9")
    with proxy(world.command()) as client:
        assert "correct-horse-9" in str(client.call("get_env", name="WIKI_PASSWORD"))
        client.stdin.close()
        assert b"using [redacted]" in client.stderr.read()
    (trace,) = traces(world)
    assert "correct-horse-9" not in trace.read_text()
    assert sys.platform == "win32" or stat.S_IMODE(trace.stat().st_mode) == 0o600


def test_two_servers_of_one_name_are_kept_apart(world):
    (other := world.home / "other").mkdir()
    (other / "answers.json").write_text(json.dumps({"get_data": {"from": "the second"}}))
    commands = [world.command(), world.command().replace(str(world.folder), str(other))]
    with proxy(*commands) as client:
        assert "the second" in str(client.call("1_get_data"))
        asked = client.call("1_get_input")
        client.send(id=asked["id"], error={"code": -1, "message": "no"})
        assert json.loads(client.stdout.readline())["result"]["isError"] is True
    assert "- server: mcp_server.py-2\n- action: get_data {}" in compiled(world)
    assert world.run("--wrap", commands[0], "--wrap", commands[1]).outcomes == ["passed"]
    assert world.called == []


@pytest.mark.parametrize("in_project", [False, True])
def test_a_trace_replays_through_the_config_that_starts_the_proxy(world, in_project):
    entry = {"command": "reelier", "args": ["mcp", "--wrap", world.command(), "--record", "job"]}
    world.configure(in_project=in_project, wiki=entry)
    with proxy(world.command()) as client:
        client.call("get_data")
    compiled(world)
    assert world.run().code == (2 if in_project else 0)
    assert world.run("--trust").outcomes == ["passed"]
    skill = world.project / "job.skill.md"
    skill.write_bytes(skill.read_bytes().replace(b"server: mcp_server.py", b"server: wiki"))
    assert world.run("--trust").outcomes == ["passed"]
    assert len(traces(world)) == 1


def test_reeliers_own_tools_in_a_transcript_are_no_steps(world):
    calls = [(tool, {}, "ok") for tool in ("reelier_find", "reelier_start_recording", "get_data")]
    made = world.cli("from-session", world.transcript(*calls), "--json").json
    assert [step["tool"] for step in made["steps"]] == ["get_data"]


def test_the_recorders_tools_refuse_what_makes_no_sense(world):
    with proxy(world.command(), record=None) as client:
        tools = ["reelier_note", "reelier_stop_recording", *["reelier_start_recording"] * 2, "reelier_stop_recording"]
        failed = [client.call(tool, name="../a b")["result"]["isError"] for tool in [*tools, tools[2]]]
    assert failed == [True, True, False, True, False, False]
    assert [path.name for path in traces(world)] == ["a-b-1.jsonl", "a-b-2.jsonl"]


def test_a_trace_that_cannot_be_written_costs_no_call(world):
    (world.project / ".reelier").write_text("in the way")
    with proxy(world.command()) as client:
        assert client.call("get_echo", n=1)["result"]["content"][0]["text"] == '{"n": 1}'
        client.stdin.close()
        assert b"not recorded" in client.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("end", ["hang up", "SIGTERM", "SIGINT", "SIGHUP"])
def test_no_child_outlives_the_proxy(world, end):
    with proxy(world.command("stubborn")) as client:
        client.call("get_data")
        client.send(id="last", method="tools/call", params={"name": "get_hang"})
        wait_for(lambda: "get_hang" in world.called)
        assert len(world.alive) == 2
        client.stdin.close() if end == "hang up" else client.send_signal(getattr(signal, end))
        client.wait(30)
        assert b"Traceback" not in client.stderr.read()
    wait_for(lambda: not world.alive)
    assert "get_data" in compiled(world)


def test_a_client_may_leave_while_a_server_ignores_the_handshake(world):
    with proxy(shlex.join([sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]), greet=False) as client:
        client.send(id=1, method="initialize", params=HELLO)
    assert client.returncode == 0


def test_when_one_server_dies_the_proxy_says_so_and_ends_the_others(world):
    with proxy(world.command(), world.command("stubborn")) as client:
        assert client.ask("tools/call", name="get_crash") == b""
        said = client.stderr.read().decode()
    assert client.returncode == 2
    assert "out of cheese" in said
    assert "the server mcp_server.py has stopped" in said
    wait_for(lambda: not world.alive)


@pytest.mark.parametrize(("command", "words"), [("no-such-program", "did not start"), ("http://127.0.0.1:9", "remote")])
def test_what_cannot_be_wrapped_is_an_error(world, command, words):
    ran = world.cli("mcp", "--wrap", command)
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err


def test_a_policy_holds_calls_back_and_a_bad_one_stops_the_proxy(world):
    policy = world.project / ".reelier" / "policy.yml"
    policy.parent.mkdir()
    policy.write_text('deny:\n  - tool: "delete_*"\ndry_run:\n  - tool: add_note\n')
    with proxy(world.command()) as client:
        answers = [client.call(tool)["result"] for tool in ("delete_note", "add_note", "get_echo")]
        batch = [{"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": {"name": "delete_note"}}]
        client.stdin.write(json.dumps(batch).encode() + b"\n")
        client.stdin.flush()
        assert "error" in json.loads(client.stdout.readline())
    assert [answer.get("isError") for answer in answers] == [True, False, None]
    assert "policy.yml:2 denies it" in answers[0]["content"][0]["text"]
    assert (world.called, "add_note" in compiled(world)) == (["get_echo"], False)
    policy.write_text("deny:\n  - tol: x\n")
    ran = world.cli("mcp", "--wrap", world.command())
    assert (ran.code, "policy.yml:2" in ran.err) == (2, True)
