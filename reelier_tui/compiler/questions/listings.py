"""The lists that a step's recorded results hold, each with the bind that would give it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.heuristics import nouns, table_queried
from reelier_tui.compiler.analysis.naming import plural_name, snake, subject
from reelier_tui.compiler.analysis.value_index import View, inner_view, views_of
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.subsets import Subset, subsets
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.paging.own_list import lists_in
from reelier_tui.skill.paths import path_text

_MOST_LISTS = 12


@dataclass(frozen=True, eq=False)
class Listing:
    step: int
    expression: str
    """The bind's right side, such as `all json.issues[*]`."""
    items: list[Json]
    """Over all of the step's pages and calls."""
    noun: str
    """What one item is, such as `issue`."""
    nested: bool = False
    """Whether the step has `each`, so that the bind holds a list for each of its calls."""
    meaning: str = ""
    """What it holds, in words, where that is not every item of a list."""

    def path(self, name: str, selector: str = "") -> str:
        """The path to the items, or to those that a selector picks, from the name that the list is bound to."""
        return name + "|flat" * self.nested + selector


def listings(context: Context, n: int) -> list[Listing]:
    """The lists of step `n`, outer and longer ones first. For a step with `each`, its results are one too."""
    return context.cached(("listings", n), lambda: list(_listings(context, n)) if n in context.positions else [])


def bound(context: Context, claims: Claims, listing: Listing) -> tuple[str, tuple[Bullet, ...]]:
    """The name of a list's bind, and the bullet that adds it unless the step has it already."""
    if name := context.bound_as(listing.step, listing.expression):
        return name, ()
    step, many = context.skill.step(listing.step), plural_name(listing.noun)
    others = [f"{listing.noun}_details"] if step.each and not listing.nested else []
    others += [f"{snake(value)}_{many}" for value in step.args.values() if isinstance(value, str) and value.isalpha()]
    name = claims.claim_name(
        ("listing", listing.step, listing.expression), [many, *others[::-1], f"{listing.noun}_list"]
    )
    return name, (Bullet(listing.step, "bind", f"{name} = {listing.expression}"),)


def explanations(context: Context, listing: Listing, taken: frozenset[int], hints: Hints) -> list[Subset]:
    """The selectors that give exactly the items at `taken` when they are run on the recording, best first."""
    wanted = [listing.items[index] for index in sorted(taken)]
    found = []
    for subset in subsets(context.table(listing.items), taken, hints)[:6]:
        subset = subset._replace(selector=context.with_inputs(subset.selector))
        given = selected(context, listing, subset.selector)
        if given is not None and len(given) == len(wanted) and (given == wanted or all(one in wanted for one in given)):
            found.append(subset)
    return found


def selected(context: Context, listing: Listing, selector: str) -> list[Json] | None:
    """The recorded items that a selector picks. None if it fails."""
    scope = context.scope_after(listing.step).with_values({"_items": listing.items})
    try:
        return scope.items(Syntax().reference(f"_items{selector}"))
    except ReelierError:
        return None


def _listings(context: Context, n: int) -> Iterator[Listing]:
    step, lists = context.skill.step(n), context.results[n]
    about = "row" if table_queried(step.args) else "_".join(nouns(subject(step))[-2:]) or "item"
    recorded = context.evidence.recorded
    # An empty page or list may not show what the others do.
    longest = sorted(context.positions[n], key=lambda at: -len(recorded[at].call.result.body or ""))[:3]
    views = [view for at in longest for view in views_of(recorded[at].call)[:1]]
    heads = {head: key for at in longest for head, key in _heads_of_call(context.evidence, at)}
    found = []
    for head, key in list(heads.items())[:_MOST_LISTS]:
        values = [context.evaluate(f"all {head}[*]", *pages) for pages in lists]
        if not any(value is MISSING for value in values):
            items = [item for value in values for item in value]
            noun = (nouns(key) or [about])[-1]
            found.append((head.count("[*]"), Listing(n, f"all {head}[*]", items, noun, step.each is not None)))
    yield from (listing for _, listing in sorted(found, key=lambda pair: (pair[0], -len(pair[1].items))))
    if step.each and views and isinstance(views[0].value, dict):
        values = [context.evaluate(views[0].root, *pages) for pages in lists]
        if all(isinstance(value, dict) for value in values):
            yield Listing(n, views[0].root, values, about)


def _heads_of_call(evidence: Evidence, position: int) -> list[tuple[str, str]]:
    call = evidence.recorded[position].call
    return evidence.cached(("heads", position), lambda: [head for view in views_of(call)[:1] for head in _heads(view)])


def _heads(view: View) -> Iterator[tuple[str, str]]:
    """The path of each list in a view, and of each list in their items, with its key."""
    for location, items in lists_in(view.value):
        head = path_text(view.root, location)
        yield head, str(location[-1]) if location else ""
        yield from ((path_text(f"{head}[*]", at), str(at[-1])) for at in _inner_lists(items))
    for location, text in () if isinstance(view.value, list) else _shallow_texts(view.value):
        if inner := inner_view(path_text(view.root, location), text):
            yield from _heads(inner)


def _shallow_texts(value: Json, at: Location = ()) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        yield at, value
    elif isinstance(value, dict | list) and len(at) < 2:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, str) or not at:
                yield from _shallow_texts(item, (*at, key))


def fields_outside_lists(value: Json, at: Location = ()) -> Iterator[tuple[Location, Json]]:
    """The scalars that keys alone lead to."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields_outside_lists(item, (*at, key))
    elif not isinstance(value, list):
        yield at, value


def _inner_lists(items: Sequence[Json]) -> list[Location]:
    records = (item for item in items[:50] if isinstance(item, dict))
    return list(dict.fromkeys(at for item in records for at, inner in lists_in(item) if inner and len(at) < 3))
