"""Asks about a list that was passed whole, as an array or with commas."""

from collections.abc import Hashable, Iterator

from reelier_tui.base.text import plural
from reelier_tui.base.values import Location, as_text, value_at
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.naming import plural_name
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.questions.bind_answers import bind_names
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.list_binds import (
    ORIGINS_SHOWN,
    bound_list,
    column_key,
    columns_for,
    stands_for_many,
)
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, Question, QuestionKind
from reelier_tui.compiler.questions.origins import occurrences_of, origin_of
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.n not in context.positions or claims.has_step(step.n):
            continue
        for whole, items in (*_arrays(context, claims, step), *_joined(context, step)):
            if claims.is_open(step, whole) and (question := _list_question(context, claims, step, whole, items)):
                claims.claim_literals(step.n, (whole, *items))
                yield question


def _arrays(context: Context, claims: Claims, step: Step) -> Iterator[tuple[Literal, list[Literal]]]:
    arrays: dict[Location, list[Literal]] = {}
    for literal in context.literals(step):
        if literal.whole and isinstance(literal.location[-1], int) and claims.is_open(step, literal):
            arrays.setdefault(literal.location[:-1], []).append(literal)
    for location, items in arrays.items():
        if len(items) == len(array := value_at(step.args, location)):
            text = as_text(array)
            yield Literal(location, 0, len(text), text, key_of(location), True), items


def _joined(context: Context, step: Step) -> Iterator[tuple[Literal, list[Literal]]]:
    """The lists that are written with commas, as in `ids=11,12,13`: each as a whole, and its items."""
    runs: dict[tuple[Location, int], list[Literal]] = {}
    parts = [literal for literal in context.literals(step) if "," not in literal.text]
    for literal in sorted(parts, key=lambda literal: (literal.start, -literal.end)):
        before = as_text(value_at(step.args, literal.location))[max(0, literal.start - 3) : literal.start]
        gap = 1 if before.endswith(",") else 3 if before.upper() == "%2C" else 0
        run = runs.pop((literal.location, literal.start - gap), []) if gap else []
        runs.setdefault((literal.location, literal.end), [*run, literal])
    for (location, end), items in runs.items():
        if len(items) > 1:
            key = items[0].key or key_of(location)
            whole = Literal(location, items[0].start, end, ",".join(item.text for item in items), key, False)
            yield whole, [item._replace(key=key) for item in items]


def _list_question(
    context: Context, claims: Claims, step: Step, whole: Literal, items: list[Literal]
) -> Question | None:
    for seen in _columns_holding(context, step, items):
        origin, hints = context.step_at[seen[0].position], context.hints(seen[0].position, step.n)
        if claims.has_step(origin) or (len(items) == 1 and not stands_for_many(context, step, items[0], seen[0])):
            continue
        # A hole gives an array with its items' types, and cannot turn its numbers into text.
        if whole.whole and not items[0].number and not isinstance(seen[0].leaf, str):
            continue
        if not (columns := columns_for(context, seen, [item.text for item in items], hints)):
            continue
        wanted = plural_name(next(filter(None, bind_names(context, seen[0], items[0])), "item").removesuffix("s"))
        answers = []
        for rank, column in enumerate(columns[:3], 1):
            name, bullets = bound_list(context, claims, origin, column, seen[0], items, wanted)
            label = f"{context.hole(name)} from step {origin}: {column.meaning}"
            fill = context.hole(name, typed=True) if whole.whole else context.hole(f"{name}|join")
            answers.append(Answer(label, AnswerKind.LIST, rank, (fill,), bullets=bullets))
        path = argument_path(whole.location)
        return Question(
            f"{step.title}/{path}/(list)",
            step.n,
            QuestionKind.LIST,
            f"Step {step.n} passes {plural(len(items), 'value')} in {path}, from a list that step {origin} gave.",
            (whole.use(step.n),),
            tuple(origin_of(context, one) for one in seen[:ORIGINS_SHOWN]),
            (*answers, Answer("Keep the list as it is", AnswerKind.KEEP, LAST, marks=(path,))),
        )
    return None


def _columns_holding(context: Context, step: Step, items: list[Literal]) -> list[list[Occurrence]]:
    by_column: dict[Hashable, dict[int, Occurrence]] = {}
    for index, item in enumerate(items):
        for occurrence in occurrences_of(context, step, item):
            if (key := column_key(context, occurrence)) is not None:
                by_column.setdefault(key, {}).setdefault(index, occurrence)
    return [list(found.values()) for found in by_column.values() if len(found) == len(items)]
