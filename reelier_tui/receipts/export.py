"""Runs as JUnit XML and as a Markdown summary, for the CI job that made them.

Like that job's log, and unlike a shared receipt, they say what a failed check saw and what a looped write's calls were.
"""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from reelier_tui.base.text import duration, one_line, printable
from reelier_tui.base.values import dump_json
from reelier_tui.receipts.record import ItemWrite, Outcome, RunRecord, Status, StepRecord
from reelier_tui.receipts.wording import GLYPHS, WRITE_GLYPHS, counts, remarks, status_text, step_remarks
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import iso

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_MOST_ITEMS = 50
"""How many items in each state a summary lists. A CI service refuses a summary of more than a megabyte or so."""


def junit(records: Sequence[RunRecord]) -> str:
    """A suite for each run and a case for each step. An aborted run has one more case, which is an error."""
    root = ElementTree.Element("testsuites", name="reelier", time=_seconds(sum(record.ms for record in records)))
    for record in map(_redacted, records):
        suite = _add(root, "testsuite", name=record.skill, time=_seconds(record.ms))
        suite.set("timestamp", iso(record.started).removesuffix("Z"))
        if record.partial:
            _add(_add(suite, "properties"), "property", name="partial", value="true")
        for step in record.steps:
            _add_case(suite, record, step)
        if record.status is Status.ABORTED or not (record.passed or record.count(Outcome.FAILED)):
            case = _add(suite, "testcase", name="The run", classname=record.skill, time="0.000")
            _add(case, "error", record.reason, message=record.reason or record.status, type=record.status)
        _add(suite, "system-out", "\n".join([record.cost, *remarks(record)]))
    for element in (root, *root):
        element.attrib.update({name: str(len(element.findall(f".//{tag}"))) for name, tag in _COUNTED.items()})
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def markdown(records: Sequence[RunRecord]) -> str:
    return "\n".join(_summary(_redacted(record)) for record in records)


def _redacted(record: RunRecord) -> RunRecord:
    return RunRecord.from_json(Redactor().value(record.to_json()))


def _add_case(suite: ElementTree.Element, record: RunRecord, step: StepRecord) -> None:
    case = _add(suite, "testcase", name=f"Step {step.n}: {step.title}", classname=record.skill, time=_seconds(step.ms))
    if record.path:
        case.set("file", _xml_text(record.path))
    if line := next((check.line for check in step.checks if not check.ok), 0):
        case.set("line", str(line))
    if step.outcome is Outcome.FAILED:
        said = step.failures or (step.fault or "failed",)
        _add(case, "failure", "\n".join(said), message=one_line(said[0], 500), type=step.fault or "failed")
    elif step.outcome is Outcome.SKIPPED:
        _add(case, "skipped", message=step.reason)
    # JUnit has no word for a step that ran with nothing asserted.
    unchecked = ["unchecked: the step has no assertions"] if step.outcome is Outcome.UNCHECKED else []
    writes = [f"{write.state}: {one_line(write.item, 500)} {_arguments(write)}" for write in step.item_writes]
    if notes := unchecked + step_remarks(step) + writes:
        _add(case, "system-out", "\n".join(notes))


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {name: _xml_text(value) for name, value in attributes.items()})
    element.text = _xml_text(text)
    return element


def _xml_text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _arguments(write: ItemWrite) -> str:
    return one_line(dump_json(write.args, spaced=True), 500)


def _seconds(ms: float) -> str:
    return f"{ms / 1000:.3f}"


def _summary(record: RunRecord) -> str:
    lines = [f"### {GLYPHS[record.status]} {_escape_markdown(record.skill)}: {status_text(record)}", ""]
    lines += [f"{counts(record)} · {record.cost}", ""]
    if said := [*filter(None, [record.reason]), *remarks(record)]:
        lines += [*(f"- {_escape_markdown(remark)}" for remark in said), ""]
    if record.steps:
        lines += ["| | Step | Tool | Outcome | Time | Notes |", "|--:|---|---|---|--:|---|"]
        lines += [*map(_row, record.steps), ""]
    for step in record.steps:
        # A shared record has its items' states only, and those are counted in the step's row.
        lines += _item_table(step) if any(write.item for write in step.item_writes) else []
    return "\n".join(lines)


def _row(step: StepRecord) -> str:
    notes = filter(None, (*step.failures, step.reason, *step_remarks(step)))
    cells = (
        str(step.n),
        _escape_markdown(step.title),
        _escape_markdown(step.tool),
        f"{GLYPHS[step.outcome]} {step.outcome}",
        "" if step.outcome is Outcome.SKIPPED else duration(step.ms),
        "; ".join(map(_escape_markdown, notes)),
    )
    return _table_row(cells)


def _item_table(step: StepRecord) -> list[str]:
    lines = [f"The writes of step {step.n}:", "", "| | Item | State | Arguments |", "|--:|---|---|---|"]
    seen: Counter[str] = Counter()
    for number, write in enumerate(step.item_writes, 1):
        seen[write.state] += 1
        if seen[write.state] <= _MOST_ITEMS:
            state = f"{WRITE_GLYPHS[write.state]} {write.state}"
            cells = (str(number), _escape_markdown(write.item), state, _escape_markdown(_arguments(write)))
            lines.append(_table_row(cells))
    if more := [f"{count - _MOST_ITEMS:,} more {state}" for state, count in seen.items() if count > _MOST_ITEMS]:
        lines += ["", f"The run's record has the rest: {', '.join(more)}."]
    return [*lines, ""]


def _table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _escape_markdown(text: str) -> str:
    """Put any text but plain words into a code span. Backslashes would not stop a link or an @mention."""
    text = one_line(text, 500)
    if re.fullmatch(r"(?:[^\W\d_](?:[^\W_]|[ ,'-]|[:.](?= |\Z))*)?", text):
        return text
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
