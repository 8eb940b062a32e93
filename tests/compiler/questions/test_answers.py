import subprocess
import sys

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.questions.answers import accept_all, apply_answer, settle_effects
from reelier_tui.compiler.questions.collect import about_argument, open_questions
from reelier_tui.compiler.questions.typed_answer import completions, typed_answer
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Effect
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import accepted, binds, call, compiled, hand_written, questions, sent
from tests.support.world import skill_text, step, write

RECORDED = "recorded: 2026-03-13T09:00:00Z\n"


@pytest.fixture
def triage():
    teams = {"teams": [{"id": 811, "name": "Web"}, {"id": 812, "name": "Platform"}], "org": "acme"}
    search = call("search", {"team_id": 812, "q": "after:2026-03-06 before:2026-03-13", "limit": 5})
    return compiled("Triage Platform", call("list_teams", {}, teams), search, call("get_team", {"id": 812}))[:2]


def test_a_hand_written_skill_has_questions_too():
    skill = hand_written('search {"board": "b-77120", "since": "2026-03-06", "limit": 5}', front=RECORDED)
    assert accept_all(skill, None).step(1).args == {"board": "{{board}}", "since": "{{today-7d}}", "limit": 5}


def test_without_a_recording_time_no_date_is_guessed():
    [question] = open_questions(hand_written('search {"since": "2026-03-06"}'), None)
    assert [answer.kind for answer in question.answers] == ["input", "keep"]


def test_keeping_one_literal_leaves_the_others_of_its_argument_open(triage):
    skill, evidence = triage
    team, after, before = open_questions(skill, evidence)
    kept = apply_answer(skill, after, after.answers[-1])
    assert kept.step(2).keep == ('q "2026-03-06"',)
    assert [question.id for question in open_questions(parse_skill(kept.text), evidence)] == [team.id, before.id]


def test_an_answer_for_one_use_leaves_the_other_open_and_shares_its_bind(triage):
    skill, evidence = triage
    team = open_questions(skill, evidence)[0]
    skill = apply_answer(skill, team, team.answers[0], everywhere=False)
    assert (skill.step(2).args["team_id"], skill.step(3).args["id"]) == ("{{team_id|json}}", 812)
    skill = accept_all(skill, evidence)
    assert (len(binds(skill)), skill.step(3).args["id"]) == (1, "{{team_id|json}}")


def test_questions_outlive_a_retitle_and_a_drop(triage):
    skill, evidence = triage
    draft = Draft(skill)
    draft.drop(2)
    draft.retitle(1, "Teams")
    [question] = open_questions(draft.done(), evidence)
    assert (question.step, question.origins[0].step) == (2, 1)


def test_new_holes_follow_the_files_spelling():
    skill = hand_written('search {"q": "<<word>>", "since": "2026-03-06"}', front=RECORDED)
    assert accept_all(skill, None).step(1).args["since"] == "<<today-7d>>"


def test_any_argument_can_become_a_variable(triage):
    question = about_argument(*triage, 2, ("limit",))
    assert sent(apply_answer(triage[0], question, question.answers[0]), limit=9)[1]["limit"] == 9


def test_a_kept_argument_can_be_asked_about_again(triage):
    skill, evidence = triage
    team = open_questions(skill, evidence)[0]
    kept = apply_answer(skill, team, team.answers[-1])
    question = about_argument(kept, evidence, 3, ("id",))
    assert [use.step for use in question.uses] == [3, 2]
    assert apply_answer(kept, question, question.answers[0]).text == apply_answer(skill, team, team.answers[0]).text


def test_an_unknown_effect_is_destructive_until_somebody_says():
    skill, evidence, *_ = compiled("Go", call("frobnicate", {}))
    [question] = open_questions(skill, evidence)
    assert (skill.step(1).effect, question.answers[0].kind) == (Effect.DESTRUCTIVE, "probe")
    assert accept_all(skill, evidence).text == settle_effects(skill, {1: {}}).text == skill.text
    for answer, effect in zip(question.answers[1:], Effect, strict=True):
        answered = apply_answer(skill, question, answer)
        assert (answered.step(1).effect, open_questions(answered, None)) == (effect, [])


def test_a_probe_settles_only_unknown_effects():
    skill = compiled("Go", call("frobnicate", {}), call("twiddle", {}), call("delete_all", {})).skill
    settled = settle_effects(
        skill, {1: {"readOnlyHint": True}, 2: {"destructiveHint": True}, 3: {"readOnlyHint": True}}
    )
    assert [step.effect for step in settled.steps] == [Effect.READ, Effect.DESTRUCTIVE, Effect.DESTRUCTIVE]
    assert open_questions(settled, None) == []


def test_a_post_that_looks_like_a_query_is_asked_about_and_never_loosened():
    search = call("http.post", {"url": "https://x.test/v1/search", "body": {}})
    assert [question.kind for question in questions("Go", search)] == ["effect"]
    assert accepted("Go", search).step(1).effect is Effect.WRITE


def test_prose_in_a_write_waits_for_a_person():
    skill, evidence, *_ = compiled("Go", call("add_comment", {"body": "The build is green again."}))
    [question] = open_questions(accept_all(skill, evidence), evidence)
    assert sent(apply_answer(skill, question, question.answers[0]), comment_body="Hi") == [{"body": "Hi"}]


def test_words_that_the_user_dictated_are_not_the_agents_prose():
    assert [q.kind for q in questions('Post "Lunch is here"', call("post_message", {"text": "Lunch is here"}))] == [
        "input"
    ]


@pytest.mark.parametrize(
    "calls",
    [
        (call("browser_navigate", {"url": "https://x.test"}), call("browser_snapshot", {})),
        (call("write_file", {"path": "/tmp/out.txt"}), call("read_file", {"path": "/tmp/out.txt"})),
    ],
)
def test_a_read_that_relies_on_a_write_needs_it(calls):
    assert accepted("Go", *calls).step(2).needs == (1,)


def test_a_shared_setting_is_no_reliance():
    where = {"repo": "acme/shop"}
    assert accepted("Go", call("list_a", where), call("add_a", where), call("list_b", where)).step(3).needs == ()


def test_another_compilers_note_is_dismissed():
    skill = parse_skill(hand_written("get_a {}", "get_b {}").text + "\n## Open questions\n\n- Step 2: is it a read?\n")
    [note] = open_questions(skill, None)
    assert (note.step, open_questions(apply_answer(skill, note, note.answers[-1]), None)) == (2, [])


@pytest.mark.parametrize(
    ("text", "written", "inputs"),
    [("<<team>>", "<<team|json>>", {"team": 812}), ("org = json.org", "{{org|json}}", {})],
)
def test_a_typed_answer_keeps_the_arguments_type(triage, text, written, inputs):
    skill, evidence = triage
    team = open_questions(skill, evidence)[0]
    skill = apply_answer(skill, team, typed_answer(skill, evidence, team, text))
    assert skill.step(2).args["team_id"] == written
    assert {name: given.default for name, given in skill.inputs.items()} == inputs


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("{{today", "not closed"),
        ("{{today-7x}}", "bad offset"),
        ("soon", "no hole"),
        ("x = json.nope", "finds nothing"),
    ],
)
def test_a_typed_mistake_is_named(triage, text, why):
    with pytest.raises(ReelierError, match=why):
        typed_answer(*triage, open_questions(*triage)[1], text)


def test_completions_go_on_in_the_spelling_typed(triage):
    date = open_questions(*triage)[1]
    assert completions(triage[0], date, "x<<week") == ["x<<week_start>>", "x<<week_start-1w>>"]
    assert completions(triage[0], date, "{{now|un") == ["{{now|unix}}", "{{now|unix_ms}}"]


def test_asking_questions_loads_nothing_heavy():
    heavy = "{'regex', 'jsonpath_rfc9535', 'mcp', 'httpx', 'difflib', 'reelier_tui.skill.edit'}"
    code = f"import sys, reelier_tui.compiler.questions.collect; print(sorted({heavy} & set(sys.modules)))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == "[]"
    )


def test_a_servers_destructive_hint_changes_no_effect_that_a_name_shows_and_raises_no_question():
    tools = {"update_issue": Effect.WRITE, "write_file": Effect.WRITE, "browser_click": Effect.WRITE}
    tools |= {"get_page": Effect.READ, "delete_file": Effect.DESTRUCTIVE, "twiddle": Effect.DESTRUCTIVE}
    hint = {"destructiveHint": True}
    skill, evidence, *_ = compiled("Go", *(call(tool, {}, annotations=hint) for tool in tools))
    assert {step.tool: step.effect for step in skill.steps} == tools
    assert [question for question in open_questions(skill, evidence) if question.kind == "effect"] == []
    assert [step.effect for step in settle_effects(skill, dict.fromkeys(range(1, 7), hint)).steps] == [*tools.values()]


def test_a_path_in_a_hole_is_no_literal_and_a_text_with_one_is_not_the_same_words():
    first = step("list_tickets", {}, "bind: tickets = json.tickets")
    args = {"ticket_id": "{{ticket.id}}", "body": "This is one of {{tickets|count}} that are blocked today"}
    second = write("add_comment", args, "each: ticket in tickets, max 20")
    assert open_questions(parse_skill(skill_text("job", first, second)), None) == []
