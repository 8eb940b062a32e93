"""The base of what writes one bullet of a step: its suggestions, its edit and its preview."""

import re
from typing import ClassVar, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Element, Skill
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.editing.completion import Completion, in_hole, of_path
from reelier_tui.workspace.step_trial import Consequence


class Offer(NamedTuple):
    text: str
    note: str = ""


class Composer:
    """Adds a bullet to step `n`, or changes the one whose value is `current`. An empty text takes that one out."""

    key: ClassVar[str]
    purpose: ClassVar[str]
    """What the bullet does, for a menu."""
    form: ClassVar[str]
    """How it is written."""

    def __init__(self, hand: AtHand, n: int, current: str = "") -> None:
        self.hand, self.n, self.current = hand, n, current
        self.step = hand.skill.step(n)

    def offers(self) -> list[Offer]:
        """Values that fit the data at hand, the likeliest first. None holds a secret."""
        has = {bullet.value for bullet in self.step.section.bullets if bullet.key == self.key}
        found: dict[str, Offer] = {}
        for offer in self.suggested():
            if offer.text not in has and MASK not in Redactor().text(offer.text):
                found.setdefault(offer.text, offer)
        return list(found.values())

    def edited(self, skill: Skill, text: str) -> Skill:
        """The skill with this value. Raises ReelierError if that would break it."""
        if (text := text.strip()) == Redactor().text(self.current):
            text = self.current
        elif MASK in Redactor().text(text):
            raise ReelierError("a skill must hold no secret, nor its mask", remedy="Write {{env.NAME}} for it.")
        draft, entry = Draft(skill), self._entry(skill)
        if entry and text:
            draft.replace(entry, text)
        elif entry:
            draft.remove(entry)
        elif text:
            draft.add(self.n, self.key, text)
        else:
            raise ReelierError(f"write {self.form}")
        self.support(draft, text)
        return draft.done()

    def preview(self, text: str) -> tuple[Skill, list[Consequence]]:
        """The edited skill, and what the value comes to on the data at hand."""
        edited = self.edited(self.hand.skill, text)
        known = {warning.text for warning in self.hand.skill.warnings}
        warned = [Consequence("", one.text, failed=True) for one in edited.warnings if one.text not in known]
        return edited, [*(self.consequences(edited, text.strip()) if text.strip() else ()), *warned]

    def completions(self, typed: str) -> list[Completion]:
        return in_hole(typed, self.hand.names(self.n), self.hand.trial(self.n).before) or of_path(typed, self.starts())

    def suggested(self) -> list[Offer]:
        return []

    def support(self, draft: Draft, text: str) -> None:
        """Make the other edits that this value needs."""

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        return []

    def starts(self) -> dict[str, Json]:
        """What a path in the value may start from."""
        unbound = {one.name: one.items for one in self.hand.lists_before(self.n) if one.bind}
        return self.hand.names(self.n) | unbound

    def bind_list(self, draft: Draft, path: str) -> None:
        """Bind the list that a path starts from, if it is one of an earlier result that has no name yet."""
        head = re.match(NAME, path)
        for known in self.hand.lists_before(self.n):
            if head and known.bind and known.name == head[0] and known.name not in draft.skill.names:
                draft.add(known.step, "bind", known.bind)

    def calls(self, edited: Skill, of: str = "") -> list[Consequence]:
        """The calls of the step's loop, with a word if its list may be longer than the one at hand."""
        step, trial = edited.step(self.n), self.hand.trial(self.n, edited)
        assert step.each
        holes = [step.each.source, *(hole for condition in step.conditions for hole in condition.holes)]
        found = trial.attempt("", holes, trial.calls)
        if count := re.match(r"[\d,]+ calls?", found.summary):
            found = found._replace(summary=count[0] + of)
        source = edited.sources[self.n].get(step.each.items)
        if count and source and edited.step(source).pages and sum(map(len, self.hand.results.get(source, ()))) == 1:
            found = found._replace(summary=f"{found.summary}, from the one page of step {source} that is at hand")
        return [found]

    def _entry(self, skill: Skill) -> Element | None:
        own = (one for one in skill.step(self.n).section.bullets if (one.key, one.value) == (self.key, self.current))
        return next(own, None)


def without_entry(skill: Skill, n: int, key: str, value: str) -> Skill:
    """The skill without one bullet of step `n`, or for 0 without an input or an output."""
    declared = [*(one.entry for one in skill.declared_inputs), *(one.entry for one in skill.outputs)]
    draft = Draft(skill)
    for entry in filter(None, skill.step(n).section.bullets if n else declared):
        if (entry.key, entry.value) == (key, value):
            draft.remove(entry)
            break
    return draft.done()
