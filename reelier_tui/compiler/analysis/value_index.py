"""An index of where a recording's results hold the values that its calls use, built in one pass."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.heuristics import (
    is_distinctive,
    is_id_key,
    is_option_key,
    is_small_number,
    key_words,
    words_in,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.skill.language.filters.parsing import embedded_json
from reelier_tui.skill.language.filters.rows.find import ROWS
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind

SERIES = "body|jsonl"

_HASH = 40
_CROWDED = 4
"""A word that more values than this have does not tell them apart."""
_FEW_VALUES = 24
"""Up to so many values are looked for one by one, which costs less than splitting a text into its words."""
_LONGEST_TABLE = 2_000_000
_LIKE_A_TABLE = re.compile(r"(?m)^\W{0,3}\w[^\n]{0,80}?(?:\||\t|\w,\w|\w;\w|\",\")[^\n]*\n\S|^\s*\[\s*\{'")
_PLACES_A_RESULT = 8
_RESULTS_A_VALUE = 6
TEXT_WRAPPERS = (("content",), ("result",), ("text",), ("output",))
_HEADERS = ("location", "link", "etag", "content-location", "operation-location")


class View(NamedTuple):
    """A part of a result that paths can start from."""

    root: str
    value: Json


class Occurrence(NamedTuple):
    """One place in a result that holds a wanted value."""

    position: int
    """Which call's result, counting the calls of the evidence from 0."""
    view: View
    location: Location
    leaf: Json
    span: tuple[int, int] | None
    """Where the value stands in a longer text. None if the leaf is the value."""

    @property
    def path(self) -> str:
        return path_text(self.view.root, self.location)

    @property
    def key(self) -> str:
        return key_of(self.location)

    @property
    def in_list(self) -> bool:
        return int in map(type, self.location)


def inner_json(text: str) -> Json:
    """The JSON object or list that makes up most of a text, or MISSING. A `[1]` in a sentence does not count."""
    if '{"' not in text and "{\n" not in text and '["' not in text and "{ " not in text and text[:1] != "[":
        return MISSING
    # Of one object after another, none is the substance.
    if text.startswith("{") and "}\n{" in text:
        return MISSING
    value = embedded_json(text)
    return value if isinstance(value, dict | list) and (value or text.strip() in ("[]", "{}")) else MISSING


def inner_view(path: str, text: str) -> View | None:
    """What a text holds as data: JSON, or the rows of a table."""
    if (value := inner_json(text)) is not MISSING:
        return View(f"{path}|json", value)
    if len(text) > _LONGEST_TABLE or not _LIKE_A_TABLE.search(text[:2000]):
        return None
    try:
        rows = ROWS.build(())(text)
    except ReelierError:
        return None
    # A table within a document is not what the call is about.
    is_all = len(rows) * 3 + 8 >= text.count("\n") and all(isinstance(row, dict) for row in rows)
    return View(f"{path}|rows", rows) if is_all else None


def _is_series(result: Result) -> bool:
    return len(result.documents) > 1 and all(isinstance(item, dict) for item in result.documents)


def main_view(result: Result) -> View | None:
    return next(views(result), None)


def views_of(call: Call) -> list[View]:
    """The views of a call's result. A single item from a tool that lists is treated as a list of one."""
    found = list(views(call.result))
    lists = call.kind is Kind.MCP and not {"list", "search"}.isdisjoint(key_words(call.tool)[:2])
    if lists and found and found[0].root == "json" and isinstance(item := found[0].value, dict) and "id" in item:
        wraps = any(isinstance(part, list) and part and isinstance(part[0], dict) for part in item.values())
        found[0] = found[0] if wraps or call.result.structured == item else View(SERIES, [item])
    return found


def views(result: Result) -> Iterator[View]:
    """The parts of a result that the recording holds exactly, the most direct first."""
    if result.printed and result.printed.outputs is not None:
        yield View(result.printed.path, result.printed.value)
    parsed = result.json is not MISSING and result.json is not result.structured
    # A server that wraps its list sends no text for an empty one, and may send a block for each item.
    is_wrapped = isinstance(result.json, list) and result.structured == {"result": result.json}
    parsed = parsed and not is_wrapped and result.structured != {"result": [result.json]}
    if parsed:
        yield View("json", result.json)
    if result.structured is not None and not (parsed and result.structured == result.json):
        yield View("structured", result.structured)
    if result.body and not parsed:
        yield View(SERIES, result.documents) if _is_series(result) else View("body", result.body)
    for name, blocks in result.attached.items():
        yield View(name, blocks)
    for name, value in result.headers.items():
        if name in _HEADERS or (name.startswith("x-") and re.search(r"next|cursor|(?<!request)-id$", name)):
            yield View(f"header.{name}", value)


class Finder:
    """Looks for many values in a text at once, by the rarest word of each."""

    def __init__(self, wanted: Iterable[str]) -> None:
        words = {text: frozenset(words_in(text)) for text in sorted(set(wanted))}
        counts = Counter(word for own in words.values() for word in own)
        self.wanted = words
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        self._by_pair: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        """Phrases whose words are all in many others, by their first two words."""
        self._abbreviations: defaultdict[str, list[str]] = defaultdict(list)
        for text, own in words.items():
            rarest = min(own, key=lambda word: (counts[word], -len(word), word), default=None)
            if rarest and len(own) > 1 and counts[rarest] > _CROWDED:
                self._by_pair[next(pairwise(words_in(text)))].append(text)
            elif rarest:
                self._by_word[rarest].append(text)
            if re.fullmatch(r"[0-9a-f]{7,16}", text):
                self._abbreviations[text[:7]].append(text)

    def within(self, text: str, only: Container[str] | None = None) -> Iterator[tuple[str, int]]:
        """Each wanted value that stands by itself in the text, with where it starts. `only` narrows the values."""
        listed = words_in(text)
        words = dict.fromkeys(listed)
        for value in self._candidates(listed, words):
            if (only is None or value in only) and words.keys() >= self.wanted[value] and value in text:
                yield from ((value, start) for start in _standing_alone(value, text))
        for word in self._hashes(words):
            short = (value for value in self._abbreviations.get(word[:7], ()) if only is None or value in only)
            yield from ((value, text.index(word)) for value in short if word.startswith(value))

    def possible(self, text: str) -> set[str]:
        """The values that `within` may find in the text or in a line of it, judged by its words alone."""
        listed = words_in(text)
        words = set(listed)
        short = {value for word in self._hashes(words) for value in self._abbreviations.get(word[:7], ())}
        return {value for value in self._candidates(listed, words) if self.wanted[value] <= words} | short

    def _candidates(self, listed: list[str], words: Iterable[str]) -> list[str]:
        found = [value for word in filter(self._by_word.__contains__, words) for value in self._by_word[word]]
        pairs = dict.fromkeys(filter(self._by_pair.__contains__, pairwise(listed))) if self._by_pair else {}
        return found + [value for pair in pairs for value in self._by_pair[pair]]

    def _hashes(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if len(word) == _HASH] if self._abbreviations else []

    def among(self, value: Json) -> set[str]:
        texts = [as_text(leaf) for _, leaf in leaves(value)]
        return {found for found, _ in self.within("\n".join(texts))}


@lru_cache(maxsize=1024)
def _edges(value: str, is_csv: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The patterns of what goes on after a value, and of what came before it, where it is a part of another."""
    # An id may be a segment of a URL or a file's stem. A word or a path that goes on is another word or path.
    atom = is_distinctive(value) and "/" not in value
    goes_on = r"\w|[-.:,]\d" if atom or value.isdigit() else r"\w|[-./@]\w"
    came_before = r"(?:[^\W_]|\d[-.:,])\Z" if atom else r"(?:\w|\w[-.@]|\d[:,])\Z"
    # A comma goes on only in a number such as 12,500, and never in a CSV.
    if not value.isdigit() or is_csv:
        goes_on, came_before = goes_on.replace(":,", ":"), came_before.replace(":,", ":")
    return re.compile(goes_on), re.compile(came_before)


def _standing_alone(value: str, text: str) -> Iterator[int]:
    goes_on, came_before = _edges(value, "," in text[: max(0, text.find("\n"))])
    start, found = text.find(value), 0
    while start >= 0 and found < _PLACES_A_RESULT:
        end = start + len(value)
        if not goes_on.match(text, end, end + 2) and not came_before.search(text, max(0, start - 2), start):
            found += 1
            yield start
        start = text.find(value, end)


class ValueIndex:
    """The occurrences of each wanted value, by call."""

    def __init__(self, finder: Finder, calls: Sequence[Call]) -> None:
        self._finder = finder
        self._places: defaultdict[str, list[list[Occurrence]]] = defaultdict(list)
        for position, call in enumerate(calls):
            here: dict[str, list[Occurrence]] = {}
            for view in views_of(call):
                # Text and structured content mostly say the same, and once is enough.
                known = set(here)
                for text, occurrence in self._scan(position, view):
                    if text not in known:
                        here.setdefault(text, []).append(occurrence)
            for text, found in here.items():
                found.sort(key=lambda seen: (seen.span is not None, seen.in_list, not is_id_key(seen.key)))
                self._places[text].append(found[:_PLACES_A_RESULT])

    def before(self, text: str, position: int) -> list[Occurrence]:
        """The value's occurrences before a position, the latest first. Only the first and last few results count."""
        places = self._places.get(text, [])
        end = bisect_left(places, position, key=lambda found: found[0].position)
        recent = max(0, end - _RESULTS_A_VALUE)
        return [seen for found in reversed(places[: min(2, recent)] + places[recent:end]) for seen in found]

    def _scan(self, position: int, view: View) -> Iterator[tuple[str, Occurrence]]:
        scalars = [pair for pair in leaves(view.value) if pair[1] is not None and not isinstance(pair[1], bool)]
        parts = _Parts(self._finder, "\n".join([leaf for _, leaf in scalars if isinstance(leaf, str)]))
        for location, leaf in scalars:
            text = leaf if isinstance(leaf, str) else str(leaf)
            if text in self._finder.wanted and not _is_measure(text, location):
                # A text that is only the value is a list of one: tomorrow it may have more lines.
                is_text = leaf is text and "\n" not in text and (view.root == "body" or location in TEXT_WRAPPERS)
                yield text, Occurrence(position, view, location, leaf, (0, len(text)) if is_text else None)
            if not isinstance(leaf, str):
                continue
            as_data: Container[str] = ()
            if "\n" in leaf or "[" in leaf or "{" in leaf or "%" in leaf:
                as_data = yield from self._decoded(position, view, location, leaf)
            for found, start in parts.within(leaf, location, as_data):
                yield found, Occurrence(position, view, location, leaf, (start, start + len(found)))

    def _decoded(
        self, position: int, view: View, location: Location, leaf: str
    ) -> Generator[tuple[str, Occurrence], None, set[str]]:
        """The occurrences in what a text holds as data, or percent-encoded. Returns the values found inside it."""
        inner: list[tuple[str, Occurrence]] = []
        may_hold_data = len(leaf) > 5 and not any(isinstance(part, int) for part in location[1:-2])
        is_structured = may_hold_data and ("\n" in leaf or "[" in leaf or "{" in leaf)
        if is_structured and (data := inner_view(path_text(view.root, location), leaf)):
            inner = list(self._scan(position, data))
        if _is_encoded(leaf) and unquote(leaf) in self._finder.wanted:
            yield unquote(leaf), Occurrence(position, view, location, leaf, None)
        elif not inner and _is_encoded(leaf) and not any(isinstance(part, int) for part in location):
            plain = View(f"{path_text(view.root, location)}|urldecode", unquote(leaf))
            inner = [(found, seen) for found, seen in self._scan(position, plain) if found not in leaf]
        yield from inner
        return {found for found, _ in inner}


class _Parts:
    """Finds values inside the texts of one view, and stops looking for each once the index would keep no more."""

    def __init__(self, finder: Finder, all_texts: str) -> None:
        self._finder, self._possible = finder, finder.possible(all_texts)
        self._room: dict[tuple[bool, bool], dict[str, int]] = {}
        """By the rank of a place, how many more occurrences of each value could be kept."""

    def within(self, leaf: str, location: Location, excepted: Container[str]) -> Sequence[tuple[str, int]]:
        if len(self._possible) <= _FEW_VALUES and not any(map(leaf.__contains__, self._possible)):
            return ()
        rank = int in map(type, location), is_id_key(key_of(location))
        if (room := self._room.get(rank)) is None:
            room = self._room[rank] = dict.fromkeys(self._possible, _PLACES_A_RESULT)
        if len(room) <= _FEW_VALUES and not any(map(leaf.__contains__, room)):
            return ()
        found = [pair for pair in self._finder.within(leaf, room) if pair[0] != leaf and pair[0] not in excepted]
        for value, _ in found:
            if (left := room.pop(value, 0)) > 1:
                room[value] = left - 1
        return found


def _is_encoded(text: str) -> bool:
    return "%" in text and len(text) < 4000 and " " not in text and unquote(text) != text


def _is_measure(text: str, location: Location) -> bool:
    key = key_of(location)
    return is_small_number(text) and is_option_key(key) and "next" not in key.lower() and location[-1:] == (key,)
