"""What each release stored still opens, and what it offered still works.

A folder in `released/` is never edited: a new release adds its own, with `releasing/make.py`.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from reelier_tui import __version__
from reelier_tui.base.files import config_dir
from reelier_tui.receipts.bodies import load_bodies, save_bodies
from reelier_tui.receipts.register import Register
from reelier_tui.receipts.state import State
from reelier_tui.safety.grants import Grants
from reelier_tui.workspace.forms.answers import last_answers
from reelier_tui.workspace.library import all_skills, find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settings import load_settings
from reelier_tui.workspace.sidecars import baseline_path, load_baseline, load_evidence
from tests.releasing.interface import interface
from tests.releasing.layout import grants_at_root, install_server

RELEASES = sorted(Path(__file__).with_name("released").iterdir())
since_0_2 = pytest.mark.parametrize("stored", RELEASES[1:], ids=lambda folder: folder.name, indirect=True)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, world, monkeypatch):
    project = world.project
    shutil.copytree(request.param, project, dirs_exist_ok=True)
    # Under their own names, git would ignore the one and `reelier list` would find the others.
    (project / "state").rename(project / ".reelier")
    for path in list(project.glob("*.md")):
        path.rename(project / f"{'sprint' if path.stem == 'skill' else path.stem}.skill.md")
    shutil.copytree(project / "grants", config_dir() / "grants")
    monkeypatch.setattr(Grants, "__init__", grants_at_root)
    install_server(world)
    return world


def holds(now, then):
    """Whether a value has all that an older one had. Keys may have been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], inner) for key, inner in then.items() if key != "format")
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def read(path):
    return json.loads(path.read_text("utf-8"))


def test_this_release_is_among_them_and_none_holds_a_machines_path_or_a_key():
    assert __version__ in [folder.name for folder in RELEASES]
    texts = [path.read_text("utf-8") for folder in RELEASES for path in folder.rglob("*") if path.is_file()]
    found = {match for text in texts for match in re.findall(r"PRIVATE KEY|\W/(?:tmp|home|Users|work)/[\w/]*", text)}
    assert {match[1:18] for match in found} == {"/home/dev/project"}


def test_every_command_flag_key_tool_setting_and_name_is_still_there(world):
    now = set(interface(world))
    for folder in RELEASES:
        assert set((folder / "interface.txt").read_text("utf-8").splitlines()) - now == set(), folder.name


def test_its_records_bodies_baselines_and_recordings_are_read_whole(stored):
    project, copy = Project(stored.project), State(stored.folder)
    opened = []
    for file in all_skills(project):
        assert not file.skill.warnings
        for record, line in zip(file.history.newest_first(), stored.records(file.name)[::-1], strict=True):
            assert holds(record.to_json(), line)
            save_bodies(copy, file.id, record, load_bodies(project.state, file.id, record))
        if (path := baseline_path(file)).exists():
            opened.append(holds(load_baseline(file).to_json(), read(path)))
        if (path := project.state.folder / "recordings" / f"{file.id.key}.json").exists():
            opened.append(holds(json.loads(json.dumps(load_evidence(file).to_json())), read(path)))
    for path in project.state.folder.glob("bodies/*/*"):
        opened.append(holds(read(copy.folder / path.relative_to(project.state.folder)), read(path)))
    assert len(opened) >= 5
    assert all(opened)


def test_its_grants_hold_and_nothing_runs_without_them(stored, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "made-up-token-5678")
    kinds = [grant["kind"] for grant in stored.cli("grant", "--list", "--json").json["grants"]]
    assert sorted(kinds) == ["environment", "read", "server"]
    assert (stored.cli("run", "granted").code, stored.called) == (0, ["frobnicate", "get_echo"])
    shutil.rmtree(config_dir() / "grants")
    assert (stored.cli("run", "granted").code, len(stored.called)) == (2, 2)


@pytest.mark.parametrize(("name", "doubt"), [("doubted", "step 1 (add_crash)"), ("killed", "step 2 (add_hang)")])
def test_its_doubt_and_its_killed_runs_journal_hold_the_writes(stored, name, doubt):
    stored.answers(add_crash="done", add_hang="done")
    held = stored.cli("run", name, "--allow-writes")
    assert (held.code, stored.called) == (2, [])
    assert f"the write of {doubt} in run 1 may have happened" in held.out
    assert stored.cli("run", name, "--allow-writes", "--acknowledge").code == 0


@since_0_2
def test_its_skill_with_each_form_sends_and_gives_what_it_did(stored):
    file = find_skill(project := Project(stored.project), "forms")
    assert [record.trial for record in file.history.newest_first()] == [False, True, False, False]
    assert stored.cli("run", "forms", "--allow-writes").code == 0
    now, then = (load_bodies(project.state, file.id, file.history.find(run)) for run in "54")
    assert now.outputs == then.outputs
    for n in (1, 2, 3, 4, 6, 7, 11):
        assert now.steps[n].exchanges == then.steps[n].exchanges
    assert stored.cli("diff", "forms", "--json").json["verdict"] == "same"


@since_0_2
def test_its_register_finds_a_moved_skill_with_its_inputs(stored):
    project = Project(stored.project)
    assert {entry.id.name for entry in Register(project.state).entries() if entry.calls} == {
        file.name for file in all_skills(project)
    }
    (stored.project / "forms.skill.md").rename(stored.project / "moved.skill.md")
    file = find_skill(project, "forms")
    assert (file.history.latest().number, last_answers(project.state, file.id)) == (4, {"total": "12"})


@since_0_2
def test_its_answers_can_be_undone(stored):
    before = (stored.project / "sprint.skill.md").read_text("utf-8")
    assert stored.cli("resolve", "sprint", "--undo").code == 0
    assert (stored.project / "sprint.skill.md").read_text("utf-8") != before
    assert stored.cli("check", "sprint", "--json").json["skills"][0]["questions"]


@pytest.mark.parametrize("against", [[], ["--against", "recording"]])
def test_its_run_is_compared_with_its_baseline_and_recording(stored, against):
    report = stored.cli("diff", "sprint", "--json", *against).json
    assert (report["verdict"], report["compared"]) == ("same", 2)


def test_a_new_run_is_compared_with_its_bodies(stored):
    wrap = ["--wrap", "python -m reelier_tui.demo.server"]
    report = stored.cli("diff", "sprint", "--json", "--run", "--against", "1", *wrap).json
    assert (report["verdict"], report["compared"]) == ("same", 2)


def test_its_skill_replays_and_its_history_goes_on(stored):
    ran = stored.cli("run", "sprint", "--json", "--wrap", "python -m reelier_tui.demo.server")
    assert (ran.outcomes, ran.json["number"]) == (["passed", "passed"], 2)


def test_its_trace_compiles(stored):
    (trace,) = stored.project.glob(".reelier/traces/*")
    steps = stored.cli("from-session", trace, "--name", "again", "--json").json["steps"]
    assert [step["tool"] for step in steps] == ["list_teams", "get_active_sprint"]


def test_its_receipt_verifies_as_json_and_as_a_page(stored):
    codes = {(path.suffix, stored.cli("verify", path).code) for path in stored.project.glob("receipts/*")}
    assert codes == {(".html", 0), (".json", 0)}


def test_its_settings_hold(stored):
    shutil.copy(stored.project / "settings.toml", config_dir())
    assert load_settings() == (True, {"replay": "ctrl+r"}, "from_shell" in (config_dir() / "settings.toml").read_text())
