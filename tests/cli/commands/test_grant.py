"""`reelier grant`, and grants to write, through whole runs against a real process."""

import asyncio
import json
import os
import shutil
import sys

import pytest

from reelier_tui.base.files import config_dir
from reelier_tui.replay.options import Options, Writes
from reelier_tui.safety import grants_v1
from reelier_tui.workspace.granting import grant_skill
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner
from tests.replay.test_gate import Person, attended
from tests.support.terminal import terminal
from tests.support.world import step, write

HINTED = {"annotations": {"destructiveHint": True}}
AS_WRITE = "Treat update_issue on test as an ordinary write, though its server says it may destroy"
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX terminal")


@pytest.fixture
def job(world):
    world.tools(update_issue=HINTED)
    world.skill(step("get_data"), write("update_issue", {"state": "closed"}), write("update_issue", {"n": 2}))
    return world


def granted(world, person=None, name="job"):
    async def ask():
        async with Runner(Project(world.project), person or Person()) as runner:
            return await grant_skill(runner, find_skill(runner.project, name), Options())

    return asyncio.run(ask())


def listed(world, *skill):
    return [(grant["kind"], grant["detail"]) for grant in world.cli("grant", *skill, "--list", "--json").json["grants"]]


def test_a_hinted_write_is_sent_only_with_a_persons_grant(job):
    ran = job.run("--allow-writes", "--trust")
    assert (ran.code, job.calls) == (2, []) and "reelier grant job" in ran.err and '{"n": 2}' in ran.err
    assert len(granted(job).given) == 2 and job.calls == []
    assert job.run().outcomes == ["unchecked", "skipped", "skipped"]
    ran = job.run("--allow-writes")
    assert (ran.code, job.called[2:]) == (0, ["update_issue"] * 2)
    assert (ran.step(2)["effect"], ran.step(2)["writeState"]) == ("idempotent-write", "sent")


def test_the_grant_lapses_with_the_call_or_the_servers_definition(job):
    granted(job)
    job.configure("structured")
    assert job.run("--allow-writes").code == 2
    job.configure()
    job.skill(write("update_issue", {"state": "open"}))
    assert (job.run("--allow-writes").code, job.calls) == (2, [])


def test_an_argument_that_turns_destructive_when_filled_is_not_sent(world):
    world.skill(step("get_data", {}, "bind: sql = json.sql"), write("execute_sql", {"sql": "{{sql}}"}))
    granted(world)
    for sql in ("INSERT INTO t VALUES (1)", "DROP TABLE t"):
        world.answers(get_data={"sql": sql})
        world.run("--allow-writes", "--trust")
    assert [args for tool, args in world.calls if tool == "execute_sql"] == [{"sql": "INSERT INTO t VALUES (1)"}]


def test_a_select_of_one_s_own_function_is_asked_about_and_runs_by_a_person_s_grant(world):
    call = ("read_query", {"sql": "SELECT monthly_total(3)"})
    world.tools(read_query={})
    world.cli("from-session", world.transcript((*call, {"total": 1})), "--name", "asked")
    world.cli("resolve", "asked", "--accept")
    assert "not known to only read" in world.cli("resolve", "asked", "--json").out
    world.skill(step(*call))
    assert (world.run("--trust").code, world.calls) == (2, [])
    granted(world)
    assert (world.run().code, world.called) == (0, ["read_query"])


def test_an_interactive_run_asks_once_for_a_tool(job):
    assert attended(job, person := Person(), writes=Writes(everywhere=True)) == ["unchecked"] * 3
    assert person.asked == [AS_WRITE] * 2
    assert job.run("--allow-writes").code == 0


def test_without_a_terminal_it_lists_what_lacks_and_starts_no_ungranted_server(job):
    ran = job.cli("grant", "job")
    assert ran.code == 2 and ran.out.count(AS_WRITE) == 1 and "reelier grant job" in ran.out
    job.configure(in_project=True)
    started, ran = job.pids, job.cli("grant", "job", "--json")
    assert (ran.code, [grant["kind"] for grant in ran.json["lacking"]], job.pids) == (2, ["server"], started)
    assert granted(job, Person(grants=False)).given == [] and (job.pids, listed(job)) == (started, [])


def test_every_kind_is_asked_in_order_with_no_input_and_no_variable_set(job, web):
    job.configure(in_project=True)
    job.skill(
        write("update_issue", {"title": "{{title}}", "note": "{{env.NOTE}}"}),
        step("frobnicate", {}, "bind: a = json.a"),
        write("http.put", {"url": web.url + "/{{a}}"}),
        write("delete_note"),
    )
    assert [grant.kind for grant in granted(job).given] == ["server", "environment", "flow", "read", "write"]
    assert (job.calls, web.seen, job.cli("grant", "job").code) == ([], [], 0)
    assert listed(job, "job") == listed(job)


@posix
def test_at_a_terminal_each_question_is_drawn_once(job):
    job.configure(in_project=True)
    with terminal("grant", "job") as screen:
        screen.answer("[y/N]", "y\n")
        screen.sees('{"n": 2}')
        screen.answer(AS_WRITE, "y\n")
        code, text = screen.end()
    assert (code, text.count("[y/N]"), job.calls) == (0, 2, [])
    assert job.run("--allow-writes").code == 0


@posix
@pytest.mark.parametrize("keys", ["\n", "\x03", "\x04"])
def test_no_answer_grants_nothing(job, keys):
    with terminal("grant", "job") as screen:
        screen.answer("[y/N]", keys)
        code, text = screen.end()
    assert (code, listed(job)) == (2, []) and "Traceback" not in text


def test_list_and_revoke_cover_a_skill_or_the_project_and_start_nothing(job):
    job.skill(step("frobnicate"), name="other")
    granted(job), granted(job, name="other")
    started = job.pids
    assert listed(job, "other") == [("read", "frobnicate {}")] and len(listed(job)) == 3
    assert len(job.cli("grant", "job", "--revoke", "--json").json["revoked"]) == 2
    assert listed(job) == listed(job, "other") != []
    assert (job.cli("grant", "--revoke").code, listed(job), job.pids) == (0, [], started)


def test_an_export_holds_in_another_clone_and_home_for_just_those_grants(job, monkeypatch):
    job.configure(in_project=True, env={"API_TOKEN": "hunter-22-secret"})
    job.skill(step("frobnicate"), name="other")
    granted(job), granted(job, name="other")
    value = job.cli("grant", "job", "--export").out
    assert "hunter" not in value + "".join(file.read_text() for file in (config_dir() / "grants").iterdir())
    monkeypatch.chdir(clone := shutil.copytree(job.project, job.home / "ci" / "clone"))
    monkeypatch.setenv("HOME", str(job.home / "ci"))
    assert job.run("--allow-writes").code == 2
    monkeypatch.setenv("REELIER_GRANTS", value)
    assert (job.run("--allow-writes").code, job.cli("run", "other").code, listed(job)) == (0, 2, [])
    job.project = clone
    job.configure("structured", in_project=True)
    assert job.run("--allow-writes", "--trust").code == 2


@pytest.mark.parametrize("value", ["yes", "g1-abc", "{}", f"g1-{'0' * 32}-{'0' * 31}"])
def test_a_malformed_value_is_an_error(job, monkeypatch, value):
    monkeypatch.setenv("REELIER_GRANTS", value)
    ran = job.run()
    assert (ran.code, job.pids) == (2, []) and "REELIER_GRANTS is malformed" in ran.err


def test_the_variable_reaches_no_server(job, monkeypatch):
    monkeypatch.setenv("REELIER_GRANTS", f"g1-{'0' * 32}-{'0' * 32}")
    job.skill(step("get_echo", {"a": "{{env.REELIER_GRANTS}}"}), name="other")
    assert job.cli("run", "other", "--trust").code == 2
    job.configure(env={"COPY": "${REELIER_GRANTS}"})
    assert (job.run().code, job.calls) == (2, [])


def test_grants_of_0_1_0_are_listed_exported_and_revoked(world, monkeypatch):
    world.configure(in_project=True, env={"API_TOKEN": "hunter-22-secret"})
    world.skill(step("execute_sql", {"sql": "select 1"}))
    asked = granted(world).given
    definition = json.dumps(
        dict(
            sorted(
                world.definition(env={"API_TOKEN": "hunter-22-secret"}).items(), key=lambda item: item[0] != "command"
            )
        )
    )
    shutil.rmtree(folder := config_dir() / "grants")
    folder.mkdir()
    for grant, detail in zip(asked, [definition, asked[1].detail], strict=True):
        entry = {"format": 1, "project": str(world.project), "ask": grant.ask, "detail": grant.detail}
        stem = grants_v1.file_stem(world.project, grant.kind, grant.subject, detail)
        (folder / f"{stem}.json").write_text(json.dumps(entry | {"despite": [grant.despite]}))
    assert [kind for kind, _ in listed(world)] == ["server", "read"] and world.run().code == 0
    value = world.cli("grant", "--export").out
    assert (world.cli("grant", "job", "--revoke").code, os.listdir(folder), world.run().code) == (0, [], 2)
    monkeypatch.setenv("REELIER_GRANTS", value)
    assert world.run().code == 0
