"""What is settled before step 1: which steps run, their inputs, their grants and their servers."""

import shlex
from collections.abc import Callable

from reelier_tui.base.errors import MissingInput, ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault, SkipCause
from reelier_tui.replay import github_token, inputs, required_grants
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.events import Connecting, Event, Warned
from reelier_tui.replay.gate import Gate, Verdict
from reelier_tui.replay.late_tools import may_appear
from reelier_tui.replay.options import TIMEOUT, Asking, Options, Wanted, Writes
from reelier_tui.replay.routes import Breach, Route, Router, breach_of, server_name
from reelier_tui.replay.skips import Skip, aborting, needs_step
from reelier_tui.replay.stopwatch import Stopwatch
from reelier_tui.replay.transport.connections import Connection
from reelier_tui.safety.grants import Grant, Grants
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.digest import digest
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.urls import fill_arguments, origin


class Plan:
    def __init__(self, skill: Skill, options: Options, context: RunContext) -> None:
        _check_choice(skill, options)
        self.skill = skill
        self.options = options
        self._context = context
        self.redactor = Redactor()
        self.watch = Stopwatch()
        self.gate = Gate(options, Grants(context.root), context.person, self.redactor, self.watch, skill)
        to_start = max(options.timeout or 0, TIMEOUT)
        self.router = Router(
            context.sources, context.connections, self.redactor, to_start, self.gate.as_granted, options.retries
        )
        self.secrets = inputs.secret_variables(skill)
        self._secret_holes = [(step, holes) for step in skill.steps if (holes := inputs.secret_holes(step))]
        self.verdicts: dict[int, Verdict] = {}
        self.routes: dict[int, Route] = {}
        self.breaches: dict[int, Breach] = {}
        self._relisted: set[Connection] = set()
        self._awaited: set[int] = set()
        """The steps whose tool is not offered yet, and which an earlier step may bring."""
        self.redactor.learn_from([step.args for step in skill.steps if not step.holes])
        self._fill(dict(options.variables))

    @property
    def running(self) -> list[Step]:
        return [step for step in self.skill.steps if not self.verdicts[step.n].skip]

    @property
    def writes(self) -> bool:
        return any(self.verdicts[step.n].effect is not Effect.READ for step in self.running)

    def dependencies(self, step: Step) -> set[int]:
        """The steps of this run that a step needs. One that runs alone has its binds from earlier runs."""
        return set() if self.options.only else self.skill.dependencies(step)

    def open_questions(self) -> list[tuple[Step, str]]:
        """What is undecided about the writes that would be sent."""
        writes = (step for step in self.running if self.verdicts[step.n].effect is not Effect.READ)
        behind = self._context.question_behind
        return [(step, behind(step.n, subject) or _question(subject)) for step in writes for subject in step.open]

    def refusals(self) -> list[str]:
        """Why the gate refuses steps that the file and the flags say to send. Any of these ends the run."""
        reached = (step for step in self.skill.steps if not self._skip_with_others(step))
        return [aborting(step.n, skip) for step in reached if (skip := self.verdicts[step.n].skip) and skip.remedy]

    def may_write_on(self, scope: str) -> bool:
        """Whether `SERVER` or `SERVER:TOOL` names one of the steps, or one whose server only the run will show."""
        given = [server.name for server in self._context.sources.given]
        for step in self.skill.steps:
            known = self.server_of(step, self.foreseen(step)) if step.is_http else step.server
            unknown = [scope, scope.removesuffix(f":{step.tool}")] if step.is_http else given
            if any(Writes(on=(scope,)).cover(server, step.tool) for server in ([known] if known else unknown)):
                return True
        return False

    def learn(self, values: dict[str, Json]) -> None:
        """Show variables to the redactor, which then masks those that are secrets."""
        self.redactor.learn_from(values)
        for step, holes in self._secret_holes:
            for secret in inputs.secret_values(step, holes, self.scope.with_values(values), values):
                self.redactor.learn(secret)

    def foreseen(self, step: Step) -> dict[str, Json]:
        return inputs.foreseen_arguments(self.skill, step, self.scope)

    def server_of(self, step: Step, args: dict[str, Json]) -> str | None:
        """The name by which `--allow-writes-on` knows a step's server or host. None until it is known."""
        if step.is_http:
            destination = required_grants.foreseen_origin(args)
            return destination and destination.partition("://")[2]
        return server_name(step, self.routes.get(step.n))

    def missing_inputs(self) -> list[Wanted]:
        return inputs.missing_inputs(self.skill, self.running, self.scope, self.secrets)

    def sending_grants(self) -> list[Grant]:
        """The grants needed for destinations that are known before step 1."""
        grants = []
        for step in self.running:
            if not step.holes:
                continue
            where = required_grants.foreseen_origin(self.foreseen(step)) if step.is_http else self.server_of(step, {})
            grants += self.sending.to_send(step, where) if where else []
        return grants

    async def prepare(self, emit: Callable[[Event], None]) -> None:
        self._refuse_open()
        self._end_if_refused()
        await self._complete_inputs()
        self.check_values()
        calls = [step for step in self.running if not step.is_http]
        servers = await self.router.choose(calls) if calls else []
        to_use = [grant for server in servers for grant in required_grants.to_use(server, self._context.root)]
        await self.gate.require([*to_use, *self.sending_grants()])
        for text in dict.fromkeys(f"the server {one.name}: {text}" for one in servers for text in one.warnings):
            emit(Warned(self.redactor.text(text)))
        if cold := [server.name for server in servers if not self._context.connections.is_warm(server)]:
            emit(Connecting(tuple(dict.fromkeys(cold))))
        await self.router.connect(servers)
        for step in self.skill.steps:
            if not self.verdicts[step.n].skip:
                self.verdicts[step.n] = self._skip_with_others(step) or await self._decide(step)
        self._refuse_open()
        self._end_if_refused()
        await self.gate.require(self.sending_grants())
        if urls := [self.foreseen(step)["url"] for step in self.running if step.is_http]:
            await self._context.connections.http.prepare(urls)

    def _fill(self, given: dict[str, str]) -> None:
        self.scope = inputs.starting_scope(self.skill, self.options, self._context.history, given, self._context.root)
        self.sending = required_grants.SendingGrants(self.skill, self.scope.env)
        self.learn(dict(self.scope.values))
        for value in self.scope.env.values():
            self.redactor.learn(value)
            # As it would read in a host's name.
            self.redactor.learn(value.lower())
        for step in self.skill.steps:
            args = self.foreseen(step)
            if step.holes:
                self.redactor.learn_from(args)
            verdict = self.gate.foresee(step, self.server_of(step, args) if self.options.writes else None, args)
            if left_out := _left_out(step, self.options):
                verdict = Verdict(step.effect, Skip(SkipCause.NOT_CHOSEN, left_out))
            self.verdicts[step.n] = verdict if verdict.skip else self._skip_with_others(step) or verdict

    def _skip_with_others(self, step: Step) -> Verdict | None:
        skipped = [n for n in self.dependencies(step) if self.verdicts[n].skip]
        return Verdict(step.effect, needs_step(min(skipped))) if skipped else None

    def _end_if_refused(self) -> None:
        if refusals := self.refusals():
            raise Aborted(refusals[0])

    def _refuse_open(self) -> None:
        for step, question in self.open_questions()[:1]:
            remedy = f"Answer it with reelier resolve {shlex.quote(self.skill.name)}, or run without writes."
            bullet = step.bullet("open")
            message = f"step {step.n} would write, and has an open question: {question.removesuffix('.')}"
            raise ReelierError(self.redactor.text(message), line=bullet.line if bullet else None, remedy=remedy)

    async def _complete_inputs(self) -> None:
        if (wanted := self.missing_inputs()) and self._context.person:
            asking = Asking(self.skill, self._context.history.skill, self.running, self.scope)
            self._fill({**self.options.variables, **await self._context.person.provide(wanted, asking)})
        if wanted := self.missing_inputs():
            names = ", ".join(f"{name} ({note})" if note else name for name, note, _ in wanted)
            flags = " ".join(f"--var {name}=VALUE" for name, _, _ in wanted)
            raise MissingInput(f"no value for {names}", remedy=f"Pass {flags}.")
        if unset := inputs.missing_env(self.running, self.scope):
            remedy = "Export it, and run again." + github_token.how_to_get(unset)
            raise ReelierError(f"not set in the environment: {', '.join(unset)}", remedy=remedy)

    def check_values(self) -> None:
        """Fill each step whose values are all known, so that a bad one is reported before anything is sent."""
        for step in self.running:
            if step.holes and (inputs.known_later(self.skill, step) or self._lacks_a_value(step)):
                continue
            try:
                args = fill_arguments(step.tool, step.args, self.scope) if step.holes else step.args
                if step.is_http:
                    origin(args["url"])
            except ReelierError as error:
                error.message = self.redactor.text(error.message)
                raise error.at(line=step.line) from None

    def _lacks_a_value(self, step: Step) -> bool:
        wanted = inputs.missing_inputs(self.skill, [step], self.scope, self.secrets)
        return bool(wanted or inputs.missing_env([step], self.scope))

    async def catch_up(self, step: Step) -> None:
        """Settle a step again, just before its turn, if its server's tools have changed or it waits for one."""
        connections, awaited = [] if step.is_http else self.router.connections_for(step), step.n in self._awaited
        for connection in connections:
            if awaited or connection.tools_changed:
                await self.router.list_again(connection)
                self._relisted.add(connection)
        if self._relisted.isdisjoint(connections):
            return
        held_the_lock = self.writes
        self._awaited.add(step.n)
        self.verdicts[step.n] = await self._decide(step)
        if self.writes and not held_the_lock:
            raise Aborted(f"step {step.n}: {step.tool} has turned out to write", remedy="Give it - effect: write.")
        self._refuse_open()
        self._end_if_refused()
        await self.gate.require(self.sending_grants())

    def _may_appear(self, step: Step) -> bool:
        before, connections = [one for one in self.running if one.n < step.n], self.router.connections_for(step)
        routes = [route for one in before if (route := self.routes.get(one.n)) and route.connection in connections]
        return may_appear(routes, after_a_write=any(self.verdicts[one.n].effect is not Effect.READ for one in before))

    async def _decide(self, step: Step) -> Verdict:
        approval = step.bullet("approve")
        if approval and approval.value != digest({"tool": step.tool, "args": step.args}):
            self.breaches[step.n] = Breach(Fault.STALE_APPROVAL, "its approve line does not match its action any more")
        if step.is_http and not self.verdicts[step.n].wants:
            return self.verdicts[step.n]
        if not step.is_http:
            route = self.router.route(step)
            if route is None and step.n not in self._awaited and self._may_appear(step):
                self._awaited.add(step.n)
                return self.verdicts[step.n]
            if breach := breach_of(self.skill, step, route, ignore_manifest=self.options.ignore_manifest):
                self.breaches[step.n] = breach
            if route is None or breach:
                return Verdict(step.effect)
            self.routes[step.n] = route
        args = self.foreseen(step)
        return await self.gate.decide(step, self.server_of(step, args), args, self.routes.get(step.n))


def _check_choice(skill: Skill, options: Options) -> None:
    if options.only is not None and options.up_to is not None:
        raise ReelierError("a run takes one step or the steps up to one, and not both")
    for n in (options.only, options.up_to):
        if n is not None and not 1 <= n <= len(skill.steps):
            raise ReelierError(f"{skill.name} has no step {n}", remedy=f"Its steps are 1 to {len(skill.steps)}.")


def _left_out(step: Step, options: Options) -> str:
    """Why the step is not among those that were asked for. Empty if it is."""
    if options.only is not None and step.n != options.only:
        return f"only step {options.only} runs"
    return f"the run stops at step {options.up_to}" if options.up_to is not None and step.n > options.up_to else ""


def _question(subject: str) -> str:
    return "when should it be sent?" if subject == "(when)" else f"what should {subject} be?"
