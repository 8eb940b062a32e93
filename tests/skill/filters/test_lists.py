import random
from decimal import Decimal

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, as_text, same
from reelier_tui.skill.language.filters.table import FILTERS


@pytest.mark.parametrize(
    ("name", "arguments", "items", "expected"),
    [
        ("flat", (), [[1, [2]], 3], [1, [2], 3]),
        ("count", (), [None, 1], 2),
        ("sum", (), [0.1, " 0.2 "], 0.3),
        ("sum", (), [], 0),
        ("unique", (), [1, True, 1.0, "1", {"a": 1}, {"a": 1}, [], {}], [1, True, "1", {"a": 1}, [], {}]),
        ("join", ("; ",), ["a", 1], "a; 1"),
        ("sort", (), ["10", None, "9"], ["9", "10", None]),
        ("sort", ("-a.b",), [{"a": {"b": 1}}, {"a": {"b": 2}}], [{"a": {"b": 2}}, {"a": {"b": 1}}]),
        ("sort", (), ["10", "", "9"], ["9", "10", ""]),
        ("max", (), ["10", "", "9"], "10"),
        ("max", (), ["2026-01-01T12:00+05:00", "2026-01-01T08:00Z"], "2026-01-01T08:00Z"),
        ("min", ("a",), [{}, {"a": 2}], {"a": 2}),
    ],
)
def test_results(name, arguments, items, expected):
    assert same(FILTERS[name].build(arguments)(items), expected)


@pytest.mark.parametrize(
    ("name", "arguments", "items"),
    [("sum", (), [1, None]), ("sum", (), [True]), ("sum", (), ["1,5"]), ("sort", (), [1, "a"]), ("sort", ("a",), [{}])],
)
def test_failures(name, arguments, items):
    with pytest.raises(ReelierError):
        FILTERS[name].build(arguments)(items)


def test_an_empty_list_has_no_first():
    assert FILTERS["first"].build(())([]) is MISSING


def test_sums_and_orders_agree_with_decimals():
    rng = random.Random(5)
    for _ in range(100):
        texts = [f"{rng.randint(-999, 999)}.{rng.randint(0, 99):02}" for _ in range(8)]
        assert Decimal(as_text(FILTERS["sum"].build(())(texts))) == sum(map(Decimal, texts))
        assert FILTERS["sort"].build(())(texts) == sorted(texts, key=Decimal)
