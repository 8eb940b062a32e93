"""The calls that a write would make, for a run that does not send it."""

from reelier_tui.base.values import Json
from reelier_tui.receipts.record import ItemWrite
from reelier_tui.replay.inputs import for_one_call, weak_secrets
from reelier_tui.replay.items import chosen_items
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Step
from reelier_tui.skill.urls import fill_arguments


def planned_write(step: Step, scope: Scope, redactor: Redactor) -> dict[str, Json]:
    """The redacted arguments of a step's one call. Raises ReelierError if a hole has no value."""
    args = fill_arguments(step.tool, step.args, for_one_call(scope))
    redactor.learn_from(args)
    shown: dict[str, Json] = redactor.arguments(args, weak_secrets(step, scope))
    return shown


def planned_writes(step: Step, scope: Scope, redactor: Redactor) -> tuple[ItemWrite, ...]:
    """Raises the ReelierError with which the step would fail."""
    items = chosen_items(step, scope)
    calls = [fill_arguments(step.tool, step.args, for_one_call(item.scope)) for item in items]
    for args in calls:
        redactor.learn_from(args)
    weak = weak_secrets(step, scope)
    shown = (redactor.arguments(args, weak) for args in calls)
    return tuple(ItemWrite(item.label(redactor.value), args) for item, args in zip(items, shown, strict=True))
