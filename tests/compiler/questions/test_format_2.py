"""The questions about a skill that a person wrote in format 2."""

import pytest

from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.compiler.questions.typed_answer import typed_answer
from reelier_tui.compiler.update.updating import update_skill
from reelier_tui.skill.parse import parse_skill
from tests.compiler.chore import CHORE, PROMPT, TEXT, closing, listing, report
from tests.compiler.recordings import call, hand_written, recording

WRITE = "\n- effect: idempotent-write"
FIRST = "list_rows {}\n- bind: rows = all json[*]\n- bind: login = json[0]"


def test_the_chore_has_no_question_with_or_without_a_recording():
    evidence = update_skill(CHORE, None, recording(PROMPT, *listing([1, 2], [3]), *closing(1, 3), report())).evidence
    assert open_questions(CHORE, None) == open_questions(CHORE, evidence) == []


@pytest.mark.parametrize(
    "action",
    [
        'get_row {"row_id": "{{rows[0].id}}", "other_id": "{{rows[0].id}}"}',
        'get_row {"query": "{{rows[?@.due < \\"2026-03-01\\" && @.key == \\"ABC-1234\\"].id|first}}"}',
        'get_row {"token": "{{rows[0].access_token|json}}", "password": "{{login.secrets[0]}}"}',
        'http.get {"url": "https://a.test/x", "headers": {"Authorization": "Bearer {{rows[0].token}}"}}',
        'add_note {"request_id": "{{run.uuid}}", "body": "{{rows|lines(\'* {name} is due on {day}\')}}"}' + WRITE,
    ],
)
def test_nothing_inside_a_hole_is_asked_about(action):
    assert open_questions(hand_written(FIRST, action, action, front="format: 2\n"), None) == []


def test_no_answer_touches_a_hole_or_a_bullet():
    skill = parse_skill(TEXT.replace("Closed {{", "For ABC-1234 on 2026-03-13: {{").replace('{"', '{"repo": "shop", "'))
    questions = open_questions(skill, None)
    assert sorted(question.kind for question in questions) == ["date", "input"]
    for question in questions:
        for answer in question.answers:
            edited = apply_answer(skill, question, answer)
            for old, new in zip(skill.steps, edited.steps, strict=True):
                assert {hole.text for hole in old.holes} <= {hole.text for hole in new.holes}
                assert [b.value for b in new.section.bullets if b.key not in ("action", "keep")] == [
                    b.value for b in old.section.bullets if b.key != "action"
                ]


@pytest.fixture
def undecided():
    bullets = "\n- open: state\n- open: fields.size\n- open: (when)"
    return hand_written(FIRST, 'update_row {"state": "done", "fields": {"size": 3}}' + bullets + WRITE)


def test_each_open_bullet_is_a_question_that_accept_leaves(undecided):
    assert [(q.step, q.kind, q.text.partition(".  ")[0].split(". No")[0]) for q in open_questions(undecided, None)] == [
        (2, "open", "Step 2 leaves open what it sends as state"),
        (2, "open", "Step 2 leaves open what it sends as fields.size"),
        (2, "open", "Step 2 leaves open when it is sent"),
    ]
    assert accept_all(undecided, None).text == undecided.text


def test_an_answer_removes_its_own_bullet_only(undecided):
    marks = undecided.step(2).open
    for mark, question in zip(marks, open_questions(undecided, None), strict=True):
        assert question.answers[0].kind != "keep"
        for answer in question.answers:
            edited = apply_answer(undecided, question, answer)
            assert edited.step(2).open == tuple(other for other in marks if other != mark)
            assert len(open_questions(edited, None)) == 2


def test_a_typed_path_settles_an_open_argument(undecided):
    question = open_questions(undecided, None)[1]
    edited = apply_answer(undecided, question, typed_answer(undecided, None, question, "{{rows|count}}"))
    assert (edited.step(2).args["fields"], edited.step(2).open) == (
        {"size": "{{rows|count|json}}"},
        ("state", "(when)"),
    )


def test_a_bind_on_a_paged_step_is_tried_on_all_its_pages():
    skill = hand_written('list_rows {"page": "{{page|json}}"}\n- pages: page from 1')
    pages = [[{"id": "row_1111"}, {"id": "row_2222"}], [{"id": "row_3333"}, {"id": "row_4444"}], []]
    calls = [call("list_rows", {"page": n}, page) for n, page in enumerate(pages, 1)]
    every = [call("get_row", {"id": row["id"]}) for page in pages for row in page]

    def accepted(*more):
        update = update_skill(skill, None, recording("Open each row", *calls, *more))
        return accept_all(update.skill, update.evidence)

    assert [bind.path.text for bind in accepted(*every).step(1).binds] == ["json[*]"]
    assert len(accepted(*every).steps) == 2
    assert len(accepted(*every[:2]).steps) == 3
    assert "json.0.id" not in accepted(every[2]).text


@pytest.mark.parametrize(
    ("selector", "version"),
    [("@.n > 5", 2), ("@.n>5", 2), ("5 <= @.n", 2), ("@.n == 7", 1), ('@.title == "a > 5"', 1), ('@.day > "2026"', 1)],
)
def test_an_answer_needs_format_2_only_if_its_selector_orders_numbers(selector, version):
    skill = hand_written("list_rows {}", 'get_row {"row_id": "ABC-1234"}')
    (question,) = open_questions(skill, None)
    answer = typed_answer(skill, None, question, f"row = json[?{selector}].id")
    assert (skill.format, apply_answer(skill, question, answer).format) == (1, version)
