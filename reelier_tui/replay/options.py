"""A run's options and limits, and the interface through which it asks a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.state import SkillId
from reelier_tui.safety.grants import Grant

if TYPE_CHECKING:
    from reelier_tui.skill.holes import Scope
    from reelier_tui.skill.model import Skill, Step

TIMEOUT = 30.0
RETRIES = 2
JOBS = 8
MOST_JOBS = 64
HARD_LIMIT = 10
"""Progress keeps a call alive for at most this many times its timeout."""
MAX_RESULT_BYTES = 64 << 20


@dataclass(frozen=True)
class Writes:
    """Which writes may be sent. An HTTP step's server is its host."""

    everywhere: bool = False
    on: tuple[str, ...] = ()
    """Each is `SERVER` or `SERVER:TOOL`."""

    def __bool__(self) -> bool:
        return self.everywhere or bool(self.on)

    def cover(self, server: str, tool: str) -> bool:
        return self.everywhere or server in self.on or f"{server}:{tool}" in self.on


@dataclass(frozen=True)
class Options:
    variables: Mapping[str, str] = field(default_factory=dict)
    writes: Writes = field(default_factory=Writes)
    trust: bool = False
    timeout: float | None = None
    """Seconds for a call. With none, its server's config decides, and else `TIMEOUT`."""
    as_of: str | None = None
    """The time to fill dates from, as typed. One without an offset is in the skill's zone."""
    ignore_manifest: bool = False
    keep_going: bool = False
    retries: int = RETRIES
    """How many more tries a read gets after a passing fault."""
    up_to: int | None = None
    only: int | None = None
    """The one step to run, with the binds of earlier runs."""
    jobs: int = JOBS
    """How many items of a read loop go at a time."""

    def __post_init__(self) -> None:
        if not isinstance(self.jobs, int) or not 1 <= self.jobs <= MOST_JOBS:
            raise ReelierError(f"jobs is {self.jobs!r}", remedy=f"Give a whole number from 1 to {MOST_JOBS}.")


class Wanted(NamedTuple):
    """An input that has no value."""

    name: str
    note: str
    secret: bool


class Asking(NamedTuple):
    """The run that asks for inputs."""

    skill: "Skill"
    id: SkillId
    steps: Sequence["Step"]
    """Those that will run."""
    scope: "Scope"
    """The values that it has already."""


class Person(Protocol):
    """Someone at a terminal. A run without one asks nothing."""

    async def provide(self, inputs: Sequence[Wanted], run: Asking) -> Mapping[str, str]:
        """Ask for the values of inputs. Empty if the person declines."""

    async def grant(self, grants: Sequence[Grant]) -> bool: ...

    async def confirm(self, step: "Step", args: Mapping[str, Json], why: str) -> str:
        """Show the filled call, and return what they typed."""
