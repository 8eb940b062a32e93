"""`reelier push` and `reelier verify`, on the receipts of real runs."""

import json

import pytest

from tests.receipts.examples import MARKUP
from tests.support.world import step


@pytest.fixture
def runs(world):
    """A run that passed, then one that failed."""
    world.skill(step("get_data", {}, "assert: json.total is number", "bind: who = json.who", title=MARKUP))
    for total in (3, "PRIVATE-total"):
        world.answers(get_data={"total": total, "who": "PRIVATE-name"})
        world.run()


def test_push_sends_what_the_dry_run_showed_and_prints_the_link(world, runs, ledger):
    shown = world.cli("push", "job", "--share", "--dry-run").out
    assert ledger.seen == []
    ran = world.cli("push", "job", "--share")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, f"sent run 2 as r2  {ledger.url}/r/2")
    assert [line for line in shown.splitlines() if line.startswith("{")] == [body for _, _, body in ledger.seen]
    assert "PRIVATE" not in shown
    assert world.cli("push", "job").out == "The ledger has every run already.\n"


def test_push_exits_by_what_the_ledger_answered(world, runs, ledger):
    ledger.answers = {1: (413, {}), 2: (503, {})}
    stopped = world.cli("push", "job")
    assert (stopped.code, "stopped at run 2" in stopped.err, "rejected for good" in stopped.out) == (2, True, True)
    ledger.answers = {2: (400, {})}
    assert world.cli("push", "job").code == 1


def test_a_page_needs_no_ledger_and_verifies_until_it_is_changed(world, runs, monkeypatch):
    shown = world.cli("push", "job", "--to", "site", "--dry-run").out
    assert not (world.project / "site").exists()
    assert world.cli("push", "job", "--to", "site").code == 0
    page, data = sorted((world.project / "site").iterdir())
    key = json.loads(data.read_bytes())["signature"]["keyId"]
    for path in (page, data):
        text = path.read_text(encoding="utf-8")
        assert text in shown and "PRIVATE" not in text
        verified = world.cli("verify", path)
        assert (verified.code, verified.out.split()[:3]) == (0, ["VERIFIED", "job", "failed"])
        assert f"Signed by the key {key}, which is yours.\nA signature shows" in verified.out
    assert "<img" not in page.read_text(encoding="utf-8")
    monkeypatch.setenv("REELIER_HOME", str(world.home / "someone else"))
    assert f"{key}, which is not yours" in world.cli("verify", page).out
    for path in (page, data):
        path.write_bytes(path.read_bytes().replace(b"json.total", b"json.other", 1))
        refused = world.cli("verify", path)
        assert (refused.code, refused.out[:12]) == (1, "NOT VERIFIED")


def test_what_cannot_be_pushed_says_why(world):
    world.skill(step("get_data"))
    assert "no receipt yet" in world.cli("push", "job").err
    world.run()
    assert "REELIER_CLOUD_KEY is not set" in world.cli("push", "job").err
    assert "Give one of them" in world.cli("push", "job", "--share", "--to", "site").err
