"""Outside text stays text, and a secret stays out of every file and every output."""

import base64
import json
import re
import shutil
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from tests.support.world import skill_text, step

NASTY = {
    "markup": "[/etc/x] [bold red]a[/] <b>&amp; ]]> `x` | # {0} %s",
    "escapes": "\x1b[2J\x1b]0;title\x07\x9b31m\x08\u202eevil\x00",
    "lines": "one\nFORGED 9 passed\rFORGED\u2028FORGED",
    "surrogate": "half \ud83d of it",
    "wide": "日本語👩‍👩‍👧 e\u0301 " * 30,
    "long": ("long" * 250 + " ") * 1000,
}
OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u202e\ud800-\udfff]|^FORGED", re.MULTILINE)
REPORTS = ("--junit", "report.xml", "--summary", "summary.md")
FOR_PEOPLE = [
    ["list"],
    ["check"],
    ["resolve", "job"],
    ["run", "job", "--dry-run"],
    ["run", "job", "--keep-going", "--trust", *REPORTS],
    ["diff", "job"],
    ["diff", "job", "--full", "--against", "1"],
]


def assert_plain(ran):
    text = ran.out + ran.err
    assert not OBEYED.search(text), text[:2000]
    assert max(map(len, text.split("\n"))) < 5000


@pytest.mark.parametrize("text", NASTY.values(), ids=NASTY)
def test_in_every_field_of_a_skill_and_of_its_results(world, text):
    line = re.sub("[\r\n\ud800-\udfff]", " ", text)
    result = {"name": text, text: [text], "rows": [{text: text}]}
    world.answers(get_data=result, get_items=text)
    steps = [
        step("get_data", {"q": line}, "bind: rows = json.rows", "bind: name = json.name", title=line),
        step("get_items", {}, f'assert: body not contains "{line[:3]}"', "assert: body == 1"),
        step("get_fail", {"text": line}),
        step("get_echo", {"row": "{{row}}"}, "each: row in rows", "assert: json.row == 1"),
        step("get_crash", {"text": line}),
    ]
    inputs = f"## Inputs\n\n- note = {json.dumps(text)} — {line}\n\n"
    skill = skill_text(line, *steps, before=inputs, after="\n## Output\n\n- rows\n- name\n")
    (world.project / "job.skill.md").write_text(skill.replace("A test", line), encoding="utf-8")
    for command in FOR_PEOPLE:
        assert_plain(ran := world.cli(*command))
        assert ran.code == (0 if command in FOR_PEOPLE[:4] else 1), ran.err[:500]
    assert len(list(ElementTree.parse("report.xml").iter("testcase"))) == 5
    assert not OBEYED.search((world.project / "summary.md").read_text(encoding="utf-8"))
    for command in (["list"], ["check"], ["diff", "job"], ["run", "job", "--dry-run"]):
        ran = world.cli(*command, "--json")
        assert ran.json and not OBEYED.search(ran.out)
    assert world.cli("run", "job", "--output", "json").json == {"rows": [{text: text}], "name": text}
    assert not OBEYED.search(world.cli("run", "job", "--output", "md").out)
    assert "\x1b" not in world.cli("run", "job", "--output", "csv").out


@pytest.mark.parametrize("text", NASTY.values(), ids=NASTY)
def test_in_every_field_of_a_transcript(world, text):
    calls = [
        ("get_data", {"q": text, text: 1}, {text: text}),
        ("add_note", {"text": text}, text),
        (text, {}, "x"),
    ]
    path = world.transcript(*calls, prompt=text)
    other = world.transcript(("get_data", {"q": text + "!"}, text), (text, {}, "x"), name="other")
    for command in (
        ["from-session", path, "--name", "job"],
        ["check"],
        ["list"],
        ["resolve", "job", "--accept"],
        ["run", "job", "--dry-run"],
        ["diff", "job", "--session", other, "--full"],
        ["from-session", other, "--update", "job"],
        ["from-session", path],
    ):
        assert_plain(ran := world.cli(*command))
        assert ran.code == (1 if command[0] == "diff" else 0), ran.err[:500]


@pytest.mark.parametrize("text", NASTY.values(), ids=NASTY)
def test_in_errors_and_grants(world, text):
    line = re.sub("[\r\n\ud800-\udfff]", " ", text)
    world.skill(step("get_data", {}, f"assert: {line}"), name="broken")
    world.skill(step("get_data", server=line), name="unknown")
    world.skill(step("get_data", server="other"))
    for in_project in (True, False):
        world.configure(in_project=in_project, other={"command": text, "args": [text]})
        assert_plain(ran := world.cli("run", ".", text[:200].replace("\0", "")))
        assert_plain(ran := world.cli("run", "."))
        assert ran.code == 2
    assert_plain(world.cli("check"))


def test_in_a_files_name(world, web):
    try:
        path = world.project / "a\nFORGED\x1b[2J\udcff.skill.md"
        path.write_text(skill_text("job", step("http.get", {"url": web.url})), encoding="utf-8")
    except OSError:
        pytest.skip("this file system has no such names")
    for command in (*FOR_PEOPLE, ["freeze", "job"]):
        assert_plain(ran := world.cli(*command))
        assert ran.code == 0, ran.err
    path.write_text("broken")
    assert_plain(world.cli("check"))


@pytest.mark.parametrize("name", ["../../x", "/tmp/x", "..", "C:\\x", "nul", "x" * 400])
def test_a_skills_name_forms_no_path(world, web, name):
    (world.project / "job.skill.md").write_text(skill_text(name, step("http.get", {"url": web.url})), encoding="utf-8")
    before = set(world.home.rglob("*"))
    assert [world.cli(verb, "job").code for verb in ("run", "freeze", "diff")] == [0, 0, 0]
    made = {path.relative_to(world.project).parts[0] for path in set(world.home.rglob("*")) - before}
    assert made == {".reelier", "job.baseline.json"}
    assert len(list((world.project / ".reelier" / "runs").iterdir())) == 1


def test_spaces_and_accents_in_every_path(world, monkeypatch):
    folder = world.home / "Mes données 日本"
    (folder / "les tâches").mkdir(parents=True)
    monkeypatch.chdir(folder)
    shutil.copy(world.home / ".claude.json", "mes serveurs é.json")
    shutil.copy(world.transcript(("get_data", {}, {"n": 1})), "séance 1.jsonl")
    world.answers(get_data={"n": 2})
    assert world.cli("from-session", "séance 1.jsonl", "--name", "Café du jour", "-o", "les tâches").code == 0
    assert world.cli("run", "les tâches", "--mcp-config", "mes serveurs é.json", "--junit", "résumé 1.xml").code == 0
    assert [world.cli(verb, "Café du jour").code for verb in ("check", "freeze", "diff")] == [0, 0, 0]


SECRETS = {
    "variable": "Zq7/plain+looking value",
    "header": "h3ad3r-s3cr3t-0001",
    "query": "qu3ry-s3cr3t-0002",
    "userinfo": "us3r-s3cr3t-0003",
    "given": "g1v3n-s3cr3t-0004",
    "result": "r3sult-s3cr3t-0005",
    "server": "s3rv3r-s3cr3t-0006",
    "pattern": "ghp_" + "a1B2c3D4e5F6" * 3,
    "argument": "argum3nt-s3cr3t-0007",
}


def assert_kept_out(world, said, *sources):
    files = [path for path in world.home.rglob("*") if path.is_file() and world.folder not in path.parents]
    texts = {str(path): path.read_text(encoding="utf-8") for path in files if path not in sources} | {"output": said}
    for place, text in texts.items():
        for kind, secret in SECRETS.items():
            basic = base64.b64encode(f"ann:{secret}".encode()).decode()
            assert not [form for form in (secret, quote(secret, safe=""), basic) if form in text], (kind, place)


def test_secrets_in_a_replay(world, web, monkeypatch):
    monkeypatch.setenv("MY_VALUE", SECRETS["variable"])
    world.configure(env={"SERVICE_TOKEN": SECRETS["server"]})
    world.answers(get_data={"ticket": SECRETS["result"], "note": f"use {SECRETS['pattern']} here"})
    signed_in = web.url.replace("//", f"//ann:{SECRETS['userinfo']}@")
    path = world.skill(
        step(
            "get_data", {}, "bind: ticket = json.ticket", "bind: all = json", title=f"Log in with {SECRETS['pattern']}"
        ),
        step(
            "get_env",
            {"name": "SERVICE_TOKEN"},
            "assert: json.value == 1",
            f"assert: body matches /{SECRETS['pattern']}/",
        ),
        step("get_fail", {"text": "bad {{env.MY_VALUE}}", "password": SECRETS["argument"]}),
        step(
            "http.get",
            {"url": f"{signed_in}/mirror?api_key={SECRETS['query']}&q={{{{env.MY_VALUE}}}}"},
            "bind: a = json",
        ),
        step(
            "http.get",
            {"url": web.url + "/mirror", "headers": {"X-Api-Key": SECRETS["header"], "Cookie": "s={{sid}}"}},
            "assert: body == 1",
        ),
        step(
            "http.get",
            {"url": web.url + "/mirror", "headers": {"Authorization": "Bearer {{ticket}}"}},
            "bind: b = json",
        ),
        step("get_crash", {"text": "{{env.MY_VALUE}}"}),
        after="\n## Output\n\n- all\n- a\n- b\n",
    )
    flags = ["--trust", "--keep-going", "--var", f"sid={SECRETS['given']}"]
    commands = [
        *(["run", "job", *flags, *more] for more in (REPORTS, ["--json"], ["--output", "md"], ["--dry-run"])),
        ["run", "job", *flags[1:]],
        *(["diff", "job", *more] for more in (["--full"], ["--json"])),
        *([verb, "job", *more] for verb in ("check", "list", "resolve") for more in ([], ["--json"])),
    ]
    said = "".join(text for command in commands for text in world.cli(*command)[1:])
    assert "FAILED  " in said and web.seen[-1].headers["authorization"] == f"Bearer {SECRETS['result']}"
    assert_kept_out(world, said, path, world.home / ".claude.json")


def test_secrets_in_a_transcript(world):
    world.configure(env={"SERVICE_TOKEN": SECRETS["server"]})
    calls = [
        ("get_data", {"api_key": SECRETS["argument"]}, {"echo": SECRETS["argument"], "seen": SECRETS["server"]}),
        (
            "get_echo",
            {"url": f"https://ann:{SECRETS['userinfo']}@a.test/?token={SECRETS['query']}"},
            SECRETS["pattern"],
        ),
    ]
    path = world.transcript(*calls, prompt=f"Use {SECRETS['pattern']} to check")
    other = world.transcript(("get_data", {"password": SECRETS["header"]}, "ok"), name="other")
    commands = [
        ["from-session", path, "--name", "job"],
        ["from-session", path, "--accept", "--json"],
        ["diff", "job", "--session", other, "--full"],
        ["from-session", other, "--update", "job"],
        ["list"],
    ]
    said = "".join(text for command in commands for text in world.cli(*command)[1:])
    assert "{{env.PASSWORD}}" in (world.project / "job.skill.md").read_text(encoding="utf-8")
    assert_kept_out(world, said, path, other, world.home / ".claude.json")


def test_secrets_of_a_server_that_does_not_start(world):
    world.configure("stillborn", f"--token={SECRETS['argument']}", env={"SERVICE_TOKEN": SECRETS["server"]})
    world.skill(step("get_data"))
    ran = world.cli("run", "job", *REPORTS)
    assert "cannot find my config" in ran.out and "--token=" in ran.out
    assert_kept_out(world, ran.out + ran.err, world.home / ".claude.json")
