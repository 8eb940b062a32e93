"""Selects the recorded calls that become steps, and says why each of the others is left out."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.values import Json, as_text, dump_json, leaves, too_deep
from reelier_tui.compiler.analysis.evidence import Recorded
from reelier_tui.compiler.generate.corrections import corrected
from reelier_tui.compiler.generate.jq_output import with_printed
from reelier_tui.safety.effects import effect_to_file, judge
from reelier_tui.skill.failures import ERROR_NOTES, SUCCESS_KEYS
from reelier_tui.skill.model import Effect
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind, Outcome, Recording, Task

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
    """Whether one call can become a step, and its effect if so."""

    pickable: bool
    picked: bool
    """Whether it becomes a step unless the user says otherwise."""
    reason: str
    """Why the call is left out. Empty if it is picked."""
    effect: Effect | None
    unknown: bool


def triage(call: Call) -> Triage:
    if reason := call.left_out or _KINDS.get(call.kind) or _OUTCOMES.get(call.outcome) or _unwritable(call):
        return Triage(False, False, reason, None, False)
    judgement = judge(call.tool, call.args, call.annotations)
    reason = _doubt(call)
    # A call that its server warns of is never taken for a read here, so none is folded into another.
    writes = effect_to_file(call.tool, call.args, call.annotations) is Effect.WRITE
    return Triage(True, not reason, reason, Effect.WRITE if writes else judgement.effect, judgement.unknown)


def triage_task(task: Task, request: str) -> list[Triage]:
    """The triage of each of a task's calls, given the calls around it."""
    wrong = corrected(task, request, _may_write)
    return [
        verdict._replace(picked=False, reason="it found nothing, and a later call corrected it")
        if verdict.picked and call.id in wrong
        else verdict
        for call, verdict in zip(task.calls, map(triage, task.calls), strict=True)
    ]


def admitted_failure(result: Result) -> str:
    """Why a result that came as a success is really a failure, or "". It quotes only the result's keys."""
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


_POLLED_TOGETHER = 4
_ATTEMPTS_KEPT = 50


class Omitted(NamedTuple):
    call: Call
    reason: str
    after: int
    """How many steps come before it."""
    repeat: bool = False


class Selection(NamedTuple):
    tasks: list[Task]
    """Each has as its prompt the request that it serves."""
    steps: list[Recorded]
    omitted: list[Omitted]


def select(recording: Recording, task: int | None, picked: Collection[str] | None) -> Selection:
    """Splits the calls into steps and omitted calls. A read that only repeats an earlier one is omitted."""
    tasks = [replace(one, prompt=request) for one, request in zip(recording.tasks, recording.requests, strict=True)]
    if task is not None:
        tasks = [replace(recording, tasks=tuple(tasks)).task(task)]
    chosen = None if picked is None else set(picked)
    if chosen is not None:
        tasks = [task for task in tasks if any(call.id in chosen for call in task.calls)]
    found = Selection(tasks, [], [])
    reads: dict[str, int] = {}
    for index, current in enumerate(tasks):
        failed: dict[str, list[Call]] = {}
        for call, verdict in zip(current.calls, triage_task(current, current.prompt), strict=True):
            call = with_printed(call) if verdict.pickable else call
            key = (
                dump_json(
                    [call.server, call.tool, call.args, call.jq and call.jq.program, call.paginated], sort_keys=True
                )
                if call.kind in (Kind.MCP, Kind.HTTP)
                else ""
            )
            if _may_write(call):
                reads.clear()
            if not verdict.pickable or not (verdict.picked if chosen is None else call.id in chosen):
                found.omitted.append(Omitted(call, verdict.reason or "it was not picked", len(found.steps)))
                if key and verdict.reason and call.outcome in (Outcome.OK, Outcome.FAILED):
                    failed.setdefault(key, []).append(call)
            elif key not in reads or not _fold(found, reads[key], call, index):
                if verdict.effect is Effect.READ:
                    reads[key] = len(found.steps)
                found.steps.append(Recorded(call, index, tuple(failed.pop(key, ())[:_ATTEMPTS_KEPT])))
    return found


def _may_write(call: Call) -> bool:
    if call.kind in (Kind.MCP, Kind.HTTP):
        return (
            call.outcome is not Outcome.DENIED
            and judge(call.tool, call.args, call.annotations).effect is not Effect.READ
        )
    return call.kind is Kind.EDIT and call.outcome is Outcome.OK


def _fold(found: Selection, position: int, call: Call, task: int) -> bool:
    """Merges a repeated read into its earlier step, unless both results were needed. Returns whether it did."""
    first, between = found.steps[position], found.steps[position + 1 : position + 2 + _POLLED_TOGETHER]
    if call.result != first.call.result:
        if len(between) > _POLLED_TOGETHER or (task != first.task and between) or _relied_on(first.call, call, between):
            return False
        attempts = (*first.attempts[: _ATTEMPTS_KEPT - 1], first.call) if task == first.task else ()
        found.steps[position] = Recorded(replace(call, said=first.call.said), first.task, attempts)
    found.omitted.append(Omitted(call, f"it repeats step {position + 1}", len(found.steps), repeat=True))
    return True


def _relied_on(old: Call, new: Call, between: list[Recorded]) -> bool:
    """Whether a step between two reads used a value that only the first read gave."""
    before, after = (as_text([call.result.body, call.result.structured, call.result.excerpt]) for call in (old, new))
    used = (as_text(leaf) for step in between for _, leaf in leaves(step.call.args))
    return any(text in before and text not in after for text in used)
