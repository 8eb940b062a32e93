"""What `diff` compares: never a run with itself, and every step that it can, after edits and moves too."""

import json
import random
import shutil

import pytest

import reelier_tui
from tests.support.world import step

OK = "assert: status == 200"
BEFORE, AFTER = {"total": 2, "title": "a"}, {"total": 2, "name": "a"}


@pytest.fixture
def get(web):
    def get(path, *bullets, title=None):
        web.answers.setdefault(path.partition("?")[0], BEFORE)
        return step("http.get", {"url": web.url + path}, OK, *bullets, title=title or path)

    return get


def diff(world, *flags, name="job"):
    ran = world.cli("diff", name, "--json", *flags)
    return ran.code, [one["verdict"] for one in ran.json["steps"]]


def test_a_run_is_never_compared_with_itself(world, web, get):
    world.skill(get("/a"))
    nothing = ["not compared"]
    assert diff(world, "--run") == (0, nothing)
    assert diff(world, "--strict") == (2, nothing)
    assert reelier_tui.diff("job") == world.cli("diff", "job", "--json").json
    assert "This run is the baseline itself" in reelier_tui.diff("job")["notes"][0]
    assert diff(world, "--run", "--strict") == (0, ["same"])
    assert diff(world, "--strict", "--against", 2) == (2, nothing)
    world.cli("freeze", "job")
    ran = world.cli("diff", "job", "--strict")
    assert ran.code == 2 and "no step of job was compared" in ran.err
    web.answers["/a"] = AFTER
    assert diff(world, "--run", "--strict") == (1, ["drifted"])
    world.cli("freeze", "job", "--merge")
    assert diff(world, "--strict") == (2, nothing)
    assert diff(world, "--run", "--strict") == (0, ["same"])


@pytest.mark.parametrize("frozen", [True, False])
def test_a_new_step_learns_from_its_first_whole_passing_run(world, web, get, frozen):
    world.skill(get("/a"))
    world.run()
    if frozen:
        world.cli("freeze", "job")
    committed = {path: path.read_text() for path in world.project.glob("*.baseline.json")}
    world.skill(get("/new", "assert: json.total == 2"), get("/a"))
    web.answers["/new"] = {"total": 0, "failing": True}
    assert world.run().code == 1
    web.answers["/new"] = {"total": 2, "partial": True}
    assert world.run("--up-to", 1).code == 0
    web.answers["/new"] = BEFORE
    assert diff(world, "--run") == (0, ["not compared", "same"])
    assert diff(world, "--run") == (0, ["same", "same"])
    web.answers["/new"] = AFTER
    assert [diff(world, "--run"), diff(world, "--run")] == [(1, ["drifted", "same"])] * 2
    assert '-   "title": "a"' in world.cli("diff", "job").out
    assert committed == {path: path.read_text() for path in world.project.glob("*.baseline.json")}


def test_a_step_that_was_skipped_in_the_baseline_learns_when_it_first_runs(world, web, get):
    world.skill(get("/a", "bind: total = json.total"), get("/b", "when: total > 2"))
    world.run()
    world.cli("freeze", "job")
    web.answers["/a"] = BEFORE | {"total": 3}
    assert diff(world, "--run") == (0, ["same", "not compared"])
    web.answers["/b"] = AFTER
    assert diff(world, "--run") == (1, ["same", "drifted"])


@pytest.mark.parametrize("seed", range(4))
def test_no_series_of_edits_hides_a_drift(world, web, get, seed):
    rng = random.Random(seed)
    steps = [["/a", "A"], ["/b", "B"]]
    drifting = steps[0]
    world.skill(*(get(path, title=title) for path, title in steps))
    world.run()
    if seed % 2:
        world.cli("freeze", "job")
    web.answers["/a"] = AFTER
    for edit in range(5):
        drifting[edit % 2] = [f"/a?limit={edit}", f"A{edit}"][edit % 2]
        steps.append([f"/more{edit}", f"More {edit}"])
        rng.shuffle(steps)
        world.skill(*(get(path, title=title) for path, title in steps))
        code, verdicts = diff(world, "--run")
        assert (code, [one for one, said in zip(steps, verdicts, strict=True) if said == "drifted"]) == (1, [drifting])


def test_naming_a_steps_server_hides_no_drift(world):
    world.answers(get_data=BEFORE)
    world.skill(step("get_data", server=None))
    assert world.run("--wrap", world.command()).code == 0
    world.answers(get_data=AFTER)
    world.skill(step("get_data"))
    assert diff(world, "--run") == (1, ["drifted"])


@pytest.mark.parametrize("has_state", [True, False])
def test_a_skill_finds_the_baseline_that_it_was_moved_away_from(world, web, get, has_state):
    job = world.skill(get("/a"), get("/b"))
    world.run()
    world.cli("freeze", "job")
    if not has_state:
        shutil.rmtree(world.project / ".reelier")
    job.unlink()
    web.answers["/a"] = web.answers["/c"] = AFTER
    world.skill(get("/c"), get("/d"), name="other")
    (world.project / "jobs").mkdir()
    world.skill(get("/a"), get("/b"), name="renamed").rename(world.project / "jobs" / "renamed.skill.md")
    assert diff(world, "--run", name="other") == (0, ["not compared"] * 2)
    assert [diff(world, "--run", name="renamed") for _ in range(2)] == [(1, ["drifted", "same"])] * 2


def test_the_first_pass_of_0_1_0_outlasts_an_edit(world, web, get):
    world.skill(get("/a"))
    digest = world.run().json["skillContentSha256"]
    (kept,) = (world.project / ".reelier" / "baselines").iterdir()
    kept.rename(kept.with_stem(f"{kept.stem}-{digest[:16]}"))
    world.skill(get("/a", "assert: json.total == 2"))
    web.answers["/a"] = AFTER
    assert diff(world, "--run") == (1, ["drifted"])


def test_several_skills_are_each_reported_and_the_highest_code_counts(world, web, get):
    for name in "ab":
        world.skill(get(f"/{name}"), name=name)
    assert world.cli("diff", ".", "--run").code == 0
    assert world.cli("diff", ".", "--strict").code == 2
    web.answers["/a"] = AFTER
    ran = world.cli("diff", "a", "b", "--run", "--strict")
    assert ran.code == 1 and ran.out.endswith("2 skills: 1 same, 1 drifted, 0 cannot tell\n")
    (world.project / "0.skill.md").write_text("broken")
    for flags in ([], ["--run"]):
        ran = world.cli("diff", ".", "--json", *flags)
        lines = [json.loads(line) for line in ran.out.splitlines()]
        assert [(line["skill"], line.get("verdict")) for line in lines] == [
            ("0", None),
            ("a", "drifted"),
            ("b", "same"),
        ]
        assert ran.code == 2 and "0.skill.md" in lines[0]["error"] and ran.err.count("error:") == 1
    assert "--session takes one skill" in world.cli("diff", "a", "b", "--session", "x").err
