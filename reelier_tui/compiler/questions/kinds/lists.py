"""The question about a list that was passed whole, as an array or with commas."""

from collections.abc import Hashable, Iterator

from reelier_tui.base.text import plural
from reelier_tui.base.values import Location, as_text, value_at
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.naming import plural_name
from reelier_tui.compiler.analysis.value_index import Sighting
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.kinds.loops import SHOWN, bound_list, stands_for_many
from reelier_tui.compiler.questions.list_binds import column_key, columns_for
from reelier_tui.compiler.questions.model import LAST, Answer, Question
from reelier_tui.compiler.questions.origins import bind_names, origin_of, sightings_of
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path


def list_questions(survey: Survey) -> Iterator[Question]:
    for step in survey.skill.steps:
        if step.n not in survey.positions or step.n in survey.looped:
            continue
        for whole, items in (*_arrays(survey, step), *_joined(survey, step)):
            if survey.is_open(step, whole) and (question := _list_question(survey, step, whole, items)):
                survey.covered.update((step.n, part.location, part.text) for part in (whole, *items))
                yield question


def _arrays(survey: Survey, step: Step) -> Iterator[tuple[Literal, list[Literal]]]:
    arrays: dict[Location, list[Literal]] = {}
    for literal in survey.literals(step):
        if literal.whole and isinstance(literal.location[-1], int) and survey.is_open(step, literal):
            arrays.setdefault(literal.location[:-1], []).append(literal)
    for location, items in arrays.items():
        if len(items) == len(array := value_at(step.args, location)):
            text = as_text(array)
            yield Literal(location, 0, len(text), text, key_of(location), True), items


def _joined(survey: Survey, step: Step) -> Iterator[tuple[Literal, list[Literal]]]:
    """`ids=11,12,13`."""
    runs: dict[tuple[Location, int], list[Literal]] = {}
    parts = [literal for literal in survey.literals(step) if "," not in literal.text]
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


def _list_question(survey: Survey, step: Step, whole: Literal, items: list[Literal]) -> Question | None:
    for seen in _columns_holding(survey, step, items):
        origin, hints = survey.step_at[seen[0].position], survey.hints(seen[0].position, step.n)
        if origin in survey.looped or (len(items) == 1 and not stands_for_many(survey, step, items[0], seen[0])):
            continue
        # A hole gives an array with its items' types, and cannot turn its numbers into text.
        if whole.whole and not items[0].number and not isinstance(seen[0].leaf, str):
            continue
        if not (columns := columns_for(survey, seen, [item.text for item in items], hints)):
            continue
        wanted = plural_name(next(filter(None, bind_names(survey, seen[0], items[0])), "item").removesuffix("s"))
        answers = []
        for rank, column in enumerate(columns[:3], 1):
            name, bullets = bound_list(survey, origin, column, seen[0], items, wanted)
            label = f"{survey.hole(name)} from step {origin}: {column.meaning}"
            fill = survey.hole(name, typed=True) if whole.whole else survey.hole(f"{name}|join")
            answers.append(Answer(label, "list", rank, (fill,), bullets=bullets))
        path = argument_path(whole.location)
        return Question(
            f"{step.title}/{path}/(list)",
            step.n,
            "list",
            f"Step {step.n} passes {plural(len(items), 'value')} in {path}, from a list that step {origin} gave.",
            (whole.use(step.n),),
            tuple(origin_of(survey, one) for one in seen[:SHOWN]),
            (*answers, Answer("Keep the list as it is", "keep", LAST, marks=(path,))),
        )
    return None


def _columns_holding(survey: Survey, step: Step, items: list[Literal]) -> list[list[Sighting]]:
    by_column: dict[Hashable, dict[int, Sighting]] = {}
    for index, item in enumerate(items):
        for sighting in sightings_of(survey, step, item):
            if (key := column_key(survey, sighting)) is not None:
                by_column.setdefault(key, {}).setdefault(index, sighting)
    return [list(found.values()) for found in by_column.values() if len(found) == len(items)]
