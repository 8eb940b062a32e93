"""Edits are saved at once, can be undone, and never overwrite what changed on disk."""

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.update.result_tree import result_tree
from reelier_tui.skill.model import Effect
from reelier_tui.skill.result import Result
from reelier_tui.workspace.library import find_skill, open_skill
from reelier_tui.workspace.masking import text_changes
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from tests.support.world import step


def opened(world):
    return find_skill(Project(world.project), "job")


@pytest.fixture
def path(world):
    steps = step("get_data", {"since": "2026-03-04"}), step("get_items")
    path = world.skill(*steps, front="recorded: 2026-03-11T09:00:00Z\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n"))
    return path


def test_undo_and_redo_walk_through_the_very_bytes(world, path):
    review, versions = Review(opened(world)), [path.read_bytes()]
    (question,) = review.questions
    for edit in (
        lambda: review.answer(question, question.answers[0]),
        lambda: review.retitle(2, "É"),
        lambda: review.drop(1),
    ):
        edit()
        versions.append(path.read_bytes())
    assert versions[1] == versions[0].replace(b'"2026-03-04"', b'"{{today-7d}}"')
    for version in versions[-2::-1]:
        assert review.undo() and path.read_bytes() == version
    assert (review.undo(), len(review.questions)) == (None, 1)
    for version in versions[1:]:
        assert review.redo() and path.read_bytes() == version
    assert review.redo() is None


def test_a_new_edit_ends_redo_and_an_edit_that_changes_nothing_is_none(world, path):
    review = Review(opened(world))
    review.retitle(1, "One")
    review.retitle(1, "One")
    assert (review.undo(), review.undo()) == ("retitle step 1", None)
    review.retitle(2, "Two")
    assert review.redo() is None


@pytest.mark.parametrize("action", [lambda r: r.retitle(2, "Mine"), Review.accept_all, Review.undo, Review.redo])
def test_a_file_that_changed_on_disk_is_not_overwritten(world, path, action):
    review = Review(opened(world))
    review.retitle(1, "One")
    review.retitle(1, "Uno")
    review.undo()
    path.write_bytes(theirs := path.read_bytes() + b"A note from the editor.\r\n")
    with pytest.raises(ReelierError, match="changed on disk"):
        action(review)
    assert path.read_bytes() == theirs


def test_a_deleted_file_does_not_come_back(world, path):
    review = Review(opened(world))
    path.unlink()
    with pytest.raises(ReelierError):
        review.retitle(1, "One")
    assert not path.exists()


def test_a_change_made_outside_is_one_step_of_undo(world, path):
    review = Review(opened(world))
    review.retitle(1, "One")
    path.write_bytes(theirs := path.read_bytes() + b"A note.\r\n")
    review.follow(opened(world))
    assert (review.undo(), review.redo(), path.read_bytes()) == ("the change made outside",) * 2 + (theirs,)


def test_the_baseline_and_the_recording_follow_a_dropped_step_and_its_undo(world):
    calls = ("get_echo", {"a": 1}, {"a": 1}), ("get_echo", {"b": "two"}, {"b": "two"})
    world.cli("from-session", world.transcript(*calls), "--name", "job")
    review = Review(opened(world))
    review.drop(1)
    assert Review(opened(world)).recorded_results()[1].json == {"b": "two"}
    assert world.cli("diff", "job", "--run", "--json").json["compared"] == 1
    review.undo()
    ran = world.cli("diff", "job", "--run", "--json")
    assert (ran.json["verdict"], ran.json["compared"]) == ("same", 2)


def test_a_persons_answer_is_granted_and_stays_so_through_their_edits(world):
    world.skill(step("frobnicate", {"id": "{{id}}"}, effect="destructive"), before='## Inputs\n\n- id = "a"\n\n')
    review = Review(opened(world))
    review.set_effect(1, Effect.READ)
    review.rename("id", "key")
    assert (world.run().code, world.called) == (0, ["frobnicate"])


def test_editing_a_cloned_skill_grants_nothing_that_came_with_it(world, web, monkeypatch):
    monkeypatch.setenv("MY_VALUE", "plain-looking-value")
    url = web.url + "/?v={{env.MY_VALUE}}&since=2026-03-04"
    world.skill(step("http.get", {"url": url}), front="recorded: 2026-03-11T09:00:00Z\n")
    review = Review(opened(world))
    review.answer(review.questions[0], review.questions[0].answers[0])
    assert "{{today-7d}}" in review.skill.text
    assert (world.run().code, web.seen) == (2, [])


@pytest.mark.parametrize("effect", [Effect.READ, Effect.WRITE])
def test_nobody_can_loosen_a_destructive_name(world, effect):
    world.skill(step("delete_note", effect="destructive"))
    with pytest.raises(ReelierError, match="stays destructive"):
        Review(opened(world)).set_effect(1, effect)


def test_an_edit_prepared_for_an_earlier_text_is_refused(world, path):
    review = Review(opened(world))
    review.check_unchanged(seen := review.skill)
    path.write_bytes(path.read_bytes() + b"A note.\r\n")
    review.follow(opened(world))
    with pytest.raises(ReelierError, match="changed meanwhile, so nothing was saved"):
        review.check_unchanged(seen)


def test_edits_from_a_result_are_previewed_without_saving(world):
    path = world.skill(step("get_data", {}, "bind: id = json.id"), step("get_echo", {"id": "{{id}}"}))
    review, before = Review(opened(world)), path.read_bytes()
    (node,) = result_tree(Result(body='{"count": 2}'))[0].children()
    assert review.name_for(1, node) == "count"
    assert "- bind: n = json.count" in review.with_bind(1, node, "n").text
    assert "- assert: json.count is number" in review.with_assertion(1, "json.count is number").text
    assert len(review.with_output(1, node, "n").outputs) == 1
    assert (review.readers_of(["id"]), review.readers_of(["n"])) == ([2], [])
    assert path.read_bytes() == before


def test_any_argument_takes_a_typed_answer_and_a_name_is_not_used_twice(world):
    path = world.skill(step("get_echo", {"who": "Ana", "team": "{{team}}"}))
    review = Review(opened(world))
    question = review.question_about(1, ("who",))
    assert "{{team}}" in review.completions(question, "{{te")
    review.answer(question, review.typed_answer(question, "{{person}}"))
    assert '"who": "{{person}}"' in path.read_text()
    review.check_rename("person", "person")
    with pytest.raises(ReelierError):
        review.check_rename("person", "team")


@pytest.mark.parametrize(
    "args",
    [{"element": "Password field", "ref": "e7", "text": "plain words"}, {"password": 48151623}],
    ids=["by its place", "a number"],
)
def test_neither_the_diff_of_an_edit_nor_its_log_holds_a_secret(world, args):
    review = Review(open_skill(Project(world.project), world.skill(step("browser_type", args), step("get_data"))))
    before = review.skill
    review.drop(1)
    kept = [path.read_text() for path in world.project.glob(".reelier/edits/*")]
    shown = [*text_changes(before, review.skill), *text_changes(review.skill, before)]
    assert kept and any("browser_type {" in line for line in shown)
    assert not [text for text in (*shown, *kept) if "plain words" in text or "48151623" in text]
