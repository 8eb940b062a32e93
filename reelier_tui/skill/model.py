"""A skill as read from its file, with the place of each part in the text."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from reelier_tui.base.values import MISSING, Json, leaves
from reelier_tui.skill.bullets.bullet import Bullet
from reelier_tui.skill.bullets.checks import ASSERT, BIND
from reelier_tui.skill.bullets.each import EACH, Each
from reelier_tui.skill.bullets.needs import NEEDS
from reelier_tui.skill.bullets.pages import PAGES, Pages
from reelier_tui.skill.bullets.plain import EFFECT, INTENT, KEEP, OPEN, SERVER
from reelier_tui.skill.bullets.timeout import TIMEOUT
from reelier_tui.skill.bullets.until import UNTIL, Until
from reelier_tui.skill.bullets.when import WHEN, Condition
from reelier_tui.skill.checks import Bind, Check
from reelier_tui.skill.effect import Effect as Effect
from reelier_tui.skill.effect import stricter as stricter
from reelier_tui.skill.holes import Hole, holes_in
from reelier_tui.skill.joined_tests import joining_word
from reelier_tui.skill.language.tree import RUN_FIELDS, Lookalike, Template, holes_within, selectors_within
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
    pages: Pages | None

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
    source: Hole
    """The bind that it shows, with the path that goes on from it."""


class Caution(NamedTuple):
    """Something in a valid file that its author may not have meant."""

    line: int
    text: str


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
        return Repetition(self.one(EACH), self.one(UNTIL), self.one(PAGES))

    @property
    def each(self) -> Each | None:
        return self.repetition.each

    @property
    def until(self) -> Until | None:
        return self.repetition.until

    @property
    def pages(self) -> Pages | None:
        return self.repetition.pages

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.all(WHEN)

    @property
    def open(self) -> tuple[str, ...]:
        return self.all(OPEN)

    @cached_property
    def loop_names(self) -> frozenset[str]:
        """The names that its loops give values to: the item, and the page number or the cursor."""
        return frozenset(filter(None, (self.each and self.each.item, self.pages and self.pages.name)))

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
        """The holes in its arguments, assertions and binds, and the names and holes of its loops and conditions."""
        texts = [check.text for check in self.checks] + [bind.text for bind in self.binds]
        return (*holes_in([self.args, texts]), *self._loop_holes, *self._condition_holes, *self._paging_holes)

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The names that it reads, other than those that it binds or loops over itself."""
        outside = [hole.name for hole in (*self._condition_holes, *holes_in(self.args), *self._paging_holes)]
        own = {bind.name for bind in self.binds}
        bound: set[str] = set()
        for bind in self.binds:
            outside += [hole.name for hole in holes_in(bind.text) if hole.name not in bound]
            bound.add(bind.name)
        outside += [hole.name for check in self.checks for hole in holes_in(check.text) if hole.name not in own]
        outside = [*(hole.name for hole in self._loop_holes), *(n for n in outside if n not in self.loop_names)]
        return tuple(name for name in dict.fromkeys(outside) if name)

    @property
    def lookalikes(self) -> list[tuple[int, Lookalike]]:
        """Its text that is spelt like a hole and is none, each with its line."""
        action = self.bullet("action")
        texts = [(action.line if action else self.line, leaf) for _, leaf in leaves(self.args)]
        texts += [(check.line, check.text) for check in self.checks] + [(bind.line, bind.text) for bind in self.binds]
        texts += [(condition.line, condition.operand) for condition in self.conditions]
        subjects = [(condition.line, condition.subject) for condition in self.conditions]
        subjects += [(line, hole) for line, text in texts if isinstance(text, Template) for hole in text.holes]
        if self.each and (bullet := self.bullet("each")):
            subjects.append((bullet.line, self.each.source))
        texts += [(line, selector) for line, hole in subjects for selector in selectors_within(hole.stages)]
        return [(line, found) for line, text in texts if isinstance(text, Template) for found in text.lookalikes]

    @property
    def _loop_holes(self) -> tuple[Hole, ...]:
        return tuple(self.each.source.with_inner()) if self.each else ()

    @property
    def _condition_holes(self) -> tuple[Hole, ...]:
        return tuple(hole for condition in self.conditions for hole in condition.holes)

    @property
    def _paging_holes(self) -> tuple[Hole, ...]:
        return tuple(holes_within(self.pages.path.stages)) if self.pages and self.pages.path else ()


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
    format: int
    remarks: tuple[Caution, ...] = ()
    """The warnings about lines that the parser took for prose."""

    def meta(self, key: str) -> str:
        return self.front[key].value if key in self.front else ""

    @property
    def name(self) -> str:
        return self.meta("name")

    @property
    def description(self) -> str:
        return self.meta("description")

    @property
    def keeps_cookies(self) -> bool:
        return self.meta("cookies").lower() == "true"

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

    @property
    def states_format_2(self) -> bool:
        """Whether its front matter says so. A file is also in format 2 if it has what format 1 refuses."""
        return self.meta("format").lstrip("0") == "2"

    def goes_one_at_a_time(self, step: Step) -> bool:
        """Whether a read's `each` must keep to one call at a time.

        Format 1 has no word for it, so all over MCP do, until the file itself says that it is in format 2.
        """
        if step.each is None or step.effect is not Effect.READ:
            return False
        return step.each.one_at_a_time or not (step.is_http or self.states_format_2)

    def dependents(self, n: int) -> list[int]:
        """The steps that cannot run without step `n`, directly or through others."""
        lost = {n}
        for step in self.steps[n:]:
            if self.dependencies(step) & lost:
                lost.add(step.n)
        return sorted(lost - {n})

    def inputs_of(self, step: Step) -> list[str]:
        """The variables that it reads and no earlier step binds."""
        variables = {hole.name for hole in step.holes if hole.is_variable}
        variables |= {step.each.items} if step.each and "." not in step.each.items else set()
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
        return frozenset((*self.inputs, *binds, *(name for step in self.steps for name in step.loop_names)))

    @cached_property
    def warnings(self) -> tuple[Caution, ...]:
        """What is valid and may not be what its author meant, in the order of the file."""
        kinds = (self._unfilled_text(), self._accidental_inputs(), self._bound_twice(), self._joined_tests())
        return tuple(sorted(set(self.remarks).union(*kinds)))

    def _unfilled_text(self) -> Iterator[Caution]:
        for line, (text, _, head) in (lookalike for step in self.steps for lookalike in step.lookalikes):
            if self.format == 1:
                if head in self.names or text.strip("{<>} ") in RUN_FIELDS:
                    yield Caution(line, f"{text} stays text. To make it a hole, add format: 2 to the front matter")
            elif head in self.names:
                yield Caution(line, f"{text} stays text, since it is not a whole hole")
            else:
                yield Caution(line, f"{text} stays text, since {head} is no bind, input or item{self._nearest(head)}")

    def _accidental_inputs(self) -> Iterator[Caution]:
        """Undeclared inputs that a loop or a condition starts from, or that the skill gives a value elsewhere."""
        if self.format == 1:
            return
        given = {name for step in self.steps for name in (*step.loop_names, *(bind.name for bind in step.binds))}
        for step in self.steps:
            heads = {condition.subject.name for condition in step.conditions} | {step.each and step.each.items}
            for name in self.inputs_of(step):
                if self.inputs[name].entry is None and (name in given or name in heads):
                    why = "only a later step or another step's loop gives it" if name in given else "no step binds it"
                    hint = "" if name in given else self._nearest(name)
                    yield Caution(step.line, f"step {step.n} takes {name} as an input, since {why}{hint}")

    def _bound_twice(self) -> Iterator[Caution]:
        for step in self.steps:
            last = {bind.name: bind for bind in step.binds}
            for bind in step.binds:
                if last[bind.name] is not bind:
                    yield Caution(bind.line, f"step {step.n} binds {bind.name} twice, so this value is lost")

    def _joined_tests(self) -> Iterator[Caution]:
        for step in self.steps:
            checks: tuple[Check | Bind, ...] = (*step.checks, *step.binds)
            for check in checks:
                if word := joining_word(check):
                    is_or = word.lower() in ("or", "||") or isinstance(check, Bind)
                    remedy = "For either of two, write one pattern: /a|b/" if is_or else "Give each test its own assert"
                    problem = f"step {step.n} has one test here, and looks for the {word!r} as part of its text"
                    yield Caution(check.line, f"{problem}. {remedy}")

    def _nearest(self, name: str) -> str:
        from difflib import get_close_matches

        near = get_close_matches(name[:40], sorted(self.names - {name}), 1, 0.75)
        return f". Did you mean {near[0]}?" if near else ""

    @cached_property
    def angled(self) -> bool | None:
        """Whether the file spells holes `<<so>>`. None while it has none."""
        return next(
            (hole.angled for step in self.steps for hole in step.holes if hole.name and hole.text[0] in "{<"), None
        )
