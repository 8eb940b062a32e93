"""One step, evaluated on results that are at hand: its calls, pages, values, checks and outputs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json, as_text, brief
from reelier_tui.replay.items import Item, chosen_items
from reelier_tui.replay.outputs import outputs_from
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.skill.bullets.when import Condition
from reelier_tui.skill.checks import Bind, Check
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Hole, Scope
from reelier_tui.skill.model import Output, Skill, Step
from reelier_tui.skill.paging.own_list import own_list
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.outputs import formatted, with_columns

_MOST_DETAILS = 8


class Consequence(NamedTuple):
    """What one edited thing comes to. All its text is redacted."""

    subject: str
    summary: str
    details: tuple[str, ...] = ()
    """The calls, or the lines of a text or a table."""
    failed: bool = False


class UnknownYet(Exception):
    """A value that only a run can give. The message says when it is known."""


class StepTrial:
    """One step on its results: the scopes before and after it. Why a name has no value is added to `gaps`."""

    def __init__(self, step: Step, lists: Lists, before: Scope, gaps: dict[str, Exception]) -> None:
        self._step, self._lists, self._gaps = step, lists, gaps
        values = dict(before.values)
        self.before, self.after = before, Scope(before.clock, values, before.env, before.run)
        for bind in step.binds:
            try:
                found = [bind.value_of_pages(pages, self.after) for pages in self._results()]
                values[bind.name] = found if step.each else found[0]
                gaps.pop(bind.name, None)
            except (ReelierError, UnknownYet) as error:
                gaps[bind.name] = error

    def attempt(self, subject: str, holes: Iterable[Hole], work: Callable[[], Consequence]) -> Consequence:
        try:
            self._need(inner.name for hole in holes for inner in hole.with_inner())
            found = work()
        except UnknownYet as unknown:
            found = Consequence("", str(unknown))
        except ReelierError as error:
            found = Consequence("", f"nothing: {error.message}", failed=True)
        hide, details = Redactor().text, found.details
        more = [f"… and {len(details) - _MOST_DETAILS:,} more"] if len(details) > _MOST_DETAILS else []
        shown = (*(one_line(hide(line), 300) for line in details[:_MOST_DETAILS]), *more)
        return Consequence(one_line(subject), one_line(hide(found.summary), 300), shown, found.failed)

    def pages(self) -> Consequence:
        pages = [page for pages in self._results() for page in pages]
        items = own_list(self._step.binds, pages[0], self.before)
        count = f", {plural(sum(len(items(page) or ()) for page in pages), 'item')}" if items else ""
        return Consequence("", plural(len(pages), "page") + count)

    def calls(self) -> Consequence:
        items = chosen_items(self._step, self.before)
        labels = tuple(item.label(Redactor().value) for item in items)
        values = [next(iter(item.columns.values())) for item in items if len(item.columns) == 1]
        return Consequence("", plural(len(items), "call") + (f": {brief(values)}" if values else ""), labels)

    def bound(self, bind: Bind) -> Consequence:
        self._need([bind.name])
        return Consequence("", brief(Redactor().value(self.after.values[bind.name]), 200))

    def checked(self, check: Check) -> Consequence:
        checked = (check.evaluate_pages(pages, self.after, Redactor().value) for pages in self._results())
        if failed := next((one for one in checked if not one.ok), None):
            return Consequence("", f"fails, with {failed.saw}", failed=True)
        return Consequence("", "holds")

    def rows(self, skill: Skill, output: Output) -> Json:
        """An output's value, with all its fields."""
        self._need([output.source.name])
        items: Sequence[Item] = chosen_items(self._step, self.before) if self._step.each else ()
        if self._step.each and len(items) != len(self._lists):
            raise UnknownYet(f"not known until step {self._step.n} has run again")
        return outputs_from(skill, self._step, self.after, items)[output.name]

    def output(self, skill: Skill, output: Output) -> Consequence:
        value = Redactor().value(self.rows(skill, output))
        if not isinstance(value, list | dict):
            return Consequence("", brief(value, 200))
        table = formatted({output.name: with_columns(skill, output, value)}, skill, "md").splitlines()
        rows = plural(len(value) if isinstance(value, list) else 1, "row")
        return Consequence("", rows, tuple(line for line in table if line.startswith("|") and line.strip("|- ")))

    def _results(self) -> Lists:
        if not self._lists:
            raise UnknownYet(f"not known until step {self._step.n} has run")
        return self._lists

    def _need(self, names: Iterable[str]) -> None:
        if gap := next((self._gaps[name] for name in names if name in self._gaps), None):
            raise gap


def step_trials(
    skill: Skill, results: Mapping[int, Lists], now: datetime, root: str, inputs: Mapping[str, Json] = {}
) -> Iterator[StepTrial]:
    """Each step in turn on its results. `inputs` are values that take the place of the defaults."""
    env = {hole.env: MASK for step in skill.steps for hole in step.holes if hole.env}
    run = {"run.uuid": "a fresh UUID", "run.project": root}
    scope = Scope(Clock(now, skill.zone), {**skill.defaults, **inputs}, env, run)
    gaps: dict[str, Exception] = {"last_success": UnknownYet("the start of the last passing run")}
    gaps |= {name: UnknownYet("asked for at each run") for name in skill.inputs.keys() - scope.values.keys()}
    for step in skill.steps:
        yield (trial := StepTrial(step, results.get(step.n, ()), scope, gaps))
        scope = trial.after


def filled(template: str, scope: Scope) -> Consequence:
    lines = Redactor().text(as_text(scope.fill(template))).splitlines()
    if len(lines) < 2:
        return Consequence("", "".join(lines) or "an empty text")
    return Consequence("", f"a text of {len(lines):,} lines", tuple(line for line in lines if line.strip()))


def truth(condition: Condition, scope: Scope) -> Consequence:
    verdict = "true, so the step runs" if condition.holds(scope) else "false, so the step is skipped"
    try:
        value: Json = scope.collected(condition.subject)
    except ReelierError:
        return Consequence("", verdict)
    seen = f"has {plural(len(value), 'item')}" if isinstance(value, list) else f"is {brief(Redactor().value(value))}"
    return Consequence("", verdict, (f"{condition.subject.text} {seen}",))
