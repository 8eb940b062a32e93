"""Format 2's paths, wherever they stand: in holes, binds, loops, conditions and outputs."""

from dataclasses import replace

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.bullets.when import read_condition
from reelier_tui.skill.checks import read_bind, read_check
from reelier_tui.skill.clock import Clock, zone_named
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from tests.skill.examples import NOW, format_2, scope, step

ISSUES = [
    {"n": 1, "title": "a|b", "cost": "10.50", "labels": [{"name": "stale"}, {"name": "bug"}], "owner": {"id": "x"}},
    {"n": 2, "title": "*c*", "cost": "9", "labels": [], "owner": None},
]
SCOPE = scope(issues=ISSUES, issue=ISSUES[0], bare=ISSUES[1], none=[], one=1, text="5", csv="a,b\n1,2\n", odd="')|}}")
CLOSE = "[0.1, 0.10000000000000000002, 0.10000000000000000001]"


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{issue.owner.id}} {{ issues[-1].n }} <<issues.0.n>> {{issues.length}}", "x 2 1 2"),
        ("{{issue.n|json}}", 1),
        ("{{issue.cost|json}}", "10.50"),
        ("{{issue.cost|number|json}}", 10.5),
        ("{{issues[*].n|json}}", [1, 2]),
        ("{{none[*].n|json}}", []),
        ("{{issues[?@.n == {{one}}].title}}", "a|b"),
        ("{{issues[?@.n == {{issue.n}}].title|url}}", "a%7Cb"),
        ("{{issues[?@.n > 5]|flat|json}}", []),
        ("{{issues[?@.labels[?@.name == 'stale']]|count}}", "1"),
        ("<<issues[?@.n > 0]|count>>", "2"),
        ("{{issues[?@.cost > 9.5].n}} {{issues[?10 >= @.cost].n}} {{issues[?@.n < {{text}}]|count}}", "1 2 2"),
        ("{{issues[?!(@.cost > 9.5)].n}} {{issues[?@.title > 1]|count}}", "2 0"),
        ("{{issues[?length(@.labels) < {{text}} && @.title != '@.n > 1']|count}}", "2"),
        ("{{issues[*].cost|sum}}", "19.50"),
        ("{{issues[*].labels|flat[*].name|sort|join(', ')}}", "bug, stale"),
        ("{{issues|sort(cost)[0].n}} {{issues|sort(-n)|first.n}} {{issues|max(cost).n}}", "2 2 1"),
        ("{{issues[*].n|join}}", "1,2"),
        ("{{issues|table(n, Title = title)}}", "| n | Title |\n|---|---|\n| 1 | a\\|b |\n| 2 | \\*c\\* |"),
        ("{{issues|lines('* {n}) | {title} }}}}')}}", "* 1) | a\\|b }}\n* 2) | \\*c\\* }}"),
        ("{{csv|rows[0].b}}", "2"),
        ("{{issues|jq('map({n}) | .[]').n|sum}}", "3"),
        ("{{odd}}", "')|}}"),
    ],
)
def test_a_hole_gives(template, value):
    assert SCOPE.fill(template) == value


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{issue.nope}}", "the field nope is missing"),
        ("{{issues[*].owner.id}}", "missing from item 2"),
        ("{{issues[?@.n > 0].n}}", "matches 2 values"),
        ("{{issues[?@.n > 5].n}}", "matches nothing"),
        ("{{none|first}}", "matches nothing"),
        ("{{issue|count}}", "needs a list"),
        ("{{one[*]}}", "needs a list"),
        ("{{issues[*].title|sum}}", "needs numbers"),
        ("{{issues|table(nope)}}", "item 1 has no field"),
    ],
)
def test_a_hole_that_would_be_wrong_fails(template, message):
    with pytest.raises(ReelierError, match=message):
        SCOPE.fill(template)


@pytest.mark.parametrize(
    ("bind", "body", "written"),
    [
        ("json|sort", CLOSE, "[0.1,0.10000000000000000001,0.10000000000000000002]"),
        ("json|unique|count", CLOSE, "3"),
        ("json|max", CLOSE, "0.10000000000000000002"),
        ("json|sum", CLOSE, "0.30000000000000000003"),
        ("all json[?@ == 0.1]", CLOSE, "[0.1]"),
        ("all json[?@ == 0.10000000000000000001]", CLOSE, "[0.10000000000000000001]"),
        ("all json[?@ > 0.10000000000000000001]", CLOSE, "[0.10000000000000000002]"),
        ("all json[?@ <= {{fine}}]", CLOSE, "[0.1,0.10000000000000000001]"),
        ("all json[?@ != 1]", "[1, 1.0, 1.00000000000000000001, true]", "[1.00000000000000000001,true]"),
        ("all json[?@ > $[0]]", CLOSE, "[0.10000000000000000002,0.10000000000000000001]"),
        ("all json[?@ == 1.1]", "[1.10, 1.1, 11e-1]", "[1.10,1.1,11e-1]"),
        ("all json[?@ == 1e23]", "[1e23, 99999999999999991611392]", "[1e23]"),
        ("all json[?@ > 9007199254740992]", "[9007199254740993.0]", "[9007199254740993.0]"),
        ("json|flat|first", "[[1.10]]", "1.10"),
        ("json|join", "[1.10, 1e3]", '"1.10,1e3"'),
        ("json|lines", "[1.10]", '"1.10"'),
        ("json|table", '[{"a": 1.10}]', r'"| a |\n|---|\n| 1.10 |"'),
        ("all json|jq('.[]')", "[1.10, 0.10000000000000000001]", "[1.10,0.10000000000000000001]"),
        ("json.a|number", '{"a": "1.10"}', "1.10"),
        ("json.a|json.b", r'{"a": "{\"b\": 1.10}"}', "1.10"),
        ("body|jsonl", "1.10\n2.0", "[1.10,2.0]"),
        ("body|rows[*].n|sum", "[{'n': Decimal('1.50')}, {'n': 1.10}]", "2.60"),
        (r"body match /(\S+) EUR/|number", "1.10 EUR", "1.10"),
    ],
)
def test_numbers_keep_their_digits(bind, body, written):
    known = scope(fine=parse_json("0.10000000000000000001"))
    assert dump_json(read_bind(f"x = {bind}").value(Result(200, body), known)) == written


@pytest.mark.parametrize(
    ("test", "holds"),
    [("> 0.1", True), ("<= 0.1", False), ("== 0.1", False), ("< 0.10000000000000000002", True), ("> 0", True)],
)
def test_every_digit_counts_in_a_comparison(test, holds):
    text = "0.10000000000000000001"
    assert read_check(f"json {test}").evaluate(Result(200, text), scope()).ok is holds
    assert [read_condition(f"x {test}").holds(scope(x=x)) for x in (text, parse_json(text))] == [holds, holds]


def over_pages(bind, *pages):
    results = [Result(200, page if isinstance(page, str) else dump_json(page)) for page in pages]
    return read_bind(f"x = {bind}").value_of_pages(results, scope())


PAGES = [
    {"total": 3, "items": [{"id": 1, "tags": [7]}, {"id": 2}]},
    {"total": 3, "items": [{"id": 3}]},
    {"items": None},
]


@pytest.mark.parametrize(
    ("bind", "pages", "value"),
    [
        ("all json.items[*].id", PAGES, [1, 2, 3]),
        ("all json.items[?@.id > 2].id", PAGES, [3]),
        ("all json.items[?@.id > 5]", PAGES, []),
        ("all json.items[?@.id > 5]|first.tags|unique", PAGES, []),
        ("json.items|count", PAGES, 3),
        ("json.items.length", PAGES, 3),
        ("json.items[*].id|sum", PAGES, 6),
        ("json.items[-1].id", PAGES, 3),
        ("json.items[0].tags", PAGES, [7]),
        ("json.items|sort(-id)[0].id", PAGES, 3),
        ("json.total", PAGES, 3),
        ("json", [[1], [2], []], [1, 2]),
        ("all body|rows[*].a", ["a,b\n1,x\n", "a,b\n2,y\n"], ["1", "2"]),
        ("all body|css(li)", ["<li>a", "<li>b"], ["a", "b"]),
        (r"all body match /#(\d)/", ["#1 #2", "#3"], ["1", "2", "3"]),
        ("all json.results[0].hits[*]", [{"results": [{"hits": hits}]} for hits in ([1, 2], [3], [])], [1, 2, 3]),
        ("json.0.hits|count", [[{"hits": hits}] for hits in ([1, 2], [3], [])], 3),
    ],
)
def test_a_bind_sees_the_pages_as_one_list(bind, pages, value):
    assert over_pages(bind, *pages) == value


@pytest.mark.parametrize(
    ("bind", "pages", "message"),
    [
        ("json", PAGES, "differs from page to page"),
        ("body", PAGES, "a text for each page"),
        ("json.items", [{"items": [1]}, {"items": 2}], "something else in its place"),
        ("all json[1].hits[*]", [[{}, {"hits": [1]}], [{}, {"hits": [2]}]], "two lists"),
    ],
)
def test_a_bind_never_gives_one_page_for_all(bind, pages, message):
    with pytest.raises(ReelierError, match=message):
        over_pages(bind, *pages)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("issues length > 0", True),
        ("none length > 0", False),
        ("issues[?@.n > 1] length == 1", True),
        ("issues[?@.n > 5] length == 0", True),
        ("issues[*].cost|sum >= 19.5", True),
        ("issue.cost > 9", True),
        ("text == 5", True),
        ("issue.n == {{one}}", True),
        ("{{issue.n}} != 1", False),
        ("issue.nope is set", False),
        ("bare.owner.id is set", False),
        ("bare.owner is null", True),
        ('issue.title contains "this and that"', False),
        ('issue.labels[*].name != "stale"', False),
        ('bare.labels[*].name != "stale"', True),
        ('bare.labels[*].name == "stale"', False),
        ('issues[?@.n == 5].title != "x"', False),
        ('today > "2026-03-10"', True),
    ],
)
def test_a_condition(condition, holds):
    assert read_condition(condition).holds(SCOPE) is holds


@pytest.mark.parametrize(
    "condition", ["issue.nope > 1", "issue.title > 1", "bare.owner > 1", "one length > 0", 'issues contains "a"']
)
def test_a_condition_that_is_neither_true_nor_false_fails(condition):
    with pytest.raises(ReelierError, match="cannot be decided"):
        read_condition(condition).holds(SCOPE)


def test_a_day_starts_at_midnight_in_the_skills_zone():
    late = scope(at="2026-03-10T23:30:00Z")
    berlin = replace(late, clock=Clock(NOW, zone_named("Europe/Berlin")))
    assert [read_condition("at >= {{today}}").holds(known) for known in (late, berlin)] == [False, True]


@pytest.mark.parametrize(
    ("bullet", "read"),
    [
        ("p from 1", (Style.COUNT, "p", 1, 1, 100)),
        ("p from 0 by 50, max 1,000", (Style.COUNT, "p", 0, 50, 1000)),
        ("p from 0\n  by 50", (Style.COUNT, "p", 0, 50, 100)),
        ("p from 1\n  A note under it.", (Style.COUNT, "p", 1, 1, 100)),
        ("p = json.next, max 5", (Style.CURSOR, "p", 0, 1, 5)),
        ("url = json.next", (Style.URL, "", 0, 1, 100)),
        ("link, max 3", (Style.URL, "", 0, 1, 3)),
    ],
)
def test_the_ways_to_page(bullet, read):
    pages = (
        parse_skill(format_2(step(1, 'http.get {"url": "http://h.test/?p={{p}}"}', f"- pages: {bullet}"))).step(1).pages
    )
    assert (*pages[:4], pages.limit) == read


def test_loops_and_outputs_take_paths():
    outputs = "## Output\n- cost = issues[*].cost|sum\n- `issues[?@.n > 1]`: n, title\n- {{issues|count}}\n"
    skill = parse_skill(
        format_2(
            step(1, "list {}", "- bind: issues = json"),
            step(
                2, 'close {"n": "{{i.n|json}}"}', "- each: i in issues[?@.n > 1],\n  max 20", effect="idempotent-write"
            ),
            outputs,
        )
    )
    assert (SCOPE.items(skill.step(2).each.source), skill.step(2).each.max) == ([ISSUES[1]], 20)
    assert [(one.name, one.fields, SCOPE.collected(one.source)) for one in skill.outputs] == [
        ("cost", (), 19.5),
        ("issues[?@.n > 1]", ("n", "title"), [ISSUES[1]]),
        ("issues|count", (), 2),
    ]
    assert (skill.dependents(1), dict(skill.inputs), skill.warnings) == ([2], {}, ())


def test_a_new_name_does_not_turn_text_into_a_hole():
    skill = parse_skill(
        format_2(step(1, "get {}", "- bind: me = json"), step(2, 'get {"a": "{{user.name}} {{me.id}}"}'))
    )
    draft = Draft(skill)
    draft.add(1, "bind", "user = json.user")
    known = scope(me={"id": 7}, user={"name": "Ann"})
    assert known.fill(draft.done().step(2).args) == {"a": "{{user.name}} 7"}
    with pytest.raises(ReelierError, match="taken"):
        Draft(skill).rename("me", "user")
