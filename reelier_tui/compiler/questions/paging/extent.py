"""How much of a list the job needs, judged by the request and by what the later steps took."""

import re
from enum import Enum, auto

from reelier_tui.base.values import Json, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, nouns, stems, synonyms, table_queried
from reelier_tui.compiler.extractors.hints import LEAST, MOST, NUMBER_WORDS, OLDEST
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.paging.last_page import why_cut
from reelier_tui.compiler.questions.paging.page import Page
from reelier_tui.compiler.questions.paging.parameters import is_sql
from reelier_tui.safety.words import split_words

_NUMBER = rf"(?:[0-9]{{1,4}}|{'|'.join(NUMBER_WORDS[1:])}|twenty|fifty|few|couple of)"
_NO_SPAN = r"(?! (?:\S+ )?(?:minute|hour|day|night|week|month|quarter|year|sprint)s?\b)"
_LEADING = (
    rf"(?:latest|newest|most recent|(?:the|my|our) (?:last{_NO_SPAN}|first)|(?:first|last)(?= {_NUMBER}{_NO_SPAN}))"
)
_RANKED = f"(?:{MOST}|{LEAST}|{OLDEST})"
_ALL = r"(?:all|every|each|how many|count|number of|total|sum|entire|complete|full|whole)"
_ALL_PAGES = r"(?:every|all(?: the)?|each|across|last) pages?|all of them|them all|paginat\w+|page through|to the end"
_SOME_PAGES = rf"(?:first|top|only)(?: {_NUMBER})? pages?|pages? (?:1|one)(?! (?:to|through) the)"
_BETWEEN = rf"(?: (?!(?:{_LEADING}|{_RANKED})\b)[\w'/-]+){{0,4}}? "
_ADJECTIVES = r"(?: (?!(?:of|in|for|and|then|list|all)\b)[\w/-]+){0,3}? "
_SORTS = re.compile(r"(?i)\b(?:sort|order)(?:[ _]?(?:by|order|field|key)|ing)?\b")


class Extent(Enum):
    ALL = auto()
    """The request says that it wants all."""
    NAMED = auto()
    """It asks for these things, and sets no bound."""
    UNSAID = auto()
    PART = auto()
    """It wants the first few, a search's best hits, or one that it names."""


def extent(context: Context, page: Page) -> Extent:
    asked = context.words(context.prompt(page.step.n))
    things = _things(page)
    if asked.say(_SOME_PAGES) or _asks_for_size(context, page):
        return Extent.PART
    if asked.say(_ALL_PAGES) or asked.say(rf"{_ALL}{_BETWEEN}{things}"):
        return Extent.ALL
    # A list that the server does not rank must be read whole to find its top.
    leading = f"(?:{_LEADING}|{_RANKED})" if _SORTS.search(as_text(page.call.args)[:4000]) else _LEADING
    taken = _taken(context, page)
    is_lookup = len(taken) == 1 and any(is_name_key(key) and asked.names(text) for key, text in taken[0])
    # The bind of an item that is looked up by name fails by itself if the item is cut off.
    if is_lookup or asked.say(rf"{leading}{_ADJECTIVES}{things}(?!')"):
        return Extent.PART
    is_looped = _is_looped_over(context, page)
    if not _is_ranked_search(page):
        return Extent.NAMED if is_looped or asked.say(things) else Extent.UNSAID
    # A call by hand has no request that could have asked for the best hits alone.
    uses_all = len(taken) == len(page.items) > 1 or (is_looped and not context.prompt(page.step.n))
    asks_for_matches = asked.say(rf"(?:the|my|our|which|any|list|find){_ADJECTIVES}{things}(?<=s)")
    return Extent.NAMED if uses_all or (asks_for_matches and not page.is_text and not why_cut(page)) else Extent.PART


def _is_looped_over(context: Context, page: Page) -> bool:
    skill = context.skill
    sources = (skill.sources[step.n].get(step.each.items) for step in skill.steps if step.each)
    return page.step.n in context.cached("looped over", lambda: set(sources))


def _things(page: Page) -> str:
    """A pattern for the words by which a request may name the list's items."""
    names = [page.listing.noun if page.listing else "", page.about, table_queried(page.call.args)]
    words = {word for name in names for noun in nouns(name) for word in synonyms(noun)}
    # A filter names them too: the "incidents" are the issues with that label.
    filters = [value for key, value in page.call.args.items() if re.match("label|tag|type|kind|categor", key)]
    words.update(stems(as_text(filters)[:100]), ("item", "result", "record", "row", "entry"))
    return "(?:" + "|".join(re.escape(word).removesuffix("y") + "(?:y|ies|e?s)?" for word in sorted(words)) + ")"


def _asks_for_size(context: Context, page: Page) -> bool:
    """Whether the call's limit is a number of things that the request asks for, as in "the top 5"."""
    if page.size is None:
        return False
    number = f"(?:{page.size}|{NUMBER_WORDS[page.size]})" if page.size < len(NUMBER_WORDS) else str(page.size)
    asked = context.words(context.prompt(page.step.n))
    if asked.say(rf"{number}(?: \w+)? (?:per|a|at a|to a) (?:page|time|call|request)|(?:pages?|batches) of {number}"):
        return False
    ranked = f"(?:{_LEADING}|{_RANKED}|up to|at most)"
    number += _NO_SPAN
    bounded = rf"{ranked} {number}|(?<![#.-]){number}(?: [\w-]+){{0,2}} (?:{ranked}|{_things(page)})"
    return page.size == 1 or asked.say(bounded)


def _is_ranked_search(page: Page) -> bool:
    """Whether it searches for free text, and so gives the best hits first. A query with operators is a filter."""
    keys = ("q", "query", "search", "text", "keyword", "keywords", "term", "question")
    texts = [one.value(page.call.args) for one in page.parameters if "".join(split_words(one.key)[-1:]) in keys]
    texts += [leaf for at, leaf in leaves(page.call.args) if "queries" in at]
    is_free = any(isinstance(text, str) and text.strip("* ") and not re.search(r"\w:\S|[=<>~]", text) for text in texts)
    return is_free and not is_sql(page.call.args)


def _taken(context: Context, page: Page) -> list[list[tuple[str, str]]]:
    """The ids and names of each item that a later step uses."""
    used = context.cached("last uses", lambda: _last_uses(context))
    own = {literal.text for literal in context.literals(page.step)}

    def fields(item: Json) -> list[tuple[str, str]]:
        plain = ((key, value) for key, value in item.items() if isinstance(value, str | int))
        return [(key, as_text(value)) for key, value in plain if is_id_key(key) or is_name_key(key)]

    records = [fields(item) for item in page.items if isinstance(item, dict)]
    return [one for one in records if any(used.get(text, 0) > page.step.n and text not in own for _, text in one)]


def _last_uses(context: Context) -> dict[str, int]:
    """For each value among the recorded arguments, the last step that has it."""
    return {
        literal.text: n
        for n, positions in sorted(context.positions.items())
        for position in positions
        for literal in context.recorded_literals(position)
        if literal.whole or literal.key.endswith("_id")
    }
