"""Asks about single values: one that an earlier result gave, one that may be an input, and a date."""

from collections.abc import Iterator, Sequence

from reelier_tui.compiler.analysis.heuristics import is_small_number, things
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.extractors.scoring import PLAUSIBLE
from reelier_tui.compiler.questions.bind_answers import new_name
from reelier_tui.compiler.questions.candidates import Candidate, InputReason, find_candidates
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.kinds.dates import date_questions
from reelier_tui.compiler.questions.model import Question, QuestionKind
from reelier_tui.compiler.questions.origins import Source, is_certain, is_direct, is_doubtful
from reelier_tui.compiler.questions.value_answers import bind_answers, input_answer, question, uses_it
from reelier_tui.skill.model import Effect


def questions(context: Context, claims: Claims) -> list[Question]:
    """One question for each origin, input and date, in the order of the file."""
    candidates = find_candidates(context, claims)
    found = [
        *_value_questions(context, claims, [candidate for candidate in candidates if not candidate.moment]),
        *date_questions(context, claims, [candidate for candidate in candidates if candidate.moment]),
    ]
    order = {candidate.literal.use(candidate.step.n): index for index, candidate in enumerate(candidates)}
    return sorted(found, key=lambda asked: order[asked.uses[0]])


def _value_questions(context: Context, claims: Claims, candidates: Sequence[Candidate]) -> Iterator[Question]:
    groups: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        literal = candidate.literal
        origin = candidate.sources[0][:2] if candidate.sources else None
        # Team 7 and order 7 have nothing to do with each other.
        thing = (things(literal.key) or things(subject(candidate.step))) if is_small_number(literal.text) else None
        groups.setdefault((literal.text, origin or thing), []).append(candidate)
    for group in groups.values():
        yield _origin_question(context, claims, group) if group[0].sources else _input_question(context, claims, group)


def _origin_question(context: Context, claims: Claims, group: Sequence[Candidate]) -> Question:
    _, literal, found, *_ = group[0]
    best = found[0]
    answers = bind_answers(context, claims, group, first_rank=1)
    doubtful = is_doubtful(literal, best)
    name = new_name(context, claims, best, literal, [candidate.literal.number for candidate in group])
    # Tomorrow another item stands there, and a write would go to that one.
    blind = best.score.weight < PLAUSIBLE and any(candidate.step.effect is not Effect.READ for candidate in group)
    answers.append(input_answer(context, claims, group, 1 if doubtful or blind else len(answers) + 1, name))
    answers.sort(key=lambda answer: answer.rank)
    text = f"{uses_it(group)}, which step {best.step} gave {_how(best, found)}."
    if doubtful:
        text += " That may be chance."
    elif best.score.weight < PLAUSIBLE:
        text += " Nothing in the recording says why that one was taken."
    certain = is_certain(literal, found) and not claims.has_step(best.step)
    return question(QuestionKind.ORIGIN, context, claims, group, text, answers, certain=certain)


def _input_question(context: Context, claims: Claims, group: Sequence[Candidate]) -> Question:
    candidate = group[0]
    assert candidate.why
    left_out = context.evidence.outside.get(candidate.literal.text)
    reason = {
        InputReason.PROMPT: ", which came from your prompt." if context.positions else ", which the description names.",
        InputReason.LEFT_OUT_CALL: f", which came from {left_out}. That call is not replayed.",
        InputReason.ID: ", an id that no earlier step gives." if context.positions else ", which looks like an id.",
        InputReason.REPEATED: ", and no earlier step gives it." if context.positions else ", which could be one input.",
    }[candidate.why]
    return question(
        QuestionKind.INPUT, context, claims, group, uses_it(group) + reason, [input_answer(context, claims, group, 1)]
    )


def _how(best: Source, found: Sequence[Source]) -> str:
    if len({(source.step, source.occurrence.path) for source in found}) > 1 and is_direct(best):
        return f"at {best.occurrence.path}, one of several places that hold it"
    if best.occurrence.span is not None:
        return "in its text"
    return "in a list" if best.occurrence.in_list else f"at {best.occurrence.path}"
