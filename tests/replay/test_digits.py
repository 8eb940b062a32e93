"""Numbers go out with the digits that they came in with, judged by the bytes that servers receive."""

import copy
import gzip
import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reelier_tui
from reelier_tui.base.values import MISSING, dump_json, parse_json, same
from reelier_tui.receipts.signing import Signer
from reelier_tui.replay.required_grants import to_send
from reelier_tui.skill.digest import digest
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.parse import parse_skill
from tests.support import raw_server
from tests.support.web import Handler, Web
from tests.support.world import skill_text, step

TWENTY = "0.12345678901234567891"
NUMBERS = f"[1.10,{TWENTY},1e3,-2.50E-7,{2**70},{'7' * 5000},0.5]"
ANSWER = f'{{"all":{NUMBERS},"price":1.10}}'
OK = "assert: status == 200"


def action(tool, text, *bullets, server="test"):
    title, lines = step(tool, None, OK, *bullets, server=server)
    return title, [line.replace("{}", text) for line in lines]


numbers = st.from_regex(
    r"(0|-?[1-9][0-9]{0,24}|-?(0|[1-9][0-9]{0,18})\.0{0,6}[0-9]{1,22})([eE][+-]?[0-9]{1,2})?", fullmatch=True
)
documents = st.recursive(
    numbers | st.text().map(dump_json) | st.sampled_from(["true", "null"]),
    lambda inner: (
        st.lists(inner).map(lambda items: f"[{','.join(items)}]")
        | st.lists(inner).map(lambda items: "{" + ",".join(f'"{n}":{item}' for n, item in enumerate(items)) + "}")
    ),
    max_leaves=8,
)


@given(documents)
def test_any_document_is_written_as_it_was_read(text):
    value = parse_json(text)
    assert value == json.loads(text)
    for kept in (
        value,
        copy.deepcopy(value),
        pickle.loads(pickle.dumps(value)),
        parse_json(dump_json(value, indent=2)),
    ):
        assert dump_json(kept) == text and same(kept, value)


@pytest.mark.parametrize(
    ("left", "right", "equal"),
    [
        ("1.10", "1.1", True),
        ("1e3", "1000", True),
        ("1e23", "1" + "0" * 23, True),
        ("1.00", "true", False),
        (TWENTY, TWENTY + "0", True),
        (TWENTY, TWENTY[:-1] + "2", False),
        (TWENTY, repr(float(TWENTY)), False),
        pytest.param("7" * 5000, "7" * 4999 + "8", False, id="long"),
        ("1e-" + "9" * 30, "0", False),
    ],
)
def test_numbers_are_the_same_by_their_exact_value(left, right, equal):
    assert same(parse_json(left), parse_json(right)) is equal
    assert not same(parse_json(left), MISSING)


class Remote(Handler):
    def do_POST(self):
        text = raw_server.reply(self.rfile.read(int(self.headers["content-length"])), self.server.folder)
        events = self.path == "/events"
        data = gzip.compress(
            ("data: " + text.replace("\r", "\ndata: ") + "\n\n" if events and text else text or "").encode()
        )
        self.send_response(200 if text else 202)
        self.send_header("content-type", "text/event-stream" if events else "application/json")
        self.send_header("content-encoding", "gzip")
        self.send_header("content-length", len(data))
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture
def raw(world):
    (world.folder / "answer.json").write_text(ANSWER)
    with Web(Remote) as server:
        server.folder = world.folder
        remote = {name: {"type": "http", "url": f"{server.url}/{name}"} for name in ("plain", "events")}
        world.configure(stdio={"command": sys.executable, "args": [raw_server.__file__, str(world.folder)]}, **remote)
        yield world.folder / "received"


@pytest.mark.parametrize("server", ["stdio", "plain", "events"])
def test_from_an_mcp_result_to_mcp_arguments(world, raw, server):
    sent = '{"a":"{{a|json}}","b":"{{b|json}}","text":"at {{p}}","own":2.50,"default":"{{d|json}}","var":"{{v|json}}"}'
    world.skill(
        action("get_text", "{}", "bind: a = json.all", server=server),
        action("get_structured", "{}", "bind: b = structured.all", "bind: p = json.price", server=server),
        action("get_text", sent, server=server),
        before="## Inputs\n\n- d = 3.00\n- v = 1\n\n",
    )
    ran = world.cli("run", "job", "--trust", "--var", f"v={TWENTY}")
    assert ran.code == 0, ran
    last = raw.read_text().splitlines()[-1]
    assert f'{{"a":{NUMBERS},"b":{NUMBERS},"text":"at 1.10","own":2.50,"default":3.00,"var":{TWENTY}}}' in last
    assert "reelier/" not in last


def test_from_an_http_body_to_a_url_a_body_and_the_outputs(world, web):
    web.answers["/in"] = ANSWER
    world.skill(
        action("http.get", f'{{"url":"{web.url}/in"}}', "bind: a = json.all", "bind: p = json.price"),
        action("http.post", f'{{"url":"{web.url}/search?p={{{{p}}}}","body":{{"a":"{{{{a|json}}}}","own":1e3}}}}'),
        after="\n## Output\n\n- a\n",
    )
    path = world.project / "job.skill.md"
    path.write_text("idempotent-write".join(path.read_text().rsplit("read", 1)))
    for form in ("json", "csv", "md"):
        ran = world.cli("run", "job", "--trust", "--allow-writes", "--output", form)
        assert ran.code == 0, ran
        assert all(number in ran.out for number in NUMBERS[1:-1].split(",")[:5]), form
    assert (web.seen[-1].path, web.seen[-1].body) == ("/search?p=1.10", f'{{"a":{NUMBERS},"own":1e3}}')


def test_a_record_and_its_bodies_show_the_digits(world, raw):
    read = action("get_structured", "{}", "bind: p = structured.price", server="stdio")
    record = reelier_tui.run(world.skill(read, after="\n## Output\n\n- p\n"))
    assert record["steps"][0]["checks"][-1]["saw"] == "1.10"
    assert any(ANSWER in path.read_text() for path in (world.project / ".reelier").rglob("*.json"))


def test_from_the_proxy_to_a_compiled_skill(world, raw):
    arguments = f'{{"price": 2.50, "rate": {TWENTY}}}'
    params = f'{{"name":"get_structured","arguments":{arguments}}}'
    call = f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}\n'
    command = f"{sys.executable} {raw_server.__file__} {world.folder}"
    with world.spawn("mcp", "--wrap", command, "--record", "job", stdin=subprocess.PIPE) as proxy:
        proxy.stdin.write(call)
        proxy.stdin.flush()
        assert ANSWER in proxy.stdout.readline()
        proxy.communicate()
    assert raw.read_text() == call
    [trace] = (world.project / ".reelier" / "traces").iterdir()
    assert ANSWER in trace.read_text()
    assert world.cli("compile", trace, "-o", "job.skill.md").code == 0
    assert arguments in (world.project / "job.skill.md").read_text()


def test_marks_digests_and_grants_are_those_of_the_nearest_floats():
    text = f'{{"a": 1.10, "b": 1e3, "c": {TWENTY}, "key": "{{{{env.KEY}}}}"}}'
    exact, plain = (
        parse_skill(skill_text("job", action("get_it", args))) for args in (text, json.dumps(json.loads(text)))
    )
    assert step_keys(exact) == step_keys(plain)
    assert digest(exact.steps[0].args) == digest(plain.steps[0].args)
    assert to_send(exact.steps[0], "test", frozenset()) == to_send(plain.steps[0], "test", frozenset()) != []


def test_a_signed_receipt_shows_only_the_digits_that_are_signed(home):
    receipt = Signer.load(home).sign(parse_json(f'{{"rate":{TWENTY}}}'))
    assert dump_json(receipt["record"]) == f'{{"rate":{float(TWENTY)}}}'
