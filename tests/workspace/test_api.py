"""The public Python API, against real servers."""

import subprocess

import pytest

import reelier_tui
from tests.support.world import step, write


def test_the_public_names():
    assert sorted(reelier_tui.__all__) == ["ReelierError", "__version__", "diff", "run"]


def test_run_gives_the_stored_record_and_diff_what_the_command_prints(world):
    path = world.skill(step("get_echo", {"n": "{{n|json}}"}, "assert: json.n is array"), write("add_note"))
    record = reelier_tui.run(path, variables={"n": [1, None]})
    assert (record["passed"], [record], world.calls) == (True, world.records(), [("get_echo", {"n": [1, None]})])
    assert reelier_tui.diff("job") == world.cli("diff", "job", "--json").json
    assert reelier_tui.run("job", variables={"n": 1})["status"] == "failed"
    assert reelier_tui.diff("job")["verdict"] == "drifted"


def test_it_writes_only_when_allowed_and_never_destroys(world):
    world.skill(write("add_note"), step("delete_note", effect="destructive"))
    assert reelier_tui.run("job")["status"] == "aborted"
    reelier_tui.run("job", allow_writes=True, trust=True)
    assert world.called == ["add_note"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: reelier_tui.run("absent"), "no skill"),
        (lambda: reelier_tui.run("job"), "needs your grant"),
        (lambda: reelier_tui.run("job", variables={"typo": 1}), "no input typo"),
        (lambda: reelier_tui.run("job", as_of="soon"), "not a date"),
        (lambda: reelier_tui.diff("job"), "has not run yet"),
    ],
)
def test_where_no_record_is_made_it_raises_and_prints_nothing(world, capsys, call, said):
    world.configure(in_project=True)
    world.skill(step("get_data"))
    with pytest.raises(reelier_tui.ReelierError, match=said):
        call()
    assert (world.records(), tuple(capsys.readouterr())) == ([], ("", ""))


async def test_it_runs_where_a_loop_is_running_already(world):
    world.skill(step("get_data", server=None))
    assert reelier_tui.run("job", wrap=world.command())["passed"]


def test_a_recording_of_git_and_time_follows_a_new_commit_and_sees_a_break(world):
    def git(*args):
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    git("init", "-q")
    git("commit", "--allow-empty", "-m", "First light")
    world.configure(git={"command": "mcp-server-git"}, time={"command": "mcp-server-time"})
    world.skill(
        step("git_log", {"repo_path": "{{repo}}"}, r"bind: sha = body match /Commit: '?(\w{40})/", server="git"),
        step("get_current_time", {"timezone": "{{zone}}"}, "assert: json.is_dst is boolean", server="time"),
        after="\n## Output\n\n- sha\n",
    )
    assert reelier_tui.run("job", variables={"repo": ".", "zone": "Asia/Tokyo"})["passed"]
    git("commit", "--allow-empty", "-m", "Second wind")
    ran = world.cli("run", "job", "--var", "repo=.", "--var", "zone=Europe/Paris", "--output", "json")
    assert (ran.json, reelier_tui.diff("job")["verdict"]) == ({"sha": git("rev-parse", "HEAD")}, "same")
    reelier_tui.run("job", variables={"repo": ".", "zone": "Mars/Olympus"})
    first, second = reelier_tui.diff("job")["steps"]
    assert (first["verdict"], second["verdict"]) == ("same", "drifted") and "Mars/Olympus" in second["why"]


def test_a_part_of_a_skill_runs_but_no_write_with_old_binds(world):
    world.answers(get_data={"id": "a1"})
    uses = {"id": "{{id}}"}
    world.skill(step("get_data", {}, "bind: id = json.id"), step("get_echo", uses), write("add_note", uses))
    assert reelier_tui.run("job", up_to=2)["partial"] is True
    record = reelier_tui.run("job", only=2)
    assert (record["partial"], record["only"], record["bindsFrom"]) == (True, 2, [1])
    assert reelier_tui.run("job", only=3, allow_writes=True)["passed"] is False
    assert world.calls == [("get_data", {}), *[("get_echo", {"id": "a1"})] * 2]


@pytest.mark.parametrize("part", [{"only": 0}, {"only": 3}, {"up_to": 0}, {"up_to": 3}, {"only": 1, "up_to": 2}])
def test_a_part_that_the_skill_lacks_is_refused(world, part):
    world.skill(step("get_data"), step("get_echo"))
    with pytest.raises(reelier_tui.ReelierError):
        reelier_tui.run("job", **part)
    assert world.calls == []
