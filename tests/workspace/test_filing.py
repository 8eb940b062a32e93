import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.moves import write_lock
from reelier_tui.workspace.filing import delete, duplicate, name_for_copy, rename
from reelier_tui.workspace.health import Condition, health_of
from reelier_tui.workspace.library import all_skills, find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.running import doubt
from reelier_tui.workspace.sidecars import load_baseline, load_evidence
from tests.support.world import step, write


def named(world, name="job"):
    return find_skill(Project(world.project), name)


def renamed(world, name, old="job"):
    return rename(named(world, old), name, all_skills(Project(world.project)))


def kept(file):
    health = health_of(file)
    runs = [run.id for run in file.history.newest_first()]
    return runs, health.condition, health.why, load_baseline(file), load_evidence(file).to_json()


@pytest.fixture
def drifted(world):
    world.cli("from-session", world.transcript(("get_data", {}, {"total": 1, "more": 1})), "--name", "job")
    Review(named(world)).retitle(1, "Count them")
    Review(named(world)).retitle(1, "Count them all")
    world.answers(get_data={"total": 1, "more": "1"})
    world.run()
    return world


@pytest.fixture
def in_doubt(world):
    world.skill(write("add_crash"))
    world.run("--allow-writes")
    assert doubt(named(world))
    return world


def test_a_rename_takes_everything_along_and_back(drifted):
    text, before = named(drifted).skill.text, kept(named(drifted))
    filed = renamed(drifted, "tally")
    assert kept(named(drifted, "tally")) == before and not before[1].is_healthy
    assert sorted(path.name for path in drifted.project.glob("*.*.*")) == ["tally.baseline.json", "tally.skill.md"]
    filed.opposite.carry_out()
    assert (named(drifted).skill.text, kept(named(drifted))) == (text, before)
    filed.carry_out()
    for _ in range(2):
        assert Review(named(drifted, "tally")).undo_logged() == "retitle step 1"
    assert "Count them" not in named(drifted, "tally").skill.text and named(drifted, "tally").name == "tally"


def test_a_doubt_holds_through_a_rename_a_copy_and_a_deletion(in_doubt):
    renamed(in_doubt, "post")
    file = named(in_doubt, "post")
    duplicate([(file, "again")], [file])
    assert doubt(file) and doubt(named(in_doubt, "again"))
    filed = delete([file])
    file.path.write_text(file.skill.text)
    assert doubt(named(in_doubt, "post"))
    with pytest.raises(ReelierError, match="exists already"):
        filed.opposite.carry_out()
    file.path.unlink()
    filed.opposite.carry_out()
    assert doubt(named(in_doubt, "post")) and named(in_doubt, "post").history.latest()


def test_a_copy_has_no_runs_even_once_its_original_is_deleted(drifted):
    file, before = named(drifted), kept(named(drifted))
    duplicate([(file, name := name_for_copy(file, ["job-copy"]))], [file])
    filed = delete([file])
    assert name == "job-copy-2" and kept(named(drifted, name)) == ([], Condition.NOT_RUN, "", *before[3:])
    filed.opposite.carry_out()
    assert kept(named(drifted)) == before and not list((drifted.project / ".reelier/trash").iterdir())


def test_a_skill_that_is_moved_out_of_the_trash_by_hand_has_its_runs(drifted):
    before = kept(named(drifted))
    (move,) = delete([named(drifted)]).moves
    for path in move.target.parent.iterdir():
        path.rename(drifted.project / path.name)
    assert kept(named(drifted)) == before


def test_a_broken_skill_comes_back_with_its_runs(drifted):
    file, before = named(drifted), kept(named(drifted))
    file.path.write_bytes(b"\xff")
    delete([named(drifted)]).opposite.carry_out()
    assert file.path.read_bytes() == b"\xff"
    file.path.write_text(file.skill.text)
    assert kept(named(drifted)) == before


def test_the_runs_of_a_skill_that_once_had_the_name_are_not_mixed_in(drifted):
    gone = drifted.skill(step("get_echo"), name="tally")
    drifted.cli("run", "tally")
    gone.unlink()
    before = kept(named(drifted))
    renamed(drifted, "tally")
    assert kept(named(drifted, "tally")) == before


@pytest.mark.parametrize("name", ["", "../up", "a b", ".hidden", "con", "x" * 200, "other", "file", "shape"])
def test_a_name_that_is_bad_or_taken_changes_nothing(world, name):
    world.skill(step("get_echo"))
    world.skill(step("get_data"), name="other").rename(world.project / "file.skill.md")
    (world.project / "shape.baseline.json").write_text("{}")
    before = {path: path.read_text() for path in world.project.glob("*.*.*")}
    with pytest.raises(ReelierError):
        renamed(world, name)
    assert {path: path.read_text() for path in world.project.glob("*.*.*")} == before


def test_nothing_is_deleted_while_one_of_the_skills_is_writing(world):
    paths = [world.skill(step("get_echo"), name=name) for name in ("first", "job")]
    files = [named(world, "first"), named(world)]
    with write_lock(files[1].project.state, files[1].id), pytest.raises(ReelierError, match="is writing"):
        delete(files)
    assert [path.read_text() for path in paths] == [file.skill.text for file in files]


def test_a_link_is_left_alone(world):
    (world.project / "link.skill.md").symlink_to(world.skill(step("get_echo")))
    with pytest.raises(ReelierError, match="is a link"):
        delete([named(world, "link.skill.md")])
