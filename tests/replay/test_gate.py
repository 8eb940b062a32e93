"""Read-only by default, destructive never by itself, and nothing for a cloned project unasked."""

import json

import pytest

from reelier_tui.base.files import config_dir
from reelier_tui.replay.options import Options, Writes
from reelier_tui.skill.digest import digest
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner, finish
from tests.support.world import step, write

EVERY_FLAG = ("--allow-writes", "--trust", "--keep-going", "--acknowledge", "--ignore-manifest")


class Person:
    def __init__(self, grants=True, types=""):
        self.grants, self.types, self.asked = grants, types, []

    async def provide(self, inputs, run):
        self.asked += inputs
        return {wanted.name: "given-by-hand" for wanted in inputs}

    async def grant(self, grants):
        self.asked += [grant.text for grant in grants]
        return self.grants

    async def confirm(self, step, args, why):
        self.asked.append((step.tool, args))
        return self.types


def attended(world, person, **options):
    import asyncio

    async def run():
        async with Runner(Project(world.project), person) as runner:
            return await finish(runner.replay(find_skill(runner.project, "job"), Options(**options)))

    return [step.outcome for step in asyncio.run(run()).record.steps]


def test_a_write_is_skipped_with_what_needs_it_and_the_rest_runs(world):
    world.skill(
        write("add_note", {"text": "{{never_asked}}"}, "bind: id = json.text"),
        step("get_echo", {"id": "{{id}}"}),
        step("get_data", {}, "needs: 2", server="nowhere"),
        step("get_items"),
    )
    ran = world.run()
    assert (ran.code, world.called) == (0, ["get_items"])
    reasons = ["a write, and writes are off", "needs step 1, which is skipped", "needs step 2, which is skipped", None]
    assert [s.get("reason") for s in ran.json["steps"]] == reasons


@pytest.mark.parametrize(
    ("permission", "sent"),
    [("test", ["add_note", "fetch_page"]), ("test:fetch_page", ["fetch_page"]), ("test:get_data", [])],
)
def test_write_permission_can_be_narrow(world, permission, sent):
    world.skill(write("add_note"), write("fetch_page"), step("get_data"))
    world.run("--allow-writes-on", permission)
    assert world.called == [*sent, "get_data"]


@pytest.mark.parametrize("permission", ["other", "test:add", "test:", "127.0.0.1:1"])
def test_a_permission_that_matches_no_step_is_an_error(world, web, permission):
    world.skill(write("add_note"), write("http.post", {"url": web.url}))
    ran = world.run("--allow-writes-on", "test", "--allow-writes-on", permission)
    assert (ran.code, world.called, web.seen) == (2, [], [])
    assert f"test:add_note, {web.host}:http.post" in " ".join(ran.err.split())


def test_an_http_write_is_permitted_by_its_host(world, web):
    world.skill(write("http.put", {"url": web.url + "/a", "body": {"k": "é"}}))
    assert world.run("--allow-writes-on", "127.0.0.1").code == 2
    assert world.run("--allow-writes-on", web.host).step(1)["writeState"] == "sent"
    assert [(seen.method, json.loads(seen.body)) for seen in web.seen] == [("PUT", {"k": "é"})]


@pytest.mark.parametrize(
    ("tool", "args"),
    [("add_note", {}), ("fetch_page", {}), ("execute_sql", {"sql": "SELECT 1"}), ("get_echo", {"action": "{{verb}}"})],
)
def test_a_file_that_calls_a_write_a_read_gets_nothing_from_trust(world, tool, args):
    world.skill(step("get_data", {"next": "create"}, "bind: verb = json.next"), step(tool, args))
    ran = world.run("--trust")
    assert (ran.code, ran.outcomes[1], tool in world.called) == (2, "skipped", False)
    assert "step 2 was refused" in ran.json["reason"]
    assert "reelier grant job" in ran.json["reason"]


@pytest.mark.parametrize("effect", ["read", "idempotent-write", "destructive"])
def test_no_flag_or_file_runs_a_destructive_step(world, effect):
    approval = f"approve: {digest({'tool': 'delete_note', 'args': {}})}"
    world.skill(step("delete_note", {}, approval, effect=effect), step("get_data"))
    ran = world.run(*EVERY_FLAG)
    assert (ran.outcomes[0], ran.code, world.called) == (
        "skipped",
        *((0, ["get_data"]) if effect == "destructive" else (2, [])),
    )


@pytest.mark.parametrize(
    ("writes", "typed", "sent"), [(True, "delete_note", True), (True, "y", False), (False, "delete_note", False)]
)
def test_a_person_confirms_a_destructive_step_by_its_name(world, writes, typed, sent):
    world.skill(step("delete_note", {"id": "{{id}}"}, effect="destructive"))
    person = Person(types=typed)
    attended(world, person, writes=Writes(writes))
    assert world.calls == [("delete_note", {"id": "given-by-hand"})] * sent
    assert (("delete_note", {"id": "given-by-hand"}) in person.asked) == writes


@pytest.mark.parametrize("spelling", ["w...e", "wi0123456789ab"])
def test_a_shortened_name_is_judged_as_the_tool_that_it_reaches(world, spelling):
    world.tools(wipe_and_delete={})
    world.skill(step(spelling), step("get_data"))
    ran = world.run(*EVERY_FLAG)
    assert (ran.step(1)["effect"], world.called) == ("destructive", [])


def test_the_time_that_a_person_takes_is_not_the_runs(world, web, monkeypatch):
    now = [0]
    monkeypatch.setattr("reelier_tui.replay.stopwatch.perf_counter", lambda: now[0])

    class Slow(Person):
        async def confirm(self, step, args, why):
            now[0] += 100
            return step.tool

    world.skill(step("http.delete", {"url": web.url}, effect="destructive"), step("http.get", {"url": web.url}))
    attended(world, Slow(), writes=Writes(True))
    (record,) = world.records()
    assert (now, record["totals"]["ms"], [(s["ms"], s["offsetMs"]) for s in record["steps"]]) == (
        [100],
        0,
        [(0, 0)] * 2,
    )


def test_a_guarded_write_needs_a_person(world):
    world.skill(write("add_note", {}, 'attest: {"tool": "get_data"}'))
    assert (world.run(*EVERY_FLAG).code, world.calls) == (2, [])
    assert attended(world, Person(types="add_note"), writes=Writes(True)) == ["unchecked"]


def test_a_stale_approval_stops_the_run_before_step_one(world):
    world.skill(step("get_data"), write("add_note", {"a": 2}, f"approve: {digest({'tool': 'add_note', 'args': {}})}"))
    ran = world.run("--allow-writes")
    assert (ran.code, ran.step(2)["fault"], world.calls) == (1, "stale approval", [])


def test_a_person_can_overrule_a_blanket_hint_but_not_a_destructive_argument(world):
    world.skill(step("execute_sql", {"sql": "{{sql}}"}))
    assert attended(world, Person(), variables={"sql": "SELECT 1"}) == ["unchecked"]
    assert world.run("--var", "sql=SELECT 2").code == 0
    assert attended(world, Person(), variables={"sql": "DROP TABLE t"}) == ["skipped"]
    assert world.run("--var", "sql=UPDATE t SET a = 1").code == 2
    assert [args["sql"] for _, args in world.calls] == ["SELECT 1", "SELECT 2"]


def test_an_unknown_read_needs_a_grant_unless_its_server_vouches(world):
    world.skill(step("zorble"), step("frobnicate"))
    ran = world.run()
    assert (ran.code, world.calls, world.records()) == (2, [], [])
    assert "Treat frobnicate on test as a read" in ran.err and "zorble" not in ran.err
    assert world.run("--trust").code == 0
    assert world.run().code == 2


def test_a_post_that_queries_needs_a_grant(world, web):
    world.skill(step("http.post", {"url": web.url + "/search", "body": {"q": "x"}}))
    assert (world.run().code, web.seen) == (2, [])
    assert "writeState" not in world.run("--trust").step(1)


def test_a_projects_server_starts_only_once_granted_and_until_its_text_changes(world):
    world.configure(in_project=True)
    world.skill(step("get_data"))
    ran = world.run()
    assert (ran.code, world.pids) == (2, [])
    assert "Start the server test, as .mcp.json defines it" in ran.err and "mcp_server.py" in ran.err
    assert attended(world, Person()) == ["unchecked"]
    assert world.run().code == 0
    assert not [path for path in world.project.rglob("*") if "grant" in str(path.relative_to(world.project))]
    world.configure("structured", in_project=True)
    assert world.run().code == 2


def test_a_declined_grant_runs_nothing(world):
    world.configure(in_project=True)
    world.skill(step("get_data"))
    with pytest.raises(Exception, match="not granted"):
        attended(world, Person(grants=False))
    assert world.pids == []


def test_an_environment_variable_is_granted_for_one_destination(world, web, monkeypatch):
    monkeypatch.setenv("MY_VALUE", "plain-looking-value")
    world.skill(step("http.get", {"url": "{{base}}/a", "headers": {"X-Thing": "{{env.MY_VALUE}}"}}))
    person = Person()
    attended(world, person, variables={"base": web.url})
    assert person.asked == [f"Send the environment variable MY_VALUE to {web.url}"]
    assert world.run("--var", f"base={web.url}").code == 0
    assert world.run("--var", f"base=http://localhost:{web.server_port}").code == 2
    assert [seen.headers["x-thing"] for seen in web.seen] == ["plain-looking-value"] * 2


@pytest.mark.parametrize("template", ["{{env.WHERE}}", "http://{{env.WHERE}}"])
def test_a_destination_from_the_environment_is_asked_and_stored_by_its_name(world, web, monkeypatch, template):
    monkeypatch.setenv("WHERE", f"{'' if '//' in template else 'http://'}LocalHost:{web.server_port}")
    world.skill(step("http.get", {"url": template + "/a"}))
    person = Person()
    assert attended(world, person) == ["unchecked"]
    assert person.asked == [f"Send the environment variable WHERE to {template}"]
    (grant,) = config_dir().glob("grants/*")
    assert "localhost" not in grant.read_text().lower()


def test_an_mcp_result_reaches_an_http_host_only_with_a_grant(world, web):
    world.skill(step("get_echo", {"x": "a"}, "bind: x = json.x"), step("http.get", {"url": web.url + "/{{x}}"}))
    ran = world.run()
    assert f"Send what test answers to {web.url}" in ran.err
    assert (ran.code, world.pids, web.seen) == (2, [], [])


def test_an_address_from_a_result_keeps_to_an_origin_already_called(world, web):
    world.skill(
        step("http.get", {"url": web.url + "/a"}, "bind: next = json.next"), step("http.get", {"url": "{{next}}"})
    )
    web.answers["/a"] = {"next": web.url + "/b"}
    assert world.run().code == 0
    web.answers["/a"] = {"next": f"http://localhost:{web.server_port}/c"}
    ran = world.run()
    assert (ran.code, [seen.path for seen in web.seen]) == (2, ["/a", "/b", "/a"])
    assert "an address taken from a result" in ran.json["reason"]


def test_a_variable_in_a_secrets_place_is_asked_for_unseen(world, web):
    world.skill(step("http.get", {"url": web.url + "/{{key}}", "headers": {"Authorization": "Bearer {{who}}"}}))
    person = Person()
    attended(world, person)
    assert {wanted.name: wanted.secret for wanted in person.asked} == {"key": False, "who": True}
