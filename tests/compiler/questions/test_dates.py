from datetime import UTC, datetime, timedelta

import pytest

from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.recordings import FRIDAY, accepted, binds, call, get, questions, sent

MONDAY = datetime(2026, 3, 16, 9, 23, 7, tzinfo=UTC)
MIDNIGHT = int(datetime(2026, 3, 12, tzinfo=UTC).timestamp())
NOW = int(FRIDAY.timestamp())


@pytest.mark.parametrize(
    ("prompt", "value", "written"),
    [
        ("", "2026-03-13", "{{today}}"),
        ("", "updated:>=2026-03-06 is:open", "updated:>={{today-7d}} is:open"),
        ("", "2026-04-12", "{{today+30d}}"),
        ("", "2026-03-12T00:00:00Z", "{{today-1d}}T00:00:00Z"),
        ("", "2026-03-12T23:59:59.999Z", "{{today-1d}}T23:59:59.999Z"),
        ("", "2026-03-12 00:00:00", "{{today-1d}} 00:00:00"),
        ("Book it for tomorrow", "2026-03-14T09:30:00", "{{today+1d}}T09:30:00"),
        ("", "2026-03-13T07:23:02Z", "{{now-2h}}"),
        ("", "2026-03-13T09:08:07Z", "{{now-15m}}"),
        ("", "2026-03-13T09:23:00Z", "{{now}}"),
        ("Errors of the last 24 hours", "2026-03-12T09:00:00Z", "{{now-24h}}"),
        ("", "2026-03-06T09:23:05.120Z", "{{now-7d|date}}T{{now-7d|time}}.000Z"),
        ("", MIDNIGHT, "{{today-1d|unix}}"),
        ("", str(MIDNIGHT), "{{today-1d|unix|text}}"),
        ("", f"{MIDNIGHT}.000000", "{{today-1d|unix}}.000000"),
        ("", MIDNIGHT * 1000, "{{today-1d|unix_ms}}"),
        ("", (NOW - 3600) * 1000 + 412, "{{now-1h|unix_ms}}"),
        ("This week so far", "2026-03-09", "{{week_start}}"),
        ("The last 4 days", "2026-03-09", "{{today-4d}}"),
        ("Last week", "2026-03-02..2026-03-08", "{{week_start-1w}}..{{week_start-1w+6d}}"),
        ("Month to date", "2026-03-01..2026-03-13", "{{month_start}}..{{today}}"),
        ("Last month", "2026-02-01..2026-02-28", "{{month_start-1mo}}..{{month_start-1d}}"),
        ("", "after:2026/03/06", "after:{{today-7d|slashed}}"),
        ("", "events_20260312", "events_{{today-1d|compact}}"),
        ("Last month's bill", "2026-02", "{{month_start-1mo|month}}"),
        ("", f"{MIDNIGHT}000000000", "{{today-1d|unix_ms}}000000"),
    ],
)
def test_a_date_becomes_relative_to_its_call(prompt, value, written):
    assert accepted(prompt, call("search", {"since": value})).step(1).args == {"since": written}


@pytest.mark.parametrize(
    ("prompt", "written"),
    [
        ("Last week's numbers", ["{{week_start-1w}}", "{{week_start}}"]),
        ("The past 7 days", ["{{today-7d}}", "{{today}}"]),
    ],
)
def test_on_a_monday_the_words_tell_a_week_from_seven_days(prompt, written):
    skill = accepted(prompt, call("get_report", {"from": "2026-03-09", "to": "2026-03-16"}), at=MONDAY)
    assert list(skill.step(1).args.values()) == written


def test_each_date_counts_from_its_own_call():
    later = call("get_b", {"day": "2026-03-13"}, at=FRIDAY + timedelta(days=1))
    skill = accepted("", call("get_a", {"day": "2026-03-13"}), later)
    assert [step.args["day"] for step in skill.steps] == ["{{today}}", "{{today-1d}}"]


def test_an_escaped_time_in_a_url_stays_escaped():
    skill = accepted("", get("https://x.test/e?since=2026-03-12T00%3A00%3A00Z&q=created%3A%3E2026-03-06"))
    [made] = sent(skill, at=MONDAY)
    assert made["url"] == "https://x.test/e?since=2026-03-15T00%3A00%3A00Z&q=created%3A%3E2026-03-09"


def test_a_named_zone_keeps_midnight_when_the_clocks_change():
    skill = accepted("", call("list_events", {"from": "2026-03-13T00:00:00+01:00", "timeZone": "Europe/Berlin"}))
    assert sent(skill, at=datetime(2026, 4, 1, 22, 30, tzinfo=UTC))[0]["from"] == "2026-04-02T00:00:00+02:00"


def test_an_offset_decides_which_day_it_is():
    skill = accepted(
        "Today", call("list_events", {"from": "2026-03-13T00:00:00-08:00"}), at=FRIDAY + timedelta(hours=16)
    )
    assert sent(skill, at=datetime(2026, 3, 20, 18, tzinfo=UTC))[0]["from"] == "2026-03-20T00:00:00-08:00"


def test_a_date_that_a_result_merely_holds_is_not_bound():
    skill = accepted("", call("get_status", {}, {"checked": "2026-03-12"}), call("search", {"since": "2026-03-12"}))
    assert (binds(skill), skill.step(2).args) == ([], {"since": "{{today-1d}}"})


@pytest.mark.parametrize(("key", "value"), [("start_date", "2026-03-02"), ("published_at", "2026-03-04T14:02:51Z")])
def test_a_date_that_a_result_gave_is_bound(key, value):
    skill = accepted("", call("get_sprint", {}, {key: value}), call("search", {"query": f"updated:>{value}"}))
    assert sent(skill, {key: "2027-01-01"})[1] == {"query": "updated:>2027-01-01"}


def test_a_message_timestamp_is_an_id():
    ts = f"{NOW - 500}.004100"
    skill = accepted(
        "Read the latest thread", call("get_history", {}, [{"ts": ts}]), call("get_replies", {"thread_ts": ts})
    )
    assert sent(skill, [{"ts": "1.2"}])[1] == {"thread_ts": "1.2"}


def test_a_date_spelled_out_in_the_prompt_is_an_input():
    skill = accepted("Everything since 2026-03-01", call("search", {"since": "2026-03-01"}))
    assert sent(skill, at=MONDAY + timedelta(days=90)) == [{"since": "2026-03-01"}]


def test_since_the_last_run_is_offered_when_the_prompt_says_so():
    [question] = questions("What is new since the last run?", call("search", {"since": "2026-03-12T08:11:40Z"}))
    assert question.answers[1].fills == ("{{last_success}}",)


@pytest.mark.parametrize("args", [{"api_version": "2022-11-28"}, {"phone": "2125550147"}, {"day": "2026-13-45"}])
def test_what_only_looks_like_a_date_is_not_asked_about(args):
    assert [question for question in questions("", call("search", args)) if question.kind == "date"] == []


def test_a_layout_that_no_hole_writes_stays_an_open_question():
    [question] = questions("", call("search_mail", {"q": "after:06.03.2026"}))
    assert (question.kind, question.suggestion) == ("date", None)


@pytest.mark.parametrize(
    ("prompt", "recorded", "later"),
    [
        ("Revenue for Q4", ("2025-10-01", "2025-12-31"), ("2026-04-01", "2026-06-30")),
        ("This year's revenue so far", ("2026-01-01", "2026-03-13"), ("2026-01-01", "2026-07-15")),
        ("Last year's revenue", ("2025-01-01", "2025-12-31"), ("2025-01-01", "2025-12-31")),
        ("Last week's revenue", ("2026-03-01", "2026-03-07"), ("2026-07-05", "2026-07-11")),
    ],
)
def test_quarters_years_and_sunday_weeks_keep_their_bounds(prompt, recorded, later):
    skill = accepted(prompt, call("get_revenue", dict(zip(("from", "to"), recorded, strict=True))))
    assert tuple(sent(skill, at=datetime(2026, 7, 15, 12, tzinfo=UTC))[0].values()) == later


def test_both_ends_of_a_day_follow_the_clocks_change():
    day = {"from": "2026-03-13T00:00:00+01:00", "to": "2026-03-13T23:59:59+01:00"}
    skill = accepted("Today's events in Europe/Berlin", call("list_events", day))
    assert sent(skill, at=datetime(2026, 3, 29, 12, tzinfo=UTC)) == [
        {"from": "2026-03-29T00:00:00+01:00", "to": "2026-03-29T23:59:59+02:00"}
    ]


@pytest.mark.parametrize("args", [{"account": 1773382222}, {"phone": "1773381111"}, {"sku": "20260307"}])
def test_digits_that_only_look_like_a_date_are_left_to_a_person(args):
    skill = accepted("Look it up", call("get_thing", args))
    assert skill.step(1).args == args
    assert [question.kind for question in open_questions(skill, None)] == ["date"]
