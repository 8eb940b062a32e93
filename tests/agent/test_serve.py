"""`reelier serve`, as a real client meets it."""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from reelier_tui.base.files import config_dir
from tests.agent.clients import pipes, sdk_client
from tests.support.world import REELIER, skill_text, step, wait_for, write
from tests.transcripts.builders import Step, record

TOKEN = "ghp_" + "a1B2" * 9


async def answer(client, tool, **args):
    result = await client.call_tool(f"reelier_{tool}", args)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **args):
    result = await client.call_tool(f"reelier_{tool}", args)
    assert result.is_error, result.content
    return result.content[0].text


def outcomes(replayed):
    return [step["outcome"] for step in replayed["receipt"]["steps"]]


async def test_the_whole_loop(world):
    team = {"team": {"id": "tm-48213"}}
    world.transcript(("get_data", {}, team), ("get_echo", {"team": "tm-48213"}, {"team": "tm-48213"}))
    async with sdk_client("serve", mode="auto") as client:
        assert await answer(client, "find", words="things") == {"skills": []}
        (session,) = (await answer(client, "scan"))["sessions"]
        made = await answer(client, "compile", path=session["path"], name="job", accept=True)
        assert [step["tool"] for step in made["steps"]] == ["get_data", "get_echo"]
        assert "exists already" in await refusal(client, "compile", path=session["path"], name="job")
        assert [skill["name"] for skill in (await answer(client, "find", words="things"))["skills"]] == ["job"]
        world.answers(get_data={"team": {"id": "tm-90001"}})
        replayed = await answer(client, "replay", skill="job")
        assert (outcomes(replayed), replayed["outputs"]) == (["passed"] * 2, {"echo": "tm-90001"})
        assert (await answer(client, "diff", skill="job"))["verdict"] == "same"
        world.answers(get_data={"group": {}})
        replayed = await answer(client, "replay", skill="job")
        assert (replayed["receipt"]["passed"], replayed["outputs"]) == (False, {})
        assert (await answer(client, "diff", skill="job"))["verdict"] == "drifted"
    wait_for(lambda: not world.alive)


async def test_inputs_go_in_and_outputs_come_back_redacted(world):
    echo = step("get_echo", {"n": "{{n|json}}"}, "bind: got = json.n")
    world.skill(echo, before="## Inputs\n\n- n = 1\n\n", after="\n## Output\n\n- got\n")
    world.skill(step("get_data"), name="data")
    async with sdk_client("serve") as client:
        assert (await answer(client, "replay", skill="job", variables={"n": 7}))["outputs"] == {"got": 7}
        assert "no input m" in await refusal(client, "replay", skill="job", variables={"m": 7})
        world.answers(get_data=f"half \ud800 of a pair, and {TOKEN}")
        outputs = (await answer(client, "replay", skill="data"))["outputs"]
        assert outputs == {"result": "half ? of a pair, and [redacted]"}
        world.answers(get_data="word " * 30_000)
        replayed = await answer(client, "replay", skill="data")
        assert replayed["outputs"] is None
        assert "over 100,000 characters" in replayed["note"]


@pytest.mark.parametrize(
    ("flags", "called"),
    [
        ([], ["get_data"]),
        (["--allow-writes"], ["get_data", "add_note"]),
        (["--allow-writes-on", "another"], ["get_data"]),
    ],
)
async def test_it_writes_only_if_started_so_and_its_annotations_say_which(world, flags, called):
    world.skill(step("get_data"), write("add_note"), step("delete_note", effect="destructive"))
    async with sdk_client("serve", *flags) as client:
        hints = {tool.name.removeprefix("reelier_"): tool.annotations for tool in (await client.list_tools()).tools}
        await client.call_tool("reelier_replay", {"skill": "job", "allow_writes": True, "trust": True})
    assert world.called == called
    reads = {name: hint.read_only_hint for name, hint in hints.items()}
    assert reads == {"find": True, "scan": True, "diff": True, "compile": False, "resolve": False, "replay": not flags}
    assert [name for name, hint in hints.items() if hint.open_world_hint] == ["replay"]
    assert not any(hint.destructive_hint for hint in hints.values())


async def test_it_grants_nothing(world, monkeypatch):
    monkeypatch.setenv("API_KEY", "k-93jf02kd9s8")
    path = world.transcript(("get_echo", {"api_key": TOKEN, "since": "2026-03-04"}, {}))
    world.skill(step("frobnicate"), name="unknown")
    async with sdk_client("serve", "--allow-writes") as client:
        await answer(client, "compile", path=str(path), name="job", accept=True)
        assert "{{today-7d}}" in (world.project / "job.skill.md").read_text(encoding="utf-8")
        assert "Send the environment variable" in await refusal(client, "replay", skill="job")
        assert "as a read" in str((await client.call_tool("reelier_replay", {"skill": "unknown"})).content)
        world.configure(in_project=True)
        world.skill(step("get_data"), name="cloned")
        assert "Start the server test" in await refusal(client, "replay", skill="cloned")
    assert world.calls == []
    assert not (config_dir() / "grants").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
async def test_it_sees_this_project_alone(world):
    (outside := world.home / "project-other").mkdir()
    (outside / "away.skill.md").write_text(skill_text("away", step("get_data")), encoding="utf-8")
    (world.project / "link.skill.md").symlink_to(outside / "away.skill.md")
    (world.project / "door").symlink_to(outside)
    call = ("get_data", {}, "private")
    folders = [outside, world.project / "door", world.project / ".." / outside.name, "C:\\work", "/a\0b"]
    theirs = [world.transcript(call, name=f"theirs{n}", cwd=folder) for n, folder in enumerate(folders)]
    ours = world.transcript(call)
    (traces := world.project / ".reelier" / "traces").mkdir(parents=True)
    (traces / "link.jsonl").symlink_to(theirs[0])
    copy = shutil.copy(theirs[0], world.project)
    skills = ["away", "link", "link.skill.md", "door/away.skill.md", "../project-other/away.skill.md", "a\0b"]
    async with sdk_client("serve") as client:
        assert await answer(client, "find") == {"skills": []}
        assert [session["path"] for session in (await answer(client, "scan"))["sessions"]] == [str(ours)]
        for skill in [*skills, str(outside / "away.skill.md"), "~/project-other/away.skill.md"]:
            for tool in ("replay", "diff"):
                assert "there is no skill" in await refusal(client, tool, skill=skill)
        for path in [*theirs, traces / "link.jsonl", copy, f"{ours}/../theirs0.jsonl"]:
            assert "not a transcript of this project" in await refusal(client, "compile", path=str(path), name="x")
        made = await answer(client, "compile", path=str(ours), name="../project-other/new")
        assert made["skill"] == str(world.project / "project-other-new.skill.md")
        (world.project / "skills").symlink_to(outside)
        assert "leads out of the project" in await refusal(client, "compile", path=str(ours), name="new")
    assert [path.name for path in outside.iterdir()] == ["away.skill.md"]
    assert world.calls == []


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("end", ["hang up", "SIGTERM"])
def test_ending_it_in_the_middle_of_a_write_leaves_a_receipt_and_no_child(world, end):
    world.configure("stubborn")
    world.skill(write("add_hang"))
    with pipes(*REELIER, "serve", "--allow-writes") as client:
        client.send(id="r", method="tools/call", params={"name": "reelier_replay", "arguments": {"skill": "job"}})
        wait_for(lambda: world.called)
        client.stdin.close() if end == "hang up" else client.send_signal(getattr(signal, end))
        client.wait(30)
        assert b"Traceback" not in client.stderr.read()
    wait_for(lambda: not world.alive)
    assert [record["steps"][0]["writeState"] for record in world.records()] == ["may have happened"]


async def test_it_runs_a_part_but_confirms_no_write_with_old_binds(world):
    world.answers(get_data={"id": "a1"})
    uses = {"id": "{{id}}"}
    world.skill(step("get_data", {}, "bind: id = json.id"), step("get_echo", uses), write("add_note", uses))
    async with sdk_client("serve", "--allow-writes") as client:
        assert outcomes(await answer(client, "replay", skill="job", up_to=1)) == ["unchecked", "skipped", "skipped"]
        replayed = await answer(client, "replay", skill="job", only=2)
        assert (replayed["receipt"]["bindsFrom"], replayed["outputs"]) == ([1], {"result": {"id": "a1"}})
        assert (await answer(client, "replay", skill="job", only=3))["receipt"]["passed"] is False
        assert "step 9" in await refusal(client, "replay", skill="job", only=9)
    assert world.called == ["get_data", "get_echo"]


async def test_a_looped_write_is_listed_dry_or_skipped_and_counted_where_it_is_long(world):
    loop = write("add_note", {"id": "{{row.id}}"}, "each: row in rows, max 5000")
    world.skill(step("get_data"), loop, before='## Inputs\n\n- rows = [{"id": "a1"}, {"id": "b2"}]\n\n')
    calls = [{"id": "a1"}, {"id": "b2"}]
    async with sdk_client("serve") as client:
        dry = await answer(client, "replay", skill="job", dry_run=True)
        assert [call["args"] for call in dry["steps"][1]["calls"]] == calls
        assert (dry, world.pids) == (world.run("--dry-run").json, [])
        skipped = (await answer(client, "replay", skill="job"))["receipt"]["steps"][1]
        assert [(item["args"], item["writeState"]) for item in skipped["itemWrites"]] == [
            (c, "not sent") for c in calls
        ]
        many = await answer(client, "replay", skill="job", variables={"rows": [{"id": n} for n in range(2000)]})
        assert "itemWrites" not in many["receipt"]["steps"][1] and "2,000 not sent" in many["note"]
    assert world.called == ["get_data"] * 2


async def test_an_undecided_write_is_refused_before_step_1(world):
    world.skill(step("get_data"), write("add_note", {"text": "Hello"}, "open: text"))
    async with sdk_client("serve", "--allow-writes") as client:
        assert "text" in await refusal(client, "replay", skill="job")
    assert world.calls == []


async def test_an_agent_passes_on_its_users_pick(world):
    path = world.transcript(("get_echo", {"since": "2026-03-04"}, {"total": 3}))
    async with sdk_client("serve") as client:
        (question,) = (await answer(client, "compile", path=str(path), name="job"))["questions"]
        assert question["answers"][0]["kind"] == "date"
        assert "no answer 99" in await refusal(client, "resolve", skill="job", question=1, answer=99)
        resolved = await answer(client, "resolve", skill="job", question=1, answer=1)
        assert resolved["questions"] == []
        assert '+- action: get_echo {"since": "{{today-7d}}"}' in resolved["diff"]


async def test_requests_in_shell_commands_are_read_when_asked_for(world):
    call = Step(None, "shell", {"command": "curl -s https://shop.example/orders"}, "[]")
    path = record(world.home, "claude-code", ["List the orders", call])
    Path(path).write_text(
        re.sub(r'"cwd": ?"[^"]*"', f'"cwd": {json.dumps(str(world.project))}', Path(path).read_text())
    )
    async with sdk_client("serve", mode="auto") as client:
        assert await answer(client, "scan") == {"sessions": []}
        (session,) = (await answer(client, "scan", from_shell=True))["sessions"]
        made = await answer(client, "compile", path=session["path"], name="job", from_shell=True)
        assert [step["tool"] for step in made["steps"]] == ["http.get"]
