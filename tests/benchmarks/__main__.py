"""Every benchmark in turn, each in a process of its own and a scratch home: `make bench`."""

import os
import subprocess
import sys
import tempfile

for name in sys.argv[1:] or ("commands", "loops", "workbench", "scan", "compile", "diff", "redact", "tomorrow"):
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"], "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], env=env, check=True)
