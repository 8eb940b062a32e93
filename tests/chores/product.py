"""Reelier as a user meets it: its commands, in a scratch home with one project."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
from contextlib import suppress

from tests.chores.judge import Outcome
from tests.chores.programs import environment

MOST_ANSWERS = 8
_SECONDS = 180


class Product:
    def __init__(self, program, name, servers, folder):
        self._program, self._name, self._folder = program, name, folder
        self._home = folder / "home"
        self.project = self._home / "project"
        self.project.mkdir(parents=True)
        (self.project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=2))
        self._spawn = {"cwd": self.project, "env": environment(self._home) | {"TERM": "xterm"}}

    def allow(self, folder):
        """Claude Code offers its folders as roots, and the filesystem server then serves no others."""
        settings = self._home / ".claude" / "settings.json"
        settings.parent.mkdir()
        settings.write_text(json.dumps({"permissions": {"additionalDirectories": [str(folder)]}}))

    def compile(self, transcript):
        self._run("from-session", transcript, "--name", self._name, "--accept", "--probe", "--trust")

    def keep_skill(self, label):
        for path in self._home.rglob(f"{self._name}.skill.md"):
            shutil.copy(path, self._folder / f"{label}.skill.md")

    def has_questions(self):
        report = _parsed(self._run("check", self._name, "--json").stdout)
        return any(skill["questions"] for skill in (report or {}).get("skills", ()))

    def take_first_answers(self):
        """Gives how many questions were answered, and whether `resolve` refused one."""
        for count in range(MOST_ANSWERS):
            if not self.has_questions():
                return count, False
            if self._run("resolve", self._name, "--pick", "1=1").returncode != 0:
                return count, True
        return MOST_ANSWERS, False

    def grant(self):
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        command = [self._program, "grant", self._name]
        process = subprocess.Popen(command, start_new_session=True, **streams, **self._spawn)
        os.close(theirs)
        screen, answered = b"", 0
        # When the program ends, reading raises on Linux and gives nothing on macOS.
        with suppress(OSError):
            while select.select([ours], [], [], _SECONDS)[0] and (drawn := os.read(ours, 4096)):
                screen += drawn
                if screen.count(b"[y/N]") > answered:
                    answered += 1
                    os.write(ours, b"y\n")
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        os.close(ours)
        self._log(command, process.wait(), screen.decode(errors="replace"))

    def replay(self, has_questions):
        """Runs the skill, then puts the home back, so that no day sees the history of another."""
        saved = shutil.copytree(self._home, self._folder / "saved-home", symlinks=True)
        done = self._run("run", self._name, "--trust", "--allow-writes", "--output", "json")
        shutil.rmtree(self._home)
        saved.rename(self._home)
        return Outcome(done.returncode, _parsed(done.stdout), has_questions)

    def _run(self, *words):
        command = [self._program, *map(str, words)]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        try:
            done = subprocess.run(command, timeout=_SECONDS, **streams, **self._spawn)
        except subprocess.TimeoutExpired:
            done = subprocess.CompletedProcess(command, 124, "", f"Stopped after {_SECONDS} seconds.")
        self._log(command, done.returncode, done.stdout + done.stderr)
        return done

    def _log(self, command, exit_code, printed):
        with (self._folder / "commands.log").open("a") as log:
            log.write(f"$ reelier {shlex.join(command[1:])}\n{printed}\n[exit code {exit_code}]\n\n")


def _parsed(printed):
    with suppress(ValueError):
        return json.loads(printed)
    return None
