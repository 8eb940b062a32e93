"""`list`, `check`, completion, and what the quick commands load."""

import os
import subprocess
import sys

import pytest

import reelier_tui
from tests.support.world import skill_text, step


def test_list_finds_skills_anywhere_but_in_dependencies_best_match_first(world):
    world.skill(step("get_data", title="Count the tickets"), name="alpha")
    world.skill(step("get_data"), name="tickets-weekly")
    world.skill(step("get_data"), name="other")
    for folder in ("deep/er", "node_modules/x"):
        (world.project / folder).mkdir(parents=True)
        (world.project / folder / "broken.skill.md").write_text("no")

    def names(*words):
        return [skill["name"] for skill in world.cli("list", "--json", *words).json["skills"]]

    assert names() == ["alpha", "other", "tickets-weekly", "broken"]
    assert names("the", "ticket") == ["tickets-weekly", "alpha"]
    assert world.cli("list", "zebra")[:2] == (0, "No skill matches.\n")


def test_check_names_the_line_and_the_remedy_and_starts_nothing(world):
    world.skill(step("get_echo", {"since": "2026-03-04"}), front="recorded: 2026-03-11T09:00:00Z\n")
    ran = world.cli("check", "--json")
    (skill,) = ran.json["skills"]
    assert (ran.code, skill["path"], skill["steps"], skill["errors"]) == (0, "job.skill.md", 1, [])
    assert [question["kind"] for question in skill["questions"]] == ["date"]
    world.skill(step("get_data", {}, "asert: status == 200"), name="typo")
    ran = world.cli("check")
    assert (ran.code, world.pids) == (2, [])
    assert "✗ typo.skill.md:11:" in ran.out and "assert" in ran.out and "? job.skill.md" in ran.out
    assert not (world.project / ".reelier").exists()


def test_a_wrong_name_gets_the_nearest_and_an_empty_folder_is_named(world):
    world.skill(step("get_data"), name="triage")
    (world.project / "empty").mkdir()
    assert "Did you mean triage?" in world.cli("check", "traige").err
    assert "empty: this folder holds no *.skill.md file" in world.cli("run", "empty").err


def test_a_skill_is_found_by_its_own_name_from_a_subfolder(world, monkeypatch):
    (world.project / "file.skill.md").write_text(skill_text("Own name", step("get_data")), encoding="utf-8")
    (world.project / "src").mkdir()
    monkeypatch.chdir("src")
    assert world.cli("check", "Own name", "--json").json["skills"][0]["path"] == os.path.join("..", "file.skill.md")


def test_version(world):
    assert world.cli("--version")[:2] == (0, f"reelier-tui, version {reelier_tui.__version__}\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fr", ["from-session", "freeze"]), ("run ", ["job"]), ("diff j", ["job"]), ("run job --ke", ["--keep-going"])],
)
def test_completion_offers_commands_flags_and_plain_names(world, typed, offered):
    world.skill(step("get_data"))
    world.skill(step("get_data"), name="j$(date) x")
    asked = {
        "_REELIER_COMPLETE": "bash_complete",
        "COMP_WORDS": f"reelier {typed}",
        "COMP_CWORD": str(typed.count(" ") + 1),
    }
    out, _ = world.spawn(env=os.environ | asked).communicate()
    assert out.split() == [f"plain,{word}" for word in offered]


@pytest.mark.parametrize("command", [["--help"], ["list"], ["check"], ["diff", "job"]])
def test_the_quick_commands_load_no_heavy_library(world, web, command):
    world.skill(step("http.get", {"url": web.url}), step("add_note", effect="idempotent-write"))
    world.run()
    script = "import sys; from reelier_tui.cli.main import main; assert main() == 0; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True, check=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "click" in loaded and not loaded & {"mcp", "httpx", "httpx2", "textual", "asyncio"}


def test_a_fault_of_our_own_exits_2_and_quotes_no_secret(world, monkeypatch):
    secret = "ghp_" + "aB3dE6gH9j" * 4
    monkeypatch.setattr("reelier_tui.workspace.summaries.skill_paths", lambda _: {}[secret])
    ran = world.cli("list")
    assert ran.code == 2 and "Reelier itself went wrong" in ran.err and secret not in ran.err


def test_check_shows_warnings_and_a_caret(world):
    world.skill(step("get_data", {}, "bind: user = json"), step("get_echo", {"a": "{{user.name}}"}))
    ran = world.cli("check", "--json")
    (warning,) = ran.json["skills"][0]["warnings"]
    assert ran.code == 0 and warning.startswith("job.skill.md:") and "add format: 2" in warning
    assert f"warning: {warning}" in world.cli("check").out
    world.skill(step("get_data", {}, "bind: n = json|cuont"))
    assert world.cli("check").out.endswith("Did you mean |count?\n    n = json|cuont\n             ^\n")
    assert world.cli("check", "--json").json["skills"][0]["warnings"] == []
