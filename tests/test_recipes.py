"""The README's chore and each recipe, taken from their pages and run against a loopback tracker."""

import json
import re
import shlex
import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.terminal import terminal
from tests.support.tracker import Tracker, issue, page_of
from tests.transcripts import builders

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
INTRO, *_parts = re.split(r"(?m)^## (?!Output)(.*)\n", (ROOT / "docs/recipes.md").read_text(encoding="utf-8"))
RECIPES = dict(zip(_parts[::2], _parts[1::2], strict=True))


def blocks(text, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", text)


def commands(recipe):
    return [shlex.split(line, comments=True)[1:] for line in "".join(blocks(RECIPES[recipe], "sh")).splitlines()]


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days))


@pytest.fixture
def tracker(world):
    ages = {11: 45, 12: 2, 13: 9, 14: 60}
    with Tracker([issue(number, f"Bug {number}", days_ago(age)) for number, age in ages.items()]) as server:
        world.configure(tracker={"type": "http", "url": f"{server.url}/mcp"})
        yield server


@pytest.fixture
def follow(project, tracker):
    """Writes the skill that these recipes make together."""

    def write(*recipes):
        parts = [blocks(text, "markdown")[0] for text in (INTRO, *(RECIPES[name] for name in recipes))]
        path = project / "job.skill.md"
        path.write_text("\n".join(parts).replace("https://tracker.example.com", tracker.url), encoding="utf-8")
        return path

    return write


def test_the_readme_shows_what_its_chore_compiles_to_and_prints(world, tracker):
    issues = [
        issue(101, "Cart forgets coupons", "2026-01-05"),
        issue(104, "Search is slow", "2026-02-27"),
        issue(108, "Invoice has no VAT line", "2026-01-20"),
        issue(112, "Logo is blurry", "2026-02-26"),
        issue(115, "Refund mail is late", "2025-12-11"),
    ]
    asked = [{"repo": "shop", "state": "open", "page": page} for page in (1, 2, 3)]
    calls = [builders.Step("tracker", "list_issues", args, json.dumps(page_of(issues, args["page"]))) for args in asked]
    answer = "Three: #101 Cart forgets coupons, #108 Invoice has no VAT line and #115 Refund mail is late."
    records = [
        *builders.claude_code([re.search(r"(?m)^> (.*)", README)[1], *calls]),
        builders.claude("assistant", builders.blocks(answer), 9),
    ]
    transcript = builders.write(world.home / "session.jsonl", records)
    assert world.cli("from-session", transcript, "--name", "stale", "--accept", "--json").json["questions"] == []
    skill, output = blocks(README, "markdown")
    shown, compiled = skill.splitlines(), (world.project / "stale.skill.md").read_text(encoding="utf-8").splitlines()
    assert [line for line in compiled if line in shown] == shown

    fresh = [issue(n, f"Bug {n}", "2026-03-30") for n in (120, 121, 122, 123, 124)]
    tracker.issues = [issues[1], *fresh, issues[3]]
    ran = world.cli("run", "stale", "--output", "md", "--as-of", date(2026, 4, 2))
    assert (ran.code, ran.out.strip()) == (0, output.strip())
    assert [args["page"] for args in tracker.called("list_issues")] == [1, 2, 3, 4]


def test_all_pages(world, tracker, follow):
    follow("All pages")
    assert world.cli("run", "job").code == 0
    assert tracker.called("list_issues") == [{"state": "open", "page": page} for page in (1, 2, 3)]


def test_each_record(world, tracker, follow):
    follow("All pages", "Each record")
    (command,) = commands("Each record")
    ran = world.cli(*command)
    assert (ran.code, ran.out.splitlines()) == (0, ["issue.number,body", *(f"{n},About {n}" for n in range(11, 15))])
    assert sorted(args["number"] for args in tracker.called("list_comments")) == [11, 12, 13, 14]


def test_only_if(world, tracker, follow):
    follow("All pages", "Only if")
    look, send = commands("Only if")
    ran = world.cli(*look)
    assert (ran.code, ran.out.count('"stale"'), tracker.called("add_label")) == (0, 2, [])
    assert world.cli(*send).code == 0
    assert tracker.called("add_label") == [{"number": n, "label": "stale"} for n in (11, 14)]

    tracker.issues = [issue(n, "Old", days_ago(90)) for n in range(21)]
    assert (world.cli(*send).code, len(tracker.called("add_label"))) == (1, 2)


TABLE = "4 open:\n\n| number | title |\n|---|---|\n" + "\n".join(f"| {n} | Bug {n} |" for n in range(11, 15))


def test_a_table_in_a_comment(world, tracker, follow):
    follow("All pages", "A table in a comment")
    (command,) = commands("A table in a comment")
    assert world.cli(*command).code == 0
    tracker.issues = []
    assert world.cli(*command).code == 0
    assert tracker.called("add_comment") == [{"number": 1, "body": TABLE}]


def test_a_login(world, tracker, follow, monkeypatch):
    password, token = "k9-Horse-Battery-71", "t-5f0c2b9e77d1a4"
    monkeypatch.setenv("TRACKER_PASSWORD", password)
    tracker.answers["/login"] = {"token": token}
    follow("A login")
    (command,) = commands("A login")
    ran = world.cli(*command)
    login, me = tracker.seen
    assert (ran.code, json.loads(login.body)["password"]) == (0, password)
    assert me.headers["authorization"] == f"Bearer {token}"
    stored = b"".join(path.read_bytes() for path in world.project.rglob("*") if path.is_file())
    assert [secret for secret in (password, token) if secret in ran.out + ran.err or secret.encode() in stored] == []


def test_a_write_from_ci(world, tracker, follow, monkeypatch, tmp_path):
    world.configure(in_project=True, tracker={"type": "http", "url": f"{tracker.url}/mcp"})
    follow("All pages", "A table in a comment")
    grant, export, job = commands("A write from CI")
    with terminal(*grant) as person:
        person.answer("[y/N]", "y\n")
        assert person.end()[0] == 0
    grants = world.cli(*export).out.strip()

    monkeypatch.chdir(shutil.copytree(world.project, tmp_path / "clone", ignore=shutil.ignore_patterns(".reelier")))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert (world.cli(*job).code, tracker.calls) == (2, [])
    monkeypatch.setenv("REELIER_GRANTS", grants)
    assert world.cli(*job).code == 0
    assert tracker.called("add_comment") == [{"number": 1, "body": TABLE}]
