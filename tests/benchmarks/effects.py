"""How often a tool's name alone gives the effect that its authors declared.

    python -m tests.benchmarks.effects LABELS.tsv [SERVER...]

The file has the columns `server`, `tool` and `read_only` (true or false). Name servers to score only those.
"""

import csv
import sys
from pathlib import Path

from reelier_tui.safety.effects import judge
from reelier_tui.skill.model import Effect


def main() -> None:
    if len(sys.argv) < 2:
        print(__doc__)
        return
    path, *servers = sys.argv[1:]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if not servers or row["server"] in servers]
    reads = [row["tool"] for row in rows if row["read_only"] == "true"]
    writes = [row["tool"] for row in rows if row["read_only"] == "false"]
    missed = [tool for tool in reads if judge(tool, {}).effect is not Effect.READ]
    unsafe = [tool for tool in writes if judge(tool, {}).effect is Effect.READ]
    unknown = [tool for tool in writes if judge(tool, {}).unknown]
    found = len(reads) - len(missed)
    print(f"declared reads judged a read:   {found} of {len(reads)} ({found / max(len(reads), 1):.1%})")
    print(f"declared writes judged a read:  {len(unsafe)} of {len(writes)}: {' '.join(unsafe)}")
    print(f"declared writes left unknown:   {len(unknown)}: {' '.join(unknown)}")
    print(f"declared reads left unknown:    {' '.join(tool for tool in missed if judge(tool, {}).unknown)}")
    print(f"declared reads judged a write:  {' '.join(tool for tool in missed if not judge(tool, {}).unknown)}")


if __name__ == "__main__":
    main()
