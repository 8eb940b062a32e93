"""Writes outputs into a skill, and keeps them in step with its loops and pages until someone edits them."""

from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.outputs.declare import Declared, declared
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Skill


def with_outputs(context: Context) -> Skill:
    draft = Draft(context.skill)
    for one in declared(context):
        for bullet in one.bullets:
            draft.add(*bullet)
        draft.add_output(one.head, one.columns)
        if one.shown.run.steps[0].each or one.picked_from:
            draft.upgrade()
    return draft.done() if declared(context) else context.skill


def refreshed(before: Skill, after: Skill, evidence: Evidence | None) -> Skill:
    """`after`, with outputs that suit its loops, pages and inputs, if those of `before` were the compiler's own."""
    if not (evidence and evidence.closings) or _structure(before) == _structure(after):
        return after
    own = declared(Context(before, evidence))
    if len(own) != len(before.outputs) or not all(map(Declared.is_written_as, own, before.outputs)):
        return after
    unread = {name for one in own for name in (one.bind, one.picked_from)}
    unread.difference_update(*(step.reads for step in after.steps))
    draft = Draft(after)
    for output in after.outputs:
        draft.remove(output.entry)
    for step in after.steps:
        for bullet in step.section.bullets:
            if bullet.key == "bind" and bullet.value.partition("=")[0].strip() in unread:
                draft.remove(bullet)
    if (section := after.sections.get("output")) and len(section.bullets) == len(after.outputs):
        draft.remove_section(section)
    bare = draft.done()
    return with_outputs(Context(bare, evidence.rekeyed(before)))


def _structure(skill: Skill) -> list[object]:
    steps = [(step.each and step.each.source.path, bool(step.pages), step.effect) for step in skill.steps]
    return [steps, [declared.name for declared in skill.declared_inputs]]
