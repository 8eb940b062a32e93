from datetime import timedelta

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.questions.answers import accept_all
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.compiler.update.updating import update_skill
from reelier_tui.skill.model import Effect
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import FRIDAY, call, compiled, recording

PROMPT = "Triage Platform"


def teams(team, key="teams"):
    return call("list_teams", {}, {key: [{"id": "t-100", "name": "Web"}, {"id": team, "name": "Platform"}]})


def search(args, *numbers, tool="search_tickets"):
    return call(tool, args, {"tickets": [{"number": n} for n in numbers]})


def tickets(*numbers, **more):
    return [call("get_ticket", {"number": n, **more}, {"number": n}) for n in numbers]


TODAY = {"team_id": "t-999", "query": "updated:>=2026-03-09"}


@pytest.fixture
def update():
    old = search({"team_id": "t-812", "query": "updated:>=2026-03-06"}, 701, 702)
    skill, evidence, *_ = compiled(PROMPT, teams("t-812"), old, *tickets(701, 702))
    text = accept_all(skill, evidence).text.replace(
        "- assert: json.tickets", "Mind the limit.\n\n- assert: json.tickets"
    )
    skill = parse_skill(text)

    def run(*calls):
        return skill, update_skill(skill, evidence, recording(PROMPT, *calls, at=FRIDAY + timedelta(days=3)))

    return run


def changed_lines(before, after):
    return [line for line in after.text.splitlines() if line not in before.text and not line.startswith("recorded")]


def test_the_same_task_on_another_day_changes_nothing(update):
    skill, updated = update(teams("t-999"), search(TODAY, 801, 802, 803), *tickets(801, 802, 803))
    assert (updated.skill.text, updated.changes) == (skill.text, ())
    assert updated.evidence.positions_for(skill) == {1: [0], 2: [1], 3: [2, 3, 4]}


def test_answers_follow_an_argument_that_was_renamed(update):
    args = {"team": "t-999", "query": "is:open updated:>=2026-03-09", "limit": 50}
    skill, updated = update(teams("t-999"), search(args, 801), *tickets(801))
    assert changed_lines(skill, updated.skill) == [
        '- action: search_tickets {"query": "is:open updated:>={{today-7d}}", "team": "{{team_id}}", "limit": 50}'
    ]
    assert updated.changes == ("Step 2 has other arguments: team_id, query, team, limit.",)


def test_a_renamed_tool_keeps_its_steps_prose_and_checks(update):
    skill, updated = update(teams("t-999"), search(TODAY, 801, tool="find_issues"), *tickets(801))
    assert updated.skill.step(2).args == skill.step(2).args
    assert len(changed_lines(skill, updated.skill)) == 1
    assert "Mind the limit." in updated.skill.text


def test_a_loop_whose_arguments_changed_stays_one_step(update):
    _, updated = update(teams("t-999"), search(TODAY, 801, 802), *tickets(801, 802, full=True))
    assert [step.args for step in updated.skill.steps[2:]] == [{"number": "{{ticket.number|json}}", "full": True}]


def test_a_new_call_becomes_a_step_that_uses_the_old_answers(update):
    _, updated = update(teams("t-999"), call("archive_board", {"team": "t-999"}), search(TODAY, 801), *tickets(801))
    added = updated.skill.step(2)
    assert (added.args, added.effect) == ({"team": "{{team_id}}"}, Effect.WRITE)
    assert [question.kind for question in open_questions(updated.skill, updated.evidence)] == ["needs"]


def test_a_step_that_is_gone_leaves_no_dangling_name(update):
    _, updated = update(search(TODAY, 801), *tickets(801))
    assert updated.skill.step(1).args == {"team_id": "t-999", "query": "updated:>={{today-7d}}"}
    assert list(updated.skill.inputs) == []


def test_checks_follow_a_field_that_moved(update):
    skill, updated = update(teams("t-999", "items"), search(TODAY, 801), *tickets(801))
    assert changed_lines(skill, updated.skill) == [
        "- assert: json.items is array",
        '- bind: team_id = json.items[?@.name == "Platform"].id',
    ]


def test_a_transcript_of_another_task_is_refused(update):
    with pytest.raises(ReelierError, match="no call of the transcript matches"):
        update(call("get_weather", {}))


def test_a_loop_whose_tool_was_renamed_stays_one_step(update):
    fetches = [call("fetch_issue", {"number": n}, {"number": n}) for n in (801, 802, 803)]
    skill, updated = update(teams("t-999"), search(TODAY, 801, 802, 803), *fetches)
    assert changed_lines(skill, updated.skill) == ['- action: fetch_issue {"number": "{{ticket.number|json}}"}']


def test_a_write_does_not_take_the_place_of_a_read(update):
    _, updated = update(teams("t-999"), search(TODAY, 801), call("close_ticket", {"number": 801}, "Closed"))
    assert updated.changes[:2] == (
        "Step 3 (get_ticket) is dropped: no call does it.",
        "A step is added after step 2: close_ticket.",
    )


def updated_after(edit, old, new):
    skill, evidence, *_ = compiled("List them", *old)
    skill = parse_skill(edit(skill.text))
    return skill, update_skill(skill, evidence, recording("List them", *new))


def test_a_step_and_arguments_that_a_person_wrote_survive():
    own = "\n### Step 2 — Mine\n- intent: Mine\n- server: tools\n- action: get_totals {}\n- effect: read\n"
    old, new = ([call("list_rows", {"limit": 20, "full": True, "v": version})] for version in (1, 2))
    _, updated = updated_after(lambda text: text.replace('20, "full": true', '100, "sort": "id"') + own, old, new)
    assert [step.args for step in updated.skill.steps] == [{"limit": 100, "sort": "id", "v": 2}, {}]
    assert "Step 2 (get_totals) stays: it came from no recording." in updated.changes


def test_filters_and_output_columns_follow_renamed_fields():
    old = [call("list_rows", {}, {"tickets": [{"id": 1, "title": "A", "is_open": True}]})]
    new = [call("list_rows", {}, {"items": [{"id": 2, "summary": "B", "isOpen": True}]})]
    more = "- bind: rows = all json.tickets[?@.is_open == true]\n- effect: read\n\n## Output\n\n- rows: id, title"
    skill, updated = updated_after(lambda text: text.partition("- bind: ")[0] + more, old, new)
    assert changed_lines(skill, updated.skill) == [
        "- assert: json.items is array",
        "- assert: json.items is not cut at 10, 20, 25, 30, 50, 100, 200, 250, 500, 1000",
        "- bind: rows = all json.items[?@.isOpen == true]",
        "- rows: id, summary",
    ]


def test_an_argument_that_went_from_one_to_true_is_a_change():
    old, new = ([call("list_rows", {"full": value})] for value in (1, True))
    _, updated = updated_after(str, old, new)
    assert updated.skill.step(1).args["full"] is True
    assert updated.changes == ("Step 1 has other arguments: full.",)


@pytest.mark.parametrize(
    "check",
    ['json.note == "backup is sound"', 'json.note contains "p is s"', "json.note matches /p is s/", "json.left < 5"],
)
def test_an_assertion_on_a_value_that_changed_is_reported_and_not_rewritten(check):
    old = [call("get_backup", {}, {"id": "b1", "note": "backup is sound", "left": 1})]
    new = [call("get_backup", {}, {"id": "b1", "note": "backup is damaged", "left": 9})]
    _, updated = updated_after(lambda text: text.replace("- effect:", f"- assert: {check}\n- effect:"), old, new)
    assert check in [one.text for one in updated.skill.step(1).checks]
    assert f"Step 1: {check} does not hold of the new result, and is left for you to look at." in updated.changes
