"""The changes to a skill that are not kept yet, and the newest results of its steps."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.receipts.record import RunRecord
from reelier_tui.replay.inputs import secret_variables
from reelier_tui.replay.options import Options
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.model import Skill
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.comparing import latest_results, runs_of
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.editing.sending import Sent, call_of
from reelier_tui.workspace.review import Review


class Change(NamedTuple):
    label: str
    n: int
    """The step that it changes, or 0."""
    apply: Callable[[Skill], Skill]


class Editor:
    """A skill with changes that are not saved yet. They outlast any saved edit that leaves their steps' calls alone."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.changes: list[Change] = []
        self._taken_back: list[list[Change]] = []
        self._base = self._edited = review.skill
        self._sent: dict[tuple[int, str], Sent] = {}
        self._run: RunRecord | None = None
        self._stored: dict[str, Mapping[int, Lists]] = {}
        self._hand: tuple[object, AtHand] | None = None

    @property
    def skill(self) -> Skill:
        """The skill with the pending changes."""
        return self._edited if self.changes else self.review.skill

    @property
    def edited_steps(self) -> set[int]:
        return {change.n for change in self.changes}

    @property
    def can_restore(self) -> bool:
        return bool(self._taken_back)

    def follow(self) -> bool:
        """Catch up with the saved skill and its runs. Return False if pending changes had to be dropped."""
        run = next(runs_of(self.review.file), None)
        if run != self._run:
            self._run, self._stored = run, {}
            self._sent = {key: one for key, one in self._sent.items() if not run or one.run.started > run.started}
        before, now = self._base, self.review.skill
        if now is before:
            return True
        self._base, self._stored, self._taken_back = now, {}, []
        steps = self.edited_steps - {0}
        try:
            if all(n <= len(now.steps) and call_of(now.step(n)) == call_of(before.step(n)) for n in steps):
                self._lay(self.changes)
                return True
        except ReelierError:
            pass
        self.changes = []
        return False

    def try_out(self, change: Change) -> None:
        """Add a pending change. Raises ReelierError if it would break the skill."""
        self._lay([*self.changes, change])
        self._taken_back.clear()

    def make(self, change: Change) -> None:
        """Save a change at once, or add it to those that are pending."""
        if self.changes:
            self.try_out(change)
        else:
            self.review.save(change.apply(self.review.skill), change.label)

    def keep(self) -> str:
        """Save the pending changes as one step of undo, and return its label."""
        label = ", ".join(dict.fromkeys(change.label for change in self.changes))
        self.review.check_unchanged(self._base)
        self.review.save(self.skill, label)
        self.changes = []
        return label

    def take_back(self, *, everything: bool = False) -> str:
        """Drop the last pending change, or all of them, and return their labels."""
        count = 0 if everything else len(self.changes) - 1
        self._taken_back.append(gone := self.changes[count:])
        self._lay(self.changes[:count])
        return ", ".join(dict.fromkeys(change.label for change in gone))

    def restore(self) -> str:
        """Bring back what was taken back last."""
        self._lay([*self.changes, *self._taken_back[-1]])
        return ", ".join(dict.fromkeys(change.label for change in self._taken_back.pop()))

    def note(self, sent: Sent) -> None:
        """Hold a trial's results. Those of the saved step stay, in case the edit is dropped."""
        n, saved = sent.step.n, {call_of(step) for step in self.review.skill.steps}
        self._sent = {key: one for key, one in self._sent.items() if key[0] != n or key[1] in saved}
        self._sent[n, sent.call] = sent

    def sent(self, n: int) -> Sent | None:
        """The last trial of step `n` as it stands now, unless a run came after it."""
        return self._sent.get((n, call_of(self.skill.step(n)))) if self._sent else None

    def stored(self, source: str) -> Mapping[int, Lists]:
        """The `recorded` or the `latest` results, by step."""
        # A thread may be reading while the skill changes. What it finds then goes into a cache that is gone.
        cache, file, evidence = self._stored, self.review.file, self.review.evidence
        if source not in cache:
            recorded = evidence.results_for(file.skill) if evidence and source == "recorded" else {}
            cache[source] = latest_results(file) if source == "latest" else recorded
        return cache[source]

    def at_hand(self, options: Options) -> AtHand:
        """The edited skill with each step's newest results."""
        skill, project = self.skill, self.review.file.project
        sent = {step.n: one for step in skill.steps if (one := self.sent(step.n)) and one.lists}
        as_of = options.as_of or project.clock()
        now = read_time(as_of, skill.zone) if as_of else datetime.now(UTC)
        key = skill.text, self._run, [one.run.id for one in sent.values()], options.variables, f"{now:%F %H:%M}"
        if not (known := self._hand) or known[0] != key:
            results = {**self.stored("recorded"), **self.stored("latest"), **{n: one.lists for n, one in sent.items()}}
            inputs = _inputs(skill, options.variables)
            known = self._hand = key, AtHand(skill, results, now, str(project.root), inputs, self.review.angled)
        return known[1]

    def _lay(self, changes: list[Change]) -> None:
        skill = self._base
        for change in changes:
            skill = change.apply(skill)
        self._edited, self.changes = skill, changes if skill.text != self._base.text else []


def _inputs(skill: Skill, given: Mapping[str, str]) -> dict[str, Json]:
    """The inputs' values, for previews. One that is a secret by its place, its name or its look is masked."""
    values = dict(skill.defaults)
    for name, text in ((name, text) for name, text in given.items() if name in skill.inputs):
        parsed = parse_json(text)
        default = skill.defaults.get(name, parsed if isinstance(parsed, list | dict) else "")
        values[name] = text if isinstance(default, str) or parsed is MISSING else parsed
    masked: dict[str, Json] = Redactor().value(values, nulls=False)
    return masked | dict.fromkeys(secret_variables(skill) & values.keys(), MASK)
