"""`diff` tells an outage and a lost login from a changed API."""

import json

import pytest

import reelier_tui
from tests.support.web import Reply, Web
from tests.support.world import step

OK = "assert: status == 200"
ANSWERS = [
    (Reply("Down", {}, 503), "unavailable"),
    (Reply({}, {}, 429), "unavailable"),
    (Reply({}, {}, 401), "login"),
    (Reply({}, {}, 404), None),
    ({"count": 2}, None),
]


def causes(world, *flags):
    ran = world.cli("diff", "job", "--json", *flags)
    return ran.code, ran.json.get("cause"), [one.get("cause") for one in ran.json.get("steps", ())]


def as_of_0_1_0(world):
    records = world.records()
    for one in records[-1]["steps"]:
        one.pop("cause", None)
    (world.project / ".reelier/runs/job.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))


@pytest.mark.parametrize("checks", [[OK], []])
def test_a_status_gives_the_cause_with_or_without_a_check_and_in_old_records(world, web, checks):
    web.answers["/"] = {"total": 2}
    world.skill(step("http.get", {"url": web.url + "/"}, *checks))
    world.run()
    for web.answers["/"], cause in ANSWERS:
        assert causes(world, "--run", "--retries", 0) == (1, cause, [cause])
        as_of_0_1_0(world)
        assert causes(world) == (1, cause, [cause])
        assert reelier_tui.diff("job").get("cause") == cause
        assert ("step 1: a lost login: " in world.cli("diff", "job").out) == (cause == "login")


def test_an_outage_of_one_step_does_not_explain_the_drift_of_another(world, web):
    web.answers["/"] = {"total": 2}
    with Web() as other:
        world.skill(*(step("http.get", {"url": site.url + "/"}, OK) for site in (web, other)))
        world.run()
    web.answers["/"] = {"count": 2}
    assert causes(world, "--run", "--retries", 0) == (1, None, [None, "unavailable"])
    as_of_0_1_0(world)
    assert causes(world) == (1, None, [None, "unavailable"])


def test_an_error_status_that_is_expected_is_no_cause(world, web):
    world.skill(step("http.get", {"url": web.url + "/"}, "assert: status == 401"))
    web.answers["/"] = Reply({"realm": "a"}, {}, 401)
    world.run()
    web.answers["/"] = Reply({"scheme": "a"}, {}, 401)
    assert causes(world, "--run") == (1, None, [None])


@pytest.mark.parametrize(("status", "cause"), [(401, "login"), (503, "unavailable")])
def test_a_remote_server_that_aborts_the_run_gives_the_cause(world, web, status, cause):
    web.answers["/mcp"] = Reply({}, {}, status)
    world.configure(remote={"type": "http", "url": web.url + "/mcp", "headers": {"Authorization": "Bearer stale"}})
    world.skill(step("get_data", server="remote"))
    assert causes(world, "--run", "--retries", 0) == (2, cause, [])
    with pytest.raises(reelier_tui.ReelierError) as raised:
        reelier_tui.diff("job")
    assert raised.value.cause == cause
