"""The redacted recording that is stored with a skill, from which its questions are computed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, leaves
from reelier_tui.compiler.analysis.dates import find_dates
from reelier_tui.compiler.analysis.literals import literals, stretches
from reelier_tui.compiler.analysis.value_index import Finder, ValueIndex, main_view
from reelier_tui.skill.identity import StepKey, match_keys, step_keys
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import Lists, as_lists, makes
from reelier_tui.transcripts.recording import Call, Jq, Kind, Outcome

FORMAT = 1

T = TypeVar("T")


class Recorded(NamedTuple):
    """A call that became a step."""

    call: Call
    task: int
    """Which of the evidence's prompts it answers."""
    attempts: tuple[Call, ...] = ()
    """Earlier calls of the same read that gave another result, as when the agent polled."""


class Index(NamedTuple):
    """The lookups that are built once for a recording."""

    occurrences: ValueIndex
    first_had: Mapping[str, int]
    """For each value, the position of the first call by which the agent knew it. Later results only echo it."""


@dataclass(frozen=True)
class Evidence:
    """The prompts and calls behind a skill. A call's position is its index in `recorded`."""

    source: str = ""
    """The transcript, as `from-session` takes it."""
    prompts: tuple[str, ...] = ()
    recorded: tuple[Recorded, ...] = ()
    keys: tuple[StepKey, ...] = ()
    """The step of each recorded call."""
    outside: Mapping[str, str] = field(default_factory=dict)
    """The values that came from a call that was left out, each with a description of that call."""
    tried: Mapping[str, int] = field(default_factory=dict)
    """The values used by a call that was left out, each with the number of recorded calls before it."""
    project: str = ""
    """The folder that `{{run.project}}` stands for in the recorded calls."""
    closings: tuple[str, ...] = ()
    """The agent's answer to each prompt. Empty in a recording of 0.1.0."""
    _cache: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """A fact of the calls alone. Every rekeyed copy shares it, since questions are asked after each answer."""
        if key not in self._cache:
            self._cache[key] = work()
        found: T = self._cache[key]
        return found

    @property
    def index(self) -> Index:
        return self.cached("index", self._indexed)

    def positions_for(self, skill: Skill) -> dict[int, list[int]]:
        """For each step's number, the positions of its recorded calls: several if it has `each` or `pages`."""
        matched = match_keys(self.keys, step_keys(skill))
        found = {new + 1: [old] for new, old in matched.items()}
        spare: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
        for position in sorted(set(range(len(self.keys))) - set(matched.values())):
            spare[self.keys[position].server, self.keys[position].tool].append(position)
        for step in skill.steps:
            many = step.each or step.pages
            if (many or step.n not in found) and (others := spare[step.server, step.tool]):
                own, taken = found.get(step.n, []), list[int]()
                for position in others:
                    task = self.recorded[(own or taken or [position])[0]].task
                    if self.recorded[position].task > task or (taken and not many):
                        break
                    if many and own and self._is_a_later_steps(skill, step, position, found):
                        continue
                    before = self.recorded[(taken or own)[-1]].call.result if taken or own else None
                    if makes(step, self.recorded[position].call.args, before):
                        taken.append(position)
                if taken:
                    found[step.n] = [*own, *taken]
                    spare[step.server, step.tool] = sorted(set(others) - set(taken))
        return dict(sorted(found.items()))

    def calls_for(self, skill: Skill) -> dict[int, Call]:
        """For each step's number, its first recorded call."""
        return {n: self.recorded[positions[0]].call for n, positions in self.positions_for(skill).items()}

    def results_for(self, skill: Skill) -> dict[int, Lists]:
        """For each step's number, the results of all its recorded calls."""
        return {
            n: as_lists(
                skill.step(n), ((self.recorded[at].call.args, self.recorded[at].call.result) for at in positions)
            )
            for n, positions in self.positions_for(skill).items()
        }

    def rekeyed(self, skill: Skill) -> "Evidence":
        """A copy whose keys match an edited skill. Calls of dropped steps stay, for undo and for `each`."""
        keys, current = list(self.keys), step_keys(skill)
        for n, positions in self.positions_for(skill).items():
            keys[positions[0]] = current[n - 1]
        return replace(self, keys=tuple(keys))

    def to_json(self) -> dict[str, Json]:
        calls = [
            {"step": key.to_json(), "task": task, **_call_json(call), "attempts": list(map(_call_json, attempts))}
            for key, (call, task, attempts) in zip(self.keys, self.recorded, strict=True)
        ]
        known: dict[str, Json] = {"outside": dict(self.outside), "tried": dict(self.tried), "project": self.project}
        known["closings"] = list(self.closings)
        return {"format": FORMAT, "source": self.source, "prompts": list(self.prompts), "calls": calls, **known}

    @classmethod
    def from_json(cls, data: Json) -> "Evidence":
        try:
            if data["format"] > FORMAT:
                raise ReelierError("this recording was stored by a newer Reelier", remedy="Upgrade reelier-tui.")
            prompts = tuple(map(str, data["prompts"]))
            recorded = tuple(
                Recorded(_read_call(call), range(len(prompts))[call["task"]], tuple(map(_read_call, call["attempts"])))
                for call in data["calls"]
            )
            keys = tuple(StepKey.from_json(call["step"]) for call in data["calls"])
            known = dict(data["outside"]), dict(data["tried"])
            evidence = cls(str(data["source"]), prompts, recorded, keys, *known, project=str(data.get("project", "")))
            return replace(evidence, closings=tuple(map(str, data.get("closings", ()))))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ReelierError("the stored recording is damaged", remedy="Compile the session again.") from None

    def _is_a_later_steps(self, skill: Skill, step: Step, position: int, found: Mapping[int, list[int]]) -> bool:
        """Whether a later step that repeats the same call had begun by then, as when a list is read twice."""
        args = self.recorded[position].call.args
        later = (one for one in skill.steps[step.n :] if one.tool == step.tool and (one.each or one.pages))
        return any(one.n in found and found[one.n][0] < position and makes(one, args) for one in later)

    def _indexed(self) -> Index:
        finder = Finder(text for recorded in self.recorded for text in wanted_by(recorded))
        first_had = dict(self.tried)
        told = 0
        for position, (call, task, _) in enumerate(self.recorded):
            own = (literal.text for literal in literals(call.args, http=call.kind is Kind.HTTP))
            for text in (*own, *finder.among([call.args, call.said, *self.prompts[told : task + 1]])):
                first_had[text] = min(position, first_had.get(text, position))
            told = task + 1
        return Index(ValueIndex(finder, [recorded.call for recorded in self.recorded]), first_had)


def wanted_by(recorded: Recorded) -> set[str]:
    """The values to index for a call: those in its arguments, and those in a result that it waited for."""
    call, http = recorded.call, recorded.call.kind is Kind.HTTP
    wanted = {literal.text for literal in literals(call.args, http=http)}
    wanted.update(found.literal.text for part in stretches(call.args, http=http) for found in find_dates(part, call.at))
    if recorded.attempts and (view := main_view(call.result)):
        wanted.update(leaf for _, leaf in leaves(view.value) if isinstance(leaf, str) and 0 < len(leaf) <= 80)
    return wanted


def _call_json(call: Call) -> dict[str, Json]:
    return {
        "id": call.id,
        "kind": call.kind.value,
        "server": call.server,
        "tool": call.tool,
        "args": call.args,
        "outcome": call.outcome.value,
        "result": call.result.to_json(),
        "at": call.at and call.at.isoformat(),
        "ms": call.ms,
        "said": call.said,
        "annotations": call.annotations,
        **({"from_shell": True, "holes": list(call.holes)} if call.from_shell else {}),
        **({"paginated": True} if call.paginated else {}),
        **({"jq": call.jq._asdict() | {"cut": list(call.jq.cut)}} if call.jq else {}),
    }


def _read_call(data: Json) -> Call:
    return Call(
        id=str(data["id"]),
        kind=Kind(data["kind"]),
        tool=str(data["tool"]),
        args=dict(data["args"]),
        outcome=Outcome(data["outcome"]),
        result=Result.from_json(data["result"]),
        server=data["server"],
        at=data["at"] and datetime.fromisoformat(data["at"]),
        ms=data["ms"],
        said=str(data["said"]),
        annotations=dict(data["annotations"]),
        from_shell=bool(data.get("from_shell")),
        holes=tuple(map(str, data.get("holes", ()))),
        jq=Jq(**jq | {"cut": tuple(jq["cut"])}) if (jq := data.get("jq")) else None,
        paginated=bool(data.get("paginated")),
    )
