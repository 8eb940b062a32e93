"""The form of a skill's inputs, and the calls that they make."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves, type_name
from reelier_tui.replay import inputs
from reelier_tui.replay.inputs import LAST_SUCCESS
from reelier_tui.replay.options import Asking, Options, Wanted
from reelier_tui.safety.secrets import Redactor
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.holes import Scope, holes_in, sole_hole
from reelier_tui.skill.language.evaluate import with_article
from reelier_tui.skill.model import Step
from reelier_tui.skill.urls import fill_arguments, origin
from reelier_tui.workspace.forms import answers
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.fields import PROSE
from reelier_tui.workspace.library import SkillFile, open_skill
from reelier_tui.workspace.project import Project

_PROSE_NAMES = word_set("body comment content description markdown message note notes prompt summary text")
_LONGEST_LINE = 70


class Use(NamedTuple):
    """A step that reads an input."""

    step: Step
    args: dict[str, Json]
    """Redacted, and those that hold the input first. A secret, and whatever is not known yet, stays a hole."""


class InputsDraft(Draft):
    """The form of a skill's inputs. Each answer is a text, as `--var` gives it."""

    only_text = True

    def __init__(
        self, project: Project, run: Asking, wanted: Sequence[Wanted], *, kept: Mapping[str, str] | None = None
    ) -> None:
        """Without `kept`, each input is required and starts from its last answer. With it, any may be left out."""
        self.run, self._project = run, project
        self._hidden = {one.name for one in wanted if one.secret} | inputs.secret_variables(run.skill)
        self._last = answers.last_answers(project.state, run.id)
        self.recorded = {name: text for name, text in self._recorded().items() if name not in self._hidden}
        names = [one.name for one in wanted]
        fields = {one.name: self._field_of(one, is_required=kept is None) for one in wanted}
        start = {name: text for name, text in (self._last if kept is None else kept).items() if name in names}
        super().__init__({"properties": fields, "required": names if kept is None else []}, start)
        for entry in self.root.children:
            entry.text.selected = bool(entry.text.value)

    @classmethod
    def of_all(cls, file: SkillFile, options: Options, kept: Mapping[str, str]) -> "InputsDraft":
        """The form in which any of a skill's inputs is given a value for the replays to come."""
        skill = file.skill
        if not skill.inputs:
            raise ReelierError("this skill has no inputs")
        options = replace(options, as_of=options.as_of or file.project.clock())
        scope = inputs.starting_scope(skill, options, file.history, options.variables, file.project.root)
        wanted = [Wanted(one.name, one.note, False) for one in skill.inputs.values()]
        return cls(file.project, Asking(skill, file.id, skill.steps, scope), wanted, kept=kept)

    def check(self, value: Json, filled: Json) -> dict[Location, str]:
        found: dict[Location, str] = {
            (name,): "needs a value" for name in self.root.field.required if name not in value
        }
        if LAST_SUCCESS in value:
            try:
                read_time(value[LAST_SUCCESS], self.run.skill.zone)
            except ReelierError:
                found[LAST_SUCCESS,] = "must be a date or a time, such as 2026-03-13"
        scope, defaults = self._scope(value), self.run.skill.defaults
        for name in value.keys() & defaults.keys():
            is_typed = defaults[name] is not None and not isinstance(defaults[name], str)
            if is_typed and isinstance(scope.values.get(name), str):
                found[name,] = f"must be JSON: its default is {with_article(defaults[name])}"
        for step in self.run.steps:
            if names := [name for name in self.run.skill.inputs_of(step) if name in value]:
                for name, problem in self._fill_problems(step, scope, names, value).items():
                    found.setdefault((name,), problem)
        return found

    def uses(self, name: str) -> list[Use]:
        """The calls that an input goes into, with what is typed now."""
        given, skill = self.value(), self.run.skill
        scope, redactor = self._scope(given), self._redactor(given)
        secret = self._secret_names(given)
        shown = replace(scope, values={key: one for key, one in scope.values.items() if key not in secret}, env={})
        uses = []
        for step in self.run.steps:
            if name in skill.inputs_of(step) or any(hole.name == name == LAST_SUCCESS for hole in step.holes):
                args = inputs.foreseen_arguments(skill, step, shown)
                keys = sorted(args, key=lambda key: all(hole.name != name for hole in holes_in(step.args[key])))
                uses.append(Use(step, redactor.value({key: args[key] for key in keys}, nulls=False)))
        return uses

    def save(self) -> None:
        """Offer what is typed again next time, unless it is a secret."""
        given = self.value()
        dropped = {LAST_SUCCESS, *self._secret_names(given)}
        offered = {name: text for name, text in (self._last | given).items() if name not in dropped}
        if offered != self._last:
            answers.save_answers(self._project.state, self.run.id, offered)

    def _secret_names(self, given: Mapping[str, str]) -> set[str]:
        """The inputs that are secrets by their place, their name or their look."""
        redactor = Redactor(self.run.scope.env.values())
        masked = {entry.name for entry in self.root.children if self.masked(entry) != entry.text.value}
        return {
            *self._hidden,
            *masked,
            *(name for name in given if redactor.value({name: given[name]}) != {name: given[name]}),
        }

    def _redactor(self, given: Mapping[str, str]) -> Redactor:
        values = {**self.run.scope.values, **given}
        secrets = (as_text(values[name]) for name in self._secret_names(given) if name in values)
        redactor = Redactor([*self.run.scope.env.values(), *secrets])
        redactor.learn_from(values)
        return redactor

    def _scope(self, given: Mapping[str, str]) -> Scope:
        scope, values = self.run.scope, inputs.given_values(self.run.skill, given)
        if values.pop(LAST_SUCCESS, None):
            with suppress(ReelierError):
                since = read_time(given[LAST_SUCCESS], self.run.skill.zone)
                scope = replace(scope, clock=replace(scope.clock, last_success=since))
        return scope.with_values(values)

    def _fill_problems(self, step: Step, scope: Scope, names: list[str], given: Mapping[str, str]) -> dict[str, str]:
        """What a run would refuse about a step before it sends anything, at the input that it concerns."""
        skill = self.run.skill
        if step.each and step.each.items in names and not step.each.source.stages:
            is_list = type_name(scope.values.get(step.each.items)) == "array"
            return {} if is_list else {step.each.items: 'must be a JSON list, such as ["a", "b"]'}
        lacking = inputs.missing_inputs(skill, [step], scope, frozenset()) or inputs.missing_env([step], scope)
        if lacking or inputs.known_later(skill, step):
            return {}
        try:
            args = fill_arguments(step.tool, step.args, scope)
            if step.is_http:
                origin(args["url"])
        except ReelierError as error:
            name = next(
                (hole.name for hole in step.holes if hole.name in names and hole.text in error.message), names[0]
            )
            return {name: self._redactor(given).text(f"step {step.n}: {error.message}")}
        return {}

    def _recorded(self) -> dict[str, str]:
        with suppress(ReelierError):
            if (path := self._project.root / self.run.id.path).is_file():
                return answers.recorded_values(open_skill(self._project, path), self.run.skill)
        return {}

    def _field_of(self, wanted: Wanted, *, is_required: bool) -> Json:
        name = wanted.name
        default = self.recorded.get(name, MISSING) if is_required else self.run.scope.values.get(name, MISSING)
        field = {"type": "string", "description": wanted.note}
        if name in self._hidden:
            return field | {"format": "password"}
        field |= {} if default is MISSING else {"default": as_text(default)}
        return field | ({"format": PROSE} if self._is_prose(name) else {})

    def _is_prose(self, name: str) -> bool:
        known = self.recorded.get(name) or self._last.get(name, "")
        if "\n" in known or (len(known) > _LONGEST_LINE and " " in known):
            return True
        places = (
            at[-1]
            for step in self.run.steps
            for at, leaf in leaves(step.args)
            if isinstance(leaf, str) and (hole := sole_hole(leaf)) and hole.name == name and not hole.typed
        )
        return any(not _PROSE_NAMES.isdisjoint(split_words(str(one))[-1:]) for one in (name, *places))
