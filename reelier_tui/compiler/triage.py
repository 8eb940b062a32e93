"""Which recorded calls can become steps, and why the others cannot."""

import re
from typing import NamedTuple

from reelier_tui.base.values import Json, too_deep
from reelier_tui.safety.effects import judge
from reelier_tui.skill.model import Effect
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind, Outcome

SUCCESS_KEYS = ("success", "ok", "succeeded", "successful")
ERROR_NOTES = frozenset({"error", "errors", "message", "code", "status", "detail", "details", "type", "request_id"})

_KINDS = {
    Kind.SHELL: "a shell command",
    Kind.EDIT: "a file edit",
    Kind.READ: "a file read by the agent itself",
    Kind.BUILTIN: "a tool built into the agent",
    Kind.ASSET: "part of loading a page",
}
_OUTCOMES = {
    Outcome.FAILED: "it failed",
    Outcome.DENIED: "it was denied",
    Outcome.INTERRUPTED: "it was interrupted",
    Outcome.REWOUND: "it was rewound",
    Outcome.NO_RESULT: "it has no result",
}


class Triage(NamedTuple):
    pickable: bool
    picked: bool
    """Whether it becomes a step unless the user says otherwise."""
    reason: str
    """Why it is left out."""
    effect: Effect | None
    unknown: bool


def triage(call: Call) -> Triage:
    if reason := _KINDS.get(call.kind) or _OUTCOMES.get(call.outcome) or _unwritable(call):
        return Triage(False, False, reason, None, False)
    judgement = judge(call.tool, call.args, call.annotations)
    reason = _doubt(call)
    return Triage(True, not reason, reason, judgement.effect, judgement.unknown)


def admitted_failure(result: Result) -> str:
    """How a result that came as a success says that it is none, quoting only its keys. Empty if it does not."""
    value = result.json if result.body is not None else result.structured
    if isinstance(value, dict):
        return _failed_object(value)
    if result.body and re.match(r"\s*(?:Error|ERROR|Traceback)\b(?::| \(most| executing| calling)", result.body):
        return "its text is an error message"
    return ""


def _failed_object(value: dict[str, Json]) -> str:
    for key in SUCCESS_KEYS:
        if value.get(key) is False:
            return f'its result says "{key}": false'
    # A job that reports its own error is a good answer. An error with nothing else is not.
    if all(key in ERROR_NOTES or item is None for key, item in value.items()):
        if value.get("error") or (isinstance(value.get("errors"), list) and value["errors"]):
            return "its result holds only an error"
        if value.get("status") == "error" and len(value) > 1:
            return 'its result says "status": "error"'
    return ""


def _unwritable(call: Call) -> str:
    if not re.fullmatch(r"[^\s{\\`]+", call.tool) or not (call.tool + (call.server or "")).isprintable():
        return "its name cannot be written in a skill"
    if too_deep(call.args):
        return "its arguments are nested too deeply"
    if call.kind is Kind.HTTP and not (
        isinstance(call.args.get("url"), str) and isinstance(call.args.get("headers", {}), dict)
    ):
        return "its request is incomplete"
    return ""


def _doubt(call: Call) -> str:
    if call.kind is Kind.HTTP and (status := call.result.status or 0) >= 400:
        return f"it was answered with status {status}"
    return admitted_failure(call.result)
