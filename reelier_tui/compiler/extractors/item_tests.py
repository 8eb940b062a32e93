"""Proposes filters on what an item has or lacks, on its age, on a part of its text, and on numbers sent as text."""

import re
from collections.abc import Callable, Iterator
from itertools import compress, count

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import MISSING, Json, Location, brief, dump_json
from reelier_tui.compiler.analysis.heuristics import FILLER, is_id_key, key_words
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.choice import Basis
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.jsonpath_filters import SEARCHED, Filter, asked_bounds, at_field
from reelier_tui.compiler.extractors.scoring import Reason, Score
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.safety.secret_names import MASK
from reelier_tui.safety.words import word_set
from reelier_tui.skill.language.filters.parsing import as_number
from reelier_tui.skill.paths import argument_path, quoted

_VAGUE = FILLER | word_set("has url html id at on count total num number name data value")
_TEXT_KEYS = word_set("title name subject summary body description message text content path filename email ref branch")
_FILE_TYPES = {"md": "md|markdown", "py": "py|python", "txt": "txt|text", "yml": "ya?ml", "js": "js|javascript"}
_DENIED = r"(?:no|not|never|without|except|excluding|other than|non|\w+n['’]t|lack\w*|missing)\W+(?:\w+\W+){0,4}"
_LEFT_OUT = (
    r"(?<!n't )(?<!n’t )(?<!not )(?:skip\w*|ignor\w+|exclud\w+|omit\w*|leav\w+ out|except|apart from|other than)"
    r"(?:,? (?!but|includ|keep|show|list|only)[\w-]+){0,4}? "
    r"|(?<!or )(?:no|not|\w+n['’]t) (?:an? |the )?|non-?"
)
_OTHER_WORDS = {
    "creat": r"opened|filed|added|older|newer|new|old|newest|oldest|latest|recent\w*",
    "updat": r"(?:un)?(?:touched|changed)|activity|inactive|idle|modified|stale|quiet|dormant|stalled|moved?",
    "comme": r"repl\w+|discuss\w*|unanswered|answer\w*",
    "assig": r"owner|nobody",
    "body": r"descriptions?|described|text|details",
    "descr": r"body|summary|details",
    "user": r"authors?|opened by|reporters?",
}
"""By the start of a field's name, the other words that people use for it."""


def names_field(hints: Hints, field: Location, *, loosely: bool = True) -> bool:
    """Whether the request speaks of a field: `assignee` in "unassigned", and loosely `updated_at` in "idle"."""
    for word in (word for part in field for word in key_words(str(part)) if len(word) > 2 and word not in _VAGUE):
        stem = re.escape(word[:5]) + (r"\w*" if len(word) > 4 else r"(?:s|d|ed|ged)?")
        other = _OTHER_WORDS.get(word[:5]) if loosely else None
        if hints.asked.say(f"(?:un|non-?)?{stem}" + (f"|{other}" if other else "")):
            return True
    return False


def further_tests(table: Table, index: int, hints: Hints) -> Iterator[Filter]:
    """The filters of this module that the item at `index` passes."""
    if len(table.items) > SEARCHED:
        return
    yield from (test for test in ruled_out_flags(table, hints) if index in test.matches)
    yield from _by_presence(table, index, hints)
    yield from _by_absent_value(table, index, hints)
    for field, value in table.rows[index].items():
        if isinstance(value, str) and MASK not in value:
            if re.match(r"\d{4}-\d\d-\d\d", value):
                yield from _by_age(table, field, value, hints)
            elif is_number(as_number(value)) and not is_id_key(key_of(field)):
                yield from _by_spelt_bound(table, field, value, hints)
            elif not field or not _TEXT_KEYS.isdisjoint(key_words(key_of(field))[-1:]):
                yield from _by_text(table, field, index, hints)
                yield from _by_extension(table, field, value, hints)


def ruled_out_flags(table: Table, hints: Hints) -> Iterator[Filter]:
    """`draft != true` for "skip the drafts", also on a day when no item is one."""
    for field, values in table.columns.items():
        if len(field) == 1 and bool in map(type, values):
            words = [re.escape(word) for word in key_words(key_of(field)) if word != "is"]
            if words and hints.asked.say(f"(?:{_LEFT_OUT}){'[ _-]?'.join(words)}(?:e?s|e?d)?"):
                matches, meaning = _those(values, lambda value: value is not True), f"without {argument_path(field)}"
                yield _filter(f"{at_field(field)} != true", meaning, matches, Reason.VALUE_RULED_OUT, field)


def _filter(test: str, meaning: str, matches: frozenset[int], reason: Reason, field: Location) -> Filter:
    return Filter(test, meaning, matches, Score(reason), Basis(labels=(argument_path(field),)))


def _those(values: list[Json], passes: Callable[[Json], Json]) -> frozenset[int]:
    return frozenset(compress(count(), map(passes, values)))


def _is_filled(value: Json) -> bool:
    return value is not MISSING and bool(value)


def _by_presence(table: Table, index: int, hints: Hints) -> Iterator[Filter]:
    """`comments > 0` for "with comments", and `assignee == null` for "unassigned"."""
    for field, values in table.columns.items():
        if all(values) and MISSING not in values:
            continue
        if not (filled := _those(values, _is_filled)):
            continue
        has, at, label = index in filled, at_field(field), argument_path(field)
        sample, blanks = values[min(filled)], [value for value in values if not _is_filled(value)]
        if isinstance(sample, list) or {} in blanks:
            tests = [f"{at}[*]" if has else f"!{at}[*]"]
        elif sample is True:
            tests = [f"{at} {'==' if has else '!='} true"]
        elif is_number(sample) and all(map(is_number, blanks)):
            tests = [f"{at} > 0" if has else f"{at} == 0"]
        else:
            tests = list(dict.fromkeys(_blank_test(at, blank, has=has) for blank in blanks))
        reason = Reason.PRESENCE_ASKED if names_field(hints, field) else Reason.UNMENTIONED
        matches = filled if has else frozenset(range(len(values))) - filled
        found = _filter(
            (" && " if has else " || ").join(tests), f"{'with' if has else 'without'} {label}", matches, reason, field
        )
        yield found._replace(disjunction=not has and len(tests) > 1)


def _blank_test(at: str, blank: Json, *, has: bool) -> str:
    if blank is MISSING:
        return at if has else f"!{at}"
    return f"{at} {'!=' if has else '=='} {dump_json(blank)}"


def _by_absent_value(table: Table, index: int, hints: Hints) -> Iterator[Filter]:
    """Filters on a label or a value that the request rules out: "not labelled wontfix", "except Sam's"."""
    everything = frozenset(range(len(table.items)))

    def is_denied(value: str) -> bool:
        return hints.asked.names(value) and hints.asked.say(_DENIED + re.escape(value.lower()))

    for (field, inner, value), holders in table.member_holders.items():
        if index not in holders and hints.asked.names(value):
            test = f"!{at_field(field)}[?{at_field(inner)} == {quoted(value)}]"
            reason = Reason.VALUE_RULED_OUT if is_denied(value) else Reason.VALUE_SAID
            meaning = f"without {brief(value, 40)} in its {argument_path(field)}"
            yield _filter(test, meaning, everything - holders, reason, field)
    for (field, _), holders in table.holders.items() if hints.asked.say(_DENIED + r"\w+") else ():
        value = table.rows[min(holders)][field]
        if index not in holders and isinstance(value, str) and 1 < len(value) <= 60 and is_denied(value):
            meaning = f"whose {argument_path(field) or 'text'} is not {brief(value, 40)}"
            yield _filter(
                f"{at_field(field)} != {quoted(value)}", meaning, everything - holders, Reason.VALUE_RULED_OUT, field
            )


def _by_age(table: Table, field: Location, value: str, hints: Hints) -> Iterator[Filter]:
    """`updated_at < {{today-30d}}` for "not updated in 30 days"."""
    values = [row.get(field) for row in table.rows]
    named = Reason.AGE_OF_NAMED_FIELD if names_field(hints, field, loosely=False) else None
    reason = named or (Reason.AGE_OF_MEANT_FIELD if names_field(hints, field) else Reason.AGE_ASKED)
    for hole, cutoff in hints.cutoffs.items():
        is_older = value < cutoff
        matches = frozenset(at for at, one in enumerate(values) if isinstance(one, str) and (one < cutoff) == is_older)
        meaning = f"whose {argument_path(field)} is {'before' if is_older else 'not before'} {hole}"
        yield _filter(f"{at_field(field)} {'<' if is_older else '>='} {hole}", meaning, matches, reason, field)


def _by_spelt_bound(table: Table, field: Location, value: str, hints: Hints) -> Iterator[Filter]:
    """A bound on numbers that come as text, as a database's sums and a table's cells do."""
    numbers = [as_number(row.get(field)) for row in table.rows]
    named = names_field(hints, field)
    bounds = [*asked_bounds(hints), *([(">", "over", lambda one, other: one > other, 0)] if named else [])]
    for sign, word, passes, bound in bounds:
        if passes(as_number(value), bound):
            matches = frozenset(at for at, one in enumerate(numbers) if is_number(one) and passes(one, bound))
            reason = (
                Reason.BOUND_OF_NAMED_FIELD if named and bound else Reason.PRESENCE_ASKED if named else Reason.BOUND
            )
            meaning = f"whose {argument_path(field)} is {word} {bound}"
            yield _filter(f"{at_field(field)} {sign} {bound}", meaning, matches, reason, field)


def _by_text(table: Table, field: Location, index: int, hints: Hints) -> Iterator[Filter]:
    """Filters on words of the request that some items' text has, in either case."""
    texts = [value.lower() if isinstance(value := row.get(field), str) else "" for row in table.rows]
    for part, is_set_off in hints.parts:
        holders = _those(texts, lambda text: part in text)  # noqa: B023
        has = index in holders
        if not 0 < len(holders) < len(texts) or not (has or hints.asked.say(_DENIED + re.escape(part.lstrip("[(.@#")))):
            continue
        starts = hints.asked.say(r"start\w*|begin\w*|prefix\w*") and all(texts[at].startswith(part) for at in holders)
        ends = hints.asked.say(r"ends?|ending|suffix") and all(texts[at].endswith(part) for at in holders)
        pattern = _either_case(part, [str(table.rows[at][field]) for at in holders])
        function, pattern = (
            ("match", f"{pattern}.*" if starts else f".*{pattern}") if starts or ends else ("search", pattern)
        )
        verb = "starts with" if starts else "ends with" if ends else "has"
        meaning = f"whose {argument_path(field) or 'text'} {verb if has else 'lacks'} {brief(part, 40)}"
        spoken = is_set_off or hints.asked.say(r"mention\w*|contain\w*|about|says?|saying") or starts or ends
        reason = Reason.TEXT_ASKED if spoken or names_field(hints, field) else Reason.WORD_IN_TEXT
        matches = holders if has else frozenset(range(len(texts))) - holders
        yield _filter(
            f"{'' if has else '!'}{function}({at_field(field)}, {quoted(pattern)})", meaning, matches, reason, field
        )


def _by_extension(table: Table, field: Location, value: str, hints: Hints) -> Iterator[Filter]:
    if ending := re.search(r"\w\.([A-Za-z]\w{0,4})\Z", value):
        extension, texts = ending[1], [row.get(field) for row in table.rows]
        matches = _those(texts, lambda text: isinstance(text, str) and text.endswith(f".{extension}"))
        is_asked = hints.asked.say(_FILE_TYPES.get(extension, extension) + "s?")
        reason = Reason.TEXT_ASKED if is_asked else Reason.STATE_DIFFERS
        if len(matches) < len(texts):
            yield _filter(
                f'match({at_field(field)}, ".*[.]{extension}")', f"that ends in .{extension}", matches, reason, field
            )


def _either_case(part: str, texts: list[str]) -> str:
    """An I-Regexp, which has no flags. The first letter may have either case, and so may those that the texts vary."""
    spellings = {found[0] for text in texts for found in re.finditer(re.escape(part), text, re.IGNORECASE)} or {part}
    pattern = ""
    for at, letter in enumerate(part):
        cases = {spelling[at] for spelling in spellings if len(spelling) == len(part)} or {letter}
        if (
            letter.isalpha()
            and letter.isascii()
            and (len(cases) > 1 or (at == 0 and letter in cases) or part not in spellings)
        ):
            pattern += f"[{letter.upper()}{letter}]"
        else:
            pattern += "[$]" if letter == "$" else re.sub(r"[\\^.*+?()\[\]{}|]", r"\\\g<0>", letter)
    return pattern
