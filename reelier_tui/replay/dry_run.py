"""What a run would send and ask for, as far as that is known with no server started."""

from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.replay import inputs, required_grants
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.routes import learn_secrets
from reelier_tui.skill.model import Effect


class PlannedStep(NamedTuple):
    n: int
    title: str
    server: str | None
    tool: str
    args: dict[str, Json]
    effect: Effect
    skip: str


class DryRun(NamedTuple):
    steps: list[PlannedStep]
    needs: list[str]


def dry_run(plan: Plan, context: RunContext) -> DryRun:
    plan.check_values()
    given = context.sources.given
    servers = {name: plan.router.named(name) for name in dict.fromkeys(s.server for s in plan.running if s.server)}
    for server in filter(None, [*servers.values(), *given]):
        learn_secrets(server, plan.redactor)

    wanted = [f"a value for {wanted.name}" for wanted in plan.missing_inputs()]
    wanted += [f"the environment variable {name}" for name in inputs.missing_env(plan.running, plan.scope)]
    if not any(server.is_wrapped for server in given):
        wanted += [f"a server named {name}" for name, server in servers.items() if server is None]
    if not given and any(not (step.server or step.is_http) for step in plan.running):
        wanted.append("--wrap or --mcp-config, for the steps that name no server")
    to_use = [grant for server in servers.values() if server for grant in required_grants.to_use(server, context.root)]
    # A server may still vouch for an MCP tool.
    as_read = [grant for step in plan.running if step.is_http and (grant := plan.verdicts[step.n].wants)]
    grants = plan.gate.missing([*to_use, *plan.sending_grants(), *as_read])
    wanted += [f"a grant: {plan.gate.shown(grant).text}" for grant in grants]

    hide = plan.redactor.value
    steps = []
    for step in plan.skill.steps:
        verdict, args = plan.verdicts[step.n], hide(plan.foreseen(step))
        skip = verdict.skip.text if verdict.skip else ""
        steps.append(PlannedStep(step.n, hide(step.title), step.server, step.tool, args, verdict.effect, skip))
    return DryRun(steps, wanted)
