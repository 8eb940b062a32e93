"""The third-party programs, installed once in a cache folder, and the environment that they run in."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

# Not under the home folder: for root, the servers run as nobody, who cannot enter it.
CACHE = Path(os.environ.get("CHORES_CACHE") or Path(tempfile.gettempdir(), f"reelier-chores-{os.getuid()}")).absolute()

CONDA = ("gitea=1.25.5", "postgresql=18.6")
PYPI = ("gitea-mcp==0.5.1", "fastmcp==2.14.7")
NPM = (
    "@modelcontextprotocol/server-postgres@0.6.2",
    "@modelcontextprotocol/server-filesystem@2026.8.31",
    "@modelcontextprotocol/server-memory@2026.8.31",
)

CONDA_BIN, PYPI_BIN, NPM_BIN = CACHE / "conda/bin", CACHE / "pypi/bin", CACHE / "npm/node_modules/.bin"


class BrokenRig(Exception):
    """The benchmark itself failed, so there is no score."""


def execute(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    if done.returncode != 0:
        raise BrokenRig(f"{command[0]} failed with exit code {done.returncode}:\n{(done.stdout + done.stderr)[-1500:]}")
    return done.stdout


def required(name):
    path = shutil.which(name)
    if path is None:
        source = "micromamba" if name == "micromamba" else "Node.js, which has node and npm"
        raise BrokenRig(f"The chores need {name}, which is not on PATH. Install {source}, and run them again.")
    return path


def environment(home):
    """All that a server or the product is given of this machine."""
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(Path(required("node")).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "DO_NOT_TRACK": "1",
    }


def _conda(folder):
    channel = ("--override-channels", "--channel", "conda-forge")
    execute(required("micromamba"), "create", "--yes", "--prefix", folder, *channel, *CONDA)


def _pypi(folder):
    execute(sys.executable, "-m", "venv", folder)
    # Isolated, or pip would leave out the packages that it finds on PYTHONPATH.
    execute(folder / "bin/python", "-I", "-m", "pip", "install", "--disable-pip-version-check", *PYPI)


def _npm(folder):
    quiet = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")
    execute(required("npm"), "install", "--prefix", folder, *quiet, *NPM)


def install(only=("conda", "npm", "pypi")):
    """Installs each of these sets of packages that is missing, or whose pins have changed."""
    required("node")
    CACHE.mkdir(0o755, parents=True, exist_ok=True)
    if CACHE.lstat().st_uid != os.getuid():
        raise BrokenRig(f"{CACHE} is not your folder. Name another in CHORES_CACHE.")
    with FileLock(CACHE / "install.lock"):
        for name, pins, installer in (("conda", CONDA, _conda), ("npm", NPM, _npm), ("pypi", PYPI, _pypi)):
            folder, wanted = CACHE / name, " ".join(pins)
            stamp = folder / "pins.txt"
            if name in only and (not stamp.exists() or stamp.read_text() != wanted):
                print(f"Installing {wanted} in {folder}", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                installer(folder)
                stamp.write_text(wanted)
