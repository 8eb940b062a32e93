"""One entry: its shape, its variables, and why it may be of no use."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.servers.agents import Agent
from reelier_tui.servers.config_files import Definition
from reelier_tui.servers.configs import configured
from reelier_tui.servers.definitions import to_server
from reelier_tui.servers.settings import Settings


def server_of(agent, entry, home):
    definition = Definition("wiki", entry, home / "config.json")
    return to_server(definition, agent, Agent(agent).profile, Settings(), home / "project")


@pytest.mark.parametrize(
    ("agent", "written", "filled"),
    [
        ("claude-code", "${A} $A ${B:-b} ${EMPTY:-e}", "${NESTED} $A b e"),
        ("codex", "${A} $A", "${A} $A"),
        ("claude-desktop", "${A}", "${A}"),
        ("gemini", "$A ${A} pa$sword", "${NESTED} ${NESTED} pa$sword"),
        ("opencode", "{env:A} ${A} {file:key.txt}", "${NESTED} ${A} k"),
        ("cursor", "${env:A} ${workspaceFolderBasename}", "${NESTED} project"),
        ("windsurf", "${env:A}", "${NESTED}"),
    ],
)
def test_each_agents_variables_are_filled_once(home, monkeypatch, agent, written, filled):
    for name, value in {"A": "${NESTED}", "NESTED": "never", "EMPTY": ""}.items():
        monkeypatch.setenv(name, value)
    (home / "key.txt").write_text("k\n")
    server = server_of(agent, {"command": "run", "args": [written, 80], "env": {"K": written}}, home)
    assert (server.args, server.env, server.problem) == ((filled, "80"), {"K": filled}, "")
    assert written in server.written
    assert "NESTED" not in server.written


@pytest.mark.parametrize(
    ("entry", "transport"),
    [
        ({"url": "http://a.test/mcp"}, "http"),
        ({"serverUrl": "http://a.test/sse/"}, "sse"),
        ({"httpUrl": "http://a.test/mcp"}, "http"),
        ({"type": "sse", "url": "http://a.test/events"}, "sse"),
        ({"type": "streamable-http", "url": "http://a.test/sse"}, "http"),
        ({"type": "remote", "url": "http://a.test/mcp"}, "http"),
        ({"type": "local", "command": ["run", "it"]}, "stdio"),
    ],
)
def test_transports(home, entry, transport):
    server = server_of("gemini", entry, home)
    assert (server.transport, server.problem) == (transport, "")


def test_codex_names_its_variables(home, monkeypatch):
    monkeypatch.setenv("T", "t0")
    monkeypatch.setenv("U", "u0")
    remote = {"url": "http://a.test", "bearer_token_env_var": "T", "env_http_headers": {"X-U": "U", "X-V": "UNSET"}}
    server = server_of("codex", remote, home)
    assert (server.headers, server.expanded) == ({"X-U": "u0", "Authorization": "Bearer t0"}, {"T": "t0", "U": "u0"})
    assert server_of("codex", {"command": "run", "env_vars": ["T", {"name": "U"}, "V"]}, home).env == server.expanded


def test_only_cursor_splits_a_command_line(home):
    entry = {"command": "npx -y 'my server'"}
    assert (server_of("cursor", entry, home).command, server_of("cursor", entry, home).args) == (
        "npx",
        ("-y", "my server"),
    )
    assert server_of("claude-code", entry, home).command == entry["command"]


def test_a_projects_env_file_makes_the_users_server_need_a_grant(home, project):
    (project / ".env").write_bytes(b"\xef\xbb\xbfexport A='a #1'\r\n# B=no\r\nC = c # note\r\n")
    server = server_of("vscode", {"command": "run", "envFile": "${workspaceFolder}/.env"}, home)
    assert (server.env, server.from_project) == ({"A": "a #1", "C": "c"}, True)
    assert '"envFile sets": ["A", "C"]' in server.written


@pytest.mark.parametrize(
    ("agent", "entry", "problem"),
    [
        ("claude-code", {"url": "https://${UNSET}/mcp"}, "UNSET is not set"),
        ("gemini", {"command": "${UNSET}"}, "UNSET is not set"),
        ("claude-code", {"url": "http://a.test", "headersHelper": "get-token"}, "never runs"),
        ("claude-code", {"type": "ws", "url": "ws://a.test"}, "only stdio, http and sse"),
        ("claude-code", {"url": "a.test"}, "does not start with http"),
        ("claude-code", {"command": "run", "args": "-y"}, "args is not a list"),
        ("claude-code", {"command": "a\0"}, "NUL"),
        ("claude-code", {}, "neither a command nor a URL"),
        ("pi", {"command": "run", "env": {"K": "!pass show k"}}, "never runs"),
        ("vscode", {"command": "run", "env": {"K": "${input:key}"}}, "only the editor can ask"),
        ("opencode", {"command": ["run"], "enabled": False}, "switched off"),
        ("opencode", {"command": ["{file:gone}"]}, "cannot read the file"),
    ],
)
def test_problems_are_named(home, agent, entry, problem):
    assert problem in server_of(agent, entry, home).problem


KEYS = ["mcpServers", "mcp", "servers", "projects", "plugins", "installPath", "command", "args", "env", "url", "type"]
KEYS += ["headers", "cwd", "envFile", "env_vars", "env_http_headers", "bearer_token_env_var"]
WORDS = [
    "",
    "run",
    "a '",
    "${A}",
    "{file:}",
    "{file:\ud800}",
    "${file:~}",
    "http://a.test",
    "sse",
    "\0",
    "\ud800",
    "~x",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 1, *WORDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=6,
)
ENTRIES = st.dictionaries(st.sampled_from(KEYS[6:]), VALUES | st.lists(st.sampled_from(WORDS)), max_size=4)


@given(entry=ENTRIES, word=st.sampled_from(WORDS), agent=st.sampled_from(sorted(Agent)))
def test_any_entry_gives_a_usable_server_or_a_problem(home, entry, word, agent):
    server = server_of(agent, {"command": word} | entry, home)
    assert server.problem or server.command or server.url.startswith("http")


@given(document=VALUES)
def test_any_document_gives_servers_or_a_located_problem(home, project, document):
    for name in (
        ".claude.json",
        ".claude/plugins/installed_plugins.json",
        "project/opencode.json",
        "project/.mcp.json",
    ):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(document))
    catalog = configured(project)
    assert all(problem.path for problem in catalog.problems)
    assert all(server.problem or server.command or server.url for server in catalog.servers)
