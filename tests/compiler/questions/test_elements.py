import random

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.recordings import call, compiled, sent


def page(*rows):
    return "### Page\n- Page URL: http://shop.test/\n### Snapshot\n```yaml\n" + "\n".join(rows) + "\n```"


def snapshot(*rows):
    return call("browser_snapshot", {}, page(*rows))


def click(ref):
    return call("browser_click", {"element": "The thing", "ref": ref}, "### Page")


def test_a_click_follows_its_button_and_fails_on_none_or_two():
    skill = compiled("Export", snapshot('- link "Export" [ref=e1]', '- button "Export" [ref=e2]'), click("e2")).skill
    others = '- button "Export all" [ref=e2]', '- text: - button "Export" [ref=e9]'
    assert sent(skill, page(*others, '  - button "Export" [active] [ref=f1e7]'))[1]["ref"] == "f1e7"
    for rows in (others, ('- button "Export" [ref=e1]', '- button "Export" [ref=e2]')):
        with pytest.raises(ReelierError, match="matches"):
            sent(skill, page(*rows))


def test_forms_and_drags():
    rows = '- textbox "Town" [ref=e{}]', '- textbox "Street" [ref=e{}]'
    form = call("browser_fill_form", {"fields": [{"name": "Town", "ref": "e1"}, {"name": "Street", "target": "e2"}]})
    drag = call("browser_drag", {"startRef": "e2", "endTarget": "e1"})
    skill = compiled("Fill it in", snapshot("\n".join(rows).format(1, 2)), form, drag).skill
    _, filled, dragged = sent(skill, page("\n".join(rows).format(8, 5)))
    assert filled == {"fields": [{"name": "Town", "ref": "e8"}, {"name": "Street", "target": "e5"}]}
    assert dragged == {"startRef": "e5", "endTarget": "e8"}


def test_chrome_devtools():
    shown = 'uid={0}_0 RootWebArea "Shop"\n  uid={0}_{1} button "Say "hi"" focusable\n  uid={0}_9 button "Say "'
    skill = compiled("Greet", call("take_snapshot", {}, shown.format(1, 4)), call("click", {"uid": "1_4"})).skill
    assert sent(skill, shown.format(3, 6))[1] == {"uid": "3_6"}


def test_the_latest_snapshot_is_used():
    opened = call("browser_click", {"ref": "e1"}, page('- button "Menu" [ref=e1]', '- button "Save" [ref=e2]'))
    skill = compiled(
        "Save", snapshot('- button "Menu" [ref=e1]', '- button "Save" [ref=e2]'), opened, click("e2")
    ).skill
    made = sent(skill, page('- button "Menu" [ref=e4]', '- button "Save" [ref=e5]'), page('- button "Save" [ref=e6]'))
    assert [args["ref"] for args in made[1:]] == ["e4", "e6"]


DOUBTS = {
    "no name": [snapshot("- button [ref=e2]")],
    "2 elements": [snapshot('- button "Edit" [ref=e1]', '- button "Edit" [ref=e2]')],
    "day's data": [snapshot('- link "Order 4821" [ref=e2]')],
    "may be that day's": [snapshot("- listitem [ref=e1]:", '  - link "Login is slow" [ref=e2]')],
    "shows that page": [snapshot('- button "Buy" [ref=e2]'), call("browser_navigate", {"url": "http://b.test"}, "ok")],
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubtful_element_blocks_its_write(doubt):
    skill, evidence, *_ = compiled("Open the newest", *DOUBTS[doubt], click("e2"))
    skill = accept_all(skill, evidence)
    [question] = (one for one in open_questions(skill, evidence) if one.kind == "element")
    assert doubt in question.text
    assert (skill.steps[-1].args["ref"], list(skill.steps[-1].open)) == ("e2", ["ref"])
    for answer in question.answers:
        answered = apply_answer(skill, question, answer, evidence)
        assert not answered.steps[-1].open
        assert all(one.kind != "element" for one in open_questions(answered, evidence.rekeyed(answered)))


def test_the_first_answer_lets_a_number_change():
    skill, evidence, *_ = compiled("Open my mail", snapshot('- link "Inbox (3)" [ref=e2]'), click("e2"))
    [question] = (one for one in open_questions(skill, evidence) if one.kind == "element")
    skill = apply_answer(skill, question, question.answers[0], evidence)
    assert sent(skill, page('- link "Inbox (12)" [ref=e7]'))[1]["ref"] == "e7"


def test_a_name_that_the_prompt_gives_or_a_menu_holds_is_no_data():
    menu = "- navigation [ref=e1]:", "  - listitem [ref=e3]:", '    - link "Pricing" [ref=e2]'
    for rows in (menu, ['- link "Order 4821" [ref=e2]']):
        assert not compiled("Open order 4821", snapshot(*rows), click("e2")).skill.step(2).open


@pytest.mark.parametrize(("name", "blocked"), [("Buy", False), ("Cancel", True)])
def test_a_snapshot_that_the_clicks_report_contradicts_is_out_of_date(name, blocked):
    report = f"### Ran Playwright code\nawait page.getByRole('button', {{ name: '{name}' }}).click();"
    skill = compiled("Go", snapshot('- button "Buy" [ref=e2]'), call("browser_click", {"ref": "e2"}, report)).skill
    assert bool(skill.step(2).open) is blocked


def test_a_git_ref_is_no_element():
    skill, evidence, *_ = compiled("Tag it", call("create_tag", {"ref": "e1234"}))
    assert all(one.kind != "element" for one in open_questions(skill, evidence))


def test_any_name_stays_text_in_its_pattern():
    chance = random.Random(1)
    pieces = [*"ab /.*()[]|$^`%<>é", "''", '\\"', "\\\\", "{{x}}", "<<x>>", "%s"]
    for _ in range(60):
        row = "- 'button \"Go " + "".join(chance.choices(pieces, k=5)) + "\" [ref=e@]'"
        skill = compiled("Press it", snapshot(row.replace("@", "2")), click("e2")).skill
        assert sent(skill, page('- button "Go" [ref=e2]', row.replace("@", "5")))[1]["ref"] == "e5", row
