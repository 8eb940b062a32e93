"""How often a tool's name alone gives the effect that its authors declared.

    python -m tests.benchmarks.effects LABELS.tsv [SERVER...]

The file has the columns `server`, `tool` and `read_only` (true or false). Name servers to score only those.
"""

import csv
import re
import sys
from pathlib import Path

from reelier_tui.safety.effects import judge
from reelier_tui.skill.model import Effect

READING_VERBS = {"get", "list", "search", "read", "find", "fetch", "describe", "show", "view", "query"}


def peer_reads(tool: str) -> bool:
    """The obvious rule: a name with a reading verb in it."""
    return not READING_VERBS.isdisjoint(re.split(r"[-_.]", tool.lower()))


def main(path: str = "", *servers: str) -> None:
    if not path:
        print(__doc__)
        return
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if not servers or row["server"] in servers]
    reads = [row["tool"] for row in rows if row["read_only"] == "true"]
    writes = [row["tool"] for row in rows if row["read_only"] == "false"]
    missed = [tool for tool in reads if judge(tool, {}).effect is not Effect.READ]
    unsafe = [tool for tool in writes if judge(tool, {}).effect is Effect.READ]
    unknown = [tool for tool in writes if judge(tool, {}).unknown]
    print(f"{'judged a read':18}{'declared reads':>22}{'declared writes':>18}")
    ours = (len(reads) - len(missed), len(unsafe))
    peers = (sum(map(peer_reads, reads)), sum(map(peer_reads, writes)))
    for name, (right, wrong) in (("Reelier", ours), ("a list of verbs", peers)):
        share = f"{right} of {len(reads)} ({right / max(len(reads), 1):.1%})"
        print(f"  {name:16}{share:>22}{f'{wrong} of {len(writes)}':>18}")
    print(f"declared writes judged a read:  {' '.join(unsafe)}")
    print(f"declared writes left unknown:   {len(unknown)}: {' '.join(unknown)}")
    print(f"declared reads left unknown:    {' '.join(tool for tool in missed if judge(tool, {}).unknown)}")
    print(f"declared reads judged a write:  {' '.join(tool for tool in missed if not judge(tool, {}).unknown)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
