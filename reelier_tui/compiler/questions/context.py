"""The read-only facts about a skill and its recording that every kind of question works from."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, Final, TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, dump_json, leaves
from reelier_tui.compiler.analysis.evidence import Evidence, Recorded
from reelier_tui.compiler.analysis.heuristics import (
    Words,
    is_distinctive,
    is_small_number,
    key_words,
    nouns,
    synonyms,
    table_queried,
)
from reelier_tui.compiler.analysis.literals import Literal, literals
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors.hints import Hints, spoken_spans
from reelier_tui.compiler.extractors.regex_anchors import Text
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.compiler.questions.model import QuestionKind, is_declined
from reelier_tui.compiler.questions.selector_inputs import select_by_inputs
from reelier_tui.safety.effects import judge
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import quoted
from reelier_tui.skill.result import Result
from reelier_tui.skill.step_calls import Lists, with_binds
from reelier_tui.transcripts.recording import Kind

T = TypeVar("T")

_KEPT = 48
_DAYS = {"today|overdue|past due": "today", "yesterday": "today-1d", "tomorrow": "today+1d"}


class Context:
    """A skill and its evidence, with cached lookups. No call changes what another returns: see `Claims` for that."""

    def __init__(self, skill: Skill, evidence: Evidence | None, preferred: Spelling = Spelling.BRACES) -> None:
        self.skill: Final = skill
        self.evidence: Final = evidence or Evidence()
        self.spelling: Final = preferred.for_skill(skill)
        self.positions: Final[Mapping[int, Sequence[int]]] = self.evidence.positions_for(skill) if evidence else {}
        """For each step's number, the positions of its recorded calls."""
        self.step_at: Final[Mapping[int, int]] = {at: n for n, positions in self.positions.items() for at in positions}
        """For each recorded call's position, its step's number."""
        run = {"run.project": self.evidence.project} if self.evidence.project else {}
        self._scope = replace(resting_scope(skill, self._recorded_at), run=run)
        self.defaults: Final = self._scope.values
        self._literals: dict[int, list[Literal]] = {}
        self._recorded_literals: dict[int, list[Literal]] = {}
        self._words: dict[tuple[str, ...], Words] = {}
        self._lately: dict[Hashable, Any] = {}
        self._cache: dict[Hashable, Any] = {}
        self._scopes = [self._scope]

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """A fact that a module works out from this context, computed once."""
        if key not in self._cache:
            self._cache[key] = work()
        found: T = self._cache[key]
        return found

    def lately(self, key: Hashable, work: Callable[[], T]) -> T:
        """As `cached`, for an index that is several times the size of its list. Only those used last are kept."""
        found: T = self._lately.pop(key) if key in self._lately else work()
        self._lately[key] = found
        if len(self._lately) > _KEPT:
            del self._lately[next(iter(self._lately))]
        return found

    def scope_after(self, n: int) -> Scope:
        """The inputs' defaults, and the binds of the steps up to `n` as the recording gives them."""
        for step in self.skill.steps[len(self._scopes) - 1 : n]:
            known = step.binds and step.n in self.positions
            self._scopes.append(with_binds(step, self.results[step.n], self._scopes[-1]) if known else self._scopes[-1])
        return self._scopes[n]

    def hole(self, name: str, *, typed: bool = False) -> str:
        """A hole in the skill's spelling. With `typed`, it gives a JSON value and not text."""
        return self.spelling.hole(name + "|json" * typed)

    def recorded(self, n: int) -> Recorded | None:
        """The first recorded call of step `n`, if it has one."""
        return self.evidence.recorded[self.positions[n][0]] if n in self.positions else None

    def result(self, occurrence: Occurrence) -> Result:
        return self.evidence.recorded[occurrence.position].call.result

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

    def words(self, *texts: str) -> Words:
        if texts not in self._words:
            self._words[texts] = Words(*texts)
        return self._words[texts]

    def prompt(self, n: int) -> str:
        """The prompt that led to step `n`. Without the recording, the skill's description stands in."""
        recorded = self.recorded(n)
        return self.evidence.prompts[recorded.task] if recorded else self.skill.description

    def words_for(self, n: int) -> Words:
        """The prompt of step `n`, together with what the agent said before its call."""
        recorded = self.recorded(n)
        return self.words(self.prompt(n), recorded.call.said if recorded else self.skill.step(n).intent)

    def hints(self, origin: int, n: int) -> Hints:
        """What was said around the choice that step `n` made from the result at position `origin`."""
        return self.cached(("hints", origin, n), lambda: self._hints(origin, n))

    def _hints(self, origin: int, n: int) -> Hints:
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
        holes = {day: self.hole(day) for cue, day in _DAYS.items() if self._recorded_at and asked.say(cue)}
        days = {self._scope.text(hole): hole for hole in holes.values()}
        today = self._scope.text(holes["today"]) if "today" in holes else ""
        searched = frozenset(value for value in gave.args.values() if isinstance(value, str) and asked.names(value))
        names = (gave.tool, took.tool, *took.args, table_queried(gave.args))
        about = frozenset(word for name in names for noun in nouns(name) for word in synonyms(noun))
        spans = [self.hole(span) for span in spoken_spans(asked)] if self._recorded_at else []
        cutoffs = {hole: self._scope.text(hole) for hole in spans}
        bounded = bool(re.search(r"\d{4}-\d\d-\d\d|[<>]|\"(?:min|max)_", dump_json(gave.args)))
        return Hints(asked, said, tool, paging, days, searched, today, cutoffs, bounded, about)

    def table(self, items: list[Json]) -> Table:
        # The table holds its list, so the id is not reused while the entry lasts.
        return self.lately(("table", id(items)), lambda: Table(items))

    def text(self, text: str) -> Text:
        return self.evidence.cached(("text", text), lambda: Text(text))

    def pages_with(self, occurrence: Occurrence) -> Sequence[Result]:
        """The results that a bind sees together with an occurrence's: all the pages of its list."""
        own = self.result(occurrence)
        n = self.step_at[occurrence.position]
        lists = self.results[n] if self.skill.step(n).pages else ()
        return next((pages for pages in lists if any(page is own for page in pages)), [own])

    def evaluate(self, expression: str, *pages: Result) -> Json:
        """The value of a bind expression on a result, or on the pages of one list. MISSING if it fails."""
        try:
            return read_bind(f"value = {expression}").value_of_pages(pages, self._scope)
        except ReelierError:
            return MISSING

    def bound_as(self, n: int, expression: str) -> str | None:
        """The name under which step `n` already binds the expression, unless another step binds that name too."""
        name = self._binds.get((n, expression))
        return name if name and self._bind_counts[name] == 1 else None

    def input_with(self, default: Json) -> str | None:
        """The name of the input that has this default, if there is one."""
        return self._inputs_by_default.get(dump_json(default))

    def with_inputs(self, expression: str) -> str:
        """The bind expression, selecting by an input wherever it selects by that input's default."""
        return select_by_inputs(expression, self._string_inputs, self.spelling)

    @cached_property
    def results(self) -> Mapping[int, Lists]:
        return self.evidence.results_for(self.skill)

    @cached_property
    def feeding_writes(self) -> set[int]:
        """The positions of the calls whose results hold a value that a later write uses."""
        writes = [step for step in self.skill.steps if step.effect is not Effect.READ and step.n in self.positions]
        index = self.evidence.index
        return {
            seen.position
            for step in writes
            for literal in self.literals(step)
            if is_distinctive(literal.text)
            for seen in index.occurrences.before(literal.text, index.first_had.get(literal.text, 0))[-1:]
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


def has_unknown_effect(step: Step) -> bool:
    """Whether the step is `destructive` only because nothing shows what it does, and nobody has decided."""
    return (
        step.effect is Effect.DESTRUCTIVE
        and not is_declined(step, QuestionKind.EFFECT)
        and judge(step.tool, step.args).unknown
    )
