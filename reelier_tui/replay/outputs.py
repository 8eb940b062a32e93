"""The values of a skill's outputs, from what its run bound."""

from collections.abc import Iterable, Mapping, Sequence

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.replay.items import Item
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.model import Output, Skill, Step


def outputs_from(skill: Skill, step: Step, scope: Scope, items: Sequence[Item]) -> dict[str, Json]:
    """The outputs that start from the binds of a step that has just held. Raises ReelierError for a missing field."""
    found = {}
    for output in skill.outputs:
        if not any(bind.name == output.source.name for bind in step.binds):
            continue
        try:
            value = _with_items(step, output, scope, items).collected(output.source)
        except ReelierError as error:
            raise ReelierError(f"the output {output.name} cannot be made: {error.message}") from None
        if step.each and skill.format > 1 and not output.source.stages:
            beside = (_item_columns(step.each.item, item, output) or item.columns for item in items)
            value = flat_table(output.name, zip(beside, value, strict=True))
        found[output.name] = value
    return found


def flat_table(name: str, by_item: Iterable[tuple[Mapping[str, Json], Json]]) -> list[Json]:
    """A row for each value, or each element of one, after its item's columns. A plain value's column is `name`."""
    pairs = [
        (columns, row if isinstance(row, dict) else {name: row})
        for columns, value in by_item
        for row in (value if isinstance(value, list) else [value])
    ]
    taken = {key for columns, row in pairs for key, cell in columns.items() if row.get(key, cell) != cell}
    return [
        {f"{key} (item)" if key in taken else key: cell for key, cell in columns.items()} | row
        for columns, row in pairs
    ]


def column_value(row: Json, column: str) -> Json:
    """`assignee.name` and `labels[*].name` reach into a row, unless that is a key as it stands. None if missing."""
    if isinstance(row, dict) and column in row:
        return row[column]
    head, through, rest = column.partition("[*]")
    for key in head.split(".") if head else ():
        if isinstance(row, list):
            row = dict(zip(map(str, range(len(row))), row, strict=True))
        row = row.get(key) if isinstance(row, dict) else None
    if not through:
        return row
    return [column_value(item, rest.removeprefix(".")) for item in row] if isinstance(row, list) else None


def has_column(row: Json, column: str) -> bool:
    """Whether the row has the field. One under a null or an empty list counts: `assignee.name` with none."""
    if isinstance(row, dict) and column in row:
        return True
    head, through, rest = column.partition("[*]")
    for key in head.split(".") if head else ():
        if row is None or (isinstance(row, list) and key.isdecimal() and int(key) >= len(row)):
            return True
        if isinstance(row, list):
            row = dict(zip(map(str, range(len(row))), row, strict=True))
        if not isinstance(row, dict) or key not in row:
            return False
        row = row[key]
    if not through or not row:
        return True
    return isinstance(row, list) and any(has_column(item, rest.removeprefix(".")) for item in row)


def _item_columns(name: str, item: Item, output: Output) -> dict[str, Json]:
    """The fields of the item that the output names, such as `repo.full_name`."""
    named = {}
    for field in output.fields:
        if field.startswith((f"{name}.", f"{name}[")):
            try:
                named[field] = item.scope.collected(Syntax().reference(field))
            except ReelierError:
                if (value := column_value({name: item.value}, field)) is not None:
                    named[field] = value
    return named


def _with_items(step: Step, output: Output, scope: Scope, items: Sequence[Item]) -> Scope:
    """The scope for a path from a loop's bind. Each record has the item's fields that the output names."""
    if not (step.each and output.source.stages and output.fields):
        return scope

    def joined(value: Json, columns: dict[str, Json]) -> Json:
        if isinstance(value, list):
            return [joined(row, columns) for row in value]
        return columns | value if isinstance(value, dict) else value

    name, pairs = output.source.name, zip(scope.values[output.source.name], items, strict=True)
    return scope.with_values({name: [joined(own, _item_columns(step.each.item, item, output)) for own, item in pairs]})
