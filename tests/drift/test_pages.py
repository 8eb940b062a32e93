"""The number of pages or items is data, and a change in one of them is drift."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.verdict import compare
from reelier_tui.skill.outcome import Outcome
from tests.drift.making import result, skill_of

PAGED = skill_of(("search {}", "pages: after = json.paging.after"))
LOOPED = skill_of(('get {"id": "{{id}}"}', "each: id in ids"))
ENDINGS = [[], {}, "", "null", "No more results.", {"rows": []}, {"rows": None}, {"total": 9}, {"message": "The end"}]


def row(n):
    return {"id": n, "title": f"Row {n}"}


def page(*rows, **more):
    return {"rows": [row(one) if isinstance(one, int) else one for one in rows], "total": 9, **more}


def judged(before, after, skill=PAGED):
    def seen(answers):
        labels = tuple(f"page {n}" for n in range(1, len(answers) + 1)) if skill is PAGED else ()
        return {1: Observed(Outcome.PASSED, None, "", tuple(map(result, answers)), labels)}

    baseline = Baseline.from_text(Baseline.of(skill, seen(before), source="run 1", at=None).to_text())
    verdict = compare(skill, baseline, seen(after)).steps[0]
    return verdict.verdict, verdict.why


@given(*[st.tuples(st.integers(0, 7), st.integers(1, 4), st.lists(st.sampled_from(ENDINGS), max_size=1))] * 2)
def test_no_length_and_no_empty_page_is_drift(before, after):
    def pages(count, size, ending):
        starts = range(0, count, size)
        more = [{"paging": {"after": "c"}} if start + size < count or ending else {} for start in starts]
        return [page(*range(a, min(a + size, count)), **link) for a, link in zip(starts, more, strict=True)] + ending

    verdict, _ = judged(pages(*before), pages(*after))
    assert verdict == "same" if before[0] and after[0] else verdict != "drifted"


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_empty_page_in_the_baseline_hides_no_later_change(ending):
    assert judged([page(1), ending], [{"rows": [row(1)]}, ending]) == ("drifted", "json.total is gone")
    assert judged([page(1), ending], ["<html>Sign in</html>"])[0] == "drifted"


@pytest.mark.parametrize(
    ("third", "why"),
    [
        (page({"id": "5", "title": "A"}), "json.rows[*].id was number, now string"),
        (page({"id": 5, "name": "A"}), "json.rows[*].title is gone (name is new) in page 3"),
        (page({"id": 5}, {"id": 6}), "json.rows[*].title is gone in page 3"),
        ({"rows": [], "total": "9"}, "json.total was number, now string"),
    ],
)
def test_a_change_on_one_page_is_drift(third, why):
    assert judged([page(1, 2)], [page(1, 2), page(3, 4), third]) == ("drifted", why)


def test_one_record_without_a_field_is_data_even_where_all_have_a_new_one():
    assert judged([page(1, 2)], [page(row(1) | {"new": 1}), page({"id": 2, "new": 1})]) == ("same", "")
    assert judged([row(1)], [row(1), {"id": 2}], LOOPED) == ("same", "")


def test_a_field_renamed_in_one_item_is_drift():
    items = [*map(row, range(39)), {"id": 40, "name": "A"}, row(41)]
    assert judged([row(1)], items, LOOPED) == ("drifted", "json.title is gone (name is new) in item 40")


def test_a_cursor_that_would_end_the_list_early_is_drift():
    whole = [page(1, paging={"after": "c"}), page(2, paging={})]
    assert judged(whole, [page(1, paging={"next": "c"})]) == ("drifted", "json.paging.after is gone (next is new)")
    assert judged([page(1, paging={"after": None})], [page(1, paging={})])[0] == "drifted"


def test_a_list_that_was_empty_says_so():
    assert judged([page(1)], ["No results"]) == ("not compared", "its list was empty")
    assert judged([page(1)], [page()]) == ("same", "")
