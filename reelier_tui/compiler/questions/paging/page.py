"""One recorded read, seen as a page of a list."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reelier_tui.base.values import MISSING, Json, dump_json, leaves
from reelier_tui.compiler.analysis.heuristics import key_words, nouns, singular
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.analysis.value_index import inner_view, views_of
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, fields_outside_lists, listings
from reelier_tui.compiler.questions.paging.parameters import Parameter, Role, is_sql, page_size, parameters
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.skill.model import Step
from reelier_tui.skill.paging.signs import Signs, signs_of
from reelier_tui.skill.paths import path_text
from reelier_tui.transcripts.recording import Call

_LISTS = word_set("list search find query history recent all")
_ASIDES = word_set("errors warnings columns fields links included")
_WRAPPERS = word_set("json structured body data item result value record row entry node edge hit match element content")
_OWN_KEYS = frozenset(("id", "uuid", "number", "sha", "key", "name", "title"))
_ENTRY = re.compile(r"(?m)^(?:[-*•] |[0-9]+[.)] |#[0-9]+|#{2,4} |[A-Z][A-Z0-9]+-[0-9]+|[A-Z][A-Za-z ]{0,20}: )")


@dataclass(frozen=True, eq=False)
class Page:
    step: Step
    call: Call
    task: int
    listing: Listing | None
    """The list that it is a page of. None if it holds none, as a text that says "No results" does."""
    items: list[Json]
    path: str = ""
    """The path of the list, for an assertion."""

    @property
    def whole_path(self) -> str:
        """The path of the list as the server sent it, of which a jq program may have kept a part. It may be unknown."""
        return printed.list_path if (printed := self.call.result.printed) else self.path

    @cached_property
    def parameters(self) -> list[Parameter]:
        return parameters(self.call.args)

    @cached_property
    def values(self) -> dict[Parameter, Json]:
        return {one: one.value(self.call.args) for one in self.parameters}

    @cached_property
    def fields(self) -> list[tuple[str, Json]]:
        """The values around its list, each with its path."""
        views = views_of(self.call)
        views += filter(None, [inner_view(root, value) for root, value in views if isinstance(value, str)])
        return [
            (path_text(root, at), leaf)
            for root, value in views
            for at, leaf in fields_outside_lists(value)
            if isinstance(leaf, str | int)
        ]

    @cached_property
    def size(self) -> int | None:
        """The most items that the recorded call asked for."""
        return page_size(self.call.args, self._noun)

    @cached_property
    def limit(self) -> int | None:
        """The most that the step asks for now, since its arguments may have been edited."""
        return page_size(self.step.args, self._noun) or self.size

    @property
    def _noun(self) -> str:
        return self.listing.noun.rpartition("_")[2] if self.listing else ""

    @cached_property
    def signs(self) -> Signs:
        return signs_of(self.call.result, self.items)

    @cached_property
    def kind(self) -> Hashable:
        """What it shares with the same read of another item, such as the same list of another repository."""
        paging = [one for one in self.parameters if one.role in (Role.PAGE, Role.OFFSET, Role.CURSOR)]
        args = self.call.args
        for one in paging:
            args = one.removed(args)
        if is_sql(args):
            return self.step.server, self.step.tool, re.sub(r"'[^']*'|[0-9]+", "", dump_json(args))
        address = str(args.get("url", "")).partition("?")[0]
        keys = frozenset((one.location, one.key) for one in parameters(args))
        return self.step.server, self.step.tool, "".join(address.split("/")[2:3]), address.count("/"), self.about, keys

    @property
    def about(self) -> str:
        return subject(self.step)

    @cached_property
    def may_be_paged(self) -> bool:
        """Whether its list could be one page of more. A query without LIMIT is whole, and so is a record's field."""
        is_counted = (printed := self.call.result.printed) is not None and printed.program.endswith("length")
        if not (self.listing or is_counted) or not self.whole_path:
            return False
        if is_sql(self.call.args):
            return self.size is not None
        signs = self.signs
        if signs.more or signs.next_page or signs.next_cursor:
            return True
        key = key_words(self.whole_path.partition("|")[0].rpartition(".")[2])
        is_subject = not set(key).isdisjoint(nouns(self.about))
        if self.size or any(one.role in (Role.PAGE, Role.OFFSET) for one in self.parameters):
            return is_subject or not self._is_a_field
        if self._is_a_field or not is_listing(self.step):
            return False
        has_verb = not _LISTS.isdisjoint(split_words(self.about))
        if self.is_text:
            return has_verb
        are_records = bool(self.call.result.printed) or all(isinstance(item, dict) for item in self.items[:3])
        return are_records and (has_verb or is_subject or _WRAPPERS.issuperset(key))

    @property
    def is_text(self) -> bool:
        """Whether its items are lines of a text."""
        return bool(self.listing and " match /" in self.listing.expression)

    @property
    def _is_a_field(self) -> bool:
        root, *keys = self.path.split(".")
        value = {"json": self.call.result.json, "structured": self.call.result.structured}.get(root)
        for key in keys:
            if not isinstance(value, dict):
                break
            if not _OWN_KEYS.isdisjoint(value):
                return True
            value = value.get(key)
        return False


def is_listing(step: Step) -> bool:
    """Whether the name of a tool or an address says that it gives many things."""
    words = split_words(subject(step))
    plurals = {singular(word) for word in words if singular(word) != word}
    return step.is_http or not _LISTS.isdisjoint(words) or not plurals.isdisjoint(nouns(subject(step)))


def page_of(context: Context, step: Step) -> Page:
    """A step's first recorded call. For a step with `each`, it is the call that gave the most items."""
    calls = [context.evidence.recorded[position] for position in context.positions[step.n]]
    lists = [one for one in listings(context, step.n) if one.expression.count("[*]") == 1]
    lists = [one for one in lists if one.expression.removesuffix("[*]").rpartition(".")[2] not in _ASIDES]
    if lists:
        listing, path = lists[0], lists[0].expression.removeprefix("all ").removesuffix("[*]")
    elif found := _in_text(context, step, max((one.call for one in calls), key=lambda c: len(c.result.body or ""))):
        listing, path = found
    else:
        return Page(step, calls[0].call, calls[0].task, None, [])
    counted = [(items_of(context, listing, one.call) or [], one) for one in calls]
    items, recorded = max(counted, key=lambda pair: len(pair[0]))
    return Page(step, recorded.call, recorded.task, listing, items, path)


def items_of(context: Context, listing: Listing, call: Call) -> list[Json] | None:
    """The items that a call gave of a list. None if it does not hold that list."""
    found = context.evaluate(listing.expression, call.result)
    return None if found is MISSING else list(found)


def _in_text(context: Context, step: Step, call: Call) -> tuple[Listing, str] | None:
    """A text's entries, where each begins a line in the same way."""
    text = call.result.body or ""
    is_prose = call.result.json is MISSING or any(leaf == text for _, leaf in leaves(call.result.structured))
    if not (is_prose and is_listing(step)) or (step.is_http and text.lstrip().startswith("<")):
        return None
    starts = Counter(map(_entry_pattern, _ENTRY.findall(text[:200_000])))
    # The first kind of line that repeats heads an entry. Those after it are its details.
    repeated = [start for start, count in starts.items() if count > 1 or (len(starts) == 1 and ":" not in start)]
    # A list that comes late is a note under the answer.
    if not repeated or not re.search(f"(?m)^{repeated[0]}", "\n".join(text.lstrip().split("\n", 4)[:4])):
        return None
    expression = f"all body match /^({repeated[0]}.*)$/m"
    items = context.evaluate(expression, call.result)
    if items is MISSING or len(set(items)) < len(items):
        return None
    noun = "_".join(nouns(subject(step))[-2:]) or "item"
    return Listing(step.n, expression, items, noun, step.each is not None), f"""body|jq('scan("(?m)^{repeated[0]}")')"""


@lru_cache(maxsize=256)
def _entry_pattern(start: str) -> str:
    if re.match(r"[A-Z][A-Z0-9]+-[0-9]", start):
        return "[A-Z][A-Z0-9]+-[0-9]+"
    return re.sub(r"[0-9]+", "[0-9]+", re.sub(r"[*.)]", r"[\g<0>]", start))
