"""The items that a step with `each` goes over, and the conditions that choose them or skip the step."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, brief
from reelier_tui.skill.bullets.when import Condition
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.model import Step

_MOST_IN_LABEL = 3


class Item(NamedTuple):
    value: Json
    scope: Scope
    """The step's scope, with the item under its name."""
    columns: dict[str, Json]
    """What tells it from the others: itself, or of a record the fields that the action uses."""

    def label(self, hide: Callable[[Json], Json]) -> str:
        shown = hide(dict(list(self.columns.items())[:_MOST_IN_LABEL]))
        return ", ".join(f"{name} = {brief(value, 60)}" for name, value in shown.items())


def false_condition(step: Step, scope: Scope) -> Condition | None:
    """The first condition on the whole step that does not hold. Raises ReelierError if one cannot be decided."""
    return next((one for one in step.conditions if not _is_on_item(one, step) and not one.holds(scope)), None)


def chosen_items(step: Step, scope: Scope) -> list[Item]:
    """The items for which its conditions hold. Raises ReelierError if there are too many, or no list."""
    each = step.each
    assert each
    conditions = [one for one in step.conditions if _is_on_item(one, step)]
    used = {hole.path: hole for hole in holes_in(step.args) if hole.name == each.item and hole.stages}
    chosen = []
    for number, value in enumerate(scope.items(each.source), 1):
        own = scope.with_values({each.item: value})
        try:
            if not all(condition.holds(own) for condition in conditions):
                continue
        except ReelierError as error:
            raise ReelierError(f"item {number}: {error.message}") from None
        columns = {}
        for path, hole in used.items() if isinstance(value, dict | list) else ():
            with suppress(ReelierError):
                columns[path] = own.collected(hole)
        chosen.append(Item(value, own, columns or {each.item: value}))
    if len(chosen) > each.limit:
        limit = f"max {each.max:,}" if each.max else f"the {each.limit:,} that each takes without a max"
        raise ReelierError(f"{each.source.text} has {len(chosen):,} items, more than {limit}, so none was sent")
    return chosen


def _is_on_item(condition: Condition, step: Step) -> bool:
    return step.each is not None and any(hole.name == step.each.item for hole in condition.holes)
