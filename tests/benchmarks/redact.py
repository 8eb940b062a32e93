"""What redacting a result costs, beside parsing the same JSON, and how that grows.

python -m tests.benchmarks.redact
"""

import json
import timeit
from functools import partial

from reelier_tui.safety.secrets import Redactor


def tickets(count: int) -> str:
    ticket = {"title": "Fix the token refresh", "author": "ann", "url": "https://tracker.test/t"}
    return json.dumps([{"key": f"PLAT-{n}", "n": n, **ticket} for n in range(count)])


def seconds(work, text: str) -> float:
    repeats = max(1, 100_000 // len(text))
    return min(timeit.repeat(partial(work, text), number=repeats, repeat=3)) / repeats


def main() -> None:
    redact = Redactor(["a-secret-that-was-learned"]).text
    for count in (2, 4_000, 40_000):
        text = tickets(count)
        ours, peer = seconds(redact, text), seconds(json.loads, text)
        print(f"{len(text):>9,} bytes: {ours * 1000:8.3f} ms, {ours / peer:.1f} times json.loads")
    for unit in ("token=/", "password={{", "cookie: {", "://a:", " sk-"):
        small, large = (seconds(redact, unit * count) for count in (3_000, 30_000))
        print(f"ten times as much of {unit!r}: {large / small:.1f} times the time")


if __name__ == "__main__":
    main()
