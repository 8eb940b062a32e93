"""One argument as a person types it: the text that it starts from, and the edit that a text comes to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, dump_json, leaves, parse_json, type_name, value_at
from reelier_tui.safety.secrets import MASK, Redactor, find_secrets, secret_numbers
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import holes_in, replace_holes, sole_hole, with_filter
from reelier_tui.skill.language.evaluate import with_article
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.editing.completion import Completion, in_hole
from reelier_tui.workspace.step_trial import Consequence, filled

_ONE_LINE = 60


class Kind(StrEnum):
    """How typed text is read."""

    TEXT = "text"
    NUMBER = "number"
    BOOLEAN = "boolean"
    JSON = "JSON"
    ANY = "JSON or text"
    """For a new argument, which has no type to keep."""


@dataclass(frozen=True)
class Argument:
    """An argument of step `n`, which need not exist yet. With no location, it is all of them."""

    hand: AtHand
    n: int
    location: Location

    @property
    def name(self) -> str:
        return argument_path(self.location) if self.location else "arguments"

    @property
    def is_item(self) -> bool:
        return any(isinstance(key, int) for key in self.location[-1:])

    @property
    def value(self) -> Json:
        return argument_at(self.hand.skill.step(self.n).args, self.location)

    @property
    def shown(self) -> Json:
        """The value with its secrets masked."""
        return argument_at(Redactor().value(self.hand.skill.step(self.n).args, nulls=False), self.location)

    @property
    def kind(self) -> Kind:
        value = self.value
        if value is MISSING:
            return Kind.ANY
        if isinstance(value, str):
            return Kind.JSON if (hole := sole_hole(value)) and hole.typed else Kind.TEXT
        return {"number": Kind.NUMBER, "boolean": Kind.BOOLEAN}.get(type_name(value), Kind.JSON)

    def read(self, text: str, kind: Kind) -> Json:
        """The value that a text stands for. Raises ReelierError if it is not of that kind."""
        if kind is Kind.TEXT:
            return text
        if MASK in text and parse_json(text) is MISSING:
            return text
        if hole := sole_hole(text.strip()):
            is_text = kind is Kind.ANY and not isinstance(self._now(hole.text), int | float | list | dict)
            return hole.text if hole.filters or is_text else with_filter(hole.text, "json")
        value = parse_json(text)
        if kind is Kind.ANY:
            return text if value is MISSING else value
        if value is MISSING or (kind is not Kind.JSON and type_name(value) != kind):
            wanted = {Kind.NUMBER: "a number", Kind.BOOLEAN: "true or false", Kind.JSON: "JSON, with text in quotes,"}
            raise ReelierError(f"{self.name} takes {wanted[kind]} or one hole")
        return value

    def edited(self, skill: Skill, value: Json) -> Skill:
        """The skill with this value, or for MISSING without the argument."""
        step, draft = skill.step(self.n), Draft(skill)
        old = argument_at(step.args, self.location)
        if value is MISSING:
            if old is not MISSING:
                draft.remove_argument(self.n, self.location)
                _forget(draft, step, self.location)
            return draft.done()
        if old is not MISSING and dump_json(value) in (dump_json(old), dump_json(self.shown)):
            return skill
        if not self.location and not isinstance(value, dict):
            raise ReelierError("the arguments are one JSON object")
        value = _with_secrets_back(value, old, self.shown)
        _check_text(value, old)
        location = self.location
        while old is MISSING and argument_at(step.args, location[:-1]) is MISSING:
            location, value = location[:-1], {location[-1]: value}
        (draft.add_argument if old is MISSING else draft.set_argument)(self.n, location, value)
        edited = draft.done()
        if new := _secrets(edited.step(self.n)).items() - _secrets(step).items():
            remedy = f"Write {self.hand.hole(f'env.{min(new)[1]}')} in its place."
            raise ReelierError("that is a secret, which a skill must not hold", remedy=remedy)
        return edited

    def preview(self, value: Json) -> list[Consequence]:
        """What a value would send now, and any new warning. Raises ReelierError if it would break the skill."""
        skill = self.hand.skill
        edited = self.edited(skill, value)
        known = {warning.text for warning in skill.warnings}
        found = [Consequence("", one.text, failed=True) for one in edited.warnings if one.text not in known]
        written = argument_at(edited.step(self.n).args, self.location)
        if isinstance(written, str) and (holes := list(holes_in(written))):
            trial, names = self.hand.trial(self.n, edited), self.hand.names(self.n)
            own = {name: names.get(name, MISSING) for name in edited.step(self.n).loop_names}
            if all(own.get(hole.name) is not MISSING for hole in holes):
                found.insert(0, trial.attempt("now", holes, partial(filled, written, trial.before.with_values(own))))
            now, kind = self._now(written), self.kind
            if kind in (Kind.NUMBER, Kind.BOOLEAN) and now is not MISSING and type_name(now) != kind:
                found.append(Consequence("", f"that is {with_article(now)}, and it was a {kind}", failed=True))
        return found

    def completions(self, typed: str) -> list[Completion]:
        return in_hole(typed, self.hand.names(self.n), self.hand.trial(self.n).before)

    def _now(self, text: str) -> Json:
        try:
            scope = self.hand.trial(self.n).before.with_values(self.hand.names(self.n))
            return next(scope.value(hole) for hole in holes_in(text))
        except ReelierError:
            return MISSING


def spelt(value: Json, kind: Kind) -> str:
    """The text that `Argument.read` reads as this value."""
    if value is MISSING:
        return ""
    if kind is Kind.TEXT or (isinstance(value, str) and (hole := sole_hole(value)) and hole.typed):
        return as_text(value)
    line = dump_json(value, spaced=True)
    return dump_json(value, indent=2) if len(line) > _ONE_LINE else line


def new_location(step: Step, name: str) -> Location:
    """Where an argument of this name goes. Dots lead into the objects that it has, and into a request's parts."""
    location: Location = ()
    *above, key = name.strip().split(".")
    if step.is_http and above[:1] in (["headers"], ["body"]) and above[0] not in step.args:
        location = (above.pop(0),)
    while above and isinstance(argument_at(step.args, (*location, above[0])), dict):
        location = (*location, above.pop(0))
    if not (key := ".".join([*above, key])):
        raise ReelierError("an argument needs a name")
    if argument_at(step.args, (*location, key)) is not MISSING:
        raise ReelierError(f"the step has {argument_path((*location, key))} already")
    return (*location, key)


def locations(value: Json, at: Location = ()) -> Iterator[Location]:
    """Where each scalar stands, and each list or object that is empty."""
    if isinstance(value, dict | list) and value:
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from locations(child, (*at, key))
    elif at:
        yield at


def looks_typed(text: str) -> bool:
    """Whether a string, shown bare, would be taken for another value or for none."""
    return not text.strip() or (len(text) < _ONE_LINE and parse_json(text) is not MISSING)


def argument_at(args: Json, location: Location) -> Json:
    """The value at a location, or MISSING."""
    for key in location:
        is_there = key in args if isinstance(args, dict) else isinstance(args, list) and key in range(len(args))
        args = args[key] if is_there else MISSING
    return args


def _with_secrets_back(value: Json, old: Json, shown: Json) -> Json:
    """The value with each masked text that was left alone as it really is. Raises ReelierError for any other mask."""
    if isinstance(value, dict):
        return {
            key: _with_secrets_back(one, argument_at(old, (key,)), argument_at(shown, (key,)))
            for key, one in value.items()
        }
    if isinstance(value, list):
        return [
            _with_secrets_back(one, argument_at(old, (at,)), argument_at(shown, (at,))) for at, one in enumerate(value)
        ]
    if not isinstance(value, str) or MASK not in value:
        return value
    if value == shown:
        return old
    if old == shown and isinstance(old, str) and MASK in old:
        return value
    raise ReelierError(f"{MASK} only stands for a secret, and cannot be saved", remedy="Write {{env.NAME}} for it.")


def _check_text(value: Json, old: Json) -> None:
    def unclosed(within: Json) -> int:
        texts = (replace_holes(leaf, lambda _: "") for _, leaf in leaves(within) if isinstance(leaf, str))
        return sum(len(re.findall(r"\{\{(?![^{}]*\}\})", text)) for text in texts)

    if unclosed(value) > unclosed(old):
        raise ReelierError("a hole is not closed", remedy='For the braces themselves, write {{"{{"}}.')


def _secrets(step: Step) -> dict[str, str]:
    """The secrets that stand in a step's arguments, each with a name for its variable."""
    found = [*find_secrets(step.args), *secret_numbers(step.args)]
    return {as_text(value_at(step.args, one.location))[one.start : one.end]: one.name for one in found}


def _forget(draft: Draft, step: Step, location: Location) -> None:
    """Take out what is undecided about an argument that goes."""
    for bullet in step.section.bullets:
        if bullet.key == "open" and re.match(rf"{re.escape(argument_path(location))}(?![^\s.\[])", bullet.value):
            draft.remove(bullet)
