"""What the workbench leaves undone for the sake of speed must not show."""

import subprocess
import sys

from reelier_tui.base.files import config_dir, write_atomic
from reelier_tui.tui.themes import DARK, LIGHT
from tests.support.world import step
from tests.tui.driving import workbench

FIRST_VIEW = """
import sys, pathlib
import reelier_tui.cli.commands.open
from reelier_tui.tui.app import Workbench
from reelier_tui.workspace.project import Project
Workbench(Project(pathlib.Path.cwd()))
print(*sys.modules)
"""


def test_the_first_view_is_made_without_the_slow_imports(world):
    made = subprocess.run([sys.executable, "-c", FIRST_VIEW], cwd=world.project, capture_output=True, text=True)
    loaded = set(made.stdout.split())
    assert "reelier_tui.tui.views.sessions.view" in loaded, made.stderr
    assert not loaded & {"reelier_tui.skill.model", "reelier_tui.skill.holes", "reelier_tui.compiler", "mcp", "httpx"}


async def test_the_first_paint_is_in_the_remembered_theme_if_there_is_one(world):
    for name, theme in (("reelier-light", LIGHT), ("no-such-theme", DARK)):
        write_atomic(config_dir() / "theme", name)
        async with workbench(world.project) as ui:
            assert ui.app.screen.styles.background.hex.lower() == theme.background


async def test_a_border_follows_its_titles_though_the_pane_is_not_repainted(world):
    async with workbench(world.project, skill=world.skill(step("get_data"))) as ui:
        await ui.sees("get_data")
        pane = ui.app.view.steps
        pane.titled("above", "below")
        await ui.until(lambda: "above" in ui.lines[pane.region.y] and "below" in ui.lines[pane.region.bottom - 1])
        pane.titled("")
        await ui.until(lambda: "above" not in ui.text and "below" not in ui.text)
        assert "get_data" in ui.text
