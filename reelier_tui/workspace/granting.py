"""Giving a skill the grants that it lacks, and listing, revoking and exporting those that are stored."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay import required_grants
from reelier_tui.replay.options import Options
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.routes import Route, server_name
from reelier_tui.safety import grants_env
from reelier_tui.safety.effects import judge
from reelier_tui.safety.grants import Grant, Grants, Kind, Stored
from reelier_tui.skill.model import Step
from reelier_tui.workspace.library import SkillFile, all_skills
from reelier_tui.workspace.running import Runner


class Outcome(NamedTuple):
    """What became of the grants that a skill lacked. Their secrets are masked."""

    given: list[Grant]
    lacking: list[Grant]
    notes: list[str]
    """What could not be looked into."""


async def grant_skill(runner: Runner, file: SkillFile, options: Options) -> Outcome:
    """Ask the runner's person, if it has one, for each grant that the skill lacks. No tool is called."""
    plan, outcome = runner.plan(file, options), Outcome([], [], [])
    try:
        routes = await _start_servers(plan, file, outcome)
    except ReelierError as error:
        error.message = plan.redactor.text(error.message)
        raise
    needed: list[Grant] = []
    for step in file.skill.steps:
        route, args = routes.get(step.n), plan.foreseen(step)
        if where := required_grants.foreseen_origin(args) if step.is_http else server_name(step, route):
            needed += plan.sending.to_send(step, where)
        elif step.is_http:
            outcome.notes.append(f"The host of step {step.n} is not known yet, so a run may ask for more.")
        if step.is_http or route:
            needed += filter(None, [plan.gate.overruling(step, args, route)])
    await _offer(plan, sorted(needed, key=lambda grant: list(Kind).index(grant.kind)), outcome)
    return outcome._replace(notes=list(map(plan.redactor.text, outcome.notes)))


async def _start_servers(plan: Plan, file: SkillFile, outcome: Outcome) -> dict[int, Route]:
    """Ask for the project's servers, start those that may be started, and find their steps' tools."""
    by_server: dict[str | None, list[Step]] = {}
    for step in file.skill.steps:
        if not step.is_http:
            by_server.setdefault(step.server, []).append(step)
    usable, steps = [], []
    # A server whose grant is of 0.1.0 is asked for anew.
    plan.router.as_granted = lambda server: server
    for name, own in by_server.items():
        servers = await plan.router.choose(own)
        to_use = [grant for server in servers for grant in required_grants.to_use(server, file.project.root)]
        await _offer(plan, to_use, outcome)
        if plan.gate.missing(to_use):
            outcome.notes.append(f"{name or 'A server'} was not started, so its tools may need more grants.")
        else:
            usable += servers
            steps += own
    await plan.router.connect(usable)
    routes = {step.n: route for step in steps if (route := plan.router.route(step))}
    outcome.notes.extend(f"No server offers {step.tool}, of step {step.n}." for step in steps if step.n not in routes)
    return routes


async def _offer(plan: Plan, grants: Iterable[Grant], outcome: Outcome) -> None:
    """Ask one question for each subject, such as a tool with all its calls."""
    questions: dict[object, list[Grant]] = {}
    for grant in plan.gate.missing(grants):
        questions.setdefault((grant.kind, grant.subject), []).append(grant)
    for asked in questions.values():
        (outcome.given if await plan.gate.ask(asked) else outcome.lacking).extend(map(plan.gate.shown, asked))


def stored_grants(runner: Runner, file: SkillFile | None, options: Options) -> list[Stored]:
    """The stored grants that a skill can use, or all of the project's. No server is started."""
    grants = Grants(runner.project.root)
    everything = grants.all()
    if file:
        found = _of_skill(runner.plan(file, options), file, everything)
    else:
        found = list(everything)
        # What format 1 masked in a grant is still there in the skill or the config that needs it.
        for other in all_skills(runner.project) if not all(stored.key for stored in everything) else ():
            with suppress(ReelierError):
                found += [stored for stored in _of_skill(runner.plan(other, options), other, []) if stored.key]
    unique = {(stored.path, stored.terms): stored for stored in sorted(found, key=lambda stored: bool(stored.key))}
    return sorted(unique.values(), key=lambda stored: (list(Kind).index(stored.shown.kind), stored.shown.text))


def _of_skill(plan: Plan, file: SkillFile, everything: list[Stored]) -> list[Stored]:
    root, needed, found = file.project.root, [], []
    for step in file.skill.steps:
        needed += [required_grants.to_read(step, judge(step.tool, step.args)), required_grants.to_write(step)]
        if not step.is_http and step.server and (server := plan.router.named(step.server)):
            needed += required_grants.to_use(server, root)
        where = required_grants.foreseen_origin(plan.foreseen(step)) if step.is_http else step.server
        sending = plan.sending.to_send(step, where or "")
        if where:
            needed += sending
            continue
        # Its destination is known only in a run, so what it sends may have been granted for any.
        sent = {(grant.kind, grant.subject[0], bool(grant.detail)) for grant in sending}
        follows = required_grants.host_is_from_result(file.skill, step)
        for stored in everything:
            kind, subject, detail = stored.shown[:3]
            if (kind, subject[0], bool(detail)) in sent or (follows and kind is Kind.ORIGIN):
                found.append(stored)
    return found + [stored for grant in needed for stored in Grants(root).find(grant)]


def revoke(runner: Runner, grants: Iterable[Stored]) -> None:
    for stored in grants:
        Grants(runner.project.root).revoke(stored)


def export(grants: Iterable[Stored]) -> str:
    """The value of `REELIER_GRANTS` that holds these grants. One without a key is left out."""
    return ",".join(sorted({grants_env.token(stored.key, stored.terms) for stored in grants if stored.key}))
