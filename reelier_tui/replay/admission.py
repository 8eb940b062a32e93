"""The gate's final decision on a call, made on its filled arguments just before it is sent."""

from collections.abc import Mapping

from reelier_tui.base.values import Json
from reelier_tui.replay import required_grants
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.gate import Gate, NotGranted, Verdict
from reelier_tui.replay.required_grants import SendingGrants
from reelier_tui.replay.routes import Route, server_name
from reelier_tui.skill.model import Effect, Skill, Step


class Admission:
    def __init__(self, skill: Skill, gate: Gate, verdicts: Mapping[int, Verdict], sending: SendingGrants) -> None:
        self._skill = skill
        self._gate = gate
        self._verdicts = verdicts
        self._sending = sending
        self._called: set[str] = set()
        self.old_binds = ""
        """The earlier runs whose binds fill the calls, such as `run 7`. Empty if this run's own do."""

    def note_call(self, origin: str) -> None:
        """Remember an origin that the run has called. A result may lead back to it without a grant."""
        self._called.add(origin)

    async def verdict(self, step: Step, route: Route | None, args: dict[str, Json], origin: str) -> Verdict:
        """`origin` is empty for an MCP call. Raises Aborted if a grant is refused."""
        if not step.holes and not step.pages:
            return self._verdicts[step.n]
        try:
            server = origin.partition("://")[2] or server_name(step, route)
            verdict = await self._gate.decide(step, server, args, route)
            if origin and not verdict.skip:
                unknown = required_grants.host_is_from_result(self._skill, step) and origin not in self._called
                following = [self._sending.to_follow(step, origin)] if unknown else []
                await self._gate.require([*following, *self._sending.to_send(step, origin)])
        except NotGranted as error:
            raise Aborted(f"step {step.n}: {error.message}") from None
        if self.old_binds and verdict.effect is not Effect.READ and not verdict.skip:
            return self._gate.for_a_person(
                verdict, f"{verdict.confirm or 'a write'} with the binds of {self.old_binds}"
            )
        return verdict

    async def confirmed(self, step: Step, shown_args: Mapping[str, Json], why: str) -> bool:
        return await self._gate.confirmed(step, shown_args, why)
