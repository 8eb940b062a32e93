"""The parts that questions about values and dates share: their answers and their opening words."""

from collections.abc import Sequence

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, parse_json
from reelier_tui.compiler.analysis.heuristics import is_small_number, shown
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.extractors.scoring import EXPLAINED
from reelier_tui.compiler.questions.bind_answers import bind_answer
from reelier_tui.compiler.questions.candidates import Candidate, InputReason
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    NewInput,
    Origin,
    Question,
    QuestionKind,
    Undecided,
)
from reelier_tui.compiler.questions.origins import Source, origin_of
from reelier_tui.skill.paths import argument_path

_MOST_SOURCES = 4


def question(
    kind: QuestionKind,
    context: Context,
    claims: Claims,
    group: Sequence[Candidate],
    text: str,
    answers: Sequence[Answer],
    *,
    certain: bool = False,
    needs_person: bool = False,
) -> Question:
    """The question about a group of uses of one value, with "keep" added as the last answer."""
    step, literal, found, *_ = group[0]
    origins: dict[Origin, None] = {origin_of(context, source.occurrence): None for source in found}
    marks = claims.keep_marks([(candidate.step.n, candidate.literal) for candidate in group])
    return Question(
        id=f"{step.title}/{argument_path(literal.location)}={literal.text[:80]}",
        step=step.n,
        kind=kind,
        text=one_line(text, 400),
        uses=tuple(candidate.literal.use(candidate.step.n) for candidate in group),
        origins=tuple(origins),
        answers=(*answers, Answer("Keep it as it is", AnswerKind.KEEP, LAST, marks=marks)),
        certain=certain,
        needs_person=needs_person,
        blocks=() if kind is QuestionKind.INPUT else blocks_of(group),
    )


def blocks_of(group: Sequence[Candidate]) -> tuple[Undecided, ...]:
    return tuple(dict.fromkeys(Undecided(one.step.n, argument_path(one.literal.location)) for one in group))


def bind_answers(context: Context, claims: Claims, group: Sequence[Candidate], *, first_rank: int) -> list[Answer]:
    """An answer for each of the value's best sources. Rivals share a rank."""
    _, literal, found, *_ = group[0]
    numbers = [candidate.literal.number for candidate in group]
    answers: list[Answer] = []
    for index, source in enumerate(found[:_MOST_SOURCES]):
        rival = index and _are_rivals(found[0], source)
        rank = first_rank + (0 if rival else index)
        answers.append(bind_answer(context, claims, source, literal, numbers, rank, found[0], is_chosen=index > 0))
    return answers


def input_answer(
    context: Context, claims: Claims, group: Sequence[Candidate], rank: int, free_name: str = ""
) -> Answer:
    """The answer that makes the value an input, reusing an input that has it as its default."""
    named = next((candidate for candidate in group if candidate.literal.whole), group[0])
    literal = named.literal
    default: Json = parse_json(literal.text) if any(candidate.literal.number for candidate in group) else literal.text
    name = None if is_small_number(literal.text) else context.input_with(default)
    label = "The input {}"
    inputs: tuple[NewInput, ...] = ()
    if name is None:
        # A part of a query is best named by an argument that is that value alone.
        key = literal.key if literal.whole else context.whole_keys.get(literal.text, literal.key)
        key = key or ("date" if named.moment else "id" if named.why is InputReason.ID else "")
        owners = [subject(named.step), *(str(part) for part in reversed(literal.location[:-1]))]
        name = free_name or claims.claim_name(("input", named.step.n, literal), names_for(key, *owners))
        label, inputs = "An input {}, with this as its default", (NewInput(name, default),)
    fills = tuple(context.hole(name, typed=candidate.literal.number) for candidate in group)
    return Answer(label.format(context.hole(name)), AnswerKind.INPUT, rank, fills, inputs=inputs)


def uses_it(group: Sequence[Candidate]) -> str:
    """A question's opening words: `Step 3 passes "t-1" as team_id`, or `Steps 3 and 5 use "t-1"`."""
    step, literal, *_ = group[0]
    value = literal.text if literal.number else shown(literal.text)
    if len(steps := sorted({candidate.step.n for candidate in group})) > 1:
        return f"{step_list(steps)} use {value}"
    path = one_line(argument_path(literal.location), 60)
    return f"Step {step.n} passes {value} as {path}" if literal.whole else f"Step {step.n} has {value} in its {path}"


def step_list(steps: Sequence[int]) -> str:
    if len(steps) == 1:
        return f"Step {steps[0]}"
    if len(steps) > 2 and steps[-1] - steps[0] == len(steps) - 1:
        return f"Steps {steps[0]} to {steps[-1]}"
    if len(steps) > 5:
        return f"Steps {steps[0]}, {steps[1]} and {len(steps) - 2:,} more"
    return f"Steps {', '.join(map(str, steps[:-1]))} and {steps[-1]}"


def _are_rivals(best: Source, other: Source) -> bool:
    """Whether two records of one result hold the value with equal weight. Two fields of one are asserted to agree."""
    mine, theirs = best.occurrence, other.occurrence
    if best.weight != other.weight or mine.position != theirs.position or mine.location[:-1] == theirs.location[:-1]:
        return False
    return best.score.weight >= EXPLAINED and not mine.in_list and len(mine.location) == len(theirs.location) > 1
