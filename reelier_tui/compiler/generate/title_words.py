"""Which words may stand in a step's title: those that tell it from its like, and that are still true tomorrow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reelier_tui.base.values import Json, Location, as_text, leaves
from reelier_tui.compiler.analysis import heuristics
from reelier_tui.compiler.analysis.heuristics import FILLER, key_words
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.safety.effects import judge
from reelier_tui.safety.words import word_set
from reelier_tui.skill.model import Effect
from reelier_tui.transcripts.recording import Call

_SYNTAX = word_set("""
    const let var function return await async import def print len echo true false null undefined none else for while
    try catch typeof document window console log json stringify parse string length map filter select where limit order
    group join count http https www com localhost redacted tmp usr bin dev head tail grep queryselector queryselectorall
    textcontent innertext foreach array object promise settimeout slice push trim
""")
_PRIVATE_KEYS = word_set("text value body content message comment password header")
"""Arguments that hold what was typed or posted. Titles are shown on shared receipts, where arguments are not."""
_DESCRIBING_KEYS = word_set("element intent")
_ONE_OF_MANY = re.compile(r"(?i)\b(?:first|1st|next|page (?:one|\d+))\b|\bstart(?:ing)? with\b")
_READ = 20_000
"""How many characters of a text are looked at."""
_ITEM_WORDS = 4
"""The most words in a value that names an item. A longer one is code, a query or prose."""
_TELLING = 3


def words_in(text: str) -> list[str]:
    return heuristics.words_in(text[:_READ].lower())


class TitleWords:
    """The words of a recording's calls, each of which is known by its position."""

    def __init__(self, calls: Sequence[Call], prompts: Sequence[str]) -> None:
        self._calls = calls
        self._asked = {word for prompt in prompts for word in words_in(prompt)}
        self._learned: list[set[str]] = []
        """For each call, the words of its arguments that the agent first saw in a result."""
        known, seen = set(self._asked), set[str]()
        runs: defaultdict[object, list[int]] = defaultdict(list)
        sent = [{word for _, leaf in leaves(call.args) for word in words_in(as_text(leaf))} for call in calls]
        ever_sent = set[str]().union(*sent)
        for at, (call, used) in enumerate(zip(calls, sent, strict=True)):
            self._learned.append((used & seen) - known - set(key_words(call.tool)))
            known |= used - seen
            seen |= ever_sent.intersection(words_in(call.result.body or as_text(call.result.structured)))
            runs[call.server, call.tool].append(at)
        self._varying = {run[0]: _varying(calls[run[0]].args, calls[run[1]].args) for run in runs.values() if run[1:]}
        """For the first call of each tool, the words that its second has replaced. A loop or pages may fold the two."""

    def passing(self, at: int) -> set[str]:
        """The words of a call's arguments that another day, page or item would replace."""
        items = (words for place, words in _texts(self._calls[at].args) if _is_item(place, words))
        learned = {word for words in items if self._learned[at].issuperset(words) for word in words}
        return (learned | (self._varying.get(at) or set())) - FILLER

    def stays_true(self, title: str, at: int) -> bool:
        """Whether a title holds no number, item or page of that one day."""
        values = {as_text(leaf) for _, leaf in leaves(self._calls[at].args)}
        numbers = re.findall(r"(?<![\w-])[\w-]*\d[\w-]*", title)
        if any(one in values or (one[0].isdigit() and not self._asked.issuperset(words_in(one))) for one in numbers):
            return False
        is_one_of_many = self._varying.get(at) is not None and _ONE_OF_MANY.search(title)
        return not is_one_of_many and self.passing(at).isdisjoint(words_in(title))

    def telling(self, group: Sequence[int]) -> dict[int, str]:
        """For each of several calls with one title, the few words of its arguments that the others have least."""
        own = {at: list(dict.fromkeys(self._steady(at))) for at in group}
        counts = Counter(word for at in group for word in {w for _, ws in _texts(self._calls[at].args) for w in ws})
        found = {}
        for at, words in own.items():
            rarest = sorted((word for word in words if counts[word] < len(group)), key=counts.__getitem__)[:_TELLING]
            found[at] = " ".join(word for word in words if word in rarest)
        return found

    def _steady(self, at: int) -> Iterator[str]:
        call = self._calls[at]
        judgement = judge(call.tool, call.args)
        posts = judgement.effect is not Effect.READ and not judgement.unknown
        texts = [(key_words(key_of(place)), place, leaf) for place, leaf in leaves(call.args) if isinstance(leaf, str)]
        described = [text for text in texts if not _DESCRIBING_KEYS.isdisjoint(text[0][-1:])]
        unfit = FILLER | _SYNTAX | (self._varying.get(at) or set()) | (set() if described else self._learned[at])
        for key, place, text in described or texts:
            is_prose = posts and not described and len(words_in(text)) > _ITEM_WORDS
            is_code = not posts and re.search(r"\w\.\w+\(", text)
            if is_code or (not is_prose and _PRIVATE_KEYS.isdisjoint((*key[-1:], *key_words(str(place[0]))))):
                # A part of an id is no word.
                plain = (token for token in re.findall(r"[\w-]+", text[:2000]) if not re.search(r"\d", token))
                yield from (w for token in plain for w in words_in(token) if 2 < len(w) <= 16 and w not in unfit)


def _texts(args: dict[str, Json]) -> Iterator[tuple[Location, list[str]]]:
    return ((place, words_in(as_text(leaf))) for place, leaf in leaves(args))


def _is_item(place: Location, words: Sequence[str]) -> bool:
    return len(words) <= _ITEM_WORDS and _DESCRIBING_KEYS.isdisjoint(key_words(key_of(place))[-1:])


def _varying(first: dict[str, Json], second: dict[str, Json]) -> set[str] | None:
    """The words of the first call that the second replaces. None if they differ by more than an item or a page."""
    ours, theirs = dict(_texts(first)), dict(_texts(second))
    found: set[str] = set()
    for place, words in ours.items():
        gone = set(words) - set(theirs.get(place, ()))
        is_other_address = place == ("url",) and len(gone) * 2 > len(words)
        if len(gone) > _ITEM_WORDS * 2 or is_other_address:
            return None
        if _DESCRIBING_KEYS.isdisjoint(key_words(key_of(place))[-1:]):
            found |= gone
    return found if ours != theirs else None
