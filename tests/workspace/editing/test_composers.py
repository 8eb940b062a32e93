import json
from datetime import UTC, datetime

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay.options import Options
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from reelier_tui.workspace.editing.arguments import Argument, Kind, new_location
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.editing.composers import COMPOSERS
from reelier_tui.workspace.editing.editor import Editor
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from tests.support.world import skill_text, step

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
URL = "http://127.0.0.1/api/issues"
ROWS = [{"id": 411, "key": "A-1", "size": 10}, {"id": 412, "key": "A-2", "size": 3}]


def hand(*steps, result, headers=None):
    results = {1: [[Result(200, json.dumps(result), headers=headers or {})]]}
    return AtHand(parse_skill(skill_text("job", *steps)), results, datetime(2026, 3, 11, tzinfo=UTC))


@pytest.mark.parametrize(
    ("tool", "args", "around", "bullet", "paged"),
    [
        ("list_rows", {"page": 1}, {}, "page from 1", {"page": "{{page|json}}"}),
        ("list_rows", {"pageNumber": "0"}, {}, "pageNumber from 0", {"pageNumber": "{{pageNumber}}"}),
        ("list_rows", {"skip": 0, "top": 5}, {}, "skip from 0 by 5", {"skip": "{{skip|json}}", "top": 5}),
        ("list_rows", {}, {"nextPageToken": "x"}, "pageToken = json.nextPageToken", {}),
        ("list_rows", {"after": ""}, {"next_cursor": "x"}, "after = json.next_cursor", {"after": "{{after}}"}),
        ("query", {"q": "SELECT 1 LIMIT 9"}, {}, "offset from 0 by 9", {"q": "SELECT 1 LIMIT 9 OFFSET {{offset}}"}),
        ("http.get", {"url": f"{URL}?per_page=2"}, {}, "page from 1", {"url": URL + "?per_page=2&page={{page}}"}),
        ("http.get", {"url": URL}, {"next": f"{URL}?p=2"}, "url = json.next", {"url": URL}),
    ],
)
def test_the_first_way_to_page_fits_the_call_and_can_be_taken_out(tool, args, around, bullet, paged):
    known = hand(step(tool, args), result={"rows": ROWS, **around})
    composer = COMPOSERS["pages"](known, 1)
    assert composer.offers()[0].text == bullet
    edited, found = composer.preview(bullet)
    assert edited.step(1).args == paged and not any(one.failed for one in found)
    again = AtHand(edited, known.results, known.now)
    assert not COMPOSERS["pages"](again, 1, bullet).edited(edited, "").step(1).holes


@pytest.mark.parametrize(
    ("takes", "bullet", "note"),
    [
        ({"page": {"type": "integer", "default": 0}}, "page from 0", "the tool takes page"),
        ({"pageNumber": {"type": ["integer", "null"]}}, "pageNumber from 1", "the tool takes pageNumber"),
        ({"startAt": {"type": "number"}}, "startAt from 0 by 2", "the tool takes startAt"),
        ({"from": {"type": "string"}}, "page from 1", "the tool lists no page"),
        ({}, "page from 1", "if the server takes page"),
    ],
)
def test_the_tools_schema_says_how_to_page_a_call_that_left_it_out(takes, bullet, note):
    composer = COMPOSERS["pages"](hand(step("list_rows"), result={"rows": ROWS}), 1)
    composer.takes = takes
    assert composer.offers()[0][:2] == (bullet, note)
    assert list(composer.preview(bullet)[0].step(1).args) == [bullet.split()[0]]


def test_a_cursor_that_the_result_lacks_is_warned_of():
    _, found = COMPOSERS["pages"](hand(step("list_rows"), result={"rows": ROWS}), 1).preview("cursor = json.nxt")
    assert found[-1].failed and "json.nxt" in found[-1].summary


@pytest.mark.parametrize(
    ("tool", "args", "looped"),
    [
        ("get_row", {"row_id": 411, "limit": 10}, {"row_id": "{{row.id|json}}", "limit": 10}),
        ("get_row", {"text": "Close A-2 now"}, {"text": "Close {{row.key}} now"}),
        ("get_row", {"row_id": 999}, {"row_id": "{{row.id|json}}"}),
        ("get_row", {"row": "{{first}}"}, {"row": "{{row.key}}"}),
        ("http.get", {"url": f"{URL}/412/notes"}, {"url": URL + "/{{row.id}}/notes"}),
    ],
)
def test_a_loop_takes_the_fields_that_the_data_shows_and_no_coincidence(tool, args, looped):
    known = hand(step("list_rows", {}, "bind: first = json.rows.0.key"), step(tool, args), result={"rows": ROWS})
    composer = COMPOSERS["each"](known, 2)
    edited = composer.edited(known.skill, composer.offers()[0].text)
    assert edited.step(2).args == looped
    assert ("first" in edited.names) == ("{{first}}" not in args.values())


@pytest.mark.parametrize(
    ("args", "around", "why"),
    [
        ({"limit": 2}, {}, "that page is full"),
        ({}, {"total": 9}, "json.total is 9"),
        ({"limit": 2}, {"total": 2}, ""),
        ({"limit": 5}, {}, ""),
    ],
)
def test_a_loop_over_the_start_of_a_list_is_warned_of(args, around, why):
    known = hand(step("list_rows", args), step("get_row", {"row_id": 411}), result={"rows": ROWS, **around})
    composer = COMPOSERS["each"](known, 2)
    warned = [one.summary for one in composer.preview(composer.offers()[0].text)[1] if one.failed]
    assert warned == ([f"step 1 reads one page, and {why}: give it pages"] if why else [])


def test_renaming_the_item_renames_its_uses_and_removing_the_loop_makes_it_an_input():
    loop = step("get_row", {"id": "{{row.id}}"}, "each: row in rows", "when: row.size > 3")
    known = hand(step("list_rows", {}, "bind: rows = json.rows"), loop, result={"rows": ROWS})
    composer = COMPOSERS["each"](known, 2, "row in rows")
    renamed = composer.edited(known.skill, "one in rows").step(2)
    assert (renamed.args, renamed.conditions[0].text) == ({"id": "{{one.id}}"}, "one.size > 3")
    removed = composer.edited(known.skill, "")
    assert "row" in removed.inputs and not removed.step(2).conditions


def test_no_suggestion_or_completion_holds_a_secret():
    result = {"rows": [{"id": 1, "token": SECRET, "password": "hunter22"}], "password": "hunter22"}
    loop = step("get_row", {"id": "{{row.id}}"}, "each: row in rows")
    known = hand(step("list_rows", {}, "bind: rows = json.rows"), loop, result=result)
    said = [COMPOSERS["when"](known, 2).offers(), COMPOSERS["assert"](known, 1).offers()]
    said.append(Argument(known, 2, ("id",)).completions("{{row."))
    assert all(said) and SECRET not in str(said) and "hunter22" not in str(said)


def test_all_arguments_are_edited_around_a_secret_which_is_neither_lost_nor_added():
    known = hand(step("get_row", {"auth": SECRET, "n": 1}), result={})
    whole = Argument(known, 1, ())
    assert whole.edited(known.skill, whole.shown | {"n": 2}).step(1).args == {"auth": SECRET, "n": 2}
    with pytest.raises(ReelierError, match="only stands for a secret"):
        whole.edited(known.skill, {"other": whole.shown["auth"]})
    with pytest.raises(ReelierError, match="must not hold"):
        Argument(known, 1, ("n",)).edited(known.skill, SECRET.replace("a1", "z9"))


def test_a_number_keeps_its_digits_and_a_header_makes_its_object():
    known = hand(step("http.get", {"url": URL}), result={})
    header = Argument(known, 1, new_location(known.skill.step(1), "headers.X-Rate"))
    assert '"headers": {"X-Rate": 1.10}' in header.edited(known.skill, header.read("1.10", Kind.ANY)).text


@pytest.mark.parametrize("is_default", [False, True])
def test_no_preview_shows_an_input_whose_name_makes_it_a_secret(world, is_default):
    key = "Zx9Qw7Er5Tk2Lm8Np4"
    path = world.skill(
        step("get_echo", {"q": "{{api_key}}"}), before=f'## Inputs\n\n- api_key = "{key}"\n\n' * is_default
    )
    editor = Editor(Review(open_skill(Project(world.project), path)))
    at_hand = editor.at_hand(Options({} if is_default else {"api_key": key}))
    assert [one.summary for one in Argument(at_hand, 1, ("q",)).preview("key {{api_key}}")] == ["key [redacted]"]
