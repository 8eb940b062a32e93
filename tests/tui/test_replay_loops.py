"""Pages, looped writes and conditions in the Replay view."""

from reelier_tui.receipts.bodies import Exchange
from reelier_tui.skill.result import Result
from reelier_tui.tui.views.replay import calls
from reelier_tui.tui.widgets.lines import plain
from tests.support.world import step, write
from tests.tui.driving import workbench

ROWS = '## Inputs\n\n- rows = [{"id": "a1"}, {"id": "b2"}, {"id": "c3"}]\n\n'
EACH = "each: row in rows, max 20"


async def test_each_call_is_labelled_by_its_item_and_page(world):
    args = {"id": "{{row.id}}", "items": ["{{row.id}}"], "at": "{{at}}"}
    path = world.skill(
        step("get_echo", args, EACH, "pages: at = json.next", "bind: got = all json.items[*]"), before=ROWS
    )
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("PASSED", "×3, 3 pages", '✓ row.id = "c3", page 1')
        await ui.press("]")
        await ui.sees('get_echo  row.id = "b2", page 1')


async def test_a_looped_write_lists_what_it_would_send_and_then_what_it_did(world):
    loop = write("add_note", {"id": "{{row.id}}"}, EACH, 'assert: json.id != "b2"')
    async with workbench(world.project, skill=world.skill(step("get_data"), loop, before=ROWS)) as ui:
        await ui.press("r")
        await ui.sees("PASSED")
        await ui.press("end")
        await ui.sees("It would make 3 calls", '○ not sent  row.id = "c3"', '{"id": "c3"}')
        await ui.press("w space enter r")
        await ui.sees('→ sent  row.id = "a1"', '✗ sent, and failed  row.id = "b2"', '○ not sent  row.id = "c3"')
        await ui.press("]")
        await ui.sees('add_note  row.id = "c3"  not sent')
    assert world.called.count("add_note") == 2


async def test_the_item_under_way_shows_and_a_cancel_leaves_it_in_doubt(world):
    path = world.skill(write("add_hang", {"id": "{{row.id}}"}, EACH), before=ROWS)
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w space enter r")
        await ui.sees("RUNNING", '→ row.id = "a1"')
        await ui.until(lambda: world.called)
        await ui.press("c")
        await ui.sees('! may have happened  row.id = "a1"', '○ not sent  row.id = "b2"', "Writes are held")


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


def test_thousands_of_calls_are_cut_with_a_count_but_never_the_failed_one():
    exchanges = [Exchange({}, Result(200, '{"a": 1}'), f"n = {n}", ok=n != 4000) for n in range(1, 5001)]
    lines = [plain(line) for line in calls.in_full(exchanges, calls.response)]
    shown = [int(line.rpartition(" ")[2]) for line in lines if line.startswith("Status")]
    counted = [int(line.split()[1].replace(",", "")) for line in lines if line.startswith("…")]
    assert shown[-2:] == [4000, 5000] and len(shown) + sum(counted) == 5000 and len(lines) < 10_100
