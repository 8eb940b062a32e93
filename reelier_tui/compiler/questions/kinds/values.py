"""Asks about single values: one that an earlier result gave, one that may be an input, and a date."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reelier_tui.base.values import MISSING
from reelier_tui.compiler.analysis.heuristics import is_small_number, things
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.extractors.scoring import EXPLAINED
from reelier_tui.compiler.questions.bind_answers import new_name
from reelier_tui.compiler.questions.candidates import Candidate, InputReason, find_candidates
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.kinds.dates import date_questions
from reelier_tui.compiler.questions.model import Answer, AnswerKind, NewInput, Question, QuestionKind
from reelier_tui.compiler.questions.origins import Source, is_certain, is_direct, is_doubtful, is_shown, occurrences_of
from reelier_tui.compiler.questions.value_answers import (
    bind_answers,
    blocks_of,
    input_answer,
    question,
    step_list,
    uses_it,
)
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
    unexplained: dict[object, list[list[Candidate]]] = {}
    for group in groups.values():
        if not group[0].sources:
            yield _input_question(context, claims, group)
        elif is_shown(best := group[0].sources[0]):
            yield _origin_question(context, claims, group)
        else:
            column = tuple(part for part in best.occurrence.location if isinstance(part, str))
            unexplained.setdefault((best.step, column, group[0].literal.key), []).append(group)
    for alike in unexplained.values():
        yield _picks_question(context, claims, alike) if alike[1:] else _origin_question(context, claims, alike[0])


def _origin_question(context: Context, claims: Claims, group: Sequence[Candidate]) -> Question:
    _, literal, found, *_ = group[0]
    best = found[0]
    answers = bind_answers(context, claims, group, first_rank=1)
    doubtful, shown = is_doubtful(literal, best), is_shown(best)
    name = new_name(context, claims, best, literal, [candidate.literal.number for candidate in group])
    given = input_answer(context, claims, group, len(answers) + 1, name)
    if not shown and any(candidate.step.effect is not Effect.READ for candidate in group):
        # Tomorrow another item stands there, and a write would go to that one.
        label, fills = f"A required input {context.hole(name)}", _fills(context, group, name)
        required = Answer(label, AnswerKind.REQUIRED, 0, fills, inputs=(NewInput(name, MISSING),))
        answers.insert(int(best.score.weight >= EXPLAINED), required)
    answers = [*answers, given] if shown else [replace(one, rank=rank) for rank, one in enumerate([*answers, given], 1)]
    text = f"{uses_it(group)}, which step {best.step} gave {_how(best, found)}."
    if doubtful:
        text += " That may be chance."
    elif not shown:
        text += " The recording does not show why that one was taken."
    certain = is_certain(literal, found) and not claims.has_step(best.step)
    asks = doubtful or not shown
    return question(QuestionKind.ORIGIN, context, claims, group, text, answers, certain=certain, needs_person=asks)


def _picks_question(context: Context, claims: Claims, groups: Sequence[Sequence[Candidate]]) -> Question:
    """One question for several items of one list that were each taken for no reason that the recording shows."""
    every, origin = [candidate for group in groups for candidate in group], groups[0][0].sources[0].step
    given = [input_answer(context, claims, group, 1) for group in groups]
    inputs = tuple(new for answer in given for new in answer.inputs)
    fills = tuple(fill for answer in given for fill in answer.fills)
    answers = [Answer("An input for each, with these as the defaults", AnswerKind.INPUT, 2, fills, inputs=inputs)]
    if any(candidate.step.effect is not Effect.READ for candidate in every):
        required = tuple(NewInput(name, MISSING) for name, _ in inputs)
        answers.insert(0, Answer("A required input for each", AnswerKind.REQUIRED, 1, fills, inputs=required))
    bound = [bind_answers(context, claims, group, first_rank=1)[0] for group in groups]
    fills, bullets = (tuple(part for one in bound for part in getattr(one, name)) for name in ("fills", "bullets"))
    answers.append(Answer(f"Whatever step {origin} has in those places", AnswerKind.BIND, 3, fills, bullets=bullets))
    steps = step_list(sorted({candidate.step.n for candidate in every}))
    text = f"{steps}: {len(groups):,} values came from step {origin}, and the recording does not show why those."
    return question(QuestionKind.ORIGIN, context, claims, every, text, answers, needs_person=True)


def _fills(context: Context, group: Sequence[Candidate], name: str) -> tuple[str, ...]:
    return tuple(context.hole(name, typed=candidate.literal.number) for candidate in group)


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
    answers = [input_answer(context, claims, group, 1)]
    writes = any(one.step.effect is not Effect.READ for one in group)
    seen = occurrences_of(context, candidate.step, candidate.literal) if candidate.why is InputReason.ID else []
    if seen:
        reason = f", which step {context.step_at[seen[0].position]} gave at a place that no bind can find again."
    asked = question(QuestionKind.INPUT, context, claims, group, uses_it(group) + reason, answers)
    if not (seen or (writes and candidate.why is InputReason.LEFT_OUT_CALL)):
        return asked
    # The value was found on the day, so as a default it would be stale on the next.
    names = [name for name, _ in answers[0].inputs]
    required = Answer(
        "A required input",
        AnswerKind.REQUIRED,
        0,
        answers[0].fills,
        inputs=tuple(NewInput(name, MISSING) for name in names),
    )
    return replace(
        asked, answers=(*[required] * bool(names), *asked.answers), needs_person=True, blocks=blocks_of(group)
    )


def _how(best: Source, found: Sequence[Source]) -> str:
    if len({(source.step, source.occurrence.path) for source in found}) > 1 and is_direct(best):
        return f"at {best.occurrence.path}, one of several places that hold it"
    if best.occurrence.span is not None:
        return "in its text"
    return "in a list" if best.occurrence.in_list else f"at {best.occurrence.path}"
