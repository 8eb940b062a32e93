"""Says which of a list's items a text speaks of, and in which order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NEWEST, OLDEST
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.extractors.repeat_paths import counting
from reelier_tui.compiler.extractors.repeats import Repeat
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.facts import hints_from, named_tests, numeric_fields, value_of
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.skill.paths import argument_path

LEADS = r"led by|leads?|leading|leaders?|topped by|in front|greatest|peak\w*"
"""The words by which a report says that an item has the most."""


def looped_over(context: Context, steps: Sequence[int], n: int, lists: Sequence[Listing]) -> list[tuple[Listing, str]]:
    """The lists that these steps, or step `n`, loop over, each with the loop's selector."""
    found = []
    for each in filter(None, (context.skill.step(m).each for m in (*steps, n))):
        rest = each.source.path.removeprefix(each.source.name)
        for listing in lists:
            if context.bound_as(listing.step, listing.expression) == each.source.name:
                found.append((listing, rest.removeprefix("|flat" * listing.nested)))
            found += [
                (listing, one + rest) for name, one in picks(context, listing, every=True) if name == each.source.name
            ]
    return found


def picks(context: Context, listing: Listing, *, every: bool = False) -> Iterator[tuple[str, str]]:
    """The binds that choose from a list, each as its name and its path. With `every`, those with `all`."""
    head = "all " * every + listing.expression.removeprefix("all ").removesuffix("[*]")
    for bind in context.skill.step(listing.step).binds if not listing.nested else ():
        expression = bind.expression
        rest = expression.removeprefix(head)
        if (
            rest != expression
            and re.match(r"[\[|]|\.\d", rest)
            and expression != listing.expression
            and " match /" not in rest
        ):
            yield bind.name, rest


def tallies(context: Context, listing: Listing) -> list[tuple[Listing, str]]:
    """The counts of a list's items by each word that some share, as lists, each with the path that gives it."""
    table, found = context.table(listing.items), []
    counts: defaultdict[tuple[Location, Location | None], Counter[Json]] = defaultdict(Counter)
    for row, members in zip(table.rows, table.members, strict=True):
        for at, value in row.items():
            counts[at, None][value if isinstance(value, str) else None] += 1
        for at, inner, word in members:
            counts[at, inner][word] += 1
    for (at, within), count in counts.items():
        is_whole = within is not None or count.total() == len(table.items)
        if is_whole and None not in count and 1 < len(count) < count.total():
            groups = [{"name": name, "count": times} for name, times in count.items()]
            found.append((replace(listing, items=groups), counting(at, within)))
    return found


def orders(context: Context, listing: Listing, repeat: Repeat, words: str) -> Iterator[str]:
    """The sorts to try for a repeat: first one that the words ask for, then none, then by any of its fields."""
    row = context.table(listing.items).rows[repeat.items[0]]
    fields = [
        field
        for field in dict.fromkeys([*repeat.pattern.fields, *row])
        if re.fullmatch(r"[\w.]*", argument_path(field))
    ]
    hints = hints_from(
        context, listing.step, " ".join(re.findall(r"(?i)(?:sort|order|rank)\w* (?:\w+ )?by (\w+ ?\w*)", words))
    )
    asked = [field for field in fields if names_field(hints, field)]
    # Two items are in the order of half their fields by chance.
    others = fields[:20] if len(repeat.items) > 3 else list(repeat.pattern.fields)
    for group in (asked, None, others):
        if group is None:
            yield ""
        yield from (
            f"|sort({sign}{argument_path(field)})" for field in group or () for sign in ("-", "") if field or not sign
        )
    names = [argument_path(field) for field in repeat.pattern.fields if field in row and field]
    yield from (f"|sort({ties})|sort(-{first})" for ties, first in permutations(names[:3], 2))


def one_of(context: Context, listing: Listing, indexes: Sequence[int], sentence: str, prompt: str) -> tuple[int, str]:
    """Which of these items a sentence is about, and the selector that says why. Empty if nothing does."""
    for selector in context.cached(
        ("one of", listing, sentence, prompt), lambda: list(reasons(context, listing, sentence, prompt))
    ):
        item = value_of(context, listing, selector)
        if (index := next((index for index in indexes if listing.items[index] is item), None)) is not None:
            return index, selector
    return indexes[0], ""


def reasons(context: Context, listing: Listing, sentence: str, prompt: str) -> Iterator[str]:
    """The selectors of single items that the skill already picks, or that the words speak of."""
    table = context.table(listing.items)
    times = [
        at for at, value in table.rows[0].items() if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value)
    ]
    amounts = numeric_fields(context, listing)
    yield from (
        rest[: end.start()] for _, rest in picks(context, listing) if (end := re.search(r"(?<=[\])])[\w.]*$", rest))
    )
    for words in (sentence, prompt):
        hints = hints_from(context, listing.step, words)
        named = hints_from(context, listing.step, sentence, prompt)
        for cue, way, fields in (
            (f"{MOST}|{LEADS}", "max", amounts),
            (LEAST, "min", amounts),
            (NEWEST, "max", times),
            (OLDEST, "min", times),
        ):
            if hints.say(cue):
                ranked = sorted(fields, key=lambda at: (not names_field(hints, at), not names_field(named, at)))
                likely = [at for at in ranked if names_field(named, at) or len(fields) <= 2]
                yield from (f"|{way}({argument_path(at)})" for at in likely if table.extreme(at, None, way) is not None)
    yield from (test.selector for test in named_tests(context, listing, prompt) if len(test.matches) == 1)


def column_at(statement: str, at: int) -> str:
    """The column that an INSERT puts the value at this position in, or an empty string."""
    found = re.search(r"(?is)\(([\w\s,\"`]+)\)\s*values\s*\(([^()]*)\Z", statement[:at])
    columns = found[1].split(",")[re.sub(r"'[^']*'", "", found[2]).count(",") :] if found else []
    return columns[0].strip(' "`').replace("_", " ") if columns else ""
