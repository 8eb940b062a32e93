"""Replaying many skills in turn. No run asks anything: what can be asked is asked once, before the first."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay import inputs, required_grants
from reelier_tui.replay.events import StepFinished
from reelier_tui.replay.gate import NotGranted
from reelier_tui.replay.options import Options, Person, Writes
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.routes import learn_secrets
from reelier_tui.safety.grants import Grant, Grants
from reelier_tui.skill.model import Effect, Step
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.running import Runner
from reelier_tui.workspace.verdicts import redacted_line


class Writer(NamedTuple):
    """A skill that would send writes, and the steps that would."""

    file: SkillFile
    steps: list[Step]


class Batch:
    """Replays skills one by one. A skill may write only if `allow` named it, and neither it nor the writes changed."""

    def __init__(self, runner: Runner, options_for: Callable[[SkillFile], Options]) -> None:
        self._runner = runner
        self._options_for = options_for
        self._allowed: dict[tuple[object, str], Writes] = {}

    def writers(self, files: Iterable[SkillFile]) -> list[Writer]:
        """The skills that would write, with the writes that are on now."""
        found = []
        for file in files:
            with suppress(ReelierError):
                if (options := self._options_for(file)).writes:
                    plan = self._runner.plan(file, options)
                    steps = [step for step in plan.running if plan.verdicts[step.n].effect is Effect.WRITE]
                    found += [Writer(file, steps)] if steps else []
        return found

    def allow(self, writers: Iterable[Writer]) -> None:
        self._allowed = {(file.path, file.skill.sha256): self._options_for(file).writes for file, _ in writers}

    def may_write(self, file: SkillFile) -> bool:
        return not file.error and bool(self._options(file).writes)

    def lacking(self, files: Iterable[SkillFile]) -> dict[Grant, Plan]:
        """The grants that are known to be needed before anything starts, each with a plan that needs it."""
        found: dict[Grant, Plan] = {}
        for file in files:
            with suppress(ReelierError):
                plan = self._runner.plan(file, self._options(file))
                found |= dict.fromkeys(self._lacking(plan), plan)
        return found

    async def ask(self, person: Person, lacking: dict[Grant, Plan]) -> None:
        """Ask for all these grants in one question."""
        if lacking and await person.grant([plan.gate.shown(grant) for grant, plan in lacking.items()]):
            for grant, plan in lacking.items():
                Grants(self._runner.project.root).give(grant, plan.redactor.text)

    async def run(self, file: SkillFile, step_ended: Callable[[], object] = lambda: None) -> str:
        """Replay one skill. Returns why it could not start, or an empty string if it left a record."""
        try:
            options = self._options(file)
            if obstacle := self._obstacle(self._runner.plan(file, options)):
                return redacted_line(obstacle)
            async with aclosing(self._runner.replay(file, options, unattended=True).events()) as events:
                async for event in events:
                    if isinstance(event, StepFinished):
                        step_ended()
        except NotGranted as error:
            # Its second line is the first grant, and its last gives flags of the command line.
            return redacted_line(f"needs a grant: {''.join(error.message.splitlines()[1:2])}")
        except ReelierError as error:
            return redacted_line(error.message)
        return ""

    def _options(self, file: SkillFile) -> Options:
        options = self._options_for(file)
        is_allowed = self._allowed.get((file.path, file.skill.sha256)) == options.writes
        return replace(options, writes=options.writes if is_allowed else Writes(), up_to=None, only=None)

    def _obstacle(self, plan: Plan) -> str:
        if not plan.running and not plan.refusals():
            return "each step needs a write that is not allowed"
        if wanted := [one.name for one in plan.missing_inputs()]:
            return f"needs a value for {_listed(wanted)}"
        if unset := inputs.missing_env(plan.running, plan.scope):
            return f"needs {_listed(unset)} in the environment"
        if grants := self._lacking(plan):
            return f"needs a grant: {plan.gate.shown(grants[0]).ask}"
        return ""

    def _lacking(self, plan: Plan) -> list[Grant]:
        names = dict.fromkeys(step.server for step in plan.running if step.server and not step.is_http)
        to_use = []
        for server in filter(None, map(plan.router.named, names)):
            learn_secrets(server, plan.redactor)
            to_use += required_grants.to_use(server, self._runner.project.root)
        return plan.gate.missing([*to_use, *plan.sending_grants()])


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
