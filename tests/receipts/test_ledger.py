"""Pushing to a real ledger on loopback."""

import json
from dataclasses import replace

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts import ledger as pushing
from reelier_tui.receipts.signing import Signer, verify_file
from reelier_tui.skill.parse import parse_skill
from tests.receipts.examples import FAILED, KEY, TOKEN

SKILL = """---
name: triage
description: Find the team
---
### Step 1 — Find the team
- intent: Find it
- action: http.get {"url": "http://localhost/teams", "headers": {"Authorization": "Bearer {{env.TRACKER_TOKEN}}"}}
- effect: read
"""


@pytest.fixture
def start(home, ledger):
    def start(runs=3, text=SKILL, share=False, dry_run=False):
        records = [replace(FAILED, number=n).to_json() for n in range(1, runs + 1)]
        state, signer = home / "pushes" / "triage", Signer.load(home)
        return pushing.push(parse_skill(text), records, state, signer, share=share, dry_run=dry_run)

    return start


def messages(events):
    return [event.message for event in events]


def test_the_skill_goes_first_and_then_each_run_once(ledger, start):
    assert messages(start(2)) == ["sent the skill file", "sent run 1 as r1", "sent run 2 as r2"]
    assert messages(start(2)) == []
    assert messages(start(3)) == ["sent run 3 as r3"]
    assert [path for path, _, _ in ledger.seen] == ["/api/v1/skills", *["/api/v1/runs"] * 3]
    assert {bearer for _, bearer, _ in ledger.seen} == {f"Bearer {KEY}"}
    assert json.loads(ledger.seen[0][2]) == {"name": "triage", "skillMd": SKILL}


def test_the_list_of_what_was_pushed_stays_short_and_no_run_goes_twice(ledger, start, home, monkeypatch):
    monkeypatch.setattr(pushing, "KEPT_MARKS", 2)
    assert len(messages(start(6))) == 7
    for runs in range(7, 14):
        assert messages(start(runs, dry_run=True)) == [f"would send run {runs}"]
        assert messages(start(runs)) == [f"sent run {runs} as r{runs}"]
        assert len((home / "pushes" / "triage").read_text().splitlines()) <= 4
    monkeypatch.setenv("REELIER_CLOUD_URL", "http://127.0.0.1:9")
    assert len(messages(start(13, dry_run=True))) == 14


def test_what_the_ledger_gets_is_signed_and_holds_no_value(ledger, start, home):
    *_, last = start(1, share=True)
    body = ledger.seen[-1][2]
    assert last.link == f"{ledger.url}/r/1"
    assert json.loads(body).keys() == {"skillName", "record", "signature", "signingKey", "share"}
    assert "PRIVATE" not in body
    (home / "body.json").write_text(body, encoding="utf-8")
    assert verify_file(home / "body.json", home).mine


def test_an_edited_skill_goes_again_with_its_secrets_masked(ledger, start):
    list(start(1))
    edited = SKILL.replace("{{env.TRACKER_TOKEN}}", TOKEN)
    assert messages(start(2, edited)) == ["sent the skill file, with its secrets masked", "sent run 2 as r2"]
    assert TOKEN not in str(ledger.seen)


@pytest.mark.parametrize("share", [False, True])
def test_a_dry_run_shows_exactly_what_a_push_then_sends(ledger, start, home, monkeypatch, share):
    with monkeypatch.context() as without_key:
        without_key.delenv("REELIER_CLOUD_KEY")
        shown = [(event.url, event.body) for event in start(share=share, dry_run=True)]
    assert not ledger.seen
    assert not (home / "pushes").exists()
    list(start(share=share))
    assert shown == [(ledger.url + path, body) for path, _, body in ledger.seen]
    assert messages(start(4, dry_run=True)) == ["would send run 4"]


@pytest.mark.parametrize("key", ["", " ", "two words", "line\nbreak", "clé"])
def test_without_a_usable_key_nothing_is_sent(ledger, start, monkeypatch, key):
    monkeypatch.setenv("REELIER_CLOUD_KEY", key)
    with pytest.raises(ReelierError, match="REELIER_CLOUD_KEY"):
        list(start())
    assert not ledger.seen


@pytest.mark.parametrize("status", [400, 413])
def test_a_rejected_run_is_reported_and_never_sent_again(ledger, start, status):
    ledger.answers[2] = (status, {"error": "too odd"})
    events = list(start())
    assert [event.kind for event in events] == ["skill", "run", "rejected", "run"]
    assert events[2].message == f"run 2 was rejected for good: the ledger answered {status} (too odd)"
    assert messages(start()) == []


@pytest.mark.parametrize("status", [200, 302, 307, 308, 401, 429, 500, None])
def test_any_other_answer_stops_and_the_next_push_resumes_there(ledger, start, status):
    ledger.answers[2] = (status, {"error": f"\x1b[2Jbad key {KEY}"})
    with pytest.raises(ReelierError, match="stopped at run 2") as raised:
        list(start())
    assert KEY not in str(raised.value)
    assert "\x1b" not in str(raised.value)
    assert messages(start()) == ["sent run 2 as r2", "sent run 3 as r3"]
    assert "/elsewhere" not in [path for path, _, _ in ledger.seen]


def test_no_run_goes_before_its_skill_is_accepted(ledger, start):
    ledger.answers["skill"] = (400, {})
    with pytest.raises(ReelierError, match="stopped at the skill file"):
        list(start())
    assert len(ledger.seen) == 1
    assert len(list(start())) == 4


@pytest.mark.parametrize("link", ["javascript:alert(1)", "https://x.test/\x1b]8;;", 7, f"https://x.test/{KEY}"])
def test_only_a_plain_web_address_is_shown_as_the_link(ledger, start, link):
    ledger.answers[1] = (202, {"shareUrl": link})
    assert list(start(1))[-1].link == ""


def test_each_ledger_has_its_own_cursor(ledger, start, monkeypatch):
    list(start(1))
    monkeypatch.setenv("REELIER_CLOUD_URL", ledger.url + "/second")
    assert [event.url for event in start(1)] == [f"{ledger.url}/second/api/v1/{end}" for end in ("skills", "runs")]


def test_a_torn_cursor_costs_one_run_and_a_newer_one_is_refused(start, home):
    list(start())
    state = home / "pushes" / "triage"
    state.write_bytes(state.read_bytes()[:-9])
    assert messages(start()) == ["sent run 3 as r3"]
    assert messages(start()) == []
    state.write_text('{"format": 3}')
    with pytest.raises(ReelierError, match="newer Reelier"):
        list(start())


def test_one_push_at_a_time(start):
    first = start()
    next(first)
    with pytest.raises(ReelierError, match="another push"):
        list(start())
    first.close()
    assert len(list(start())) == 3


@pytest.mark.parametrize(
    "url", ["ledger.invalid", "http://ledger.invalid", "https://me:hunter2@ledger.invalid", "https://ledger.invalid?a"]
)
def test_an_unsafe_address_is_refused_even_in_a_dry_run(start, monkeypatch, url):
    monkeypatch.setenv("REELIER_CLOUD_URL", url)
    with pytest.raises(ReelierError, match="REELIER_CLOUD_URL") as raised:
        list(start(dry_run=True))
    assert "hunter2" not in str(raised.value)
