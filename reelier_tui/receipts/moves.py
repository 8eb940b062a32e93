"""Carries what the state folder keeps of a skill over to its new path or name."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack

from reelier_tui.receipts.history import History
from reelier_tui.receipts.register import Entry, Register
from reelier_tui.receipts.state import SkillId, State, saving

_NOT_BY_KEY = ("runs", "locks")


def move_state(state: State, old: Entry, new: Entry, copies: Sequence[SkillId] = ()) -> bool:
    """Give `new` all that was kept of `old`, and `copies` its doubt. False if a run of `old` is writing."""
    from filelock import FileLock, Timeout

    with saving(state.folder), ExitStack() as stack:
        try:
            stack.enter_context(FileLock(state.writable("locks", f"{old.id.key}.write"), timeout=0.3))
        except Timeout:
            return False
        register = Register(state)
        if old not in register.entries():
            # Another process has just done it.
            return True
        for kept in (state.folder / "writes").glob(f"{old.id.key}.*"):
            for copy in copies:
                shutil.copyfile(kept, state.writable("writes", copy.key + kept.suffix))
        if old.id.key != new.id.key:
            _rename_files(state, old.id.key, new.id.key)
        History(state, old.id).move_to(History(state, new.id))
        register.put(new, replacing=old)
    return True


def _rename_files(state: State, old: str, new: str) -> None:
    for folder in state.folder.iterdir():
        if folder.name in _NOT_BY_KEY or folder.is_symlink() or not folder.is_dir():
            continue
        for name in (name for name in os.listdir(folder) if name.startswith(old)):
            source, target = folder / name, state.writable(folder.name, new + name.removeprefix(old))
            if target.is_dir():
                shutil.rmtree(target)
            source.replace(target)
