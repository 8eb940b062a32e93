"""`from-session` and `resolve`."""

import pytest

from tests.support.world import step

TEAMS = ("get_data", {}, {"team": {"id": "tm_8f3a91c2"}})
SEARCH = ("get_echo", {"team_id": "tm_8f3a91c2", "since": "2026-03-04"}, {"total": 3})
UNKNOWN = ("zorble", {}, {"ok": True})


def compiled(world, *calls, flags=()):
    return world.cli("from-session", world.transcript(*calls), "--name", "job", "--json", *flags)


def test_a_transcript_becomes_a_skill_that_makes_tomorrows_calls(world):
    summary = compiled(world, TEAMS, SEARCH, ("add_note", {"n": 1}, {"ok": True})).json
    assert summary["skill"] == str(world.project / "job.skill.md")
    steps = [(s["n"], s["server"], s["tool"], s["effect"]) for s in summary["steps"]]
    assert steps == [
        (1, "test", "get_data", "read"),
        (2, "test", "get_echo", "read"),
        (3, "test", "add_note", "idempotent-write"),
    ]
    assert [(q["step"], q["kind"]) for q in summary["questions"]] == [(2, "date")]
    assert (
        '+- action: get_echo {"team_id": "{{team_id}}", "since": "{{today-7d}}"}'
        in world.cli("resolve", "job", "--accept").out
    )
    world.answers(get_data={"team": {"id": "tm_00000new"}}, get_echo={"total": 9})
    assert world.cli("diff", "job", "--run", "--as-of", "2026-05-20").code == 0
    assert world.calls[1:] == [("get_echo", {"team_id": "tm_00000new", "since": "2026-05-13"})]


def test_with_nothing_to_replay_no_file_is_written_and_that_is_no_error(world):
    ran = compiled(world, ("get_data", {}, {"success": False}))
    assert (ran.code, ran.json["skill"], [one["tool"] for one in ran.json["left_out"]]) == (0, None, ["get_data"])
    assert [path.name for path in world.project.iterdir()] == [".git"]


def test_a_skill_that_is_there_is_replaced_only_by_force(world):
    path = world.skill(step("get_items"))
    before = path.read_text()
    ran = compiled(world, TEAMS)
    assert (ran.code, path.read_text()) == (2, before)
    assert "--force" in ran.json["error"]
    assert compiled(world, TEAMS, flags=["--force"]).code == 0
    assert "get_data" in path.read_text()


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        (["-o", "my jobs/día.skill.md"], "my jobs/día.skill.md"),
        (["-o", "new/", "--name", "x"], "new/x.skill.md"),
        (["--name", "../../x"], "skills/x.skill.md"),
        (["--name", "NUL"], "skills/_NUL.skill.md"),
    ],
)
def test_where_a_skill_is_written(world, flags, written):
    (world.project / "skills").mkdir()
    assert world.cli("compile", world.transcript(TEAMS), *flags).code == 0
    assert list(world.home.rglob("*.skill.md")) == [world.project / written]
    assert (world.project / written.replace(".skill.md", ".baseline.json")).exists()


def test_accept_never_loosens_an_effect_and_probe_settles_it_without_a_call(world):
    assert compiled(world, UNKNOWN, flags=["--accept"]).json["steps"][0]["effect"] == "destructive"
    assert world.pids == []
    assert world.cli("resolve", "job", "--probe", "--json").json["skills"][0]["questions"] == []
    assert world.calls == []
    assert world.run().code == 1 and world.called == ["zorble"]


def test_a_probe_that_is_not_granted_keeps_the_skill_and_says_how_to_go_on(world):
    world.configure(in_project=True)
    ran = compiled(world, TEAMS, SEARCH, UNKNOWN, flags=["--accept", "--probe"])
    assert (ran.code, world.pids, [q["step"] for q in ran.json["questions"]]) == (2, [], [3])
    assert "The skill is saved. Try again: reelier resolve job.skill.md --probe" in ran.err
    assert "No open questions" in world.cli("resolve", "job", "--probe", "--trust").out


def test_task_takes_the_calls_of_one_prompt(world):
    path = world.transcript(TEAMS, "Now the items", ("get_items", {}, {"items": []}))
    ran = world.cli("from-session", path, "--task", 2, "--json")
    assert [s["tool"] for s in ran.json["steps"]] == ["get_items"]
    assert "there is no task 3: it has 2 tasks" in world.cli("from-session", path, "--task", 3).err


def test_update_replaces_what_changed_and_keeps_answers_and_prose(world):
    compiled(world, TEAMS, SEARCH, flags=["--accept"])
    path = world.project / "job.skill.md"
    path.write_text(before := path.read_text().replace("## Steps", "Ask Ann first.\n\n## Steps"))
    newer = world.transcript(("get_data", {"org": 7}, TEAMS[2]), SEARCH, name="newer")
    ran = world.cli("from-session", newer, "--update", "job", "--dry-run")
    assert '+- action: get_data {"org": 7}' in ran.out and "Would update" in ran.out
    assert path.read_text() == before
    assert "Updated job.skill.md" in world.cli("from-session", newer, "--update", "job").out
    assert path.read_text() == before.replace("get_data {}", 'get_data {"org": 7}')
    assert "No step of job.skill.md changes" in world.cli("from-session", newer, "--update", "job").out


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe\x00", b"# Notes\n"])
def test_a_file_that_is_no_transcript_is_named(world, content):
    if content is not None:
        (world.project / "some.jsonl").write_bytes(content)
    ran = world.cli("from-session", "some.jsonl")
    assert ran.code == 2 and "some.jsonl" in ran.err
