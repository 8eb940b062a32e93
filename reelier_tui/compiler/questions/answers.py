"""Applies answers. Each is an edit to the skill's text and nothing else."""

import re
from collections.abc import Callable, Container, Iterable, Mapping

from reelier_tui.base.values import Json, as_text, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.questions.claims import Claims, keep_mark
from reelier_tui.compiler.questions.collect import ask, open_questions
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.model import ACCEPT_STAGES, Answer, AnswerKind, Question, QuestionKind, declining
from reelier_tui.compiler.questions.outputs.writing import refreshed
from reelier_tui.compiler.questions.selector_inputs import select_by_inputs
from reelier_tui.safety.effects import judge
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.model import Effect, Skill
from reelier_tui.skill.paths import quoted

_ROUNDS = 12
"""How often "accept all" asks again. One loop can lead to the next, and a bind can reveal a `needs`."""


def apply_answer(
    skill: Skill, question: Question, answer: Answer, evidence: Evidence | None = None, *, everywhere: bool = True
) -> Skill:
    """The skill after one answer, at every use or only the first.

    `question` must have been asked of this very text. A probe edits nothing: see `settle_effects`.
    """
    edited = refreshed(skill, bare_edit(skill, question, answer, everywhere=everywhere), evidence)
    if _may_block(skill, question):
        return with_open_bullets(edited, evidence and evidence.rekeyed(skill))
    return with_new_writes_blocked(skill, edited, evidence) if answer.kind is AnswerKind.EFFECT else edited


def bare_edit(skill: Skill, question: Question, answer: Answer, *, everywhere: bool = True) -> Skill:
    """The answer's own edit, without the `open` bullets that it may call for. It is for previews, and not to save."""
    return _edited(skill, [(question, answer)], everywhere=everywhere or answer.kind is AnswerKind.EACH)


def accept_all(
    skill: Skill,
    evidence: Evidence | None,
    *,
    angled: bool = False,
    leaving: Container[AnswerKind] = (),
    taken: Callable[[Iterable[Answer]], object] = lambda _: None,
) -> Skill:
    """Take every suggestion that the recording shows to be right. No effect is loosened.

    Those of the kinds in `leaving` stay open. `taken` is told the answers of each round.
    """
    blocking = False
    for _ in range(_ROUNDS):
        evidence = evidence and evidence.rekeyed(skill)
        questions = open_questions(skill, evidence, angled=angled)
        chosen = [(q, q.suggestion) for q in questions if q.suggestion and q.suggestion.kind not in leaving]
        stages = [ACCEPT_STAGES[answer.kind] for _, answer in chosen]
        if not chosen:
            return _blocked(skill, questions) if blocking else skill
        chosen = [pair for pair, stage in zip(chosen, stages, strict=True) if stage == min(stages)]
        blocking = blocking or any(_may_block(skill, question) for question, _ in chosen)
        skill = refreshed(skill, _edited(skill, chosen), evidence)
        taken(answer for _, answer in chosen)
    return with_open_bullets(skill, evidence) if blocking else skill


def accept_where(context: Context, wanted: Callable[[Question], bool]) -> Skill:
    """The context's skill, with the first answer applied to each question that `wanted` selects."""
    chosen = [(q, q.answers[0]) for q in ask(context, Claims(context.skill)) if wanted(q)]
    return _edited(context.skill, chosen) if chosen else context.skill


def with_certain_answers(context: Context) -> Skill:
    """A new skill with the answers that are certain, and an `open` bullet for all that its writes leave undecided."""
    return with_open_bullets(accept_where(context, lambda question: question.certain), context.evidence)


def _may_block(skill: Skill, question: Question) -> bool:
    """Whether an answer may leave a write undecided. A skill that has no `open` bullet never gains one."""
    is_new_write = question.kind is QuestionKind.EFFECT and skill.format > 1
    return is_new_write or any(step.open for step in skill.steps)


def with_open_bullets(skill: Skill, evidence: Evidence | None) -> Skill:
    """The skill with an `open` bullet for all that its writes leave undecided."""
    writes = any(step.effect is not Effect.READ for step in skill.steps)
    return _blocked(skill, open_questions(skill, evidence)) if writes else skill


def with_new_writes_blocked(before: Skill, after: Skill, evidence: Evidence | None) -> Skill:
    """The skill after a change of effects, with the `open` bullets of the steps that have only now become writes."""
    new = {
        one.n
        for one, old in zip(after.steps, before.steps, strict=True)
        if one.effect is Effect.WRITE is not old.effect
    }
    if not new or not (evidence or after.format > 1):
        return after
    questions = open_questions(after, evidence and evidence.rekeyed(before))
    return _blocked(after, (question for question in questions if any(one.step in new for one in question.blocks)))


def _blocked(skill: Skill, questions: Iterable[Question]) -> Skill:
    missing = {one for q in questions for one in q.blocks if one.subject not in skill.step(one.step).open}
    draft = Draft(skill)
    for n, subject in sorted(missing):
        draft.add(n, "open", subject)
    return draft.done() if missing else skill


def settle_effects(skill: Skill, annotations: Mapping[int, Mapping[str, Json]]) -> Skill:
    """Give each step of unknown effect the one that its server declares. Where it declares none, the question stays."""
    draft = Draft(skill)
    for step in skill.steps:
        if step.n in annotations and has_unknown_effect(step):
            judgement = judge(step.tool, step.args, annotations[step.n])
            if judgement.effect is not Effect.DESTRUCTIVE:
                draft.set(step.n, "effect", judgement.effect)
            elif not judgement.unknown:
                draft.add(*declining(step.n, QuestionKind.EFFECT))
    return draft.done()


def _edited(skill: Skill, chosen: Iterable[tuple[Question, Answer]], *, everywhere: bool = True) -> Skill:
    chosen = list(chosen)
    draft = Draft(skill)
    # A bind spells a new input as the answer does, which may be typed in either spelling.
    new_holes = (
        hole for _, answer in chosen if answer.inputs for fill in answer.fills[:1] for hole in find_holes(fill)
    )
    spelling = Spelling(any(hole.angled for hole in new_holes))
    inputs = {name: default for _, answer in chosen for name, default in answer.inputs}
    selecting = {quoted(default): name for name, default in inputs.items() if isinstance(default, str) and everywhere}
    bullets = dict.fromkeys(bullet for _, answer in chosen for bullet in answer.bullets)
    entries = {entry.line: entry for step in skill.steps for entry in step.section.bullets}
    entries |= {entry.line: entry for entry in (*skill.notes, *(output.entry for output in skill.outputs))}
    for question, answer in chosen:
        uses = question.uses if everywhere else question.uses[:1]
        for (n, location, start, end), fill in zip(uses, answer.fills, strict=False):
            value = value_at(skill.step(n).args, location)
            if isinstance(value, str):
                fill = placed(fill, skill.step(n).args, location, start, end, http=skill.step(n).is_http)
                draft.substitute(n, location, start, end, fill)
            else:
                draft.set_argument(n, location, fill)
            text = as_text(value)
            spent = {keep_mark(location, text[start:end], alone=alone) for alone in (False, end - start == len(text))}
            for entry in skill.step(n).section.bullets:
                if entry.key == "keep" and entry.value in spent:
                    draft.remove(entry)
        for use, mark in zip(uses, answer.marks, strict=False):
            draft.add(use.step, "keep", mark)
        for n in answer.drops:
            draft.drop(n)
        if answer.zone:
            draft.set_meta("timezone", answer.zone)
        for n, location, value in answer.arguments:
            draft.set_argument(n, location, value)
        for name, fields in answer.outputs:
            draft.add_output(name, fields)
        for line in answer.removes:
            draft.remove(entries[line])
        for line, value in answer.rewrites:
            draft.replace(entries[line], value)
        if answer.kind is AnswerKind.FRESH or (answer.kind is AnswerKind.OUTPUT and answer.rewrites):
            draft.upgrade()
        # One that another question still stands behind is written again afterwards.
        for n, subject in question.blocks:
            for entry in skill.step(n).section.bullets:
                if (entry.key, entry.value) == ("open", subject):
                    draft.remove(entry)
    for _, key, value in (*bullets, *((0, "", value) for _, answer in chosen for _, value in answer.rewrites)):
        # Format 1 gives a loop's outputs another shape, and orders no number that comes as text.
        if key == "each" or re.search(r"\[\?.*[<>]=? -?\d", value):
            draft.upgrade()
    for n, key, value in bullets:
        if key in ("effect", "each", "until", "pages"):
            draft.set(n, key, value)
        else:
            draft.add(n, key, select_by_inputs(value, selecting, spelling) if key == "bind" else value)
    for name, default in inputs.items():
        draft.add_input(name, default)
    for entry in (entry for step in skill.steps for entry in step.section.bullets if selecting and entry.key == "bind"):
        if (value := select_by_inputs(entry.value, selecting, spelling)) != entry.value:
            draft.replace(entry, value)
    return draft.done()
