"""A scratch home and project with the live server, where agents act and Reelier's own command line is run."""

import asyncio
import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import httpx
from mcp import Client

from reelier_tui.cli.main import main
from reelier_tui.demo.script import ScriptedAgent
from tests.benchmarks.tomorrow.server import Scene

CHECKOUT = Path(__file__).resolve().parents[3]
SERVER = [sys.executable, "-m", "tests.benchmarks.tomorrow.server"]


class Said(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out) if self.out.strip() else {}


@dataclass
class Browser:
    """An agent's HTTP calls, saved as a HAR: the only format that holds a whole exchange."""

    client: httpx.Client
    now: datetime
    entries: list = field(default_factory=list)

    def http(self, method, path, body=None):
        response = self.client.request(method, path, json=body)
        request = {"method": method, "url": str(response.request.url), "headers": []}
        if body is not None:
            request["headers"] = [{"name": "Content-Type", "value": "application/json"}]
            request["postData"] = {"mimeType": "application/json", "text": json.dumps(body)}
        content = {"mimeType": "application/json", "text": response.text, "size": len(response.content)}
        self.entries.append(
            {
                "startedDateTime": self.now.isoformat(),
                "time": response.elapsed.total_seconds() * 1000,
                "request": request,
                "response": {"status": response.status_code, "headers": [], "content": content},
            }
        )
        return response.json()

    def save(self, path, title):
        log = {"version": "1.2", "creator": {"name": "scripted", "version": "1"}, "entries": self.entries}
        path.write_text(json.dumps({"log": log}))


@dataclass
class Stage:
    scene: Scene
    url: str
    project: Path

    def act(self, workflow):
        """Let the agent do the task. Gives the agent, and the calls that the server logged."""
        self.scene.set(workflow)
        return asyncio.run(self._act(workflow)), self.scene.calls()

    async def _act(self, workflow):
        if workflow.route:
            with httpx.Client(base_url=self.url) as client:
                agent = Browser(client, workflow.now)
                await workflow.act(agent)
        else:
            async with Client(f"{self.url}/mcp", validate_tool_results=False) as client:
                agent = ScriptedAgent(client, "work", self.project, workflow.now)
                agent.prompt(workflow.prompt)
                await workflow.act(agent)
        return agent

    def reelier(self, *args):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                code = main([*map(str, args), "--json"])
            except SystemExit as stop:
                code = stop.code
        return Said(code or 0, out.getvalue(), err.getvalue())

    def configure(self, *, own_process=False):
        """The user's own config. A server that is going to crash gets a process of its own."""
        server = {"type": "http", "url": f"{self.url}/mcp"}
        if own_process:
            args = [*SERVER[1:], "stdio", str(self.scene.folder)]
            server = {"command": SERVER[0], "args": args, "env": {"PYTHONPATH": str(CHECKOUT)}}
        (Path.home() / ".claude.json").write_text(json.dumps({"mcpServers": {"work": server}}))


@contextmanager
def staged():
    with tempfile.TemporaryDirectory(prefix="tomorrow-") as name:
        home = Path(name).resolve()
        (home / "project" / ".git").mkdir(parents=True)
        env = {key: os.environ[key] for key in ("PATH", "SYSTEMROOT") if key in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        with (
            mock.patch.dict(os.environ, env, clear=True),
            chdir(home / "project"),
            subprocess.Popen([*SERVER, "http", home], cwd=CHECKOUT, stdout=subprocess.PIPE, text=True) as server,
        ):
            try:
                stage = Stage(Scene(home), server.stdout.readline().strip(), home / "project")
                stage.configure()
                yield stage
            finally:
                server.kill()
