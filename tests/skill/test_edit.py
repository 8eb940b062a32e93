import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import map_strings, same
from reelier_tui.skill.edit import Draft, action_text
from reelier_tui.skill.holes import escape
from reelier_tui.skill.parse import parse_skill
from tests.skill.examples import FRONT, FULL, JSON, TEXT, scope, step
from tests.support.world import skill_text
from tests.support.world import step as call

NEW_STEP = [("effect", "read"), ("action", "ping {}"), ("intent", "Ping")]


def edited(edit, text=FULL):
    draft = Draft(parse_skill(text))
    edit(draft)
    return draft.done()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda d: d.set(1, "effect", "destructive"), "effect: read", "effect: destructive"),
        (lambda d: d.add(1, "assert", "json is set"), "== 200\n", "== 200\n- assert: json is set\n"),
        (lambda d: d.add(1, "assert", "status == 200"), "", ""),
        (lambda d: d.set(1, "timeout", "5"), "list_depots {}\n", "list_depots {}\n- timeout: 5\n"),
        (lambda d: d.remove(d.skill.step(2).bullet("keep")), "- keep: filter.by.1\n", ""),
        (lambda d: d.set_argument(2, ("filter", "by", 1), {"é": None}), ", 2]", ', {"é": null}]'),
        (lambda d: d.substitute(3, ("url",), 8, 13, "{{host}}"), "//track.test", "//{{host}}.test"),
        (lambda d: d.retitle(3, "Follow\n### Step 9"), "Track each\n", "Follow ### Step 9\n"),
        (lambda d: d.set_meta("agent", "codex"), "Berlin\n", "Berlin\nagent: codex\n"),
        (lambda d: d.add_input("days", 7, "how far"), "- courier\n", "- courier\n- days = 7 — how far\n"),
        (lambda d: d.add_input("courier", "DHL"), "- courier\n", '- courier = "DHL"\n'),
        (lambda d: d.add_output("ids", ["a", "b"]), "- places\n", "- places\n- ids: a, b\n"),
    ],
)
def test_an_edit_changes_only_what_it_must(edit, old, new, newline):
    assert edited(edit, FULL.replace("\n", newline)).text == FULL.replace(old, new, 1).replace("\n", newline)


@pytest.mark.parametrize("old", ["depot", "depot_id", "ids", "id", "places"])
def test_a_rename_reaches_every_use_and_nothing_else(old):
    renamed = edited(lambda d: d.rename(old, "fresh"))
    assert renamed.text.count("fresh") == 2
    assert renamed.names == parse_skill(FULL).names - {old} | {"fresh"}
    assert renamed.text.replace("fresh", old) == FULL


@pytest.mark.parametrize(("old", "new"), [("nothing", "x"), ("ids", "depot"), ("ids", "today"), ("ids", "a b")])
def test_a_rename_that_would_break_the_skill_is_refused(old, new):
    with pytest.raises(ReelierError):
        edited(lambda d: d.rename(old, new))


def test_dropping_a_step_renumbers_and_turns_its_binds_into_inputs():
    skill = edited(lambda d: d.drop(1))
    assert [(s.n, s.title, s.needs) for s in skill.steps] == [(1, "List late parcels", ()), (2, "Track each", (1,))]
    assert "depot_id" in skill.inputs
    assert edited(lambda d: d.drop(3)).outputs == ()


@pytest.mark.parametrize(("after", "needs"), [(0, (2, 3)), (1, (1, 3)), (3, (1, 2))])
def test_inserting_a_step_keeps_needs_pointing_at_the_same_steps(after, needs):
    skill = edited(lambda d: d.insert_step(after, "Ping", NEW_STEP))
    assert skill.step(after + 1).tool == "ping"
    assert next(s.needs for s in skill.steps if s.is_http) == needs


def test_sections_are_added_to_a_bare_file_without_a_last_newline():
    def edit(draft):
        draft.add(1, "bind", "x = json.x")
        draft.add_input("who")
        draft.add_output("x")
        draft.insert_step(1, "Ping", NEW_STEP)

    skill = edited(edit, FRONT + step().rstrip())
    assert (list(skill.inputs), skill.outputs[0].name, len(skill.steps)) == (["who"], "x", 2)


@pytest.mark.parametrize("value", ["json is set\n- effect: read", "json is nothing"])
def test_an_edit_cannot_leave_a_broken_or_forged_file(value):
    with pytest.raises(ReelierError):
        edited(lambda d: d.add(1, "assert", value))


def test_a_comment_after_a_value_survives_its_edit():
    text = FULL.replace("effect: read", "effect: read <!-- asked -->", 1)
    assert "- effect: destructive <!-- asked -->\n" in edited(lambda d: d.set(1, "effect", "destructive"), text).text


@given(st.dictionaries(TEXT, JSON, max_size=4))
def test_any_arguments_survive_saving_reading_and_filling(args):
    skill = parse_skill(FRONT + step(1, action_text("put", map_strings(args, escape))))
    assert same(scope().fill(skill.step(1).args), args)
    assert not skill.inputs


@given(JSON, st.sampled_from([("depot",), ("filter",), ("filter", "by", 0)]), TEXT)
def test_edits_touch_only_their_lines(value, location, title):
    def edit(draft):
        draft.set_argument(2, location, map_strings(value, escape))
        draft.retitle(1, title)

    before, after = FULL.split("\n"), edited(edit).text.split("\n")
    assert {n for n, (old, new) in enumerate(zip(before, after, strict=True), 1) if old != new} <= {16, 29}


@pytest.mark.parametrize(
    ("server", "check", "written"),
    [
        ("- server: git\n", r"body matches /\s*a.*/", r"`body matches /\s*a.*/`"),
        ("- server: git\n", 'body contains "`a`"', '`` body contains "`a`" ``'),
        ("- server: git\n", "json[*].n < 3", "json[*].n < 3"),
        ("", r"body matches /\s*a.*/", r"body matches /\s*a.*/"),
    ],
)
def test_a_check_that_markdown_would_change_goes_in_backticks_unless_npm_could_read_the_step(server, check, written):
    head = "---\nname: a\ndescription: b\n---\n### Step 1 — A\n- intent: a\n"
    draft = Draft(parse_skill(f"{head}{server}- action: log {{}}\n- effect: read\n"))
    draft.add(1, "assert", check)
    skill = draft.done()
    assert f"- assert: {written}\n" in skill.text
    assert skill.step(1).checks[0].text == check


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        (lambda draft: draft.drop(1), {"team", "rows"}),
        (lambda draft: draft.remove(draft.skill.step(1).bullet("bind")), {"team"}),
        (lambda draft: draft.remove(draft.skill.step(2).bullet("each")), {"row"}),
    ],
)
def test_a_path_hole_whose_name_is_dropped_reads_an_input_and_is_not_sent_as_text(edit, lost):
    first = call("get", {}, "bind: team = json.team", "bind: rows = json.rows")
    second = call("get", {"a": "{{team.id}}", "b": "{{row.id}}", "c": "{{user.id}}"}, "each: row in rows")
    skill = edited(edit, skill_text("job", first, second, front="format: 2\n"))
    assert set(skill.inputs) == lost
    assert [warning.text.split()[0] for warning in skill.warnings if "stays text" in warning.text] == ["{{user.id}}"]
