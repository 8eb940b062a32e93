"""Sends one step that is being edited, through the same gate, journal and redactor as any replay."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.receipts.record import Fault, Outcome, RunRecord, StepRecord
from reelier_tui.replay.events import Connecting, Finished, Progress
from reelier_tui.replay.options import Options
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.step_calls import Lists
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.workspace.running import Runner


class Sent(NamedTuple):
    """How a trial went. Everything in it is redacted."""

    call: str
    """What tells the step that was sent from other versions of it."""
    run: RunRecord
    """It has a number only if it was stored, as that of a write is."""
    step: StepRecord
    bodies: StepBodies
    checks: tuple[str, ...]
    """The assertions and binds that it had."""

    @property
    def lists(self) -> Lists:
        """Its results, if they are what the step is for. An error is not."""
        if self.step.outcome is Outcome.FAILED and self.step.fault != Fault.CHECK:
            return ()
        return [pages for call in self.bodies.by_item() if (pages := [one.result for one in call if one.result])]


def call_of(step: Step) -> str:
    """All that decides which calls a step makes."""
    loops = [bullet.value for bullet in step.section.bullets if bullet.key in ("each", "pages", "when")]
    return dump_json([step.server, step.tool, step.args, *loops])


def checks_of(step: Step) -> tuple[str, ...]:
    return tuple(bullet.value for bullet in step.section.bullets if bullet.key in ("assert", "bind"))


async def send(
    runner: "Runner", file: SkillFile, hand: AtHand, n: int, options: Options, doing: Callable[[str], object]
) -> Sent:
    """Run step `n` of `hand.skill` alone. `doing` is told what it is waiting for."""
    from reelier_tui.replay.context import Trial

    step = hand.skill.step(n)
    # A write takes its binds only from stored runs, which its receipt then names.
    trial = Trial(_binds(hand, step) if step.effect is Effect.READ else None)
    edited = SkillFile(file.project, file.path, hand.skill)
    async with aclosing(runner.trial(edited, replace(options, only=n, up_to=None), trial).events()) as events:
        async for event in events:
            if isinstance(event, Connecting):
                doing(f"starting {', '.join(event.servers)}")
            elif isinstance(event, Progress):
                doing(event.text)
    assert isinstance(event, Finished)
    record = next(one for one in event.record.steps if one.n == n)
    return Sent(call_of(step), event.record, record, event.bodies.steps.get(n, StepBodies()), checks_of(step))


def _binds(hand: AtHand, step: Step) -> dict[str, Json]:
    values = hand.trial(step.n).before.values
    for name, source in hand.skill.sources[step.n].items():
        if name not in values:
            raise ReelierError(f"no result at hand gives {name}", remedy=f"Send step {source} first.")
    return {name: values[name] for name in hand.skill.sources[step.n]}
