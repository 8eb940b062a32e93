"""What each release stored still opens. A folder in `released/` is never edited: a new release adds its own."""

import shutil
from pathlib import Path

import pytest

from reelier_tui.base.files import config_dir
from reelier_tui.workspace.settings import load_settings

RELEASES = sorted(Path(__file__).with_name("released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, world):
    shutil.copytree(request.param, world.project, dirs_exist_ok=True)
    # Under their own names, git would ignore the one and `reelier list` would find the other.
    for name, real in {"state": ".reelier", "skill.md": "sprint.skill.md"}.items():
        (world.project / name).rename(world.project / real)
    return world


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
    assert [stored.cli("verify", path).code for path in stored.project.glob("receipts/*")] == [0, 0]


def test_its_settings_hold(stored):
    config_dir().mkdir(parents=True)
    shutil.copy(stored.project / "settings.toml", config_dir())
    assert load_settings() == (True, {"replay": "ctrl+r"}, False)
