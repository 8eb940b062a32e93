import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.text import UNPRINTABLE
from reelier_tui.base.values import same
from reelier_tui.drift.layout import PAGE
from reelier_tui.drift.rows import diff_rows, marks, shape_rows
from reelier_tui.skill.result import Result
from tests.drift.making import ONE, containers, frozen, judged, result


def rows_of(before, after, **options):
    return diff_rows(result(before), result(after), drifted=judged(before, after).paths, **options)


def changed(rows):
    sides = lambda row: (side and side.strip() for side in (row.left, row.right))  # noqa: E731
    return [(*sides(row), row.kind) for row in rows if row.kind not in ("same", "fold")]


def unfolded(rows):
    return [inner for row in rows for inner in (unfolded(row.unfold()) if row.kind == "fold" else [row])]


def test_drift_looks_different_from_data():
    rows = rows_of({"total": 3, "page": 1, "old": 0}, {"page": 2, "total": "4", "new": 0})
    assert [(row.left, row.right, row.kind, row.path, row.note) for row in rows] == [
        ("{", "{", "same", "json", ""),
        ('  "page": 1', '  "page": 2', "data", "json.page", ""),
        ('  "old": 0', None, "drift", "json.old", "gone"),
        ('  "total": 3', '  "total": "4"', "drift", "json.total", "type"),
        (None, '  "new": 0', "data", "json.new", ""),
        ("}", "}", "same", "json", ""),
    ]


def test_key_order_and_formatting_are_no_change_but_true_is_not_1():
    assert changed(rows_of('{"a":[{"x":1,"y":2}],"b":1.0}', '{\n "b": 1, "a": [{"y": 2, "x": 1}]}')) == []
    assert changed(rows_of({"a": [1]}, {"a": [True]})) == [("1", "true", "drift")]


def test_items_are_paired_by_id():
    before = [{"id": 1, "v": "a"}, {"id": 2, "v": "b"}, {"id": 3, "v": "c"}]
    rows = rows_of(before, [{"id": 3, "v": "C"}, {"id": 1, "v": "a"}])
    assert rows[0].note == "reordered"
    assert changed(rows[1:]) == [
        ('"v": "c"', '"v": "C"', "data"),
        *((text, None, "data") for text in ("{", '"id": 2', '"v": "b"', "}")),
    ]


def test_an_item_that_left_the_list_is_data_even_at_a_drifted_path():
    rows = rows_of([{"id": 1, "v": 1}, {"id": 2, "v": 2}], [{"id": 2, "v": "2"}])
    assert [(row.left, row.note) for row in rows if row.kind == "drift"] == [('    "v": 2', "type")]


def test_json_in_strings_many_levels_deep_is_compared():
    def wrapped(value):
        for _ in range(8):
            value = "[" * 90 + json.dumps(value) + "]" * 90
        return value

    assert len(changed(rows_of(wrapped(1), wrapped(2)))) >= 1


def test_items_without_ids_are_paired_by_their_neighbours():
    assert changed(rows_of([[1], [2], [3]], [[0], [1], [2], [3]])) == [(None, text, "data") for text in "[0]"]


def test_json_inside_a_string_and_inside_prose_is_opened():
    rows = rows_of({"r": '{"n": 1, "m": 1}'}, {"r": '{"m": 1, "n": "1"}'})
    assert [(row.path, row.right) for row in rows if row.kind == "drift"] == [("json.r|json.n", '    "n": "1"')]
    rows = rows_of('Week 1:\n{"n": 1}\nDone', 'Week 2:\n{"n": "1"}\nDone')
    assert changed(rows) == [("Week 1:", "Week 2:", "data"), ('"n": 1', '"n": "1"', "drift")]
    assert rows[-1].right == "Done"


def test_text_is_compared_by_line_and_unchanged_stretches_fold():
    lines = [f"line {n}" for n in range(100)]
    rows = rows_of("\n".join(lines), "\r\n".join([*lines[:50], "new", *lines[50:]]))
    assert changed(rows) == [(None, "new", "data")]
    assert [row.left for row in rows if row.kind == "fold"] == ["⋯ 46 unchanged lines"] * 2
    assert [row.left for row in unfolded(rows) if row.left] == lines


def test_a_wrapped_list_and_html_are_marked_where_they_start():
    assert changed(rows_of([1], {"items": [1]}))[0] == ("[", "{", "drift")
    first = rows_of({"a": 1}, "<html>\n</html>")[0]
    assert (first.left, first.right, first.kind, first.note) == ("{", "<html>", "drift", "not JSON")


def test_an_ignored_path_is_marked_so():
    rows = diff_rows(result({"a": {"b": 1}, "c": 1}), result({"a": {"b": "1"}, "c": 2}), ignored=["json.a"])
    assert [kind for *_, kind in changed(rows)] == ["ignored", "data"]


def test_a_copy_in_the_structured_content_is_shown_once():
    before, after = (Result(200, json.dumps(value), value) for value in ({"n": 1}, {"n": "1"}))
    assert changed(rows_of(before, after)) == [('"n": 1', '"n": "1"', "drift")]


def test_a_part_that_the_agent_did_not_store_is_no_change():
    rows = rows_of(Result(200, None, {"n": 1}), Result(200, "One ticket", {"n": 1}))
    assert changed(rows) == []
    assert [row.right for row in rows[0].unfold()] == ["One ticket"]


def test_one_side_alone_is_shown_whole():
    assert [(row.left, row.right) for row in diff_rows(None, result([1]))] == [(None, "["), (None, "  1"), (None, "]")]
    assert diff_rows(None, None) == []


def test_a_long_result_is_drawn_a_page_at_a_time_and_hides_no_drift():
    before = {"rows": [{"id": n, "v": n} for n in range(5000)], "total": 1}
    after = {"rows": [{"id": n, "v": "n/a" if n == 4000 else -n - 1} for n in range(5000)], "total": 2}
    rows = rows_of(before, after)
    assert len(rows) < PAGE + 20
    assert changed(rows)[-2:] == [('"v": 4000', '"v": "n/a"', "drift"), ('"total": 1', '"total": 2', "data")]
    assert len(changed(unfolded(rows))) == 5001


@pytest.mark.parametrize(
    "wrap",
    [
        lambda values: [{"a": [{"v": value}]} for value in values],
        lambda values: {f"T-{n}": {"v": value} for n, value in enumerate(values)},
        lambda values: [{"id": n, "a": json.dumps({"v": value})} for n, value in enumerate(values)],
        lambda values: "\n".join(json.dumps({"v": value}) for value in values),
    ],
)
def test_drift_past_the_first_page_is_found_wherever_it_is_nested(wrap):
    rows = rows_of(wrap(range(PAGE)), wrap([*range(-PAGE, -1), "n/a"]))
    assert [row.right.strip() for row in rows if row.kind == "drift"] == ['"v": "n/a"']


def test_shapes_stand_in_for_data_that_is_not_at_hand():
    before, after = {"rows": [{"id": 1, "due": "x"}]}, {"rows": [{"id": "1"}], "new": 1}
    rows = shape_rows(frozen(before), ONE, 1, result(after), drifted=judged(before, after).paths)
    assert changed(rows) == [
        (None, "new: number", "data"),
        ("due: string", None, "drift"),
        ("id: number", "id: string", "drift"),
    ]
    assert rows[-1].path == "json.rows[*].id"


def test_marks_cover_the_changed_words():
    left, right = '"title": "Fix the old login page"', '"title": "Fix a new login form"'
    old, new = marks(left, right)
    assert [left[start:end] for start, end in old] == ["the old", "page"]
    assert [right[start:end] for start, end in new] == ["a new", "form"]


@given(st.text("ab .", max_size=30), st.text("ab .", max_size=30))
def test_what_is_not_marked_is_common(left, right):
    rests = [
        "".join(letter for at, letter in enumerate(text) if not any(start <= at < end for start, end in spans))
        for text, spans in zip((left, right), marks(left, right), strict=True)
    ]
    assert rests[0].replace(" ", "") == rests[1].replace(" ", "")


@given(containers, containers)
def test_rows_show_a_change_only_if_there_is_one(before, after):
    rows = rows_of(before, after)
    assert bool(changed(rows)) == (not same(before, after))
    assert changed(unfolded(rows_of(before, before))) == []
    for row in unfolded(rows):
        text = (row.left or "") + (row.right or "")
        assert "\n" not in text
        assert not UNPRINTABLE.search(text)


@given(*[st.lists(st.sampled_from("abcdefghijk"), min_size=1, max_size=40)] * 2)
def test_each_side_of_a_text_diff_is_that_text(before, after):
    rows = unfolded(rows_of("\n".join(before), "\n".join(after)))
    assert [row.left for row in rows if row.left] == before
    assert [row.right for row in rows if row.right] == after
