"""A cache may be deleted or damaged at any time, and the answers stay the same."""

import asyncio
import re
import shutil

import pytest

from reelier_tui.base.files import cache_dir
from reelier_tui.replay.options import Options
from reelier_tui.servers.configs import configured
from reelier_tui.workspace.calling.offers import known_schema
from reelier_tui.workspace.calling.toolbox import Toolbox
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import count_questions
from reelier_tui.workspace.summaries import skill_status

NOT_CACHES = {".gitignore", "baselines", "bodies", "edits", "locks", "recordings", "runs", "skills.json"}
"""All else that this test finds in the state folder is taken for a cache, so a new one is tested from the start."""


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


def replace_with_a_folder(path):
    path.unlink()
    path.mkdir()


def block_its_folder(path):
    """Nobody can write below a plain file, not even root."""
    if path.parent.is_dir():
        shutil.rmtree(path.parent)
        path.parent.touch()


def in_last_line(pattern, new):
    """The file stays valid JSON, with all that marks it as current, and only its values are wrong."""

    def change(data):
        head, end, last = data.rpartition(b"\n")
        return head + end + re.sub(pattern, new, last)

    return rewrite(change)


DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "empty": rewrite(lambda data: b""),
    "truncated": rewrite(lambda data: data[: len(data) // 2]),
    "garbage": rewrite(lambda data: bytes(range(255, -1, -1))),
    "nested": rewrite(lambda data: b"[" * 100_000),
    "a list": rewrite(lambda data: b"[1, [2], {}]"),
    "an object": rewrite(lambda data: b'{"format": 1, "files": 7, "skills": [[]]}'),
    "null": rewrite(lambda data: b"null"),
    "other numbers": in_last_line(rb'(?<!"format":)(?<=[\[,:])\d+(?=[\],}])', b"77"),
    "other types": in_last_line(rb'(?<!"format":)(?<=[\[,:])\d+(?=[\],}])', b'{"a":[]}'),
    "a folder": replace_with_a_folder,
    "unwritable": block_its_folder,
}


@pytest.fixture
def used(world):
    """A project whose one skill has an open question and has drifted."""
    team = {"team": {"id": "tm-48213", "size": 4}}
    session = world.transcript(("get_data", {}, team), ("get_echo", {"team": "tm-48213"}, {}), ("frobnicate", {}, {}))
    world.cli("from-session", session, "--name", "job")
    world.answers(get_data={"team": {"id": "tm-48213", "size": "4"}})
    world.run()
    return world


def answers(world):
    file = find_skill(Project(world.project), "job")
    printed = [world.cli(command, "--json") for command in ("list", "check", "scan")]
    printed += [world.cli("list"), world.cli("scan", "--from-shell", "--json"), world.cli("diff", "job", "--json")]
    return printed, skill_status(file)[1:], count_questions(file)


def start_by_hand(world):
    async def start():
        toolbox = Toolbox(Project(world.project))
        try:
            return await toolbox.start(configured(world.project).find("test"), Options())
        finally:
            await toolbox.close()

    return asyncio.run(start())


def caches(world):
    places = [cache_dir(), *(path for path in (world.project / ".reelier").iterdir() if path.name not in NOT_CACHES)]
    return [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]


def test_no_damage_to_any_cache_changes_an_answer(used):
    tools, right = start_by_hand(used), answers(used)
    assert right[1][0] == right[2] > 0
    saved = {path: path.read_bytes() for path in caches(used)}
    assert {"verdicts", "schemas", cache_dir().name} <= {path.parent.name for path in saved}
    for name, damage in DAMAGES.items():
        for path, data in saved.items():
            if path.is_dir():
                path.rmdir()
            path.write_bytes(data)
        for path in saved:
            damage(path)
        assert known_schema(Project(used.project), "test", "get_echo") in (None, {"type": "object"}), name
        assert answers(used) == right, name
    assert (start_by_hand(used), used.run().code) == (tools, 0)
