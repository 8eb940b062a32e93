"""What people bring from the npm package: its flags, commands, folders and pushed runs."""

import json

import pytest

from reelier_tui.cli.commands import COMMANDS
from reelier_tui.cli.npm_hints import COMMANDS as THEIRS
from reelier_tui.workspace.project import Project
from tests.support.world import step


def test_level_zero_is_accepted(world):
    world.skill(step("get_data"))
    assert world.run("--max-level", "0").code == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("run", "job", "--max-level", "1"), "uses no model"),
        (("run", "job", "--llm-model=x"), "--update"),
        (("run", "job", "--yes"), "--allow-writes"),
        (("approve", "job"), "reelier grant"),
        (("init",), "reelier demo"),
    ],
)
def test_its_other_flags_and_commands_say_what_to_do(world, words, said):
    world.skill(step("get_data"))
    ran = world.cli(*words)
    assert (ran.code, world.called) == (2, [])
    assert said in " ".join(ran.err.split())


def test_no_hint_hides_a_command():
    assert not THEIRS.keys() & COMMANDS.keys()


def test_its_home_folder_is_no_project(home):
    (home / ".reelier").mkdir()
    (home / "mine").mkdir()
    assert Project(home / "mine").root == home / "mine"


def test_push_leaves_out_mocked_and_pushed_runs(world):
    world.skill(step("get_data"))
    for _ in range(3):
        world.run()
    first, second, third = world.records()
    lines = (first, second | {"mockFailures": [1]}, third)
    (world.project / ".reelier/runs/job.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    state = world.project / ".reelier/push-state.json"
    state.write_text('{"job": {"pushed": 1}}')
    shown = world.cli("push", "job", "--dry-run").out
    assert [record["id"] in shown for record in lines] == [False, False, True]
    state.write_text("{")
    assert world.cli("push", "job", "--dry-run").code == 2
