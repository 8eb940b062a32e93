"""The texts in a multipart form, and those that a person typed into a browser."""

from dataclasses import replace

import pytest

from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.recordings import call, get, recording, sent

SITE = "https://desk.example.test"
WORDS = "The export hangs.\r\nIt takes 100% of a core."


def form(**fields):
    parts = (
        f'--XB\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n' for name, value in fields.items()
    )
    return "".join(parts) + "--XB--\r\n"


def asked(agent, **fields):
    args = {
        "url": f"{SITE}/notes",
        "headers": {"content-type": "multipart/form-data; boundary=XB"},
        "body": form(**fields),
    }
    calls = get(f"{SITE}/stats", {"errors": 73}), call("http.post", args, {"saved": True})
    skill, evidence, *_ = compile_recording(replace(recording("", *calls), agent=agent), name="job")
    [question] = [one for one in open_questions(skill, evidence) if one.kind == "prose"]
    return skill, question, evidence


def test_inputs_replace_only_the_fields_that_hold_words():
    skill, question, evidence = asked("trace", label="", content=WORDS, project_id="0", comment="Please look")
    assert "form-data" not in question.text
    answered = apply_answer(skill, question, question.answers[0], evidence)
    first, second = (one.name for one in question.answers[0].inputs)
    _, posted = sent(answered, {"errors": 1}, {"saved": True}, **{first: 'A "new" one', second: "Two"})
    assert posted["body"] == form(label="", content='A "new" one', project_id="0", comment="Two")


def test_a_field_that_reports_a_result_becomes_a_template():
    skill, question, evidence = asked("har", kind="daily", content="There are 73 errors today")
    answered = apply_answer(skill, question, question.answers[0], evidence)
    _, posted = sent(answered, {"errors": 5}, {"saved": True})
    assert posted["body"] == form(kind="daily", content="There are 5 errors today")


@pytest.mark.parametrize(
    ("agent", "content", "is_held"),
    [("har", WORDS, False), ("har", "There are 73 errors today", True), ("claude-code", WORDS, True)],
)
def test_typed_words_are_asked_about_and_hold_no_write_back(agent, content, is_held):
    skill, _, _ = asked(agent, content=content)
    assert bool(skill.step(2).open) is is_held
