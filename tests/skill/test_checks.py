import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import leaves, same
from reelier_tui.skill.checks import read_bind, read_check
from reelier_tui.skill.paths import path_text, quoted
from reelier_tui.skill.result import Result
from tests.skill.examples import JSON, TEXT, scope

AWKWARD = 'it\'s "x" \\ ] {{n}}'
BODY = {
    "teams": [{"name": "Core", "id": 1}, {"name": AWKWARD, "id": 2}],
    "empty": [],
    "ok": True,
    "next": None,
    "count": "12",
    "note": 'See:\n```json\n{"total": 3}\n```',
}
RESULT = Result(200, json.dumps(BODY), {"rows": 2}, {"etag": "v7"})
SCOPE = scope(name=AWKWARD, n=2, least="1", word="Core")


@pytest.mark.parametrize(
    ("check", "ok"),
    [
        *(("status == 200", True), ("status != 200", False), ('header.ETag == "v7"', True)),
        *(('body contains ""ok": true"', True), ('body not contains "{{word}}"', False)),
        *(("json.next is set", False), ("json.next is null", True), ("json.gone is null", False)),
        *(("json.ok is number", False), ("json.ok == 1", False), ("json.gone != 1", False)),
        *(("json.teams.0.id == 1.0", True), ("json.teams.2 is set", False), ("json.teams[-1].id == {{n}}", True)),
        *(("json.teams length >= 2", True), ("json.teams.length == 2", True), ("json.count length < <<n>>", False)),
        *(("json.count > 3", False), ("json.count|number > 3", True), ("structured.rows > {{least}}", True)),
        *(("json.teams[*].id is number", True), ("json.teams[*].id == 1", False), ("json.empty[*] is set", False)),
        *(('json.teams.1.name == "{{name}}"', True), ("json.teams.1.name matches /^{{name}}$/", True)),
        *(("json.teams.0.id matches /1/", False), ("json.note|json.total == 3", True)),
    ],
)
def test_assertions(check, ok):
    assert read_check(check).evaluate(RESULT, SCOPE).ok is ok


@pytest.mark.parametrize(
    ("check", "result", "saw"),
    [
        ("json.count is number", RESULT, '"12" (string)'),
        ("json.teams is object", RESULT, "an array of 2 items"),
        ("json.gone is set", RESULT, "nothing at that path"),
        ("json.id is set", Result(200, "<html>"), "a result that is not JSON"),
    ],
)
def test_a_failed_check_says_what_it_saw(check, result, saw):
    assert read_check(check, 9).evaluate(result, SCOPE) == (check, 9, False, saw)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("json.next", None),
        ("json.teams[?@.name == {{name}}].id", 2),
        ('json.teams[?@.name == "{{name}}"].id', 2),
        ("json.teams[?@.name == '{{name}}'].id", 2),
        ('json.teams[?match(@.name, "C.*")].id', 1),
        ('all json.teams[?search(@.name, "or|it")].id', [1, 2]),
        ("all json..id", [1, 2]),
        ("all json.empty[*].id", []),
        ("all json.teams[?@.id > 5].id", []),
        ("json.teams[*]|first.id", 1),
        ("json.teams[*]|max(id).id", 2),
        ('body match /"count": "(?<n>\\d+)"/', "12"),
        ('all body match /"id": (\\d)/|number', [1, 2]),
    ],
)
def test_binds(path, value):
    assert same(read_bind(f"x = {path}").value(RESULT, SCOPE), value)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("json.gone", "nothing at that path"),
        ("json.teams[*].id", "2 values where one is needed"),
        ("all json.teams[*].renamed", "nothing at that path"),
        ("all json.gone[*].id", "nothing at that path"),
        ("json.ok match /(.)/", "boolean where a pattern needs a string"),
        ("body match /(absent)/", "no match"),
    ],
)
def test_a_bind_never_guesses(path, message):
    with pytest.raises(ReelierError, match=message):
        read_bind(f"x = {path}").value(RESULT, SCOPE)


def test_all_of_an_empty_result_is_an_empty_list():
    assert read_bind("x = all json[*].id").value(Result(200, "[]"), SCOPE) == []


def test_json_is_the_structured_content_where_the_text_is_prose():
    assert read_bind("x = json.rows").value(Result(200, "Two rows", {"rows": 2}), SCOPE) == 2


@given(JSON)
def test_the_path_written_for_a_value_finds_it(value):
    result = Result(200, json.dumps(value))
    for location, leaf in leaves(value):
        assert same(read_bind(f"x = {path_text('json', location)}").value(result, SCOPE), leaf)


@given(TEXT, st.sampled_from(["{{v}}", '"{{v}}"', "'{{v}}'", None]))
def test_a_value_in_a_filter_is_never_syntax(text, spelling):
    result = Result(200, json.dumps([{"k": text + "x", "id": 1}, {"k": text, "id": 2}]))
    assert read_bind(f"x = json[?@.k == {spelling or quoted(text)}].id").value(result, scope(v=text)) == 2


WORDS = [
    *".[]()*?@|/'\"\\ 0-$",
    "teams",
    "..",
    " == ",
    " is set",
    " length > ",
    " matches /",
    "|json",
    "|first",
    "{{n}}",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*WORDS, "[?", "[*]", ".length", "|max(id)"]), max_size=8).map("".join))
def test_any_path_gives_a_value_or_an_error(rest):
    try:
        assert read_check(f"json{rest}").evaluate(RESULT, SCOPE).saw
    except ReelierError as error:
        assert error.message
    try:
        assert isinstance(read_bind(f"x = all json{rest}").value(RESULT, SCOPE), list)
    except ReelierError as error:
        assert error.message


def test_a_result_nested_too_deeply_is_told_from_one_that_is_no_json():
    saw = [read_check("json is array").evaluate(Result(200, body), SCOPE).saw for body in ("[" * 150 + "]" * 150, "[x")]
    assert saw == [
        "a result that cannot be read as JSON: nested more than 100 levels deep",
        "a result that is not JSON",
    ]


@pytest.mark.parametrize(("body", "ids"), [("", []), ('{"id": 1}', [1]), ('{\n"id": 1\n}\n{"id": 2}\n', [1, 2])])
def test_values_in_a_row_are_a_list(body, ids):
    assert read_bind("ids = all body|jsonl[*].id").value(Result(200, body), SCOPE) == ids


def test_prose_is_no_empty_list():
    with pytest.raises(ReelierError, match="nothing at that path"):
        read_bind("ids = all body|jsonl[*].id").value(Result(200, "Please sign in"), SCOPE)


def test_a_star_that_a_formatter_escaped_is_still_a_star():
    assert read_bind(r"ids = all json.teams[\*].id").value(RESULT, SCOPE) == [1, 2]
