"""The short cuts that keep a large text quick find exactly what the plain search finds."""

import random
import re

from reelier_tui.safety import secret_spans as module
from reelier_tui.safety.secret_prompts import given_secrets
from reelier_tui.safety.secret_spans import secret_spans
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.result import Result

RANDOM = "aB3dE6gH9j" * 4


def test_sifting_a_large_text_loses_no_token(monkeypatch):
    rests = ("", "p_", "live_", "b-", "1-", "AgE", "s_")
    values = (RANDOM, RANDOM[:16].upper(), f"{RANDOM}.{RANDOM}.{RANDOM}")
    texts = [f"see {cue}{rest}{value} here" for cue, _, _ in module._TOKENS for rest in rests for value in values]
    texts += [
        "await page.getByLabel('Password').fill('hunter22')",
        f"-----BEGIN PRIVATE KEY-----\n{RANDOM}",
        "postgres://ann:hunter22@db/shop",
        f"https://{RANDOM}@git.example/shop",
        f"BEARER {RANDOM}",
        f"https://hooks.slack.com/services/{RANDOM}",
        f"https://chat.example/api/webhooks/1/{RANDOM}",
        f"https://chat.example/bot1234567:{RANDOM}",
    ]
    plain = [list(secret_spans(text)) for text in texts]
    assert {name for _, _, name in (*module._TOKENS, *module._PLACES)} <= {
        span.name for spans in plain for span in spans
    }
    monkeypatch.setattr(module, "_LARGE", 0)
    assert [list(secret_spans(text)) for text in texts] == plain


def test_passing_over_prose_loses_no_secret(monkeypatch):
    rng = random.Random(1)
    words = ["token", "key", "API key", "--token", "pass", "password", "secret", "auth", "pwd", "cookie", "is", "is"]
    words += ["Bearer", "basic", "bot", "old", "hunter", "abcdefghijklmn", "abcdefghijklmnop", "hunter2", RANDOM]
    gaps = [" "] * 12 + [". ", ".", '"', '" ', ": ", "=", "\\n", ", ", "-", "_", ""]
    texts = ["".join(rng.choice(gaps) + rng.choice(words) for _ in range(7)) + rng.choice(gaps) for _ in range(4000)]
    quick = [list(secret_spans(text)) for text in texts]
    assert sum(map(bool, quick)) > 400
    monkeypatch.setattr(module, "_name", lambda cue, ending: re.compile(cue + ending + module._AFTER_NAME, re.ASCII))
    assert [list(secret_spans(text)) for text in texts] == quick


def test_a_body_with_no_secret_of_its_own_still_loses_one_that_is_learned_later():
    redactor, echo = Redactor(), Result(200, f"signed in with {RANDOM}")
    redactor.learn_from_result(echo)
    assert redactor.result(echo).body == echo.body
    redactor.learn_from_result(Result(200, f'{{"access_token": "{RANDOM}"}}'))
    assert redactor.result(echo).body == "signed in with [redacted]"


def test_a_prompts_cue_is_seen_in_any_case():
    assert [one.value for cue in ("pin", "PIN", "PİN") for one in given_secrets(f"{cue}: 482193")] == ["482193"] * 3
