"""Reading text files, saving files atomically, and the user's config and cache folders."""

import hashlib
import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path

from reelier_tui.base.errors import ReelierError, UnreadableFile

HOME_VARIABLE = "REELIER_HOME"
"""Names one folder to use in place of the user's config and cache folders."""

_APP = "reelier"
_ABANDONED_SECONDS = 3600


def read_text(path: Path, *, limit: int) -> str:
    """A UTF-8 file exactly as saved, BOM and line ends included."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ReelierError("this is not a regular file", path=path)
        if status.st_size > limit:
            raise ReelierError(f"the file is larger than the limit of {limit >> 20} MB", path=path)
        return path.read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ReelierError("the file is not UTF-8", path=path, line=line, remedy="Save it as UTF-8.") from None
    except OSError as error:
        raise UnreadableFile(f"cannot read the file: {error.strerror}", path=path) from None


def write_atomic(path: Path, content: str | bytes, *, private: bool = False, durable: bool = True) -> None:
    """Replace a file so that a reader, or a crash, finds the old content or the new and never a part."""
    target = path.resolve()
    scratch = target.with_name(f".reelier-{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True, mode=0o700 if private else 0o777)
        try:
            mode = 0o600 if private else 0o666
            with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if not private and target.exists():
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise ReelierError(f"cannot save the file: {error.strerror}", path=path) from None


def remove_leftovers(folder: Path) -> None:
    """Remove the temporary files of `write_atomic` that killed processes left. A recent one may still be in use."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(".reelier-") and name.endswith(".tmp"):
                with suppress(OSError):
                    if os.lstat(folder / name).st_mtime < time.time() - _ABANDONED_SECONDS:
                        os.unlink(folder / name)


def file_name(name: str) -> str:
    """Turn any name into a short file name that is safe on every system, and is not hidden."""
    safe = re.sub(r"[^\w.-]+", "-", name).strip(".-")
    if len(safe.encode()) > 120:
        safe = f"{safe[:24]}-{hashlib.sha256(safe.encode()).hexdigest()[:8]}"
    # Windows takes these for devices, whatever follows the dot.
    return f"_{safe}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe) else safe or "skill"


def config_dir() -> Path:
    return _user_dir("config")


def cache_dir() -> Path:
    return _user_dir("cache")


def _user_dir(kind: str) -> Path:
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home) / kind
    import platformdirs

    find = platformdirs.user_config_path if kind == "config" else platformdirs.user_cache_path
    return find(_APP, appauthor=False)
