import json
from datetime import UTC, datetime, timedelta

from hypothesis import assume, given
from hypothesis import strategies as st

from reelier_tui.base.values import same
from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.safety.secrets import find_secrets
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import FRIDAY, call, compiled, sent

AWKWARD = ["{{", "}}", "{{x}}", "<<x>>", '{{"a"}}', "{{today-7x}}", "\n", "\r", "### Step 9 — x", "- effect: read"]
AWKWARD += ["`", '"', "\\", "{", "<", "\ud800", "\u2028", " "]
MEANINGFUL = ["PLAT-12", "2026-03-06", "8812", "/", "a@b.test", "Platform", ": ", ",", "#", "8d6c3ca92c", "|", "7"]
texts = st.lists(st.sampled_from(AWKWARD + MEANINGFUL) | st.text(max_size=3), max_size=5).map("".join)
scalars = (
    texts
    | st.integers()
    | st.sampled_from([8812, 7, 2**70, None, True])
    | st.floats(allow_nan=False, allow_infinity=False)
)
keys = st.sampled_from(["id", "name", "query", "team_id", "items", "a.b", "0"]) | texts
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
arguments = st.dictionaries(keys, values, max_size=3)


@st.composite
def sessions(draw):
    """Calls whose arguments and results are made from one small stock of values, so that they often meet."""
    stock = st.sampled_from([*draw(st.lists(scalars, min_size=1, max_size=3)), "PLAT-12", "b-771", 8812])
    wording = st.lists(stock.map(str) | st.sampled_from([" ", ": ", "\n", "id", " | ", "/"]), max_size=6).map("".join)
    record = st.dictionaries(keys, stock | wording, max_size=3)
    body = (
        wording
        | record
        | st.lists(record, max_size=3)
        | st.dictionaries(keys, st.lists(record, max_size=3), max_size=2)
    )
    calls = [call(f"get_{name}", draw(record), draw(body), draw(wording)) for name in "abc"]
    assume(not find_secrets([one.args for one in calls]))
    return draw(wording), calls


def replayed(skill, calls):
    return sent(parse_skill(skill.text.encode().decode()), *(one.result for one in calls))


@given(arguments, texts)
def test_any_arguments_survive_compile_save_parse_and_fill(args, words):
    assume(not find_secrets(args))
    skill, evidence, *_ = compiled(words, call("get_a", args, said=words))
    for version in (skill, accept_all(skill, evidence)):
        assert same(replayed(version, []), [args])


@given(sessions())
def test_every_suggestion_gives_back_the_recorded_value(session):
    prompt, calls = session
    skill, evidence, *_ = compiled(prompt, *calls, picked=["c1", "c2", "c3"])
    recorded = [one.args for one in calls]
    for question in open_questions(skill, evidence):
        for answer in question.answers:
            assert same(replayed(apply_answer(skill, question, answer), calls), recorded), answer
    assert same(replayed(accept_all(skill, evidence), calls), recorded)


@given(sessions())
def test_an_answer_closes_its_question_and_the_old_text_undoes_it(session):
    prompt, calls = session
    skill, evidence, *_ = compiled(prompt, *calls, picked=["c1", "c2", "c3"])
    text, asked = skill.text, open_questions(skill, evidence)
    for question in asked:
        for answer in (question.answers[0], question.answers[-1]):
            answered = apply_answer(skill, question, answer)
            assert question.uses not in [q.uses for q in open_questions(answered, evidence) if q.id == question.id]
            assert open_questions(parse_skill(text), evidence.rekeyed(answered)) == asked
    assert skill.text == text


@given(
    st.datetimes(datetime(2025, 1, 1), datetime(2028, 1, 1)),
    st.integers(-100, 100),
    st.sampled_from(["%Y-%m-%d", "%Y-%m-%dT00:00:00Z", "%Y-%m-%dT00:00:00+02:00", "%Y-%m-%d 23:59:59", "%Y/%m/%d"]),
    st.sampled_from(["", "last week", "this month", "in Europe/Athens"]),
)
def test_every_form_of_a_date_gives_it_back(now, days, layout, prompt):
    now, args = now.replace(tzinfo=UTC), {"since": (now + timedelta(days)).strftime(layout)}
    skill, evidence, *_ = compiled(prompt, call("search", args), at=now)
    [question] = open_questions(skill, evidence)
    assert any(answer.kind == "date" for answer in question.answers)
    for answer in question.answers:
        assert sent(apply_answer(skill, question, answer), at=now) == [args]


@given(st.integers(-40 * 86400, 86400), st.sampled_from([1, 1000]))
def test_a_time_comes_back_within_the_unit_it_is_written_in(seconds, scale):
    moment = int(FRIDAY.timestamp()) + seconds
    skill, evidence, *_ = compiled("", call("search", {"since": moment * scale}))
    [question] = open_questions(skill, evidence)
    [made] = sent(apply_answer(skill, question, question.suggestion))
    assert abs(made["since"] / scale - moment) <= 300, json.dumps(question.suggestion.fills)
