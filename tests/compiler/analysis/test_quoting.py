import json
from urllib.parse import parse_qsl

import pytest

from tests.compiler.recordings import accepted, call, get, sent

AWKWARD = 'O\'Neil "Bros" a+b&state=gone\\'
FORM = {"content-type": "application/x-www-form-urlencoded"}


def first(value):
    return {"customer_id": value}


def second_call(then, value=AWKWARD, **more):
    skill = accepted("Go", call("get_customer", {}, first("cus_9f3k77")), then)
    return sent(skill, first(value), **more)[1]


def test_a_value_in_a_form_stays_one_field():
    post = call("http.post", {"url": "https://x.test/mark", "headers": FORM, "body": "id=cus_9f3k77&state=seen"})
    assert parse_qsl(second_call(post)["body"]) == [("id", AWKWARD), ("state", "seen")]


def test_a_secret_in_a_form_is_encoded():
    post = call("http.post", {"url": "https://x.test/in", "headers": FORM, "body": "client_secret=s3%2Bcr3t99&a=1"})
    body = second_call(post, env={"CLIENT_SECRET": "n3w+&x"})["body"]
    assert parse_qsl(body) == [("client_secret", "n3w+&x"), ("a", "1")]


def test_a_value_in_json_text_stays_one_string():
    search = call("search_orders", {"filter": '{"customer": "cus_9f3k77"}'})
    assert json.loads(second_call(search)["filter"]) == {"customer": AWKWARD}


def test_a_value_in_sql_stays_one_literal():
    query = call("run_sql", {"sql": "SELECT * FROM orders WHERE customer = 'cus_9f3k77'"})
    assert second_call(query, "O'Neil")["sql"] == "SELECT * FROM orders WHERE customer = 'O''Neil'"


def test_a_value_in_prose_is_left_as_it_is():
    search = call("search_notes", {"q": 'it\'s about "cus_9f3k77"'})
    assert second_call(search, 'O\'Neil "B"')["q"] == 'it\'s about "O\'Neil "B""'


@pytest.mark.parametrize(("path", "sent_as"), [("ops/new app", "ops%2Fnew%20app"), ("100%/b", "100%25%2Fb")])
def test_a_segment_with_an_escaped_slash_is_bound_whole(path, sent_as):
    calls = get("https://x.test/me", {"path": "grp/proj-9"}), get("https://x.test/projects/grp%2Fproj-9/issues")
    assert sent(accepted("Go", *calls), {"path": path})[1] == {"url": f"https://x.test/projects/{sent_as}/issues"}
