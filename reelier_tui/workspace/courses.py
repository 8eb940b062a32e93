"""What a step answered in the kept runs, and the course of one number through them."""

from collections.abc import Sequence
from itertools import islice

from reelier_tui.base.values import MISSING, Json, type_name
from reelier_tui.compiler.update.result_tree import Node, counterpart
from reelier_tui.receipts.bodies import KEPT_RUNS, Exchange, load_bodies
from reelier_tui.skill.identity import match_keys, step_keys
from reelier_tui.skill.result import Result
from reelier_tui.workspace.library import SkillFile

_MOST_TEXT = 20_000_000
"""Older runs are not read once the newer ones hold this much, since all are kept in memory."""


def kept_calls(file: SkillFile, n: int, runs: int = KEPT_RUNS) -> list[Sequence[Exchange]]:
    """The calls of step `n` in each of the newest runs that made any, oldest first. Trials of an edit are none."""
    found: list[Sequence[Exchange]] = []
    keys, size = step_keys(file.skill), 0
    for record in islice(file.history.newest_first(), KEPT_RUNS):
        if len(found) >= runs or size > _MOST_TEXT:
            break
        if not record.trial and (bodies := load_bodies(file.project.state, file.id, record)):
            then = match_keys(bodies.keys, keys).get(n - 1)
            if then is not None and (step := bodies.steps.get(then + 1)) and step.result:
                found.append(step.exchanges)
                size += sum(len(call.result.body or "") for call in step.exchanges if call.result)
    return found[::-1]


def course(runs: Sequence[Sequence[Exchange]], shown: Result, node: Node) -> list[float | None]:
    """A number of the result `shown` in each run, for the same item and page. None where a run had no such number."""
    calls = [call for run in reversed(runs) for call in run]
    places = {(call.item, call.page) for call in calls if call.result == shown}
    places = places or {(call.item, call.page) for call in calls if call.page <= 1}
    if len(places) != 1:
        return []
    numbers: list[float | None] = []
    for run in runs:
        result = next((call.result for call in reversed(run) if (call.item, call.page) in places), None)
        value: Json = counterpart(node, result) if result else None
        is_number = value is not MISSING and type_name(value) == "number" and abs(value) < 1e300
        numbers.append(value if is_number else None)
    return numbers
