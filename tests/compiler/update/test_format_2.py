"""Updating a skill that has pages, loops over records, conditions and paths in holes."""

import pytest

from reelier_tui.compiler.update.updating import update_skill
from reelier_tui.skill.parse import parse_skill
from tests.compiler.chore import CHORE, PROMPT, TEXT, closing, listing, report
from tests.compiler.recordings import call, get, hand_written, recording

PAGES = ([1, 2], [3, 4])
USUAL = [*listing(*PAGES), *closing(1, 3), report()]


def updated(*calls, skill=CHORE, evidence=None):
    return update_skill(skill, evidence, recording(PROMPT, *calls))


def with_text(*pairs):
    text = TEXT
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def text_of(update):
    return "".join(line for line in update.skill.text.splitlines(True) if not line.startswith("recorded:"))


@pytest.mark.parametrize(
    ("calls", "positions"),
    [
        (USUAL, {1: [0, 1, 2], 2: [3, 4], 3: [5]}),
        ([*listing([2], [4], [5]), *closing(5), report()], {1: [0, 1, 2, 3], 2: [4], 3: [5]}),
        (listing([2], [4]), {1: [0, 1, 2]}),
        (listing(), {1: [0]}),
    ],
)
def test_any_number_of_pages_and_items_changes_nothing(calls, positions):
    update = updated(*calls)
    assert (update.skill.text, update.changes) == (TEXT, ())
    assert update.evidence.positions_for(CHORE) == positions
    assert updated(*USUAL, evidence=update.evidence).skill.text == TEXT


def test_a_new_argument_joins_a_paged_step_and_a_looped_write():
    update = updated(*listing(*PAGES, limit=2), *closing(1, 3, notify=False), report())
    assert text_of(update) == with_text(
        '"{{page|json}}"}', '"{{page|json}}", "limit": 2}', '"closed"}', '"closed", "notify": false}'
    )


@pytest.mark.parametrize("pages", [PAGES, [[1, 3]]])
def test_the_page_and_an_items_field_follow_arguments_that_were_renamed(pages):
    update = updated(*listing(*pages, key="p"), *closing(3, 1, key="index"), report(key="text"))
    assert [step.args for step in update.skill.steps] == [
        {"state": "open", "p": "{{page|json}}"},
        {"owner": "{{issue.repository.owner}}", "state": "closed", "index": "{{issue.number|json}}"},
        {"text": CHORE.step(3).args["body"]},
    ]


def test_renamed_tools_keep_their_bullets():
    calls = [*listing(*PAGES, tool="find_issues"), *closing(1, 3, tool="edit_issue"), report(tool="create_comment")]
    expected = with_text("list_issues", "find_issues", "update_issue", "edit_issue", "add_comment", "create_comment")
    assert text_of(updated(*calls)) == expected


def test_the_agents_own_words_do_not_replace_a_text_with_holes():
    update = updated(*USUAL[:-1], report("I closed two issues today."))
    assert update.skill.text == TEXT
    assert update.changes == ("Step 3: body keeps its holes, though the new call's value does not fit them.",)


@pytest.mark.parametrize(
    ("calls", "why"),
    [
        ([*closing(1, reason="old"), *closing(3, reason="done")], "reason differs from call to call"),
        (closing("I-77", key="key"), "no new argument takes the place of issue.number"),
        (closing(1, 3, tool="delete_issue"), "the new call is destructive"),
    ],
)
def test_a_loop_that_cannot_follow_is_left_as_it_is(calls, why):
    update = updated(*listing(*PAGES), *calls, report())
    assert update.skill.text == TEXT
    assert len(update.changes) == 1 and why in update.changes[0]


def test_a_loop_stays_where_the_transcript_does_not_show_its_list():
    skill = parse_skill(with_text("json.result", "structured.result"))
    update = updated(*listing([2]), skill=skill)
    assert (update.skill.text, update.changes) == (skill.text, ())


def test_an_open_bullet_stays():
    skill = parse_skill(with_text('"closed"}\n', '"closed"}\n- open: state\n'))
    assert updated(*listing(*PAGES), *closing(1, 3, notify=True), skill=skill).skill.step(2).open == ("state",)
    calls = [call("update_issue", {"owner": "acme", "number": 1})]
    assert updated(*listing([1]), *calls, skill=skill).skill.text == skill.text


def test_a_renamed_field_is_followed_into_holes_and_outputs():
    update = updated(*listing(*PAGES, title="subject"), *USUAL[3:], evidence=updated(*USUAL).evidence)
    assert update.skill.text == with_text("number, title", "number, subject")
    assert update.changes == ("Step 1: the field title is now subject.",)


def test_a_renamed_field_is_followed_into_loops_conditions_and_the_cursor():
    def written(key, cursor):
        return hand_written(
            f"list_rows {{}}\n- pages: after = json.{cursor}\n- bind: rows = all json.rows[*]",
            f'get_row {{"id": "{{{{row.{key}}}}}", "ids": "{{{{rows|lines(\'{{{key}}}\')}}}}"}}\n'
            f'- each: row in rows|sort({key})\n- when: row.{key} != "x"',
            front="format: 2\n",
        )

    def calls(key, cursor):
        first = call("list_rows", {}, {"rows": [{key: "a"}], cursor: "c2"})
        second = call("list_rows", {"after": "c2"}, {"rows": [{key: "b"}]})
        return [first, second, *(call("get_row", {"id": one, "ids": "a\nb"}) for one in "ab")]

    skill = written("key", "next_cursor")
    evidence = updated(*calls("key", "next_cursor"), skill=skill).evidence
    update = updated(*calls("code", "nextCursor"), skill=skill, evidence=evidence)
    assert update.skill.text == written("code", "nextCursor").text


def test_a_bind_that_finds_its_value_on_a_later_page_is_not_broken():
    skill = parse_skill(
        with_text("- bind: issues", "- bind: third = json.result[?@.number == 3].title\n- bind: issues")
    )
    assert updated(*USUAL, skill=skill).changes == ()


def test_an_added_step_gets_no_count_and_no_hole_by_accident():
    update = updated(*USUAL, call("get_template", {"template_id": 2, "text": "Hi {{issues.title}}"}))
    added = update.skill.step(4)
    assert not any(hole.name for hole in added.holes)
    assert added.args["template_id"] == 2


def test_a_url_keeps_its_page_and_its_item_when_the_path_moves():
    def written(version):
        return hand_written(
            f'http.get {{"url": "https://a.test/{version}/rows?size=2&page={{{{page}}}}"}}\n- pages: page from 1\n'
            "- bind: rows = all json[*]",
            f'http.get {{"url": "https://a.test/{version}/rows/{{{{row.id}}}}"}}\n- each: row in rows',
            front="format: 2\n",
        )

    pages = [get("https://a.test/v2/rows?size=2", [{"id": 701}, {"id": 702}])]
    pages += [get("https://a.test/v2/rows?size=2&page=2", [])]
    items = [get(f"https://a.test/v2/rows/{n}", {"id": n}) for n in (701, 702)]
    assert text_of(updated(*pages, *items, skill=written("v1"))) == written("v2").text
