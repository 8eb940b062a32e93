"""Asks about a list that was passed whole: as an array, as JSON text, with commas, or in SQL's IN."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.base.values import Location, as_text, parse_json, value_at
from reelier_tui.compiler.analysis.literals import Literal, key_of, stretches
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors.subsets import EVERY_ITEM, Subset, Support
from reelier_tui.compiler.questions.claims import Claims, keep_mark
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.find_loops import field_fit, rows_of
from reelier_tui.compiler.questions.list_binds import lists_holding
from reelier_tui.compiler.questions.listings import Listing, bound, explanations
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    NewInput,
    Question,
    QuestionKind,
    Undecided,
)
from reelier_tui.compiler.questions.origins import occurrences_of, origin_of
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path, path_text

_SQL_VALUE = r"'(?:[^'{}]|'')*'|-?\d+"
_SQL_LIST = re.compile(rf"(?i)\b(\w++)\"?\s+in\s*\(\s*((?:{_SQL_VALUE})(?:\s*,\s*(?:{_SQL_VALUE}))*)\s*\)")
_JSON_VALUE = r'"(?:[^"\\\n]|\\.)*+"|-?\d++'
_JSON_LIST = re.compile(rf"\[\s*+(?:{_JSON_VALUE})(?:\s*+,\s*+(?:{_JSON_VALUE}))*+\s*+\]")
_BEFORE_JSON = re.compile(r"(?:\A|[:=])\s*\Z")


class _Passed(NamedTuple):
    whole: Literal
    items: list[Literal]
    filter: str
    """What writes the list as it was passed. Empty for JSON text, which any hole gives."""


class _Column(NamedTuple):
    listing: Listing
    field: Location
    subsets: list[Subset]
    is_distinct: bool
    seen: Occurrence


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.n not in context.positions or claims.has_step(step.n):
            continue
        for passed in (*_arrays(context, step), *_in_json(step), *_in_sql(step), *_joined(context, step)):
            is_open = all(claims.is_open(step, literal) for literal in (passed.whole, *passed.items))
            column = max(_columns(context, claims, step, passed), key=_merit, default=None) if is_open else None
            if column and (passed.items[1:] or _stands_for_many(context, step, column)):
                claims.claim_literals(step.n, (passed.whole, *passed.items))
                yield _question(context, claims, step, passed, column)


def _arrays(context: Context, step: Step) -> Iterator[_Passed]:
    arrays: dict[Location, list[Literal]] = {}
    for literal in context.literals(step):
        if literal.whole and isinstance(literal.location[-1], int):
            arrays.setdefault(literal.location[:-1], []).append(literal)
    for location, items in arrays.items():
        if len(items) == len(array := value_at(step.args, location)):
            text = as_text(array)
            yield _Passed(Literal(location, 0, len(text), text, key_of(location), True), items, "json")


def _in_json(step: Step) -> Iterator[_Passed]:
    """The arrays in JSON that is passed as text, be that in a URL or a form."""
    for stretch in stretches(step.args, http=step.is_http):
        for found in _JSON_LIST.finditer(stretch.text):
            # `rows[0]` is no list.
            if isinstance(parse_json(found[0]), list) and _BEFORE_JSON.search(stretch.text[: found.start()][-20:]):
                whole = stretch.literal(*found.span())
                whole = whole._replace(key=whole.key or key_of(whole.location))
                items = [
                    stretch.literal(*one.span())._replace(
                        text=as_text(parse_json(one[0])), key=whole.key, number=one[0][0] != '"'
                    )
                    for one in re.compile(_JSON_VALUE).finditer(stretch.text, *found.span())
                ]
                yield _Passed(whole, items, "")


def _in_sql(step: Step) -> Iterator[_Passed]:
    for key, text in step.args.items():
        for found in _SQL_LIST.finditer(text) if isinstance(text, str) else ():
            values = re.compile(_SQL_VALUE).finditer(text, *found.span(2))
            items = [Literal((key,), *one.span(), one[0].strip("'"), found[1], False) for one in values]
            yield _Passed(Literal((key,), *found.span(2), found[2], found[1], False), items, "sql_list")


def _joined(context: Context, step: Step) -> Iterator[_Passed]:
    """The lists that are written with commas, as in `ids=11,12,13`."""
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
            yield _Passed(whole, [item._replace(key=key) for item in items], "join")


def _columns(context: Context, claims: Claims, step: Step, passed: _Passed) -> Iterator[_Column]:
    """Each list with a field that holds all the values."""
    first, texts = passed.items[0], {item.text for item in passed.items}
    tried: set[Listing] = set()
    for seen in occurrences_of(context, step, first._replace(whole=True))[:6]:
        hints = context.hints(seen.position, step.n)
        for listing in (
            () if claims.has_step(context.step_at[seen.position]) else lists_holding(context, seen, first, hints)
        ):
            if listing in tried:
                continue
            tried.add(listing)
            rows = rows_of(context, listing)
            fields = {
                at
                for index in rows.holders.get(first.text, ())
                for at, text in rows.rows[index].items()
                if text == first.text
            }
            whole = [at for at in sorted(fields, key=str) if texts <= {row.get(at) for row in rows.rows}]
            if whole:
                field = max(whole, key=lambda at: (field_fit(step, first, listing, at), -len(at)))
                taken = frozenset(index for index, row in enumerate(rows.rows) if row.get(field) in texts)
                yield _Column(
                    listing, field, explanations(context, listing, taken, hints), len(taken) > len(texts), seen
                )


def _merit(column: _Column) -> int:
    return column.subsets[0].support if column.subsets else -1


def _stands_for_many(context: Context, step: Step, column: _Column) -> bool:
    """Whether a list of one value is all that a test chose, in a request that speaks of many."""
    hints = context.hints(column.seen.position, step.n)
    many = hints.asked.say(f"each|every|all|any|{re.escape(column.listing.noun.rpartition('_')[2])}s")
    by_name = column.subsets and column.subsets[0].weight >= 6
    return column.seen.in_list and _merit(column) == Support.SHOWN and many and not by_name


def _question(context: Context, claims: Claims, step: Step, passed: _Passed, column: _Column) -> Question:
    whole, items, writing = passed
    ending = f"|{writing}" if writing else ""
    listing, path = column.listing, argument_path(whole.location)
    name, bullets = bound(context, claims, listing)
    sample = value_at(
        listing.items[next(i for i, row in enumerate(rows_of(context, listing).rows) if column.field in row)],
        column.field,
    )
    converted = "|number" if items[0].number and isinstance(sample, str) else ""
    converted = (
        "|jq('tostring')"
        if writing in ("json", "") and not items[0].number and not isinstance(sample, str)
        else converted
    )

    def answer(subset: Subset) -> Answer:
        values = path_text(listing.path(name, subset.selector or "[*]"), column.field) + converted
        # A filter that matches one item gives that item alone, where a list is meant.
        values += "|unique" if column.is_distinct else "|flat" if subset.selector and writing != "sql_list" else ""
        meaning = listing.meaning if listing.meaning and not subset.selector else subset.meaning
        label = f"From step {listing.step}: {f'the {argument_path(column.field)} of ' if column.field else ''}{meaning}"
        return Answer(label, AnswerKind.LIST, fills=(context.hole(f"{values}{ending}"),), bullets=bullets)

    given = claims.claim_name(("input list", step.n, whole), [f"{whole.key or 'value'}_list"])
    default = [value_at(step.args, item.location) if item.whole else item.text for item in items]
    default = default if writing else parse_json(whole.text)
    label = f"An input {context.hole(given)}, with these as its default"
    others = [
        Answer(label, AnswerKind.INPUT, fills=(context.hole(f"{given}{ending}"),), inputs=(NewInput(given, default),))
    ]
    if EVERY_ITEM not in column.subsets:
        others.insert(0 if step.effect is Effect.READ else 1, answer(EVERY_ITEM))
    likely = [answer(subset) for subset in column.subsets if subset.support > Support.CHANCE][:3]
    answers = [replace(one, rank=rank) for rank, one in enumerate([*likely, *others], 1)]
    mark = keep_mark(whole.location, whole.text, alone=True)
    return Question(
        f"{step.title}/{path}/(list)",
        step.n,
        QuestionKind.LIST,
        f"Step {step.n} passes {plural(len(items), 'value')} in {path}, from a list that step {listing.step} gave.",
        (whole.use(step.n),),
        (origin_of(context, column.seen),),
        (*answers, Answer("Keep the list as it is", AnswerKind.KEEP, LAST, marks=(mark,))),
        needs_person=_merit(column) != Support.SHOWN,
        blocks=(Undecided(step.n, path),),
    )
