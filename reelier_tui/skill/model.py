"""A skill as read from its file, with the place of each part in the text."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from reelier_tui.base.values import MISSING, Json
from reelier_tui.skill.bullets.bullet import Bullet
from reelier_tui.skill.bullets.checks import ASSERT, BIND
from reelier_tui.skill.bullets.each import EACH, Each
from reelier_tui.skill.bullets.needs import NEEDS
from reelier_tui.skill.bullets.plain import EFFECT, INTENT, KEEP, SERVER
from reelier_tui.skill.bullets.timeout import TIMEOUT
from reelier_tui.skill.bullets.until import UNTIL, Until
from reelier_tui.skill.checks import Bind, Check
from reelier_tui.skill.effect import Effect as Effect
from reelier_tui.skill.effect import stricter as stricter
from reelier_tui.skill.holes import Hole, find_holes, holes_in
from reelier_tui.skill.urls import HTTP_TOOLS

SUFFIX = ".skill.md"


T = TypeVar("T")


class Element(NamedTuple):
    """A bullet, a heading or a line of front matter. Offsets are into the skill's text."""

    key: str
    value: str
    line: int
    start: int
    end: int
    """The offset just after its last line."""
    value_start: int
    value_end: int


class Section(NamedTuple):
    heading: Element
    bullets: list[Element]
    end: int


class Repetition(NamedTuple):
    """The ways in which a step repeats its call, outermost first. False if it sends one call."""

    each: Each | None
    until: Until | None

    def __bool__(self) -> bool:
        return any(way is not None for way in self)


class Input(NamedTuple):
    name: str
    default: Json = MISSING
    note: str = ""
    entry: Element | None = None
    """None for a hole that nothing binds or declares."""


class Output(NamedTuple):
    name: str
    fields: tuple[str, ...]
    entry: Element


class ManifestTool(NamedTuple):
    name: str
    server: str | None
    digest: str


@dataclass(frozen=True)
class Step:
    n: int
    title: str
    tool: str
    args: dict[str, Json]
    section: Section
    values: Mapping[str, tuple[Any, ...]]
    """What its bullets were read as, by key. `all` and `one` give them with their types."""

    def all(self, bullet: Bullet[T]) -> tuple[T, ...]:
        return self.values.get(bullet.key, ())

    def one(self, bullet: Bullet[T]) -> T | None:
        return next(iter(self.all(bullet)), None)

    def with_keep(self, keep: Iterable[str]) -> "Step":
        """The step as if these were its `keep` bullets. Its text is not changed."""
        return replace(self, values={**self.values, KEEP.key: tuple(keep)})

    @property
    def intent(self) -> str:
        return self.all(INTENT)[0]

    @cached_property
    def effect(self) -> Effect:
        return self.all(EFFECT)[0]

    @cached_property
    def server(self) -> str | None:
        return self.one(SERVER) or None

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.all(ASSERT)

    @property
    def binds(self) -> tuple[Bind, ...]:
        return self.all(BIND)

    @property
    def keep(self) -> tuple[str, ...]:
        return self.all(KEEP)

    @property
    def needs(self) -> tuple[int, ...]:
        return tuple(n for numbers in self.all(NEEDS) for n in numbers)

    @property
    def timeout(self) -> float | None:
        return self.one(TIMEOUT)

    @cached_property
    def repetition(self) -> Repetition:
        return Repetition(self.one(EACH), self.one(UNTIL))

    @property
    def each(self) -> Each | None:
        return self.repetition.each

    @property
    def until(self) -> Until | None:
        return self.repetition.until

    @property
    def line(self) -> int:
        return self.section.heading.line

    @property
    def is_http(self) -> bool:
        return self.tool in HTTP_TOOLS and self.server is None

    def bullet(self, key: str) -> Element | None:
        return next((bullet for bullet in self.section.bullets if bullet.key == key), None)

    @cached_property
    def holes(self) -> tuple[Hole, ...]:
        """The holes in its arguments, assertions and binds."""
        texts = [check.text for check in self.checks] + [bind.text for bind in self.binds]
        return tuple(holes_in([self.args, texts]))

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The names that it reads, other than those that it binds or loops over itself."""
        outside = [hole.name for hole in holes_in(self.args)]
        own = {bind.name for bind in self.binds}
        bound: set[str] = set()
        for bind in self.binds:
            outside += [hole.name for hole in find_holes(bind.text) if hole.name not in bound]
            bound.add(bind.name)
        outside += [hole.name for check in self.checks for hole in find_holes(check.text) if hole.name not in own]
        if self.each:
            outside = [self.each.items, *(name for name in outside if name != self.each.item)]
        return tuple(name for name in dict.fromkeys(outside) if name)


@dataclass(frozen=True)
class Skill:
    text: str
    """The file, byte for byte once encoded."""
    front: Mapping[str, Element]
    front_end: int
    """Where the line that closes the front matter starts."""
    steps: tuple[Step, ...]
    sections: Mapping[str, Section]
    """The sections other than steps, by their `##` heading in lower case."""
    declared_inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    notes: tuple[Element, ...]
    """The bullets under `## Open questions`, which the npm package's compiler writes."""
    zone: tzinfo
    manifest: tuple[ManifestTool, ...]

    def meta(self, key: str) -> str:
        return self.front[key].value if key in self.front else ""

    @property
    def name(self) -> str:
        return self.meta("name")

    @property
    def description(self) -> str:
        return self.meta("description")

    def step(self, n: int) -> Step:
        return self.steps[n - 1]

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode(errors="replace")).hexdigest()

    @cached_property
    def sources(self) -> Mapping[int, Mapping[str, int]]:
        """For each step, the earlier step that binds each name it reads."""
        latest: dict[str, int] = {}
        sources = {}
        for step in self.steps:
            sources[step.n] = {name: latest[name] for name in step.reads if name in latest}
            latest.update((bind.name, step.n) for bind in step.binds)
        return sources

    def dependencies(self, step: Step) -> set[int]:
        """The earlier steps that a step needs: those that it lists, and those whose binds it reads."""
        return {*step.needs, *self.sources[step.n].values()}

    def dependents(self, n: int) -> list[int]:
        """The steps that cannot run without step `n`, directly or through others."""
        lost = {n}
        for step in self.steps[n:]:
            if self.dependencies(step) & lost:
                lost.add(step.n)
        return sorted(lost - {n})

    def inputs_of(self, step: Step) -> list[str]:
        """The variables that it reads and no earlier step binds."""
        variables = {hole.name for hole in step.holes if hole.is_variable} | ({step.each.items} if step.each else set())
        return [name for name in step.reads if name in variables and name not in self.sources[step.n]]

    @cached_property
    def inputs(self) -> Mapping[str, Input]:
        inputs = {declared.name: declared for declared in self.declared_inputs}
        for step in self.steps:
            for name in self.inputs_of(step):
                inputs.setdefault(name, Input(name))
        return inputs

    @property
    def defaults(self) -> dict[str, Json]:
        return {name: given.default for name, given in self.inputs.items() if given.default is not MISSING}

    @cached_property
    def names(self) -> frozenset[str]:
        """Every variable name in use."""
        binds = (bind.name for step in self.steps for bind in step.binds)
        return frozenset((*self.inputs, *binds, *(step.each.item for step in self.steps if step.each)))

    @cached_property
    def angled(self) -> bool | None:
        """Whether the file spells holes `<<so>>`. None while it has none."""
        return next((hole.angled for step in self.steps for hole in step.holes if hole.name), None)
