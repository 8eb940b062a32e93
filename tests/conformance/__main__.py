"""Runs the scenarios that each revision requires. Usage: python -m tests.conformance NPM_PREFIX [PART_OF_NAME…]"""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from tests.conformance.bridge import Bridge

HERE = Path(__file__).resolve().parent
SUITE = Path(sys.argv[1]).resolve() / "node_modules/@modelcontextprotocol/conformance"
REVISIONS = ("2025-11-25", "2026-07-28")
OUTSIDE = "it names a host that is not on loopback"
NO_PERSON = "it needs answers to elicitation, which a replay does not declare"
LEFT_OUT = {
    "elicitation-sep1034-client-defaults": NO_PERSON,
    "sep-2322-client-request-state": NO_PERSON,
    "auth/basic-cimd": OUTSIDE,
    "auth/resource-mismatch": OUTSIDE,
    "auth/iss-wrong-issuer": OUTSIDE,
    "auth/iss-unexpected": OUTSIDE,
    "auth/metadata-issuer-mismatch": OUTSIDE,
    "dns-rebinding-protection": "the proxy listens on no port",
    "server-sse-multiple-streams": "the proxy listens on no port",
}


def run(side, revision, scenario):
    with tempfile.TemporaryDirectory() as home:
        where = {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": home}}
        node = ["node", "--require", HERE / "loopback.cjs", SUITE / "dist/index.js"]

        def suite(*args):
            command = [*node, *args, "--scenario", scenario, "--spec-version", revision, "--timeout", "90000"]
            return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **where)

        if side == "client":
            return suite("client", "--command", shlex.join([sys.executable, str(HERE / "client.py")]))
        server = shlex.join([sys.executable, str(HERE / "server.py"), revision])
        proxy = [sys.executable, "-m", "reelier_tui", "mcp", "--record", "suite", "--wrap", server]
        with Bridge(proxy, revision >= "2026", stderr=subprocess.DEVNULL, **where) as bridge:
            return suite("server", "--url", f"{bridge.url}/mcp")


def check(side, revision, words):
    """Run one side's scenarios of one revision, and return whether all passed."""
    required = yaml.safe_load((SUITE / f"requirements/{revision}.yaml").read_text())
    names = required["client" if side == "client" else "server"]
    names = [name for name in names if all(word in f"{side} {revision} {name}" for word in words)]
    applying = [name for name in names if name not in LEFT_OUT]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ran = dict(zip(applying, pool.map(lambda name: run(side, revision, name), applying), strict=True))
    failed = [name for name in applying if ran[name].returncode or " 0 failed" not in ran[name].stdout]
    for name in failed:
        print(f"FAILED {side} {revision} {name}\n{ran[name].stdout}")
    if names:
        print(f"{side} {revision}: {len(applying) - len(failed)} of {len(applying)} passed", flush=True)
    for name in sorted(LEFT_OUT.keys() & names):
        print(f"  left out: {name}, because {LEFT_OUT[name]}")
    return not failed


passed = [check(side, revision, sys.argv[2:]) for side in ("client", "proxy") for revision in REVISIONS]
sys.exit(0 if all(passed) else 1)
