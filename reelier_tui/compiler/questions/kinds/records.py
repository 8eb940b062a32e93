"""Asks about a write's array that has one record for each item of an earlier list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reelier_tui.base.text import plural
from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves, value_at
from reelier_tui.compiler.analysis.heuristics import shown
from reelier_tui.compiler.analysis.literals import Literal, Use, key_of, with_holes_as
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.extractors.records import Made, filters_making, made_from
from reelier_tui.compiler.extractors.repeats import Pattern, Repeat
from reelier_tui.compiler.extractors.subsets import Support
from reelier_tui.compiler.questions import item_choice
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.facts import (
    earlier_steps,
    hints_from,
    is_of_a_write,
    is_one_record,
    value_of,
    values_of,
    written,
)
from reelier_tui.compiler.questions.listings import Listing, explanations, listings
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Bullet,
    NewInput,
    Question,
    QuestionKind,
    Undecided,
)
from reelier_tui.compiler.questions.origins import sources
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.effect is Effect.READ or has_unknown_effect(step) or step.each:
            continue
        if step.n not in context.positions or claims.has_step(step.n):
            continue
        for location, records in _arrays(step.args):
            is_kept = any(argument_path(location[:end]) in step.keep for end in range(1, len(location) + 1))
            if is_kept or claims.has_secret_within(step.n, location):
                continue
            if found := max(_origins(context, claims, step, records), key=_merit, default=None):
                yield _question(context, claims, step, location, *found)


def _arrays(value: Json, at: Location = ()) -> Iterator[tuple[Location, list[Json]]]:
    """The outermost arrays of objects, or of rows of cells."""
    if isinstance(value, list) and value and all(isinstance(one, dict | list) for one in value):
        yield at, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _arrays(inner, (*at, key))


def _origins(context: Context, claims: Claims, step: Step, records: Sequence[Json]) -> Iterator[tuple[Listing, Made]]:
    asked = context.words(context.prompt(step.n))
    for listing in (one for n in earlier_steps(context, claims, step.n) for one in listings(context, n)):
        if len(listing.items) < len(records) or is_one_record(context, listing) or is_of_a_write(context, listing):
            continue
        # One record stands for many only if it is the whole list, and the request speaks of many.
        if len(records) == 1 and (listing.items[1:] or not asked.say("each|every|all|per|them")):
            continue
        values = values_of(context, listing)
        made = made_from(records, values, asked.names)
        taken = [values.cells[index].get(at, "") for index in made.items for at in _fields(made)] if made else []
        if made and not all(map(asked.names, taken)):
            yield listing, made


def _fields(made: Made) -> tuple[Location, ...]:
    return tuple(field for pattern in made.patterns.values() for field in pattern.fields)


def _merit(found: tuple[Listing, Made]) -> tuple[int, int, int]:
    listing, made = found
    return -len(made.unexplained), len(_fields(made)), -len(listing.items)


def _selectors(context: Context, step: Step, listing: Listing, made: Made) -> list[tuple[str, bool]]:
    """What gives the records' items in their order, each with whether the recording shows it to be meant."""
    prompt, wanted = context.prompt(step.n), [listing.items[index] for index in made.items]
    subsets = explanations(context, listing, frozenset(made.items), hints_from(context, listing.step, prompt))
    found = {one.selector: one.support is Support.SHOWN for one in subsets if one.support > Support.CHANCE}
    if len(wanted) == len(listing.items) and not any(found.values()):
        found = {"": True} | {selector: False for selector in found if selector}
    repeat, ordered = Repeat(0, 0, Pattern((), _fields(made)), "", made.items), []
    for selector, is_shown in list(found.items())[:2]:
        orders = item_choice.orders(context, listing, repeat, prompt)
        order = next((one for one in orders if value_of(context, listing, f"{selector}{one}|flat") == wanted), "")
        ordered.append((selector + order, is_shown))
    return ordered


def _is_fixed(made: Made, location: Location, literal: Literal) -> bool:
    """Whether a literal is a part of what every record has, and so has an origin of its own."""
    pattern = made.patterns.get(literal.location[len(location) + 1 :])
    return bool(pattern and any(literal.text in text for text in pattern.texts))


def _stale(context: Context, step: Step, made: Made, fixed: Sequence[Literal], first: Json) -> list[str]:
    """The numbers, dates and results' values that every record has, and that would be sent again."""
    prompt, kept = context.prompt(step.n), " ".join(step.keep)
    strings = {at for at, leaf in leaves(first) if isinstance(leaf, str)}
    texts = (with_holes_as(text, " ") for at, one in made.patterns.items() if at in strings for text in one.texts)
    parts = [figure for text in texts for figure in re.findall(r"(?<!\w)\d(?:[\w.:/-]*\w)?", text)]
    parts += (literal.text for literal in fixed if sources(context, step, literal))
    return [part for part in dict.fromkeys(parts) if part not in prompt and part not in kept]


def _question(
    context: Context, claims: Claims, step: Step, location: Location, listing: Listing, made: Made
) -> Question:
    records, path = value_at(step.args, location), argument_path(location)
    inside = [one for one in context.literals(step) if one.location[: len(location)] == location]
    claims.claim_records(step.n, location)
    claims.claim_literals(step.n, (one for one in inside if not _is_fixed(made, location, one)))
    fixed = [one for one in inside if one.location[len(location)] == 0 and claims.is_open(step, one)]
    stale = [*map(argument_path, made.unexplained), *map(shown, _stale(context, step, made, fixed, records[0]))]
    name = claims.claim_name(("records", step.n, location), names_for(key_of(location), subject(step)))
    given = Answer(
        f"A required input {context.hole(name)}, so that each run brings its own records",
        AnswerKind.REQUIRED,
        fills=(context.hole(name, typed=True),),
        inputs=(NewInput(name, MISSING),),
    )
    sure, unsure = list[Answer](), list[Answer]()
    filters = filters_making(records[0], made.patterns)
    for selector, is_shown in () if made.unexplained else _selectors(context, step, listing, made):
        if value_of(context, listing, selector + filters) is MISSING:
            continue
        items, bullets = written(context, claims, listing, selector)
        answer = Answer(
            f"One record for each of {items}, and no call if there are none",
            AnswerKind.TEMPLATE,
            fills=(context.hole(items + filters, typed=True),),
            bullets=(*bullets, Bullet(step.n, "when", f"{items}|count > 0")),
        )
        (sure if is_shown and not stale else unsure).append(answer)
    said = f"Step {step.n} sends {plural(len(records), 'record')} in {path}, made from a list that step {listing.step}"
    said += " gave. A replay would send the same again."
    if stale:
        said += f" Nothing in that list explains {', '.join(stale[:6])}."
    elif not sure:
        said += " Nothing in the recording shows why those items were chosen."
    return Question(
        f"{step.title}/{path}",
        step.n,
        QuestionKind.PROSE,
        said,
        (Use(step.n, location, 0, len(as_text(records))),),
        answers=(
            *(replace(one, rank=rank) for rank, one in enumerate([*sure, given, *unsure], 1)),
            Answer("Send these records every time", AnswerKind.KEEP, LAST, marks=(path,)),
        ),
        needs_person=True,
        blocks=(Undecided(step.n, path),),
    )
