"""Prints a run's steps as they finish, then its receipt and outputs."""

from typing import TYPE_CHECKING

from reelier_tui.base.text import duration, one_line, plural
from reelier_tui.base.values import dump_json
from reelier_tui.cli.printing import STYLES, Printer, cell_width, fit_width, indented, skill_location
from reelier_tui.receipts.record import Outcome, RunRecord, StepRecord, Write
from reelier_tui.receipts.wording import GLYPHS, counts, remarks, step_remarks
from reelier_tui.replay.events import Connecting, Event, Finished, Progress, StepFinished, StepStarted
from reelier_tui.replay.options import Writes
from reelier_tui.skill.model import Effect
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.receipts.bodies import Bodies
    from reelier_tui.replay.dry_run import DryRun

_MOST_ROWS = 200
_NARROWEST = 8
_ITEM_MARKS = {Write.SENT: ("→", "green"), Write.MAY_HAVE_HAPPENED: ("?", "yellow"), None: ("○", "dim")}


class RunPrinter:
    def __init__(self, printer: Printer, file: SkillFile, writes: Writes | None = None) -> None:
        self._out = printer
        self._file = file
        self._writes = writes or Writes()
        self._place = skill_location(file)
        self._digits = len(str(len(file.skill.steps)))
        self._room = min(
            max(cell_width(one_line(step.title)) for step in file.skill.steps), max(20, printer.width - 50), 60
        )

    def heading(self) -> None:
        where = "" if self._writes.everywhere else f" on {one_line(', '.join(self._writes.on))}"
        mode = f"writes allowed{where}" if self._writes else "read-only"
        self._out.line((one_line(self._file.name), "bold"), (f"  {self._place}, {mode}", "dim"))

    def show(self, event: Event) -> None:
        if isinstance(event, StepFinished):
            self._step(event.step, event.bodies.log)
        elif isinstance(event, Finished):
            self._receipt(event.record)
            self._outputs(event.bodies)
        elif isinstance(event, Connecting):
            self._out.status_line(one_line(f"… starting {', '.join(event.servers)}"))
        elif isinstance(event, StepStarted | Progress) and self._out.is_terminal:
            doing = event.text if isinstance(event, Progress) else self._file.skill.step(event.n).tool
            self._out.status_line(f"… {event.n:>{self._digits}} {one_line(doing)}")

    def dry_run(self, dry: "DryRun") -> None:
        self.heading()
        for n, title, server, tool, args, effect, skip, calls, notes in dry.steps:
            note = (f"skipped: {one_line(skip)}", "dim") if skip else (effect.label, STYLES[effect.label])
            self._out.line("○" if skip else "→", self._titled(n, title), note)
            call = " ".join(filter(None, (server, tool, dump_json(args, spaced=True))))
            self._out.line((f"{'':{self._digits + 3}}{indented(call)}", "dim"))
            for said in notes:
                self._out.line((f"{'':{self._digits + 3}}{one_line(said, 600)}", "dim"))
            for planned in calls:
                self._item("→", "dim", planned["item"], dump_json(planned["args"], spaced=True))
        for need in dry.needs:
            self._out.line(("needs ", "yellow"), one_line(need, 600))
        self._out.line(("DRY RUN", "bold"), "  nothing was started or sent")

    def _titled(self, n: int, title: str) -> str:
        return f" {n:>{self._digits}} {fit_width(one_line(title), self._room)}  "

    def _step(self, step: StepRecord, log: str) -> None:
        said = [*step_remarks(step), *(["unchecked"] if step.outcome is Outcome.UNCHECKED else [])]
        if step.outcome is Outcome.SKIPPED:
            said.insert(0, f"skipped: {step.reason}")
        elif not said or self._out.fits(self._digits + self._room + 13 + len(", ".join([step.tool, *said]))):
            said.insert(0, step.tool)
        self._out.line(
            (GLYPHS[step.outcome], STYLES[step.outcome]),
            self._titled(step.n, step.title),
            ("" if step.outcome is Outcome.SKIPPED else f"{duration(step.ms):>6}  ", "dim"),
            (one_line(", ".join(said), 400), "dim"),
        )
        indent = " " * (self._digits + 3)
        for item in step.item_writes:
            glyph, style = _ITEM_MARKS[item.write]
            said_of_it = dump_json(item.args, spaced=True) if step.outcome is Outcome.SKIPPED else item.state
            self._item(glyph, style, item.item, said_of_it)
        for failure in step.failures:
            line = next((check.line for check in step.checks if not check.ok and failure.endswith(check.failure)), None)
            place = f"  {self._place}:{line or self._file.skill.step(step.n).line}"
            self._out.line(indent, (one_line(failure, 600), "red"), (place, "dim"))
        for said_last in log.split("\n")[-5:] if log and step.fault in ("crash", "timeout") else ():
            self._out.line((f"{indent}│ {one_line(said_last)}", "dim"))

    def _item(self, glyph: str, style: str, label: str, text: str) -> None:
        self._out.line(" " * (self._digits + 3), (glyph, style), f" {one_line(label)}  ", (one_line(text, 2000), "dim"))

    def _receipt(self, record: RunRecord) -> None:
        verdict = (record.status.upper(), f"bold {STYLES[record.status]}")
        gap = "  " if self._out.fits(len(record.status + counts(record) + record.cost) + 4) else "\n"
        self._out.line(verdict, f"  {counts(record)}{gap}", (record.cost, "dim"))
        if record.reason:
            self._out.line((indented(record.reason), "yellow"))
        if not self._writes and not record.passed and all(step.effect != Effect.READ for step in record.steps):
            self._out.line(("Every step writes, and writes are sent only with --allow-writes.", "dim"))
        for remark in remarks(record):
            self._out.line((remark, "dim"))

    def _outputs(self, bodies: "Bodies") -> None:
        if not bodies.outputs:
            return
        from rich import box
        from rich.table import Table
        from rich.text import Text

        from reelier_tui.base.markdown import cell_text
        from reelier_tui.workspace.outputs import outputs_of, tables

        for table in tables(outputs_of(self._file.skill, bodies), self._file.skill):
            self._out.line()
            if table.name:
                self._out.line((table.name, "bold"), (f"  {plural(len(table.rows), 'row')}", "dim"))
            drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            columns = min(len(table.columns), self._out.width // _NARROWEST)
            for column in table.columns[:columns]:
                drawn.add_column(Text(one_line(column)), overflow="fold")
            for row in table.rows[:_MOST_ROWS]:
                drawn.add_row(*(Text(one_line(cell_text(value), 400)) for value in row[:columns]))
            if table.rows:
                with self._out.console.capture() as captured:
                    self._out.console.print(drawn)
                self._out.write("".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines()))
            left = {"row": len(table.rows) - _MOST_ROWS, "column": len(table.columns) - columns}
            if more := " and ".join(plural(count, f"more {noun}") for noun, count in left.items() if count > 0):
                self._out.line((f"… {more}: --output prints all", "dim"))
