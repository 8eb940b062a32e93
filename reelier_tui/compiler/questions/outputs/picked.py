"""Explains the reported rows as those that belong to one item, which the request picks from an earlier list."""

from collections.abc import Iterator

from reelier_tui.base.values import Location
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, key_words
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.jsonpath_filters import SEARCHED, at_field
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, listings
from reelier_tui.compiler.questions.outputs.columns import Asking
from reelier_tui.compiler.questions.outputs.rows import PICKED, Rows, is_asked_for, subsets_for
from reelier_tui.skill.model import Effect
from reelier_tui.skill.paths import path_text

_STEPS_SEARCHED = 4


def of_picked_item(context: Context, listing: Listing, taken: frozenset[int], asking: Asking) -> Rows | None:
    """`sprint.id == {{sprints|sort(-start)|first.id}}` for "the tasks of the latest sprint"."""
    steps = [step for step in context.skill.steps[: listing.step - 1] if step.effect is Effect.READ and not step.each]
    for other in (one for step in reversed(steps[-_STEPS_SEARCHED:]) for one in listings(context, step.n)[:1]):
        for field, column, index in _links(context, listing, taken, other):
            for subset in filter(is_asked_for, subsets_for(context, other, frozenset([index]), asking)):
                if "{{" not in subset.selector and "<<" not in subset.selector:
                    one = subset.selector.replace("[:1]", "|first")
                    hole = context.hole(path_text(PICKED + one, column))
                    items = tuple(listing.items[at] for at in sorted(taken))
                    return Rows(f"[?{at_field(field)} == {hole}]", items=items, picked_from=other)
    return None


def _links(
    context: Context, listing: Listing, taken: frozenset[int], other: Listing
) -> list[tuple[Location, Location, int]]:
    """The field that just the taken rows share, the column of the other list that has its value, and in which row."""
    if not 1 < len(other.items) <= SEARCHED:
        return []
    ours, theirs = context.table(listing.items), context.table(other.items)
    keys = [key for key in theirs.rows[0] if len(key) == 1 and (is_id_key(key_of(key)) or is_name_key(key_of(key)))]

    def found() -> Iterator[tuple[Location, Location, int]]:
        for field, value in ours.rows[min(taken)].items():
            # Small ids are equal by chance, so those need a field that is named after the other list.
            is_named = other.noun.rpartition("_")[2] in {word for part in field for word in key_words(str(part))}
            is_name = isinstance(value, str) and len(value) > 3
            if value and (is_named or is_name) and ours.holders[field, repr(value)] == taken:
                for key in keys:
                    holders = theirs.holders.get((key, repr(value)), frozenset())
                    if len(holders) == 1 and (is_name or len(field) == 1 or field[-1] == key[0]):
                        yield field, key, min(holders)

    return list(found())[:2]
