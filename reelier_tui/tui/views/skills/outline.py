"""A skill's steps with their arguments and checks, the literal that a question is about, and what is being edited."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reelier_tui.base.values import MISSING, Json, Location, as_text, brief, dump_json, value_at
from reelier_tui.compiler.questions.model import Question
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.model import Caution, Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.tui.formatting.health import glyph
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.skills.places import Place, places_of
from reelier_tui.tui.widgets.lines import Line, Span, marked, spread, wrap
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.editing.arguments import argument_at, locations, looks_typed
from reelier_tui.workspace.editing.editor import Editor
from reelier_tui.workspace.health import Condition

if TYPE_CHECKING:
    from reelier_tui.tui.views.skills.argument_entry import ArgumentEntry

_BRIGHT = ("when", "each", "pages", "bind", "input", "output")
_WRAPPED = ("when", "each", "pages", "open")
"""The bullets that decide what is sent. They are never cut, since a `max` or a comparison stands at their end."""
_EDITED: Span = ("  ● ", "warn bold")
_PLAIN: Span = ("    ", "")


class Outline(Rows[Place]):
    def __init__(self) -> None:
        super().__init__("steps", self._row, tall=True)
        self.entry: ArgumentEntry | None = None
        """The argument that is being typed, in the row under the cursor."""
        self._typed_in: Place | None = None
        self._syntax = Syntax()
        self._editor: Editor | None = None
        self._skill: Skill | None = None
        self._states: Mapping[int, Condition] = {}
        self._asked: set[tuple[int, Location | None]] = set()
        self._question: Question | None = None
        self._redactor = Redactor()

    def fill(self, editor: Editor, warnings: Sequence[Caution], *, fresh: bool) -> None:
        """Show the skill with its pending changes. The rows stay as they are while one is typed in."""
        if fresh:
            self.type_in(None)
        elif self.entry:
            return
        skill, questions, was = editor.skill, editor.review.questions, self.current
        self._editor, self._skill, self._syntax = editor, skill, Syntax(skill.format, skill.names)
        self._asked = {(q.step, None) for q in questions} | {(u.step, u.location) for q in questions for u in q.uses}
        places = places_of(skill, warnings)
        # An edit can add rows above the cursor, which stays on its own row.
        same = (index for index, place in enumerate(places) if was and place.identity == was.identity)
        self.show(places, len(skill.declared_inputs) if fresh else None)
        if not fresh:
            self.place(next(same, self.index))

    def mark(self, question: Question | None) -> None:
        self._question = question
        self.redraw()

    def show_states(self, states: Mapping[int, Condition]) -> None:
        """Show how each step went in the latest run."""
        if states != self._states:
            self._states = states
            self.redraw()

    def go_to(self, n: int, location: Location | None = None, label: str = "") -> None:
        """Move the cursor to step `n`, or to an argument or a bullet of it, with the step's heading in view."""
        own = {index: place for index, place in enumerate(self.items) if place.step and place.step.n == n}
        if own:
            self.place(min(own), ahead=len(own) - 1)
            at = [i for i, place in own.items() if location and (place.location or ())[: len(location)] == location]
            at += [index for index, place in reversed(own.items()) if label and place.label == label]
            self.place(at[0] if at else min(own))

    def reveal_output(self, name: str) -> None:
        """Scroll towards an output's row, as far as keeps the cursor in view."""
        for index, place in enumerate(self.items):
            if place.label == "output" and place.entry and re.match(rf"{re.escape(name)}\b", place.entry.value):
                self.reveal(ahead=max(0, index - self.index))

    def type_in(self, entry: "ArgumentEntry | None", *, is_new: bool = False) -> None:
        """Start or end the typing. A new argument, and all of them at once, get a row of their own."""
        places, here = list(self.items), self.current
        if entry and here and (is_new or not entry.argument.location):
            own = (
                i for i, place in enumerate(places) if place.step is here.step and not (place.entry or place.warning)
            )
            self.index = max(own) + 1 if is_new and not entry.argument.is_item else self.index + 1
            places.insert(self.index, Place(here.step, label="typing"))
        elif not entry and here and here.label == "typing":
            del places[self.index]
            self.index -= 1
        self.entry, self._typed_in = entry, places[self.index] if entry else None
        self.set_class(bool(entry), "-typing")
        self.show(places)
        self.reveal()

    def take_key(self, key: str) -> bool:
        used = self.entry is not None and self.entry.take_key(key)
        if self.entry:
            self.show(self.items)
            self.reveal()
        return used

    def paste(self, text: str) -> bool:
        if self.entry:
            self.entry.paste(text)
            self.show(self.items)
            self.reveal()
        return self.entry is not None

    def hints(self) -> Sequence[tuple[str, str]]:
        return self.entry.hints() if self.entry else ()

    def reveal(self, ahead: int = 0) -> None:
        # A step's heading says little without its first rows.
        is_heading = (place := self.current) is not None and place == Place(place.step)
        super().reveal(max(ahead, 2 * is_heading))

    def select(self, index: int) -> None:
        if not self.entry:
            super().select(index)

    def copied(self) -> str:
        place = self.current
        return as_text(self._shown(place.step, place.location)) if place and place.step and place.location else ""

    def height(self, item: Place, width: int) -> int:
        is_tall = item.warning or item.label in _WRAPPED or item is self._typed_in or self._removed(item)
        return len(self._row(item, width)) if is_tall else 1

    def _row(self, place: Place, width: int) -> list[Line]:
        step, hide = place.step, self._redactor.text
        if self.entry and place is self._typed_in:
            return self.entry.lines(width, max(4, self.app.size.height // 2 - 2))
        if place.warning:
            return [*wrap([("    ! ", "warn bold"), (hide(place.warning.text), "warn")], width, 6)]
        if place.entry:
            line = self._bullet(place, hide(place.entry.value[:2000]))
            return [*wrap(line, width, 6)] if place.label in _WRAPPED else [line]
        assert step
        asked = ("? ", "warn bold") if (step.n, place.location) in self._asked else ("", "")
        if place.location:
            return [self._argument_row(step, place.location, asked, width)]
        call = " ".join(filter(None, (step.server if width > 70 else None, step.tool)))
        right = [(f" {call}  ", "dim"), asked, (step.effect.label, ROLES[step.effect.label])]
        state = glyph(self._states[step.n]) if step.n in self._states else (" " * bool(self._states), "")
        is_edited = self._saved(step) is not None
        left = [("●", "warn bold") if is_edited else state, (f"{step.n:>2} ", "info"), (hide(step.title), "bold")]
        gone = ([_EDITED, (argument_path(at), "dim strike"), ("  left out", "warn")] for at in self._removed(place))
        return [spread(left, right, width), *gone]

    def _saved(self, step: Step) -> Step | None:
        """The step as it is in the file, if it has a pending change."""
        editor = self._editor
        return editor.review.skill.step(step.n) if editor and step.n in editor.edited_steps else None

    def _removed(self, place: Place) -> list[Location]:
        if not place.step or place != Place(place.step) or not (saved := self._saved(place.step)):
            return []
        return [at for at in locations(saved.args) if argument_at(place.step.args, at) is MISSING][:10]

    def _shown(self, step: Step, location: Location) -> Json:
        return argument_at(self._redactor.value(step.args, nulls=False), location)

    def _bullet(self, place: Place, text: str) -> Line:
        if place.label == "open":
            return [("    open ", "warn bold"), (text, "warn"), ("  undecided, so this step is not sent", "dim")]
        value = with_holes(text, "" if place.label in _BRIGHT else "dim", self._syntax)
        if not place.step:
            return [(f"{place.label} ", "info"), *value]
        assert place.entry and self._editor
        mark, saved, sent = _PLAIN, self._saved(place.step), self._editor.sent(place.step.n)
        if saved and all(bullet[:2] != place.entry[:2] for bullet in saved.section.bullets):
            mark = _EDITED
        if sent and (own := [check.ok for check in sent.step.checks if check.text == text]):
            mark = ("  ✓ ", "good") if all(own) else ("  ✗ ", "bad bold")
        return [mark, (f"{place.label} ", "dim"), *value]

    def _argument_row(self, step: Step, location: Location, asked: Span, width: int) -> Line:
        saved = self._saved(step)
        old = argument_at(saved.args, location) if saved else MISSING
        if not saved or (old is not MISSING and dump_json(old) == dump_json(value_at(step.args, location))):
            return spread([_PLAIN, *self._argument(step, location, width - 8)], [asked] if asked[0] else [], width)
        was = "new" if old is MISSING else f"was {brief(self._shown(saved, location), width // 4)}"
        return spread([_EDITED, *self._argument(step, location, width - 8)], [(was, "warn")], width)

    def _argument(self, step: Step, location: Location, width: int) -> Line:
        assert self._skill
        value, shown = value_at(step.args, location), self._shown(step, location)
        # Quotes tell the text "10" from the number, and an empty text from none.
        text = shown if isinstance(shown, str) and not looks_typed(shown) else dump_json(shown)
        key = (f"{argument_path(location)}: ", "key")
        uses = [use for use in (self._question.uses if self._question else ()) if use.step == step.n]
        whole = any(location[: len(use.location)] == use.location != location for use in uses)
        ranges = [(0, len(text))] if whole else [(use.start, use.end) for use in uses if use.location == location]
        if ranges and shown == value and not self._saved(step):
            parts = marked(text, ranges if text == as_text(value) else [(0, len(text))], "", "on-warn-strong bold")
            if (over := ranges[0][1] + len(key[0]) - width) > 0:
                parts[0] = ("…" + parts[0][0][over + 1 :], "") if parts[0][0] else parts[0]
            return [key, *parts]
        sources = self._skill.sources[step.n]
        steps = sorted({sources[hole.name] for hole in holes_in(value) if hole.name in sources})
        origin = (f"  ← {', '.join(map(str, steps))}" if steps else "", "dim")
        return [key, *with_holes(text[:2000], "", self._syntax), origin]
