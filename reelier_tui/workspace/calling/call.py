"""One call by hand: as it is asked for, as a skill of one step, and as it ended."""

import os
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text
from reelier_tui.compiler.generate.select_calls import triage
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.receipts.record import Outcome, RunRecord, SkipCause, StepRecord, Write
from reelier_tui.receipts.state import BY_HAND
from reelier_tui.replay.options import Writes
from reelier_tui.replay.required_grants import foreseen_origin
from reelier_tui.safety.effects import Judgement, Overrule, effect_to_file, judge
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.skill.edit import action_text, step_text
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Effect, Skill
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import fill_arguments
from reelier_tui.transcripts import recording
from reelier_tui.workspace.calling.holes import Known, quoted, rewritten

_REFUSALS = (SkipCause.GATE, SkipCause.UNCONFIRMED)


@dataclass(frozen=True)
class Asked:
    """A call as it was typed, which may hold secrets. With no server it is an HTTP request."""

    server: Server | None
    tool: str
    args: dict[str, Json]
    known: Known
    hints: Mapping[str, Json] = field(default_factory=dict)
    as_read: bool = False
    """Whether the person says that it only reads. The gate then asks for the grant, as for a step that says so."""

    @cached_property
    def filled(self) -> dict[str, Json]:
        """The arguments as they will be sent. They are only for judging: the replay fills its own."""
        scope = replace(self.known.scope, env=ChainMap(os.environ))
        return fill_arguments(self.tool, self.known.read(self.args), scope)

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.tool, self.filled, self.hints)

    @property
    def origin(self) -> str:
        """Where an HTTP request goes. Empty for MCP."""
        return "" if self.server else foreseen_origin(self.filled) or ""

    @property
    def place(self) -> str:
        """Its server or host, as write permissions name it."""
        return self.server.name if self.server else self.origin.partition("://")[2]

    @property
    def filed_effect(self) -> Effect:
        """The effect that its step would have in a skill."""
        if self.as_read and self.judgement.overrule is not Overrule.NOBODY:
            return Effect.READ
        return effect_to_file(self.tool, self.filled, self.hints)

    @property
    def effect(self) -> Effect:
        """The effect that it is sent with. A server's warning is not granted away for one call, but confirmed."""
        return Effect.READ if self.filed_effect is Effect.READ else self.judgement.effect

    def under(self, writes: Writes) -> "Asked":
        """While it may not write, a tool of unknown effect is put to the person as a read, which needs their grant."""
        is_barred = self.judgement.unknown and not writes.cover(self.place, self.tool)
        return replace(self, as_read=True) if is_barred else self

    def as_skill(self) -> tuple[Skill, dict[str, str]]:
        """A skill that makes only this call, and the values of its inputs."""
        if not (verdict := triage(self.as_recorded(self.args, Result()))).pickable:
            raise ReelierError(f"{self.tool} cannot be called: {verdict.reason}")
        values, read = self.known.values_for(self.args), self.known.read(self.args)
        bullets = [("intent", self.tool), ("effect", self.effect.value)]
        bullets += [("action", action_text(self.tool, rewritten(read, lambda hole: hole.text, quoted)))]
        bullets += [("server", self.server.name)] if self.server else []
        zone = self.known.file.skill.meta("timezone") if self.known.file else ""
        front = f"name: {BY_HAND.name}\ndescription: One call\nformat: 2\n" + (f"timezone: {zone}\n" if zone else "")
        # A default only tells the replay whether the value that it is given is text or JSON.
        defaults = {name: '""' if isinstance(value, str) else "0" for name, value in values.items()}
        inputs = "".join(f"- {name} = {default}\n" for name, default in defaults.items())
        skill = parse_skill(f"---\n{front}---\n\n## Inputs\n\n{inputs}\n## Steps\n\n{step_text(1, self.tool, bullets)}")
        return skill, {name: as_text(value) for name, value in values.items()}

    def as_recorded(self, args: dict[str, Json], result: Result) -> recording.Call:
        kind, server = (recording.Kind.MCP, self.server.name) if self.server else (recording.Kind.HTTP, None)
        return recording.Call(
            "", kind, self.tool, args, recording.Outcome.OK, result, server, annotations={**self.hints}
        )

    def redactor(self) -> Redactor:
        """A redactor that knows the values of its environment variables."""
        names = {hole.env for hole in holes_in(self.known.read(self.args)) if hole.env}
        values = [os.environ[name] for name in names if os.environ.get(name)]
        return Redactor([*values, *map(str.lower, values)])


@dataclass(frozen=True, eq=False)
class Called:
    """A call that has ended. All but `asked` is redacted."""

    asked: Asked
    record: RunRecord
    bodies: StepBodies

    @property
    def step(self) -> StepRecord:
        return self.record.steps[0]

    @property
    def result(self) -> Result | None:
        return self.bodies.result

    @property
    def sent(self) -> dict[str, Json] | None:
        """The filled arguments. None if it was stopped before they were."""
        return self.bodies.exchanges[-1].args if self.bodies.exchanges else None

    @property
    def was_refused(self) -> bool:
        """Whether it ended before anything could leave."""
        return self.sent is None or self.step.skip in _REFUSALS

    @cached_property
    def problem(self) -> str:
        """Why it did not succeed. Empty if it did."""
        step, reason = self.step, self.record.reason.removeprefix("step 1: ")
        if step.write is Write.MAY_HAVE_HAPPENED:
            return f"{reason or '; '.join(step.failures)}, so the write may have happened"
        if step.outcome is Outcome.FAILED and reason != "cancelled":
            return "; ".join(step.failures)
        if self.result is None or step.outcome is Outcome.SKIPPED:
            return f"not sent: it is {step.reason}" if step.skip in _REFUSALS else reason
        return triage(self.as_recorded()).reason

    def as_recorded(self) -> recording.Call:
        call = self.asked.as_recorded(self.sent or {}, self.result or Result())
        # Dates in its arguments are read against the clock that filled them.
        return replace(call, id=self.record.id, at=self.record.as_of or self.record.started, ms=self.step.ms)
