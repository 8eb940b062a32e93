"""Gives an updated skill the forms that its new recording shows: pages, loops, binds, outputs and `open` bullets."""

from collections.abc import Iterable, Iterator

from reelier_tui.base.text import one_line
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.generate.assertions import assertions_for
from reelier_tui.compiler.questions.answers import accept_all, with_open_bullets
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Answer, AnswerKind
from reelier_tui.compiler.questions.outputs.writing import with_outputs
from reelier_tui.compiler.update.misses import with_fields_mended, with_misses_marked
from reelier_tui.compiler.update.unrolled import have_folded, written_out
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.step_calls import with_binds

_LEFT_TO_ASK = (AnswerKind.INPUT, AnswerKind.DATE, AnswerKind.UNTIL, AnswerKind.NEEDS)
"""The answers that depend on what the author intends. An update leaves these to `--accept`."""


def with_new_forms(
    old: Skill, old_evidence: Evidence | None, merged: Skill, evidence: Evidence, changes: list[str]
) -> tuple[Skill, Evidence]:
    """The `merged` skill with its suggestions taken, and the prose and assertions of `old`'s folded steps."""
    taken: list[Answer] = []
    mended = with_fields_mended(merged, evidence, changes)
    skill = accept_all(mended, evidence, leaving=_LEFT_TO_ASK, taken=taken.extend)
    keyed = evidence.rekeyed(skill)
    changes += _answered(taken)
    generated = {text for one in (old_evidence.recorded if old_evidence else ()) for text in assertions_for(one.call)}
    skill = _with_folded_edits(old, skill, keyed, generated, changes)
    # The compiler has written outputs since format 2, so there their absence is the author's choice.
    if not skill.outputs and old.format == 1:
        skill = with_outputs(Context(skill, keyed))
        changes += [f"The output {output.name} is added." for output in skill.outputs]
    blocked = with_open_bullets(with_misses_marked(skill, keyed, changes), keyed)
    changes += [
        f"Step {step.n} leaves {', '.join(new)} open: no run sends its write until that is answered."
        for step, was in zip(blocked.steps, skill.steps, strict=True)
        if (new := [subject for subject in step.open if subject not in was.open])
    ]
    return blocked, keyed.rekeyed(blocked)


def with_old_forms(skill: Skill, evidence: Evidence, changes: list[str]) -> tuple[Skill, Evidence] | None:
    """The skill with the pages, loops, binds and `open` bullets that its own recording shows. None if it has them."""
    evidence, others = evidence.rekeyed(skill), set(AnswerKind) - {AnswerKind.PAGES, AnswerKind.EACH, AnswerKind.BIND}
    for start in (written_out(skill, evidence), skill):
        taken: list[Answer] = []
        formed = accept_all(start, keyed := evidence.rekeyed(start), leaving=others, taken=taken.extend)
        if start is skill or have_folded(skill, formed):
            break
    changes += _answered(taken)
    formed = with_open_bullets(formed, keyed := keyed.rekeyed(formed))
    return None if formed.text == skill.text else (formed, keyed)


def _answered(answers: Iterable[Answer]) -> Iterable[str]:
    return dict.fromkeys(one_line(f"Answered: {answer.label}", 300) for answer in answers)


def _with_folded_edits(old: Skill, skill: Skill, evidence: Evidence, generated: set[str], changes: list[str]) -> Skill:
    """Moves the prose and the assertions of steps that are gone to the step that now makes their calls."""
    draft, results = Draft(skill), evidence.results_for(skill)
    scope, served = resting_scope(skill, evidence.recorded[0].call.at), set()
    for step in skill.steps:
        scope = with_binds(step, lists := results.get(step.n, ()), scope)
        kin, kin_now = _calling(old, step), _calling(skill, step)
        if not (step.each or step.pages) or len(kin) <= len(kin_now) or (step.server, step.tool) in served:
            continue
        served.add((step.server, step.tool))
        for text in dict.fromkeys(text for was in kin for text in _prose(old, was) if text not in skill.text):
            draft.add_prose(step.n, text)
        kept = {check.text for one in kin_now for check in one.checks}
        for check in {check.text: check for was in kin for check in was.checks if check.text not in kept}.values():
            if all(check.evaluate_pages(pages, scope, lambda value: value).ok for pages in lists):
                draft.add(step.n, "assert", check.text)
            elif check.text not in generated:
                changes.append(f"Step {step.n} does not keep assert: {check.text}, which fails on some of its calls.")
    return draft.done()


def _calling(skill: Skill, like: Step) -> list[Step]:
    return [step for step in skill.steps if (step.server, step.tool) == (like.server, like.tool)]


def _prose(skill: Skill, step: Step) -> Iterator[str]:
    """The stretches of text between a step's heading, its bullets and its end."""
    heading, bullets, end = step.section
    starts: Iterable[int] = (heading.end, *(bullet.end for bullet in bullets))
    for start, stop in zip(starts, (*(bullet.start for bullet in bullets), end), strict=True):
        if text := skill.text[start:stop].strip():
            yield text
