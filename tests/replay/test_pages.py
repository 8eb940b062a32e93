"""`pages` gives the whole list or a failure: never a part, and never an item twice."""

import json
import random

import pytest

from reelier_tui.skill.paging.links import links
from tests.support.web import Reply
from tests.support.world import step

OUTPUT = "\n## Output\n\n- ids\n"


def records(start, end, total):
    return [{"id": n, "odd": n % 2 == 1} for n in range(start + 1, min(end, total) + 1)]


def numbered(total, size=10, wrap=lambda items, page: items):
    def answer(query):
        page = int(query["page"])
        return wrap(records((page - 1) * size, page * size, total), page)

    return answer


@pytest.fixture
def read(world, web):
    """Runs one paged GET, and gives the ids that it read, or else its failure."""

    def run(answer, pages="page from 1", query="?page={{page}}", path="json[*].id", more=(), **parts):
        web.answers["/list"] = answer
        web.seen.clear()
        bullets = (f"pages: {pages}", f"bind: ids = all {path}", *more)
        world.skill(step("http.get", {"url": f"{web.url}/list{query}"}, *bullets), after=OUTPUT, **parts)
        ran = world.cli("run", "job", "--output", "json")
        assert ran.code in (0, 1), ran.err
        return ran.json["ids"] if ran.code == 0 else " ".join(ran.err.split())

    return run


def upto(total):
    return list(range(1, total + 1))


@pytest.mark.parametrize(("total", "calls"), [(0, 1), (4, 2), (10, 2), (23, 4)])
def test_pages_are_counted_until_one_is_empty(read, web, world, total, calls):
    assert read(numbered(total)) == upto(total)
    assert len(web.seen) == world.records()[-1]["steps"][0]["pages"] == calls


def test_a_filter_that_leaves_a_page_empty_does_not_end_the_list(read):
    assert read(numbered(35), path="json[?@.id > 25].id") == upto(35)[25:]


def test_a_bind_sees_the_pages_as_one_list(read, world):
    more = ["bind: n = json|count", "bind: top = json|max(id).id", "assert: status == 200", "assert: json length > 0"]
    assert read(numbered(23), more=more) == upto(23)
    assert [check["saw"] for check in world.records()[-1]["steps"][0]["checks"]][-2:] == ["23", "23"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda items, page: {"items": items, "has_more": page < 3},
        lambda items, page: {"items": items, "pageInfo": {"hasNextPage": page < 3}},
        lambda items, page: {"items": items, "isLast": page == 3},
        lambda items, page: {"items": items, "total_count": 23},
        lambda items, page: {"items": items, "meta": {"total_pages": 3}},
        lambda items, page: {"items": items, "count": 23, "next": "more" if page < 3 else None},
        lambda items, page: Reply({"items": items}, {"X-Total-Count": "23"}),
        lambda items, page: Reply({"items": items}, {"Link": f'</p>; rel="{"next" if page < 3 else "prev"}"'}),
    ],
)
def test_a_result_may_say_that_it_is_the_last(read, web, wrap):
    assert read(numbered(23, wrap=wrap), path="json.items[*].id") == upto(23)
    assert len(web.seen) == 3


@pytest.mark.parametrize(
    "wrap",
    [
        lambda items, page: {"items": items, "total": len(items), "count": len(items)},
        lambda items, page: {"items": items, "next_cursor": None},
        lambda items, page: {"items": items, "owner": {"total": 12, "has_more": False}},
        lambda items, page: {"items": items or None, "warnings": []},
        lambda items, page: {"items": items} if items else {},
    ],
)
def test_what_only_looks_like_an_end_is_none(read, wrap):
    assert read(numbered(23, wrap=wrap), path="json.items[*].id") == upto(23)


def test_an_empty_page_that_says_more_follow_is_passed(read):
    pages = {"1": [1], "2": [], "3": [2]}
    assert read(lambda q: {"ids": pages[q["page"]], "has_more": q["page"] != "3"}, path="json.ids[*]") == [1, 2]


@pytest.mark.parametrize("beyond", [{"items": records(0, 4, 4), "total": 4}, Reply({"detail": "no page"}, {}, 404)])
def test_a_whole_list_on_one_page_may_be_followed_by_a_refusal(read, beyond):
    first = {"items": records(0, 4, 4), "total": 4}
    assert read(lambda query: first if query["page"] == "1" else beyond, path="json.items[*].id") == upto(4)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda query: records(0, 10, 23), "page 2: it is the same as page 1"),
        (lambda query: [{"id": 1, "seen": query["page"]}], "page 2: it repeats the item with id 1 of page 1"),
        (numbered(23, wrap=lambda items, page: items if page < 2 else {"message": "slow down"}), "is missing"),
        (numbered(23, wrap=lambda items, page: Reply([], {}, 500) if page > 1 else items), "status 500"),
        (numbered(20, wrap=lambda items, page: Reply(items, {"X-Total-Count": "30"})), "ended after 20 items, but"),
        (lambda query: "Sign in", "it has no list"),
    ],
)
def test_a_list_that_cannot_be_read_whole_fails(read, answer, said):
    assert said in read(answer)


def test_max_pages_may_be_reached_and_not_passed(read):
    assert read(numbered(30), "page from 1, max 3") == upto(30)
    assert "past max 3" in read(numbered(31), "page from 1, max 3")


@pytest.mark.parametrize("size", [7, 50, 80])
def test_an_offset_gives_the_whole_list_whatever_size_the_server_sends(read, size):
    def answer(query):
        return [item["id"] for item in records(int(query["at"]), int(query["at"]) + size, 123)]

    assert read(answer, "offset from 0 by 50", "?at={{offset}}&limit=50", "json[*]") == upto(123)
    assert "add: by" in read(answer, "offset from 0", "?at={{offset}}", "json[*]")


def by_cursor(query):
    at = int(query.get("cursor", "c&0")[2:])
    return {"items": records(at, at + 10, 23), "next_cursor": f"c&{at + 10}" if at < 20 else ""}


@pytest.mark.parametrize(
    ("query", "first"), [("?cursor={{cursor}}&a=1", "?a=1"), ("?a=1&cursor={{cursor}}", "?a=1"), ("", "")]
)
def test_a_cursor_is_left_out_of_the_first_call(read, web, query, first):
    assert read(by_cursor, "cursor = json.next_cursor", query, "json.items[*].id") == upto(23)
    assert [web.seen[0].path, len(web.seen)] == [f"/list{first}", 3]


def test_an_input_gives_a_cursor_its_first_value(read):
    def answer(query):
        return records(int(query["after"]), int(query["after"]) + 10, 23)

    inputs = "## Inputs\n\n- after = 5\n\n"
    assert read(answer, "after = json[-1].id", "?after={{after}}", before=inputs) == upto(23)[5:]


def test_a_cursor_that_repeats_or_is_misspelt_fails(read, web):
    def stuck(query):
        return {"items": [{"id": len(web.seen)}], "next_cursor": "same"}

    assert "its cursor repeats" in read(stuck, "cursor = json.next_cursor", "", "json.items[*].id")
    said = read(by_cursor, "cursor = json.next_curser", "", "json.items[*].id")
    assert "json.next_cursor says that there is one" in said


def test_a_misspelt_cursor_of_any_name_fails(read):
    said = read(lambda query: {"items": [1], "bookmark": "b1"}, "cursor = json.bookmrak", "", "json.items[*]")
    assert "the result has json.bookmark" in said


def test_the_list_may_be_inside_a_list_of_one(read):
    answer = numbered(23, wrap=lambda items, page: {"results": [{"hits": items}]})
    assert read(answer, path="json.results[0].hits[*].id") == upto(23)


def test_links_are_followed_on_the_same_origin_only(read, web):
    def linked(target):
        def wrap(items, page):
            onward = f', <{target}?page={page + 1}&q=a,b;c>; title="x, y"; rel="next"' if page < 3 else ""
            return Reply(items, {"Link": f'</list?page=1>; rel="first"{onward}'})

        return numbered(23, wrap=wrap)

    assert read(linked("/list"), "link", "?page=1") == read(linked(f"{web.url}/list"), "link", "?page=1") == upto(23)
    assert "another origin" in read(linked(f"http://localhost:{web.server_port}/list"), "link", "?page=1")
    assert len(web.seen) == 1


def test_a_url_in_the_result_is_followed(read):
    answer = numbered(23, wrap=lambda items, page: {"items": items, "next": f"?page={page + 1}" if page < 3 else None})
    assert read(answer, "url = json.next", "?page=1", "json.items[*].id") == upto(23)
    circle = numbered(23, wrap=lambda items, page: {"items": items, "next": f"?page={3 - page}"})
    assert "its next link repeats" in read(circle, "url = json.next", "?page=1", "json.items[*].id")


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("<a>; rel=next", "a"),
        ('<a>; title="rel=next"; rel="prev", <b>;REL="last Next"', "b"),
        ('<a>; title="<c>; rel=\\"next\\""; rel=prev', None),
        ('<a>; rel="nextish"', None),
    ],
)
def test_a_link_is_known_by_its_rel(header, target):
    assert links(header).get("next") == target


def test_any_link_header_can_be_read():
    rng = random.Random(1)
    for _ in range(2000):
        junk = "".join(rng.choices(["<", ">", ";", ",", "rel", "=", "next", " ", "a"], k=12))
        assert links(f"<first>; rel=next, {junk}")["next"] == "first"


@pytest.mark.parametrize(
    ("args", "pages"),
    [
        ({"page": "{{page|json}}"}, "page from 1"),
        ({"cursor": "{{cursor}}"}, "cursor = json.next"),
        ({}, "cursor = json.next"),
    ],
)
def test_an_mcp_tool_is_paged_inside_each(world, args, pages):
    bullets = ("each: size in sizes", f"pages: {pages}", "bind: ids = all json.items[*].id")
    world.skill(step("get_page", {"total": "{{size|json}}", **args}, *bullets), after=OUTPUT)
    ran = world.cli("run", "job", "--var", "sizes=[12, 0, 2]", "--output", "json")
    assert ran.json["ids"] == [{"size": size, "ids": n} for size in (12, 2) for n in upto(size)]
    assert "cursor" not in world.calls[0][1]


def test_with_no_outputs_the_result_is_the_whole_list(world):
    world.skill(step("get_page", {"total": 23, "page": "{{page|json}}"}, "pages: page from 1"))
    assert json.loads(world.cli("run", "job", "--output", "json").out) == {"result": [{"id": n} for n in upto(23)]}
