import shutil

import pytest

from reelier_tui.workspace import comparing
from reelier_tui.workspace.health import Condition, health_of
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settling import baseline_edits
from reelier_tui.workspace.verdicts import run_verdict
from tests.support.world import step, write


def job(world):
    return find_skill(Project(world.project), "job")


def state(world):
    health = health_of(job(world))
    return health.condition, "".join(one.glyph for one in health.recent)


@pytest.fixture
def drifted(world):
    world.skill(step("get_echo"), step("get_data"))
    for total in (1, "1"):
        world.answers(get_data={"total": total})
        world.run()
    return world


def test_a_run_that_passed_and_drifted_is_not_green(drifted):
    health = health_of(job(drifted))
    assert state(drifted) == (Condition.DRIFTED, "✓≠") and health.why == "2: total was number, now string"
    assert health.steps == {1: Condition.PASSED, 2: Condition.DRIFTED}


def test_the_cache_spares_the_comparison_and_follows_an_ignore_and_a_freeze(drifted, monkeypatch):
    state(drifted)
    with monkeypatch.context() as patch:
        patch.setattr(comparing, "diff", None)
        assert state(drifted) == (Condition.DRIFTED, "✓≠")
    baseline_edits.ignoring(job(drifted), 2, "json.total").save()
    assert state(drifted) == (Condition.SAME, "✓✓")
    baseline_edits.ignoring(job(drifted), 2, "json.total", on=False).save()
    assert state(drifted) == (Condition.DRIFTED, "✓≠")
    drifted.cli("freeze", "job")
    assert state(drifted) == (Condition.PASSED, "✓✓")


def test_accepting_one_steps_shape_does_not_turn_earlier_runs_into_drifted_ones(drifted):
    for total in (1, "1"):
        drifted.answers(get_data={"total": total})
        drifted.run()
    assert state(drifted) == (Condition.DRIFTED, "✓≠✓≠")
    baseline_edits.accepting(file := job(drifted), file.history.latest(), 2).save()
    assert state(drifted) == (Condition.SAME, "✓✓✓✓")


@pytest.mark.parametrize("damage", ["", "[]", '{"a": 1}', None])
def test_a_damaged_or_deleted_cache_changes_nothing(drifted, damage):
    before = health_of(job(drifted))
    (cache,) = (drifted.project / ".reelier/verdicts").iterdir()
    cache.write_text(damage) if damage is not None else shutil.rmtree(cache.parent)
    assert health_of(job(drifted)) == before


def test_a_partial_run_hides_no_drift(drifted):
    drifted.run("--up-to", "1")
    assert state(drifted) == (Condition.DRIFTED, "✓≠○")


def test_an_edit_is_not_green_and_a_verdict_keeps_the_runs_own_step_numbers(drifted):
    drifted.skill(step("get_data"))
    health = health_of(file := job(drifted))
    assert (health.condition, health.steps) == (Condition.CHANGED, {}) and "which drifted: 2: total" in health.why
    assert list(run_verdict(file, file.history.latest()).steps) == [2]


def test_a_damaged_baseline_is_loud(drifted):
    (drifted.project / "job.baseline.json").write_text("{")
    health = health_of(job(drifted))
    assert health.condition is Condition.BROKEN and "job.baseline.json" in health.why


def test_a_doubt_leads_even_after_a_passing_run(world):
    world.skill(step("get_echo"), write("add_crash"))
    assert state(world) == (Condition.NOT_RUN, "")
    world.run("--allow-writes")
    world.run()
    assert state(world)[0] is Condition.IN_DOUBT
    job(world).journal().acknowledge()
    assert state(world)[0] is Condition.READS_ONLY
