"""Grants that follow from a user's own edits: an answer in the resolver gives one, and no edit loses one."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay import required_grants
from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.safety.grants import Grant, Grants, Kind
from reelier_tui.skill.identity import match_keys, step_keys
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.workspace.project import Project


def check_effect(step: Step, effect: Effect) -> None:
    judgement = judge(step.tool, step.args)
    if effect is not Effect.DESTRUCTIVE and judgement.overrule is Overrule.NOBODY:
        raise ReelierError(f"{step.tool} stays destructive: {judgement.why}")


def follow_edit(project: Project, old: Skill, new: Skill, *, vouched: bool) -> None:
    """Carry each step's grants through an edit, and give those that a `vouched` edit newly needs.

    A grant that was lacking before stays so, so editing a cloned skill grants nothing that came with it.
    """
    grants = Grants(project.root)
    sources_then, sources_now = required_grants.mcp_sources(old), required_grants.mcp_sources(new)
    for now, then in match_keys(step_keys(old), step_keys(new)).items():
        step, was = new.steps[now], old.steps[then]
        if (step.args, step.effect, sources_now[step.n]) == (was.args, was.effect, sources_then[was.n]):
            continue
        had = {(grant.kind, grant.subject): grant for grant in _needs(was, sources_then[was.n])}
        for grant in _needs(step, sources_now[step.n]):
            if earlier := had.get((grant.kind, grant.subject)):
                grants.carry(earlier, grant)
            elif vouched and (grant.kind is not Kind.READ or judge(step.tool, step.args).effect is not Effect.READ):
                grants.give(grant)


def _needs(step: Step, results_of: frozenset[str]) -> list[Grant]:
    destination = required_grants.foreseen_origin(step.args) if step.is_http else step.server
    grants = required_grants.to_send(step, destination, results_of) if destination else []
    judgement = judge(step.tool, step.args)
    if step.effect is Effect.READ and judgement.overrule is not Overrule.NOBODY:
        grants.append(required_grants.to_read(step, judgement))
    return grants
