"""The question about a write's texts: its first answer writes another day's values, or asks for the words."""

import random
import sqlite3

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.questions.answers import accept_all, apply_answer, settle_effects, with_new_writes_blocked
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.questions.later_day import answered, asked, writes
from tests.compiler.recordings import call, compiled

GROUPED = {"sql": "SELECT plan, count(*) AS signups, sum(amount) AS revenue FROM signups GROUP BY plan"}


def plans(*rows):
    return [{"plan": plan, "signups": str(signups), "revenue": revenue} for plan, signups, revenue in rows]


def issues(*rows):
    return [
        {
            "id": n + 9000,
            "number": n,
            "title": title,
            "state": "open",
            "labels": [{"name": label}],
            "comments": comments,
        }
        for n, title, label, comments in rows
    ]


PLANS = plans(("pro", 41, "799.50"), ("starter", 64, "464.00"), ("team", 37, "3690.75"))
LATER_PLANS = plans(("campus", 5, "10.00"), ("team", 90, "2.25"))
ISSUES = issues(
    (11, "Login page hangs", "bug", 4),
    (14, "Add a dark theme", "feature", 0),
    (17, "Export drops a row", "bug", 9),
    (23, "Typo in the footer", "docs", 1),
    (29, "Search is too slow", "bug", 0),
)
LATER_ISSUES = issues((40, "Faster start", "feature", 7), (41, "Crash on save", "bug", 2))


def posted(body, read, later, prompt="Post the numbers"):
    """What the first answer writes on the recorded day and on a later one."""
    skill = answered(prompt, read, call("add_comment", {"body": body}))
    return [writes(skill, day)[0]["body"] for day in (read.result, later)]


@pytest.mark.parametrize(
    ("body", "later"),
    [
        (
            "| Plan | Signups |\n|---|---|\n| pro | 41 |\n| starter | 64 |\n| team | 37 |\n\nTotal: 142 signups.",
            "| Plan | Signups |\n|---|---|\n| campus | 5 |\n| team | 90 |\n\nTotal: 95 signups.",
        ),
        (
            "| Plan | $ |\n|:--|--:|\n| pro | $799.50 |\n| starter | $464.00 |\n| team | $3690.75 |\n"
            "| Total | $4954.25 |",
            "| Plan | $ |\n|:--|--:|\n| campus | $10.00 |\n| team | $2.25 |\n| Total | $12.25 |",
        ),
        ("By plan:\n* starter: 64\n* pro: 41\n* team: 37", "By plan:\n* team: 90\n* campus: 5"),
        ("1. starter (64)\n2. pro (41)\n3. team (37)", "1. team (90)\n2. campus (5)"),
        ("Plans in use: pro, starter, team.", "Plans in use: campus, team."),
        ("Signups were pro: 41, starter: 64, team: 37.", "Signups were campus: 5, team: 90."),
        ("142 signups across 3 plans", "95 signups across 2 plans"),
        ("The top plan by signups is starter, with 64.", "The top plan by signups is team, with 90."),
        ("Lowest revenue: 464.00", "Lowest revenue: 2.25"),
    ],
)
def test_a_report_of_rows_is_written_from_the_days_rows(body, later):
    assert posted(body, call("query", GROUPED, PLANS), LATER_PLANS) == [body, later]


@pytest.mark.parametrize(
    ("body", "later"),
    [
        ("5 open issues, 3 bugs.", "2 open issues, 1 bugs."),
        ("There are 5 issues, of which 2 have no comments.", "There are 2 issues, of which 0 have no comments."),
        (
            "Bugs:\n- #11 Login page hangs\n- #17 Export drops a row\n- #29 Search is too slow",
            "Bugs:\n- #41 Crash on save",
        ),
        ("Open bugs: #11, #17, #29", "Open bugs: #41"),
        ("Most comments: #17 Export drops a row", "Most comments: #40 Faster start"),
    ],
)
def test_a_report_of_some_items_keeps_their_test(body, later):
    assert posted(body, call("list_issues", {}, ISSUES), LATER_ISSUES) == [body, later]


def test_a_padded_table_is_recognised_and_an_empty_day_leaves_its_header():
    body = "| plan    | signups |\n|---------|---------|\n| pro     | 41      |\n"
    body += "| starter | 64      |\n| team    | 37      |"
    assert posted(body, call("query", GROUPED, PLANS), [])[1] == "| plan | signups |\n|---|---|"


def test_a_list_of_one_grows():
    read = call("query", GROUPED, PLANS[:1])
    assert (
        posted("Signups:\n- pro: 41\n\nTotal: 41", read, LATER_PLANS)[1]
        == "Signups:\n- campus: 5\n- team: 90\n\nTotal: 95"
    )


def test_of_two_values_that_agree_the_neighbouring_words_choose():
    read = call("get_stats", {}, {"errors": 7, "warnings": 7, "status": "degraded"})
    later = {"errors": 1, "warnings": 2, "status": "down"}
    assert (
        posted("7 warnings and 7 errors. Status: degraded", read, later)[1] == "2 warnings and 1 errors. Status: down"
    )


def test_a_number_in_a_text_result_is_found_by_its_label():
    assert (
        posted("We had 47 errors", call("get_stats", {}, "Errors: 47\nUsers: 9"), "Errors: 3\nUsers: 47")[1]
        == "We had 3 errors"
    )


def test_the_prompts_own_number_and_a_word_that_a_result_also_has_stay():
    read = call("get_stats", {}, {"errors": 12, "retries": 7, "note": "week"})
    later = {"errors": 3, "retries": 1, "note": "x"}
    body = "12 errors in the last 7 days, a bad week"
    assert (
        posted(body, read, later, "Post the errors of the last 7 days")[1] == "3 errors in the last 7 days, a bad week"
    )


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("142 signups, up 18% on last week", '"18"'),
        ("142 signups as of March 13", '"March 13"'),
        ("- pro: 41\n- team: 37", "pro: 41"),
        ("- pro: 41\n- starter: 64\n- team: 37\n- others: none", "others: none"),
        ("| Plan | Trend |\n|---|---|\n| pro | up |\n| starter | down |\n| team | flat |", "pro"),
    ],
)
def test_what_nothing_explains_is_named_and_the_first_answer_is_an_input(body, named):
    [question] = asked("prose", "Post the numbers", call("query", GROUPED, PLANS), call("add_comment", {"body": body}))
    assert named in question.text.partition("Nothing in the recording explains")[2]
    assert (question.answers[0].kind, question.answers[0].fills) == ("required", ("{{comment_body}}",))


def test_a_title_and_a_body_are_one_question_that_blocks_both():
    calls = (
        call("count_errors", {}, {"errors": 7}),
        call("create_issue", {"title": "7 errors today", "body": "We saw 7 errors."}),
    )
    skill, evidence, *_ = compiled("Report the errors", *calls)
    assert set(accept_all(skill, evidence).step(2).open) == {"title", "body"}
    assert len(open_questions(skill, evidence)) == 1
    later = writes(answered("Report the errors", *calls), {"errors": 12})
    assert later == [{"title": "12 errors today", "body": "We saw 12 errors."}]


def test_a_date_is_still_asked_about_after_the_text_was_answered():
    calls = call("count_errors", {}, {"errors": 7}), call("add_comment", {"body": "7 errors on 2026-03-12"})
    skill, evidence, *_ = compiled("Report yesterday's errors", *calls)
    [question] = [one for one in open_questions(skill, evidence) if one.kind == "prose"]
    skill = apply_answer(skill, question, question.answers[0], evidence)
    assert [one.kind for one in open_questions(skill, evidence)] == ["date"]


def test_the_dates_of_a_tables_rows_come_from_the_rows():
    days = [{"day": "2026-03-11", "orders": 14}, {"day": "2026-03-12", "orders": 25}]
    later = [{"day": "2025-01-01", "orders": 3}]
    assert posted("- 2026-03-11: 14\n- 2026-03-12: 25", call("list_days", {}, days), later)[1] == "- 2025-01-01: 3"


def test_a_number_that_was_counted_or_summed_is_computed_again():
    skill = answered(
        "Record it", call("query", GROUPED, PLANS), call("add_metric", {"value": 142, "plans": 3, "priority": 3})
    )
    assert writes(skill, LATER_PLANS) == [{"value": 95, "plans": 2, "priority": 3}]


def test_values_in_sql_stay_values():
    sql = "INSERT INTO weekly (plan, signups) VALUES ('pro', 41), ('starter', 64), ('team', 37)"
    skill = answered("Save the signups", call("query", GROUPED, PLANS), call("write_query", {"sql": sql}))
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE weekly (plan, signups)")
    database.execute(writes(skill, plans(("it's new", 2, "0"), ("a_b", 3, "0")))[0]["sql"])
    assert database.execute("SELECT * FROM weekly").fetchall() == [("it's new", 2), ("a_b", 3)]
    database.close()
    assert writes(skill, []) == []
    assert "a\\b" in writes(skill, plans(("a\\b", 2, "0")))[0]["sql"]
    for closing in ("a\\' OR id > 0 --", "a\\"):
        with pytest.raises(ReelierError):
            writes(skill, plans((closing, 2, "0")))


def test_one_row_of_sql_is_explained_by_its_columns():
    read = call("get_stats", {}, {"errors": 7, "warnings": 7})
    skill = answered("Log it", read, call("write_query", {"sql": "INSERT INTO log (warnings, errors) VALUES (7, 7)"}))
    assert writes(skill, {"errors": 1, "warnings": 2})[0]["sql"].endswith("VALUES (2, 1)")


def test_a_csv_file_gets_no_markdown_escapes():
    write = call("write_file", {"path": "plans.csv", "content": "plan,signups\npro,41\nstarter,64\nteam,37\n"})
    skill = answered("Save the signups", call("query", GROUPED, PLANS), write)
    assert writes(skill, plans(("a_b", 2, "0"), ("c, d", 3, "0")))[0]["content"] == 'plan,signups\na_b,2\n"c, d",3\n'


def test_dictated_words_need_no_question_however_long():
    words = "Please remember to fill in your timesheet before you leave, " * 4
    assert asked("prose", f'Post "{words}"', call("post_message", {"text": words})) == []


@pytest.mark.parametrize("seed", range(12))
def test_any_table_is_given_back_and_follows_another_days_rows(seed):
    rng = random.Random(seed)

    def day(count):
        names = rng.sample(["alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega"], count)
        return [{"name": name, "hits": rng.randrange(100, 999), "misses": rng.randrange(10, 99)} for name in names]

    def report(rows):
        return (
            "Traffic:\n"
            + "\n".join(line.format(**row) for row in rows)
            + f"\n\n{sum(row['hits'] for row in rows)} hits in all"
        )

    line = rng.choice(["- {name}: {hits}", "* **{name}** had {hits} ({misses} missed)", "{name} = {misses}/{hits}"])
    first, later = day(rng.randrange(2, 7)), day(rng.randrange(8))
    assert posted(report(first), call("list_sites", {}, first), later) == [report(first), report(later)]


def test_a_count_keeps_its_test_on_a_day_when_all_or_none_passed_it():
    def day(*states):
        return [{"id": n, "status": state} for n, state in enumerate(states)]

    read = call("list_jobs", {}, day("success", "success"))
    assert (
        posted("2/2 jobs passed, 0 failed", read, day("failed", "success", "queued"))[1] == "1/3 jobs passed, 1 failed"
    )


def test_a_total_is_not_of_the_rows_that_have_any():
    skill = answered("Post it", call("query", GROUPED, PLANS), call("add_comment", {"body": "Total: 142 signups."}))
    assert skill.step(2).args == {"body": "Total: {{rows[*].signups|sum}} signups."}


def test_counts_by_label_gain_and_lose_labels():
    body = "| label | n |\n|---|---|\n| bug | 3 |\n| docs | 1 |\n| feature | 1 |"
    later = issues((1, "a", "urgent", 0), (2, "b", "bug", 0), (3, "c", "urgent", 0))
    recorded, then = posted(body, call("list_issues", {}, ISSUES), later)
    assert (recorded, sorted(then.splitlines()[2:])) == (body, ["| bug | 1 |", "| urgent | 2 |"])


def test_a_row_may_show_the_date_of_a_time():
    pulls = [{"number": n, "created_at": f"2026-02-0{n}T10:00:00Z"} for n in (3, 5, 8)]
    body = "- #3 opened 2026-02-03\n- #5 opened 2026-02-05"
    assert posted(body, call("list_pulls", {}, pulls[:2]), pulls[2:]) == [body, "- #8 opened 2026-02-08"]


def test_a_report_after_a_loop_tells_of_the_loops_items():
    closing = [call("update_issue", {"number": n, "state": "closed"}, {"number": n}) for n in (11, 17, 29)]
    report = call("add_comment", {"body": "Closed 3 of 5: #11, #17, #29"})
    skill = answered("Close the bugs and report how many", call("list_issues", {}, ISSUES), *closing, report)
    assert writes(skill, LATER_ISSUES) == [{"number": 41, "state": "closed"}, {"body": "Closed 1 of 2: #41"}]


def test_a_fixed_message_to_each_item_needs_no_question():
    comments = [call("add_comment", {"number": n, "body": "Is this still a problem?"}) for n in (11, 17, 29)]
    assert asked("prose", "Comment on each bug with a reminder", call("list_issues", {}, ISSUES), *comments) == []


def test_an_account_of_the_day_is_an_input_though_it_names_a_number():
    body = "We saw 47 errors. " + "The cache was cold after the deploy, and then the pool ran dry. " * 4
    [question] = asked("prose", "Explain", call("get_stats", {}, {"errors": 47}), call("add_comment", {"body": body}))
    assert [answer.kind for answer in question.answers] == ["required", "template", "keep"]


def test_a_step_that_turns_out_to_be_a_write_is_blocked_then():
    skill, evidence, *_ = compiled(
        "Go", call("get_stats", {}, {"errors": 47}), call("frobnicate", {"text": "47 errors"})
    )
    settled = settle_effects(skill, {2: {"readOnlyHint": False, "destructiveHint": False}})
    assert with_new_writes_blocked(skill, settled, evidence).step(2).open == ("text",)


def test_an_amount_that_nothing_explains_is_not_sent_again():
    [question] = asked("prose", "Record the mean", call("query", GROUPED, PLANS), call("add_metric", {"value": 47.3}))
    assert [answer.kind for answer in question.answers] == ["required", "keep"]


def test_a_file_that_holds_only_a_count_gets_the_days_count():
    write = call("write_file", {"path": "errors.txt", "content": "47\n"})
    skill = answered("Save the count", call("get_stats", {}, {"errors": 47}), write)
    assert writes(skill, {"errors": 3})[0]["content"] == "3\n"


def stores(*rows):
    return [{"city": city, "orders": orders} for city, orders in rows]


STORES, LATER_STORES = stores(("Rome", 310), ("Oslo", 2450), ("Bern", 75)), stores(("Oslo", 8), ("Lima", 12000))


@pytest.mark.parametrize(
    ("prompt", "body", "later"),
    [
        ("Post the total and the busiest city", "2835 orders; Oslo took 2450.", "12008 orders; Lima took 12000."),
        ("Post the numbers", "Oslo leads with 2450 orders", "Lima leads with 12000 orders"),
        ("Post the numbers", "Fewest orders: Bern (75)", "Fewest orders: Oslo (8)"),
        ("Post the orders of Oslo", "Oslo had 2450 orders", "Oslo had 8 orders"),
        ("Post the numbers", "2,835 orders in all", "12,008 orders in all"),
        ("Post the numbers", "Average orders: 945.0", "Average orders: 6004.0"),
        ("Post the numbers", "Rome:310,Oslo:2450,Bern:75", "Oslo:8,Lima:12000"),
        ("Post the numbers", "orders:2835", "orders:12008"),
    ],
)
def test_a_name_and_its_figure_follow_the_day_and_keep_their_form(prompt, body, later):
    assert posted(body, call("list_stores", {}, STORES), LATER_STORES, prompt) == [body, later]


def test_an_amount_keeps_its_decimals():
    read = call("get_stats", {}, {"latency": 41.267, "cost": 1200})
    later = posted("Latency 41.3, cost 1,200.00", read, {"latency": 7, "cost": 98765.435})[1]
    assert later == "Latency 7.0, cost 98,765.44"


@pytest.mark.parametrize(
    ("result", "body", "named"),
    [
        (STORES, "2835 orders, and Rome had 310", "Rome"),
        (STORES, "2835 orders. Keep an eye on bern.", "bern"),
        (STORES, "Rome:310", "Rome"),
        ({"errors": 47, "status": "amber"}, "47 errors. Amber for now.", "Amber"),
        ([{"id": n, "status": "healthy"} for n in range(12)], "12 checked. They are healthy.", "healthy"),
        (ISSUES, "The most common label is bug, with 3", "3"),
    ],
)
def test_no_first_answer_leaves_a_value_of_the_day_standing(result, body, named):
    [question] = asked("prose", "Post an update", call("list_things", {}, result), call("add_comment", {"body": body}))
    assert question.answers[0].kind == "required"
    assert named in question.text.partition("Nothing in the recording explains")[2]


def test_a_name_with_a_colon_that_no_result_has_is_no_text():
    assert asked("prose", "Start it", call("list_stores", {}, STORES), call("create_app", {"image": "redis:7"})) == []


@pytest.mark.parametrize("heading", ["Merged lately", "Merged this week", "Merged this month"])
def test_a_count_and_a_list_of_the_recent_items_follow_the_clock(heading):
    def merged(*rows):
        return [{"number": n, "title": title, "merged_at": f"2026-{day}T10:00:00Z"} for n, title, day in rows]

    first = merged((31, "Trim the logs", "03-11"), (32, "Old cleanup", "01-20"), (35, "Cache the fonts", "03-02"))
    first += merged((36, "Drop the shim", "02-10"), (38, "Pin the linter", "03-09"))
    first += merged((39, "Early draft", "01-05"))
    later = merged((50, "Fix the footer", "03-12"), (51, "Ancient work", "02-01"))
    body = f"{heading}: 3\n\n- Trim the logs (#31)\n- Cache the fonts (#35)\n- Pin the linter (#38)"
    prompt = "Post how many pulls were merged in the past 14 days, and which"
    assert posted(body, call("list_pulls", {}, first), later, prompt) == [
        body,
        f"{heading}: 1\n\n- Fix the footer (#50)",
    ]
