"""What a job is for, as tables and in the formats that other programs read."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.markdown import cell_text, escaped
from reelier_tui.base.values import MISSING, Json, dump_json
from reelier_tui.receipts.bodies import Bodies, Exchange
from reelier_tui.replay.outputs import column_value, flat_table, has_column
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.checks import Bind
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Output, Skill
from reelier_tui.skill.paging.own_list import own_list

FORMATS = ("md", "json", "csv")
LAST_RESULT = "result"


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    rows: list[list[Json]]


def outputs_of(skill: Skill, bodies: Bodies) -> dict[str, Json]:
    """By name, with only the chosen fields. A skill that declares none gives its last result."""
    if skill.outputs:
        kept = [output for output in skill.outputs if output.name in bodies.outputs]
        return {output.name: with_columns(skill, output, bodies.outputs[output.name]) for output in kept}
    last = next((n for n, step in reversed(list(bodies.steps.items())) if step.result), None)
    if last is None:
        return {}
    step, calls = skill.steps[last - 1 : last], bodies.steps[last].by_item()
    if skill.format == 1 or not (step and step[0].each):
        return {LAST_RESULT: _whole_result(calls[-1], step[0].binds if step else ())}
    by_item = (({"item": call[0].item}, _whole_result(call, step[0].binds)) for call in calls)
    return {LAST_RESULT: flat_table(LAST_RESULT, by_item)}


def mask_notice(skill: Skill, bodies: Bodies) -> str:
    """A sentence that names the outputs in which a secret was masked. Empty if there are none."""
    if skill.outputs:
        masked = outputs_of(skill, replace(bodies, outputs=bodies.masked))
        names = [name for name, value in masked.items() if MASK in dump_json(value)]
    else:
        last = next((step for step in reversed(list(bodies.steps.values())) if step.result), None)
        names = [LAST_RESULT] if last and any(one.result and one.result.masked for one in last.exchanges) else []
    if not names:
        return ""
    return f"A secret was masked in the output {', '.join(names)}: it reads {MASK}, or null where it was a number."


def missing_columns(skill: Skill, bodies: Bodies) -> list[str]:
    """A warning for each output with chosen fields that none of its rows has. Such a column is only blanks."""
    warnings = []
    for output in skill.outputs:
        if missing := blank_columns(output, bodies.outputs.get(output.name)):
            warnings.append(f"no row of the output {output.name} has {', '.join(missing)}")
    return warnings


def blank_columns(output: Output, value: Json) -> list[str]:
    """The chosen fields that no row has. With no rows there are none."""
    rows = list(rows_in(value))
    return [field for field in output.fields if rows and not any(has_column(row, field) for row in rows)]


def with_columns(skill: Skill, output: Output, value: Json) -> Json:
    """An output's value, with only the fields that it shows."""
    return _with_fields(value, _columns(skill, output, value))


def tables(outputs: Mapping[str, Json], skill: Skill) -> list[Table]:
    """A table for each list or object, and one for all the single values."""
    fields = {output.name: output.fields for output in skill.outputs}
    single = {name: value for name, value in outputs.items() if not isinstance(value, list | dict)}
    found = [Table("", tuple(single), [list(single.values())])] if single else []
    for name, value in outputs.items():
        if name in single:
            continue
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, dict) for item in items):
            columns = tuple(dict.fromkeys(key for item in items for key in item)) or fields.get(name, ())
            found.append(Table(name, columns or (name,), [[item.get(key) for key in columns] for item in items]))
        else:
            found.append(Table(name, (name,), [[item] for item in items]))
    return found


def formatted(outputs: Mapping[str, Json], skill: Skill, form: str) -> str:
    if form == "json":
        return dump_json(dict(outputs), indent=2) + "\n"
    if form not in FORMATS:
        raise ReelierError(f"{form!r} is not a format", remedy=f"Use one of {', '.join(FORMATS)}.")
    return "\n".join(map(_markdown if form == "md" else _csv, tables(outputs, skill)))


def _whole_result(pages: Sequence[Exchange], binds: Sequence[Bind]) -> Json:
    """The result of one call, or the items of all the pages of one list."""
    results = [page.result for page in pages if page.result]
    values = [result.body if result.json is MISSING else result.json for result in results]
    values = [
        {LAST_RESULT: value, **result.attached} if result.attached else value
        for result, value in zip(results, values, strict=True)
    ]
    if not results or not pages[0].page:
        return values[0] if values else None
    items = own_list(binds, results[0], Scope(Clock(datetime.now(UTC))))
    return [item for result in results for item in items(result) or ()] if items else values


def _columns(skill: Skill, output: Output, value: Json) -> tuple[str, ...]:
    """The chosen fields. In a loop's table the item's columns come first, unless a chosen field says the same."""
    steps = [step for step in skill.steps if any(bind.name == output.source.name for bind in step.binds)]
    each = steps[-1].each if skill.format > 1 and not output.source.stages else None
    if not (each and output.fields and isinstance(value, list) and value and isinstance(value[0], dict)):
        return output.fields
    beside = [key for key in value[0] if re.match(rf"{each.item}($|[.\[ ])", key) and key not in output.fields]

    def is_repeated(key: str) -> bool:
        last = key.rpartition(".")[2]
        return last in output.fields and all(row.get(last) == row.get(key) for row in value)

    return (*(key for key in beside if not is_repeated(key)), *output.fields)


def rows_in(value: Json) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from rows_in(item)
    elif value is not None:
        yield value


def _with_fields(value: Json, fields: Sequence[str]) -> Json:
    if fields and isinstance(value, list):
        return [_with_fields(item, fields) for item in value]
    return {field: column_value(value, field) for field in fields} if fields and isinstance(value, dict) else value


def _markdown(table: Table) -> str:
    def line(cells: Sequence[Json]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |\n"

    heading = f"## {table.name}\n\n" if table.name else ""
    return heading + line(table.columns) + "|" + " --- |" * len(table.columns) + "\n" + "".join(map(line, table.rows))


def _csv(table: Table) -> str:
    def cell(value: Json) -> str:
        text = cell_text(value)
        is_number = re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", text)
        return f"'{text}" if re.match(r"\t|\s*[=+\-@＝＋－＠]", text) and not is_number else text

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in [table.columns, *table.rows])
    return text.getvalue()
