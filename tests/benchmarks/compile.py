"""Whether compiling grows linearly: 2,000 calls against 200. Run as `python -m tests.benchmarks.compile`."""

import gc
import time

import reelier_tui.cli  # noqa: F401  (it tunes the garbage collector, as in every real run)
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import accept_all
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import call, recording

LIMIT = 12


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


def main():
    for shape in (chains, one_list):
        rounds = [(measure(shape, 200), measure(shape, 2000)) for _ in range(3)]
        for index, stage in enumerate(("compile", "questions", "accept")):
            small, large = (min(times[size][index] for times in rounds) for size in (0, 1))
            verdict = "ok" if large <= LIMIT * small else f"OVER {LIMIT}"
            figures = f"200 calls {small * 1000:6.0f} ms   2,000 calls {large * 1000:6.0f} ms"
            print(f"{shape.__name__:9}{stage:10}{figures}   {large / small:4.1f} times  {verdict}")


if __name__ == "__main__":
    main()
