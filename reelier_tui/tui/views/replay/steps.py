"""The table of a run's steps, in which a looped or paged step opens into its calls."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from reelier_tui.base.text import duration, plural
from reelier_tui.receipts.record import Outcome, SkipCause, StepRecord
from reelier_tui.receipts.wording import GLYPHS
from reelier_tui.tui.activity import Activity
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.replay.calls import WAITING
from reelier_tui.tui.views.replay.live import LiveStep
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.widgets.lines import Line, Span, cells, distinct, fit, plain
from reelier_tui.tui.widgets.rows import Rows

_LEAD = 5
"""The width of a row's symbol and number."""
_TIME = 7
_LEAST_BAR = 3


class Row(NamedTuple):
    n: int
    call: int | None = None
    """The index of one of the step's calls. None is the step itself."""


class _Columns(NamedTuple):
    title: int
    tool: int
    calls: int
    bar: int
    titles: dict[int, str]
    tools: dict[int, str]


class StepList(Rows[Row]):
    def __init__(self, activity: Activity) -> None:
        super().__init__("steps", self._row, header=self._header)
        self._activity = activity
        self._run: Run | None = None
        self._open: set[int] = set()
        self._columns: dict[int, _Columns] = {}

    def show_run(self, run: Run | None, wanted: Callable[[str], bool], empty: Sequence[Line]) -> None:
        """List the steps whose title or tool is wanted. The cursor keeps its row."""
        if not (run and self._run and run.file.path == self._run.file.path):
            self._open.clear()
        self._run, self._columns, here = run, {}, self.current
        rows: list[Row] = []
        for n, name in run.names.items() if run else ():
            if run and wanted(" ".join(name)):
                opened = len(run.calls(n)) if n in self._open and self.can_open(n) else 0
                rows += [Row(n), *(Row(n, call) for call in range(opened))]
        self.show(rows, empty=empty)
        if here and here != self.current:
            self.go_to(here if here in rows else Row(here.n))

    def go_to(self, row: Row) -> None:
        if row in self.items:
            self.place(self.items.index(row))

    def can_open(self, n: int) -> bool:
        return bool(self._run and self._run.calls(n).are_repeated)

    def is_open(self, n: int) -> bool:
        return n in self._open

    def set_open(self, n: int, is_open: bool) -> None:
        """It shows at the next `show_run`."""
        self._open = self._open | {n} if is_open else self._open - {n}

    def _header(self, width: int) -> Line:
        columns = self._laid(width)
        names = [*fit(["STEP"], columns.title), *fit(["TOOL"], columns.tool), *fit(["CALLS"], columns.calls)]
        return [" " * _LEAD, *names, f"{'TIME':>{_TIME}}"]

    def _row(self, row: Row, width: int) -> list[Line]:
        run, n, columns = self._run, row.n, self._laid(width)
        assert run
        if row.call is not None:
            return [self._call(run, n, row.call)]
        role = "" if n == run.at or (n in run.steps and run.steps[n].outcome is not Outcome.SKIPPED) else "dim"
        left = [self._mark(run, n), (f" {n:>2} ", "dim"), *fit([(columns.titles[n], role)], columns.title)]
        left += [*fit([(columns.tools[n], "dim")], columns.tool), *fit(self._repeats(run, n), columns.calls)]
        return [[*left, *_timing(run, n, columns.bar)]]

    def _mark(self, run: Run, n: int) -> Span:
        if (step := run.steps.get(n)) is None:
            return ("·", "dim") if n != run.at else (self._activity.spinner, "info") if run.live else ("‖", "warn")
        return "≠" if n in run.drifts else GLYPHS[step.outcome], _role(run, step)

    def _repeats(self, run: Run, n: int) -> list[Span]:
        text = _live_repeats(run.live) if run.live and run.live.n == n else _repeats(run.steps.get(n))
        handle = ("− " if n in self._open else "+ ") if text and self.can_open(n) else ""
        return [(handle, "dim"), (text, "info")]

    def _call(self, run: Run, n: int, index: int) -> Line:
        if index >= len(calls := run.calls(n)):
            return []
        exchange, state = calls[index]
        mark = (self._activity.spinner if state is WAITING else state.glyph, state.role)
        digits = len(str(len(calls)))
        place = f"page {exchange.page:<{digits}}" if exchange.page else f"{index + 1:>{digits}}"
        status = str(exchange.result.status or "") if exchange.result else ""
        said = status if status and state.text in ("answered", "failed") else state.text
        return [" " * _LEAD, mark, (f" {place}  ", "dim"), (f"{said}  ", state.role or "dim"), *calls.difference(index)]

    def _laid(self, width: int) -> _Columns:
        """Each column is as wide as its content. Titles and tools share what is left, and the bar takes the rest."""
        if width not in self._columns and (run := self._run):
            titles, tools = [name.title for name in run.names.values()], [name.tool for name in run.names.values()]
            counts = max((sum(len(text) for text, _ in self._repeats(run, n)) for n in run.names), default=0)
            calls = max(counts, len("CALLS")) + 1 if counts else 0
            room = max(12, width - _LEAD - calls - _TIME - 1 - _LEAST_BAR)
            title, tool = (max(map(cells, ["STEP", *texts])) + 2 for texts in (titles, tools))
            tool = min(tool, max(room // 3, room - title))
            title = min(title, room - tool)
            shown = _cut_titles(tuple(titles), title - 2), distinct(tools, tool - 2)
            cut = [dict(zip(run.names, texts, strict=True)) for texts in shown]
            bar = max(0, width - _LEAD - title - tool - calls - _TIME - 1)
            self._columns[width] = _Columns(title, tool, calls, bar, *cut)
        return self._columns[width]


@lru_cache(maxsize=4)
def _cut_titles(titles: tuple[str, ...], width: int) -> list[str]:
    """Prose is cut at its end. Titles that would then look alike keep what tells them apart."""
    cut = {title: plain(fit([title], width)).rstrip() for title in titles}
    alike = Counter(cut.values())
    apart = distinct(titles, width)
    return [cut[title] if alike[cut[title]] == 1 else other for title, other in zip(titles, apart, strict=True)]


def _role(run: Run, step: StepRecord) -> str:
    """A step that passed is green only once it is known not to have drifted."""
    if step.n in run.drifts:
        return ROLES["drifted"]
    return "dim" if step.outcome is Outcome.PASSED and run.verdict is None else ROLES[step.outcome]


def _timing(run: Run, n: int, bar: int) -> Line:
    """A step's time and its bar, or why it has none."""
    if run.live and run.live.n == n:
        expected = next((step.ms for step in run.before.steps if step.n == n), 0) if run.before else 0
        filled = round(run.live.fraction(expected) * bar)
        return [f"{_time(run.live.ms)} ", ("━" * filled, "info"), ("─" * (bar - filled), "dim")]
    if (step := run.steps.get(n)) is None:
        return [(" paused" if n == run.at else " undecided" if run.undecided(n) else "", "warn")]
    if step.outcome is Outcome.SKIPPED:
        if step in run.withheld:
            return [(" not sent", "warn"), (f": {step.reason}" if bar > 30 else "", "dim")]
        if step.skip == SkipCause.WHEN:
            return [(" condition not met" if bar > 9 else " not due", "dim")]
        return [(f" skipped: {step.reason}" if bar > 30 else " skipped", "dim")]
    # Steps end in order, and one that was skipped has no time.
    last = next((one for one in reversed(run.steps.values()) if one.outcome is not Outcome.SKIPPED), step)
    whole = run.record.ms if run.record else last.offset_ms + last.ms + (run.live.ms if run.live else 0)
    start = min(bar - 1, int(step.offset_ms / (whole or 1) * bar))
    length = min(bar - start, max(1, round(step.ms / (whole or 1) * bar)))
    return [(_time(step.ms), "dim"), " " * (start + 1), ("━" * length, _role(run, step))]


def _time(ms: float) -> str:
    return f"{duration(ms) if ms < 60_000 else f'{ms // 60_000:.0f}:{ms // 1000 % 60:02.0f}':>{_TIME}}"


def _repeats(step: StepRecord | None) -> str:
    if step is None:
        return ""
    items = "" if step.items is None else f"×{step.items:,}"
    if step.items and step.items_sent is not None and step.items_sent < step.items:
        items = f"×{step.items_sent:,} of {step.items:,}"
    made = [items, "" if step.pages is None else plural(step.pages, "page")]
    return ", ".join(filter(None, made)) or (f"↻{step.attempts}" if step.attempts > 1 else "")


def _live_repeats(step: LiveStep) -> str:
    items = "" if step.total is None else f"{len(step.finished):>{len(str(step.total))}}/{step.total}"
    return ", ".join(filter(None, [items, plural(len(step.pages), "page") if step.pages else ""]))
