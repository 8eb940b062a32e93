"""Answers a skill's questions as a person in a hurry would, and shows what it then writes on another day."""

from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.model import Effect
from reelier_tui.skill.urls import fill_arguments
from tests.compiler.recordings import FRIDAY, compiled, result


def asked(kind, prompt, *calls):
    """The questions of one kind that --accept leaves."""
    skill, evidence, *_ = compiled(prompt, *calls)
    skill = accept_all(skill, evidence)
    return [one for one in open_questions(skill, evidence.rekeyed(skill)) if one.kind == kind]


def answered(prompt, *calls):
    """The skill after --accept and the first answer to each question about a text or a condition."""
    skill, evidence, *_ = compiled(prompt, *calls)
    skill = accept_all(skill, evidence)
    for _ in range(2 * len(calls)):
        evidence = evidence.rekeyed(skill)
        if question := next((one for one in open_questions(skill, evidence) if one.kind in ("prose", "when")), None):
            skill = apply_answer(skill, question, question.answers[0], evidence)
    assert not [one for one in open_questions(skill, evidence) if one.kind in ("prose", "when")]
    return skill


def writes(skill, *bodies, at=FRIDAY, **given):
    """The arguments of the writes, given the result of each read in turn."""
    assert not [step.open for step in skill.steps if step.open], skill.text
    values, bodies, made = dict(given), list(bodies), []
    scope = resting_scope(skill, at).with_values(values)
    for step in skill.steps:
        if step.effect is Effect.READ:
            body = result(bodies.pop(0))
            for bind in step.binds:
                values[bind.name] = bind.value(body, scope)
            continue
        for item in scope.items(step.each.source) if step.each else [None]:
            values.update({step.each.item: item} if step.each else {})
            if all(condition.holds(scope) for condition in step.conditions):
                made.append(fill_arguments(step.tool, step.args, scope))
    return made
