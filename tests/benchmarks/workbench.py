"""The workbench in a real pseudo-terminal of 160x45, timed from outside: from a key to the text that it draws.

python -m tests.benchmarks.workbench [browse|replay|diff|viewer|huge]…
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.terminal import Terminal
from tests.support.world import REELIER, World, step

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""
OK = "assert: status == 200"
ROUNDS = 7
FREEZE_MS = 100
"""A longer wait for a key counts as a freeze."""


class Stage(World):
    def __init__(self, home):
        (home / "project" / ".git").mkdir(parents=True)
        super().__init__(home, home / "project", None)
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONUTF8": "1"}

    def open(self, *args, program=REELIER):
        return Terminal([*program, *args], self.env, self.project)

    def do(self, *args):
        subprocess.run([*REELIER, *args], env=self.env, cwd=self.project, stdout=subprocess.DEVNULL, check=True)


def until(screen, text, keys=""):
    began = time.perf_counter()
    if keys:
        screen.type(keys)
    screen.sees(text)
    return (time.perf_counter() - began) * 1000


def cpu(screen):
    """The program's CPU time in ms."""
    if sys.platform == "linux":
        # The clock of `clock_getcpuclockid`. psutil counts in steps of 10 ms, which is all that 10 idle seconds take.
        return time.clock_gettime(~screen.process.pid << 3 | 2) * 1000
    return sum(psutil.Process(screen.process.pid).cpu_times()[:2]) * 1000


def settle(screen):
    while True:
        before = cpu(screen)
        time.sleep(0.25)
        if cpu(screen) - before <= 2:
            return


def cpu_a_key(screen, keys, pause=0):
    """The CPU time for each key, with all that follows from it, on a screen that has settled."""
    before = cpu(screen)
    for key in keys:
        screen.type(key)
        time.sleep(pause)
    settle(screen)
    return (cpu(screen) - before) / len(keys)


def report(what, figure, most, unit="ms"):
    print(
        f"{what}: {figure:,.{2 if most < 10 else 1}f} {unit}; at most {most:,}: {'met' if figure <= most else 'MISSED'}"
    )


def browse(stage):
    for n in range(10_000):
        calls = [("get_data", {"page": n}, {"id": f"id_{n:08x}"}), ("get_echo", {"id": f"id_{n:08x}"}, "fine")]
        stage.transcript(*calls, prompt=f"Check the report for customer {n}", name=f"session{n}")
    for n in range(1000):
        steps = [step("get_echo", {"page": n, "part": part}, OK, title=f"Read part {part}") for part in range(6)]
        stage.skill(*steps, name=f"report-{n}")
    stage.do("scan")
    ours, filled, empty, ratios = [], [], [], []
    for _ in range(ROUNDS):
        with stage.open(program=[sys.executable, "-c", EMPTY_APP]) as screen:
            empty.append(until(screen, "painted"))
            bare = cpu(screen)
            screen.process.kill()
        with stage.open() as screen:
            ours.append(until(screen, "READ-ONLY"))
            ratios.append(cpu(screen) / bare)
            filled.append(ours[-1] + until(screen, "10,000 of 10,000"))
            screen.process.kill()
    ours, filled, empty = map(min, (ours, filled, empty))
    report(f"first paint in {ours:.0f} ms, an empty Textual app's in {empty:.0f} ms", ours / empty, 1.5, "times")
    print(f"  in CPU time, {statistics.median(ratios):.2f} times; all 10,000 transcripts are listed at {filled:.0f} ms")
    with stage.open() as screen, stage.open(program=[sys.executable, "-c", EMPTY_APP]) as peer:
        screen.sees("10,000 of 10,000")
        for view, key, word in (("Sessions", "1", "customer 12"), ("Skills", "2", "report-12")):
            cpu_a_key(screen, key)
            report(f"{view}, CPU for a cursor move, held down", cpu_a_key(screen, "j" * 150, 0.033), 16)
            report(f"{view}, CPU for a single cursor move", cpu_a_key(screen, "j" * 30, 0.25), 16)
            typed = cpu_a_key(screen, ("/" + word + "\x7f" * len(word)) + word + "\r", 0.15)
            report(f"{view}, CPU for a filter key", typed, 50)
        before = cpu(screen), cpu(peer)
        time.sleep(10)
        idle, floor = (cpu(screen) - before[0]) / 100, (cpu(peer) - before[1]) / 100
        peer.process.kill()
        report(f"idle, where an empty Textual app takes {floor:.2f}%", idle, 0.1, "% of a core")


def replay(stage):
    took = {}
    for count in (20, 420):
        path = stage.skill(*(step("get_echo", {"n": n}, OK) for n in range(count)), name=f"job{count}")
        with stage.open(str(path)) as screen:
            screen.sees("get_echo")
            until(screen, "PASSED", "r")
            times = []
            for number in range(2, 2 + ROUNDS):
                settle(screen)
                times.append(until(screen, f"job{count}, run {number}", "r"))
            took[count] = min(times)
    each, bare = (took[420] - took[20]) / 400, asyncio.run(bare_call(stage))
    report("20 warm steps and their receipt on screen", took[20], 150)
    report(f"a further step takes {each:.2f} ms, the bare SDK call {bare:.2f} ms", each - bare, 1, "ms more")


async def bare_call(stage):
    from mcp import Client, StdioServerParameters

    async with Client(StdioServerParameters(**stage.definition()), mode="legacy") as client:
        times = []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            for n in range(400):
                await client.call_tool("get_echo", {"n": n})
            times.append((time.perf_counter() - began) * 1000 / 400)
    return min(times)


def diff(stage):
    path = stage.skill(step("get_data", {}, OK))
    for day in range(2):
        rows = [{"id": f"row-{n}", "text": "word " * 30, "count": n + day * (n % 9 == 0)} for n in range(25_000)]
        stage.answers(get_data={"rows": rows, "total": len(rows)})
        stage.do("run", "job")
    text = json.dumps(rows)
    began = time.perf_counter()
    json.dumps([json.loads(text), json.loads(text)], indent=2)
    peer = (time.perf_counter() - began) * 1000
    with stage.open(str(path)) as screen:
        screen.sees("get_data")
        settle(screen)
        opened = until(screen, '"count"', "4")
        cpu_a_key(screen, "l")
        paged = cpu_a_key(screen, "\x04" * 60, 0.05)
    report(f"two results of {len(text) / 1e6:.1f} MB open in Diff", opened, 2000)
    print(f"  parsing and indenting both takes {peer:.0f} ms; a page down takes {paged:.1f} ms of CPU")


def viewer(stage):
    """Step 1 answers little, so that each figure of step 2 has one to stand beside."""
    rows = [{"id": f"row-{n}", "text": "word " * 29, "count": n, "by": {"name": f"u{n % 97}"}} for n in range(25_000)]
    stage.answers(get_data={"few": rows[:200]}, get_items={"many": rows})
    path = stage.skill(step("get_data", {}, OK), step("get_items", {}, OK))
    stage.do("run", "job")
    with stage.open(str(path)) as screen:
        screen.sees("few")
        settle(screen)
        for name, keys in (("40 kB", "t"), (f"{len(json.dumps(rows)) / 1e6:.1f} MB", "\x1b[ZGt")):
            report(f"CPU to open a result of {name}", cpu_a_key(screen, [keys]), 300)
            for mode, key in (("tree", "\x1b[H"), ("table", "t"), ("raw", "t")):
                shown, moved = cpu_a_key(screen, [key]), cpu_a_key(screen, "j" * 50, 0.033)
                ready = cpu_a_key(screen, "/")
                typed = [cpu_a_key(screen, key) for key in "row-199"]
                screen.sees("1 of 1", 10)
                cpu_a_key(screen, "\r")
                stepped = cpu_a_key(screen, "nN" * 2, 0.1)
                cpu_a_key(screen, ["\x1b", "\x1b[H"], 0.3)
                report(f"  {mode}, CPU for the slowest search key", max(typed), 50)
                print(
                    f"    shown in {shown:.0f} ms; a cursor move {moved:.1f} ms; the next match {stepped:.0f} ms; ",
                    end="",
                )
                print(f"its text is made once, in a thread, in {ready:.0f} ms")
            cpu_a_key(screen, "t")


def huge(stage):
    path = stage.transcript(*(("get_data", {"n": n}, {"text": "word " * 20_000}) for n in range(3000)))
    stage.do("scan")
    with stage.open() as screen:
        screen.sees("1 of 1")
        began, waits = time.perf_counter(), []
        while b"picked" not in screen.output:
            waits.append(until(screen, "clear", "/"))
            if b"picked" not in screen.output:
                waits.append(until(screen, "keys", "\r"))
        opened = time.perf_counter() - began
    size = path.stat().st_size / 1e6
    print(f"a transcript of {size:.0f} MB opens in {opened:.1f} s")
    report(f"  meanwhile a key shows in {statistics.median(waits):.0f} ms, and at worst", max(waits), FREEZE_MS)


def main(names=()):
    for part in (browse, replay, diff, viewer, huge):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                part(Stage(Path(folder).resolve()))


if __name__ == "__main__":
    main(sys.argv[1:])
