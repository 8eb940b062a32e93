import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.values import leaves, type_name
from reelier_tui.safety import secret_spans
from reelier_tui.safety.secrets import MASK, Redactor, Secret, find_secrets, secrets_among
from reelier_tui.skill.result import Result
from tests.skill.examples import JSON

S = "Zq8xV2mK9pLw4Tn7Rb3c"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJwIjoyfQ.c2lnbmVk"
NAMES = """
    password dbPassword password2 password_confirmation apiKey x-api-key x-functions-key X-Auth-Token access_token
    client_secret Authorization set-cookie AWS_SECRET_ACCESS_KEY SecretString OPENAI_KEY GITHUB_PAT API_TOKEN_PROD
    secret_key_base api_keys AccountKey
"""
PLACES = [
    *("postgres://me:@S@@db/x", "Server=x;Password=@S@;Db=y", "https://a.test/x?api_key=@S@&a=1"),
    *("https://a.test/?key=@S@", "https://a.test/?X-Amz-Signature=@S@", "u=https%3A%2F%2Fa%3Ftoken%3D@S@"),
    *("export TOKEN='@S@'", "authorization: token @S@\nAccept: */*", "sent Bearer @S@ twice", "curl -u me:@S@ a.test"),
    *("<password>@S@</password>", "**Password:** @S@", "token: `@S@`", "Invalid API key @S@", "the password is @S@"),
    *("server --token @S@ --port 80", '- assert: json.token == "@S@"'),
]
TOKENS = [f"ghp_{S}{S}", f"sk-ant-{S}", f"xoxb-1-{S}", f"gsk_{S}{S}", "AKIA" + "Q7" * 8, JWT]
ORDINARY = [
    {"sha": "9f2c1a7be0d34c5f8a6b1e2d3c4f5a6b7c8d9e0f", "id": "123e4567-e89b-12d3-a456-426614174000"},
    {"nextPageToken": S, "page_token": S, "NextToken": S, "continuationToken": S, "$skiptoken": S, "cursor": S},
    {"next_cursor": JWT, "nextPageToken": JWT},
    {"key": "PLAT-12", "issue_key": "PLAT-12", "account_key": "ACME-12", "fileKey": S, "public_key": S},
    {"tokens": "12345678", "total_tokens": 123456, "max_token": "4096", "token_type": "bearer", "token": "USDC"},
    {"DEBUG": "1", "author": "Ann Lee", "auth": "oauth2", "authorization": "pending", "pwd": "/home/ann"},
    {"secret_name": "db-password", "secrets": ["db-password"], "required": ["password", "username"]},
    {"url": f"https://a.test:8443/x?page_token={S}&key=PLAT-12&to=a@b.test", "branch": "sk-1234-fix-the-login-page"},
    *("DEBUG=1", 'key: "PLAT-12"', "tokens: 1234 in, 99 out", "fix(auth): handle expiry", "PASS: test_login_flow"),
    *("Password: must be 8 characters", "Bearer authentication is used", "Cookie: we use cookies to improve things"),
    *("def f(token: str, password: str): pass", "token = get_token()", "api_key=api_key"),
    *('"Authorization": "Bearer {{env.X}}"', "https://me:{{env.P}}@a.test/?api_key=<<env.K>>", "TOKEN=${TOKEN}"),
    *("- bind: token = json.data.0.token", "- assert: json.password == null"),
]


def wrapped(value, depth):
    for _ in range(depth):
        value = json.dumps({"text": value})
    return value


@pytest.mark.parametrize("name", NAMES.split())
def test_a_secret_is_known_by_its_name(name):
    assert Redactor().value({name: S, "id": 1}) == {name: MASK, "id": 1}
    for depth in (1, 2, 3):
        assert Redactor().text(wrapped({name: S}, depth)) == wrapped({name: MASK}, depth)


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_known_by_its_place(place):
    for depth in (0, 1, 2):
        assert Redactor().text(wrapped(place.replace("@S@", S), depth)) == wrapped(place.replace("@S@", MASK), depth)


@pytest.mark.parametrize("token", [*TOKENS, f"-----BEGIN EC PRIVATE KEY-----\n{S}\n-----END EC PRIVATE KEY-----"])
def test_a_secret_is_known_by_its_pattern(token):
    for depth in (0, 1):
        assert Redactor().text(wrapped(f"saw\n{token} (old)", depth)) == wrapped(f"saw\n{MASK} (old)", depth)


@pytest.mark.parametrize(
    "shape",
    [
        lambda secret: {"headers": [{"name": "Authorization", "value": f"Basic {secret}"}]},
        lambda secret: {"headers": [["Authorization", secret]]},
        lambda secret: [{"Name": "DB_PASSWORD", "Value": secret}],
        lambda secret: {"args": ["--token", secret, "--port", "80"]},
        lambda secret: {"password": {"value": secret}},
    ],
)
def test_a_name_can_stand_beside_its_value(shape):
    assert Redactor().value(shape(S)) == json.loads(Redactor().text(json.dumps(shape(S)))) == shape(MASK)
    assert len(find_secrets(shape(S))) == 1


@pytest.mark.parametrize("value", ORDINARY)
def test_ordinary_data_is_left_alone(value):
    redactor = Redactor()
    redactor.learn_from(value)
    assert redactor.value(value) == value
    assert redactor.text(json.dumps(value)) == json.dumps(value)
    assert find_secrets(value) == []


def test_a_secret_number_becomes_null_and_a_key_can_be_a_secret():
    value = {"password": 20481024, "by_token": {TOKENS[0]: 3}}
    masked = {"password": None, "by_token": {MASK: 3}}
    assert Redactor().value(value) == json.loads(Redactor().text(json.dumps(value))) == masked


@pytest.mark.parametrize("form", ["token={} next", '"token": "{}" next', "Cookie: a={}\nnext"])
def test_a_long_secret_is_masked_to_its_end(form):
    masked = Redactor().text(form.format(S * 400))
    assert masked == form.replace("a=", "").format(MASK)


def test_what_was_learned_is_masked_in_every_spelling():
    secret = 'p@ss "wörd"/9'
    redactor = Redactor([f"Bearer {S}", secret, "4821"])
    assert redactor.text(f"{S}, {secret}, {quote(secret, safe='')}") == f"{MASK}, {MASK}, {MASK}"
    assert redactor.text(wrapped(secret, 2)) == wrapped(MASK, 2)
    assert redactor.text("pin 4821, order 148210") == f"pin {MASK}, order 148210"


def test_every_part_of_a_result_is_redacted():
    redactor = Redactor()
    redactor.learn_from({"headers": {"X-Api-Key": S}})
    result = redactor.result(Result(200, f"got {S}", {"echo": [S]}, {"set-cookie": "sid=abc123", "etag": "7"}, S))
    assert result == Result(200, f"got {MASK}", {"echo": [MASK]}, {"set-cookie": MASK, "etag": "7"}, MASK)


def test_secrets_in_arguments_get_a_variable():
    args = {"headers": {"Authorization": f"Bearer {S}"}, "note": f"use {TOKENS[0]}", "id": "x-from-the-3nv"}
    assert find_secrets(args, {"WORKSPACE_KEY": "from-the-3nv"}) == [
        Secret(("headers", "Authorization"), 7, 27, "API_TOKEN"),
        Secret(("note",), 4, 48, "GITHUB_TOKEN"),
        Secret(("id",), 2, 14, "WORKSPACE_KEY"),
    ]


def test_secrets_in_an_environment():
    secrets = {"SLACK_BOT_TOKEN": S, "DB_PASS": "hunter2", "DATABASE_URL": f"postgres://me:{S}@db/x"}
    plain = {"DEBUG": "1", "PWD": "/srv/app", "MAX_TOKENS": "4096", "PROJECT_KEY": "PLAT", "API_KEY": "${API_KEY}"}
    assert secrets_among(secrets | plain) == secrets


@pytest.mark.parametrize("unit", ["token=/", "password={{", "cookie: {", "token=${", "token={{a}}"])
def test_the_text_read_grows_with_the_text_given(unit, monkeypatch):
    read, run = [], secret_spans._run
    monkeypatch.setattr(secret_spans, "_run", lambda *args: read.append(run(*args)) or read[-1])
    Redactor().text(unit * 2000)
    assert sum(map(len, read)) < 100 * len(unit * 2000)


PIECES = st.sampled_from([*"\"'\\\n :=,{}[]<>`&n", "password", "token", "Cookie", "Bearer ", "</", "12345", S, JWT])
TRICKY = st.lists(PIECES, max_size=10).map("".join)


@given(st.dictionaries(TRICKY, TRICKY | st.lists(TRICKY, max_size=3) | JSON, max_size=4), st.lists(TRICKY, max_size=1))
def test_json_stays_json(value, known):
    redactor = Redactor(secret for secret in known if S in secret)
    assert isinstance(json.loads(redactor.text(json.dumps(value))), dict)
    masked = redactor.value(list(value.values()))
    assert [type_name(leaf) for _, leaf in leaves(masked)] == [type_name(leaf) for _, leaf in leaves(value)]
