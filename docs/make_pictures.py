"""Draws docs/pictures/ from the real workbench, driven through the demo."""

import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path

import resvg_py

from reelier_tui.demo.finish import JOBS, compile_job, finish
from reelier_tui.demo.project import Demo, scratch_project
from reelier_tui.tui.app import Workbench

PICTURES = Path(__file__).with_name("pictures")


async def draw(demo: Demo) -> None:
    app = Workbench(demo.project)
    async with app.run_test(size=(150, 30)) as pilot:

        async def after(keys: str, word: str, picture: str = "") -> None:
            await pilot.press(*keys.split())
            async with asyncio.timeout(30):
                while word.replace(" ", "&#160;") not in app.export_screenshot():
                    await pilot.pause(0.1)
            await pilot.pause(0.5)
            if picture:
                svg = app.export_screenshot(title="reelier").replace("Fira Code", "DejaVu Sans Mono")
                (PICTURES / f"{picture}.png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))

        await after("", "picked")
        await after("enter down down down down down", "sprint_id", "sessions")
        await after("c ctrl+u t r i a g e enter", "Question 1", "skills")
        await after("escape escape x y home R", "Ran 3 skills")
        demo.advance_day()
        await after("r", "run 2", "replay")
        demo.toggle_break()
        await after("2 R", "2 failed, 1 drifted")
        await after("end d", "orders", "diff")
        demo.toggle_break()
        await after("2 home space space R", "Ran 2 skills")
        await after("asterisk asterisk end", "DRIFTED", "health")
        await after("5 enter", "list_tickets")
        while "list_tickets&#160;·" not in app.export_screenshot():
            await after("down", "")
        await after("enter enter", "Table")
        await after("tab t", "priority", "tools")


PICTURES.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as home:
    os.environ["HOME"] = home
    os.environ.pop("NO_COLOR", None)
    with scratch_project() as made:
        # Tools shows the server's command, which would be this machine's path to Python.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        made.mcp_config.write_text(made.mcp_config.read_text().replace(json.dumps(sys.executable), '"python"'))
        for name in JOBS:
            finish(compile_job(made, name))
        asyncio.run(draw(made))
