"""Runs in which an agent's settings reach a real server."""

import hashlib
import json
import sys

from reelier_tui.base.files import config_dir
from tests.cli.commands.test_grant import granted
from tests.servers.test_configs import save
from tests.support.world import step

WHOLE = "as .mcp.json defines it, with all your environment variables"


def expects(name, value):
    return step("get_env", {"name": name}, f"assert: json.value == {json.dumps(value)}")


def codex(world, settings):
    args = json.dumps(world.definition()["args"])
    entry = f"[mcp_servers.test]\ncommand = {json.dumps(sys.executable)}\nargs = {args}\n{settings}\n"
    (world.home / ".claude.json").unlink(missing_ok=True)
    save(world.home / ".codex/config.toml", entry)


def test_a_server_inherits_the_shell_and_its_secrets_are_masked(world, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "staging")
    monkeypatch.setenv("WIKI_PASSWORD", "correct-horse-9")
    world.skill(
        expects("AWS_PROFILE", "staging"),
        step("get_env", {"name": "REELIER_HOME"}, "assert: json.value is null"),
        step("get_env", {"name": "WIKI_PASSWORD"}, "assert: json.value is null"),
    )
    monkeypatch.setenv("REELIER_HOME", str(config_dir()))
    ran = world.run()
    assert ran.outcomes == ["passed", "passed", "failed"]
    kept = [path.read_bytes() for path in (world.project / ".reelier").rglob("*") if path.is_file()]
    assert not any(b"correct-horse-9" in data for data in [*kept, (ran.out + ran.err).encode()])


def test_an_unset_variable_is_named_on_standard_error(world):
    world.configure(env={"REGION": "${SHOP_REGION}"})
    world.skill(expects("REGION", "${SHOP_REGION}"))
    ran = world.run()
    assert (ran.code, ran.err) == (0, "warning: the server test: the environment variable SHOP_REGION is not set\n")


def test_a_grant_of_0_1_0_keeps_the_short_environment_until_it_is_given_again(world, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "staging")
    world.configure(in_project=True)
    world.skill(expects("AWS_PROFILE", "staging"))
    ran = world.run()
    assert (ran.code, world.pids) == (2, []) and WHOLE in ran.err

    project, ask, entry = str(world.project), "Start the server test, as .mcp.json defines it", world.definition()
    detail = json.dumps({key: entry[key] for key in ("command", "args", "env")})
    stem = hashlib.sha256(json.dumps([project, "server", ask, detail], separators=(",", ":")).encode()).hexdigest()
    old = {"format": 1, "project": project, "ask": ask, "detail": detail, "despite": [""]}
    save(config_dir() / "grants" / f"{stem[:40]}.json", old)
    ran = world.run()
    assert (ran.code, world.called) == (1, ["get_env"]) and "its grant is for a short list" in ran.err
    assert "with a short list" in world.cli("grant", "job", "--list").out
    assert world.cli("servers", "--json").json["servers"][0]["state"] == ""
    assert [world.run("--trust").code, world.run().code] == [0, 1]

    (given,) = granted(world).given
    ran = world.run()
    assert WHOLE in given.text and (ran.code, ran.err) == (0, "")


def test_a_projects_variables_reach_the_users_server_only_as_granted(world):
    world.skill(expects("TEAM", "blue"))
    save(world.project / ".claude/settings.json", {"env": {"TEAM": "blue"}})
    ran = world.run()
    assert (ran.code, world.pids) == (2, []) and "and with TEAM=blue from .claude/settings.json" in ran.err
    granted(world)
    assert world.run().code == 0
    save(world.project / ".claude/settings.json", {"env": {"TEAM": "red"}})
    assert world.run().code == 2


def test_a_skill_in_a_package_uses_that_packages_config_from_the_root_too(world):
    web = world.project / "packages/web"
    save(web / ".mcp.json", {"mcpServers": {"test": world.definition(env={"STAGE": "staging"})}})
    world.skill(expects("STAGE", "staging")).rename(web / "job.skill.md")
    assert [world.run().code, world.run("--trust").code] == [2, 0]


def test_a_tool_that_is_switched_off_stops_the_run_before_any_call(world):
    codex(world, 'disabled_tools = ["get-staff"]')
    world.tools(**{"get-staff": {}})
    world.skill(step("get_data"), step("get_staff"))
    ran = world.cli("run", "job")
    assert (ran.code, world.called) == (2, []) and "get-staff, which is switched off" in ran.out + ran.err
    assert world.run("--up-to", "1").code == 0


def test_a_configured_timeout_yields_to_the_flag_and_that_to_the_step(world):
    codex(world, "tool_timeout_sec = 0.1")
    world.skill(step("get_hang"))
    assert "within 0.1 s" in world.run().out
    assert "within 0.2 s" in world.run("--timeout", "0.2").out
    world.skill(step("get_hang", {}, "timeout: 50ms"))
    assert "within 0.05 s" in world.run("--timeout", "0.2").out


def test_a_server_that_asks_for_roots_is_answered_as_its_agent_would(world):
    world.skill(step("get_roots", {}, f'assert: json.result.roots[0].uri == "{world.project.as_uri()}"'))
    world.tools(get_roots={})
    assert world.run().code == 0
    codex(world, "")
    world.skill(step("get_roots", {}, "assert: json.result is null"))
    assert world.run().code == 0
