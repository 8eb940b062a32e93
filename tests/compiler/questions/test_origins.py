import pytest

from reelier_tui.skill.result import Result
from tests.compiler.recordings import accepted, binds, call, compiled, get, questions, sent, shell


def test_an_id_at_one_object_path_is_bound_unasked_and_keeps_its_type():
    calls = call("get_active_sprint", {}, {"sprint": {"id": 42}}), call("list_issues", {"sprintId": 42, "limit": 42})
    skill = compiled("Sprint status", *calls).skill
    assert binds(skill) == ["sprint_id = json.sprint.id"]
    assert sent(skill, {"sprint": {"id": 43}})[1] == {"sprintId": 43, "limit": 42}
    assert questions("Sprint status", *calls) == []


def test_create_then_fetch_follows_the_new_id_into_a_url():
    made = call("http.post", {"url": "https://x.test/orders", "body": {"sku": "A"}}, Result(201, '{"id": 17}'))
    skill = compiled("Order one", made, get("https://x.test/orders/17/items?limit=17")).skill
    assert sent(skill, Result(201, '{"id": 18}'))[1]["url"] == "https://x.test/orders/18/items?limit=17"


def test_a_location_header_is_an_origin():
    def created(job):
        return Result(201, "", headers={"location": f"https://x.test/jobs/{job}"})

    skill = accepted(
        "Export", call("http.post", {"url": "https://x.test/jobs"}, created("a81f3")), get("https://x.test/jobs/a81f3")
    )
    assert sent(skill, created("b92e4"))[1]["url"] == "https://x.test/jobs/b92e4"


@pytest.mark.parametrize(
    "template",
    [
        "sprint = {} AND status = Open",
        "SELECT * FROM t WHERE sprint_id = {} LIMIT 5",
        "reports/{}.json",
        "https://x.test/s?id={}&a=b",
    ],
)
def test_an_id_inside_a_longer_string_is_bound(template):
    skill = accepted("Go", call("get_sprint", {}, {"id": 8812}), call("search", {"query": template.format(8812)}))
    assert sent(skill, {"id": 9000})[1] == {"query": template.format(9000)}


def test_an_escaped_cursor_is_followed():
    skill = accepted(
        "List them",
        get("https://x.test/items", {"items": [], "next_cursor": "eyJpZCI6MTB9+a=="}),
        get("https://x.test/items?cursor=eyJpZCI6MTB9%2Ba%3D%3D", {"items": [], "next_cursor": None}),
    )
    assert sent(skill, {"items": [], "next_cursor": "n/2="})[1]["url"] == "https://x.test/items?cursor=n%2F2%3D"


def test_a_next_page_number_is_followed():
    skill = accepted("List", call("list_all", {"page": 1}, {"next_page": 2}), call("list_all", {"page": 2}))
    assert sent(skill, {"next_page": 5}) == [{"page": 1}, {"page": 5}]


@pytest.mark.parametrize(
    ("body", "args"),
    [
        ({"state": "open"}, {"state": "open"}),
        ({"total": 10}, {"limit": 10}),
        ({"id": 10}, {"per_page": 10}),
        ({"count": 7}, {"user_id": 7}),
        ({"team_id": 7}, {"user_id": 7}),
        ({"archived": False, "owner": None}, {"archived": False, "owner": None}),
        ("There are 3 open items", {"item_id": 3}),
        ({"id": 1234567}, {"id": 123456}),
        ({"year": 2026}, {"query": "budget 2026"}),
    ],
)
def test_a_coincidence_is_no_origin(body, args):
    assert binds(accepted("Go", call("get_stats", {}, body), call("list_things", args))) == []


def test_a_value_that_a_result_only_echoes_does_not_come_from_it():
    skill = accepted(
        "Go", call("get_board", {"id": "b-77120"}, {"id": "b-77120"}), call("list_cards", {"board": "b-77120"})
    )
    assert binds(skill) == []
    assert sent(skill, board_id="b-1") == [{"id": "b-1"}, {"board": "b-1"}]


def test_an_echoed_value_keeps_its_first_origin():
    skill = accepted(
        "Open the top ticket",
        call("search", {}, [{"key": "PLAT-12"}]),
        call("get_ticket", {"key": "PLAT-12"}, {"key": "PLAT-12"}),
        call("list_comments", {"key": "PLAT-12"}),
    )
    assert [len(step.binds) for step in skill.steps] == [1, 0, 0]


@pytest.mark.parametrize(("prompt", "number"), [("Review PR 4123", 4123), ("Review #7", 7)])
def test_a_value_from_the_prompt_is_an_input_though_a_result_has_it(prompt, number):
    skill = accepted(prompt, call("list_pulls", {}, [{"number": number}]), call("get_pull", {"pull_number": number}))
    assert (binds(skill), skill.inputs["pull_number"].default) == ([], number)
    assert sent(skill)[1] == {"pull_number": number}


def test_equal_small_ids_of_two_things_stay_apart():
    skill = accepted(
        "Go",
        call("get_order", {}, {"id": 3, "customer_id": 3}),
        call("get_customer", {"id": 3}),
        call("list_items", {"order_id": 3}),
    )
    assert sent(skill, {"id": 4, "customer_id": 9})[1:] == [{"id": 9}, {"order_id": 4}]


def test_an_object_path_is_preferred_to_a_place_in_a_list():
    users = [{"id": "u-701"}, {"id": "u-702"}]
    calls = call("list_users", {}, users), call("get_shift", {}, {"user": "u-702"}), call("get_user", {"id": "u-702"})
    [question] = questions("Who is on call?", *calls)
    assert [(origin.step, origin.path) for origin in question.origins] == [(2, "json.user"), (1, "json.1.id")]
    assert sent(accepted("Who is on call?", *calls), users, {"user": "u-9"})[2] == {"id": "u-9"}


def test_two_fields_with_equal_right_are_left_to_a_person():
    ticket = {"author": {"id": "u-701"}, "assignee": {"id": "u-701"}}
    [question] = questions("Go", call("get_ticket", {}, ticket), call("get_user", {"id": "u-701"}))
    assert question.suggestion is None


def test_the_words_settle_which_of_two_fields_is_meant():
    ticket = {"author": {"id": "u-701"}, "assignee": {"id": "u-701"}}
    skill = accepted("Who is the assignee?", call("get_ticket", {}, ticket), call("get_user", {"id": "u-701"}))
    assert binds(skill) == ["assignee_id = json.assignee.id"]


def test_a_value_from_a_shell_command_is_said_to_be():
    [question] = questions("Go", shell("git rev-parse HEAD", "8d6c3ca92c\n"), call("get_build", {"sha": "8d6c3ca92c"}))
    assert "came from a shell command (Bash). That call is not replayed." in question.text
    assert question.suggestion.kind == "input"


def test_nothing_is_taken_from_a_result_that_the_agent_cut():
    cut = Result(200, None, excerpt='{"id": "ord_81723"')
    skill = accepted("Go", call("get_order", {}, cut), call("get_invoice", {"order_id": "ord_81723"}))
    assert (binds(skill), [check.text for check in skill.step(1).checks]) == (
        [],
        ["status == 200", "result is not an error"],
    )


def test_one_input_serves_every_place_where_its_value_stands():
    skill = accepted(
        "Check acme/shop",
        call("list_pulls", {"owner": "acme", "repo": "shop", "state": "open"}),
        call("search_issues", {"query": "repo:acme/shop is:open shop hours"}),
    )
    assert sent(skill, owner="globex", repo="web") == [
        {"owner": "globex", "repo": "web", "state": "open"},
        {"query": "repo:globex/web is:open shop hours"},
    ]


def test_options_are_never_asked_about():
    args = {"state": "open", "sort": "updated", "per_page": 100, "format": "json"}
    assert questions("List open ones, sorted by updated, as json", call("list_a", args), call("list_b", args)) == []
