"""Writes the test for "unless there is one already": for an item like the one that a write makes."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Location, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import (
    is_distinctive,
    is_id_key,
    is_name_key,
    is_option_key,
    key_words,
    stems,
)
from reelier_tui.compiler.analysis.literals import key_of, with_holes_as
from reelier_tui.compiler.extractors.jsonpath_filters import at_field
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.facts import (
    Way,
    facts_of,
    number_in,
)
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import Hole, find_holes
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path, literal_text

_SERIALS = word_set("version number build revision release tag year week sprint")
_SEARCHES = word_set("label tag q query search filter keyword")


def duplicate_test(context: Context, listing: Listing, write: Step, words: str, searched: frozenset[str]) -> str | None:
    """A selector's test for an item that has the write's name, title or label. Empty if the words mean none.

    `searched` holds the words of the list's own call, for which no test is needed. None if the words mean such a
    test, and it could only be written with a value of the recorded day.
    """
    recorded, asked = context.recorded(write.n), context.words(words)
    table = context.table(listing.items)
    given = [(at, leaf) for at, leaf in leaves(recorded.call.args if recorded else {}) if isinstance(leaf, str)]
    given = [(at, leaf) for at, leaf in given if not is_option_key(key_of(at)) and stems(leaf)]
    own = [(at, leaf) for at, leaf in given if not searched.issuperset(stems(leaf))]
    named = [(at, leaf) for at, leaf in own if asked.names(leaf) or asked.names(key_of(at))]
    own_call = context.recorded(listing.step)
    terms = (
        leaf for at, leaf in leaves(own_call.call.args if own_call else {}) if _SEARCHES & {*key_words(key_of(at))}
    )
    is_narrowed = any(asked.names(as_text(term)) for term in terms)
    is_about_it = (
        asked.say(r"already|exists?|yet|duplicate|same|such|missing|needed|necessary|one|it") and not is_narrowed
    )
    for at, _ in (
        *named,
        *(pair for pair in own if is_about_it and is_name_key(key_of(pair[0])) and len(pair[0]) == 1),
    ):
        value = _as_the_skill_writes(context, write, at)
        if isinstance(at[-1], int):
            members = [member for one in table.members for member in one if member[0] == (key_of(at),)]
            inner = next((inner for _, inner, _ in members if not inner or is_name_key(key_of(inner))), None)
            inside = f"@ == {value} || @.name == {value}" if inner is None else f"{at_field(inner)} == {value}"
            if (key_of(at),) in table.columns or not table.items:
                return value and f"{at_field((key_of(at),))}[?{inside}]"
        elif (key_of(at),) in table.columns or (not table.items and is_name_key(key_of(at))):
            return _has_the_name(context, write, at, value)
    return ""


def _has_the_name(context: Context, write: Step, location: Location, value: str | None) -> str | None:
    """The test for a name or a title. One that reports an amount is found by its words, since the amount changes."""
    field, text = at_field((key_of(location),)), as_text(dict(leaves(write.args)).get(location, ""))
    read = [hole for hole in find_holes(text) if hole.name in {*context.skill.sources[write.n], *write.loop_names}]
    amounts = [hole for hole in read if _is_an_amount(context, write, hole)]
    if not amounts:
        return value and f"{field} == {value}"
    words = max(re.split(r"[^A-Za-z ]+", with_holes_as(text, "0")), key=len).strip()
    return f"search({field}, {literal_text(words)})" if amounts == read and len(words) > 3 else None


def _is_an_amount(context: Context, write: Step, hole: Hole) -> bool:
    """Whether a hole gives a count or a measure, and not something that names a thing, such as an id or a version."""
    if re.search(r"\|(?:count|sum|avg)\b", hole.path):
        return True
    key = hole.path.rpartition(".")[2]
    if is_id_key(key) or not _SERIALS.isdisjoint(key_words(key)):
        return False
    try:
        return number_in(context.scope_after(write.n - 1).value(hole)) is not None
    except ReelierError:
        return False


def _as_the_skill_writes(context: Context, write: Step, location: Location) -> str | None:
    """An argument as a selector's string, with its holes. None while it holds a result's value that has no hole."""
    text = as_text(dict(leaves(write.args)).get(location, ""))
    holes = find_holes(text)
    if not text or (not _is_kept(write, location) and _has_a_days_value(context, write, with_holes_as(text, " "))):
        return None
    if not holes:
        return literal_text(text)
    return None if any(hole.env for hole in holes) or re.search(r'["\\\n]', text) else f'"{text}"'


def _is_kept(write: Step, location: Location) -> bool:
    return argument_path(location) in write.keep


def _has_a_days_value(context: Context, write: Step, text: str) -> bool:
    """Whether a text has a number or a value that an earlier result gave and the prompt did not."""
    prompt = context.prompt(write.n).lower()
    facts = (
        fact for n in range(max(1, write.n - 8), write.n) if n in context.positions for fact in facts_of(context, n)
    )
    values = [as_text(fact.value) for fact in facts if fact.way is Way.FIELD and as_text(fact.value) in text]
    whole = (one for one in values if one == text or is_distinctive(one))
    return any(one.lower() not in prompt for one in (*whole, *re.findall(r"(?<![A-Z])\d+(?:[.-]\d+)*", text)))
