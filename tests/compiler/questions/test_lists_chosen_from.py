"""One item taken from a JSON list: tomorrow's replay must take the one that the task means."""

import pytest

from tests.compiler.recordings import accepted, binds, call, questions, reviewed, sent


def rows(keys, *items):
    return [dict(zip(keys.split(), item, strict=True)) for item in items]


CASES = {
    "named in the prompt": (
        "Show the Platform team's sprint", "",
        {"teams": rows("id name", ("t-81", "Mobile"), ("t-17", "Platform"))}, ("team_id", "t-17"),
        {"teams": rows("id name", ("t-90", "Platform"), ("t-81", "Mobile"), ("t-3", "Web"))}, "t-90",
    ),
    "named, and first by chance": (
        "Summarise the latest messages in #deploys", "",
        {"ok": True, "channels": rows("id name", ("C04AB12XY", "deploys"), ("C09ZZ81QQ", "random"))},
        ("channel", "C04AB12XY"),
        {"ok": True, "channels": rows("id name", ("C09ZZ81QQ", "random"), ("C11NEW77A", "deploys"))}, "C11NEW77A",
    ),
    "named by the agent alone": (
        "How is our queue doing?", "I'll look at the Billing one.",
        rows("id name", (41, "Search"), (42, "Billing"), (43, "Mail")), ("queue_id", 42),
        rows("id name", (52, "Billing"), (53, "Mail")), 52,
    ),
    "a first name": (
        "What is Alice working on?", "",
        rows("accountId displayName", ("5b10a2", "Bob Roy"), ("7c44f9", "Alice Chen")), ("assignee", "7c44f9"),
        rows("accountId displayName", ("8d55e1", "Alice Chen"), ("5b10a2", "Bob Roy")), "8d55e1",
    ),
    "the top one, whose title the agent repeats": (
        "Look at the top ticket", "The top one is Login fails. Let me open it.",
        {"issues": rows("key title", ("PLAT-12", "Login fails"), ("PLAT-9", "Slow search"))}, ("key", "PLAT-12"),
        {"issues": rows("key title", ("PLAT-20", "Disk full"), ("PLAT-12", "Login fails"))}, "PLAT-20",
    ),
    "the active one": (
        "How is the current sprint going?", "Sprint 42 is the one.",
        {"values": rows("id name state", (7, "Sprint 41", "closed"), (8, "Sprint 42", "active"), (9, "S", "future"))},
        ("sprintId", 8),
        {"values": rows("id name state", (9, "Sprint 43", "active"), (8, "Sprint 42", "closed"))}, 9,
    ),
    "a word of a file's path, in a field that is no name": (
        "Read the coverage of that build", "",
        rows("uri bytes", ("ci/b-71f2/junit.xml", 910), ("ci/b-71f2/coverage.xml", 88), ("ci/b-71f2/log.txt", 5)),
        ("uri", "ci/b-71f2/coverage.xml"),
        rows("uri bytes", ("ci/b-03aa/coverage.xml", 91), ("ci/b-03aa/junit.xml", 900)), "ci/b-03aa/coverage.xml",
    ),
    "a flag": (
        "Check the deployment", "",
        rows("id is_current", ("dpl_7a1x", False), ("dpl_9k2m", True), ("dpl_1b3c", False)), ("id", "dpl_9k2m"),
        rows("id is_current", ("dpl_0z0z", True), ("dpl_9k2m", False)), "dpl_0z0z",
    ),
    "the latest that failed": (
        "Why did the latest failing run break?", "",
        {"runs": rows("id conclusion", (9003, "success"), (9002, "failure"), (9001, "failure"))}, ("run_id", 9002),
        {"runs": rows("id conclusion", (9006, "success"), (9005, "success"), (9004, "failure"))}, 9004,
    ),
    "the newest of an unordered list": (
        "Check the newest backup", "",
        rows("id created", ("b-201", "2026-03-11"), ("b-377", "2026-03-13"), ("b-118", "2026-03-12")), ("id", "b-377"),
        rows("id created", ("b-377", "2026-03-13"), ("b-118", "2026-03-12"), ("b-950", "2026-03-14")), "b-950",
    ),
    "the one with most of something": (
        "Open the issue with the most events", "",
        rows("id events users", (4411, 90, 2), (4412, 12, 7)), ("issue_id", 4411),
        rows("id events users", (4412, 13, 9), (4420, 300, 1), (4411, 91, 2)), 4420,
    ),
    "the last": (
        "Show the latest release", "",
        {"versions": ["1.2.0", "1.3.0", "1.4.1"]}, ("version", "1.4.1"),
        {"versions": ["1.2.0", "1.3.0", "1.4.1", "1.5.0"]}, "1.5.0",
    ),
    "a nested field": (
        "Review the pull request by octocat", "",
        rows("number user", (311, {"login": "hubot"}), (309, {"login": "octocat"})), ("pull_number", 309),
        rows("number user", (320, {"login": "octocat"}), (311, {"login": "hubot"})), 320,
    ),
    "two conditions": (
        "Find the last successful production deploy", "",
        rows("id env status", (31, "staging", "success"), (30, "production", "error"), (29, "production", "success")),
        ("deploy_id", 29),
        rows("id env status", (35, "staging", "success"), (34, "production", "success"), (29, "production", "success")),
        34,
    ),
    "an absent value": (
        "Open the first unassigned ticket", "",
        rows("id assignee", (1201, "kim"), (1202, None), (1203, None)), ("ticket_id", 1202),
        rows("id assignee", (1202, "kim"), (1203, "lee"), (1204, None)), 1204,
    ),
    "rows of columns": (
        "Show the orders of Globex", "",
        {"columns": ["id", "name"], "rows": [[3, "Initech"], [7, "Globex"]]}, ("customer_id", 7),
        {"columns": ["id", "name"], "rows": [[12, "Globex"], [3, "Initech"]]}, 12,
    ),
    "an id sent as a string and taken as a number": (
        "Open the first order", "",
        {"orders": [{"id": "5521"}, {"id": "5522"}]}, ("order_id", 5521),
        {"orders": [{"id": "5530"}]}, 5530,
    ),
    "an id inside a link": (
        "Open the top result", "",
        [{"url": "https://x.test/orders/88123/"}, {"url": "https://x.test/orders/88007/"}], ("order_id", 88123),
        [{"url": "https://x.test/orders/90210/"}], 90210,
    ),
    "a shortened hash": (
        "Show the latest commit", "",
        [{"sha": "8d6c3ca92cf106d380e90f673384a6b5aac5883f"}], ("ref", "8d6c3ca"),
        [{"sha": "1234567" + "f" * 33}], "1234567",
    ),
    "JSON in a fence": (
        "Check the Payments service", "",
        'Here they are:\n```json\n[{"id": "s-10", "name": "Auth"}, {"id": "s-11", "name": "Payments"}]\n```',
        ("service_id", "s-11"),
        'Here they are:\n```json\n[{"id": "s-77", "name": "Payments"}]\n```', "s-77",
    ),
    "JSON in a string": (
        "Check the Payments service", "",
        {"result": '{"items": [{"id": "s-10", "name": "Auth"}, {"id": "s-11", "name": "Payments"}]}'}, ("id", "s-11"),
        {"result": '{"items": [{"id": "s-77", "name": "Payments"}]}'}, "s-77",
    ),
    "a list in a list": (
        "Open the Roadmap board of the Design workspace", "",
        rows("name boards", ("Ops", rows("id name", (501, "Roadmap"))), ("Design", rows("id name", (502, "Roadmap")))),
        ("board_id", 502),
        rows("name boards", ("Design", rows("id name", (602, "Roadmap"))), ("Ops", rows("id name", (601, "Roadmap")))),
        602,
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_item_meant_is_taken_tomorrow(case):
    prompt, said, today, (key, value), tomorrow, wanted = CASES[case]
    compile_it = reviewed if case == "named by the agent alone" else accepted
    skill = compile_it(prompt, call("list_items", {}, today), call("get_item", {key: value}, {"done": 1}, said))
    assert sent(skill, today)[1] == {key: value}
    assert sent(skill, tomorrow)[1] == {key: wanted}, binds(skill)


def test_the_selector_comes_first_and_the_position_is_offered():
    teams = {"teams": rows("id name", ("t-81", "Mobile"), ("t-17", "Platform"))}
    [question] = questions("Show Platform", call("list_teams", {}, teams), call("get_sprint", {"team": "t-17"}))
    assert [answer.label for answer in question.answers] == [
        '{{team_id}} from step 1: the id of the item whose name is "Platform"',
        "{{team_id}} from step 1: the id of item 2 of the list",
        "An input {{team_id}}, with this as its default",
        "Keep it as it is",
    ]
    [origin] = question.origins
    assert (origin.path, origin.excerpt[origin.start : origin.end]) == ("json.teams.1.id", '"t-17"')


def test_a_selector_follows_the_input_that_holds_its_name():
    teams = rows("id name", (81, "Mobile"), (17, "Platform"))
    skill = accepted(
        "Report on Platform",
        call("list_teams", {}, teams),
        call("get_sprint", {"team_id": 17}),
        call("search_docs", {"team": "Platform"}),
    )
    assert sent(skill, teams, team="Mobile")[1:] == [{"team_id": 81}, {"team": "Mobile"}]


def test_a_plain_name_in_the_middle_of_a_list_is_left_to_a_person():
    tables = call("list_tables", {}, ["accounts", "ledger", "users"])
    [question] = questions("How much did we earn?", tables, call("describe_table", {"table_name": "ledger"}))
    assert question.suggestion is None
    assert "may be chance" in question.text


def test_a_position_that_nothing_explains_is_not_accepted():
    pulls = call("list_pulls", {}, {"pulls": [{"number": 4101}, {"number": 4102}, {"number": 4103}]})
    assert accepted("Approve the harmless one", pulls, call("approve_pull", {"number": 4102})).step(2).holes == ()
    assert accepted("Show the harmless one", pulls, call("get_pull", {"number": 4102})).step(2).holes == ()


@pytest.mark.parametrize(
    "listing",
    [
        lambda people: {"users": [{"id": key, "name": name} for key, name in people]},
        lambda people: "\n".join(f"{key} | {name} | active" for key, name in people),
    ],
)
def test_an_input_chooses_the_item_too(listing):
    people = [("u-7710", "Zed Joanne"), ("u-7711", "Ann Lee"), ("u-7712", "Bob (ops)")]
    calls = call("search_users", {"q": "Ann"}, listing(people)), call("list_tasks", {"user_id": "u-7711"})
    skill = accepted("List the tasks of Ann", *calls)
    (name,) = skill.inputs
    assert sent(skill, listing(people), **{name: "Bob (ops)"})[1] == {"user_id": "u-7712"}


@pytest.mark.parametrize(
    ("prompt", "field", "low", "high"),
    [
        ("Open the biggest invoice by amount", "amount", "95.00", "1200.00"),
        ("Open the latest invoice", "created_at", "2026-03-01T17:00:00+01:00", "2026-03-01T14:00:00-08:00"),
    ],
)
def test_strings_are_ranked_by_what_they_spell(prompt, field, low, high):
    def invoices(*rows):
        return {"invoices": [{"id": key, field: value} for key, value in rows]}

    listed = call("list_invoices", {}, invoices(("in_1a11", low), ("in_2b22", high)))
    skill = accepted(prompt, listed, call("get_invoice", {"id": "in_2b22"}))
    assert sent(skill, invoices(("in_3c33", high), ("in_4d44", low)))[1] == {"id": "in_3c33"}


def test_a_state_that_the_prompt_asks_for_holds_though_every_item_had_it():
    def incidents(*states):
        return {"incidents": [{"id": f"INC-{n}", "status": state} for n, state in enumerate(states, 11)]}

    reads = [call("get_incident", {"id": f"INC-{n}"}) for n in (11, 12)]
    skill = accepted("Read every open incident", call("list_incidents", {}, incidents("open", "open")), *reads)
    assert sent(skill, incidents("closed", "open"))[1:] == [{"id": "INC-12"}]


def test_a_small_number_that_a_sibling_names_is_bound():
    calls = call("get_stats", {}, {"failed": 7}), call("post_metric", {"name": "failed", "value": 7})
    assert sent(accepted("Post the stats", *calls), {"failed": 2})[1] == {"name": "failed", "value": 2}
