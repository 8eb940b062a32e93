"""A run as the Replay view draws it: live, or reopened from its receipt."""

from collections import deque
from dataclasses import dataclass, field
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.markdown import cell_text
from reelier_tui.base.text import duration, one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Bodies, Exchange, StepBodies
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, StepRecord
from reelier_tui.receipts.wording import GLYPHS, counts, remarks, status_text, step_remarks
from reelier_tui.replay import events
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Element
from reelier_tui.tui.formatting import results
from reelier_tui.tui.formatting.results import ROLES, heading, value_lines
from reelier_tui.tui.views.replay import calls
from reelier_tui.tui.widgets.lines import Line, cells, fit, spread
from reelier_tui.tui.widgets.rows import code
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import LAST_RESULT, Table, outputs_of, tables

TABS = ("Checks", "Request", "Response", "Server log", "Output")

_MOST_ROWS = 5000
_MOST_RECENT = 30
_MOST_BESIDE_CHECKS = 20_000
"""The longest response that the Checks tab shows. A longer one is only in the Response tab."""


@dataclass
class Run:
    file: SkillFile
    record: RunRecord | None = None
    bodies: Bodies | None = None
    """The requests and results. None until the run ends, and after they are pruned."""
    steps: dict[int, StepRecord] = field(default_factory=dict)
    kept: dict[int, StepBodies] = field(default_factory=dict)
    at: int = 0
    """The step that is running, or that it is paused before."""
    doing: str = ""
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_RECENT))
    """The items and pages that the running step has asked for, newest first."""
    paused: bool = False
    problem: ReelierError | None = None
    """Why the run did not start, if it did not."""
    verdict: Line = ()

    @classmethod
    def reopened(cls, file: SkillFile, record: RunRecord, bodies: Bodies | None) -> "Run":
        return cls(file, record, bodies, {step.n: step for step in record.steps}, dict(bodies.steps) if bodies else {})

    @property
    def names(self) -> list[tuple[int, str, str]]:
        """Each step's number, title and tool."""
        if self.record:
            return [(step.n, step.title, step.tool) for step in self.record.steps]
        return [(step.n, step.title, step.tool) for step in self.file.skill.steps]

    @property
    def outputs(self) -> dict[str, Json]:
        return outputs_of(self.file.skill, self.bodies) if self.bodies else {}

    @property
    def refused_at(self) -> int:
        """The step whose `open` bullet kept the run from starting, or 0."""
        line = self.problem and self.problem.line
        return next((n for n, _, _ in self.names if any(bullet.line == line for bullet in self.undecided(n))), 0)

    def undecided(self, n: int) -> list[Element]:
        """The `open` bullets of step `n`, until a run has a record."""
        steps = () if self.record else self.file.skill.steps[n - 1 : n]
        return [bullet for step in steps for bullet in step.section.bullets if bullet.key == "open"]

    def take(self, event: events.Event) -> None:
        match event:
            case events.Connecting(servers):
                self.doing = f"starting {', '.join(servers)}"
            case events.Paused(n) | events.StepStarted(n):
                self.at, self.doing, self.paused = n, "", isinstance(event, events.Paused)
                self.recent.clear()
            case events.Sending(n, request):
                self.recent.extendleft(filter(None, [calls.label(request)]))
                self.kept[n] = StepBodies((request,))
            case events.Progress(_, text):
                self.doing = text
            case events.StepFinished(step, bodies):
                self.steps[step.n], self.kept[step.n], self.doing = step, bodies, ""
            case events.Finished(record, bodies):
                self.record, self.bodies, self.at, self.paused = record, bodies, 0, False

    def row(self, name: tuple[int, str, str], width: int) -> list[Line]:
        n, title, _ = name
        step, title = self.steps.get(n), Redactor().text(one_line(title))
        if step is None:
            glyph = ("‖", "warn") if self.paused else ("▶", "accent")
            doing = [("paused" if self.paused else self.doing or "…", "warn")] if n == self.at else []
            left = [glyph if n == self.at else ("·", "dim"), (f" {n:>2} ", "dim"), (title, "" if doing else "dim")]
            return [spread(left, doing or ([("undecided", "warn")] if self.undecided(n) else []), width)]
        skipped = step.outcome is Outcome.SKIPPED
        left = [(GLYPHS[step.outcome], ROLES[step.outcome]), (f" {n:>2} ", "dim"), (title, "dim" if skipped else "")]
        if skipped:
            why = f"skipped: {step.reason}" if width > 56 else "skipped"
            why = "condition not met" if step.skip == SkipCause.WHEN else why
            return [spread(left, [(_repeats(step), "info"), (why, "dim")], width)]
        right = [(_repeats(step), "info"), (f"{duration(step.ms):>6}", "dim"), *self._bar(step, width // 6)]
        return [spread(left, right, width)]

    def receipt(self) -> list[Line]:
        if (record := self.record) is None:
            if self.problem is None:
                return []
            # That refusal's remedy names a command and flags, and the view gives its keys instead.
            said = self.problem.message if self.refused_at else str(self.problem)
            return [[(" NOT RUN ", "warn bold reverse"), f" {one_line(said, 300)}"]]
        status = (f" {status_text(record).upper()} ", f"{ROLES[record.status]} bold reverse")
        lines: list[Line] = [[status, f" {counts(record)}  ", *self.verdict], [(record.cost, "dim")]]
        lines += [[(one_line(record.reason, 600), "warn")]] if record.reason else []
        return lines + ([[(" ".join(remarks(record)), "dim")]] if remarks(record) else [])

    def tab(self, tab: str, n: int, width: int) -> list[Line]:
        kept = self.kept.get(n, StepBodies())
        if tab == "Checks":
            return self._checks(n, kept)
        if self.record and self.bodies is None:
            return [[("Only the receipt of this run is kept. Its requests and results were pruned.", "dim")]]
        if tab == "Output":
            return self._output(width)
        if tab == "Server log":
            return code(kept.log) if kept.log else [[("The server logged nothing during this step.", "dim")]]
        lines = self._requests(n, kept) if tab == "Request" else calls.in_full(kept.exchanges, calls.response)
        return lines or [[("Nothing was sent.", "dim")]]

    def _bar(self, step: StepRecord, width: int) -> Line:
        """A bar that shows when the step ran, within the time of the whole run."""
        if width < 8 or not self.record or not self.record.ms:
            return [" " * (width + 1)] if width >= 8 else []
        start = min(width - 1, int(step.offset_ms / self.record.ms * width))
        length = min(width - start, max(1, round(step.ms / self.record.ms * width)))
        return [" " * (start + 1), ("━" * length, ROLES[step.outcome]), " " * (width - start - length)]

    def _checks(self, n: int, kept: StepBodies) -> list[Line]:
        if (step := self.steps.get(n)) is None:
            if n != self.at or self.paused:
                return _undecided(self.undecided(n)) or [[("It has not run yet.", "dim")]]
            sent: list[Line] = [[("→ ", "dim"), label] for label in self.recent]
            return [[(self.doing or "It is running.", "dim")], *sent]
        if step.outcome is Outcome.SKIPPED:
            return _skipped(step)
        quoted = [f"{check.text}, got {check.saw}" for check in step.checks if not check.ok]
        lines: list[Line] = [[("✗ " + text, "bad")] for text in step.failures if text not in quoted]
        place = self.file.project.shown(self.file.path)
        for check in step.checks:
            glyph = ("✓ ", "good") if check.ok else ("✗ ", "bad bold")
            saw = f"  {check.saw}" if check.ok and " == " not in check.text else ""
            lines.append([glyph, (check.text, "" if check.ok else "bad"), (saw, "dim")])
            lines += [] if check.ok else [[f"  got {check.saw}"], [(f"  {place}:{check.line}", "dim")]]
        if step.outcome is Outcome.UNCHECKED:
            lines.append([("• It has no assertion, so it is unchecked.", "info")])
        lines += [[], [(", ".join(step_remarks(step)).capitalize(), "bold")]] if step_remarks(step) else []
        lines += calls.listed_writes(step.item_writes, kept.exchanges) or calls.listed(kept.exchanges)
        last = next((e for e in kept.exchanges if not e.ok), kept.exchanges[-1]) if kept.exchanges else None
        if last and last.result and len(last.result.body or "") < _MOST_BESIDE_CHECKS:
            lines += [[], *calls.response(last)]
        return lines

    def _requests(self, n: int, kept: StepBodies) -> list[Line]:
        tool = next(tool for number, _, tool in self.names if number == n)
        if (step := self.steps.get(n)) and step.item_writes:
            # The state rides in the label, since an item that was not sent has no exchange.
            writes = [Exchange(write.args, None, f"{write.item}  {write.state}") for write in step.item_writes]
            return calls.in_full(writes, partial(calls.request, tool))
        return calls.in_full(kept.exchanges, partial(calls.request, tool))

    def _output(self, width: int) -> list[Line]:
        if not (outputs := self.outputs):
            return [[("There is no output." if self.record else "It comes when the run ends.", "dim")]]
        if not self.file.skill.outputs:
            value = outputs[LAST_RESULT]
            shown = code(value) if isinstance(value, str) else value_lines(value)
            return [heading("The last result", "the skill declares no output"), *shown]
        return [line for table in tables(outputs, self.file.skill) for line in (*_table(table, width), [])]


def _repeats(step: StepRecord) -> str:
    items = f"×{step.items:,} " if step.items is not None else ""
    pages = f"{plural(step.pages, 'page')} " if step.pages is not None else ""
    return (f"{items.strip()}, {pages}" if items and pages else items + pages) or (
        f"↻{step.attempts} " if step.attempts > 1 else ""
    )


def _undecided(bullets: list[Element]) -> list[Line]:
    lines: list[Line] = [
        [("open ", "warn bold"), Redactor().text(bullet.value), (f"  line {bullet.line}", "dim")] for bullet in bullets
    ]
    return [["While these are undecided, no run that would send this step starts."], [], *lines] if lines else []


def _skipped(step: StepRecord) -> list[Line]:
    lines: list[Line] = [[("○ ", "dim"), f"Skipped: {step.reason}."]]
    if step.skip == SkipCause.WHEN:
        lines.append([("  That is no failure, and no drift.", "dim")])
    if step.item_writes:
        lines += [[], heading(f"It would make {plural(len(step.item_writes), 'call')}", step.tool)]
    return lines + calls.listed_writes(step.item_writes, ())


def _table(table: Table, width: int) -> list[Line]:
    rows = [[one_line(cell_text(value)) for value in row] for row in table.rows[:_MOST_ROWS]]
    title = [heading(table.name, plural(len(table.rows), "row"))] if table.name else []
    names = [one_line(column) for column in table.columns]
    if len(rows) == 1 and sum(cells(max(pair, key=len)) + 2 for pair in zip(names, rows[0], strict=True)) > width:
        return [*title, *map(results.field, names, rows[0])]
    widths = [max(map(cells, column)) for column in zip(names, *rows, strict=True)]
    while sum(widths) + 2 * len(widths) - 2 > width and max(widths) > 4:
        widths[widths.index(max(widths))] -= 1

    def line(texts: list[str], role: str) -> Line:
        cut = [[*fit([(text, role)], room), ("  ", "")] for text, room in zip(texts, widths, strict=True)]
        return [part for cell in cut for part in cell][:-1]

    more: list[Line] = [[("… save the output to see the rest", "dim")]] if len(table.rows) > _MOST_ROWS else []
    rule = line(["─" * room for room in widths], "dim")
    return [*title, line(names, "key bold"), rule, *(line(row, "") for row in rows), *more]
