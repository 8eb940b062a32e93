"""Arguments and results as lines of a pager. Callers must redact them first."""

from datetime import tzinfo
from typing import TYPE_CHECKING

from reelier_tui.base.values import Json, dump_json
from reelier_tui.tui.widgets.lines import Line, Span
from reelier_tui.tui.widgets.rows import code

if TYPE_CHECKING:
    from reelier_tui.receipts.record import RunRecord

MOST_INDENTED = 400_000
"""JSON longer than this is shown as it came, because indenting it would stall the screen."""

ROLES = {
    **dict.fromkeys(("passed", "same"), "good"),
    **dict.fromkeys(("failed", "destructive"), "bad"),
    **dict.fromkeys(("aborted", "drifted", "write"), "warn"),
    **dict.fromkeys(("skipped", "not compared", "read"), "dim"),
    "unchecked": "info",
}


def heading(text: str, note: str = "") -> Line:
    return [(text, "bold"), (f"  {note}", "dim")]


def run_line(record: "RunRecord", zone: tzinfo, width: int = 80, mark: Span | None = None) -> Line:
    """`mark` is the run's symbol. Without it a pass is not green, since a record does not say whether it drifted."""
    from reelier_tui.receipts.wording import GLYPHS

    when = f"{record.started.astimezone():{'%a %d %b %H:%M' if width > 30 else '%d %b %H:%M'}}"
    as_of = f"  as of {record.as_of.astimezone(zone):%d %b}" if record.as_of and width > 42 else ""
    mark = mark or (GLYPHS[record.status], "dim" if record.passed else ROLES[record.status])
    return [mark, (f" {record.number:>2} ", "dim"), when, (as_of, "dim")]


def json_text(value: Json) -> str:
    """Valid JSON, indented unless it is very long."""
    text = dump_json(value)
    return text if len(text) > MOST_INDENTED else dump_json(value, indent=2)


def value_lines(value: Json) -> list[Line]:
    return code(json_text(value))
