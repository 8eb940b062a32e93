"""Pages, looped writes and conditions in the Replay view."""

import random
import threading

from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import Outcome, StepRecord
from reelier_tui.replay.events import Answered, ItemFinished, ItemsChosen, Sending
from reelier_tui.tui.views.replay.calls import WAITING, Calls
from reelier_tui.tui.views.replay.live import LiveStep
from reelier_tui.tui.widgets.lines import plain
from tests.support.web import Web
from tests.support.world import step, write
from tests.tui.driving import workbench

OK = "assert: status == 200"
ROWS = '## Inputs\n\n- rows = [{"id": "a1"}, {"id": "b2"}, {"id": "c3"}]\n\n'
EACH = "each: row in rows, max 20"


async def test_each_call_is_labelled_by_its_item_and_page(world):
    args = {"id": "{{row.id}}", "items": ["{{row.id}}"], "at": "{{at}}"}
    path = world.skill(
        step("get_echo", args, EACH, "pages: at = json.next", "bind: got = all json.items[*]"), before=ROWS
    )
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("PASSED", "×3, 3 pages")
        await ui.press("enter down down")
        await ui.sees('page 1  200  id "c3"', 'row.id = "b2", page 1', '"id": "b2"')
        await ui.press("-")
        await ui.loses('id "c3"')


async def test_a_looped_write_lists_what_it_would_send_and_then_what_it_did(world):
    loop = write("add_note", {"id": "{{row.id}}"}, EACH, 'assert: json.id != "b2"')
    async with workbench(world.project, skill=world.skill(step("get_data"), loop, before=ROWS)) as ui:
        await ui.press("r")
        await ui.sees("PASSED")
        await ui.sees("It would make 3 calls to add_note", '○ id "c3"')
        await ui.press("w space enter r")
        await ui.sees('→ 1  sent  id "a1"', '✗ 2  sent, and failed  id "b2"', '○ 3  not sent  id "c3"', '"id": "b2"')
        await ui.press("down")
        await ui.sees('"id": "c3"')
    assert world.called.count("add_note") == 2


async def test_the_item_under_way_shows_and_a_cancel_leaves_it_in_doubt(world):
    path = world.skill(write("add_hang", {"id": "{{row.id}}"}, EACH), before=ROWS)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w space enter r")
        await ui.sees("RUNNING", "0/3", 'waiting  row.id = "a1"')
        await ui.until(lambda: world.called)
        await ui.press("escape")
        await ui.sees('! may have happened  row.id = "a1"', 'not sent  id "b2"', "Writes are held")


async def test_a_false_condition_is_no_failure(world):
    path = world.skill(step("get_data"), step("get_echo", {}, "when: rows length > 3"), before=ROWS)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("PASSED", "condition not met")
        await ui.press("end")
        await ui.sees("rows length > 3", "no failure")


async def test_an_undecided_write_is_refused_by_name(world):
    path = world.skill(step("get_data"), write("add_note", {"wording": "Hello"}, "open: wording"))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("w space enter r")
        await ui.sees("NOT RUN", "open wording  line", "turns writes off")
        assert "reelier resolve" not in ui.text
        assert any("▸" in line and "add_note" in line and "undecided" in line for line in ui.lines)
    assert world.calls == []


async def test_pages_are_counted_while_they_come(world):
    last = threading.Event()

    def listing(query):
        page = int(query["page"])
        return {"items": [page] if page < 3 or not last.wait(30) else []}

    with Web() as web:
        web.answers["/list"] = listing
        paged = step(
            "http.get", {"url": web.url + "/list?page={{page}}"}, "pages: page from 1", "bind: got = all json.items[*]"
        )
        async with workbench(world.project, skill=world.skill(paged), size=(80, 24)) as ui:
            await ui.press("r")
            await ui.sees("RUNNING", "2 pages", "waiting  page 3")
            last.set()
            await ui.sees("PASSED")
            await ui.press("enter")
            await ui.sees("page 2  200  url …?page=2")


async def test_reads_under_way_show_together_and_a_cancel_says_that_they_were_sent(world):
    release = threading.Event()
    with Web() as web:
        web.answers["/item"] = lambda query: query["n"] == "1" or release.wait(30)
        looped = step("http.get", {"url": web.url + "/item?n={{n}}"}, "each: n in ns")
        path = world.skill(looped, before=f"## Inputs\n\n- ns = {list(range(12))}\n\n")
        async with workbench(world.project, skill=path) as ui:
            await ui.press("r")
            await ui.sees("RUNNING", " 1/12", "waiting  n = 7", "waiting  n = 8")
            await ui.until(lambda: len(web.seen) == 9)
            await ui.press("escape")
            await ui.sees("×9 of 12")
            await ui.press("enter down")
            await ui.sees("sent, and cut short")
        release.set()
        assert len(web.seen) == 9


def test_items_are_counted_in_whatever_order_they_finish():
    for seed in range(20):
        step, order = LiveStep(1), random.Random(seed).sample(range(9), 9)
        step.take(ItemsChosen(1, 9))
        for item in reversed(order):
            step.take(Sending(1, Exchange({"id": item}, None, f"id = {item}"), 0, item))
        assert [call.exchange.args["id"] for call in Calls.of_live(step)] == list(range(9))
        for count, item in enumerate(order, 1):
            step.take(Answered(1, Exchange({"id": item}, None, f"id = {item}"), 0, item))
            step.take(ItemFinished(1, item))
            assert step.fraction(0) == count / 9
            assert {call.exchange.args["id"] for call in Calls.of_live(step) if call.state is WAITING} == {
                *order[count:]
            }


def test_a_row_has_only_the_arguments_that_differ_however_long_the_loop():
    exchanges = [Exchange({"repo": "web", "at": {"id": n}, "full": n == 2500}, None, "x") for n in range(5000)]
    calls = Calls.of_ended(StepRecord(1, "", Outcome.PASSED), exchanges)
    assert [plain(calls.difference(n)).split() for n in (7, 2500)] == [["id", "7"], ["id", "2500", "full", "true"]]


async def test_a_loop_over_what_an_unsent_write_gives_is_not_counted_as_one_call(world):
    world.answers(add_note={"id": "n1"}, get_and_bump={"tagged": True})
    path = world.skill(
        step("get_data", {}, OK, "bind: before = json"),
        write("add_note", {"id": "{{row.id}}"}, EACH, OK, "bind: notes = json"),
        write("get_and_bump", {"id": "{{note.id}}"}, "each: note in notes, max 20", OK, "bind: tags = json"),
        before=ROWS,
    )
    path.write_text(path.read_text() + "\n## Output\n\n- before\n- tags\n")
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("PASSED IN PART", "3 writes and step 3 not sent", "▸ ○  1 ")
        await ui.press("enter down escape down")
        await ui.sees("for each note in notes")
        await ui.press("w enter r")
        await ui.sees("6 writes sent", "tags: 3 rows")
        assert "IN PART" not in ui.text
    assert world.called[2:] == ["add_note"] * 3 + ["get_and_bump"] * 3
