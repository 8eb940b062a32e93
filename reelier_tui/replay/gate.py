"""The write gate and the grants: whether a call may be sent, and as what."""

import shlex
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
from reelier_tui.safety import grants_env
from reelier_tui.safety.effects import MAY_DESTROY, Judgement, Overrule, judge
from reelier_tui.safety.grants import Grant, Grants, described
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.skill.bullets.plain import GUARDS
from reelier_tui.skill.model import Effect, Skill, Step, stricter


class Verdict(NamedTuple):
    """The gate's decision on a step."""

    effect: Effect
    skip: Skip | None = None
    """Why it is not sent."""
    confirm: str = ""
    """Why a person must confirm it first."""
    wants: Grant | None = None
    """The grant that would make it a read."""
    overruled: bool = False
    """Whether it is a read only because a grant says so."""


class NotGranted(ReelierError):
    def __init__(self, grants: Sequence[Grant], *, declined: bool, way: str = "") -> None:
        """The message leaves out the grants' text after a refusal, since the prompt just showed it."""
        if declined:
            super().__init__(f"not granted: {grants[0].ask}" + (f", and {len(grants) - 1} more" if grants[1:] else ""))
            return
        asks = "".join("\n    ".join([f"\n  {text}", *details]) for text, details in described(grants).items())
        way = way or "Run it at a terminal to grant that, or pass --trust to grant it for one run."
        super().__init__(f"this needs your grant:{asks}\n{way}")


class Gate:
    def __init__(
        self,
        options: Options,
        grants: Grants,
        person: Person | None,
        redactor: Redactor,
        watch: Stopwatch,
        skill: Skill | None = None,
    ) -> None:
        # A malformed value is an error at once, and not only on the day that a grant is needed.
        grants_env.tokens()
        self._skill = skill
        self._options = options
        self._grants = grants
        self._person = person
        self._redactor = redactor
        self._answers: dict[Grant, bool] = {}
        self._watch = watch

    def missing(self, grants: Iterable[Grant]) -> list[Grant]:
        return [grant for grant in dict.fromkeys(grants) if not self._holds(grant)]

    def as_granted(self, server: Server) -> Server:
        return required_grants.as_granted(server, self._grants.project, self._holds)

    def shown(self, grant: Grant) -> Grant:
        """The grant with its secrets masked."""
        return grant.masked(self._redactor.text)

    def overruling(self, step: Step, args: Mapping[str, Json], route: Route | None) -> Grant | None:
        """The grant that the step needs to run as a read or as an ordinary write. None if none is needed or helps."""
        judgement = _judge(step, args, route)
        if step.effect is not Effect.READ:
            return _to_write(step, judgement, route)
        overrulable = judgement.effect is not Effect.READ and judgement.overrule is not Overrule.NOBODY
        return required_grants.to_read(step, judgement) if overrulable else None

    async def require(self, grants: Iterable[Grant]) -> None:
        if (missing := self.missing(grants)) and not await self.ask(missing):
            raise NotGranted([self.shown(grant) for grant in missing], declined=self._person is not None)

    def foresee(self, step: Step, server: str | None, args: Mapping[str, Json]) -> Verdict:
        """The verdict before any server has started. It skips a step only if nothing learned later could let it run."""
        judgement = judge(step.tool, args)
        known = required_grants.may_be_write(step, judgement) and self._grants.knows(required_grants.to_write(step))
        verdict = self._verdict(step, server, judgement, as_write=known)
        grant = verdict.wants
        if grant and (self._person or not grant.personal or self._grants.knows(grant)):
            return Verdict(Effect.READ, wants=grant)
        return verdict

    async def decide(self, step: Step, server: str | None, args: Mapping[str, Json], route: Route | None) -> Verdict:
        """The verdict with the server's annotations, by the tool's real name, which a file may have shortened."""
        judgement = _judge(step, args, route)
        as_write = await self._is_granted_write(step, server, judgement, route)
        verdict = self._verdict(step, server, judgement, as_write=as_write)
        if (grant := verdict.wants) and grant not in self._answers:
            if await self.ask([grant]):
                return Verdict(Effect.READ, overruled=True)
            if not self._person and not grant.personal:
                raise NotGranted([self.shown(grant)], declined=False)
        return verdict

    def for_a_person(self, verdict: Verdict, why: str) -> Verdict:
        """The verdict on a call that goes only after a person has seen it."""
        if self._person is None:
            return _refused(
                verdict.effect, f"{why}: only a person at a terminal can confirm it", None, "Run it at a terminal."
            )
        return verdict._replace(confirm=why)

    async def confirmed(self, step: Step, shown_args: Mapping[str, Json], why: str) -> bool:
        if self._person is None:
            return False
        with self._watch.stopped():
            return (await self._person.confirm(step, shown_args, why)).strip() == step.tool

    async def _is_granted_write(
        self, step: Step, server: str | None, judgement: Judgement, route: Route | None
    ) -> bool:
        """Whether a grant makes the step an ordinary write. It is asked for if nothing else stands in the way."""
        if not (grant := _to_write(step, judgement, route)):
            return False
        if self._holds(grant) or self._verdict(step, server, judgement, as_write=True) != Verdict(Effect.WRITE):
            return self._holds(grant)
        steps = self._skill.steps if self._skill else ()
        alike = [one for one in steps if (one.tool, one.server) == (step.tool, step.server) and one.n != step.n]
        grants = [grant, *filter(None, (_to_write(one, _judge(one, one.args, route), route) for one in alike))]
        if self._person is None and step.effect is Effect.WRITE:
            # The file and the flags both say to send it, so a skip would pass for a job done.
            way = f"Only a person can grant that: run {self._grant_command} at a terminal."
            raise NotGranted(list(map(self.shown, self.missing(grants))), declined=False, way=way)
        return grant not in self._answers and await self.ask(self.missing(grants))

    @property
    def _grant_command(self) -> str:
        return f"reelier grant {shlex.quote(self._skill.name) if self._skill else 'SKILL'}"

    def _verdict(self, step: Step, server: str | None, judgement: Judgement, *, as_write: bool) -> Verdict:
        """`server` is None while it is not known, and then any write permission may cover the step."""
        # Not knowing what a tool does is no sign against a file that already calls it a write.
        effect = step.effect if judgement.unknown and step.effect is Effect.WRITE else judgement.effect
        effect = Effect.WRITE if as_write else stricter(step.effect, effect)
        if effect is Effect.READ:
            return Verdict(effect)
        wants = None
        if step.effect is Effect.READ and judgement.overrule is not Overrule.NOBODY:
            wants = required_grants.to_read(step, judgement)
            if self._holds(wants):
                return Verdict(Effect.READ, overruled=True)
        kind = "a write" if effect is Effect.WRITE else "destructive"
        if effect is not step.effect and not as_write:
            kind = f"not known to be a read ({judgement.why})" if judgement.unknown else f"{kind} ({judgement.why})"
        writes = self._options.writes
        if not (bool(writes) if server is None else writes.cover(server, step.tool)):
            barred = self._redactor.text(f"writes are not allowed on {server}") if writes else "writes are off"
            why = f"{kind}, and {barred}" if effect is Effect.WRITE else kind
            return _refused(effect, why, wants, self._remedy(step, wants) if step.effect is Effect.READ else "")
        guard = next((guard.key for guard in GUARDS if step.all(guard)), None)
        if step.repetition and step.effect is Effect.READ:
            return _refused(effect, f"{kind}, and only reads are repeated", wants, self._remedy(step, wants))
        if step.repetition and (guard or effect is Effect.DESTRUCTIVE):
            why = f"{kind} with an {guard} guard" if guard else kind
            return _refused(
                effect,
                f"{why}, and what a person must confirm is never looped",
                wants,
                "Give each such call a step of its own.",
            )
        if guard:
            kind += f" with an {guard} guard, which is not evaluated here"
        elif effect is Effect.WRITE:
            return Verdict(effect)
        if self._person is None:
            why = f"{kind}: only a person at a terminal can confirm it"
            if not guard and required_grants.may_be_write(step, judgement):
                why += f", or make it an ordinary write with {self._grant_command}"
            return _refused(effect, why, wants, self._remedy(step, wants))
        return Verdict(effect, confirm=kind, wants=wants)

    def _remedy(self, step: Step, wants: Grant | None) -> str:
        """What to do about a refusal. Empty where the file calls the step destructive, as that is only skipped."""
        if step.effect is not Effect.READ:
            return "" if step.effect is Effect.DESTRUCTIVE else "Run it at a terminal, or change the step."
        correct = "change its effect in the file."
        return (
            f"If it only reads, run {self._grant_command} at a terminal. If not, {correct}"
            if wants
            else f"Change the call, or {correct}"
        )

    def _holds(self, grant: Grant) -> bool:
        if self._options.trust and not grant.personal:
            return True
        if grant not in self._answers and self._grants.holds(grant):
            self._answers[grant] = True
        return self._answers.get(grant, False)

    async def ask(self, grants: list[Grant]) -> bool:
        """Put one question to the person, if there is one, and store the grants on a yes."""
        if self._person is None:
            return False
        with self._watch.stopped():
            granted = await self._person.grant([self.shown(grant) for grant in grants])
        for grant in grants:
            self._answers[grant] = granted
            if granted:
                self._grants.give(grant, self._redactor.text)
        return granted


def _judge(step: Step, args: Mapping[str, Json], route: Route | None) -> Judgement:
    return judge(route.tool, args, route.hints) if route else judge(step.tool, args)


def _to_write(step: Step, judgement: Judgement, route: Route | None) -> Grant | None:
    if route is None or not required_grants.may_be_write(step, judgement):
        return None
    hinted = MAY_DESTROY in judgement.signs
    return required_grants.to_write(step, hinted=hinted, definition=route.connection.server.written)


def _refused(effect: Effect, why: str, wants: Grant | None, remedy: str) -> Verdict:
    return Verdict(effect, Skip(SkipCause.GATE, why, remedy), wants=wants)
