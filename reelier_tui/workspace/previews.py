"""What an answer would do: the edited skill, evaluated on results that are at hand. Nothing is called."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property, partial
from itertools import islice

from reelier_tui.base.values import MISSING, Json, Location, leaves, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.answers import bare_edit
from reelier_tui.compiler.questions.model import Answer, Question
from reelier_tui.skill.holes import find_holes, holes_in
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.comparing import latest_results
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.step_trial import Consequence, StepTrial, filled, step_trials, truth

_MOST_CONSEQUENCES = 6


class Previews:
    """Previews answers to a skill as it is now. Each raises ReelierError if the answer would break the skill."""

    def __init__(self, file: SkillFile, evidence: Evidence | None, now: datetime) -> None:
        self._file, self._evidence, self._now = file, evidence, now

    @cached_property
    def _latest(self) -> dict[int, Lists]:
        return latest_results(self._file)

    @property
    def _recorded_at(self) -> datetime:
        recorded = self._evidence.recorded if self._evidence else ()
        return next((one.call.at for one in recorded if one.call.at), self._now)

    def summary(self, question: Question, answer: Answer) -> str:
        """In one line, what the answer gives now, from the newest results at hand. Empty if it gives nothing."""
        if not (answer.fills or answer.bullets or answer.arguments or answer.outputs or answer.rewrites):
            return ""
        edit = _Edit(self._file, question, answer)
        # Today's date against the recording's items would choose items that no run ever would.
        at = self._recorded_at if edit.is_in_a_loop and not self._latest else self._now
        return edit.summary(edit.recorded(self._evidence) | edit.folded(self._latest), at)

    def consequences(self, question: Question, answer: Answer, *, everywhere: bool) -> dict[str, list[Consequence]]:
        """What the answer comes to on the recording, at its time, and now on the latest run, under those headings."""
        edit, found = _Edit(self._file, question, answer, everywhere=everywhere), {}
        if self._evidence:
            found["On the recording"] = edit.consequences(edit.recorded(self._evidence), self._recorded_at)
        if self._latest or not self._evidence:
            heading = "Now, on the latest run" if self._latest else "Now"
            found[heading] = edit.consequences(edit.folded(self._latest), self._now)
        return {heading: some for heading, some in found.items() if some}


class _Edit:
    """One answer, and the skill as it would leave it."""

    def __init__(self, file: SkillFile, question: Question, answer: Answer, *, everywhere: bool = True) -> None:
        skill = file.skill
        self._before, self._question, self._answer, self._root = skill, question, answer, str(file.project.root)
        self._after = bare_edit(skill, question, answer, everywhere=everywhere)
        kept = [step for step in skill.steps if step.n not in answer.drops]
        self._pairs = list(zip(kept, self._after.steps, strict=False))

    @property
    def is_in_a_loop(self) -> bool:
        return any(step.each for was, step in self._pairs if was.n == self._question.step)

    def recorded(self, evidence: Evidence | None) -> dict[int, Lists]:
        """The recorded results, by the edited skill's steps."""
        return evidence.rekeyed(self._before).results_for(self._after) if evidence else {}

    def folded(self, results: Mapping[int, Lists]) -> dict[int, Lists]:
        """A run's results by the edited skill's steps. A step that now repeats has those of the steps it replaces."""
        found: dict[int, Lists] = {}
        for was, step in (pair for pair in self._pairs if pair[0].n in results):
            dropped = (n for n in self._answer.drops if self._before.step(n).tool == step.tool)
            lists = [pages for n in (was.n, *(dropped if step.repetition else ())) for pages in results.get(n, ())]
            found[step.n] = lists if step.each else [[page for pages in lists for page in pages]]
        return found

    def summary(self, results: Mapping[int, Lists], now: datetime) -> str:
        """One line for the answer: the value of its hole, or what its first consequence comes to."""
        fills = self._answer.fills
        if fills:
            holes = find_holes(fills[0])
            for was, step, state in self._walk(results, now):
                if was.n == self._question.uses[0].step and not step.each:
                    return state.attempt("", holes, partial(filled, fills[0], state.before)).summary
        return next((one.summary for one in self.consequences(results, now)), "")

    def consequences(self, results: Mapping[int, Lists], now: datetime) -> list[Consequence]:
        """What each condition, loop, argument, check and output that the answer edits comes to."""
        walk = self._walk(results, now)
        found = [one for was, step, state in walk for one in islice(self._of(was, step, state), _MOST_CONSEQUENCES)]
        return found[:_MOST_CONSEQUENCES]

    def _walk(self, results: Mapping[int, Lists], now: datetime) -> Iterator[tuple[Step, Step, StepTrial]]:
        trials = step_trials(self._after, results, now, self._root)
        return ((was, step, state) for (was, step), state in zip(self._pairs, trials, strict=False))

    def _of(self, was: Step, step: Step, state: StepTrial) -> Iterator[Consequence]:
        old = {(bullet.key, bullet.value) for bullet in was.section.bullets}
        new = {bullet.key for bullet in step.section.bullets if (bullet.key, bullet.value) not in old}
        name = f"step {step.n}"
        for condition in step.conditions:
            on_item = any(hole.name in step.loop_names for hole in condition.holes)
            if ("when", condition.text) not in old and not on_item:
                yield state.attempt(f"{name}, when", condition.holes, partial(truth, condition, state.before))
        if "pages" in new:
            yield state.attempt(name, (), state.pages)
        if step.each and new & {"each", "when", "action"}:
            yield state.attempt(name, [step.each.source], state.calls)
        elif "action" in new:
            for at, leaf in leaves(step.args):
                holes = find_holes(leaf) if isinstance(leaf, str) and leaf != _leaf_at(was, at) else ()
                if holes and step.loop_names.isdisjoint(hole.name for hole in holes):
                    yield state.attempt(f"{name}, {argument_path(at)}", holes, partial(filled, leaf, state.before))
        for bind in step.binds:
            if ("bind", bind.text) not in old and bind.name in self._before.names:
                yield state.attempt(f"{name}, {bind.name}", (), partial(state.bound, bind))
        for check in (check for check in step.checks if ("assert", check.text) not in old):
            yield state.attempt(f"{name}, assert", holes_in(check.text), partial(state.checked, check))
        declared = {output.entry.value for output in self._before.outputs}
        for output in self._after.outputs:
            if output.entry.value not in declared and any(bind.name == output.source.name for bind in step.binds):
                yield state.attempt(output.name, [output.source], partial(state.output, self._after, output))


def _leaf_at(step: Step, location: Location) -> Json:
    try:
        return value_at(step.args, location)
    except (LookupError, TypeError):
        return MISSING
