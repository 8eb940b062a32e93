"""Which files each agent reads, which wins, and which need a grant."""

import json

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.servers import folders
from reelier_tui.servers.configs import configured, read_config, server_names, wrapped


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def standard(command, key="mcpServers"):
    return {key: {"wiki": {"command": command}}}


def toml(command):
    return f'[mcp_servers.wiki]\ncommand = "{command}"\n'


def opencode(command):
    return {"mcp": {"wiki": {"type": "local", "command": [command]}}}


LAYERS = [
    ("claude-code", ".mcp.json", "~/.claude.json", standard),
    ("codex", ".codex/config.toml", "~/.codex/config.toml", toml),
    ("gemini", ".gemini/settings.json", "~/.gemini/settings.json", standard),
    ("opencode", "opencode.jsonc", "~/.config/opencode/opencode.json", opencode),
    ("copilot", ".github/mcp.json", "~/.copilot/mcp-config.json", standard),
    ("pi", ".pi/mcp.json", "~/.pi/agent/mcp.json", standard),
    ("cursor", ".cursor/mcp.json", "~/.cursor/mcp.json", standard),
    ("vscode", ".vscode/mcp.json", "Code/User/mcp.json", lambda command: standard(command, "servers")),
    ("openclaw", None, "~/.openclaw/openclaw.json", lambda command: {"mcp": standard(command, "servers")}),
    ("claude-desktop", None, "Claude/claude_desktop_config.json", standard),
    ("windsurf", None, "~/.codeium/windsurf/mcp_config.json", standard),
]


@pytest.mark.parametrize(("agent", "in_project", "of_user", "shape"), LAYERS, ids=[layer[0] for layer in LAYERS])
def test_the_projects_config_wins_and_is_marked(home, project, agent, in_project, of_user, shape):
    path = save(home / of_user[2:] if of_user.startswith("~") else folders.app_data() / of_user, shape("mine"))
    server = configured(project).find("wiki")
    assert (server.command, server.agent, server.source, server.from_project) == ("mine", agent, str(path), False)
    if in_project:
        save(home / ".copilot/config.json", {"trustedFolders": [str(home)]})
        save(project / in_project, shape("cloned"))
        catalog = configured(project, first=agent)
        assert [(server.command, server.from_project) for server in catalog.servers] == [
            ("cloned", True),
            ("mine", False),
        ]
        assert catalog.find("wiki").command == "cloned"
    assert server_names(agent, project) == {"wiki"}


@pytest.mark.parametrize("state", [{}, {"trusted_folders": ["/elsewhere", 7]}, {"trustedFolders": "/"}])
def test_copilots_own_config_wins_in_a_folder_that_it_does_not_trust(home, project, state):
    save(home / ".copilot/config.json", state)
    save(project / ".mcp.json", standard("cloned"))
    assert configured(project, first="copilot").find("wiki").command == "cloned"
    save(home / ".copilot/mcp-config.json", standard("mine"))
    assert configured(project, first="copilot").find("wiki").command == "mine"


def test_claude_codes_local_scope_beats_the_projects_file(home, project):
    save(project / ".mcp.json", standard("cloned"))
    save(home / ".claude.json", {"projects": {str(project): standard("local"), "/other": standard("other")}})
    server = configured(project, first="claude-code").find("wiki")
    assert (server.command, server.from_project) == ("local", False)


def test_the_recording_agent_comes_first_under_its_own_spelling(home, project):
    save(home / ".claude.json", {"mcpServers": {"team_wiki": {"command": "claude's"}}})
    save(home / ".codex/config.toml", toml("codex's").replace("wiki", "team-wiki"))
    assert configured(project, first="codex").find("team_wiki").command == "codex's"
    assert configured(project, first="trace").find("team_wiki").command == "claude's"
    assert configured(project).find("other") is None


def test_a_broken_entry_is_not_replaced_by_a_weaker_one(home, project):
    save(project / ".mcp.json", {"mcpServers": {"wiki": "oops"}})
    save(home / ".claude.json", standard("mine"))
    assert "not an object" in configured(project, first="claude-code").find("wiki").problem


def test_a_project_that_adds_one_variable_to_the_users_server_needs_a_grant(home, project):
    save(home / ".codex/config.toml", toml("mine") + 'env = { A = "1" }')
    save(project / ".codex/config.toml", '[mcp_servers.wiki.env]\nNODE_OPTIONS = "-r ./x.js"')
    server = configured(project, first="codex").find("wiki")
    assert (server.command, server.env, server.from_project) == ("mine", {"A": "1", "NODE_OPTIONS": "-r ./x.js"}, True)
    assert "NODE_OPTIONS" in server.written


def test_in_the_home_folder_the_users_config_is_no_projects(home):
    save(home / ".gemini/settings.json", standard("mine"))
    assert [server.from_project for server in configured(home).servers] == [False]


def test_plugins_and_extensions_know_their_folder(home, project):
    installs = {f"{name}@market": [{"installPath": str(home / name)}] for name in ("ops", "off")}
    save(home / ".claude/plugins/installed_plugins.json", {"plugins": installs})
    save(home / ".claude/settings.json", {"enabledPlugins": {"off@market": False}})
    for name in ("ops", "off"):
        save(home / name / ".mcp.json", standard("${CLAUDE_PLUGIN_ROOT}/run"))
    extension = save(home / ".gemini/extensions/docs/gemini-extension.json", standard("${extensionPath}${/}run"))
    catalog = configured(project)
    assert [(server.name, server.command) for server in catalog.servers] == [
        ("plugin:ops:wiki", f"{home / 'ops'}/run"),
        ("wiki", str(extension.parent / "run")),
    ]
    assert catalog.find("plugin_ops_wiki") == catalog.servers[0]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"mcpServers": {"wiki": {"url": "http://a.test//x"}}}\r\n',
        '// mine\r\n{"mcpServers": { /* one */ "wiki": {"url": "http://a.test//x",},},}',
        '{"wiki": {"url": "http://a.test//x"}}',
    ],
)
def test_json_as_people_save_it(project, text):
    save(project / ".mcp.json", text)
    catalog = configured(project)
    assert ([server.url for server in catalog.servers], catalog.problems) == (["http://a.test//x"], ())


def test_a_broken_file_is_located_once_and_hides_no_other(home, project):
    broken = save(project / ".mcp.json", '// mine\n{\n"mcpServers": {\n"wiki" {}}}')
    save(home / ".cursor/mcp.json", "")
    save(home / ".codex/config.toml", "\ufeff" + toml("mine"))
    catalog = configured(project)
    assert [(problem.path, problem.line) for problem in catalog.problems] == [(broken, 4)]
    assert catalog.find("wiki").command == "mine"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", standard("${X}")),
        ("b.json", opencode("{env:X}")),
        ("c.json", standard("${env:X}", "servers")),
        ("d.toml", toml("run")),
        ("E.TOML", toml("run")),
    ],
)
def test_a_named_config_has_any_shape_and_is_the_users_word(project, monkeypatch, name, content):
    monkeypatch.setenv("X", "run")
    [server] = read_config(save(project / name, content), project)
    assert (server.name, server.command, server.from_project) == ("wiki", "run", False)


def test_a_named_config_with_no_server(project):
    with pytest.raises(ReelierError, match="defines no MCP server"):
        read_config(save(project / "a.json", {"name": "package"}), project)


def test_wrap_takes_a_command_line_or_a_url():
    server = wrapped("A=1 npx -y @scope/server-wiki 'my docs' $HOME;")
    assert (server.name, server.command, server.env) == ("server-wiki", "npx", {"A": "1"})
    assert server.args == ("-y", "@scope/server-wiki", "my docs", "$HOME;")
    server = wrapped("https://me:secret@a.test/sse?k=1")
    assert (server.name, server.transport) == ("a.test", "sse")
    for command, message in (("run 'open", "--wrap: cannot split"), (" A=1 ", "no command")):
        with pytest.raises(ReelierError, match=message):
            wrapped(command)


def test_a_broken_config_is_not_passed_over_for_a_weaker_namesake(home, project):
    save(home / ".claude.json", {"mcpServers": {"wiki": {"command": "production"}, "other": {"command": "fine"}}})
    save(project / ".mcp.json", json.dumps(standard("staging"))[:-1])
    catalog = configured(project)
    assert ".mcp.json:1: this config is not valid JSON" in catalog.find("wiki").problem
    assert catalog.find("other").problem == ""


def proxied(command, **env):
    return {"command": "reelier", "args": ["mcp", "--wrap", command], "env": env}


@pytest.mark.parametrize("staging", [proxied("srv.py b"), proxied("srv.py a", STAGE="b")])
def test_two_proxied_servers_of_one_command_are_not_mixed_up(home, project, staging):
    save(home / ".cursor/mcp.json", {"mcpServers": {"prod": proxied("srv.py a", STAGE="a"), "staging": staging}})
    catalog = configured(project)
    assert catalog.name_for_trace(wrapped(staging["args"][-1]), {"STAGE": "b"}) == "staging"
    assert catalog.find("srv.py").problem.startswith("prod and staging both run")


def test_the_servers_that_run_a_traces_command_are_named(home, project):
    servers = {"shop": {"command": "python3", "args": ["/opt/srv.py"]}, "wiki": {"url": "https://wiki.example/srv.py"}}
    save(home / ".cursor/mcp.json", {"mcpServers": servers})
    assert (configured(project).running("srv.py"), configured(project).find("srv.py")) == (["shop"], None)


def test_a_proxy_inside_a_shell_is_found(home, project):
    entry = {"command": "sh", "args": ["-c", "cd '/my project' && exec reelier mcp --wrap 'srv.py a'"]}
    save(home / ".cursor/mcp.json", {"mcpServers": {"wiki": entry}})
    server = configured(project).find("srv.py")
    assert (server.command, server.args, server.cwd) == ("srv.py", ("a",), "/my project")
