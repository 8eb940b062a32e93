"""Time from two large results to the verdict and the rows of the diff view.

The peer is what any structural diff must do at least: parse both texts and print them indented. For plain text
it is finding which lines only one side has.
"""

import gc
import json
import random
import time

import reelier_tui.cli  # noqa: F401  (it tunes the garbage collector, as in every real run)
from reelier_tui.drift.baseline import Baseline, Observed
from reelier_tui.drift.rows import diff_rows
from reelier_tui.drift.verdict import compare
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result

LIMIT = 12
SKILL = parse_skill(
    "---\nname: big\ndescription: A large result\n---\n## Steps\n"
    "### Step 1 — Export\n- intent: Export\n- action: export {}\n- effect: read\n"
)


def records(size, seed):
    dice = random.Random(seed)
    return [
        {
            "id": f"T-{n}",
            "title": f"Ticket {dice.getrandbits(64):x}",
            "points": dice.randrange(1000),
            "owner": {"name": f"user {dice.randrange(1000)}", "active": dice.random() < 0.5},
            "labels": [f"label {dice.randrange(50)}" for _ in range(3)],
        }
        for n in range(size // 158)
    ]


def one_change(size):
    before, after = records(size, 1), records(size, 1)
    after[-5]["points"] = "many"
    return json.dumps(before), json.dumps(after)


def all_changed(size):
    after = records(size, 2)
    random.Random(3).shuffle(after)
    return json.dumps(records(size, 1)), json.dumps(after)


def one_break_among_changes(size):
    after = records(size, 2)
    after[-5]["owner"]["active"] = "yes"
    return json.dumps(records(size, 1)), json.dumps(after)


def numbers(size):
    return [json.dumps(random.Random(seed).choices(range(1000), k=size // 5)) for seed in (1, 2)]


def large_map(size):
    return [json.dumps({f"id-{seed}-{n:08}": {"n": n % 10} for n in range(size // 27)}) for seed in (1, 2)]


def log_lines(size):
    lines = [f"2026-01-01 worker {n % 7} finished job {n:09} in time" for n in range(size // 51)]
    return "\n".join(lines), "\n".join(line + "!" * (n % 3 == 0) for n, line in enumerate(lines) if n % 10)


CASES = {
    "records, one change": one_change,
    "records, all changed and shuffled": all_changed,
    "records, all changed, last retyped": one_break_among_changes,
    "a list of numbers, all changed": numbers,
    "a map by id, all new": large_map,
    "text, a third changed": log_lines,
}


def seconds(work):
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def opening(before, after):
    """The work to time."""
    baseline = Baseline.of(SKILL, {1: Observed("passed", Result(200, before))}, source="run 1", at=None)

    def open_diff():
        # New ones each time, since a result keeps what it has parsed.
        old, new = Result(200, before), Result(200, after)
        (step,) = compare(SKILL, baseline, {1: Observed("passed", new)}).steps
        assert diff_rows(old, new, drifted=step.paths)

    return open_diff


def peer(before, after):
    if before.startswith(("[", "{")):
        return lambda: [json.dumps(json.loads(text), indent=2) for text in (before, after)]
    return lambda: set(before.splitlines()) ^ set(after.splitlines())


def main():
    print(f"{'CPU seconds, best of 3':36}{'0.5 MB':>8}{'5 MB':>8}{'growth':>8}{'peer':>8}{'growth':>8}{'÷ peer':>8}")
    for name, make in CASES.items():
        sizes = make(500_000), make(5_000_000)
        works = [way(*texts) for way in (opening, peer) for texts in sizes]
        # In turns, so that a busy moment on the machine weighs on all alike.
        rounds = [[seconds(work) for work in works] for _ in range(3)]
        small, large, small_peer, large_peer = map(min, zip(*rounds, strict=True))
        verdict = "ok" if large <= LIMIT * small else f"OVER {LIMIT}"
        beside = f"{large_peer:8.2f}{large_peer / small_peer:7.1f}×{large / large_peer:8.2f}"
        print(f"{name:36}{small:8.2f}{large:8.2f}{large / small:7.1f}×{beside}  {verdict}")


if __name__ == "__main__":
    main()
