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
    return _shown_calls(step, [scope], redactor)[0]


def planned_writes(step: Step, scope: Scope, redactor: Redactor) -> tuple[ItemWrite, ...]:
    """The call for each item of a looped write. Raises the ReelierError with which the step would fail."""
    items = chosen_items(step, scope)
    shown = _shown_calls(step, [item.scope for item in items], redactor)
    return tuple(ItemWrite(item.label(redactor.value), args) for item, args in zip(items, shown, strict=True))


def _shown_calls(step: Step, scopes: list[Scope], redactor: Redactor) -> list[dict[str, Json]]:
    calls = [fill_arguments(step.tool, step.args, for_one_call(scope)) for scope in scopes]
    # One call may give away a secret that an earlier one holds too, so all are learned before any is shown.
    for args in calls:
        redactor.learn_from(args)
    return [redactor.arguments(args, weak_secrets(step, scope)) for args, scope in zip(calls, scopes, strict=True)]
