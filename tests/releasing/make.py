"""Writes `tests/released/VERSION/` with the real program. Run it once a release: `pytest tests/releasing/make.py`."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from reelier_tui import __version__
from reelier_tui.base.files import config_dir
from reelier_tui.safety.grants import Grants
from tests.agent.clients import pipes
from tests.releasing.interface import interface
from tests.releasing.layout import ROOT, grants_at_root, install_server
from tests.support.terminal import Terminal
from tests.support.world import REELIER, step, wait_for, write

FOLDER = Path(__file__).parents[1] / "released" / __version__
DEMO = "python -m reelier_tui.demo.server"
AT_ROOT = """
import sys
from reelier_tui.cli.main import main
from tests.releasing.layout import Grants, grants_at_root
Grants.__init__ = grants_at_root
sys.exit(main(sys.argv[1:]))
"""


def test_list_the_interface(world):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "interface.txt").write_text("\n".join(interface(world)) + "\n", encoding="utf-8")


def test_store_everything(world, monkeypatch):
    assert not (FOLDER / "state").exists(), "a release's folder is never written twice"
    monkeypatch.setattr(Grants, "__init__", grants_at_root)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    monkeypatch.setenv("SERVICE_TOKEN", "made-up-token-1234")
    install_server(world)
    record_and_share(world)
    grant_and_leave_doubts(world)
    use_each_form(world)
    (world.project / "settings.toml").write_text(
        'variables = "angle"\nfrom_shell = true\n\n[keys]\nreplay = "ctrl+r"\n'
    )
    keep(world)


def record_and_share(world):
    with pipes(*REELIER, "mcp", "--wrap", DEMO, "--record", "Find the sprint of the Platform team") as proxy:
        teams = proxy.call("list_teams")["result"]["content"][0]["text"]
        proxy.call("get_active_sprint", team_id=teams.rpartition('"name": "Platform"')[0].split('"')[-2])
    (trace,) = world.project.glob(".reelier/traces/*")
    for args in (["from-session", trace, "--name", "sprint"], ["resolve", "sprint", "--accept"]):
        assert world.cli(*args).code == 0
    assert world.cli("run", "sprint", "--wrap", DEMO).code == world.cli("push", "sprint", "--to", "receipts").code == 0


def grant_and_leave_doubts(world):
    """One skill needs grants for its server, a variable and a read. One is in doubt, and one was killed."""
    world.skill(step("frobnicate"), step("get_echo", {"token": "{{env.SERVICE_TOKEN}}"}), name="granted")
    with Terminal([sys.executable, "-c", AT_ROOT, "run", "granted"], os.environ) as terminal:
        while wait_for(lambda: b"[y/N]" in terminal.output or terminal.process.poll() is not None):
            if terminal.process.poll() is not None:
                break
            terminal.type("y\n")
    assert terminal.process.returncode == 0, terminal.output
    world.skill(write("add_crash"), name="doubted")
    assert world.cli("run", "doubted", "--allow-writes").code
    world.skill(write("add_note"), write("add_hang"), name="killed")
    with Terminal([sys.executable, "-c", AT_ROOT, "run", "killed", "--allow-writes"], os.environ) as terminal:
        wait_for(lambda: "add_hang" in world.called)
        terminal.process.kill()
    for pid in world.alive:
        os.kill(pid, 9)
    wait_for(lambda: not world.alive)


def use_each_form(world):
    from reelier_tui.replay.context import Trial
    from reelier_tui.replay.options import Options, Writes
    from reelier_tui.workspace.forms.answers import save_answers
    from reelier_tui.workspace.library import find_skill
    from reelier_tui.workspace.project import Project
    from reelier_tui.workspace.running import Runner, finish

    async def trial():
        async with Runner(project) as runner:
            await finish(runner.trial(file, Options(writes=Writes(everywhere=True), only=6), Trial()))

    shutil.copy(Path(__file__).with_name("forms.md"), world.project / "forms.skill.md")
    file = find_skill(project := Project(world.project), "forms")
    for args in (["run", "--allow-writes"], ["freeze"], ["run"]):
        ran = world.cli(args[0], "forms", *args[1:])
        assert ran.code == 0, ran
    asyncio.run(trial())
    assert world.cli("run", "forms", "--allow-writes").code == world.cli("push", "forms", "--to", "receipts").code == 0
    save_answers(project.state, file.id, {"total": "12"})


def keep(world):
    """Under their own names, git would ignore the state folder and `reelier list` would find the skills."""
    own = shutil.ignore_patterns("locks", ".gitignore", "checks", "questions", "verdicts")
    shutil.copytree(world.project / ".reelier", FOLDER / "state", ignore=own, dirs_exist_ok=True)
    shutil.copytree(config_dir() / "grants", FOLDER / "grants")
    for path in world.project.iterdir():
        if path.name.endswith((".md", ".baseline.json", ".toml")):
            shutil.copy(path, FOLDER / path.name.replace(".skill.md", ".md"))
        elif path.name == "receipts":
            shutil.copytree(path, FOLDER / path.name)
    for path in (path for path in (FOLDER / "state").rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes().replace(bytes(world.project), bytes(ROOT)))
