"""A write is sent once and is in exactly one record, however the run ends."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.world import step, wait_for, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")
WRITING = ("run", "job", "--allow-writes")


def writes_in(records):
    return [step.get("writeState") for record in records for step in record["steps"] if "writeState" in step]


@pytest.mark.parametrize("tool", ["add_hang", "add_crash"])
def test_a_write_without_an_answer_blocks_writing_until_acknowledged(world, tool):
    world.skill(step("get_data"), write(tool, {}, "timeout: 0.3"), write("add_note"))
    ran = world.run("--allow-writes", "--keep-going")
    assert (ran.step(2)["writeState"], world.called) == ("may have happened", ["get_data", tool])
    assert (ran.code, ran.outcomes) == (1, ["unchecked", "failed", "skipped"])
    blocked = world.run("--allow-writes")
    assert (blocked.code, len(world.calls)) == (2, 2)
    assert "step 2" in blocked.json["reason"] and "--acknowledge" in blocked.json["reason"]
    assert world.run().code == 0
    world.answers(**{tool: "fine now"})
    assert world.run("--allow-writes", "--acknowledge").code == 0
    assert world.called.count(tool) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", None)])
def test_a_signal_leaves_a_receipt_and_no_child(world, number):
    world.configure("stubborn")
    world.skill(step("get_data"), write("add_hang"))
    process = world.spawn(*WRITING)
    wait_for(lambda: "add_hang" in world.called)
    process.send_signal(number)
    out, err = process.communicate(timeout=30)
    (record,) = world.records()
    assert (process.returncode, record["reason"], writes_in([record])) == (2, "cancelled", ["may have happened"])
    assert (world.alive, err) == ([], "")
    assert "the write may have happened" in out


def test_a_killed_run_gets_its_record_from_the_next(world):
    world.skill(write("add_note"), write("add_hang"))
    process = world.spawn(*WRITING)
    wait_for(lambda: "add_hang" in world.called)
    process.kill()
    process.communicate()
    psutil.Process(world.pids[0]).kill()
    assert world.run("--allow-writes").code == 2
    killed, blocked = world.records()
    assert (killed["status"], writes_in([killed]), writes_in([blocked])) == (
        "aborted",
        ["sent", "may have happened"],
        [],
    )


def test_kills_at_any_moment_lose_no_write_and_no_receipt(world, web):
    world.skill(*(write("http.post", {"url": f"{web.url}/{{{{round}}}}/{n}"}) for n in range(1, 13)))
    seeded, finished = random.Random(7), 0
    for number in range(10):
        process = world.spawn(*WRITING, "--acknowledge", "--var", f"round={number}")
        reached = f"/{number}/{seeded.choice([1, 4, 9, 12, 12])}"
        wait_for(lambda: any(seen.path == reached for seen in web.seen))  # noqa: B023
        time.sleep(seeded.random() * 0.004)
        process.kill()
        finished += "PASSED" in process.communicate()[0]
    world.run()
    records = world.records()[:-1]
    assert [record["number"] for record in records] == list(range(1, 11))
    assert sum(record["passed"] for record in records) >= finished
    for number, record in enumerate(records):
        received = [int(seen.path.split("/")[2]) for seen in web.seen if seen.path.startswith(f"/{number}/")]
        states = {step["n"]: step["writeState"] for step in record["steps"] if "writeState" in step}
        assert len(received) == len(set(received))
        assert {n for n, state in states.items() if state == "sent"} <= set(received) <= states.keys()


def test_eight_runs_at_once(world, web):
    world.skill(step("http.get", {"url": web.url}), *(write("http.post", {"url": f"{web.url}/{n}"}) for n in range(5)))
    processes = [world.spawn(*WRITING) for _ in range(8)]
    codes = [process.communicate() and process.returncode for process in processes]
    records, posts = world.records(), [seen.path for seen in web.seen if seen.method == "POST"]
    assert sorted(record["number"] for record in records) == list(range(1, 9))
    assert set(codes) <= {0, 2} and 0 in codes
    assert posts == [f"/{n}" for n in range(5)] * codes.count(0)
    assert writes_in(records) == ["sent"] * len(posts)


def full_at(size):
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {"preexec_fn": limit, "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}


@pytest.mark.parametrize("room", [0, 700, 1300])
def test_on_a_full_disk_no_write_goes_unrecorded(world, web, room):
    world.skill(*(write("http.post", {"url": f"{web.url}/{n}"}) for n in range(3)))
    process = world.spawn(*WRITING, **full_at(room))
    _, err = process.communicate()
    assert process.returncode == 2 and "Traceback" not in err
    world.run()
    path = world.project / ".reelier/runs/job.jsonl"
    whole = [line for line in path.read_text().splitlines() if line.endswith("}}")]
    assert sum(line.count('"writeState"') for line in whole) == len(web.seen)


def test_on_a_full_disk_a_skill_is_not_torn(world):
    path = world.skill(
        step("get_echo", {"since": "2026-03-04", "pad": "x" * 3000}), front="recorded: 2026-03-11T09:00:00Z\n"
    )
    before = path.read_bytes()
    process = world.spawn("resolve", "job", "--accept", **full_at(1000))
    assert "cannot save the file" in process.communicate()[1]
    assert (path.read_bytes(), sorted(p.name for p in world.project.iterdir())) == (before, [".git", "job.skill.md"])


SAVING_FOR_EVER = """
from pathlib import Path
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
review = Review(find_skill(Project(Path.cwd()), "job"))
review.retitle(1, "Other")
print(flush=True)
while True:
    review.undo(), review.redo()
"""


def test_kills_in_a_save_tear_no_skill(world):
    path = world.skill(step("get_echo", {"pad": "x" * 2_000_000}, title="First"))
    first, seeded = path.read_bytes(), random.Random(7)
    for _ in range(6):
        path.write_bytes(first)
        with subprocess.Popen([sys.executable, "-c", SAVING_FOR_EVER], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(seeded.random() * 0.05)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        assert path.read_bytes() in (first, first.replace(b"First", b"Other"))
    assert len(world.cli("list", "--json").json["skills"]) == 1


def test_eight_reading_runs_at_once_all_pass_and_keep_their_receipts(world, web):
    world.skill(step("http.get", {"url": web.url}, "assert: status == 200"))
    processes = [world.spawn("diff", "job", "--run") for _ in range(8)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 8
    assert [record["number"] for record in world.records()] == list(range(1, 9))


def test_a_defect_of_our_own_still_leaves_the_write_in_a_record(world, web, monkeypatch):
    world.skill(write("http.post", {"url": web.url}))
    with monkeypatch.context() as patch, suppress(ZeroDivisionError):
        patch.setattr("reelier_tui.replay.checks.ResultChecker.check", lambda *_: 1 / 0)
        world.cli(*WRITING)
    assert writes_in(world.records()) == ["sent"]
    assert (world.cli(*WRITING).code, world.cli(*WRITING, "--acknowledge").code) == (2, 0)


def test_a_closed_pipe_costs_no_receipt(world, web):
    world.skill(step("http.get", {"url": web.url}, "assert: status == 200"))
    process = world.spawn("run", "job")
    process.stdout.close()
    assert (process.wait(), process.stderr.read(), len(world.records())) == (0, "", 1)


def test_a_doubt_holds_for_the_file_however_it_is_reached(world, monkeypatch):
    path = world.skill(write("add_crash"))
    assert world.run("--allow-writes").code == 1
    (world.project / "link.skill.md").symlink_to(path)
    assert world.cli("run", "link.skill.md", "--allow-writes").code == 2
    assert "--acknowledge" in world.cli(*WRITING, "--dry-run").out
    assert "Writes are held" in world.cli("run", "job").out
    (elsewhere := world.home / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    assert world.cli("run", path, "--allow-writes").code == 2
    assert world.called == ["add_crash"]
