"""The redacted arguments and results of a run's calls, stored beside the records of the newest runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.retention import prune_bodies
from reelier_tui.receipts.state import SkillId, State
from reelier_tui.skill.identity import StepKey
from reelier_tui.skill.result import Result

FORMAT = 1
KEPT_RUNS = 50


class Exchange(NamedTuple):
    """One call's arguments and result."""

    args: dict[str, Json]
    result: Result | None
    """None where no answer came."""
    item: str = ""
    """Which item of an `each` step this call was for, such as `key = "PLAT-7"`."""
    ok: bool = True
    page: int = 0
    """Which page of a step with `pages` it asked for, from 1."""


class StepBodies(NamedTuple):
    exchanges: tuple[Exchange, ...] = ()
    log: str = ""

    @property
    def result(self) -> Result | None:
        return self.exchanges[-1].result if self.exchanges else None

    def by_item(self) -> list[list[Exchange]]:
        """For each item its pages, or its one call. A step without `each` has one item."""
        groups: list[list[Exchange]] = []
        for exchange in self.exchanges:
            if exchange.page <= 1 or not groups:
                groups.append([])
            groups[-1].append(exchange)
        return groups


@dataclass(frozen=True)
class Bodies:
    steps: Mapping[int, StepBodies] = field(default_factory=dict)
    keys: tuple[StepKey, ...] = ()
    """The identities of the steps at the time of the run, used to match them after the skill is edited."""
    outputs: Mapping[str, Json] = field(default_factory=dict)
    masked: Mapping[str, Json] = field(default_factory=dict, compare=False)
    """The outputs that held a secret, with the mask in place of a secret number too. They are never stored."""
    withheld: Mapping[int, dict[str, Json]] = field(default_factory=dict)
    """By step, the arguments of a single write that the run was not allowed to send."""


def save_bodies(state: State, skill: SkillId, record: RunRecord, bodies: Bodies) -> None:
    steps = {
        n: {
            "exchanges": [e._asdict() | {"result": e.result and e.result.to_json()} for e in step.exchanges],
            "log": step.log,
        }
        for n, step in bodies.steps.items()
    }
    keys = [key.to_json() for key in bodies.keys]
    data = {"format": FORMAT, "keys": keys, "steps": steps, "outputs": dict(bodies.outputs)}
    data |= {"withheld": dict(bodies.withheld)} if bodies.withheld else {}
    path = state.save(data, "bodies", skill.key, _name(record), durable=False)
    prune_bodies(state, path, KEPT_RUNS)


def load_bodies(state: State, skill: SkillId, record: RunRecord) -> Bodies | None:
    """The stored bodies of a run, or None if they were pruned or are damaged."""
    data = state.load("bodies", skill.key, _name(record))
    try:
        if data["format"] > FORMAT:
            raise ReelierError("a newer Reelier made this run", remedy="Upgrade to read it.")
        steps = {
            int(n): StepBodies(tuple(map(_exchange, step["exchanges"])), step["log"])
            for n, step in data["steps"].items()
        }
        withheld = {int(n): args for n, args in data.get("withheld", {}).items()}
        return Bodies(steps, tuple(map(StepKey.from_json, data["keys"])), data["outputs"], withheld=withheld)
    except (TypeError, KeyError, ValueError, AttributeError):
        return None


def _exchange(data: Mapping[str, Json]) -> Exchange:
    result = None if data["result"] is None else Result.from_json(data["result"])
    return Exchange(data["args"], result, data["item"], data["ok"], data.get("page", 0))


def _name(record: RunRecord) -> str:
    return f"{record.started:%Y%m%dT%H%M%S}{record.started.microsecond // 1000:03}-{file_name(record.id)}.json"
