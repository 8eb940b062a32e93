"""Paths and holes as the parser gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from reelier_tui.skill.clock import BASES, Offset
from reelier_tui.skill.language.filters.filter import Apply, Filter, Gives, Takes

RUN_FIELDS = ("run.uuid", "run.project")


class Shape(IntEnum):
    """How many matches a path has. Its text decides that, so a value's type never depends on the day's data."""

    ONE = 0
    LIST = 1
    """One match, a list that a filter made."""
    CHOSEN = 2
    """Those that a condition or a program picks: often meant to be one."""
    MANY = 3

    @property
    def plural(self) -> bool:
        return self >= Shape.CHOSEN


class Slot(NamedTuple):
    """A hole in a selector."""

    hole: "Hole"
    quote: str
    """The quotation mark of the string that it stands in, if it does."""
    in_pattern: bool


class Segment(NamedTuple):
    """`.key`, `[selector]`, or either after `..`."""

    text: str
    shape: Shape = Shape.ONE
    key: str | None = None
    """The key or the index, where it is no more than that."""
    query: str = ""
    """Its JSONPath, where the library is needed."""
    slots: tuple[Slot, ...] = ()
    """The holes in `query`."""
    by_value: bool = False
    """Whether it compares numbers as format 2 does. See `compile_query`."""


@dataclass(frozen=True)
class Call:
    """A filter with its arguments."""

    text: str
    filter: Filter
    apply: Apply = field(compare=False)
    on_matches: bool = False
    """Whether it takes a single match as a list of one, as `|first`, `|max` and `|min` do in format 1."""
    arguments: tuple[str, ...] = ()
    holes: tuple["Hole", ...] = ()
    """The holes of its last argument, which only `|with` may have."""


Stage = Segment | Call


def shape_after(shape: Shape, stage: Stage) -> Shape:
    if isinstance(stage, Segment):
        return max(shape if shape.plural else Shape.ONE, stage.shape)
    if stage.filter.takes is Takes.LIST:
        shape = Shape.ONE
    gives = {Gives.VALUE: Shape.ONE, Gives.LIST: Shape.LIST, Gives.MATCHES: Shape.CHOSEN}[stage.filter.gives]
    return max(shape, gives) if shape.plural else gives


def holes_within(stages: Sequence[Stage]) -> Iterator["Hole"]:
    """The holes in a path's selectors and filters, at any depth."""
    for stage in stages:
        for slot in stage.slots if isinstance(stage, Segment) else ():
            yield from slot.hole.with_inner()
        for hole in stage.holes if isinstance(stage, Call) else ():
            yield from hole.with_inner()


def selectors_within(stages: Sequence[Stage]) -> Iterator[str]:
    """The texts of a path's selectors, at any depth."""
    for inner in (stages, *(hole.stages for hole in holes_within(stages))):
        yield from (stage.query for stage in inner if isinstance(stage, Segment))


class Hole(NamedTuple):
    """A name and the path that goes on from it: in braces, or bare in `each`, `when` and an output."""

    text: str
    """As written, brackets included."""
    start: int
    end: int
    name: str = ""
    """A variable, a clock base such as `today`, `env.NAME` or one of `RUN_FIELDS`. Empty for a quoted literal."""
    offsets: tuple[Offset, ...] = ()
    filters: tuple[str, ...] = ()
    """The last filters, which only say how the value is written."""
    literal: str = ""
    stages: tuple[Stage, ...] = ()

    @property
    def env(self) -> str | None:
        return self.name[4:] if self.name.startswith("env.") else None

    @property
    def is_variable(self) -> bool:
        return bool(self.name) and "." not in self.name and (self.name not in BASES or bool(self.stages))

    @property
    def angled(self) -> bool:
        return self.text.startswith("<<")

    @property
    def typed(self) -> bool:
        """Whether, standing as a whole string, it gives a JSON value and not text."""
        return bool(self.filters) and self.filters[-1] in ("json", "unix", "unix_ms")

    @property
    def path(self) -> str:
        """The name and its path, without braces and without the last filters."""
        return self.name + "".join(stage.text for stage in self.stages)

    def with_inner(self) -> Iterator["Hole"]:
        yield self
        yield from holes_within(self.stages)


class Lookalike(NamedTuple):
    """Text such as `{{user.name}}` that is spelt like a hole and is none."""

    text: str
    start: int
    head: str


class Template(str):
    """A text of a skill with the holes that it has there, which depends on the file's format and names."""

    holes: tuple[Hole, ...] = ()
    lookalikes: tuple[Lookalike, ...] = ()
