"""Opening a file in the user's editor."""

import os
import shlex
import subprocess
from pathlib import Path

from textual.app import App, SuspendNotSupported

from reelier_tui.base.errors import ReelierError


def open_in_editor(app: App[None], path: Path, line: int | None) -> None:
    """Suspend the app while the editor runs, with its cursor on the line if it is an editor that we know."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        command = shlex.split(editor, posix=os.name != "nt")
        with app.suspend():
            # Raising inside would leave the terminal suspended.
            problem = _run([*command, *_at_line(Path(command[0]).stem, path, line or 1)])
    except (ValueError, IndexError, SuspendNotSupported) as error:
        problem = str(error)
    if problem:
        raise ReelierError(f"cannot run the editor {editor}: {problem}", remedy="Set $EDITOR.")


def _at_line(program: str, path: Path, line: int) -> list[str]:
    if program in ("code", "codium", "cursor", "windsurf"):
        return ["--goto", f"{path}:{line}"]
    if program in ("subl", "zed", "hx"):
        return [f"{path}:{line}"]
    return [f"+{line}", str(path)] if program in ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak") else [str(path)]


def _run(command: list[str]) -> str:
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return error.strerror or str(error)
    return ""
