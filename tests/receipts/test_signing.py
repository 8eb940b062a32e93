import base64
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir
from reelier_tui.base.values import leaves, value_at
from reelier_tui.receipts.publish import receipt_files
from reelier_tui.receipts.signing import KEY_FILE, Signer, verify_file
from reelier_tui.skill.digest import digest
from tests.receipts.examples import ABORTED, FAILED, LOOPED, MARKUP, PARTIAL, PASSED, START, STEPS, titled


@pytest.fixture
def signer():
    return Signer.load(config_dir())


@pytest.fixture
def verify(home):
    def check(text, name="copy"):
        (home / name).write_bytes(text.encode())
        return verify_file(home / name)

    return check


def texts(record, signer):
    return receipt_files(record.to_json(), signer).values()


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.words.append(data)


def key_id(signer):
    return signer.sign({})["signature"]["keyId"]


def test_first_uses_at_once_share_one_private_key(home):
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: key_id(Signer.load(home / "keys")), range(6)))) == 1
    assert os.name == "nt" or (home / "keys" / KEY_FILE).stat().st_mode & 0o077 == 0


def test_a_damaged_key_is_never_replaced(home):
    (home / KEY_FILE).write_text("oops")
    with pytest.raises(ReelierError, match="Ed25519 private key"):
        Signer.load(home)
    assert (home / KEY_FILE).read_text() == "oops"


def test_the_signature_is_ed25519_over_the_digest_string(signer):
    receipt = signer.sign(PASSED.to_json())
    public = serialization.load_pem_public_key(receipt["signingKey"]["publicKeyPem"].encode())
    public.verify(base64.b64decode(receipt["signature"]["sig"]), digest(receipt["record"]).encode())
    der = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    assert receipt["signature"]["keyId"] == hashlib.sha256(der).hexdigest()[:16]


@pytest.mark.parametrize("record", [PASSED, FAILED, ABORTED, titled(MARKUP), titled("\ud800\r\n\x1b[2J\u202e é")])
def test_both_files_verify_and_hold_no_value(record, signer, verify):
    for name, text in receipt_files(record.to_json(), signer).items():
        assert "PRIVATE" not in text
        assert verify(text, name)[:2] == (key_id(signer), True)
        assert verify("\ufeff" + text.replace("\n", "\r\n"), name).mine


def test_verify_says_who_signed_what_and_makes_no_key(home, verify):
    other = Signer.load(home / "other")
    verified = verify(list(texts(FAILED, other))[1])
    assert (verified.key_id, verified.mine) == (key_id(other), False)
    assert verified.says == "triage failed at 2026-03-09T09:00:00Z: 1 passed, 1 failed, 1 unchecked, 1 skipped"
    assert "does not show who the holder is" in verified.caveat
    assert not (config_dir() / KEY_FILE).exists()


def test_the_name_follows_the_content(signer, home, verify):
    files = receipt_files(FAILED.to_json(), signer)
    assert receipt_files(json.loads(json.dumps(FAILED.to_json())), signer) == files
    assert files.keys().isdisjoint(receipt_files(PASSED.to_json(), signer))
    for name, forged in zip(files, texts(FAILED, Signer.load(home / "other")), strict=True):
        with pytest.raises(ReelierError, match="address of another receipt"):
            verify(forged, name)


def test_layout_and_key_order_are_free(signer, verify):
    _, text = texts(FAILED, signer)
    assert verify(json.dumps(json.loads(text), sort_keys=True)).mine


def test_every_changed_removed_or_added_value_fails(signer, verify):
    _, text = texts(FAILED, signer)
    for (*parents, last), value in leaves(json.loads(text)):
        other = not value if isinstance(value, bool) else value + ("x" if isinstance(value, str) else 1)
        changed, removed, added = (json.loads(text) for _ in range(3))
        value_at(changed, parents)[last] = other
        value_at(removed, parents).pop(last)
        value_at(added, parents[:-1] if isinstance(last, int) else parents)["extra"] = 1
        for receipt in (changed, added) if last == "skillName" else (changed, removed, added):
            with pytest.raises(ReelierError):
                verify(json.dumps(receipt))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"passed": false', '"passed": true, "passed": false', 'the key "passed" twice'),
        ('"passed": false', '"p\\u0061ssed": true, "passed": false', 'the key "passed" twice'),
        ('"passed": false', '"passed": 0', "does not match"),
        ('"ms": 4.25', '"ms": 4.250000000000000000001', "digits that were not signed"),
        ('"level": 0', '"level": 1e-99999999999999999999', "digits that were not signed"),
        ('"alg": "ed25519"', '"alg": "none"', "does not vouch"),
        ('"signature"', '"unsigned"', "no signature"),
    ],
)
def test_changes_that_a_parser_would_hide(old, new, message, signer, verify):
    _, text = texts(FAILED, signer)
    with pytest.raises(ReelierError, match=message):
        verify(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("✗ failed", "✓ passed"),
        ("<bdi>Find the team", "<bdi>Find a team"),
        ("</style>", ".step.failed { display: none }</style>"),
        ("</html>", "</html><h1>passed</h1>"),
        ('"passed":false', '"passed":true'),
        ('id="receipt"', 'id="gone"'),
    ],
)
def test_a_page_that_shows_something_else_fails(old, new, signer, verify):
    html, _ = texts(FAILED, signer)
    with pytest.raises(ReelierError):
        verify(html.replace(old, new, 1))


def test_a_receipt_without_its_key_verifies_only_for_the_signer(signer, home, verify):
    mine, theirs = (who.sign(PASSED.to_json()) for who in (signer, Signer.load(home / "other")))
    del mine["signingKey"], theirs["signingKey"]
    assert verify(json.dumps(mine)).mine
    with pytest.raises(ReelierError, match="does not carry its public key"):
        verify(json.dumps(theirs))


@given(st.data())
def test_a_cut_file_is_an_error_with_its_path(signer, verify, data):
    text = data.draw(st.sampled_from(list(texts(PASSED, signer))))
    with pytest.raises(ReelierError, match="copy: "):
        verify(text[: data.draw(st.integers(0, len(text) - 2))])


def test_markup_in_any_field_adds_no_element(signer):
    def record(text):
        check = STEPS[0].checks[0]._replace(text=text)
        step = replace(STEPS[0], title=text, server=text, tool=text, effect=text, fault=text, checks=(check,))
        return replace(PASSED, skill=text, sha256=text, notes=(text,), steps=(step,))

    hostile, plain = (Page(next(iter(texts(record(text), signer)))) for text in (MARKUP, "plain"))
    assert hostile.tags == plain.tags
    assert MARKUP in hostile.words


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (FAILED, "Step 3 of 4 failed: "),
        (FAILED, "recorded run: 11,820"),
        (ABORTED, "The run did not finish, so it shows nothing either way."),
        (replace(PASSED, steps=STEPS[1:2]), "Every step ran, but nothing was asserted."),
        (replace(PASSED, steps=(STEPS[0], STEPS[3])), "1 of 2 steps ran, and every check held."),
        (replace(PASSED, recorded_tokens=None), "recorded run: unknown"),
        (replace(PASSED, as_of=START), "Dates were filled as of 2026-03-09T09:00:00Z, not from the clock."),
    ],
)
def test_the_page_claims_only_what_was_observed(record, words, signer):
    assert words in Page(next(iter(texts(record, signer)))).words


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (LOOPED, ["7 pages", "Items 1 to 2: sent", "Item 3: may have happened", "Items 4 to 5: not sent"]),
        (LOOPED, ["a condition of the skill was not met"]),
        (PARTIAL, ["A partial run: 1 of 2 steps ran", "step 2 alone, with the binds of run 11"]),
    ],
)
def test_a_page_tells_of_loops_conditions_and_partial_runs(signer, verify, record, said):
    html, signed = texts(record, signer)
    words = "\n".join(Page(html).words)
    assert [text for text in said if text not in words] == []
    assert "PRIVATE" not in html + signed
    assert verify(html) == verify(signed)
