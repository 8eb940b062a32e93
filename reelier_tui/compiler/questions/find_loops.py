"""Finds runs of calls that one template gives back from the items of one list, and what explains those items."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, Location, as_text, dump_json, map_strings, value_at
from reelier_tui.compiler.analysis.fit import Fit, fit
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
    is_distinctive,
    is_id_key,
    is_option_key,
    is_small_number,
)
from reelier_tui.compiler.analysis.literals import Literal, argument_name, key_of
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.subsets import Subset
from reelier_tui.compiler.questions.call_template import Call, Rows, Slot, Template, template_for
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.list_binds import lists_holding
from reelier_tui.compiler.questions.listings import Listing, explanations
from reelier_tui.compiler.questions.model import QuestionKind, is_declined
from reelier_tui.compiler.questions.origins import is_shown, occurrences_of, sources, told_by_user
from reelier_tui.skill.holes import Hole, holes_in, replace_holes, sole_hole
from reelier_tui.skill.model import Effect, Step

_SEEDS = 3
"""How many of a tool's calls are tried as the first of a loop over one list."""
_WHOLE_FAMILY = 200


class Loop(NamedTuple):
    listing: Listing
    template: Template
    fields: dict[Slot, Location]
    """The field of the item that fills each slot. The other slots stay as they are."""
    items: dict[int, list[int]]
    """By step, the items that give its call: several where they share the value."""
    hints: Hints
    seen: Occurrence
    literal: Literal
    subsets: Sequence[Subset] = ()
    """The selectors that give just its items."""

    @property
    def steps(self) -> list[int]:
        return sorted(self.items)

    @property
    def taken(self) -> frozenset[int]:
        """The indexes of the items that were used."""
        return frozenset(index for own in self.items.values() for index in own)

    @property
    def is_of_distinct_values(self) -> bool:
        return any(len(items) > 1 for items in self.items.values())

    @property
    def support(self) -> int:
        return self.subsets[0].support if self.subsets else -1


class _Lead(NamedTuple):
    """A step whose argument an earlier step's result holds."""

    step: Step
    literal: Literal
    seen: Occurrence


def find_loops(context: Context, claims: Claims, is_likely: Callable[[Loop], bool]) -> list[Loop]:
    """Every likely loop that the recording admits, the longest and best explained first. They may share steps.

    `is_likely` sees a loop before it has its subsets, which are the costly part.
    """
    families: defaultdict[Hashable, list[Step]] = defaultdict(list)
    for step in context.skill.steps:
        if _may_be_looped(context, claims, step):
            settings = tuple(
                (one.key, one.value) for one in step.section.bullets if one.key in ("pages", "when", "until")
            )
            task = context.evidence.recorded[context.positions[step.n][0]].task
            families[step.server, step.tool, step.effect, task, settings, tuple(call_of(context, step).texts)].append(
                step
            )
    loops = (loop for family in families.values() for loop in _loops_in(context, claims, family))
    found = [_explained(context, loop) for loop in loops if is_likely(loop)]
    return sorted(
        found, key=lambda loop: (-len(loop.items), -loop.support, _is_echo(context, loop), -_best_fit(context, loop))
    )


def call_of(context: Context, step: Step) -> Call:
    """The step's call with recorded values in place of binds and inputs, as one bound by position has them."""

    def recorded(hole: Hole) -> Json:
        with suppress(ReelierError):
            if hole.is_variable and hole.name not in step.loop_names:
                value = context.scope_after(step.n - 1).value(hole)
                return value if hole.typed and not isinstance(value, str) else context.spelling.escape(as_text(value))
        return hole.text

    def resolved(text: str) -> Json:
        whole = sole_hole(text)
        return recorded(whole) if whole else replace_holes(text, lambda hole: as_text(recorded(hole)))

    return context.cached(("call", step.n), lambda: Call(step.n, map_strings(step.args, resolved), http=step.is_http))


def _may_be_looped(context: Context, claims: Claims, step: Step) -> bool:
    is_free = not (step.each or claims.has_step(step.n) or is_declined(step, QuestionKind.EACH))
    can_repeat = step.effect is not Effect.DESTRUCTIVE and not claims.has_secret_within(step.n, ())
    return step.n in context.positions and is_free and can_repeat


def _loops_in(context: Context, claims: Claims, family: list[Step]) -> Iterator[Loop]:
    by_origin: defaultdict[int, dict[int, list[_Lead]]] = defaultdict(dict)
    uses = Counter(text for step in family for text in call_of(context, step).values)
    for step in family:
        for lead in _leads(context, claims, step, uses, len(family)):
            by_origin[context.step_at[lead.seen.position]].setdefault(step.n, []).append(lead)
    for origin, leads in by_origin.items():
        if claims.has_step(origin):
            continue
        # A small number stands in so many results that the index may not have this one.
        left = [step for step in family if step.n > origin and (step.n in leads or len(family) <= _WHOLE_FAMILY)]
        misses = 0
        while misses < _SEEDS and (seed := next((step for step in left if step.n in leads), None)):
            calls = [call_of(context, step) for step in (seed, *(step for step in left if step is not seed))]
            loops = list(_loops_from(context, claims, leads[seed.n], calls))
            yield from loops
            done = max((set(loop.items) for loop in loops), key=len, default={seed.n})
            misses += len(done) < 2
            left = [step for step in left if step.n not in done and step is not seed]


def _leads(context: Context, claims: Claims, step: Step, uses: Counter[str], size: int) -> Iterator[_Lead]:
    """`uses` counts how many of the `size` like calls have each value."""
    call, position = call_of(context, step), context.positions[step.n][0]
    for literal in call.literals[:60]:
        is_own = size == 1 or uses[literal.text] < size
        if is_own and claims.is_open(step, literal) and _may_come_from_an_item(literal, varies=size > 1):
            is_value = literal.whole or bool(re.search(r"\d|\w\.\w", literal.text))
            for seen in context.evidence.index.occurrences.before(literal.text, position):
                if (seen.span is None or is_value) and context.step_at.get(seen.position, step.n) < step.n:
                    yield _Lead(step, literal, seen)


def _may_come_from_an_item(literal: Literal, *, varies: bool) -> bool:
    is_set_off = literal.whole or literal.key or is_distinctive(literal.text) or literal.location == ("url",)
    return bool(is_set_off or (varies and len(literal.text) > 2)) and not (
        is_option_key(literal.key) and is_small_number(literal.text)
    )


def _loops_from(context: Context, claims: Claims, leads: Sequence[_Lead], calls: Sequence[Call]) -> Iterator[Loop]:
    step, tried = leads[0].step, set[Listing]()
    for _, literal, seen in sorted(leads, key=lambda lead: (lead.seen.span is not None, not lead.literal.whole))[:6]:
        hints = context.hints(seen.position, step.n)
        is_list = seen.in_list or context.skill.step(context.step_at[seen.position]).each
        if not calls[1:] and not is_list and not (literal.whole and hints.say("each|every|all|any")):
            continue
        for listing in lists_holding(context, seen, literal, hints):
            if listing in tried:
                continue
            tried.add(listing)
            rows = rows_of(context, listing)
            if not (template := template_for(calls, rows)):
                continue
            if not (fields := _fields(context, claims, listing, template, rows)):
                continue
            items = _each_once(step, template.items_of(rows, fields))
            shared = any(len(own) > 1 for own in items.values())
            if step.n not in items or (shared and len(set(fields.values())) > 1):
                continue
            yield Loop(listing, template, fields, items, hints, seen, literal)


def _explained(context: Context, loop: Loop) -> Loop:
    return loop._replace(subsets=explanations(context, loop.listing, loop.taken, loop.hints))


def _each_once(step: Step, items: dict[int, list[int]]) -> dict[int, list[int]]:
    """A write that was sent twice for one item is not one turn of a loop."""
    first = {tuple(own): n for n, own in sorted(items.items(), reverse=True)}
    return items if step.effect is Effect.READ else {n: own for n, own in items.items() if first[tuple(own)] == n}


def _fields(context: Context, claims: Claims, listing: Listing, template: Template, rows: Rows) -> dict[Slot, Location]:
    """The best-named field for each slot that an item filled. Empty unless one of them is unlikely to be chance."""
    step, fields, is_evident = context.skill.step(template.first.n), {}, False
    for slot in (slot for slot in template.slots if slot.fields):
        literal = literal_at(template.first, slot, rows.rows[template.row][slot.fields[0]])
        field = max(slot.fields, key=lambda at: (field_fit(step, literal, listing, at), is_id_key(key_of(at))))
        fitting = field_fit(step, literal, listing, field)
        if slot.varies:
            fields[slot] = field
            is_evident |= _is_no_chance(context, step, literal, listing, field, fitting)
        elif _was_learned_here(context, claims, step, literal, listing) and (fitting or is_distinctive(literal.text)):
            fields[slot] = field
            is_evident |= not template.calls[1:]
    return fields if is_evident else {}


def literal_at(call: Call, slot: Slot, value: str) -> Literal:
    found = (one for one in call.literals if one[:3] == slot[:3])
    return next(found, Literal(slot.location, slot.start, slot.end, value, "", False))


def field_fit(step: Step, literal: Literal, listing: Listing, field: Location) -> Fit:
    keys = [part for part in reversed(field) if isinstance(part, str)] or [listing.noun]
    return fit(argument_name(literal), subject(step), keys[0], [*keys[1:], listing.noun])


def _is_no_chance(context: Context, step: Step, literal: Literal, listing: Listing, field: Location, fits: Fit) -> bool:
    text, key = literal.text, key_of(field)
    if is_small_number(text):
        is_id = (is_id_key(key) or not key) and (
            is_id_key(literal.key) or literal.location == ("url",) or len(text) > 2
        )
        return not is_option_key(literal.key) and (fits >= Fit.SAME_THING or is_id)
    # The word changed from call to call just as the field did from item to item.
    is_setting = text.lower() in COMMON_VALUES or (is_option_key(literal.key) and not is_distinctive(text))
    return not is_setting or fits >= Fit.SAME_THING


def _was_learned_here(context: Context, claims: Claims, step: Step, literal: Literal, listing: Listing) -> bool:
    """Whether a value that every call has came from the items too, as when all had one owner on the day."""
    if not claims.is_open(step, literal) or _is_bound_elsewhere(context, step, literal, listing):
        return False
    if context.skill.step(listing.step).each and any(map(is_shown, sources(context, step, literal))):
        return False
    is_one_items = len(rows_of(context, listing).holders[literal.text]) == 1 < len(listing.items)
    if is_id_key(literal.key) and context.skill.step(listing.step).each and is_one_items:
        # A loop's results repeat the ids that it was given, beside what the item was then chosen by.
        return not told_by_user(context, step, literal) and not _is_a_setting(context, literal, listing)
    return any(context.step_at[seen.position] == listing.step for seen in occurrences_of(context, step, literal))


def _written_at(step: Step, location: Location) -> Json:
    """What a step has at a recorded argument's place, or the hole that stands for an array around it."""
    value: Json = step.args
    for part in location:
        value = value if isinstance(value, str) else value_at(value, (part,))
    return value


def _is_bound_elsewhere(context: Context, step: Step, literal: Literal, listing: Listing) -> bool:
    origins = context.skill.sources[step.n]
    holes = holes_in(_written_at(step, literal.location)) if literal.whole else ()
    return any(origins.get(hole.name, listing.step) != listing.step for hole in holes)


def rows_of(context: Context, listing: Listing) -> Rows:
    return context.lately(("rows", listing), lambda: Rows(listing.items))


def _is_a_setting(context: Context, literal: Literal, listing: Listing) -> bool:
    """Whether all of a loop's calls were given the value."""
    return any(one.text == literal.text for one in context.literals(context.skill.step(listing.step)))


def _is_echo(context: Context, loop: Loop) -> bool:
    """Whether the agent had the value before this list repeated it."""
    if is_small_number(loop.literal.text):
        given = context.recorded_literals(loop.seen.position)
        return any(one.text == loop.literal.text and not is_option_key(one.key) for one in given)
    return context.evidence.index.first_had.get(loop.literal.text, loop.seen.position + 1) <= loop.seen.position


def _best_fit(context: Context, loop: Loop) -> int:
    step, first = context.skill.step(loop.template.first.n), loop.template.first
    return max(field_fit(step, literal_at(first, slot, ""), loop.listing, field) for slot, field in loop.fields.items())


def was_dictated(context: Context, loop: Loop) -> bool:
    """Whether the request gave every one of the values, so that the list only repeats them."""
    first = loop.template.first
    slot = next((slot for slot in loop.fields if slot.varies), next(iter(loop.fields)))
    literal, step = literal_at(first, slot, ""), context.skill.step(first.n)
    values = (as_text(value_at(loop.listing.items[own[0]], loop.fields[slot])) for own in loop.items.values())
    return all(told_by_user(context, step, literal._replace(text=value)) for value in values)


def has_state_between(context: Context, loop: Loop) -> bool:
    """Whether one same call follows each turn, as a snapshot follows each page. Folding would part them."""
    first, last = context.skill.step(loop.steps[0]), loop.steps[-1]
    between = (step for step in context.skill.steps[first.n : last + 1] if step.n not in loop.items)
    same = Counter((step.tool, dump_json(step.args)) for step in between if step.server == first.server)
    return max(same.values(), default=0) > 1 or (first.effect is not Effect.READ and _reads_in_between(context, loop))


def _reads_in_between(context: Context, loop: Loop) -> bool:
    between = context.skill.steps[loop.steps[0] : loop.steps[-1] - 1]
    return any(step.server == between[0].server and not step.args for step in between)
