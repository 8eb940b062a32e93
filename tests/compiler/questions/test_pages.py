"""A recording of pages is compiled, and replayed against a real server whose list has another length."""

import json
import random

import httpx
import pytest

from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from tests.compiler.recordings import accepted, call, compiled, get
from tests.support.web import Reply

ALL = "List all the bugs"


def bugs(start, stop):
    return [{"id": 7000 + n, "title": f"Fault {n}"} for n in range(start, stop)]


def lines(start, stop):
    return "Issues:\n" + "".join(f"#{7000 + n} Fault {n}\n" for n in range(start, stop))


def paged(tool, arguments, wrap=lambda items, n: items, counts=(3, 3, 1)):
    starts = [sum(counts[:n]) for n in range(len(counts) + 1)]
    return [call(tool, args, wrap(bugs(starts[n], starts[n + 1]), n)) for n, args in enumerate(arguments)]


def bullets(step, key):
    return [bullet.value for bullet in step.section.bullets if bullet.key == key]


def about_pages(skill, evidence):
    return [one for one in open_questions(skill, evidence.rekeyed(skill)) if one.kind == "pages"]


def with_cursor(items, n):
    return {"issues": items, "has_more": n < 2, "next_cursor": f"c{n}x9f3k2a" if n < 2 else None}


def connection(items, n):
    return {"data": {"issues": {"nodes": items, "pageInfo": {"endCursor": f"Y3Vy{n}9z", "hasNextPage": n < 2}}}}


SQL = "SELECT * FROM bugs ORDER BY id LIMIT 3"
URL = "https://x.example/bugs"
RUNS = {
    "numbers": (paged("list_issues", [{"page": n} for n in (1, 2, 3)]), "page from 1", {"page": "{{page|json}}"}),
    "left out": (paged("list_issues", [{}, {"page": 2}, {"page": 3}]), "page from 1", {"page": "{{page|json}}"}),
    "from 0": (paged("list_issues", [{}, {"pageNo": 1}, {"pageNo": 2}]), "page from 0", {"pageNo": "{{page|json}}"}),
    "strings": (paged("list_issues", [{"page": n} for n in "123"]), "page from 1", {"page": "{{page}}"}),
    "nested": (
        paged("list_issues", [{}, {"page": {"number": 2}}, {"page": {"number": 3}}]),
        "page from 1",
        {"page": {"number": "{{page|json}}"}},
    ),
    "query": (
        paged("http.get", [{"url": URL + end} for end in ("?a=b", "?page=2&a=b", "?page=3&a=b")]),
        "page from 1",
        {"url": URL + "?a=b&page={{page}}"},
    ),
    "path": (
        paged("http.get", [{"url": f"{URL}/page/{n}"} for n in (1, 2, 3)]),
        "page from 1",
        {"url": URL + "/page/{{page}}"},
    ),
    "form": (
        paged("list_issues", [{"body": "a=b" + end} for end in ("", "&page=2", "&page=3")]),
        "page from 1",
        {"body": "a=b&page={{page}}"},
    ),
    "skip": (
        paged("list_issues", [{"skip": n, "take": 3} for n in (0, 3, 6)]),
        "offset from 0 by 3",
        {"skip": "{{offset|json}}", "take": 3},
    ),
    "sql": (
        paged("query", [{"sql": SQL + end} for end in (";", " OFFSET 3;", " OFFSET 6;")]),
        "offset from 0 by 3",
        {"sql": SQL + " OFFSET {{offset}};"},
    ),
    "cursor": (
        paged("list_issues", [{}, {"cursor": "c0x9f3k2a"}, {"cursor": "c1x9f3k2a"}], with_cursor),
        "cursor = json.next_cursor",
        {"cursor": "{{cursor}}"},
    ),
    "last id": (
        paged("list_issues", [{}, {"starting_after": 7002}, {"starting_after": 7005}]),
        "cursor = json[-1].id",
        {"starting_after": "{{cursor|json}}"},
    ),
    "graphql": (
        paged("list_issues", [{"variables": {"after": c}} for c in (None, "Y3Vy09z", "Y3Vy19z")], connection),
        "cursor = json.data.issues.pageInfo.endCursor",
        {"variables": {"after": "{{cursor}}"}},
    ),
    "next address": (
        paged(
            "http.get",
            [{"url": URL + end} for end in ("", "?t=a1&n=3", "?t=a2&n=3")],
            lambda items, n: {"results": items, "next": f"{URL}?t=a{n + 1}&n=3" if n < 2 else None},
        ),
        "url = json.next",
        {"url": URL},
    ),
    "link": (
        paged(
            "http.get",
            [{"url": URL + end} for end in ("", "?page=2", "?page=3")],
            lambda items, n: Result(200, json.dumps(items), None, {"link": f'<?page={n + 2}>; rel="next"' * (n < 2)}),
        ),
        "link",
        {"url": URL},
    ),
    "text": (
        [call("list_issues", {"page": n + 1}, text) for n, text in enumerate([lines(0, 3), lines(3, 6), "No issues."])],
        "page from 1",
        {"page": "{{page|json}}"},
    ),
    "cursor in a text": (
        [
            call("list_issues", {}, lines(0, 3) + "Next cursor: k7Hq2x\n"),
            call("list_issues", {"cursor": "k7Hq2x"}, lines(3, 5)),
        ],
        """cursor = body|jq('scan("cursor[^A-Za-z0-9]{2}([A-Za-z0-9_=+/-]+)")[0]')""",
        {"cursor": "{{cursor}}"},
    ),
}


@pytest.mark.parametrize(("calls", "bullet", "template"), RUNS.values(), ids=RUNS)
def test_pages_fold_into_one_step_that_stands_for_all_the_calls(calls, bullet, template):
    skill, evidence, *_ = compiled(ALL, *calls)
    skill = accept_all(skill, evidence)
    (step,) = skill.steps
    assert bullets(step, "pages") == [bullet]
    assert step.args == template
    assert [bind.every for bind in step.binds] == [True] * len(step.binds)
    assert evidence.rekeyed(skill).positions_for(skill) == {1: list(range(len(calls)))}
    assert not about_pages(skill, evidence)


def test_each_item_pages_alike_even_where_one_page_was_enough():
    long = paged("list_issues", [{"repo": "shop"}, {"repo": "shop", "page": 2}], counts=(3, 1))
    skill = accepted(ALL, call("list_issues", {"repo": "docs"}, []), *long, call("list_issues", {"repo": "web"}, []))
    assert [(bullets(step, "pages"), step.args["page"]) for step in skill.steps] == [
        (["page from 1"], "{{page|json}}")
    ] * 3


@pytest.mark.parametrize("numbers", [(1, 3), (2, 3)])
def test_pages_with_a_gap_are_not_folded(numbers):
    skill, evidence, *_ = compiled(ALL, *paged("list_issues", [{"page": n, "limit": 3} for n in numbers]))
    assert len(accept_all(skill, evidence).steps) == 2


@pytest.mark.parametrize(
    ("prompt", "first"), [("Show the first two pages of bugs", "keep"), ("Find the crash on login", "pages")]
)
def test_a_stop_before_the_end_is_asked_about(prompt, first):
    skill, evidence, *_ = compiled(prompt, *paged("list_issues", [{"page": 1}, {"page": 2}]))
    skill = accept_all(skill, evidence)
    (question,) = about_pages(skill, evidence)
    assert (len(skill.steps), question.answers[0].kind) == (2, first)
    for answer in question.answers:
        assert not about_pages(apply_answer(skill, question, answer, evidence), evidence)


def test_a_later_step_keeps_its_value_from_the_second_page():
    calls = paged("list_issues", [{"page": 1}, {"page": 2}], counts=(3, 2))
    calls[1] = call("list_issues", {"page": 2}, [{"id": 88231, "title": "Crash on login"}])
    skill = accepted("Show the Crash on login bug", *calls, call("get_issue", {"id": 88231}, {"id": 88231}))
    assert len(skill.steps) == 2
    assert any("Crash on login" in bind.text for bind in skill.steps[0].binds)
    assert skill.dependencies(skill.steps[1]) == {1}


@pytest.mark.parametrize(
    ("prompt", "args", "bullet"),
    [
        (ALL, {"page": 1, "per_page": 20}, ["page from 1"]),
        ("Show the open bugs", {"offset": 0, "limit": 20}, ["offset from 0 by 20"]),
        ("Show the latest 20 bugs", {"page": 1, "per_page": 20}, []),
    ],
)
def test_one_call_shows_how_if_the_job_wants_the_whole_list(prompt, args, bullet):
    assert bullets(accepted(prompt, call("list_issues", args, bugs(0, 4))).steps[0], "pages") == bullet


def guard(prompt, *calls):
    return [check.text for check in compiled(prompt, *calls).skill.steps[0].checks if " cut" in check.text]


@pytest.mark.parametrize(
    ("prompt", "read", "expected"),
    [
        (ALL, call("list_issues", {"maxResults": 15}, bugs(0, 4)), "json is not cut at 15"),
        (ALL, call("list_issues", {"per_page": 100}, bugs(0, 4)), "json is not cut at 50, 100"),
        (ALL, call("list_issues", {}, bugs(0, 41)), "json is not cut at 50, 100, 200, 250, 500, 1000"),
        (ALL, call("list_issues", {}, {"total": 4, "issues": bugs(0, 4)}), "json.issues is not cut"),
        (ALL, get(URL + "?limit=5", []), "json is not cut at 5"),
        (ALL, call("query", {"sql": "SELECT * FROM bugs LIMIT 500"}, bugs(0, 4)), "json is not cut at 500"),
        (ALL, call("list_issues", {"limit": 5}, lines(0, 2)), """body|jq('scan("(?m)^#[0-9]+")') is not cut at 5"""),
        ("Show the most discussed bugs", call("list_issues", {"limit": 9}, bugs(0, 4)), "json is not cut at 9"),
        (ALL, call("query", {"sql": "SELECT * FROM bugs"}, bugs(0, 4)), None),
        (ALL, call("query", {"sql": "SELECT * FROM (SELECT * FROM bugs LIMIT 9) b"}, bugs(0, 4)), None),
        (ALL, get(URL + "/7", {"id": 7, "labels": bugs(0, 2)}), None),
        ("First get the bugs", call("list_issues", {"max_issues": 9}, bugs(0, 4)), "json is not cut at 9"),
        ("Show the largest order", get("https://x.example/orders?n=9", bugs(0, 4)), "json is not cut at 9"),
        ("Find the bugs about login", call("find_issues", {"q": "login", "n": 9}, bugs(0, 4)), "json is not cut at 9"),
        ("For each repo show the latest bug", call("list_issues", {"limit": 5}, bugs(0, 4)), None),
        ("Any messages?", call("read_messages", {"limit": 9}, "Read:\n1\n2\n3\nTabs:\n- one\n- two"), None),
        ("Is it up?", get("https://x.example/health", {"checks": bugs(0, 4)}), None),
        ("Show the top 5", call("list_issues", {"limit": 5}, bugs(0, 4)), None),
        ("Show the newest bug", call("list_issues", {}, bugs(0, 4)), None),
        ("Why does it crash?", call("search_docs", {"query": "crash on login"}, bugs(0, 4)), None),
    ],
)
def test_a_list_with_no_way_to_page_asserts_that_it_is_not_cut(prompt, read, expected):
    assert guard(prompt, read) == ([expected] if expected else [])
    skill, evidence, *_ = compiled(prompt, read)
    assert not about_pages(skill, evidence)


@pytest.mark.parametrize(
    ("prompt", "args", "body", "asked"),
    [
        (ALL, {"limit": 4}, bugs(0, 4), True),
        (ALL, {}, bugs(0, 30), True),
        (ALL, {}, {"issues": bugs(0, 4), "total": 9}, True),
        ("Show the open bugs", {}, {"issues": bugs(0, 4), "has_more": True}, True),
        ("Show the 4 latest bugs", {"limit": 4}, bugs(0, 4), False),
        ("What does the data look like?", {"limit": 4}, bugs(0, 4), False),
    ],
)
def test_a_page_that_was_full_is_one_question(prompt, args, body, asked):
    skill, evidence, *_ = compiled(prompt, call("list_issues", args, body))
    skill = accept_all(skill, evidence)
    assert not any(" cut" in check.text for check in skill.steps[0].checks)
    questions = about_pages(skill, evidence)
    assert len(questions) == asked
    for answer in questions[0].answers if asked else ():
        assert not about_pages(apply_answer(skill, questions[0], answer, evidence), evidence)


def table(items):
    return "id,title\n" + "".join(f"{one['id']},{one['title']}\n" for one in items) if items else "No issues found."


def entries(items):
    return "".join(f"- {one['id']}: {one['title']}\n" for one in items) or "No issues found."


def after(query, key="after"):
    return int(query[key].removeprefix("tok")) - 6999 if key in query else 0


SERVERS = {
    # For each: where a query starts, the query for a page, and the reply for some items and whether more follow.
    "page": (lambda q: int(q.get("page", 1)) * 3 - 3, lambda n: f"&page={n + 1}", lambda items, more: items),
    "offset": (lambda q: int(q.get("start", 0)), lambda n: f"&start={n * 3}", lambda items, more: {"data": items}),
    "last id": (after, lambda n: f"&after={6999 + n * 3}", lambda items, more: {"data": items}),
    "cursor": (
        lambda q: after(q, "from"),
        lambda n: f"&from=tok{6999 + n * 3}",
        lambda items, more: {"data": items} | ({"nextCursor": f"tok{items[-1]['id']}"} if more else {}),
    ),
    "link": (
        after,
        lambda n: f"&after={6999 + n * 3}",
        lambda items, more: Reply(items, {"link": f'<?limit=3&after={items[-1]["id"]}>; rel="next"'} if more else {}),
    ),
    "table": (lambda q: int(q.get("p", 1)) * 3 - 3, lambda n: f"&p={n + 1}", lambda items, more: table(items)),
    "lines": (lambda q: int(q.get("p", 1)) * 3 - 3, lambda n: f"&p={n + 1}", lambda items, more: entries(items)),
}


@pytest.fixture
def replay(world, web):
    """Records some pages of a list on a real server, and gives a function that replays them on a list of any length."""

    def record(kind, length, pages):
        start, query, wrap = SERVERS[kind]

        def serve(total):
            web.answers["/bugs"] = lambda q: wrap(bugs(start(q), min(total, start(q) + 3)), start(q) + 3 < total)

        serve(length)
        urls = [f"{web.url}/bugs?limit=3" + (query(n) if n else "") for n in range(pages)]
        replies = [httpx.get(url, trust_env=False) for url in urls]
        results = [Result(200, one.text, None, {"link": one.headers.get("link", "")}) for one in replies]
        skill = accepted(ALL, *map(get, urls, results))
        shown = "".join(f"\n## Output\n\n- {bind.name}\n" for bind in skill.steps[0].binds if not skill.outputs)
        (world.project / "job.skill.md").write_text(skill.text + shown, encoding="utf-8")

        def run(total):
            serve(total)
            return world.cli("run", "job", "--output", "json")

        return run

    return record


@pytest.mark.parametrize("kind", SERVERS)
def test_a_replay_reads_a_list_of_any_length(replay, kind):
    dice = random.Random(kind)
    run = replay(kind, dice.choice([7, 8]), 3)
    for total in (2, 6, dice.randrange(10, 20)):
        ran = run(total)
        assert ran.code == 0, ran.err
        assert ran.out.count("Fault ") == total


@pytest.mark.parametrize("kind", SERVERS)
def test_a_list_that_outgrows_its_one_page_fails(replay, kind):
    run = replay(kind, 2, 1)
    assert run(1).code == 0
    ran = run(4)
    assert ran.code == 1
    assert "Add pages to the step" in " ".join(ran.err.split())


def test_a_guessed_way_to_page_is_offered_and_never_accepted():
    skill, evidence, *_ = compiled(ALL, call("list_issues", {}, {"issues": bugs(0, 4), "nextPageToken": "k7Hq2x"}))
    skill = accept_all(skill, evidence)
    (question,) = about_pages(skill, evidence)
    (step,) = apply_answer(skill, question, question.answers[0], evidence).steps
    assert (bullets(step, "pages"), step.args) == (["cursor = json.nextPageToken"], {"pageToken": "{{cursor}}"})


def test_a_write_on_the_items_of_unfolded_pages_is_blocked():
    closed = [call("close_issue", {"id": one["id"]}, one) for one in bugs(0, 4)]
    calls = paged("list_issues", [{"page": 1}, {"page": 2}], counts=(3, 1))
    assert all(step.open for step in compiled("Close all the bugs", *calls, *closed).skill.steps[2:])
    listing, closing = accepted("Close all the bugs", *calls, *closed).steps
    assert listing.pages
    assert closing.each
    assert not closing.open


def test_a_cursor_that_was_already_bound_folds_once_its_query_is_a_read():
    query = "query($after: String) { issues(first: 3, after: $after) { nodes { id } } }"
    bodies = [{"query": query, "variables": {"after": cursor}} for cursor in (None, "Y3Vy09z", "Y3Vy19z")]
    calls = paged("http.post", [{"url": "https://x.example/graphql", "body": body} for body in bodies], connection)
    skill, evidence, *_ = compiled(ALL, *calls)
    skill = parse_skill(skill.text.replace("idempotent-write", "read"))
    assert skill.dependencies(skill.steps[1]) == {1}
    (step,) = accept_all(skill, evidence).steps
    assert bullets(step, "pages") == ["cursor = json.data.issues.pageInfo.endCursor"]
    assert not any("endCursor" in text for text in bullets(step, "assert") + bullets(step, "bind"))


def test_a_long_run_has_room_to_grow():
    calls = paged("list_issues", [{"page": n} for n in range(1, 31)], counts=(2,) * 29 + (1,))
    assert bullets(accepted(ALL, *calls).steps[0], "pages") == ["page from 1, max 120"]


def test_pages_inside_a_loop_become_one_step():
    repos = [{"id": 501, "name": "shop-app"}, {"id": 502, "name": "docs-app"}]
    long = paged("list_issues", [{"repo": "docs-app"}, {"repo": "docs-app", "page": 2}], counts=(3, 1))
    short = call("list_issues", {"repo": "shop-app"}, bugs(9, 10))
    _, step = accepted("List the bugs of every repo", call("list_repos", {}, repos), short, *long).steps
    assert step.args == {"repo": "{{repo.name}}", "page": "{{page|json}}"}
    assert bullets(step, "pages") == ["page from 1"]


def test_a_bind_by_position_on_a_later_page_counts_on_from_the_first():
    calls = paged("list_issues", [{"page": 1}, {"page": 2}], counts=(3, 2))
    skill, evidence, *_ = compiled(ALL, *calls, call("get_issue", {"id": 7004}, {"id": 7004}))
    draft = Draft(skill)
    draft.add(2, "bind", "wanted = json.1.id")
    draft.set_argument(3, ("id",), "{{wanted|json}}")
    (question,) = about_pages(skill := draft.done(), evidence)
    listing, _ = apply_answer(skill, question, question.answers[0], evidence).steps
    assert "wanted = json.4.id" in bullets(listing, "bind")
