"""The journal of a writing run. Each write is on disk before it is sent, so a killed run still gets its record."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import parse_json
from reelier_tui.receipts.history import History
from reelier_tui.receipts.record import RunRecord, Status, StepRecord, Write
from reelier_tui.receipts.state import append_lines, saving

if TYPE_CHECKING:
    from filelock import BaseFileLock

_NAMED_STEPS = 3


class Journal:
    """A file whose first line is the record of a run that died at once; each later line replaces one step.

    A line with `item` instead says that this item of a looped write is about to go, and that those before it went.
    """

    def __init__(self, history: History, own: History | None = None) -> None:
        """`own` is the history in the project that holds the skill's file, so that runs from any folder share it."""
        self._history = history
        self._own = own or history
        self._state = self._own.state
        self._key = self._own.skill.key
        self._file = self._state.folder / "writes" / f"{self._key}.jsonl"
        self._doubt = self._file.with_suffix(".doubt")
        self._lock: BaseFileLock | None = None

    @property
    def is_open(self) -> bool:
        return self._lock is not None

    def open(self, if_killed: RunRecord) -> None:
        """Take the skill's write lock and start the journal. Raises ReelierError if the skill may not write."""
        if not self._take(wait=0.3):
            raise ReelierError("another run of this skill is writing", remedy="Wait for it to end.")
        try:
            self._recover()
            if doubt := self.doubt():
                raise ReelierError(doubt, remedy="Look at what it writes to, then run with --acknowledge.")
            self._own.register()
            append_lines(self._state.writable("writes", self._file.name), [if_killed.to_json()])
        except BaseException:
            self._release()
            raise

    def note(self, steps: Iterable[StepRecord]) -> None:
        append_lines(self._file, [step.to_json() for step in steps])

    def note_item(self, n: int, index: int) -> None:
        append_lines(self._file, [{"n": n, "item": index}])

    def finish(self, record: RunRecord) -> RunRecord:
        """Add the record to the history, whether or not the run wrote."""
        try:
            record = self._history.append(record)
            if self.is_open:
                self._settle(record)
            return record
        finally:
            self._release()

    def recover(self) -> None:
        """Give a killed run its record, unless the journal's run is still alive."""
        if self._file.exists() and not self.is_open and self._take(wait=0):
            try:
                self._recover()
            finally:
                self._release()

    def doubt(self) -> str:
        """Why the skill may not write until a person has looked. Empty if it may."""
        if not self._doubt.exists():
            return ""
        data = self._state.load("writes", self._doubt.name)
        return str(data.get("text")) if isinstance(data, dict) else "an earlier write may have happened"

    def acknowledge(self) -> None:
        self.recover()
        with saving(self._doubt):
            self._doubt.unlink(missing_ok=True)

    def _recover(self) -> None:
        if not self._file.exists():
            return
        with saving(self._file):
            head, *lines = [parse_json(line.decode(errors="replace")) for line in self._file.read_bytes().split(b"\n")]
        if not isinstance(head, dict):
            # The run died before its first line was whole, so before any write.
            self._file.unlink()
            return
        record = RunRecord.from_json(head)
        steps = {step.n: step for step in record.steps}
        reached: dict[int, int] = {}
        for line in (line for line in lines if isinstance(line, dict)):
            if "item" in line:
                reached[line["n"]] = line["item"]
            else:
                steps[line["n"]] = StepRecord.from_json(line)
                reached.pop(line["n"], None)
        steps.update((n, _at_item(steps[n], index)) for n, index in reached.items())
        history = self._own
        stored = next((known for known in history.newest_first() if known.id == record.id), None)
        self._settle(stored or history.append(replace(record, steps=tuple(steps.values()), path=history.skill.path)))

    def _settle(self, record: RunRecord) -> None:
        if text := _doubt_in(record):
            self._state.save({"format": 1, "text": text}, "writes", self._doubt.name)
        with suppress(OSError):
            self._file.unlink()

    def _take(self, wait: float) -> bool:
        lock = self._state.take_write_lock(self._own.skill, wait)
        self._lock = lock or self._lock
        return lock is not None

    def _release(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None


def _at_item(step: StepRecord, index: int) -> StepRecord:
    sent = (item._replace(write=Write.SENT) for item in step.item_writes[:index])
    going = step.item_writes[index]._replace(write=Write.MAY_HAVE_HAPPENED)
    return replace(step, item_writes=(*sent, going, *step.item_writes[index + 1 :]))


def _doubt_in(record: RunRecord) -> str:
    """Why the next run may not write until a person has looked at this one. Empty if it may."""
    for step in record.steps:
        if step.write is Write.MAY_HAVE_HAPPENED:
            item = next((f" for {one.item}" for one in step.item_writes if one.write is Write.MAY_HAVE_HAPPENED), "")
            return f"the write of step {step.n} ({step.tool}){item} in run {record.number} may have happened"
    sent = [step for step in record.steps if step.write is Write.SENT]
    if record.passed or not sent:
        return ""
    ended = "was cut off" if record.status is Status.ABORTED else "failed"
    steps = [f"step {step.n} ({step.tool}) sent {_writes_of(step)}" for step in sent[:_NAMED_STEPS]]
    more = f", and {plural(len(sent) - _NAMED_STEPS, 'more step')} wrote" if sent[_NAMED_STEPS:] else ""
    return f"run {record.number} {ended} after {' and '.join(steps)}{more}"


def _writes_of(step: StepRecord) -> str:
    items = [item.item for item in step.item_writes if item.write is Write.SENT]
    if not items:
        return "its write"
    return f"{plural(len(items), 'write')}, {'the last ' if items[1:] else ''}for {items[-1]}"
