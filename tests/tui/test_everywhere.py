import asyncio
import random
import re
from itertools import pairwise

import pytest
from rich.cells import cell_len
from textual import events

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir
from reelier_tui.tui.viewer import commands as viewer
from reelier_tui.tui.views.commands import COMMANDS
from reelier_tui.tui.views.table import CONTEXTS, VIEWS
from reelier_tui.tui.widgets.dialogs import Choose
from tests.support.world import step
from tests.tui.driving import workbench

HOSTILE = "[/etc/x] [bold]b[/] \x1b]0;title\x07\x1b[2J \x9b31m \u202e 漢字👩‍💻 \ud800"
SECRET = "ghp_" + "aB3dE6gH9j" * 4
TOUR = """
    1 enter down down tab y 2 tab down down t down enter y t y t y # y # 3 ] ] ] ] y ] y ] down t y 4 ! down tab n t y
    5 enter down ? escape S escape ctrl+p escape
"""


def settings(text):
    config_dir().mkdir(parents=True, exist_ok=True)
    (config_dir() / "settings.toml").write_text(text)


async def tour(ui):
    """The screens of every pane, tab and panel."""
    for key in TOUR.split():
        await ui.press(key)
        await ui.pilot.pause(0.08)
        yield ui.lines


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_outside_text_stays_text_in_every_view(world, size):
    result = {HOSTILE: HOSTILE, "long": "x" * 1_000_000, "rows": [{HOSTILE: HOSTILE}]}
    args = {"q": HOSTILE[:-1], HOSTILE[:-1]: 1}
    transcript = world.transcript(("get_data", args, result), ("get_echo", {}, HOSTILE), prompt=HOSTILE)
    world.answers(get_data=result, get_echo=HOSTILE * 2)
    world.configure(**{HOSTILE[:-1]: {"command": HOSTILE[:-1]}})
    world.spawn("from-session", transcript, "--name", HOSTILE[:20], "--accept").communicate()
    async with workbench(world.project, size=size) as ui:
        await ui.sees("[/etc/x] [bold]b[/]")
        await ui.until(lambda: ui.app.state.current)
        await ui.press("2 r")
        await ui.sees("PASSED")
        async for lines in tour(ui):
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800]", "\n".join(lines))
            assert {cell_len(line) for line in lines} == {size[0]}


async def test_a_secret_is_on_no_screen(world):
    world.configure(env={"API_TOKEN": "plain-looking-value"})
    calls = [
        ("get_echo", {"note": f"use {SECRET}"}, {"key": SECRET}),
        ("get_env", {"name": "API_TOKEN"}, "plain-looking-value"),
    ]
    world.transcript(*calls, prompt=f"Use {SECRET}")
    world.skill(step("get_echo", {"note": SECRET}, title=SECRET), step("get_env", {"name": "API_TOKEN"}))
    async with workbench(world.project) as ui:
        await ui.sees("2 picked")
        await ui.until(lambda: ui.app.state.current)
        await ui.press("2 r")
        await ui.sees("PASSED")
        async for lines in tour(ui):
            assert not re.search(f"{SECRET[4:14]}|plain-looking", "\n".join([*lines, ui.app.clipboard])), "\n".join(
                lines
            )


@pytest.mark.parametrize("seed", range(2))
async def test_no_run_of_keys_or_size_breaks_it_or_sends_a_write(world, seed):
    calls = [
        ("get_data", {}, {"items": [{"id": "it_81f3aa"}]}),
        ("get_echo", {"id": "it_81f3aa", "on": "2026-03-10"}, "ok"),
    ]
    world.cli("from-session", world.transcript(*calls, ("add_note", {"text": "x"}, "ok")), "--name", "job")
    commands = [command for context in CONTEXTS.values() for command in context if command.keys]
    keys = [command.keys[0] for command in commands if command.name not in ("quit", "demo", "writes", "palette")]
    dice = random.Random(seed)
    async with workbench(world.project) as ui:
        await ui.sees("3 picked")
        for count in range(150):
            await ui.press(dice.choice([*keys, *["escape", "enter", "down", "right", "2", "3", "4", "5"] * 4]))
            if count % 25 == 0:
                await ui.pilot.resize_terminal(dice.choice([20, 80, 120, 200]), dice.choice([6, 24, 50]))
        assert ui.app.is_running
    assert "add_note" not in world.called


async def test_keys_are_rebound_in_the_settings(world):
    settings('[keys]\nreplay = "f5"\n')
    async with workbench(world.project, skill=world.skill(step("get_data"))) as ui:
        await ui.sees("f5 replay")
        await ui.press("r ?")
        await ui.sees("Replay the skill")
        assert world.pids == []
        await ui.press("escape f5")
        await ui.sees("PASSED")


async def test_a_key_for_no_command_is_refused(world):
    settings('[keys]\nrepaly = "f5"\n')
    with pytest.raises(ReelierError, match="repaly, which is no command"):
        async with workbench(world.project):
            pass


async def test_the_theme_is_remembered(world):
    async with workbench(world.project) as ui:
        await ui.palette("Change the theme")
        await ui.type("textual-l")
        assert ui.app.theme == "textual-light"
        await ui.press("escape")
        await ui.until(lambda: ui.app.theme == "reelier")
        await ui.palette("Change the theme")
        await ui.type("textual-l")
        await ui.press("enter")
        await ui.until((config_dir() / "theme").exists)
    async with workbench(world.project) as ui:
        assert ui.app.theme == "textual-light"


async def test_the_servers_panel_says_where_each_is_defined_and_whether_it_answers(world):
    async with workbench(world.project) as ui:
        await ui.press("S")
        await ui.sees("MCP servers", ".claude.json")
        assert world.pids == []
        await ui.press("enter")
        await ui.sees("✓ answers")


async def test_the_mouse_switches_views_and_moves_the_cursor(world):
    world.skill(step("get_data"), name="first")
    world.skill(step("get_items"), name="second")
    async with workbench(world.project) as ui:
        await ui.pilot.click(offset=(ui.lines[0].index("Skills"), 0))
        await ui.sees("get_data", "second")
        await ui.pilot.click(offset=(5, 4))
        await ui.sees("get_items")


async def test_a_double_click_chooses_a_row_in_a_view_and_only_in_the_dialog_above_it(world):
    async with workbench(world.project, skill=world.skill(step("get_data"))) as ui:
        await ui.sees("get_data", "Skills")
        await ui.until(lambda: ui.app.view.list.items)
        await ui.pilot.double_click(offset=(5, 3))
        await ui.until(lambda: ui.app.view.pane is ui.app.view.steps)
        await ui.press("F")
        await ui.sees("Its effect")
        y = next(y for y, line in enumerate(ui.lines) if "only when you confirm" in line)
        await ui.pilot.double_click(offset=(80, y))
        await ui.until(lambda: "destructive" in (world.project / "job.skill.md").read_text())
        assert ui.app.view.pane is ui.app.view.steps


@pytest.mark.parametrize("row", VIEWS, ids=lambda row: row.name)
async def test_each_command_of_a_view_has_its_method(world, row):
    async with workbench(world.project) as ui:
        actions = row.load(ui.app)
    names = {command.name for table in (row.commands | COMMANDS | viewer.COMMANDS).values() for command in table}
    assert [name for name in names if not hasattr(actions, f"do_{name}")] == []


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_any_pane_is_searched_and_zoomed(world, size):
    steps = [step("get_echo", {"note": f"note {n}"}, title=f"Step number {n}") for n in range(40)]
    async with workbench(world.project, skill=world.skill(*steps), size=size) as ui:
        await ui.sees("Step number 0")
        await ui.press("/")
        await ui.type("NOTE 3")
        await ui.sees("1 of 11")
        await ui.press("enter N")
        await ui.sees("11 of 11", "note 39")
        await ui.press("z")
        await ui.until(lambda: ui.app.view.pane.region.width == size[0])
        await ui.sees("READ-ONLY", "? keys", "note 39")
        await ui.press("escape escape")
        await ui.until(lambda: not ui.app.view.is_zoomed and ui.app.view.pane is ui.app.view.steps)


async def test_a_file_is_opened_by_its_path(world, tmp_path):
    far = world.skill(step("get_data", title="From afar")).rename(tmp_path / "far away.skill.md")
    async with workbench(world.project) as ui:
        await ui.press("ctrl+o")
        await ui.type("nowhere")
        await ui.press("enter")
        await ui.sees("nowhere is not there")
        await ui.press("ctrl+u")
        ui.app.post_message(events.Paste(f"'{far}'\n"))
        await ui.sees("Opens the skill")
        await ui.press("enter")
        await ui.sees("From afar")


async def test_ticks_outlast_the_narrowing_of_a_long_list(world):
    async with workbench(world.project, size=(80, 24)) as ui:
        answer = asyncio.ensure_future(ui.app.ask(Choose("Columns", [[f"field{n}"] for n in range(55)], ticked=[0])))
        await ui.sees("1 ticked")
        await ui.until(lambda: any("enter ok" in row and "╰─" in below for row, below in pairwise(ui.lines)))
        await ui.press("5 4 space ctrl+u d 5 asterisk asterisk backspace 2 1 space")
        await ui.sees("2 ticked")
        await ui.press("enter")
        assert await answer == [0, 21]
