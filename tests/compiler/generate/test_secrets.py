import json
from dataclasses import replace

from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import about_argument, open_questions
from reelier_tui.safety.secrets import secrets_among
from tests.compiler.recordings import binds, call, compiled, hand_written, recording, sent

TOKEN = "ghp_" + "a1B2" * 9


def everything(done):
    return done.skill.text + json.dumps(done.evidence.to_json()) + repr(open_questions(done.skill, done.evidence))


def fetch(token, body=""):
    return call("http.get", {"url": "https://x.test/me", "headers": {"Authorization": f"Bearer {token}"}}, body)


def test_a_secret_becomes_a_variable_and_shows_nowhere():
    done = compiled(f"Use {TOKEN}", replace(fetch(TOKEN, {"seen": TOKEN}), said=f"Let me try {TOKEN} here."))
    assert TOKEN not in everything(done)
    [name] = [hole.env for hole in done.skill.step(1).holes]
    assert done.notes[-1].endswith(f"Before a replay, set {name}.")
    assert sent(done.skill, env={name: "new"})[0]["headers"] == {"Authorization": "Bearer new"}


def test_a_secret_is_known_again_under_an_innocent_key():
    done = compiled(
        "It is hunter2hunter", call("get_a", {"password": "hunter2hunter"}), call("get_b", {"q": "x hunter2hunter y"})
    )
    assert "hunter2hunter" not in everything(done)
    assert done.skill.step(2).args == {"q": "x {{env.PASSWORD}} y"}


def test_a_password_sent_as_a_number_is_a_secret_and_stays_a_number():
    done = compiled("Unlock it with 482913", call("get_a", {"passcode": 482913, "limit": 482}))
    assert "482913" not in everything(done)
    assert sent(done.skill, env={"PASSCODE": "771204"}) == [{"passcode": 771204, "limit": 482}]


def test_a_servers_configured_secret_keeps_its_name():
    done = compiled("Go", call("get_a", {"q": "plain-looking-1"}), known_secrets={"SHOP_KEY": "plain-looking-1"})
    assert done.skill.step(1).args == {"q": "{{env.SHOP_KEY}}"}


def test_two_secrets_of_one_name_get_two_variables():
    done = compiled("Go", call("get_a", {"password": "first-one-1"}), call("get_b", {"password": "second-one-2"}))
    assert [step.args["password"] for step in done.skill.steps] == ["{{env.PASSWORD}}", "{{env.PASSWORD_2}}"]


def test_a_token_that_a_login_gave_is_fetched_again():
    login = call("http.post", {"url": "https://x.test/login"}, {"access_token": "s3ss10n9f8e7d6c"})
    done = compiled("Go", login, fetch("s3ss10n9f8e7d6c"))
    assert "s3ss10n9f8e7d6c" not in everything(done)
    assert binds(done.skill) == ["access_token = json.access_token"]
    assert sent(done.skill, {"access_token": "fresh"})[1]["headers"] == {"Authorization": "Bearer fresh"}


def test_what_the_recorder_masked_becomes_a_variable():
    trace = replace(recording("Go", call("get_a", {"api_key": "[redacted]", "q": "k [redacted]"})), agent="trace")
    assert compile_recording(trace, name="job").skill.step(1).args == {"api_key": "{{env.API_KEY}}", "q": "k {{env.Q}}"}


def test_a_secret_written_by_hand_is_asked_about_and_never_quoted():
    token, password = "ghp_" + "a1B2" * 9, "hunter2-Xy77q"
    skill = hand_written(
        f'add_note {{"text": "Use the key {token} from now on", "password": "{password}"}}\n- effect: idempotent-write',
        f'get_note {{"id": "{token}", "note": "{password}", "api_key": "{{{{env.KEY}}}}"}}',
    )
    asked = [*open_questions(skill, None), about_argument(skill, None, 2, ("id",))]
    assert [(q.kind, len(q.uses), q.suggestion) for q in asked] == [("secret", 2, None)] * 3
    assert token not in repr(asked)
    assert password not in repr(asked)
    for _ in range(2):
        question = next(q for q in open_questions(skill, None) if q.kind == "secret")
        skill = apply_answer(skill, question, question.answers[0])
    assert skill.step(2).args == {"id": "{{env.GITHUB_TOKEN}}", "note": "{{env.PASSWORD}}", "api_key": "{{env.KEY}}"}


def test_a_configs_short_key_and_abbreviated_password_are_secrets():
    env = {"LIB_KEY": "a81kd92mz7qe", "DB_PW": "hunter2", "SORT_KEY": "created", "DEBUG": "1"}
    assert list(secrets_among(env)) == ["LIB_KEY", "DB_PW"]
