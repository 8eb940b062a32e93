"""A run as the Replay view draws it: live, or reopened from its receipt."""

from dataclasses import dataclass, field

from reelier_tui.base.markdown import cell_text
from reelier_tui.base.text import duration, one_line, plural, size
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Bodies, Exchange, StepBodies
from reelier_tui.receipts.record import Outcome, RunRecord, StepRecord
from reelier_tui.receipts.wording import GLYPHS, counts, remarks, step_remarks
from reelier_tui.replay import events
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting import results
from reelier_tui.tui.formatting.results import ROLES, heading, result_lines, value_lines
from reelier_tui.tui.widgets.lines import Line, cells, fit, spread
from reelier_tui.tui.widgets.rows import code
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import LAST_RESULT, Table, outputs_of, tables

TABS = ("Checks", "Request", "Response", "Server log", "Output")

_MOST_ROWS = 5000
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
    paused: bool = False
    problem: str = ""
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

    def take(self, event: events.Event) -> None:
        match event:
            case events.Connecting(servers):
                self.doing = f"starting {', '.join(servers)}"
            case events.Paused(n) | events.StepStarted(n):
                self.at, self.doing, self.paused = n, "", isinstance(event, events.Paused)
            case events.Sending(n, request):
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
            return [spread(left, doing, width)]
        skipped = step.outcome is Outcome.SKIPPED
        left = [(GLYPHS[step.outcome], ROLES[step.outcome]), (f" {n:>2} ", "dim"), (title, "dim" if skipped else "")]
        if skipped:
            why = f"skipped: {step.reason}"
            return [spread(left, [(why if width > 56 else "skipped", "dim")], width)]
        times = f"×{step.items} " if step.items is not None else f"↻{step.attempts} " if step.attempts > 1 else ""
        return [
            spread(left, [(times, "info"), (f"{duration(step.ms):>6}", "dim"), *self._bar(step, width // 6)], width)
        ]

    def receipt(self) -> list[Line]:
        if (record := self.record) is None:
            return [[(" NOT RUN ", "warn bold reverse"), f" {one_line(self.problem, 300)}"]] if self.problem else []
        status = (f" {record.status.upper()} ", f"{ROLES[record.status]} bold reverse")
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
        lines: list[Line] = []
        for exchange in kept.exchanges:
            lines += [[]] if lines else []
            lines += self._request(n, exchange) if tab == "Request" else _response(exchange)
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
            return [[(self.doing if n == self.at and self.doing else "It has not run yet.", "dim")]]
        if step.outcome is Outcome.SKIPPED:
            return [[("○ ", "dim"), f"Skipped: {step.reason}."]]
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
        lines += [[("✓ ", "good") if e.ok else ("✗ ", "bad"), e.item] for e in kept.exchanges if e.item]
        last = next((e for e in kept.exchanges if not e.ok), kept.exchanges[-1]) if kept.exchanges else None
        if last and last.result and len(last.result.body or "") < _MOST_BESIDE_CHECKS:
            lines += [[], *_response(last)]
        return lines

    def _request(self, n: int, exchange: Exchange) -> list[Line]:
        tool = next(tool for number, _, tool in self.names if number == n)
        return [heading(tool, exchange.item), *value_lines(exchange.args)]

    def _output(self, width: int) -> list[Line]:
        if not (outputs := self.outputs):
            return [[("There is no output." if self.record else "It comes when the run ends.", "dim")]]
        if not self.file.skill.outputs:
            value = outputs[LAST_RESULT]
            shown = code(value) if isinstance(value, str) else value_lines(value)
            return [heading("The last result", "the skill declares no output"), *shown]
        return [line for table in tables(outputs, self.file.skill) for line in (*_table(table, width), [])]


def _response(exchange: Exchange) -> list[Line]:
    if (result := exchange.result) is None:
        return [[("No answer.", "dim")]]
    return [
        heading(f"Status {result.status}", f"{size(len(result.body or ''))}  {exchange.item}"),
        *result_lines(result),
    ]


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
