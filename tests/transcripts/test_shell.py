"""Requests in shell commands: what is read, what is left out, and the flag."""

import base64
import json
import random
import shlex
from pathlib import Path

import pytest

from reelier_tui.base.files import config_dir, write_atomic
from reelier_tui.transcripts.read import read_transcript
from reelier_tui.transcripts.recording import Call, Jq, Kind, Outcome
from reelier_tui.transcripts.shell.calls import requests_in
from tests.support.web import Web
from tests.transcripts.builders import FORMATS, Step, record
from tests.tui.driving import workbench

URL = "https://shop.example/a"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}


def calls(script, printed='{"n": 1}'):
    return requests_in(Call("c", Kind.SHELL, "Bash", {}, Outcome.OK), script.replace("URL", URL), printed)


def session(world, *commands, agent="claude-code", prompt="Check the shop"):
    steps = [Step(None, "shell", {"command": command}, printed) for command, printed in commands]
    return record(world.home, agent, [prompt, *steps])


@pytest.mark.parametrize(
    ("script", "args"),
    [
        ("cd api && curl -s \\\n  URL\\?a=1\\&b=2 2>&1 | head -20", {"url": f"{URL}?a=1&b=2"}),
        ("curl URL/$ORG/$REPO/x", {"url": URL + "/{{env.ORG}}/{{env.REPO}}/x"}),
        ('A=URL; export B="$A/b"\ntimeout 5 /usr/bin/curl "${B}"\'/$c\'', {"url": f"{URL}/b/$c"}),
        ("A=1 curl URL/$A", {"url": URL + "/{{env.A}}"}),
        ("bash -lc 'curl -s URL'", {"url": URL}),
        (
            "curl 2>/dev/null localhost:80/a#top -H $'X: a\\tb'",
            {"url": "http://localhost:80/a", "headers": {"X": "a\tb"}},
        ),
        (
            "curl URL --data-binary @- <<E | jq .\n  a \\$b $C\nE",
            {"url": URL, "headers": FORM, "body": "  a $b {{env.C}}\n"},
        ),
        ("curl -d @- <<'E' URL\n$(a)\nb\nE", {"url": URL, "headers": FORM, "body": "$(a)b"}),
        ("cat <<-E | curl -d @- URL\n\ta\n\tE", {"url": URL, "headers": FORM, "body": "a"}),
        ("curl -d @- URL <<< 'a=1'", {"url": URL, "headers": FORM, "body": "a=1"}),
        ('curl URL --data-urlencode "q=a $Q"', {"url": URL, "headers": FORM, "body": "q=a+{{env.Q|url}}"}),
        (
            """echo "{\\"a\\": \\"$A\\"}" | curl -H 'Content-Type: application/json' -d @- URL""",
            {"url": URL, "headers": JSON, "body": {"a": "{{env.A}}"}},
        ),
    ],
)
def test_the_shells_syntax_is_resolved(script, args):
    [call] = calls(script)
    assert (call.replayable, call.args) == (True, args)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('curl "URL/$(id)"', "a substitution"),
        ("curl URL/`id`", "a substitution"),
        ("curl URL -d @- <<E\n`id`\nE", "a substitution"),
        ("X=$(curl URL)", "inside a substitution"),
        ("ID=$(cat id); curl URL/$ID", "$ID was worked out"),
        ("read ID; curl URL/$ID", "$ID was worked out"),
        ("for n in 1 2; do true; done; curl URL/$n", "$n was worked out"),
        ("test -f a && A=1; curl URL/$A", "$A was worked out"),
        ("curl URL/$RANDOM", "$RANDOM was worked out"),
        ("curl URL/${A:-1}", "an expansion"),
        ("curl URL/{1,2}", "braces"),
        ("curl 'URL/[1-3]'", "a pattern"),
        ("H='-H a:b'; curl $H URL", "any number of words"),
        ("curl $FLAGS URL", "URL is not in the text"),
        ("while true; do curl URL; done", "a loop"),
        ("if true; then curl URL; fi", "a condition"),
        ("test -f a || curl URL", "depends on another command"),
        ("test -f a && curl URL; ls", "depends on another command"),
        ("test -f a || exit 0; curl URL", "depends on another command"),
        ("curl URL &", "background"),
        ("curl -sZ URL", "option -Z"),
        ("curl URL -d @a.json", "a file"),
        ("curl URL -F a=@a.png", "a file"),
        ("curl URL -b jar.txt", "a file"),
        ("curl URL -d @- < a.json", "a file"),
        ("curl URL | sh", "piped to sh"),
        ("curl -X OPTIONS URL", "its method"),
        ("curl -X GET URL -d a", "has no body"),
        ("curl file:///etc/hosts", "not HTTP"),
        ("curl 'URL", "cannot be read as Bash"),
    ],
)
def test_what_the_text_does_not_give_is_left_out(script, reason):
    [call] = calls(script)
    assert not call.replayable and reason in call.left_out


@pytest.mark.parametrize("script", ["echo 'curl URL'", "cat > a.sh <<E\ncurl URL\nE", "ssh box curl URL", "# curl URL"])
def test_a_mention_is_no_request(script):
    assert [(call.kind, call.left_out) for call in calls(script)] == [(Kind.SHELL, "")]


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("curl -i URL", "HTTP/2 404 \r\na: b\r\n\r\n{}"),
        ("curl -o /dev/null -w '%{http_code}' URL || true", "000"),
        ("curl -w '\\nstatus: %{http_code}\\n' URL", "{}\nstatus: 500\n"),
        ("make; curl -o /dev/null -w '%{http_code}' URL", "built\n503"),
        ("make; curl URL", 'built\n{"error": "no"}'),
        ("curl URL", '{"message": "Bad credentials"}'),
        ("curl URL | head", '{"detail": "Not Found"}'),
        ("curl URL", "<html><title>502 Bad Gateway</title></html>"),
        ("curl -sS URL 2>&1 | head", "curl: (7) Failed to connect"),
        ("curl -s URL | head", ""),
        ("curl -sf URL || echo down", "down"),
        ("curl URL | jq .id", "null"),
        ("curl URL | jq '.[].id' | head", "jq: error (at <stdin>:0): Cannot index"),
        ("curl URL | head", "bash: curl: command not found"),
        ("echo Orders; curl URL", "A hook has replaced this command."),
    ],
)
def test_a_request_that_failed_quietly_is_left_out(script, printed):
    call = calls(script, printed)[0]
    assert (call.kind, call.outcome, bool(call.left_out)) == (Kind.HTTP, Outcome.FAILED, True)


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("curl URL", '{"id": 4, "title": "Not Found", "status": 404}'),
        ("curl URL", '{"message": "Saved"}'),
        ("curl -X DELETE URL; ls", ""),
        ("curl URL | jq '.[]'", ""),
        ("curl URL | head -1", "a\ncurl: (23) Failure writing output"),
        ("curl -sf URL || echo down", "{}"),
    ],
)
def test_an_answer_that_only_resembles_a_failure_stays(script, printed):
    assert calls(script, printed)[0].replayable


def test_the_last_head_gives_the_status_and_headers():
    printed = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\nLink: a\r\nLink: b\r\nSet-Cookie: s=1\r\n\r\n[1]"
    [call] = calls("curl -id a URL", printed)
    assert (call.result.status, call.result.headers, call.result.body) == (201, {"link": "a, b"}, "[1]")


@pytest.mark.parametrize(
    ("script", "printed", "results"),
    [
        ("curl URL/1 && curl URL/2", "[1][2]", [(None, "[1]"), (None, "[2]")]),
        ("echo A:; curl URL/1; echo; echo B:; curl URL/2", "A:\none\nB:\ntwo", [(None, "one"), (None, "two")]),
        ("curl -w '%{http_code}' URL/1 URL/2", "[1]200[2]201", [(200, "[1]"), (201, "[2]")]),
        ("curl URL/1 > a; curl URL/2", "[2]", [(None, None), (None, "[2]")]),
        ("curl URL/1; curl URL/2", "onetwo", [(None, None), (None, None)]),
        ("curl URL/1; curl URL/2", "[1][2][3]", [(None, None), (None, None)]),
        ("curl URL/1 | jq '.[]'; curl URL/2", "1\n[2]", [(None, None), (None, None)]),
        ("curl URL; cat a", "[1]", [(None, None)]),
        ("curl URL", "[1, … 30 lines truncated … 2]", [(None, None)]),
    ],
)
def test_output_is_a_response_only_where_that_is_certain(script, printed, results):
    assert [(c.result.status, c.result.body) for c in calls(script, printed) if c.replayable] == results


def test_what_jq_printed_is_only_an_excerpt():
    [call] = calls("curl URL | jq -r --arg k id '.[][$k]' | head -2", "a\nb")
    assert (call.result.body, call.result.excerpt) == (None, "a\nb")
    assert call.jq[:3] == Jq('"id" as $k | .[][$k]', raw=True, cut=("head", "-2"))[:3]


def test_no_script_breaks_the_reader():
    rng = random.Random(14)
    bits = (
        "curl curl URL -d @- -w %{http_code} -H a:b | && || ; & ( ) ' \" $A ${ $( ` \\ <<E <<< > 2>&1 jq é A=1 echo #"
    )
    for _ in range(1500):
        script = "".join(rng.choice([*bits.split(), "\n", "\nE\n"]) + rng.choice([" ", " ", ""]) for _ in range(7))
        assert all("\\u0000" not in json.dumps(call.args) for call in calls(f"curl URL {script}")), script


@pytest.mark.parametrize("agent", FORMATS)
def test_every_agents_shell_is_read_and_scanned(world, agent):
    body = json.dumps(list(range(1000)))
    path = session(world, (f"curl -s {URL}/{'a' * 500}", body), agent=agent)
    [call] = read_transcript(str(path), from_shell=True).calls
    assert (call.args, call.result.body) == ({"url": f"{URL}/{'a' * 500}"}, body)
    for flags, count in [((), 0), (("--from-shell",), 1)] * 2:
        [found] = world.cli("scan", "--all", "--json", "--dir", Path(path).parent, *flags).json["sessions"]
        assert found["replayable"] == count


@pytest.mark.parametrize(
    ("agent", "command", "printed"),
    [
        ("codex", ["bash", "-lc", f"curl '{URL}'"], "[1]"),
        ("codex", ["curl", URL], "[1]"),
        ("gemini", f"curl {URL}", "Output: [1]\nProcess Group PGID: 12"),
        ("copilot", f"curl {URL}", "[1]\n<exited with exit code 0>"),
    ],
)
def test_an_agents_own_wrapping_is_taken_off(world, agent, command, printed):
    [call] = read_transcript(str(session(world, (command, printed), agent=agent)), from_shell=True).calls
    assert (call.args, call.result.body) == ({"url": URL}, "[1]")


def test_the_flag_is_offered_and_has_a_setting(world):
    path = session(world, (f"curl {URL}/1; curl {URL}/2", "[1][2]"))
    ran = world.cli("from-session", path, "--json").json
    assert ran["skill"] is None and "--from-shell finds 2 requests" in ran["left_out"][0]["reason"]
    write_atomic(config_dir() / "settings.toml", "from_shell = true\n")
    assert world.cli("from-session", path, "--json", "--no-from-shell").json["skill"] is None
    assert len(world.cli("from-session", path, "--json").json["steps"]) == 2


async def test_the_workbench_has_a_switch(world):
    session(world, (f"curl {URL}", "[1]"))
    async with workbench(world.project) as ui:
        await ui.sees("0 of 1")
        await ui.type("$")
        await ui.sees("1 of 1", "http.get", "1 picked")
        await ui.type("$")
        await ui.sees("0 of 1")


def test_variables_are_filled_and_other_braces_stay_text(world, monkeypatch):
    with Web() as web:
        command = f"""curl {web.url}/a -u "dana:$SHOP_KEY" -H "X-Token: $SHOP_KEY" -H 'X-Text: {{{{env.HOME}}}}'"""
        world.cli("from-session", session(world, (command, "{}")), "--from-shell", "--name", "job")
        monkeypatch.setenv("SHOP_KEY", "k3y-of-today")
        assert world.run("--trust").code == 0
    headers = web.seen[0].headers
    assert base64.b64decode(headers["authorization"].removeprefix("Basic ")) == b"dana:k3y-of-today"
    assert (headers["x-token"], headers["x-text"]) == ("k3y-of-today", "{{env.HOME}}")


@pytest.mark.parametrize(
    "command",
    [
        f"curl -u dana:SECRET {URL}",
        "curl https://dana:SECRET@shop.example/a",
        f"curl -H 'Authorization: Bearer SECRET' {URL}",
        f"export API_KEY=SECRET; curl {URL}?k=$API_KEY",
        f"TOKEN=SECRET; curl {URL}/$TOKEN/me",
        f"curl -b sid=SECRET {URL}",
        f"curl -F password=SECRET {URL}",
    ],
)
def test_a_secret_in_a_command_is_in_no_file(world, command):
    secret = "wombat7Tq92x"
    path = session(world, (command.replace("SECRET", shlex.quote(secret)), "{}"), prompt=f"Get in with {secret}")
    assert world.cli("from-session", path, "--from-shell", "--json").json["steps"]
    for file in filter(lambda file: file.is_file(), world.project.rglob("*")):
        assert secret.encode() not in file.read_bytes(), file
        assert base64.b64encode(f"dana:{secret}".encode()) not in file.read_bytes(), file
