"""A cut never hides how two values differ."""

import random

import pytest

from reelier_tui.base.contrast import brief_pair, cut_pair
from reelier_tui.base.text import one_line


def edited(rng, text, letters):
    at = rng.randint(0, len(text))
    return (
        text[:at] + "".join(rng.choices(letters, k=rng.choice([0, 1, 5, 300]))) + text[at + rng.choice([0, 1, 200]) :]
    )


@pytest.mark.parametrize("seed", range(3))
def test_cut_texts_fit_and_differ_where_the_whole_ones_first_do(seed):
    rng = random.Random(seed)
    for _ in range(500):
        left = "".join(rng.choices("ab é", k=rng.choice([0, 10, 80, 1000])))
        right, limit = edited(rng, edited(rng, left, "abXY"), "abXY"), rng.randint(16, 200)
        one, other = cut_pair(left, right, limit)
        assert max(len(one), len(other)) <= limit and (one == other) == (left == right)
        if max(len(left), len(right)) <= limit:
            assert (one, other) == (left, right)
        assert first_difference(one, other) == first_difference(left, right)


def first_difference(left, right):
    return next(((a, b) for a, b in zip(left + "$", right + "$", strict=False) if a != b), None)


def test_values_that_differ_only_in_what_a_screen_hides_are_told_apart():
    rng = random.Random(0)
    for _ in range(1000):
        left = "".join(rng.choices("a  \n", k=rng.choice([3, 500])))
        right = edited(rng, left, " \t\u00a0\u200b\u2028\x85\x9f")
        one, other = (one_line(text, 80) for text in brief_pair({"k": [left]}, {"k": [right]}))
        assert (one == other) == (left == right)


def test_the_first_and_the_last_difference_are_both_kept():
    one, other = cut_pair(f"key: {'a' * 500}1{'b' * 500}3{'c' * 500}", f"key: {'a' * 500}2{'b' * 500}4{'c' * 500}", 80)
    assert one.startswith("key: ") and "a1b" in one and "b3c" in one and "a2b" in other and "b4c" in other
