"""Finds where a text writes one pattern out for several items of a list: a table, bullets, or a run with commas."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise, product
from typing import NamedTuple

from reelier_tui.base.values import Location, as_text
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, key_words, stems
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.table import Table
from reelier_tui.safety.secret_names import MASK

ROW = re.compile(r"[ \t]*(?:\||[-*+•] |\d{1,3}[.)] )")
"""Matches the start of a table's row or of a list's item."""
ORDINAL = re.compile(r"[ \t]*\d{1,3}(?=[.)] )")
DAY = "(day)"
"""Follows the location of a time, and stands for its date."""
_WORD = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r",? and |[,;]\s*| [|/·] ")
_SEEDS = 30
_VARIANTS = 12


class Found(NamedTuple):
    """A place where a text has the value of some items' fields."""

    start: int
    end: int
    holders: Sequence[tuple[int, Location]]


class Pattern(NamedTuple):
    """Fields, and the texts before, between and after them."""

    texts: tuple[str, ...]
    fields: tuple[Location, ...]

    def written(self, cells: Mapping[Location, str]) -> str | None:
        """What it gives for one item. None if the item lacks a field."""
        if not all(field in cells for field in self.fields):
            return None
        parts = (cells[field] + after for field, after in zip(self.fields, self.texts[1:], strict=True))
        return self.texts[0] + "".join(parts)


class Repeat(NamedTuple):
    start: int
    end: int
    pattern: Pattern
    separator: str
    items: tuple[int, ...]
    """The items' indexes, in the order of the text."""
    numbered: bool = False
    """Whether each line starts with its number, which the pattern leaves out."""


class Values:
    """A list's values, indexed by their first two words, so that a text is searched in one pass."""

    def __init__(self, table: Table) -> None:
        self.cells = [{at: "" if one is None else as_text(one) for at, one in row.items()} for row in table.rows]
        for row in self.cells:
            row |= {
                (*at, DAY): text[:10] for at, text in row.items() if at and re.match(r"\d{4}-\d\d-\d\d[T ]\d", text)
            }
        self._holders: defaultdict[str, list[tuple[int, Location]]] = defaultdict(list)
        for index, row in enumerate(self.cells):
            for field, text in row.items():
                if 0 < len(text) <= 300 and MASK not in text:
                    self._holders[text].append((index, field))
        self._by_words: defaultdict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
        for text in self._holders:
            if words := list(islice(_WORD.finditer(text), 2)):
                self._by_words[tuple(word[0] for word in words)].append((text, words[0].start()))

    def within(self, text: str) -> list[Found]:
        """Each value that stands by itself in the text, by position and the longest first."""
        found, words = [], list(_WORD.finditer(text))
        for at, word in enumerate(words):
            for key in {(word[0],), tuple(one[0] for one in words[at : at + 2])}:
                for value, lead in self._by_words.get(key, ()):
                    start = word.start() - lead
                    if start >= 0 and text.startswith(value, start) and stands_alone(text, start, start + len(value)):
                        found.append(Found(start, start + len(value), self._holders[value]))
        return sorted(found, key=lambda one: (one.start, -one.end))

    def written(self, pattern: Pattern) -> dict[str, list[int]]:
        """The items by what the pattern gives for them."""
        found = defaultdict(list)
        for index, row in enumerate(self.cells):
            if (text := pattern.written(row)) is not None:
                found[squeezed(text)].append(index)
        return found


def stands_alone(text: str, start: int, end: int, joiners: str = "-.:") -> bool:
    """Whether a span is no part of a longer word, number or date."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    # A colon between a word and a number, as in "Backlog:5", parts a label from its figure.
    before, after = (
        " " if re.fullmatch(r"[^\W\d]:\d", text[max(0, at - 1) : at + 2]) else part
        for at, part in ((start - 1, before), (end, after))
    )
    return not re.search(rf"(?:\w|\w[{joiners}])\Z", before) and not re.match(rf"\w|[{joiners}]\w", after)


def squeezed(text: str) -> str:
    """A text without its padding and Markdown's escapes."""
    return re.sub(r" ?\| ?", "|", " ".join(re.sub(r"\\(?=\W|_)", "", text).split()))


def repeats(text: str, values: Values) -> list[Repeat]:
    """The repeats of one list in a text. They may overlap."""
    return [*_by_line(text, values), *_in_a_run(text, values)]


def headings_above(text: str, start: int) -> tuple[int, list[str]]:
    """The start and the headings of the table header above the row at `start`. With no header, `start` and none."""
    header = re.search(r"(?m)^\|(.+)\| *\n\|[-| :]+\| *\n\Z", text[max(0, start - 2000) : start])
    return (start - len(header[0]), [cell.strip() for cell in header[1].split("|")]) if header else (start, [])


def _by_line(text: str, values: Values) -> Iterator[Repeat]:
    spans = [line.span() for line in re.finditer(r"(?m)^.*$", text)]
    ordinals = [ORDINAL.match(text, *span) for span in spans]
    lines = [text[mark.end() if mark else start : end] for mark, (start, end) in zip(ordinals, spans, strict=True)]
    keys, seeds, done = list(map(squeezed, lines)), 0, 0
    for at, line in enumerate(lines):
        if at < done or seeds == _SEEDS:
            continue
        best: Repeat | None = None
        patterns = list(_patterns(line, values, headings_above(text, spans[at][0])[1]))
        for pattern in patterns:
            items = values.written(pattern)
            first = next((n for n in range(at, 0, -1) if keys[n - 1] not in items), 0)
            taken = _taken(keys[first:], items)
            is_list = len(taken) > 1 or (taken and ROW.match(text, spans[at][0]))
            if is_list and first + len(taken) > at and (not best or len(taken) > len(best.items)):
                done = first + len(taken)
                best = Repeat(spans[first][0], spans[done - 1][1], pattern, "\n", taken, bool(ordinals[at]))
        seeds += bool(patterns)
        if best:
            yield best


def _taken(keys: Sequence[str], items: dict[str, list[int]]) -> tuple[int, ...]:
    """A different item for each key in turn, up to the first key for which none is left."""
    taken: dict[int, None] = {}
    for key in keys:
        if (index := next((index for index in items.get(key, ()) if index not in taken), None)) is None:
            break
        taken[index] = None
    return tuple(taken)


def _patterns(line: str, values: Values, headings: Sequence[str]) -> Iterator[Pattern]:
    """The ways to read a line as one item's, those that explain most first."""
    found = values.within(line) if len(line) <= 1000 else []
    rarest = sorted(found, key=lambda one: (len({index for index, _ in one.holders}), one.start - one.end))
    candidates = list(dict.fromkeys(index for one in rarest[:4] for index, _ in one.holders[:3]))
    readings = [slots for index in candidates if (slots := slots_of(found, index))]
    for slots in sorted(readings, key=lambda slots: -sum(one.end - one.start for one in slots))[:2]:
        edges = [0, *(edge for one in slots for edge in one[:2]), len(line)]
        texts = tuple(line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        choices = []
        for one in slots:
            heading = headings[line.count("|", 0, one.start) - 1 :][:1]
            near = " ".join([*heading, line[max(0, one.start - 12) : one.end + 12]])
            choices.append(by_name([field for _, field in one.holders], near))
        yield from (Pattern(texts, fields) for fields in islice(product(*choices), _VARIANTS))


def by_name(fields: Sequence[Location], near: str) -> list[Location]:
    """Fields that agree, with first those that the words near their value name."""
    words = {
        *stems(near),
        *(["number", "iid"] if "#" in near else []),
        *(["created"] if "opened" in near.lower() else []),
    }
    return sorted(
        fields,
        key=lambda at: (
            words.isdisjoint(key_words(key_of(at[:-1] if DAY in at else at))),
            len(at),
            key_of(at) == "id",
            not is_name_key(key_of(at)),
        ),
    )


def slots_of(found: Sequence[Found], index: int) -> list[Found]:
    """The places of one item's values that do not overlap."""
    slots: list[Found] = []
    for one in found:
        if (not slots or slots[-1].end <= one.start) and (own := [pair for pair in one.holders if pair[0] == index]):
            slots.append(one._replace(holders=own))
    return slots


def _in_a_run(text: str, values: Values) -> Iterator[Repeat]:
    """Runs such as `#4, #7 and #9`, `pro: 41, team: 37` or `('pro', 41), ('team', 37)`."""
    found = values.within(text)
    single = [one for one in found if len({index for index, _ in one.holders}) == 1]
    by_field: defaultdict[Location, list[tuple[Found, int]]] = defaultdict(list)
    for one in single:
        for index, field in one.holders:
            by_field[field].append((one, index))
    seeds = 0
    for field in sorted(
        by_field, key=lambda field: (is_id_key(key_of(field)) and key_of(field) != "number", len(field))
    ):
        done = 0
        for (one, index), (following, other) in pairwise(by_field[field]):
            if one.start < done or index == other or not 0 < following.start - one.end < 200 or seeds == _SEEDS:
                continue
            seeds += 1
            runs = [run for run in _runs_from(text, values, one, following, index) if len(run.items) > 1]
            if runs:
                best = max(runs, key=lambda run: (len(run.items), run.end - run.start))
                done = best.end
                yield best


def _runs_from(text: str, values: Values, one: Found, following: Found, index: int) -> Iterator[Repeat]:
    """The runs that start with an item, for each separator between its value and the next item's."""
    for gap in islice(_SEPARATOR.finditer(text, one.end, following.start), 8):
        start = one.start - (following.start - gap.end())
        if (
            start < 0
            or text[start : one.start] != text[gap.end() : following.start]
            or "\n" in text[start : gap.start()]
        ):
            continue
        for pattern in _patterns(text[start : gap.start()], values, ()):
            shape = re.compile("(.+?)".join(map(re.escape, pattern.texts)) + r"(?=[,;)\]}\n]|\.?(?:\s|\Z))")
            items, taken, at, end = values.written(pattern), list[int](), start, start
            while item := _item_at(text, at, shape, items, taken):
                end = item[1]
                taken.append(item[0])
                if not (after := _SEPARATOR.match(text, end)):
                    break
                at = after.end()
            if taken[:1] == [index]:
                yield Repeat(start, end, pattern, ", " if "and" in gap[0] else gap[0], tuple(taken))


def _item_at(
    text: str, at: int, shape: re.Pattern[str], items: dict[str, list[int]], taken: Sequence[int]
) -> tuple[int, int] | None:
    """The item that is written at a position, and where it ends."""
    if not shape.match(text[at : at + 400]):
        return None
    for edge in reversed(
        list(re.finditer(r"(?<=\S)(?=[,;)\]}]|\.?(?:\s|\Z))", text[at : at + 400].partition("\n")[0]))
    ):
        for index in items.get(squeezed(text[at : at + edge.start()]), ()):
            if index not in taken:
                return index, at + edge.start()
    return None
