"""What `run` prints and writes."""

import csv
import io
import os
from xml.etree import ElementTree

import pytest

from tests.support.world import step, write

OK = "assert: status == 200"
TICKETS = [{"key": "A-1", "title": "=SUM(A1)", "owner": {"name": "Zoë"}}, {"key": "A-2", "title": "a | b\n# c"}]


@pytest.fixture
def job(world, web):
    web.answers["/"] = {"total": 2, "tickets": TICKETS}
    binds = "bind: tickets = json.tickets", "bind: total = json.total"
    outputs = "\n## Output\n\n- total\n- tickets: key, title, owner.name\n"
    return world.skill(step("http.get", {"url": web.url + "/"}, OK, *binds), after=outputs)


def test_outputs_are_tables_under_the_receipt_and_plain_in_a_pipe(world, job):
    out = world.cli("run", "job").out
    receipt, _, tables = out.partition("tickets  2 rows")
    assert "PASSED  1 passed, 0 failed, 0 unchecked, 0 skipped" in receipt and "0 tokens" in receipt
    assert tables.split("\n")[3].split() == ["A-1", "=SUM(A1)", "Zoë"]
    assert "\x1b" not in out and " \n" not in out


def test_output_prints_only_the_outputs(world, job):
    rows = [{"key": "A-1", "title": "=SUM(A1)", "owner.name": "Zoë"}, TICKETS[1] | {"owner.name": None}]
    assert world.cli("run", "job", "--output", "json").json == {"total": 2, "tickets": rows}
    cells = list(csv.reader(io.StringIO(world.cli("run", "job", "--output", "csv").out)))
    assert cells[3:] == [["key", "title", "owner.name"], ["A-1", "'=SUM(A1)", "Zoë"], ["A-2", "a | b\n# c", ""]]
    assert world.cli("run", "job", "--output", "md").out.endswith("| A-2 | a \\| b # c |  |\n")


def test_without_outputs_the_last_result_is_printed_unless_the_run_failed(world, web):
    web.answers["/"] = [1, 2]
    world.skill(step("http.get", {"url": web.url + "/?status={{code}}"}, OK))
    assert world.cli("run", "job", "--output", "json", "--var", "code=200").json == {"result": [1, 2]}
    ran = world.cli("run", "job", "--output", "json", "--var", "code=500")
    assert ran == (1, "", "FAILED  step 1: status == 200, got 500\n")


def test_a_huge_table_is_cut_on_the_screen_and_whole_in_output(world, web):
    web.answers["/"] = [{f"c{column}": row for column in range(20)} for row in range(250)]
    world.skill(step("http.get", {"url": web.url + "/"}, "bind: rows = json"), after="\n## Output\n\n- rows\n")
    assert "… 50 more rows and 8 more columns: --output prints all" in world.cli("run", "job").out
    assert len(world.cli("run", "job", "--output", "csv").out.splitlines()) == 251


def test_reports_go_into_new_folders_and_a_summary_is_added_to(world, web):
    world.skill(step("http.get", {"url": web.url}, OK), step("http.get", {"url": web.url}, "assert: status == 201"))
    for _ in range(2):
        assert world.cli("run", "job", "--junit", "out/a.xml", "--summary", "new/b.md").code == 1
    cases = list(ElementTree.parse("out/a.xml").iter("testcase"))
    assert [case.find("failure") is not None for case in cases] == [False, True]
    assert (world.project / "new/b.md").read_text(encoding="utf-8").upper().count("FAILED") >= 2
    ran = world.cli("run", "job", "--summary", "out")
    assert ran.code == 2 and "out: cannot save the file" in ran.err


def test_several_skills_give_a_record_a_line(world, web):
    for name in "ab":
        world.skill(step("http.get", {"url": web.url}, OK), name=name)
    ran = world.cli("run", "b", ".", "--json")
    assert (ran.code, [line.split('"')[5] for line in ran.out.splitlines()]) == (0, ["b", "a"])


def test_open_questions_are_noted_until_they_are_answered(world, web):
    url = web.url + "/?since=2026-03-04"
    world.skill(step("http.get", {"url": url}), name="my job", front="recorded: 2026-03-11T09:00:00Z\n")
    for _ in range(2):
        assert world.cli("run", "my job").out.endswith("1 open question: reelier resolve 'my job.skill.md'\n")
    world.cli("resolve", "my job", "--accept")
    assert "open question" not in world.cli("run", "my job").out


def test_a_skill_that_only_writes_says_why_nothing_ran(world):
    world.skill(write("add_note"))
    ran = world.cli("run", "job")
    assert ran.code == 2 and ran.out.endswith(
        "no step ran\nEvery step writes, and writes are sent only with --allow-writes.\n"
    )


def test_a_dry_run_names_all_that_a_real_one_would_ask_for(world, web):
    world.configure(in_project=True)
    world.skill(
        step("get_echo", {"a": "{{who}}"}),
        step("http.get", {"url": web.url, "headers": {"X-Key": "{{env.MY_KEY}}"}}),
        step("get_data", server="absent"),
        step("get_data", server=None),
        write("add_note", {"a": "{{unasked}}"}),
    )
    ran = world.run("--dry-run")
    assert ran.json["needs"] == [
        "a value for who",
        "the environment variable MY_KEY",
        "a server named absent",
        "--wrap or --mcp-config, for the steps that name no server",
        "a grant: Start the server test, as .mcp.json defines it, "
        "with all your environment variables, secrets included",
        f"a grant: Send the environment variable MY_KEY to {web.url}",
    ]
    assert (ran.code, world.pids, web.seen) == (0, [], [])


def test_a_dry_run_refuses_what_a_real_one_would_and_goes_on(world, web):
    world.skill(step("http.get", {"url": web.url + "/a/{{id}}"}), name="a")
    world.skill(step("get_data"), name="b")
    ran = world.cli("run", ".", "--dry-run", "--var", "id=..")
    assert ran.code == 2 and "a.skill.md:8: the value of {{id}} would add .." in ran.err
    assert "→ 1 get_data  read" in ran.out


@pytest.mark.parametrize(
    "flags",
    [
        *(["--timeout", seconds] for seconds in ("0", "nan", "inf", "soon")),
        ["--as-of", "yesterday"],
        ["--var", "x"],
        ["--wrap", "'open"],
        ["--mcp-config", "absent.json"],
        ["--output", "md", "--json"],
        ["--dry-run", "--acknowledge"],
    ],
)
def test_bad_usage_leaves_no_record(world, job, flags):
    ran = world.cli("run", "job", *flags)
    assert (ran.code, world.records()) == (2, []) and "rror: " in ran.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error(world, job):
    with open("/dev/full", "w") as full:
        process = world.spawn("run", "job", "--output", "csv", stdout=full)
        assert process.communicate()[1] == "error: cannot write the output: No space left on device\n"
    assert (process.returncode, [record["passed"] for record in world.records()]) == (2, [True])
