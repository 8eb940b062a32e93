"""Secrets that no argument's name gives away, and ordinary values that look like them."""

import json
from dataclasses import replace

import pytest

from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.generate.test_secrets import everything
from tests.compiler.recordings import binds, call, compiled, hand_written, sent

KEY, HASH = "Zq8xV2mK9pLw4Tn7Rb3cYh5D", "9f2c1a7be0d34c5f8a6b1e2d3c4f5a6b"
PASSWORDS = ["Xk3mQ9zLp2wT", "hunter2", "sunshine"]


def variables(done):
    return [hole.env for step in done.skill.steps for hole in step.holes if hole.env]


def get(query="", body="", **more):
    return call("http.get", {"url": f"https://x.test/a{query}", **more}, body)


@pytest.mark.parametrize("password", PASSWORDS)
@pytest.mark.parametrize(
    "typing",
    [
        lambda text: {"element": "Password textbox", "ref": "e9", "text": text},
        lambda text: {"fields": [{"name": "Password", "type": "textbox", "ref": "e9", "value": text}]},
        lambda text: {"selector": "input#pw", "value": text},
        lambda text: {"uid": "1_5", "value": text},
        lambda text: {"code": f"await page.getByLabel('Password').fill('{text}')"},
        lambda text: {"code": f'await page.fill("#password", "{text}")'},
    ],
)
def test_a_typed_password_is_a_variable(password, typing):
    page = call("take_snapshot", {}, 'uid=1_4 textbox "User"\nuid=1_5 textbox "Password" required')
    typed = replace(call("fill", typing(password), f"Typed {password}"), said=f"Now {password} goes in.")
    done = compiled(f"Sign in, dana and {password}", page, call("fill", {"uid": "1_4", "value": "dana"}), typed)
    assert password not in everything(done)
    assert (done.skill.step(2).args["value"], variables(done)) == ("dana", ["PASSWORD"])


@pytest.mark.parametrize("password", [*PASSWORDS, "Tr0ub4dor!"])
@pytest.mark.parametrize(
    "prompt",
    [
        *("Log in with the password @@ please", "My password is @@.", 'Use pw "@@", then go', "user dana, pass: @@"),
        *("The password for the shop is @@", "Use @@ as the password", "Credentials: dana / @@", "Set password to @@"),
    ],
)
def test_a_password_from_the_prompt_is_a_variable(password, prompt):
    done = compiled(prompt.replace("@@", password), call("set_field", {"selector": "#second", "value": password}))
    assert password.rstrip("!") not in everything(done)
    assert done.skill.step(1).args == {"selector": "#second", "value": "{{env.PASSWORD}}"}


def test_a_key_from_the_prompt_is_a_variable():
    done = compiled(f"Use the token {KEY} for it", call("get_a", {"as": KEY}))
    assert KEY not in everything(done)
    assert variables(done) == ["TOKEN"]


@pytest.mark.parametrize(
    ("prompt", "value"),
    [
        ("Find the password reset page", "reset"),
        ("Show password expiry settings", "expiry"),
        ("Reset the password for dana42", "dana42"),
        ("Pin 4821 to the board", "4821"),
        (f"Pass {HASH} to the tool", HASH),
        (f"Go on from page token {KEY}", KEY),
        (f"Open file key {KEY}", KEY),
        ("Fix the password PLAT-12 bug", "PLAT-12"),
    ],
)
def test_talk_of_passwords_makes_none(prompt, value):
    done = compiled(prompt, call("get_a", {"q": value}))
    assert (done.skill.step(1).args, done.evidence.prompts) == ({"q": value}, (prompt,))


def test_a_weak_password_takes_only_its_own_argument():
    fills = [call("set_field", {"selector": selector, "value": "admin"}) for selector in ("#first", "#second")]
    done = compiled("Log in as admin with password admin", *fills, call("list_users", {"role": "admin"}))
    assert [list(step.args.values())[-1] for step in done.skill.steps] == ["admin", "{{env.PASSWORD}}", "admin"]


def test_a_field_that_reads_like_a_weak_password_did_not_issue_it():
    done = compiled("Go", call("get_a", {}, {"owner": "postgres"}), call("get_b", {"password": "postgres"}))
    assert variables(done) == ["PASSWORD"]


@pytest.mark.parametrize(
    "request_",
    [
        *(get(f"?{name}={HASH}&a=1") for name in ("appid", "code", "subscription-key", "wskey")),
        *(get(headers={name: KEY}) for name in ("Authentication", "X-Shop-Access", "X-Acme")),
        get(headers={"X-Login": f"SSWS {KEY}"}),
        call("fetch", {"params": {"appid": KEY}}),
    ],
)
def test_a_random_key_in_a_request_is_a_variable(request_):
    done = compiled("Go", request_)
    assert len(variables(done)) == 1
    assert KEY not in everything(done)
    assert HASH not in everything(done)


def test_ids_and_hashes_in_a_request_stay():
    names = ("id", "client_id", "commit", "cursor", "doc", "fileKey", "country_code", "session_id")
    headers = dict.fromkeys(("X-Request-Id", "If-None-Match", "Idempotency-Key", "X-Tenant", "Content-MD5"), HASH)
    done = compiled("Go", get("?code=DE&" + "&".join(f"{name}={KEY}" for name in names), headers=headers))
    assert variables(done) == []


def test_a_code_that_a_result_issued_is_no_secret():
    done = compiled("Go", get(body={"items": [{"ref": KEY}, {"ref": HASH}]}), get(f"?code={KEY}"))
    assert variables(done) == []
    assert "secret" not in [question.kind for question in open_questions(done.skill, done.evidence)]


@pytest.mark.parametrize(
    ("result", "bind"),
    [
        ({"sessions": [{"token": KEY}]}, "token = json.sessions[*].token"),
        (f"Signed in.\nToken: {KEY}\n", "token = body match /"),
    ],
)
def test_a_token_issued_in_a_list_or_a_text_is_fetched_again(result, bind):
    done = compiled("Go", call("get_a", {}, result), call("get_b", {"token": KEY}))
    assert KEY not in everything(done)
    assert binds(done.skill)[0].startswith(bind)
    assert done.skill.step(2).args == {"token": "{{token}}"}
    assert open_questions(done.skill, done.evidence) == []


def test_a_signed_link_is_taken_whole():
    link = f"https://x.test/f?expires=17&sig={KEY}"
    done = compiled("Go", get(body={"link": link}), call("http.get", {"url": link}))
    assert KEY not in everything(done)
    assert sent(done.skill, {"link": "https://x.test/g?sig=a%2B"})[1] == {"url": "https://x.test/g?sig=a%2B"}


def test_a_key_written_by_hand_is_asked_about():
    skill = hand_written(f"http.get {json.dumps({'url': f'https://x.test/?appid={KEY}'})}")
    assert [question.kind for question in open_questions(skill, None)] == ["secret"]
