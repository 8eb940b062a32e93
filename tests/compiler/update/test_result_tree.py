import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.update.checks import repair_check
from reelier_tui.compiler.update.result_tree import assert_node, bind_node, by_name, columns, output_node, result_tree
from reelier_tui.skill.result import Result
from tests.compiler.recordings import hand_written, result

SKILL = hand_written("get_a {}")
BODY = {"sprint": {"id": 7, "state": "active"}, "tickets": [{"key": "A-1", "n": 2}], "a.b": 'see {"x": [5]}'}
LOG = "History\nCommit: 8d6c3ca92c\nfixed PLAT-12 today\nbye"


def node(body, *labels):
    found = result_tree(result(body))[0]
    for label in labels:
        found = next(child for child in found.children() if child.label == label)
    return found


@pytest.mark.parametrize(
    ("body", "labels", "name", "value"),
    [
        (BODY, ("sprint", "id"), "sprint_id", 7),
        (BODY, ("tickets", "0", "key"), "ticket_key", "A-1"),
        (BODY, ("a.b", "as JSON", "x"), "x", [5]),
        (LOG, ("line 2",), "commit", "8d6c3ca92c"),
        (LOG, ("line 3",), "result", "PLAT-12"),
        (LOG, ("line 4",), "result", "bye"),
    ],
)
def test_a_node_becomes_a_bind_that_gives_it(body, labels, name, value):
    [bind] = bind_node(SKILL, 1, node(body, *labels)).step(1).binds
    assert (bind.name, bind.value(result(body), EMPTY_SCOPE)) == (name, value)


@pytest.mark.parametrize(
    ("body", "labels", "check"),
    [
        (BODY, ("sprint", "state"), 'json.sprint.state == "active"'),
        (BODY, ("sprint", "id"), "json.sprint.id is number"),
        (LOG, ("line 2",), 'body contains "Commit:"'),
        (LOG, ("line 3",), r"body matches /fixed PLAT-\d+ today/"),
    ],
)
def test_a_node_becomes_an_assertion(body, labels, check):
    assert assert_node(SKILL, 1, node(body, *labels)).step(1).checks[0].text == check


def test_an_output_reuses_the_bind_and_names_its_columns():
    tickets = node(BODY, "tickets")
    skill = output_node(bind_node(SKILL, 1, tickets), 1, tickets, fields=columns(tickets.value))
    assert (skill.step(1).binds[0].text, skill.outputs[0][:2]) == ("tickets = json.tickets", ("tickets", ("key", "n")))


@pytest.mark.parametrize(
    ("bullet", "body", "repaired"),
    [
        ("assert: json.total is number", {"total": "3"}, "json.total|number is number"),
        ('assert: json.state == "open"', {"state": "opened"}, 'json.state == "opened"'),
        ("assert: json.tickets is array", {"data": {"tickets": []}}, "json.data.tickets is array"),
        ("bind: x = json.data.user.id", {"user": {"id": 1}}, "x = json.user.id"),
        ("bind: x = json.sprint_id", {"sprintId": 1, "other": 2}, "x = json.sprintId"),
        (
            'bind: x = json.teams[?@.name == "A"].id',
            {"items": [{"id": 1, "name": "A"}]},
            'x = json.items[?@.name == "A"].id',
        ),
        ("assert: json.teams is array", {"items": [], "n": 0}, "json.items is array"),
        ('assert: body contains "Status:"', "Report:\nfine", 'body contains "Report:"'),
    ],
)
def test_a_failed_check_is_rewritten_from_the_new_result(bullet, body, repaired):
    skill = hand_written(f"get_a {{}}\n- {bullet}")
    [old] = (*skill.step(1).checks, *skill.step(1).binds)
    step = repair_check(skill, 1, old.line, result(body)).step(1)
    assert [check.text for check in (*step.checks, *step.binds)] == [repaired]


@pytest.mark.parametrize("answer", [Result(500, "boom"), result({"error": "no"})])
def test_an_error_is_never_made_the_thing_to_expect(answer):
    skill = hand_written("get_a {}\n- assert: status == 200")
    with pytest.raises(ReelierError, match="call itself failed"):
        repair_check(skill, 1, skill.step(1).checks[0].line, answer)


@pytest.mark.parametrize(
    ("key", "values", "path"),
    [
        ("sku", ["A-1", "B-2"], 'json[?@.sku == "B-2"].qty'),
        ("sku", ["A-1", "A-1"], "json.1.qty"),
        ("status", ["open", "closed"], "json.1.qty"),
        ("seen", ["2026-03-01", "2026-03-02"], "json.1.qty"),
        ("price", ["1.50", "2.00"], "json.1.qty"),
        ("remark", ["as new", "a bit worn"], "json.1.qty"),
    ],
)
def test_an_item_is_named_by_a_code_under_any_key(key, values, path):
    assert by_name(node([{key: value, "qty": 7} for value in values], "1", "qty")).path == path
