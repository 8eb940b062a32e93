"""Which grants a step needs, how they are kept, and that those of release 0.1.0 still hold."""

import json
import os
from pathlib import Path

import pytest

from reelier_tui.base.files import config_dir
from reelier_tui.replay import required_grants
from reelier_tui.replay.required_grants import SendingGrants
from reelier_tui.safety import grants_v1
from reelier_tui.safety.effects import judge
from reelier_tui.safety.grants import Grant, Grants, Kind
from reelier_tui.servers.model import Server, Transport
from reelier_tui.skill.parse import parse_skill
from tests.safety.tables import check
from tests.support.world import skill_text, step

ROOT = Path("/projects/shop")
CALL = 'frobnicate {"b": "é", "a": "{{env.KEY}}"}'
POST = 'http.post {"url": "https://a.test/q?k={{env.KEY}}"}'
READ = Grant(Kind.READ, ("get_a", "db"), "get_a {}", "its server says it writes", signs=frozenset({"server:write"}))
ADDS = {"despite": "its name says add", "signs": frozenset({"name:add"})}

# The files that 0.1.0 wrote for ROOT, by their names: what was asked, its detail, and what it was given despite.
GIVEN_UNDER_0_1_0 = {
    "663657ae4b77218da308711bffc51d5fb6384ec3": (
        "Start the server db, as .cursor/mcp.json defines it",
        "db-server --port 1",
        "",
    ),
    "f0dafe88736d5a46244e4aa4ec94d368af580cb2": (
        "Connect to the server db, as /projects/.mcp.json defines it",
        "https://db.test/mcp",
        "",
    ),
    "be4f6d96f511a2af2e5082f31d88629f01eb662f": ("Send the environment variable KEY to the server db", CALL, ""),
    "230f2baed816d4b9203517da4c8d46b001869174": ("Send the environment variable KEY to https://a.test", "", ""),
    "110c2efae15c180ac2411b79958e1ffb281853f9": ("Send what db answers to https://a.test", "", ""),
    "b9762964bf0998a5f8dfefbf5ec4c8509077b397": ("Call https://b.test:8443, an address taken from a result", "", ""),
    "4515f95e9f672e3510658c2995fedef010837bbd": (
        "Treat frobnicate on db as a read",
        CALL,
        "nothing shows what it does",
    ),
    "9148092060ecaaa8905e6af31b643cb953753688": ("Treat http.post as a read", POST, "its method is POST"),
    "fc018b2966264be8093abdf3186ec7767ab2ab65": (
        "Treat execute_sql on db as a read",
        'execute_sql {"sql": "select 1"}',
        "its server says it may destroy",
    ),
}


def skill(*steps):
    return parse_skill(skill_text("job", *steps))


def get(url, *bullets):
    return step("http.get", {"url": url}, *bullets)


def one_of_each_kind():
    """The grants of GIVEN_UNDER_0_1_0, in its order, as a run asks for them today."""
    job = skill(
        ("a", ["intent: a", f"action: {CALL}", "effect: read", "server: db"]),
        ("b", ["intent: b", f"action: {POST}", "effect: read"]),
        step("execute_sql", {"sql": "select 1"}, server="db"),
    )
    call, post, query = job.steps
    local = Server("db", source=f"{ROOT}/.cursor/mcp.json", from_project=True, written="db-server --port 1")
    remote = Server(
        "db", Transport.HTTP, source="/projects/.mcp.json", from_project=True, written="https://db.test/mcp"
    )
    return [
        *required_grants.to_use(local, ROOT),
        *required_grants.to_use(remote, ROOT),
        *required_grants.to_send(call, "db", frozenset({"other"})),
        *required_grants.to_send(post, "https://a.test", frozenset({"db"})),
        SendingGrants(job, {}).to_follow(post, "https://b.test:8443"),
        required_grants.to_read(call, judge(call.tool, call.args)),
        required_grants.to_read(post, judge(post.tool, post.args)),
        required_grants.to_read(query, judge(query.tool, query.args, {"destructiveHint": True})),
    ]


def files():
    return sorted((config_dir() / "grants").iterdir())


@pytest.mark.skipif(os.name == "nt", reason="the digests are of a POSIX path")
def test_each_grant_given_under_0_1_0_still_holds_and_gives_no_other():
    asked = one_of_each_kind()
    assert {grant.kind for grant in asked} == set(Kind) - {Kind.WRITE}
    (config_dir() / "grants").mkdir(parents=True)
    for grant, (stem, (ask, detail, despite)) in zip(asked, GIVEN_UNDER_0_1_0.items(), strict=True):
        entry = {"format": 1, "project": str(ROOT), "ask": ask, "detail": detail, "despite": [despite]}
        (file := config_dir() / "grants" / f"{stem}.json").write_text(json.dumps(entry))
        assert [other for other in asked if Grants(ROOT).holds(other)] == [grant]
        assert not Grants(ROOT.parent).holds(grant)
        file.unlink()


def test_a_kind_that_0_1_0_did_not_have_is_looked_for_in_none_of_its_files():
    assert grants_v1.file_stem(ROOT, "new", ("a",), "") is None


def test_the_subjects_by_which_grants_are_stored():
    assert [grant.subject for grant in one_of_each_kind()] == [
        ("stdio", "db", ".cursor/mcp.json"),
        ("http", "db", "/projects/.mcp.json"),
        ("KEY", "", "db"),
        ("KEY", "https://a.test", ""),
        ("db", "https://a.test"),
        ("https://b.test:8443",),
        ("frobnicate", "db"),
        ("http.post", ""),
        ("execute_sql", "db"),
    ]


def test_what_each_grant_asks_and_who_may_give_it():
    asked = one_of_each_kind()
    assert [(grant.ask, grant.detail, grant.despite) for grant in asked] == list(GIVEN_UNDER_0_1_0.values())
    assert [grant for grant in asked if grant.personal] == asked[-1:]
    assert required_grants.to_use(Server("db", source="/a.json"), ROOT) == []


def test_a_grant_holds_for_one_project_subject_call_and_set_of_signs():
    grants = Grants(ROOT)
    assert not grants.holds(READ) and not grants.knows(READ)
    grants.give(READ)
    assert grants.holds(READ) and not Grants(ROOT.parent).knows(READ)
    assert not grants.knows(READ._replace(subject=("get_a", "other")))
    assert not grants.knows(READ._replace(detail="get_a {1}"))
    assert not grants.knows(READ._replace(kind=Kind.FLOW))
    other_signs = READ._replace(**ADDS)
    assert grants.knows(other_signs) and not grants.holds(other_signs)
    grants.give(other_signs)
    assert grants.holds(READ) and grants.holds(other_signs)


def test_an_edit_carries_only_what_was_given():
    grants, edited = Grants(ROOT), READ._replace(detail="get_a {1}", **ADDS)
    grants.carry(READ, edited)
    assert not grants.knows(edited)
    grants.give(READ)
    grants.carry(READ, edited)
    assert grants.holds(edited._replace(signs=READ.signs)) and not grants.holds(edited)


def test_a_grants_file_is_private_keeps_its_name_and_holds_no_secret():
    Grants(ROOT).give(grant := Grant(Kind.ORIGIN, ("https://me:hunter2@a.test",), "token=abc123"))
    [file] = files()
    assert json.loads(file.read_text()) == {
        "format": 2,
        "project": str(ROOT),
        "key": grant.key,
        "kind": "origin",
        "subject": ["https://me:[redacted]@a.test"],
        "detail": "token=[redacted]",
        "given": [{"terms": grant.terms, "signs": [], "despite": "", "definition": ""}],
    }
    if os.name != "nt":
        assert (file.name, file.stat().st_mode & 0o777) == ("784372e4f372eca36bc5dc4cc7b5aaa853dab287.json", 0o600)


def test_a_damaged_or_newer_file_grants_nothing():
    Grants(ROOT).give(READ)
    [file] = files()
    entry = json.loads(file.read_text())
    for damaged in (
        [entry],
        entry | {"format": entry["format"] + 1},
        entry | {"given": "all"},
        entry | {"subject": []},
    ):
        file.write_text(json.dumps(damaged))
        assert not Grants(ROOT).knows(READ)


def test_an_origin_is_asked_for_by_the_variables_in_it():
    env = {"URL": "https://A.test/", "TEAM": "teamx", "SCHEME": "http"}

    def asked(case):
        url, origin = case
        job = skill(get(url))
        sending = SendingGrants(job, env)
        [masked] = sending.to_follow(job.step(1), origin).subject
        assert all(grant.ask.endswith(f" to {masked}") for grant in sending.to_send(job.step(1), origin))
        return masked

    table = {
        ("{{env.URL}}/a", "https://a.test"): "{{env.URL}}",
        ("https://{{env.TEAM}}.teamx.test", "https://teamx.teamx.test"): "https://{{env.TEAM}}.teamx.test",
        ("{{env.SCHEME}}://a.test", "http://a.test"): "http://a.test",
        ("https://{{env.UNSET}}.test", "https://a.test"): "https://a.test",
        ("https://{{TEAM}}.test", "https://teamx.test"): "https://teamx.test",
    }
    check(asked, table)


def test_an_answer_is_followed_through_every_step_that_passes_it_on():
    job = skill(
        step("get_a", {"k": "{{env.KEY}}"}, "bind: a = json.a", server="db"),
        step("get_b", {}, "bind: b = json.b", server=None),
        get("https://a.test/{{a}}/{{b}}", "bind: c = json.c"),
        get("https://{{c}}.test/"),
        get("https://{{team}}.test/{{c}}"),
        step("get_c", {"c": "{{c}}"}),
    )
    both = {"db", "get_b"}
    assert required_grants.mcp_sources(job) == {1: set(), 2: set(), 3: both, 4: both, 5: both, 6: both}
    sending = SendingGrants(job, {})
    assert [grant.subject for grant in sending.to_send(job.step(4), "x")] == [("db", "x"), ("get_b", "x")]
    assert [grant.subject for grant in sending.to_send(job.step(1), "db")] == [("KEY", "", "db")]
    assert [one.n for one in job.steps if required_grants.host_is_from_result(job, one)] == [4]


def test_the_origin_that_is_known_before_a_run():
    table = {
        "https://a.test:8443/{{a}}/b": "https://a.test:8443",
        "https://a.test{{path}}": "https://a.test",
        "https://a.{{b}}.test/": None,
        "{{base}}/a": None,
        "no address": None,
    }
    check(lambda url: required_grants.foreseen_origin({"url": url}), table)


def test_rewording_a_reason_lapses_nothing():
    Grants(ROOT).give(READ)
    assert Grants(ROOT).holds(READ._replace(despite="the server calls it a write"))


def test_the_reasons_that_0_1_0_stored_are_read_as_todays_signs():
    for text, call in {
        "its name says add and send; its server says it writes": ("send_and_add", {}, {"readOnlyHint": False}),
        "an argument says where to save; a switch says create": ("get", {"save_path": "a", "create": True}),
        "its method is POST; its URL says create": ("http.post", {"url": "https://a.test/create"}),
        "its SQL has INSERT": ("sql", {"sql": "insert into t values (1)"}),
        "its GraphQL has mutation": ("graphql", {"query": "mutation { a }"}),
        "its pipeline has $merge": ("get", {"pipeline": [{"$merge": "a"}]}),
        "its query calls insert": ("get", {"query": "db.a.insertOne({})"}),
        "its server says it only reads": ("x", {}, {"readOnlyHint": True}),
    }.items():
        assert grants_v1.read_signs(text) == judge(*call).signs, text
