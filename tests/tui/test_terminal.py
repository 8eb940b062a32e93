"""The installed command in a real pseudo-terminal."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.world import REELIER, step, wait_for

pty = pytest.importorskip("pty")

_TAKE_TERMINAL = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    def __init__(self, args, env):
        import termios

        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (30, 120))
        command = [sys.executable, "-c", _TAKE_TERMINAL, *REELIER, *args]
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | env
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=env, start_new_session=True
        )
        os.close(slave)
        os.set_blocking(self.master, False)
        self.output = b""
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        while not self._closed.wait(0.005):
            with suppress(OSError):
                self.output += os.read(self.master, 1 << 16)

    def sees(self, text):
        wait_for(lambda: text.encode() in self.output)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def close(self):
        if not self._closed.is_set():
            self._closed.set()
            self._reader.join()
            os.close(self.master)


@contextmanager
def terminal(*args, **env):
    opened = Terminal(args, env)
    try:
        yield opened
    finally:
        opened.process.kill()
        opened.process.wait()
        opened.close()


ENDINGS = {
    "quit": lambda screen: screen.type("q"),
    "ctrl-c": lambda screen: screen.type("\x03"),
    "sigterm": lambda screen: screen.process.send_signal(signal.SIGTERM),
    "closed": Terminal.close,
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_however_it_ends_the_receipt_is_kept_and_no_server_is_left(world, ending):
    world.configure("stubborn")
    with terminal(str(world.skill(step("get_hang")))) as screen:
        screen.sees("get_hang")
        screen.type("r")
        wait_for(lambda: world.called)
        ENDINGS[ending](screen)
        screen.process.wait(30)
    assert world.alive == [] and len(world.records()) == 1
    assert b"Traceback" not in screen.output


def test_the_editor_opens_at_the_step_and_its_edit_shows(world, tmp_path):
    editor = tmp_path / "vim"
    editor.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/line\nsed -i.old s/get_data/get_items/ "$2"\n')
    editor.chmod(0o755)
    with terminal(str(world.skill(step("get_data"))), EDITOR=str(editor)) as screen:
        screen.sees("get_data")
        screen.type("e")
        screen.sees("get_items")
    assert (tmp_path / "line").read_text() == "+8\n"


def test_no_color_means_no_hue(world):
    with terminal(str(world.skill(step("get_data"))), NO_COLOR="1") as screen:
        screen.sees("get_data")
    assert all(len(set(rgb)) == 1 for rgb in re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", screen.output))


def test_a_wheel_paints_a_styled_workbench_away_from_the_checkout(home, tmp_path):
    checkout = Path(__file__).parents[2]
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=checkout, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from reelier_tui.tui import app; print(app._STYLES)"]
    assert subprocess.check_output(where, env=os.environ | env, text=True).startswith(str(tmp_path))
    with terminal("demo", **env) as screen:
        screen.sees("Morning triage")
        screen.sees("╭")
        screen.type("q")
        assert screen.process.wait(30) == 0
