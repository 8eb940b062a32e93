"""Finds the tables, bullets and runs in a text that write out the items of an earlier list."""

import re
from collections.abc import Sequence
from functools import partial

from reelier_tui.base.values import MISSING
from reelier_tui.compiler.analysis.heuristics import (
    stems,
)
from reelier_tui.compiler.extractors.repeat_paths import filters_for
from reelier_tui.compiler.extractors.repeats import ROW, Repeat, repeats
from reelier_tui.compiler.extractors.subsets import Support
from reelier_tui.compiler.questions import item_choice
from reelier_tui.compiler.questions.facts import (
    hints_from,
    is_of_a_write,
    named_tests,
    value_of,
    values_of,
)
from reelier_tui.compiler.questions.listings import Listing, explanations
from reelier_tui.compiler.questions.texts.reading import FIGURE, TOTAL, UNKNOWN, Edit, Reading


def read_lists(reading: Reading, holes: Sequence[tuple[int, int]]) -> None:
    """A hole for each list that is written out. It may cover some of the text's own `holes`, but cuts none."""
    counted = {
        tally: (one, path)
        for one in reading.lists
        for tally, path in reading.context.cached(("tallies", one), partial(item_choice.tallies, reading.context, one))
        if all(group["name"] in reading.text for group in tally.items)
    }
    found = [
        (repeat, one)
        for one in (*reading.lists, *counted)
        for repeat in repeats(reading.text, values_of(reading.context, one))
    ]
    found.sort(key=lambda pair: _rank(reading, *pair))
    for repeat, listing in found:
        cuts = any(start < edge < end for start, end in holes for edge in (repeat.start, repeat.end))
        part = reading.text[repeat.start : repeat.end]
        if cuts or not reading.is_free(repeat.start, repeat.end) or UNKNOWN in part or reading.was_asked(part):
            continue
        if any(start <= repeat.start and repeat.end <= end for start, end in holes):
            continue
        if len(repeat.items) == 1 and not _is_a_list_of_one(reading, repeat):
            continue
        selector = _selector(reading, repeat, listing)
        start, filters = filters_for(repeat, reading.text, reading.medium)
        source, head = counted.get(listing, (listing, ""))
        if selector is None or value_of(reading.context, source, head + selector + filters) is MISSING:
            reading.doubt(repeat.start, repeat.end)
            continue
        reading.fill(Edit(start, repeat.end, source, head + selector + filters, is_list=True))
        reading.shown.append((source, "" if head else selector))
        fixed = re.sub(r"https?://\S+", " ", " ".join(repeat.pattern.texts))
        reading.unexplained += (one[0] for one in FIGURE.finditer(fixed) if not reading.was_asked(one[0]))


def _rank(reading: Reading, repeat: Repeat, listing: Listing) -> tuple[int, ...]:
    """Puts first the repeat that covers most, with the least fixed text, from the closest list that was read."""
    fixed = len("".join(repeat.pattern.texts))
    return repeat.start - repeat.end, fixed, is_of_a_write(reading.context, listing), len(listing.items)


def _is_a_list_of_one(reading: Reading, repeat: Repeat) -> bool:
    """Whether a row stands alone and is mostly an item's values. One among others is a line of a form."""
    above = reading.text[: repeat.start].removesuffix("\n").rpartition("\n")[2]
    below = reading.text[repeat.end + 1 :].partition("\n")[0]
    others = [line for line in (above, below) if ROW.match(line) and not re.search(rf"(?i){TOTAL}|---", line)]
    return not others and len(stems(" ".join(repeat.pattern.texts))) <= 2 * len(repeat.pattern.fields)


def _selector(reading: Reading, repeat: Repeat, listing: Listing) -> str | None:
    """What gives a repeat's items in their order, or None if nothing that was said explains them."""
    above = reading.text[max(0, repeat.start - 200) : repeat.start].rstrip().rpartition("\n")[2]
    taken, wanted = frozenset(repeat.items), [listing.items[index] for index in repeat.items]
    looped = item_choice.looped_over(reading.context, reading.steps, reading.step.n, [listing])
    selectors = [selector for _, selector in looped]
    for words in ((above,), (reading.prompt, above)):
        found = explanations(reading.context, listing, taken, hints_from(reading.context, listing.step, *words))
        selectors += [one.selector for one in found if one.support is Support.SHOWN and one.selector]
    if len(taken) == len(listing.items):
        shared = [
            test for test in named_tests(reading.context, listing, above) if test.matches == taken and test.basis.values
        ]
        selectors += [*(test.selector for test in shared[:1] if not test.naming), ""]
    for selector in dict.fromkeys(selectors):
        for order in item_choice.orders(reading.context, listing, repeat, f"{reading.prompt}\n{above}"):
            if value_of(reading.context, listing, f"{selector}{order}|flat") == wanted:
                return selector + order + "|flat" * (selector.startswith("[?") and selector.endswith("]") and not order)
    return None


def doubt_rows_left(reading: Reading) -> None:
    """Doubts the rows that got no hole, in a table or beside a list that got one."""
    lines = list(re.finditer(r"(?m)^.*$", reading.text))
    edges = {edge for edit in reading.edits if edit.is_list for edge in (edit.start - 1, edit.end + 1)}
    in_body = False
    for line in lines:
        is_rule = bool(re.fullmatch(r"\s*\|[-| :]+", line[0]))
        in_body = is_rule or (in_body and line[0].lstrip().startswith("|"))
        is_beside = ROW.match(line[0]) and not edges.isdisjoint(line.span())
        if (in_body or is_beside) and not is_rule and reading.is_free(*line.span()) and not reading.was_asked(line[0]):
            reading.doubt(*line.span())
