"""Starts servers on request, and sends single calls through the gate, the journal and the redactor of a replay."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.record import Write
from reelier_tui.receipts.state import BY_HAND
from reelier_tui.replay import required_grants
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.events import Event, Finished
from reelier_tui.replay.gate import Gate
from reelier_tui.replay.options import TIMEOUT, Options, Person
from reelier_tui.replay.replay import Replay
from reelier_tui.replay.routes import Router, Sources, learn_secrets
from reelier_tui.replay.stopwatch import Stopwatch
from reelier_tui.replay.transport.connections import Connections
from reelier_tui.safety.grants import Grant, Grants, Kind
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.configs import Catalog
from reelier_tui.servers.model import Server
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.urls import host_holes
from reelier_tui.workspace.calling.call import Asked, Called
from reelier_tui.workspace.calling.offers import Tool, keep_schemas, tools_of
from reelier_tui.workspace.project import Project


class WritesOff(ReelierError):
    """A call that may write was not sent, since writes are not allowed on its tool."""


class WritesHeld(ReelierError):
    """A call that may write was not sent, since a person must first look at what an earlier one did."""


class Toolbox:
    """Its servers are its own, so that cancelling a call or restarting a server cuts no replay short."""

    def __init__(self, project: Project, person: Person | None = None) -> None:
        self._project = project
        self._person = person
        self._connections = Connections(project.root)
        self._history = History(project.state, BY_HAND)

    def is_running(self, server: Server) -> bool:
        connection = self._connections.latest(server)
        return connection is not None and connection.usable

    def tools(self, server: Server) -> list[Tool]:
        """The tools that the server listed last. Every call lists them anew."""
        connection = self._connections.latest(server)
        return tools_of(server, connection.tools, self._redactor(server)) if connection else []

    def take_log(self, server: Server) -> str:
        """What the server has logged since this was last asked, and outside any call."""
        connection = self._connections.latest(server)
        return self._redactor(server).text(connection.log.take()) if connection else ""

    async def start(self, server: Server, options: Options) -> list[Tool]:
        """Start a server, anew if it is running, and return its tools."""
        redactor = Redactor()
        gate = self._gate(options, redactor)
        router = Router(_only(server), self._connections, redactor, max(options.timeout or 0, TIMEOUT), gate.as_granted)
        learn_secrets(server := gate.as_granted(server), redactor)
        await gate.require(required_grants.to_use(server, self._project.root))
        await self.stop(server)
        try:
            await router.connect([server])
        except ReelierError as error:
            error.message = redactor.text(error.message)
            await self.stop(server)
            raise
        except asyncio.CancelledError:
            await self.stop(server)
            raise
        keep_schemas(self._project, server, tools := self.tools(server), redactor)
        return tools

    async def stop(self, server: Server) -> None:
        await self._connections.drop(server)

    async def prepare(self, asked: Asked, options: Options) -> "Sending":
        """The call, ready to be sent. Raises ReelierError for one that is known not to be allowed."""
        skill, variables = asked.as_skill()
        redactor = asked.redactor()
        if asked.effect is not Effect.READ:
            if not options.writes.cover(asked.place, asked.tool):
                kind = "a write" if asked.effect is Effect.WRITE else "destructive"
                barred = f"not allowed on {asked.place}:{asked.tool}" if options.writes else "off"
                raise WritesOff(redactor.text(f"not sent: {asked.tool} is {kind}, and writes are {barred}"))
            if doubt := self.doubt():
                raise WritesHeld(f"not sent: {doubt}")
        await self._gate(options, redactor).require(_grants_for_results(asked, skill.step(1)))
        # A person wants to see a fault at once, and can send the call again.
        own = Options(variables, options.writes, options.trust, options.timeout, retries=0)
        stores = (self._project.root, self._history, Journal(self._history))
        context = RunContext(*stores, _only(asked.server), self._connections, self._person)
        return Sending(asked, Replay(skill, replace(own, as_of=options.as_of or self._project.clock()), context))

    def doubt(self) -> str:
        """Why no call may write until a person has looked. Empty if one may."""
        (journal := Journal(self._history)).recover()
        if not (doubt := journal.doubt()):
            return ""
        for record in self._history.newest_first():
            if (step := record.steps[0]).write in (Write.SENT, Write.MAY_HAVE_HAPPENED):
                fate = "was sent, and failed" if step.write is Write.SENT else "may have happened"
                where = f" on {step.server}" if step.server else ""
                return f"{step.tool}{where} at {record.started.astimezone():%H:%M on %d %b} {fate}"
        return doubt

    def acknowledge(self) -> None:
        Journal(self._history).acknowledge()

    async def close(self) -> None:
        await self._connections.close()

    def _gate(self, options: Options, redactor: Redactor) -> Gate:
        return Gate(Options(trust=options.trust), Grants(self._project.root), self._person, redactor, Stopwatch())

    def _redactor(self, server: Server) -> Redactor:
        learn_secrets(server, redactor := Redactor())
        if connection := self._connections.latest(server):
            redactor.learn(connection.authorization)
        return redactor


class Sending:
    """One call on its way. A cancelled one still ends with its record."""

    def __init__(self, asked: Asked, replay: Replay) -> None:
        self.asked = asked
        self.cancel = replay.cancel
        self._replay = replay

    async def finish(self, report: Callable[[Event], None] = lambda _: None) -> Called:
        async with aclosing(self._replay.events()) as events:
            async for event in events:
                report(last := event)
        assert isinstance(last, Finished)
        return Called(self.asked, last.record, last.bodies.steps.get(1, StepBodies()))


def _only(server: Server | None) -> Sources:
    return Sources((), lambda: Catalog((server,) if server else ()))


def _grants_for_results(asked: Asked, step: Step) -> list[Grant]:
    """The grants that a request would need as a step of the skill whose results fill it."""
    if not (asked.origin and asked.known.file):
        return []
    skill = asked.known.file.skill
    binders = {bind.name: one for one in skill.steps for bind in one.binds}
    earlier, reach = [binders[name] for name in step.reads if name in binders], required_grants.mcp_sources(skill)
    servers = {one.server or one.tool for one in earlier if not one.is_http}.union(*(reach[one.n] for one in earlier))
    origin = asked.redactor().text(asked.origin)
    grants = [Grant(Kind.FLOW, (server, origin)) for server in sorted(servers)]
    follows = any(hole.name in binders for hole in host_holes(step.args["url"]))
    return [*grants, Grant(Kind.ORIGIN, (origin,))] if follows else grants
