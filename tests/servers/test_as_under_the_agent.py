"""What each agent gives a server: its environment, variables, folder, roots, timeouts and switches."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.servers import folders
from reelier_tui.servers.agents import Agent
from reelier_tui.servers.configs import configured, read_config, wrapped
from reelier_tui.servers.tool_rules import is_on
from tests.servers.test_configs import LAYERS, save, standard

SHELL = {"KUBECONFIG": "staging", "API_TOKEN": "t0ken", "PROXY": "https://me:pw@proxy.test", "REELIER_CLOUD_KEY": "k"}
ALL = {"KUBECONFIG", "API_TOKEN", "PROXY"}
INHERITED = {"claude-code": ALL, "opencode": ALL, "pi": ALL, "cursor": ALL, "vscode": ALL, "gemini": {"KUBECONFIG"}}
TOOLS = ("get_a", "get_b", "put_c")


@pytest.fixture
def shell(monkeypatch):
    for name, value in SHELL.items():
        monkeypatch.setenv(name, value)


def define(home, agent, **entry):
    """Defines the server `wiki` in the user's config of that agent."""
    _, _, name, shape = next(layer for layer in LAYERS if layer[0] == agent)
    config = table = shape("run")
    if isinstance(config, str):
        config += "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
    else:
        while "command" not in table:
            table = next(iter(table.values()))
        table.update(entry)
    return save(home / name[2:] if name.startswith("~") else folders.app_data() / name, config)


def wiki(project, agent=None, working=None):
    return configured(project, first=agent, working=working).find("wiki")


def tools_on(server):
    return [tool for tool in TOOLS if is_on(tool, server.tool_rules)]


@pytest.mark.parametrize("agent", [layer[0] for layer in LAYERS])
def test_the_config_that_defines_a_server_decides_what_it_inherits(home, project, shell, agent):
    path = define(home, agent)
    server = wiki(project, "codex")
    assert server.environment().keys() & SHELL.keys() == INHERITED.get(agent, set())
    assert server.roots == ((str(project),) if agent in INHERITED else ())
    (given,) = read_config(path, project)
    assert (given.environment().keys() & SHELL.keys(), given.roots) == (INHERITED.get(agent, set()), ())


def test_no_server_gets_a_variable_of_reeliers_by_any_way(home, project, shell):
    save(home / ".claude/settings.json", {"env": {"REELIER_A": "a"}})
    define(home, "claude-code", env={"REELIER_B": "b", "COPY": "${REELIER_CLOUD_KEY}"})
    define(home, "codex", env_vars=["REELIER_CLOUD_KEY"])
    for server in (wiki(project), wiki(project, "codex"), wrapped("REELIER_C=c run")):
        for env in (server.environment(), server.environment(os.environ)):
            assert not [name for name in env if name.startswith("REELIER_")] and env.get("COPY") != "k"
    assert wrapped("run").environment().keys() >= ALL


def test_claude_codes_settings_win_over_the_shell_and_a_projects_need_a_grant(home, project, shell):
    define(home, "claude-code", args=["${KUBECONFIG}", "${GONE}"])
    save(home / ".claude/settings.json", {"env": {"KUBECONFIG": "mine"}})
    server = wiki(project)
    assert (server.args, server.problem, server.from_project) == (("mine", "${GONE}"), "", False)
    assert server.warnings == ("the environment variable GONE is not set",)
    assert server.environment().items() >= {"KUBECONFIG": "mine", "CLAUDE_PROJECT_DIR": str(project)}.items()
    save(project / ".claude/settings.json", {"env": {"KUBECONFIG": "team"}})
    save(project / ".claude/settings.local.json", {"env": {"KUBECONFIG": "local"}})
    server = wiki(project)
    assert (server.args[0], server.environment()["KUBECONFIG"], server.from_project) == ("local", "local", True)
    save(home / ".claude.json", {"mcpServers": {"wiki": {"url": "https://wiki.test"}}})
    assert not wiki(project).from_project


def test_gemini_reads_the_first_env_file_and_the_shell_wins(home, project, shell):
    define(home, "gemini", env={"NAMED": "$WIKI_TOKEN"})
    save(home / ".gemini/.env", "WIKI_TOKEN=mine\nKUBECONFIG=file\nTEAM=blue\n")
    env = (server := wiki(project)).environment()
    assert [env.get(name) for name in ("NAMED", "WIKI_TOKEN", "KUBECONFIG", "TEAM")] == [
        "mine",
        None,
        "staging",
        "blue",
    ]
    assert not server.from_project
    save(project / ".env", "WIKI_TOKEN=theirs\n")
    env = (server := wiki(project)).environment()
    assert (env["NAMED"], env.get("TEAM"), server.project_env) == (
        "theirs",
        None,
        {"WIKI_TOKEN": "WIKI_TOKEN from .env"},
    )


def test_vs_code_expands_a_tilde_adds_to_the_path_and_unsets(home, project, shell):
    define(home, "vscode", args=["~/notes", "~x"], env={"PATH": "more", "KUBECONFIG": None})
    server = wiki(project)
    assert server.args == (f"{home}/notes", "~x") and "KUBECONFIG" not in server.environment()
    assert server.environment()["PATH"] == os.environ["PATH"] + os.pathsep + "more"


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer[1]], ids=lambda layer: layer[0])
def test_the_nearest_project_config_wins_and_its_server_works_there(home, project, layer):
    agent, name, _, shape = layer
    web = project / "packages/web"
    save(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
    define(home, agent)
    save(project / name, shape("top"))
    save(web / name, shape("web"))
    server = wiki(project, agent, web / "src")
    assert (server.command, server.cwd, server.from_project) == ("web", str(web), True)
    assert server.roots in ((), (str(web),))
    assert wiki(project, agent, project / "packages").command == "top"


def test_claude_code_reads_above_the_project_and_opens_only_the_users_further_roots(home, project):
    inner = project / "inner"
    save(project / ".mcp.json", standard("above"))
    save(home / ".claude/settings.json", {"permissions": {"additionalDirectories": ["~/notes"]}})
    save(inner / ".claude/settings.json", {"permissions": {"additionalDirectories": ["~", "..", "docs"]}})
    server = wiki(inner)
    assert (server.command, server.from_project, server.cwd) == ("above", True, None)
    assert server.roots == (str(inner), str(home / "notes"), str(inner / "docs"))


def test_a_rejected_server_gives_way_and_comes_back_through_no_other_agent(home, project):
    save(project / ".mcp.json", standard("rejected"))
    save(project / ".claude/settings.local.json", {"disabledMcpjsonServers": ["wiki"]})
    assert "switched off" in wiki(project).problem and "switched off" in wiki(project, "claude-code").problem
    define(home, "claude-code")
    assert (wiki(project).command, wiki(project).problem) == ("run", "")


@pytest.mark.parametrize(
    ("agent", "name", "settings", "off"),
    [
        ("gemini", ".gemini/settings.json", {"mcp": {"excluded": ["wiki"]}}, True),
        ("gemini", ".gemini/settings.json", {"mcp": {"allowed": ["other"]}}, True),
        ("gemini", ".gemini/settings.json", {"mcp": {"allowed": ["Wiki"], "excluded": ["other"]}}, False),
        ("gemini", "~/.gemini/mcp-server-enablement.json", {"wiki": {"enabled": False}}, True),
        ("copilot", "~/.copilot/settings.json", {"disabledMcpServers": ["wiki"]}, True),
        ("copilot", "~/.copilot/settings.json", {"disabledMcpServers": ["other"]}, False),
    ],
)
def test_servers_that_settings_switch_off(home, project, agent, name, settings, off):
    define(home, agent)
    save(home / name[2:] if name.startswith("~") else project / name, settings)
    assert ("switched off" in wiki(project).problem) is off


@pytest.mark.parametrize(
    ("agent", "entry", "on"),
    [
        ("codex", {"enabled_tools": ["get_a", "get_b"], "disabled_tools": ["get_b"]}, ["get_a"]),
        ("gemini", {"includeTools": ["get_a(x)", "get_b"], "excludeTools": ["get_b"]}, ["get_a"]),
        ("copilot", {"tools": ["*"]}, list(TOOLS)),
        ("copilot", {"tools": []}, []),
        ("claude-code", {"tools": []}, list(TOOLS)),
        ("pi", {"exposure": "hidden", "toolExposure": {"get_*": "direct", "get_b": "hidden"}}, ["get_a"]),
        ("openclaw", {"toolFilter": {"include": [], "exclude": ["get_*"]}}, ["put_c"]),
        ("windsurf", {"disabledTools": ["get", "put_c"]}, ["get_a", "get_b"]),
    ],
)
def test_tools_that_an_entry_switches_off(home, project, agent, entry, on):
    define(home, agent, **entry)
    assert tools_on(wiki(project)) == on


@pytest.mark.parametrize(
    ("agent", "settings", "on"),
    [
        ("claude-code", {"permissions": {"deny": ["mcp__wiki__put_c", "mcp__wik", "Bash"]}}, ["get_a", "get_b"]),
        ("claude-code", {"permissions": {"deny": ["mcp__wiki"]}}, []),
        ("claude-code", {"permissions": {"deny": ["mcp__wiki__get_*"]}}, ["put_c"]),
        ("opencode", {"tools": {"wiki_*": False, "wiki_get_a": True}}, ["get_a"]),
        ("opencode", {"permission": {"*": "ask", "wiki_put_*": "deny"}}, ["get_a", "get_b"]),
        ("opencode", {"tools": {"wiki*": False}, "agent": {"docs": {"tools": {"wiki_get_b": True}}}}, ["get_b"]),
    ],
)
def test_tools_that_settings_switch_off(home, project, agent, settings, on):
    define(home, agent)
    save(project / ("opencode.json" if agent == "opencode" else ".claude/settings.json"), settings)
    assert tools_on(wiki(project)) == on


@pytest.mark.parametrize(
    ("agent", "entry", "call", "start"),
    [
        ("claude-code", {}, 90, 45),
        ("claude-code", {"timeout": 120000}, 120, 45),
        ("claude-code", {"timeout": 120}, 90, 45),
        ("codex", {}, 60, None),
        ("codex", {"tool_timeout_sec": 300, "startup_timeout_sec": 50}, 300, 50),
        ("gemini", {"timeout": -1}, 600, None),
        ("opencode", {"timeout": 70000}, 70, 70),
        ("copilot", {"timeout": "soon"}, None, None),
        ("pi", {"timeout": 70}, 70, 70),
        ("openclaw", {"requestTimeoutMs": 70000, "connectionTimeoutMs": 40000}, 70, 40),
    ],
)
def test_timeouts(home, project, monkeypatch, agent, entry, call, start):
    monkeypatch.setenv("MCP_TIMEOUT", "45000")
    save(home / ".claude/settings.json", {"env": {"MCP_TOOL_TIMEOUT": "90000"}})
    define(home, agent, **entry)
    assert (wiki(project).timeout, wiki(project).start_timeout) == (call, start)


WORDS = """env permissions deny additionalDirectories context includeDirectories mcp allowed excluded tools permission
    agent experimental mcp_timeout disabledMcpServers disabledMcpjsonServers enabledPlugins MCP_TOOL_TIMEOUT"""
KEYS = st.sampled_from(WORDS.split())
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 10**400, "", "nan", "a\0", "~nobody", "mcp__(", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=5))
def test_no_settings_hide_a_server_or_raise(home, project, settings):
    agents = {Agent.CLAUDE_CODE, Agent.GEMINI, Agent.OPENCODE, Agent.COPILOT}
    for agent in agents:
        define(home, agent)
    for name in (".claude/settings.json", ".gemini/settings.json", "opencode.json", ".github/copilot/settings.json"):
        save(project / name, settings)
    servers = [server for server in configured(project).servers if server.name == "wiki"]
    assert {server.agent for server in servers} == agents
    assert all(set(tools_on(server)) <= set(TOOLS) for server in servers)
