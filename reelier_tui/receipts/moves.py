"""Carries what the state folder keeps of a skill over to its new path or name."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reelier_tui.receipts.history import History
from reelier_tui.receipts.register import Entry, Register
from reelier_tui.receipts.state import SkillId, State, saving

_NOT_BY_KEY = ("runs", "locks")


def move_state(state: State, old: Entry, new: Entry, copies: Sequence[SkillId] = ()) -> bool:
    """Give `new` all that was kept of `old`, and `copies` its doubt. False if a run of `old` is writing."""
    with saving(state.folder), write_lock(state, old.id) as held:
        if not held:
            return False
        register = Register(state)
        if old not in register.entries():
            # Another process has just done it.
            return True
        for copy in copies:
            copy_doubt(state, old.id, copy)
        if old.id.key != new.id.key:
            _rename_files(state, old.id.key, new.id.key)
        History(state, old.id).move_to(History(state, new.id))
        register.put(new, replacing=old)
    return True


@contextmanager
def write_lock(state: State, skill: SkillId) -> Iterator[bool]:
    """Keep the skill from writing. It gives False if a run of it is writing now."""
    lock = state.take_write_lock(skill, wait=0.3)
    try:
        yield lock is not None
    finally:
        if lock:
            lock.release()


def hand_over(state: State, old: SkillId, new: SkillId, entry: Entry | None = None) -> None:
    """Move all that is kept under a path, whether or not its skill has run. `entry` is that skill in its new place."""
    register = Register(state)
    known = [one for one in register.entries() if one.id.path == old.path]
    if old.key != new.key:
        with saving(state.folder):
            _rename_files(state, old.key, new.key)
    History(state, old).move_to(History(state, new))
    for one in known:
        if one.id == old:
            register.put(entry or one._replace(id=new), replacing=one)
        else:
            # The file once had another name, or is too broken to tell its own.
            moved = one._replace(id=one.id._replace(path=new.path))
            History(state, one.id).move_to(History(state, moved.id))
            register.put(moved, replacing=one)


def copy_doubt(state: State, old: SkillId, new: SkillId) -> None:
    """Hold the writes of `new` for the same reason as those of `old`, if there is one."""
    with saving(state.folder):
        for kept in (state.folder / "writes").glob(f"{old.key}.*"):
            shutil.copyfile(kept, state.writable("writes", new.key + kept.suffix))


def _rename_files(state: State, old: str, new: str) -> None:
    for folder in state.folder.iterdir():
        if folder.name in _NOT_BY_KEY or folder.is_symlink() or not folder.is_dir():
            continue
        for name in (name for name in os.listdir(folder) if name.startswith(old)):
            source, target = folder / name, state.writable(folder.name, new + name.removeprefix(old))
            if target.is_dir():
                shutil.rmtree(target)
            source.replace(target)
