"""The list of a skill's past runs."""

from datetime import UTC, tzinfo
from itertools import islice

from reelier_tui.base.text import duration
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.wording import GLYPHS
from reelier_tui.tui.formatting.results import ROLES, run_line
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.widgets.lines import Line, Span, spread
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.unsent import unsent
from reelier_tui.workspace.verdicts import RunVerdict, run_verdicts

_RUNS_AT_A_TIME = 40
_ROOMY = 24
"""The width from which a row has its day and its duration."""


class HistoryList(Rows[RunRecord]):
    def __init__(self) -> None:
        super().__init__("history", self._row, header=_header)
        self._zone: tzinfo = UTC
        self._verdicts: dict[object, RunVerdict] = {}

    @property
    def latest(self) -> RunRecord | None:
        """The newest run that was no trial of an edit."""
        return next((record for record in self.items if not record.trial), None)

    def read(self, file: SkillFile, *, keep_place: bool) -> None:
        """List the runs as far as the cursor needs them. Without `keep_place`, it goes to the latest."""
        self._zone = file.skill.zone
        current = self.current if keep_place else None
        wanted, known = (self.index if keep_place else 0) + _RUNS_AT_A_TIME, list(self.items)
        records: list[RunRecord] = []
        for record in islice(file.history.newest_first(), wanted):
            # Records are only ever added, so those after the newest known one need not be read again.
            if known and record == known[0] and (len(known) < _RUNS_AT_A_TIME or not keep_place):
                records += known[: wanted - len(records)]
                break
            records.append(record)
        latest = next((index for index, record in enumerate(records) if not record.trial), 0)
        index = records.index(current) if current in records else latest
        self.show(records, None if keep_place and index == self.index else index, empty=[[("No runs", "dim")]])
        times = [record.ms for record in records[:10] if record.ms][::-1]
        spark = "".join("▁▂▃▄▅▆▇█"[round(ms / max(times) * 7)] for ms in times)
        self.titled("History", spark if len(times) > 4 else "")

    def forget_verdicts(self) -> None:
        self._verdicts.clear()
        self.redraw()

    def note_verdict(self, record: RunRecord, verdict: RunVerdict) -> None:
        self._verdicts[_key(record)] = verdict
        self.redraw()

    async def judge(self, file: SkillFile) -> None:
        """Find the verdicts of the runs in view. That of a run with large results is slow, so the others wait."""
        reach = max(self.size.height, 8)
        near = [record for record in self.items[max(0, self.index - reach) : self.index + reach] if record.passed]
        for record, verdict in zip(near, await in_thread(lambda: run_verdicts(file, near)), strict=True):
            self.note_verdict(record, verdict)

    def _mark(self, record: RunRecord) -> Span:
        if record.passed and (verdict := self._verdicts.get(_key(record))) is None:
            return "·", "dim"
        if record.passed and verdict and verdict.drifted:
            return "≠", ROLES["drifted"]
        if record.passed and unsent(record.steps):
            return "○", "warn"
        return GLYPHS[record.status], ROLES[record.status]

    def _row(self, record: RunRecord, width: int) -> list[Line]:
        mark, kind = self._mark(record), "trial" if record.trial else "partial" if record.partial else ""
        if width < _ROOMY:
            return [[mark, (f" {record.number:>2} ", "dim"), kind or _short_time(record)]]
        return [spread(run_line(record, self._zone, width, mark), [(kind or duration(record.ms), "dim")], width)]


def _header(width: int) -> Line:
    return spread(["   # WHEN"], ["TIME"] if width >= _ROOMY else [], width)


def _short_time(record: RunRecord) -> str:
    started = record.started.astimezone()
    return f"{started:%H:%M}" if started.date() == started.now().date() else f"{started:%d %b}"


def _key(record: RunRecord) -> object:
    return record.id, record.started
