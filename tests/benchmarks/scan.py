"""`reelier scan` against `json.loads` on every line, each as a whole process; then one very large transcript.

python -m tests.benchmarks.scan [FILES]
"""

import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.transcripts import builders
from tests.transcripts.builders import Step

ROUNDS = 3
SIZE = 1_000_000
MCP_SHARE = 0.05
WORDS = ("def", "return", "self", "value", "import", "the", "for", "if", "None", "result", "path", "config", "error")

PEER = """
import json, pathlib
for path in pathlib.Path.home().rglob("*.jsonl"):
    for line in open(path, "rb"):
        json.loads(line)
"""
SCAN = "from reelier_tui.cli.main import main; main(['scan', '--json'])"
ONE_CORE = (
    "import os\nif hasattr(os, 'sched_setaffinity'): os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n" + SCAN
)
"""A first scan shares its files among the cores, but only on Linux."""
OPEN = """
import sys, threading, time
import reelier_tui.cli  # for the settings of the garbage collector that the workbench runs with
from reelier_tui.transcripts.read import read_transcript
reader = threading.Thread(target=lambda: globals().update(recording=read_transcript(sys.argv[1])))
longest, last = 0, time.perf_counter()
reader.start()
while reader.is_alive():
    time.sleep(0.005)
    longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
print(len(recording.calls), round(longest * 1000))
"""


def source_code(dice, lines):
    """Text with the quotes, newlines and indentation of what agents read."""
    rows = (f'{n:6}\t    {" ".join(dice.choices(WORDS, k=6))}("{dice.choice(WORDS)}")' for n in range(lines))
    return "\n".join(rows)


def script(dice, build, size):
    """Shell output of 0.1 to 12 kB, with MCP calls of about 1 kB mixed in until they are their share of the bytes."""
    outputs = [source_code(dice, lines) for lines in (2, 5, 10, 20, 40, 80, 200)]
    items, total, mcp = [], 0, 0
    while total < size:
        if len(items) % 20 == 0:
            items.append(" ".join(dice.choices(WORDS, k=25)))
        said = " ".join(dice.choices(WORDS, k=20))
        if is_mcp := mcp < total * MCP_SHARE:
            tickets = [{"id": f"T-{dice.randrange(10**6)}", "title": said[:60], "open": True} for _ in range(8)]
            items.append(Step("tracker", "search", {"query": said[:30], "limit": 8}, json.dumps(tickets), said=said))
        else:
            items.append(Step(None, "shell", {"command": said[:40]}, dice.choice(outputs), said=said))
        lines = [builders.line(record) for record in build(items[-1:]) if "<env" not in str(record)[:200]]
        total += sum(map(len, lines))
        mcp += sum(len(line) for line in lines if "tracker" in line or "T-" in line) if is_mcp else 0
    return items


def watch_memory(process, ended, peaks):
    while not ended.wait(0.04):
        with contextlib.suppress(psutil.Error):
            peaks.append(sum(each.memory_info().rss for each in [process, *process.children()]))


def run(home, code, *args, watched=False):
    """Seconds, the peak memory in MB of the process and its children, and its output. Watching memory costs time."""
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env = kept | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
    with tempfile.TemporaryFile() as output:
        start, ended, peaks = time.perf_counter(), threading.Event(), [0]
        process = subprocess.Popen([sys.executable, "-c", code, *args], env=env, cwd=home, stdout=output)
        if watched:
            threading.Thread(target=watch_memory, args=(psutil.Process(process.pid), ended, peaks)).start()
        process.wait()
        seconds, peak = time.perf_counter() - start, max(peaks)
        ended.set()
        output.seek(0)
        return seconds, peak / 1e6, output.read()


def forget(home):
    for index in home.rglob("index.json"):
        index.unlink()


def many_transcripts(home, count):
    dice, expected = random.Random(1), 0
    scripts = {
        agent: [script(dice, builders.FORMATS[agent][0], SIZE) for _ in range(5)] for agent in ("claude-code", "codex")
    }
    for n in range(count):
        agent = "codex" if n % 4 == 3 else "claude-code"
        items = scripts[agent][n % 5]
        builders.record(home, agent, [f"Task {n}", *items], f"s{n}")
        expected += sum(isinstance(item, Step) and item.server is not None for item in items)
    rounds = []
    for _ in range(ROUNDS):
        forget(home)
        alone = run(home, ONE_CORE)
        forget(home)
        rounds.append([alone, *(run(home, code) for code in (PEER, SCAN, SCAN))])
    alone, peer, first, second = (min(runs) for runs in zip(*rounds, strict=True))
    for _, _, output in (alone, first, second):
        assert sum(session["replayable"] for session in json.loads(output)["sessions"]) == expected
    size = sum(path.stat().st_size for path in home.rglob("*.jsonl")) / 1e6
    print(f"{count} transcripts, {size:.0f} MB, {expected:,} MCP calls; the best of {ROUNDS} runs")
    print(f"  json.loads on every line  {peer[0] * 1000:6.0f} ms")
    for name, (seconds, _, _), least in (
        ("first scan", first, 6),
        ("first scan, on one core", alone, 0),
        ("second scan", second, 15),
    ):
        verdict = f"; at least {least}: {'met' if peer[0] / seconds >= least else 'MISSED'}" if least else ""
        print(f"  {name:24}  {seconds * 1000:6.0f} ms  {peer[0] / seconds:4.1f} times faster{verdict}")
    forget(home)
    peak = run(home, SCAN, watched=True)[1]
    print(f"  a first scan's memory     {peak:6.0f} MB; at most 150: {'met' if peak <= 150 else 'MISSED'}")


def large_index(home):
    for n in range(10_000):
        builders.record(home, "claude-code", [f"Task {n} " * 40, Step("tracker", "search")], f"s{n}")
    run(home, SCAN)
    print(f"10,000 transcripts, all in the index: {min(run(home, SCAN) for _ in range(ROUNDS))[0] * 1000:.0f} ms")


def large_transcript(home):
    path = builders.record(home, "claude-code", script(random.Random(2), builders.claude_code, SIZE) * 300)
    seconds, peak, output = run(home, OPEN, path, watched=True)
    calls, pause = map(int, output.split())
    print(f"One transcript of {os.path.getsize(path) / 1e6:.0f} MB with {calls:,} calls, read in a thread")
    print(f"  {seconds:.1f} s, {peak:.0f} MB; the main thread waited {pause} ms at most")


def main(count=500):
    for measure in (lambda home: many_transcripts(home, count), large_index, large_transcript):
        with tempfile.TemporaryDirectory() as home:
            measure(Path(home))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
