"""A skill's run records, one a line. They are read from the end, so a long history costs nothing."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name
from reelier_tui.base.values import Json, load_json
from reelier_tui.receipts.record import FORMAT, RunRecord
from reelier_tui.receipts.state import SkillId, State, append_lines, saving

_BLOCK = 1 << 16


class History:
    def __init__(self, state: State, skill: SkillId) -> None:
        self.state = state
        self.skill = skill
        self.file = state.folder / "runs" / f"{file_name(skill.name)}.jsonl"

    def append(self, record: RunRecord) -> RunRecord:
        """Store a record, and return it with its run number."""
        from filelock import FileLock

        path = self.state.writable("runs", self.file.name)
        with saving(path), FileLock(self.state.writable("locks", self.file.name), timeout=30):
            latest = self.latest()
            before = latest.number or sum(1 for _ in self.newest_first()) if latest else 0
            record = replace(record, number=before + 1)
            append_lines(path, [record.to_json()])
        return record

    def newest_first(self) -> Iterator[RunRecord]:
        return (record for _, record in self._entries())

    def as_stored(self) -> list[dict[str, Json]]:
        """The records as raw JSON, oldest first, with any keys that other writers added."""
        return [data for data, _ in self._entries()][::-1]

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

    def _entries(self) -> Iterator[tuple[dict[str, Json], RunRecord]]:
        for line in _lines_backwards(self.file):
            try:
                data = load_json(line)
            except (ValueError, RecursionError):
                continue
            if not isinstance(data, dict) or data.get("skillPath", self.skill.path) != self.skill.path:
                continue
            try:
                yield data, RunRecord.from_json(data)
            except ReelierError as error:
                if isinstance(data.get("format"), int) and data["format"] > FORMAT:
                    raise error.at(path=self.file) from None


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
