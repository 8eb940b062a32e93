"""One look at a skill and its evidence: what every kind of question is worked out from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.evidence import Evidence, Recorded
from reelier_tui.compiler.analysis.heuristics import Words, is_distinctive, is_small_number, key_words
from reelier_tui.compiler.analysis.literals import Literal, literals
from reelier_tui.compiler.analysis.naming import Namer
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.analysis.value_index import Sighting
from reelier_tui.compiler.extractors.jsonpath_filters import Table
from reelier_tui.compiler.extractors.regex_anchors import Text
from reelier_tui.compiler.extractors.scoring import Hints
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.holes import spell
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path, quoted
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Kind

_DAYS = {"today|overdue|past due": "today", "yesterday": "today-1d", "tomorrow": "today+1d"}
_STRING = r'("(?:[^"\\]|\\.)*")'
_SELECTING = re.compile(
    rf"(?<= == ){_STRING}(?=\]| &&)|(?<=, ){_STRING}(?=\))|(?<=\(\?<!\[\\w-\]\))(.+?)(?=\(\?!\[\\w-\]\))"
)
"""The value of a filter's `==`, of its `search`, or the words by which a pattern picks a line."""


class Survey:
    def __init__(self, skill: Skill, evidence: Evidence | None, *, angled: bool = False) -> None:
        self.skill = skill
        self.evidence = evidence or Evidence()
        self.angled = angled if skill.angled is None else skill.angled
        self.positions = self.evidence.positions_for(skill) if evidence else {}
        self.step_at = {position: n for n, positions in self.positions.items() for position in positions}
        self.namer = Namer(skill)
        self._scope = resting_scope(skill, self._recorded_at)
        self.defaults = self._scope.values
        self.item_names = {step.each.items: step.each.item for step in skill.steps if step.each}
        self.covered: set[tuple[int, Location, str]] = set()
        """Values that a question about a whole list already speaks for."""
        self.secret: set[tuple[int, Location]] = set()
        """Arguments that hold a secret."""
        self.looped: set[int] = set()
        """Steps that an open question would fold into one."""
        self.asked: Counter[tuple[int, Location]] = Counter()
        self._literals: dict[int, list[Literal]] = {}
        self._recorded_literals: dict[int, list[Literal]] = {}
        self._words: dict[tuple[str, ...], Words] = {}
        self._tables: dict[int, Table] = {}
        self._texts: dict[str, Text] = {}
        self._names: dict[object, str] = {}

    def hole(self, name: str, *, typed: bool = False) -> str:
        return spell(name + "|json" * typed, angled=self.angled)

    def recorded(self, n: int) -> Recorded | None:
        return self.evidence.recorded[self.positions[n][0]] if n in self.positions else None

    def result(self, sighting: Sighting) -> Result:
        return self.evidence.recorded[sighting.position].call.result

    def time_of(self, n: int) -> datetime | None:
        recorded = self.recorded(n)
        return (recorded and recorded.call.at) or self._recorded_at

    def literals(self, step: Step) -> list[Literal]:
        if step.n not in self._literals:
            self._literals[step.n] = literals(step.args, http=step.is_http)
        return self._literals[step.n]

    def recorded_literals(self, position: int) -> list[Literal]:
        call = self.evidence.recorded[position].call
        if position not in self._recorded_literals:
            self._recorded_literals[position] = literals(call.args, http=call.kind is Kind.HTTP)
        return self._recorded_literals[position]

    def is_open(self, step: Step, literal: Literal) -> bool:
        if (step.n, literal.location, literal.text) in self.covered or (step.n, literal.location) in self.secret:
            return False
        if not step.keep:
            return True
        paths = [argument_path(literal.location[:end]) for end in range(1, len(literal.location) + 1)]
        return {*paths, keep_mark(literal.location, literal.text, alone=False)}.isdisjoint(step.keep)

    def words(self, *texts: str) -> Words:
        if texts not in self._words:
            self._words[texts] = Words(*texts)
        return self._words[texts]

    def prompt(self, n: int) -> str:
        """The user's words. Without the recording, the description is what is left of them."""
        recorded = self.recorded(n)
        return self.evidence.prompts[recorded.task] if recorded else self.skill.description

    def words_for(self, n: int) -> Words:
        recorded = self.recorded(n)
        return self.words(self.prompt(n), recorded.call.said if recorded else self.skill.step(n).intent)

    def hints(self, origin: int, n: int) -> Hints:
        """What was said around the choice that step `n` made from the result at a position."""
        calls, used = self.evidence.recorded, self.positions[n][0]
        asked = self.words(self.evidence.prompts[calls[origin].task], self.prompt(n), calls[origin].call.said)
        between = sorted({origin + 1, max(origin + 1, used - 1), used} - {len(calls)})
        # A browser's click describes its target beside the reference.
        described = [leaf for at, leaf in leaves(calls[used].call.args) if at[-1:] == ("element",)]
        if described:
            asked = self.words(*map(as_text, described))
        said = self.words(*(calls[position].call.said for position in between))
        gave, took = calls[origin].call, calls[used].call
        tool = self.words(" ".join(word for word in key_words(took.tool) if word not in key_words(gave.tool)))
        added = [key_words(key)[-1:] for key in took.args.keys() - gave.args.keys()]
        paging = gave.tool == took.tool and (("after",) in added or ("cursor",) in added)
        holes = [self.hole(day) for cue, day in _DAYS.items() if self._recorded_at and asked.say(cue)]
        searched = frozenset(value for value in gave.args.values() if isinstance(value, str) and asked.names(value))
        return Hints(asked, said, tool, paging, {self._scope.text(hole): hole for hole in holes}, searched)

    def table(self, items: list[Json]) -> Table:
        return self._tables.setdefault(id(items), Table(items))

    def text(self, text: str) -> Text:
        return self._texts.setdefault(text, Text(text))

    def evaluate(self, expression: str, result: Result) -> Json:
        """What a bind would give, or MISSING."""
        try:
            return read_bind(f"value = {expression}").value(result, self._scope)
        except ReelierError:
            return MISSING

    def name(self, key: object, candidates: Iterable[str]) -> str:
        """A new name, the same each time for one key: the answers of one question share it."""
        if key not in self._names:
            self._names[key] = self.namer.claim(candidates)
        return self._names[key]

    def bound_as(self, n: int, expression: str) -> str | None:
        """The name under which a step already binds this, unless another step binds that name too."""
        name = self._binds.get((n, expression))
        return name if name and self._bind_counts[name] == 1 else None

    def input_with(self, default: Json) -> str | None:
        return self._inputs_by_default.get(dump_json(default))

    def with_inputs(self, expression: str) -> str:
        return select_by_inputs(expression, self._string_inputs, angled=self.angled)

    @cached_property
    def feeding_writes(self) -> set[int]:
        """The recorded calls whose results hold a value that a later write uses. A write cannot take a list."""
        writes = [step for step in self.skill.steps if step.effect is not Effect.READ and step.n in self.positions]
        index = self.evidence.index
        return {
            seen.position
            for step in writes
            for literal in self.literals(step)
            if is_distinctive(literal.text)
            for seen in index.sightings.before(literal.text, index.first_had.get(literal.text, 0))[-1:]
        }

    @cached_property
    def whole_keys(self) -> dict[str, str]:
        """For each value that is an argument by itself, the first key that it has."""
        found = (literal for step in reversed(self.skill.steps) for literal in self.literals(step))
        return {one.text: one.key for one in found if one.whole and not is_small_number(one.text)}

    @cached_property
    def _string_inputs(self) -> dict[str, str]:
        return {quoted(value): name for name, value in self.defaults.items() if isinstance(value, str)}

    @cached_property
    def _inputs_by_default(self) -> dict[str, str]:
        return {dump_json(value): name for name, value in self.defaults.items() if name not in self._bind_counts}

    @cached_property
    def _binds(self) -> dict[tuple[int, str], str]:
        return {(s.n, bind.text.partition("=")[2].strip()): bind.name for s in self.skill.steps for bind in s.binds}

    @cached_property
    def _bind_counts(self) -> Counter[str]:
        return Counter(bind.name for step in self.skill.steps for bind in step.binds)

    @cached_property
    def _recorded_at(self) -> datetime | None:
        try:
            return read_time(self.skill.meta("recorded"))
        except ReelierError:
            return None

    def marks(self, places: Sequence[tuple[int, Literal]]) -> tuple[str, ...]:
        return tuple(keep_mark(one.location, one.text, alone=self.asked[n, one.location] <= 1) for n, one in places)


def keep_mark(location: Location, text: str, *, alone: bool) -> str:
    """The argument's path, and the literal too where keeping it must leave the argument's other questions open."""
    path = argument_path(location)
    return path if alone else f"{path} {dump_json(text[:80])}"


def select_by_inputs(expression: str, inputs: dict[str, str], *, angled: bool) -> str:
    """A selector's `== "Platform"` as `== {{team}}`, so that one --var changes the call and the choice alike."""

    def by_input(match: re.Match[str]) -> str:
        name = inputs.get(match[1] or match[2] or quoted(re.sub(r"\\(.)", r"\1", match[3])))
        return spell(name, angled=angled) if name else match[0]

    return _SELECTING.sub(by_input, expression) if inputs else expression
