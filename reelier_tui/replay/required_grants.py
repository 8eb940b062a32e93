"""The grants that a step needs, each worded as the user will read it."""

from collections.abc import Mapping
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.replay.inputs import known_later
from reelier_tui.safety.effects import Judgement, Overrule
from reelier_tui.safety.grants import Grant, Kind
from reelier_tui.servers.model import Server
from reelier_tui.skill.edit import action_text
from reelier_tui.skill.holes import HOLE
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.urls import host_holes, origin


def to_use(server: Server, root: Path) -> list[Grant]:
    if not server.from_project:
        return []
    source = Path(server.source)
    place = source.relative_to(root).as_posix() if source.is_relative_to(root) else server.source
    verb = "Start" if server.transport == "stdio" else "Connect to"
    return [Grant(Kind.SERVER, f"{verb} the server {server.name}, as {place} defines it", server.written)]


def to_read(step: Step, judgement: Judgement) -> Grant:
    ask = f"Treat {step.tool}{f' on {step.server}' if step.server else ''} as a read"
    personal = judgement.overrule is not Overrule.GRANT
    return Grant(Kind.READ, ask, action_text(step.tool, step.args), judgement.why, personal)


def to_send(step: Step, destination: str, results_of: frozenset[str]) -> list[Grant]:
    """`destination` is an origin, or for MCP a server's name; the call's own text then says where values go."""
    where = destination if step.is_http else f"the server {destination}"
    call = "" if step.is_http else action_text(step.tool, step.args)
    names = dict.fromkeys(hole.env for hole in step.holes if hole.env)
    grants = [Grant(Kind.ENV, f"Send the environment variable {name} to {where}", call) for name in names]
    if step.is_http:
        grants += [Grant(Kind.FLOW, f"Send what {server} answers to {where}") for server in sorted(results_of)]
    return grants


def as_asked(step: Step, destination: str, env: Mapping[str, str]) -> str:
    """An origin with each variable's name in place of its value, which may be neither shown nor stored."""
    for hole in host_holes(step.args["url"]):
        if hole.env and len(value := env.get(hole.env, "").lower().rstrip("/")) > len("http"):
            destination = destination.replace(value, hole.text, 1)
    return destination


def to_follow(destination: str) -> Grant:
    return Grant(Kind.ORIGIN, f"Call {destination}, an address taken from a result")


def host_is_from_result(skill: Skill, step: Step) -> bool:
    later = known_later(skill, step)
    return step.is_http and bool(later) and any(hole.name in later for hole in host_holes(step.args["url"]))


def foreseen_origin(args: Mapping[str, Json]) -> str | None:
    """None while a hole stands in the host."""
    url = args["url"]
    head = url[: holes[0].start] if (holes := host_holes(url)) else HOLE.split(url)[0]
    try:
        return None if holes else origin(head)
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
