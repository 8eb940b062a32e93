"""The rows of a skill's outline."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from reelier_tui.base.values import Location, value_at
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Caution, Element, Skill, Step
from reelier_tui.workspace.editing.arguments import locations

_SHOWN_BULLETS = ("when", "each", "pages", "open", "until", "timeout", "needs", "assert", "bind")
_MOST_ARGUMENTS = 200


class Place(NamedTuple):
    """A row of the outline: a step, one of its arguments or bullets or warnings, an input or an output."""

    step: Step | None
    location: Location | None = None
    entry: Element | None = None
    label: str = ""
    warning: Caution | None = None

    @property
    def line(self) -> int | None:
        if self.warning:
            return self.warning.line
        entry = self.entry or (self.step.bullet("action") if self.step and self.location else None)
        return entry.line if entry else self.step.line if self.step else None

    @property
    def identity(self) -> object:
        return self.step and self.step.n, self.location, self.entry and self.entry.value, self.warning

    @property
    def names(self) -> list[str]:
        """The variables that this row defines or uses."""
        if self.entry and (not self.step or self.entry.key in ("bind", "each")):
            return re.findall(NAME, self.entry.value)[:1]
        if self.entry and self.step and self.label == "when":
            own = (condition for condition in self.step.conditions if condition.line == self.entry.line)
            return [hole.name for condition in own for hole in condition.holes if hole.is_variable]
        if self.step and self.step.pages and self.step.pages.name and self.label == "pages":
            return [self.step.pages.name]
        value = self.entry.value if self.entry else value_at(self.step.args, self.location or ()) if self.step else ""
        return [hole.name for hole in holes_in(value) if hole.is_variable]


def places_of(skill: Skill, more_warnings: Sequence[Caution]) -> list[Place]:
    warnings = (*skill.warnings, *more_warnings)
    places = [Place(None, entry=given.entry, label="input") for given in skill.declared_inputs]
    for step in skill.steps:
        places += [Place(step), *(Place(step, at) for at in islice(locations(step.args), _MOST_ARGUMENTS))]
        places += [Place(step, entry=b, label=b.key) for b in step.section.bullets if b.key in _SHOWN_BULLETS]
        lines = {bullet.line for bullet in step.section.bullets}
        places += [Place(step, warning=warning) for warning in warnings if warning.line in lines]
    for output in skill.outputs:
        places.append(Place(None, entry=output.entry, label="output"))
        places += [Place(None, warning=warning) for warning in warnings if warning.line == output.entry.line]
    return places
