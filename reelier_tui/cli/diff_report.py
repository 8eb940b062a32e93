"""Prints a comparison: side by side on a wide terminal, and unified elsewhere."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from reelier_tui.base.contrast import cut_pair
from reelier_tui.base.text import one_line, plural, printable
from reelier_tui.cli.printing import STYLES, Printer, fit_width
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.verdict import Verdict
from reelier_tui.skill.outcome import Outcome
from reelier_tui.workspace.comparing import GLYPHS, Report

if TYPE_CHECKING:
    from reelier_tui.drift.rows import Row

_WIDE = 110
_MOST_ROWS = 40
_LONGEST = 400
_TITLE_STYLES = {Verdict.SAME: "", Verdict.DRIFTED: "red", Verdict.NOT_COMPARED: "dim"}
_ROW_STYLES = {
    RowKind.DRIFT: "red",
    RowKind.DATA: "cyan",
    RowKind.SAME: "",
    RowKind.IGNORED: "dim",
    RowKind.FOLD: "dim",
}


def print_report(out: Printer, report: Report, *, full: bool, after_run: bool = False) -> None:
    """Print the steps' verdicts, the drifted rows and the overall verdict.

    With `after_run`, the steps that the run's own lines already cover are left out.
    """
    ran = {step.n for step in report.run.steps if step.outcome is not Outcome.SKIPPED} if report.run else set()
    listed = [e for e in report.entries if not after_run or (e.n in ran and e.why and e.verdict is not Verdict.DRIFTED)]
    digits = len(str(len(report.entries)))
    if listed and after_run:
        out.line()
    out.columns(
        [
            (f"{GLYPHS[e.verdict]} {e.n or '+':>{digits}} {one_line(e.title, 50)}", _TITLE_STYLES[e.verdict]),
            (one_line(e.explanation), STYLES[e.verdict]),
        ]
        for e in listed
    )
    for entry in report.entries if full else report.drifted:
        if rows := report.rows(entry):
            out.line("\n", (one_line(f"Step {entry.n}: {entry.title}" if entry.n else entry.title), "bold"))
            _print_rows(out, report, rows if full else _around_drift(rows))
    compared = (
        f"{report.compared} of {plural(len(report.entries), 'step')} compared: {report.after} with {report.before}"
    )
    same = ("SAME", "bold green" if report.compared else "bold yellow")
    out.line("\n", ("DRIFTED", "bold red") if report.drifted else same, (f"  {compared}", "dim"))
    for entry in report.drifted:
        out.line(f"  step {entry.n}: " if entry.n else f"  {one_line(entry.title)}: ", one_line(entry.explanation, 600))
    for note in report.notes:
        out.line((note, "yellow"))


def _around_drift(rows: "list[Row]") -> "list[Row]":
    from reelier_tui.drift.rows import Row

    first = next((index for index, row in enumerate(rows) if row.kind == RowKind.DRIFT), 0)
    start = max(0, min(first - 8, len(rows) - _MOST_ROWS))

    def more(count: int) -> list[Row]:
        text = f"… {plural(count, 'more row')}: --full shows all"
        return [Row(text, text, RowKind.FOLD, "")] if count > 0 else []

    return [*more(start), *rows[start : start + _MOST_ROWS], *more(len(rows) - start - _MOST_ROWS)]


def _print_rows(out: Printer, report: Report, rows: "list[Row]") -> None:
    from rich.cells import chop_cells

    wide = out.is_terminal and out.width >= _WIDE
    half = (out.width - 16) // 2
    if wide:
        out.line((f"  {fit_width(report.before, half)} │   {report.after}", "dim"))
    else:
        out.line((f"- {report.before}\n+ {report.after}", "dim"))
    for row in rows:
        style, changed = _ROW_STYLES[row.kind], row.kind not in (RowKind.SAME, RowKind.FOLD)
        note = (f"  {one_line(row.note)}" if row.note else "", f"bold {style}")
        was, now = _cut(row, half * 6 if wide else _LONGEST)
        if wide:
            left, right = chop_cells(was, half), chop_cells(now, half)
            for index, (one, other) in enumerate(zip_longest(left or [""], right, fillvalue="")):
                minus = "-" if changed and row.left is not None and not index else " "
                plus = "+" if changed and row.right is not None and not index else " "
                pair = (f"{minus} {fit_width(one, half)}", style), (" │ ", "dim"), (f"{plus} {other}", style)
                out.line(*pair, *(() if index else (note,)))
        elif not changed:
            out.line((f"  {now or was}", style))
        else:
            if row.left is not None:
                out.line((f"- {was}", style), *((note,) if row.right is None else ()))
            if row.right is not None:
                out.line((f"+ {now}", style), note)


def _cut(row: "Row", limit: int) -> tuple[str, str]:
    was, now = (printable(text or "").replace("\n", "␊").expandtabs(4) for text in (row.left, row.right))
    if row.left is None or row.right is None:
        was, now = (cut_pair(text, text, limit)[0] for text in (was, now))
    return cut_pair(was, now, limit)
