"""Everything that calls out: replaying a skill, asking servers about their tools, and logging in."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.replay import required_grants
from reelier_tui.replay.context import RunContext, Trial
from reelier_tui.replay.dry_run import DryRun, dry_run
from reelier_tui.replay.events import Finished
from reelier_tui.replay.gate import Gate
from reelier_tui.replay.options import TIMEOUT, Options, Person
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.replay import Replay
from reelier_tui.replay.routes import Router, Sources
from reelier_tui.replay.stopwatch import Stopwatch
from reelier_tui.replay.transport.connections import Connections, load_sdk
from reelier_tui.safety.grants import Grants
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.model import Server
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.servers import sources
from reelier_tui.workspace.sidecars import learn_baseline

if TYPE_CHECKING:
    from reelier_tui.workspace.calling.toolbox import Toolbox


class Runner:
    """Starts replays in a project, and keeps their servers running between them until it is closed."""

    def __init__(self, project: Project, person: Person | None = None) -> None:
        self.project = project
        self._person = person
        self._connections = Connections(project.root)
        self._toolbox: Toolbox | None = None

    @property
    def toolbox(self) -> "Toolbox":
        """For calls by hand. It loads the compiler, which a replay does without."""
        from reelier_tui.workspace.calling.toolbox import Toolbox

        self._toolbox = self._toolbox or Toolbox(self.project, self._person)
        return self._toolbox

    async def __aenter__(self) -> "Runner":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def replay(self, file: SkillFile, options: Options, *, unattended: bool = False) -> Replay:
        def stored(finished: Finished) -> None:
            # The receipt is safe by now, and the next passing run can serve as the baseline.
            with suppress(ReelierError):
                learn_baseline(file, *finished)

        context = self._context(file)
        context = replace(context, person=None) if unattended else context
        return Replay(file.skill, self._clocked(options), context, stored)

    def trial(self, file: SkillFile, options: Options, trial: Trial) -> Replay:
        """A run of one step that may not be saved yet. It teaches the baseline nothing."""
        return Replay(file.skill, self._clocked(options), replace(self._context(file), trial=trial))

    def dry_run(self, file: SkillFile, options: Options) -> DryRun:
        """What a run would send and ask for. It starts nothing, calls nothing and leaves no record."""
        context = self._context(file)
        dry = dry_run(plan := Plan(file.skill, self._clocked(options), context), context)
        if plan.writes and (unsure := doubt(file)):
            dry.needs.append(f"--acknowledge, because {unsure}")
        return dry

    def plan(self, file: SkillFile, options: Options) -> Plan:
        """What a run would settle before step 1, with nothing started or asked yet."""
        return Plan(file.skill, self._clocked(options), self._context(file))

    async def annotations(self, file: SkillFile, steps: Sequence[Step], *, trust: bool = False) -> dict[int, Json]:
        """What the servers say of these steps' tools. No tool is called."""
        steps = [step for step in steps if not step.is_http]
        router, gate = self._router(file, trust)
        servers = await router.choose(steps) if steps else []
        await gate.require(grant for server in servers for grant in required_grants.to_use(server, self.project.root))
        await router.connect(servers)
        return {step.n: route.hints for step in steps if (route := router.route(step))}

    async def ping(self, server: Server, *, trust: bool = False) -> str:
        router, gate = self._router(None, trust)
        server = gate.as_granted(server)
        await gate.require(required_grants.to_use(server, self.project.root))
        (connection,) = await router.connect([server])
        return f"answers, with {plural(len(connection.tools), 'tool')}"

    async def log_in(self, given: Server | str, open_url: Callable[[str], None], *, trust: bool = False) -> str:
        from reelier_tui.servers.configs import wrapped

        router, gate = self._router(None, trust)
        name = given if isinstance(given, str) else given.name
        server = given if isinstance(given, Server) else wrapped(name) if "://" in name else router.named(name)
        if server is None:
            raise ReelierError(f"no config defines the server {name}", remedy="reelier servers lists those found.")
        if server.transport == "stdio" or server.problem:
            raise ReelierError(f"{name} cannot log in: {server.problem or 'it is a local server'}", path=server.source)
        await gate.require(required_grants.to_use(server, self.project.root))
        await load_sdk()
        from reelier_tui.replay.transport.login import log_in

        await log_in(server, open_url)
        return await self.ping(server, trust=trust)

    async def close(self) -> None:
        await asyncio.gather(self._connections.close(), *([self._toolbox.close()] if self._toolbox else []))

    def _clocked(self, options: Options) -> Options:
        return replace(options, as_of=options.as_of or self.project.clock())

    def _sources(self, file: SkillFile) -> Sources:
        return sources(self.project, file.skill.meta("agent") or None, file.path.parent)

    def _context(self, file: SkillFile) -> RunContext:
        found = self._sources(file)
        stores = (self.project.root, file.history, file.journal())
        return RunContext(*stores, found, self._connections, self._person, _questions_behind(file))

    def _router(self, file: SkillFile | None, trust: bool) -> tuple[Router, Gate]:
        redactor = Redactor()
        gate = Gate(Options(trust=trust), Grants(self.project.root), self._person, redactor, Stopwatch())
        found = self._sources(file) if file else sources(self.project)
        return Router(found, self._connections, redactor, TIMEOUT, gate.as_granted), gate


async def finish(replay: Replay) -> Finished:
    """Run a replay to its end, ignoring its events."""
    async with aclosing(replay.events()) as events:
        *_, last = [event async for event in events]
    assert isinstance(last, Finished)
    return last


def check_variables(files: Sequence[SkillFile], names: Sequence[str]) -> None:
    """Refuse a `--var` that no skill has. A misspelt one would leave a default in force unnoticed."""
    skills = [file.skill for file in files]
    for name in names:
        if name not in BASES and all(name not in skill.inputs for skill in skills):
            known = ", ".join(dict.fromkeys(known for skill in skills for known in skill.inputs))
            raise ReelierError(f"there is no input {name}", remedy=f"The inputs are {known}." if known else "")


def _questions_behind(file: SkillFile) -> Callable[[int, str], str]:
    """Looks up the question behind an `open` bullet. The compiler is loaded only for a run that one holds up."""

    @cache
    def texts() -> dict[tuple[int, str], str]:
        from reelier_tui.workspace.summaries import questions_of

        with suppress(ReelierError):
            return {(n, subject): q.text for q in reversed(questions_of(file)) for n, subject in q.blocks}
        return {}

    return lambda n, subject: texts().get((n, subject), "")


def check_write_scopes(files: Sequence[SkillFile], options: Options) -> None:
    """Refuse an `--allow-writes-on` that names no step. A misspelt one would skip the write, and the run would pass."""
    plans = [Runner(file.project).plan(file, options) for file in files] if options.writes.on else []
    for scope in options.writes.on:
        if not any(plan.may_write_on(scope) for plan in plans):
            targets = ", ".join(dict.fromkeys(target for file in files for target in write_targets(file.skill)))
            remedy = f"The writes are on {targets}." if targets else "Name a step's server, or SERVER:TOOL."
            raise ReelierError(f"--allow-writes-on {scope} matches no step", remedy=remedy)


def count_questions(file: SkillFile) -> int:
    from reelier_tui.workspace.summaries import skill_summary

    return len(skill_summary(file)["questions"])


def write_targets(skill: Skill) -> list[str]:
    """The permissions that would let this skill's writes through: each tool, and each server that has several."""
    tools: dict[str, dict[str, None]] = {}
    for step in skill.steps:
        server = (required_grants.foreseen_origin(step.args) or "").partition("://")[2] if step.is_http else step.server
        if server and step.effect is not Effect.READ:
            tools.setdefault(server, {})[f"{server}:{step.tool}"] = None
    return [target for server, own in tools.items() for target in (*own, *([server] if len(own) > 1 else []))]


def doubt(file: SkillFile) -> str:
    """Why the skill may not write until a person has looked. Empty if it may."""
    journal = file.journal()
    journal.recover()
    return journal.doubt()


def acknowledge(file: SkillFile) -> None:
    file.journal().acknowledge()
