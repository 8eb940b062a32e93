"""`gh api` commands as steps. tests/gh compares them with the real gh."""

import pytest

from reelier_tui.replay.github_token import under_second_name
from reelier_tui.skill.parse import parse_skill
from reelier_tui.transcripts.recording import Call, Kind, Outcome
from reelier_tui.transcripts.shell.calls import requests_in
from tests.compiler.recordings import compiled
from tests.support.web import Reply
from tests.support.world import skill_text, step

TOKEN, ENTERPRISE = "token {{env.GH_TOKEN}}", "token {{env.GH_ENTERPRISE_TOKEN}}"


def read(command, printed="{}"):
    return requests_in(Call("c", Kind.SHELL, "Bash", {}, Outcome.OK), command, printed)[0]


def save(world, command, printed):
    (world.project / "job.skill.md").write_text(compiled("List the issues", read(command, printed)).skill.text)


@pytest.mark.parametrize(
    ("command", "url", "authorization"),
    [
        ("gh api /user", "https://api.github.com/user", TOKEN),
        ("gh api graphql -f query=x", "https://api.github.com/graphql", TOKEN),
        ("gh api https://uploads.github.com/a", "https://uploads.github.com/a", TOKEN),
        ("gh api user --hostname acme.ghe.com", "https://api.acme.ghe.com/user", TOKEN),
        ("gh api user --hostname=git.example", "https://git.example/api/v3/user", ENTERPRISE),
        ("GH_HOST=git.example gh api graphql -f query=x", "https://git.example/api/graphql", ENTERPRISE),
        ("gh api https://git.example/api/v3/user", "https://git.example/api/v3/user", ENTERPRISE),
        ("GH_TOKEN=$BOT gh api user", "https://api.github.com/user", "token {{env.BOT}}"),
        ("gh api user -H 'authorization: Bearer x'", "https://api.github.com/user", None),
        ("gh api https://github.com.example/a", "https://github.com.example/a", None),
        ("gh api https://notgithub.com/a", "https://notgithub.com/a", None),
        ("gh api http://api.github.com/a", "http://api.github.com/a", None),
        ("gh api 'a?b=1' --paginate", "https://api.github.com/a?b=1&per_page=100", TOKEN),
        ("gh api a --paginate -XGET -F per_page=5 -f 'q=b c'", "https://api.github.com/a?per_page=5&q=b+c", TOKEN),
    ],
)
def test_the_address_and_its_token(command, url, authorization):
    args = read(command).args
    assert (args["url"], args["headers"].get("Authorization")) == (url, authorization)


@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        ("a -f n=3 -F m=3 -F on=true -F no=null -F v=1.5", {"n": "3", "m": 3, "on": True, "no": None, "v": "1.5"}),
        ("a -f 'l[]=x' -f 'l[]=y' -f 'e[]' -f 'o[k]=v'", {"l": ["x", "y"], "e": [], "o": {"k": "v"}}),
        ("a -F 'p[][n]=1' -F 'p[][v][]=2' -F 'p[][v][]=3' -F 'p[][n]=4'", {"p": [{"n": 1, "v": [2, 3]}, {"n": 4}]}),
        ("graphql -f query='{a}' -F n=2", {"query": "{a}", "variables": {"n": 2}}),
        ("a -f text='{owner} @me'", {"text": "{owner} @me"}),
        ("a --input - <<'END'\n{\"a\": [1]}\nEND", {"a": [1]}),
        ("a -F body=@- <<'END'\nHello\nEND", {"body": "Hello\n"}),
    ],
)
def test_the_body(arguments, body):
    call = read(f"gh api {arguments}")
    assert (call.tool, call.args["body"]) == ("http.post", body)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("'repos/{owner}/{repo}/issues'", "gh fills {owner}"),
        ("repos/:owner/:repo", "gh fills :owner"),
        ("a -F 'head={branch}'", "gh fills {branch}"),
        ("a --input body.json", "reads a file"),
        ("a -F body=@notes.md", "reads a file"),
        ('a -F "n=$COUNT"', "type of a field"),
        ('"$URL"', "endpoint"),
        ('"https://$HOST/a"', "host"),
        ('a --hostname "$HOST"', "host"),
        ("graphql --paginate -f query=x", "cursor"),
        ("a --paginate --slurp", "--slurp"),
        ("a -f n=1 -f n=2", "one name"),
    ],
)
def test_what_the_text_does_not_give_is_left_out(arguments, reason):
    call = read(f"gh api {arguments}")
    assert not call.replayable and reason in call.left_out


def test_a_failure_behind_a_pipe_is_left_out():
    assert not read("gh api a 2>&1 | head", '{"message":"Gone"}gh: Gone (HTTP 410)').replayable


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ("--jq '.[].title'", "Slow\nBroken"),
        ("", '[{"title":"A"},{"title":"B"}]'),
        ("", '[{"title":"A"}][{"title":"B"}]'),
    ],
)
def test_paginate_reads_every_page(world, web, flags, printed):
    def page(query):
        n = int(query.get("page", 1))
        link = {"Link": f'<{web.url}/issues?page={n + 1}>; rel="next"'} if n < 3 else {}
        return Reply([{"id": n, "title": f"Problem {n}"}], link)

    web.answers["/issues"] = page
    save(world, f"gh api {web.url}/issues --paginate {flags}", printed)
    ran = world.cli("run", "job")
    assert ran.code == 0 and all(f"Problem {n}" in ran.out for n in (1, 2, 3))


def test_the_token_needs_a_grant_and_a_missing_one_says_how_to_get_it(world, web, monkeypatch):
    save(world, f"gh api {web.url}/api/v3/user --jq .path", "/user")
    ran = world.cli("run", "job")
    assert ran.code and "export GH_ENTERPRISE_TOKEN=$(gh auth token --hostname HOST)" in ran.out + ran.err
    monkeypatch.setenv("GH_TOKEN", "k3Jx9Qw7Er5Tz1")
    monkeypatch.setenv("GITHUB_ENTERPRISE_TOKEN", "m8Vb2Nc6Lp4Hs0")
    assert world.run().code and not web.seen
    assert world.run("--trust").code == 0
    assert [seen.headers["authorization"] for seen in web.seen] == ["token m8Vb2Nc6Lp4Hs0"]


@pytest.mark.parametrize(("host", "found"), [("api.github.com", {"GH_TOKEN": "x"}), ("api.github.com.example", {})])
def test_the_second_name_serves_only_github(host, found):
    args = {"url": f"https://{host}/user", "headers": {"Authorization": TOKEN}}
    skill = parse_skill(skill_text("job", step("http.get", args)))
    assert under_second_name(skill.steps, {"GITHUB_TOKEN": "x"}) == found


def test_what_jq_printed_is_no_baseline(world, web):
    web.answers["/me"] = {"login": "ada", "id": 1}
    path = world.transcript(("Bash", {"command": f"gh api {web.url}/me --jq '{{name: .login}}'"}, '{"name":"bo"}'))
    path.write_text(path.read_text().replace("mcp__test__Bash", "Bash"))
    assert world.cli("from-session", path, "--from-shell", "--name", "job").code == 0
    assert world.run().code == 0
    assert world.cli("diff", "job").code == 0
    web.answers["/me"] = {"login": "ada", "id": "one"}
    world.run()
    assert "DRIFTED" in world.cli("diff", "job").out
