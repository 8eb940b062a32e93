"""Finding servers, holding them to their contracts, and surviving what they do."""

import json
import subprocess

import pytest

from reelier_tui.skill.digest import digest
from tests.support.world import step

OK = "assert: status == 200"


def test_real_servers_side_by_side(world):
    git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "First light"], check=True)
    world.configure(git={"command": "mcp-server-git"}, time={"command": "mcp-server-time"}, idle={"command": "absent"})
    world.skill(
        step("git_log", {"repo_path": "."}, r"bind: sha = body match /Commit: '?(\w{40})/", server="git"),
        step(
            "git_show", {"repo_path": ".", "revision": "{{sha}}"}, 'assert: body contains "First light"', server="git"
        ),
        step("get_current_time", {"timezone": "Asia/Tokyo"}, 'assert: json.timezone == "Asia/Tokyo"', server="time"),
    )
    assert (world.run().outcomes, world.pids) == (["unchecked", "passed", "passed"], [])


def test_wrapped_servers_serve_steps_that_name_none_and_duplicates_get_an_index(world):
    world.skill(
        step("get_echo", {"a": 1}, server=None), step("1_get_echo", {"a": 2}, "assert: structured.a == 2", server=None)
    )
    assert "names no server" in world.run().err
    ran = world.run("--wrap", world.command(), "--wrap", world.command("structured"))
    assert ran.outcomes == ["unchecked", "passed"]


def test_a_wrapped_server_stands_in_for_the_one_whose_tools_it_has(world):
    world.configure("stillborn", in_project=True)
    world.skill(step("get_data", {}, OK))
    assert world.run("--wrap", world.command()).code == 0


def test_a_named_config_needs_no_grant(world):
    world.configure(in_project=True)
    world.skill(step("get_data", {}, OK))
    assert world.run("--mcp-config", ".mcp.json").code == 0


@pytest.mark.parametrize(
    ("tool", "fault"), [(None, "tool gone"), ({"inputSchema": {"type": "object", "required": ["org"]}}, "contract")]
)
def test_a_broken_contract_fails_its_step_before_anything_is_called(world, tool, fault):
    world.tools(get_items=tool)
    world.skill(step("get_data"), step("get_items"))
    ran = world.run()
    assert (ran.code, ran.outcomes, ran.step(2)["fault"], world.calls) == (1, ["skipped", "failed"], fault, [])


def test_the_manifest_is_honoured_unless_ignored(world):
    manifest = {"v": 1, "tools": [{"name": "get_data", "server": "test", "digest": digest({"type": "object"})}]}
    world.skill(step("get_data", {}, OK), front=f"manifest: {json.dumps(manifest)}\n")
    assert world.run().code == 0
    world.tools(get_data={"inputSchema": {"type": "object", "properties": {}}})
    assert world.run().step(1)["fault"] == "manifest"
    assert world.run("--ignore-manifest").json["notes"] == ["the manifest was ignored"]


@pytest.mark.parametrize(
    ("definition", "said"),
    [({"command": "no-such-program"}, "no-such-program"), (None, "no config defines the server other")],
)
def test_a_server_that_cannot_start_aborts(world, definition, said):
    world.configure(**({"other": definition} if definition else {}))
    world.skill(step("get_data"), step("get_data", server="other"))
    ran = world.run()
    assert (ran.code, ran.json["status"], world.calls) == (2, "aborted", [])
    assert said in ran.json["reason"]


def test_a_server_that_dies_at_once_is_quoted(world):
    world.configure("stillborn")
    world.skill(step("get_data"))
    assert "did not start: it exited with code 1\n  cannot find my config" in world.run().json["reason"]


@pytest.mark.parametrize(
    ("tool", "fault", "said"),
    [
        ("get_hang", "timeout", "no answer within 0.3 s"),
        ("get_noise", "timeout", "no answer within 0.3 s"),
        ("get_crash", "crash", "the server exited with code 3"),
        ("get_input", "tool error", "no input was given"),
    ],
)
def test_a_misbehaving_tool_fails_its_step(world, tool, fault, said):
    world.skill(step(tool, {}, *(["timeout: 0.3"] if fault == "timeout" else [])), step("get_data"))
    ran = world.run()
    assert (ran.code, ran.outcomes, ran.step(1)["fault"]) == (1, ["failed", "skipped"], fault)
    assert said in ran.step(1)["failures"][0]


def test_a_crash_shows_the_servers_last_words(world):
    world.skill(step("get_crash"))
    assert "│ fatal: out of cheese" in world.cli("run", "job").out


def test_an_answer_without_end_is_cut_off(world):
    world.skill(step("get_endless"))
    assert world.run().step(1)["fault"] == "too large"


def test_floods_sloppy_schemas_images_and_surrogates_do_no_harm(world):
    world.configure("sloppy")
    world.answers(get_data="half \ud83d of it")
    world.skill(
        step("get_flood", {}, OK), step("get_image", {}, OK), step("get_data", {}, 'assert: body contains "of it"')
    )
    assert world.run().outcomes == ["passed"] * 3


def test_a_lone_surrogate_in_arguments_fails_only_its_step(world):
    world.skill(step("get_echo", {"a": "\ud800"}), step("get_data", {}, OK))
    assert world.run("--keep-going").outcomes == ["failed", "passed"]


def test_progress_keeps_a_step_alive_up_to_its_hard_limit(world):
    world.skill(
        step("get_slowly", {"ticks": 12}, "timeout: 0.8", OK), step("get_slowly", {"ticks": 999}, "timeout: 0.4")
    )
    ran = world.run()
    assert ran.outcomes == ["passed", "failed"]
    assert ran.step(2)["failures"] == ["still working at the hard limit of 4 s"]


def test_a_server_that_ignores_sigterm_is_ended_with_its_children(world):
    world.configure("stubborn")
    world.skill(step("get_data", {}, OK))
    assert (world.run().code, len(world.pids), world.alive) == (0, 2, [])


def test_a_server_that_never_answers_its_handshake_aborts_the_run(world, monkeypatch):
    monkeypatch.setattr("reelier_tui.replay.plan.TIMEOUT", 0.3)
    world.configure("mute")
    world.skill(step("get_data"))
    ran = world.run("--timeout", "0.3")
    assert ran.code == 2 and "did not start: no answer within 0.3 s" in ran.json["reason"]


def test_structured_content_past_the_nesting_limit_is_refused(world):
    world.skill(step("get_deep", {"depth": 101}), step("get_deep", {"depth": 100}, OK))
    ran = world.run("--keep-going")
    assert (ran.step(1)["failures"], ran.outcomes[1]) == (["its answer is nested more than 100 levels deep"], "passed")


def test_a_skill_past_the_size_limit_is_refused(world):
    world.skill(step("get_data"), after="x" * (16 << 20))
    assert "job.skill.md: the file is larger than the limit of 16 MB" in world.run().err
