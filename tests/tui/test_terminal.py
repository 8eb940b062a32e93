"""The installed command in a real pseudo-terminal."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.terminal import Terminal, terminal
from tests.support.world import step, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")

ENDINGS = {
    "quit": lambda screen: screen.type("qy"),
    "ctrl-c": lambda screen: screen.type("\x03\x03"),
    "sigterm": lambda screen: screen.process.send_signal(signal.SIGTERM),
    "closed": Terminal.close,
}
if sys.platform == "linux":
    ENDINGS["sigterm on a worker"] = lambda screen: screen.signal_a_worker(signal.SIGTERM)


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


def test_keys_typed_far_ahead_meet_the_screens_that_they_were_meant_for(world):
    world.transcript(("get_echo", {"since": "2026-03-04"}, "fine"), ("add_note", {"n": 1}, "fine"))
    with terminal() as screen:
        screen.sees("1 of 1")
        screen.type("cxx\x15w kk\x7f\r\rr")
        screen.sees("PASSED")
    assert "{{today-7d}}" in (world.project / "w-k.skill.md").read_text()
    assert world.called == ["get_echo"]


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
    where = [sys.executable, "-c", "from reelier_tui.tui import shell; print(shell._STYLES)"]
    assert subprocess.check_output(where, env=os.environ | env, text=True).startswith(str(tmp_path))
    with terminal("demo", **env) as screen:
        screen.sees("Morning triage")
        screen.sees("╭")
        screen.type("q")
        assert screen.process.wait(30) == 0
