"""What compiling costs with results of a real size, and whether it grows linearly: 2,000 calls against 200.

python -m tests.benchmarks.compile [sizes|growth|stages]… [--shape chain|loop|unrelated|pages]
"""

import argparse
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import reelier_tui.cli  # noqa: F401  (it tunes the garbage collector, as in every real run)
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import accept_all
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.parse import parse_skill
from tests.benchmarks.traces import SHAPES, write_trace
from tests.compiler.recordings import call, recording

LIMIT = 12
REELIER = shutil.which("reelier", path=Path(sys.executable).parent) or "reelier"
PARSE_SCRIPT = "import json, sys; records = [json.loads(line) for line in open(sys.argv[1], 'rb')]"


def chains(count):
    """Rounds of five calls, with every kind of origin: a list, an object, a text, the clock and none."""
    for n in range(count // 5):
        teams = [{"id": f"team_{n}x{k}00", "name": name} for k, name in enumerate(["Web", "Platform", "Ops"])]
        sha = f"{n * 7919 + 10**9:x}abc"
        yield call("list_teams", {"org": f"org-{n}"}, {"teams": teams}, "Let me find the team.")
        yield call("get_sprint", {"team_id": teams[1]["id"]}, {"sprint": {"id": 50_001 + n}})
        yield call("search_log", {"query": f"sprint:{50_001 + n} since:2026-03-06"}, f"History:\nCommit: {sha}\n")
        yield call("get_commit", {"repo": "acme/shop", "sha": sha}, {"sha": sha, "files": 3})
        yield call("add_comment", {"sha": sha, "body": f"Looked at round {n}, all fine."}, {"ok": True})


def one_list(count):
    """One long list, and a call for each of its items."""
    yield call("list_orders", {}, {"orders": [{"id": 70_001 + n, "state": "open"} for n in range(count - 1)]})
    yield from (call("get_order", {"order_id": 70_001 + n}, {"id": 70_001 + n}) for n in range(count - 1))


def timed(work, *args, **options):
    gc.collect()
    start = time.process_time()
    value = work(*args, **options)
    return time.process_time() - start, value


def measure(shape, count):
    session = recording("Review the Platform team's work", *shape(count))
    compiling, (skill, evidence, *_) = timed(compile_recording, session, name="job")
    asking, _ = timed(open_questions, parse_skill(skill.text), evidence)
    accepting, _ = timed(accept_all, skill, evidence)
    return compiling, asking, accepting


def stages(*_):
    """With tiny results, in this process."""
    for shape in (chains, one_list):
        rounds = [(measure(shape, 200), measure(shape, 2000)) for _ in range(2)]
        for index, stage in enumerate(("compile", "questions", "accept")):
            small, large = (min(times[size][index] for times in rounds) for size in (0, 1))
            verdict = f"at most {LIMIT}: {'met' if large <= LIMIT * small else 'MISSED'}"
            figures = f"200 calls {small * 1000:6.0f} ms   2,000 calls {large * 1000:6.0f} ms"
            print(f"{shape.__name__:9}{stage:10}{figures}   {large / small:4.1f} times  {verdict}")


def process(folder, *command, rounds=1):
    """The least time of a whole process in ms, and its peak memory in MB."""
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ} | {
        "HOME": str(folder.parent)
    }
    runs = []
    for _ in range(rounds):
        began = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0, command
        runs.append(((time.perf_counter() - began) * 1000, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)))
    return min(runs)


def report(work, ours, peer, theirs, most):
    verdict = "met" if ours / theirs <= most else "MISSED"
    print(f"{work}: {ours:,.0f} ms; {peer}: {theirs:,.0f} ms; {ours / theirs:.1f} times, at most {most}: {verdict}")


def compiled(home, shape, count, most_mb):
    """Compiles a trace in a new project, reports its memory and what `list` then costs, and gives both times."""
    folder, work = Path(tempfile.mkdtemp(dir=home)), f"{count:,} calls of 50 kB, {shape.__name__}"
    (folder / ".git").mkdir()
    write_trace(folder / "trace.jsonl", shape, count)
    rounds = 3 if count <= 200 else 1
    parsing, _ = process(folder, sys.executable, "-c", PARSE_SCRIPT, "trace.jsonl", rounds=rounds * 3)
    ms, mb = process(folder, REELIER, "from-session", "trace.jsonl", "--name", "job", "--force", rounds=rounds)
    print(f"from-session, {work}: {mb} MB, at most {most_mb:,}: {'met' if mb <= most_mb else 'MISSED'}")
    bare, _ = process(folder, sys.executable, "-c", "pass", rounds=5)
    for command in ("list", "check"):
        report(f"{command}, after {work}", process(folder, REELIER, command, rounds=3)[0], "bare Python", bare, 12)
    return ms, parsing


def sizes(home, shapes):
    for shape in shapes or SHAPES:
        ms, parsing = compiled(home, shape, 200, 150)
        report(f"from-session, 200 calls of 50 kB, {shape.__name__}", ms, "json on each line", parsing, 15)


def growth(home, shapes):
    """The other shapes take over a minute, so they are measured only when asked for."""
    for shape in shapes or SHAPES[-1:]:
        (small, _), (large, _) = compiled(home, shape, 200, 150), compiled(home, shape, 2000, 1000)
        report(f"from-session, 2,000 calls of 50 kB, {shape.__name__}", large, "200", small, LIMIT)


PARTS = {part.__name__: part for part in (sizes, growth, stages)}


def main(parts=(), shape=()):
    with tempfile.TemporaryDirectory() as home:
        for name in parts or PARTS:
            PARTS[name](Path(home).resolve(), [one for one in SHAPES if one.__name__ in shape])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--shape", action="append", default=[], choices=[one.__name__ for one in SHAPES])
    main(**vars(parser.parse_args()))
