"""Recordings in the styles of public MCP servers, each accepted unreviewed and replayed on another day's list."""

import json
from datetime import timedelta

import pytest

from tests.compiler.recordings import FRIDAY, accepted, binds, call, questions, reviewed, sent


def rows(*fields):
    return lambda *items: [dict(zip(("id", *fields), item, strict=True)) for item in items]


def blocks(items):
    return "\n".join(json.dumps(item, indent=2) for item in items)


def labelled(**labels):
    return [{"id": key, "labels": [{"name": name} for name in names.split()]} for key, names in labels.items()]


def pods(**states):
    return "NAME     STATUS\n" + "\n".join(f"{name}-7d9     {state}" for name, state in states.items())


def workers(*items):
    return "Found:\n\n" + "\n".join(f"{n}. {name}\n   ID: {key}\n" for n, (name, key) in enumerate(items, 1))


states, stock, due = rows("status"), rows("stock"), rows("due")

# The prompt, the recorded list, the ids that the agent opened, the list three days later, and the ids meant then.
CASES = {
    "a label": (
        "Read the issues labelled bug", labelled(i101="bug ui", i102="docs", i103="p1 bug"), ["i101", "i103"],
        labelled(i201="ui", i202="ui bug"), ["i202"],
    ),
    "a tag": (
        "Show the dashboard tagged oncall", [{"id": "d11", "tags": ["biz"]}, {"id": "d12", "tags": ["it", "oncall"]}],
        ["d12"], [{"id": "d13", "tags": ["oncall"]}, {"id": "d11", "tags": []}], ["d13"],
    ),
    "a bound": (
        "Which have fewer than 10 in stock?", stock(("a11", 4), ("a12", 55), ("a13", 0)), ["a11", "a13"],
        stock(("a11", 10), ("a12", 9), ("a13", None)), ["a12"],
    ),
    "any state but the good one": (
        "See which didn't pass", states(("c11", "success"), ("c12", "failure"), ("c13", "timed_out")), ["c12", "c13"],
        states(("c21", "cancelled"), ("c22", "success")), ["c21"],
    ),
    "two states": (
        "Read the firing and pending ones", states(("c11", "firing"), ("c12", "quiet"), ("c13", "pending")),
        ["c11", "c13"], states(("c21", "muted"), ("c22", "pending")), ["c22"],
    ),
    "trouble that nobody named": (
        "Look into the pipeline", states(("c11", "success"), ("c12", "failed")), ["c12"],
        states(("c21", "failed"), ("c22", "success")), ["c21"],
    ),
    "a green one": (
        "Open the last green build", states(("b12", "SUCCESS"), ("b11", "FAILURE")), ["b12"],
        states(("b14", "FAILURE"), ("b13", "SUCCESS"), ("b12", "SUCCESS")), ["b13"],
    ),
    "the newest, which happened to be bad": (
        "Is the newest OK? If not, why?", states(("b12", "ERROR"), ("b11", "READY")), ["b12"],
        states(("b13", "READY"), ("b12", "ERROR")), ["b13"],
    ),
    "the highest priority, which is the lowest number": (
        "Open the most urgent", rows("priority")(("t11", "P3"), ("t12", "P1")), ["t12"],
        rows("priority")(("t21", "P0"), ("t12", "P1")), ["t21"],
    ),
    "a level": (
        "Who is on level 1?", rows("escalation_level")(("u11", 2), ("u12", 1)), ["u12"],
        rows("escalation_level")(("u13", 1), ("u12", 2)), ["u13"],
    ),
    "due today": (
        "What is due today?", due(("t11", "2026-03-13"), ("t12", "2026-03-16"), ("t13", "2026-03-13")), ["t11", "t13"],
        due(("t11", "2026-03-13"), ("t12", "2026-03-16")), ["t12"],
    ),
    "a time of yesterday": (
        "Open yesterday's", due(("t11", "2026-03-12T08Z"), ("t12", "2026-03-13T08Z"), ("t13", "2026-03-12T09Z")),
        ["t11", "t13"], due(("t21", "2026-03-16T01:00Z"), ("t22", "2026-03-15T23:00Z")), ["t22"],
    ),
    "overdue": (
        "What is overdue?", due(("t11", "2026-03-01"), ("t12", "2026-03-14"), ("t13", "2026-03-12")), ["t11", "t13"],
        due(("t12", "2026-03-14"), ("t14", "2026-03-16"), ("t15", None)), ["t12"],
    ),
    "many were asked for, and one was there": (
        "Which tickets are blocked?", states(("t11", "done"), ("t12", "blocked")), ["t12"],
        states(("t21", "blocked"), ("t22", "blocked"), ("t23", "done")), ["t21", "t22"],
    ),
    "one was asked for, among many": (
        "Look through the issues and open the blocked one", states(("t11", "done"), ("t12", "blocked")), ["t12"],
        states(("t21", "blocked"), ("t23", "done")), ["t21"],
    ),
    "a block an item": (
        "Open every running one", blocks(states(("k11", "running"), ("k12", "exited"), ("k13", "running"))),
        ["k11", "k13"], blocks(states(("k21", "running"))), ["k21"],
    ),
    "a block an item, and only one": (
        "Open every issue", blocks(states(("k11", "open"))), ["k11"],
        blocks(states(("k21", "open"), ("k22", "open"))), ["k21", "k22"],
    ),
    "a block an item, and none later": (
        "Open every issue", blocks(states(("k11", "open"), ("k12", "open"))), ["k11", "k12"], "", [],
    ),
    "rows that are not healthy": (
        "Get the pods that aren't healthy", pods(api="Running", web="Error", db="Running", job="Pending"),
        ["web-7d9", "job-7d9"], pods(api="Evicted", web="Running"), ["api-7d9"],
    ),
    "a numbered record": (
        "Check the gateway in production",
        workers(("gateway (staging)", "7f3a9c21"), ("gateway (production)", "99ab01cd")), ["99ab01cd"],
        workers(("mail (production)", "1111aaaa"), ("db", "2222bbbb"), ("gateway (production)", "3333cccc")),
        ["3333cccc"],
    ),
    "a Markdown record": (
        "Open the Roadmap", "## Home\n- **ID**: 65f1a2b3\n\n## Roadmap\n- **ID**: 65f1ffee\n", ["65f1ffee"],
        "## Roadmap\n- **ID**: 77aa88bb\n\n## Home\n- **ID**: 65f1a2b3\n", ["77aa88bb"],
    ),
    "a short id in a link": (
        "Open the top error", "# Results\n\n## 1. [WEB-4F](https://s.test/issues/WEB-4F)\n", ["WEB-4F"],
        "# Results [cached]\n\n## 1. [API-12](https://s.test/issues/API-12)\n", ["API-12"],
    ),
    "a small number in a Python repr": (
        "Which is the top issue?", "[{'issue_id': 482, 'sum': Decimal('9.5')}]", [482],
        "[{'issue_id': 7, 'sum': Decimal('482')}]", [7],
    ),
    "a column of a CSV that some rows leave empty": (
        "Read the threads", "Msg,Thread\n1773310000.000100,1773310000.000100\n1773312000.000200,\n"
        "1773315000.000300,1773315000.000300\n", ["1773310000.000100", "1773315000.000300"],
        "Msg,Thread\n1773610000.000100,\n1773612000.000200,1773612000.000200\n", ["1773612000.000200"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_items_meant_are_opened_on_another_day(case):
    prompt, today, opened, later, meant = CASES[case]
    compile_it = reviewed if case == "trouble that nobody named" else accepted
    skill = compile_it(prompt, call("list_issues", {}, today), *(call("get_issue", {"id": one}) for one in opened))
    assert [args["id"] for args in sent(skill, today)[1:]] == opened
    assert [args["id"] for args in sent(skill, later, at=FRIDAY + timedelta(days=3))[1:]] == meant, binds(skill)


def test_a_tools_name_says_which_source_it_wants():
    sources = rows("name", "isDefault")(("P8E80F9A", "Loki", False), ("PBFA97CF", "Prometheus", True))
    asks = call("query_prometheus", {"datasourceUid": "PBFA97CF"}), call("query_loki", {"datasourceUid": "P8E80F9A"})
    assert binds(accepted("Any errors?", call("list_datasources", {}, sources), *asks)) == [
        'datasource_uid = json[?@.name == "Prometheus"].id',
        'loki_datasource_uid = json[?@.name == "Loki"].id',
    ]


def test_the_next_page_starts_after_the_last_item():
    first = call("list_payments", {}, {"data": [{"id": "pi_3Oa1"}, {"id": "pi_3Oz9"}]})
    skill = accepted("List them", first, call("list_payments", {"starting_after": "pi_3Oz9"}))
    assert skill.steps[0].bullet("pages").value == "cursor = json.data[-1].id"


def test_a_button_is_found_by_its_role_and_its_name_together():
    page = '- button "{}" [ref=e1]\n- link "Search" [ref=e2]\n- button "{}" [ref=e3]\n'
    click = call("browser_click", {"element": "Search button", "ref": "e3"})
    skill = accepted("Try it", call("browser_snapshot", {}, page.format("Help", "Search")), click)
    assert sent(skill, page.format("Search", "Help"))[1]["ref"] == "e1"


def test_names_say_what_the_value_is():
    skill = accepted(
        "Check the active sprint",
        call("list_workflow_runs", {}, {"workflow_runs": [{"id": 9912003}]}),
        call("get_sprints_from_board", {"run_id": 9912003}, states((230, "closed"), (231, "active"))),
        call("search", {"jql": "sprint = 231"}),
    )
    assert skill.names == {"run_id", "sprint_id"}


def test_two_loops_over_one_list_share_their_names():
    reads = [call(tool, {"number": n}) for n in (87, 91) for tool in ("get_pull", "get_pull_diff")]
    skill = accepted("Review them", call("list_pulls", {}, [{"number": 87}, {"number": 91}]), *reads)
    assert [(step.each.item, step.each.items) for step in skill.steps[1:]] == [("pull", "pulls")] * 2


def test_options_are_not_asked_about():
    args = {"timeZone": "America/New_York", "calendarId": "primary", "tokens": 5000}
    assert questions("What is on? I am in America/New_York.", call("list_events", args)) == []


@pytest.mark.parametrize(
    ("said", "args", "title"),
    [
        ("I'll read both.", {"method": "get_diff"}, "Run SQL: get_diff"),
        ("Let me open PLAT-12.", {"id": "PLAT-12"}, "Run SQL"),
        ("", {"sql": "select *\nfrom shop.orders"}, "Run SQL: orders"),
        ("Let me count the orders.", {}, "Count the orders"),
    ],
)
def test_a_title_stands_by_itself_and_holds_no_value_of_the_day(said, args, title):
    assert accepted("Go", call("run_sql", args, said=said)).step(1).title == title


def test_the_only_hit_of_a_search_is_not_held_to_its_name():
    search = call("search_customers", {"email": "jo@x.test"}, [{"id": "cus_9f3k", "name": "Jo"}])
    skill = accepted("Find jo@x.test", search, call("get_customer", {"id": "cus_9f3k"}))
    assert sent(skill, [{"id": "cus_2", "name": "Kim"}], email="kim@x.test")[1] == {"id": "cus_2"}
