"""Writes a step's `when`, `assert`, `bind` and `until`, with tests that the data at hand suggests."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from reelier_tui.base.text import plural
from reelier_tui.base.values import MISSING, Json, dump_json, leaves, type_name
from reelier_tui.compiler.analysis.heuristics import STATE_WORDS, is_id_key, key_words
from reelier_tui.compiler.analysis.value_index import views
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Skill
from reelier_tui.skill.paging.lists import lists_in
from reelier_tui.skill.paths import path_text, quoted
from reelier_tui.workspace.editing.completion import glimpse, noted
from reelier_tui.workspace.editing.composer import Composer, Offer
from reelier_tui.workspace.step_trial import Consequence, truth

_MOST_ITEMS = 500
_MOST_FIELDS = 40
_MOST_VALUES = 4
_LONGEST_VALUE = 40
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class WhenComposer(Composer):
    key = "when"
    purpose = "Send it only if a condition holds"
    form = 'a name or a path and a test, such as rows length > 0 or item.state == "open"'

    def suggested(self) -> list[Offer]:
        found = list(self._on_items(self.step.each.item, self.hand.items(self.n))) if self.step.each else []
        for known in self.hand.lists_before(self.n):
            note = f"{plural(len(known.items), 'item')} from {known.origin}"
            found += [Offer(f"{known.path} length > 0", note), Offer(f"{known.path} length == 0", note)]
        for name, value in Redactor().value(self._single_values()).items():
            # An id is another on another day.
            tests = ["is set"] if is_id_key(name) else self._tests(value)
            found += [Offer(f"{name} {test}", f"it is {glimpse(value)}") for test in tests]
        return found

    def support(self, draft: Draft, text: str) -> None:
        self.bind_list(draft, text)

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        step, trial = edited.step(self.n), self.hand.trial(self.n, edited)
        own = next((one for one in step.conditions if one.text == text), step.conditions[-1])
        if step.each and any(hole.name == step.each.item for hole in own.holes):
            return self.calls(edited, f" of {len(self.hand.items(self.n)):,}")
        return [trial.attempt("", own.holes, partial(truth, own, trial.before))]

    def _single_values(self) -> dict[str, Json]:
        names = self.hand.names(self.n).items()
        own = self.step.loop_names
        return {name: v for name, v in names if name not in own and not (v is MISSING or isinstance(v, list | dict))}

    def _tests(self, value: Json) -> list[str]:
        if isinstance(value, str) and _DATE.match(value):
            return [f">= {self.hand.hole('today-7d')}", f"< {self.hand.hole('today-30d')}"]
        if type_name(value) == "number":
            return ["> 0", f"== {dump_json(value)}"]
        return ["is set"] if not _is_nameable(value) else [f"== {_literal(value)}", f"!= {_literal(value)}"]

    def _on_items(self, name: str, items: Sequence[Json]) -> Iterator[Offer]:
        """Tests that part the items: by a field with few values, by whether one is set, and by a date."""
        records = [dict(islice(leaves(item), _MOST_FIELDS)) for item in Redactor().value(list(items[:_MOST_ITEMS]))]
        fields = dict.fromkeys(at for record in records for at in record if all(isinstance(k, str) for k in at))
        for at in sorted(fields, key=lambda at: not _is_state("".join(map(str, at[-1:])))):
            path, values = path_text(name, at), [record.get(at) for record in records]
            known = [value for value in values if value is not None]
            counts = Counter(_literal(value) for value in known if _is_nameable(value))
            if known and isinstance(known[0], str) and _DATE.match(known[0]):
                yield from (Offer(f"{path} {test}", "by its date") for test in self._tests(known[0]))
            elif (len(counts) <= _MOST_VALUES and not is_id_key(path)) or _is_state(path):
                common = counts.most_common(_MOST_VALUES)
                yield from (Offer(f"{path} == {text}", f"{n:,} of {len(records):,}") for text, n in common)
            if 0 < len(known) < len(values):
                yield Offer(f"{path} is set", f"{len(known):,} of {len(values):,}")


class _OnResult(Composer):
    """A bullet whose path starts from the step's result."""

    def starts(self) -> dict[str, Json]:
        result = self.hand.first_result(self.n)
        parts = {view.root: view.value for view in views(result)} if result else {}
        return parts | {"status": result.status if result else MISSING}


class AssertComposer(_OnResult):
    key = "assert"
    purpose = "Fail the step unless its result passes a test"
    form = 'a path and a test, such as json.items length > 0 or json.state == "open"'

    def suggested(self) -> list[Offer]:
        result = self.hand.first_result(self.n)
        found = [Offer("result is not an error", "catches an error that came as a success")]
        if view := next(views(result), None) if result else None:
            for at, items in islice(lists_in(view.value), _MOST_VALUES):
                found.insert(0, Offer(f"{path_text(view.root, at)} length > 0", f"it has {glimpse(items)}"))
            fields = islice(view.value.items(), _MOST_FIELDS) if isinstance(view.value, dict) else ()
            for key, value in fields:
                is_stated = (isinstance(value, bool) or _is_state(key)) and _is_nameable(value)
                test = f"== {_literal(value)}" if is_stated else f"is {type_name(value)}"
                found.append(Offer(f"{path_text(view.root, (key,))} {test}", noted(key, value)))
        return found

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        trial, checks = self.hand.trial(self.n, edited), edited.step(self.n).checks
        own = next((check for check in checks if check.text == text), checks[-1])
        return [trial.attempt("", holes_in(own.text), partial(trial.checked, own))]


class BindComposer(_OnResult):
    key = "bind"
    purpose = "Name a part of its result for later steps"
    form = "name = json.path, or name = all json.items[*]"

    def suggested(self) -> list[Offer]:
        return [Offer(known.bind, glimpse(known.items)) for known in self.hand.lists_of(self.n) if known.bind]

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        trial, binds = self.hand.trial(self.n, edited), edited.step(self.n).binds
        own = next((bind for bind in binds if bind.text == text), binds[-1])
        return [trial.attempt(own.name, (), partial(trial.bound, own))]


class WaitComposer(Composer):
    key = "until"
    purpose = "Repeat the read until its checks hold"
    form = "how long, and how often, such as 5m every 10s"

    def suggested(self) -> list[Offer]:
        return [Offer("5m every 10s"), Offer("30s every 2s"), Offer("1h every 1m")]

    def consequences(self, edited: Skill, text: str) -> list[Consequence]:
        if not self.step.checks:
            return [Consequence("", "the step asserts nothing, so there is nothing to wait for", failed=True)]
        hide = Redactor().text
        return [Consequence("", "it waits for", tuple(hide(check.text) for check in self.step.checks))]


def _is_state(key: str) -> bool:
    return not STATE_WORDS.isdisjoint(key_words(key)[-1:])


def _is_nameable(value: Json) -> bool:
    """Whether a value is short and plain enough to stand in a test."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_VALUE and value.isprintable() and not re.search(r"\{\{|<<", value)
    return isinstance(value, int)


def _literal(value: Json) -> str:
    return quoted(value) if isinstance(value, str) else dump_json(value)
