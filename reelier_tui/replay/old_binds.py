"""The binds of earlier runs, worked out from their stored results, for a step that runs alone."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.bodies import Bodies, StepBodies, load_bodies
from reelier_tui.receipts.history import History
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause
from reelier_tui.replay.context import Trial
from reelier_tui.replay.items import chosen_items
from reelier_tui.safety.secrets import MASK
from reelier_tui.skill.checks import Bind
from reelier_tui.skill.holes import Scope, holes_in
from reelier_tui.skill.identity import match_keys, step_keys
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paging.own_list import own_list
from reelier_tui.skill.result import Result


class OldBinds:
    def __init__(self, skill: Skill, history: History, scope: Scope, trial: Trial | None = None) -> None:
        self._given = trial.binds if trial else None
        self._skill = skill
        self._history = history
        self._scope = scope
        self._runs: dict[int, tuple[RunRecord, StepBodies]] = {}
        """By step, the run that its results were taken from."""
        self._bodies: dict[str, Bodies | None] = {}

    @property
    def runs(self) -> tuple[int, ...]:
        """The numbers of the runs that were read."""
        return tuple(sorted({record.number for record, _ in self._runs.values()}))

    @property
    def source(self) -> str:
        if self._given is not None:
            return "the results at hand"
        return " and ".join(f"run {number}" for number in self.runs)

    def of(self, step: Step, names: Iterable[str] | None = None) -> dict[str, Json]:
        """The binds that a step reads, or these of them. Raises ReelierError for one that is missing."""
        sources = self._skill.sources[step.n]
        wanted = sources if names is None else sources.keys() & set(names)
        if self._given is not None:
            return {name: self._given[name] for name in wanted}
        return {name: self._value(self._skill.step(sources[name]), name) for name in wanted}

    def refuse_masked(self, step: Step, values: dict[str, Json]) -> None:
        """Raises ReelierError if the step would use a secret that was masked when its run was stored."""
        scopes, names = [self._scope.with_values(values)], set(values)
        if step.each and step.each.items in values:
            names.add(step.each.item)
        with suppress(ReelierError):
            scopes = [item.scope for item in chosen_items(step, scopes[0])] if step.each else scopes
        sent = list(holes_in(step.args))
        for hole in (hole for hole in step.holes if hole.name in names):
            for scope in scopes:
                try:
                    value = scope.collected(hole)
                except ReelierError:
                    continue
                # A secret number is stored as null.
                if (hole in sent and value is None) or (
                    (hole in sent or isinstance(value, str)) and MASK in dump_json(value)
                ):
                    raise ReelierError(f"{hole.text} is masked or null in {self.source}. Run the whole skill")

    def _value(self, step: Step, name: str) -> Json:
        record, kept = self._latest(step, name)
        binds = step.binds[: max(at for at, bind in enumerate(step.binds) if bind.name == name) + 1]
        read = {hole.name for bind in binds for hole in holes_in(bind.text)}
        by_item = step.each is not None and step.each.item in read
        clock = replace(self._scope.clock, now=record.as_of or record.started)
        scope = replace(self._scope, clock=clock).with_values(self.of(step, None if by_item else read))
        calls = kept.by_item()
        try:
            scopes = [item.scope for item in chosen_items(step, scope)] if by_item else [scope] * len(calls)
            if len(scopes) != len(calls) or (len(calls) != 1 and not step.each):
                raise ReelierError("the step made other calls then")
            results = ([exchange.result for exchange in call if exchange.result] for call in calls)
            values = [_last_bind(binds, pages, own) for pages, own in zip(results, scopes, strict=True)]
        except ReelierError as error:
            raise ReelierError(f"{name} is missing from run {record.number}: {error.message}") from None
        return values if step.each else values[0]

    def _latest(self, step: Step, name: str) -> tuple[RunRecord, StepBodies]:
        """The newest run that was not asked to leave this step out."""
        if step.n in self._runs:
            return self._runs[step.n]
        for record in (record for record in self._history.newest_first() if not record.trial):
            if record.id not in self._bodies:
                self._bodies[record.id] = load_bodies(self._history.state, self._history.skill, record)
            missing = f"{name} is missing from run {record.number}"
            if not (bodies := self._bodies[record.id]):
                raise ReelierError(f"{missing}, whose results are not kept. Run the whole skill")
            if (index := match_keys(bodies.keys, step_keys(self._skill)).get(step.n - 1)) is None:
                raise ReelierError(f"{missing}, which did not have step {step.n}. Run the whole skill")
            then = record.steps[index]
            if then.skip == SkipCause.NOT_CHOSEN:
                continue
            if then.outcome in (Outcome.FAILED, Outcome.SKIPPED):
                ended = "failed" if then.outcome is Outcome.FAILED else "was skipped"
                raise ReelierError(f"{missing}, in which step {step.n} {ended}")
            return self._runs.setdefault(step.n, (record, bodies.steps.get(then.n, StepBodies())))
        raise ReelierError(f"{name} is missing, since step {step.n} has not run yet. Run the whole skill")


def _last_bind(binds: Sequence[Bind], pages: list[Result], scope: Scope) -> Json:
    if len(pages) > 1 and (items := own_list(binds, pages[0], scope)):
        pages = [pages[0], *filter(items, pages[1:])]
    values: dict[str, Json] = {}
    scope = scope.with_values(values)
    for bind in binds[:-1]:
        with suppress(ReelierError):
            values[bind.name] = bind.value_of_pages(pages, scope)
    return binds[-1].value_of_pages(pages, scope)
