"""The scratch project that `reelier demo` opens. All of it lives in one temporary folder, which goes when it ends."""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from reelier_tui.base.files import HOME_VARIABLE
from reelier_tui.demo.api import serving_api
from reelier_tui.demo.jobs import record_jobs
from reelier_tui.demo.world import World
from reelier_tui.skill.clock import iso
from reelier_tui.workspace.project import Project

_README = """# Atlas

A made-up company's project, for trying Reelier. It is deleted when the demo ends.
Its transcripts are scripted: the calls in them were real, and no model took part.
"""


@dataclass(frozen=True)
class Demo:
    root: Path
    transcripts: Path
    """Holds `morning-triage.jsonl`, `weekly-numbers.jsonl` and `post-deploy-check.jsonl`."""
    mcp_config: Path
    api: str
    """The HTTP API's base URL."""
    world: World

    @property
    def project(self) -> Project:
        def clock() -> str | None:
            snapshot = self.world.snapshot()
            return iso(snapshot.now) if snapshot.day else None

        return Project(
            self.root,
            mcp_configs=(self.mcp_config,),
            transcript_dirs=(self.transcripts,),
            agent_configs=False,
            clock=clock,
        )

    def now(self) -> datetime:
        return self.world.snapshot().now

    def advance_day(self) -> str:
        self.world.set(day=self.world.snapshot().day + 1)
        now = self.now()
        return f"It is now {now:%A} {now.day} {now:%B}: ids, tickets and numbers have all changed."

    def toggle_break(self) -> str:
        broken = not self.world.snapshot().broken
        self.world.set(broken=broken)
        if broken:
            return "The API is broken: search_tickets sends its total as a string, and three fields have new names."
        return "The API answers as it did before."


@contextmanager
def scratch_project(*, start: datetime | None = None, api_port: int = 0) -> Iterator[Demo]:
    """Create the demo's project and serve its API. `start` sets the recordings' time, by default now."""
    with tempfile.TemporaryDirectory(prefix="reelier-demo-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        root, transcripts, world = folder / "atlas", folder / "transcripts", World(folder / "world")
        for made in (root / ".reelier", root / "skills", transcripts):
            made.mkdir(parents=True)
        (root / "README.md").write_bytes(_README.encode())
        world.set(start=start)
        config = folder / "mcp.json"
        tracker = {"command": sys.executable, "args": ["-m", "reelier_tui.demo.server", "--state", str(world.folder)]}
        config.write_bytes(json.dumps({"mcpServers": {"tracker": tracker}}, indent=2).encode())
        with _own_home(folder / "home"), serving_api(world, api_port) as api:
            # In a thread, because the caller may have an event loop of its own running.
            with ThreadPoolExecutor(1) as pool:
                paths = pool.submit(asyncio.run, record_jobs(world, api, root, transcripts)).result()
            # Sessions are listed by their files' times, which some file systems keep only to two seconds.
            for age, path in enumerate(reversed(paths)):
                os.utime(path, (time.time() - 2 * age,) * 2)
            yield Demo(root, transcripts, config, api, world)


@contextmanager
def _own_home(folder: Path) -> Iterator[None]:
    """Point REELIER_HOME at a scratch folder, so that grants, the index and the theme stay out of the user's."""
    before = os.environ.get(HOME_VARIABLE)
    os.environ[HOME_VARIABLE] = str(folder)
    try:
        yield
    finally:
        del os.environ[HOME_VARIABLE]
        os.environ.update({} if before is None else {HOME_VARIABLE: before})
