from dataclasses import replace

import pytest

from reelier_tui.compiler.generate.compile import compile_recording, subject_of, suggest_name
from reelier_tui.transcripts.recording import Task
from tests.compiler.recordings import call, compiled, get, hand_written, recording


def titles(prompt, *calls):
    return [step.title for step in compiled(prompt, *calls).skill.steps]


def test_the_compiler_reasons_from_the_request_behind_continue():
    session = recording("continue", call("list_issues", {}, []))
    session = replace(session, tasks=(Task("Fix the build", ()), Task("List the checkout tickets", ()), *session.tasks))
    for task in (None, 3):
        skill, evidence, *_ = compile_recording(session, name="job", task=task)
        assert skill.description == evidence.prompts[evidence.recorded[0].task] == "List the checkout tickets"
        assert suggest_name(subject_of(session, task)) == "list-checkout-tickets"


def test_with_no_request_a_skill_is_named_after_its_first_tool():
    session = replace(recording("continue", call("list_issues", {}, [])), title="(no prompt)")
    assert suggest_name(subject_of(session)) == "list-issues"


def test_repeated_titles_get_the_words_that_differ():
    counts = (call("execute", {"code": f"print(len(load('{name}.csv')))"}, "138") for name in ("a", "refunds", "fees"))
    assert titles("Size it up", *counts) == ["Execute", "Execute: refunds", "Execute: fees"]


def test_what_was_typed_or_posted_is_in_no_title():
    typed = (call("browser_type", {"element": f"{box} box", "text": text}) for box, text in ("ab", ("Town", "Oslo")))
    assert titles("Sign up", *typed) == ["Browser type", "Browser type: town"]


@pytest.mark.parametrize("said", ["The shop shows 138 coupons.", "Let me note the 138 coupons.", "Nothing changed."])
def test_a_title_holds_no_answer(said):
    assert titles("Size it up", call("count", {}, "138"), call("browser_close", {}, said=said))[1] == "Browser close"


def test_a_title_holds_no_item_that_a_result_gave():
    teams = call("list_teams", {}, [{"slug": "platform"}])
    assert titles("Show my team", teams, call("get_team", {"slug": "platform"}, said="Let me open Platform."))[1] == (
        "Get team"
    )


@pytest.mark.parametrize("said", ["Let me read the first page.", "Let me read page 1.", "I'll start with shop."])
def test_the_first_of_a_run_has_a_title_for_all_of_it(said):
    first = call("list_issues", {"repo": "shop", "page": 1}, [1], said=said)
    assert titles("List them", first, call("list_issues", {"repo": "blog", "page": 2}, [2]))[0] == "List issues"


def test_the_first_address_of_a_run_loses_its_item():
    runs = (get(f"https://example.com/repos/{name}/issues", []) for name in ("shop", "blog"))
    assert titles("List them", *runs) == ["GET repos/issues", "GET blog/issues"]


def test_a_name_that_one_step_binds_twice_is_warned_of():
    [warning] = hand_written("get_user {}\n- bind: who = json.id\n- bind: who = json.login").warnings
    assert "binds who twice" in warning.text
    assert not hand_written("get_user {}\n- bind: who = json.id", "get_team {}\n- bind: who = json.id").warnings
