import pytest

from tests.support.web import Reply, Web
from tests.support.world import step, write

NO_ERROR = "assert: result is not an error"


@pytest.mark.parametrize(
    ("path", "code", "cause"),
    [
        ("/a?to=/b", 0, None),
        ("/a?to=/docs/login-guide", 0, None),
        ("/login?to=/v2/login", 0, None),
        ("/a?to=/users/sign_in", 1, "login"),
    ],
)
def test_a_redirect_fails_only_if_it_leads_to_a_login(world, web, path, code, cause):
    world.skill(step("http.get", {"url": web.url + path}, NO_ERROR))
    ran = world.run()
    assert (ran.code, ran.step(1).get("cause")) == (code, cause)


def test_a_step_without_the_assertion_keeps_its_meaning(world, web):
    web.answers["/a"] = "401 Unauthorized"
    world.skill(
        step("http.get", {"url": web.url + "/a"}, "assert: status == 200"),
        step("http.get", {"url": web.url + "/?status=404"}),
    )
    assert world.run().outcomes == ["passed", "unchecked"]


def test_a_rate_limit_on_an_empty_page_does_not_end_the_list(world, web):
    web.answers["/a"] = lambda query: {"items": [1]} if query["page"] == "1" else {"items": [], "error": "rate limited"}
    world.skill(
        step(
            "http.get",
            {"url": web.url + "/a?page={{page}}"},
            "pages: page from 1",
            NO_ERROR,
            "bind: items = all json.items[*]",
        )
    )
    ran = world.run()
    assert (ran.code, ran.step(1)["cause"]) == (1, "unavailable")


def test_a_refused_connection_is_an_outage(world):
    with Web() as gone:
        world.skill(write("http.post", {"url": gone.url}))
    assert world.run("--allow-writes").step(1)["cause"] == "unavailable"


@pytest.mark.parametrize(
    ("status", "check", "code"),
    [
        (201, "body is string", 0),
        (422, "body is string", 1),
        (409, "status == 409", 0),
        (409, "status < 500", 0),
        (500, "status != 404", 1),
        (404, "status >= 200", 1),
    ],
)
def test_a_write_answered_with_an_error_fails_unless_that_is_expected(world, web, status, check, code):
    web.answers["/a"] = Reply({}, {}, status)
    world.skill(write("http.post", {"url": web.url + "/a"}, f"assert: {check}"))
    assert world.run("--allow-writes").code == code


@pytest.mark.parametrize(
    ("rows", "missing"),
    [
        ([], ""),
        ([{"id": None, "owner": None, "tags": []}], ""),
        ([{"id": 1}, {"owner": {"name": "a"}, "tags": [{"name": "b"}]}], ""),
        ([{"key": 1, "owner": {"login": "a"}, "tags": [{"label": "b"}]}], "id, owner.name, tags[*].name"),
    ],
)
def test_a_column_that_no_row_has_is_named(world, web, rows, missing):
    web.answers["/a"] = rows
    output = "\n## Output\n\n- rows: id, owner.name, tags[*].name\n"
    world.skill(step("http.get", {"url": web.url + "/a"}, "bind: rows = json"), after=output)
    ran = world.run()
    assert (ran.code, ran.err.partition("no row of the output rows has ")[2].strip()) == (0, missing)


@pytest.mark.parametrize("where", ["front", "before", "after"])
@pytest.mark.parametrize("marker", ["<<<<<<< HEAD", ">>>>>>> theirs"])
def test_a_skill_with_a_conflict_marker_sends_nothing(world, web, where, marker):
    world.skill(step("http.get", {"url": web.url}), **{where: marker + "\n"})
    checked = world.cli("check")
    assert (checked.code, world.run().code, web.seen) == (2, 2, [])
    assert "merge conflict" in checked.out


def test_markers_in_a_code_fence_and_an_underlined_heading_are_prose(world, web):
    world.skill(step("http.get", {"url": web.url}), before="Notes\n=======\n```\n<<<<<<< HEAD\n>>>>>>> b\n```\n")
    assert world.cli("check").code == 0


def test_check_reports_a_conflict_in_the_baseline(world, web):
    world.skill(step("http.get", {"url": web.url}))
    (world.project / "job.baseline.json").write_text("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> b\n")
    checked = world.cli("check")
    assert (checked.code, "job.baseline.json:1: the baseline holds a merge conflict" in checked.out) == (2, True)
