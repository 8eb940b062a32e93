"""The Receipt tab, and the job that ends in it."""

import asyncio
import json

import pytest

from reelier_tui.receipts.signing import verify_file
from reelier_tui.replay.options import Options, Writes
from reelier_tui.tui.formatting.health import badge
from reelier_tui.workspace.health import health_of
from tests.receipts.conftest import ledger as ledger
from tests.receipts.examples import KEY
from tests.support.world import step
from tests.tui.driving import workbench

OK = "assert: status == 200"


def issues(**labels):
    return {"issues": [{"number": int(n[1:]), "title": f"Fault {n}", "labels": [one]} for n, one in labels.items()]}


def closing(number):
    return "update_issue", {"number": number, "state": "closed"}


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_a_recording_that_closes_stale_issues_is_compiled_previewed_sent_and_its_receipt_copied(world, size):
    world.tools(
        list_issues={"annotations": {"readOnlyHint": True}}, update_issue={"annotations": {"destructiveHint": True}}
    )
    then = issues(n4101="stale", n4102="bug", n4107="stale", n4110="bug", n4113="stale")
    closed = [(*closing(number), closing(number)[1]) for number in (4101, 4107, 4113)]
    world.transcript(("list_issues", {"state": "open"}, then), *closed, prompt="Close each stale issue")
    world.answers(
        list_issues=issues(n5200="bug", n5203="stale", n5204="stale", n5209="bug", n5211="stale", n5215="stale")
    )
    due = (5203, 5204, 5211, 5215)
    async with workbench(world.project, size=size) as ui:
        await ui.sees("Close each sta", "update_issue")
        await ui.press("c")
        await ui.sees("close-stale-issue.skill.md")
        await ui.press("enter")
        await ui.sees("Question 1 of 1", "for each {{issue}}")
        await ui.press("enter")
        await ui.sees("no open questions")
        await ui.press("r")
        await ui.sees(
            "It would make 4 calls to update_issue", 'each with state "closed"', *(f"○ number {n}" for n in due)
        )
        await ui.sees("4 writes not sent. w allows writes")
        await ui.press("w")
        await ui.sees("test:update_issue")
        await ui.press("space enter")
        await ui.sees("Writes are on now: r replays, and sends them.")
        assert world.called == ["list_issues"]
        await ui.press("r")
        await ui.sees("This needs your grant", "update_issue")
        assert world.called == ["list_issues"]
        await ui.press("y")
        await ui.sees("PASSED", "4 writes sent. % shows the receipt")
        await ui.press("%")
        await ui.sees("y copy as Markdown", "4 writes, 4 sent")
        await ui.press("y")
        await ui.sees("Copied the receipt as Markdown")
        copied = ui.app.clipboard
    assert world.calls[2:] == [closing(number) for number in due]
    assert copied.startswith("### ✓ close-stale-issue: passed") and "4 writes, 4 sent" in copied
    assert "Signed by the key" in copied and '"closed"' not in copied and "issue.number" not in copied


async def test_the_run_that_is_shown_is_saved_and_a_changed_file_does_not_verify(world):
    path = world.skill(step("get_data", {}, OK))
    for _ in range(2):
        await asyncio.to_thread(world.run)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("3 % V enter")
        await ui.sees(" VERIFIED ", "as it would be saved", "which is yours")
        await ui.press("escape tab down")
        await ui.sees("job, run 1: passed")
        await ui.press("ctrl+s enter")
        await ui.sees("Saved receipts/receipt-")
        (page,) = (world.project / "receipts").glob("*.html")
        assert verify_file(page).mine and json.loads(page.with_suffix(".json").read_text())["record"]["number"] == 1
        await ui.press("V enter")
        await ui.sees(" VERIFIED ", page.name)
        page.write_text(page.read_text().replace("Every step ran", "All is well"))
        await ui.press("escape V enter")
        await ui.sees("NOT VERIFIED")


async def test_a_push_names_its_ledger_and_sends_only_after_a_yes(world, ledger):
    path = world.skill(step("get_echo", {"q": "{{q}}"}, OK), before="## Inputs\n\n- q\n\n")
    await asyncio.to_thread(world.run, "--var", "q=private-words")
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("3 % ^")
        await ui.sees(f"To {ledger.url}", "the skill file", "run 1")
        await ui.press("enter n")
        await ui.loses("Push to a ledger?")
        assert ledger.seen == []
        ledger.answers[1] = 500, {"error": "disk full"}
        await ui.press("^ y")
        await ui.sees("stopped at run 1", "disk full")
        await ui.press("^ space y")
        await ui.sees(f"Pushed 1 run to {ledger.url}", f"{ledger.url}/r/1")
        await ui.press("^")
        await ui.sees("has every run already")
        assert KEY not in ui.text
    assert [(where, key) for where, key, _ in ledger.seen] == [
        (f"/api/v1/{kind}", f"Bearer {KEY}") for kind in ("skills", "runs", "runs")
    ]
    assert not any("private-words" in body for _, _, body in ledger.seen)
    assert "every run already" in world.cli("push", "job").out


async def test_with_no_key_nothing_is_pushed(world, ledger, monkeypatch):
    monkeypatch.delenv("REELIER_CLOUD_KEY")
    path = world.skill(step("get_data", {}, OK))
    await asyncio.to_thread(world.run)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("3 % ^")
        await ui.sees("needs REELIER_CLOUD_KEY")
    assert ledger.seen == []


@pytest.mark.parametrize("writes", [Writes(), Writes(everywhere=True)], ids=["not allowed", "not confirmed"])
async def test_a_run_with_an_unsent_write_passes_only_in_part_wherever_it_is_shown(world, writes):
    path = world.skill(step("get_data", {}, OK), step("delete_note", {"id": 7}, effect="destructive"))
    async with workbench(world.project, skill=path, options=Options(writes=writes)) as ui:
        await ui.press("r")
        if writes:
            await ui.sees("Confirm this one call")
            await ui.press("escape")
        await ui.sees("PASSED IN PART", "1 write not sent")
        await ui.press("% y")
        await ui.sees("Copied the receipt", "passed only in part")
        assert "Not sent: the writes of step 2" in ui.app.clipboard.split("\n\n")[1]
        assert "good" not in badge(health_of(ui.app.state.file()).condition)[1]
    assert world.called == ["get_data"]
