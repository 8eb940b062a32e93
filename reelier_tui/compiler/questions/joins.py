"""Explains a loop's items by another step's result: those that are mine, or that another list has or lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import COMMON_VALUES, is_id_key, is_name_key
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.analysis.value_index import main_view
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.extractors.jsonpath_filters import at_field
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.find_loops import Loop
from reelier_tui.compiler.questions.listings import Listing, bound, listings
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path, path_text

_STEPS_SEARCHED = 4
_MOST_ITEMS = 500
_MINE = r"me|my|mine|our|current|active"
_COMPARES = r"already|unless|yet|missing|exist\w*|also|both|not|no|without|\w+n['’]t"


class Join(NamedTuple):
    meaning: str
    bullets: tuple[Bullet, ...]
    """The binds that it needs, and its `when`."""
    selector: str
    is_shown: bool


def joins(context: Context, claims: Claims, loop: Loop, item: str) -> list[Join]:
    """The comparisons that give exactly the loop's items, the best first. `item` is the name of one."""
    taken = frozenset(index for own in loop.items.values() for index in own)
    if loop.is_of_distinct_values or not len(taken) < len(loop.listing.items) <= _MOST_ITEMS:
        return []
    before = context.skill.steps[: loop.steps[0] - 1]
    others = [step for step in before if step.n != loop.listing.step and step.n in context.positions]
    found: list[Join] = []
    for step in reversed([step for step in others if step.effect is Effect.READ][-_STEPS_SEARCHED:]):
        if not claims.has_step(step.n):
            found += _with_record(context, claims, loop, taken, step)
            for listing in listings(context, step.n)[:2]:
                found += _with_list(context, claims, loop, taken, listing, item)
    return sorted(found, key=lambda join: not join.is_shown)[:2]


def _identifies(field: Location, value: Json) -> bool:
    is_key = not field or is_id_key(key_of(field)) or is_name_key(key_of(field))
    return (
        is_key and isinstance(value, str | int) and value not in ("", 0, 1) and str(value).lower() not in COMMON_VALUES
    )


def _with_record(context: Context, claims: Claims, loop: Loop, taken: frozenset[int], step: Step) -> Iterator[Join]:
    """`assignee.login == {{login}}`, where an earlier step gave one user."""
    view, table = main_view(context.results[step.n][0][0]), context.table(loop.listing.items)
    if not view or step.each:
        return
    plain = (
        (at, value) for at, value in leaves(view.value) if len(at) < 3 and not any(isinstance(part, int) for part in at)
    )
    own = {repr(value): at for at, value in reversed(list(plain)) if at and _identifies(at, value)}
    for field, value in table.rows[min(taken)].items():
        if (at := own.get(repr(value))) and _identifies(field, value) and table.holders[field, repr(value)] == taken:
            expression = path_text(view.root, at)
            name = context.bound_as(step.n, expression)
            fresh = name or claims.claim_name(("join", step.n, expression), names_for(key_of(at), subject(step)))
            bullets = () if name else (Bullet(step.n, "bind", f"{fresh} = {expression}"),)
            meaning = f"every item whose {argument_path(field)} is the {key_of(at)} that step {step.n} gave"
            is_shown = names_field(loop.hints, field) or (loop.hints.asked.say(_MINE) and len(taken) > 1)
            yield Join(meaning, bullets, f"[?{at_field(field)} == {context.hole(fresh)}]", is_shown)


def _with_list(
    context: Context, claims: Claims, loop: Loop, taken: frozenset[int], other: Listing, item: str
) -> Iterator[Join]:
    """A `when` that the other list has, or lacks, a record with one of the item's values."""
    rows, theirs = context.table(loop.listing.items).rows, context.table(other.items[:_MOST_ITEMS]).rows
    everything = frozenset(range(len(rows)))
    own = [field for field, value in rows[min(taken)].items() if _identifies(field, value) or _is_unique(rows, field)]
    own = sorted((field for field in own if len(field) < 3), key=len)
    columns = dict.fromkeys(field for row in theirs[:5] for field, value in row.items() if _identifies(field, value))
    for field, column in ((field, column) for field in own[:8] for column in list(columns)[:12]):
        values = {row[column] for row in theirs if isinstance(row.get(column), str | int)}
        hole, words = (
            context.hole(path_text(item, field)),
            "\n".join(value for value in values if isinstance(value, str)),
        )
        equal = frozenset(at for at, row in enumerate(rows) if row.get(field) in values)
        within = frozenset(at for at, row in enumerate(rows) if field in row and _stands_in(as_text(row[field]), words))
        whole_word = f'"(.*[^0-9A-Za-z_-])?{hole}([^0-9A-Za-z_-].*)?"'
        for holders, test in (
            (equal, f"{at_field(column)} == {hole}"),
            (within, f"match({at_field(column)}, {whole_word})"),
        ):
            if holders and taken in (holders, everything - holders):
                name, bullets = bound(context, claims, other)
                when = f"{other.path(name, f'[?{test}]')} length {'> 0' if holders == taken else '== 0'}"
                verb = "has" if holders == taken else "lacks"
                meaning = f"every item whose {argument_path(field) or 'value'} step {other.step} {verb}"
                is_chance = all(len(as_text(rows[at][field])) < 3 for at in holders)
                is_shown = loop.hints.asked.say(_COMPARES) and not is_chance
                yield Join(meaning, (*bullets, Bullet(loop.template.first.n, "when", when)), "", is_shown)
                break


def _is_unique(rows: list[dict[Location, Json]], field: Location) -> bool:
    """Whether a text field tells all the items apart, whatever it is called."""
    return len({value for row in rows if isinstance(value := row.get(field), str) and len(value) <= 80}) == len(rows)


def _stands_in(value: str, text: str) -> bool:
    return len(value) > 2 and value in text and bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text))
