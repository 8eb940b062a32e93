"""Cookies, issued tokens and encoded values, from a recording to what is sent on another day."""

import html
import json
import random
from urllib.parse import parse_qsl, quote, urlencode

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import accept_all
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.read import read_transcript
from tests.compiler.recordings import accepted, call, compiled, get, sent

SITE = "https://shop.example.test"
OLD, NEW, SID = "K7m2Qx9Lp4Zr8Tn3+/Vb6Wc1==", "D5h8Js3Fy6Ge2Ua9/+Nk4Rm7==", "9f86d081884c7d65"
FORM = {"content-type": "application/x-www-form-urlencoded"}


def post(body, answer="{}", headers=FORM):
    return call("http.post", {"url": SITE + "/notes", "headers": headers, "body": body}, answer)


def page(*fields):
    return "<html><body>" + "".join(fields) + "</body></html>"


def hidden(name, value):
    return f'<input value="{html.escape(value)}" type=hidden name="{name}">'


ISSUERS = {
    "header": lambda token: Result(200, "{}", headers={"x-session": token}),
    "scheme": lambda token: Result(200, "{}", headers={"authorization": f"Bearer {token}"}),
    "cookie": lambda token: Result(200, "{}", cookies={"XSRF-TOKEN": quote(token, safe="")}),
    "meta": lambda token: page(f'<meta name="csrf-token" content="{token}">'),
    "repeated field": lambda token: page(hidden("_csrf", token) * 2),
    "attribute": lambda token: page(f'<div data-csrf="{token}"></div>'),
    "script": lambda token: page(f"<script>window.config = {{csrfToken: '{token}'}}</script>"),
    "xml": lambda token: f'<s:r xmlns:s="urn:s"><s:user>dana</s:user><s:ticket>{token}</s:ticket></s:r>',
    "plain": lambda token: token + "\n",
    "lines": lambda token: f"User=dana\nAuth={token}\n",
    "form": lambda token: urlencode({"scope": "all", "access_token": token}),
    "json": lambda token: {"token": token},
    "encoded json": lambda token: {"token": quote(token, safe="")},
}
USES = {
    "header": lambda token: post({"title": "hi"}, headers={"x-csrf-token": token}),
    "bearer": lambda token: post({"title": "hi"}, headers={"authorization": f"Bearer {token}"}),
    "form": lambda token: post(urlencode({"_csrf": token, "title": "hi"})),
    "json": lambda token: post({"token": token}, headers={}),
    "query": lambda token: get(f"{SITE}/notes?token={quote(token, safe='')}", "{}"),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("issuer", ISSUERS)
def test_an_issued_token_is_taken_afresh_and_never_stored(issuer, use):
    skill, evidence, *_ = compiled("Add a note.", get(SITE + "/start", ISSUERS[issuer](OLD)), USES[use](OLD))
    assert sent(skill, ISSUERS[issuer](NEW))[1] == USES[use](NEW).args
    assert OLD[:16] not in skill.text + json.dumps(evidence.to_json())


def test_a_key_that_a_header_only_echoes_is_given():
    use = call("http.get", {"url": SITE + "/a", "headers": {"x-api-key": OLD}}, ISSUERS["header"](OLD))
    skill = compiled("Add a note.", use, post({}, headers={"x-api-key": OLD})).skill
    assert [step.args["headers"]["x-api-key"] for step in skill.steps] == ["{{env.API_KEY}}"] * 2


def test_a_hidden_field_is_taken_from_its_own_form_and_fails_when_in_doubt():
    def forms(*versions):
        return page(*(f'<form action="/{to}">{hidden("version", n)}</form>' for to, n in versions))

    skill = accepted("Save.", get(SITE + "/edit", forms(("find", "1"), ("notes", "7"))), post("version=7&copies=7"))
    assert sent(skill, forms(("notes", "9"), ("find", "1")))[1]["body"] == "version=9&copies=7"
    with pytest.raises(ReelierError, match="2 values"):
        sent(skill, forms(("notes", "9"), ("notes", "10")))


@pytest.mark.parametrize("seed", range(12))
def test_any_value_goes_back_through_a_form(seed):
    rng = random.Random(seed)
    old, new = (f"doc{rng.randrange(10**8)}{''.join(rng.choices(':/+&= é?#%', k=4))}x{rng.randrange(99)}" for _ in "ab")
    skill = accepted("Save.", get(SITE + "/draft", {"doc_id": old}), post(urlencode({"doc_id": old, "as": "a b"})))
    assert dict(parse_qsl(sent(skill, {"doc_id": new})[1]["body"])) == {"doc_id": new, "as": "a b"}


def test_a_value_that_came_encoded_is_not_encoded_twice():
    skill = accepted("Save.", get(SITE + "/draft", {"doc_id": "urn%3Adoc%3A81k2m4"}), post("doc_id=urn%3Adoc%3A81k2m4"))
    assert sent(skill, {"doc_id": "urn%3Adoc%3A55x9"})[1]["body"] == "doc_id=urn%3Adoc%3A55x9"


@pytest.mark.parametrize("ids", [("doc_1aa31k", "doc_2bb42m", "doc_9zz81k"), (48211, 48377, 48590)])
@pytest.mark.parametrize(
    "passing",
    [
        lambda text: call("get_docs", {"ids": text}),
        lambda text: call("get_docs", {"filter": f'{{"ids": {text}, "full": true}}'}),
        lambda text: get(f"{SITE}/docs?ids={quote(text, safe='')}"),
        lambda text: post(f"ids={quote(text, safe='')}&full=1"),
    ],
)
def test_a_list_in_json_text_is_passed_whole(passing, ids):
    def docs(some):
        return {"docs": [{"id": one} for one in some]}

    skill = accepted("Fetch all the docs.", call("list_docs", {}, docs(ids[:2])), passing(json.dumps(ids[:2])))
    assert sent(skill, docs(ids))[1] == passing(json.dumps(ids, separators=(",", ":"))).args


def entry(path, body=None, *, cookie="", sets="", text="{}", to="", kind="document"):
    def named(headers):
        return [{"name": name, "value": value} for name, value in headers.items() if value]

    headers = {"Cookie": cookie, "Origin": SITE, "Referer": SITE + "/", **(FORM if body else {})}
    request = {"method": "POST" if body else "GET", "url": SITE + path, "headers": named(headers)}
    request["postData"] = body and {"mimeType": FORM["content-type"], "text": body}
    content = {"mimeType": "application/json" if text == "{}" else "text/html", "text": text}
    response = {
        "status": 303 if to else 200,
        "headers": named({"Set-Cookie": sets, "Location": to}),
        "content": content,
    }
    return {"request": request, "response": response, "_resourceType": kind}


def from_har(home, *entries):
    (home / "site.har").write_text(json.dumps({"log": {"entries": entries}}))
    skill, evidence, *_ = compile_recording(read_transcript(str(home / "site.har")), name="job")
    assert not any(secret in skill.text + json.dumps(evidence.to_json()) for secret in (SID, OLD[:16]))
    return accept_all(skill, evidence)


def test_a_login_keeps_the_pages_that_it_needs_and_later_steps_need_it(home):
    cookie = f"shop={SID}"
    skill = from_har(
        home,
        entry("/", sets=cookie + "; Path=/", to="/login", text=""),
        entry("/about", cookie=cookie, text=page("About us")),
        entry("/login", cookie=cookie, text=page(hidden("_csrf", OLD))),
        entry("/login", urlencode({"_csrf": OLD, "password": "hunter2!x"}), cookie=cookie, to="/home"),
        entry("/home", cookie=cookie, text=page(f'<meta name="csrf" content="{OLD}">')),
        entry("/api/orders", cookie=cookie, kind="fetch"),
    )
    assert skill.keeps_cookies
    assert [(step.args["url"].removeprefix(SITE), [*step.needs]) for step in skill.steps] == [
        ("/", []),
        ("/login", [1]),
        ("/login", [1]),
        ("/api/orders", [3]),
    ]
    start, _, login, orders = skill.steps
    assert [check.text for check in start.checks] == ["status == 200"]
    assert login.args["headers"] == {**FORM, "origin": SITE, "referer": SITE + "/"}
    assert login.args["body"] == "_csrf={{csrf|url}}&password={{env.PASSWORD|url}}"
    assert "headers" not in orders.args


@pytest.mark.parametrize(
    ("cookie", "written"),
    [(f"lang=fr; _ga=GA1.2.33; shop={SID}", "lang=fr; shop={{env.COOKIE_SHOP}}"), ("lang=fr", "lang=fr")],
)
def test_only_a_secret_among_older_cookies_is_asked_for(home, cookie, written):
    skill = from_har(home, entry("/api/me", cookie=cookie, kind="fetch"))
    assert (skill.step(1).args["headers"], skill.keeps_cookies) == ({"cookie": written}, False)


def test_an_older_cookie_gives_way_to_the_one_that_replaced_it(home):
    first = entry("/api/me", cookie=f"sid={SID}", sets="sid=77aa88bb99cc00dd", kind="fetch")
    skill = from_har(home, first, entry("/api/orders", cookie="sid=77aa88bb99cc00dd", kind="fetch"))
    assert [step.args.get("headers") for step in skill.steps] == [{"cookie": "sid={{env.COOKIE_SID}}"}, None]
    assert skill.keeps_cookies


def test_a_login_gets_a_jar_though_the_export_has_no_cookies(home):
    skill = from_har(home, entry("/session", "password=hunter2!x"), entry("/api/orders", kind="fetch"))
    assert (skill.keeps_cookies, [*skill.step(2).needs]) == (True, [1])


def api(path, answer, body=None, **more):
    made = entry(path, body, kind="fetch", **more)
    made["response"]["content"]["text"] = json.dumps(answer)
    return made


def test_pages_that_send_an_older_cookie_become_one_step(home):
    answers = [{"orders": [{"id": f"ord_55k2p{n}"}], "has_more": n < 3} for n in (1, 2, 3)]
    pages = [api(f"/orders?page={n}", one, cookie=f"lang=fr; sid={SID}") for n, one in enumerate(answers, 1)]
    assert [bool(step.pages) for step in from_har(home, *pages).steps] == [True]


def test_writes_loop_with_a_fresh_token_though_each_renews_the_session_cookie(home):
    ids, session = ["ord_55k2p8", "ord_90x4m7", "ord_31c8q5"], [f"s={SID}{n}" for n in range(6)]
    form = urlencode({"_csrf": OLD})
    skill = from_har(
        home,
        api("/login", {}, "password=hunter2!x", sets=session[0]),
        entry("/home", cookie=session[0], text=page(hidden("_csrf", OLD))),
        api("/orders", {"orders": [{"id": one} for one in ids]}, cookie=session[0], sets=session[1]),
        *(api(f"/orders/{one}/ship", {}, form, cookie=session[n], sets=session[n + 1]) for n, one in enumerate(ids, 1)),
    )
    assert [[*step.needs] for step in skill.steps] == [[], [1], [1], [1]]
    made = sent(skill, None, page(hidden("_csrf", NEW)), {"orders": [{"id": "ord_1"}]}, env={"PASSWORD": "x"})
    assert [(one["url"], one["body"]) for one in made[3:]] == [(SITE + "/orders/ord_1/ship", urlencode({"_csrf": NEW}))]


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@pytest.mark.parametrize(
    ("old", "giving", "passing"),
    [
        (
            'doc_81k2m4x"7',
            lambda one: {"doc_id": one},
            lambda one: call("save_doc", {"payload": compact({"doc_id": one})}),
        ),
        (
            "doc_81k2m4x",
            lambda one: {"doc_id": one},
            lambda one: post("data=" + quote(compact({"doc_id": one}), safe="")),
        ),
        (
            "doc:81k2m4x/7",
            lambda one: {"docs": [{"name": "Other", "id": "doc_1"}, {"name": "Plan", "id": quote(one, safe="")}]},
            lambda one: post("id=" + quote(one, safe="")),
        ),
        (
            "doc:81k2m4x/7",
            lambda one: Result(200, "{}", headers={"location": f"/back?code={quote(one, safe='')}&x=1"}),
            lambda one: post("code=" + quote(one, safe="")),
        ),
    ],
)
def test_a_value_is_found_through_its_escapes(old, giving, passing):
    new = 'doc_5"x/9zq'
    skill = accepted("Save the Plan doc.", get(SITE + "/docs", giving(old)), passing(old))
    assert sent(skill, giving(new))[1] == passing(new).args


def test_a_session_in_a_tools_xml_is_bound():
    login = call("login", {}, f"<login><sessionId>{OLD}</sessionId></login>")
    skill = accepted("Read it.", login, call("get_doc", {"session_id": OLD}))
    assert sent(skill, f"<login><id>7</id><sessionId>{NEW}</sessionId></login>")[1] == {"session_id": NEW}
