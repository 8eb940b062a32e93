"""What a run would send and ask for, as far as that is known with no server started."""

from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.replay import inputs, required_grants
from reelier_tui.replay.context import RunContext
from reelier_tui.replay.inputs import weak_secrets
from reelier_tui.replay.items import false_condition
from reelier_tui.replay.old_binds import OldBinds
from reelier_tui.replay.plan import Plan
from reelier_tui.replay.preview import planned_writes
from reelier_tui.replay.routes import learn_secrets
from reelier_tui.skill.model import Effect, Step


class PlannedStep(NamedTuple):
    n: int
    title: str
    server: str | None
    tool: str
    args: dict[str, Json]
    effect: Effect
    skip: str
    calls: list[dict[str, Json]]
    """For a looped write, the `item` and `args` of each call, where its list is known."""
    notes: list[str]
    """Its loops and conditions, and what is known of them."""


class DryRun(NamedTuple):
    steps: list[PlannedStep]
    needs: list[str]


def dry_run(plan: Plan, context: RunContext) -> DryRun:
    plan.check_values()
    given = context.sources.given
    servers = {name: plan.router.named(name) for name in dict.fromkeys(s.server for s in plan.running if s.server)}
    for server in filter(None, [*servers.values(), *given]):
        learn_secrets(server, plan.redactor)

    wanted = [f"a value for {missing.name}" for missing in plan.missing_inputs()]
    wanted += [f"the environment variable {name}" for name in inputs.missing_env(plan.running, plan.scope)]
    if not any(server.is_wrapped for server in given):
        wanted += [f"a server named {name}" for name, server in servers.items() if server is None]
    if not given and any(not (step.server or step.is_http) for step in plan.running):
        wanted.append("--wrap or --mcp-config, for the steps that name no server")
    wanted += [f"an answer for step {step.n}: {question}" for step, question in plan.open_questions()]
    wanted += [f"a change: {plan.redactor.text(refusal)}" for refusal in plan.refusals()]
    to_use = [grant for server in servers.values() if server for grant in required_grants.to_use(server, context.root)]
    # An MCP step may need no such grant, once its server has declared the tool read-only.
    as_read = [grant for step in plan.running if step.is_http and (grant := plan.verdicts[step.n].wants)]
    grants = plan.gate.missing([*to_use, *plan.sending_grants(), *as_read])
    wanted += [f"a grant: {plan.gate.shown(grant).text}" for grant in grants]

    hide = plan.redactor.value
    steps = []
    for step in plan.skill.steps:
        verdict, args = (
            plan.verdicts[step.n],
            plan.redactor.arguments(plan.foreseen(step), weak_secrets(step, plan.scope)),
        )
        skip = verdict.skip.text if verdict.skip else ""
        notes = [f"{one.key}: {one.value}" for one in step.section.bullets if one.key in ("each", "pages", "when")]
        calls, said = _looped_calls(step, plan, context) if step.each and step.effect is not Effect.READ else ([], [])
        notes = hide([*notes, *said])
        steps.append(
            PlannedStep(step.n, hide(step.title), step.server, step.tool, args, verdict.effect, skip, calls, notes)
        )
    return DryRun(steps, wanted)


def _looped_calls(step: Step, plan: Plan, context: RunContext) -> tuple[list[dict[str, Json]], list[str]]:
    """The calls of a looped write, from the inputs and the latest run's results, and a note on them."""
    old = OldBinds(plan.skill, context.history, plan.scope)
    try:
        scope = plan.scope.with_values(old.of(step))
    except ReelierError:
        return [], ["its calls depend on earlier steps: a run without --allow-writes lists them"]
    source = f"with the results of {old.source}, " if old.runs else ""
    try:
        writes = () if false_condition(step, scope) else planned_writes(step, scope, plan.redactor)
    except ReelierError as error:
        return [], [f"{source}it would fail: {error.message}"]
    calls = [{"item": write.item, "args": write.args} for write in writes]
    return calls, [f"{source}it would make {plural(len(calls), 'call')}"]
