"""Each of these holds on both major versions of the JSONPath library: 1.x on Python 3.11, and 2.x on later ones."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill import patterns
from reelier_tui.skill.jsonpath import compile_query

MIXED = [0, 1, False, True, None, "", "abc", [], {"a": 0}]
LONG = "9007199254740993"


@pytest.mark.parametrize(
    ("query", "document", "selected"),
    [
        ("$[?@ == 1]", [1, 1.0, True, "1"], [1, 1.0]),
        ("$[?@ < 1e1]", [9.5, 10, True, "9"], [9.5]),
        ("$[?@]", MIXED, [1, True, None, "abc", [], {"a": 0}]),
        ("$[?!@]", MIXED, [0, False, ""]),
        ("$[?@ == 0 || (@ && @ == 1)]", MIXED, [0, 1]),
        ("$[?@.a]", MIXED, [{"a": 0}]),
        ("$[?count(@) == 1]", MIXED, MIXED),
        ('$[?value(@) == "abc"]', MIXED, ["abc"]),
        ("$[?length(@) == 3]", MIXED, ["abc"]),
        ('$[?match(@, "a|b")]', ["a", "ab", 1], ["a"]),
        (r'$[?search(@, "\\d")]', ["a1", "a", 1], ["a1"]),
        (f'$[?@ == "[?@] {LONG}"]', [f"[?@] {LONG}"], [f"[?@] {LONG}"]),
        (f"$[?@.id{LONG} == 0.{LONG}]", [{f"id{LONG}": float(f"0.{LONG}")}], [{f"id{LONG}": float(f"0.{LONG}")}]),
    ],
)
def test_a_query_selects(query, document, selected):
    assert repr(compile_query(query)(document)) == repr(selected)


@given(st.integers(-(2**70), 2**70) | st.integers(2**53 - 2, 2**53 + 2))
def test_an_id_of_any_length_is_told_from_its_neighbours(wanted):
    ids = [wanted - 1, wanted, wanted + 1]
    assert compile_query(f"$[?@ == {wanted}]")(ids) == [wanted]
    assert compile_query(f"$[?{wanted}<@]")(ids) == [wanted + 1]


@pytest.mark.parametrize("kind", [float, str])
def test_a_selected_value_is_the_documents_own_object(kind):
    value = type("Subclass", (kind,), {})("1.10")
    [found] = compile_query('$[?@.price == 1.1 || @.price == "1.10"].price')([{"price": value}])
    assert found is value


@pytest.mark.parametrize("function", ["match", "search"])
def test_a_pattern_in_a_filter_has_the_time_limit(function, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(ReelierError, match="backtracks too much"):
        compile_query(f'$[?{function}(@, "(a|aa)+$")]')(["a" * 80 + "!"])


@pytest.mark.parametrize("rest", ["&& ]", "&& nothing(@)]", "&& @.* == 1]", "&& search(@)]", f"][{LONG}]", ""])
def test_a_bad_query_gives_one_line_that_does_not_repeat_its_values(rest):
    with pytest.raises(ReelierError, match="not valid JSONPath") as raised:
        compile_query(f'$[?@.key == "hunter2" {rest}')
    assert "\n" not in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_document_too_deep_to_search_is_an_error():
    document = []
    for _ in range(200):
        document = [document]
    with pytest.raises(ReelierError, match="cannot be followed"):
        compile_query("$..id")(document)


OPERANDS = [
    "@",
    "@.a",
    "@['a'][0]",
    "$[0]",
    "@.none",
    "length(@)",
    "count(@.*)",
    "1",
    "-1.5",
    "1e0",
    "'abc'",
    "true",
    "null",
]


@pytest.mark.parametrize("sign", ["==", "!=", "<", "<=", ">", ">="])
def test_comparing_by_value_changes_nothing_for_short_numbers_and_other_strings(sign):
    document = [*MIXED, 1.0, -1.5, {"a": [1.0]}, {"a": 2.5}]
    for left, right in product(OPERANDS, OPERANDS):
        query = f"$[?!({left} {sign} {right}) && {right}{sign}{left} || {left} {sign} {right} && @ != 'a < 1']"
        assert repr(compile_query(query, by_value=True)(document)) == repr(compile_query(query)(document)), query


def test_a_selector_may_have_many_comparisons():
    query = f"$[?{' || '.join(f'(@ >= {n} && @ <= {n})' for n in range(12))}]"
    assert compile_query(query, by_value=True)([11, "3", 12]) == [11, "3"]
