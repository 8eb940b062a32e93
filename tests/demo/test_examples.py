"""The files in skills/, run as their own text says."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

from reelier_tui.demo import data
from reelier_tui.demo.server import API_PORT
from reelier_tui.demo.world import World
from reelier_tui.skill.parse import parse_skill
from tests.support.world import REELIER

SKILLS = Path(__file__).parents[2] / "skills"
FRIDAY = "2026-10-23T09:00:00Z"


@pytest.fixture
def run(project):
    """Only the port differs from the text, since another program may hold that one."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    shutil.copytree(SKILLS, project / "skills")
    for path in (project / "skills").glob("*.skill.md"):
        path.write_text(path.read_text().replace(str(API_PORT), port))

    def as_told(name, *flags, server=""):
        command = re.search(r"(?m)^    reelier (run .*)", (project / "skills" / f"{name}.skill.md").read_text())[1]
        args = shlex.split(command.replace("demo.server", f"demo.server {server}"))
        done = subprocess.run([*REELIER, *args, *flags, "--output", "json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    as_told.port = port
    return as_told


@pytest.fixture
def on_day(run, home):
    def replay(name, day):
        world = World(home / "state")
        outputs = run(
            name,
            "--as-of",
            str(date(2026, 10, 23) + timedelta(day)),
            server=f"--state {world.folder} --start {FRIDAY} --day {day}",
        )
        assert subprocess.run([*REELIER, "diff", name], capture_output=True).returncode == 0
        return outputs, world

    return replay


@pytest.mark.parametrize(("day", "count"), [(4, 0), (3, 1), (5, 8)])
def test_the_triage_lists_and_reads_the_tickets_of_the_day(on_day, day, count):
    outputs, world = on_day("morning-triage", day)
    snapshot = world.snapshot()
    since = str(snapshot.today - timedelta(7))
    wanted = [t for t in data.tickets(snapshot) if t["id"].startswith("PLAT") and t["updated"] >= since]
    assert len(wanted) == count
    columns = ("id", "priority", "status", "title")
    assert [[row[k] for k in columns] for row in outputs["ticket_details"]] == [[t[k] for k in columns] for t in wanted]
    read = [call["args"]["ticket_id"] for call in world.calls() if call["tool"] == "get_ticket"]
    assert read == [ticket["id"] for ticket in wanted] and not world.changes("comment", day)


@pytest.mark.parametrize(
    ("day", "monday"), [(2, date(2026, 10, 12)), (3, date(2026, 10, 19)), (11, date(2026, 10, 26))]
)
def test_the_weekly_numbers_span_monday_to_monday(on_day, day, monday):
    outputs, _ = on_day("weekly-numbers", day)
    days = data.daily_numbers(monday, monday + timedelta(7))
    assert outputs["days"] == days
    assert outputs["revenue_summary"]["orders"] == sum(row["orders"] for row in days)


@pytest.mark.parametrize(("as_of", "count"), [("2025-01-03", 0), ("2025-01-08", 1)])
def test_the_weekly_numbers_backfill_to_the_first_days(run, as_of, count):
    outputs = run("weekly-numbers", "--as-of", as_of)
    assert outputs["days"] == data.daily_numbers(data.OPENED, data.OPENED + timedelta(count))
    assert len(outputs["days"]) == count


@pytest.mark.parametrize("day", [4, 3, 5])
def test_the_post_deploy_check_waits_for_the_release_of_the_day(on_day, day):
    outputs, world = on_day("post-deploy-check", day)
    assert outputs["deploy"]["version"] == data.release(world.snapshot(), "checkout")["version"]
    assert [call["tool"] for call in world.calls()].count("get_deploy") == 3
    assert [(row["region"], row["p95_ms"]) for row in outputs["regions"]] == [
        (name, data.latency(world.snapshot(), "checkout" + name)) for name in data.regions(world.snapshot())
    ]


def test_the_latest_commit(run, project):
    shutil.rmtree(project / ".git")
    git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for args in (["init", "-b", "main"], ["add", "skills"], ["commit", "-m", "Add the skills"]):
        subprocess.run([*git, *args], check=True, capture_output=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert run("latest-commit") == {"commit": head, "subject": "Add the skills", "branch": "On branch main"}


def test_the_meeting_time(run):
    outputs = run("meeting-time", "--var", "here=UTC")
    assert outputs["difference"] == "+9.0h" and outputs["meeting_there"].endswith("T01:30:00+09:00")


def test_the_service_status(run):
    command = [sys.executable, "-m", "reelier_tui.demo.server", "--transport", "api", "--port", run.port]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as api:
        try:
            assert api.stdout.readline()
            assert [row["name"] for row in run("service-status")["services"]] == list(data.SERVICES)
        finally:
            api.terminate()


def test_the_three_jobs_have_no_open_question(run):
    jobs = ["morning-triage", "weekly-numbers", "post-deploy-check"]
    checked = json.loads(subprocess.check_output([*REELIER, "check", "--json", *jobs]))
    assert [(skill["errors"], skill["questions"]) for skill in checked["skills"]] == [([], [])] * 3


@pytest.mark.parametrize(("day", "count"), [(0, 20), (3, 12), (5, 40)])
def test_the_ticket_report_reads_every_page(on_day, day, count):
    outputs, world = on_day("ticket-report", day)
    tickets = data.tickets(world.snapshot())
    assert (outputs["count"], outputs["points"]) == (count, sum(ticket["points"] for ticket in tickets))
    columns = ("id", "status", "assignee", "title")
    assert outputs["urgent"] == [{k: t[k] for k in columns} for t in tickets if t["priority"] == "P1"]


def test_the_escalation_lists_then_writes_and_then_has_nothing_to_do(run, project):
    text = (project / "skills" / "escalate-blocked.skill.md").read_text()
    look, write = ([*REELIER, *shlex.split(command)] for command in re.findall(r"(?m)^    reelier (run .*)", text))
    world = World(project / ".reelier" / "atlas")

    def writes():
        return [call["args"] for call in world.calls() if call["tool"] in ("set_priority", "add_comment")]

    listed = subprocess.check_output(look, text=True)
    blocked = [t for t in data.tickets(world.snapshot()) if t["status"] == "blocked" and t["priority"] != "P1"]
    assert len(blocked) == 2 and all(ticket["id"] in listed for ticket in blocked) and writes() == []

    subprocess.check_output(write)
    *raised, comment = writes()
    assert raised == [{"ticket_id": ticket["id"], "priority": "P1"} for ticket in blocked]
    platform = next(team for team in data.teams(0) if team["name"] == "Platform")
    assert comment["subject_id"] == data.sprint(world.snapshot(), platform)["id"]
    heading, _, _, _, *rows = comment["body"].splitlines()
    assert heading == "Blocked tickets raised to P1: 2"
    assert rows == [f"| {t['id']} | {t['assignee']} | {t['title']} |" for t in blocked]

    again = json.loads(subprocess.check_output([*write, "--json"]))
    assert (again["passed"], again["steps"][1]["items"], again["steps"][4]["skipCause"]) == (True, 0, "when")
    assert len(writes()) == 3
    assert subprocess.run([*REELIER, "diff", "escalate-blocked"], capture_output=True).returncode == 0


def test_the_examples_in_format_2_have_no_question_and_no_warning(run):
    for name in ("ticket-report", "escalate-blocked"):
        (checked,) = json.loads(subprocess.check_output([*REELIER, "check", "--json", name]))["skills"]
        assert (checked["errors"], checked["questions"]) == ([], [])
        assert parse_skill((SKILLS / f"{name}.skill.md").read_text(encoding="utf-8")).warnings == ()


@pytest.mark.parametrize(("day", "count"), [(4, 0), (5, 8)])
def test_the_triage_comments_once_with_the_count_of_the_day(run, home, day, count):
    world, today = World(home / "state"), str(date(2026, 10, 23) + timedelta(day))
    server = f"--state {world.folder} --start {FRIDAY} --day {day}"
    run("morning-triage", "--allow-writes", "--as-of", today, server=server)
    (comment,) = (call["args"]["body"] for call in world.calls() if call["tool"] == "add_comment")
    assert comment.startswith(f"Triage: {count} tickets moved.")
