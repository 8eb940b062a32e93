"""Each rule by which a secret is found or masked, with a case on either side of it."""

import json
from types import MappingProxyType

from reelier_tui.safety.secret_names import Naming, is_paging, is_placeholder, looks_random, naming, secret_start
from reelier_tui.safety.secret_spans import secret_spans
from reelier_tui.safety.secrets import MASK, Redactor, Secret, find_secrets, secret_numbers, secrets_among
from reelier_tui.skill.result import Result
from tests.safety.tables import check, each

S = "Zq8xV2mK9pLw4Tn7Rb3c"
GITHUB = f"ghp_{S}"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJwIjoyfQ.c2lnbmVk"
NOTHING, HINT, TOKEN, PASSWORD, HEADER = Naming


def check_masks(mask, marked_texts):
    """In each text, what stands between « and » must be masked, and nothing else."""
    for marked in marked_texts:
        pieces = marked.replace("»", "«").split("«")
        assert mask("".join(pieces)) == MASK.join(pieces[::2]), marked


def test_what_a_name_says():
    table = {
        **each("Authorization set-cookie cookies", HEADER),
        **each("password dbPassword SecretString password_new DB_PASS DB_PWD DB_PW is_a_b_secret", PASSWORD),
        **each("token authtoken API_TOKEN_PROD a_b_api_key pass PASS db_pwd NEXT_TOKEN page_a_b_token", TOKEN),
        **each("secrets passwords api_keys a_b_api_keys OPENAI_KEY x-a-key client_key a_b_client_key", HINT),
        **each(
            "_ value key KEY keys a_keys api_name a_key DB_NAME x-name db_pw pagetoken nexttoken skiptoken", NOTHING
        ),
        **each("next_token page_a_token a_b_c_page_token PAGE_TOKEN PUBLIC_KEY has_password", NOTHING),
        "a_" * 100 + "token": TOKEN,
    }
    check(naming, table)
    check(is_paging, {"cursor": True, "a" * 50 + 'nextToken": "': True, "token": False})


def test_what_only_stands_for_a_secret():
    table = {
        **each("NULL **** •.… [redacted [redacted]x {{env.A}} a{{env.A}}b $TOKEN ${a} {name} %A% <key>", True),
        **each(f'X XX [redacte $token ${{a"b {{{{env.A}}}}{S} {{{{env.A}}}}abcdefghijklmnop1 hunter2', False),
        "{{env.A}}ABCDEFGHIJKLMNOP1": False,
        "abcd1234{{env.A}}abcd1234": True,
        "{{env.A}}abcdefgh123456x": True,
        "{my key}": True,
    }
    check(is_placeholder, table)
    table = {
        **each("abcdefgh1234567x ABCDEFG1-a-b-c-d abcdefg1-a-b-c-d", True),
        **each("abcdefgh1234567 abcdefghijklmnop 1234567890123456 abcdef1-abcdef1-", False),
    }
    check(looks_random, table)


def test_where_a_secret_starts_in_a_named_value():
    paths = ("/home/ann", f"/{S}.pem", f"~/{S}", f"../{S}", f"C:\\{S}", f"c:/{S}")
    table = {
        (NOTHING, S): None,
        (HINT, S): 0,
        (HINT, f"Bearer {S}"): 7,
        (HINT, "hunter22"): None,
        (HINT, f"/{S}"): 0,
        **{(kind, path): None for kind in (HINT, TOKEN) for path in paths},
        (PASSWORD, "a"): 0,
        (PASSWORD, "pending"): 0,
        (PASSWORD, " **** "): None,
        (HEADER, "a"): 0,
        (HEADER, "Pending"): None,
        (HEADER, "Bearer pending"): 7,
        (TOKEN, "Bearer a"): 7,
        **{(TOKEN, value): 0 for value in ("abc123", "abcdefgh", "12345678")},
        **{(TOKEN, value): None for value in ("abc12", "abcdefg", "1234567", "http://a.test", "https://a.test")},
        **{(TOKEN, value): None for value in ("Is not set", "0x" + "aF" * 20)},
    }
    check(lambda case: secret_start(*case), table)


def test_secrets_known_by_pattern_or_place():
    escapes = ("\\n", "%3D", "%3d", "\\u003D", "\\u003d", "\x1b[1m", "\x1b[31m")
    texts = [
        *(f"a{escape}«{GITHUB}» b" for escape in escapes),
        f"a{GITHUB} é«{GITHUB}» «{GITHUB}»é",
        f"SG-{S}.{S}",
        f"«{JWT}»",
        f"cursor={JWT}",
        f"{'a ' * 30}cursor: {JWT}",
        f"cursor: «{GITHUB}»",
        "postgres://me:«pw»@db postgres://me:${P}@db",
        f"sent Bearer «{S}»é",
    ]
    check_masks(Redactor().text, texts)
    assert list(secret_spans(JWT, "cursor")) == []
    assert {span.name for span in secret_spans(f"{GITHUB} a://b:c@d my_token={S}")} == {
        *("GITHUB_TOKEN", "PASSWORD", "my_token")
    }


def test_secrets_known_by_the_name_before_them():
    texts = [
        "token=«abc123» a token=«abc124»",
        "é ß İ TOKEN=«abc123»",
        "page_token=abc123 token=«abc123»",
        "a " * 50 + "page_token=abc123",
        "a\\npassword=«x» a\\nsig=x",
        "a%3Fpass%3D«abcdefgh» a%26pass%3d«abcdefgh» pass=«abcdefgh» pass: `«abcdefgh»`",
        f"api key: «{S}»",
        f"Invalid API key «{S}»",
        "Invalid API key abc123",
        *(f"a{mark}{name}=«{S}»" for mark in "?&" for name in ("key", "sig", "X-Signature")),
        f"a\\u0026sig=«{S}»",
        f"a key={S} ?monkey={S} ?key: {S} ?key=abc123",
        "?token=«abc123»",
        f"the password is «{S}»",
        "the password is abc123",
        f"the token is {S}",
        f"the cookie is {S}",
        f'["Cookie", "«{S}»"]',
        f'["token", "{S}"]',
        "run --token «abcdefgh» --password --port",
        "password=«-a»",
        '{"name": "token", "value": "«abc123»"}',
        '["Enter password:", "b"]',
        '{"password": "«, a»"}',
        '{"password": abc, "token": 12345678, "secret": 123}',
        '{"name": "password", "value": 12345}',
        "password='«a b»' c",
        "password='«A\\Nb\\nc»' c",
        'password="«a\\"b»" c',
        'password=\\"«a\\\\\\"b\\\\nc»\\" d',
        "<password>«aXb»</password>",
        "Cookie: «a=B; R=N0»  \nnext",
        "Authorization: Bearer «abc»",
        "token=«abc12X», a",
        "token=«abc123»; a",
        "api_key=api_key password=«password»",
        "token = get_token() password = get_password()",
        '{"password": 1234e5, "secret": 1234E5}',
        "token: XXXXXXXX a",
        # Only its start is read to judge a value, or the time would be quadratic. This one's start is no path.
        f"token=«/{S * 15}.pem»",
        "Auth: abc123 PASS: abc123",
        f"auth: «{S}»",
        "password: must be long",
        "password: wrong). a",
        "token: abcdefgh",
        "token: «abcdefghijklmnop» a",
        "token: abcdefghijklmno a",
        *(f"password: «hunter»{end}" for end in ("", "\na", "\ra", "\0a", "\\na", '"a')),
        f"token=«{S * 20}» a",
        f'"token": "«{S * 20}»" a',
        f"Cookie: «{S * 10} {S * 10}»\na",
    ]
    check_masks(Redactor().text, texts)


def test_a_secret_number_in_json_text_becomes_null():
    table = {
        '{"password": 1234}': '{"password": null}',
        "\ufeff [ 4821 , 4821]": "\ufeff [ null , null]",
        "[1, 2, 3, 4821, 5]": "[1, 2, 3, null, 5]",
        "[4821]": "[null]",
        "a: 4821,": f"a: {MASK},",
        "X[4821]": f"X[{MASK}]",
        '["a 4821, b"]': f'["a {MASK}, b"]',
        '["a: 4821 b"]': f'["a: {MASK} b"]',
        '["a: abc1, b"]': f'["a: {MASK}, b"]',
    }
    check(Redactor(["4821", "abc1"]).text, table)


def test_a_short_learned_value_is_masked_only_where_it_stands_alone():
    known = [
        "abc",
        " ab1d ",
        "not set for a while",
        "abc-123",
        "abc-1234",
        "klmnopqrstuvwxy",
        "KLMNOPQRSTUVWXYZ",
        "87654321",
        "${TOKEN}",
    ]
    texts = [
        "abc bc-1234 ${TOKEN} «ab1d» «ab1d». xab1d ab1dx ab1d.5 5.ab1d «ab1d»",
        "«not set for a while», got set for a while",
        "a\\n«ab1d» a\\bab1d a\\Nab1d",
        "xabc-123 x«abc-1234» xklmnopqrstuvwxy x«KLMNOPQRSTUVWXYZ» 987654321",
        "«abc-1234»«abc-1234»",
    ]
    check_masks(Redactor(known).text, texts)


def test_masking_leaves_no_half_of_an_escape():
    texts = [
        "a«\\nabc-1234» a\\\\«nabc-1234» X«nabc-1234»",
        '«abc-5678\\"» «abc-5678\\\\» «abc-5678\\»a',
        '«abc-567X»" «abc-5678\\\\»"',
    ]
    check_masks(Redactor(["nabc-1234", "abc-5678\\", "abc-567X"]).text, texts)
    assert find_secrets("abc-5678\\\\a", {"A": "abc-5678\\"}) == [Secret((), 0, 10, "A")]


def test_each_part_of_a_learned_value_is_masked_alone():
    known = ["Basic abc-1", "a://me:p%40ss@db", "a://me:pw1@db", f"k\n{S}\r\nk", "a=1; sid=abcdef123456"]
    check_masks(Redactor(known).text, [f"«abc-1» «p@ss» pw1 «{S}» «abcdef123456»"])


def test_each_spelling_of_a_learned_value_is_masked():
    spellings = [
        *('ö/ "@', '\\u00f6/ \\"@', 'ö/ \\"@', '\\\\u00f6/ \\\\\\"@', 'ö/ \\\\\\"@', 'ö\\/ \\"@'),
        *("%C3%B6/%20%22%40", "%C3%B6%2F%20%22%40", "%C3%B6%2F+%22%40", "%C3%B6/%20%22@", "it''s-mine", "a\ud800b-c"),
    ]
    check_masks(Redactor(['ö/ "@', "it's-mine", "a\ud800b-c"]).text, [f"a «{spelling}» b" for spelling in spellings])


def test_what_is_learned_from_a_value():
    redactor = Redactor()
    redactor.learn_from({"token": "abc-123", "a": "password=abc-124", "b": "c", "cursor": JWT, "d": "token=abc-125"})
    redactor.learn_from({"cursor": "password=abc-126", "a": f"{JWT}x"})
    check_masks(redactor.text, [f"«abc-123» «abc-124» «abc-125» «abc-126» cursor={JWT} cursor=«{JWT}x»"])
    redactor.learn_from(MappingProxyType({"token": "abc-127"}))
    redactor.learn_from("token=abc-128")
    check_masks(redactor.text, ["«abc-127» «abc-128» bc-128"])
    redactor.learn_from({"token": [f"many-{n}-x" for n in range(65)]})
    check_masks(redactor.text, ["«many-63-x» many-64-x"])


def test_the_name_that_a_value_stands_under():
    for shape in [
        *(lambda s, label=label: {label: "token", "value": s} for label in ("name", "key", "Name", "Key")),
        lambda s: {"Name": "token", "Value": s},
        lambda s: {"token": {"name": 1, "value": s}},
        *(lambda s, name=name: {name: {"key": s, "id": S}} for name in ("credential", "Credentials", "auth")),
        lambda s: {"a": {"key": S}, "token": [s, s]},
        *(lambda s, name=name: [name, s] for name in ("Authorization", "cookie", "X-Api-Key")),
        lambda s: [["token", S], ["cookie", S, S], [1, S], {"token": s}],
        lambda s: ["--token", s, S, "--a=token", S, "--token", "--verbose"],
        lambda s: {"password": [s, s]},
    ]:
        assert Redactor().value(shape(S)) == shape(MASK)
        assert len(find_secrets(shape(S))) == json.dumps(shape(MASK)).count(MASK)


def test_a_value_is_masked_at_every_depth():
    value = {"a": [f"b {GITHUB}", "c", {GITHUB: 1}], "Cookie": "Basic abc", "cursor": JWT, "d": JWT, "e": None}
    masked = {"a": [f"b {MASK}", "c", {MASK: 1}], "Cookie": f"Basic {MASK}", "cursor": JWT, "d": MASK, "e": None}
    assert Redactor().value(value) == masked
    assert Redactor().value(GITHUB) == Redactor().value(JWT) == MASK
    words = [f"a-word-{n:02}" for n in range(40)]
    assert Redactor(words[::2]).value(words) == [MASK if n % 2 == 0 else word for n, word in enumerate(words)]


def test_secret_numbers():
    value = {"a": [{"password": 1000}], "secret": 999, "token": 1000, "b": '{"password": 1000}'}
    masked = {**value, "a": [{"password": None}], "b": '{"password": null}'}
    assert Redactor().value(value) == masked
    masked = {**value, "a": [{"password": MASK}], "b": f'{{"password": {MASK}}}'}
    assert Redactor().value(value, nulls=False) == masked
    assert list(secret_numbers({**value, "passwd": 12345})) == [
        Secret(("a", 0, "password"), 0, 4, "PASSWORD"),
        Secret(("passwd",), 0, 5, "PASSWD"),
    ]


def test_a_result_keeps_its_shape():
    assert Redactor([S]).result(Result(200, S, [S], {"a": S}, S)) == Result(200, MASK, [MASK], {"a": MASK}, MASK)
    assert Redactor().result(Result(200, "", None, {}, "")) == Result(200, "", None, {}, "")


def test_the_variable_suggested_for_a_secret():
    table = {"X-Api-Key": "API_KEY", "Authorization": "API_TOKEN", "pwd": "PASSWORD", "名_token": "TOKEN"}
    check(lambda name: find_secrets({name: S})[0].name, table)
    assert find_secrets(f"?key={S}") == [Secret((), 5, 25, "API_KEY")]
    assert find_secrets({"cursor": JWT, "a": " abc "}, {"SHORT": "abc"}) == []
    assert [
        secret.location
        for secret in find_secrets(["x-abcd1234", f"token={S}", "abcd"], {"A": "abcd1234", "WEAK": "abcd"})
    ] == [(0,), (1,)]


def test_secrets_that_overlap_are_one_and_those_that_touch_are_two():
    known = {"short": "abcd-123", "long": "abcd-1234-5", "inner": "bcd-1234", "later": "234-5678", "next": "wxyz-987"}
    assert find_secrets(["abcd-1234-5"], known) == [Secret((0,), 0, 11, "long")]
    assert find_secrets("wxyz-987 abcd-1234-5678wxyz-987", known) == [
        Secret((), 0, 8, "next"),
        Secret((), 9, 23, "long"),
        Secret((), 23, 31, "next"),
    ]


def test_the_secrets_of_a_config():
    secrets = {"TOKEN": "abc-123", "URL": "a://b:c@d", "A_KEY": "abcd1234", "B_KEY": "ABCD1234"}
    assert secrets_among({**secrets, "C_KEY": "abcdefgh", "D_KEY": "abc1234", "ID": "abcd1234"}) == secrets
