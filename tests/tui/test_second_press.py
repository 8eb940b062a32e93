"""A key that is doubled or held sends no write twice, and turning writes off stops what would still write."""

import pytest

from reelier_tui.replay.options import Options, Writes
from tests.support.world import step, write
from tests.tui.driving import workbench

WRITING = Options(writes=Writes(everywhere=True))


@pytest.mark.parametrize(("key", "done"), [("r", "1 write sent"), ("g", "the write was sent")])
async def test_a_replay_or_a_trial_writes_again_only_after_a_yes(world, key, done):
    async with workbench(world.project, skill=world.skill(write("add_note")), options=WRITING) as ui:
        await ui.sees("add_note")
        await ui.press(key)
        await ui.sees(done)
        await ui.press(f"{key} {key}")
        await ui.sees("Write again?")
        assert world.called == ["add_note"]
        await ui.press("y")
        await ui.sees("run 2")
    assert world.called == ["add_note"] * 2


async def test_a_second_enter_in_tools_asks_first(world, web):
    async with workbench(world.project, options=WRITING) as ui:
        await ui.press("5")
        await ui.sees("starts it")
        await ui.press("end enter")
        await ui.type(web.url)
        await ui.press("shift+tab p o enter")
        await ui.sees("✓ 200")
        await ui.press("enter enter enter")
        await ui.sees("Write again?")
    assert len(web.seen) == 1


async def test_turning_writes_off_stops_a_run_of_several_skills(world):
    world.skill(step("get_hang"), write("add_note"))
    async with workbench(world.project, options=WRITING) as ui:
        await ui.press("2")
        await ui.sees("not run")
        await ui.press("R space enter")
        await ui.until(lambda: world.called)
        await ui.press("w")
        await ui.sees("Cancelled after")
    assert world.called == ["get_hang"] and len(world.records()) == 1
