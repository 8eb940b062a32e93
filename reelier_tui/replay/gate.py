"""The write gate and the grants: whether a call may be sent, and as what."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import SkipCause
from reelier_tui.replay import required_grants
from reelier_tui.replay.options import Options, Person
from reelier_tui.replay.routes import Route
from reelier_tui.replay.skips import Skip
from reelier_tui.replay.stopwatch import Stopwatch
from reelier_tui.safety.effects import Judgement, Overrule, judge
from reelier_tui.safety.grants import Grant, Grants
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.bullets.plain import GUARDS
from reelier_tui.skill.model import Effect, Step, stricter


class Verdict(NamedTuple):
    """The gate's decision on a step."""

    effect: Effect
    skip: Skip | None = None
    """Why it is not sent."""
    confirm: str = ""
    """Why a person must confirm it first."""
    wants: Grant | None = None
    """The grant that would make it a read."""


class NotGranted(ReelierError):
    def __init__(self, grants: Sequence[Grant], *, declined: bool) -> None:
        """The message leaves out the grants' text after a refusal, since the prompt just showed it."""
        if declined:
            super().__init__(f"not granted: {grants[0].ask}" + (f", and {len(grants) - 1} more" if grants[1:] else ""))
            return
        asks = "".join(f"\n  {grant.text}" + (f"\n    {grant.detail}" if grant.detail else "") for grant in grants)
        way = "Run it at a terminal to grant that, or pass --trust to grant it for one run."
        super().__init__(f"this needs your grant:{asks}\n{way}")


class Gate:
    def __init__(
        self, options: Options, grants: Grants, person: Person | None, redactor: Redactor, watch: Stopwatch
    ) -> None:
        self._options = options
        self._grants = grants
        self._person = person
        self._redactor = redactor
        self._answers: dict[Grant, bool] = {}
        self._watch = watch

    def missing(self, grants: Iterable[Grant]) -> list[Grant]:
        return [grant for grant in dict.fromkeys(grants) if not self._holds(grant)]

    def shown(self, grant: Grant) -> Grant:
        """The grant with its secrets masked."""
        hide = self._redactor.text
        return grant._replace(subject=tuple(map(hide, grant.subject)), detail=hide(grant.detail))

    async def require(self, grants: Iterable[Grant]) -> None:
        if (missing := self.missing(grants)) and not await self._ask(missing):
            raise NotGranted([self.shown(grant) for grant in missing], declined=self._person is not None)

    def foresee(self, step: Step, server: str | None, args: Mapping[str, Json]) -> Verdict:
        """The verdict before any server has started. It skips a step only if nothing learned later could let it run."""
        judgement = judge(step.tool, args)
        verdict = self._verdict(step, server, judgement)
        grant = verdict.wants
        if grant and (self._person or not grant.personal or self._grants.knows(grant)):
            return Verdict(Effect.READ, wants=grant)
        return verdict

    async def decide(self, step: Step, server: str | None, args: Mapping[str, Json], route: Route | None) -> Verdict:
        """The verdict with the server's annotations, by the tool's real name, which a file may have shortened."""
        judgement = judge(route.tool, args, route.hints) if route else judge(step.tool, args)
        verdict = self._verdict(step, server, judgement)
        if (grant := verdict.wants) and grant not in self._answers:
            if await self._ask([grant]):
                return Verdict(Effect.READ)
            if not self._person and not grant.personal:
                raise NotGranted([self.shown(grant)], declined=False)
        return verdict

    async def confirmed(self, step: Step, shown_args: Mapping[str, Json], why: str) -> bool:
        if self._person is None:
            return False
        with self._watch.stopped():
            return (await self._person.confirm(step, shown_args, why)).strip() == step.tool

    def _verdict(self, step: Step, server: str | None, judgement: Judgement) -> Verdict:
        """`server` is None while it is not known, and then any write permission may cover the step."""
        # Not knowing what a tool does is no sign against a file that already calls it a write.
        effect = step.effect if judgement.unknown and step.effect is Effect.WRITE else judgement.effect
        effect = stricter(step.effect, effect)
        if effect is Effect.READ:
            return Verdict(effect)
        wants = None
        if step.effect is Effect.READ and judgement.overrule is not Overrule.NOBODY:
            wants = required_grants.to_read(step, judgement)
            if self._holds(wants):
                return Verdict(Effect.READ)
        kind = "a write" if effect is Effect.WRITE else "destructive"
        if effect is not step.effect:
            kind = f"not known to be a read ({judgement.why})" if judgement.unknown else f"{kind} ({judgement.why})"
        writes = self._options.writes
        if not (bool(writes) if server is None else writes.cover(server, step.tool)):
            barred = self._redactor.text(f"writes are not allowed on {server}") if writes else "writes are off"
            return _refused(effect, f"{kind}, and {barred}" if effect is Effect.WRITE else kind, wants)
        if step.repetition:
            return _refused(effect, f"{kind}, and only reads are repeated", wants)
        if guard := next((guard.key for guard in GUARDS if step.all(guard)), None):
            kind += f" with an {guard} guard, which is not evaluated here"
        elif effect is Effect.WRITE:
            return Verdict(effect)
        if self._person is None:
            return _refused(effect, f"{kind}: only a person at a terminal can confirm it", wants)
        return Verdict(effect, confirm=kind, wants=wants)

    def _holds(self, grant: Grant) -> bool:
        if self._options.trust and not grant.personal:
            return True
        if grant not in self._answers and self._grants.holds(grant):
            self._answers[grant] = True
        return self._answers.get(grant, False)

    async def _ask(self, grants: list[Grant]) -> bool:
        if self._person is None:
            return False
        with self._watch.stopped():
            granted = await self._person.grant([self.shown(grant) for grant in grants])
        for grant in grants:
            self._answers[grant] = granted
            if granted:
                self._grants.give(grant)
        return granted


def _refused(effect: Effect, why: str, wants: Grant | None) -> Verdict:
    return Verdict(effect, Skip(SkipCause.GATE, why), wants=wants)
