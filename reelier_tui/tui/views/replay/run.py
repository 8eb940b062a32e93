"""A run as the Replay view knows it: live, or reopened from its record."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import Bodies, Exchange, StepBodies
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, StepRecord, Write
from reelier_tui.replay import events
from reelier_tui.replay.replay import Replay
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.bullets.each import Each
from reelier_tui.skill.identity import match_keys, step_keys
from reelier_tui.skill.model import Effect, Element
from reelier_tui.tui.views.replay.calls import NOT_SENT, Call, Calls
from reelier_tui.tui.views.replay.live import LiveStep
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.outputs import outputs_of
from reelier_tui.workspace.sharing import Receipt
from reelier_tui.workspace.unsent import unsent, withheld
from reelier_tui.workspace.verdicts import RunVerdict


class StepName(NamedTuple):
    title: str
    tool: str


@dataclass(eq=False)
class Run:
    file: SkillFile
    record: RunRecord | None = None
    bodies: Bodies | None = None
    """The requests and results. None until the run ends or they are read, and after they are pruned."""
    loading: bool = False
    """Whether its bodies are still being read."""
    steps: dict[int, StepRecord] = field(default_factory=dict)
    kept: dict[int, StepBodies] = field(default_factory=dict)
    is_under_way: bool = False
    live: LiveStep | None = None
    may_write: bool = False
    """Whether a live run began with writes on."""
    paused_before: int = 0
    starting: str = ""
    """The servers that it waits for."""
    before: RunRecord | None = None
    """The run before a live one, whose times say what to expect."""
    problem: ReelierError | None = None
    """Why the run did not start, if it did not."""
    verdict: RunVerdict | None = None
    """None until it has been compared with the baseline. Nothing of it is green before that."""
    uncompared: str = ""
    """Why it cannot be compared."""
    receipt: Receipt | None = None
    shared: list[Line] = field(default_factory=list)
    """What has been done with its receipt in this sitting, the latest first."""

    def __post_init__(self) -> None:
        steps, hide = self.record.steps if self.record else self.file.skill.steps, Redactor().text
        self.names = {step.n: StepName(hide(one_line(step.title)), one_line(step.tool)) for step in steps}
        self._began_as = None if self.record else self.file.skill
        self._calls: dict[int, Calls] = {}
        self._outputs: tuple[str, dict[str, Json]] | None = None

    @classmethod
    def reopened(cls, file: SkillFile, record: RunRecord) -> "Run":
        return cls(file, record, loading=True, steps={step.n: step for step in record.steps})

    def take_bodies(self, bodies: Bodies | None) -> None:
        self.bodies, self.kept, self.loading = bodies, dict(bodies.steps) if bodies else {}, False
        self._calls.clear()

    def take(self, event: events.Event) -> None:
        match event:
            case events.Connecting(servers):
                self.starting = ", ".join(servers)
            case events.Paused(n):
                self.paused_before, self.starting = n, ""
            case events.StepStarted(n):
                self.live, self.paused_before, self.starting = LiveStep(n), 0, ""
            case events.StepFinished(step, bodies):
                self.steps[step.n], self.kept[step.n], self.live = step, bodies, None
                self._calls.pop(step.n, None)
            case events.Finished(record, bodies):
                self.record, self.paused_before = record, 0
                self.take_bodies(bodies)
            case _ if self.live and isinstance(event, events.StepEvent):
                self.live.take(event)
                self._calls.pop(self.live.n, None)

    def stop_writing(self, replay: Replay) -> bool:
        """Cancel a live run if it has a write still to send, and say whether it had."""
        writing = (step.n for step in replay.skill.steps if step.effect is not Effect.READ)
        if is_due := self.may_write and any(n not in self.steps for n in writing):
            replay.cancel()
        return is_due

    @property
    def at(self) -> int:
        """The step that is running, or that it is paused before, or 0."""
        return self.live.n if self.live else self.paused_before

    @property
    def drifts(self) -> dict[int, str]:
        """Why each drifted step drifted."""
        return dict(self.verdict.steps) if self.verdict else {}

    @property
    def outputs(self) -> dict[str, Json]:
        if self.bodies and (self._outputs is None or self._outputs[0] != self.file.skill.sha256):
            self._outputs = self.file.skill.sha256, outputs_of(self.file.skill, self.bodies)
        return self._outputs[1] if self._outputs else {}

    @property
    def withheld(self) -> list[StepRecord]:
        return withheld(self.steps.values())

    @property
    def unsent(self) -> list[StepRecord]:
        return unsent(self.steps.values())

    @property
    def writes_sent(self) -> dict[int, int]:
        """How many writes each step sent, for those that sent any."""
        states = {n: [item.write for item in step.item_writes] or [step.write] for n, step in self.steps.items()}
        return {n: own.count(Write.SENT) for n, own in states.items() if Write.SENT in own}

    def unlisted_loop(self, step: StepRecord) -> Each | None:
        """The loop of a skipped step whose list the run did not have, as when an unsent write would give it."""
        now = self.step_now(step.n) if step.items is None else None
        return self.file.skill.step(now).each if now else None

    @property
    def failed_at(self) -> int:
        return next((n for n, step in self.steps.items() if step.outcome is Outcome.FAILED), 0)

    @property
    def refused_at(self) -> int:
        """The step whose `open` bullet kept the run from starting, or 0."""
        line = self.problem and self.problem.line
        return next((n for n in self.names if any(bullet.line == line for bullet in self.undecided(n))), 0)

    def undecided(self, n: int) -> list[Element]:
        """The `open` bullets of step `n`, as the skill is now."""
        now = self.step_now(n)
        bullets = self.file.skill.step(now).section.bullets if now else ()
        return [bullet for bullet in bullets if bullet.key == "open"]

    def step_now(self, n: int) -> int | None:
        """The number that a step of this run has in the skill as it is now. None if it is gone, or cannot be told."""
        skill, ran = self.file.skill, self._began_as or self.record
        if ran and ran.sha256 == skill.sha256:
            return n if 0 < n <= len(skill.steps) else None
        keys = step_keys(self._began_as) if self._began_as else self.bodies.keys if self.bodies else ()
        return next((now + 1 for now, then in match_keys(keys, step_keys(skill)).items() if then + 1 == n), None)

    def calls(self, n: int) -> Calls:
        if n not in self._calls:
            self._calls[n] = self._find_calls(n)
        return self._calls[n]

    def _find_calls(self, n: int) -> Calls:
        if self.live and self.live.n == n:
            return Calls.of_live(self.live)
        if (step := self.steps.get(n)) is None:
            return Calls()
        if self.bodies and n in self.bodies.withheld and step.skip == SkipCause.GATE:
            return Calls([Call(Exchange(self.bodies.withheld[n], None), NOT_SENT)])
        return Calls.of_ended(step, self.kept.get(n, StepBodies()).exchanges)
