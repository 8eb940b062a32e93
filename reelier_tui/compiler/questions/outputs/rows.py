"""Finds which rows of a list the closing words name, and the selectors that would give those again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from reelier_tui.base.values import Json, as_text, dump_json
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key
from reelier_tui.compiler.extractors.hints import NUMBER_WORDS, RANKED
from reelier_tui.compiler.extractors.scoring import EXPLAINED
from reelier_tui.compiler.extractors.subsets import Subset, Support
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, explanations
from reelier_tui.compiler.questions.outputs.columns import Asking, cells_of, last_key
from reelier_tui.compiler.questions.outputs.report import amount, is_telling, words_of

NARROWS = (
    rf"only|which|whose|who|that (?:are|is|have|has|were|was|need|look|\w+n['’]t)|without|with no|not|un\w+ed|ones?"
    rf"|than|above|below|missing|still|overdue|any|{RANKED}"
)
_WHOLE = r"all|every\w*|each|summar\w+|overview"
SAMPLES = (
    r"including|includes?|such as|e\.g|for (?:example|instance)|among them|notabl[ey]|highlights?|a few|some of"
    r"|and (?:\w+ )?(?:more|others)|the rest|etc"
)
PICKED = "_picked_list"
_RARE = 1000
_QUOTED = re.compile(r'"([^"]+)"')
_NONE = r"^\W*(?:no|none|nothing|nobody|there (?:are|is|were) (?:no|none)|there \w+n['’]t any|i found no(?:ne)?)"


class Rows(NamedTuple):
    """What to show of a list. With `doubt`, all of it is shown until a person has chosen."""

    selector: str = ""
    doubt: str = ""
    options: tuple[Subset, ...] = ()
    guesses: tuple[Subset, ...] = ()
    """Selectors that fit, but could well hide wanted rows on another day."""
    items: tuple[Json, ...] = ()
    """The rows that it gives, for a selector that cannot be run on the flat list alone."""
    picked_from: Listing | None = None
    """The list that PICKED stands for in the selector."""
    is_per_call: bool = False
    """Whether the selector takes a loop's bind as it is, with a list for each call."""


def named_rows(items: Sequence[Json], asking: Asking) -> list[frozenset[int]]:
    """The rows that the closing words name: by each column that tells rows apart, and last by any. Largest first."""
    rows = [cells_of(item) if isinstance(item, dict) else {"name": [item]} for item in items]
    found = []
    for column in dict.fromkeys(column for row in rows[:20] for column in row if column.count(".") < 2):
        values = {at: row[column][0] for at, row in enumerate(rows) if len(row.get(column, ())) == 1}
        counts, key = Counter(map(as_text, values.values())), last_key(column)
        if "[" in column or len(counts) * 10 < len(rows) * 9:
            continue
        if is_id_key(key):
            said = (
                at
                for at, one in values.items()
                if (asking.report.says(one) if is_telling(one) else as_text(one) in asking.report.references)
            )
            taken = frozenset(said) if "." not in column and (key != "id" or "number" not in rows[0]) else frozenset()
        elif is_name_key(key) or "." not in column:
            taken = _by_name(values, asking)
        else:
            continue
        found += [taken] * bool(taken)
    return list(dict.fromkeys([*sorted(found, key=len, reverse=True), *([frozenset().union(*found)] if found else [])]))


def _by_name(values: dict[int, Json], asking: Asking) -> frozenset[int]:
    """A name that is said only as a part of another row's does not count."""
    texts = {at: one for at, one in values.items() if isinstance(one, str) and amount(one) is None}
    said = {
        at: " ".join(words_of(one[:300]))
        for at, one in texts.items()
        if not re.match(r"\d{4}-\d\d-\d\d", one) and asking.report.says_all_of(one)
    }
    if len(said) > 200:
        return frozenset(said)
    whole = f" {' '.join(words_of(asking.report.text))} "
    within = {
        at: sum(f" {own} " in f" {other} " for other in said.values() if other != own) for at, own in said.items()
    }
    return frozenset(at for at, own in said.items() if not within[at] or whole.count(f" {own} ") > within[at])


def rows_for(context: Context, listing: Listing, named: Sequence[frozenset[int]], asking: Asking) -> Rows:
    size, narrows = len(listing.items), asking.hints.asked.say(NARROWS)
    if not named:
        denies = size and narrows and re.search(rf"(?i){_NONE}\b", asking.report.text)
        ranks = size > 1 and asking.report.text and asking.hints.asked.say(r"the (?:most(?! recent)|fewest)")
        return Rows(doubt=f"The agent's answer has none of the {size} rows.") if denies or ranks else Rows()
    if asking.report.text.endswith("…"):
        return Rows()
    found = [one for taken in named[:3] for one in subsets_for(context, listing, taken, asking)]
    if len(named[0]) == size:
        # Every row passed the test. It is needed only if neither the call nor its loop has applied it.
        given = dump_json(context.evidence.recorded[context.positions[listing.step][0]].call.args).lower()
        tests = (one for one in found if is_asked_for(one) and listing.expression.startswith("all "))
        own = (one for one in tests if not any(text in given for text in _QUOTED.findall(one.selector.lower())))
        return Rows(next((one.selector for one in own), ""))
    if shown := next((one for one in found if is_asked_for(one)), None):
        return Rows(shown.selector)
    options = [one for one in dict.fromkeys(found) if one.selector and one.support > Support.CHANCE]
    options.sort(key=lambda one: -one.weight)
    is_mentioned = any(one.weight >= EXPLAINED for one in options)
    may_be_summary = asking.hints.asked.say(_WHOLE) or size in asking.report.figures
    if not is_mentioned and (asking.report.say(SAMPLES) or (may_be_summary and not narrows)):
        return Rows()
    # A value that nobody spoke of may be that day's, and among few rows any test may fit by chance.
    is_rare = comb(size, len(named[0])) >= _RARE
    likely = [one for one in options[:3] if one.weight >= EXPLAINED or (is_rare and not _QUOTED.search(one.selector))]
    guesses = tuple(one for one in options[:3] if one not in likely)
    doubt = f"The agent's answer names {len(named[0])} of the {size} rows."
    return Rows(doubt=doubt, options=tuple(likely), guesses=guesses)


def is_asked_for(subset: Subset) -> bool:
    """A test that only fits is not enough: a summary may pick out the urgent rows of a list that was wanted whole."""
    return subset.support is Support.SHOWN and subset.weight >= EXPLAINED and bool(subset.selector)


def subsets_for(context: Context, listing: Listing, taken: frozenset[int], asking: Asking) -> Iterator[Subset]:
    """The explanations of some rows. "The oldest" is the first of a sort, which suits an empty list."""
    hints = asking.hints
    counts = any(hints.counts(count) for count in range(2, len(NUMBER_WORDS)))
    if (
        len(taken) == 1 < len(listing.items)
        and not counts
        and (rank := re.search(rf"\b({RANKED})\b", hints.asked.text))
    ):
        hints = hints._replace(said=context.words(f"one {rank[1]}"))
    found = explanations(context, listing, taken, hints)
    yield from sorted(found, key=lambda one: not (is_asked_for(one) and "|sort" in one.selector and len(taken) == 1))
