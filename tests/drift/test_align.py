import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.drift.align import align
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind, Outcome
from tests.compiler.recordings import get, hand_written
from tests.drift.making import result, skill_of


def call(tool, answer="{}", server="tracker", outcome=Outcome.OK, **args):
    return Call(f"{tool}{args}", Kind.MCP, tool, args, outcome, result(answer), server)


def changes(skill, *calls):
    return [(entry.step, entry.change) for entry in align(skill, calls)]


def test_values_in_variable_positions_are_free_to_differ():
    skill = skill_of('search {"team": "{{team|json}}", "query": "since:{{today-7d}} open", "limit": 5}')
    assert changes(skill, call("search", team=[7], query="since:2027-01-01 open", limit=5)) == [(1, "same")]
    (entry,) = align(skill, [call("search", team=1, query="since:x closed", sort="age")])
    assert (entry.change, entry.why) == (
        "arguments",
        'query is "since:x closed", not "since:{{today-7d}} open"; limit is left out; sort is added: "age"',
    )


def test_added_missing_and_reordered_calls():
    skill = skill_of("a {}", "b {}", "c {}", "d {}", "e {}")
    calls = [call("e"), call("a"), call("x"), call("b", outcome=Outcome.FAILED), call("c"), call("d")]
    expected = [(5, "reordered"), (1, "same"), (2, "missing"), (None, "added"), (3, "same"), (4, "same")]
    assert changes(skill, *calls) == expected


def test_a_step_that_fits_anything_leaves_a_literal_step_its_call():
    skill = skill_of('get {"id": "{{id}}"}', 'get {"id": "7"}')
    assert changes(skill, call("get", id="7")) == [(1, "missing"), (2, "same")]


def test_each_and_until_stand_for_many_calls():
    skill = skill_of(
        ("search {}", "bind: ids = all json[*]"),
        ('get {"id": "{{id}}"}', "each: id in ids"),
        ("status {}", "assert: json.ok == true", "until: 1m every 1s"),
    )
    calls = [call("search", [1, 2]), call("get", id=1), call("get", id=2), call("status"), call("status")]
    assert changes(skill, *calls) == [(n, "same") for n in (1, 2, 2, 3, 3)]
    assert changes(skill, call("search", []), call("status"))[1] == (2, "same")
    assert changes(skill, call("search", [1]), call("status"))[1] == (2, "missing")


def test_a_read_may_be_repeated_and_a_write_may_not():
    skill = skill_of("look {}", ("comment {}", "effect: idempotent-write"))
    calls = [call("look"), call("look"), call("comment"), call("comment")]
    assert changes(skill, *calls) == [(1, "same"), (1, "same"), (2, "same"), (None, "added")]


def test_a_server_is_known_under_another_spelling_and_not_under_another_name():
    assert changes(skill_of("a {}"), call("a", server="Tracker")) == [(1, "same")]
    assert changes(skill_of("a {}"), call("a", server="wiki")) == [(1, "missing"), (None, "added")]


def test_reasons_hold_no_secret():
    skill = skill_of('a {"header": "Key {{env.KEY}}"}')
    (entry,) = align(skill, [call("a", header="plainword", password="hunter2222")])
    assert entry.why == 'header does not fit "Key {{env.KEY}}"; password is added: "[redacted]"'


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=8), st.lists(st.sampled_from("abcd"), max_size=8))
def test_every_step_and_every_call_is_accounted_for(tools, called):
    skill = skill_of(*(f"{tool} {{}}" for tool in tools))
    calls = [call(tool) for tool in called]
    entries = align(skill, calls)
    assert [entry.call for entry in entries if entry.call] == calls
    assert {entry.step for entry in entries} - {None} == set(range(1, len(tools) + 1))
    assert changes(skill, *map(call, tools)) == [(n, "same") for n in range(1, len(tools) + 1)]


@pytest.mark.parametrize(
    ("action", "bullet", "calls"),
    [
        ('{"q": "a", "page": "{{page|json}}"}', "page from 1", [{}, {"page": 2}, {"page": 3}]),
        ('{"q": "a"}', "cursor = json.next", [{}, {"cursor": "x"}, {"cursor": "y"}]),
        ('{"q": "a", "vars": {"after": "{{after}}"}}', "after = json.next", [{}, {"vars": {"after": "x"}}]),
    ],
)
def test_a_paged_step_stands_for_all_its_pages(action, bullet, calls):
    skill = skill_of((f"search {action}", f"pages: {bullet}"))
    pages = [call("search", q="a", **args) for args in calls]
    assert changes(skill, *pages) == [(1, "same")] * len(calls)
    assert changes(skill, *pages, call("search", q="b"))[-1] == (None, "added")


@pytest.mark.parametrize(
    ("query", "bullet", "second", "first"),
    [
        ("?page={{page}}&q=a", "page from 1", "/rows?page=2&q=a", result([1])),
        ("?q=a", "cursor = json.next", "/rows?q=a&cursor=x", result({"next": "x"})),
        ("?q=a", "url = json.next", "/v/7?c=x", result({"next": "/v/7?c=x"})),
        ("?q=a", "link", "/v/7?c=x", Result(200, "[1]", headers={"link": '<https://a.test/v/7?c=x>; rel="next"'})),
        ("?q=a", "link", "/rows?q=a&page=2", result([1])),
    ],
)
def test_pages_over_http(query, bullet, second, first):
    skill = hand_written(f'http.get {{"url": "https://a.test/rows{query}"}}\n- pages: {bullet}')
    urls = [("/rows?q=a", first), (second, "[]"), ("/rows?q=b", "[]")]
    calls = [get(f"https://a.test{path}", answer) for path, answer in urls]
    assert changes(skill, *calls) == [(1, "same"), (1, "same"), (None, "added")]


def test_a_list_that_is_read_twice_keeps_its_own_pages():
    paged = ('search {"page": "{{page|json}}"}', "pages: page from 1")
    calls = [call("search", page=1), call("search", page=2), call("look")] * 2
    assert [n for n, _ in changes(skill_of(paged, "look {}", paged), *calls[:-1])] == [1, 1, 2, 3, 3]


def test_a_loop_over_a_path_has_no_items_only_if_no_page_has_one():
    skill = skill_of(
        ('search {"page": "{{page|json}}"}', "pages: page from 1", "bind: rows = all json[*]"),
        ('get {"id": "{{row.id|json}}"}', "each: row in rows[?@.id > 5]"),
    )
    for last, change in ((2, "same"), (9, "missing")):
        assert changes(skill, call("search", [{"id": 1}]), call("search", [{"id": last}], page=2))[-1] == (2, change)


def test_a_conditional_step_may_be_absent_and_so_may_those_that_need_it():
    skill = skill_of(
        ("count {}", "bind: n = json.n"),
        ('note {"text": "{{n}}"}', "when: n > 0", "bind: id = json.id"),
        'get {"id": "{{id}}"}',
        'note {"text": "{{n}}"}',
    )
    entries = align(skill, [call("count", {"n": 0}), call("note", text="0")])
    assert [(entry.step, entry.change, entry.why) for entry in entries] == [
        (1, "same", ""),
        (2, "same", "no call does this, and its when is false"),
        (3, "same", "no call does this, and it needs step 2"),
        (4, "same", ""),
    ]
    assert align(skill, [call("count", {"n": 1})])[1].why == "no call does this, though its when holds"
    calls = [call("count", {"n": 1}), call("note", text="1"), call("note", text="one")]
    assert changes(skill, *calls) == [(1, "same"), (2, "same"), (3, "missing"), (4, "same")]
