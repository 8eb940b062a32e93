import pytest

from reelier_tui.servers.names import lives_in_agent, real_tool, split_joined

LONG = "list_every_" + "very_" * 12 + "old_page"


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("get_page", "get-page"),
        ("files_read", "files.read"),
        ("a_b", "a_b"),
        ("x_y", None),
        (f"{LONG[:20]}...{LONG[-30:]}", LONG),
        (f"{LONG[:40]}_0123456789ab", LONG),
        ("gone", None),
    ],
)
def test_a_mangled_name_is_mapped_back_only_when_one_fits(name, real):
    assert real_tool(name, ["get-page", "files.read", "a-b", "a_b", "x-y", "x.y", LONG]) == real


@pytest.mark.parametrize(
    ("joined", "parts"),
    [
        ("git_git_log", ("git", "git_log")),
        ("git_hub_search", ("git.hub", "search")),
        ("git_", None),
        ("gitlab_search", None),
    ],
)
def test_the_longest_configured_server_decides_where_a_name_parts(joined, parts):
    assert split_joined(joined, ["git", "git.hub"], "_") == parts


def test_servers_inside_an_agent():
    assert [lives_in_agent(name) for name in ("ide", "claude_ai_Mail", "codex_apps", "idea")] == [
        True,
        True,
        True,
        False,
    ]
