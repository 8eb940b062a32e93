"""The real workbench under Pilot, read as a person reads it: from the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from reelier_tui.tui.app import Workbench
from reelier_tui.workspace.project import Project


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def press(self, keys):
        await self.pilot.press(*keys.split())

    async def type(self, text):
        """Type at full speed, as a terminal delivers it. Pilot would sleep 40 ms or more after each key."""
        for letter in text[:-1]:
            self.app.post_message(events.Key("space" if letter == " " else letter, letter))
        await self.pilot.press(*text[-1:])

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline and not self.app.defects, f"waited for {what}:\n{self.text}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts), texts)

    async def loses(self, text):
        await self.until(lambda: text not in self.text, f"{text!r} to go")

    async def move_to(self, text):
        """Down in the focused pane, until the cursor's row holds the text."""
        pane = self.app.view.pane
        for _ in range(60):
            rows = (pane.render_line(y).text for y in range(pane.size.height))
            if any(row.startswith("▸") and text in row for row in rows):
                return
            await self.press("down")
        raise AssertionError(f"no row has {text!r}:\n{self.text}")

    async def palette(self, title):
        await self.press("ctrl+p")
        await self.type(title[:9])
        await self.sees(title)
        await self.press("enter")


@asynccontextmanager
async def workbench(where, *, size=(160, 45), **start):
    """`where` is a project or its folder. Any error of the workbench's own fails the test."""
    app = Workbench(where if isinstance(where, Project) else Project(where), **start)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            yield Driver(pilot)
    finally:
        if app.defects:
            raise app.defects[0]
