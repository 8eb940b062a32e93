"""A project with a test server, and ways to write skills and run commands in it."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from reelier_tui.cli.main import main

SERVER = Path(__file__).with_name("mcp_server.py")
REELIER = [sys.executable, "-m", "reelier_tui"]


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def outcomes(self):
        return [step["outcome"] for step in self.json["steps"]]

    def step(self, n):
        return self.json["steps"][n - 1]


def step(tool, args=None, *bullets, effect="read", server="test", title=None):
    lines = [f"intent: {tool}", f"action: {tool} {json.dumps(args or {})}", *bullets, f"effect: {effect}"]
    lines += [f"server: {server}"] if server and not tool.startswith("http.") else []
    return title or tool, lines


def write(tool, args=None, *bullets, **more):
    return step(tool, args, *bullets, effect="idempotent-write", **more)


def skill_text(name, *steps, front="", before="", after=""):
    parts = [
        f"### Step {n} — {title}\n" + "".join(f"- {line}\n" for line in lines)
        for n, (title, lines) in enumerate(steps, 1)
    ]
    return f"---\nname: {name}\ndescription: A test\n{front}---\n\n{before}## Steps\n\n" + "\n".join(parts) + after


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


class World:
    def __init__(self, home, project, capsys):
        self.home, self.project, self.capsys = home, project, capsys
        self.folder = home / "server"
        self.folder.mkdir()
        self.configure()

    def definition(self, *modes, env=None):
        return {"command": sys.executable, "args": ["-S", str(SERVER), str(self.folder), *modes], "env": env or {}}

    def configure(self, *modes, env=None, in_project=False, **others):
        """Defines the server `test`, in the user's Claude Code config or in the project's."""
        (self.home / ".claude.json").unlink(missing_ok=True)
        path = self.project / ".mcp.json" if in_project else self.home / ".claude.json"
        path.write_text(json.dumps({"mcpServers": {"test": self.definition(*modes, env=env), **others}}))

    def command(self, *modes):
        return shlex.join([sys.executable, *self.definition(*modes)["args"]])

    def skill(self, *steps, name="job", **parts):
        path = self.project / f"{name}.skill.md"
        path.write_text(skill_text(name, *steps, **parts), encoding="utf-8")
        return path

    def answers(self, **by_tool):
        (self.folder / "answers.json").write_text(json.dumps(by_tool))

    def tools(self, **by_name):
        (self.folder / "tools.json").write_text(json.dumps(by_name))

    def cli(self, *args):
        self.capsys.readouterr()
        code = main([str(arg) for arg in args])
        return Ran(code, *self.capsys.readouterr())

    def run(self, *flags):
        return self.cli("run", "job", "--json", *flags)

    def spawn(self, *args, **more):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*REELIER, *args], **pipes | more)

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        return [tuple(json.loads(line)) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    @property
    def called(self):
        return [name for name, _ in self.calls]

    @property
    def pids(self):
        return (
            [int(pid) for pid in (self.folder / "pids").read_text().split()] if (self.folder / "pids").exists() else []
        )

    @property
    def alive(self):
        def running(pid):
            try:
                process = psutil.Process(pid)
                return process.status() != psutil.STATUS_ZOMBIE and "python" in process.name()
            except psutil.NoSuchProcess:
                return False

        return [pid for pid in self.pids if running(pid)]

    def records(self, name="job"):
        path = self.project / ".reelier" / "runs" / f"{name}.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def transcript(self, *calls, prompt="Check the things", name="session", cwd=None):
        """A Claude Code transcript of (tool, arguments, result) calls to the server `test`, and further prompts."""
        path = self.home / ".claude" / "projects" / "project" / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        messages = [("user", prompt)]
        for index, call in enumerate(calls):
            if isinstance(call, str):
                messages.append(("user", call))
                continue
            tool, args, result = call
            use = {"type": "tool_use", "id": f"use{index}", "name": f"mcp__test__{tool}", "input": args}
            text = result if isinstance(result, str) else json.dumps(result)
            answer = {"type": "tool_result", "tool_use_id": f"use{index}", "content": [{"type": "text", "text": text}]}
            messages += [("assistant", [use]), ("user", [answer])]
        lines = [
            {"type": role, "uuid": f"{name}{n}", "parentUuid": f"{name}{n - 1}" if n else None, "sessionId": name}
            | {"cwd": str(cwd or self.project), "timestamp": f"2026-03-11T09:00:{n % 60:02}Z"}
            | {"message": {"role": role, "content": content}}
            for n, (role, content) in enumerate(messages)
        ]
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path
