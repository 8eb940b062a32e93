"""Which calls of a recording become steps: those picked, less the reads that only repeat an earlier one."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.values import as_text, leaves
from reelier_tui.compiler.evidence import Recorded
from reelier_tui.compiler.triage import triage
from reelier_tui.safety.effects import judge
from reelier_tui.skill.model import Effect
from reelier_tui.transcripts.recording import Call, Kind, Outcome, Recording, Task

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
    steps: list[Recorded]
    omitted: list[Omitted]


def select(recording: Recording, task: int | None, picked: Collection[str] | None) -> Selection:
    tasks = list(recording.tasks) if task is None else [recording.task(task)]
    chosen = None if picked is None else set(picked)
    if chosen is not None:
        tasks = [task for task in tasks if any(call.id in chosen for call in task.calls)]
    found = Selection(tasks, [], [])
    reads: dict[str, int] = {}
    for index, current in enumerate(tasks):
        failed: dict[str, list[Call]] = {}
        for call in current.calls:
            verdict = triage(call)
            key = (
                json.dumps([call.server, call.tool, call.args], sort_keys=True)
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
    """Let the earlier step stand for this call too, unless both answers were needed."""
    first, between = found.steps[position], found.steps[position + 1 : position + 2 + _POLLED_TOGETHER]
    if call.result != first.call.result:
        if len(between) > _POLLED_TOGETHER or (task != first.task and between) or _relied_on(first.call, call, between):
            return False
        attempts = (*first.attempts[: _ATTEMPTS_KEPT - 1], first.call) if task == first.task else ()
        found.steps[position] = Recorded(replace(call, said=first.call.said), first.task, attempts)
    found.omitted.append(Omitted(call, f"it repeats step {position + 1}", len(found.steps), repeat=True))
    return True


def _relied_on(old: Call, new: Call, between: list[Recorded]) -> bool:
    before, after = (as_text([call.result.body, call.result.structured]) for call in (old, new))
    used = (as_text(leaf) for step in between for _, leaf in leaves(step.call.args))
    return any(text in before and text not in after for text in used)
