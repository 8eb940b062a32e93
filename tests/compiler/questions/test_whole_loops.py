"""A loop is accepted only if one template gives all its calls back, and the recording shows why those items."""

import json
import random
from datetime import timedelta

import pytest

from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.result import Result
from tests.compiler.recordings import FRIDAY, accepted, call, compiled, get, left_open, questions, reviewed, sent, shell


def issue(number, **fields):
    plain = {"title": "Slow page", "state": "open", "comments": 0, "assignee": {"login": "kim"}, "labels": []}
    times = {"created_at": "2026-03-10T08:00:00Z", "updated_at": "2026-03-11T08:00:00Z"}
    return {"id": number + 7000, "number": number, **plain, **times, **fields}


def listed(*items, **args):
    return call("list_issues", args, {"issues": list(items)})


def on(tool, *numbers, **more):
    return [call(tool, {"issue_number": number, **more}, {"ok": True}) for number in numbers]


def numbers(skill, *items, **options):
    return [args["issue_number"] for args in sent(skill, {"issues": list(items)}, **options)[1:]]


def label(*names):
    return {"labels": [{"name": name} for name in names]}


SUBSETS = {
    "Read those that have comments": ({"comments": 2}, {}, {"comments": 9}),
    "Read the unassigned issues": ({"assignee": None}, {}, {"assignee": None}),
    "Read the issues with no labels": ({}, label("bug"), {}),
    "Read the issues that are not labelled wontfix": (label("bug"), label("bug", "wontfix"), {}),
    "Read the issues with more than 5 comments": ({"comments": 8}, {"comments": 2}, {"comments": 6}),
    "Read the issues with 5 or more comments": ({"comments": "8"}, {"comments": "2"}, {"comments": "10"}),
    "Read issues whose title mentions timeout": ({"title": "A timeout"}, {}, {"title": "Timeouts again"}),
    'Read issues whose title starts with "[WIP]"': ({"title": "[WIP] a"}, {"title": "Not [x]"}, {"title": "[WIP] b"}),
    "Read the issues with an empty description": ({"body": ""}, {"body": "Text"}, {"body": ""}),
    "Read the issues that have a due date": ({"due_date": "2026-04-01"}, {}, {"due_date": "2027-01-01"}),
    "Read the issues not updated in 30 days": (
        {"updated_at": "2026-01-05T08:00:00Z"},
        {},
        {"updated_at": "2026-02-10T08:00:00Z"},
    ),
}


@pytest.mark.parametrize("tool", ["get_issue", "close_issue"])
@pytest.mark.parametrize("prompt", SUBSETS)
def test_a_test_that_gives_exactly_the_items_is_the_loops_filter(prompt, tool):
    taken, passed_over, later = SUBSETS[prompt]
    today = listed(issue(11, **passed_over), issue(12, **taken), issue(13, **passed_over), issue(14, **taken))
    skill = accepted(prompt, today, *on(tool, 12, 14))
    assert numbers(skill, issue(21, **later), issue(22, **passed_over), issue(23, **later)) == [21, 23]
    assert (numbers(skill), skill.step(2).open) == ([], ())


def test_two_tests_may_hold_together():
    bug, free = label("bug"), {"assignee": None}
    today = listed(issue(11, **bug), issue(12, **bug, **free), issue(13, **free), issue(14, **bug, **free), issue(15))
    skill = accepted("Read the unassigned issues labelled bug", today, *on("get_issue", 12, 14))
    assert numbers(skill, issue(21, **free), issue(22, **bug), issue(23, **bug, **free)) == [23]


def test_an_age_moves_with_the_clock():
    old = {"created_at": "2026-01-05T08:00:00Z"}
    today = listed(issue(11), issue(12, **old), issue(13, **old))
    skill = accepted("Close the issues older than two weeks", today, *on("close_issue", 12, 13))
    assert numbers(skill, issue(11), at=FRIDAY + timedelta(days=30)) == [11]


def test_the_top_few_are_sorted_by_the_field_that_is_asked_for():
    today = listed(*(issue(11 + at, comments=count) for at, count in enumerate([1, 9, 4, 7])))
    skill = accepted("Read the two most commented issues", today, *on("get_issue", 12, 14))
    assert numbers(skill, issue(21, comments=3), issue(22, comments=1), issue(23, comments=8)) == [23, 21]


def test_a_write_is_open_until_its_loop_is_accepted_and_then_has_a_max():
    calls = listed(issue(11), issue(12)), *on("close_issue", 11, 12)
    skill, evidence, *_ = compiled("Close them", *calls)
    assert [step.open for step in skill.steps] == [(), ("issue_number",), ("issue_number",)]
    looped = accept_all(skill, evidence).step(2)
    assert (looped.open, looped.each.max) == ((), 25)


@pytest.mark.parametrize("seed", range(20))
def test_items_chosen_by_judgement_are_one_question_and_never_accepted(seed):
    rng = random.Random(seed)
    items = [
        issue(n, comments=rng.randrange(3), assignee={"login": rng.choice(["kim", "sam", "lee"])})
        for n in rng.sample(range(100, 999), 8)
    ]
    chosen = [item["number"] for item in rng.sample(items, rng.randrange(2, 5))]
    calls = listed(*items), *on("close_issue", *chosen)
    [question] = [one for one in left_open("Close the issues that look solved", *calls) if one.kind == "each"]
    assert "every item" not in question.answers[0].label or "whose" in question.answers[0].label
    assert all(step.open for step in accepted("Close the issues that look solved", *calls).steps[1:])


def test_a_judged_list_can_become_an_input():
    calls = listed(issue(11), issue(12), issue(13)), *on("get_issue", 13, 11)
    skill, evidence, *_ = compiled("Read the easy ones", *calls)
    question = next(one for one in open_questions(skill, evidence) if one.kind == "each")
    assert numbers(apply_answer(skill, question, question.answers[0]), issue(5)) == [5]
    assert numbers(apply_answer(skill, question, question.answers[1]), issue(5)) == [13, 11]


def repo(owner, name):
    return {"owner": {"login": owner}, "name": name}


@pytest.mark.parametrize("owners", [("harbor", "labs"), ("harbor", "harbor")])
def test_a_call_takes_several_fields_of_its_item(owners):
    repos = [repo(owners[0], "web"), repo(owners[1], "billing")]
    reads = [call("list_pulls", {"owner": one["owner"]["login"], "repo": one["name"]}, []) for one in repos]
    skill = accepted("List the pulls of every repo", call("list_repos", {}, repos), *reads)
    assert sent(skill, [repo("tools", "ci")])[1:] == [{"owner": "tools", "repo": "ci"}]


def test_fields_go_into_a_url_and_a_text():
    repos = [repo("harbor", "my web"), repo("labs", "billing")]
    reads = [get("https://x.test/repos/harbor/my%20web/pulls"), get("https://x.test/repos/labs/billing/pulls")]
    skill = accepted("List them", get("https://x.test/repos", repos), *reads)
    assert sent(skill, [repo("a", "b?c")])[1:] == [{"url": "https://x.test/repos/a/b%3Fc/pulls"}]
    items = issue(11, title="Slow page"), issue(12, title="Bad link", assignee={"login": "sam"})
    notes = [
        call("add_comment", {"issue_number": one["number"], "body": f"@{one['assignee']['login']}: {one['title']}?"})
        for one in items
    ]
    skill = accepted("Ask each assignee", listed(*items), *notes)
    assert sent(skill, {"issues": [issue(5, title="New")]})[1:] == [{"issue_number": 5, "body": "@kim: New?"}]


def test_a_call_that_the_template_does_not_give_stays_outside_the_loop():
    summary = call("add_comment", {"issue_number": 900, "body": "ping"})
    calls = listed(issue(11), issue(12)), *on("add_comment", 11, 12, body="ping"), summary
    assert numbers(accepted("Ping them all, and 900", *calls), issue(5)) == [5, 900]


def test_values_that_items_share_are_used_once():
    items = issue(11), issue(12, assignee={"login": "sam"}), issue(13)
    skill = accepted("Look up each", listed(*items), *(call("get_user", {"login": name}) for name in ("kim", "sam")))
    later = [issue(n, assignee={"login": name}) for n, name in enumerate(["lee", "lee", "ann"])]
    assert sent(skill, {"issues": later})[1:] == [{"login": "lee"}, {"login": "ann"}]


def test_a_filter_may_test_what_a_loop_read():
    states = {11: "failed", 12: "passed", 13: "failed"}
    reads = [call("get_issue", {"issue_number": n}, {"number": n, "status": one}) for n, one in states.items()]
    skill = accepted("Reopen the failed ones", listed(*map(issue, states)), *reads, *on("reopen_issue", 11, 13))
    later = {"number": 5, "status": "passed"}, {"number": 6, "status": "failed"}
    assert sent(skill, {"issues": [issue(5), issue(6)]}, *later)[3:] == [{"issue_number": 6}]


def test_one_item_may_be_picked_from_what_a_loop_read():
    sizes = {411: 5, 412: 90, 413: 7}
    reads = [call("get_issue", {"issue_number": n}, {"number": n, "votes": one}) for n, one in sizes.items()]
    calls = listed(*map(issue, sizes)), *reads, *on("pin_issue", 412)
    skill = accepted("Pin the issue with the most votes", *calls)
    later = {"number": 5, "votes": 3}, {"number": 6, "votes": 2}
    assert sent(skill, {"issues": [issue(5), issue(6)]}, *later)[3:] == [{"issue_number": 5}]


def test_calls_that_each_set_the_stage_for_another_are_not_folded():
    pages = [{"url": f"https://x.test/{name}"} for name in ("alpha", "beta", "gamma")]
    turns = [
        one for page in pages for one in (call("browser_navigate", page), call("browser_snapshot", {}, page["url"]))
    ]
    assert not any(step.each for step in accepted("Visit each", call("list_pages", {}, pages), *turns).steps)


def test_the_rows_of_a_text_are_looped_over():
    def table(*rows):
        return "| id | plan |\n|---|---|\n" + "".join(f"| {key} | {plan} |\n" for key, plan in rows)

    reads = [call("get_account", {"id": key}) for key in (4411, 4413)]
    skill = accepted(
        "Open the pro ones", call("query", {}, table((4411, "pro"), (4412, "free"), (4413, "pro"))), *reads
    )
    assert sent(skill, table((7, "free"), (8, "pro")))[1:] == [{"id": 8}]


def test_a_list_goes_into_sql_as_literals():
    people = [{"email": "kim@x.test"}, {"email": "sam@x.test"}]
    query = call("query", {"sql": "SELECT * FROM orders WHERE email IN ('kim@x.test', 'sam@x.test')"}, [])
    skill = accepted("Show their orders", call("list_users", {}, people), query)
    assert sent(skill, [{"email": "o'x@x.test"}])[1]["sql"].endswith("IN ('o''x@x.test')")
    assert sent(skill, [])[1]["sql"].endswith("IN (NULL)")


def twins(*numbers):
    return [{"id": n, "number": n} for n in numbers]


def test_of_two_fields_that_agree_the_one_named_is_taken():
    calls = listed(*twins(135, 133)), *on("get_issue", 135, 133)
    assert numbers(accepted("Read each", *calls), issue(5)) == [5]
    assert "bind" not in [question.kind for question in left_open("Read each", *calls)]


@pytest.mark.parametrize("prompt", ["Read each", "Read the first"])
def test_with_no_reason_between_two_fields_they_are_asserted_to_agree(prompt):
    reads = [call("get_issue", {"index": n}) for n in ((135, 133) if "each" in prompt else (135,))]
    skill, evidence, *_ = compiled(prompt, listed(*twins(135, 133)), *reads)
    skill = accept_all(skill, evidence)
    assert sent(skill, {"issues": twins(5)})[1:] == [{"index": 5}]
    with pytest.raises(AssertionError):
        sent(skill, {"issues": [issue(5)]})
    [question] = [one for one in open_questions(skill, evidence) if one.kind == "bind"]
    settled = [apply_answer(skill, question, answer, evidence) for answer in question.answers[:2]]
    assert [sent(one, {"issues": [issue(5)]})[1]["index"] for one in settled] == [7005, 5]
    assert not [q for one in settled for q in open_questions(one, evidence) if q.kind == "bind"]


def test_the_only_item_is_taken_and_two_fail():
    skill = accepted("Show it", listed(issue(411)), *on("get_issue", 411))
    assert numbers(skill, issue(5)) == [5]
    with pytest.raises(Exception, match="2 values"):
        numbers(skill, issue(5), issue(6))


def test_the_newest_is_found_wherever_it_stands():
    today = listed(issue(412, created_at="2026-03-12T08:00:00Z", updated_at="2026-03-13T08:00:00Z"), issue(411))
    skill = accepted("Show the newest issue", today, *on("get_issue", 412))
    assert numbers(skill, issue(5), issue(6, created_at="2026-03-11T00:00:00Z")) == [6]


def test_a_write_to_an_unexplained_item_is_open_and_its_first_answer_is_no_guess():
    calls = listed(issue(411), issue(412), issue(413)), *on("close_issue", 412)
    assert accepted("Close the silly one", *calls).step(2).open == ("issue_number",)
    skill = reviewed("Close the silly one", *calls)
    assert (skill.step(2).open, skill.defaults, len(skill.inputs)) == ((), {}, 1)


def test_a_date_in_a_file_path_or_at_no_round_distance_is_asked_about():
    for args in ({"path": "logs/2026-03-12.log"}, {"since": "2026-02-18"}):
        [question] = [one for one in questions("Read it", call("read_log", args)) if one.kind == "date"]
        assert question.suggestion is None


def test_an_id_that_goes_into_code_must_stay_an_id():
    calls = call("get_run", {}, {"id": "run_9f3k77"}), call("get_output", {"code": "show run_9f3k77 --all now"})
    skill = accepted("Show it", *calls)
    assert sent(skill, {"id": "run_1"})[1] == {"code": "show run_1 --all now"}
    with pytest.raises(AssertionError):
        sent(skill, {"id": "x; reboot"})


def test_a_write_to_what_a_shell_command_found_is_open():
    calls = shell("gh pr view", "pull PR-4411 is ready"), call("add_label", {"id": "PR-4411"})
    assert accepted("Label it", *calls).step(1).open == ("id",)


def test_items_may_be_those_that_match_an_earlier_result():
    mine = {"assignee": {"login": "sam"}}
    today = listed(issue(11), issue(12, **mine), issue(13), issue(14, **mine))
    skill = accepted(
        "Read the issues assigned to me", call("get_me", {}, {"login": "sam"}), today, *on("get_issue", 12, 14)
    )
    later = {"issues": [issue(5, **mine), issue(6), issue(7, assignee=None)]}
    assert sent(skill, {"login": "kim"}, later)[2:] == [{"issue_number": 6}]


def test_items_may_be_those_that_another_list_lacks():
    def jobs(*names):
        return [{"task": name} for name in names]

    made = [call("create_issue", {"title": f"Job {name} failed"}) for name in ("backup", "index")]
    calls = call("list_jobs", {}, jobs("backup", "billing", "index")), listed(issue(11, title="Job billing failed"))
    skill = accepted("Open an issue for each job unless there already is one", *calls, *made)
    later = jobs("mail", "mail-out"), {"issues": [issue(5, title="Job mail-out failed")]}
    assert (sent(skill, *later)[2:], skill.step(3).open) == ([{"title": "Job mail failed"}], ())


def test_a_word_of_a_query_and_a_files_name_may_come_from_an_item():
    tables = call("query", {"sql": "SHOW TABLES"}, [{"table_name": "users"}, {"table_name": "orders"}])
    counts = [call("query", {"sql": f"SELECT count(*) FROM {name}"}) for name in ("users", "orders")]
    skill = accepted("Count the rows of every table", tables, *counts)
    assert sent(skill, [{"table_name": "plans"}])[1:] == [{"sql": "SELECT count(*) FROM plans"}]
    folder = call("list_directory", {"path": "/docs"}, "[FILE] a.md\n[FILE] logo.png\n[DIR] old\n[FILE] guide.md")
    skill = accepted(
        "Read the Markdown files", folder, *(call("read_file", {"path": f"/docs/{n}.md"}) for n in ("a", "guide"))
    )
    assert sent(skill, "[FILE] b.png\n[FILE] my notes.md")[1:] == [{"path": "/docs/my notes.md"}]


def test_a_value_that_a_loops_results_only_repeat_is_no_loop():
    reads = [call("get_issue", {"issue_number": n}, {"number": n, "sprint_id": "sp_71b3e9"}) for n in (11, 12)]
    calls = call("get_sprint", {}, {"id": "sp_71b3e9"}), listed(issue(11), issue(12)), *reads
    skill = accepted("Read each issue, and pin the sprint", *calls, call("pin_sprint", {"id": "sp_71b3e9"}))
    assert sent(skill, {"id": "sp_1"}, {"issues": []})[2:] == [{"id": "sp_1"}]


def test_a_wrapped_list_is_read_where_an_empty_one_is_too():
    items = [issue(11), issue(12)]
    listing = call("list_issues", {}, Result(200, json.dumps(items), {"result": items}))
    skill = accepted("Read each", listing, *on("get_issue", 11, 12))
    assert sent(skill, Result(200, "", {"result": []})) == [{}]


def test_a_version_is_found_behind_a_prefix():
    calls = call("get_package", {}, {"version": "3.1.4"}), call("create_tag", {"tag": "v3.1.4"})
    assert sent(accepted("Tag it", *calls), {"version": "4.0.0"})[1] == {"tag": "v4.0.0"}


def test_words_that_every_turn_put_around_its_item_need_no_answer():
    hosts = [{"host": "db-11", "error": "disk full"}, {"host": "db-22", "error": "no route"}]
    made = [call("create_issue", {"body": f"The run on {one['host']} ended with: {one['error']}"}) for one in hosts]
    assert accepted("File one for each host", call("list_hosts", {}, hosts), *made).step(2).open == ()
