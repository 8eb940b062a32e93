"""What is known at each step of a skill from results that are at hand. Nothing is called."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json
from reelier_tui.compiler.analysis.heuristics import key_words, nouns
from reelier_tui.compiler.analysis.naming import Namer, plural_name, subject
from reelier_tui.compiler.analysis.value_index import inner_view, views
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.holes import spell
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paging.lists import lists_in
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.step_trial import StepTrial, step_trials

_MOST_LISTS = 8
_VAGUE = ("item", "result", "data", "list", "value", "content", "node", "edge", "entry")


class KnownList(NamedTuple):
    """A list that a step gives, or that an input holds."""

    step: int
    """0 for an input."""
    name: str
    items: list[Json]
    bind: str = ""
    """The bullet that would give it its name. Empty if it has that name already."""
    nested: bool = False
    """Whether its step loops, so that the name holds a list for each call."""

    @property
    def path(self) -> str:
        return self.name + "|flat" * self.nested

    @property
    def origin(self) -> str:
        return f"step {self.step}" if self.step else "the inputs"


@dataclass(frozen=True)
class AtHand:
    skill: Skill
    results: Mapping[int, Lists]
    now: datetime
    root: str = ""
    inputs: Mapping[str, Json] = field(default_factory=dict)
    angled: bool = False

    def hole(self, expression: str) -> str:
        return spell(expression, angled=self.angled)

    def trial(self, n: int, edited: Skill | None = None) -> StepTrial:
        """Step `n` on its results, as it is or after an edit that keeps the steps' numbers."""
        if edited is None:
            return self._trials[n - 1]
        return next(islice(step_trials(edited, self.results, self.now, self.root, self.inputs), n - 1, None))

    def first_result(self, n: int) -> Result | None:
        return next((page for pages in self.results.get(n, ()) for page in pages), None)

    def names(self, n: int) -> dict[str, Json]:
        """The variables at step `n`, the nearest first, each with a value that it takes, or MISSING."""
        step, scope = self.skill.step(n), self.trial(n).before
        found: dict[str, Json] = {}
        if step.each:
            found[step.each.item] = next(iter(self.items(n)), MISSING)
        if step.pages and step.pages.name:
            found[step.pages.name] = MISSING if step.pages.path else step.pages.start
        binds = [bind.name for earlier in reversed(self.skill.steps[: n - 1]) for bind in earlier.binds]
        for name in (*binds, *self.skill.inputs):
            found.setdefault(name, scope.values.get(name, MISSING))
        return found

    def items(self, n: int) -> list[Json]:
        """What step `n` loops over, before its conditions choose. Empty if that is not known."""
        with suppress(ReelierError):
            if each := self.skill.step(n).each:
                return self.trial(n).before.items(each.source)
        return []

    def lists_before(self, n: int) -> list[KnownList]:
        """The lists that step `n` could use, the nearest step's first."""
        return sorted((one for one in self._lists if one.step < n), key=lambda one: -one.step)

    def lists_of(self, n: int) -> list[KnownList]:
        return [one for one in self._lists if one.step == n]

    @cached_property
    def _trials(self) -> list[StepTrial]:
        return list(step_trials(self.skill, self.results, self.now, self.root, self.inputs))

    @cached_property
    def _lists(self) -> list[KnownList]:
        values, namer = self._trials[0].before.values, Namer(self.skill)
        found = [KnownList(0, name, value) for name, value in values.items() if isinstance(value, list)]
        for step in self.skill.steps:
            own = list(self._bound(step))
            for expression, noun, items in self._unbound(step):
                if all(items != known.items for known in own):
                    name = namer.claim([plural_name(noun), f"{noun}_list"])
                    own.append(KnownList(step.n, name, items, f"{name} = {expression}", step.each is not None))
            found += sorted(own, key=lambda one: -len(one.items))
        return found

    def _bound(self, step: Step) -> Iterator[KnownList]:
        values = self.trial(step.n).after.values
        for bind in step.binds:
            value = values.get(bind.name, [] if bind.every else None)
            if isinstance(value, list):
                nested = step.each is not None and (bind.every or any(isinstance(one, list) for one in value))
                items = [item for one in value if isinstance(one, list) for item in one] if nested else value
                yield KnownList(step.n, bind.name, items, nested=nested)

    def _unbound(self, step: Step) -> Iterator[tuple[str, str, list[Json]]]:
        """Each list in the step's result: the expression that binds it, what one item is, and its items."""
        first = self.first_result(step.n)
        view = next(views(first), None) if first else None
        if view and isinstance(view.value, str):
            view = inner_view(view.root, view.value)
        if view is None:
            return
        for at, _ in islice(lists_in(view.value), _MOST_LISTS):
            expression = f"all {path_text(view.root, at)}[*]"
            named = [word for word in key_words(str(at[-1]) if at else "") if word.isalpha() and word not in _VAGUE]
            with suppress(ReelierError):
                bind, scope = read_bind(f"items = {expression}"), self.trial(step.n).before
                items = [item for pages in self.results[step.n] for item in bind.value_of_pages(pages, scope)]
                yield expression, (named or nouns(subject(step)) or ["item"])[-1], items
