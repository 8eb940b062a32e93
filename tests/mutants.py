"""Mutation testing of the safety code with mutmut. Run as `make mutants`.

With no argument it tests the mutants that have no result yet. `survivors` tests those that survived, and a module's
name, such as `gate`, all of that module's. `show` prints the change that each survivor makes, and tests nothing.
"""

import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
STAGE = ROOT / ".mutants"
SOURCES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mutmut"]["only_mutate"]
MODULES = {Path(source).stem: source.removesuffix(".py").replace("/", ".") for source in SOURCES}
KILLED = ("killed", "timeout")


def stage():
    """Copy the project without its caching decorators.

    mutmut skips a decorated function, and a cache that was filled before the fork would answer in a mutant's place.
    """
    for folder in ("reelier_tui", "tests"):
        shutil.rmtree(STAGE / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, STAGE / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy2(ROOT / "pyproject.toml", STAGE)
    for source in SOURCES:
        (STAGE / source).write_text(re.sub(r"(?m)^@(?:lru_)?cache\b.*\n", "", (ROOT / source).read_text()))
        shutil.copystat(ROOT / source, STAGE / source)


def mutmut(*arguments, **options):
    """Mutants have broken guards, so not even their imports see the real home or environment."""
    (home := STAGE / "home").mkdir(exist_ok=True)
    env = {"HOME": str(home), "PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [Path(sys.executable).with_name("mutmut"), *arguments]
    return subprocess.run(command, cwd=STAGE, env=env, check=True, text=True, **options).stdout


def results():
    """Each mutant's status, by its name."""
    lines = mutmut("results", "--all", "true", stdout=subprocess.PIPE).splitlines()
    return dict(line.strip().split(": ") for line in lines if "__mutmut_" in line)


def survivors():
    return [name for name, status in results().items() if status not in (*KILLED, "not checked")]


def print_counts():
    statuses = results()
    print(f"{'':20}{'mutants':>9}{'killed':>9}{'survived':>9}{'not run':>9}")
    for label, module in {**MODULES, "all": "reelier_tui"}.items():
        counts = Counter(status for name, status in statuses.items() if name.startswith(f"{module}."))
        killed, waiting = sum(counts[status] for status in KILLED), counts["not checked"]
        print(f"{label:20}{counts.total():9}{killed:9}{counts.total() - killed - waiting:9}{waiting:9}")


def main(choices):
    if unknown := set(choices) - {"show", "survivors", *MODULES}:
        sys.exit(f"unknown: {' '.join(sorted(unknown))}. Choose from: show survivors {' '.join(MODULES)}")
    if "show" in choices:
        for name in survivors():
            mutmut("show", name)
        return
    stage()
    names = [f"{MODULES[choice]}.*" for choice in choices if choice in MODULES]
    mutmut("run", "--max-children", "1", *names, *(survivors() if "survivors" in choices else ()))
    print_counts()


if __name__ == "__main__":
    main(sys.argv[1:])
