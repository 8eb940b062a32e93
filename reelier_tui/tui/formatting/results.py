"""Arguments and results as lines of a pager. Callers must redact them first."""

from datetime import tzinfo

from reelier_tui.base.values import MISSING, Json, dump_json, parse_json
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.wording import GLYPHS
from reelier_tui.skill.result import Result
from reelier_tui.tui.widgets.lines import Line, Span
from reelier_tui.tui.widgets.rows import code

_MOST_INDENTED = 400_000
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


def field(name: str, text: str) -> Line:
    return [(f"{name}: ", "key"), text]


def run_line(record: RunRecord, zone: tzinfo, width: int = 80, mark: Span | None = None) -> Line:
    """`mark` stands in place of the symbol of the run's status, which knows nothing of drift."""
    when = f"{record.started.astimezone():{'%a %d %b %H:%M' if width > 30 else '%d %b %H:%M'}}"
    as_of = f"  as of {record.as_of.astimezone(zone):%d %b}" if record.as_of and width > 42 else ""
    mark = mark or (GLYPHS[record.status], ROLES[record.status])
    return [mark, (f" {record.number:>2} ", "dim"), when, (as_of, "dim")]


def value_lines(value: Json) -> list[Line]:
    text = dump_json(value)
    return code(text if len(text) > _MOST_INDENTED else dump_json(value, indent=2))


def result_lines(result: Result) -> list[Line]:
    body = result.body
    value = parse_json(body) if body and len(body) <= _MOST_INDENTED else MISSING
    lines = value_lines(value) if isinstance(value, dict | list) else code(body) if body else []
    if result.excerpt:
        lines += [*([[("As the agent kept it, which may not be all of it:", "dim")]] if body is None else [])]
        lines += code(result.excerpt)
    if result.structured is not None and result.structured != value and not _only_wraps(result):
        lines += [*([[]] if lines else []), heading("Structured content"), *value_lines(result.structured)]
    for name, blocks in result.attached.items():
        lines += [*([[]] if lines else []), heading(name.capitalize()), *value_lines(blocks)]
    if result.headers:
        lines += [[], heading("Headers"), *map(field, result.headers, result.headers.values())]
    return lines or [[("It is empty." if body == "" else "The result was not kept.", "dim")]]


def _only_wraps(result: Result) -> bool:
    return isinstance(result.structured, dict) and list(result.structured.values()) == [result.body]
