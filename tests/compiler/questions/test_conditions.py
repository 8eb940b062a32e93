"""The question about a condition in the prompt: its first answer sends the write on the right days only."""

import pytest

from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.questions.later_day import answered, asked, writes
from tests.compiler.recordings import call, compiled

ALERT = call("create_issue", {"title": "Alert"})
COUNTED = {"sql": "SELECT count(*) AS errors FROM errors"}


def jobs(*states):
    return {"jobs": [{"id": 500 + n, "name": f"job-{n}", "status": state} for n, state in enumerate(states)]}


def runs(*states):
    return [{"conclusion": state, "created_at": f"2026-03-0{n}T08:00:00Z"} for n, state in enumerate(states, 1)]


def disks(*used):
    return [{"mount": f"/d{n}", "used_percent": one} for n, one in enumerate(used)]


def titled(*titles):
    return [{"number": n, "title": title} for n, title in enumerate(titles, 1)]


def counted(n):
    return [{"errors": str(n)}]


@pytest.mark.parametrize(
    ("prompt", "tool", "args", "sends", "skips"),
    [
        (
            "If the error count is above 0, open an issue.",
            "query",
            COUNTED,
            [counted(47), counted(1)],
            [counted(0), []],
        ),
        ("Open an issue if there were any errors.", "query", COUNTED, [counted(47)], [counted(0)]),
        ("Open an issue when errors reach 10", "query", COUNTED, [counted(47), counted(10)], [counted(9)]),
        (
            "Open an issue, but skip it if there are fewer than 5 errors",
            "query",
            COUNTED,
            [counted(9), counted(5)],
            [counted(4)],
        ),
        (
            "Count the errors. If there are none, stop. Otherwise open an issue.",
            "query",
            COUNTED,
            [counted(9)],
            [counted(0)],
        ),
        (
            "If there are more than 2 jobs, open an issue",
            "list_jobs",
            {},
            [jobs(*"abcd"), jobs(*"abc")],
            [jobs(*"ab"), jobs()],
        ),
        ("If any job failed, open an issue", "list_jobs", {}, [jobs("success", "failed")], [jobs("success"), jobs()]),
        (
            "Check whether any jobs failed. If so, open an issue.",
            "list_jobs",
            {},
            [jobs("success", "failed")],
            [jobs("success")],
        ),
        (
            "Open an issue unless a job failed",
            "list_jobs",
            {},
            [jobs("success", "success")],
            [jobs("success", "failed")],
        ),
        (
            "Open an issue only if all jobs passed",
            "list_jobs",
            {},
            [jobs("success", "success")],
            [jobs("success", "running")],
        ),
        (
            "If more than 1 job failed, open an issue",
            "list_jobs",
            {},
            [jobs("failed", "success", "failed")],
            [jobs("failed", "success", "success")],
        ),
        (
            "In case any disk is over 90% used, open an issue",
            "list_disks",
            {},
            [disks(95, 20), disks(91)],
            [disks(60, 60), []],
        ),
        ("If any job failed, open an issue", "list_jobs", {}, [jobs("failed")], [jobs("success")]),
        (
            "If the latest run failed, open an issue",
            "list_runs",
            {},
            [runs("success", "failure")],
            [runs("failure", "success")],
        ),
        ("If there are errors fix them, otherwise open an issue", "query", COUNTED, [counted(0)], [counted(2)]),
        ("Open an issue if it has no comments", "get_pull", {}, [{"comments": 0, "id": 4}], [{"comments": 2, "id": 4}]),
        ("Open an issue unless one is already open", "search_issues", {"q": "x"}, ["No issues found."], ["#4 Alert"]),
        ("Open an issue when pending jobs exceed 5", "get_queue", {}, [{"pending": 6}], [{"pending": 5}]),
        ("If we are below 10 in stock, open an issue", "get_item", {}, [{"stock": 6}], [{"stock": 10}]),
        ("If the build failed, open an issue", "get_build", {}, [{"status": "failure"}], [{"status": "success"}]),
        (
            "If the status is not ok, open an issue",
            "get_health",
            {},
            [{"status": "slow"}, {"status": "down"}],
            [{"status": "ok"}],
        ),
        ("Open an issue unless it is a draft", "get_pull", {}, [{"draft": False}], [{"draft": True}]),
        (
            "If latency is above 200 and errors are at least 3, open an issue",
            "get_stats",
            {},
            [{"latency": 250, "errors": 3, "users": 900}],
            [{"latency": 250, "errors": 2, "users": 900}, {"latency": 200, "errors": 9, "users": 900}],
        ),
        (
            "Open an issue unless an upkeep issue is already open",
            "list_issues",
            {"labels": "upkeep", "state": "open"},
            [[]],
            [titled("x")],
        ),
        (
            "Open an issue Alert unless one is already open",
            "list_issues",
            {"state": "open"},
            [titled("a", "b"), []],
            [titled("a", "Alert")],
        ),
        ("Make sure there is an issue called Alert", "list_issues", {}, [titled("a", "b"), []], [titled("Alert")]),
        ("Open an issue Alert if it doesn't exist yet", "list_issues", {}, [[], titled("a")], [titled("Alert")]),
        (
            "See if there is an Alert issue, and if not, create it",
            "list_issues",
            {},
            [titled("a", "b")],
            [titled("Alert")],
        ),
    ],
)
def test_the_first_answer_is_the_prompts_own_test(prompt, tool, args, sends, skips):
    calls = call(tool, args, sends[0]), ALERT
    assert accept_all(*compiled(prompt, *calls)[:2]).step(2).open == ("(when)",)
    skill = answered(prompt, *calls)
    assert [len(writes(skill, day)) for day in (*sends, *skips)] == [1] * len(sends) + [0] * len(skips), skill.text


@pytest.mark.parametrize(
    "prompt",
    [
        "Open an issue if you can.",
        "Open an issue, and tell me if there are errors.",
        "Open an issue. When you are done, post the link here.",
        "Open an issue even if there are no errors.",
        'Open an issue that says "restart it if it hangs".',
        "If possible, open an issue.",
        "The page breaks when the list is long. Open an issue.",
    ],
)
def test_an_if_that_sets_no_condition_asks_nothing(prompt):
    assert asked("when", prompt, call("query", COUNTED, counted(4)), ALERT) == []


def test_moving_a_browser_is_not_asked_about():
    assert (
        asked("when", "If the site is up, open the pricing page", call("browser_navigate", {"url": "https://x.test"}))
        == []
    )


@pytest.mark.parametrize(
    "prompt",
    [
        "If it looks serious, open an issue",
        "If there are more than 50 errors, open an issue",
        "If errors are above 3 or the site is down, open an issue",
    ],
)
def test_a_condition_that_no_result_shows_is_still_asked(prompt):
    [question] = asked("when", prompt, call("query", COUNTED, counted(4)), ALERT)
    assert [answer.kind for answer in question.answers] == ["required", "keep"]


def test_one_question_covers_the_writes_that_the_condition_governs():
    prompt = "Add a row to the log. If there are errors, open an issue and send a message."
    calls = (
        call("query", COUNTED, counted(4)),
        call("add_row", {"to": "log"}),
        ALERT,
        call("send_message", {"text": "Alert"}),
    )
    [question] = asked("when", prompt, *calls)
    assert [block.step for block in question.blocks] == [3, 4]
    assert writes(answered(prompt, *calls), counted(0)) == [{"to": "log"}]


def test_a_pick_from_the_list_does_not_fail_on_a_day_with_nothing_to_pick():
    calls = call("list_jobs", {}, jobs("success", "failed", "success")), call("retry_job", {"job_id": 501})
    skill = answered("If a job failed, retry the failed job", *calls)
    assert [writes(skill, day) for day in (jobs("failed"), jobs("success"), jobs())] == [[{"job_id": 500}], [], []]


def test_sending_it_every_time_is_an_answer_that_lasts():
    skill, evidence, *_ = compiled(
        "If there are errors, open an issue Alert", call("query", COUNTED, counted(4)), ALERT
    )
    [question] = [one for one in open_questions(skill, evidence) if one.kind == "when"]
    skill = apply_answer(skill, question, question.answers[-1], evidence)
    assert len(writes(skill, counted(0))) == 1
    assert "when" not in [one.kind for one in open_questions(skill, evidence)]


def tickets(*rows):
    return [{"number": 110 + n, "labels": [label], "comments": comments} for n, (label, comments) in enumerate(rows)]


def closing(*numbers):
    return [call("update_issue", {"number": n, "state": "closed"}) for n in numbers]


def test_a_condition_that_the_loops_filter_covers_is_not_asked():
    listing = call("list_issues", {}, tickets(("a", 0), ("a", 3), ("a", 0), ("a", 1), ("a", 0)))
    assert asked("when", "Close each issue if it has no comments", listing, *closing(110, 112, 114)) == []


def test_a_condition_that_every_looped_item_passed_becomes_a_test_of_each():
    listing = call("list_issues", {}, tickets(("stale", 0), ("bug", 0), ("stale", 0), ("bug", 1), ("stale", 0)))
    skill = answered("Close the stale issues if they have no comments", listing, *closing(110, 112, 114))
    assert writes(skill, tickets(("stale", 2), ("stale", 0), ("bug", 0))) == [{"number": 111, "state": "closed"}]


def test_a_condition_on_how_many_there_are_governs_the_whole_loop():
    listing = call("list_issues", {}, tickets(*[("a", 0)] * 3))
    skill = answered("If there are more than 2 issues, close all of them", listing, *closing(110, 111, 112))
    assert [len(writes(skill, tickets(*[("a", 0)] * count))) for count in (2, 4)] == [0, 4]


def test_what_must_not_be_there_yet_is_compared_with_its_bind():
    def tags(*names):
        return [{"name": name} for name in names]

    skill = answered(
        "Tag the chart's version unless that tag already exists",
        call("get_chart", {}, {"version": "1.8.3"}),
        call("list_tags", {}, tags("v1.8.1", "v1.8.2")),
        call("create_tag", {"name": "v1.8.3"}),
    )
    assert writes(skill, {"version": "2.0.0"}, tags("v1.8.3")) == [{"name": "v2.0.0"}]
    assert writes(skill, {"version": "2.0.0"}, tags("v2.0.0", "v1.0.0")) == []


@pytest.mark.parametrize(
    ("prompt", "reads"),
    [
        ("If the temperature is above 2, open an issue", [call("get_room", {}, {"people": 4})]),
        ("Open an issue unless one is already open", [call("list_branches", {}, [])]),
        ("Open an issue unless the backup ran", [call("search_users", {"q": "x"}, "No users found.")]),
        ("If errors are above 3, open an issue", [call(f"get_{one}", {}, {"errors": 9}) for one in ("web", "api")]),
    ],
)
def test_a_test_that_the_words_do_not_show_is_not_the_first_answer(prompt, reads):
    [question] = asked("when", prompt, *reads, ALERT)
    assert question.answers[0].kind == "required"
