"""The receipt of a run, and its JSON form: the npm package's keys, and ours beside them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import duration
from reelier_tui.base.values import Json
from reelier_tui.skill.clock import iso, read_time
from reelier_tui.skill.outcome import Checked
from reelier_tui.skill.outcome import Outcome as Outcome

FORMAT = 1


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ABORTED = "aborted"


class Fault(StrEnum):
    """The kind of a step's failure. It never holds a value, so it may be shared."""

    CHECK = "check"
    TOOL_ERROR = "tool error"
    ERROR_STATUS = "error status"
    EACH = "each"
    PAGES = "pages"
    WHEN = "when"
    OLD_BINDS = "old binds"
    BAD_REQUEST = "bad request"
    TIMEOUT = "timeout"
    CRASH = "crash"
    INTERRUPTED = "interrupted"
    NO_CONNECTION = "no connection"
    CONNECTION_LOST = "connection lost"
    PROTOCOL_ERROR = "protocol error"
    ASKS_FOR_INPUT = "asks for input"
    TOO_LARGE = "too large"
    TOO_MANY_REDIRECTS = "too many redirects"
    BAD_CHARSET = "bad charset"
    TOOL_GONE = "tool gone"
    CONTRACT = "contract"
    MANIFEST = "manifest"
    STALE_APPROVAL = "stale approval"


class SkipCause(StrEnum):
    """The kind of reason for which a step was not sent."""

    GATE = "gate"
    UNCONFIRMED = "unconfirmed"
    NEEDS = "needs"
    WHEN = "when"
    """One of its conditions is false, or one of a step that it needs."""
    HALTED = "halted"
    DOUBT = "doubt"
    NOT_CHOSEN = "not chosen"
    ENDED = "ended"


class Write(StrEnum):
    SENT = "sent"
    """The server answered, whatever it said."""
    MAY_HAVE_HAPPENED = "may have happened"


NOT_SENT = "not sent"


class ItemWrite(NamedTuple):
    """One call of a looped write."""

    item: str
    """Its label, such as `issue.number = 12`."""
    args: dict[str, Json]
    write: Write | None = None
    """None if it was not sent."""

    @property
    def state(self) -> str:
        return self.write or NOT_SENT

    def to_json(self) -> dict[str, Json]:
        return {"item": self.item, "args": self.args, "writeState": self.state}

    @classmethod
    def from_json(cls, data: Mapping[str, Json]) -> "ItemWrite":
        state = data["writeState"]
        return cls(data.get("item", ""), data.get("args", {}), None if state == NOT_SENT else Write(state))


@dataclass(frozen=True)
class StepRecord:
    n: int
    title: str
    outcome: Outcome
    ms: float = 0
    offset_ms: float = 0
    """When it began, from the start of the run."""
    server: str | None = None
    tool: str = ""
    effect: str = ""
    failures: tuple[str, ...] = ()
    """Sentences that may quote values and a server's words."""
    fault: str = ""
    """A `Fault`, or empty. A stored record may have one that this version does not know."""
    reason: str = ""
    """Why it was skipped."""
    checks: tuple[Checked, ...] = ()
    write: Write | None = None
    attempts: int = 1
    items: int | None = None
    """How many items a step with `each` had, after its conditions."""
    pages: int | None = None
    """How many pages a step with `pages` read, over all its items."""
    item_writes: tuple[ItemWrite, ...] = ()
    """For a looped write, each item's call. A skipped one has those that it would make."""
    skip: str = ""
    """The `SkipCause` of a skipped step. Records of 0.1.0 have none."""
    cause: str = ""
    """The `Cause` of a failure that is a lost login or an outage, or empty."""
    items_sent: int | None = None
    """For a read loop that failed or was cut short, how many of its items were sent."""

    def to_json(self) -> dict[str, Json]:
        extras = {
            "offsetMs": self.offset_ms,
            "server": self.server,
            "tool": self.tool,
            "effect": self.effect,
            "fault": self.fault,
            "cause": self.cause,
            "reason": self.reason,
            "checks": [check._asdict() for check in self.checks],
            "writeState": self.write,
            "attempts": self.attempts if self.attempts > 1 else None,
            "items": self.items,
            "itemsSent": self.items_sent,
            "pages": self.pages,
            "itemWrites": [item.to_json() for item in self.item_writes],
            "skipCause": self.skip,
        }
        return {
            "n": self.n,
            "title": self.title,
            "level": 0,
            "outcome": self.outcome,
            "ms": self.ms,
            "failures": list(self.failures),
        } | _present(extras)

    @classmethod
    def from_json(cls, data: Mapping[str, Json]) -> "StepRecord":
        return cls(
            n=int(data["n"]),
            title=str(data.get("title", "")),
            outcome=Outcome(data["outcome"]),
            ms=float(data.get("ms", 0)),
            offset_ms=float(data.get("offsetMs", 0)),
            server=data.get("server"),
            tool=data.get("tool", ""),
            effect=data.get("effect", ""),
            failures=tuple(map(str, data.get("failures", ()))),
            fault=data.get("fault", ""),
            reason=data.get("reason", ""),
            checks=tuple(Checked(c["text"], c["line"], c["ok"], c.get("saw", "")) for c in data.get("checks", ())),
            write=Write(data["writeState"]) if "writeState" in data else None,
            attempts=data.get("attempts", 1),
            items=data.get("items"),
            pages=data.get("pages"),
            item_writes=tuple(map(ItemWrite.from_json, data.get("itemWrites", ()))),
            skip=data.get("skipCause", ""),
            cause=data.get("cause", ""),
            items_sent=data.get("itemsSent"),
        )


@dataclass(frozen=True)
class RunRecord:
    skill: str
    started: datetime
    finished: datetime
    status: Status
    steps: tuple[StepRecord, ...]
    ms: float = 0
    id: str = ""
    number: int = 0
    """Which run of its skill it is, from 1. Records of the npm package have no number and no id."""
    path: str = ""
    """The skill's file, from the project's root."""
    sha256: str = ""
    reason: str = ""
    """Why it was aborted. It may quote a server's words."""
    as_of: datetime | None = None
    partial: bool = False
    """Whether it was asked to run only some of the steps."""
    up_to: int | None = None
    only: int | None = None
    """The one step that it was asked to run."""
    binds_from: tuple[int, ...] = ()
    """The numbers of the earlier runs that gave that step its binds."""
    trial: bool = False
    """Whether it tried a step that was being edited. It says nothing of the saved skill's health."""
    writes_allowed: bool = False
    notes: tuple[str, ...] = ()
    """Remarks on the run, such as that the manifest was ignored. They never hold a value."""
    recorded_ms: float | None = None
    recorded_tokens: int | None = None
    """What the recorded task cost the agent. None is unknown."""

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def wrote_what_was_due(self) -> bool:
        """Whether it sent a write, or was allowed to and found, by its conditions and lists, that none was due."""
        skipped = (step for step in self.steps if step.outcome is Outcome.SKIPPED)
        nothing_due = self.writes_allowed and all(step.skip == SkipCause.WHEN for step in skipped)
        return nothing_due or any(step.write for step in self.steps)

    def count(self, outcome: Outcome) -> int:
        return sum(step.outcome is outcome for step in self.steps)

    @property
    def cost(self) -> str:
        """The replay's time and tokens beside the recorded task's."""
        time = "time unknown" if self.recorded_ms is None else duration(self.recorded_ms)
        tokens = "tokens unknown" if self.recorded_tokens is None else f"{self.recorded_tokens:,} tokens"
        unknown = self.recorded_ms is None and self.recorded_tokens is None
        return f"{duration(self.ms)}, 0 tokens (recorded run: {'unknown' if unknown else f'{time}, {tokens}'})"

    def to_json(self) -> dict[str, Json]:
        recorded = _present({"ms": self.recorded_ms, "tokens": self.recorded_tokens})
        extras = {
            "id": self.id,
            "number": self.number or None,
            "skillPath": self.path,
            "reason": self.reason,
            "asOf": self.as_of and iso(self.as_of),
            "partial": self.partial or None,
            "writesAllowed": self.writes_allowed or None,
            "upTo": self.up_to,
            "only": self.only,
            "trial": self.trial or None,
            "bindsFrom": list(self.binds_from),
            "notes": list(self.notes),
            "recorded": recorded or None,
        }
        return {
            "format": FORMAT,
            "skill": self.skill,
            "startedAt": iso(self.started, "milliseconds"),
            "finishedAt": iso(self.finished, "milliseconds"),
            "passed": self.passed,
            "status": self.status,
            "skillContentSha256": self.sha256,
            **_present(extras),
            "steps": [step.to_json() for step in self.steps],
            "totals": {
                "steps": len(self.steps),
                **{outcome.value: self.count(outcome) for outcome in Outcome},
                "ms": self.ms,
                "llmInputTokens": 0,
                "llmOutputTokens": 0,
            },
        }

    @classmethod
    def from_json(cls, data: Json) -> "RunRecord":
        try:
            if data.get("format", FORMAT) > FORMAT:
                raise ReelierError("a newer Reelier wrote this run record", remedy="Upgrade to read it.")
            recorded = data.get("recorded", {})
            return cls(
                skill=str(data["skill"]),
                started=read_time(data["startedAt"]),
                finished=read_time(data["finishedAt"]),
                status=Status(data.get("status", "passed" if data["passed"] else "failed")),
                steps=tuple(map(StepRecord.from_json, data["steps"])),
                ms=float(data.get("totals", {}).get("ms", 0)),
                id=str(data.get("id", "")),
                number=int(data.get("number", 0)),
                path=data.get("skillPath", ""),
                sha256=data.get("skillContentSha256", ""),
                reason=data.get("reason", ""),
                as_of=read_time(data["asOf"]) if "asOf" in data else None,
                partial=data.get("partial", False),
                writes_allowed=data.get("writesAllowed", False),
                up_to=data.get("upTo"),
                only=data.get("only"),
                binds_from=tuple(map(int, data.get("bindsFrom", ()))),
                trial=data.get("trial", False),
                notes=tuple(data.get("notes", ())),
                recorded_ms=recorded.get("ms"),
                recorded_tokens=recorded.get("tokens"),
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ReelierError("this is not a run record") from None


def _present(values: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in values.items() if value not in (None, "", [])}
