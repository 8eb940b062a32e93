"""`resolve --pick` and `resolve --undo`."""

import pytest

from reelier_tui.base.files import config_dir
from tests.support.world import step

TEAMS = ("get_data", {}, {"team": {"id": "tm_8f3a91c2"}})
SEARCH = ("get_echo", {"since": "2026-03-04"}, {"total": 3})
LATER = ("get_items", {"until": "2026-03-10"}, {"items": []})
UNKNOWN = ("zorble", {}, {"ok": True})


def compiled(world, *calls):
    assert world.cli("from-session", world.transcript(*calls), "--name", "job").code == 0
    return world.project / "job.skill.md"


def questions(world):
    return world.cli("check", "job", "--json").json["skills"][0]["questions"]


def pick(world, q, wanted):
    """The `Q=A` of the first answer whose kind or text is the one wanted."""
    answers = questions(world)[q - 1]["answers"]
    return f"{q}={next(a for a, answer in enumerate(answers, 1) if wanted in answer.values())}"


def test_answers_are_listed_with_the_numbers_that_pick_takes(world):
    path = compiled(world, SEARCH, LATER)
    first, second = questions(world)
    assert (first["answers"][0]["kind"], first["answers"][-1]["kind"]) == ("date", "keep")
    for command in ("check", "resolve"):
        out = world.cli(command, "job").out
        assert f"2. {second['text']}" in out and f"2=1  {second['answers'][0]['text']}" in out
    assert world.cli("resolve", "job", "--pick", "1=1", "--pick", pick(world, 2, "keep")).code == 0
    assert '"since": "{{today-7d}}"' in path.read_text() and '"until": "2026-03-10"' in path.read_text()
    assert questions(world) == []


def test_a_pick_answers_only_its_question_unless_accept_is_given(world):
    compiled(world, SEARCH, LATER)
    world.cli("resolve", "job", "--pick", "2=1")
    assert [question["step"] for question in questions(world)] == [1]
    world.cli("resolve", "job", "--undo")
    assert world.cli("resolve", "job", "--pick", "2=1", "--accept", "--json").json["skills"][0]["questions"] == []


@pytest.mark.parametrize(
    ("picks", "said"),
    [
        (["1=1", "3=1"], "there is no question 3: job has 2 open questions"),
        (["0=1"], "there is no question 0"),
        (["1=0"], "question 1 has no answer 0"),
        (["1=99"], "question 1 has no answer 99"),
        (["1=1", "1=2"], "question 1 is given two answers"),
        (["1"], "is not two numbers"),
        (["1=-1"], "is not two numbers"),
    ],
)
def test_a_bad_pick_changes_nothing(world, picks, said):
    before = (path := compiled(world, SEARCH, LATER)).read_text()
    ran = world.cli("resolve", "job", "--accept", *(f"--pick={one}" for one in picks))
    assert (ran.code, path.read_text()) == (2, before)
    assert said in ran.err


def test_a_picked_probe_asks_the_server_and_calls_nothing(world):
    path = compiled(world, UNKNOWN)
    assert world.cli("resolve", "job", "--pick", pick(world, 1, "probe")).code == 0
    assert "- effect: read" in path.read_text() and world.calls == []


def test_a_pick_gives_no_grant_and_makes_no_ordinary_write(world):
    before = (path := compiled(world, ("frobnicate", {}, {"ok": True}))).read_text()
    ran = world.cli("resolve", "job", "--pick", pick(world, 1, "It writes, and destroys nothing"))
    assert (ran.code, path.read_text()) == (2, before)
    assert "only a person can" in ran.err
    assert world.cli("resolve", "job", "--pick", pick(world, 1, "It only reads")).code == 0
    assert "- effect: read" in path.read_text()
    assert not list((config_dir() / "grants").glob("*"))


def test_undo_goes_back_one_command_at_a_time_with_the_same_questions(world):
    listed = ("get_items", {}, {"items": [{"id": "it_8f3a91c2"}, {"id": "it_77b0e4d1"}]})
    reads = [("get_echo", {"id": item["id"]}, {"ok": item["id"]}) for item in listed[2]["items"]]
    path, states = compiled(world, listed, *reads, SEARCH), []
    while asked := questions(world):
        states.append((path.read_text(), asked))
        assert world.cli("resolve", "job", "--pick", "1=1").code == 0
    assert "- each:" in path.read_text() and len(states) > 1
    for state in reversed(states):
        assert "Undone: " in world.cli("resolve", "job", "--undo").out
        assert (path.read_text(), questions(world)) == state
    assert "nothing to undo" in world.cli("resolve", "job", "--undo").err


def test_undo_refuses_to_lose_a_change_made_by_hand(world):
    path = compiled(world, SEARCH)
    world.cli("resolve", "job", "--accept")
    path.write_text(edited := path.read_text().replace("## Steps", "Ask Ann first.\n\n## Steps"))
    ran = world.cli("resolve", "job", "--undo")
    assert (ran.code, path.read_text()) == (2, edited)
    assert "changed by hand" in ran.err


def test_undo_of_an_update_brings_back_the_recording_and_the_baseline(world):
    compiled(world, TEAMS, SEARCH)
    files = [*world.project.glob("job.*"), *world.project.glob(".reelier/recordings/*")]
    before = [file.read_text() for file in files]
    world.cli("from-session", world.transcript(TEAMS, LATER, name="newer"), "--update", "job")
    assert world.cli("resolve", "job", "--undo").code == 0
    assert [file.read_text() for file in files] == before


def test_a_secret_that_an_answer_takes_out_is_not_kept_for_undo(world):
    token = "ghp_" + "a1B2" * 9
    world.skill(step("get_echo", {"token": token}))
    assert world.cli("resolve", "job", "--pick", "1=1").code == 0
    assert not [path for path in world.project.rglob("*") if path.is_file() and token in path.read_text()]
    assert "held a secret" in world.cli("resolve", "job", "--undo").err
