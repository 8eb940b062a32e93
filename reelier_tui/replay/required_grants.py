"""The grants that a step needs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, rounded
from reelier_tui.replay.inputs import known_later
from reelier_tui.safety.effects import MAY_DESTROY, UNKNOWN, Judgement, Overrule, judge
from reelier_tui.safety.grants import Grant, Kind
from reelier_tui.servers.environment import Inherits
from reelier_tui.servers.model import Server
from reelier_tui.skill.edit import action_text
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.urls import host_holes, origin


def to_use(server: Server, root: Path) -> list[Grant]:
    """The grant to start or reach a server that a project's file defines. The user's own need none."""
    if not server.from_project:
        return []
    source = Path(server.source)
    place = source.relative_to(root).as_posix() if source.is_relative_to(root) else server.source
    signs = frozenset([f"environment:{server.inherits}"] if server.command and not server.on_old_grant else [])
    subject, variables = (server.transport, server.name, place), ", ".join(sorted(server.project_env.values()))
    return [Grant(Kind.SERVER, subject, server.written, signs=signs, definition=variables)]


def as_granted(server: Server, root: Path, holds: Callable[[Grant], bool]) -> Server:
    """The server as it may be started. If its only grant is of 0.1.0, it has the short environment of that release."""
    if all(map(holds, to_use(server, root))) or server.project_env.keys() & server.expanded.keys():
        return server
    old = replace(server, inherits=Inherits.SHORT, agent_env={}, project_env={}, on_old_grant=True)
    if not all(map(holds, to_use(old, root))):
        return server
    if server.inherits is Inherits.SHORT:
        return old
    warning = "its grant is for a short list of your environment variables; reelier grant SKILL gives it its agent's"
    return replace(old, warnings=(*old.warnings, warning))


def to_read(step: Step, judgement: Judgement) -> Grant:
    """The grant to treat a step as a read, although its call is not shown to be one."""
    personal, call = judgement.overrule is not Overrule.GRANT, action_text(step.tool, rounded(step.args))
    return Grant(Kind.READ, (step.tool, step.server or ""), call, judgement.why, personal, judgement.signs)


def may_be_write(step: Step, judgement: Judgement) -> bool:
    """Whether only its server's hint, or ignorance of its tool, makes a step destructive."""
    if judgement.overrule is Overrule.NOBODY or step.effect is Effect.READ:
        return False
    if step.effect is Effect.WRITE:
        return MAY_DESTROY in judgement.signs
    # A file says `destructive` of a tool that nothing explains. Of any other, that is its author's own word.
    return judge(step.tool, step.args).unknown


def to_write(step: Step, *, hinted: bool = False, definition: str = "") -> Grant:
    """The grant to treat a step as an ordinary write, despite its server's hint or else ignorance of its tool."""
    sign, why = (MAY_DESTROY, "its server says it may destroy") if hinted else (UNKNOWN, "its effect is not known")
    call = action_text(step.tool, rounded(step.args))
    return Grant(Kind.WRITE, (step.tool, step.server or ""), call, why, True, frozenset({sign}), definition)


def to_send(step: Step, destination: str, results_of: frozenset[str]) -> list[Grant]:
    """The grants to send a step's environment variables, and other servers' results, to an origin or an MCP server."""
    names = dict.fromkeys(hole.env for hole in step.holes if hole.env)
    if not step.is_http:
        # An MCP call's own text says where its values go, so the grant is tied to that.
        return [Grant(Kind.ENV, (name, "", destination), action_text(step.tool, rounded(step.args))) for name in names]
    grants = [Grant(Kind.ENV, (name, destination, "")) for name in names]
    return grants + [Grant(Kind.FLOW, (server, destination)) for server in sorted(results_of)]


class SendingGrants:
    """The grants that a skill's steps need for their destinations, given the values of its environment variables."""

    def __init__(self, skill: Skill, env: Mapping[str, str]) -> None:
        self._sources = mcp_sources(skill)
        self._env = env

    def to_send(self, step: Step, destination: str) -> list[Grant]:
        return to_send(step, self._masked(step, destination) if step.is_http else destination, self._sources[step.n])

    def to_follow(self, step: Step, destination: str) -> Grant:
        return Grant(Kind.ORIGIN, (self._masked(step, destination),))

    def _masked(self, step: Step, destination: str) -> str:
        """An origin with each variable's name in place of its value, which may be neither shown nor stored."""
        for hole in host_holes(step.args["url"]):
            if hole.env and len(value := self._env.get(hole.env, "").lower().rstrip("/")) > len("http"):
                destination = destination.replace(value, hole.text, 1)
        return destination


def host_is_from_result(skill: Skill, step: Step) -> bool:
    later = known_later(skill, step)
    return step.is_http and bool(later) and any(hole.name in later for hole in host_holes(step.args["url"]))


def foreseen_origin(args: Mapping[str, Json]) -> str | None:
    """The origin of an HTTP step before it runs. None while a hole stands in the host."""
    url = args["url"]
    try:
        return None if host_holes(url) else origin(url[: next((hole.start for hole in find_holes(url)), None)])
    except ReelierError:
        return None


def mcp_sources(skill: Skill) -> dict[int, frozenset[str]]:
    """For each step, the MCP servers whose answers can reach its arguments, also by way of other steps."""
    reach: dict[int, frozenset[str]] = {}
    for step in skill.steps:
        earlier = [skill.step(n) for n in set(skill.sources[step.n].values())]
        direct = {source.server or source.tool for source in earlier if not source.is_http}
        reach[step.n] = frozenset(direct).union(*(reach[source.n] for source in earlier))
    return reach
