"""Multipart boundaries, keys that the client made up, and the base URL."""

import pytest

from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.recordings import accepted, call, compiled, get, left_open, questions, sent

API = "https://api.example.com"
KEY, OTHER, THIRD = (f"{start}f1c2b7e-4a3d-4c58-9b21-7d0e6f5a8c34" for start in "9ab")


def post(body, headers=None, url=f"{API}/payments", result="{}"):
    return call("http.post", {"url": url, "headers": headers or {}, "body": body}, result)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    "boundary", ["----WebKitFormBoundary7MA4YWxkTrZu0gW9", "-" * 27 + "1773393787", "-" * 24 + "d74496d66958873e", KEY]
)
def test_a_boundary_is_no_question_but_a_field_still_is(boundary, quote):
    body = f'--{boundary}\r\nContent-Disposition: form-data; name="n"\r\n\r\n{OTHER}\r\n--{boundary}--\r\n'
    headers = {"content-type": f"multipart/form-data; boundary={quote}{boundary}{quote}"}
    skill = accepted("Save it", get(API, {"id": OTHER}), post(body, headers))
    assert not skill.inputs and not open_questions(skill, None)
    assert sent(skill, {"id": THIRD})[1]["body"] == body.replace(OTHER, THIRD)


@pytest.mark.parametrize(
    "request_",
    [
        post({"kind": "weekly"}, {"Idempotency-Key": KEY}),
        post({"kind": "weekly"}, {"x-idempotency-token": KEY.replace("-", "")}),
        post({"kind": "weekly"}, {"PayPal-Request-Id": f"report-{KEY}"}),
        post({"idempotencyKey": KEY}, {"Idempotency-Key": KEY}),
        post({"input": {"clientMutationId": "V1StGXR8Z5jdHi6BmyT9k"}}),
        post(f"kind=weekly&idempotency_key={KEY}"),
        call("http.get", {"url": API, "headers": {"X-Request-ID": KEY}}),
        call("create_payment", {"amount": 5, "idempotency_key": KEY}),
    ],
)
def test_a_made_up_key_is_fresh_with_no_question(request_):
    skill, evidence, *_ = compiled("Do it", request_)
    assert {hole.name for hole in skill.step(1).holes} == {"run.uuid"} and "9f1c2b7e" not in skill.text
    assert skill.format == 2 and not open_questions(skill, evidence)


def test_writes_that_differ_in_their_keys_still_fold_into_a_loop():
    ids = ["ord_81723", "ord_55120", "ord_90417"]
    writes = [
        post({"order": id}, {"Idempotency-Key": key}, f"{API}/shipments")
        for id, key in zip(ids, (KEY, OTHER, THIRD), strict=True)
    ]
    skill = accepted("Ship every order", get(f"{API}/orders", [{"id": id} for id in ids]), *writes)
    assert len(skill.steps) == 2 and skill.step(2).each and "{{run.uuid}}" in skill.text


@pytest.mark.parametrize(
    ("prompt", "calls"),
    [
        ("Do it", [get(API, {"key": KEY}), post({}, {"Idempotency-Key": KEY})]),
        (f"Do it with the key {KEY}", [post({}, {"Idempotency-Key": KEY})]),
        ("Do it", [post({}, {"Idempotency-Key": "weekly-report"})]),
        ("Do it", [call("approve_request", {"request_id": KEY, "note": "fine"})]),
        ("Do it", [call("get_status", {"request_id": KEY})]),
    ],
)
def test_a_key_that_was_given_or_means_something_is_not_made_anew(prompt, calls):
    assert "run.uuid" not in accepted(prompt, *calls).text
    assert "request-id" not in [question.kind for question in questions(prompt, *calls)]


@pytest.mark.parametrize(
    ("calls", "first"),
    [
        ([post({}, {"Idempotency-Key": KEY}), get(f"{API}/jobs/{KEY}")], "required"),
        ([post({"a": 1}, {"Idempotency-Key": KEY}), post({"a": 2}, {"Idempotency-Key": KEY})], "required"),
        ([post({"order": KEY}, {"Idempotency-Key": KEY})], "fresh"),
        ([post({}, {"Idempotency-Key": "9f1c2b7e" * 8})], "fresh"),
        ([post({"requestId": KEY, "kind": "weekly"})], "fresh"),
    ],
)
def test_a_doubtful_key_holds_its_write_until_any_answer(calls, first):
    [question] = left_open("Do it", *calls)
    skill, evidence, *_ = compiled("Do it", *calls)
    assert question.answers[0].kind == first and skill.step(1).open
    for answer in question.answers:
        after = apply_answer(skill, question, answer, evidence)
        assert not after.step(1).open and not open_questions(after, evidence.rekeyed(skill))


@pytest.mark.parametrize("base", ["http://localhost:3000", "http://[::1]:81", "https://api-staging.example.com"])
def test_one_answer_moves_every_step_of_a_test_host(base):
    calls = get(f"{base}/users"), post({}, {"origin": base, "referer": f"{base}/new"}, f"{base}/save"), get(API)
    skill, evidence, *_ = compiled("Do it", *calls)
    [question] = left_open("Do it", *calls)
    moved, kept = (apply_answer(skill, question, answer, evidence) for answer in question.answers)
    assert sent(moved) == sent(kept) == [one.args for one in calls]
    assert str(sent(moved, base_url="https://shop.example")) == str(sent(kept)).replace(base, "https://shop.example")
    assert not open_questions(moved, evidence) and not open_questions(kept, evidence)


@pytest.mark.parametrize("urls", [[API] * 2, ["https://dev.to"] * 2, ["http://localhost"]])
def test_a_real_host_or_a_single_request_gets_no_offer(urls):
    assert not questions("Do it", *(get(f"{url}/{path}") for url, path in zip(urls, ("users", "stock"), strict=False)))
