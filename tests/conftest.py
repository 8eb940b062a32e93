"""Every test runs in a scratch home with a clean environment, so that no real agent folder or account is touched."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A job started with `&` or nohup ignores these, and so would every program that a test means to stop with them.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

KEPT = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if name not in KEPT:
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder / name))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("REELIER_CLOUD_URL", "http://127.0.0.1:9")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(home, monkeypatch):
    """An empty project, which is also the current folder."""
    folder = home / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def world(home, project, capsys):
    """A project with the test server configured. No server may outlive the test."""
    from tests.support.world import World

    world = World(home, project, capsys)
    yield world
    left = world.alive
    for pid in left:
        psutil.Process(pid).kill()
    assert not left


@pytest.fixture
def web():
    from tests.support.web import Web

    with Web() as server:
        yield server
