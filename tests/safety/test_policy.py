import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.policy import read_policy

POLICY = """version: 1
dry_run:
  - tool: "*_note"  # shown, not sent
deny:
  - tool: "delete_*"
  - tool: mail.send
    unless: "--allow-writes"
  - endpoint: "*.pay.test"
"""


@pytest.mark.parametrize(
    ("tool", "args", "line"),
    [
        ("Delete_Note", {}, 5),
        ("hub__delete_x", {}, 5),
        ("add_note", {}, 3),
        ("send", {}, 6),
        ("fetch", {"to": [{"url": "https://user@API.pay.test.:8443/x"}]}, 8),
        ("fetch", {"url": "https://pay.test"}, 8),
        ("fetch", {"url": "https://repay.test/pay.test"}, None),
        ("undelete_x", {}, None),
    ],
)
def test_the_first_rule_that_matches_holds_a_call_back(tool, args, line):
    rule = read_policy(POLICY).rule_for("mail", tool, args, allow_writes=False)
    assert (rule and rule.line) == line


def test_only_its_own_rule_is_lifted_by_allow_writes():
    policy = read_policy(POLICY.replace("\n", "\r\n"))
    assert [bool(policy.rule_for("mail", tool, {}, allow_writes=True)) for tool in ("send", "delete_x")] == [
        False,
        True,
    ]
    assert read_policy("# nothing yet\n").rules == read_policy("deny:\n").rules == ()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("version: 2", 1),
        ("denny:\n  - tool: a", 1),
        ("deny:\n  - tool: a\ndeny:\n  - tool: b", 3),
        ("deny:\n  - tools: a", 2),
        ("deny:\n  - a", 2),
        ("deny: a", 1),
        ("deny:\n  - tool: *_x", 2),
        ("deny:\n  - unless: --allow-writes", 2),
        ("deny:\n  - tool: a\n    unless: --yes", 2),
        ("deny:\n  - endpoint: https://a.test/", 2),
        ("dry_run:\n  - endpoint: a.test", 2),
    ],
)
def test_what_cannot_be_enforced_is_refused_with_its_line(text, line):
    with pytest.raises(ReelierError) as caught:
        read_policy(text)
    assert caught.value.line == line
