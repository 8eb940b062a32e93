"""What a compiled skill prints on another day."""

import json
import random

import pytest

from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.receipts.bodies import Bodies
from reelier_tui.replay.items import chosen_items
from reelier_tui.replay.outputs import column_value, outputs_from
from reelier_tui.skill.parse import parse_skill
from reelier_tui.workspace.outputs import outputs_of
from tests.compiler.recordings import FRIDAY, call, compiled, result

TITLES = [
    "Login loops",
    "Export is cut",
    "Slow search page",
    "Broken avatar",
    "Mail bounces",
    "Cart forgets",
    "Typo here",
]


def issue(n, who=None, comments=0, day=1, points=1, label="bug"):
    title = TITLES[n % len(TITLES)] + f" in w{n}x"
    return {
        "id": 9000 + n,
        "number": n,
        "title": title,
        "assignee": who and {"login": who, "id": 70},
        "comments": comments,
        "points": points,
        "labels": [{"name": label, "color": "ff0000"}],
        "created_at": f"2026-02-{day:02}T10:00:00Z",
        "node": f"node{n}abc",
    }


TODAY = [
    issue(11, "ann", 2, 9, 3),
    issue(12, None, 0, 2, 5, "docs"),
    issue(13, "bob", 9, 20, 8),
    issue(14, None, 1, 15, 13),
    issue(15, "ann", 7, 1, 2, "docs"),
    issue(16, "ann", 0, 5, 21),
    issue(17, None, 3, 25, 1),
]
LATER = [
    issue(21, None, 6, 7, 4),
    issue(22, "bob", 1, 3, 10),
    issue(23, "ann", 0, 8, 1, "docs"),
    issue(24, "bob", 8, 4, 5),
]


def lines(*numbers):
    return "\n".join(f"- #{one['number']} {one['title']}" for one in TODAY if one["number"] in numbers)


def job(prompt, closing, *calls):
    skill, evidence, *_ = compiled(prompt, *(calls or [call("list_issues", {}, TODAY)]), closing=closing)
    skill = accept_all(skill, evidence)
    return skill, evidence.rekeyed(skill)


def asked(skill, evidence):
    return [question for question in open_questions(skill, evidence) if question.kind == "output"]


def printed(skill, *bodies):
    """The outputs, given each call's result in turn. Steps with no result left are skipped."""
    scope, bodies, found = resting_scope(skill, FRIDAY), list(bodies), {}
    for step in skill.steps:
        items = chosen_items(step, scope) if step.each else []
        if not bodies and (items or not step.each):
            break
        results = [result(bodies.pop(0)) for _ in (items if step.each else [step])]
        values = {bind.name: [bind.value(one, scope) for one in results] for bind in step.binds}
        scope = scope.with_values(values if step.each else {name: own[0] for name, own in values.items()})
        found |= outputs_from(skill, step, scope, items)
    return outputs_of(skill, Bodies(outputs=found))


@pytest.mark.parametrize(
    ("prompt", "closing", "numbers"),
    [
        ("List the issues", lines(*range(11, 18)), [21, 22, 23, 24]),
        ("Show me the unassigned issues", lines(12, 14, 17), [21]),
        ("Which issues are assigned to ann?", lines(11, 15, 16), [23]),
        ("Show the three oldest issues", lines(12, 15, 16), [22, 24, 21]),
        ("Which issue has the most comments?", "It is #13, with 9 comments.", [24]),
        ("Which issue is the oldest?", lines(15), [22]),
        ("Issues with more than 5 comments, please", lines(13, 15), [21, 24]),
        ("List all the issues", "There are 7, including:\n" + lines(12, 15), [21, 22, 23, 24]),
        ("Summarise the issues", "Mostly bugs. Two are about docs:\n" + lines(12, 15), [21, 22, 23, 24]),
    ],
)
def test_it_shows_the_rows_that_were_asked_for(prompt, closing, numbers):
    skill, evidence = job(prompt, closing)
    assert [row["number"] for row in printed(skill, LATER)["issues"]] == numbers
    assert printed(skill, []) == {"issues": []}
    assert not asked(skill, evidence)


@pytest.mark.parametrize(
    ("prompt", "closing", "later", "empty"),
    [
        ("How many issues are there?", "There are 7 issues.", {"count": 4}, {"count": 0}),
        ("How many issues are unassigned?", "Three are.", {"count": 1}, {"count": 0}),
        ("How many issues have more than 5 comments?", "2 of the 7.", {"count": 2, "issues_count": 4}, None),
        ("What is the total of the issues' points?", "53 points.", {"total_points": 20}, {"total_points": 0}),
        ("Total points of the issues labelled bug?", "46 in all.", {"total_points": 19}, {"total_points": 0}),
        ("What are the average points of an issue?", "About 7.6.", {"average_points": 5}, {"average_points": None}),
        (
            "Count the issues by label",
            "bug: 5\ndocs: 2",
            {"by_labels": [{"labels": "bug", "count": 3}, {"labels": "docs", "count": 1}]},
            {"by_labels": []},
        ),
    ],
)
def test_it_computes_the_figures_that_were_asked_for(prompt, closing, later, empty):
    skill, evidence = job(prompt, closing)
    assert printed(skill, LATER) == later
    assert printed(skill, []) == (empty or dict.fromkeys(later, 0))
    assert not asked(skill, evidence)


def test_the_servers_own_total_is_preferred_to_a_count_of_one_page():
    found = call("search_issues", {"q": "is:open"}, {"total_count": 7, "items": TODAY})
    skill, evidence = job("How many issues are open?", "7 are open.", found)
    assert printed(skill, {"total_count": 90, "items": LATER})["total_count"] == 90
    assert not asked(skill, evidence)


@pytest.mark.parametrize(
    ("prompt", "closing", "words"),
    [
        ("Which issues look like duplicates?", lines(11, 14), "names 2 of the 7 rows"),
        ("Show me the worrying issues", lines(11, 14), "names 2 of the 7 rows"),
        ("Who has the most issues?", "ann, with 3.", "none of the 7 rows"),
        ("Which issues are about billing?", "None of them is.", "none of the 7 rows"),
        ("What is the median age of the issues?", "The median is 32 days.", "no output gives: 32"),
    ],
)
def test_what_nothing_explains_is_one_question_and_all_rows_meanwhile(prompt, closing, words):
    skill, evidence = job(prompt, closing)
    (question,) = asked(skill, evidence)
    assert words in question.text and len(printed(skill, LATER)["issues"]) == 4
    assert not asked(apply_answer(skill, question, question.answers[-1], evidence), evidence)


def test_a_weaker_explanation_is_the_first_answer():
    many = [issue(n, None if n % 5 == 0 else "ann") for n in range(30, 50)]
    closing = "\n".join(one["title"] for one in many if not one["assignee"])
    skill, evidence = job("Which issues are up for grabs?", closing, call("list_issues", {}, many))
    (question,) = asked(skill, evidence)
    answered = apply_answer(skill, question, question.answers[0], evidence)
    assert [row["number"] for row in printed(answered, LATER)["issues"]] == [21]
    assert not asked(answered, evidence)


@pytest.mark.parametrize("edit", [lambda text: text.partition("## Output")[0], lambda text: text.rstrip() + ", node\n"])
def test_an_output_that_was_deleted_or_edited_is_not_asked_about(edit):
    skill, evidence = job("Which issues look like duplicates?", lines(11, 14))
    edited = parse_skill(edit(skill.text))
    assert not asked(edited, evidence) and accept_all(edited, evidence).text == edited.text


def test_columns_are_what_names_a_row_what_was_asked_and_what_was_reported():
    closing = "\n".join(f"#{one['number']} {one['title']}, opened {one['created_at'][:10]}" for one in TODAY)
    skill, _ = job("List the issues with their assignee", closing)
    assert skill.outputs[0].fields == ("number", "title", "assignee.login", "created_at")
    assert printed(skill, [{"number": 1}])["issues"] == [dict.fromkeys(skill.outputs[0].fields) | {"number": 1}]


def test_a_schema_lookup_is_not_shown_and_a_small_row_is_shown_whole():
    schema = call(
        "query", {"sql": "SELECT column_name FROM information_schema.columns"}, [{"column_name": "plan name"}]
    )
    rows = call("query", {"sql": "SELECT plan, count(*) AS n FROM signups"}, "[{'plan': 'pro', 'n': 41}]")
    skill, _ = job("Count signups by plan name", "plan name pro: 41", schema, rows)
    assert printed(skill, [], "[{'plan': 'team', 'n': 2}]") == {"rows": [{"plan": "team", "n": 2}]}


def test_a_table_in_a_text_may_say_that_it_is_empty():
    skill, _ = job("List the plans", "pro and team", call("get_plans", {}, "plan,n\npro,4\nteam,5\n"))
    assert printed(skill, "No results found.") == {"plans": []}


def test_a_text_is_shown_whole():
    skill, _ = job("Read the notes", "They say hello.", call("read_notes", {}, "Hello there"))
    assert printed(skill, "Bye") == {"note": "Bye"}


def test_two_things_that_were_asked_for_are_both_shown_although_one_was_empty():
    calls = call("list_alerts", {}, []), call("list_issues", {}, TODAY)
    skill, _ = job("Show the alerts and the issues", "No alerts.\n" + lines(*range(11, 18)), *calls)
    assert printed(skill, [{"name": "Disk"}], [])["alerts"] == [{"name": "Disk"}]


def comments_on(number, count=1):
    return [
        {"id": number * 100 + n, "body": f"Seen on host h{number}n{n} too", "user": {"id": 3}} for n in range(count)
    ]


def test_facts_come_from_a_list_and_from_the_loop_over_it():
    loop = [
        call("list_comments", {"number": one["number"]}, comments_on(one["number"], one["number"] > 11))
        for one in TODAY
    ]
    closing = "\n".join(f"{one['title']}: Seen on host h{one['number']}n0 too" for one in TODAY)
    skill, _ = job("Show each issue's title and comments", closing, call("list_issues", {}, TODAY), *loop)
    shown = printed(skill, LATER[:2], comments_on(21, 2), [])
    assert [(row["issue.title"], row["body"]) for row in shown["comments"]] == [
        (LATER[0]["title"], comment["body"]) for comment in comments_on(21, 2)
    ]
    assert [row["title"] for row in shown["issues"]] == [one["title"] for one in LATER[:2]]


def test_a_list_that_only_fed_a_later_step_is_not_shown():
    detail = TODAY[6] | {"replies": comments_on(17, 2)}
    calls = call("list_issues", {}, TODAY), call("get_issue", {"number": 17}, detail)
    skill, _ = job("Show the newest issue", lines(17) + "\nSeen on host h17n0 too", *calls)
    shown = printed(skill, LATER, LATER[2] | {"replies": comments_on(23)})
    assert list(shown) == ["issue"] and shown["issue"]["replies[*].body"] == ["Seen on host h23n0 too"]


def test_a_ranking_is_of_all_pages_once_they_are_folded():
    pages = [call("list_issues", {"page": n + 1, "limit": 3}, TODAY[n * 3 : n * 3 + 3]) for n in range(3)]
    skill, evidence = job("Show the three oldest issues", lines(12, 15, 16), *pages)
    assert skill.steps[0].pages and not asked(skill, evidence)
    assert [row["number"] for row in printed(skill, LATER)["issues"]] == [22, 24, 21]


def test_a_part_of_a_loops_rows_keeps_the_item_beside_each():
    repos = [{"id": 501, "name": "shop-api"}, {"id": 502, "name": "shop-web"}, {"id": 503, "name": "shop-app"}]
    parts = [[], TODAY[:4], TODAY[4:]]
    loop = [call("list_issues", {"repo": repo["name"]}, own) for repo, own in zip(repos, parts, strict=True)]
    closing = f"shop-web:\n{lines(12, 14)}\nshop-app:\n{lines(17)}"
    skill, _ = job("Show the unassigned issues of every repo", closing, call("list_repos", {}, repos), *loop)
    (row,) = printed(skill, repos[:2], LATER[1:], LATER[:1])["issues"]
    assert (row["repo.name"], row["number"]) == ("shop-web", 21)


def test_a_job_that_writes_shows_what_it_read_and_what_it_made():
    made = {"id": 4001, "number": 31, "html_url": "https://git.example.com/i/31", "user": {"id": 3}}
    calls = (
        call("query", {"sql": "SELECT count(*) AS n FROM errors"}, [{"n": 47}]),
        call("create_issue", {"t": "Errors"}, made),
    )
    skill, _ = job("Count the errors and open an issue", "I opened #31.", *calls)
    assert printed(skill, [{"n": 5}]) == {"rows": [{"n": 5}]}
    assert printed(skill, [{"n": 5}], made)["new_issue"] == {"number": 31, "html_url": made["html_url"]}


def test_a_looped_write_shows_the_items_that_it_is_for_and_no_others():
    closes = [call("close_issue", {"number": number}, {"ok": True}) for number in (12, 15)]
    skill, _ = job("Close the issues labelled docs", "Done.", call("list_issues", {}, TODAY), *closes)
    assert [row["number"] for row in printed(skill, LATER)["issues"]] == [23]


def test_some_lines_of_a_list_in_a_text_are_a_question():
    files = call("list_directory", {}, "[FILE] app.log\n[FILE] mail.log\n[FILE] notes.txt")
    (question,) = asked(*job("Which ones can I delete?", "app.log and mail.log", files))
    assert "names 2 of the 3 lines" in question.text


def test_the_closing_words_are_stored_without_secrets_and_are_optional():
    token = "ghp_" + "a1B2c3D4e5" * 4
    _, evidence = job("List the issues", f"Done, with {token}")
    stored = evidence.to_json()
    assert token not in json.dumps(stored) and Evidence.from_json(stored).closings[0].startswith("Done, with")
    del stored["closings"]
    assert Evidence.from_json(stored).closings == ()


@pytest.mark.parametrize(
    ("column", "value"),
    [("a[*].b", [1, None]), ("a[*].c[*].d", [None, [2]]), ("a.0.b", 1), ("x[*].b", None), ("a.b", None), ("k.k", 3)],
)
def test_a_column_reaches_through_lists(column, value):
    assert column_value({"a": [{"b": 1}, {"c": [{"d": 2}]}], "k.k": 3}, column) == value


@pytest.mark.parametrize("seed", range(30))
def test_any_result_gives_outputs_that_hold_on_it_and_have_what_was_reported(seed):
    rng = random.Random(seed)
    keys = ["id", "name", "a.b", "x, y", "k[0]", " pad", "é", "items", "`t`", "total", "a: b", "{{q}}", ""]

    def value(depth):
        kind = rng.randrange(6 if depth < 3 else 3)
        if kind < 3:
            return [rng.randrange(50), None, f"fact f{rng.randrange(10**6)}z"][kind]
        if kind == 3:
            return [record(depth + 1) for _ in range(rng.randrange(4))]
        return record(depth + 1)

    def record(depth):
        return {key: value(depth) for key in rng.sample(keys, rng.randrange(5))}

    rows = [record(1) | {"id": n, "title": f"Title t{n}q", "deep": {"fact": f"told d{n}q"}} for n in range(3)]
    facts = [text for row in rows for text in (row["title"], row["deep"]["fact"])]
    body = rng.choice([rows, {"data": {"found": rows}}, {"found": rows, "total": 3}])
    skill, _ = job("How many by name, and the total?", "3: " + ", ".join(facts), call("list_things", {}, body))
    shown = json.dumps(printed(skill, body))
    assert all(fact in shown for fact in facts)


def test_a_compiled_skill_prints_its_rows_and_its_first_run_is_the_same(world):
    path = world.transcript(("list_issues", {}, TODAY), prompt="Show me the unassigned issues")
    last = json.loads(path.read_text().splitlines()[-1])
    closing = {"role": "assistant", "content": [{"type": "text", "text": lines(12, 14, 17)}]}
    with path.open("a") as file:
        print(
            json.dumps(last | {"type": "assistant", "uuid": "end", "parentUuid": last["uuid"], "message": closing}),
            file=file,
        )
    world.tools(list_issues={})
    world.answers(list_issues=LATER)
    assert world.cli("from-session", path, "--name", "job").code == 0
    assert [row["number"] for row in world.cli("run", "job", "--output", "json").json["issues"]] == [21]
    assert "SAME" in world.cli("diff", "job").out
