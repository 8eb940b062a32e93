"""What holds a skill's writes until --acknowledge, and that the hold stays with the skill."""

import pytest
from filelock import FileLock

from reelier_tui.receipts.state import SkillId
from reelier_tui.replay.fate import is_unknown
from reelier_tui.skill.result import Result
from tests.support.world import step, write

OK = "assert: status == 200"


def post(web, status=200, **more):
    return write("http.post", {"url": f"{web.url}/notes?status={status}"}, OK, **more)


def writing(world, name="job", *flags):
    return world.cli("run", name, "--allow-writes", *flags).code


def posts(web):
    return sum(seen.method == "POST" for seen in web.seen)


def move(path, to, *edit):
    target = path.parent / to
    target.parent.mkdir(exist_ok=True)
    text = path.read_text()
    path.unlink()
    target.write_text(text.replace(*edit) if edit else text)
    return target


def test_which_answers_leave_a_write_in_doubt():
    assert [status for status in range(100, 600) if is_unknown(Result(status, ""))] == [502, 503, 504, *range(520, 531)]
    assert is_unknown(Result(500, "MCP error -32001: no answer"))
    assert not is_unknown(Result(200, "MCP error -32001")) and not is_unknown(Result(500, "no order A-32001"))


def test_a_gateway_s_answer_is_a_doubt(world, web):
    world.skill(post(web, 524))
    assert world.run("--allow-writes").step(1)["writeState"] == "may have happened"
    assert (writing(world), posts(web)) == (2, 1)


def test_a_failed_run_s_write_is_held_across_read_only_runs(world, web):
    world.skill(post(web), step("http.get", {"url": f"{web.url}/?status=404"}, OK))
    assert writing(world) == 1
    world.skill(post(web), step("http.get", {"url": web.url}, OK))
    assert world.run().code == 0
    assert (
        "run 1 failed after step 1 (http.post) sent its write"
        in world.cli("run", "job", "--allow-writes", "--dry-run").out
    )
    assert (writing(world), posts(web)) == (2, 1)
    assert (writing(world, "job", "--acknowledge"), writing(world), posts(web)) == (0, 0, 3)


def test_a_run_that_failed_before_its_write_holds_nothing(world, web):
    world.skill(step("http.get", {"url": f"{web.url}/?status=404"}, OK), post(web))
    assert (writing(world), writing(world), posts(web)) == (1, 1, 0)


@pytest.mark.parametrize("registered", [True, False])
@pytest.mark.parametrize(
    ("to", "edit"),
    [
        ("skills/job.skill.md", ()),
        ("pay.skill.md", ()),
        ("job.skill.md", ("name: job", "name: pay")),
        ("skills/pay.skill.md", ("status=502", "status=503")),
    ],
)
def test_the_hold_and_the_history_follow_a_skill(world, web, to, edit, registered):
    path = world.skill(post(web, 502))
    writing(world)
    if not registered:
        (world.project / ".reelier/skills.json").unlink()
    move(path, to, *edit)
    assert (writing(world, to), posts(web)) == (2, 1)
    assert world.cli("run", to, "--allow-writes", "--acknowledge", "--json").json["number"] == 3


def test_a_skill_is_known_by_its_write_under_another_name_and_path_and_back(world, web):
    path = world.skill(post(web, 502))
    writing(world)
    moved = move(path, "pay.skill.md", "name: job", "name: pay")
    world.skill(post(web), name="other")
    assert (writing(world, "other"), writing(world, "pay")) == (0, 2)
    move(moved, "job.skill.md", "name: pay", "name: job")
    assert writing(world) == 2
    assert [record["skillPath"] for record in world.records()] == ["job.skill.md", "pay.skill.md", "job.skill.md"]


def test_a_skill_that_is_moved_to_two_places_is_held_in_both(world, web):
    path = world.skill(post(web, 502))
    writing(world)
    (world.project / "b.skill.md").write_text(move(path, "a.skill.md").read_text())
    assert (writing(world, "b"), writing(world, "a"), posts(web)) == (2, 2, 1)


def test_a_skill_that_is_moved_while_it_writes_keeps_its_lock(world, web):
    path = world.skill(post(web))
    writing(world)
    with FileLock(world.project / ".reelier/locks" / f"{SkillId('job', path.name).key}.write"):
        move(path, "skills/job.skill.md")
        assert (writing(world), posts(web)) == (2, 1)
    assert writing(world) == 0


def test_links_and_other_checkouts_send_no_second_write(world, web):
    path = world.skill(post(web))
    (world.project / "alias.skill.md").symlink_to(path)
    for folder in ("trees/a", "vendor"):
        (world.project / folder).mkdir(parents=True)
        (world.project / folder / path.name).write_text(path.read_text())
    (world.project / "trees/a/.git").write_text("gitdir: elsewhere")
    (world.project / "vendor/.git").mkdir()
    for count, given in enumerate([["."], ["job"], ["alias"], ["alias", "job"], ["vendor"]], 1):
        assert (writing(world, *given), posts(web)) == (0, count)
