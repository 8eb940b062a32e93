"""A skill's steps with their arguments and checks, and the literal that a question is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, as_text, dump_json, leaves, value_at
from reelier_tui.compiler.questions.model import Question
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Caution, Element, Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.widgets.lines import Line, marked, spread, wrap
from reelier_tui.tui.widgets.rows import Rows

_SHOWN_BULLETS = ("when", "each", "pages", "open", "until", "timeout", "needs", "assert", "bind")
_BRIGHT = ("when", "each", "pages", "bind", "input", "output")
_WRAPPED = ("when", "each", "pages", "open")
"""The bullets that decide what is sent. They are never cut, since a `max` or a comparison stands at their end."""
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


class Outline(Rows[Place]):
    def __init__(self) -> None:
        super().__init__("steps", self._row, tall=True)
        self._syntax = Syntax()
        self._skill: Skill | None = None
        self._asked: set[tuple[int, Location | None]] = set()
        self._question: Question | None = None
        self._redactor = Redactor()

    def fill(self, skill: Skill, questions: Sequence[Question], *, fresh: bool) -> None:
        self._skill, was = skill, self.current
        self._syntax = Syntax(skill.format, skill.names)
        self._asked = {(q.step, None) for q in questions} | {(u.step, u.location) for q in questions for u in q.uses}
        places = [Place(None, entry=given.entry, label="input") for given in skill.declared_inputs]
        for step in skill.steps:
            arguments = zip(range(_MOST_ARGUMENTS), leaves(step.args), strict=False)
            places += [Place(step), *(Place(step, location) for _, (location, _) in arguments)]
            places += [Place(step, entry=b, label=b.key) for b in step.section.bullets if b.key in _SHOWN_BULLETS]
            lines = {bullet.line for bullet in step.section.bullets}
            places += [Place(step, warning=warning) for warning in skill.warnings if warning.line in lines]
        places += [Place(None, entry=output.entry, label="output") for output in skill.outputs]
        # An edit can add rows above the cursor, which stays on its own row.
        same = (index for index, place in enumerate(places) if was and place.identity == was.identity)
        self.show(places, len(skill.declared_inputs) if fresh else None)
        if not fresh:
            self.place(next(same, self.index))

    def mark(self, question: Question | None) -> None:
        self._question = question
        self.redraw()

    def go_to(self, n: int, location: Location | None = None) -> None:
        """Move the cursor to step `n`, or to one of its arguments, with the step's heading in view."""
        own = [index for index, place in enumerate(self.items) if place.step and place.step.n == n]
        if own:
            self.place(own[0], ahead=len(own) - 1)
            at = (
                index for index in own if location and (self.items[index].location or ())[: len(location)] == location
            )
            self.place(next(at, own[0]))

    def height(self, item: Place, width: int) -> int:
        return len(self._row(item, width)) if item.warning or item.label in _WRAPPED else 1

    def _row(self, place: Place, width: int) -> list[Line]:
        step, hide = place.step, self._redactor.text
        if place.warning:
            return [*wrap([("    ! ", "warn bold"), (hide(place.warning.text), "warn")], width, 6)]
        if place.entry:
            line = self._entry(place, hide(place.entry.value[:2000]))
            return [*wrap(line, width, 6)] if place.label in _WRAPPED else [line]
        assert step
        asked = ("? ", "warn bold") if (step.n, place.location) in self._asked else ("", "")
        if place.location:
            return [spread(self._argument(step, place.location, width - 4), [asked] if asked[0] else [], width)]
        call = " ".join(filter(None, (step.server if width > 70 else None, step.tool)))
        right = [(f" {call}  ", "dim"), asked, (step.effect.label, ROLES[step.effect.label])]
        return [spread([(f"{step.n:>2} ", "info"), (hide(step.title), "bold")], right, width)]

    def _entry(self, place: Place, text: str) -> Line:
        if place.label == "open":
            return [("    open ", "warn bold"), (text, "warn"), ("  undecided, so this step is not sent", "dim")]
        label = (f"    {place.label} ", "dim") if place.step else (f"{place.label} ", "info")
        return [label, *with_holes(text, "" if place.label in _BRIGHT else "dim", self._syntax)]

    def _argument(self, step: Step, location: Location, width: int) -> Line:
        assert self._skill
        value: Json = value_at(step.args, location)
        shown = value_at(self._redactor.value(step.args), location)
        text, key = shown if isinstance(shown, str) else dump_json(shown), (f"    {argument_path(location)}: ", "key")
        uses = [use for use in (self._question.uses if self._question else ()) if use.step == step.n]
        whole = any(location[: len(use.location)] == use.location != location for use in uses)
        ranges = [(0, len(text))] if whole else [(use.start, use.end) for use in uses if use.location == location]
        if ranges and text == as_text(value):
            parts = marked(text, ranges, "", "on-warn-strong bold")
            if (over := ranges[0][1] + len(key[0]) - width) > 0:
                parts[0] = ("…" + parts[0][0][over + 1 :], "") if parts[0][0] else parts[0]
            return [key, *parts]
        names = [hole.name for hole in holes_in(value)]
        steps = sorted({self._skill.sources[step.n][name] for name in names if name in self._skill.sources[step.n]})
        return [
            key,
            *with_holes(text[:2000], "", self._syntax),
            (f"  ← {', '.join(map(str, steps))}" if steps else "", "dim"),
        ]
