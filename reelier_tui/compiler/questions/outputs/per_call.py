"""Explains the reported rows of a loop as the first, latest or greatest of each call, among those that pass a test."""

import re
from collections.abc import Iterator

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.heuristics import is_id_key
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NEWEST, OLDEST
from reelier_tui.compiler.extractors.item_tests import names_field, ruled_out_flags
from reelier_tui.compiler.extractors.jsonpath_filters import SEARCHED, at_field, filters
from reelier_tui.compiler.extractors.scoring import Reason
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.outputs.columns import Asking
from reelier_tui.compiler.questions.outputs.report import amount
from reelier_tui.compiler.questions.outputs.rows import Rows
from reelier_tui.skill.language.parser import Syntax

_ALSO_JQ = re.compile(r'@((?:\.\w+)+ [=!]= (?:true|false|null|\d+|"[\w .-]+"))')
_MOST_TRIED = 6


def top_of_each_call(context: Context, listing: Listing, taken: frozenset[int], asking: Asking) -> Rows | None:
    calls = context.results[listing.step]
    if not listing.nested or len(taken) > len(calls) or len(listing.items) > SEARCHED:
        return None
    table, hints = context.table(listing.items), asking.hints
    asked = (test for test in filters(table, min(taken), None, hints) if test.score.reason is Reason.VALUE_ASKED)
    tests = (_ALSO_JQ.fullmatch(one.test) for one in (*ruled_out_flags(table, hints), *asked) if taken <= one.matches)
    test = " and ".join(dict.fromkeys(found[1] for found in tests if found))
    lists = [context.evaluate(listing.expression, *pages) for pages in calls]
    scope, wanted = context.scope_after(0).with_values({"_lists": lists}), [listing.items[at] for at in sorted(taken)]
    for choice in list(_choices(wanted[0], asking))[:_MOST_TRIED]:
        selector = f"|jq('.[] | {f'map(select({test})) | ' * bool(test)}{choice} | values')"
        try:
            if scope.collected(Syntax().reference(f"_lists{selector}")) == wanted:
                return Rows(selector, items=tuple(wanted), is_per_call=True)
        except ReelierError:
            continue
    return None


def _choices(row: Json, asking: Asking) -> Iterator[str]:
    """The jq programs for one row of a list that the request's words may mean, the likeliest first."""
    hints, fields = asking.hints, row if isinstance(row, dict) else {}
    keys = [key for key in fields if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) and not is_id_key(key)]
    keys.sort(key=lambda key: (not names_field(hints, (key,), loosely=False), not re.match("publish|creat|start", key)))
    for key in keys:
        value, path = fields[key], at_field((key,))[1:]
        if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
            cues, by = (NEWEST, OLDEST), path
        elif amount(value) is not None and names_field(hints, (key,)):
            cues, by = (MOST, LEAST), f"{path} | tonumber"
        else:
            continue
        for way, cue in zip(("max", "min"), cues, strict=True):
            if hints.asked.say(cue):
                yield f"map(select({path} != null)) | {way}_by({by})"
    if hints.asked.say(f"first|top|{NEWEST}|{OLDEST}"):
        yield from (".[0]", ".[-1]")
