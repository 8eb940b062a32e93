import json

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.skill.checks import read_check
from reelier_tui.skill.result import Result
from tests.support.world import step

TWO = [{"id": 1}, {"id": 2}]


@pytest.mark.parametrize(
    ("test", "body", "headers", "saw"),
    [
        ("json.items is not cut at 2", {"items": []}, {}, ""),
        ("json.items is not cut at 2", {"items": None}, {}, ""),
        ("json.items is not cut at 2", {}, {}, ""),
        ("body|rows is not cut at 2", "No issues found.", {}, ""),
        ("json is not cut at 3, 10", TWO, {}, ""),
        ("json is not cut at 2, 10", TWO, {}, "2 items, which may be a full page"),
        ("json is not cut at 2", TWO, {"x-total-count": "2"}, ""),
        ("json is not cut at 2", TWO, {"link": '<?page=1>; rel="first"'}, ""),
        ("json.items is not cut at 2", {"items": TWO, "has_more": False}, {}, ""),
        ("json.items is not cut at 2", {"items": TWO, "total": 2}, {}, "2 items, which may be a full page"),
        ("json is not cut", TWO, {"x-total-count": "3"}, "2 items, but header.x-total-count is 3"),
        ("json is not cut", TWO, {"link": '<?page=2>; rel="next"'}, "2 items, but header.link says that more follow"),
        ("json.items is not cut", {"items": TWO, "meta": {"total": 9}}, {}, "2 items, but json.meta.total is 9"),
        ("json.items is not cut", {"items": TWO, "total_pages": 2}, {}, "2 items, but json.total_pages is 2"),
        ("json.items is not cut", {"items": [], "nextCursor": "a"}, {}, "0 items, but json.nextCursor says that"),
        ("body|json.items is not cut", "Got: " + json.dumps({"items": TWO, "total": 3}), {}, "2 items, but body|json"),
        ("json.items is not cut", {"items": 5}, {}, "number where a list is needed"),
    ],
)
def test_it_fails_where_more_items_may_follow(test, body, headers, saw):
    result = Result(200, body if isinstance(body, str) else json.dumps(body), None, headers)
    checked = read_check(test).evaluate(result, EMPTY_SCOPE)
    assert checked.ok is (not saw)
    assert checked.saw.startswith(saw)


@pytest.mark.parametrize("rest", ["at", "at 0", "at ten", "30", "at 10,"])
def test_a_bad_size_is_refused(rest):
    with pytest.raises(ReelierError, match="names no page size"):
        read_check(f"json is not cut {rest}")


def test_it_gives_way_to_pages(world, web):
    web.answers["/list"] = lambda query: TWO if query["page"] == "1" else []
    url = f"{web.url}/list?page={{{{page}}}}"
    world.skill(step("http.get", {"url": url}, "pages: page from 1", "assert: json is not cut at 2"))
    assert world.run().code == 0
