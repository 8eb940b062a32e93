"""The state folder stays under its size, and loses nothing that a person would miss."""

import asyncio
import os

import pytest

from reelier_tui.receipts import bodies, retention
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.state import BY_HAND, State
from reelier_tui.replay.options import Options, Writes
from reelier_tui.servers.configs import configured
from reelier_tui.workspace.calling.call import Asked
from reelier_tui.workspace.calling.holes import known_in
from reelier_tui.workspace.calling.toolbox import Toolbox
from reelier_tui.workspace.project import Project
from tests.support.world import step, write


def kept(world):
    """Each file of the state folder but the run records."""
    folder = world.project / ".reelier"
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.parent.name != "runs")


def test_more_runs_and_edits_add_no_file(world, monkeypatch):
    monkeypatch.setattr(bodies, "KEPT_RUNS", 2)
    counts = []
    for n in range(5):
        world.skill(step("get_echo", {"n": n}), write("add_note", {"n": n}))
        assert world.run("--allow-writes").code == world.cli("list").code == 0
        counts.append(len(kept(world)))
    assert len(set(counts[1:])) == 1


def test_what_a_killed_process_left_is_removed_once_it_is_old(world):
    world.skill(step("get_echo"))
    world.run()
    folders = {path.parent for path in kept(world) if path.parent.parent.name == "bodies"} | {
        world.project / ".reelier" / "runs"
    }
    for folder in folders:
        (folder / ".reelier-recent.tmp").touch()
        (folder / ".reelier-old.tmp").touch()
        os.utime(folder / ".reelier-old.tmp", (0, 0))
    world.run()
    assert [path.name for path in world.project.rglob("*.tmp")] == [".reelier-recent.tmp"] * 2


def test_skills_that_are_gone_share_one_limit_unless_a_write_is_in_doubt(world, monkeypatch):
    calls = {"doubted": write("add_crash"), "old": step("get_echo"), "here": step("get_image"), "new": step("zorble")}
    for name, call in calls.items():
        world.skill(call, name=name)
        world.cli("run", name, "--allow-writes")
    for name in ("doubted", "old", "new"):
        (world.project / f"{name}.skill.md").unlink()
    before = kept(world)
    monkeypatch.setattr(retention, "KEPT_BYTES", 1)
    world.skill(step("get_count"))
    world.run()
    (lost,) = set(before) - set(kept(world))
    assert (lost.parent.parent.name, lost.parent.name.partition("-")[0]) == ("bodies", "old")
    assert len(world.records("old")) == 1


@pytest.mark.parametrize("register", ["kept", "deleted"])
def test_a_skill_named_like_the_calls_by_hand_shares_nothing_with_them(world, register):
    async def call():
        toolbox = Toolbox(project := Project(world.project))
        asked = Asked(configured(world.project).find("test"), "add_crash", {}, known_in(project, None, Options()))
        try:
            await (await toolbox.prepare(asked, Options(writes=Writes(everywhere=True)))).finish()
        finally:
            await toolbox.close()

    asyncio.run(call())
    by_hand = History(State(world.project), BY_HAND)
    if register == "kept":
        world.skill(step("get_echo"))
        world.run()
    world.skill(write("add_crash"), name=BY_HAND.name)
    world.answers(add_crash="done")
    ran = world.cli("run", BY_HAND.name, "--json", "--allow-writes")
    assert (ran.code, ran.json["number"]) == (0, 1)
    assert [record.passed for record in by_hand.newest_first()] == [False]
    assert "may have happened" in Journal(by_hand).doubt()
