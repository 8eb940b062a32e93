"""A skill's run records, one a line. They are read from the end, so a long history costs nothing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, write_atomic
from reelier_tui.base.values import Json, dump_json, load_json, parse_json
from reelier_tui.receipts.record import FORMAT, RunRecord
from reelier_tui.receipts.register import Entry, Register
from reelier_tui.receipts.state import BY_HAND, SkillId, State, append_lines, saving

_BLOCK = 1 << 16
_MOVED = "movedTo"
"""In a stored record, where its skill's file is now. `skillPath` stays what it was at the time of the run."""


class History:
    def __init__(self, state: State, skill: SkillId, entry: Entry | None = None) -> None:
        self.state = state
        self.skill = skill
        self._entry = entry
        self.file = state.folder / "runs" / f"{file_name(skill.name)}.jsonl"

    def register(self) -> None:
        """Note the skill as it is now, so that it is known again after a move."""
        if self._entry:
            Register(self.state).put(self._entry)

    def move_to(self, other: "History") -> None:
        """Hand this skill's records to another history. They are added there before they are removed here."""
        from filelock import FileLock

        if not self.file.is_file():
            return
        with saving(self.file), ExitStack() as stack:
            for name in sorted({self.file.name, other.file.name}):
                stack.enter_context(FileLock(self.state.writable("locks", name), timeout=30))
            kept, moved = [], []
            # A record of the npm package names no file, and is found by the skill's name alone.
            own = (self.skill.path,) if other.file == self.file else (self.skill.path, None)
            for line in self.file.read_text("utf-8", "replace").split("\n"):
                if isinstance(data := parse_json(line), dict) and _path_in(data) in own:
                    moved.append(data | {_MOVED: other.skill.path})
                elif line:
                    kept.append(line)
            if other.file == self.file:
                kept += map(dump_json, moved)
            else:
                append_lines(self.state.writable("runs", other.file.name), moved)
            text = "".join(f"{line}\n" for line in kept)
            write_atomic(self.state.writable("runs", self.file.name), text, private=True)

    def append(self, record: RunRecord) -> RunRecord:
        """Store a record, and return it with its run number."""
        from filelock import FileLock

        path = self.state.writable("runs", self.file.name)
        with saving(path), FileLock(self.state.writable("locks", self.file.name), timeout=30):
            latest = self.latest()
            before = latest.number or sum(1 for _ in self.newest_first()) if latest else 0
            record = replace(record, number=before + 1)
            append_lines(path, [record.to_json()])
        with suppress(ReelierError):
            self.register()
        return record

    def newest_first(self) -> Iterator[RunRecord]:
        return (record for _, record in self._entries())

    def as_stored(self) -> list[dict[str, Json]]:
        """The records as raw JSON, oldest first, with any keys that other writers added."""
        stored = (load_json(line) for line, _ in self._entries())
        return [{key: value for key, value in data.items() if key != _MOVED} for data in stored][::-1]

    def latest(self) -> RunRecord | None:
        return next(self.newest_first(), None)

    def find(self, run: str) -> RunRecord:
        """The run with this number, or whose id starts with this text."""
        for record in self.newest_first():
            if run == str(record.number) or (len(run) >= 6 and record.id.startswith(run)):
                return record
        latest = self.latest()
        remedy = f"Its runs are numbered up to {latest.number}." if latest else "It has not run yet."
        raise ReelierError(f"{self.skill.name} has no run {run}", remedy=remedy)

    def last_success(self, now: datetime, *, backfill: bool, wrote: bool = False) -> datetime | None:
        """The clock time of the last complete, passing run before `now`.

        Runs made with `--as-of` count only for another backfill. With `wrote`, previews do not count.
        """
        for record in self.newest_first():
            reading = record.as_of or record.started
            whole = record.passed and not record.partial and (not wrote or record.wrote_what_was_due)
            if whole and reading < now and (backfill or not record.as_of):
                return reading
        return None

    def _entries(self) -> Iterator[tuple[bytes, RunRecord]]:
        # A record of the npm package names no file. It is that of the skill with its name.
        own = (self.skill.path,) if self.skill == BY_HAND else (self.skill.path, None)
        for line in _lines_backwards(self.file):
            try:
                if record := _record_in(line, own):
                    yield line, record
            except ReelierError as error:
                raise error.at(path=self.file) from None


@lru_cache(maxsize=64)
def _record_in(line: bytes, own: tuple[str | None, ...]) -> RunRecord | None:
    """A line's record, if it is sound and of a skill at one of these paths. A screen reads the newest ones often."""
    try:
        data = load_json(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict) or _path_in(data) not in own:
        return None
    try:
        return RunRecord.from_json(data)
    except ReelierError:
        if isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise
        return None


def _path_in(data: dict[str, Json]) -> Json:
    return data.get(_MOVED, data.get("skillPath"))


def _lines_backwards(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        return
    try:
        with open(path, "rb") as file:
            at, rest = file.seek(0, os.SEEK_END), b""
            while at:
                size = min(at, max(_BLOCK, len(rest)))
                at = file.seek(at - size)
                rest, *lines = (file.read(size) + rest).split(b"\n")
                yield from reversed(lines)
            yield rest
    except OSError as error:
        raise ReelierError(f"cannot read the file: {error.strerror}", path=path) from None
