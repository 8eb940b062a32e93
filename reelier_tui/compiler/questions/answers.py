"""Takes one answer or all suggestions, and keeps the outputs and the `open` bullets in step with them."""

from collections.abc import Callable, Container, Iterable, Mapping

from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.answer_edits import with_answers_applied
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.collect import ask, open_questions
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.model import ACCEPT_STAGES, Answer, AnswerKind, Question, QuestionKind, declining
from reelier_tui.compiler.questions.outputs.writing import refreshed
from reelier_tui.safety.effects import judge
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Effect, Skill

_ROUNDS = 12
"""How often "accept all" asks again. One loop can lead to the next, and a bind can reveal a `needs`."""


def apply_answer(
    skill: Skill, question: Question, answer: Answer, evidence: Evidence | None = None, *, everywhere: bool = True
) -> Skill:
    """The skill after one answer, at every use or only the first.

    `question` must have been asked of this very text. A probe edits nothing: see `settle_effects`.
    """
    edited = refreshed(skill, bare_edit(skill, question, answer, everywhere=everywhere), evidence)
    # A tool of unknown effect has no question about what it sends until its effect is decided.
    if _has_open_bullets(skill) or (question.kind is QuestionKind.EFFECT and skill.format > 1):
        return with_open_bullets(edited, evidence and evidence.rekeyed(skill))
    return with_new_writes_blocked(skill, edited, evidence) if answer.kind is AnswerKind.EFFECT else edited


def bare_edit(skill: Skill, question: Question, answer: Answer, *, everywhere: bool = True) -> Skill:
    """The answer's own edit, without the `open` bullets that it may call for. It is for previews, and not to save."""
    return with_answers_applied(skill, [(question, answer)], everywhere=everywhere or answer.kind is AnswerKind.EACH)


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
        blocking = blocking or _has_open_bullets(skill)
        skill = refreshed(skill, with_answers_applied(skill, chosen), evidence)
        taken(answer for _, answer in chosen)
    return with_open_bullets(skill, evidence) if blocking else skill


def accept_where(context: Context, wanted: Callable[[Question], bool]) -> Skill:
    """The context's skill, with the first answer applied to each question that `wanted` selects."""
    chosen = [(q, q.answers[0]) for q in ask(context, Claims(context.skill)) if wanted(q)]
    return with_answers_applied(context.skill, chosen) if chosen else context.skill


def with_certain_answers(context: Context) -> Skill:
    """A new skill with the answers that are certain, and an `open` bullet for all that its writes leave undecided."""
    return with_open_bullets(accept_where(context, lambda question: question.certain), context.evidence)


def _has_open_bullets(skill: Skill) -> bool:
    """Only such a skill gains more from an answer about a value, so that none stops a write that used to be sent."""
    return any(step.open for step in skill.steps)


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
